//! What a plan's model calls will probably take, for `--dry-run`.

use coact_base::error::Fault;
use coact_base::words::counted;
use coact_env::{Driver, Sites};
use coact_model::{ModelConfig, PICTURE_TOKENS, Usage, count_tokens};

use super::plan::RunPlan;
use super::reuse::Reused;
use crate::agent::AgentSpec;
use crate::config::Player;
use crate::store::{Effort, EpisodeId};

const SAMPLED_PAGES: usize = 5;
/// What the estimate from first pages assumes.
const STEPS: u32 = 10;
const REPLY_TOKENS: u64 = 150;
/// For the list of actions, a turn's labels and its question.
const TURN_TOKENS: u64 = 450;
const JUDGE_TOKENS: u64 = 300;

/// Of one agent's episodes, or of the judge.
pub(crate) struct Estimate {
    pub(crate) subject: String,
    /// Nothing if they are unknown.
    pub(crate) calls: Option<(u64, Usage)>,
    /// In US dollars, if that and the prices are known.
    pub(crate) cost: Option<f64>,
    /// What it rests on, or what it would take to know.
    pub(crate) basis: String,
}

impl RunPlan {
    /// Of all that calls a model. `earlier` is a run to go by.
    pub(crate) async fn estimates(&self, earlier: Option<&Reused>) -> Vec<Estimate> {
        let (mut estimates, mut pages) = (Vec::new(), None);
        for agent in self.agents.iter().filter(|agent| !agent.texts.is_empty() || agent.driver() != Driver::Harness) {
            let mut estimate = earlier.and_then(|earlier| self.by_earlier_run(agent, earlier));
            if estimate.is_none() && agent.driver() == Driver::Harness {
                if pages.is_none() {
                    pages = Some(self.first_pages().await);
                }
                estimate = self.by_first_pages(agent, pages.as_deref().unwrap_or_default());
            }
            let basis = "play a few tasks, and name that run with --reuse".to_owned();
            estimates.push(estimate.unwrap_or(Estimate {
                subject: agent.name.clone(),
                calls: None,
                cost: None,
                basis,
            }));
        }
        estimates.extend(self.judge.as_ref().map(|judge| {
            let calls =
                self.episodes.iter().map(|episode| self.checks[episode.booking.site_use.task].most_judge_calls()).sum();
            let usage = Usage::new(calls * JUDGE_TOKENS, calls * REPLY_TOKENS);
            Estimate {
                subject: "judge".to_owned(),
                calls: Some((calls, usage)),
                cost: judge.cost(usage),
                basis: "at most".to_owned(),
            }
        }));
        estimates
    }

    fn episodes_each(&self) -> u64 {
        (self.episodes.len() / self.agents.len()) as u64
    }

    fn by_earlier_run(&self, agent: &Player, earlier: &Reused) -> Option<Estimate> {
        let is_its = |id: &EpisodeId| id.agent == earlier.counterpart(&agent.name);
        let records =
            earlier.manifest.episodes().filter(|(_, id)| is_its(id)).map(|(_, id)| earlier.folder.record(&id));
        let efforts = Vec::from_iter(records.filter(|record| !record.is_error()).map(|record| record.effort()));
        let scale = self.episodes_each() as f64 / efforts.len() as f64;
        let total = |part: fn(&Effort) -> Option<u64>| {
            Some((efforts.iter().map(part).sum::<Option<u64>>()? as f64 * scale).round() as u64)
        };
        let usage = Usage::new(
            total(|own| own.prompt_tokens).filter(|tokens| *tokens > 0)?,
            total(|own| own.completion_tokens)?,
        );
        let usage = Usage { cached_tokens: total(|own| own.cached_tokens).unwrap_or(0), ..usage };
        let then = || efforts.iter().map(|own| own.cost).sum::<Option<f64>>().map(|cost| cost * scale);
        let episodes = counted(efforts.len(), "episode");
        Some(Estimate {
            subject: agent.name.clone(),
            calls: Some((total(|own| own.model_calls).unwrap_or(0), usage)),
            cost: self.cost(agent, usage).or_else(then),
            basis: format!("from {episodes} of {}, if no reply is reused", earlier.folder.path.display()),
        })
    }

    fn by_first_pages(&self, agent: &Player, pages: &[u64]) -> Option<Estimate> {
        let page = pages.iter().sum::<u64>().checked_div(pages.len() as u64)?;
        let steps = u64::from(STEPS.min(self.config.limits.steps()));
        let instructions = agent.texts.values().map(|text| count_tokens(text)).max().unwrap_or(0);
        let (calls, remembered) = match &agent.spec {
            AgentSpec::React(spec) if !spec.history => (steps, 0),
            // A plan, a report and a review for about every three steps.
            AgentSpec::Coact(_) => (steps * 3 / 2 + 2, REPLY_TOKENS * steps / 2),
            _ => (steps, REPLY_TOKENS * steps / 2),
        };
        let calls = calls * self.episodes_each();
        let usage = Usage::new(calls * (page + instructions + TURN_TOKENS + remembered), calls * REPLY_TOKENS);
        let (sampled, most) = (pages.len(), self.config.limits.steps());
        Some(Estimate {
            subject: agent.name.clone(),
            calls: Some((calls, usage)),
            cost: self.cost(agent, usage),
            basis: format!("from {sampled} first pages, if an episode takes {steps} of its {most} steps"),
        })
    }

    /// At the prices of its dearest model.
    fn cost(&self, agent: &Player, usage: Usage) -> Option<f64> {
        let own = Vec::from_iter(agent.models(&self.config.model).map(|(_, model)| model));
        let models: Vec<&ModelConfig> = if own.is_empty() { vec![&self.config.model] } else { own };
        models.iter().try_fold(0.0, |dearest: f64, model| Some(dearest.max(model.cost(usage)?)))
    }

    /// The tokens of some, on the sites that are a benchmark's own. No site of the user's is touched.
    async fn first_pages(&self) -> Vec<u64> {
        let hosted = Vec::from_iter(
            self.episodes
                .iter()
                .filter(|episode| episode.agent == 0 && Sites::names_used_by([&*episode.task]).is_empty()),
        );
        let picture = if self.config.browser.view().has_picture() { PICTURE_TOKENS } else { 0 };
        let mut pages = Vec::new();
        for planned in hosted.iter().step_by(hosted.len().div_ceil(SAMPLED_PAGES).max(1)) {
            let Ok(episode) = self.env.reset(&planned.task, 1, &planned.booking, Driver::Harness).await else { break };
            let text = episode.observation().map(|page| count_tokens(page.shown_text()));
            pages.extend(text.map(|text| text + picture + count_tokens(episode.objective())));
            episode.abandon(Fault::ClientLeft).await;
        }
        self.env.close().await;
        pages
    }
}
