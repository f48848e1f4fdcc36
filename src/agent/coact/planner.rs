//! The global planner. Its conversation is its briefing, its plans and the executor's reports, with the latest page.

use coact_base::error::Fault;
use coact_base::files::plain;
use coact_model::{Caller, Prompt, Role, Template};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::agent::contract::{Asked, Setback, Situation};
use crate::agent::event::Reviewed;
use crate::agent::prompts;
use crate::agent::schema::{self, object, one_of, short_text, text};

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

#[derive(Deserialize, strum::EnumString)]
#[serde(try_from = "&str")]
#[strum(ascii_case_insensitive)]
enum Ruling {
    Revise,
    Overrule,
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
            #[serde(alias = "steps")]
            phases: Vec<T>,
        }
        Ok(self.ask::<Answer<T>>(self.turn(question, situation, model)?, object([list]), model).await?.phases)
    }

    /// Its answer to a request for a new plan, with any plan that it gives.
    pub(super) async fn review<T: DeserializeOwned>(
        &mut self,
        question: Template,
        list: Option<(&str, Value)>,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<(Reviewed, Vec<T>)> {
        #[derive(Deserialize)]
        struct Answer<T> {
            decision: Ruling,
            #[serde(alias = "steps")]
            phases: Option<Vec<T>>,
            guidance: Option<String>,
        }
        let [decision, guidance] =
            [("decision", one_of(["revise", "overrule"])), ("guidance", short_text(MAX_SENTENCE_CHARS))];
        let schema = object([Some(decision), list, Some(guidance)].into_iter().flatten());
        let answer = self.ask::<Answer<T>>(self.turn(question, situation, model)?, schema, model).await?;
        let reviewed = match answer.decision {
            Ruling::Revise => Reviewed::Revise,
            Ruling::Overrule => {
                let guidance = answer.guidance.unwrap_or_default();
                self.note(format!("YOU OVERRULED THE REQUEST: {guidance}"));
                Reviewed::Overrule { guidance }
            }
        };
        Ok((reviewed, answer.phases.unwrap_or_default()))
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
    pub(super) fn turn(
        &self,
        question: Template,
        situation: &Situation<'_>,
        model: &Caller<'_>,
    ) -> Result<Prompt, Fault> {
        let question = situation.problem() + model.text(question);
        let slots = [("dialogue", &*self.lines), ("question", &question)];
        let user = prompts::turn(prompts::PLANNER_TURN, situation, &slots, model)?;
        Ok(Prompt { user, picture: prompts::picture(situation.page), ..Prompt::default() })
    }

    async fn ask<T: DeserializeOwned>(&self, turn: Prompt, schema: Value, model: &mut Caller<'_>) -> Asked<T> {
        let prompt = Prompt { system: self.instructions.clone(), schema: Some(schema), ..turn };
        schema::read(&model.ask(Role::Planner, prompt).await?).map_err(Setback::Unreadable)
    }
}
