//! The page's own object for an element, on which scripts are called.

use serde::Serialize;
use serde_json::Value;

use crate::Observation;
use crate::observe::Handle;
use crate::session::{Session, Setback};

pub(super) struct Node {
    /// As the agent knows it.
    pub(super) id: u32,
    pub(super) role: String,
    pub(super) object: String,
}

pub(super) fn refuse<T>(reason: impl Into<String>) -> Result<T, Setback> {
    Err(Setback::Refused(reason.into()))
}

impl Node {
    pub(super) fn gone(&self) -> Setback {
        Setback::Refused(format!("The element [{}] is not shown on the page now.", self.id))
    }

    /// Puts the browser's reason in words for the agent.
    pub(super) fn explain(&self, setback: Setback) -> Setback {
        if matches!(setback, Setback::Refused(_)) { self.gone() } else { setback }
    }
}

impl Session {
    pub(super) async fn node(&self, id: u32, seen: &Observation) -> Result<Node, Setback> {
        let Some(element) = seen.element(id) else { return refuse(format!("The page has no element [{id}].")) };
        let Handle::Node(dom_id) = element.handle else {
            return refuse(format!("The element [{id}] is not on the page."));
        };
        let node = Node { id, role: element.role.clone(), object: String::new() };
        Ok(Node { object: self.resolve(dom_id).await.map_err(|e| node.explain(e))?, ..node })
    }

    pub(super) async fn run_on(&self, node: &Node, script: &str, argument: impl Serialize) -> Result<Value, Setback> {
        self.call_on(&node.object, script, argument).await.map_err(|e| node.explain(e))
    }
}
