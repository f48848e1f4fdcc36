//! The global planner. Its conversation is its briefing, its plans and the executor's reports, with the latest page.

use coact_base::error::Fault;
use coact_base::files::plain;
use coact_model::{Caller, Prompt, Role, Template};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::agent::contract::{Asked, Setback, Situation};
use crate::agent::prompts;
use crate::agent::schema::{self, any_as_text, object, one_of, short_text, text};

pub(super) const MAX_SENTENCE_CHARS: usize = 200;

pub(super) struct Planner {
    instructions: String,
    lines: String,
}

/// How it is asked for the final answer.
pub(super) struct Collation {
    pub(super) turn: Prompt,
    /// It writes a summary first.
    pub(super) sums_up: bool,
}

/// Its reply to a request for a new plan.
#[derive(Deserialize)]
#[serde(try_from = "Written<T>")]
pub(super) enum Ruling<T> {
    Revise { phases: Option<Vec<T>>, guidance: String },
    Overrule { guidance: String },
    Answer(Option<String>),
}

#[derive(Deserialize)]
struct Written<T> {
    decision: Option<String>,
    #[serde(alias = "steps", alias = "plan")]
    phases: Option<Vec<T>>,
    #[serde(default, deserialize_with = "any_as_text")]
    guidance: String,
    answer: Option<Value>,
}

/// How a planner is asked for its plans.
pub(super) struct Questions {
    pub(super) plan: Template,
    pub(super) review: Template,
    /// Otherwise the planner only decides on a request, and is then asked for a plan anew.
    pub(super) review_holds_plan: bool,
    /// Otherwise a planner that ends the work is then asked to collate.
    pub(super) review_holds_answer: bool,
}

impl<T> TryFrom<Written<T>> for Ruling<T> {
    type Error = &'static str;

    fn try_from(Written { decision, phases, guidance, answer }: Written<T>) -> Result<Self, Self::Error> {
        let has_plan = phases.as_ref().is_some_and(|phases| !phases.is_empty() || answer.is_none());
        let implied = if has_plan { Some("revise") } else { answer.as_ref().map(|_| "answer") };
        match decision.as_deref().or(implied).unwrap_or_default().trim().to_lowercase().as_str() {
            "revise" => Ok(Self::Revise { phases, guidance }),
            "overrule" => Ok(Self::Overrule { guidance }),
            "answer" => Ok(Self::Answer(answer.as_ref().map(plain))),
            _ => Err("`decision` must be revise, overrule or answer"),
        }
    }
}

/// A line on what was wrong with its last reply, if anything was.
pub(super) fn complaint(situation: &Situation<'_>) -> String {
    situation.problem.map(|problem| format!("YOUR LAST REPLY WAS REFUSED: {problem}\n")).unwrap_or_default()
}

impl Planner {
    pub(super) fn new(instructions: String, briefing: &str) -> Self {
        Self { instructions, lines: briefing.to_owned() }
    }

    pub(super) fn note(&mut self, line: impl AsRef<str>) {
        self.lines.extend([line.as_ref(), "\n"]);
    }

    /// Asks for a list of phases or steps, in the field `list`.
    pub(super) async fn plan<T: DeserializeOwned>(
        &self,
        question: Template,
        list: (&str, Value),
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Vec<T>> {
        #[derive(Deserialize)]
        struct Answer<T> {
            #[serde(alias = "steps", alias = "plan")]
            phases: Vec<T>,
        }
        Ok(self
            .ask::<Answer<T>>(self.turn(model.text(question), situation, model)?, object([list]), model)
            .await?
            .phases)
    }

    /// Puts the executor's request for a new plan to it.
    pub(super) async fn review<T: DeserializeOwned>(
        &self,
        questions: &Questions,
        list: (&str, Value),
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Ruling<T>> {
        let fields = [
            Some(("decision", one_of(["revise", "overrule", "answer"]))),
            questions.review_holds_plan.then_some(list),
            Some(("guidance", short_text(MAX_SENTENCE_CHARS))),
            questions.review_holds_answer.then(|| ("answer", text())),
        ];
        let turn = self.turn(model.text(questions.review), situation, model)?;
        self.ask(turn, object(fields.into_iter().flatten()), model).await
    }

    pub(super) async fn collate(
        &self,
        Collation { turn, sums_up }: Collation,
        model: &mut Caller<'_>,
    ) -> Asked<String> {
        #[derive(Deserialize)]
        struct Answer {
            answer: Value,
        }
        let fields = sums_up.then_some("summary").into_iter().chain(["answer"]).map(|field| (field, text()));
        Ok(plain(&self.ask::<Answer>(turn, object(fields), model).await?.answer))
    }

    /// The page, the dialogue so far, and a question.
    pub(super) fn turn(&self, question: &str, situation: &Situation<'_>, model: &Caller<'_>) -> Result<Prompt, Fault> {
        let question = complaint(situation) + question;
        let slots = [("dialogue", &*self.lines), ("question", &question)];
        let user = prompts::turn(prompts::PLANNER_TURN, situation, &slots, model)?;
        Ok(Prompt { user, picture: prompts::picture(situation.page), ..Prompt::default() })
    }

    async fn ask<T: DeserializeOwned>(&self, turn: Prompt, schema: Value, model: &mut Caller<'_>) -> Asked<T> {
        let prompt = Prompt { system: self.instructions.clone(), schema: Some(schema), ..turn };
        schema::read(&model.ask(Role::Planner, prompt).await?).map_err(Setback::Unreadable)
    }
}
