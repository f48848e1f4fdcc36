//! Sends a session's DevTools commands, and gives up on those that can get no answer.

use coact_base::error::Fault;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::Session;
use crate::activity::Activity;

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
    pub(crate) async fn command(&self, method: &str, params: Value) -> Result<Value, Setback> {
        self.call("", method, params).await
    }

    pub(crate) async fn in_context(&self, method: &str, mut params: Value) -> Result<Value, Setback> {
        if !self.browser.is_handed_over {
            params["browserContextId"] = json!(self.activity.borrow().context);
        }
        self.command(method, params).await
    }

    /// A command to the focused tab.
    pub(crate) async fn page<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, Setback> {
        self.call(&self.focused_tab()?.1, method, params).await
    }

    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        session: &str,
        method: &str,
        params: Value,
    ) -> Result<T, Setback> {
        let (sender, answer) = oneshot::channel();
        self.devtools.ask(session, method, params, move |answer| _ = sender.send(answer));
        let mut changes = self.activity.subscribe();
        let is_blocked = |activity: &Activity| {
            !session.is_empty() && (activity.dialog.is_some() || activity.tabs.iter().all(|tab| tab.session != session))
        };
        let hopeless =
            async { drop(changes.wait_for(|activity| activity.fault.is_some() || is_blocked(activity)).await) };
        tokio::select! {
            biased;
            Ok(answer) = answer => {
                let result = answer.map_err(Setback::Refused)?;
                serde_json::from_str(result.get()).map_err(|e| Fault::browser(format!("its answer to {method}: {e}")).into())
            }
            () = hopeless => Err(self.activity.borrow().fault.clone().map_or(Setback::Interrupted, Setback::Fault)),
            () = tokio::time::sleep(self.browser.config.timeout()) => {
                let seconds = self.browser.config.timeout_seconds;
                Err(Fault::browser(format!("no answer to {method} in {seconds} s; a script on the page may never end")).into())
            }
        }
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
        self.command("Browser.getVersion", json!({})).await?;
        self.activity.borrow().fault.clone().filter(|fault| matches!(fault, Fault::Browser(_))).map_or(Ok(()), Err)
    }
}
