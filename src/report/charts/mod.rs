//! The charts, in SVG: inside `report.html`, and as files of their own.

mod causes;
mod cost;
mod drawing;
mod rates;

use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files;
pub(super) use drawing::colour;
use drawing::{Anchor, MARGIN, WIDTH, label};
use maud::{Markup, html};

use super::{Report, notes};

const TITLE_HEIGHT: f64 = 32.0;
const NOTE_LINE_HEIGHT: f64 = 14.0;
const NOTE_LINE_CHARS: usize = 88;
/// A file keeps its own background, so it can be read on a page whose theme is not the reader's.
const DARK_MODE: &str = "@media (prefers-color-scheme: dark) { svg { color: #e4e8ef } .paper { fill: #151b23 } }";

/// How a link in a chart begins.
const TO_GRID: &str = "#tasks";

type Draw = fn(&Report) -> Option<Chart>;

pub(super) struct Chart {
    title: String,
    height: f64,
    body: Markup,
}

/// Each chart's file, from the report's folder, and what draws it. A chart with nothing of its own to say is left out.
const CHARTS: [(&str, Draw); 5] = [
    ("charts/success-by-agent.svg", rates::by_agent),
    ("charts/success-by-site.svg", rates::by_site),
    ("charts/success-by-tier.svg", rates::by_tier),
    ("charts/success-against-cost.svg", cost::against_success),
    ("charts/failure-causes.svg", causes::by_agent),
];

pub(super) fn all(report: &Report) -> impl Iterator<Item = (&'static str, Chart)> {
    CHARTS.into_iter().filter_map(|(path, draw)| Some((path, draw(report)?)))
}

pub(super) fn paths() -> impl Iterator<Item = &'static str> {
    CHARTS.into_iter().map(|(path, _)| path)
}

/// A file travels without the report, so it carries the setting.
pub(super) fn write(report: &Report, folder: &Path) -> Result<()> {
    let setting = notes::setting(report).plain();
    for (path, draw) in CHARTS {
        let path = folder.join(path);
        match draw(report) {
            Some(chart) => files::write(
                &path,
                chart.svg(Some(&setting)).0.replace(&format!("=\"{TO_GRID}"), &format!("=\"../report.html{TO_GRID}"))
                    + "\n",
            )?,
            // It would show the figures of an earlier report.
            None if path.exists() => std::fs::remove_file(&path).map_err(|e| Error::unwritable(&path, e))?,
            None => {}
        }
    }
    Ok(())
}

impl Chart {
    /// With a note, it is a file of its own. Without, it takes the colours of the page around it.
    pub(super) fn svg(&self, note: Option<&str>) -> Markup {
        let (lines, bottom) = (wrapped(note.unwrap_or_default()), TITLE_HEIGHT + self.height);
        let height = bottom + NOTE_LINE_HEIGHT * lines.len() as f64 + MARGIN;
        html! {
            svg xmlns="http://www.w3.org/2000/svg" role=(if self.body.0.contains("<a ") { "group" } else { "img" }) aria-label=(self.title) width=(WIDTH) height=(height)
                viewBox={ "0 0 " (WIDTH) " " (height) } font-family="system-ui, sans-serif" font-size="12"
                color="#1c2330" fill="currentColor" {
                @if note.is_some() {
                    style { (DARK_MODE) }
                    rect.paper width=(WIDTH) height=(height) rx="6" fill="#fff" {}
                }
                g font-size="14" font-weight="600" { (label(MARGIN, 18.0, Anchor::Start, &self.title)) }
                g transform={ "translate(0 " (TITLE_HEIGHT) ")" } { (self.body) }
                g font-size="10" opacity="0.7" {
                    @for (line, place) in lines.iter().zip(1..) {
                        (label(MARGIN, bottom + NOTE_LINE_HEIGHT * f64::from(place), Anchor::Start, line))
                    }
                }
            }
        }
    }
}

/// SVG does not wrap text.
fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < NOTE_LINE_CHARS => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
