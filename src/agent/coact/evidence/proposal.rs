//! The steps that a planner proposes, and their place in the plan graph.

use serde_json::Value;

use crate::agent::coact::planner::MAX_SENTENCE_CHARS;
use crate::agent::phase::{Phase, Proposal};
use crate::agent::schema::{list, object, one_of, short_text};
use crate::plan::Step;

const ACTIONS: [&str; 10] =
    ["click", "type", "hover", "press", "goto", "go_back", "go_forward", "new_tab", "tab_focus", "close_tab"];
/// Looking and reporting change nothing, so no step has to ask for them.
const ALWAYS_ALLOWED: [&str; 2] = ["scroll", "stop"];
const MAX_NAME_CHARS: usize = 40;
const MAX_FACTS: usize = 8;

/// A plan names only WebArena's actions, so each further one of the full set counts as the nearest of those.
pub(super) fn planned_kind(kind: &str) -> &str {
    match kind {
        "double_click" | "right_click" | "click_at" | "mouse_down" | "mouse_up" | "drag" | "focus"
        | "select_option" | "upload" => "click",
        "fill" | "clear" | "type_text" => "type",
        "key_down" | "key_up" | "hold_key" => "press",
        "move_to" => "hover",
        "scroll_in" | "scroll_by" | "wait" | "send_message" => "scroll",
        own => own,
    }
}

pub(super) fn schema(at_least: usize, at_most: usize) -> (&'static str, Value) {
    let id = || one_of((1..=at_most).map(|number| format!("s{number}")).collect::<Vec<_>>());
    let names = || list(short_text(MAX_NAME_CHARS), 0, MAX_FACTS);
    let step = object([
        ("id", id()),
        ("subtask", short_text(MAX_SENTENCE_CHARS)),
        ("needs", list(id(), 0, at_most)),
        ("uses", names()),
        ("actions", list(one_of(ACTIONS), 0, ACTIONS.len())),
        ("check", object([("kind", one_of(["url", "text", "field"])), ("value", short_text(MAX_SENTENCE_CHARS))])),
        ("facts", names()),
    ]);
    ("steps", list(step, at_least, at_most))
}

/// A step's completion evidence is named after its check, so that under a new id it keeps its spending.
pub(super) fn steps(proposals: &[Proposal], attempts: u32) -> Result<Vec<Step>, String> {
    let step = |(place, proposal): (usize, &Proposal)| {
        let id = &proposal.id;
        if proposal.check.is_blank() {
            return Err(format!("the check of step `{id}` has no value"));
        }
        let actions = proposal.actions.iter().map(String::as_str).chain(ALWAYS_ALLOWED);
        if let Some(unknown) =
            actions.clone().find(|action| !ACTIONS.contains(action) && !ALWAYS_ALLOWED.contains(action))
        {
            return Err(format!("step `{id}` allows `{unknown}`, which is none of {}", ACTIONS.join(", ")));
        }
        let done = match proposals[..place].iter().filter(|earlier| earlier.check == proposal.check).count() {
            0 => proposal.check.to_string(),
            earlier => format!("{} ({})", proposal.check, earlier + 1),
        };
        let step = Step::new(id).needs(&proposal.needs).requires(&proposal.uses).allows(actions);
        Ok(step.yields(proposal.facts.iter().chain([&done])).attempts(attempts))
    };
    proposals.iter().enumerate().map(step).collect()
}

impl Proposal {
    pub(super) fn phase(&self) -> Phase {
        let facts = if self.facts.is_empty() {
            String::new()
        } else {
            format!(", with these in view: {}", self.facts.join(", "))
        };
        let actions: Vec<&str> = self.actions.iter().map(String::as_str).chain(ALWAYS_ALLOWED).collect();
        Phase {
            label: self.id.clone(),
            subtask: format!("{} (allowed actions: {})", self.subtask, actions.join(", ")),
            expected_state: format!("{}{facts}", self.check),
            facts: self.facts.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use coact_browser::ActionSet;

    use super::*;

    #[test]
    fn a_plan_can_allow_every_action_of_the_full_set() {
        // It is read as `stop`.
        for tool in ActionSet::Full.tools().into_iter().filter(|tool| tool.name != "infeasible") {
            let kind = planned_kind(tool.name);
            assert!(ACTIONS.contains(&kind) || ALWAYS_ALLOWED.contains(&kind), "{kind}");
        }
    }
}
