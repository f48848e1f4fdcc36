//! The shares of each cause among the failures.

use strum::VariantArray;

use super::blocks::Table;
use super::{Report, Row};
use crate::store::{Cause, Status};

impl Row {
    pub(super) fn cause(&self) -> Option<Cause> {
        self.record.cause.filter(|_| self.status == Status::Failure)
    }
}

/// Those that any of its episodes has.
pub(super) fn present(report: &Report) -> Vec<Cause> {
    Cause::VARIANTS.iter().copied().filter(|cause| report.rows.iter().any(|row| row.cause() == Some(*cause))).collect()
}

/// Nothing if no episode has one.
pub(super) fn meanings(report: &Report) -> Option<String> {
    let each = present(report).into_iter().map(|cause| format!("{}: {}", cause.in_words(), cause.meaning()));
    each.reduce(|some, more| format!("{some}; {more}"))
        .map(|all| format!("A failure has the first of these causes that fits it. {all}."))
}

pub(super) fn by_agent_and_tier(report: &Report) -> Table {
    let present = present(report);
    let names = present.iter().map(|cause| cause.in_words());
    let mut table = Table::new(
        "Causes of failure, in percent of the failures",
        ["agent", "tier", "failures"].map(String::from).into_iter().chain(names),
    );
    for agent in report.manifest.agents.keys() {
        for tier in report.tiers_and_all() {
            let rows = report.rows_of(agent).filter(|row| tier.is_none_or(|tier| row.task.tier == tier));
            let causes: Vec<Cause> = rows.filter_map(Row::cause).collect();
            let share = |cause| {
                format!("{:.0}", 100.0 * causes.iter().filter(|own| *own == cause).count() as f64 / causes.len() as f64)
            };
            let head =
                [agent.clone(), tier.map_or("all".to_owned(), |tier| tier.to_string()), causes.len().to_string()];
            if !causes.is_empty() {
                table.add_row(head.into_iter().chain(present.iter().map(share)));
            }
        }
    }
    table
}
