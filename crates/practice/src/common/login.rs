//! Signing in and out, at `/login` and `/logout`.

use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Form, Router};
use maud::{Markup, html};
use url::{Position, Url};

use super::{Live, Params, document, field, problems};
use crate::Site;

/// Practice sites guard nothing of worth, so a session needs no secret.
pub(crate) const SESSION: &str = "signed-in";

/// The parameter that says that a form was sent while signed out.
const UNSENT: &str = "unsent";
const NOT_DONE: &str = "Nothing was changed, as you were signed out. Do it again once you have signed in.";

#[derive(Debug, Clone, Copy)]
pub(crate) struct Account {
    pub(crate) username: &'static str,
    pub(crate) password: &'static str,
}

/// Cookies ignore ports, and all the sites share a host.
pub(crate) fn cookie_name(site: &str) -> String {
    format!("{site}_session")
}

pub(crate) fn guard<S: Site>(routes: Router<Live<S>>) -> Router<Live<S>> {
    let Some(account) = S::ACCOUNT else { return routes };
    let ask = async |Query(query): Query<Params>, headers: HeaderMap| {
        // A "Sign in" link or a form that needs an account says where it was by the referrer alone.
        let referrer = headers.get(header::REFERER).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let next = Some(query.text("next")).filter(|next| !next.is_empty()).unwrap_or(referrer);
        let complaint = (!query.text(UNSENT).is_empty()).then_some(NOT_DONE);
        page::<S>(&query.with("next", return_path(next)), complaint.as_slice())
    };
    let sign_in = async move |State(live): State<Live<S>>, Form(form): Form<Params>| {
        if form.text("username") == account.username && form.text("password") == account.password {
            let next = return_path(form.text("next"));
            return match form.text(UNSENT) {
                "" => set_session::<S>(SESSION, Redirect::to(&next)),
                _ => set_session::<S>(SESSION, live.lock().refuse(&next, NOT_DONE)),
            };
        }
        page::<S>(&form, &["The user name or password is wrong."]).into_response()
    };
    routes
        .layer(from_fn(require_session::<S>))
        .route("/login", get(ask).post(sign_in))
        .route("/logout", get(async || set_session::<S>("", Redirect::to("/login"))))
}

pub(crate) fn is_signed_in<S: Site>(headers: &HeaderMap) -> bool {
    let expected = format!("{}={SESSION}", cookie_name(S::NAME));
    let cookies = headers.get(header::COOKIE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    cookies.split("; ").any(|cookie| cookie == expected)
}

async fn require_session<S: Site>(request: Request, next: Next) -> Response {
    if is_signed_in::<S>(request.headers()) || (request.method() == Method::GET && S::is_public(request.uri().path())) {
        return next.run(request).await;
    }
    if request.method() != Method::GET {
        return Redirect::to(&format!("/login?{UNSENT}=1")).into_response();
    }
    Redirect::to(&format!("/login{}", Params::default().with("next", request.uri()).query())).into_response()
}

/// The path and query of `address`, so that signing in never leaves the site or leads back to this form.
fn return_path(address: &str) -> String {
    let url = Url::parse("http://site/").and_then(|site| site.join(address)).ok();
    let is_page =
        |url: &Url| url.is_special() && !url.path().starts_with("//") && !["/login", "/logout"].contains(&url.path());
    url.filter(is_page).map_or("/".to_owned(), |url| url[Position::BeforePath..Position::AfterQuery].to_owned())
}

fn set_session<S: Site>(value: &str, then: impl IntoResponse) -> Response {
    let cookie = format!("{}={value}; Path=/; HttpOnly; SameSite=Lax", cookie_name(S::NAME));
    ([(header::SET_COOKIE, cookie)], then).into_response()
}

fn page<S: Site>(form: &Params, complaints: &[&str]) -> Markup {
    let title = format!("Sign in to {}", S::BRAND);
    let body = html! {
        main.card.login {
            h1 { (title) }
            (problems(complaints))
            form method="post" {
                @for name in ["next", UNSENT] { input type="hidden" name=(name) value=(form.text(name)); }
                (field("User name", "text", "username", form.text("username")))
                (field("Password", "password", "password", ""))
                button.primary { "Sign in" }
            }
        }
    };
    document(&title, body)
}
