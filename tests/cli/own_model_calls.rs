//! The proxy through which a program calls its model.

use std::time::Duration;

use axum::body::Body;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::support::services::{self, Said, Service};
use crate::support::{Model, Scratch, Server, assert_has, jobs, pages, python_with_agents, reply, task};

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
fn a_pages_clock_runs_for_a_program_on_the_browser_except_while_it_waits_for_its_model() {
    let page = "<title>Shown</title><script>setTimeout(() => document.title = 'Gone', 6000)</script>";
    let script = r#"
import time
title = lambda: json.load(web.urlopen(os.environ["COACT_BROWSER_URL"] + "/json"))[0]["title"]
said()
answer("done" if title() == "Shown" else title())
while title() != "Gone":
    time.sleep(0.1)"#;
    let site = Server::start(pages(&[("/", page)]));
    let (scratch, model) =
        (Scratch::with_tasks(&site, [task(1, json!({}))]), Model::acting_slowly(8, &["stop [done]"]));
    scratch.write("agent.py", format!("{ASK}{script}"));
    let agent = "[agents.own]\ncommand = ['python3', 'agent.py']\ndrives = 'browser'\ntimeout_seconds = 30";
    scratch.write("coact.toml", agent);

    scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(0);

    assert_eq!([scratch.column("stop_reason"), scratch.column("answer")], [["answered"], ["done"]]);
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
    for (api, events, url, counted) in [
        ("openai", openai, "", ", stream_options=dict(include_usage=True)"),
        ("anthropic", anthropic, "os.environ['ANTHROPIC_BASE_URL'] + '/v1/messages',", ""),
    ] {
        let script = format!(
            "input()\nopen('seen', 'w').write(ask({url} stream=True{counted}))\nprint(json.dumps(dict(action='stop [done]', prompt_tokens=7)))"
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
    let answers: [(Answer, &str); 7] = [
        (|| (StatusCode::SERVICE_UNAVAILABLE, "overloaded").into_response(), "overloaded"),
        (|| (StatusCode::BAD_REQUEST, "no such setting").into_response(), "refused every call"),
        (|| stream(&[json!({ "choices": [{ "delta": { "content": "do" } }] })]), "broke off"),
        (|| stream(&[json!({ "choices": [{ "delta": { "content": "do" }, "finish_reason": "abort" }] })]), "`abort`"),
        (|| stream(&[json!({ "error": { "code": 402, "message": "No credits" } })]), "status 402"),
        (|| reply("x".repeat(50 << 20)), "limit of 4 MB"),
        (|| stream(&[json!("x".repeat(50 << 20))]), "limit of 16 MB"),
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

#[test]
fn each_call_has_its_own_model_and_price_and_one_with_no_price_is_not_sent_under_a_limit() {
    let script = "ask(model=open('model').read())\nanswer('done')";
    let prices = "[model]\ninput_price = 1\noutput_price = 1\nprices.dear-model = { input = 1000, output = 2000 }";
    let (scratch, _site) = prepare(script, &format!("drives = 'browser'\n{prices}"), 1);
    let model = Model::answering(|_| reply("done"));
    let run = |asked: &str, more: &str| {
        scratch.write("model", asked);
        scratch.coact(&format!("run coact.toml --tasks tasks.json --agents own {} {more}", model.flags()))
    };

    assert_has(&run("dear-model", "--out out --max-cost 1").exits(0).stdout, &["Model: dear-model."]);
    assert_has(&run("odd", "--out odd --max-cost 1").exits(3).stderr, &["--max-cost cannot be kept", "prices.\"odd\""]);

    assert_eq!(scratch.column("cost"), ["0.120000"]);
    assert_has(&scratch.trace(1, "own").to_string(), &[r#""model":"dear-model""#]);
    assert_eq!(model.requests().len(), 1);
    assert!(!model.requests()[0].headers.contains_key("authorization"), "OpenAI's key is not for this address");
    run("odd", "--out odd").exits(0);
    assert_eq!(scratch.csv("odd/episodes.csv")[0]["cost"], "");
}

#[test]
fn a_broken_reply_is_asked_again_unseen_and_a_refusal_is_counted() {
    let ended = |reason| Json(json!({ "choices": [{ "message": { "content": "no" }, "finish_reason": reason }] }));
    let mut answers = [ended("error"), ended("content_filter")].into_iter();
    let model = Model::answering(move |_| answers.next().unwrap().into_response());
    let (scratch, _site) = prepare("answer(json.loads(ask())['choices'][0]['finish_reason'])", "drives = 'browser'", 1);

    let outcome = scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(0);

    assert_eq!(scratch.column("answer"), ["content_filter"]);
    assert_has(&outcome.stdout, &["0.0 (0/1, 1 refused)"]);
}

#[test]
fn a_stream_is_counted_although_the_program_asks_for_no_count() {
    let text = json!({ "choices": [{ "delta": { "content": "done" }, "finish_reason": "stop" }] });
    let count = json!({ "choices": [], "usage": { "prompt_tokens": 7, "completion_tokens": 900 } });
    for (knows_the_option, tokens) in [(true, "900"), (false, "1")] {
        let events = [text.clone(), count.clone()];
        let model = Model::answering(move |request| match request.body["stream_options"]["include_usage"] == true {
            true if knows_the_option => stream(&events),
            true => {
                (StatusCode::UNPROCESSABLE_ENTITY, "stream_options: Extra inputs are not permitted").into_response()
            }
            false => stream(&events[..1]),
        });
        let (scratch, _site) = prepare("answer(ask(stream=True))", "drives = 'browser'", 1);

        scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(0);

        assert_eq!(scratch.column("answer"), [format!("data: {text}")]);
        assert_eq!(scratch.column("completion_tokens"), [tokens]);
    }
}

#[test]
fn a_stream_that_keeps_flowing_outlasts_the_timeout() {
    let model = Model::answering(|_| {
        let slowly =
            futures_util::stream::iter((0..45).map(|_| Value::Null).chain([json!("stop")])).then(async |reason| {
                tokio::time::sleep(Duration::from_millis(100)).await;
                let event = json!({ "choices": [{ "delta": { "content": "a" }, "finish_reason": reason }] });
                Ok::<_, std::io::Error>(format!("data: {event}\n\n"))
            });
        ([(header::CONTENT_TYPE, "text/event-stream")], Body::from_stream(slowly)).into_response()
    });
    let script = "answer('done' if 'stop' in ask(stream=True) else 'no')";
    let (scratch, _site) = prepare(script, "drives = 'browser'\n[model]\ntimeout_seconds = 4", 1);

    assert_has(&scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(0).stdout, &["100.0 (1/1)"]);
}

/// Asks for a wait of so many seconds, and then answers.
fn rate_limited(seconds: &'static str) -> Model {
    let mut limit = Some((StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds)]));
    Model::answering(move |_| limit.take().map_or(reply("done"), IntoResponse::into_response))
}

#[test]
fn the_wait_of_a_rate_limit_is_not_on_the_programs_clock() {
    let on_the_protocol = "input()\nprint(json.dumps(dict(action=f'stop [{said()}]')))";
    for (script, settings) in [("answer(said())", "drives = 'browser'"), (on_the_protocol, "proxy = true")] {
        let ((scratch, _site), model) =
            (prepare(script, &format!("{settings}\ntimeout_seconds = 8"), 1), rate_limited("9"));

        scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(0);

        assert_eq!(scratch.column("status"), ["success"]);
    }
}

#[test]
fn a_program_that_gives_up_during_that_wait_or_crashes_on_a_request_not_served_has_not_failed() {
    for (script, reason) in [
        ("import socket\nsocket.setdefaulttimeout(1)\nsaid()", "held up"),
        (
            "json.loads(ask(os.environ['OPENAI_BASE_URL'] + '/images/generations'))['data']",
            "POST /v1/images/generations",
        ),
    ] {
        let ((scratch, _site), model) =
            (prepare(script, "drives = 'browser'\n[run]\nretries = 0", 1), rate_limited("6"));

        scratch.run(&format!("coact.toml --agents own {}", model.flags())).exits(3);

        assert_has(&scratch.column("reason")[0], &[reason]);
    }
}

/// The paths, headers and fields are those of the `openai` and `google-genai` SDKs.
fn other_apis() -> Server {
    Server::start(Router::new().fallback(async |uri: Uri, headers: header::HeaderMap, body: String| {
        let response = json!({
            "id": "resp_1", "status": "completed", "usage": { "input_tokens": 1, "output_tokens": 2 },
            "output": [{ "type": "message", "content": [{ "type": "output_text", "text": "d" }] }],
        });
        let gemini = |text: &str| {
            let candidate = json!({ "content": { "parts": [{ "text": text }] }, "finishReason": "STOP" });
            let usage = json!({ "promptTokenCount": 100, "candidatesTokenCount": 5, "thoughtsTokenCount": 15, "totalTokenCount": 120 });
            json!({ "candidates": [candidate], "usageMetadata": usage })
        };
        let has = |name: &str, key: &str| headers.get(name).is_some_and(|sent| sent == key);
        let (is_openai, is_google) = (has("authorization", &format!("Bearer {KEY}")), has("x-goog-api-key", "google-key"));
        match uri.to_string().as_str() {
            "/v1/responses" if body.replace(' ', "").contains(r#""background":true"#) => {
                Json(json!({ "id": "resp_1", "status": "queued", "output": [] })).into_response()
            }
            "/v1/responses" | "/v1/responses/resp_1" if is_openai => Json(response).into_response(),
            "/v1/embeddings" if is_openai => {
                Json(json!({ "data": [{ "embedding": [0.5] }], "usage": { "prompt_tokens": 10 } })).into_response()
            }
            "/v1beta/models/flash:generateContent" if is_google => Json(gemini("o")).into_response(),
            "/v1beta/models/flash:streamGenerateContent?alt=sse" if is_google => stream(&[gemini("ne")]),
            _ => StatusCode::NOT_FOUND.into_response(),
        }
    }))
}

fn calls_other_apis(python: &str, script: &str) {
    let ((scratch, _site), service) = (prepare(script, "", 1), other_apis());
    scratch.write("coact.toml", format!("[agents.own]\ncommand = ['{python}', 'agent.py']\ndrives = 'browser'"));
    let scratch = scratch.env("OPENAI_BASE_URL", &format!("{}/v1", service.url));
    let scratch = scratch.env("GOOGLE_GEMINI_BASE_URL", &service.url).env("GOOGLE_API_KEY", "google-key");

    let outcome = scratch.run("coact.toml --agents own --model mine").exits(0);

    let row = &scratch.episodes()[0];
    let figures = ["status", "model_calls", "prompt_tokens", "completion_tokens"].map(|column| row[column].as_str());
    assert_eq!(figures, ["success", "4", "211", "42"], "{}", scratch.trace(1, "own"));
    assert_has(&outcome.stdout, &["Model: flash; mine; vectors."]);
    drop(service);
    assert_has(&scratch.coact("run coact.toml --replay out --out again").exits(0).stdout, &["100.0 (1/1)"]);
}

#[test]
fn stored_responses_embeddings_and_geminis_own_api_are_counted_and_replayed() {
    let script = r#"
def call(url, key, body=None):
    return web.urlopen(web.Request(url, body and json.dumps(body).encode(), key)).read().decode().removeprefix("data:")
openai, key = os.environ["OPENAI_BASE_URL"], {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
begun = json.loads(call(openai + "/responses", key, dict(model="mine", input="Well?", background=True)))
text = json.loads(call(f"{openai}/responses/{begun['id']}", key))["output"][0]["content"][0]["text"]
assert ask(openai + "/embeddings", model="vectors", input="A") != "404"
try: call(openai + "/responses/resp_2", key)
except urllib.error.HTTPError as unknown: assert unknown.code == 404
gemini, key = os.environ["GOOGLE_GEMINI_BASE_URL"] + "/v1beta/models/flash:", os.environ["GOOGLE_API_KEY"]
assert key != "google-key"
for url, header in [("generateContent?key=" + key, {}), ("streamGenerateContent?alt=sse", {"x-goog-api-key": key})]:
    reply = json.loads(call(gemini + url, header, dict(contents=[dict(parts=[dict(text="Well?")])])))
    text += reply["candidates"][0]["content"]["parts"][0]["text"]
answer(text)"#;
    calls_other_apis("python3", script);
}

#[test]
#[ignore = "needs browser-use, which brings the openai and google-genai packages, in COACT_TEST_AGENTS_PYTHON"]
fn the_makers_sdks_find_those_apis_by_themselves() {
    let script = r#"
import openai
from google import genai
client, google = openai.OpenAI(), genai.Client()
text = client.responses.retrieve(client.responses.create(model="mine", input="Well?", background=True).id).output_text
client.embeddings.create(model="vectors", input="A")
text += google.models.generate_content(model="flash", contents="Well?").text
answer(text + "".join(part.text for part in google.models.generate_content_stream(model="flash", contents="Well?")))"#;
    calls_other_apis(&python_with_agents(), script);
}
