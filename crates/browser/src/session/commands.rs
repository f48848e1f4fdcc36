//! Sends a session's DevTools commands, and gives up on those that can get no answer.

use std::time::Duration;

use coact_base::error::Fault;
use tokio::sync::oneshot;

use super::Session;
use crate::activity::Activity;
use crate::devtools::browser::{GetVersion, InContext};
use crate::devtools::runtime::GetMetrics;
use crate::devtools::{BROWSER, Command, Failure};

/// It takes milliseconds.
const INTERRUPTION: Duration = Duration::from_secs(2);

/// Why a command gave no result.
pub(crate) enum Setback {
    /// A dialog opened or the tab closed, so no answer is coming.
    Interrupted,
    /// The page has changed under the command, or the browser will not do it.
    Refused(String),
    Fault(Fault),
}

impl From<Fault> for Setback {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Setback> for Fault {
    fn from(setback: Setback) -> Self {
        match setback {
            Setback::Interrupted => Fault::browser("a dialog or a closing tab interrupted a command"),
            Setback::Refused(reason) => Fault::browser(reason),
            Setback::Fault(fault) => fault,
        }
    }
}

impl Session {
    /// A command to the browser itself.
    pub(crate) async fn command<C: Command>(&self, command: C) -> Result<C::Reply, Setback> {
        self.call(BROWSER, command).await
    }

    pub(super) async fn in_context<C: Command>(&self, command: C) -> Result<C::Reply, Setback> {
        let id = (!self.browser.is_handed_over).then(|| self.activity.borrow().context.clone());
        self.command(InContext { id, command }).await
    }

    /// A command to the focused tab.
    pub(crate) async fn page<C: Command>(&self, command: C) -> Result<C::Reply, Setback> {
        self.call(&self.focused_tab()?.1, command).await
    }

    pub(super) async fn call<C: Command>(&self, session: &str, command: C) -> Result<C::Reply, Setback> {
        let (sender, answer) = oneshot::channel();
        self.devtools.ask(session, command, move |answer| _ = sender.send(answer));
        tokio::select! {
            biased;
            Ok(answer) = answer => answer.read().map_err(|failure| match failure {
                Failure::Gone(reason) | Failure::Refused(reason) => Setback::Refused(reason),
                Failure::Unreadable(e) => Fault::browser(format!("its answer to {}: {e}", C::METHOD)).into(),
            }),
            setback = self.give_up(session, C::METHOD) => Err(setback),
        }
    }

    /// Returns once no answer is to be hoped for.
    async fn give_up(&self, session: &str, method: &str) -> Setback {
        let mut changes = self.activity.subscribe();
        let is_blocked = |activity: &Activity| {
            session != BROWSER && (activity.dialog.is_some() || activity.tabs.iter().all(|tab| tab.session != session))
        };
        let hopeless = changes.wait_for(|activity| activity.fault.is_some() || is_blocked(activity));
        if tokio::time::timeout(self.browser.config.timeout(), hopeless).await.is_ok() {
            return self.activity.borrow().fault.clone().map_or(Setback::Interrupted, Setback::Fault);
        }
        let too_much = "raise `timeout_seconds` under [browser], or lower --jobs";
        let cause = match method.split('.').next() {
            _ if session == BROWSER => "the browser hangs, or the machine is overloaded".to_owned(),
            Some("Accessibility" | "DOMSnapshot") => {
                format!("the page's tree takes longer than that to read; {too_much}")
            }
            _ if self.runs_script(session).await => "a script on the page may never end".to_owned(),
            _ => format!("the browser is still working on the page; {too_much}"),
        };
        Fault::browser(format!("no answer to {method} in {} s; {cause}", self.browser.config.timeout_seconds)).into()
    }

    /// Of a tab that gives no answer. Chromium interrupts a script for this one command, and no work of its own.
    async fn runs_script(&self, session: &str) -> bool {
        let (sender, answer) = oneshot::channel();
        self.devtools.ask(session, GetMetrics {}, move |_| _ = sender.send(()));
        tokio::time::timeout(INTERRUPTION, answer).await.is_ok()
    }

    pub(crate) async fn until(&self, condition: impl Fn(&Activity) -> bool) -> Result<(), Fault> {
        let mut changes = self.activity.subscribe();
        let met = changes.wait_for(|activity| activity.fault.is_some() || condition(activity));
        let timed_out = tokio::time::timeout(self.browser.config.timeout(), met).await.is_err();
        match self.activity.borrow().fault.clone() {
            Some(fault) => Err(fault),
            None if timed_out => Err(Fault::browser("it did not open or close a tab in time")),
            None => Ok(()),
        }
    }

    /// A browser that dies refuses commands before it says why, and a refusal could pass for the agent's failure.
    pub async fn check_health(&self) -> Result<(), Fault> {
        self.command(GetVersion {}).await?;
        self.activity.borrow().fault.clone().filter(|fault| matches!(fault, Fault::Browser(_))).map_or(Ok(()), Err)
    }
}
