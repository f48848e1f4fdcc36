//! pass@k and pass^k: what several trials of a task say of an agent's reach and its reliability.

use super::Report;
use super::blocks::Table;
use super::pairing::{Side, is_played, solved};
use crate::stats::{Sample, pass_all, pass_any};

/// Beyond this, only powers of two and the number of trials get a row.
const EVERY_K_UP_TO: u32 = 5;

/// Nothing for a single trial.
pub(super) fn pass_rates(report: &Report) -> Option<Table> {
    let trials = Some(report.manifest.trials).filter(|trials| *trials > 1)?;
    let title = "Tasks solved in any of k trials (pass@k) and in all of them (pass^k), in percent";
    let mut table = Table::new(title, ["agent", "k", "pass@k", "95% interval", "pass^k", "95% interval"]);
    let sides = report.manifest.agents.keys().map(|agent| Side::of(report, agent));
    for side in sides.filter(|side| side.rate.percent().is_some() && side.tasks.values().any(|task| is_played(task))) {
        for k in (1..=trials).filter(|k| *k <= EVERY_K_UP_TO || k.is_power_of_two() || *k == trials) {
            let cells = [pass_any, pass_all].into_iter().flat_map(|pass| {
                let played = side.tasks.values().filter(|task| is_played(task));
                let chances = played.map(|task| (task[0].task.template(), pass(solved(task), trials, k)));
                let sample = Sample::of(chances, 1);
                let (rate, (low, high)) = (sample.rate(), sample.interval());
                let interval = format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high);
                [format!("{:.1}", 100.0 * rate), if side.rate.is_biased { "-".to_owned() } else { interval }]
            });
            table.add_row([side.agent.to_owned(), k.to_string()].into_iter().chain(cells));
        }
    }
    (!table.rows.is_empty()).then_some(table)
}
