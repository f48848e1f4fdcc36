//! Episodes that are neither scored nor kept, in which tasks and their solutions are made.

use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::Arc;

use coact_base::error::{Error, Fault, Result};
use coact_base::process::Group;
use coact_base::secrets::Secrets;
use coact_env::site::ResetPolicy;
use coact_env::{Driver, Episode};
use coact_task::Task;

use super::plan::RunPlan;
use super::setup::Run;
use crate::config::{Config, Mode};

const MAX_STEPS: u32 = 2000;

pub(crate) struct Studio {
    run: Run,
    _scratch: Group,
}

impl Studio {
    /// Starts the tasks' sites, as a run would.
    pub(crate) async fn open(mut config: Config, tasks: Vec<Task>, notice: impl Fn(String) + Sync) -> Result<Self> {
        config.run.agents = vec!["noop".to_owned()];
        (config.run.trials, config.run.jobs) = (NonZeroU32::MIN, NonZeroUsize::MIN);
        (config.run.reset, config.run.tiers) = (ResetPolicy::Episode, Default::default());
        config.limits.max_steps = NonZeroU32::new(MAX_STEPS);
        let scratch = Group::scratch()?;
        let run = Run::prepare(RunPlan::new(config, Mode::Check, tasks)?, scratch.folder(), None, notice).await?;
        Ok(Self { run, _scratch: scratch })
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.run.plan.env.secrets
    }

    /// One that stays as an episode leaves it.
    pub(crate) fn site_without_reset(&self) -> Option<&str> {
        self.run
            .plan
            .env
            .sites
            .all()
            .find(|replica| !replica.read_only && !replica.can_reset())
            .map(|replica| &*replica.site)
    }

    /// Does `work` on clean sites. The task has the id of one that it was opened with.
    pub(crate) async fn episode<T>(
        &self,
        task: &Task,
        driver: Driver,
        work: impl AsyncFnOnce(&mut Episode) -> T,
    ) -> Result<T> {
        let plan = &self.run.plan;
        let planned = plan.episodes.iter().find(|episode| episode.id.task_id == task.task_id);
        let planned =
            planned.ok_or_else(|| Error::new(format!("task {} is not selected", task.task_id), "drop the shard"))?;
        let mut episode = plan.env.reset(&Arc::new(task.clone()), 1, &planned.booking, driver).await?;
        let done = work(&mut episode).await;
        episode.abandon(Fault::ClientLeft).await;
        Ok(done)
    }

    pub(crate) async fn close(self) {
        self.run.plan.env.close().await;
    }
}
