//! Reads our own Markdown back as tables and paragraphs, so that every format shows the same tables.

use crate::report::markdown::ESCAPED;

pub(in crate::report) enum Block {
    Table(Table),
    Paragraph(Prose),
    List(Vec<Prose>),
}

/// All of it is plain text.
#[derive(serde::Serialize)]
pub(in crate::report) struct Table {
    pub(in crate::report) title: String,
    pub(in crate::report) columns: Vec<String>,
    pub(in crate::report) rows: Vec<Vec<String>>,
}

/// Plain text and code in turns, beginning with text.
pub(in crate::report) struct Prose(Vec<String>);

impl Block {
    pub(in crate::report) fn all_in(markdown: &str) -> Vec<Self> {
        let (mut blocks, mut title) = (Vec::new(), "");
        for part in markdown.trim_end().split("\n\n") {
            if part.starts_with('#') {
                title = part.trim_start_matches(['#', ' ']);
            } else if part.starts_with('|') {
                let mut lines = part.lines().map(cells);
                let columns = lines.next().unwrap_or_default();
                let rows = lines.skip(1).collect();
                blocks.push(Self::Table(Table { title: Prose::read(title).plain(), columns, rows }));
            } else if let Some(items) = part.strip_prefix("- ") {
                blocks.push(Self::List(items.split("\n- ").map(Prose::read).collect()));
            } else {
                blocks.push(Self::Paragraph(Prose::read(part)));
            }
        }
        blocks
    }
}

impl Table {
    /// Whether a column holds figures, which line up on the right.
    pub(in crate::report) fn is_numeric(&self, column: usize) -> bool {
        let is_figure = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit() || "+-<".contains(c));
        column > 0 && self.column(column).all(|cell| is_figure(cell) || cell.starts_with("unscored ("))
    }

    /// Whether a column holds sentences, which must wrap.
    pub(in crate::report) fn is_prose(&self, column: usize) -> bool {
        const MAX_UNWRAPPED_CHARS: usize = 40;
        self.column(column).any(|cell| cell.chars().count() > MAX_UNWRAPPED_CHARS)
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.get(column)).map(String::as_str)
    }
}

impl Prose {
    pub(in crate::report) fn read(markdown: &str) -> Self {
        Self(split(markdown, '`', |place| place % 2 == 0))
    }

    /// Each span, and whether it is code.
    pub(in crate::report) fn spans(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.iter().enumerate().map(|(place, span)| (span.as_str(), place % 2 == 1))
    }

    pub(in crate::report) fn plain(&self) -> String {
        self.0.concat()
    }
}

fn cells(line: &str) -> Vec<String> {
    let mut cells = split(line.trim_end(), '|', |_| true);
    cells.pop();
    cells.iter().skip(1).map(|cell| cell.trim().to_owned()).collect()
}

/// Splits at each `separator` that is not escaped, and undoes the escapes in the parts that have them.
fn split(text: &str, separator: char, has_escapes: impl Fn(usize) -> bool) -> Vec<String> {
    let (mut parts, mut part, mut chars) = (Vec::new(), String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '\\' if has_escapes(parts.len()) => part.push(chars.next_if(|next| ESCAPED.contains(*next)).unwrap_or(c)),
            _ if c == separator => parts.push(std::mem::take(&mut part)),
            _ => part.push(c),
        }
    }
    parts.push(part);
    parts
}
