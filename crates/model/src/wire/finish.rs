//! Why a reply has ended. The APIs and the servers that imitate them have many words for few reasons.

use serde_json::Value;

use crate::reply::Reply;

const CUT_OFF: [&str; 5] = ["length", "max_tokens", "max_output_tokens", "max_messages", "context_window"];
const REFUSED: [&str; 9] =
    ["refusal", "content_filter", "sensitive", "safety", "recitation", "prohibited", "blocklist", "spii", "guardrail"];
const BROKEN: [&str; 10] =
    ["error", "abort", "insufficient", "cancel", "fail", "timeout", "deadline", "incomplete", "in_progress", "queued"];

/// An empty reply that has ended so. `objection` is what the model or the service has said in declining, if anything.
pub(super) fn read(reason: &Value, objection: &str) -> Reply {
    let reason = reason.as_str().unwrap_or_default();
    let is = |words: &[&str]| words.iter().any(|word| reason.to_lowercase().contains(word));
    match (is(&REFUSED), objection.trim()) {
        (true, "") => Reply::refused(reason),
        (false, "") => {
            Reply { cut_off: is(&CUT_OFF), broken_by: is(&BROKEN).then(|| reason.to_owned()), ..Reply::default() }
        }
        (_, objection) => Reply::refused(objection),
    }
}
