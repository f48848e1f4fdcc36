//! Pages that go on without end, and what is said when the browser cannot cope.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::response::Html;
use axum::routing::{MethodRouter, get};
use serde_json::json;

use super::turns_with;
use crate::support::{Model, Scratch, Server, assert_has, full_browser, pages, reply, task};

#[test]
fn a_page_that_opens_tabs_without_end_is_an_error_and_the_run_goes_on() {
    let page = "<button onclick='setInterval(() => window.open(`/next`), 0)'>Open</button>";
    let site = Server::start(pages(&[("/", page), ("/next", "Next")]));
    let scratch = Scratch::with_tasks(&site, [1, 2].map(|id| task(id, json!({}))));
    // However slowly the tabs open, they get there while the agent waits.
    let model = Model::answering(|request| {
        let action = match request.turn() {
            turn if turn.contains("job 2") => "stop [done]",
            turn if turn.contains("Tab 1") => "wait [5]",
            _ => "click [<<button>>]",
        };
        reply(request.resolve(&format!("```{action}```")))
    });
    scratch.write("coact.toml", "[run]\nretries = 0");

    scratch.run(&format!("coact.toml --agents react --actions full --jobs 1 {}", model.flags())).exits(3);

    assert_eq!(scratch.column("status"), ["error", "success"]);
    assert_has(&scratch.column("reason")[0], &["more than 50 tabs"]);
}

/// A page with this script, whose heading counts its loads.
fn counting(script: &'static str) -> MethodRouter {
    let loads = std::sync::Arc::new(AtomicUsize::new(1));
    get(async move || {
        let load = loads.fetch_add(1, Ordering::Relaxed);
        Html(format!("<h1>Load {load}</h1><a href=/next target=_top>Leave</a><script>{script}</script>"))
    })
}

#[test]
fn a_page_or_a_frame_that_reloads_itself_stops_at_its_third_load_and_loads_once_after_each_action() {
    for (start, script) in [
        ("/restless", "location.reload()"),
        ("/restless", "setTimeout(() => location.reload(), 300)"),
        ("/restless", "setTimeout(() => location.href = '/restless', 50)"),
        ("/restless", "document.write('<meta http-equiv=refresh content=0>')"),
        ("/framed", "setTimeout(() => location.reload(), 50)"),
    ] {
        let routes = pages(&[("/", "Home"), ("/framed", "<iframe src=/restless></iframe>"), ("/next", "Left")]);
        let actions = [&format!("goto [{start}]"), "scroll [down]", "scroll [up]", "click [<<link 'Leave'>>]"];

        let turns = turns_with("", routes.route("/restless", counting(script)), &actions);

        for (turn, text) in turns[1..].iter().zip(["'Load 3'", "'Load 4'", "'Load 5'", "'Left'"]) {
            assert_has(turn, &[text]);
        }
    }
}

#[test]
fn a_chain_of_pages_without_end_is_stopped_where_the_agent_can_leave_it() {
    let endless = counting("setTimeout(() => location.search = Math.random(), 20)");
    let routes: Router = pages(&[("/", "Home"), ("/next", "Left")]).route("/restless", endless);

    let turns = turns_with("[browser]\nsettle_seconds = 2", routes, &["goto [/restless]", "click [<<link 'Leave'>>]"]);

    assert_has(&turns[2], &["'Left'"]);
}

#[test]
fn a_tree_that_takes_too_long_is_not_blamed_on_a_script() {
    // Each button's name is looked for in the whole label, which makes minutes of work.
    let buttons = "<button aria-labelledby=label style=position:fixed></button>".repeat(30_000);
    let site =
        Server::start(pages(&[("/", &format!("<div id=label hidden>{}</div>{buttons}", "<i></i>".repeat(150_000)))]));
    let scratch = Scratch::new();
    scratch.write("coact.toml", "[browser]\ntimeout_seconds = 8");

    let outcome = scratch.coact(&format!("observe {} --config coact.toml", site.url));

    outcome.is_refused_for(&["`timeout_seconds`"]);
    assert!(!outcome.stderr.contains("script"), "{}", outcome.stderr);
}

#[test]
fn a_temporary_folder_that_is_missing_is_named() {
    let outcome = Scratch::new().env("TMPDIR", "gone").coact("run --sample 1 --agents noop");

    outcome.is_refused_for(&["temporary folder gone", "TMPDIR"]);
}

#[test]
#[ignore = "needs Linux with user namespaces"]
fn a_temporary_folder_that_is_full_is_named() {
    let scratch = Scratch::new();
    let script =
        r#"mkdir small && mount -t tmpfs -o size=1m none small && TMPDIR=$PWD/small "$0" run --sample 1 --agents noop"#;
    let mut coact = std::process::Command::new("unshare");
    coact.args(["--map-root-user", "--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_coact")]);

    let output = coact.current_dir(scratch.path("")).output().unwrap();

    assert_has(&String::from_utf8_lossy(&output.stderr), &["/small: it is full", "TMPDIR"]);
    assert_eq!(output.status.code(), Some(2));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs google-chrome or chromium, and not only the headless shell"]
fn a_temporary_folder_whose_path_is_too_long_for_the_full_browser_is_named() {
    let scratch = Scratch::new().env("CHROMIUM", &full_browser());
    let folder = scratch.path(&"x".repeat(80));
    std::fs::create_dir(&folder).unwrap();

    let outcome = scratch.env("TMPDIR", folder.to_str().unwrap()).coact("run --sample 1 --agents noop");

    outcome.is_refused_for(&["TMPDIR to a shorter path"]);
}
