//! The tables of a run, in each format.

mod latex;
pub(super) mod markdown;

use coact_base::error::{Error, Result};
use serde_json::{Value, json};

use super::Report;
use super::blocks::{Block, Prose};
use super::csv_files::inert;
use super::summary::Summary;

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Latex,
    Markdown,
    Csv,
    Json,
}

impl Report {
    /// Every table, with the setting and the caveats.
    pub(crate) fn tables(&self, format: Format) -> Result<String> {
        let summary = self.summary();
        Ok(match format {
            Format::Markdown => markdown::document(self),
            Format::Latex => latex::document(summary),
            Format::Csv => as_csv(summary).map_err(|e| Error::unwritable("standard output".as_ref(), e))?,
            Format::Json => format!("{:#}\n", as_json(self, summary)),
        })
    }
}

/// One sheet, with an empty line between its parts.
fn as_csv(summary: &Summary) -> csv::Result<String> {
    let lines_of = |block: &Block| match block {
        Block::Table(table) => [&[vec![table.title.clone()], table.columns.clone()], &table.rows[..]].concat(),
        Block::Paragraph(text) => vec![vec![text.plain()]],
    };
    let mut parts = vec![vec![vec![summary.setting.plain()]]];
    parts.extend(summary.overview.iter().map(lines_of));
    parts.push(summary.caveats.iter().map(|caveat| vec![caveat.plain()]).collect());
    parts.extend(summary.detail.iter().map(lines_of));
    let written = |lines: &Vec<Vec<String>>| {
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        for line in lines {
            writer.write_record(line.iter().map(|cell| if cell == "-" { String::new() } else { inert(cell) }))?;
        }
        Ok(String::from_utf8_lossy(&writer.into_inner().map_err(|e| e.into_error())?).into_owned())
    };
    Ok(parts.iter().filter(|lines| !lines.is_empty()).map(written).collect::<csv::Result<Vec<_>>>()?.join("\n"))
}

fn as_json(report: &Report, summary: &Summary) -> Value {
    let (mut tables, mut remarks) = (Vec::new(), Vec::new());
    for block in summary.blocks() {
        match block {
            Block::Table(table) => tables.push(table),
            Block::Paragraph(text) => remarks.push(text.plain()),
        }
    }
    json!({
        "format_version": FORMAT_VERSION,
        "setting": summary.setting.plain(),
        "caveats": Vec::from_iter(summary.caveats.iter().map(Prose::plain)),
        "notes": remarks,
        "tables": tables,
        "rates": rates(report),
    })
}

/// As numbers, since a table's cells are text.
fn rates(report: &Report) -> Vec<Value> {
    let rates = report.all_rates().into_iter().map(|(agent, site, tier, rate)| {
        json!({
            "agent": agent,
            "site": site,
            "tier": tier,
            "tasks": rate.tasks,
            "episodes": rate.episodes,
            "successes": rate.successes,
            "errors": rate.errors,
            "unscored": rate.unscored,
            "not_played": rate.unplayed,
            "success_percent": rate.percent(),
            "interval": rate.interval(),
            "templates": rate.templates(),
        })
    });
    rates.collect()
}
