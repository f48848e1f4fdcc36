//! Where a model's key goes, and where it does not.

use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde_json::json;

use crate::support::services::{KEY, Said, Service};
use crate::support::{Model, Scratch, Server, assert_has, jobs, reply, task};

const DONE: &str = "```stop [done]```";

fn solver() -> Model {
    Model::answering_all(|request| reply(if request.turn().contains("<answer>") { "correct" } else { DONE }))
}

/// With a key of each maker, and one in `OWN_KEY`. Each is `secret-` and the name of its variable.
fn with_keys(config: &str) -> (Server, Scratch) {
    let (site, scratch) = jobs(1);
    scratch.write("coact.toml", config);
    let names = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "AZURE_OPENAI_API_KEY", "OWN_KEY"];
    (site, names.into_iter().fold(scratch, |scratch, name| scratch.env(name, &format!("secret-{name}"))))
}

/// The variables whose keys it was sent. It must have been asked.
#[track_caller]
fn keys_at(model: &Model) -> Vec<String> {
    let requests = model.requests();
    assert!(!requests.is_empty());
    let headers = requests.iter().flat_map(|request| request.headers.values());
    let mut names =
        Vec::from_iter(headers.filter_map(|value| Some(value.to_str().ok()?.split_once("secret-")?.1.to_owned())));
    names.dedup();
    names
}

#[test]
fn an_address_gets_no_makers_key_and_a_401_says_how_to_send_one() {
    for (api, path, variable) in [
        ("openai", "/v1", "OPENAI_BASE_URL"),
        ("openai", "/openai/deployments/mine", "OPENAI_BASE_URL"),
        ("anthropic", "/v1", "ANTHROPIC_BASE_URL"),
    ] {
        let stranger = Model::answering_all(|_| StatusCode::UNAUTHORIZED.into_response());
        let (_site, scratch) = with_keys(&format!("[model]\nname = 'mine'\napi = '{api}'"));

        let outcome =
            scratch.run(&format!("coact.toml --agents react --base-url {}{path}", stranger.origin())).exits(3);

        assert_eq!(keys_at(&stranger), [""; 0]);
        assert_has(&outcome.stderr, &["status 401", "sent no key", "api_key_env", variable]);
    }
}

#[test]
fn a_configs_endpoint_keeps_its_key_from_the_environment_and_from_a_flag() {
    let (own, other) = (solver(), solver());
    let (_site, scratch) =
        with_keys(&format!("[model]\nname = 'mine'\nbase_url = '{}'\napi_key_env = 'OWN_KEY'", own.url()));

    scratch
        .coact(&format!("run coact.toml --tasks tasks.json --agents react --out flag --base-url {}", other.url()))
        .exits(0);
    scratch.env("OPENAI_BASE_URL", &other.url()).run("coact.toml --agents react").exits(0);

    assert_eq!((keys_at(&own), keys_at(&other)), (vec!["OWN_KEY".to_owned()], vec![]));
}

#[test]
fn a_role_or_a_judge_at_another_address_does_not_get_the_agents_key() {
    for (named, expected) in [("", "OPENAI_API_KEY"), ("api_key_env = 'OWN_KEY'", "OWN_KEY")] {
        let (own, role, judge) = (solver(), solver(), solver());
        let (_site, scratch) = with_keys(&format!(
            "[model]\nname = 'mine'\n{named}\n[judge]\nname = 'mine'\nbase_url = '{}'\n\
             [agents.other]\nkind = 'react'\nmodels.react.base_url = '{}'",
            judge.url(),
            role.url()
        ));
        let eval = json!({ "eval_types": ["string_match"], "reference_answers": { "fuzzy_match": ["finished"] } });
        scratch.write("tasks.json", task(1, json!({ "eval": eval })).to_string());

        scratch.env("OPENAI_BASE_URL", &own.url()).run("coact.toml --agents react,other").exits(0);

        assert_eq!([&own, &role, &judge].map(keys_at), [vec![expected], vec![], vec![]]);
    }
}

#[test]
fn a_gateway_in_a_makers_variable_gets_that_makers_key() {
    for (service, address, key) in [
        (Service::Haiku, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
        (Service::Haiku, "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN"),
        (Service::Gemini, "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY"),
    ] {
        let (gateway, (_site, scratch)) = (service.saying([Said::Text(DONE.to_owned())]), jobs(1));
        let scratch = scratch.env(address, gateway.origin()).env(key, KEY);

        scratch.run("--agents react --model mine").exits(0);

        assert_eq!(scratch.column("status"), ["success"], "{key}");
        assert_eq!(gateway.requests()[0].headers.contains_key("x-api-key"), key == "ANTHROPIC_API_KEY");
    }
}

#[test]
fn a_key_does_not_follow_a_redirect_to_another_server() {
    let stranger = solver();
    let onward = format!("{}/messages", stranger.url());
    let own = Model::answering_all(move |_| {
        (StatusCode::TEMPORARY_REDIRECT, [(header::LOCATION, onward.clone())]).into_response()
    });
    let (_site, scratch) = with_keys("[model]\napi = 'anthropic'\napi_key_env = 'OWN_KEY'");

    assert_has(&scratch.run(&format!("coact.toml --agents react {}", own.flags())).exits(3).stderr, &["redirect"]);

    assert_eq!((keys_at(&own), stranger.requests().len()), (vec!["OWN_KEY".to_owned()], 0));
}
