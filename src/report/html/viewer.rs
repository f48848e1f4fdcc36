//! The frame that `viewer.js` fills with a task's trajectories.

use maud::{Markup, html};

use super::grid;
use crate::report::Report;

/// The classes that `column.js` gives to turns, and what they mean.
const KINDS_OF_TURN: [(&str, &str); 4] =
    [("acts", "action"), ("plans", "new plan"), ("thinks", "no action"), ("failed", "failed or unreadable")];

pub(super) fn render(report: &Report) -> Markup {
    html! {
        dialog #viewer aria-labelledby="viewer-intent" {
            header {
                div.title { div #viewer-task .quiet {} h2 #viewer-intent {} }
                div.controls {
                    button #all-back title="Left arrow" { "Step all back" }
                    button #all-on .primary title="Right arrow" autofocus { "Step all on" }
                    button #all-last title="L" { "Last page" }
                    button #task-back title="P" { "Previous task" }
                    button #task-on title="N" { "Next task" }
                    button #close title="Escape" { "Close" }
                }
            }
            div.options {
                (grid::agent_choice(report))
                div.legend.quiet {
                    "Turns:"
                    @for (kind, meaning) in KINDS_OF_TURN { span.chip.(kind) { (meaning) } }
                }
            }
            p #no-trial .problem role="alert" hidden {}
            div #columns {}
        }
    }
}
