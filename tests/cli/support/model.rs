//! A scripted stand-in for a model service.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::Server;

pub struct Model {
    server: Server,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub body: Value,
    pub headers: HeaderMap,
}

impl Request {
    pub fn system(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }

    /// Its pictures, in Base64.
    pub fn pictures(&self) -> Vec<String> {
        let png = Regex::new(r"iVBORw0KGgo[\w+/=]+").unwrap();
        png.find_iter(&self.body.to_string()).map(|found| found.as_str().to_owned()).collect()
    }

    pub fn is_trial(&self) -> bool {
        self.body.to_string().contains("Reply with the word OK.")
    }

    /// The last message, which holds the observation.
    pub fn turn(&self) -> &str {
        let content = &self.body["messages"].as_array().unwrap().last().unwrap()["content"];
        content.as_str().or(content[1]["text"].as_str()).unwrap()
    }

    /// Replaces each `<<link 'Next'>>` with the id of the first element that begins so, in either form of text.
    pub fn resolve(&self, text: &str) -> String {
        let id_of = |wanted: &Captures| {
            let (role, name) = wanted[1].split_once(' ').unwrap_or((&wanted[1], ""));
            let role = match role {
                "link" | "option" | "StaticText" => "",
                "heading" => "#",
                role => role,
            };
            let end = if name.len() > 1 && name.ends_with('\'') { r"(?:$| [\[(=|])" } else { "" };
            let compact = regex::escape(format!("{role} {}", name.trim_matches('\'')).trim()) + end;
            let lines =
                [format!(r"(?m)^\t*\[(\d+)\] {}", regex::escape(&wanted[1])), format!(r"(?m)\[(\d+)\] {compact}")];
            let line = Regex::new(
                &lines[usize::from(!self.turn().contains("] RootWebArea") && !self.turn().contains("dialog '"))],
            )
            .unwrap();
            line.captures(self.turn()).map_or("99999".to_owned(), |found| found[1].to_owned())
        };
        Regex::new("<<(.*?)>>").unwrap().replace_all(text, id_of).into_owned()
    }
}

impl Model {
    /// The trial calls before a run succeed, and are not among its requests.
    pub fn answering(answer: impl FnMut(&Request) -> Response + Send + 'static) -> Self {
        Self::start(answer, true)
    }

    /// Also answers the trial calls.
    pub fn answering_all(answer: impl FnMut(&Request) -> Response + Send + 'static) -> Self {
        Self::start(answer, false)
    }

    fn start(answer: impl FnMut(&Request) -> Response + Send + 'static, passes_trials: bool) -> Self {
        let (requests, answer) = (Arc::<Mutex<Vec<Request>>>::default(), Arc::new(Mutex::new(answer)));
        let log = Arc::clone(&requests);
        let complete = async move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| {
            let request = Request { path: uri.to_string(), body, headers };
            if passes_trials && request.is_trial() {
                let usage =
                    json!({ "prompt_tokens": 0, "completion_tokens": 0, "input_tokens": 0, "output_tokens": 0 });
                return Json(json!({ "choices": [{ "message": {} }], "content": [], "usage": usage })).into_response();
            }
            log.lock().unwrap().push(request.clone());
            answer.lock().unwrap()(&request)
        };
        Self { server: Server::start(Router::new().fallback(post(complete))), requests }
    }

    /// Gives these replies in turn. Asked for one more, it refuses, which stops the run.
    pub fn replying(replies: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut replies: VecDeque<String> = replies.into_iter().map(|text| text.to_string()).collect();
        Self::answering(move |request| match replies.pop_front() {
            Some(text) => reply(request.resolve(&text)),
            None => (StatusCode::UNAUTHORIZED, "the script has ended").into_response(),
        })
    }

    /// Takes these actions in turn.
    pub fn acting(actions: &[&str]) -> Self {
        Self::replying(actions.iter().map(|action| format!("I will act. ```{action}```")))
    }

    /// Thinks for so many seconds before each, and then stops at once.
    pub fn acting_slowly(seconds: u64, actions: &[&str]) -> Self {
        let mut actions: VecDeque<String> = actions.iter().map(|action| format!("```{action}```")).collect();
        Self::answering(move |request| {
            let Some(action) = actions.pop_front() else { return reply("```stop [done]```") };
            tokio::task::block_in_place(|| std::thread::sleep(std::time::Duration::from_secs(seconds)));
            reply(request.resolve(&action))
        })
    }

    pub fn origin(&self) -> &str {
        &self.server.url
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.server.url)
    }

    pub fn flags(&self) -> String {
        format!("--base-url {} --model scripted", self.url())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Without the trial calls.
    pub fn episode_requests(&self) -> Vec<Request> {
        self.requests().into_iter().filter(|request| !request.is_trial()).collect()
    }

    pub fn turns(&self) -> Vec<String> {
        self.requests().iter().map(|request| request.turn().to_owned()).collect()
    }
}

/// A completion that counts 100 prompt tokens and 10 of its own.
pub fn reply(content: impl Into<Value>) -> Response {
    let choice = json!({ "message": { "role": "assistant", "content": content.into() }, "finish_reason": "stop" });
    Json(
        json!({ "choices": [choice], "usage": { "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 } }),
    )
    .into_response()
}
