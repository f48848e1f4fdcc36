//! Reads why a service gave no reply, and what follows from that.

use std::time::Duration;

use coact_base::error::with_causes;
use serde_json::Value;

/// How OpenAI, vLLM, llama.cpp, Anthropic and Gemini say that a prompt does not fit.
const TOO_LONG: [&str; 5] =
    ["context_length", "context length", "context size", "prompt is too long", "input token count"];
/// The codes by which OpenAI and Anthropic say that the money has run out, and Gemini that the day's quota has, or that
/// the key is wrong. All come under the status of a rate limit or of a bad request.
const CLOSED_CODES: [&str; 7] = [
    "insufficient_quota",
    "credit_balance",
    "billing_error",
    "spend_limit",
    "usage_limit",
    "PerDay",
    "API_KEY_INVALID",
];
/// How such a message begins where it has no code. Further on, a message may quote the page.
const CLOSED_OPENINGS: [&str; 4] =
    ["Your credit balance", "You have reached your specified", "Please pass a valid API key", "API key not valid"];
const FILTER_CODES: [&str; 4] = ["content_filter", "content_policy_violation", "bio_policy", "cyber_policy"];
/// OpenAI's monitor has stopped an agent, which is then not to go on.
const STOPPED_CODE: &str = "misalignment_policy_violation";
/// OpenAI's answer, in place of a reply, when reasoning has used up the limit.
const OUT_OF_ROOM: &str = "Could not finish the message because max_tokens";

pub(super) struct Failure {
    pub(super) message: String,
    pub(super) kind: Kind,
    /// The service may charge for the call, and has not said how much.
    pub(super) is_paid: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Another try may succeed, after the wait that the service names if it names one.
    Passing(Option<Duration>),
    RateLimited(Option<Duration>),
    /// The service finds fault with this request.
    Refused,
    /// Its content filter has declined this prompt.
    Filtered,
    OutOfRoom,
    /// It ends this episode, and says nothing about the others.
    Final,
    /// It has no such model or address.
    Unknown,
    Unauthorised,
    /// The key, the quota or the money is gone.
    Closed,
}

impl Failure {
    pub(super) fn new(message: impl Into<String>, kind: Kind) -> Self {
        Self { message: message.into(), kind, is_paid: false }
    }

    /// Of a call that met silence or a broken connection.
    pub(super) fn lost(error: reqwest::Error) -> Self {
        let is_paid = error.is_timeout() && !error.is_connect();
        Self { is_paid, ..Self::new(with_causes(&error.without_url()), Kind::Passing(None)) }
    }

    /// From an answer. `whole` is the JSON of its `body`.
    pub(super) fn read(status: u16, retry_after: Option<Duration>, body: &str, whole: &Value) -> Self {
        // Gemini puts it in a list, and a gateway may put it in the choice.
        let mut places = ["/error", "/0/error", "/choices/0/error"].into_iter().filter_map(|at| whole.pointer(at));
        let error = places.find(|error| !error.is_null()).unwrap_or(&Value::Null);
        // A gateway that has begun its answer can no longer change the status.
        let inner = error["code"].to_string().trim_matches('"').parse().ok().filter(|code| (400..600).contains(code));
        let status = inner.filter(|_| (200..300).contains(&status)).unwrap_or(status);
        let said = error["message"].as_str().or(error.as_str()).unwrap_or(body.trim());
        let (after, codes) = (retry_after.or_else(|| retry_delay(error)), codes(error));
        let has_code = |known: &[&str]| known.iter().any(|code| codes.contains(code));
        let is_flagged = (status == 403 || has_code(&["invalid_prompt"])) && said.contains("flagged");
        let (kind, gist) = match status {
            _ if has_code(&[STOPPED_CODE]) => (Kind::Final, STOPPED_CODE),
            _ if has_code(&FILTER_CODES) || is_flagged => (Kind::Filtered, "a filtered prompt"),
            401 => (Kind::Unauthorised, "no reply"),
            // OpenRouter's limit on what is being spent at once.
            402 if after.is_some() => (Kind::RateLimited(after), "no reply"),
            402 => (Kind::Closed, "no reply"),
            404 => (Kind::Unknown, "no reply"),
            _ if has_code(&CLOSED_CODES) || CLOSED_OPENINGS.iter().any(|opening| said.starts_with(opening)) => {
                (Kind::Closed, "no reply")
            }
            // A guardrail or a firewall may object to one page.
            403 => (Kind::Final, "no reply"),
            400 if said.starts_with(OUT_OF_ROOM) => (Kind::OutOfRoom, "no reply"),
            400.. if has_code(&TOO_LONG) || TOO_LONG.iter().any(|sign| said.contains(sign)) => {
                (Kind::Refused, "a prompt over the context length (lower max_observation_tokens)")
            }
            429 => (Kind::RateLimited(after), "no reply"),
            200..300 | 408 | 409 | 500.. => (Kind::Passing(after), "no reply"),
            300..400 => (Kind::Final, "a redirect, which is followed only on the same server"),
            _ => (Kind::Refused, "no reply"),
        };
        Self { is_paid: kind == Kind::OutOfRoom, ..Self::new(format!("status {status} and {gist}: {said}"), kind) }
    }
}

/// The parts of an error that name its cause, and never quote the request.
fn codes(error: &Value) -> String {
    let details = error["details"].as_array().map_or(std::slice::from_ref(&error["details"]), Vec::as_slice);
    let of_details = details.iter().flat_map(|detail| ["reason", "error_code", "violations"].map(|key| &detail[key]));
    [&error["code"], &error["type"]].into_iter().chain(of_details).map(Value::to_string).collect()
}

/// Google's `RetryInfo`, as `"retryDelay": "53s"`, which is rounded down.
fn retry_delay(error: &Value) -> Option<Duration> {
    let written = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(written.strip_suffix('s')?.parse::<f64>().ok()? + 1.0).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_that_gemini_names_in_its_body_is_kept() {
        let body = r#"[{"error": {"message": "Slow down", "details": [{"links": []}, {"retryDelay": "53.5s"}]}}]"#;

        let failure = Failure::read(429, None, body, &serde_json::from_str(body).unwrap());

        assert_eq!(failure.kind, Kind::RateLimited(Some(Duration::from_millis(54_500))));
        assert_eq!(failure.message, "status 429 and no reply: Slow down");
    }
}
