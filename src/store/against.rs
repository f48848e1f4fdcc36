//! What came of holding a run against a baseline while it played.

use coact_base::words::counted;
use coact_task::Id;
use serde::{Deserialize, Serialize};

use crate::stats::gate::{Decided, MAX_TRIALS, Tally};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Against {
    /// As `RUN:AGENT`.
    pub(crate) base: String,
    /// By which that run is known wherever its folder is.
    #[serde(default)]
    pub(crate) base_started: Option<jiff::Timestamp>,
    /// In percentage points.
    pub(crate) margin: f64,
    pub(crate) decided: Option<Decided>,
    /// Those that the decision rests on. Other jobs may have played a few more, which count nowhere.
    pub(crate) task_ids: Vec<Id>,
    /// On those tasks, in percent.
    pub(crate) base_success: f64,
    pub(crate) new_success: f64,
    /// The further trials of the tasks that were lost. They count in no rate.
    #[serde(default)]
    pub(crate) added: Vec<(Id, Tally)>,
}

impl Against {
    /// Whether this was the baseline's agent.
    pub(crate) fn is_against(&self, agent: &str) -> bool {
        self.base.rsplit(':').next() == Some(agent)
    }

    /// `planned` is the number of tasks that the run could have played.
    pub(crate) fn describe(&self, planned: usize) -> String {
        let Self { base, margin, base_success, new_success, .. } = self;
        let finding = match self.decided {
            Some(Decided::Worse) => format!("Worse than {base}"),
            Some(Decided::WithinMargin) if *margin == 0.0 => format!("No worse than {base}"),
            Some(Decided::WithinMargin) => format!("At most {margin} points worse than {base}"),
            None => format!("Undecided, as the drop from {base} could be chance"),
        };
        let played = self.task_ids.len();
        let early = match played < planned {
            true => {
                " The run stopped early, at a point that depends on its results, so its rates are biased and have no intervals."
            }
            false => "",
        };
        format!(
            "{finding}: {new_success:.1}% against {base_success:.1}%, on {played} of {planned} tasks.{}{early}",
            self.retrials()
        )
    }

    /// A sentence, after a space, if there were any.
    fn retrials(&self) -> String {
        let trials: usize = self.added.iter().map(|(_, added)| added.trials as usize).sum();
        let passed = self.added.iter().filter(|(_, added)| added.solved > 0).count();
        let rest = match self.decided {
            None => format!(" No task is played more than {MAX_TRIALS} times; `--margin` accepts a drop."),
            Some(_) => String::new(),
        };
        match self.added.len() {
            0 => String::new(),
            lost => format!(
                " In {}, {passed} of {} passed again.{rest}",
                counted(trials, "further trial"),
                counted(lost, "lost task")
            ),
        }
    }
}
