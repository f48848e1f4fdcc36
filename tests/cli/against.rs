//! `coact run --against`, which stops as soon as the comparison is decided.

mod six_tasks;

use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, pages, reply, task};

/// 20 templates of one task, which `oracle` has solved in `base`.
fn with_baseline() -> (Scratch, Server) {
    let site = Server::start(pages(&[("/", "Hall")]));
    let solved = json!({ "solution": [{ "do": "stop", "answer": "done" }] });
    let scratch = Scratch::with_tasks(&site, Vec::from_iter((1..=20).map(|id| task(id, solved.clone()))));
    scratch.coact("run --tasks tasks.json --agents oracle --jobs 2 --out base").exits(0);
    (scratch, site)
}

#[test]
fn a_worse_agent_is_stopped_at_the_same_task_by_any_number_of_jobs_and_its_report_has_no_intervals() {
    let (scratch, _site) = with_baseline();

    let ran = scratch.run("--agents noop --against base --jobs 1").exits(1);
    scratch.coact("run --tasks tasks.json --agents noop --against base:oracle --jobs 3 --out wide").exits(1);

    assert_has(&ran.stdout, &["Worse than base:oracle: 0.0% against 100.0%, on 8 of 20 tasks", "stopped early"]);
    assert_eq!(scratch.read("out/summary.md"), scratch.read("wide/summary.md"));
    assert_eq!(scratch.column("status"), ["failure"; 8]);
    assert_ne!(scratch.column("task_id"), ["1", "2", "3", "4", "5", "6", "7", "8"]);
    assert!(scratch.path("out/episodes").read_dir().unwrap().count() <= 9);
    let rates = scratch.csv("out/summary.csv");
    assert_eq!(Vec::from_iter(rates.iter().map(|row| [&row["interval_low"], &row["interval_high"]])), [["", ""]; 4]);
    assert!(!scratch.read("out/report.html").contains("95%: "));
    assert_has(&scratch.coact("compare base out").exits(1).stdout, &["on 8 of 20 tasks"]);
    scratch.coact("compare wide out").is_refused_for(&["stopped early"]);
    assert_has(&scratch.coact("run --replay out --out again").exits(0).stderr, &["8 of 8 episodes"]);

    assert_has(&scratch.run("--agents noop --against base").exits(1).stderr, &["on 8 of 20 tasks"]);
    scratch.run("--agents noop").exits(0);
    assert_eq!(scratch.column("status"), ["failure"; 20]);
    scratch.coact("compare base:oracle out:noop").exits(1);
}

#[test]
fn an_equal_agent_passes_a_wide_margin_early_and_any_other_at_the_end() {
    let (scratch, _site) = with_baseline();
    let model = Model::answering(|_| reply("```stop [done]```"));
    let run = |more: &str| scratch.run(&format!("--agents react --against base {} {more}", model.flags()));

    assert_has(&run("--margin 40").exits(0).stdout, &["At most 40 points worse than base:oracle", "on 8 of 20 tasks"]);
    assert_has(&run("").exits(0).stdout, &["No worse than base:oracle", "on 20 of 20 tasks", "83.9 to 100.0"]);

    run("--task-ids 1-5").is_refused_for(&["other tasks (only in base: 6, 7"]);
    run("--margin 100").is_refused_for(&["--margin"]);
    scratch.run("--agents noop,oracle --against base").is_refused_for(&["one agent"]);
    scratch.run("--agents noop --against base:react").is_refused_for(&["no agent `react`", "oracle"]);
}
