//! One episode's changes reach no other episode, agent or run.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use nix::sys::signal::Signal;
use serde_json::json;

use super::{RESET, reading, scratch, wishing};
use crate::support::processes::signal;
use crate::support::{Club, Model, assert_has, eventually, reply};

#[test]
fn by_default_the_same_writing_tasks_give_the_same_rows_in_any_order_and_at_any_number_of_jobs() {
    // Each passes only if its own wish is the only one.
    let alone = |id: u64, item: &str| {
        let mut task = wishing(id, item);
        task["eval"]["program_html"][0]["required_contents"] = json!({ "exact_match": format!("Wishes: {item}") });
        task
    };
    let rows = |items: [&str; 2], arguments: &str| {
        let club = Club::start();
        let scratch = scratch(&club.config("app", RESET), &[alone(1, items[0]), alone(2, items[1])]);
        scratch.run(&format!("coact.toml --agents oracle,noop {arguments}")).exits(0);
        let columns = ["agent", "status", "stop_reason", "steps", "answer", "reason", "exposed"];
        let mut rows = Vec::from_iter(scratch.episodes().iter().map(|row| {
            let item = items[usize::from(row["task_id"] == "2")];
            format!("{item} {}", columns.map(|name| &*row[name]).join(" "))
        }));
        rows.sort();
        rows
    };

    let first = rows(["tea", "jam"], "--jobs 1");

    assert_has(
        &first.join("\n"),
        &["jam noop failure", "jam oracle success", "tea noop failure", "tea oracle success"],
    );
    for (items, arguments) in [(["jam", "tea"], "--jobs 1"), (["tea", "jam"], "--jobs 3"), (["jam", "tea"], "--jobs 3")]
    {
        assert_eq!(rows(items, arguments), first, "{items:?} {arguments}");
    }
    assert_ne!(rows(["tea", "jam"], "--reset agent"), first);
}

#[test]
fn a_reader_that_meets_the_change_of_another_reader_is_played_again_alone() {
    let club = Club::start();
    let mut stray = wishing(1, "jam");
    stray["writes"] = json!(false);
    let config = club.config("app", RESET) + "[agents.own]\ncommand = 'sh agent.sh'";
    let scratch = scratch(&config, &[stray, reading(2)]);
    let agent = r#"after() { until [ -e $1 ]; do sleep 0.1; done; }
        read -r line; case $line in
        *"job 1."*) after watching; echo '{"action": "click [1]"}'; read -r line; touch changed ;;
        *) touch watching; after changed ;;
        esac; echo '{"action": "stop [done]"}'"#;
    scratch.write("agent.sh", agent);

    scratch.run("coact.toml --agents own --jobs 2").exits(0);

    assert_eq!(club.books().log, ["reset", "login", "wish tea", "reset"]);
    assert_eq!([&scratch.column("status")[1], &scratch.column("exposed")[1]], ["success", "false"]);
}

#[test]
fn agents_or_trials_that_would_meet_each_others_changes_are_refused_unless_the_config_accepts_it() {
    let club = Club::start();
    let scratch = scratch(&club.config("app", ""), &[wishing(1, "tea"), reading(2)]);

    for rivals in ["--agents oracle,noop", "--agents oracle --trials 2"] {
        scratch.run(&format!("coact.toml {rivals}")).is_refused_for(&["the site app", "no reset", "reset = \"never\""]);
    }
    assert!(club.books().log.is_empty() && !scratch.path("out").exists());

    scratch.write("coact.toml", club.config("app", "reset = 'never'"));
    let outcome = scratch.run("coact.toml --agents oracle,noop").exits(0);

    assert!(outcome.stderr.starts_with("warning: app is not reset"), "{}", outcome.stderr);
    assert_has(&scratch.read("out/summary.md"), &["app is not reset", "1 of 4 episodes (noop on 1)"]);
    assert_eq!(scratch.column("exposed"), ["false", "true", "false", "false"]);
}

#[test]
fn a_second_run_or_doctor_is_kept_from_a_site_in_use_and_told_by_whom() {
    let (club, temporary) = (Club::start(), tempfile::tempdir().unwrap());
    let config = club.config("app", RESET) + "[agents.idle]\ncommand = 'touch asked; sleep 600'";
    let [first, second] =
        [config.clone(), config.replace("127.0.0.1", "localhost")].map(|config| scratch(&config, &[wishing(1, "tea")]));
    let mut playing = first.start("run coact.toml --tasks tasks.json --agents idle --out first", temporary.path());
    assert!(eventually(|| first.path("asked").exists()), "{}", first.read("log"));
    let named = ["in use by the run in", "/first", &format!("process {}", playing.id())];

    let refused = second.run("coact.toml --agents oracle");
    let examined = second.coact("doctor coact.toml --tasks tasks.json --agents oracle");
    let log = club.books().log.clone();
    signal(playing.id().cast_signed(), Signal::SIGKILL);
    playing.wait().unwrap();

    refused.is_refused_for(&named);
    assert_has(&examined.exits(2).stdout, &named);
    assert_eq!(log, ["reset", "login"]);
    second.run("coact.toml --agents oracle").exits(0);
}

#[test]
fn under_a_reset_per_agent_the_report_says_when_a_retry_or_a_resume_has_undone_earlier_tasks() {
    for (errors, warning) in [(1, "tried again after a reset"), (2, "a resume has reset the sites")] {
        let (club, mut errors) = (Club::start(), 0..errors);
        let scratch = scratch(&club.config("app", RESET), &[wishing(1, "tea"), wishing(2, "tea")]);
        let model = Model::answering(move |request| match request.turn() {
            turn if !turn.contains("click [1]") => reply("```click [1]```"),
            turn if turn.contains("job 2.") && errors.next().is_some() => StatusCode::BAD_REQUEST.into_response(),
            _ => reply("```stop []```"),
        });
        let arguments = format!("coact.toml --agents react --reset agent {}", model.flags());

        scratch.run(&arguments);
        scratch.run(&arguments).exits(0);

        assert_has(&scratch.read("out/summary.md"), &[warning]);
    }
}

#[test]
fn a_reset_that_fails_is_tried_again_and_costs_one_episode_at_worst() {
    for (failing, code, statuses) in [
        ("1", 0, ["success", "success", "success"]),
        ("2", 0, ["success", "success", "success"]),
        ("2|3|4|5", 3, ["success", "error", "success"]),
    ] {
        let club = Club::start();
        let config = club.config("app", "reset = 'sh reset.sh'");
        let scratch = scratch(&config, &[wishing(1, "tea"), wishing(2, "jam"), wishing(3, "tea")]);
        scratch.write("reset.sh", format!("echo >>tries; case $(($(wc -l <tries))) in {failing}) exit 1 ;; esac"));

        scratch.run("coact.toml --agents oracle").exits(code);

        assert_eq!(scratch.column("status"), statuses, "{failing}");
    }
}
