//! The global planner. Its conversation is its plans and the executor's reports, with only the latest page.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::executor::{Report, Verdict};
use crate::agent::schema::{self, object, one_of, short_text, text};
use crate::agent::{Situation, prompts};
use crate::error::Fault;
use crate::model::{Caller, Prompt, fill};

const MAX_SENTENCE_CHARS: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Phase {
    pub(super) subtask: String,
    pub(super) expected_state: String,
}

/// The answer to a request for a new plan.
pub(super) enum Review {
    Revise { phases: Vec<Phase> },
    Overrule { guidance: String },
}

pub(super) struct Planner {
    max_phases: usize,
    dialogue: String,
    phases_done: usize,
}

#[derive(Deserialize, strum::EnumString)]
#[serde(try_from = "&str")]
#[strum(ascii_case_insensitive)]
enum Ruling {
    Revise,
    Overrule,
}

type Asked<T> = Result<Result<T, String>, Fault>;

impl Planner {
    pub(super) fn new(max_phases: usize) -> Self {
        Self { max_phases, dialogue: String::new(), phases_done: 0 }
    }

    pub(super) async fn plan(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Vec<Phase>> {
        #[derive(Deserialize)]
        struct Plan {
            phases: Vec<Phase>,
        }
        let schema = object([("phases", self.phases_schema(1))]);
        let plan = self.ask::<Plan>(prompts::ASK_PLAN, schema, situation, model).await?;
        Ok(plan.and_then(|plan| self.record(plan.phases)))
    }

    pub(super) fn read(&mut self, phase: usize, report: &Report) {
        self.dialogue += &format!("REPORT ON PHASE {phase} ({}): {}\n", report.verdict, report.report);
        self.phases_done += usize::from(report.verdict == Verdict::Move);
    }

    pub(super) async fn review(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Review> {
        #[derive(Deserialize)]
        struct Answer {
            decision: Ruling,
            phases: Option<Vec<Phase>>,
            guidance: Option<String>,
        }
        let schema = object([
            ("decision", one_of(["revise", "overrule"])),
            ("phases", self.phases_schema(0)),
            ("guidance", short_text(MAX_SENTENCE_CHARS)),
        ]);
        let answer = self.ask::<Answer>(prompts::ASK_REVIEW, schema, situation, model).await?;
        Ok(answer.and_then(|answer| match answer.decision {
            Ruling::Revise => self.record(answer.phases.unwrap_or_default()).map(|phases| Review::Revise { phases }),
            Ruling::Overrule => {
                let guidance = answer.guidance.unwrap_or_default();
                self.dialogue += &format!("YOU OVERRULED THE REQUEST: {guidance}\n");
                Ok(Review::Overrule { guidance })
            }
        }))
    }

    pub(super) async fn collate(&self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<String> {
        #[derive(Deserialize)]
        struct Collation {
            answer: Value,
        }
        let collation =
            self.ask::<Collation>(prompts::ASK_COLLATE, object([("answer", text())]), situation, model).await?;
        Ok(collation.map(|collation| match collation.answer {
            Value::String(answer) => answer,
            Value::Null => String::new(),
            other => other.to_string(),
        }))
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        question: &str,
        schema: Value,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<T> {
        let question = match situation.previous.filter(|_| situation.previous_failed) {
            Some(problem) => format!("PROBLEM: {problem}\n{question}"),
            None => question.to_owned(),
        };
        let user =
            prompts::turn(prompts::PLANNER_TURN, situation, &[("dialogue", &self.dialogue), ("question", &question)]);
        let prompt = Prompt { system: fill(prompts::PLANNER, &[]), user, schema: Some(schema) };
        Ok(schema::read(&model.ask("planner", prompt).await?))
    }

    fn record(&mut self, phases: Vec<Phase>) -> Result<Vec<Phase>, String> {
        if phases.is_empty() || phases.len() > self.max_phases {
            return Err(format!("A plan needs from 1 to {} phases.", self.max_phases));
        }
        self.dialogue += "YOUR PLAN:\n";
        for (phase, number) in phases.iter().zip(self.phases_done + 1..) {
            self.dialogue += &format!("{number}. {} (expected: {})\n", phase.subtask, phase.expected_state);
        }
        Ok(phases)
    }

    fn phases_schema(&self, at_least: usize) -> Value {
        let phase = object(["subtask", "expected_state"].map(|field| (field, short_text(MAX_SENTENCE_CHARS))));
        json!({ "type": "array", "items": phase, "minItems": at_least, "maxItems": self.max_phases })
    }
}
