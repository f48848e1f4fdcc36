//! A site with one thing to change.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::http::Uri;
use axum::response::Html;
use serde_json::{Value, json};

/// `/on` and `/off` switch the lamp, and every page shows it.
pub fn lamp() -> Router {
    let is_lit = Arc::new(AtomicBool::new(false));
    Router::new().fallback(async move |uri: Uri| {
        if ["/on", "/off"].contains(&uri.path()) {
            is_lit.store(uri.path() == "/on", Ordering::SeqCst);
        }
        let state = if is_lit.load(Ordering::SeqCst) { "lit" } else { "dark" };
        Html(format!("<p>{state}</p><a href=/on>Switch on</a> <a href=/off>Switch off</a> <button>Help</button>"))
    })
}

/// A task that passes if the lamp is lit, with `fields` put in.
pub fn lamp_task(id: u64, mut fields: Value) -> Value {
    let check = json!({ "url": "__APP__", "locator": "document.querySelector('p').textContent", "required_contents": { "exact_match": "lit" } });
    fields["writes"] = json!(true);
    fields["eval"] = json!({ "eval_types": ["program_html"], "program_html": [check] });
    super::task(id, fields)
}
