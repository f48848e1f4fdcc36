//! A page's tier, by the number of actions in its stored solution.

use std::collections::HashMap;
use std::sync::LazyLock;

use coact_task::{Step, Tier};
use serde::Deserialize;

#[derive(Deserialize)]
struct Solved {
    task_id: String,
    solution: Vec<Step>,
}

static TIERS: LazyLock<HashMap<String, Tier>> = LazyLock::new(|| {
    let all: Vec<Solved> =
        serde_json::from_str(include_str!("../../../miniwob/solutions.json")).expect("valid solutions");
    let tier = |steps: &[Step]| match steps
        .iter()
        .filter(|step| !matches!(step, Step::See { .. } | Step::Stop { .. }))
        .count()
    {
        ..=1 => Tier::Easy,
        2..=3 => Tier::Medium,
        _ => Tier::Hard,
    };
    all.into_iter().map(|page| (page.task_id, tier(&page.solution))).collect()
});

/// Nothing for a page that has no solution.
pub(super) fn of(page: &str) -> Option<Tier> {
    TIERS.get(page).copied()
}
