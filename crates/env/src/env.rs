//! What all of a run's episodes share.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use coact_base::error::{Fault, Result};
use coact_base::secrets::Secrets;
use coact_base::sync::locked;
use coact_browser::{Browser, BrowserConfig, Session};
use coact_model::Prompts;
use futures_util::future::join_all;

use crate::budget::StepLimits;
use crate::sites::Sites;

pub struct Settings {
    pub browser: BrowserConfig,
    pub limits: StepLimits,
    /// For a verifier, an evaluator, or one of a task's commands.
    pub check_timeout: Duration,
    pub prompts: Prompts,
}

/// Gives out episodes, with [`Env::reset`].
pub struct Env {
    pub sites: Arc<Sites>,
    /// What must not be written: the sites' passwords, and the cookies of each login so far.
    pub secrets: Arc<Secrets>,
    pub(crate) passwords: Vec<String>,
    pub(crate) settings: Settings,
    idle_browsers: Mutex<Vec<Idle>>,
}

/// A browser, with the tab that its last episode has left for the next.
type Idle = (Arc<Browser>, Option<Session>);

impl Env {
    /// Contacts nothing.
    pub fn new(sites: Sites, settings: Settings) -> Self {
        let (secrets, mut passwords) = (Secrets::default(), Vec::new());
        for (site, password) in sites.passwords() {
            secrets.add_password(&site, passwords.push_mut(password));
        }
        Self {
            sites: Arc::new(sites),
            secrets: Arc::new(secrets),
            passwords,
            settings,
            idle_browsers: Mutex::default(),
        }
    }

    /// Keeps a working browser for the next episode.
    pub fn keep_browser(&self, browser: Arc<Browser>) {
        locked(&self.idle_browsers).push((browser, None));
    }

    /// Ends the browsers that no episode is using.
    pub async fn close(&self) {
        let idle = std::mem::take(&mut *locked(&self.idle_browsers));
        join_all(idle.iter().map(|(browser, _)| browser.close())).await;
    }

    pub(crate) async fn take_browser(&self) -> Result<Idle, Fault> {
        if let Some(idle) = locked(&self.idle_browsers).pop() {
            return Ok(idle);
        }
        tracing::debug!("starting a browser");
        Ok((Arc::new(Browser::launch_persistently(&self.settings.browser).await.map_err(Fault::browser)?), None))
    }

    /// A browser that was at fault serves no other episode.
    pub(crate) async fn return_browser(&self, browser: Arc<Browser>, tab: Option<Session>, fault: Option<&Fault>) {
        match fault {
            Some(Fault::Browser(_)) => browser.close().await,
            Some(_) => self.keep_browser(browser),
            None => locked(&self.idle_browsers).push((browser, tab)),
        }
    }
}
