//! Describes a plan for its run folder.

use std::path::Path;

use coact_env::benchmark::Source;
use coact_model::ModelConfig;

use super::plan::RunPlan;
use crate::config::{Config, Player, RunConfig};
use crate::experiment::{Experiment, PageSettings, Variant};
use crate::store::Manifest;

impl RunPlan {
    /// Every setting is named here, so that a new one must be put into the experiment or left out of it.
    pub(crate) fn manifest(&self) -> Manifest {
        let Config { tasks: selection, run, limits, model, browser, sites, judge: _, agents: _, file: _ } =
            &self.config;
        #[rustfmt::skip]
        let RunConfig {
            trials, reset, scoring, tiers, published, agents: _, images: _, download: _, ignore: _,
            jobs: _, out: _, retries: _, check_timeout_seconds: _, max_cost: _, requests_per_minute: _, screenshots: _,
        } = *run;
        let terms = |site: &String| (site.clone(), sites.get(site).cloned().unwrap_or_default().terms());
        let experiment = Experiment {
            task_ids: self.tasks.iter().map(|task| task.task_id.clone()).collect(),
            tasks_sha256: coact_task::hash(&self.tasks),
            shard: self.whole.share.clone(),
            task_files: self.whole.files.clone(),
            suite: self.whole.suite.clone(),
            trials: trials.get(),
            agents: self.agents.iter().map(|player| (player.name.clone(), self.variant(player))).collect(),
            model: self.uses_shared_model().then(|| model.spec()),
            judge: self.judge.as_ref().map(ModelConfig::spec),
            prompts: self.prompts.clone(),
            limits: *limits,
            browser: PageSettings::of(browser),
            reset,
            sites: self.whole.sites.iter().map(terms).collect(),
            images: self.env.sites.images(),
            replay: self.mode.recording().map(|recording| recording.replay.clone()),
        };
        let (seed, warnings, config) = (selection.seed, self.warnings(), self.stored_config());
        let reuses = self.reused.as_ref().map(|reused| reused.folder.path.clone());
        Manifest { reuses, seed, scoring, tiers, published, warnings, config, ..Manifest::new(experiment, &self.tasks) }
    }

    fn variant(&self, player: &Player) -> Variant {
        Variant {
            spec: player.spec.clone(),
            edition: player.spec.edition(),
            prompts: player.texts.iter().map(|(speech, text)| (*speech, self.env.secrets.hide(text))).collect(),
            models: player.own_models.iter().map(|(role, model)| (*role, model.spec())).collect(),
            sources: player.sources.clone(),
        }
    }

    /// A replay of tasks that run code takes them from their source again, wherever it is started.
    fn stored_config(&self) -> serde_json::Value {
        let mut config = Config { judge: self.judge.clone(), ..self.config.clone() };
        if self.tasks.iter().any(coact_env::benchmark::needs_source) {
            let (mut source, selection) = (Source::new(&config.tasks.source, Path::new("")), &mut config.tasks);
            for path in source.path.iter_mut().chain(&mut selection.tier_table).chain(&mut selection.solutions) {
                *path = path.canonicalize().unwrap_or(path.clone());
            }
            selection.source = source.written();
        }
        serde_json::to_value(config).unwrap_or_default()
    }
}
