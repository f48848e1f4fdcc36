//! `junit.xml`: a suite for each agent, and a case for each episode.

use std::path::Path;
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::files;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, Row};
use crate::store::Status;

pub(super) fn write(report: &Report, path: &Path) -> Result<()> {
    let mut document = quick_junit::Report::new("coact");
    for agent in report.manifest.agent_names() {
        let (mut suite, rows) = (TestSuite::new(agent), report.rows_of(agent));
        suite.time = time(rows.clone());
        suite.add_test_cases(rows.map(|row| case(report, row)));
        document.add_test_suite(suite);
    }
    document.time = time(&report.rows);
    files::write(path, document.to_string().map_err(|e| Error::unwritable(path, e))?)
}

fn case(report: &Report, row: &Row) -> TestCase {
    let (record, id) = (&row.record, &row.record.id);
    let mut status = match row.status {
        Status::Success => TestCaseStatus::success(),
        Status::Failure => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Unscored => TestCaseStatus::skipped(),
    };
    let (reason, intent) = (record.under(report.manifest.scoring).1, report.intent(&id.task_id).unwrap_or_default());
    let text = format!("Task: {intent}\nAnswer: {}\nEnded with: {}\n{reason}", record.answer, record.stop_reason);
    status.set_message(legal(reason)).set_description(legal(&text));
    // CI systems follow a case from run to run by its name, so that holds nothing that may be reworded.
    let trial = if id.trial > 1 { format!(", trial {}", id.trial) } else { String::new() };
    let mut case = TestCase::new(format!("task {}{trial}", id.task_id), status);
    case.set_classname(legal(&format!("{}.{}", id.agent, row.task.site))).time = time([row]);
    case
}

/// An imported episode may have none.
fn time<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<Duration> {
    Duration::try_from_secs_f64(rows.into_iter().map(|row| row.record.effort().seconds).sum::<Option<f64>>()?).ok()
}

/// XML 1.0 has no way to hold most control characters, so they are spelt out, as `\u{1b}`.
fn legal(text: &str) -> String {
    let spell = |c: char| match c {
        '\n' | '\t' => c.to_string(),
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => c.escape_unicode().to_string(),
        _ => c.to_string(),
    };
    text.chars().map(spell).collect()
}
