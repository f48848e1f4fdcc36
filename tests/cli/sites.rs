//! Logins, resets and replicas of sites that keep their state.

mod access;
mod logins;
#[cfg(target_os = "linux")]
mod sharing;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use axum::Router;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::{Club, Model, Scratch, Server, assert_has, reply, task};

const RESET: &str = "reset_url = '/reset'";

fn wishing(id: u64, item: &str) -> Value {
    let check = json!({ "url": "__APP__", "locator": "document.querySelector('h1').textContent", "required_contents": { "must_include": [item] } });
    let solution = json!([{ "do": "click", "role": "button", "name": format!("Wish {item}") }]);
    task(
        id,
        json!({ "writes": null, "solution": solution, "eval": { "eval_types": ["program_html"], "program_html": [check] } }),
    )
}

/// Solved only when logged in, and only while the list is empty.
fn reading(id: u64) -> Value {
    let mut task =
        task(id, json!({ "solution": [{ "do": "see", "text": "Wish tea" }, { "do": "stop", "answer": "done" }] }));
    let check = json!({ "url": "__APP__", "locator": "document.querySelector('h1').textContent", "required_contents": { "exact_match": "Wishes:" } });
    task["eval"]["program_html"] = json!([check]);
    task["eval"]["eval_types"] = json!(["string_match", "program_html"]);
    task
}

fn scratch(config: &str, tasks: &[Value]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("coact.toml", config);
    scratch.write("tasks.json", json!(tasks).to_string());
    scratch
}

#[test]
fn readers_go_first_and_each_agents_writers_get_a_clean_site_in_task_order() {
    let club = Club::start();
    let scratch = scratch(&club.config("app", RESET), &[wishing(1, "tea"), reading(2), wishing(3, "jam"), reading(4)]);

    let planned = scratch.run("coact.toml --agents oracle,noop --reset agent --dry-run").exits(0).stdout;
    assert!(club.books().log.is_empty() && !scratch.path("out").exists());
    scratch.run("coact.toml --agents oracle,noop --reset agent --jobs 3").exits(0);

    assert_has(&planned, &["episodes: 8", "resets: 2"]);
    assert_eq!(club.books().log, ["reset", "login", "wish tea", "wish jam", "reset"]);
    assert_eq!(scratch.column("status"), ["success", "failure"].repeat(4));
    assert_eq!(scratch.column("exposed"), ["false"; 8]);
    assert!(!scratch.everything_in("out").contains(Club::PASSWORD));
}

#[test]
fn a_reset_per_episode_follows_every_change() {
    let club = Club::start();
    let scratch = scratch(&club.config("app", RESET), &[wishing(1, "tea"), wishing(2, "jam")]);

    scratch.run("coact.toml --agents oracle,noop").exits(0);

    assert_eq!(club.books().log, ["reset", "login", "wish tea", "reset", "wish jam", "reset"]);
    assert_eq!(scratch.column("status"), ["success", "failure"].repeat(2));
}

#[test]
fn with_a_replica_for_each_agent_one_reset_each_is_enough() {
    let (first, second) = (Club::start(), Club::start());
    let config = first.config("app", &format!("{RESET}\nreplicas = [{{ url = '{}' }}]", second.server.url));
    let scratch = scratch(&config, &[wishing(1, "tea"), wishing(2, "jam")]);

    scratch.run("coact.toml --agents noop,oracle --reset agent --jobs 2").exits(0);

    assert_eq!(first.books().log, ["reset", "login"]);
    assert_eq!(second.books().log, ["reset", "login", "wish tea", "wish jam"]);
    assert_eq!(scratch.column("status"), ["failure", "success"].repeat(2));
}

#[test]
fn a_reader_that_submits_a_change_is_flagged_and_the_writers_start_clean() {
    let club = Club::start();
    let mut stray = wishing(1, "jam");
    stray["writes"] = json!(false);
    let scratch = scratch(&club.config("app", RESET), &[stray, wishing(2, "tea")]);

    scratch.run("coact.toml --agents oracle,noop --reset agent").exits(0);

    assert_eq!(scratch.column("reader_wrote"), ["true", "false", "false", "false"]);
    assert_eq!(scratch.column("exposed"), ["false", "true", "false", "false"]);
    assert_eq!(club.books().log, ["reset", "login", "wish jam", "reset", "wish tea", "reset"]);
}

#[test]
fn an_episode_that_is_retried_or_resumed_after_writing_gets_a_clean_site() {
    let club = Club::start();
    let scratch = scratch(&club.config("app", RESET), &[wishing(1, "tea")]);
    let mut refusals = 2;
    let model = Model::answering(move |request| match request.turn().contains("Wishes: tea") {
        false => reply("```click [1]```"),
        true if refusals == 0 => reply("```stop []```"),
        true => {
            refusals -= 1;
            StatusCode::BAD_REQUEST.into_response()
        }
    });
    let arguments = format!("coact.toml --agents react {}", model.flags());

    scratch.run(&arguments).exits(3);
    scratch.run(&arguments).exits(0);

    assert_eq!(club.books().log, ["reset", "login", "wish tea", "reset", "wish tea", "reset", "login", "wish tea"]);
}

/// As `reset_server/server.py` in gasse/webarena-setup, which BrowserGym's `instance.py` calls.
#[test]
fn a_reset_service_that_is_already_resetting_is_waited_for() {
    let polls = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&polls);
    let status = async move || if counted.fetch_add(1, Relaxed) < 2 { "Reset ongoing" } else { "Ready for duty!" };
    let routes = Router::new().route("/reset", get(async || StatusCode::IM_A_TEAPOT)).route("/status", get(status));
    let (club, service) = (Club::start(), Server::start(routes));
    let settings = format!("reset_url = '{0}/reset'\nready_url = '{0}/status'\nready_text = 'Ready'", service.url);

    scratch(&club.config("app", &settings), &[reading(1)]).run("coact.toml --agents oracle").exits(0);

    assert_eq!(polls.load(Relaxed), 3);
}

#[test]
fn a_session_that_has_ended_is_renewed() {
    let club = Club::start();
    let leaving =
        task(2, json!({ "solution": [{ "do": "goto", "url": "__APP__/logout" }, { "do": "stop", "answer": "done" }] }));
    let scratch = scratch(&club.config("app", ""), &[reading(1), leaving, reading(3), reading(4)]);

    scratch.run("coact.toml --agents oracle").exits(0);

    assert_eq!(scratch.column("status"), ["success"; 4]);
    assert_eq!(club.books().log, ["login", "login"]);
}

#[test]
fn two_sites_on_one_host_with_one_cookie_name_both_stay_logged_in() {
    let (first, second) = (Club::start(), Club::start());
    let seeing = json!({ "do": "see", "text": "Wishes:" });
    let solution = json!([seeing, { "do": "tab_focus", "index": 1 }, seeing, { "do": "goto", "url": "__APP__" }, seeing, { "do": "stop", "answer": "done" }]);
    let both =
        task(1, json!({ "sites": ["app", "other"], "start_url": "__APP__ |AND| __OTHER__", "solution": solution }));
    let scratch = scratch(&(first.config("app", "") + &second.config("other", "")), &[both]);

    scratch.run("coact.toml --agents oracle").exits(0);

    assert_eq!(scratch.column("status"), ["success"]);
}

#[test]
fn a_failed_login_or_reset_stops_the_run_before_any_model_call() {
    let (club, model) = (Club::start(), Model::acting(&[]));
    let run = |config: String| scratch(&config, &[reading(1)]).run(&format!("coact.toml {}", model.flags()));
    let config = club.config("app", "");

    run(config.replace(Club::PASSWORD, "wrong")).is_refused_for(&["login to app", "as member"]);
    run(config.replace("page = '/login'", "page = '/login', submit = 'button=Go'"))
        .is_refused_for(&["no submit button button=Go"]);
    run(config.replace("check_page = '/'", "check_page = '/login'"))
        .is_refused_for(&["asks for a password", "`check_page`"]);
    run(config.replace("check_page = '/'", "check_page = '/logout'")).is_refused_for(&["passes with no session"]);
    run(club.config("app", "reset = 'echo no disk for $COACT_SITE; exit 4'"))
        .is_refused_for(&["reset of app", "no disk for app"]);
    run(club.config("app", "reset = ['true']\nready_text = 'Ready'\nreset_timeout_seconds = 1"))
        .is_refused_for(&["lacks \"Ready\""]);
    assert!(model.requests().is_empty());
}

#[test]
fn doctor_checks_everything_in_one_go() {
    let (club, model) = (Club::start(), Model::acting(&[]));
    let refusing = Model::answering_all(|_| StatusCode::FORBIDDEN.into_response());
    let elsewhere =
        |id, site: &str| task(id, json!({ "sites": [site], "start_url": format!("__{}__", site.to_uppercase()) }));
    let config = format!("{}[sites.down]\nurl = '{}'", club.config("app", RESET), Server::stopped());
    let scratch = scratch(&config, &[reading(1), elsewhere(2, "down"), elsewhere(3, "unnamed")]);
    let arguments = |model: &Model| format!("doctor coact.toml --tasks tasks.json {}", model.flags());

    let healthy = scratch.coact(&format!("{} --sites app", arguments(&model))).exits(0).stdout;
    let ailing = scratch.coact(&arguments(&refusing)).exits(2).stdout;

    assert_has(
        &healthy,
        &["ok    browser", "ok    model", "ok    reset of app", "ok    site app at", "ok    login to app"],
    );
    assert_has(&ailing, &["FAIL  model", "ok    login to app", "FAIL  site down", "FAIL  site unnamed", "UNNAMED"]);
}
