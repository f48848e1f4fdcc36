//! Whether an agent has got worse on these very tasks. They are weighed as they are played, and those that were lost
//! are then played again, until they pass or are shown to be broken.

use serde::{Deserialize, Serialize};

use super::sequential::SequentialTest;

/// How often a lost task is played at most.
pub(crate) const MAX_TRIALS: u32 = 12;
/// The numbers of trials at which the lost tasks are tested, each with its chance of a false alarm.
const LOOKS: [(u32, f64); 3] = [(3, 0.005), (6, 0.01), (MAX_TRIALS, 0.015)];
const ROUNDING: f64 = 1e-9;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Decided {
    Worse,
    WithinMargin,
}

/// One side's trials of a task.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub(crate) trials: u32,
    pub(crate) solved: u32,
    /// The others have no verdict, and could have gone either way.
    pub(crate) failed: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Contest {
    pub(crate) base: Tally,
    pub(crate) new: Tally,
    /// The new side's further trials.
    pub(crate) added: Tally,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Next {
    /// The planned trials of the next task.
    Task,
    /// One more trial of each of these tasks.
    Again(Vec<usize>),
    /// With the number of tasks that it rests on, and nothing if it cannot decide.
    End(usize, Option<Decided>),
}

impl Tally {
    /// `passed` is nothing for an episode with no verdict.
    pub(crate) fn add(&mut self, passed: Option<bool>) {
        self.trials += 1;
        self.solved += u32::from(passed == Some(true));
        self.failed += u32::from(passed == Some(false));
    }

    /// At worst and at best.
    pub(crate) fn rates(self) -> [f64; 2] {
        [self.solved, self.trials - self.failed].map(|count| f64::from(count) / f64::from(self.trials.max(1)))
    }
}

impl Contest {
    /// At worst and at best.
    fn gain(&self) -> [f64; 2] {
        let [base, new] = [self.base, self.new].map(Tally::rates);
        [new[0] - base[1], new[1] - base[0]]
    }

    /// The baseline has or may have solved it, and the new side never has.
    pub(crate) fn is_lost(&self) -> bool {
        self.gain()[0] < 0.0 && self.new.solved + self.added.solved == 0
    }

    /// What it adds to the drop, at worst and at best. One that still passes now and then adds nothing.
    fn drop(&self) -> [f64; 2] {
        self.gain().map(|gain| if gain < 0.0 && !self.is_lost() { 0.0 } else { -gain })
    }
}

/// What to do after `played`, which are the first of `all` tasks. `margin` is a share of them.
pub(crate) fn next(played: &[Contest], all: usize, margin: f64) -> Next {
    let (accepted, mut test, mut gained) = (margin * all as f64 + ROUNDING, SequentialTest::new(margin), 0.0);
    for (task, count) in played.iter().zip(1..) {
        test.add(task.gain());
        gained += task.gain()[1];
        if test.shows_loss() && -gained > accepted {
            return Next::End(count, Some(Decided::Worse));
        } else if test.shows_margin() {
            return Next::End(count, Some(Decided::WithinMargin));
        }
    }
    if played.len() < all {
        return Next::Task;
    }
    let [at_worst, at_best] = [0, 1].map(|case| played.iter().map(|task| task.drop()[case]).sum::<f64>());
    if at_worst <= accepted {
        return Next::End(all, Some(Decided::WithinMargin));
    }
    let lost = Vec::from_iter((0..all).filter(|place| played[*place].is_lost()));
    let trials =
        lost.iter().map(|place| played[*place].new.trials + played[*place].added.trials).min().unwrap_or(MAX_TRIALS);
    let look = LOOKS.iter().find(|(at, _)| *at == trials.min(MAX_TRIALS));
    match look.is_some_and(|(_, alpha)| at_best > accepted && chance_of_losses(played) <= *alpha) {
        true => Next::End(all, Some(Decided::Worse)),
        false if trials >= MAX_TRIALS => Next::End(all, None),
        false => Next::Again(lost),
    }
}

/// At most how often an equally good agent would have so many tasks that the baseline solved in every trial and it in
/// none, whatever the chance of each task. The tasks that both always solved say nothing, and the bound is taken among
/// the others. It holds although trials were added only to lost tasks, as no other could have come to count.
pub(crate) fn chance_of_losses(tasks: &[Contest]) -> f64 {
    let always = |tally: Tally| tally.solved == tally.trials;
    let doubtful = Vec::from_iter(tasks.iter().filter(|task| !(always(task.base) && always(task.new))));
    let is_broken = |task: &&&Contest| {
        always(task.base) && task.new.failed == task.new.trials && task.added.failed == task.added.trials
    };
    let broken = Vec::from_iter(doubtful.iter().filter(is_broken));
    let Some(fewest) = broken.iter().min_by_key(|task| task.added.trials) else { return 1.0 };
    let [base, planned, added] = [fewest.base, fewest.new, fewest.added].map(|tally| tally.trials as i32);
    let at =
        |chance: f64| chance.powi(base) * (1.0 - chance).powi(planned + added) / (1.0 - chance.powi(base + planned));
    let most = (1..1000).map(|step| at(f64::from(step) / 1000.0)).fold(0.0, f64::max);
    at_least(broken.len(), doubtful.len(), most)
}

/// The binomial tail.
fn at_least(count: usize, of: usize, chance: f64) -> f64 {
    let odds = (chance / (1.0 - chance)).ln();
    let logarithms = (0..=of).scan(of as f64 * (-chance).ln_1p(), |term, done| {
        Some(std::mem::replace(term, *term + odds + ((of - done) as f64 / (done + 1) as f64).ln()))
    });
    logarithms.skip(count).map(f64::exp).sum()
}

#[cfg(test)]
mod tests;
