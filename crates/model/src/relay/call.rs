//! One request of a program: what it asks for, and what is sent on for it.

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, Uri};
use serde_json::{Value, json};

use super::reading::{self, Form};
use super::recorded::kept;
use crate::config::{Api, REASONING_TOKENS};
use crate::provider::Provider;
use crate::reply::Usage;
use crate::request::Request;

/// The others concern the program's connection to us, or its key.
const PASSED_HEADERS: [&str; 4] = ["content-type", "accept", "anthropic-beta", "openai-beta"];
const LIMITS: [&str; 4] =
    ["/max_tokens", "/max_completion_tokens", "/max_output_tokens", "/generationConfig/maxOutputTokens"];
const MAX_NAME_CHARS: usize = 200;

pub(super) struct Call {
    pub(super) method: Method,
    /// Whose API it is.
    pub(super) maker: Provider,
    /// Below that API's address.
    pub(super) path: String,
    pub(super) query: Vec<(String, String)>,
    pub(super) headers: HeaderMap,
    pub(super) body: Bytes,
    /// That of its answer, if it is paid for.
    pub(super) form: Option<Form>,
    pub(super) model: Option<String>,
    /// As it is recorded.
    pub(super) request: Request,
    /// All of it that can change its answer.
    pub(super) asked: Value,
    /// Its limit on the reply, or a usual one.
    max_tokens: u64,
    /// The body with which the answer has the count of its tokens, if the program's own would not.
    pub(super) counting_body: Option<Bytes>,
}

impl Call {
    /// Nothing for a request that could cost money uncounted.
    pub(super) fn new(
        method: Method,
        uri: &Uri,
        headers: &HeaderMap,
        body: Bytes,
        hide: &dyn Fn(&str) -> String,
    ) -> Option<Self> {
        let parts: Vec<&str> = uri.path().split('/').skip(1).collect();
        // No part may lead to another address.
        if !parts.iter().all(|part| part.starts_with(|c: char| c.is_ascii_alphanumeric()) && !part.contains('\\')) {
            return None;
        }
        let fields: Value = serde_json::from_slice(&body).unwrap_or_default();
        let mut model = fields["model"].as_str();
        let reply = |api| Some(Form::Reply(api));
        let (maker, form) = match (method.as_str(), &parts[..]) {
            ("POST", ["v1", "chat", "completions"]) => (Provider::OpenAi, reply(Api::OpenAi)),
            ("POST", ["v1", "responses"] | ["v1", "responses", "compact"]) => (Provider::OpenAi, reply(Api::Responses)),
            ("POST", ["v1", "embeddings"]) => (Provider::OpenAi, Some(Form::Embedding)),
            ("POST", ["v1", "responses", "input_tokens"] | ["v1", "responses", _, "cancel"])
            | ("GET" | "DELETE", ["v1", "responses", _, ..]) => (Provider::OpenAi, None),
            ("POST", ["v1", "messages"]) => (Provider::Anthropic, reply(Api::Anthropic)),
            ("POST", ["v1", "messages", "count_tokens"]) => (Provider::Anthropic, None),
            ("GET", ["v1", "models", ..]) if headers.contains_key("anthropic-version") => (Provider::Anthropic, None),
            ("GET", ["v1", "models", ..]) if !headers.contains_key("x-goog-api-key") => (Provider::OpenAi, None),
            ("GET", [_, "models", ..]) => (Provider::Gemini, None),
            ("POST", [_, "models", last]) => {
                let (name, action) = last.split_once(':')?;
                model = Some(name);
                match action {
                    "generateContent" | "streamGenerateContent" => (Provider::Gemini, Some(Form::Gemini)),
                    "embedContent" | "batchEmbedContents" => (Provider::Gemini, Some(Form::Embedding)),
                    "countTokens" => (Provider::Gemini, None),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let passed =
            PASSED_HEADERS.into_iter().filter_map(|name| Some((name.parse().ok()?, headers.get(name)?.clone())));
        let query = Vec::from_iter(query(uri).filter(|(name, _)| name != "key"));
        let betas = ["anthropic-beta", "openai-beta"].map(|name| headers.get(name)?.to_str().ok());
        let sent = if fields.is_null() { json!(String::from_utf8_lossy(&body)) } else { fields.clone() };
        Some(Self {
            asked: kept(json!({ "to": [method.as_str(), uri.path(), query, betas], "body": sent }), hide),
            method,
            maker,
            path: parts[usize::from(maker != Provider::Gemini)..].join("/"),
            query,
            headers: passed.collect(),
            body,
            form,
            model: model.map(|name| name.chars().take(MAX_NAME_CHARS).collect()),
            request: reading::request(&fields, hide),
            max_tokens: LIMITS.iter().find_map(|at| fields.pointer(at)?.as_u64()).unwrap_or(REASONING_TOKENS.into()),
            counting_body: counting_body(form, fields).map(|fields| fields.to_string().into()),
        })
    }

    pub(super) fn usage_at_most(&self) -> Usage {
        Usage::new(self.request.estimated_tokens(), self.max_tokens)
    }

    /// Some lines of its answer, without the count of tokens that a stream has only because we asked for it.
    pub(super) fn as_asked(&self, lines: String) -> String {
        let is_count = |line: &&str| {
            reading::event(line).is_some_and(|event| event["choices"] == json!([]) && event["usage"].is_object())
        };
        if self.counting_body.is_none() {
            lines
        } else {
            lines.split_inclusive('\n').filter(|line| !is_count(line)).collect()
        }
    }
}

pub(super) fn query(uri: &Uri) -> impl Iterator<Item = (String, String)> {
    url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned()
}

fn counting_body(form: Option<Form>, mut fields: Value) -> Option<Value> {
    match form? {
        Form::Reply(Api::OpenAi) if fields["stream"] == true && fields["stream_options"]["include_usage"] != true => {
            let mut options = fields["stream_options"].as_object().cloned().unwrap_or_default();
            options.insert("include_usage".to_owned(), true.into());
            fields["stream_options"] = options.into();
        }
        // Its cost would be known only if the program came back for it. One that polls finds it done at once.
        Form::Reply(Api::Responses) if fields["background"] == true => fields["background"] = false.into(),
        _ => return None,
    }
    Some(fields)
}
