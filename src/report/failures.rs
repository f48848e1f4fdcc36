//! The tasks that an agent did not solve.

use super::blocks::{Table, shortened};
use super::{Report, Row};
use crate::store::Status;

/// A row for each task, in order of id. Nothing if all were solved.
pub(super) fn by_task(report: &Report) -> Option<Table> {
    let mut table =
        Table::new("Tasks that were not solved", ["task", "intent", "not solved by", "the first one's reason"]);
    for rows in report.by_task() {
        let misses: Vec<&Row> = rows
            .iter()
            .filter(|row| matches!(row.status, Status::Failure | Status::Error) && !row.is_unplayed())
            .collect();
        let Some(first) = misses.first() else { continue };
        let agents = misses.chunk_by(|a, b| a.record.id.agent == b.record.id.agent).map(|trials| {
            let row = trials[0];
            let all =
                rows.iter().filter(|own| own.record.id.agent == row.record.id.agent && !own.is_unplayed()).count();
            let how = row.cause().map_or(row.status.to_string(), |cause| cause.in_words());
            let often = if all > 1 { format!(", in {} of {all} trials", trials.len()) } else { String::new() };
            format!("{} ({how}{often})", row.record.id.agent)
        });
        table.add_row([
            first.task.task_id.to_string(),
            shortened(report.intent(&first.task.task_id).unwrap_or_default()),
            Vec::from_iter(agents).join(", "),
            shortened(first.record.under(report.manifest.scoring).1),
        ]);
    }
    (!table.rows.is_empty()).then_some(table)
}
