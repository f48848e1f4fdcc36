//! The plans that are refused, each with what would mend it.

use coact_base::error::{Error, Result};
use coact_container::Engine;
use coact_env::Driver;
use coact_env::site::Replica;
use coact_task::Task;

use super::RunPlan;
use crate::agent::{AgentSpec, Drives};
use crate::config::{Config, Mode, Player};
use crate::store::TierRule;

const MAX_EPISODES: usize = 1_000_000;

pub(super) fn check_agents(config: &Config, mode: &Mode, agents: &[Player], tasks: &[Task]) -> Result<()> {
    let has_oracle = agents.iter().any(|agent| matches!(agent.spec, AgentSpec::Oracle {}));
    let has_both = TierRule::deciding_agents(agents.iter().map(|agent| agent.name.as_str())).is_some();
    let (cause, hint) = if let Some(task) =
        tasks.iter().find(|task| task.solution.is_empty() && has_oracle && !matches!(mode, Mode::Check))
    {
        (
            format!("task {} has no `solution` for oracle to play", task.task_id),
            "add one, name a file of them with --solutions, or drop oracle from --agents",
        )
    } else if has_oracle && config.run.trials.get() > 1 && tasks.iter().any(|task| task.eval.instance_seed.is_some()) {
        (
            "each trial of these tasks is another problem, and oracle's solutions fit the first".to_owned(),
            "drop --trials",
        )
    } else if let Some(agent) =
        agents.iter().find(|agent| agent.driver() == Driver::Browser && config.browser.webdriver.is_some())
    {
        (format!("{} drives the browser itself, which needs a local one", agent.name), "drop --webdriver")
    } else if config.run.tiers == TierRule::Outcome && !has_both {
        (
            "--tiers outcome needs both react and coact in the run, or react-paper and coact-paper".to_owned(),
            "add them to --agents, or use --tiers fixed",
        )
    } else if (tasks.len() * agents.len()).saturating_mul(config.run.trials.get() as usize) > MAX_EPISODES {
        (format!("the run has more than {MAX_EPISODES} episodes"), "lower --trials or --sample")
    } else {
        return Ok(());
    };
    Err(Error::new(cause, hint))
}

impl RunPlan {
    /// One agent's changes must not count for or against another, or against its own next trial.
    pub(super) fn check_resets(&self) -> Result<()> {
        let has_rivals = match self.mode {
            Mode::Play => self.agents.len() > 1 || self.config.run.trials.get() > 1,
            Mode::Serve { is_recorded, .. } => !is_recorded || self.config.run.trials.get() > 1,
            // A check is there to find a missing reset, and a replay plays what was played.
            Mode::Check | Mode::Replay(_) => false,
        };
        let Some(Replica { site, .. }) =
            self.written().find(|replica| has_rivals && !replica.can_reset() && !replica.is_never_reset)
        else {
            return Ok(());
        };
        Err(Error::new(
            format!(
                "tasks change the site {site}, which has no reset, so an episode could pass on another agent's or trial's work"
            ),
            format!(
                "set `reset`, `reset_url` or `start` under [sites.{site}]; mark tasks that only read with \"writes\": false; \
                 or accept it with reset = \"never\" there"
            ),
        ))
    }

    pub(super) fn check_prices(&self) -> Result<()> {
        let Some(limit) = self.config.run.max_cost else { return Ok(()) };
        if limit.is_nan() || limit <= 0.0 {
            return Err(Error::new(format!("--max-cost is {limit}"), "give an amount in US dollars above 0"));
        }
        let outsiders = || self.agents.iter().filter(|agent| agent.driver() != Driver::Harness && !agent.has_proxy());
        if let Some(agent) =
            outsiders().find(|agent| agent.spec.program().is_some_and(|own| own.drives != Drives::Protocol))
        {
            let cause = format!("--max-cost cannot limit {}, whose model calls nothing counts", agent.name);
            return Err(Error::new(cause, "remove its `proxy = false`, or drop --max-cost"));
        }
        // The tokens that a program reports are those of `[model]`. One with a proxy names its model in each call.
        let mut priced = self.models().chain(&self.judge).chain(outsiders().map(|_| &self.config.model));
        let unpriced = priced.find(|model| model.cost(Default::default()).is_none());
        if unpriced.is_some() || self.agents.iter().any(Player::has_proxy) && !self.config.model.has_prices() {
            let name = unpriced.and_then(|model| model.name.as_deref()).unwrap_or("the model");
            let hint = "set input_price and output_price under [model], in US dollars for a million tokens, and \
                        `prices` for any other model";
            return Err(Error::new(format!("--max-cost needs the prices of {name}"), hint));
        }
        Ok(())
    }

    /// A socket file can be hidden from a program, but a port cannot.
    pub(super) fn check_engine(&self) -> Result<()> {
        let has_containers = self.config.browser.is_beside_containers;
        let program = self.agents.iter().find(|agent| agent.spec.program().is_some_and(|own| !own.sees_answers));
        let Some((address, agent)) = Engine::open_port().filter(|_| has_containers).zip(program) else { return Ok(()) };
        Err(Error::new(
            format!("DOCKER_HOST is {address}, through which {} could change a site or read the answers", agent.name),
            "have the engine listen on a socket file alone, and write DOCKER_HOST as unix:///var/run/docker.sock",
        ))
    }
}
