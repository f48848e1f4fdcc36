//! Asks a model for an action. Every agent acts through this, so all have the same actions.

use coact_base::error::Fault;
use coact_browser::{Action, ActionSet, Element, Observation, without_thinking};
use coact_model::{Caller, Format, Prompt, Reply, Role, Tool};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::brief::Brief;
use super::contract::{Asked, Setback};
use super::prompts;
use super::schema::{self, list, object, one_of, short_text};

const MAX_THOUGHT_CHARS: usize = 160;
pub(super) const MAX_SEQUENCE: usize = 30;
const MAX_LABEL_CHARS: usize = 60;

/// A role that acts.
pub(super) struct Actor {
    role: Role,
    pub(super) manner: Manner,
    /// Its instructions, with the actions described in the model's reply format.
    pub(super) system: String,
}

/// How a reply in text is asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Manner {
    Briefly,
    /// As in WebArena's own agent, whose reading of a reply it keeps.
    StepByStep,
    /// One action, or a few on the same page.
    OneOrMore,
    /// A whole local plan at once.
    InSequence,
}

/// What a model has chosen.
pub(super) struct Choice {
    pub(super) first: Action,
    /// Only [`Manner::OneOrMore`] and [`Manner::InSequence`] have any.
    pub(super) rest: Vec<Action>,
    /// The reply's text.
    pub(super) said: String,
}

impl Actor {
    pub(super) fn new(role: Role, manner: Manner, brief: &Brief<'_>, model: &Caller<'_>) -> Result<Self, Fault> {
        let [in_text, in_json] = match brief.actions {
            ActionSet::Webarena => [prompts::ACTIONS_TEXT, prompts::ACTIONS_JSON],
            ActionSet::Full => prompts::of_full_actions(),
        };
        let list = [("list", model.text(prompts::action_list(brief.actions)))];
        let actions = match (model.format(role), manner) {
            (Format::Json, Manner::OneOrMore) => model.text(in_json).to_owned() + model.text(prompts::SEVERAL_IN_JSON),
            (Format::Json, _) => model.text(in_json).to_owned(),
            (Format::Tools, Manner::OneOrMore) => model.text(prompts::SEVERAL_AS_TOOLS).to_owned(),
            (Format::Tools, _) => model.text(prompts::ACTIONS_TOOLS).to_owned(),
            (Format::Text, Manner::Briefly) => model.text(in_text).to_owned(),
            (Format::Text, Manner::StepByStep) => model.fill(prompts::ACT_STEP_BY_STEP, &list)? + "\n\n",
            (Format::Text, Manner::OneOrMore) => model.fill(prompts::SEVERAL_IN_TEXT, &list)? + "\n\n",
            (Format::Text, Manner::InSequence) => model.fill(prompts::ACT_IN_SEQUENCE, &list)? + "\n\n",
        };
        let system = brief.instructions(role.into(), Some(actions.strip_suffix('\n').unwrap_or(&actions)))?;
        Ok(Self { role, manner, system })
    }

    pub(super) async fn choose(&self, model: &mut Caller<'_>, user: String, page: &Observation) -> Asked<Choice> {
        let (format, set) = (model.format(self.role), page.actions);
        let is_sequence = matches!(self.manner, Manner::OneOrMore | Manner::InSequence);
        let prompt = Prompt { system: self.system.clone(), user, ..offer(format, page, is_sequence) };
        let reply = model.ask(self.role, prompt).await?;
        let most = if is_sequence { MAX_SEQUENCE } else { 1 };
        let actions: Result<Vec<Action>, String> = match format {
            Format::Text if self.manner == Manner::StepByStep => {
                page.actions.read_reply(&reply.text).map(|one| vec![one])
            }
            Format::Text => page.actions.read_as_meant(&reply.text).into_iter().take(most).collect(),
            Format::Json => return Choice::of(from_json(&reply, set).map_err(Setback::Unreadable)?, most, &reply),
            Format::Tools => reply.calls.iter().take(most).map(|call| set.call(&call.name, &call.arguments)).collect(),
        };
        Choice::of(actions.map_err(|problem| Setback::Unreadable(schema::explained(problem, &reply)))?, most, &reply)
    }
}

impl Choice {
    fn of(actions: Vec<Action>, most: usize, reply: &Reply) -> Asked<Self> {
        let mut actions = actions.into_iter().take(most);
        let first = actions.next().ok_or_else(|| no_action(reply))?;
        Ok(Self { first, rest: actions.collect(), said: without_thinking(&reply.text).trim().to_owned() })
    }
}

pub(super) fn no_action(reply: &Reply) -> Setback {
    Setback::Unreadable(schema::explained("The reply takes no action.".to_owned(), reply))
}

/// The schema or the tools through which a model acts on a page.
pub(super) fn offer(format: Format, page: &Observation, is_sequence: bool) -> Prompt {
    let thought = ("thought", short_text(MAX_THOUGHT_CHARS));
    let schema = (format == Format::Json).then(|| match is_sequence {
        true => object([thought, ("actions", list(action_schema(page), 1, MAX_SEQUENCE))]),
        false => object([thought, ("action", action_schema(page))]),
    });
    let tools = if format == Format::Tools { tools(page.actions).collect() } else { Vec::new() };
    Prompt { schema, tools, picture: prompts::picture(page), ..Prompt::default() }
}

pub(super) fn tools(set: ActionSet) -> impl Iterator<Item = Tool> {
    set.tools().into_iter().map(|tool| Tool {
        name: tool.name.to_owned(),
        description: tool.description.to_owned(),
        parameters: tool.parameters,
    })
}

/// The name comes first: a small model can say what it wants, but not look up its number.
/// It is in lower case, as such a model seldom guesses a page's capitals.
fn label(element: &Element) -> String {
    let name = Some(element.name_or_hint()).filter(|name| !name.is_empty()).unwrap_or(&element.role);
    // Strict mode refuses quotes and line breaks in an enum.
    let plain = name.chars().filter(|c| !c.is_control() && !matches!(c, '"' | '\\'));
    format!("{} [{}]", plain.take(MAX_LABEL_CHARS).collect::<String>().to_lowercase(), element.id)
}

fn action_schema(page: &Observation) -> Value {
    // The schema must not tell what only the text would.
    let label = |element: &Element| if page.shows_elements() { label(element) } else { format!("[{}]", element.id) };
    let labels = |wanted: fn(&Element) -> bool| {
        let labels: Vec<String> =
            page.elements.iter().filter(|element| element.has_id() && wanted(element)).map(label).collect();
        (!labels.is_empty() && (page.view.has_ids() || page.shows_elements())).then(|| one_of(labels))
    };
    let [elements, fields] = [labels(|element| element.role != "RootWebArea"), labels(|element| element.editable)];
    page.actions.schema(elements.as_ref(), fields.as_ref())
}

fn from_json(reply: &Reply, set: ActionSet) -> Result<Vec<Action>, String> {
    #[derive(Deserialize)]
    struct One {
        action: Map<String, Value>,
    }
    #[derive(Deserialize)]
    struct Several {
        actions: Vec<Map<String, Value>>,
    }
    let one = schema::read::<One>(reply).map(|one| vec![one.action]);
    let listed =
        one.or_else(|problem| schema::read::<Several>(reply).map(|several| several.actions).or(Err(problem)))?;
    listed.into_iter().map(|action| from_fields(action, set)).collect()
}

fn from_fields(mut action: Map<String, Value>, set: ActionSet) -> Result<Action, String> {
    if let Some(element) = action.remove("element") {
        let number = |label: &str| label.rsplit('[').next()?.trim_end_matches(']').parse::<u32>().ok();
        action.insert("id".to_owned(), element.as_str().and_then(number).map_or(element, Value::from));
    }
    let kind = action.remove("kind").unwrap_or_default();
    set.call(kind.as_str().ok_or("The action is not complete: it has no `kind`.")?, &action.into())
}
