//! Makes an episode's agent from its variant, and connects the models that play its roles.

use std::collections::BTreeMap;
use std::path::Path;

use super::limits::Limits;
use super::variant::{Kind, Variant};
use crate::agent::{Agent, CoAct, CoActSettings, EvidenceCoAct, Noop, Oracle, ReAct};
use crate::browser::Aliases;
use crate::error::{Fault, Result};
use crate::model::{Model, ModelConfig, Role};
use crate::task::Task;

/// The models of a run, each connected once.
#[derive(Default)]
pub(super) struct Models(Vec<(ModelConfig, Model)>);

impl Models {
    pub(super) async fn connect(&mut self, config: &ModelConfig) -> Result<()> {
        if self.get(config).is_none() {
            self.0.push((config.clone(), Model::connect(config).await?));
        }
        Ok(())
    }

    pub(super) fn get(&self, config: &ModelConfig) -> Option<&Model> {
        self.0.iter().find(|(known, _)| known == config).map(|(_, model)| model)
    }

    pub(super) fn cast<'a>(&self, roles: impl IntoIterator<Item = (Role, &'a ModelConfig)>) -> BTreeMap<Role, &Model> {
        roles.into_iter().filter_map(|(role, config)| Some((role, self.get(config)?))).collect()
    }
}

impl Variant {
    /// Of the task, only `oracle` is given more than the objective and the sites' names.
    pub(super) async fn agent(
        &self,
        task: &Task,
        objective: &str,
        limits: &Limits,
        store: &Path,
    ) -> Result<Box<dyn Agent>, Fault> {
        let settings = CoActSettings {
            planner: self.instructions(Role::Planner),
            executor: self.instructions(Role::Executor),
            briefing: self.briefing(objective, &task.sites, store).await?,
            max_phases: limits.max_phases.get(),
            phase_actions: limits.phase_actions.get(),
            max_exchanges: self.max_exchanges,
            attempts: self.attempts,
            memory: self.memory,
        };
        let alias = |site: String| (site.clone(), Aliases::alias_of(&site, task.practice));
        Ok(match self.kind {
            Kind::React => Box::new(ReAct { instructions: self.instructions(Role::React) }),
            Kind::Coact => Box::new(CoAct::new(settings)),
            Kind::Evidence => Box::new(EvidenceCoAct::new(settings)),
            Kind::Oracle => Box::new(Oracle::new(&task.solution, task.sites_used().into_iter().map(alias).collect())),
            Kind::Noop => Box::new(Noop),
        })
    }

    async fn briefing(&self, objective: &str, sites: &[String], store: &Path) -> Result<String, Fault> {
        let passage = match &self.search {
            Some(search) => search.passage(objective, sites, store).await?,
            None => String::new(),
        };
        let about = (!passage.is_empty()).then(|| format!("ABOUT THE SITE: {passage}\n"));
        let recalled = self.lessons.iter().flat_map(|lessons| lessons.recall(objective, sites));
        Ok(about.into_iter().chain(recalled.map(|lesson| format!("LESSON FROM AN EARLIER TASK: {lesson}\n"))).collect())
    }
}
