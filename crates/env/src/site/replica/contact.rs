//! Asks a replica whether it works.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use coact_base::error::{Error, Fault, Result, with_causes};
use coact_browser::{Browser, Reach, Session, Setting};
use coact_task::{Addresses, Task, expand};
use reqwest::StatusCode;

use super::Replica;
use crate::site::access::{comes_back, origin_of, outlasting_an_outage};
use crate::site::{certificate, on_site, redirect_target};

impl Replica {
    /// Checks that the site answers under its configured address, and its API where checks read that.
    pub async fn probe(&self, allowed: &[String]) -> Result<()> {
        let Self { site, url, .. } = self;
        let down =
            |cause: String, hint: &str| Error::new(format!("the site {site} does not answer at {url}: {cause}"), hint);
        let usual_hint = "start it, or correct its address";
        let response = outlasting_an_outage(|| self.http.get(url)).await.map_err(|e| {
            let trust = format!(
                "set `ca_file` under [sites.{site}] to its certificate or its authority's, or `accept_any_certificate = true`"
            );
            let hint = if certificate::was_refused(&e) { &trust } else { usual_hint };
            down(with_causes(&e.without_url()), hint)
        })?;
        match redirect_target(&response).filter(|target| !self.setting(allowed).reach.allows(target.as_str())) {
            Some(target) => Err(Error::new(
                format!(
                    "the site {site} at {url} redirects to another host, {}",
                    target.origin().ascii_serialization()
                ),
                "configure the address that the site calls its own, or change the site's base URL",
            )),
            None if response.status().is_server_error() => {
                Err(down(format!("status {}", response.status()), usual_hint))
            }
            None => match (self.profile, &self.need) {
                // Most of a benchmark's tasks start on this page.
                (Some(profile), _) if response.status() == StatusCode::NOT_FOUND => Err(Error::new(
                    format!("the site {site} has no page at {url}"),
                    format!("correct its address, which is usually {}", profile.address),
                )),
                (_, Some(need)) => need.check_site(url, &self.http).await,
                _ => Ok(()),
            },
        }
    }

    /// Opens the start page of the first of `tasks` that is on this site alone, and those that are known to ask
    /// further hosts. Gives the blocked requests, by host.
    pub async fn preview<'a>(
        &self,
        tasks: impl IntoIterator<Item = &'a Task>,
        browser: &Arc<Browser>,
        allowed: &[String],
    ) -> Result<BTreeMap<String, u32>, Fault> {
        let is_here = |task: &&Task| task.sites_used().iter().eq([&self.site]) && !task.practice;
        let Some(task) = tasks.into_iter().find(is_here) else { return Ok(BTreeMap::new()) };
        let mut setting = self.setting(allowed);
        if task.logs_in_to(&self.site) {
            self.log_in(&mut setting, browser, allowed).await?;
        }
        let addresses = Addresses::from([(self.site.clone(), self.url.clone())]);
        let mut pages: Vec<String> = task.start_urls().map(|url| expand(url, &addresses)).collect();
        let further = self.profile.iter().flat_map(|profile| &profile.pages_with_other_hosts);
        pages.extend(further.map(|page| on_site(&self.url, page)));
        let session = Session::open(Arc::clone(browser), setting, &pages).await?;
        let refusal = pages.iter().zip(session.statuses()).find_map(|(page, status)| self.refusal(page, status));
        refusal.map_or(Ok(session.blocked()), |cause| Err(Fault::Site(cause)))
    }

    /// Why an episode cannot start on this page of the site, if it cannot.
    pub(crate) fn refusal(&self, url: &str, status: u64) -> Option<String> {
        let site = &self.site;
        let advice = match status {
            _ if self.start_statuses.contains(&status) || origin_of(url) != origin_of(&self.url) => return None,
            401 => format!("set `basic_auth`, `headers` or a login under [sites.{site}]"),
            403 => format!("check the account and `headers` under [sites.{site}]"),
            404 => "correct the task's start_url, or the site's address".to_owned(),
            _ => return None,
        };
        Some(format!(
            "the start page {url} answered with status {status}; {advice}, or add start_statuses = [{status}] if that is right"
        ))
    }

    /// Waits out a short outage, so that it does not use up an episode's attempts.
    pub(crate) async fn await_recovery(&self, page: &str) {
        if self.is_owned() {
            return;
        }
        let is_up = match self.is_down.load(Ordering::Relaxed) {
            true => self.http.get(page).send().await.is_ok_and(|response| !response.status().is_server_error()),
            false => comes_back(|| self.http.get(page)).await,
        };
        self.is_down.store(!is_up, Ordering::Relaxed);
    }

    /// In which a browser can reach this site alone, logged out.
    pub fn setting(&self, allowed: &[String]) -> Setting {
        let mut setting = Setting { reach: Reach::new([self.url.as_str()], allowed), ..Setting::default() };
        self.http.grant(&mut setting);
        setting
    }
}
