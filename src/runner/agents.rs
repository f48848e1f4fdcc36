//! Makes an episode's agent.

use std::sync::Arc;

use coact_base::error::Fault;
use coact_env::{Driver, Episode};
use coact_model::{Caller, Relay, RelayTerms, Replies, key_variables};

use super::hiding;
use super::plan::PlannedEpisode;
use super::replay;
use super::setup::Run;
use super::uploads::Files;
use crate::agent::{Agent, AgentSpec, Brief, Client, Kit, Outside, Proxy, Start};
use crate::config::Player;
use crate::store::EpisodeId;

/// `client` is the one that has asked for the episode, if `coact env` serves it.
pub(super) async fn make<'a>(
    run: &'a Run,
    planned: &PlannedEpisode,
    client: Option<Client>,
    episode: &Episode,
    model: &Caller<'_>,
) -> Result<Box<dyn Agent + 'a>, Fault> {
    let (player, config) = (&run.plan.agents[planned.agent], &run.plan.config);
    let (objective, proxy) = (episode.objective(), proxy(run, planned, episode, &Files::default()).await?);
    let agent: Box<dyn Agent> = match (&player.spec, client, run.plan.mode.recording()) {
        (_, Some(client), _) => Box::new(client),
        (AgentSpec::Absent {}, _, Some(recording)) => {
            Box::new(replay::rerun(&recording.folder, &planned.id, &run.plan.env.secrets)?)
        }
        (spec, ..) => {
            let mut solution = planned.task.solution.clone();
            run.plan.env.secrets.restore(&mut solution);
            let kit = Kit {
                brief: Brief {
                    texts: &player.texts,
                    objective,
                    sites: episode.sites(),
                    actions: config.browser.action_set(),
                },
                limits: config.limits.on_coact(),
                briefing: &briefing(player, objective, &planned.task.sites, &run.replies).await?,
                program: start(run, player, &proxy, episode),
                solution: &solution,
            };
            spec.start(kit, model).await?
        }
    };
    Ok(match player.driver() {
        Driver::Harness => agent,
        _ => Box::new(Outside { agent, proxy, prices: &config.model, quota: &run.models.quota }),
    })
}

/// How its program is started, if it has one.
pub(super) fn start(run: &Run, player: &Player, proxy: &Proxy, episode: &Episode) -> Option<Start> {
    let (spec, program) = player.spec.program().zip(player.program.as_ref())?;
    let (known, own) = (run.plan.config.secret_variables(), key_variables([&run.plan.config.model]));
    let start = spec.start(program, &known, &own, hiding::paths(&run.plan, &run.folder, player), proxy.clock());
    let start = start.given(episode.pictures());
    Some(proxy.0.iter().flat_map(Relay::variables).fold(start, |start, (name, value)| start.with(name, &value)))
}

pub(super) async fn proxy(
    run: &Run,
    planned: &PlannedEpisode,
    episode: &Episode,
    files: &Files,
) -> Result<Proxy, Fault> {
    let Some(upstream) = run.upstream.clone().filter(|_| run.plan.agents[planned.agent].has_proxy()) else {
        return Ok(Proxy(None));
    };
    let (id, hiding, revealing) = (&planned.id, episode.aliases().clone(), episode.aliases().clone());
    let scope = |id: &EpisodeId| format!("{}-{}/{}", id.task_id, id.trial, id.agent);
    let [fix, unfix] = files.renamers();
    let terms = RelayTerms {
        upstream,
        replies: Arc::clone(&run.replies),
        scope: scope(id),
        earlier_scope: run.plan.earlier(id).map(|(_, earlier)| scope(&earlier)),
        token: format!("coact-{}", uuid::Uuid::new_v4().simple()),
        max_calls: run.plan.config.limits.model_calls(),
        hide: Box::new(move |text| fix(hiding.hide(text))),
        reveal: Box::new(move |text| unfix(revealing.reveal(text))),
    };
    Ok(Proxy(Some(Relay::start(terms).await?)))
}

async fn briefing(player: &Player, objective: &str, sites: &[String], store: &Replies) -> Result<String, Fault> {
    let passage = match &player.search {
        Some(search) => search.passage(objective, sites, store).await?,
        None => String::new(),
    };
    let about = (!passage.is_empty()).then(|| format!("ABOUT THE SITE: {passage}\n"));
    let recalled = player.lessons.iter().flat_map(|lessons| lessons.recall(objective, sites));
    Ok(about.into_iter().chain(recalled.map(|lesson| format!("LESSON FROM AN EARLIER TASK: {lesson}\n"))).collect())
}
