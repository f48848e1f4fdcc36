//! What the server says of itself: its health, its schemas, and its tasks without their checks.

use std::sync::Arc;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use coact_task::Task;
use serde::Deserialize;
use serde_json::{Value, json};

use super::session::read;
use crate::runner::{Desk, Refusal};

const NAME: &str = "coact";
/// The one split: whatever was selected.
const SPLIT: &str = "all";

type Served = State<Arc<Desk>>;
type Answer = Result<Json<Value>, Refusal>;

#[derive(Deserialize)]
struct Part {
    split: String,
    index: Option<usize>,
    start: Option<usize>,
    stop: Option<usize>,
}

pub(super) fn routes() -> Router<Arc<Desk>> {
    let description = "Web tasks in a real browser, with a reward of 1 for an episode that passes its task's checks";
    let about = json!({ "name": NAME, "description": description, "version": env!("CARGO_PKG_VERSION") });
    Router::new()
        .route("/health", get(Json(json!({ "status": "healthy" }))))
        .route("/metadata", get(Json(about)))
        .route("/schema", get(schema))
        .route("/list_environments", get(Json([NAME])))
        .route("/coact/splits", get(Json(json!([{ "name": SPLIT, "type": "validation" }]))))
        .route("/coact/tasks", post(tasks))
        .route("/coact/task_range", post(tasks))
        .route("/coact/num_tasks", post(count))
        .route("/coact/task", post(task))
}

async fn schema(State(desk): Served) -> Json<Value> {
    let of = |kind: &str| json!({ "type": kind });
    let optional = |kind: &str| json!({ "type": [kind, "null"] });
    let object = |properties: Value| json!({ "type": "object", "properties": properties });
    let element = json!({ "id": of("integer"), "role": of("string"), "name": of("string"), "value": of("string") });
    let mut action = object(json!({
        "action": { "type": "string", "description": desk.run.plan.config.browser.action_set().list() },
        "thought": optional("string"),
        "prompt_tokens": of("integer"),
        "completion_tokens": of("integer"),
        "metadata": of("object"),
    }));
    action["required"] = json!(["action"]);
    action["additionalProperties"] = json!(false);
    Json(json!({
        "action": action,
        "observation": object(json!({
            "objective": of("string"),
            "pictures": { "type": "array", "items": of("string") },
            "url": of("string"),
            "observation": of("string"),
            "elements": { "type": "array", "items": object(element) },
            "actions": of("string"),
            "previous": optional("string"),
            "previous_failed": of("boolean"),
            "screenshot": optional("string"),
            "metadata": of("object"),
        })),
        "state": object(json!({
            "episode_id": optional("string"),
            "step_count": of("integer"),
            "episodes_left": optional("integer"),
            "has_screenshots": of("boolean"),
        })),
    }))
}

async fn tasks(State(desk): Served, Json(body): Json<Value>) -> Answer {
    let Part { start, stop, .. } = part(body)?;
    let asked = desk.run.plan.tasks.iter().take(stop.unwrap_or(usize::MAX)).skip(start.unwrap_or_default());
    Ok(Json(json!({ "tasks": Vec::from_iter(asked.map(label)), "env_name": NAME })))
}

async fn count(State(desk): Served, Json(body): Json<Value>) -> Answer {
    part(body).map(|_| Json(json!({ "num_tasks": desk.run.plan.tasks.len() })))
}

async fn task(State(desk): Served, Json(body): Json<Value>) -> Answer {
    let tasks = &desk.run.plan.tasks;
    let task = part(body)?.index.and_then(|index| tasks.get(index));
    let task = task.ok_or_else(|| Refusal::Invalid(format!("`index` must be below {}", tasks.len())))?;
    Ok(Json(json!({ "task": label(task) })))
}

fn part(body: Value) -> Result<Part, Refusal> {
    let part: Part = read(body)?;
    if part.split == SPLIT { Ok(part) } else { Err(Refusal::Invalid(format!("the only split is `{SPLIT}`"))) }
}

fn label(task: &Task) -> Value {
    json!({ "task_id": task.task_id, "site": task.category(), "tier": task.tier(), "intent": task.intent })
}
