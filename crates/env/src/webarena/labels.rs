//! What WebArena's file leaves out: each task's tier, and whether it changes a site.

use std::collections::HashMap;
use std::sync::LazyLock;

use coact_task::{Id, Task, TierTable, every_login};
use serde::Deserialize;

/// They need the admin site, but the official file gives them no login.
const MISSING_LOGIN: [Id; 2] = [Id::Number(759), Id::Number(760)];

#[derive(Deserialize)]
struct Official {
    task_id: Id,
    sites: String,
    intent_template_id: Id,
    writes: bool,
}

static OFFICIAL: LazyLock<HashMap<Id, Official>> = LazyLock::new(|| {
    let rows = csv::Reader::from_reader(&include_bytes!("../../webarena/tasks.csv")[..]).into_deserialize();
    rows.map(|row| row.expect("the bundled table is valid")).map(|row: Official| (row.task_id.clone(), row)).collect()
});

static TIERS: LazyLock<TierTable> =
    LazyLock::new(|| TierTable::parse(include_str!("../../webarena/tiers.csv")).expect("the bundled table is valid"));

/// An id alone would take a user's task 7 for WebArena's.
fn official_row(task: &Task) -> Option<&'static Official> {
    OFFICIAL.get(task.old_task_id.as_ref().unwrap_or(&task.task_id)).filter(|row| {
        let same_sites = row.sites.split('+').all(|site| task.sites.iter().any(|own| own == site));
        same_sites && task.intent_template_id.as_ref() == Some(&row.intent_template_id)
    })
}

pub(crate) fn is_official(task: &Task) -> bool {
    official_row(task).is_some()
}

pub(crate) fn label(task: &mut Task) {
    let Some(row) = official_row(task) else { return };
    task.writes = task.writes.or(Some(row.writes));
    task.tier = task.tier.or(TIERS.tier_of(task));
    if MISSING_LOGIN.contains(&row.task_id) {
        task.storage_state = task.storage_state.take().or_else(every_login);
    }
}
