//! Writing tasks for one's own site: `coact check`, and a task's `setup_command`.

use serde_json::{Value, json};

use crate::support::{Scratch, Server, assert_has, lamp, lamp_task, task};

const CHECK: &str = "check coact.toml --tasks tasks.json";

fn with_lamp(tasks: &[Value]) -> (Scratch, Server) {
    let site = Server::start(lamp());
    let scratch = Scratch::with_tasks(&site, tasks);
    scratch.write("coact.toml", "[run]\nreset = 'EPISODE'\nretries = 0\n[sites.app]\nreset_url = '/off'");
    (scratch, site)
}

fn clicking(name: &str) -> Value {
    json!({ "solution": [{ "do": "click", "role": "Link", "name": name }] })
}

#[test]
fn sound_tasks_pass_and_one_with_no_solution_is_only_warned_of() {
    let (scratch, _site) = with_lamp(&[lamp_task(1, clicking("Switch on")), lamp_task(2, json!({}))]);

    let checked = scratch.coact(&format!("{CHECK} --out out")).exits(0);

    assert_has(
        &checked.stdout,
        &["ok    task 1", "warn  task 2", "no `solution`", "tasks: 2; oracle solved 1, noop 0"],
    );
    assert!(scratch.path("out/report.html").exists());
    scratch.coact(&format!("{CHECK} --out out")).is_refused_for(&["holds another run"]);
}

#[test]
fn a_stuck_step_a_wrong_solution_and_a_check_that_always_holds_fail() {
    let always = json!({ "eval_types": ["url_match"], "reference_url": "__APP__" });
    let (scratch, _site) = with_lamp(&[
        lamp_task(1, clicking("switch it on")),
        lamp_task(2, clicking("Switch off")),
        task(3, json!({ "eval": always, "solution": [{ "do": "see", "text": "dark" }] })),
    ]);

    let checked = scratch.coact(CHECK).exits(1);

    assert_has(
        &checked.stdout,
        &[
            "FAIL  task 1: Do job 1.\n      oracle is stuck on http://app.test/ at step 1: nothing on the page fits",
            "nearest on the page: link 'Switch on', link 'Switch off'",
            "FAIL  task 2: Do job 2.\n      oracle played its solution, but",
            "FAIL  task 3: Do job 3.\n      noop passes",
        ],
    );
    assert!(!scratch.path("runs").exists());
}

#[test]
fn a_setup_command_runs_before_each_episode_and_leaves_nothing_for_the_next_task() {
    let switch_on = "import os, urllib.request; urllib.request.urlopen(os.environ['COACT_SITE_URL'] + '/on')";
    let seeing = |text: &str| json!([{ "do": "see", "text": text }, { "do": "stop", "answer": "done" }]);
    let (scratch, _site) = with_lamp(&[
        task(1, json!({ "setup_command": ["python3", "-c", switch_on], "solution": seeing("lit") })),
        task(2, json!({ "writes": true, "solution": seeing("dark") })),
        task(3, json!({ "setup_command": "echo no bulb >&2; exit 1", "solution": seeing("dark") })),
    ]);

    let checked = scratch.coact(CHECK).exits(3);

    assert_has(
        &checked.stdout,
        &["ok    task 1", "ok    task 2", "ERROR task 3", "`setup_command` ended with", "no bulb"],
    );
}

#[test]
fn a_site_that_a_command_starts_can_be_observed_by_its_name() {
    let scratch = Scratch::new().with_copy("examples/guestbook", "");

    assert_has(
        &scratch.coact("observe http://guestbook.test --config coact.toml").exits(0).stdout,
        &["[1] textbox Entry"],
    );
}
