//! Each agent's failures, stacked by cause.

use maud::html;
use strum::VariantArray;

use super::drawing::{Anchor, MARGIN, WIDTH, at, colour, label, left_of, legend, shortened, width_of};
use super::{Chart, TO_GRID};
use crate::report::{Report, Row};
use crate::store::Cause;

const PITCH: f64 = 34.0;
/// Leaves room for the totals.
const RIGHT: f64 = WIDTH - 52.0;

/// Nothing if no episode has a cause, as in an imported run.
pub(super) fn by_agent(report: &Report) -> Option<Chart> {
    report.rows.iter().find_map(Row::cause).filter(|_| report.manifest.imported.is_none())?;
    let agents = report.manifest.agent_names();
    let counts_of = |agent: &&str| -> Vec<usize> {
        let causes = || report.rows_of(agent).filter_map(Row::cause);
        Cause::VARIANTS.iter().map(|cause| causes().filter(|own| own == cause).count()).collect()
    };
    let counts: Vec<Vec<usize>> = agents.iter().map(counts_of).collect();
    let names = Cause::VARIANTS.iter().map(|cause| cause.in_words()).enumerate();
    let (legend, top) = legend(names.filter(|(cause, _)| counts.iter().any(|own| own[*cause] > 0)));
    let left = left_of(agents.iter().copied());
    let most = counts.iter().map(|own| own.iter().sum()).fold(1, usize::max);
    let length = |count: usize| (RIGHT - left) * count as f64 / most as f64;
    let body = html! {
        (legend)
        @for (place, (agent, counts)) in agents.iter().zip(&counts).enumerate() {
            @let y = top + PITCH * (place as f64 + 0.5);
            (label(left - 8.0, y, Anchor::End, &shortened(agent)))
            @for (cause, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                @let (x, width) = (left + length(counts[..cause].iter().sum()), length(*count));
                @let own = Cause::VARIANTS[cause];
                a href={ (TO_GRID) "?cause=" (own) "&of=" (agent) } aria-label={ (agent) ": " (own.in_words()) ", " (count) } {
                    title { (own.meaning()) }
                    rect x=(at(x)) y=(at(y - 11.0)) width=(at(width)) height="22" fill=(colour(cause)) {}
                    @if width >= width_of(&count.to_string()) {
                        g fill="#000" { (label(x + width / 2.0, y, Anchor::Middle, &count.to_string())) }
                    }
                }
            }
            (label(WIDTH - MARGIN, y, Anchor::End, &counts.iter().sum::<usize>().to_string()))
        }
    };
    let title = "Causes of failure, in episodes".to_owned();
    Some(Chart { title, height: top + PITCH * agents.len() as f64, body })
}
