//! Describes a plan for its run folder.

use coact_base::files::sha256;
use coact_browser::ActionSet;
use coact_env::benchmark;
use coact_model::{Prompts, Template};
use coact_task::Id;

use super::plan::RunPlan;
use crate::agent::prompts;
use crate::config::{Config, Drives, Kind, Variant};
use crate::store::{FORMAT_VERSION, Manifest, TaskLabel};

/// `config` is the plan's, with the models as they were resolved.
pub(super) fn of(plan: &RunPlan, config: &Config, browser_version: &str) -> Manifest {
    let is_model_used =
        plan.models().any(|model| *model == plan.config.model) || plan.agents.iter().any(Variant::has_proxy);
    Manifest {
        format_version: if fits_version_1(plan) { 1 } else { FORMAT_VERSION },
        coact_version: env!("CARGO_PKG_VERSION").to_owned(),
        browser_version: browser_version.to_owned(),
        started: jiff::Timestamp::now(),
        replay_of: config.run.replay.as_ref().map(|replay| replay.run.display().to_string()),
        replays_actions: config.run.replay.as_ref().is_some_and(|replay| replay.actions_only),
        imported: None,
        against: None,
        model: config.model.name.clone().filter(|_| is_model_used),
        judge: plan.judge().and(config.judge.as_ref()).and_then(|judge| judge.name.clone()),
        model_notes: Vec::new(),
        agents: plan.agents.iter().map(|agent| agent.name.clone()).collect(),
        variants: plan.agents.iter().map(|agent| (agent.name.clone(), agent.identity())).collect(),
        trials: config.run.trials.get(),
        seed: config.tasks.seed,
        task_ids: plan.tasks.iter().map(|task| task.task_id.clone()).collect(),
        tasks_sha256: coact_task::hash(&plan.tasks),
        shard: plan.split.share.clone(),
        merged_shards: None,
        prompts_sha256: sha256(
            Vec::from_iter(templates(plan).map(|template| config.prompts.text(template))).join("\0"),
        ),
        suite: benchmark::suite_of(&plan.tasks),
        scoring: config.run.scoring,
        tiers: config.run.tiers,
        published: config.run.published,
        warnings: plan.warnings(),
        config: serde_json::to_value(config).unwrap_or_default(),
        tasks: plan.tasks.iter().map(TaskLabel::of).collect(),
    }
}

/// Whether the first release can read the run's records.
fn fits_version_1(plan: &RunPlan) -> bool {
    let browser = &plan.config.browser;
    let mut ids = plan.tasks.iter().flat_map(|task| task.intent_template_id.iter().chain([&task.task_id]));
    let is_new = |agent: &Variant| agent.kind == Kind::Computer || agent.has_proxy() || agent.drives(Drives::Browser);
    !ids.any(|id| matches!(id, Id::Name(_)))
        && !plan.agents.iter().any(is_new)
        && plan.tasks.iter().all(|task| task.setup_command.is_none())
        && browser.action_set() == ActionSet::Webarena
        && !browser.observation.has_picture()
}

/// Every prompt that the run can use, so that its recording outlives their rewording.
pub(super) fn prompts(plan: &RunPlan) -> Prompts {
    let built_in =
        templates(plan).map(|template| (template.name.to_owned(), plan.config.prompts.text(template).to_owned()));
    // One that holds a password is left out, and a replay reads its file again.
    let own = plan.agents.iter().flat_map(Variant::prompts).filter(|(_, text)| plan.env.secrets.hide(text) == *text);
    Prompts(built_in.chain(own).collect())
}

fn templates(plan: &RunPlan) -> impl Iterator<Item = Template> {
    let config = &plan.config;
    let full_set = (config.browser.action_set() == ActionSet::Full).then(prompts::of_full_actions);
    prompts::ALL
        .iter()
        .copied()
        .chain(coact_env::prompts())
        .chain(full_set.into_iter().flatten())
        .chain(plan.agents.iter().flat_map(|agent| agent.templates(config)))
}
