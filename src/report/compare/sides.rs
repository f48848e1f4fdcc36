//! Whether two runs can be compared, and which of their agents are.

use std::collections::BTreeSet;

use coact_base::error::{Error, Result};
use coact_base::words::listed;
use coact_env::score::Checks;
use coact_task::Task;

use super::Entrant;
use crate::experiment::Differences;
use crate::report::{Report, imported, spending};
use crate::store::{Against, Mismatch, TaskSet};

fn mismatch(base: &Report, new: &Report) -> Mismatch {
    let [before, after] = [base, new].map(|side| TaskSet::of_run(&side.folder, &side.manifest));
    Mismatch::between(&before, &after)
}

/// How the judges differ, if both runs had one. A model's judge is by default that model.
fn other_judge(base: &Report, new: &Report) -> Option<String> {
    base.manifest.judge.as_ref().and(new.manifest.judge.as_ref())?;
    // These say only whether a verdict can be had.
    let differences = new.manifest.differences(&base.manifest).apart_from(&["judge.max_tokens", "judge.optional"]);
    differences.only(|difference| difference.is_under(&["judge"])).listed()
}

/// Drops from both sides the tasks that they do not have alike, and says which.
pub(super) fn keep_shared_tasks(base: &mut Report, new: &mut Report) -> Result<Option<String>> {
    // Without it an edited task would pass for a shared one.
    let tasks = base.folder.tasks().and(new.folder.tasks())?;
    let mut mismatch = mismatch(base, new);
    let judged = other_judge(base, new).map(|_| {
        let is_judged = |task: &&Task| Checks::of(task).is_ok_and(|checks| checks.need_judge());
        let ids = Vec::from_iter(tasks.iter().filter(is_judged).map(|task| &task.task_id));
        mismatch.shared.retain(|id| !ids.contains(&id));
        format!("scored by other judges: {}", listed(ids.iter().map(ToString::to_string)))
    });
    let left_out = mismatch.describe().into_iter().chain(judged).reduce(|one, other| format!("{one}; {other}"));
    if mismatch.shared.is_empty() {
        let cause = format!("{} and {} share no task ({})", name(base), name(new), left_out.unwrap_or_default());
        return Err(Error::new(cause, "run both sides with the same --tasks, --seed and [judge]"));
    }
    for side in [base, new] {
        side.manifest.tasks.retain(|task| mismatch.shared.contains(&task.task_id));
        side.rows.retain(|row| mismatch.shared.contains(&row.task.task_id));
    }
    Ok(left_out.map(|which| format!("Only the tasks that both runs share are compared. Left out: {which}.")))
}

/// The verdict that `new` has reached against this base while it played. The base then keeps only the tasks that count.
pub(super) fn own_verdict(base: &mut Entrant, new: &Report, margin: Option<f64>) -> Option<Against> {
    let is_for_base = |verdict: &Against| {
        let is_same_run = verdict.base_started == Some(base.report.manifest.started);
        is_same_run && base.agent.as_deref().is_none_or(|agent| verdict.is_against(agent))
    };
    let is_as_asked = |verdict: &Against| margin.is_none_or(|asked| asked == verdict.margin);
    let verdict = new.manifest.against.clone().filter(is_for_base).filter(is_as_asked)?;
    let counted = BTreeSet::from_iter(&verdict.task_ids);
    base.report.manifest.tasks.retain(|task| counted.contains(&task.task_id));
    base.report.rows.retain(|row| counted.contains(&row.task.task_id));
    Some(verdict)
}

pub(super) fn check_comparable(base: &Report, new: &Report, has_only_shared_tasks: bool) -> Result<()> {
    let (before, after) = (&base.manifest, &new.manifest);
    if let Some(side) = [base, new].into_iter().find(|side| side.manifest.stopped_after().is_some()) {
        let cause = format!("{} stopped early, and the test of a whole run does not hold on it", name(side));
        return Err(Error::new(cause, "its summary.md has the verdict; or resume it without --against"));
    }
    let (mut causes, mut hints) = (Vec::new(), Vec::new());
    if let Some(cause) = before.suite.as_ref().zip(after.suite.as_ref()).and_then(|(one, other)| one.difference(other))
    {
        causes.push(cause);
        hints.push("run both sides with the same version of coact");
    }
    if let Some(cause) = other_tasks(base, new).filter(|_| !has_only_shared_tasks) {
        causes.push(cause);
        hints.push(match before.shard.is_some() || after.shard.is_some() {
            true => "merge the shards first, with `coact report RUN... --out DIR`",
            false => {
                "run both sides with the same --tasks, --sites, --task-ids, --sample and --seed, or add --shared-tasks"
            }
        });
        hints.extend(
            has_import(base, new).then_some("`coact import` takes those too, or the other run's tasks.json as --tasks"),
        );
    }
    if let Some(differences) = other_judge(base, new).filter(|_| !has_only_shared_tasks) {
        causes.push(format!("other judges ({differences})"));
        hints.push(
            "name one model under [judge] for both, or add --shared-tasks to compare the tasks that need no judge",
        );
    }
    let other_sites = after.differences(before).only(|difference| difference.is_under(&["images"])).listed();
    if let Some(differences) = other_sites.filter(|_| !has_only_shared_tasks) {
        causes.push(format!("other images of their sites ({differences})"));
        hints.push("run both sides on the same images, or add --shared-tasks to compare them all the same");
    }
    if base.rows.is_empty() || new.rows.is_empty() {
        causes.push("a side has no episodes".to_owned());
        hints.push("name folders that `coact run` wrote");
    }
    if causes.is_empty() {
        return Ok(());
    }
    let cause = format!("{} and {} are not comparable: {}", name(base), name(new), causes.join("; "));
    Err(Error::new(cause, hints.join("; ")))
}

fn other_tasks(base: &Report, new: &Report) -> Option<String> {
    let is_edited = base.manifest.tasks_sha256 != new.manifest.tasks_sha256;
    let unnamed = || is_edited.then(|| "other tasks under the same ids (see tasks.json in each)".to_owned());
    mismatch(base, new).describe().map(|which| format!("other tasks ({which})")).or_else(unnamed)
}

/// An agent named on one side only is looked for on both. An imported agent is held against whichever the other
/// side has.
pub(super) fn paired_agents<'a>(base: &'a Entrant, new: &'a Entrant) -> Result<Vec<(&'a str, &'a str)>> {
    let agents = |side: &'a Entrant| side.report.manifest.agent_names();
    let find = |side: &'a Entrant, other: &'a Entrant| {
        let agent = side.agent.as_deref().or(other.agent.as_deref());
        agent.map(|agent| side.report.manifest.require_agent(agent, &name(&side.report)).map(|()| agent)).transpose()
    };
    if has_import(&base.report, &new.report) {
        let own = |side| Ok(find(side, side)?.map_or(agents(side), |one| vec![one]));
        let [before, after]: [Result<Vec<&str>>; 2] = [base, new].map(own);
        let after = after?;
        return Ok(before?.into_iter().flat_map(|one| after.iter().map(move |other| (one, *other))).collect());
    }
    if let Some(pair) = find(base, new)?.zip(find(new, base)?) {
        return Ok(vec![pair]);
    }
    let shared = agents(base).into_iter().filter(|agent| agents(new).contains(agent));
    let pairs: Vec<(&str, &str)> = shared.map(|agent| (agent, agent)).collect();
    if pairs.is_empty() {
        let [before, after] = [base, new].map(|side| format!("{} has {}", name(&side.report), agents(side).join(", ")));
        let cause = format!("the runs have no agent in common: {before}, and {after}");
        return Err(Error::new(cause, "name one on each side, as RUN:AGENT"));
    }
    Ok(pairs)
}

pub(super) fn has_import(base: &Report, new: &Report) -> bool {
    base.manifest.imported.is_some() || new.manifest.imported.is_some()
}

/// A note for each pair that is one agent in two editions. The list of changes may be cut before it names them.
pub(super) fn other_editions(base: &Report, new: &Report, pairs: &[(&str, &str)]) -> Vec<String> {
    let note = |&(one, other): &(&str, &str)| {
        let (before, after) = base.manifest.agents.get(one).zip(new.manifest.agents.get(other))?;
        let (then, now, base, new) = (before.edition, after.edition, name(base), name(new));
        (before.spec.is_same_kind(&after.spec) && then != now).then(|| {
            format!(
                "{one} played in edition {then} in {base}, and {other} in edition {now} in {new}, so a difference may \
                 come from a change in the built-in agent."
            )
        })
    };
    pairs.iter().filter(|_| !has_import(base, new)).filter_map(note).collect()
}

/// What else a reader should know of the two runs.
pub(super) fn notes(base: &Entrant, new: &Entrant) -> Vec<String> {
    let (before, after) = (&base.report.manifest, &new.report.manifest);
    let has_import = has_import(&base.report, &new.report);
    // Other notes say how the tasks and the lists of agents differ.
    let told = [Differences::TASKS, &[Differences::CAST, "shard"]].concat();
    let mut notes =
        Vec::from_iter(after.differences(before).apart_from(&told).listed().map(|list| format!("Changed: {list}.")));
    for (side, other) in [(base, after), (new, before)] {
        let (manifest, run) = (&side.report.manifest, name(&side.report));
        let unpaired = manifest.agents.keys().filter(|agent| !other.agents.contains_key(*agent));
        if base.agent.is_none() && new.agent.is_none() && !has_import {
            notes.extend(unpaired.map(|agent| format!("Not compared: {agent}, which is only in {run}.")));
        }
        notes.extend(spending::describe(&side.report).filter(|_| std::ptr::eq(side, new)));
        notes.extend(manifest.replay.iter().map(|replay| format!("{run} is a replay of {}.", replay.run().display())));
        if let Some((from, scoring)) = manifest.imported.as_ref().zip(imported::scoring(&side.report)) {
            notes.push(format!(
                "{run} is imported from {}, and coact did not play it. Its scoring: {scoring}.",
                from.source
            ));
            notes.extend(from.notes.iter().map(|note| format!("In {run}: {note}")));
        }
        notes.extend(manifest.shard.iter().map(|share| format!("{run} is only shard {} of its run.", share.part)));
    }
    let warnings: BTreeSet<String> = [before, after].into_iter().flat_map(|run| run.all_warnings()).collect();
    notes.extend(warnings.into_iter().map(|warning| format!("Warning: {warning}.")));
    notes
}

pub(super) fn name(report: &Report) -> String {
    report.folder.path.display().to_string()
}
