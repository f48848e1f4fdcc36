//! How often the gate fires, and an interval holds the truth, on made-up runs whose tasks go with their templates.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{ALPHA, Differences, Sample, TaskPair, generator, holm};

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

/// The sizes of the templates, in turn, and the trials.
const DESIGNS: [(&[u32], u32); 3] = [(&[1], 1), (&[1, 2, 3, 4, 5, 6, 7, 8], 1), (&[10, 1, 1, 1], 3)];
const TEMPLATES: [usize; 3] = [8, 20, 60];
const LEAST_COVERAGE: f64 = 0.93;

/// A template's chance of success, with a mean of `rate`. With a `bond` of 1 its tasks all pass or all fail.
fn chance(rate: f64, bond: f64, generator: &mut ChaCha8Rng) -> f64 {
    bond * f64::from(generator.random_bool(rate)) + (1.0 - bond) * rate
}

fn solved(chance: f64, episodes: u32, generator: &mut ChaCha8Rng) -> u32 {
    (0..episodes).map(|_| u32::from(generator.random_bool(chance))).sum()
}

/// Prints and checks the coverage for each number of templates, over all designs, bonds and `truths`.
fn check_coverage<T: Copy>(of: &str, truths: &[T], covers: impl Fn(&[u32], u32, f64, T, &mut ChaCha8Rng) -> bool) {
    let mut generator = generator();
    for templates in TEMPLATES {
        let mut shares = Vec::new();
        for ((sizes, trials), bond) in DESIGNS.into_iter().flat_map(|design| [(design, 0.5), (design, 1.0)]) {
            let sizes = Vec::from_iter(sizes.iter().copied().cycle().take(templates));
            for truth in truths {
                let covered = (0..RUNS).filter(|_| covers(&sizes, trials, bond, *truth, &mut generator)).count();
                shares.push(covered as f64 / RUNS as f64);
            }
        }
        let (least, mean) =
            (shares.iter().copied().fold(1.0, f64::min), shares.iter().sum::<f64>() / shares.len() as f64);
        println!("{of}, {templates} templates: at least {:.1}%, {:.1}% on average", 100.0 * least, 100.0 * mean);
        // An interval that always holds the truth says nothing.
        assert!((LEAST_COVERAGE..0.99).contains(&least), "{shares:?}");
    }
}

#[test]
fn the_interval_of_a_rate_covers_the_true_one() {
    check_coverage("a rate", &[0.02, 0.25, 0.5, 0.9], |sizes, trials, bond, rate, generator| {
        let template = |(template, size): (usize, &u32)| {
            let share =
                f64::from(solved(chance(rate, bond, generator), size * trials, generator)) / f64::from(size * trials);
            std::iter::repeat_n((template, share), *size as usize)
        };
        let (low, high) = Sample::of(sizes.iter().enumerate().flat_map(template), 1).interval();
        assert!(high - low > 0.01);
        (low..=high).contains(&rate)
    });
}

/// The change makes a share of the templates hopeless, and another share certain.
#[test]
fn the_interval_of_a_difference_covers_the_true_one_and_never_contradicts_its_finding() {
    let changes = [(0.0, 0.0), (0.05, 0.0), (0.2, 0.3), (0.9, 0.0)];
    check_coverage("a difference", &changes, |sizes, trials, bond, (broken, mended), generator| {
        let mut tasks = Vec::new();
        for (template, size) in sizes.iter().enumerate() {
            let base = chance(0.7, bond, generator);
            let new = match generator.random::<f64>() {
                luck if luck < broken => 0.0,
                luck if luck < broken + mended => 1.0,
                _ => base,
            };
            let mut solved = |chance| solved(chance, trials, generator);
            tasks.extend((0..*size).map(|_| TaskPair {
                template: Some(template),
                base: solved(base),
                new: solved(new),
            }));
        }
        let differences = Differences::new(tasks, trials, trials);
        let (mean, p_value) = (differences.mean(), differences.p_value());
        // Alone, and as the first of three pairs.
        [p_value, holm(&[p_value, 1.0, 1.0])[0]].into_iter().all(|p_value| {
            let (low, high) = differences.interval(p_value <= ALPHA).unwrap();
            assert!(high - low > 0.01 && (low..=high).contains(&mean));
            assert_eq!(low > 0.0 || high < 0.0, p_value <= ALPHA, "{low} to {high}, p {p_value}");
            (low..=high).contains(&(0.3 * mended - 0.7 * broken))
        })
    });
}
