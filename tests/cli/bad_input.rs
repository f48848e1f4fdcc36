//! Whatever is wrong with the input or the set-up exits 2 before any episode, with its cause and a remedy.

use std::net::TcpListener;

use axum::http::StatusCode;
use axum::response::Redirect;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::support::{Scratch, Server, assert_has, chromedriver, pages, task};

#[test]
fn a_broken_task_file_is_refused_with_the_place() {
    let with = |fields: Value| json!([task(4, fields)]).to_string();
    let unknown_helper =
        json!([{ "url": "func:wipe_disk()", "locator": "", "required_contents": { "exact_match": "x" } }]);
    let cases: [(String, &[&str]); 10] = [
        ("[\n{\"task_id\": 1,]".to_owned(), &["tasks.json", "line 2"]),
        (String::new(), &["holds no tasks"]),
        ("[7]".to_owned(), &["entry 1", "a task object"]),
        (with(json!({ "intent": 3 })), &["task 4", "`intent`"]),
        (with(json!({ "tier": "tough" })), &["task 4", "unknown tier `tough`"]),
        (json!([task(4, json!({})), task(4, json!({}))]).to_string(), &["duplicate task id 4"]),
        (with(json!({ "eval": { "eval_types": ["url_match"] } })), &["task 4", "`reference_url`"]),
        (
            with(json!({ "eval": { "eval_types": ["program_html"], "program_html": unknown_helper } })),
            &["task 4", "wipe_disk"],
        ),
        (with(json!({ "start_url": "__SHOP__/cart" })), &["task 4", "__SHOP__"]),
        (with(json!({ "storage_state": "./.auth/app_state.json" })), &["task 4", "[sites.app.login]"]),
    ];
    let scratch = Scratch::new().env("APP", &Server::stopped());
    for (contents, words) in cases {
        scratch.write("tasks.json", contents);
        scratch.run("--agents noop").is_refused_for(words);
    }
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_file_past_the_limits_is_refused() {
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("large.json")).unwrap().set_len(1 << 30).unwrap();
    scratch.write("deep.json", "[".repeat(100_000) + &"]".repeat(100_000));
    scratch.write("deep.toml", format!("[model.extra]\nx = {}", "[".repeat(100_000)));

    scratch.coact("tasks --tasks large.json").is_refused_for(&["large.json", "limit of 256 MB"]);
    scratch.coact("tasks --tasks deep.json").is_refused_for(&["deep.json", "recursion limit"]);
    scratch.coact("tasks deep.toml").is_refused_for(&["deep.toml", "line 2"]);
}

#[test]
fn a_wrong_number_is_explained_in_a_users_words() {
    let scratch = Scratch::new();
    for (config, words) in [
        ("jobs = 0", "a whole number above 0"),
        ("retries = 'two'", "expected a whole number"),
        ("jobs =\u{a0}2", "no-break space"),
    ] {
        scratch.write("coact.toml", format!("[run]\n{config}"));
        scratch.coact("run coact.toml").is_refused_for(&["line 2", words]);
    }
    for flag in ["--jobs", "--trials", "--max-steps", "--sample"] {
        scratch.coact(&format!("run {flag} 0")).is_refused_for(&[flag, "above 0"]);
    }
}

fn with_driver(script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write_script("driver", script);
    scratch.env("CHROMEDRIVER", "./driver")
}

#[test]
fn a_driver_that_finds_its_port_taken_is_started_again_but_not_for_ever() {
    let real = chromedriver();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let clash = format!("exec '{}' --port={}", real.display(), taken.local_addr().unwrap().port());
    let run = "run --task-ids 1000 --agents oracle --out out";

    let once = with_driver(&format!("mkdir clashed && {clash}\nexec '{}' \"$@\"", real.display()));
    once.coact(run).exits(0);
    assert!(once.path("clashed").exists());
    assert_eq!(once.column("status"), ["success"]);

    with_driver(&clash).coact(run).is_refused_for(&["cannot start the driver", "port not available"]);
}

#[test]
fn a_driver_of_another_version_is_named_by_doctor_and_run() {
    let message = "session not created: This version of ChromeDriver only supports Chrome version 114";
    let refusal = json!({ "value": { "error": "session not created", "message": message, "stacktrace": "" } });
    let driver = Server::start(Router::new().fallback(async || (StatusCode::INTERNAL_SERVER_ERROR, Json(refusal))));
    let port = driver.url.rsplit(':').next().unwrap();
    let scratch = with_driver(&format!("echo 'ChromeDriver was started successfully on port {port}.'; sleep 600"));

    for command in ["doctor", "run"] {
        let outcome = scratch.coact(&format!("{command} --sample 1 --agents noop")).exits(2);
        assert_has(&(outcome.stdout + &outcome.stderr), &["only supports Chrome version 114", "same major version"]);
    }
}

#[test]
fn wrong_arguments_are_named() {
    let cases: [(&str, &[&str]); 10] = [
        ("--agents react,robot", &["unknown agent `robot`", "coact-fs"]),
        ("--agents noop,noop", &["twice"]),
        ("--sites shop", &["unknown site `shop`", "shopping_admin"]),
        ("--task-ids 7", &["no task 7"]),
        ("--task-ids 9-5", &["1,5-9"]),
        ("--sample 0", &["--sample"]),
        ("--tasks missing.json", &["missing.json"]),
        ("--agents react --tiers outcome", &["react and coact"]),
        ("--max-cost 5", &["input_price"]),
        ("missing.toml", &["missing.toml"]),
    ];
    for (arguments, words) in cases {
        Scratch::new().coact(&format!("run {arguments}")).is_refused_for(words);
    }
}

#[test]
fn an_unknown_config_key_is_named_with_its_line_and_no_password_is_quoted() {
    let scratch = Scratch::new();
    scratch.write("typo.toml", "[run]\n\njob = 2\n");
    scratch.write("quote.toml", "[sites.app.login]\npassword = hunter2\n");

    scratch.coact("run typo.toml").is_refused_for(&["typo.toml", "line 3", "`job`", "jobs"]);
    assert!(!scratch.coact("run quote.toml").exits(2).stderr.contains("hunter2"));
}

#[test]
fn a_missing_model_key_or_driver_says_how_to_supply_it() {
    Scratch::new().coact("run --sample 1").is_refused_for(&["OPENAI_API_KEY", "--base-url"]);
    Scratch::new()
        .coact(&format!("run --sample 1 --base-url {}", Server::stopped()))
        .is_refused_for(&["cannot be reached"]);
    Scratch::new()
        .env("PATH", "")
        .coact("run --sample 1 --agents noop")
        .is_refused_for(&["chromedriver", "chromium-driver"]);
    Scratch::new()
        .env("CHROMIUM", "false")
        .coact("run --sample 1 --agents noop")
        .is_refused_for(&["same major version"]);
    Scratch::new()
        .coact(&format!("run --sample 1 --agents noop --webdriver {}", Server::stopped()))
        .is_refused_for(&["--webdriver"]);
}

#[test]
fn a_site_that_is_missing_down_or_elsewhere_is_named() {
    let elsewhere = Server::start(pages(&[("/", "Home")]));
    let target = elsewhere.url.clone();
    let moved = Server::start(Router::new().fallback(async move || Redirect::to(&target)));
    let at = |url: &str| Scratch::with_tasks(&moved, [task(1, json!({}))]).env("APP", url).run("--agents noop");

    at("").is_refused_for(&["`app`", "no address", "APP", "[sites.app]"]);
    at(&Server::stopped()).is_refused_for(&["site app does not answer"]);
    at(&moved.url).is_refused_for(&["redirects to another host", &elsewhere.url]);
}
