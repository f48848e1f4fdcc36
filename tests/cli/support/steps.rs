//! The steps of a task's solution.

use serde_json::{Value, json};

pub fn goto(url: &str) -> Value {
    json!({ "do": "goto", "url": url })
}

pub fn click(role: &str, name: &str) -> Value {
    json!({ "do": "click", "role": role, "name": name })
}

pub fn see(text: &str) -> Value {
    json!({ "do": "see", "text": text })
}

pub fn stop(answer: &str) -> Value {
    json!({ "do": "stop", "answer": answer })
}

pub fn press(keys: &str) -> Value {
    json!({ "do": "press", "keys": keys })
}
