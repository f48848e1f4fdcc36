//! One episode's calls to its models.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;

use coact_base::error::Fault;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::config::Format;
use super::model::Model;
use super::prompts::{Prompts, Template, fill};
use super::replies::{Replies, digest};
use super::reply::Reply;
use super::request::{Message, Picture, Prompt, Request, Role};

/// Keys each request by its model, its content and its occurrence in the episode. So agents on the same task and
/// trial get the same reply to the same request, and an agent that meets a page again gets a fresh one.
pub struct Caller<'a> {
    models: BTreeMap<Role, &'a Model>,
    replies: &'a Replies,
    prompts: &'a Prompts,
    /// The task and the trial.
    scope: String,
    occurrences: HashMap<String, u32>,
    exchanges: Vec<Exchange>,
    unanswered: Option<Vec<Message>>,
    given: Vec<Picture>,
    /// Present if it may have another run's replies: that run's exchanges in this episode that it has not had yet.
    earlier: Option<Vec<Exchange>>,
}

/// A request and its reply, for the trace.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exchange {
    pub role: Role,
    /// The name by which its model was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub key: String,
    pub messages: Vec<Message>,
    pub reply: Reply,
    /// In US dollars, if the prices are known.
    #[serde(default)]
    pub cost: Option<f64>,
    /// Another episode, or an earlier attempt, had already paid for the reply.
    pub shared: bool,
    /// The reply is that of the run that this one reuses.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pixels: Option<String>,
}

impl<'a> Caller<'a> {
    pub fn new(
        models: BTreeMap<Role, &'a Model>,
        replies: &'a Replies,
        prompts: &'a Prompts,
        task_id: &impl Display,
        trial: u32,
    ) -> Self {
        Self {
            models,
            replies,
            prompts,
            scope: format!("{task_id}-{trial}"),
            occurrences: HashMap::new(),
            exchanges: Vec::new(),
            unanswered: None,
            given: Vec::new(),
            earlier: None,
        }
    }

    /// Lets it have the replies of the run that is replayed or reused. `earlier` are that run's in this episode.
    pub fn after(self, earlier: Option<Vec<Exchange>>) -> Self {
        Self { earlier, ..self }
    }

    /// Adds the task's pictures to every request from now on.
    pub fn show(&mut self, given: Vec<Picture>) {
        self.given = given;
    }

    pub fn text(&self, template: Template) -> &'a str {
        self.prompts.text(template)
    }

    pub fn fill(&self, template: Template, slots: &[(&str, &str)]) -> Result<String, Fault> {
        Ok(fill(self.text(template), slots).map_err(|e| e.about(&format!("the prompt {}", template.name)))?)
    }

    pub fn format(&self, role: Role) -> Format {
        self.models.get(&role).map_or(Format::Text, |model| model.config.format)
    }

    pub async fn ask(&mut self, role: Role, prompt: Prompt) -> Result<Reply, Fault> {
        let model = *self.models.get(&role).ok_or_else(|| Fault::Model("none is configured".to_owned()))?;
        let request = Request::new(prompt, self.given.clone(), model.config.format);
        let asked = json!({ "model": model.config.spec(), "request": request });
        let content = digest(&asked);
        let occurrence = *self.occurrences.entry(content.clone()).and_modify(|count| *count += 1).or_insert(1);
        let key = format!("{}/{content}-{occurrence}", self.scope);
        let recorded = (self.replies.is_replay() || model.may_reuse())
            .then(|| self.recorded(asked, &request, occurrence))
            .flatten();
        let offered = recorded.as_ref().filter(|_| !self.replies.is_replay()).map(|reply| reply.text.clone());
        let answered = self.replies.get_or(&key, recorded, model.complete(&request)).await;
        let (reply, shared) = answered.inspect_err(|_| self.unanswered = Some(request.messages.clone()))?;
        let pixels = request.pixels();
        let (cost, model, messages) = (model.config.cost(reply.usage), model.config.name.clone(), request.messages);
        let reused = offered.is_some_and(|text| text == reply.text);
        self.exchanges.push(Exchange {
            role,
            model,
            key,
            messages,
            reply: reply.clone(),
            cost,
            shared,
            reused,
            pixels,
        });
        Ok(reply)
    }

    /// The other run's reply to the same request.
    fn recorded(&mut self, mut asked: Value, request: &Request, occurrence: u32) -> Option<Reply> {
        let (replies, earlier) = (self.replies, self.earlier.as_mut()?);
        let exact = format!("{}/{}-{occurrence}", self.scope, replies.recorded_digest(&asked));
        // With the words that it had then, a request has the name that it had, unless more than its words differ.
        let mut is_alike = |other: &Exchange| {
            replies.sameness.holds_for(&other.messages, &request.messages) && {
                for (place, (then, now)) in other.messages.iter().zip(&request.messages).enumerate() {
                    asked["request"]["messages"][place] =
                        json!(Message { content: then.content.clone(), ..now.clone() });
                }
                other.key.contains(&replies.recorded_digest(&asked))
            }
        };
        let place =
            earlier.iter().position(|other| other.key == exact).or_else(|| earlier.iter().position(&mut is_alike));
        let (key, pixels) = place.map(|place| earlier.remove(place)).map_or((exact, None), |own| (own.key, own.pixels));
        // A replay may be on a machine with other fonts. A gate must notice a page that only looks otherwise.
        replies.recorded(&key).filter(|_| replies.is_replay() || pixels == request.pixels())
    }

    /// How many requests it has made.
    pub fn calls(&self) -> u32 {
        self.occurrences.values().sum()
    }

    /// Adds calls that the agent has made by itself.
    pub fn adopt(&mut self, exchanges: Vec<Exchange>) {
        self.exchanges.extend(exchanges);
    }

    /// The request that met a fault.
    pub fn unanswered(&self) -> Option<&[Message]> {
        self.unanswered.as_deref()
    }

    /// Drops the last `count` replies from the run's store, though not from the trace.
    pub fn forget_last(&self, count: usize) {
        self.exchanges.iter().rev().take(count).for_each(|exchange| self.replies.forget(&exchange.key));
    }

    /// The exchanges since the last time that they were taken.
    pub fn take_exchanges(&mut self) -> Vec<Exchange> {
        std::mem::take(&mut self.exchanges)
    }
}
