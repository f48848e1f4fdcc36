//! The page frame and labelled form controls.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub(crate) fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href="data:,";
                script { (PreEscaped(include_str!("one_click.js"))) }
                link rel="stylesheet" href="/-/style.css";
                script src="/-/script.js" defer {}
            }
            body { (body) }
        }
    }
}

/// Why a form was not accepted.
pub(crate) fn problems(messages: &[impl AsRef<str>]) -> Markup {
    html! { @for message in messages { p.problem role="alert" { (message.as_ref()) } } }
}

/// A labelled `<input>`. Its role is `textbox`, or `searchbox`, `spinbutton` or `Date` by `kind`.
pub(crate) fn field(label: &str, kind: &str, name: &str, value: &str) -> Markup {
    html! { label.field { span { (label) } input type=(kind) name=(name) value=(value) autocomplete="off"; } }
}

pub(crate) fn textarea(label: &str, name: &str, value: &str) -> Markup {
    // HTML drops a line break after the opening tag, which must not be the value's own.
    html! { label.field { span { (label) } textarea name=(name) rows="4" { "\n" (value) } } }
}

/// A labelled `<select>` of `(value, text)` options.
pub(crate) fn select(
    label: &str,
    name: &str,
    options: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    chosen: &str,
) -> Markup {
    html! {
        label.field {
            span { (label) }
            select name=(name) {
                @for (value, text) in options {
                    option value=(value.as_ref()) selected[value.as_ref() == chosen] { (text.as_ref()) }
                }
            }
        }
    }
}

/// A choice between `options` and nothing, for [`select`].
pub(crate) fn or_blank(
    blank: &str,
    options: impl IntoIterator<Item = (impl ToString, impl ToString)>,
) -> Vec<(String, String)> {
    let options = options.into_iter().map(|(value, text)| (value.to_string(), text.to_string()));
    std::iter::once((String::new(), blank.to_owned())).chain(options).collect()
}

/// The `<select>` of a filter that applies any value in the address. It shows one that is not among `options` too,
/// as an empty list under "Any" would say that there is nothing.
pub(crate) fn filter_select(label: &str, name: &str, mut options: Vec<(String, String)>, chosen: &str) -> Markup {
    if options.iter().all(|(value, _)| value != chosen) {
        options.push((chosen.to_owned(), format!("Unknown: {chosen}")));
    }
    select(label, name, options, chosen)
}

/// The 404 page, for `ok_or(NotFound)?` in a handler.
pub(crate) struct NotFound;

impl IntoResponse for NotFound {
    fn into_response(self) -> Response {
        // A form ends here too, if its subject was deleted after it was shown.
        let reason = problems(&["There is no such page, or its subject was deleted. Nothing was changed."]);
        let body = html! { main { h1 { "Page not found" } (reason) a href="/" { "Home" } } };
        (StatusCode::NOT_FOUND, document("Page not found", body)).into_response()
    }
}
