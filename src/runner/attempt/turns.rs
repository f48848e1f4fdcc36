//! The loop that every agent shares.

use coact_base::error::Fault;
use coact_browser::Observation;
use coact_env::{Ending, Episode, StopReason};
use coact_model::Caller;

use super::journal::Journal;
use crate::agent::{Agent, Decision, Setback, Situation};

/// An agent's mistakes become feedback; only faults end it with an error.
pub(super) async fn play(
    agent: &mut dyn Agent,
    episode: &mut Episode,
    model: &mut Caller<'_>,
    max_calls: u32,
    journal: &mut Journal<'_>,
) -> Result<Ending, Fault> {
    let mut screenshot: Option<Vec<u8>> = None;
    journal.photograph(episode).await?;
    while let Some(page) = episode.observation().filter(|_| model.calls() < max_calls) {
        let decision = agent.step(&situation(episode, page, screenshot.take().as_deref()), model).await;
        journal.begin_turn(page, &decision, model.take_exchanges(), agent.take_events());
        match decision {
            Ok(Decision::Act(action)) => {
                episode.step(&action).await?;
                journal.photograph(episode).await?;
            }
            Ok(Decision::Refused(action, reason)) => episode.refuse(&action, reason),
            Ok(Decision::Think) => episode.pass(),
            Ok(Decision::Look) => screenshot = Some(episode.screenshot().await?),
            Ok(Decision::End(ending)) => return journal.end_turn(episode).map(|()| ending),
            Err(Setback::Unreadable(problem)) => episode.reject(problem),
            Err(Setback::Fault(fault)) => return Err(fault),
        }
        journal.end_turn(episode)?;
    }
    Ok(Ending::without_answer(episode.stop_reason().unwrap_or(StopReason::MaxModelCalls)))
}

pub(super) fn situation<'a>(
    episode: &'a Episode,
    page: &'a Observation,
    screenshot: Option<&'a [u8]>,
) -> Situation<'a> {
    Situation {
        objective: episode.objective(),
        pictures: episode.pictures(),
        page,
        previous: episode.feedback().map(|feedback| feedback.text.as_str()),
        problem: episode.feedback().and_then(|feedback| feedback.problem.as_deref()),
        screenshot,
    }
}
