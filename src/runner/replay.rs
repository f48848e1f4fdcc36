//! Takes a recording's actions again, and says where a replay parts from it.

use coact_base::error::Fault;
use coact_base::secrets::{Secrets, mark_in};
use coact_env::Ending;
use coact_env::score::Rules;
use coact_model::{Exchange, Message};

use crate::agent::{Decision, Event, RecordedStep, Rerun, Setback};
use crate::config::Recording;
use crate::store::{EpisodeId, Folder, Record, Trace, Turn};

const MAX_QUOTED_CHARS: usize = 160;
const MAX_NAMED_EPISODES: usize = 5;

/// How a replay's episodes compare with the recorded ones.
pub(crate) struct Agreement {
    pub(crate) summary: String,
    pub(crate) has_same_scores: bool,
}

/// The agent that takes a recorded episode's actions again.
pub(super) fn rerun(recording: &Folder, id: &EpisodeId, secrets: &Secrets) -> Result<Rerun, Fault> {
    let mut record = recording.record(id);
    let trace = recording.trace(id).ok().filter(|_| !record.is_error());
    let mut trace = trace.ok_or_else(|| Fault::Replay("the recording does not hold this episode whole".to_owned()))?;
    if trace.events().any(|event| matches!(event, Event::HandedOver)) {
        return Err(Fault::Replay("its agent drove the browser itself, so only --replay can play it again".to_owned()));
    }
    secrets.restore(&mut trace.turns);
    secrets.restore(&mut record.answer);
    if let Some(mark) = mark_in(&(Vec::from_iter(trace.turns.iter().map(|turn| &turn.action)), &record.answer)) {
        return Err(unknown_secret(&mark));
    }
    let step = |turn: Turn| {
        let targets = turn.targets();
        let decision = match (turn.action, turn.problem) {
            // A number that named no element then could name one now.
            (Some(action), Some(problem)) if turn.refused || action.element_ids().len() > targets.len() => {
                Ok(Decision::Refused(action, problem))
            }
            (Some(action), _) => Ok(Decision::Act(action)),
            (None, Some(problem)) => Err(Setback::Unreadable(problem)),
            (None, None) => Ok(Decision::Think),
        };
        RecordedStep { decision, targets }
    };
    let ending = Ending { reason: record.stop_reason, answer: record.answer };
    Ok(Rerun { steps: trace.turns.into_iter().map(step).collect(), ending, taken: 0 })
}

fn unknown_secret(mark: &str) -> Fault {
    Fault::Replay(format!("it types {mark}, a secret that no recording holds; name a config file that has it"))
}

pub(super) fn agreement<'a>(
    recording: &Folder,
    replay: &Folder,
    ids: impl Iterator<Item = &'a EpisodeId>,
) -> Agreement {
    let scores = |record: &Record| [Rules::Reference, Rules::Strict].map(|rules| record.under(rules).0);
    let (mut all, mut others, mut has_same_scores) = (0, Vec::new(), true);
    for id in ids {
        let (then, now) = (recording.record(id), replay.record(id));
        let is_same_score = scores(&then) == scores(&now);
        let is_same_way = then.stop_reason == now.stop_reason && then.steps == now.steps && then.answer == now.answer;
        if now.is_error() || !is_same_score || !is_same_way {
            others.push(format!("{} on {}", id.agent, id.task_id));
        }
        has_same_scores &= is_same_score;
        all += 1;
    }
    let count = format!("{} of {all} episodes ended as in the recording", all - others.len());
    let named = others[..others.len().min(MAX_NAMED_EPISODES)].join(", ");
    let summary = if others.is_empty() { count } else { format!("{count}; among the others: {named}") };
    Agreement { summary, has_same_scores }
}

/// Explains a request, made after `steps` steps and the calls in `trace`, that the recording has no reply to.
pub(super) fn divergence(
    recording: &Recording,
    id: &EpisodeId,
    trace: &Trace,
    steps: u32,
    unanswered: &[Message],
    secrets: &Secrets,
) -> Fault {
    let calls = trace.exchanges().count();
    let what = match recording.folder.trace(id).map(|recorded| recorded.exchanges().nth(calls).cloned()) {
        Err(_) => "the recording has no such episode".to_owned(),
        Ok(None) => "the recorded episode made no further call".to_owned(),
        Ok(Some(recorded)) => match mark_in(&secrets.restored(serde_json::json!(recorded.reply))) {
            Some(mark) => return unknown_secret(&mark),
            None => first_difference(&recorded, unanswered),
        },
    };
    let (step, call) = (steps + 1, calls + 1);
    let age = recording
        .manifest
        .migrated_from
        .map(|_| "; an earlier release recorded it, and may have shown pages otherwise");
    Fault::Replay(format!(
        "the prompt first differs at step {step}, model call {call}: {what}{}; --replay-actions needs no replies",
        age.unwrap_or_default()
    ))
}

fn first_difference(recorded: &Exchange, asked: &[Message]) -> String {
    fn lines(messages: &[Message]) -> impl Iterator<Item = Option<&str>> {
        messages.iter().flat_map(|message| message.content.lines()).map(Some).chain([None])
    }
    let quoted = |line: Option<&str>| {
        line.map_or("nothing".to_owned(), |line| {
            format!("{:?}", line.trim().chars().take(MAX_QUOTED_CHARS).collect::<String>())
        })
    };
    match lines(&recorded.messages).zip(lines(asked)).find(|(then, now)| then != now) {
        Some((then, now)) => format!("it had {}, and now has {}", quoted(then), quoted(now)),
        None => "its text is the same, but the model, its settings or the reply's schema are not".to_owned(),
    }
}
