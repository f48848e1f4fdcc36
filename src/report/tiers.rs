//! The paper's rule for tiers, which depends on the results.

use coact_base::error::{Error, Result};
use coact_task::Tier;

use super::Row;
use crate::store::{Status, TierRule};

/// Easy stays as labelled. Another task is hard if neither ReAct nor CoAct ever solved it, and otherwise medium.
pub(super) fn by_outcome(rows: &mut [Row]) -> Result<()> {
    let missing = || Error::new("--tiers outcome needs both react and coact in the run", "use --tiers fixed");
    let agents = TierRule::deciding_agents(rows.iter().map(|row| row.record.id.agent.as_str())).ok_or_else(missing)?;
    for task in rows.chunk_by_mut(|a, b| a.task.task_id == b.task.task_id) {
        let deciding = || task.iter().filter(|row| agents.contains(&row.record.id.agent.as_str()));
        let tier = if task[0].task.tier == Tier::Easy {
            Tier::Easy
        } else if deciding().any(|row| matches!(row.status, Status::Error | Status::Unscored)) {
            Tier::Unclassified
        } else if deciding().any(|row| row.status == Status::Success) {
            Tier::Medium
        } else {
            Tier::Hard
        };
        task.iter_mut().for_each(|row| row.task.tier = tier);
    }
    Ok(())
}
