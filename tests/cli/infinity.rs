//! WebArena-Infinity's format, on a small application of our own.

use serde_json::json;

use crate::support::{Model, Scratch, assert_has};

const APP: &str = "checkout/apps/plant-log";
const RUN: &str = "run --tasks infinity:checkout --out out";
const FERN: &str = "click [<<button 'Water the fern'>>]";

fn checkout() -> Scratch {
    Scratch::new().with_copy("tests/fixtures/infinity", "checkout")
}

/// Plays the easy task with `react`.
fn play(scratch: &Scratch, actions: &[&str]) -> Vec<String> {
    let model = Model::acting(actions);
    scratch.coact(&format!("{RUN} --task-ids plant-log.task_e1 --agents react {}", model.flags())).exits(0);
    model.turns()
}

#[test]
fn the_verifiers_pass_the_solutions_and_fail_noop_by_site_and_tier_at_any_number_of_jobs() {
    for jobs in [1, 4] {
        let scratch = checkout();

        let ran =
            scratch.coact(&format!("{RUN} --solutions checkout/solutions.json --agents oracle,noop --jobs {jobs}"));

        let told = ran.exits(0).stdout;
        assert_has(&told, &["from WebArena-Infinity", "each task's own verifier"]);
        assert!(!told.contains("tasks need"), "{told}");
        assert_eq!(scratch.column("status"), ["success", "failure", "success", "failure"]);
        assert_eq!(scratch.column("reason")[..2], ["Watered: ['fern']", "Watered: []"]);
        assert_has(&scratch.read("out/summary.csv"), &["oracle,plant-log,easy,1,1,1,", "noop,plant-log,hard,1,1,0,"]);
        assert!(!scratch.path(&format!("{APP}/real-tasks/__pycache__")).exists());
    }
}

#[test]
fn a_job_keeps_one_server_on_loopback_with_its_own_home_and_no_keys_and_resets_it() {
    let scratch = checkout().env("OPENAI_API_KEY", "sk-test-0123456789").env("OTHER_TOKEN", "x");
    let model = Model::acting(&["goto [/about.html]", "stop []", "goto [/about.html]", "stop []"]);

    scratch.coact(&format!("{RUN} --agents react {}", model.flags())).exits(0);

    let turns = model.turns();
    // The first reset is the trial before the run.
    assert_has(&turns[1], &["address 127.0.0.1; resets 1; home ", "/coact-"]);
    assert_has(&turns[3], &["resets 2;"]);
    assert!(!turns[1].contains("OPENAI_API_KEY") && !turns[1].contains("OTHER_TOKEN"), "{}", turns[1]);
}

#[test]
fn the_step_budget_is_the_benchmarks_own_unless_one_is_given() {
    let (scratch, model) = (checkout(), Model::acting(&[["scroll [down]", "scroll [up]"]; 26].concat()));
    let run = |more: &str| {
        scratch.coact(&format!("{RUN} --task-ids plant-log.task_e1 --agents react {} {more}", model.flags()))
    };

    run("").exits(0);

    assert_eq!([scratch.column("stop_reason"), scratch.column("steps")].concat(), ["max_steps", "50"]);
    run("--max-steps 30").is_refused_for(&["limits.max_steps (was 50, now 30)"]);
}

#[test]
fn an_agent_reaches_neither_the_state_nor_the_verifiers() {
    let addresses =
        ["/api/state", "http://plant-log.test//api/state", "/api/state?.html", "/api/reset", "/real-tasks.json"];
    let mut actions: Vec<String> = addresses.iter().map(|address| format!("goto [{address}]")).collect();
    actions.extend(["click [<<link 'State'>>]", "stop []"].map(String::from));

    let turns = play(&checkout(), &Vec::from_iter(actions.iter().map(String::as_str)));

    assert_has(&turns[0], &["The verifier's file: 404"]);
    for turn in &turns[1..] {
        assert_has(turn, &["was not opened", "Water the fern"]);
    }
}

#[test]
fn a_page_depends_on_actions_alone_so_that_a_run_replays_from_any_folder() {
    let scratch = checkout();
    let clear = "click [<<button 'Clear the log'>>]";
    let turns = play(&scratch, &[FERN, clear, "click [<<button 'Cancel'>>]", "press [Tab]", "stop []"]);

    assert_has(&turns[0], &["2026-03-08T10:00:00"]);
    assert_has(&turns[1], &["Saved the fern"]);
    assert_has(&turns[2], &["dialog Really?"]);
    assert!(turns[3].contains("Saved the fern") && !turns[4].contains("Saved the fern"), "{turns:#?}");
    assert_eq!(scratch.column("status"), ["success"]);

    let replay = format!("run --replay {} --out again", scratch.path("out").display());
    assert_has(&Scratch::new().coact(&replay).exits(0).stderr, &["1 of 1 episodes ended as in the recording"]);
    std::fs::rename(scratch.path("checkout"), scratch.path("moved")).unwrap();
    scratch.coact(&replay).is_refused_for(&["checkout, which is gone", "--tasks"]);
    scratch.write("empty.toml", "");
    scratch.coact(&format!("{replay} empty.toml")).is_refused_for(&["checkout, which is gone", "--tasks"]);
    assert_has(&scratch.coact(&format!("{replay} --tasks infinity:moved")).exits(0).stderr, &["1 of 1 episodes"]);
    assert_eq!(scratch.coact("score out").exits(0).json_lines()[0]["score"], 1);
}

#[test]
fn a_verifier_that_crashes_hangs_or_gives_no_verdict_is_an_error_with_its_message() {
    let scratch = checkout();
    let bodies = ["return {}['watered']", "import time; time.sleep(600)", "print('pass'); exit(0)", "return ("];
    let mut tasks = Vec::new();
    for (body, id) in bodies.iter().zip(1..) {
        scratch.write(&format!("{APP}/real-tasks/{id}.py"), format!("def verify(url):\n    {body}\n"));
        tasks.push(json!({ "id": id, "instruction": "Wait.", "verify": format!("real-tasks/{id}.py") }));
    }
    scratch.write(&format!("{APP}/real-tasks.json"), json!(tasks).to_string());
    scratch.write("coact.toml", "[run]\nretries = 0\ncheck_timeout_seconds = 5");

    scratch.coact(&format!("{RUN} coact.toml --agents noop")).exits(3);

    assert_eq!(scratch.column("status"), ["error"; 4]);
    let expected = ["KeyError: 'watered'", "did not end within 5 s", "not with `pass` or `fail", "SyntaxError"];
    for (reason, expected) in scratch.column("reason").iter().zip(expected) {
        assert_has(reason, &["the verifier real-tasks/", expected]);
    }
}

#[test]
fn shards_merge_and_compare_and_a_changed_checkout_is_another_benchmark() {
    let (scratch, tasks) =
        (checkout(), "--tasks infinity:checkout --solutions checkout/solutions.json --agents oracle,noop");
    for part in [1, 2] {
        scratch.coact(&format!("run {tasks} --shard {part}/2 --out part-{part}")).exits(0);
    }

    scratch.coact("report part-2 part-1 --out out").exits(0);

    assert_eq!(scratch.column("task_id")[1..3], ["plant-log.task_e1", "plant-log.task_h1"]);
    assert_has(&scratch.coact("compare out:oracle out:noop").stdout, &["Water the fern."]);
    assert_has(&scratch.coact(&format!("run {tasks} --out out")).exits(0).stderr, &["4 episodes, 4 already done"]);
    scratch.write(&format!("{APP}/js/app.js"), scratch.read(&format!("{APP}/js/app.js")) + "\n");
    scratch.coact(&format!("run {tasks} --out out")).is_refused_for(&["other settings: tasks"]);
}

#[test]
fn what_is_missing_is_named_before_any_episode() {
    let (scratch, noop) = (checkout(), &format!("{RUN} --agents noop"));
    assert_has(
        &scratch.coact("doctor --tasks infinity:checkout --agents noop").exits(0).stdout,
        &["ok    site plant-log"],
    );

    scratch.coact("run --tasks infinity:elsewhere").is_refused_for(&["elsewhere is no checkout", "clone"]);
    checkout().env("COACT_PYTHON", "/no/python").coact(noop).is_refused_for(&["need Python", "COACT_PYTHON"]);
    scratch.write(&format!("{APP}/server.py"), "raise OSError('no soil')");
    scratch.coact(noop).is_refused_for(&["plant-log did not start", "no soil"]);
    let examined = scratch.coact("doctor --tasks infinity:checkout --agents noop").exits(2);
    assert_has(&examined.stdout, &["FAIL  site plant-log", "no soil"]);
    scratch.write(&format!("{APP}/real-tasks/task_h1.py"), "import compost_client");
    scratch.coact(noop).is_refused_for(&["-m pip install compost_client"]);
    assert!(!scratch.path("out/episodes").exists());
}

#[test]
fn the_first_use_says_that_it_will_run_the_code_and_a_failed_download_leaves_nothing() {
    let scratch = Scratch::new();
    let home = scratch.path("home").display().to_string();
    let scratch = scratch.env("HOME", &home).env("XDG_CACHE_HOME", &home).env("COACT_INFINITY_URL", "/no/repository");

    let listed = scratch.coact("tasks --tasks infinity");

    listed.is_refused_for(&["at commit 1ca77813", "will run its code", "cannot download", "--tasks infinity:DIR"]);
    assert_eq!(scratch.everything_in("home"), "");
}

#[test]
fn the_full_set_is_the_default_and_webarenas_is_warned_of() {
    let scratch = checkout();
    let noop = "run --tasks infinity:checkout --task-ids plant-log.task_e1 --agents noop";

    scratch.coact(&format!("{noop} --out out")).exits(0);
    let narrowed = scratch.coact(&format!("{noop} --actions webarena --observation webarena --dry-run")).exits(0);

    assert_eq!(scratch.json("out/run.json")["config"]["browser"]["actions"], "full");
    assert_has(&narrowed.stderr, &["on plant-log.task_e1, as WebArena's observation gives no id", "--actions full"]);
}
