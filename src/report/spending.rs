//! What a run that reused another's replies has really spent.

use coact_base::words::counted;
use indicatif::HumanCount;

use super::Report;
use crate::store::{EpisodeId, Spending};

/// With the trials that a gate has added. Nothing if the run reused none.
pub(super) fn describe(report: &Report) -> Option<String> {
    let (manifest, run) = (&report.manifest, report.manifest.reuses.as_ref().filter(|_| report.joined.is_none())?);
    let added = manifest.against.iter().flat_map(|against| &against.added).flat_map(|(task, added)| {
        let id = |more| {
            Some(EpisodeId {
                task_id: task.clone(),
                agent: manifest.agents.keys().next()?.clone(),
                trial: manifest.trials + more,
            })
        };
        (1..=added.trials).filter_map(id).map(|id| report.folder.record(&id).spending)
    });
    let all: Vec<Spending> = report.rows.iter().map(|row| row.record.spending).chain(added).flatten().collect();
    let count = |part: fn(&Spending) -> usize| all.iter().map(part).sum::<usize>();
    let (calls, reused) = (Some(count(|own| own.calls)).filter(|calls| *calls > 0)?, count(|own| own.reused_calls));
    let tokens = HumanCount(all.iter().fold(0, |sum, own| own.paid_tokens.saturating_add(sum)));
    let dollars = all.iter().map(|own| own.paid_dollars).sum::<Option<f64>>().filter(|dollars| *dollars > 0.0);
    Some(format!(
        "{reused} of {} had the reply of {}. The others took {tokens} tokens{}. The effort of an episode counts both kinds.",
        counted(calls, "model call"),
        run.display(),
        dollars.map(|dollars| format!(" and ${dollars:.4}")).unwrap_or_default(),
    ))
}
