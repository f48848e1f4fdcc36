//! What a model is asked, whatever the API.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use coact_base::files::sha256;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::config::Format;
use super::reply::{Reply, ToolCall, count_tokens};

/// About what services charge for a picture of the window: Anthropic counts a token for 750 pixels.
pub const PICTURE_TOKENS: u64 = 1230;

/// Who asks a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    React,
    Planner,
    Executor,
    Judge,
    Computer,
    /// An agent in a program of its own.
    Program,
}

/// Standing instructions, one turn, and the rounds of tool calls that have followed it.
#[derive(Clone, Default)]
pub struct Prompt {
    pub system: String,
    pub user: String,
    pub picture: Option<Picture>,
    /// The JSON schema of the reply, which only [`Format::Json`] enforces.
    pub schema: Option<Value>,
    pub tools: Vec<Tool>,
    /// Also offers the service's own tool for using a computer.
    pub has_computer: bool,
    pub rounds: Vec<Round>,
}

#[derive(Clone, Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// The JSON schema of its arguments.
    pub parameters: Value,
}

/// A reply, with the result of each of its calls.
#[derive(Clone)]
pub struct Round {
    pub reply: Reply,
    pub results: Vec<ToolResult>,
}

#[derive(Clone, Default)]
pub struct ToolResult {
    pub text: String,
    pub failed: bool,
    pub picture: Option<Picture>,
}

/// A request is keyed by what its picture shows and not by its pixels, so it replays although a caret blinks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Picture {
    shows: String,
    #[serde(skip)]
    file: Arc<Vec<u8>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    pub role: String,
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) picture: Option<Picture>,
    /// The pictures that come with the task.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) given: Vec<Picture>,
    /// The call whose result it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) answers: Option<ToolCall>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) failed: bool,
    /// Of an earlier reply.
    #[serde(skip)]
    pub(crate) native: Value,
}

#[derive(Serialize)]
pub(crate) struct Request {
    pub(crate) messages: Vec<Message>,
    pub(crate) schema: Option<Value>,
    pub(crate) tools: Vec<Tool>,
    pub(crate) has_computer: bool,
}

impl Picture {
    /// Of a PNG or JPEG file. `description` is any text that differs when the page does.
    pub fn new(file: Arc<Vec<u8>>, description: &str) -> Self {
        Self { shows: sha256(description)[..16].to_owned(), file }
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(self.file.as_slice())
    }

    pub fn media_type(&self) -> &'static str {
        if self.file.starts_with(b"\xff\xd8") { "image/jpeg" } else { "image/png" }
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type(), self.base64())
    }

    /// What tells a task's picture at this place, from 0, from the page's.
    pub fn label(place: usize) -> String {
        format!("Picture {} of the task:", place + 1)
    }

    /// The width and the height, from the header of a PNG file.
    pub(crate) fn size(&self) -> Option<[u32; 2]> {
        let side = |at: usize| Some(u32::from_be_bytes(*self.file.get(at..)?.first_chunk()?));
        Some([side(16)?, side(20)?])
    }
}

impl Message {
    /// Its content in an API's own parts, with `shown` for its picture. Plain text if it has no picture at all.
    pub(crate) fn content_with(
        &self,
        shown: Option<&Picture>,
        text_type: &str,
        image: impl Fn(&Picture) -> Value,
    ) -> Value {
        if shown.is_none() && self.given.is_empty() {
            return json!(self.content);
        }
        let text = |text: &str| json!({ "type": text_type, "text": text });
        let given =
            self.given.iter().enumerate().flat_map(|(place, picture)| [text(&Picture::label(place)), image(picture)]);
        let label = shown.filter(|_| !self.given.is_empty()).map(|_| text("The page:"));
        given.chain(label).chain(shown.map(&image)).chain([text(&self.content)]).collect()
    }
}

impl Request {
    pub(crate) fn new(prompt: Prompt, given: Vec<Picture>, format: Format) -> Self {
        let message = |role: &str, content| Message { role: role.to_owned(), content, ..Message::default() };
        let turn = Message { picture: prompt.picture, given, ..message("user", prompt.user) };
        let mut messages = vec![message("system", prompt.system), turn];
        for Round { reply, results } in prompt.rounds {
            messages.push(Message { native: reply.native, ..message("assistant", reply.text) });
            for (call, ToolResult { text, failed, picture }) in reply.calls.into_iter().zip(results) {
                messages.push(Message { answers: Some(call), failed, picture, ..message("tool", text) });
            }
        }
        let schema = prompt.schema.filter(|_| format == Format::Json);
        Self { messages, schema, tools: prompt.tools, has_computer: prompt.has_computer }
    }

    /// A hash of the very pixels of its pages' pictures, if it has any.
    pub(crate) fn pixels(&self) -> Option<String> {
        let each = self.messages.iter().flat_map(|message| &message.picture).map(|picture| sha256(&*picture.file));
        each.reduce(|earlier, next| sha256(earlier + &next))
    }

    pub(crate) fn has_tools(&self) -> bool {
        self.has_computer || !self.tools.is_empty()
    }

    /// For a server that counts none.
    pub(crate) fn estimated_tokens(&self) -> u64 {
        let of_message = |message: &Message| {
            count_tokens(&message.content)
                + PICTURE_TOKENS * message.picture.iter().chain(&message.given).count() as u64
        };
        let of_tool = |tool: &Tool| count_tokens(&json!(tool).to_string());
        self.messages.iter().map(of_message).chain(self.tools.iter().map(of_tool)).sum()
    }
}
