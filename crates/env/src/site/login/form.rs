//! Logs in through a site's own form, of one page or several.

use std::sync::Arc;

use coact_base::error::Fault;
use coact_browser::{Browser, Session, Setting};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use super::SignedIn;
use crate::site::on_site;

pub(crate) struct Form {
    pub(crate) page: String,
    pub(crate) username: String,
    pub(crate) password: SecretString,
    /// For the user name field, the password field, its button, and the button of a page with the name alone.
    pub(crate) locators: [Option<String>; 4],
    pub(crate) then: Vec<String>,
}

impl Form {
    /// What the browser holds after the form was sent, or what the form lacks.
    pub(crate) async fn submit(
        &self,
        site_url: &str,
        browser: &Arc<Browser>,
        setting: Setting,
    ) -> Result<Result<SignedIn, String>, Fault> {
        let page = on_site(site_url, &self.page);
        let setting = Setting { page_script: Some(include_str!("exportable_keys.js").to_owned()), ..setting };
        let session = Session::open(Arc::clone(browser), setting, std::slice::from_ref(&page)).await?;
        let status = session.statuses().into_iter().find(|status| *status >= 400);
        let lacks = |missing: String| match status {
            Some(401) => format!("{page} answered with status 401; set the site's `basic_auth` or `headers`"),
            Some(status) => format!("{page} answered with status {status}"),
            None => format!("{page} has no {}", missing.trim()),
        };
        let mut sent = self.take(&session, &json!("both")).await?;
        if sent.is_err() && self.take(&session, &json!("name")).await?.is_ok() {
            sent = self.take(&session, &json!("password")).await?;
        }
        for button in &self.then {
            if sent.is_ok() {
                sent = self.take(&session, &json!({ "press": button })).await?;
            }
        }
        match sent {
            Ok(()) => SignedIn::of(&session).await.map(Ok),
            Err(missing) => Ok(Err(lacks(missing))),
        }
    }

    /// One step of `fill.js`, or what the page lacks for it.
    async fn take(&self, session: &Session, step: &Value) -> Result<Result<(), String>, Fault> {
        let arguments = json!([step, self.locators, self.username, self.password.expose_secret()]);
        match session.trigger(&format!("({})(...{arguments})", include_str!("fill.js"))).await? {
            Ok(Value::String(missing)) => Ok(Err(missing)),
            Err(thrown) => Ok(Err(format!("such field: {}", thrown.lines().next().unwrap_or_default()))),
            Ok(_) => session.settle().await.map(Ok),
        }
    }
}
