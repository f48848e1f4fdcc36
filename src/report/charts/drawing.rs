//! What the charts are drawn with.

use maud::{Markup, html};

use coact_base::words::cut;

pub(super) const WIDTH: f64 = 560.0;
pub(super) const MARGIN: f64 = 12.0;
pub(super) const PERCENT_TICKS: [f64; 5] = [0.0, 25.0, 50.0, 75.0, 100.0];

/// A generous mean, as the reader's font is not known.
const CHAR_WIDTH: f64 = 7.2;
const LEGEND_LINE_HEIGHT: f64 = 18.0;
const MAX_NAME_CHARS: usize = 22;

/// The first eight are after Okabe and Ito, for readers who confuse red and green.
const COLOURS: [&str; 12] = [
    "#2f7ec7", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8a8f98", "#b5a900", "#9b7be0", "#b5835a",
    "#7fd1b9", "#f28b82",
];

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

pub(in crate::report) fn colour(place: usize) -> &'static str {
    COLOURS[place % COLOURS.len()]
}

/// A coordinate.
pub(super) fn at(position: f64) -> String {
    format!("{position:.1}")
}

/// Text whose middle is at the height `y`.
pub(super) fn label(x: f64, y: f64, anchor: Anchor, text: &str) -> Markup {
    // XML has no escape for these.
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    html! { text x=(at(x)) y=(at(y)) dy="0.35em" text-anchor=(anchor) { (text) } }
}

pub(super) fn line(from: (f64, f64), to: (f64, f64), stroke: &str, opacity: f64) -> Markup {
    html! { line x1=(at(from.0)) y1=(at(from.1)) x2=(at(to.0)) y2=(at(to.1)) stroke=(stroke) opacity=(opacity) {} }
}

pub(super) fn grid_line(from: (f64, f64), to: (f64, f64)) -> Markup {
    line(from, to, "currentColor", 0.13)
}

pub(super) fn shortened(name: &str) -> String {
    cut(name, MAX_NAME_CHARS)
}

pub(super) fn width_of(text: &str) -> f64 {
    CHAR_WIDTH * text.chars().count() as f64
}

/// Where a plot begins that has these names on its left.
pub(super) fn left_of<'a>(names: impl Iterator<Item = &'a str>) -> f64 {
    2.0 * MARGIN + names.map(|name| width_of(&shortened(name))).fold(0.0, f64::max)
}

/// Names with the places of their colours, and the height that they take.
pub(super) fn legend(names: impl IntoIterator<Item = (usize, impl AsRef<str>)>) -> (Markup, f64) {
    let (mut x, mut y, mut keys) = (MARGIN, LEGEND_LINE_HEIGHT / 2.0, Vec::new());
    for (place, name) in names {
        let width = 28.0 + width_of(name.as_ref());
        if x + width > WIDTH && x > MARGIN {
            x = MARGIN;
            y += LEGEND_LINE_HEIGHT;
        }
        keys.push(html! {
            rect x=(at(x)) y=(at(y - 5.0)) width="10" height="10" rx="2" fill=(colour(place)) {}
            (label(x + 15.0, y, Anchor::Start, name.as_ref()))
        });
        x += width;
    }
    (html! { @for key in keys { (key) } }, y + LEGEND_LINE_HEIGHT)
}
