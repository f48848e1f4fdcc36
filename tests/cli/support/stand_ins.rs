//! Servers that answer as WebArena's sites are documented to: their login forms, and the shop's API.

use std::collections::HashMap;

use axum::extract::{Path, Query};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use serde_json::{Value, json};

use super::{Scratch, Server};

const MEMBERS: &str = "<table><tr><td data-label=Account><span class=gl-avatar-labeled-sublabel>@first</span><td class=col-max-role><span>Owner</span>\
                       <tr><td data-label=Account><span class=gl-avatar-labeled-sublabel>@second</span><td class=col-max-role><span>Guest</span></table>";

/// All six sites. Any page but the form is its own path and a table of members, once logged in.
pub struct StandIns(Vec<(&'static str, String, Server)>);

impl StandIns {
    pub fn start() -> Self {
        let labelled = |user: &str, button: &str| {
            format!(
                "<label>{user} <input name=u></label><label>Password <input name=p type=password></label><button>{button}</button>"
            )
        };
        let admin = "<input name=u placeholder='user name'><input name=p type=password placeholder=password><button>Sign in</button>";
        let gitlab = "<input name=u data-testid=username-field><input name=p type=password data-testid=password-field>\
                      <button data-testid=sign-in-button>Go</button>";
        let shop =
            guarded("/customer/account/login/", labelled("Email", "Sign In"), ["emma.lopez@gmail.com", "Password.123"]);
        let sites = [
            ("SHOPPING", "", shop.merge(shop_api())),
            ("SHOPPING_ADMIN", "/admin", guarded("/admin", admin.to_owned(), ["admin", "admin1234"])),
            ("REDDIT", "", guarded("/login", labelled("Username", "Log in"), ["MarvelsGrantMan136", "test1234"])),
            ("GITLAB", "", guarded("/users/sign_in", gitlab.to_owned(), ["byteblaze", "hello1234"])),
            ("MAP", "", Router::new().fallback(async || Html("Map"))),
            ("WIKIPEDIA", "/book/A/Landing", Router::new().fallback(async || Html("Article"))),
        ];
        let started = sites.map(|(variable, path, routes)| (variable, path, Server::start(routes)));
        Self(
            started
                .into_iter()
                .map(|(variable, path, server)| (variable, format!("{}{path}", server.url), server))
                .collect(),
        )
    }

    /// A folder in which WebArena's variables name these servers.
    pub fn scratch(&self) -> Scratch {
        self.0.iter().fold(Scratch::new(), |scratch, (variable, url, _)| scratch.env(variable, url))
    }
}

fn guarded(form_path: &'static str, fields: String, account: [&'static str; 2]) -> Router {
    let cookie = format!("session={}", account[0]);
    let session = cookie.clone();
    let page = async move |uri: Uri, headers: HeaderMap| {
        if headers.get(header::COOKIE).is_some_and(|sent| sent.to_str().unwrap().contains(&session)) {
            Html(format!("<h1>{}</h1>Dashboard Delete{MEMBERS}", uri.path())).into_response()
        } else if uri.path() == form_path {
            Html(format!("<form><label>Email <input></label></form><form method=post action=/-/enter>{fields}</form>"))
                .into_response()
        } else {
            Redirect::to(form_path).into_response()
        }
    };
    let enter = async move |Form(given): Form<HashMap<String, String>>| {
        let cookie = if [&given["u"], &given["p"]] == account { format!("{cookie}; Path=/") } else { String::new() };
        ([(header::SET_COOKIE, cookie)], Redirect::to(form_path))
    };
    Router::new().route("/-/enter", post(enter)).fallback(page)
}

fn shop_api() -> Router {
    let token = async |Json(given): Json<Value>| {
        if given == json!({ "username": "admin", "password": "admin1234" }) {
            Ok(Json("granted"))
        } else {
            Err(StatusCode::UNAUTHORIZED)
        }
    };
    let orders = async |headers: HeaderMap, Query(query): Query<HashMap<String, String>>| {
        let asked = ["[sortOrders][0][field]", "[sortOrders][0][direction]", "[pageSize]"]
            .map(|key| &query[&format!("searchCriteria{key}")]);
        let newest = if asked == ["created_at", "DESC", "1"] { "000000189" } else { "000000001" };
        with_token(&headers, json!({ "items": [{ "increment_id": newest }] }))
    };
    let reviews = async |headers: HeaderMap, Path(sku): Path<String>| {
        let review = |nickname, percent| json!({ "nickname": nickname, "ratings": [{ "percent": percent }] });
        match sku.as_str() {
            "BROKEN" => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
            "LIKED" => with_token(&headers, json!([review("older", 20), review("newer", 80)])),
            _ => with_token(&headers, json!([])),
        }
    };
    Router::new()
        .route("/rest/default/V1/integration/admin/token", post(token))
        .route("/rest/V1/orders", get(orders))
        .route("/rest/V1/products/{sku}/reviews", get(reviews))
}

fn with_token(headers: &HeaderMap, body: Value) -> Response {
    match headers.get(header::AUTHORIZATION) {
        Some(token) if token == "Bearer granted" => Json(body).into_response(),
        _ => StatusCode::UNAUTHORIZED.into_response(),
    }
}
