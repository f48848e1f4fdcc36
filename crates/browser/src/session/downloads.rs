//! Hands out a session's downloads, and removes them with it.

use std::path::PathBuf;

use coact_base::error::Fault;

use super::Session;
use crate::activity::downloads::folder;

impl Session {
    /// The names and paths of the files saved so far, oldest first. They go with the session.
    pub fn downloads(&self) -> Vec<(String, PathBuf)> {
        let activity = self.activity.borrow();
        activity.downloads.saved(&folder(&activity.context))
    }

    /// The same for a check, which must not take a file that is slow, or on a Grid's machine, for one never asked for.
    pub async fn finished_downloads(&self) -> Result<Vec<(String, PathBuf)>, Fault> {
        let mut changes = self.activity.subscribe();
        let ended = changes.wait_for(|activity| activity.downloads.have_ended());
        if tokio::time::timeout(self.browser.config.timeout(), ended).await.is_err() {
            let seconds = self.browser.config.timeout_seconds;
            return Err(Fault::site(format!("a download did not end within {seconds} s")));
        }
        let saved = self.downloads();
        let elsewhere = saved.iter().find(|(_, path)| !path.is_file());
        let elsewhere = elsewhere
            .map(|(name, _)| format!("the download {name} is on the browser's machine, or was removed at once"));
        self.activity.borrow().downloads.loss().or(elsewhere).map_or(Ok(saved), |loss| Err(Fault::Check(loss)))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let activity = self.activity.borrow();
        if activity.downloads.count() > 0 {
            _ = std::fs::remove_dir_all(folder(&activity.context));
        }
    }
}
