//! The part of a run folder in which an outside evaluator finds its inputs and leaves its verdicts.

use std::path::{Path, PathBuf};

use coact_base::error::Result;
use coact_base::files;
use coact_env::Sites;
use coact_env::benchmark::{self, Evaluator, EvaluatorFile};
use coact_env::score::Rules;
use coact_task::Task;

use super::folder::Folder;
use super::record::{EpisodeId, Outcome, Record, Status};

impl Folder {
    fn of_evaluator(&self, evaluator: &dyn Evaluator) -> PathBuf {
        self.path.join(evaluator.folder())
    }

    pub(crate) fn configure_evaluators(&self, tasks: &[Task], sites: &Sites) -> Result<()> {
        for evaluator in benchmark::evaluators() {
            let is_its = |task: &&Task| {
                benchmark::of(task).outside_evaluator().is_some_and(|e| e.folder() == evaluator.folder())
            };
            let tasks: Vec<&Task> = tasks.iter().filter(is_its).collect();
            if !tasks.is_empty() {
                let addresses = |site: String| (site.clone(), sites.addresses_of(&site));
                evaluator.configure(
                    &self.of_evaluator(evaluator),
                    Sites::names_used_by(tasks).into_iter().map(addresses).collect(),
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn join_evaluators(&self, shards: &[&Folder]) -> Result<()> {
        benchmark::evaluators().try_for_each(|evaluator| {
            let folders: Vec<PathBuf> = shards.iter().map(|shard| shard.of_evaluator(evaluator)).collect();
            let folders: Vec<&Path> = folders.iter().map(PathBuf::as_path).collect();
            evaluator.join(&self.of_evaluator(evaluator), &folders)
        })
    }

    /// Replaces whatever an earlier attempt left, its score included.
    pub(crate) fn keep_for(&self, evaluator: &dyn Evaluator, id: &EpisodeId, inputs: &[EvaluatorFile]) -> Result<()> {
        let folder = self.evaluated(evaluator, id);
        files::remove_folder(&folder)?;
        inputs.iter().try_for_each(|input| files::write(&folder.join(input.name), &input.contents))
    }

    /// The episode's record, with an evaluator's verdict if it waits for one and there is one.
    pub(crate) fn evaluated_record(&self, id: &EpisodeId) -> Record {
        let record = self.record(id);
        if record.under(Rules::Reference).0 != Status::Unscored {
            return record;
        }
        let outcome = match benchmark::evaluators().find_map(|e| e.verdict(&self.evaluated(e, id), &id.task_id)) {
            None => return record,
            Some(Ok(verdict)) => Outcome::Scored { reference: verdict.clone(), strict: verdict },
            Some(Err(cause)) => Outcome::Error(format!("evaluator: {cause}")),
        };
        Record { outcome, ..record }
    }

    fn evaluated(&self, evaluator: &dyn Evaluator, id: &EpisodeId) -> PathBuf {
        self.of_evaluator(evaluator).join(format!("{}-{}/{}", id.agent, id.trial, id.task_id))
    }
}
