//! `report.html` in a real browser, the charts, and the tables in other formats.

mod charts;
mod last_page;
mod places;
mod viewer;

use std::path::PathBuf;

use axum::Router;
use axum::http::{StatusCode, Uri, header};
use serde_json::{Value, json};

use crate::support::steps::{click, see, stop};
use crate::support::{Model, Scratch, Server, assert_has, pages, task};

const HOSTILE: &str = "<script>document.title='owned'</script><img src=x>";
const HOSTILE_SITE: &str = "=1+1|<b>&%_\\";

fn site() -> Server {
    let room = format!("<title>Room</title><p>{}</p>", HOSTILE.replace('<', "&lt;"));
    Server::start(pages(&[("/", "<title>Hall</title><a href=/room>Enter</a>"), ("/room", &room)]))
}

fn serve(folder: PathBuf) -> Server {
    Server::start(Router::new().fallback(async move |uri: Uri| {
        let kind = match uri.path().rsplit('.').next() {
            Some("js") => "text/javascript",
            Some("svg") => "image/svg+xml",
            Some("png") => "image/png",
            _ => "text/html",
        };
        let file = std::fs::read(folder.join(&uri.path()[1..])).map_err(|_| StatusCode::NOT_FOUND);
        file.map(|bytes| ([(header::CONTENT_TYPE, kind)], bytes))
    }))
}

/// Has the oracle take each visit's steps from its page, after which its script must be true.
pub fn visit(folder: PathBuf, visits: &[(&str, Value, &str)]) {
    let tasks = visits.iter().zip(1..).map(|((page, steps, script), id)| {
        let locator = format!("document.title !== 'owned' && ({script})");
        let check = json!({ "url": "last", "locator": locator, "required_contents": { "exact_match": "True" } });
        let eval = json!({ "eval_types": ["string_match", "program_html"], "program_html": [check],
            "reference_answers": { "exact_match": "done" } });
        let solution = [steps.as_array().unwrap().clone(), vec![stop("done")]].concat();
        task(id, json!({ "start_url": format!("__APP__/{page}"), "solution": solution, "eval": eval }))
    });
    let server = serve(folder);
    let visitor = Scratch::with_tasks(&server, tasks.collect::<Vec<_>>());
    visitor.run("--agents oracle").exits(0);
    let failed = visitor.episodes().into_iter().zip(1..).filter(|(episode, _)| episode["status"] != "success");
    let told = failed.map(|(episode, id)| {
        let trace = visitor.trace(id, "oracle");
        let last = trace["turns"].as_array().unwrap().last().unwrap();
        format!("visit {id}: {}; {}\n{}\n{}\n", episode["reason"], last["events"], last["url"], last["observation"])
    });
    let told = told.collect::<Vec<_>>();
    assert!(told.is_empty(), "{}", told.concat());
}

/// A script that is true if the grid lists just these tasks.
fn lists(ids: &str) -> String {
    format!(
        "[...document.querySelectorAll('#grid tbody tr:not([hidden])')].map(r => r.dataset.task).join() === '{ids}'"
    )
}

#[test]
fn a_reader_filters_to_a_task_on_which_the_agents_differ_and_steps_through_it() {
    let plan = |subtask| json!([{ "subtask": subtask, "expected_state": "It is open" }]);
    let model = Model::replying([
        json!({ "phases": plan("Try the cellar") }).to_string(),
        "```click [999]```".to_owned(),
        "```stop [No cellar]```".to_owned(),
        json!({ "report": "There is none", "verdict": "request" }).to_string(),
        json!({ "decision": "revise", "phases": plan("Try the room") }).to_string(),
        format!("I think {HOSTILE} ```click [<<link>>]```"),
        "```stop [Seen]```".to_owned(),
        json!({ "report": "It was empty", "verdict": "move" }).to_string(),
        json!({ "answer": "nothing" }).to_string(),
        json!({ "phases": plan("Look") }).to_string(),
        "```stop [Seen]```".to_owned(),
        json!({ "report": "Seen", "verdict": "move" }).to_string(),
        json!({ "answer": "done" }).to_string(),
    ]);
    let site = site();
    let tasks = [
        task(1, json!({ "intent": HOSTILE, "tier": "hard", "solution": [click("link", "Enter"), stop("done")] })),
        task(2, json!({ "tier": "easy", "solution": [stop("done")] })),
    ];
    let scratch = Scratch::with_tasks(&site, tasks);
    scratch.run(&format!("--agents oracle,coact --jobs 1 {}", model.flags())).exits(0);
    assert_eq!(scratch.column("status"), ["success", "failure", "success", "success"]);
    assert!(!scratch.read("out/trajectories/1.js").contains("EXPECTED STATE"), "prompts stay out");
    assert!(!scratch.read("out/report.html").contains("Try the cellar"), "trajectories load on demand");

    let stepping = json!([
        click("checkbox", "Agents differ"),
        see("1 of 2 tasks"),
        click("button", "Task 1"),
        see(HOSTILE),
        see(&scratch.column("reason")[1]),
        see("Try the cellar"),
        see("click [1]"),
        click("button", "Step all on"),
        see("stop [done]"),
        see("click [999]"),
        see(scratch.trace(1, "coact")["turns"][1]["problem"].as_str().unwrap()),
        click("button", "coact: turn 5"),
        see("Plan, replaced"),
        see("Try the room"),
        { "do": "press", "keys": "ArrowRight" },
        see("Turn 6 of 9"),
        see(&format!("I think {HOSTILE}")),
    ]);
    let page_is_text = "document.querySelector('pre.page').textContent.includes('<script>') && !document.images.length";
    let choose = |name: &str, text: &str| json!({ "do": "type", "role": "combobox", "name": name, "text": text });
    let search = json!([{ "do": "type", "role": "searchbox", "name": "Search", "text": "JOB" }]);
    let grid = "report.html#tasks";
    visit(
        scratch.path("out"),
        &[
            (grid, stepping, &format!("{} && {page_is_text}", lists("1"))),
            (grid, search, &lists("2")),
            (grid, json!([choose("Tier", "easy")]), &lists("2")),
            (grid, json!([choose("Status", "failure")]), &lists("1")),
            (grid, json!([choose("Status", "failure"), choose("Status of", "oracle")]), &lists("")),
        ],
    );
}

/// A run of the oracle and `noop` on one task.
fn controls(arguments: &str) -> Scratch {
    let site = site();
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "solution": [stop("done")] }))]);
    scratch.run(&format!("--agents oracle,noop {arguments}")).exits(0);
    scratch
}

#[test]
fn names_stay_text_in_every_format_and_published_rows_stay_labelled() {
    let scratch = controls("");
    scratch.edit("out/run.json", |run| {
        run["tasks"][0]["site"] = json!(HOSTILE_SITE);
        run["model"] = json!({ "name": format!("{HOSTILE}\u{1}") });
        run["published"] = json!(true);
    });
    let [latex, markdown, csv, json] = ["latex", "markdown", "csv", "json"]
        .map(|to| scratch.coact(&format!("report out --format {to}")).exits(0).stdout);

    assert_eq!(markdown, scratch.read("out/summary.md"));
    let header = r"agent & =1+1\textbar{}\textless{}b\textgreater{}\&\%\_\textbackslash{} & all & 95\% interval \\";
    assert_has(&latex, &[header, r"oracle & 100.0 (1/1) & 100.0 (1/1) & 20.7 to 100.0 \\", "react (published) & "]);
    assert_has(&csv, &[&format!("\nagent,'{HOSTILE_SITE},all,"), "\nreact (published),,9.4,\n", "not measured here"]);
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["tables"][0]["columns"], json!(["agent", HOSTILE_SITE, "all", "95% interval"]));
    assert_eq!(json["rates"][0]["success_percent"], 100.0);
    assert_has(json["setting"].as_str().unwrap(), &[HOSTILE]);

    // A browser puts `parsererror` in an SVG file that is not well formed.
    let is_inert = "!document.querySelector('parsererror, b, img, svg script') && !!document.querySelector('svg text')";
    let shows = |text: &str| format!("{is_inert} && document.documentElement.textContent.includes({})", json!(text));
    let visits = [
        ("report.html", json!([see(HOSTILE), see(HOSTILE_SITE), see("react (published)")]), &*shows(HOSTILE)),
        ("charts/success-by-agent.svg", json!([]), &*shows(HOSTILE)),
    ];
    visit(scratch.path("out"), &visits);
    for chart in ["success-by-agent", "failure-causes"] {
        assert_has(&scratch.read(&format!("out/charts/{chart}.svg")), &["your own task file", "&lt;script&gt;"]);
    }
}

#[test]
fn a_report_apart_from_its_run_has_the_screenshots_and_outlives_a_lost_trace() {
    let scratch = controls("");
    scratch.edit("out/episodes/1/oracle-1/trace.json", |trace| {
        trace["turns"] = json!([{ "screenshot": "1.png" }, { "screenshot": "../../../run.json" }]);
    });
    std::fs::copy(crate::support::project_file("docs/report.png"), scratch.path("out/episodes/1/oracle-1/1.png"))
        .unwrap();
    scratch.write("out/episodes/1/noop-1/trace.json", "{");

    scratch.coact("report out --out apart").exits(0);

    assert!(!scratch.read("apart/trajectories/1.js").contains("run.json"));
    let steps = json!([see("The trace cannot be shown: out/episodes/1/noop-1/trace.json is damaged")]);
    visit(scratch.path("apart"), &[("report.html#task-1", steps, "document.images[0].naturalWidth > 0")]);
}

#[test]
fn the_picture_that_an_agent_saw_has_the_point_of_its_action_on_it() {
    let (site, model) = (site(), Model::acting(&["click_at [320,540]", "stop [done]"]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    scratch.run(&format!("--agents react --observation screenshot {}", model.flags())).exits(0);

    let is_placed = "(([shot, dot]) => [(dot.x + 8 - shot.x) / shot.width, (dot.y + 8 - shot.y) / shot.height].map(at => at.toFixed(2)).join())\
                     (['.shot img', '.point'].map(it => document.querySelector(it).getBoundingClientRect())) === '0.25,0.75'";
    visit(scratch.path("out"), &[("report.html#task-1", json!([see("click_at")]), is_placed)]);
}

#[test]
fn a_report_is_not_written_over_that_of_another_run() {
    let scratch = Scratch::new().with_copy("tests/fixtures/v1/out", "one").with_copy("tests/fixtures/v1/out", "other");
    scratch.write("other/summary.md", "Its own");

    scratch.coact("report one --out other").is_refused_for(&["other holds another run"]);

    assert_eq!(scratch.read("other/summary.md"), "Its own");
    for out in ["./one/", "apart", "apart"] {
        scratch.coact(&format!("report one --out {out}")).exits(0);
        assert!(scratch.path(out).join("report.html").exists());
    }
}
