//! The page. Its style and scripts are inside it, and it asks no server for anything.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::{grid, viewer};
use crate::report::blocks::{Block, Prose, Table};
use crate::report::summary::Summary;
use crate::report::{Report, charts};

const STYLE: &str = concat!(include_str!("page.css"), include_str!("viewer.css"));
const SCRIPT: &str = concat!(
    include_str!("scripts/elements.js"),
    include_str!("scripts/address.js"),
    include_str!("scripts/grid.js"),
    include_str!("scripts/events.js"),
    include_str!("scripts/turn.js"),
    include_str!("scripts/column.js"),
    include_str!("scripts/viewer.js"),
    include_str!("scripts/history.js"),
    include_str!("scripts/main.js")
);

pub(super) fn render(report: &Report, summary: &Summary) -> Markup {
    let manifest = &report.manifest;
    let started = manifest.started.strftime("%Y-%m-%d %H:%M UTC").to_string();
    // A browser hashes a script after it has made the line ends alike.
    let script = SCRIPT.replace("\r\n", "\n");
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy(&script));
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { "coact: " (manifest.agent_names().join(", ")) }
                style { (PreEscaped(style(manifest.agents.len()))) }
            }
            body {
                header.top {
                    h1 { "coact report" }
                    span.quiet { (started) " · coact " (manifest.coact_version) }
                    nav { a href="#charts" { "Charts" } a href="#tables" { "Tables" } a href="#tasks" { "Tasks" } }
                }
                main {
                    p.setting { (prose(&summary.setting)) }
                    @if !summary.caveats.is_empty() {
                        ul.caveats { @for caveat in &summary.caveats { li { (prose(caveat)) } } }
                    }
                    (headlines(report))
                    section #charts .charts {
                        @for (path, chart) in charts::all(report) {
                            figure.card { (chart.svg(None)) a href=(path) { "SVG" } }
                        }
                    }
                    section #tables {
                        h2 { "Tables" }
                        (blocks(&summary.overview))
                        details #more { summary { "More tables" } (blocks(&summary.detail)) }
                    }
                    (grid::render(report))
                }
                (viewer::render(report))
                script { (PreEscaped(&script)) }
            }
        }
    }
}

fn style(agents: usize) -> String {
    // The task, its intent, its site and its tier, and a column for each agent.
    let (width, cards) = (660 + 150 * agents, include_str!("cards.css"));
    format!(":root {{ --grid: {width}px; }}\n{STYLE}@media (max-width: {width}px) {{\n{cards}}}\n")
}

/// Behind the escaping, a second guard: only our script and the folder's files load.
fn policy(script: &str) -> String {
    let hash = BASE64_STANDARD.encode(Sha256::digest(script));
    format!(
        "default-src 'none'; base-uri 'none'; script-src 'self' file: 'sha256-{hash}'; style-src 'unsafe-inline'; \
         img-src 'self' file: data:"
    )
}

fn headlines(report: &Report) -> Markup {
    html! {
        section.headlines {
            @for (place, agent) in report.manifest.agents.keys().enumerate() {
                @let rate = report.rate(agent, None, None);
                div.card style={ "--agent:" (charts::colour(place)) } {
                    div.agent { (agent) }
                    @if let Some(percent) = rate.percent() {
                        strong { (format!("{percent:.1}%")) }
                        div.quiet { (rate.successes) " of " (rate.episodes) @if rate.interval().is_some() { " · 95%: " (rate.interval_text()) } }
                    } @else {
                        strong { (rate.lack()) }
                        @if rate.unscored > 0 { div.quiet { (rate.unscored) " of " (rate.episodes) " wait for a score" } }
                    }
                    @if rate.errors > 0 { div.error { (rate.errors) " in error" } }
                    @if rate.unplayed > 0 { div.error { (rate.unplayed) " not played" } }
                }
            }
        }
    }
}

fn blocks(blocks: &[Block]) -> Markup {
    html! {
        @for block in blocks {
            @match block {
                Block::Table(own) => { @if !own.rows.is_empty() { (table(own)) } }
                Block::Paragraph(text) => { p.quiet { (prose(text)) } }
            }
        }
    }
}

fn table(table: &Table) -> Markup {
    let class = |column| match column {
        _ if table.is_prose(column) => Some("prose"),
        _ => table.is_numeric(column).then_some("figure"),
    };
    let classes: Vec<Option<&str>> = (0..table.columns.len()).map(class).collect();
    html! {
        div.card.scrolls {
            table {
                caption { (table.title) }
                thead { tr { @for (name, class) in table.columns.iter().zip(&classes) { th class=[class] { (name) } } } }
                tbody {
                    @for row in &table.rows {
                        tr.published[row.first().is_some_and(|name| name.ends_with("(published)"))] {
                            @for (cell, class) in row.iter().zip(&classes) { td class=[class] { (cell) } }
                        }
                    }
                }
            }
        }
    }
}

fn prose(prose: &Prose) -> Markup {
    html! { @for (text, is_code) in prose.spans() { @if is_code { code { (text) } } @else { (text) } } }
}
