//! Runs JavaScript in the focused tab: expressions, and the functions in `scripts/` with `shared.js` in scope.

use coact_base::error::Fault;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Session, Setback};
use crate::devtools::runtime::{Argument, CallFunctionOn, Evaluate, Outcome, ResolveNode};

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
        let running = self.page(Evaluate { expression, return_by_value: true, await_promise: true });
        Ok(self.with_long_timers(running).await?.value())
    }

    /// An expression that gives no promise.
    pub(crate) async fn compute(&self, expression: &str) -> Result<Outcome, Setback> {
        self.page(Evaluate { expression, return_by_value: true, await_promise: false }).await
    }

    /// The id of the page's own object that an expression gives. Empty if it gives none.
    pub(crate) async fn object_of(&self, expression: &str) -> Result<String, Setback> {
        Ok(self.page(Evaluate { expression, return_by_value: false, await_promise: false }).await?.result.object_id)
    }

    /// The id of the page's own object for a node.
    pub(crate) async fn resolve(&self, dom_id: i64) -> Result<String, Setback> {
        Ok(self.page(ResolveNode { backend_node_id: dom_id }).await?.object.object_id)
    }

    /// With the object as `this`, in its own frame. What throws gives null.
    pub(crate) async fn call_on(&self, object: &str, script: &str, argument: impl Serialize) -> Result<Value, Setback> {
        let call = function_call(object, script, vec![Argument::Value(json!(argument))]);
        Ok(self
            .page(CallFunctionOn { await_promise: true, user_gesture: true, ..call })
            .await?
            .value()
            .unwrap_or_default())
    }

    /// With objects of one frame as its arguments. With none, it is not called.
    pub(crate) async fn call_with(&self, objects: &[String], script: &str) -> Result<Value, Setback> {
        let Some(first) = objects.first() else { return Ok(Value::Null) };
        let arguments = objects.iter().map(|object| Argument::ObjectId(object)).collect();
        Ok(self.page(function_call(first, script, arguments)).await?.value().unwrap_or_default())
    }

    /// With the tab's document as `this`.
    pub(crate) async fn call_on_document(&self, script: &str, argument: Value) -> Result<Value, Setback> {
        let expression = format!("({}).call(document, {argument})", in_scope(script));
        Ok(self.compute(&expression).await?.value().unwrap_or_default())
    }
}

fn function_call<'a>(object_id: &'a str, script: &str, arguments: Vec<Argument<'a>>) -> CallFunctionOn<'a> {
    let function_declaration = in_scope(script);
    CallFunctionOn { object_id, function_declaration, arguments, return_by_value: true, ..Default::default() }
}

fn in_scope(script: &str) -> String {
    format!("function () {{ {}\nreturn ({script}).apply(this, arguments); }}", include_str!("../scripts/shared.js"))
}
