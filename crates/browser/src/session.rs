//! An episode's own browser context: its tabs, cookies and event stream.

mod certificates;
mod clock;
mod commands;
mod downloads;
mod handover;
mod reuse;
mod script;
mod settle;
mod storage;
mod tabs;

use std::collections::BTreeMap;
use std::sync::Arc;

use coact_base::error::Fault;
pub(super) use commands::Setback;
use futures_util::future::try_join_all;
use serde_json::Value;
use tokio::sync::watch;

use super::activity::Activity;
use super::activity::downloads::folder;
use super::containment::Containment;
use super::devtools::browser::{self, SaveDownloads, SetAutoAttach, TargetFilter};
use super::devtools::network::{Pattern, PauseRequests};
use super::devtools::runtime::EvaluateAsUser;
use super::devtools::{Connection, DevTools, page};
use super::hands::Hands;
use super::har::Recorder;
use super::redact::Redactor;
use super::trust::Vetting;
use super::{Aliases, Browser, Setting, Storage};

/// A context with no cookies or storage but those of its [`Setting`]. The browser discards it with the socket.
pub struct Session {
    pub(super) browser: Arc<Browser>,
    pub(super) setting: Setting,
    pub(super) activity: Arc<watch::Sender<Activity>>,
    devtools: DevTools,
    recorder: Option<Recorder>,
    pub(super) hands: Hands,
    /// A browser that is handed over has its own, for all its contexts.
    containment: Option<Containment>,
    _connection: Connection,
}

impl Session {
    /// Opens a tab on each address, and focuses the first.
    pub async fn open(browser: Arc<Browser>, setting: Setting, urls: &[String]) -> Result<Self, Fault> {
        let activity = Arc::new(watch::Sender::new(Activity::new(&browser, &setting)));
        let recorder = setting.is_recorded.then(Recorder::default);
        let (heard, recording) = (Arc::clone(&activity), recorder.clone());
        let mut vetting = Vetting::new(&setting.trusted, browser.config.timeout());
        let connecting = DevTools::connect(&browser.socket, move |devtools, session, event| {
            recording.iter().for_each(|recorder| recorder.hear(devtools, session, event));
            certificates::hear(&mut vetting, &heard, devtools, event);
            heard.send_modify(|activity| activity.hear(devtools, session, event));
        });
        let connected = tokio::time::timeout(browser.config.timeout(), connecting).await;
        let (devtools, _connection) = connected.map_err(|_| Fault::browser("its DevTools socket did not answer"))??;
        let containment = (!browser.is_handed_over).then(|| Containment::of(&setting));
        let containment = containment.transpose().map_err(Fault::browser)?;
        let session =
            Self { browser, setting, activity, devtools, recorder, hands: Hands::default(), containment, _connection };
        session.vet_certificates().await?;
        session.create_context().await?;
        for (place, url) in urls.iter().enumerate() {
            match place == 0 && session.browser.is_handed_over {
                // Programs take the first tab for theirs, so the one that the browser began with is used.
                true => session.until(|activity| !activity.tabs.is_empty()).await?,
                false => session.open_tab().await?,
            }
            if place == 0 {
                session.empty_clipboard().await?;
                session.fill_storage().await?;
            }
            session.load_start_page(url).await?;
        }
        if urls.len() > 1 {
            session.focus(0).await?;
        }
        session.activity.send_modify(|activity| activity.submissions.clear());
        Ok(session)
    }

    async fn create_context(&self) -> Result<(), Setback> {
        let contained = self.containment.as_ref().map(|own| {
            let (proxy_server, proxy_bypass_list) = (own.proxy.clone(), own.bypass.clone());
            browser::CreateContext { dispose_on_detach: true, proxy_server, proxy_bypass_list }
        });
        // Programs open their tabs in the browser's own context. It takes no id, so this one only names a folder.
        let creating = async {
            match contained {
                None => Ok(self.browser.socket.url.rsplit('/').next().unwrap_or_default().to_owned()),
                Some(command) => self.command(command).await.map(|created| created.browser_context_id),
            }
        };
        let (context, version) = tokio::try_join!(creating, self.command(browser::GetVersion {}))?;
        let download_path = folder(&context).to_string_lossy().into_owned();
        self.activity.send_modify(|activity| {
            (activity.context, activity.has_pdf_viewer) = (context, !version.product.starts_with("Headless"));
        });
        self.in_context(SaveDownloads { behavior: "allowAndName", download_path, events_enabled: true }).await?;
        if !self.setting.cookies.is_empty() {
            self.in_context(browser::SetCookies { cookies: &self.setting.cookies }).await?;
        }
        if !self.setting.headers.is_empty() {
            // Of the browser, as no tab hears the requests of shared workers and service workers.
            let of_origin = |origin| Pattern { url_pattern: Some(format!("{origin}/*")), ..Pattern::default() };
            self.command(PauseRequests { patterns: self.setting.headers.keys().map(of_origin).collect() }).await?;
        }
        try_join_all(self.setting.permissions().map(|permission| self.in_context(permission))).await?;
        let filter = [TargetFilter { r#type: "page" }];
        let attaching = SetAutoAttach { auto_attach: true, wait_for_debugger_on_start: true, flatten: true, filter };
        self.command(attaching).await?;
        Ok(())
    }

    /// All of a browser's contexts share one.
    async fn empty_clipboard(&self) -> Result<(), Fault> {
        let expression = include_str!("scripts/empty_clipboard.js");
        match self.page(EvaluateAsUser { expression, user_gesture: true }).await?.value() {
            Ok(Value::Bool(true)) => Ok(()),
            _ => Err(Fault::browser("it would not empty its clipboard")),
        }
    }

    async fn load_start_page(&self, url: &str) -> Result<(), Fault> {
        self.load(url).await?;
        self.check_start_page(url)?;
        // Going back from it would lead to whatever the tab showed before.
        _ = self.page(page::ResetHistory {}).await;
        Ok(())
    }

    fn check_start_page(&self, url: &str) -> Result<(), Fault> {
        let activity = self.activity.borrow();
        match (&activity.refused, activity.tab().map_or(0, |tab| tab.status)) {
            (Some(elsewhere), 0) => Err(Fault::site(format!(
                "{url} leads to {elsewhere}, outside the configured sites; give the site the address that it calls its own"
            ))),
            (_, status @ 500..) => Err(Fault::site(format!("{url} answered with status {status}"))),
            _ => Ok(()),
        }
    }

    /// The requests since the start pages loaded that may have changed a site.
    pub fn submissions(&self) -> Vec<String> {
        self.activity.borrow().submissions.iter().map(|request| self.setting.aliases.hide(request)).collect()
    }

    /// How many requests to each host were out of reach. Those of workers are refused too, but not seen.
    pub fn blocked(&self) -> BTreeMap<String, u32> {
        self.activity.borrow().blocked.clone()
    }

    /// Every request so far, if the setting asks for a recording, without `passwords`, the values of password fields
    /// and the setting's cookies.
    pub async fn har(&self, passwords: &[String]) -> Option<Value> {
        let stored = self.setting.storage.values().flat_map(Storage::tokens).map(|(_, token)| token.to_owned());
        let passwords: Vec<String> = passwords.iter().cloned().chain(stored).chain(self.typed_passwords()).collect();
        let fields = Vec::from_iter(self.activity.borrow().passwords.iter().map(|typed| typed.name.clone()));
        let secrets = Redactor::new(&passwords, &self.setting.cookies);
        Some(self.recorder.as_ref()?.har(&self.devtools, secrets, fields, self.browser.config.settle()).await)
    }

    pub fn aliases(&self) -> &Aliases {
        &self.setting.aliases
    }
}
