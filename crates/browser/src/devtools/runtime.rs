//! The domains `Runtime`, `Performance` and `DOM`: scripts, and the page's objects.

use serde::Serialize;
use serde_json::Value;

use super::declare::or_empty;

commands! {
    "Runtime.enable" Enable {}
    "Runtime.runIfWaitingForDebugger" Resume {}
    "Runtime.addBinding" AddBinding { name: &'static str }
    "Runtime.evaluate" Evaluate<'a> { expression: &'a str, return_by_value: bool, await_promise: bool } -> Outcome
    "Runtime.evaluate" EvaluateAsUser { expression: &'static str, user_gesture: bool } -> Outcome
    #[derive(Default)]
    "Runtime.callFunctionOn" CallFunctionOn<'a> {
        object_id: &'a str, function_declaration: String, arguments: Vec<Argument<'a>>,
        return_by_value: bool, await_promise: bool, user_gesture: bool,
    } -> Outcome
    "Performance.getMetrics" GetMetrics {}
    "DOM.resolveNode" ResolveNode { backend_node_id: i64 } -> Resolved
    "DOM.describeNode" DescribeNode<'a> { object_id: &'a str } -> Described
    "DOM.getContentQuads" GetContentQuads<'a> { object_id: &'a str } -> Quads
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Argument<'a> {
    Value(Value),
    ObjectId(&'a str),
}

received! {
    Outcome { result: RemoteObject, exception_details: Option<Thrown> }
    Thrown { exception: RemoteObject }
    RemoteObject { value: Value, object_id: String, description: Option<String> }
    Resolved { object: RemoteObject }
    Described { node: Node }
    Node {
        backend_node_id: Option<i64>, local_name: String,
        content_document: Option<Box<Node>>, shadow_roots: Vec<Node>, shadow_root_type: String,
    }
    /// A transform can make a corner infinite, which comes as null.
    Quads { #[serde(deserialize_with = "or_empty")] quads: Vec<[f64; 8]> }
}

impl Outcome {
    /// The script's value, or what it threw.
    pub(crate) fn value(self) -> Result<Value, String> {
        let in_words = |thrown: Thrown| thrown.exception.description.unwrap_or_else(|| "an exception".to_owned());
        self.exception_details.map(in_words).map_or(Ok(self.result.value), Err)
    }
}
