//! A seeded simulation of the gate. `--nocapture` prints the table of docs/statistics.md.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::*;
use crate::stats::{ALPHA, assert_near, generator};

const RUNS: usize = 1000;

/// The shares of the runs that fail and that stay undecided, and the mean episodes that call the model, for each task.
type Outcome = [f64; 3];

/// A task's chance of success is `flakiness` if it is flaky. Of the others, the baseline solves three in four.
#[derive(Clone, Copy)]
struct World {
    tasks: usize,
    flaky: f64,
    flakiness: f64,
    /// The share of the tasks that the new agent has broken. They are among those that the baseline could solve.
    broken: f64,
    /// The chance that a task's first trial meets the same requests as the baseline's, and so ends as that did.
    reused: f64,
}

impl World {
    fn simulate(self) -> Outcome {
        let (mut random, mut sums) = (generator(), [0.0; 3]);
        for _ in 0..RUNS {
            let (decided, episodes) = self.run(&mut random);
            let outcome = [
                f64::from(decided == Some(Decided::Worse)),
                f64::from(decided.is_none()),
                episodes / self.tasks as f64,
            ];
            sums.iter_mut().zip(outcome).for_each(|(sum, more)| *sum += more / RUNS as f64);
        }
        sums
    }

    fn run(self, random: &mut ChaCha8Rng) -> (Option<Decided>, f64) {
        let share = |part: f64| (part * self.tasks as f64).round() as usize;
        let steady = |place: usize| f64::from(place % 4 != 3);
        let mut chances = Vec::from_iter(
            (0..self.tasks).map(|place| [if place < share(self.flaky) { self.flakiness } else { steady(place) }; 2]),
        );
        chances.shuffle(random);
        chances.iter_mut().filter(|[base, _]| *base > 0.0).take(share(self.broken)).for_each(|[_, new]| *new = 0.0);
        chances.shuffle(random);
        let (mut tasks, mut paid) = (Vec::new(), Vec::new());
        for [base, new] in &chances {
            let (mut task, before, is_reused) =
                (Contest::default(), random.random_bool(*base), base == new && random.random_bool(self.reused));
            task.base.add(Some(before));
            task.new.add(Some(if is_reused { before } else { random.random_bool(*new) }));
            tasks.push(task);
            paid.push(u32::from(!is_reused));
        }
        loop {
            match next(&tasks, self.tasks, 0.0) {
                Next::Again(lost) => lost
                    .into_iter()
                    .for_each(|place| tasks[place].added.add(Some(random.random_bool(chances[place][1])))),
                Next::End(count, decided) => {
                    let added = tasks.iter().map(|task| task.added.trials);
                    return (decided, added.chain(paid[..count].iter().copied()).sum::<u32>().into());
                }
                Next::Task => unreachable!("every task has been played"),
            }
        }
    }
}

/// The worst of each figure over the chances of the flaky tasks.
fn at_worst(world: World, is_worse: [bool; 3]) -> Outcome {
    let flakiness: &[f64] = if world.flaky > 0.0 { &[0.1, 0.25, 0.5, 0.8] } else { &[0.5] };
    let outcomes =
        Vec::from_iter(flakiness.iter().map(|flakiness| World { flakiness: *flakiness, ..world }.simulate()));
    [0, 1, 2].map(|figure| {
        outcomes.iter().map(|own| own[figure]).reduce(if is_worse[figure] { f64::max } else { f64::min }).unwrap()
    })
}

#[test]
fn an_equal_agent_seldom_fails_and_one_that_breaks_a_third_of_the_tasks_does() {
    for (tasks, flaky, reused) in [6, 30, 200].into_iter().flat_map(|tasks| {
        [(0.0, 0.0), (0.25, 0.0), (0.5, 0.0), (0.5, 0.5)].map(|(flaky, reused)| (tasks, flaky, reused))
    }) {
        let equal = World { tasks, flaky, flakiness: 0.5, broken: 0.0, reused };
        let [same, broken] =
            [at_worst(equal, [true; 3]), at_worst(World { broken: 1.0 / 3.0, ..equal }, [false, true, true])];

        let cells = [same, broken]
            .map(|[fails, undecided, cost]| format!("{:.1}% | {:.1}% | {cost:.2}", 100.0 * fails, 100.0 * undecided));
        println!("| {tasks} | {:.0}% | {:.0}% | {} |", 100.0 * flaky, 100.0 * reused, cells.join(" | "));
        assert!(same[0] <= ALPHA && (flaky > 0.0 || broken[0] >= 0.9), "{tasks} tasks: {same:?}, {broken:?}");
    }
}

fn contest(base: &str, new: &str) -> Contest {
    let mut task = Contest::default();
    for (tally, letters) in [(&mut task.base, base), (&mut task.new, &new[..1]), (&mut task.added, &new[1..])] {
        letters.chars().for_each(|letter| tally.add((letter != 'e').then_some(letter == 's')));
    }
    task
}

#[test]
fn a_drop_within_the_margin_passes_and_an_error_decides_nothing() {
    let with_lost = |count, new: &str, margin| {
        let tasks = [vec![contest("s", new); count], vec![contest("s", "s"); 20 - count]].concat();
        next(&tasks, 20, margin)
    };

    assert_eq!(with_lost(10, "f", 0.0), Next::End(8, Some(Decided::Worse)));
    assert!(matches!(with_lost(10, "f", 0.5), Next::End(_, Some(Decided::WithinMargin))));
    assert_eq!(with_lost(2, "ffffff", 0.05), Next::End(20, Some(Decided::Worse)));
    assert_eq!(with_lost(2, "fs", 0.0), Next::End(20, Some(Decided::WithinMargin)));
    assert_eq!(with_lost(1, &"f".repeat(12), 0.0), Next::End(20, None));
    assert_eq!(with_lost(20, &"e".repeat(12), 0.0), Next::End(20, None));
}

#[test]
fn the_tail_is_the_binomial_one() {
    assert_near(at_least(2, 6, 0.5), 57.0 / 64.0, 1e-12);
    assert_near(at_least(0, 5000, 0.4), 1.0, 1e-9);
}
