//! Each API's form of a request and its answer.

mod anthropic;
mod chat;
mod finish;
mod parts;
mod responses;
mod schema;

pub use chat::{GRID_SIZE, GRID_TOOL};
pub(crate) use parts::items;
pub use responses::OPENAI_COMPUTER_CALL;
use serde_json::Value;

use super::adjustments::Adjustments;
use super::config::{Api, ModelConfig, Setting};
use super::reply::{Reply, Usage, count_tokens};
use super::request::Request;

impl Api {
    pub(super) fn path(self) -> &'static str {
        match self {
            Self::OpenAi => "chat/completions",
            Self::Responses => "responses",
            Self::Anthropic => "messages",
        }
    }

    pub(super) fn body(
        self,
        config: &ModelConfig,
        adjustments: &Adjustments,
        request: &Request,
        max_tokens: u32,
    ) -> Value {
        let effort = config.reasoning_effort.as_deref().filter(|_| adjustments.sends(Setting::ReasoningEffort));
        let asked = parts::Asked { request, adjustments, effort, max_tokens };
        let mut body = match self {
            Self::OpenAi => chat::body(&asked),
            Self::Responses => responses::body(&asked),
            Self::Anthropic => anthropic::body(&asked),
        };
        body["model"] = config.name.clone().into();
        for (setting, value) in [(Setting::Temperature, config.temperature), (Setting::TopP, config.top_p)] {
            if let Some(value) = value.filter(|_| adjustments.sends(setting)) {
                body[setting.to_string()] = value.into();
            }
        }
        for (field, value) in &config.extra {
            body[field] = value.clone();
        }
        body
    }

    /// Nothing if `answer` is no reply at all.
    pub(super) fn reply(self, answer: &Value, request: &Request) -> Option<Reply> {
        let (mut reply, counted) = match self {
            Self::OpenAi => chat::read(answer),
            Self::Responses => responses::read(answer),
            Self::Anthropic => anthropic::read(answer),
        }?;
        let written = || {
            let of_calls = reply.calls.iter().map(|call| count_tokens(&call.arguments.to_string()));
            count_tokens(&reply.text) + count_tokens(&reply.reasoning) + of_calls.sum::<u64>()
        };
        reply.usage = Usage {
            prompt_tokens: counted.prompt.unwrap_or_else(|| request.estimated_tokens()),
            completion_tokens: counted.completion.unwrap_or_else(written),
            ..reply.usage
        };
        reply.has_reasoned |= !reply.reasoning.is_empty() || reply.text.contains("<think>");
        if !request.has_computer {
            reply.native.take();
        }
        // What comes with a refusal may be half an action.
        Some(
            reply
                .refusal
                .as_deref()
                .map(|reason| Reply { usage: reply.usage, ..Reply::refused(reason) })
                .unwrap_or(reply),
        )
    }
}
