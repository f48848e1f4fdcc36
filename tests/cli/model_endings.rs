//! Answers that are no whole reply: broken off by the server, refused, or an error in any wrapping.

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::support::{Model, Scratch, Server, assert_has, jobs, reply};

const DONE: &str = "```stop [done]```";
const WRONG: &str = "```stop [wrong]```";

/// A reply in this API that has ended for this reason.
fn ended(api: &str, reason: &str, text: &str) -> Value {
    let content = json!([{ "type": "text", "text": text }]);
    match (api, reason) {
        ("openai", _) => json!({ "choices": [{ "message": { "content": text }, "finish_reason": reason }] }),
        ("anthropic", _) => json!({ "content": content, "stop_reason": reason }),
        (_, "completed" | "cancelled") => {
            json!({ "output": [{ "type": "message", "content": content }], "status": reason })
        }
        _ => json!({
            "output": [{ "type": "message", "content": content }], "status": "incomplete", "incomplete_details": { "reason": reason },
        }),
    }
}

/// Gives these answers in turn, and solves the task from then on.
fn answering(api: &'static str, answers: Vec<(u16, Value)>, tasks: u64, settings: &str) -> (Server, Model, Scratch) {
    let mut answers = answers.into_iter();
    let model = Model::answering_all(move |request| {
        let next = if request.is_trial() { None } else { answers.next() };
        let (status, body) = next.unwrap_or((200, ended(api, "completed", DONE)));
        (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
    });
    let (site, scratch) = jobs(tasks);
    let table = format!("[model]\nname = 'mine'\napi = '{api}'\nbase_url = '{}'", model.url());
    scratch.write("coact.toml", format!("[run]\nagents = ['react']\nretries = 0\n{table}\n{settings}"));
    (site, model, scratch)
}

#[test]
fn a_reply_that_the_server_broke_off_is_asked_again_and_then_an_error_that_a_resume_plays() {
    for (api, reasons) in [
        ("openai", vec!["error", "abort", "network_error", "insufficient_system_resource"]),
        ("responses", vec!["cancelled", "reasoning_deadline_exceeded"]),
        ("anthropic", vec!["schema_enforcement_failed"; 2]),
    ] {
        let answers = reasons.iter().map(|reason| (200, ended(api, reason, WRONG))).collect();
        let (_site, model, scratch) = answering(api, answers, 1, &format!("retries = {}", reasons.len() - 1));

        scratch.run("coact.toml").exits(3);

        assert_eq!(model.episode_requests().len(), reasons.len());
        assert_has(&scratch.column("reason")[0], &["broke off", reasons[reasons.len() - 1]]);
        assert_has(&scratch.run("coact.toml").exits(0).stdout, &["100.0 (1/1)"]);
    }
}

#[test]
fn a_refusal_is_told_to_the_agent_and_counted_beside_the_rate_with_its_reason() {
    let in_words = json!([{ "type": "message", "content": [{ "type": "refusal", "refusal": "I would rather not." }] }]);
    let details = json!({ "type": "refusal", "category": "cyber", "explanation": "It may harm." });
    let filter = json!({ "error": { "code": "content_filter", "message": "The prompt was filtered." } });
    for (api, refusals) in [
        (
            "openai",
            [
                (
                    200,
                    json!({ "choices": [{ "message": { "refusal": "I cannot help." }, "finish_reason": "stop" }] }),
                    "I cannot help.",
                ),
                (200, ended("openai", "content_filter", DONE), "content_filter"),
                (
                    200,
                    json!({ "choices": [{ "finish_reason": "content_filter: PROHIBITED_CONTENT" }] }),
                    "PROHIBITED_CONTENT",
                ),
            ],
        ),
        (
            "responses",
            [
                (200, json!({ "output": in_words, "status": "completed" }), "I would rather not."),
                (200, ended("responses", "content_filter", DONE), "content_filter"),
                (400, filter, "The prompt was filtered."),
            ],
        ),
        (
            "anthropic",
            [
                (
                    200,
                    json!({ "content": [], "stop_reason": "refusal", "stop_details": details }),
                    "cyber: It may harm.",
                ),
                (200, ended("anthropic", "refusal", DONE), "refusal"),
                (403, json!({ "error": { "code": 403, "message": "Your input was flagged" } }), "input was flagged"),
            ],
        ),
    ] {
        let reasons = refusals.each_ref().map(|(.., reason)| *reason);
        let (_site, model, scratch) = answering(api, refusals.map(|(status, body, _)| (status, body)).into(), 2, "");

        let outcome = scratch.run("coact.toml").exits(0);

        assert_has(&outcome.stdout, &["50.0 (1/2, 1 refused)"]);
        assert_has(&outcome.stdout, &reasons);
        assert_has(&model.episode_requests()[1].body.to_string(), &["was a refusal", reasons[0]]);
        assert_eq!(scratch.json("out/episodes/1/react-1/result.json")["refusals"].as_array().unwrap().len(), 3);
        assert_has(&scratch.coact("run --replay out --out again").exits(0).stdout, &["1 refused"]);
    }
}

#[test]
fn an_error_about_one_request_spares_the_run_whatever_it_quotes() {
    let quoting = "Invalid value 'Your credit balance is flagged: insufficient_quota, PerDay, a valid API key'";
    let answers = vec![
        (
            403,
            json!({ "error": { "type": "invalid_request_error", "code": "misalignment_policy_violation", "message": "Stopped." } }),
        ),
        (403, json!({ "error": { "code": 403, "message": "Request blocked by a guardrail" } })),
        (400, json!({ "error": { "type": "invalid_request_error", "message": quoting } })),
    ];
    let (_site, model, scratch) = answering("openai", answers, 4, "");

    scratch.run("coact.toml").exits(3);

    assert_eq!(scratch.column("status"), ["error", "error", "error", "success"]);
    assert_has(&scratch.column("reason")[0], &["misalignment_policy_violation"]);
    assert_eq!(model.episode_requests().len(), 4);
}

#[test]
fn a_spent_account_under_status_200_stops_the_run_at_once() {
    let error = json!({ "code": 402, "message": "Insufficient credits" });
    for body in [json!({ "error": error }), json!({ "choices": [{ "message": { "content": "I" }, "error": error }] })] {
        let (_site, model, scratch) = answering("openai", vec![(200, body)], 2, "");

        assert_has(&scratch.run("coact.toml").exits(3).stderr, &["status 402", "Insufficient credits"]);

        assert_eq!(scratch.column("stop_reason"), ["error", "not_run"]);
        assert_eq!(model.episode_requests().len(), 1);
    }
}

#[test]
fn a_million_spaces_with_no_count_of_tokens_are_read() {
    let spaces = ended("openai", "stop", &format!("{}{DONE}", " ".repeat(1_100_000)));
    let (_site, _model, scratch) = answering("openai", vec![(200, spaces)], 1, "");

    assert_has(&scratch.run("coact.toml").exits(0).stdout, &["100.0 (1/1)"]);
}

#[test]
fn reasoning_that_uses_up_the_default_limit_is_asked_again_with_more_room() {
    let model = Model::answering(|request| {
        let message = json!({ "content": "", "reasoning_content": "Hmm" });
        let usage = json!({ "prompt_tokens": 100, "completion_tokens": 1024 });
        match request.body["max_tokens"].as_u64().unwrap() {
            1024 => Json(json!({ "choices": [{ "message": message, "finish_reason": "length" }], "usage": usage }))
                .into_response(),
            _ => reply(DONE),
        }
    });
    let (_site, scratch) = jobs(1);

    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    let row = &scratch.episodes()[0];
    assert_eq!([&row["status"], &row["cut_off"], &row["completion_tokens"]], ["success", "0", "1034"]);
}
