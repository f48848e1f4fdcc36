//! Markdown that also reads well in a terminal.

use std::sync::LazyLock;

use comfy_table::presets::ASCII_MARKDOWN;
use regex::{Captures, Regex};

use crate::report::blocks::{Block, Prose, Table};
use crate::report::summary::Summary;
use crate::report::{Report, failures};

/// It has no width, and no line breaks at it.
const JOINER: char = '\u{2060}';

pub(in crate::report) fn overview(summary: &Summary) -> String {
    let mut parts = vec![prose(&summary.setting)];
    parts.extend(summary.overview.iter().map(block));
    let caveats: Vec<String> = summary.caveats.iter().map(|caveat| format!("- {}", prose(caveat))).collect();
    parts.extend((!caveats.is_empty()).then(|| caveats.join("\n")));
    parts.join("\n\n") + "\n"
}

/// The overview, the detail behind it, and the tasks that were not solved.
pub(in crate::report) fn document(report: &Report) -> String {
    let summary = report.summary();
    let failures = failures::by_task(report).map(Block::Table);
    let detail: Vec<String> = summary.detail.iter().chain(&failures).map(block).collect();
    format!("# Results\n\n{}\n{}\n", overview(summary), detail.join("\n\n"))
}

fn block(block: &Block) -> String {
    match block {
        Block::Table(table) => format!("## {}\n\n{}", escaped(&table.title), grid(table)),
        Block::Paragraph(text) => prose(text),
    }
}

/// A table without its title.
pub(in crate::report) fn grid(table: &Table) -> String {
    let line = |cells: &Vec<String>| Vec::from_iter(cells.iter().map(|cell| escaped(cell)));
    let mut grid = comfy_table::Table::new();
    grid.load_style(ASCII_MARKDOWN).set_header(line(&table.columns)).add_rows(table.rows.iter().map(line));
    grid.to_string()
}

fn prose(prose: &Prose) -> String {
    prose.spans().map(|(span, is_code)| if is_code { format!("`{span}`") } else { escaped(span) }).collect()
}

/// Keeps text from a task, a page or a model from becoming markup.
pub(in crate::report) fn escaped(text: &str) -> String {
    let is_in_word =
        |at: usize| text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric);
    let has_formula = text.matches('$').count() > 1;
    let escape = |(at, c): (usize, char)| match c {
        // As in a p-value. No tag begins so.
        '<' if text[at..].starts_with("< ") => c.to_string(),
        '_' if is_in_word(at) => c.to_string(),
        // GitHub finds formulas after it has taken the backslashes out, but none that begins within a word.
        '$' if has_formula => format!("{JOINER}\\$"),
        _ if "\\`*_~[]<>|&".contains(c) => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    unlinked(&text.char_indices().map(escape).collect::<String>())
}

/// GitHub would notify `@name`, link `#12` to an issue and draw `:smile:`, whatever backslashes they have.
fn unlinked(text: &str) -> String {
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\B@\w|#\d|\B:[a-z0-9+-][a-z0-9_+-]*:").expect("valid pattern"));
    MARKS.replace_all(text, |found: &Captures<'_>| format!("{}{JOINER}{}", &found[0][..1], &found[0][1..])).into_owned()
}
