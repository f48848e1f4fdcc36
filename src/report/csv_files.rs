//! `episodes.csv` and `summary.csv`.

use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_env::StopReason;
use coact_env::score::Rules;
use coact_task::{Id, Tier};
use serde::Serialize;

use super::Report;
use crate::store::{Cause, Status};

#[derive(Serialize)]
struct EpisodeLine<'a> {
    task_id: &'a Id,
    site: String,
    tier: Tier,
    agent: &'a str,
    trial: u32,
    status: Status,
    stop_reason: StopReason,
    answer: String,
    steps: Option<u64>,
    model_calls: Option<u64>,
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    seconds: Option<f64>,
    cached_tokens: Option<u64>,
    cost: Option<String>,
    attempts: Option<u32>,
    template_id: Option<&'a Id>,
    reference: Option<u8>,
    strict: Option<u8>,
    exposed: Option<bool>,
    reader_wrote: Option<bool>,
    cause: Option<Cause>,
    reason: String,
    cut_off: Option<u32>,
    blocked_requests: Option<u64>,
}

#[derive(Serialize)]
struct SummaryLine<'a> {
    agent: &'a str,
    site: String,
    tier: String,
    tasks: usize,
    episodes: usize,
    successes: usize,
    errors: usize,
    unscored: usize,
    success_percent: Option<String>,
    interval_low: Option<String>,
    interval_high: Option<String>,
    templates: usize,
    not_played: usize,
}

pub(super) fn write_episodes(report: &Report, path: &Path) -> Result<()> {
    let lines = report.rows.iter().map(|row| {
        let record = &row.record;
        let (effort, is_played) = (record.effort(), record.imported.is_none());
        let score = |rules| match (&record.imported, record.under(rules).0) {
            (Some(imported), _) => imported.rescored(rules)?.passed.map(u8::from),
            (None, status) => status.passed().map(u8::from),
        };
        EpisodeLine {
            task_id: &row.task.task_id,
            site: inert(&row.task.site),
            tier: row.task.tier,
            agent: &record.id.agent,
            trial: record.id.trial,
            status: row.status,
            stop_reason: record.stop_reason,
            answer: inert(&record.answer),
            steps: effort.steps,
            model_calls: effort.model_calls,
            prompt_tokens: effort.prompt_tokens,
            completion_tokens: effort.completion_tokens,
            seconds: effort.seconds,
            cached_tokens: effort.cached_tokens,
            cost: effort.cost.map(|dollars| format!("{dollars:.6}")),
            attempts: is_played.then_some(record.attempts),
            template_id: row.task.intent_template_id.as_ref(),
            reference: score(Rules::Reference),
            strict: score(Rules::Strict),
            exposed: is_played.then_some(record.exposed),
            reader_wrote: is_played.then(|| row.reader_wrote()),
            cause: row.cause(),
            reason: inert(record.under(report.manifest.scoring).1),
            cut_off: is_played.then_some(record.cut_off),
            blocked_requests: is_played.then(|| record.blocked.values().copied().map(u64::from).sum()),
        }
    });
    write(path, lines)
}

pub(super) fn write_summary(report: &Report, path: &Path) -> Result<()> {
    let rounded = |percent: f64| format!("{percent:.2}");
    let lines = report.all_rates().into_iter().map(|(agent, site, tier, rate)| SummaryLine {
        agent,
        site: inert(site.unwrap_or("all")),
        tier: tier.map_or("all".to_owned(), |tier| tier.to_string()),
        tasks: rate.tasks,
        episodes: rate.episodes,
        successes: rate.successes,
        errors: rate.errors,
        unscored: rate.unscored,
        success_percent: rate.percent().map(rounded),
        interval_low: rate.interval().map(|(low, _)| rounded(low)),
        interval_high: rate.interval().map(|(_, high)| rounded(high)),
        templates: rate.templates(),
        not_played: rate.unplayed,
    });
    write(path, lines)
}

fn write(path: &Path, mut lines: impl Iterator<Item = impl Serialize>) -> Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    lines.try_for_each(|line| writer.serialize(line)).map_err(|e| Error::unwritable(path, e))?;
    files::write(path, writer.into_inner().map_err(|e| Error::unwritable(path, e))?)
}

/// A spreadsheet would run a cell that starts like a formula.
pub(super) fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
