//! Runs JavaScript in the focused tab: expressions, and the functions in `scripts/` with `shared.js` in scope.

use coact_base::error::Fault;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Session, Setback};

impl Session {
    /// The value of a JavaScript expression in the focused tab, or what it threw.
    pub async fn evaluate(&self, expression: &str) -> Result<Result<Value, String>, Fault> {
        self.dismiss_dialogs().await?;
        Ok(self.run_script(expression).await?)
    }

    /// The same for a script that acts. It may leave the page or open a dialog, and then has no value.
    pub async fn trigger(&self, expression: &str) -> Result<Result<Value, String>, Fault> {
        self.dismiss_dialogs().await?;
        match self.run_script(expression).await {
            Err(Setback::Interrupted | Setback::Refused(_)) => Ok(Ok(Value::Null)),
            outcome => Ok(outcome?),
        }
    }

    /// The same in the middle of an episode, where a dialog is the agent's to answer. Nothing if there is no value.
    pub async fn peek(&self, expression: &str) -> Result<Option<Value>, Fault> {
        if self.activity.borrow().dialog.is_some() || self.activity.borrow().tabs.is_empty() {
            return Ok(None);
        }
        match self.run_script(expression).await {
            Err(Setback::Fault(fault)) => Err(fault),
            outcome => Ok(outcome.ok().and_then(Result::ok)),
        }
    }

    async fn run_script(&self, expression: &str) -> Result<Result<Value, String>, Setback> {
        let params = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut outcome = self.page::<Value>("Runtime.evaluate", params).await?;
        Ok(match outcome.get("exceptionDetails") {
            Some(thrown) => Err(thrown["exception"]["description"].as_str().unwrap_or("an exception").to_owned()),
            None => Ok(outcome["result"]["value"].take()),
        })
    }

    /// The id of the page's own object for a node.
    pub(crate) async fn resolve(&self, dom_id: i64) -> Result<Value, Setback> {
        let mut resolved = self.page::<Value>("DOM.resolveNode", json!({ "backendNodeId": dom_id })).await?;
        Ok(resolved["object"]["objectId"].take())
    }

    /// With the object as `this`, in its own frame. What throws gives null.
    pub(crate) async fn call_on(
        &self,
        object: &Value,
        script: &str,
        argument: impl Serialize,
    ) -> Result<Value, Setback> {
        let call = json!({
            "objectId": object,
            "functionDeclaration": in_scope(script),
            "arguments": [{ "value": argument }],
            "returnByValue": true,
            "awaitPromise": true,
            "userGesture": true,
        });
        Ok(value_of(self.page("Runtime.callFunctionOn", call).await?))
    }

    /// With objects of one frame as its arguments.
    pub(crate) async fn call_with(&self, objects: &[Value], script: &str) -> Result<Value, Setback> {
        let call = json!({
            "objectId": objects.first(),
            "functionDeclaration": in_scope(script),
            "arguments": objects.iter().map(|object| json!({ "objectId": object })).collect::<Value>(),
            "returnByValue": true,
        });
        Ok(value_of(self.page("Runtime.callFunctionOn", call).await?))
    }

    /// With the tab's document as `this`.
    pub(crate) async fn call_on_document(&self, script: &str, argument: Value) -> Result<Value, Setback> {
        let expression = format!("({}).call(document, {argument})", in_scope(script));
        Ok(value_of(self.page("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true })).await?))
    }
}

fn in_scope(script: &str) -> String {
    format!("function () {{ {}\nreturn ({script}).apply(this, arguments); }}", include_str!("../scripts/shared.js"))
}

fn value_of(mut outcome: Value) -> Value {
    if outcome.get("exceptionDetails").is_some() { Value::Null } else { outcome["result"]["value"].take() }
}
