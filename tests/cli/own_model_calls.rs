//! The proxy through which a program calls its model.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::support::services::{self, Said, Service};
use crate::support::{Model, Scratch, Server, assert_has, jobs, reply};

const KEY: &str = "sk-real-0123456789";
const ASK: &str = r#"
import json, os, urllib.error, urllib.request as web
def ask(url=os.environ["OPENAI_BASE_URL"] + "/chat/completions", key=os.environ["OPENAI_API_KEY"], **more):
    body = {"model": os.environ["COACT_MODEL"], "messages": [{"role": "user", "content": "Well?"}], **more}
    headers = {"Content-Type": "application/json", "Authorization": "Bearer " + key}
    try:
        return web.urlopen(web.Request(url, json.dumps(body).encode(), headers)).read().decode()
    except urllib.error.HTTPError as refusal:
        return str(refusal.code)
def answer(text):
    open(os.environ["COACT_ANSWER_FILE"], "w").write(text)
def said():
    return json.loads(ask())["choices"][0]["message"]["content"]
"#;

/// `settings` go into `[agents.own]`, and may open more tables.
fn prepare(script: &str, settings: &str, count: u64) -> (Scratch, Server) {
    let (site, scratch) = jobs(count);
    scratch.write("agent.py", format!("{ASK}{script}"));
    scratch.write("coact.toml", format!("[agents.own]\ncommand = ['python3', 'agent.py']\n{settings}"));
    (scratch.env("OPENAI_API_KEY", KEY), site)
}

fn stream(events: &[Value]) -> Response {
    let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    ([(header::CONTENT_TYPE, "text/event-stream")], body).into_response()
}

#[test]
fn a_program_gets_a_key_of_its_own_and_its_calls_are_counted_priced_and_replayed() {
    let script = "open('seen', 'w').write(json.dumps([ask(key='other'), dict(os.environ)]))\nanswer(said())";
    let settings =
        "drives = 'browser'\n[model]\ninput_price = 1000\noutput_price = 2000\napi_key_env = 'OPENAI_API_KEY'";
    let (scratch, _site) = prepare(script, settings, 1);
    let model = Model::replying(["done"]);

    scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(0);

    let row = &scratch.episodes()[0];
    assert_eq!([&row["status"], &row["model_calls"], &row["prompt_tokens"]], ["success", "1", "100"]);
    assert_eq!(row["cost"].parse(), Ok(0.12));
    assert_eq!(model.requests()[0].headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(scratch.json("seen")[0], "401");
    assert!(!scratch.read("seen").contains(KEY));
    assert_has(&scratch.trace(1, "own").to_string(), &["Well?"]);
    drop(model);
    scratch.coact("run coact.toml --replay out --out again").exits(0);
    assert_eq!(scratch.csv("again/episodes.csv")[0]["status"], "success");
}

#[test]
fn a_programs_calls_reach_each_makers_service_at_its_own_path_with_its_own_headers() {
    for service in Service::ALL {
        let call = match service {
            Service::Anthropic | Service::Haiku => "os.environ['ANTHROPIC_BASE_URL'] + '/v1/messages', max_tokens=2000",
            _ => "max_completion_tokens=2000",
        };
        let model = service.saying([Said::Text("done".to_owned())]);
        let settings = format!("drives = 'browser'\n{}", service.config(&model));
        let (scratch, _site) = prepare(&format!("answer('done' if '\"done\"' in ask({call}) else 'no')"), &settings, 1);
        let scratch = scratch.env("KEY", services::KEY);

        scratch.run("coact.toml --agents own").exits(0);

        assert_eq!([scratch.column("status"), scratch.column("prompt_tokens")], [["success"], ["100"]], "{service:?}");
    }
}

#[test]
fn streams_of_both_makers_pass_through_whole_and_are_counted_also_on_the_line_protocol() {
    let openai = [
        json!({ "choices": [{ "delta": { "content": "do" } }] }),
        json!({ "choices": [{ "delta": { "content": "ne" }, "finish_reason": "stop" }] }),
        json!({ "choices": [], "usage": { "prompt_tokens": 7, "completion_tokens": 2 } }),
    ];
    let anthropic = [
        json!({ "type": "message_start", "message": { "usage": { "input_tokens": 7, "output_tokens": 1 } } }),
        json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": "done" } }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 2 } }),
    ];
    for (api, events, url) in
        [("openai", openai, ""), ("anthropic", anthropic, "os.environ['ANTHROPIC_BASE_URL'] + '/v1/messages',")]
    {
        let script = format!(
            "input()\nopen('seen', 'w').write(ask({url} stream=True))\nprint(json.dumps(dict(action='stop [done]', prompt_tokens=7)))"
        );
        let (scratch, _site) = prepare(&script, &format!("proxy = true\n[model]\napi = '{api}'"), 1);
        let sent: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
        let model = Model::answering(move |_| stream(&events));

        scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(0);

        assert_eq!(scratch.read("seen"), sent);
        assert_eq!([scratch.column("prompt_tokens"), scratch.column("completion_tokens")], [["7"], ["2"]]);
        assert_eq!(scratch.trace(1, "own")["turns"][0]["exchanges"][0]["reply"]["text"], "done");
    }
}

#[test]
fn a_fault_of_the_service_is_an_error_although_the_program_crashes_of_it() {
    type Answer = fn() -> Response;
    let answers: [(Answer, &str); 3] = [
        (|| (StatusCode::SERVICE_UNAVAILABLE, "overloaded").into_response(), "overloaded"),
        (|| (StatusCode::BAD_REQUEST, "no such setting").into_response(), "refused every call"),
        (|| stream(&[json!({ "choices": [{ "delta": { "content": "do" } }] })]), "broke off"),
    ];
    for (answer, expected) in answers {
        let (scratch, _site) =
            prepare("answer(said())", "drives = 'browser'\n[run]\nretries = 0\n[model]\nretries = 0", 1);
        let model = Model::answering(move |_| answer());

        scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(3);

        assert_eq!(scratch.column("status"), ["error"]);
        assert_has(&scratch.column("reason")[0], &[expected]);
    }
}

#[test]
fn a_program_that_never_stops_asking_is_ended_by_the_limits_on_calls_and_on_cost() {
    let settings =
        "drives = 'browser'\n[model]\ninput_price = 1000\noutput_price = 2000\n[limits]\nmax_model_calls = 3";
    let (scratch, _site) = prepare("while True: ask()", settings, 2);
    let model = Model::answering(|_| reply("more"));

    let ran = scratch.run(&format!("coact.toml --agents own --jobs 1 --max-cost 0.45 {}", model.flags()));

    assert_eq!(scratch.column("stop_reason")[0], "max_model_calls");
    assert_eq!(scratch.column("status"), ["failure", "error"]);
    assert_eq!(model.requests().len(), 4);
    assert_has(&ran.stderr, &["--max-cost"]);
}

#[test]
fn a_replayed_reply_names_the_same_element_although_the_program_has_numbered_it_anew() {
    let script = r#"
page = open("page").read()
reply = json.loads(ask(messages=[{"role": "user", "content": page}]))["choices"][0]["message"]["content"]
answer(page.split(f"[{json.loads(reply)['index']}]<a>")[1].split()[0])"#;
    let (scratch, _site) = prepare(script, "drives = 'browser'", 1);
    scratch.write("page", "[2]<a>other [3]<a>done");
    let model = Model::replying([r#"{"index": 3}"#]);
    scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(0);

    scratch.write("page", "[3]<a>other [14]<a>done");
    scratch.coact("run coact.toml --replay out --out again").exits(0);

    assert_eq!(scratch.csv("again/episodes.csv")[0]["status"], "success");
}
