//! Logs in to spare copies while they wait, in a browser of its own, so that their episodes need not.

use std::sync::{Arc, Weak};

use coact_browser::{Browser, BrowserConfig};
use tokio::sync::Mutex;

use crate::site::replica::Replica;

pub(crate) struct Porter {
    config: BrowserConfig,
    /// Started for the first copy that needs it.
    browser: Mutex<Option<Arc<Browser>>>,
}

impl Porter {
    /// Nothing for a Grid, whose slots are the jobs'.
    pub(crate) fn new(config: &BrowserConfig) -> Option<Self> {
        config
            .webdriver
            .is_none()
            .then(|| Self { config: BrowserConfig { headed: false, ..config.clone() }, browser: Mutex::default() })
    }

    /// If it fails, the episode logs in itself, and meets the cause.
    pub(super) async fn log_in(&self, copy: Weak<Replica>) {
        let mut kept = self.browser.lock().await;
        let Some(copy) = copy.upgrade().filter(|copy| copy.awaits_first_login()) else { return };
        let browser = match kept.take() {
            Some(browser) => Ok(browser),
            None => Browser::launch(&self.config).await.map(Arc::new),
        };
        if let Ok(browser) = browser
            && copy.log_in(&mut Default::default(), &browser, &self.config.allow).await.is_ok()
        {
            *kept = Some(browser);
        }
    }
}
