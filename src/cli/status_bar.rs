//! A bar with the running rates and the time left, or a line for each episode where there is no terminal.

use std::time::Duration;

use coact_env::score::Rules;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::notice;
use crate::runner::{Event, Run};
use crate::store::{EpisodeId, Record, Status};

pub(super) struct StatusBar {
    bar: ProgressBar,
    rules: Rules,
    /// The episodes that an earlier process finished.
    resumed: u64,
    tallies: Vec<Tally>,
}

struct Tally {
    agent: String,
    solved: usize,
    played: usize,
    unscored: bool,
}

impl StatusBar {
    pub(super) fn of(run: &Run) -> Self {
        let settings = &run.plan.config.run;
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len}  {wide_msg}").expect("valid template");
        let bar =
            ProgressBar::new(run.plan.episode_count() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let tallies = run.plan.agents.iter().map(|agent| Tally {
            agent: agent.name.clone(),
            solved: 0,
            played: 0,
            unscored: false,
        });
        let mut progress =
            Self { bar, rules: settings.scoring, resumed: run.finished().count() as u64, tallies: tallies.collect() };
        run.finished().for_each(|record| progress.count(record));
        progress.bar.enable_steady_tick(Duration::from_secs(1));
        progress
    }

    pub(super) fn show(&mut self, event: &Event) {
        let line = match event {
            Event::Retrying(id, fault) => format!("{}: trying again after an error: {fault}", name(id)),
            Event::Added(count) => return self.bar.inc_length(*count as u64),
            Event::Finished(record) => {
                self.count(record);
                let (done, total) = (self.bar.position(), self.bar.length().unwrap_or_default());
                let head = format!("[{done}/{total}] {}", name(&record.id));
                match record.under(self.rules) {
                    (Status::Error, reason) => format!("{head}: error: {reason}"),
                    (status, _) if self.bar.is_hidden() => {
                        format!("{head}: {status}; {}", self.bar.message())
                    }
                    _ => return,
                }
            }
        };
        self.bar.suspend(|| notice(line));
    }

    fn count(&mut self, record: &Record) {
        for tally in self.tallies.iter_mut().filter(|tally| tally.agent == record.id.agent) {
            tally.played += 1;
            tally.solved += usize::from(record.under(self.rules).0 == Status::Success);
            tally.unscored |= record.under(self.rules).0 == Status::Unscored;
        }
        let rate = |tally: &Tally| match tally.unscored {
            true => Some(format!("{} {} played", tally.agent, tally.played)),
            false => Some(format!("{} {}%", tally.agent, (100 * tally.solved).checked_div(tally.played)?)),
        };
        let rates = self.tallies.iter().filter_map(rate).collect::<Vec<_>>().join(", ");
        self.bar.inc(1);
        self.bar.set_message(
            rates + &self.time_left().map(|left| format!("; {:#} left", HumanDuration(left))).unwrap_or_default(),
        );
    }

    /// By the mean so far. The bar's own estimate follows the latest episodes, and a shared one takes no time.
    fn time_left(&self) -> Option<Duration> {
        let (done, left) =
            (self.bar.position().checked_sub(self.resumed)?, self.bar.length()?.saturating_sub(self.bar.position()));
        Duration::try_from_secs_f64(self.bar.elapsed().as_secs_f64() * left as f64 / done as f64).ok()
    }
}

fn name(id: &EpisodeId) -> String {
    let trial = if id.trial > 1 { format!(", trial {}", id.trial) } else { String::new() };
    format!("{} on task {}{trial}", id.agent, id.task_id)
}
