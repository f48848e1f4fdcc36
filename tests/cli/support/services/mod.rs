//! Stand-ins for the makers' model services. Each refuses what its service does, in the service's own words.

mod anthropic;
mod deepseek;
mod gemini;
mod openai;

use std::io::Write;
use std::process::{Command, Stdio};

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::{Model, Request, project_file};

pub const KEY: &str = "key-of-the-test";
/// The only model that each service has.
const MODEL: &str = "mine";
/// What every reasoning model here spends before it writes: more than the usual limits on a reply.
pub const REASONING: u64 = 1500;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Service {
    /// One of OpenAI's reasoning models.
    OpenAi,
    /// The same at the address of an Azure deployment.
    Azure,
    /// One of Anthropic's newest models.
    Anthropic,
    Haiku,
    Gemini,
    /// Only for its rule about tool calls, so it is not among [`Self::ALL`].
    DeepSeek,
}

/// What the script has a model say.
#[derive(Clone)]
pub enum Said {
    Text(String),
    /// A tool's name and arguments.
    Call(&'static str, Value),
    /// One step with the service's own computer tool, in its own form.
    Computer(Value),
}

/// A status and the body of an error.
type Refusal = (StatusCode, Value);

impl Service {
    pub const ALL: [Self; 5] = [Self::OpenAi, Self::Azure, Self::Anthropic, Self::Haiku, Self::Gemini];

    /// `script` is asked for every reply but those to trial calls.
    pub fn start(self, mut script: impl FnMut(&Request) -> Said + Send + 'static) -> Model {
        let mut is_rate_limited = self == Self::Gemini;
        Model::answering_all(move |request| {
            let said = || if request.is_trial() { Said::Text("OK".to_owned()) } else { script(request) };
            let answer = match self {
                _ if std::mem::take(&mut is_rate_limited) => Err(gemini::rate_limit("PerMinute")),
                Self::OpenAi | Self::Azure => openai::answer(self, request, said),
                Self::Anthropic | Self::Haiku => anthropic::answer(self, request, said),
                Self::Gemini => gemini::answer(request, said),
                Self::DeepSeek => deepseek::answer(request, said),
            };
            answer.map(Json).map_err(|(status, error)| (status, Json(error))).into_response()
        })
    }

    /// Says these things in turn.
    pub fn saying(self, script: impl IntoIterator<Item = Said>) -> Model {
        let mut script = Vec::from_iter(script).into_iter();
        self.start(move |_| script.next().expect("the script goes on"))
    }

    /// The `[model]` table that reaches it, open for more keys.
    pub fn config(self, model: &Model) -> String {
        let (path, api) = match self {
            Self::OpenAi | Self::DeepSeek => ("/v1", "openai"),
            Self::Azure => ("/openai/deployments/mine?api-version=2025-04-01-preview", "openai"),
            Self::Anthropic | Self::Haiku => ("/v1", "anthropic"),
            Self::Gemini => ("/v1beta/openai/", "openai"),
        };
        format!(
            "[model]\nname = '{MODEL}'\napi = '{api}'\napi_key_env = 'KEY'\nbase_url = '{}{path}'\n",
            model.origin()
        )
    }
}

pub fn daily_quota_of_gemini() -> axum::response::Response {
    let (status, error) = gemini::rate_limit("PerDay");
    (status, Json(error)).into_response()
}

/// Fails unless each request fits the types of its maker's SDK.
pub fn check_against_sdks(requests: &[Request]) {
    let mut python = Command::new(std::env::var("COACT_PYTHON").expect("COACT_PYTHON is set"));
    let mut check = python.arg(project_file("tests/sdk_types.py")).stdin(Stdio::piped()).spawn().unwrap();
    let listed: Value = requests.iter().map(|request| json!({ "path": request.path, "body": request.body })).collect();
    let given = json!({ "requests": listed, "default_models": ["gpt-6-luna", "claude-haiku-4-5"] });
    check.stdin.take().unwrap().write_all(given.to_string().as_bytes()).unwrap();
    assert!(check.wait().unwrap().success() && !requests.is_empty());
}

fn has_header(request: &Request, name: &str, value: &str) -> bool {
    request.headers.get(name).is_some_and(|sent| sent == value)
}

/// The first field of a request that is not among `known`, which are separated by spaces.
fn unknown_field<'a>(body: &'a Value, known: &str) -> Option<&'a str> {
    body.as_object()?.keys().map(String::as_str).find(|field| known.split(' ').all(|known| known != *field))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Every object in a request that has this key.
fn objects_with<'a>(value: &'a Value, key: &str) -> Vec<&'a Value> {
    let own = value.get(key).map(|_| value);
    let inner: Vec<&Value> = value.as_object().map_or(items(value).collect(), |fields| fields.values().collect());
    own.into_iter().chain(inner.into_iter().flat_map(|inner| objects_with(inner, key))).collect()
}

fn is_png(base64: &Value) -> bool {
    base64.as_str().is_some_and(|text| text.trim_start_matches("data:image/png;base64,").starts_with("iVBORw0KGgo"))
}

/// A chat completion, for all that speak that API.
fn completion(said: Option<Said>, usage: Value, signature: Option<Value>) -> Value {
    let call = |name: &str, arguments: Value| {
        let mut call = json!({ "id": "call_1", "type": "function", "function": { "name": name, "arguments": arguments.to_string() } });
        signature.into_iter().for_each(|signature| call["extra_content"] = signature);
        (json!({ "role": "assistant", "content": null, "tool_calls": [call] }), "tool_calls")
    };
    let (message, reason) = match said {
        None => (json!({ "role": "assistant", "content": "" }), "length"),
        Some(Said::Text(text)) => (json!({ "role": "assistant", "content": text }), "stop"),
        Some(Said::Call(name, arguments)) => call(name, arguments),
        Some(Said::Computer(arguments)) => call("computer_use", arguments),
    };
    json!({ "choices": [{ "index": 0, "message": message, "finish_reason": reason }], "usage": usage })
}
