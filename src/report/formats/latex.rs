//! The tables for a paper.

use crate::report::blocks::{Block, Prose, Table};
use crate::report::summary::Summary;

const HEAD: &str = r"% Needs \usepackage{booktabs,longtable}";

/// A float cannot break across pages, and a `longtable` cannot stand in two columns.
const MAX_FLOATING_ROWS: usize = 36;

/// What pdfLaTeX prints with no package. At any other character it stops, so that is given by its code point.
const PRINTABLE: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ\
    ĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž¡¿£¥€§©®™°·•–—‘’“”…";
const SYMBOLS: [(char, &str); 13] = [
    ('≥', "geq"),
    ('≤', "leq"),
    ('≠', "neq"),
    ('≈', "approx"),
    ('±', "pm"),
    ('×', "times"),
    ('÷', "div"),
    ('→', "rightarrow"),
    ('←', "leftarrow"),
    ('∞', "infty"),
    ('✓', "surd"),
    ('✗', "times"),
    ('★', "star"),
];

/// Every caption repeats the setting, as a table is often copied alone.
pub(super) fn document(summary: &Summary) -> String {
    let block = |block: &Block| match block {
        Block::Table(own) => (!own.rows.is_empty()).then(|| table(own, &summary.setting)),
        Block::Paragraph(text) => Some(prose(text)),
    };
    let items: String = summary.caveats.iter().map(|item| format!("\\item {}\n", prose(item))).collect();
    let mut parts = vec![HEAD.to_owned(), prose(&summary.setting)];
    parts.extend(summary.overview.iter().filter_map(block));
    parts.extend((!items.is_empty()).then(|| format!("\\begin{{itemize}}\n{items}\\end{{itemize}}")));
    parts.extend(summary.detail.iter().filter_map(block));
    parts.join("\n\n") + "\n"
}

fn table(table: &Table, setting: &Prose) -> String {
    let alignment = |column| match column {
        _ if table.is_prose(column) => r"p{0.3\linewidth}",
        _ if table.is_numeric(column) => "r",
        _ => "l",
    };
    let line = |cells: &Vec<String>| cells.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" & ") + " \\\\\n";
    let columns: String = (0..table.columns.len()).map(alignment).collect();
    let caption = format!("\\caption{{{}. {}}}", escaped(&table.title), prose(setting));
    let head = format!("\\toprule\n{}\\midrule\n", line(&table.columns));
    let body = table.rows.iter().map(line).collect::<String>() + "\\bottomrule\n";
    if table.rows.len() > MAX_FLOATING_ROWS {
        format!(
            "\\begin{{longtable}}{{{columns}}}\n{caption} \\\\\n{head}\\endfirsthead\n{head}\\endhead\n\
             {body}\\end{{longtable}}"
        )
    } else {
        format!(
            "\\begin{{table}}[htbp]\n\\centering\\small\n{caption}\n\\begin{{tabular}}{{{columns}}}\n\
             {head}{body}\\end{{tabular}}\n\\end{{table}}"
        )
    }
}

fn prose(prose: &Prose) -> String {
    let span = |(text, is_code)| if is_code { format!("\\texttt{{{}}}", escaped(text)) } else { escaped(text) };
    prose.spans().map(span).collect()
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After `\\` or `\item`, these would be read as arguments.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '<' => r"\textless{}".to_owned(),
        '>' => r"\textgreater{}".to_owned(),
        '|' => r"\textbar{}".to_owned(),
        _ if c.is_control() || c.is_whitespace() => " ".to_owned(),
        _ if c.is_ascii() || PRINTABLE.contains(c) => c.to_string(),
        _ => match SYMBOLS.iter().find(|(symbol, _)| *symbol == c) {
            Some((_, command)) => format!(r"\ensuremath{{\{command}}}"),
            None => format!("{{[}}U+{:04X}{{]}}", u32::from(c)),
        },
    };
    text.chars().map(escape).collect::<String>().replace("--", "-{}-")
}
