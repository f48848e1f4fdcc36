//! The models of a run, each connected once, and tried once in each of its roles.

use std::collections::BTreeMap;
use std::sync::Arc;

use coact_base::error::{Error, Fault, Result};
use coact_browser::BrowserConfig;
use coact_env::score::Checks;
use coact_model::{Model, ModelConfig, Quota, Role};
use coact_task::{Id, Task};

use super::plan::RunPlan;
use crate::agent::trial_prompt;
use crate::config::{Config, Mode};

pub(crate) struct Models {
    known: Vec<Known>,
    pub(super) quota: Arc<Quota>,
    /// A replay connects to nothing.
    is_replay: bool,
    browser: BrowserConfig,
    /// The first task that shows a picture to agents, and the first that shows one to the judge.
    pictured: [Option<Id>; 2],
}

struct Known {
    /// As the run has it, which may name no model.
    config: ModelConfig,
    model: Model,
    roles: Vec<Role>,
}

impl Models {
    pub(crate) fn new(config: &Config, mode: &Mode) -> Self {
        let quota = Arc::new(Quota::new(config.run.max_cost, config.run.requests_per_minute));
        Self {
            known: Vec::new(),
            quota,
            is_replay: mode.recording().is_some(),
            browser: config.browser.clone(),
            pictured: [None, None],
        }
    }

    /// Connects to each model of the plan, and gives one that has no name the name found at its endpoint.
    pub(super) async fn of(plan: &mut RunPlan) -> Result<Self> {
        let mut models = Self::new(&plan.config, &plan.mode);
        models.expect(&plan.tasks);
        for (role, config) in plan.agents.iter().flat_map(|agent| agent.models(&plan.config.model)) {
            models.add(role, config).await?;
        }
        if let Some(judge) = &plan.judge {
            models.add(Role::Judge, judge).await?;
        }
        for config in plan.models_mut().filter(|config| config.name.is_none() && !models.is_replay) {
            config.name = match models.get(config) {
                Some(model) => model.config.name.clone(),
                // Only a program uses it, which may name its own model or call none.
                None => {
                    Model::connect(config, Arc::clone(&models.quota)).await.ok().and_then(|model| model.config.name)
                }
            };
        }
        Ok(models)
    }

    /// So that a model which takes no pictures is found out before these tasks are played.
    pub(crate) fn expect(&mut self, tasks: &[Task]) {
        let shows: [fn(&&Task) -> bool; 2] =
            [|task| !task.pictures.is_empty(), |task| Checks::of(task).is_ok_and(|checks| checks.need_sight())];
        self.pictured = shows.map(|shows| tasks.iter().find(shows).map(|task| task.task_id.clone()));
    }

    /// Gives its settings with the name that was found.
    pub(crate) async fn add(&mut self, role: Role, config: &ModelConfig) -> Result<&ModelConfig> {
        let place = self.known.iter().position(|known| known.config == *config);
        let known = match place {
            Some(place) => &mut self.known[place],
            None => {
                let model = match self.is_replay {
                    true => Model::recorded(config),
                    false => Model::connect(config, Arc::clone(&self.quota)).await.map_err(|e| about(role, e))?,
                };
                self.known.push_mut(Known { config: config.clone(), model, roles: Vec::new() })
            }
        };
        if !known.roles.contains(&role) {
            known.roles.push(role);
        }
        Ok(&known.model.config)
    }

    /// An error is in the settings. A fault is the service's, and may pass.
    pub(crate) async fn try_out(&mut self) -> Result<Option<Fault>> {
        for Known { model, roles, .. } in &mut self.known {
            for role in roles.iter().copied() {
                let pictured = self.pictured[usize::from(role == Role::Judge)].as_ref();
                let prompt = trial_prompt(role, model.config.format, &self.browser, pictured.is_some());
                let explained = |error: Error| match pictured {
                    Some(task) => error
                        .about(&format!("a trial call with a picture, as task {task} needs a model that takes them")),
                    None => error,
                };
                let table = if role == Role::Judge { "judge" } else { "model" };
                if let Some(fault) = model.try_out(prompt, table).await.map_err(|e| about(role, explained(e)))? {
                    return Ok(Some(fault));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn may_reuse(&self) -> bool {
        self.known.iter().all(|known| known.model.may_reuse())
    }

    /// What the trials have changed, a line for each.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for Known { model, .. } in &self.known {
            for note in model.adjustments() {
                let note = format!("{}: {note}", model.name());
                if !notes.contains(&note) {
                    notes.push(note);
                }
            }
        }
        notes
    }

    pub(super) fn get(&self, config: &ModelConfig) -> Option<&Model> {
        self.known
            .iter()
            .find(|known| known.config == *config || known.model.config == *config)
            .map(|known| &known.model)
    }

    pub(super) fn by_role<'a>(
        &self,
        roles: impl IntoIterator<Item = (Role, &'a ModelConfig)>,
    ) -> BTreeMap<Role, &Model> {
        roles.into_iter().filter_map(|(role, config)| Some((role, self.get(config)?))).collect()
    }
}

fn about(role: Role, error: Error) -> Error {
    if role == Role::Judge { error.about("the judge, which some tasks need") } else { error }
}
