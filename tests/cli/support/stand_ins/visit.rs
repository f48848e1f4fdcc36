//! A request to a stand-in, what the stand-in remembers, and its kinds of answer.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};

use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use regex::Regex;

/// Each form's protection against forgery, under the name that its site gives it.
pub const FORM_TOKEN: &str = "a-token-from-the-form";

pub struct Visit {
    pub head: Parts,
    pub body: String,
}

#[derive(Default)]
pub struct State {
    pub addresses: BTreeMap<&'static str, String>,
    pub is_as_shipped: bool,
    pub served: Vec<String>,
    pub missed: Vec<String>,
    pub logins: usize,
    pub sessions: Vec<String>,
    /// What the site keeps for its account, or under a session's id for that session.
    pub kept: BTreeMap<String, String>,
    pub posts: usize,
}

impl State {
    pub fn reset(&mut self) {
        (self.is_as_shipped, self.sessions, self.kept, self.posts) = Default::default();
    }

    /// Begins a session, and gives the redirect that sets its cookie.
    pub fn log_in(&mut self, cookie: &str, attributes: &str, to: &str) -> Response {
        self.logins += 1;
        let id = format!("{cookie}={:p}-{}-end", &*self, self.logins);
        ([(header::SET_COOKIE, format!("{}; {attributes}", self.sessions.push_mut(id)))], redirect(to)).into_response()
    }

    /// Keeps `given` if there is one, and gives what is kept.
    pub fn keep(&mut self, key: &str, given: Option<String>) -> String {
        self.kept.extend(given.map(|value| (key.to_owned(), value)));
        self.kept.get(key).cloned().unwrap_or_else(|| "none".to_owned())
    }
}

impl Visit {
    pub fn path(&self) -> &str {
        self.head.uri.path()
    }

    /// Whether it is a GET for a path that matches the whole pattern, with or without a last slash.
    pub fn gets(&self, pattern: &str) -> bool {
        self.head.method == Method::GET && self.is_for(pattern)
    }

    pub fn posts(&self, pattern: &str) -> bool {
        self.head.method == Method::POST && self.is_for(pattern)
    }

    pub fn is_for(&self, pattern: &str) -> bool {
        static COMPILED: LazyLock<Mutex<BTreeMap<String, Regex>>> = LazyLock::new(Mutex::default);
        let mut compiled = COMPILED.lock().unwrap();
        let whole = || Regex::new(&format!("(?x-u)^(?:{pattern})/?$").replace("ANY", "[!-.0-~]+")).unwrap();
        compiled.entry(pattern.to_owned()).or_insert_with(whole).is_match(self.path())
    }

    pub fn header(&self, name: &str) -> &str {
        self.head.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// Without the port.
    pub fn host(&self) -> &str {
        self.header("host").split(':').next().unwrap()
    }

    /// From the query or the form.
    pub fn field(&self, name: &str) -> Option<String> {
        let both = format!("{}&{}", self.head.uri.query().unwrap_or_default(), self.body);
        url::form_urlencoded::parse(both.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    pub fn has_fields(&self, fields: [(&str, &str); 3]) -> bool {
        fields.iter().all(|(name, value)| self.field(name).is_some_and(|given| given == *value))
    }

    pub fn session(&self, state: &State) -> Option<String> {
        self.header("cookie").split("; ").map(str::to_owned).find(|cookie| state.sessions.contains(cookie))
    }

    /// A page whose heading is its path.
    pub fn page(&self, title: &str, body: &str) -> Response {
        Html(format!("<!doctype html><meta charset=utf-8><title>{title}</title><h1>{}</h1>{body}", self.path()))
            .into_response()
    }
}

pub fn redirect(to: &str) -> Response {
    (StatusCode::FOUND, [(header::LOCATION, to)]).into_response()
}

pub fn not_found(body: &str) -> Response {
    (StatusCode::NOT_FOUND, Html(body.to_owned())).into_response()
}
