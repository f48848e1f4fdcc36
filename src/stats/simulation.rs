//! How often the gate fires on made-up runs in which the tasks of a template pass and fail together.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{ALPHA, Differences, TaskPair, generator};

const RUNS: usize = 1000;
/// The mean of the templates' chances of success.
const RATE: f64 = 0.5;

#[derive(Debug, Clone, Copy)]
struct World {
    /// Of 1 to 8 tasks each.
    templates: u64,
    trials: u32,
    /// The share of the templates that the change makes certain, and again the share that it makes hopeless.
    churn: f64,
}

const WORLDS: [World; 4] = [
    World { templates: 100, trials: 1, churn: 0.0 },
    World { templates: 100, trials: 1, churn: 0.1 },
    World { templates: 100, trials: 3, churn: 0.1 },
    World { templates: 40, trials: 1, churn: 0.1 },
];

impl World {
    /// The new side's true rate is `drop` lower, through templates that break whole.
    fn run(self, drop: f64, generator: &mut ChaCha8Rng) -> Differences {
        let mut tasks = Vec::new();
        for template in 0..self.templates {
            let base = [0.05, RATE, 0.95][generator.random_range(0..3)];
            let new = match generator.random::<f64>() {
                _ if generator.random_bool((drop / RATE).min(1.0)) => 0.0,
                luck if luck < self.churn => 0.0,
                luck if luck < 2.0 * self.churn => 1.0,
                _ => base,
            };
            let mut solved = |chance| (0..self.trials).map(|_| u32::from(generator.random_bool(chance))).sum();
            let task = |_| TaskPair { template: Some(template), base: solved(base), new: solved(new) };
            tasks.extend((0..=template % 8).map(task));
        }
        Differences::new(tasks, self.trials, self.trials)
    }
}

fn alarms(runs: &[Differences], p_value: fn(&Differences) -> f64) -> f64 {
    runs.iter().filter(|run| run.mean() < 0.0 && p_value(run) <= ALPHA).count() as f64 / runs.len() as f64
}

#[test]
fn the_gate_raises_at_most_5_percent_false_alarms_where_mcnemar_raises_more() {
    for world in WORLDS {
        let mut generator = generator();
        let runs: Vec<Differences> = (0..RUNS).map(|_| world.run(0.0, &mut generator)).collect();
        let [gate, mcnemar] = [Differences::p_value, Differences::mcnemar_p_value].map(|test| alarms(&runs, test));
        println!("{world:?}: false alarms {:.1}%, by McNemar {:.1}%", 100.0 * gate, 100.0 * mcnemar);
        assert!(gate > 0.0 && gate <= 0.05);
        assert!(world.churn == 0.0 || mcnemar > 0.05);
    }
}

#[test]
fn the_gate_finds_the_difference_that_it_calls_detectable() {
    for world in WORLDS {
        let mut generator = generator();
        let stated: Vec<f64> = (0..RUNS / 2).map(|_| world.run(0.0, &mut generator).detectable().unwrap()).collect();
        let runs: Vec<Differences> = stated.iter().map(|drop| world.run(*drop, &mut generator)).collect();
        let (power, mean) = (alarms(&runs, Differences::p_value), stated.iter().sum::<f64>() / stated.len() as f64);
        println!("{world:?}: a drop of {:.1} points is found in {:.1}%", 100.0 * mean, 100.0 * power);
        assert!((0.8..0.995).contains(&power));
    }
}
