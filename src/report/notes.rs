//! What a reader must know beside the rates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use coact_browser::describe_blocked;
use coact_env::score::Rules;
use coact_env::site::ResetPolicy;
use coact_env::{StopReason, benchmark};
use coact_model::ModelSpec;
use coact_task::{Selection, Tier};
use serde::Deserialize;

use super::blocks::Prose;
use super::{Report, Row, imported, spending};
use crate::experiment::Replay;
use crate::store::{Status, TierRule};

const MAX_NAMED: usize = 8;

/// A caveat's label, and the episodes that it concerns.
type Group<'a> = (&'a str, &'a dyn Fn(&Row) -> bool);

/// Which tasks these are, and how they were run and scored.
pub(super) fn setting(report: &Report) -> Prose {
    let manifest = &report.manifest;
    let origins: BTreeSet<&str> = manifest.tasks.iter().map(|task| task.origin.as_str()).collect();
    let benchmarks = || origins.iter().map(|origin| benchmark::named(origin));
    let usual = manifest.scoring.to_string();
    let mut scorers: Vec<&str> =
        benchmarks().map(|benchmark| benchmark.scorer.title(manifest.scoring).unwrap_or(&usual)).collect();
    if scorers.iter().all(|scorer| *scorer == usual) {
        scorers.truncate(1);
    }
    let scoring = match scorers[..] {
        [only] => only.to_owned(),
        _ => {
            Vec::from_iter(scorers.iter().zip(benchmarks()).map(|(by, of)| format!("{by} for {}", of.title))).join("; ")
        }
    };
    let described = benchmarks().map(|benchmark| match (benchmark.name, &manifest.suite) {
        ("practice", Some(suite)) => {
            format!("{}, version {} (model-written; not WebArena)", benchmark.title, suite.version)
        }
        _ => benchmark.title.to_owned(),
    });
    let named = |role: &str, model: &Option<ModelSpec>| Some(format!(" {role}: {}.", model.as_ref()?.name.as_ref()?));
    let called =
        listing(report.rows.iter().flat_map(|row| &row.record.models)).map(|names| format!(" Model: {names}."));
    let replay = manifest.replay.as_ref().map(|replay| {
        let source = replay.run().display();
        let recorded = if matches!(replay, Replay::ActionsOf(_)) { "actions" } else { "replies" };
        format!("This is a replay of {source}: its {recorded} were recorded, and no model was called. ")
    });
    let text = replay.or(imported::provenance(report)).unwrap_or_default()
        + &format!(
            "Tasks: {}, from {}. Trials: {}.{}{} Scoring: {}.{}",
            manifest.tasks.len(),
            described.collect::<Vec<_>>().join(" and "),
            manifest.trials,
            called.or(named("Model", &manifest.model)).unwrap_or_default(),
            named("Judge", &manifest.judge).unwrap_or_default(),
            imported::scoring(report).unwrap_or(scoring),
            match manifest.tiers {
                TierRule::Fixed if manifest.tasks.iter().all(|task| task.tier == Tier::Unclassified) => "",
                TierRule::Fixed => " Tiers: fixed.",
                TierRule::Outcome => " Tiers: by outcome, so hard is 0 for react and coact by definition.",
            },
        );
    Prose::text(text)
}

pub(super) fn caveats(report: &Report) -> Vec<Prose> {
    let of_both = report.joined.iter().flat_map(|joined| &joined.notes).map(Prose::text);
    of_both.chain(own_caveats(report)).collect()
}

fn own_caveats(report: &Report) -> Vec<Prose> {
    let warnings = report.manifest.all_warnings().into_iter().map(|warning| format!("Warning: {warning}."));
    let warnings = warnings.chain(left_out(report));
    if report.manifest.imported.is_some() {
        return imported::caveats(report).into_iter().chain(warnings.map(|warning| Prose::message(&warning))).collect();
    }
    let not_run = Row::is_unplayed;
    // A fault in an episode replaces its stop reason, so any other error came afterwards.
    let in_evaluator =
        |row: &Row| row.status == Status::Error && !not_run(row) && row.record.stop_reason != StopReason::Error;
    let groups: [Group<'_>; _] = [
        ("Not played yet, and left out of the rates; the same command plays them", &not_run),
        ("In error, and counted as not solved; the same command runs them again", &|row| {
            row.status == Status::Error && !not_run(row) && !in_evaluator(row)
        }),
        ("In error in WebArena-Verified's evaluator, and counted as not solved; episodes.csv says why", &in_evaluator),
        ("Warning: `trace.json` is damaged; the score stands until the same command plays it again", &|row| {
            let (folder, id) = report.source(&row.record.id);
            folder.damage_to_trace(&id).is_some()
        }),
        ("Waiting for WebArena-Verified's evaluator", &|row| row.status == Status::Unscored),
        ("Warning: replies were cut off at the limit on tokens, so raise `max_tokens` under [model]", &|row| {
            row.record.cut_off > 0
        }),
        ("Warning: may be affected by another episode's changes, with no reset between (`exposed`)", &|row| {
            row.record.exposed
        }),
        ("Warning: tried again after a reset, which undoes any change of the agent's earlier tasks", &|row| {
            let experiment = &report.manifest.experiment;
            let is_undone =
                experiment.reset == ResetPolicy::Agent && experiment.sites.values().any(|site| site.is_reset);
            is_undone && row.task.writes && row.record.attempts > 1
        }),
        ("Submitted a change on a task that only reads (`reader_wrote`)", &Row::reader_wrote),
    ];
    let listed = groups.into_iter().filter_map(|(label, applies)| {
        let rows: Vec<&Row> = report.rows.iter().filter(|row| applies(row)).collect();
        let names: Vec<String> = rows.iter().take(MAX_NAMED).map(|row| row.name()).collect();
        let more = if rows.len() > MAX_NAMED { ", …" } else { "" };
        (!rows.is_empty())
            .then(|| format!("{label}: {} of {} episodes ({}{more}).", rows.len(), report.rows.len(), names.join(", ")))
    });
    let needs_evaluator = report.rows.iter().any(|row| row.status == Status::Unscored || in_evaluator(row));
    let shard = report.manifest.shard.iter().map(|share| {
        format!("This is shard {} of a run of {} tasks; `coact report` merges them.", share.part, share.selection_size)
    });
    let against = report.manifest.against.iter().map(|against| against.describe(report.manifest.task_ids.len()));
    let messages = against
        .chain(shard)
        .chain(spending::describe(report))
        .chain(warnings)
        .chain(listed)
        .chain(partial_credit(report))
        .chain(blocked(report))
        .chain(
            listing(report.rows.iter().flat_map(|row| &row.record.refusals))
                .map(|why| format!("Replies were refused: {why}")),
        )
        .map(|message| Prose::message(&message));
    messages.chain(mixed_versions(report)).chain(needs_evaluator.then(|| how_to_evaluate(report))).collect()
}

/// For each agent that has any.
fn partial_credit(report: &Report) -> impl Iterator<Item = String> {
    report.manifest.agents.keys().filter_map(|agent| {
        let played = Vec::from_iter(report.rows_of(agent).filter(|row| !row.is_unplayed()));
        let credits = Vec::from_iter(played.iter().filter_map(|row| row.record.partial_credit()));
        let passes = played.iter().filter(|row| row.record.under(Rules::Reference).0 == Status::Success).count();
        let mean = 100.0 * (passes as f64 + credits.iter().sum::<f64>()) / played.len() as f64;
        (!credits.is_empty()).then(|| {
            format!(
                "Partial credit, which is no pass: {} of {agent}'s {} episodes. With it, the mean score that the benchmark's authors report is {mean:.1}%.",
                credits.len(), played.len()
            )
        })
    })
}

/// The distinct ones, if there are any.
fn listing<'a>(texts: impl Iterator<Item = &'a String>) -> Option<String> {
    let all = BTreeSet::from_iter(texts.map(String::as_str));
    let named = all.iter().copied().take(MAX_NAMED).chain((all.len() > MAX_NAMED).then_some("…"));
    (!all.is_empty()).then(|| Vec::from_iter(named).join("; "))
}

/// The broken tasks that its selection passed over.
fn left_out(report: &Report) -> impl Iterator<Item = String> {
    let manifest = &report.manifest;
    let selection = Selection::deserialize(&manifest.config["tasks"]).ok().filter(|_| manifest.migrated_from.is_none());
    let (passes_over, sites) = (selection.is_some_and(|selection| !selection.takes_broken()), report.sites());
    let flaws = manifest.flaws().map(|(_, flaw)| flaw);
    let absent = flaws.filter(move |flaw| passes_over && flaw.broken_on().is_some_and(|site| sites.contains(&site)));
    absent.map(|flaw| format!("Tasks {}.", flaw.absence()))
}

fn blocked(report: &Report) -> Option<String> {
    let mut all: BTreeMap<String, u32> = BTreeMap::new();
    for (host, requests) in report.rows.iter().flat_map(|row| &row.record.blocked) {
        let total = all.entry(host.clone()).or_default();
        *total = total.saturating_add(*requests);
    }
    let episodes = report.rows.iter().filter(|row| !row.record.blocked.is_empty()).count();
    describe_blocked(&all).map(|blocked| format!("In {episodes} of {} episodes, {blocked}.", report.rows.len()))
}

/// As after an upgrade between a run and its resume.
fn mixed_versions(report: &Report) -> Vec<Prose> {
    let played = || report.rows.iter().map(|row| &row.record).filter(|record| !record.is_error());
    let manifest = &report.manifest;
    let of_coact = played().map(|record| record.coact_version.as_ref().unwrap_or(&manifest.coact_version));
    let of_browser = played().map(|record| record.browser_version.as_ref().unwrap_or(&manifest.browser_version));
    let warning = |(program, versions): (&str, Vec<&String>)| {
        let count = |version| versions.iter().filter(|own| *own == version).count();
        let each = BTreeSet::from_iter(&versions)
            .into_iter()
            .map(|version| format!("{version} (episodes: {})", count(version)));
        let each: Vec<String> = each.collect();
        (each.len() > 1)
            .then(|| Prose::text(format!("Warning: this run mixes versions of {program}: {}.", each.join(", "))))
    };
    [("coact", of_coact.collect()), ("the browser", of_browser.collect())].into_iter().filter_map(warning).collect()
}

fn how_to_evaluate(report: &Report) -> Prose {
    let [run, verified] = [&report.folder.path, &report.folder.path.join("verified")].map(|path| for_shell(path));
    let evaluate = format!(r#"webarena-verified eval-tasks --config {verified}/config.json --output-dir "$d""#);
    Prose::message("To score them, install the evaluator (`pip install webarena-verified`) and run: ")
        + Prose::code(format!("for d in {verified}/*/; do {evaluate}; done; coact report {run}"))
}

fn for_shell(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

impl Row {
    /// Where a benchmark gives each episode sites of its own, what it submits concerns nobody else.
    pub(super) fn reader_wrote(&self) -> bool {
        !self.task.writes && !self.record.submissions.is_empty() && benchmark::named(&self.task.origin).host().is_none()
    }

    pub(super) fn rules_disagree(&self) -> bool {
        self.record.under(Rules::Reference).0 != self.record.under(Rules::Strict).0
    }

    fn name(&self) -> String {
        format!("{} on {}", self.record.id.agent, self.task.task_id)
    }
}
