//! Each call's own model and price, and the limit on a run's cost.

use axum::Json;
use axum::response::IntoResponse;
use axum::routing::post;
use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, jobs, reply};

const DONE: &str = "```stop [done]```";
const PRICED: &str = "[model]\nname = 'scripted'\ninput_price = 1000\noutput_price = 2000\n";

#[test]
fn another_model_does_not_get_the_configs_price() {
    let (model, (_site, scratch)) = (Model::answering(|_| reply(DONE)), jobs(1));
    let agents = "[agents.big]\nkind = 'react'\nmodels.react.name = 'big'\n\
                  [agents.odd]\nkind = 'react'\nmodels.react.name = 'odd'";
    scratch.write("coact.toml", format!("{PRICED}prices.big = {{ input = 5000, output = 0 }}\n{agents}"));
    let run = |more: &str| scratch.run(&format!("coact.toml --base-url {} {more}", model.url()));

    run("--agents odd --max-cost 9").is_refused_for(&["prices of odd", "`prices`"]);
    run("--agents react --model other --max-cost 9").is_refused_for(&["prices of other"]);
    let outcome = run("--agents react,big,odd").exits(0);

    assert_eq!(scratch.column("cost"), ["0.120000", "0.500000", ""]);
    assert_eq!(scratch.trace(1, "big")["turns"][0]["exchanges"][0]["model"], "big");
    assert_has(&outcome.stdout, &["Model: big; odd; scripted."]);
    scratch.coact("run --replay out --out again").exits(0);
    assert_eq!(scratch.csv("again/episodes.csv")[1]["cost"], "0.500000");
}

#[test]
fn writing_to_the_cache_is_priced_in_each_api() {
    let details = json!({ "cached_tokens": 20, "cache_write_tokens": 40 });
    let text = json!([{ "type": "text", "text": DONE }]);
    let chat = json!({ "prompt_tokens": 100, "completion_tokens": 0, "prompt_tokens_details": details });
    let responses = json!({ "input_tokens": 100, "output_tokens": 0, "input_tokens_details": details });
    let anthropic = json!({
        "input_tokens": 40, "output_tokens": 0, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 40,
        "cache_creation": { "ephemeral_5m_input_tokens": 32, "ephemeral_1h_input_tokens": 8 },
    });
    for (api, answer, cost) in [
        ("openai", json!({ "choices": [{ "message": { "content": DONE } }], "usage": chat }), "0.092000"),
        ("responses", json!({ "output": [{ "type": "message", "content": text }], "usage": responses }), "0.092000"),
        ("anthropic", json!({ "content": text, "usage": anthropic }), "0.098000"),
    ] {
        let (model, (_site, scratch)) = (Model::answering_all(move |_| Json(answer.clone()).into_response()), jobs(1));
        scratch.write("coact.toml", format!("{PRICED}cached_input_price = 100\napi = '{api}'"));

        scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(0);

        assert_eq!(scratch.column("cost"), [cost], "{api}");
    }
}

#[test]
fn a_call_that_times_out_is_charged_to_the_limit() {
    let only_the_trial =
        async |body: String| if body.contains("job 1") { std::future::pending().await } else { reply("OK") };
    let silent = Server::start(axum::Router::new().route("/chat/completions", post(only_the_trial)));
    let (_site, scratch) = jobs(1);
    scratch.write("coact.toml", format!("{PRICED}timeout_seconds = 2"));

    let outcome = scratch.run(&format!("coact.toml --agents react --max-cost 1 --base-url {}", silent.url)).exits(3);

    assert_has(&outcome.stderr, &["spent its --max-cost"]);
}

#[test]
fn a_limit_that_cannot_be_kept_is_refused() {
    let (_site, scratch) = jobs(1);
    for (settings, words) in [
        ("drives = 'browser'".to_owned(), "needs the prices"),
        (format!("drives = 'browser'\nproxy = false\n{PRICED}"), "nothing counts"),
        ("[model]\ninput_price = -1\noutput_price = 1".to_owned(), "needs the prices"),
    ] {
        scratch.write("coact.toml", format!("[agents.own]\ncommand = ['true']\n{settings}"));

        scratch.run("coact.toml --agents own --max-cost 1").is_refused_for(&["--max-cost", words]);
    }
}

#[test]
fn a_dry_run_goes_by_first_pages_and_knows_nothing_of_a_program() {
    let scratch = Scratch::new();
    scratch.write("coact.toml", "[model]\ninput_price = 10\noutput_price = 10\n[agents.own]\ncommand = ['true']");
    let plan = |agents: &str| {
        scratch.coact(&format!("run coact.toml --task-ids 1000,1001 --dry-run --agents {agents}")).exits(0).stdout
    };

    assert_has(&plan("react"), &["react: about 20 calls", "from 2 first pages", "cost: about $0."]);
    assert_has(&plan("own"), &["own: unknown; play a few tasks", "cost: unknown\n"]);
}
