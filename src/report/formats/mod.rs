//! The tables of `summary.md`, for standard output.

mod blocks;
mod latex;

use serde_json::{Value, json};

use super::csv_files::inert;
use super::{Report, markdown, notes};
use crate::error::{Error, Result};
pub(super) use blocks::{Block, Prose, Table};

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
        let summary = markdown::summary(self);
        let blocks = Block::all_in(&summary);
        Ok(match format {
            Format::Markdown => summary,
            Format::Latex => latex::document(&setting(self), &blocks),
            Format::Csv => as_csv(&blocks).map_err(|e| Error::unwritable("standard output".as_ref(), e))?,
            Format::Json => format!("{:#}\n", as_json(self, &blocks)),
        })
    }
}

pub(super) fn setting(report: &Report) -> Prose {
    Prose::read(&notes::setting(report))
}

/// One sheet, with an empty line between its parts.
fn as_csv(blocks: &[Block]) -> csv::Result<String> {
    let part = |block: &Block| {
        let lines: Vec<Vec<String>> = match block {
            Block::Table(table) => [&[vec![table.title.clone()], table.columns.clone()], &table.rows[..]].concat(),
            Block::Paragraph(text) => vec![vec![text.plain()]],
            Block::List(items) => items.iter().map(|item| vec![item.plain()]).collect(),
        };
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        for line in lines {
            writer.write_record(line.iter().map(|cell| if cell == "-" { String::new() } else { inert(cell) }))?;
        }
        Ok(String::from_utf8_lossy(&writer.into_inner().map_err(|e| e.into_error())?).into_owned())
    };
    Ok(blocks.iter().map(part).collect::<csv::Result<Vec<_>>>()?.join("\n"))
}

fn as_json(report: &Report, blocks: &[Block]) -> Value {
    let (mut tables, mut remarks, mut caveats) = (Vec::new(), Vec::new(), Vec::new());
    // The first block is the setting.
    for block in blocks.iter().skip(1) {
        match block {
            Block::Table(table) => tables.push(table),
            Block::Paragraph(text) => remarks.push(text.plain()),
            Block::List(items) => caveats.extend(items.iter().map(Prose::plain)),
        }
    }
    json!({
        "format_version": FORMAT_VERSION,
        "setting": setting(report).plain(),
        "caveats": caveats,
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
            "success_percent": rate.percent(),
            "interval": rate.interval(),
        })
    });
    rates.collect()
}
