//! The tables that hold a run's agents against each other.

use super::Report;
use super::blocks::{Block, Prose, Table};
use super::pairing::{Pairing, Side};
use crate::stats::MIN_TEMPLATES;

/// Beyond this, the overview keeps to the pairs with the first agent.
const MAX_SHORT_ROWS: usize = 6;

const CHANGE_COLUMNS: [&str; 4] = ["difference", "95% interval", "won/lost", "p"];

const METHOD: &str = "Differences are in percentage points, on each task's mean across trials. p is from a \
    two-sided sign-flip test over templates, with Holm's correction for the number of pairs, and is significant up to \
    0.05. The interval is over templates too, and holds 0 unless the finding is better or worse.";

/// Nothing for a single agent.
pub(super) fn overview(pairings: &[Pairing<'_>]) -> Option<Table> {
    let (first, is_short) = (pairings.first()?.base.agent, pairings.len() <= MAX_SHORT_ROWS);
    let mut table = Table::new(
        "Paired comparison, in points",
        ["agent", "against"].into_iter().chain(CHANGE_COLUMNS).chain(["finding"]),
    );
    for pairing in pairings.iter().filter(|pairing| is_short || pairing.base.agent == first) {
        table.add_row(names(pairing).into_iter().chain(change_cells(pairing)).chain([finding(pairing)]));
    }
    Some(table)
}

pub(super) fn detail(pairings: &[Pairing<'_>]) -> Option<[Block; 2]> {
    let templates = pairings.first()?.best.differences.templates();
    let further = ["p uncorrected", "p by McNemar", "detectable", "finding"];
    let mut table =
        Table::new("Paired comparison in full", ["agent", "against"].into_iter().chain(CHANGE_COLUMNS).chain(further));
    for pairing in pairings {
        let differences = &pairing.seen.differences;
        let further = [
            p_value(differences.p_value()),
            p_value(differences.mcnemar_p_value()),
            differences.detectable().map_or("-".to_owned(), |share| format!("{:.1}", 100.0 * share)),
            finding(pairing),
        ];
        table.add_row(names(pairing).into_iter().chain(change_cells(pairing)).chain(further));
    }
    let method = format!(
        "{METHOD} Templates: {templates}; a significant result needs at least {MIN_TEMPLATES}. McNemar's test \
         takes tasks as independent, and decides nothing. `detectable` is the difference that this sample would show \
         at least 4 times in 5, before the correction."
    );
    Some([Block::Table(table), Block::Paragraph(Prose::message(&method))])
}

/// Each agent against each one named before it. An agent that waits for scores has no rate to compare.
pub(super) fn pairings(report: &Report) -> Vec<Pairing<'_>> {
    let has_rate = |agent: &&String| report.rate(agent, None, None).percent().is_some();
    let agents: Vec<&String> = report.manifest.agents.keys().filter(has_rate).collect();
    let pairs = agents.iter().enumerate().flat_map(|(place, base)| {
        agents[place + 1..].iter().map(move |new| (Side::of(report, base), Side::of(report, new)))
    });
    Pairing::family(pairs)
}

fn names(pairing: &Pairing<'_>) -> [String; 2] {
    [pairing.new.agent, pairing.base.agent].map(String::from)
}

fn finding(pairing: &Pairing<'_>) -> String {
    let is_unfinished = pairing.base.rate.unplayed + pairing.new.rate.unplayed > 0;
    let open = if is_unfinished { "open: the run is unfinished" } else { "open: errors could change it" };
    pairing.finding().map_or(open.to_owned(), |finding| finding.to_string())
}

/// Under [`CHANGE_COLUMNS`].
fn change_cells(pairing: &Pairing<'_>) -> [String; 4] {
    let (case, differences) = (&pairing.seen, &pairing.seen.differences);
    let interval = pairing.interval().map(|(low, high)| format!("{low:+.1} to {high:+.1}"));
    [
        case.change_text().unwrap_or("-".to_owned()),
        interval.unwrap_or("-".to_owned()),
        format!("{}/{}", differences.wins, differences.losses),
        p_value(case.p_value),
    ]
}

pub(super) fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}
