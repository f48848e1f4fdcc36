//! Gives each task its entries, one for each trial, and says what did not fit.

use std::collections::{BTreeMap, BTreeSet};

use coact_base::error::{Error, Result};
use coact_task::{Id, Task};

use super::entry::{Entry, Known, Source};

const MAX_NAMED: usize = 30;

/// What to do with a task's further results.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Doubled {
    /// Keep the first
    First,
    /// Keep the last
    Last,
    /// Count each as a trial
    Trials,
}

#[derive(Default)]
pub(super) struct Arranged {
    pub(super) trials: BTreeMap<Id, Vec<Entry>>,
    pub(super) notes: Vec<String>,
}

/// An agent's name as it can name files.
pub(super) fn agent_name(written: &str) -> String {
    written.trim().to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}

/// `chosen` are the run's tasks, and `known` all those that they were chosen from.
pub(super) fn arrange(
    source: Source,
    known: &Known<'_>,
    chosen: &Known<'_>,
    agent: &str,
    doubled: Option<Doubled>,
) -> Result<Arranged> {
    let (mut arranged, mut unknown, mut reworded) = (Arranged::default(), Vec::new(), BTreeSet::new());
    let mut by_trial: BTreeMap<(Id, (usize, String)), Vec<Entry>> = BTreeMap::new();
    for mut entry in of_agent(source.entries, agent)? {
        entry.task = known.id_by_wording(&entry).unwrap_or(entry.task);
        match (chosen.task(&entry.task), known.task(&entry.task)) {
            (Some(task), _) => {
                reworded.extend(is_reworded(&entry, task).then(|| task.task_id.clone()));
                // By length first, so that trial 10 follows trial 9.
                by_trial
                    .entry((task.task_id.clone(), (entry.trial.len(), entry.trial.clone())))
                    .or_default()
                    .push(entry);
            }
            (None, Some(_)) => {}
            (None, None) if entry.task == entry.place => unknown.push(format!("{:?}", entry.task)),
            (None, None) => {
                unknown.push(format!("{:?} ({})", entry.task.chars().take(60).collect::<String>(), entry.place))
            }
        }
    }
    if by_trial.is_empty() {
        let example = unknown.first().map(|first| format!("; its first is for {first}")).unwrap_or_default();
        let hint = match known.sample() {
            Some(id) => format!("name the tasks that it was run on with --tasks, and give them ids like {id}"),
            None => "name the tasks that it was run on, as in --tasks webarena".to_owned(),
        };
        return Err(Error::new(format!("it has no result for any of the tasks{example}"), hint));
    }
    let rule = doubled.or(source.is_log.then_some(Doubled::Last));
    let (mut twice, mut at_odds) = (Vec::new(), Vec::new());
    for ((id, _), mut entries) in by_trial {
        if entries.len() > 1 && rule != Some(Doubled::Trials) {
            twice.push(id.to_string());
            if rule.is_none() && !agree(&entries) {
                at_odds.push(format!(
                    "{id} ({})",
                    Vec::from_iter(entries.iter().map(|entry| &*entry.place)).join(" and ")
                ));
            }
            let decided = entries.iter().rposition(Entry::has_result).filter(|_| rule.is_none());
            let kept = if rule == Some(Doubled::First) { 0 } else { decided.unwrap_or(entries.len() - 1) };
            entries = vec![entries.swap_remove(kept)];
        }
        arranged.trials.entry(id).or_default().extend(entries);
    }
    if !at_odds.is_empty() {
        let cause = format!("it has doubled tasks whose results differ: {}", some_of(&at_odds));
        return Err(Error::new(cause, "choose with --doubled first, --doubled last or --doubled trials"));
    }
    let kept = match rule {
        Some(Doubled::First) => "the first result counts",
        Some(_) => "the last result counts",
        None => "their verdicts agree, and count once",
    };
    arranged.note(&format!("Doubled in the source; {kept}"), &twice);
    arranged.note("Left out, as there is no such task", &unknown);
    let reworded: Vec<String> = reworded.iter().map(Id::to_string).collect();
    arranged.note("Worded otherwise in the source, which may have had another edition of the tasks", &reworded);
    let unread = Vec::from_iter(arranged.trials.values().flatten().flat_map(|entry| entry.unread_figures.clone()));
    arranged.note("Figures left unknown, as they are not written like 1200 or 0.5", &unread);
    Ok(arranged)
}

impl Arranged {
    pub(super) fn note(&mut self, label: &str, names: &[String]) {
        self.notes.extend((!names.is_empty()).then(|| format!("{label}: {} ({}).", names.len(), some_of(names))));
    }
}

fn some_of(names: &[String]) -> String {
    names[..names.len().min(MAX_NAMED)].join(", ") + if names.len() > MAX_NAMED { ", …" } else { "" }
}

/// In a source of several agents, the run's name for its agent also picks it.
fn of_agent(mut entries: Vec<Entry>, agent: &str) -> Result<Vec<Entry>> {
    let names: BTreeSet<String> = entries.iter().filter_map(|entry| entry.agent.as_deref()).map(agent_name).collect();
    if names.len() > 1 {
        if !names.contains(agent) {
            let cause = format!("it holds several agents, and none is `{agent}`");
            return Err(Error::new(cause, format!("give --agent one of {}", some_of(&Vec::from_iter(names)))));
        }
        entries.retain(|entry| entry.agent.as_deref().is_none_or(|own| agent_name(own) == agent));
    }
    Ok(entries)
}

/// An attempt that ended in an error gives way to any other.
fn agree(entries: &[Entry]) -> bool {
    let decided: Vec<&Entry> = entries.iter().filter(|entry| entry.has_result()).collect();
    decided.array_windows().all(|[one, other]| match (one.result.score, other.result.score) {
        (None, None) => (&one.result.answer, &one.final_url) == (&other.result.answer, &other.final_url),
        (score, other) => score == other,
    })
}

/// A task with an instance seed makes up its goal, and one with a placeholder has the source's address there.
fn is_reworded(entry: &Entry, task: &Task) -> bool {
    let first_line = |text: &str| text.trim().lines().next().unwrap_or_default().trim().to_lowercase();
    let is_fixed = task.eval.instance_seed.is_none() && !task.intent.contains("__");
    is_fixed && entry.intent.as_deref().is_some_and(|intent| first_line(intent) != first_line(&task.intent))
}
