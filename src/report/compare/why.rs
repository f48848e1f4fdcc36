//! Why tasks were lost: where each one's two episodes first part, with the tasks that part alike in one group.

use coact_base::words::{counted, cut};
use coact_model::Sameness;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Comparison, flips, label};
use crate::report::formats::markdown::escaped;
use crate::report::pairing::Pairing;
use crate::report::parting::{Part, Parting};
use crate::report::{Report, Row};
use crate::store::Status;

/// They keep a comment within GitHub's 65,536 characters. `--json` has all.
const MAX_CHARS: usize = 24_000;
const MAX_LINES: usize = 12;
const MAX_LINE_CHARS: usize = 400;

/// A lost task: an episode in which the baseline solved it, and one in which the new side did not.
pub(super) struct Loss<'a> {
    pub(super) rows: [&'a Row; 2],
    /// Nothing if a trace is missing.
    pub(super) parting: Option<Parting>,
}

/// For two runs' requests.
pub(super) fn sameness(base: &Report, new: &Report) -> Option<Sameness> {
    let patterns: Vec<String> =
        serde_json::from_value(new.manifest.config["run"]["ignore"].clone()).unwrap_or_default();
    Sameness::new(&[base.manifest.started, new.manifest.started], &patterns).ok()
}

impl<'a> Comparison<'a> {
    pub(super) fn losses(&self, pairing: &Pairing<'a>) -> Vec<Loss<'a>> {
        let lost = Vec::from_iter(flips(pairing).into_iter().filter(|flip| flip.is_loss));
        let sameness = (!lost.is_empty()).then(|| sameness(self.base, self.new)).flatten();
        let loss = |miss: &'a Row| {
            let solved = pairing.base.tasks[&miss.task.task_id].iter().filter(|row| row.status == Status::Success);
            // The same trial has had the same replies, for as long as it asked the same.
            let before = *solved.min_by_key(|row| row.record.id.trial != miss.record.id.trial)?;
            let traces = self.base.trace(before).ok().zip(self.new.trace(miss).ok());
            let traces = traces.filter(|_| [before, miss].iter().all(|row| row.record.imported.is_none()));
            let parting =
                traces.zip(sameness.as_ref()).map(|((then, now), sameness)| Parting::between(&then, &now, sameness));
            Some(Loss { rows: [before, miss], parting })
        };
        lost.into_iter().filter_map(|flip| loss(flip.miss)).collect()
    }

    /// In Markdown. Empty if no task was lost.
    pub(crate) fn why(&self) -> String {
        let mut text = String::new();
        for pairing in &self.pairings {
            let (losses, mut groups) = (self.losses(pairing), IndexMap::<_, Vec<&Loss<'_>>>::new());
            for (loss, parting) in losses.iter().filter_map(|loss| Some((loss, loss.parting.as_ref()?))) {
                groups.entry((&parting.place, &parting.lines)).or_default().push(loss);
            }
            groups.sort_by_cached_key(|_, group| std::cmp::Reverse(group.len()));
            if !groups.is_empty() {
                text += &format!("\n### Why tasks were lost: {}\n", escaped(&label(pairing)));
            }
            let parts = groups.values().flat_map(|group| {
                [heading(group, losses.len())].into_iter().chain(group.iter().map(|loss| self.outcome_of(loss)))
            });
            for part in parts {
                if text.len() + part.len() > MAX_CHARS {
                    return text
                        + "\nThe rest is too long for a comment; `coact compare --json` and `--out` have all.\n";
                }
                text += &part;
            }
        }
        text
    }

    fn outcome_of(&self, Loss { rows, parting }: &Loss<'_>) -> String {
        let [before, after] = rows.map(|row| match row.record.answer.as_str() {
            "" => "no answer".to_owned(),
            answer => format!("\"{}\"", escaped(answer)),
        });
        let (task, step) = (&rows[1].task.task_id, parting.as_ref().map_or(0, |parting| parting.turns[1]));
        let added = self.verdict.iter().flat_map(|verdict| &verdict.added).find(|(id, _)| id == task);
        let added = added
            .map(|(_, own)| format!(" It passed {} of {}.", own.solved, counted(own.trials as usize, "further trial")));
        format!(
            "- Task {}, from step {step}. Before: {before}. Now: {after}.{}\n",
            escaped(&task.to_string()),
            added.unwrap_or_default()
        )
    }
}

impl Loss<'_> {
    pub(super) fn json(&self) -> Value {
        json!({
            "trials": self.rows.map(|row| row.record.id.trial),
            "answers": self.rows.map(|row| &row.record.answer),
            "parting": self.parting,
        })
    }
}

fn heading(group: &[&Loss<'_>], all: usize) -> String {
    let Some(Parting { part, place, lines, .. }) = &group[0].parting else { return String::new() };
    let (share, one) = (format!("{} of {}", group.len(), counted(all, "lost task")), group.len() == 1);
    let begin = if one { "begins" } else { "begin" };
    let what = match (part, lines.iter().map(Vec::len).max()) {
        (Part::Ending, _) => {
            return format!(
                "\n**{share} went the same way as before, until {} ended or scored otherwise.**\n\n",
                if one { "it was" } else { "they were" }
            );
        }
        (Part::Reply, _) => "another reply to the same words".to_owned(),
        (Part::Action, _) => "another action".to_owned(),
        (_, Some(0)) => format!("a blank line of {place}"),
        (_, Some(1)) => format!("this line of {place}"),
        _ => format!("these lines of {place}"),
    };
    let side = |(lines, sign): (&Vec<String>, char)| {
        let shown = lines.iter().take(MAX_LINES).map(|line| cut(line, MAX_LINE_CHARS).replace(char::is_control, " "));
        let shown = shown.map(|line| format!("{sign} {line}\n"));
        let rest = lines.len().checked_sub(MAX_LINES).filter(|rest| *rest > 0);
        String::from_iter(shown.chain(rest.map(|rest| format!("  and {rest} more\n"))))
    };
    // Each line begins with its sign, so none can close the fence.
    format!(
        "\n**{share} {begin} with {what}:**\n\n```diff\n{}```\n\n",
        String::from_iter(lines.iter().zip(['-', '+']).map(side))
    )
}
