//! What a reader must know of a run that `coact` did not play.

use coact_base::words::cut;
use coact_env::score::{Rules, Verdict};

use super::blocks::{Prose, Table};
use super::{Report, Row};
use crate::store::{Imported, Status};

const MAX_NAMED: usize = 30;
const MAX_ANSWER_CHARS: usize = 200;

fn episodes(report: &Report) -> impl Iterator<Item = (&Row, &Imported)> {
    report.rows.iter().filter_map(|row| Some((row, row.record.imported.as_deref()?)))
}

/// Begins the setting.
pub(super) fn provenance(report: &Report) -> Option<String> {
    let from = report.manifest.imported.as_ref()?;
    Some(format!("These results are imported from {} ({}); coact did not play them. ", from.source, from.layout))
}

/// Whose verdicts the rates count.
pub(super) fn scoring(report: &Report) -> Option<String> {
    let rules = report.manifest.imported.as_ref().map(|_| report.manifest.scoring)?;
    let is_ours = |own: &Imported| own.rescored(rules).is_some() && (rules == Rules::Strict || own.score.is_none());
    let ours = episodes(report).filter(|(_, own)| is_ours(own)).count();
    Some(match (ours, episodes(report).any(|(_, own)| own.score.is_some() && !is_ours(own))) {
        (0, true) => "the source's own".to_owned(),
        (0, false) => "none, as no episode has a verdict".to_owned(),
        (_, true) => {
            format!("{rules} for {ours} episodes whose answer or final address decides, else the source's own")
        }
        (_, false) => format!("{rules}, from the source's answers"),
    })
}

pub(super) fn caveats(report: &Report) -> Vec<Prose> {
    let listed = |label: &str, applies: &dyn Fn(&Row, &Imported) -> bool| {
        let rows: Vec<&Row> = episodes(report).filter(|(row, own)| applies(row, own)).map(|(row, _)| row).collect();
        let mut tasks: Vec<String> = rows.iter().map(|row| row.task.task_id.to_string()).collect();
        tasks.dedup();
        let more = if tasks.len() > MAX_NAMED { ", …; episodes.csv has all" } else { "" };
        tasks.truncate(MAX_NAMED);
        let (count, all, tasks) = (rows.len(), report.rows.len(), tasks.join(", "));
        (count > 0).then(|| format!("{label}: {count} of {all} episodes (tasks: {tasks}{more})."))
    };
    let credit: f64 = episodes(report).filter_map(|(_, own)| own.score).sum();
    let with_credit = 100.0 * credit / report.rows.len() as f64;
    let checked = episodes(report).filter(|(_, own)| own.score.is_some() && own.rescored(Rules::Reference).is_some());
    let checked = checked.count();
    let sentences = [
        listed("Missing from the source, and counted as errors", &|_, own| own.is_missing()),
        listed("In error in the source, and counted as not solved", &|_, own| own.error.is_some()),
        listed("Partial credit in the source, which is no pass", &|_, own| own.partial_credit().is_some())
            .map(|sentence| format!("{sentence} With that credit, the source's mean score is {with_credit:.1}%.")),
        listed("Unscored, as the source has no verdict and its answer does not decide", &|row, _| {
            row.status == Status::Unscored
        }),
        (checked > 0).then(|| {
            let agreed = checked - episodes(report).filter(|(_, own)| own.is_overturned(Rules::Reference)).count();
            format!(
                "Scored again from the answer or final address: {checked} episodes, and the reference rules agree \
                 with the source on {agreed}."
            )
        }),
        listed("The reference rules overturn the source's verdict", &|_, own| own.is_overturned(Rules::Reference)),
        listed("The strict rules overturn the source's verdict", &|_, own| own.is_overturned(Rules::Strict)),
    ];
    let notes = report.manifest.imported.iter().flat_map(|from| from.notes.clone());
    notes.chain(sentences.into_iter().flatten()).map(Prose::text).collect()
}

fn differ(own: &Imported) -> bool {
    let verdicts = [own.recorded().as_ref(), own.rescored(Rules::Reference), own.rescored(Rules::Strict)]
        .map(|verdict| verdict.and_then(|verdict| verdict.passed));
    verdicts.contains(&Some(true)) && verdicts.contains(&Some(false))
}

fn in_words(verdict: Option<&Verdict>) -> String {
    verdict.map_or("-".to_owned(), |Verdict { passed, reason, .. }| {
        format!("{}: {reason}", if *passed == Some(true) { Status::Success } else { Status::Failure })
    })
}

/// For the viewer, where the three verdicts are not the same.
pub(super) fn dissent(own: &Imported) -> Option<String> {
    let by = |rules| own.rescored(rules).map(|verdict| format!("By the {rules} rules, {}.", in_words(Some(verdict))));
    let recorded = own.score.map(|score| format!("The source's score is {score}."));
    differ(own)
        .then(|| Vec::from_iter([recorded, by(Rules::Reference), by(Rules::Strict)].into_iter().flatten()).join(" "))
}

pub(super) fn disagreements(report: &Report) -> Table {
    let columns = ["task", "trial", "answer", "source", "reference", "strict"];
    let mut table = Table::new("Where the source and the scoring rules disagree", columns);
    for (row, own) in episodes(report).filter(|(_, own)| differ(own)) {
        let answer = cut(&row.record.answer, MAX_ANSWER_CHARS);
        let score = own.score.map_or("-".to_owned(), |score| format!("{score:.2}"));
        let head = [row.task.task_id.to_string(), row.record.id.trial.to_string(), answer, score];
        table.add_row(
            head.into_iter().chain([Rules::Reference, Rules::Strict].map(|rules| in_words(own.rescored(rules)))),
        );
    }
    table
}
