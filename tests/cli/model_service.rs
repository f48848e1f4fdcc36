//! Keys, retries, costs and faults of the model service.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::json;

use crate::support::{Model, Server, assert_has, jobs, reply};

const DONE: &str = "```stop [done]```";

#[test]
fn errors_stay_in_the_rate_and_a_resume_runs_them_alone() {
    let is_down = Arc::new(AtomicBool::new(true));
    let outage = Arc::clone(&is_down);
    let model = Model::answering(move |request| {
        let is_hit =
            ["job 3.", "job 7."].iter().any(|job| request.turn().contains(job)) && outage.load(Ordering::Relaxed);
        if is_hit { StatusCode::INTERNAL_SERVER_ERROR.into_response() } else { reply(DONE) }
    });
    let (_site, scratch) = jobs(10);
    scratch.write("coact.toml", "[model]\nretries = 0");
    let arguments = format!("coact.toml --agents react {}", model.flags());

    assert_has(&scratch.run(&arguments).exits(3).stdout, &["80.0 (8/10, 2 errors)"]);
    assert_eq!(model.requests().len(), 12, "each episode in error is tried twice");

    is_down.store(false, Ordering::Relaxed);
    assert_has(&scratch.run(&format!("{arguments} --jobs 2")).exits(0).stdout, &["100.0 (10/10)"]);
    assert_eq!(model.requests().len(), 14);
}

#[test]
fn a_rate_limit_is_tried_again_after_its_wait_and_a_spent_quota_stops_the_run() {
    let quota = json!({ "error": { "code": "insufficient_quota", "message": "No credit is left" } }).to_string();
    let mut answers = [
        (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")], "slow down").into_response(),
        (StatusCode::OK, [("retry-after-ms", "3000")], "not JSON").into_response(),
        reply(DONE),
        (StatusCode::TOO_MANY_REQUESTS, quota).into_response(),
    ]
    .into_iter();
    let (asked, times) = std::sync::mpsc::channel();
    let model = Model::answering(move |_| asked.send(Instant::now()).map(|()| answers.next().unwrap()).unwrap());
    let (_site, scratch) = jobs(3);

    let outcome = scratch.run(&format!("--agents react {}", model.flags())).exits(3);

    assert_has(&outcome.stderr, &["stopped early", "No credit is left"]);
    assert_eq!(scratch.column("stop_reason"), ["answered", "error", "not_run"]);
    let [first, second, third, _] = Vec::from_iter(times.try_iter())[..] else { panic!("four requests are made") };
    assert!(second - first >= Duration::from_secs(1) && third - second >= Duration::from_secs(3));
}

#[test]
fn a_spending_limit_stops_the_run_under_any_status() {
    for (status, error) in [
        (StatusCode::TOO_MANY_REQUESTS, json!({ "code": "credit_balance_exhausted" })),
        (StatusCode::TOO_MANY_REQUESTS, json!({ "code": "organization_usage_limit_exceeded" })),
        (StatusCode::TOO_MANY_REQUESTS, json!({ "details": { "error_code": "enforced_spend_limit_reached" } })),
        (StatusCode::BAD_REQUEST, json!({ "message": "You have reached your specified API usage limits." })),
    ] {
        let model = Model::answering(move |_| (status, json!({ "error": error }).to_string()).into_response());
        let (_site, scratch) = jobs(2);

        scratch.run(&format!("--agents react {}", model.flags())).exits(3);

        assert_eq!(scratch.column("stop_reason"), ["error", "not_run"]);
        assert_eq!(model.requests().len(), 1);
    }
}

#[test]
fn a_refused_key_stops_the_run_and_is_written_nowhere() {
    const KEY: &str = "sk-test-0123456789";
    let model = Model::answering(|_| (StatusCode::UNAUTHORIZED, format!("Wrong key {KEY}")).into_response());
    let (_site, scratch) = jobs(2);
    let scratch = scratch.env("OPENAI_API_KEY", KEY).env("OPENAI_BASE_URL", &format!("{}?key={KEY}", model.url()));

    let outcome = scratch.run("--agents react --model scripted").exits(3);

    assert_eq!(model.requests().len(), 1);
    assert_eq!(model.requests()[0].headers["authorization"], format!("Bearer {KEY}"));
    assert_has(&outcome.stderr, &["status 401", "Wrong key [key]"]);
    assert!(![outcome.stdout, outcome.stderr, scratch.everything_in("out")].concat().contains(KEY));
}

#[test]
fn a_service_that_is_down_for_good_does_not_burn_through_the_tasks() {
    let model = Model::answering(|_| StatusCode::BAD_GATEWAY.into_response());
    let (_site, scratch) = jobs(13);
    scratch.write("coact.toml", "[model]\nretries = 0\n[run]\nretries = 0");

    scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(3);

    assert_eq!(scratch.column("stop_reason"), [["error"; 10].as_slice(), &["not_run"; 3]].concat());
}

#[test]
fn the_run_stops_when_its_money_is_spent() {
    let model = Model::answering(|_| reply(DONE));
    let (_site, scratch) = jobs(3);
    scratch.write(
        "coact.toml",
        "[model]\ninput_price = 5000\noutput_price = 10000\ntemperature = 0.5\nextra = { seed = 3 }",
    );

    let outcome = scratch.run(&format!("coact.toml --agents react --max-cost 1 {}", model.flags())).exits(3);

    assert_has(&outcome.stderr, &["--max-cost"]);
    assert_eq!(scratch.column("status"), ["success", "success", "error"]);
    assert_eq!(scratch.column("cost")[..2], ["0.600000", "0.600000"]);
    let body = &model.requests()[0].body;
    assert_eq!([&body["temperature"], &body["seed"], &body["response_format"]], [&json!(0.5), &json!(3), &json!(null)]);
}

#[test]
fn trials_get_replies_of_their_own_and_do_not_narrow_the_interval() {
    let model = Model::acting(&["stop [done]", "stop [no]"]);
    let (_site, scratch) = jobs(1);

    let outcome = scratch.run(&format!("--agents react --trials 2 {}", model.flags())).exits(0);

    // The interval for one half at n = 1; at n = 2 it would be 2.7 to 97.3.
    assert_has(&outcome.stdout, &["50.0 (1/2)", "1.5 to 98.5"]);
}

#[test]
fn anthropics_api_is_spoken_with_its_thinking_and_its_cached_tokens() {
    let model = Model::answering(|_| {
        let text = json!({ "thought": "", "action": { "kind": "stop", "answer": "done" } }).to_string();
        let content = json!([{ "type": "thinking", "thinking": "Nothing is left." }, { "type": "text", "text": text }]);
        let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5 });
        Json(json!({ "content": content, "stop_reason": "end_turn", "usage": usage })).into_response()
    });
    let (_site, scratch) = jobs(1);
    let scratch = scratch.env("ANTHROPIC_API_KEY", "test-key").env("ANTHROPIC_BASE_URL", model.origin());
    let prices = "input_price = 1000\ncached_input_price = 100\noutput_price = 2000";
    scratch.write("coact.toml", format!("[model]\napi = 'anthropic'\nreasoning_effort = 'low'\n{prices}"));

    scratch.run(&format!("coact.toml --agents react --reply-format json {}", model.flags())).exits(0);

    let request = &model.requests()[0];
    assert_eq!((&*request.path, request.headers["x-api-key"].to_str().unwrap()), ("/v1/messages", "test-key"));
    assert!(request.body["system"][0]["cache_control"].is_object() && request.body["messages"][0]["role"] == "user");
    assert_eq!(request.body["output_config"]["effort"], "low");
    let schema = request.body["output_config"]["format"]["schema"].to_string();
    assert!(schema.contains("thought") && !schema.contains("maxLength"));
    let row = &scratch.episodes()[0];
    let figures = ["status", "prompt_tokens", "cached_tokens", "cost"].map(|column| row[column].as_str());
    assert_eq!(figures, ["success", "100", "90", "0.029000"]);
    assert_has(&scratch.trace(1, "react").to_string(), &["Nothing is left."]);
}

#[test]
fn a_reasoning_models_effort_is_sent_and_its_reasoning_is_not_taken_for_its_action() {
    let model = Model::answering(|_| {
        let message = json!({ "content": DONE, "reasoning_content": "Or ```stop [wrong]```" });
        Json(json!({ "choices": [{ "message": message }] })).into_response()
    });
    let (_site, scratch) = jobs(1);
    scratch.write("coact.toml", "[model]\nreasoning_effort = 'high'");

    scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(0);

    assert_eq!(model.requests()[0].body["reasoning_effort"], "high");
    assert_eq!(scratch.column("status"), ["success"]);
    assert_ne!(scratch.column("prompt_tokens"), ["0"], "tokens that the server does not count are estimated");
}

#[test]
fn each_kind_of_bad_answer_has_its_stated_outcome() {
    let choice = |message, reason| Json(json!({ "choices": [{ "message": message, "finish_reason": reason }] }));
    let refusal = |status, message: &str| (status, Json(json!({ "error": { "message": message } }))).into_response();
    let model = Model::answering(move |request| match request.turn().split("job ").nth(1).unwrap().as_bytes()[0] {
        b'1' => choice(json!({ "content": "I will ```stop [do" }), "length").into_response(),
        b'2' => choice(json!({ "content": null, "refusal": "I cannot help." }), "stop").into_response(),
        b'3' => choice(json!({ "content": null }), "content_filter").into_response(),
        b'4' => refusal(StatusCode::BAD_REQUEST, "the request exceeds the available context size"),
        b'5' => refusal(StatusCode::FORBIDDEN, "this page is not allowed"),
        b'6' => "<html>Gateway</html>".into_response(),
        b'7' => reply("x".repeat(5 << 20)),
        _ => reply(DONE),
    });
    let (_site, scratch) = jobs(8);
    scratch.write("coact.toml", "[model]\nretries = 0\n[run]\nretries = 0");

    scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(3);

    let endings = [["unparsable_replies"; 3].as_slice(), &["error"; 4], &["answered"]].concat();
    assert_eq!(scratch.column("stop_reason"), endings);
    assert_has(&model.turns()[1], &["cut off"]);
    let causes = ["lower max_observation_tokens", "not allowed", "Gateway", "limit of 4 MB"];
    scratch.column("reason")[3..].iter().zip(causes).for_each(|(reason, cause)| assert_has(reason, &[cause]));
}

#[test]
fn a_reply_that_never_comes_is_an_error_after_the_timeout() {
    let only_the_trial =
        async |body: String| if body.contains("job 1") { std::future::pending().await } else { reply("OK") };
    let silent = Server::start(Router::new().route("/chat/completions", post(only_the_trial)));
    let (_site, scratch) = jobs(1);
    scratch.write("coact.toml", "[model]\nretries = 0\ntimeout_seconds = 1");

    scratch.run(&format!("coact.toml --agents react --model silent --base-url {}", silent.url)).exits(3);

    assert_has(&scratch.column("reason")[0], &["timed out"]);
}

#[test]
fn another_agents_successes_do_not_hide_a_model_that_is_down() {
    let model = Model::answering(|_| StatusCode::BAD_GATEWAY.into_response());
    let (_site, scratch) = jobs(12);
    scratch.write("coact.toml", "[model]\nretries = 0\n[run]\nretries = 0");

    let outcome = scratch.run(&format!("coact.toml --agents react,noop {}", model.flags())).exits(3);

    assert_has(&outcome.stderr, &["stopped early", "10 episodes in a row"]);
    assert_eq!(model.requests().len(), 10);
}

#[test]
fn every_prompt_of_an_agent_begins_the_same_for_a_providers_cache() {
    let model = Model::acting(&["scroll [down]", "stop [done]", "stop [done]"]);
    let (_site, scratch) = jobs(2);

    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    let requests = model.requests();
    assert!(requests.iter().all(|request| request.system() == requests[0].system()));
    let [first, second] = [0, 1].map(|index| requests[index].turn().split_once("PREVIOUS ACTION").unwrap().0);
    assert_eq!(first, second, "on the same page, only the end differs");
}
