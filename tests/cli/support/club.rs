//! A small site with a login, a wish list that persists, and a reset.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Path, State};
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Router};
use serde::Deserialize;

use super::Server;

const FORM: &str = "<input aria-label=Search><form method=post><input name=user><input name=password type=password><button>Enter</button></form>";

pub struct Club {
    pub server: Server,
    books: Arc<Mutex<Books>>,
}

#[derive(Default)]
pub struct Books {
    /// `login`, `reset` and `wish X`, in order.
    pub log: Vec<String>,
    wishes: Vec<String>,
    pub session: Option<String>,
}

type Shared = State<Arc<Mutex<Books>>>;

#[derive(Deserialize)]
struct Credentials {
    user: String,
    password: String,
}

impl Club {
    pub const PASSWORD: &str = "open-sesame";

    pub fn start() -> Self {
        let books = Arc::default();
        let routes = Router::new()
            .route("/", get(home))
            .route("/login", get(async || Html(FORM)).post(log_in))
            .route("/logout", get(async |State(books): Shared| books.lock().unwrap().session = None))
            .route("/whoami", get(async |State(books): Shared| books.lock().unwrap().session.clone().unwrap()))
            .route("/wish/{item}", post(wish))
            .route("/reset", get(reset));
        Self { server: Server::start(routes.with_state(Arc::clone(&books))), books }
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap()
    }

    /// Its table in a config file, with `settings` in it.
    pub fn config(&self, name: &str, settings: &str) -> String {
        let login = format!("page = '/login', check_page = '/', username = 'member', password = '{}'", Self::PASSWORD);
        format!("[sites.{name}]\nurl = '{}'\nlogin = {{ {login} }}\n{settings}\n", self.server.url)
    }
}

async fn home(State(books): Shared, headers: HeaderMap) -> Response {
    let books = books.lock().unwrap();
    let cookies = headers.get(header::COOKIE).map_or("", |value| value.to_str().unwrap());
    if books.session.as_ref().is_none_or(|session| !cookies.contains(session)) {
        return Redirect::to("/login").into_response();
    }
    let buttons =
        ["tea", "jam"].map(|item| format!("<form method=post action=/wish/{item}><button>Wish {item}</button></form>"));
    Html(format!("<title>Club</title><h1>Wishes: {}</h1>{}", books.wishes.join(" "), buttons.concat())).into_response()
}

async fn log_in(State(books): Shared, Form(given): Form<Credentials>) -> Response {
    if (given.user.as_str(), given.password.as_str()) != ("member", Club::PASSWORD) {
        return Html(FORM).into_response();
    }
    let mut books = books.lock().unwrap();
    books.log.push("login".to_owned());
    let session = format!("session={:p}-{}-end", &*books, books.log.len());
    books.session = Some(session.clone());
    ([(header::SET_COOKIE, session)], Redirect::to("/")).into_response()
}

async fn wish(State(books): Shared, Path(item): Path<String>) -> Redirect {
    let mut books = books.lock().unwrap();
    books.log.push(format!("wish {item}"));
    books.wishes.push(item);
    Redirect::to("/")
}

async fn reset(State(books): Shared) {
    let mut books = books.lock().unwrap();
    books.log.push("reset".to_owned());
    books.wishes.clear();
}
