//! A form that is filled in and left unsent makes no request. The evaluator looks for its fields in one to `/dummy_bin`.

use coact_base::error::Fault;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::benchmark::parts::Context;

const FORM_TYPE: &str = "application/x-www-form-urlencoded";

/// For the HAR file, of the focused tab's forms. Nothing is sent.
pub(super) async fn entries(context: &Context<'_>) -> Result<Vec<Value>, Fault> {
    let session = context.session;
    let Ok(url) = Url::parse(&session.url().await?).and_then(|page| page.join("/dummy_bin")) else {
        return Ok(Vec::new());
    };
    let forms = session.evaluate(include_str!("unsent_forms.js")).await?.unwrap_or_default();
    let forms: Vec<Vec<(String, String)>> = serde_json::from_value(context.secrets.hidden(&forms)).unwrap_or_default();
    let passwords = session.typed_passwords();
    let entry = |mut fields: Vec<(String, String)>| {
        // A page can turn a password field into a plain one.
        fields.retain(|(_, value)| !passwords.contains(value));
        let text = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        json!({
            "comment": "Added by coact: a form as the agent left it. No such request was sent.",
            "request": {
                "method": "POST",
                "url": url.as_str(),
                "headers": [{ "name": "Content-Type", "value": FORM_TYPE }],
                "postData": { "mimeType": FORM_TYPE, "text": text },
            },
            "response": { "status": -1, "headers": [], "cookies": [], "content": {}, "redirectURL": "" },
        })
    };
    Ok(forms.into_iter().map(entry).collect())
}
