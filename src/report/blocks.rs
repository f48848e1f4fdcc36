//! Tables and paragraphs as data. Each format writes the same ones.

use std::ops::Add;

use coact_base::words::cut;

pub(super) enum Block {
    Table(Table),
    Paragraph(Prose),
}

/// All of it is plain text.
#[derive(serde::Serialize)]
pub(super) struct Table {
    pub(super) title: String,
    pub(super) columns: Vec<String>,
    pub(super) rows: Vec<Vec<String>>,
}

/// Spans of plain text and of code.
#[derive(Clone, Default)]
pub(super) struct Prose(Vec<(String, bool)>);

impl Table {
    pub(super) fn new(title: &str, columns: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { title: title.to_owned(), columns: cells(columns), rows: Vec::new() }
    }

    pub(super) fn add_row(&mut self, row: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells(row));
    }

    /// Whether a column holds figures, which line up on the right.
    pub(super) fn is_numeric(&self, column: usize) -> bool {
        let is_figure = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit() || "+-<".contains(c));
        column > 0 && self.column(column).all(|cell| is_figure(cell) || cell.starts_with("unscored ("))
    }

    /// Whether a column holds sentences, which must wrap.
    pub(super) fn is_prose(&self, column: usize) -> bool {
        const MAX_UNWRAPPED_CHARS: usize = 40;
        self.column(column).any(|cell| cell.chars().count() > MAX_UNWRAPPED_CHARS)
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.get(column)).map(String::as_str)
    }
}

/// Text from a task, a page or a model, cut to fit a cell.
pub(super) fn shortened(text: &str) -> String {
    const MAX_CELL_CHARS: usize = 100;
    cut(text, MAX_CELL_CHARS)
}

fn cells(row: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    row.into_iter().map(|cell| cell.to_string()).collect()
}

impl Prose {
    /// Text from anywhere.
    pub(super) fn text(text: impl ToString) -> Self {
        Self(vec![(text.to_string(), false)])
    }

    pub(super) fn code(code: impl ToString) -> Self {
        Self(vec![(code.to_string(), true)])
    }

    /// A message of our own, which has its code between backticks.
    pub(super) fn message(message: &str) -> Self {
        Self(message.split('`').enumerate().map(|(place, span)| (span.to_owned(), place % 2 == 1)).collect())
    }

    /// Each span, and whether it is code.
    pub(super) fn spans(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.iter().map(|(span, is_code)| (span.as_str(), *is_code))
    }

    pub(super) fn plain(&self) -> String {
        self.spans().map(|(span, _)| span).collect()
    }
}

impl Add for Prose {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self([self.0, more.0].concat())
    }
}
