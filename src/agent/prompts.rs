//! The prompts' text.

use std::sync::LazyLock;

use coact_base::error::Fault;
use coact_browser::{ActionSet, Observation};
use coact_model::{Caller, Picture, Template, fill};

use super::contract::Situation;

macro_rules! prompts {
    ($($constant:ident = $file:literal,)*) => {
        $(pub(super) const $constant: Template =
            Template { name: $file, text: include_str!(concat!("prompts/", $file, ".txt")) };)*
        const FIXED: &[Template] = &[$($constant),*];
    };
}

prompts! {
    ABOUT_MARKS = "about_marks",
    ABOUT_SCREENSHOT = "about_screenshot",
    ACT_IN_SEQUENCE = "act_in_sequence",
    ACT_STEP_BY_STEP = "act_step_by_step",
    ACTIONS_JSON = "actions_json",
    ACTIONS_TEXT = "actions_text",
    ACTIONS_TOOLS = "actions_tools",
    ASK_ACTION = "ask_action",
    ASK_BEST_ANSWER = "ask_best_answer",
    ASK_CHECK = "ask_check",
    ASK_COLLATE = "ask_collate",
    ASK_DECISION = "ask_decision",
    ASK_FACTS = "ask_facts",
    ASK_PLAN = "ask_plan",
    ASK_REVIEW = "ask_review",
    ASK_SEQUENCE = "ask_sequence",
    ASK_STEPS = "ask_steps",
    ASK_STEPS_REVIEW = "ask_steps_review",
    ASK_SUMMARY = "ask_summary",
    ASK_VERDICT = "ask_verdict",
    ASK_VERDICT_IN_STOP = "ask_verdict_in_stop",
    ASK_VERDICT_ON_FAILURE = "ask_verdict_on_failure",
    ASK_WHOLE_PLAN = "ask_whole_plan",
    COLLATE_EVIDENCE = "collate_evidence",
    COMPUTER_TURN = "computer_turn",
    EXECUTOR_TURN = "executor_turn",
    GENERALIST_TURN = "generalist_turn",
    PLANNER_LIMITS = "planner_limits",
    PLANNER_TURN = "planner_turn",
    REACT_HISTORY_TURN = "react_history_turn",
    REACT_TURN = "react_turn",
    SEVERAL_AS_TOOLS = "several_as_tools",
    SEVERAL_IN_JSON = "several_in_json",
    SEVERAL_IN_TEXT = "several_in_text",
}

/// Those that all agents share. Each agent's own instructions are part of its spec.
pub(crate) fn shared(set: ActionSet) -> impl Iterator<Item = Template> {
    FIXED.iter().copied().chain([action_list(set)]).chain(of_full_actions())
}

/// A line for each action, with no word on how to reply.
pub(super) fn action_list(set: ActionSet) -> Template {
    static TEXTS: LazyLock<[String; 2]> = LazyLock::new(|| {
        let places = include_str!("prompts/actions_full_text.txt").lines().find(|line| line.starts_with("A place"));
        [ActionSet::Webarena.list(), ActionSet::Full.list() + places.unwrap_or_default()]
    });
    Template { name: "action_list", text: TEXTS[usize::from(set == ActionSet::Full)].trim_end() }
}

/// For replies in text and in JSON. Their lists come from the table of actions.
pub(super) fn of_full_actions() -> [Template; 2] {
    static TEXTS: LazyLock<[String; 2]> = LazyLock::new(|| {
        let listing = |template, list: String| fill(template, &[("list", list.trim_end())]).expect("a valid template");
        [
            listing(include_str!("prompts/actions_full_text.txt"), ActionSet::Full.list()),
            listing(include_str!("prompts/actions_full_json.txt"), ActionSet::Full.list_for_json()),
        ]
    });
    [Template { name: "actions_full_text", text: &TEXTS[0] }, Template { name: "actions_full_json", text: &TEXTS[1] }]
}

/// A turn's message. Every agent and role gets the objective and the page in the same words. `more` overrides.
pub(super) fn turn(
    template: Template,
    situation: &Situation<'_>,
    more: &[(&str, &str)],
    model: &Caller<'_>,
) -> Result<String, Fault> {
    let page = situation.page;
    let about_picture = match page.picture {
        Some(_) if page.view.has_marks() => Some(model.text(ABOUT_MARKS).trim_end()),
        Some(_) if !page.view.has_text() => Some(model.text(ABOUT_SCREENSHOT).trim_end()),
        _ => None,
    };
    let observation = Vec::from_iter([page.shown_text()].into_iter().chain(about_picture)).join("\n");
    let shared = [
        ("objective", situation.objective),
        ("url", &situation.page.url),
        ("observation", &observation),
        ("previous", situation.previous.unwrap_or("None")),
    ];
    model.fill(template, &[&shared, more].concat())
}

/// What goes with a turn's message, if the run shows pictures.
pub(super) fn picture(page: &Observation) -> Option<Picture> {
    page.picture.clone().map(|png| Picture::new(png, &page.text))
}
