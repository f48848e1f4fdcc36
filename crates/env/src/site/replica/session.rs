//! The session that a replica's episodes share.

use std::sync::Arc;

use coact_base::error::{Error, Fault};
use coact_browser::{Browser, Setting};

use super::Replica;
use crate::site::login::{LoggedOut, Login, Method, SignedIn};

#[derive(Default)]
pub(super) struct Held {
    session: Option<SignedIn>,
    /// Found at the first login.
    logged_out: Option<LoggedOut>,
}

impl Replica {
    /// Adds a live session to `setting`: the last one, or a new one if that has ended.
    pub async fn log_in(&self, setting: &mut Setting, browser: &Arc<Browser>, allowed: &[String]) -> Result<(), Fault> {
        let Some(login) = &self.login else { return Ok(()) };
        let Held { session, logged_out } = &mut *self.held.lock().await;
        let is_first = logged_out.is_none();
        if let Some(proof) = login.proof.as_ref().filter(|_| is_first) {
            let found = proof.without_session(&self.url, &self.http, browser, self.setting(allowed)).await?;
            let is_useless = "`check_page` passes with no session, so it proves nothing; set `check_text`";
            *logged_out = Some(found.ok_or_else(|| self.failed(login, is_useless))?);
        }
        let check = async |session: &SignedIn| {
            let Some((proof, logged_out)) = login.proof.as_ref().zip(logged_out.as_ref()) else { return Ok(Ok(())) };
            if logged_out.server_tells {
                let answer = proof.ask_server(&self.url, session, &self.http).await?;
                // A browser takes many times as long. A benchmark's sites store only caches.
                if answer.is_err() || (!is_first && (!session.has_storage() || self.profile.is_some())) {
                    return Ok(answer);
                }
            }
            let mut logged_in = self.setting(allowed);
            session.add_to(&mut logged_in);
            proof.ask_browser(&self.url, logged_out, browser, logged_in).await
        };
        let live = match session.take() {
            Some(last) if check(&last).await?.is_ok() => last,
            _ => {
                let fresh = match &login.method {
                    Method::Form(form) => form.submit(&self.url, browser, self.setting(allowed)).await?,
                    Method::Saved(file) => Ok(SignedIn::read(file, &self.url)?),
                };
                let fresh = fresh.map_err(|cause| self.failed(login, &cause))?;
                check(&fresh).await?.map_err(|cause| self.failed(login, &cause))?;
                if let Some((need, (username, _))) = self.need.as_ref().zip(login.credentials()) {
                    need.check_account(&self.url, &username, &fresh, &self.http).await?;
                }
                fresh
            }
        };
        session.insert(live).add_to(setting);
        Ok(())
    }

    pub(in crate::site) fn awaits_first_login(&self) -> bool {
        self.has_login() && self.held.try_lock().is_ok_and(|held| held.session.is_none() && held.logged_out.is_none())
    }

    /// Has the next episode log in afresh, as in WebArena's own harness, where the session would bring it an earlier
    /// one's views. Only for an episode that has the site alone: a new login ends Magento's other admin sessions.
    pub(crate) async fn leave_views_behind(&self) {
        if !self.read_only && self.profile.is_some_and(|profile| profile.keeps_views_in_session) {
            self.held.lock().await.session = None;
        }
    }

    fn failed(&self, login: &Login, cause: &str) -> Fault {
        let Self { site, url, .. } = self;
        let (who, usual) = match &login.method {
            Method::Form(form) => (
                format!("as {}", form.username),
                format!("check the account, the form and `check_page` under [sites.{site}.login]"),
            ),
            Method::Saved(file) => (format!("with {}", file.display()), "log in and save that file again".to_owned()),
        };
        let mut known = self.profile.iter().flat_map(|profile| &profile.login_hints);
        let hint = known.find(|(address, _)| cause.contains(*address)).map_or(&usual, |(_, hint)| hint);
        Error::new(format!("the login to {site} at {url} {who} failed: {cause}"), hint).into()
    }
}
