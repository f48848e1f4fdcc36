//! What an attempt keeps of its pages for the report: their pictures, and the last one.

use std::sync::Arc;

use coact_base::error::Fault;
use coact_base::files::sha256;
use coact_browser::Observation;
use coact_env::Episode;

use super::Attempt;
use crate::store::LastPage;

impl Attempt<'_> {
    /// The picture that the agent is shown, or else one for the report if that is asked for.
    pub(super) async fn keep_screenshot(&mut self, episode: &Episode) -> Result<(), Fault> {
        let png = match episode.observation().map(|page| page.picture.clone()) {
            Some(Some(shown)) => shown,
            _ if !self.run.plan.config.run.screenshots => Arc::default(),
            Some(None) => Arc::new(episode.screenshot().await?),
            // The episode is over, and can be scored without it.
            None => Arc::new(episode.screenshot().await.unwrap_or_default()),
        };
        self.keep_picture(&png)
    }

    pub(super) fn keep_picture(&mut self, png: &[u8]) -> Result<(), Fault> {
        self.screenshot = None;
        if png.is_empty() {
            return Ok(());
        }
        let (hash, next) = (sha256(png), format!("{}.png", self.pictures.len() + 1));
        if !self.pictures.contains_key(&hash) {
            self.run.folder.keep_screenshot(&self.planned.id, &next, png).map_err(Fault::Storage)?;
        }
        self.screenshot = Some(self.pictures.entry(hash).or_insert(next).clone());
        Ok(())
    }

    pub(super) fn keep_last_page(&mut self, read: Result<Observation, String>) -> Result<(), Fault> {
        let (problem, page) = (read.as_ref().err().cloned(), read.unwrap_or_default());
        if let Some(png) = page.picture.filter(|_| self.screenshot.is_none()) {
            self.keep_picture(&png)?;
        }
        let screenshot = self.screenshot.take();
        self.trace.last_page = Some(LastPage { url: page.url, observation: page.text, screenshot, problem });
        Ok(())
    }
}
