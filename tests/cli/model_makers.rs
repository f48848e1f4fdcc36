//! Runs against stand-ins for the makers' services: trial calls, refused settings, and replies that are cut off.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;

use crate::support::services::{KEY, REASONING, Said, Service, check_against_sdks, daily_quota_of_gemini};
use crate::support::{Model, Request, Scratch, Server, assert_has, jobs, pages, task};

/// WebArena's sampling, as `configs/paper.toml` has it.
const SAMPLING: &str =
    "temperature = 1.0\ntop_p = 0.9\nmax_tokens = 384\noptional = ['temperature', 'top_p', 'max_tokens']\n";

fn solver(request: &Request) -> Said {
    let body = request.body.to_string();
    Said::Text(match () {
        () if body.contains("<answer>") => "correct".to_owned(),
        () if body.contains("json_schema") => {
            json!({ "thought": "", "action": { "kind": "stop", "answer": "done" } }).to_string()
        }
        () => "```stop [done]```".to_owned(),
    })
}

/// One task that needs the judge, on this page.
fn judged(service: Service, settings: &str, page: &str) -> (Server, Model, Scratch) {
    let (site, model) = (Server::start(pages(&[("/", page)])), service.start(solver));
    let eval = json!({ "eval_types": ["string_match"], "reference_answers": { "fuzzy_match": ["finished"] } });
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "eval": eval }))]).env("KEY", KEY);
    scratch.write("coact.toml", service.config(&model) + settings);
    (site, model, scratch)
}

#[test]
fn each_service_completes_a_judged_run_and_what_it_refused_is_noted_once() {
    let room = "mine: max_tokens is 8192, not 384, as it may reason";
    let [temperature, top_p] =
        ["temperature", "top_p"].map(|name| format!("mine: {name} is left out, as it refuses it"));
    for (service, expected) in [
        (Service::OpenAi, vec![&*top_p, "mine: max_tokens is sent as max_completion_tokens", room, &temperature]),
        (Service::Azure, vec![&top_p, room, &temperature]),
        (Service::Anthropic, vec![&temperature, &top_p, room]),
        (Service::Haiku, vec![&top_p]),
        (Service::Gemini, vec![room]),
    ] {
        let (_site, model, scratch) =
            judged(service, &format!("{SAMPLING}input_price = 0\noutput_price = 1000"), "Home");

        let outcome = scratch.run("coact.toml --agents react").exits(0);

        let row = &scratch.episodes()[0];
        assert_eq!([&row["status"], &row["cut_off"]], ["success", "0"], "{service:?}");
        assert_eq!(model.episode_requests().len(), 2, "{service:?} refused no call of the episode");
        let notes = scratch.json("out/run.json")["model_notes"].clone();
        for note in expected {
            assert_eq!(outcome.stderr.matches(note).count(), 1, "{service:?}: {note}: {}", outcome.stderr);
            assert_has(&notes.to_string(), &[note]);
        }
        if service == Service::Gemini {
            assert_eq!(row["cost"], format!("{:.6}", (REASONING + 10) as f64 / 1000.0), "thinking is charged");
        }
        scratch.coact("run --replay out --out again").exits(0);
    }
}

#[test]
fn a_refused_setting_that_the_user_named_stops_the_run_before_any_episode() {
    for (service, settings, words) in [
        (Service::OpenAi, "temperature = 0.2", vec!["refuses `temperature`", "optional = [\"temperature\"]"]),
        (Service::Anthropic, "[judge]\ntop_p = 0.5", vec!["the judge", "refuses `top_p`"]),
        (Service::Azure, "extra = { top_p = 0.5 }", vec!["refuses a trial call", "'top_p'"]),
        (Service::Gemini, "[judge]\nmax_tokens = 768", vec!["the judge", "raise max_tokens under [judge]"]),
        (Service::OpenAi, "max_tokens = 500", vec!["trial call was cut off", "raise max_tokens under [model]"]),
    ] {
        let (_site, model, scratch) = judged(service, settings, "Home");

        scratch.run("coact.toml --agents react").is_refused_for(&words);

        assert!(model.episode_requests().is_empty() && !scratch.path("out/run.json").exists());
    }
}

#[test]
fn a_misspelt_model_or_field_is_named_before_any_episode() {
    for service in [Service::OpenAi, Service::Anthropic, Service::Gemini] {
        for (settings, flags, misspelt) in [("", "--model mien", "mien"), ("extra = { sede = 1 }", "", "sede")] {
            let (_site, model, scratch) = judged(service, settings, "Home");

            scratch.run(&format!("coact.toml --agents react {flags}")).is_refused_for(&[misspelt]);

            assert!(model.episode_requests().is_empty(), "{service:?}");
        }
    }
}

#[test]
fn each_distinct_model_is_tried_once_in_each_role_and_a_finished_run_not_at_all() {
    let (_site, model, scratch) = judged(Service::Haiku, "", "Home");
    let arguments = "coact.toml --agents react,coact,coact-fs --max-steps 1";

    scratch.run(arguments).exits(0);
    scratch.run(arguments).exits(0);

    let trials: Vec<bool> = model.requests().iter().map(Request::is_trial).collect();
    assert_eq!(trials.iter().position(|is_trial| !is_trial), Some(4), "react, planner, executor and judge");
    assert!(!trials[4..].contains(&true));
}

#[test]
fn a_model_without_adaptive_thinking_gets_its_effort_as_a_budget() {
    let (_site, model, scratch) = judged(Service::Haiku, "reasoning_effort = 'medium'", "Home");

    assert_has(&scratch.run("coact.toml --agents react").exits(0).stderr, &["as a budget of thinking tokens"]);

    assert_eq!(model.episode_requests()[0].body["thinking"], json!({ "type": "enabled", "budget_tokens": 4096 }));
    assert_eq!(scratch.column("status"), ["success"]);
}

#[test]
fn replies_cut_off_at_the_users_limit_are_counted_beside_the_rate() {
    let cut = json!({ "choices": [{ "message": { "reasoning_content": "Hmm" }, "finish_reason": "length" }] });
    let (model, (_site, scratch)) = (Model::answering(move |_| axum::Json(cut.clone()).into_response()), jobs(1));
    scratch.write("coact.toml", "[model]\nmax_tokens = 500");

    let outcome = scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(0);

    assert_eq!(model.requests().len(), 3, "none is asked again with more room");
    assert_has(&outcome.stdout, &["0.0 (0/1, 1 cut off)", "raise `max_tokens`"]);
    assert_eq!(scratch.column("cut_off"), ["3"]);
}

#[test]
fn a_refusal_for_reasoning_past_the_limit_is_a_reply_cut_off() {
    let said = "Could not finish the message because max_tokens or model output limit was reached.";
    let model = Model::answering(move |_| {
        (StatusCode::BAD_REQUEST, json!({ "error": { "message": said } }).to_string()).into_response()
    });
    let (_site, _, scratch) = judged(Service::OpenAi, "", "Home");

    assert_has(&scratch.run(&format!("--agents react {}", model.flags())).exits(0).stdout, &["1 cut off"]);
}

#[test]
fn a_wrong_key_or_a_spent_days_quota_plays_nothing_and_can_be_resumed() {
    let (_site, model, scratch) = judged(Service::Gemini, "", "Home");
    let spent = Model::answering_all(|_| daily_quota_of_gemini());
    let scratch = scratch.env("KEY", "wrong");

    assert_has(&scratch.run("coact.toml --agents react").exits(3).stderr, &["nothing was played", "valid API key"]);
    let outcome = scratch.run(&format!("coact.toml --agents react --base-url {}", spent.url())).exits(3);

    assert_has(&outcome.stderr, &["You exceeded your current quota"]);
    assert_eq!((spent.requests().len(), model.episode_requests().len()), (1, 0));
    assert_eq!(scratch.column("stop_reason"), ["not_run"]);
    scratch.env("KEY", KEY).run("coact.toml --agents react").exits(0);
}

#[test]
fn a_page_with_more_elements_than_a_strict_schema_may_list_is_still_played() {
    let page = "<a href=/ style='font-size: 6px'>x</a> ".repeat(1100);
    let settings = "format = 'json'\n[browser]\nmax_observation_tokens = 50000";
    let (_site, _model, scratch) = judged(Service::OpenAi, settings, &page);

    scratch.run("coact.toml --agents react").exits(0);

    assert_has(&scratch.trace(1, "react").to_string(), &["[1100] x"]);
}

#[test]
#[ignore = "needs the openai and anthropic packages in COACT_PYTHON"]
fn requests_fit_the_types_of_the_makers_sdks() {
    let mut requests = Vec::new();
    for service in Service::ALL {
        let (_site, model, scratch) = judged(service, "format = 'json'\nreasoning_effort = 'low'", "<input>");
        scratch.run("coact.toml --agents react --observation marks+text --actions full").exits(0);
        requests.extend(model.episode_requests());
    }
    check_against_sdks(&requests);
}
