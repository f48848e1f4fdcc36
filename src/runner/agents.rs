//! Makes an episode's agent from its variant.

use std::sync::Arc;

use coact_base::error::{Error, Fault};
use coact_base::sync::locked;
use coact_env::{Episode, benchmark};
use coact_model::{Relay, RelayTerms, Replies, Role};

use super::plan::PlannedEpisode;
use super::recording;
use super::setup::Run;
use crate::agent::{
    Actor, Agent, CoAct, CoActSettings, Computer, EvidenceCoAct, External, Generalist, Manner, Mcp, Noop, Oracle,
    ReAct, Start, prompts,
};
use crate::config::{Drives, Kind, Variant};
use crate::store::Folder;

/// Of the task, only `oracle` is given more than the objective and the sites' names.
pub(super) async fn make(
    run: &Run,
    planned: &PlannedEpisode,
    episode: &Episode,
    relay: Option<&Relay>,
) -> Result<Box<dyn Agent>, Fault> {
    let (variant, config, task) = (&run.plan.agents[planned.agent], &run.plan.config, &planned.task);
    if let Some(start) = start(variant, relay) {
        let unstarted = |e| cannot_start(variant, &e);
        return Ok(match variant.drives(Drives::Mcp) {
            true => {
                Box::new(Mcp::start(start, episode.objective(), config.browser.action_set()).await?.map_err(unstarted)?)
            }
            false => Box::new(External::start(&start).map_err(unstarted)?),
        });
    }
    if let Some(client) = locked(&planned.client).take() {
        return Ok(Box::new(client));
    }
    if let Some(replay) = config.run.replay.as_ref().filter(|replay| replay.actions_only) {
        return Ok(Box::new(recording::rerun(&Folder::at(&replay.run), &planned.id)?));
    }
    let instructions = |role| variant.instructions(role).replace("{{sites}}", &prompts::site_list(episode.sites()));
    let settings = CoActSettings {
        planner: instructions(Role::Planner),
        executor: instructions(Role::Executor),
        verdict_prompt: variant.verdict_prompt.clone(),
        briefing: briefing(variant, episode.objective(), &task.sites, &run.replies).await?,
        max_phases: config.limits.max_phases.get(),
        phase_actions: config.limits.phase_actions.get(),
        max_exchanges: variant.max_exchanges,
        attempts: variant.attempts,
        memory: variant.memory,
        takes_notes: variant.takes_notes,
        as_published: variant.as_published,
    };
    let alias = |site: String| (site.clone(), benchmark::of(task).alias(&site));
    Ok(match variant.kind {
        Kind::React => {
            let manner = if variant.as_published { Manner::StepByStep } else { Manner::Briefly };
            Box::new(ReAct::new(
                Actor { role: Role::React, instructions: instructions(Role::React), manner },
                variant.history,
            ))
        }
        Kind::Generalist => Box::new(Generalist::new(Actor {
            role: Role::React,
            instructions: instructions(Role::React),
            manner: Manner::Briefly,
        })),
        Kind::Coact => Box::new(CoAct::new(settings)),
        Kind::Evidence => Box::new(EvidenceCoAct::new(settings)),
        Kind::Computer => Box::new(Computer::new(&instructions(Role::Computer))),
        Kind::Oracle => Box::new(Oracle::new(&task.solution, task.sites_used().into_iter().map(alias).collect())),
        Kind::Noop | Kind::External | Kind::Rerun => Box::new(Noop),
    })
}

/// How its program is started, if it has one.
pub(super) fn start(variant: &Variant, relay: Option<&Relay>) -> Option<Start> {
    let start = variant.program.as_ref()?.start.clone();
    Some(Start { variables: relay.map(Relay::variables).unwrap_or_default(), ..start })
}

pub(super) fn cannot_start(variant: &Variant, cause: &std::io::Error) -> Error {
    Error::new(format!("cannot start the agent {}: {cause}", variant.name), "check that its command runs")
}

/// The proxy for its model calls, if it has one.
pub(super) async fn relay(run: &Run, planned: &PlannedEpisode, episode: &Episode) -> Result<Option<Relay>, Fault> {
    let Some(upstream) = run.upstream.clone().filter(|_| run.plan.agents[planned.agent].has_proxy()) else {
        return Ok(None);
    };
    let (id, hiding, revealing) = (&planned.id, episode.aliases().clone(), episode.aliases().clone());
    let terms = RelayTerms {
        upstream,
        replies: Arc::clone(&run.replies),
        scope: format!("{}-{}/{}", id.task_id, id.trial, id.agent),
        token: format!("coact-{}", uuid::Uuid::new_v4().simple()),
        max_calls: run.plan.config.limits.model_calls(),
        hide: Box::new(move |text| hiding.hide(text)),
        reveal: Box::new(move |text| revealing.reveal(text)),
    };
    Ok(Some(Relay::start(terms).await?))
}

async fn briefing(variant: &Variant, objective: &str, sites: &[String], store: &Replies) -> Result<String, Fault> {
    let passage = match &variant.search {
        Some(search) => search.passage(objective, sites, store).await?,
        None => String::new(),
    };
    let about = (!passage.is_empty()).then(|| format!("ABOUT THE SITE: {passage}\n"));
    let recalled = variant.lessons.iter().flat_map(|lessons| lessons.recall(objective, sites));
    Ok(about.into_iter().chain(recalled.map(|lesson| format!("LESSON FROM AN EARLIER TASK: {lesson}\n"))).collect())
}
