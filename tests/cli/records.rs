//! What a run keeps of its episodes, also of those that went wrong, and what a resume makes of it.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;

use crate::support::{Model, Scratch, assert_has, jobs, reply, task};

#[test]
fn a_resume_gets_past_episodes_that_always_err() {
    let (_site, scratch) = jobs(11);
    scratch.write("coact.toml", "[run]\nretries = 0");
    let model = Model::answering(|request| match request.turn().contains("job 11.") {
        true => reply("```stop [done]```"),
        false => StatusCode::BAD_REQUEST.into_response(),
    });
    let arguments = format!("coact.toml --agents react {}", model.flags());
    assert_has(&scratch.run(&arguments).exits(3).stderr, &["10 episodes in a row"]);

    scratch.run(&arguments).exits(3);

    assert_eq!(scratch.column("status")[9..], ["error", "success"]);
}

#[test]
fn a_locator_that_gets_no_answer_and_a_tab_that_is_not_set_up_are_errors() {
    let (site, _) = jobs(0);
    let check = json!([{ "url": "last", "locator": "alert('Wait')", "required_contents": { "exact_match": "x" } }]);
    let tasks = [
        task(1, json!({ "eval": { "eval_types": ["program_html"], "program_html": check } })),
        task(2, json!({ "geolocation": { "latitude": 200, "longitude": 0 } })),
    ];
    let scratch = Scratch::with_tasks(&site, tasks);

    scratch.run("--agents noop").exits(3);

    assert_eq!(scratch.column("status"), ["error"; 2]);
    assert_has(&scratch.column("reason").join("\n"), &["interrupted", "refused Emulation.setGeolocationOverride"]);
}

#[test]
fn each_episode_keeps_its_versions_and_a_mixed_run_says_so() {
    let (_site, scratch) = jobs(2);
    assert!(!scratch.run("--agents noop").exits(0).stdout.contains("mixes"));
    for file in ["out/run.json", "out/episodes/1/noop-1/result.json"] {
        let mut stored = scratch.json(file);
        stored["browser_version"] = json!("99.0");
        scratch.write(file, stored.to_string());
    }
    std::fs::remove_dir_all(scratch.path("out/episodes/2")).unwrap();

    let resumed = scratch.run("--agents noop").exits(0);

    assert_eq!(scratch.json("out/run.json")["browser_version"], "99.0");
    assert_has(&resumed.stdout, &["mixes versions of the browser", "99.0 (episodes: 1)"]);
}

#[test]
fn a_turn_can_be_read_while_its_episode_runs_and_a_failed_attempt_is_kept() {
    let (_site, scratch) = jobs(1);
    let (live, mut seen) = (scratch.path("out/episodes/1/react-1/live.jsonl"), None);
    let model = Model::answering(move |request| match (request.turn().contains("A room"), &seen) {
        (false, _) => reply("```click [1]```"),
        (true, Some(line)) => reply(format!("```stop [{line}]```")),
        (true, None) => {
            let turn: serde_json::Value = std::fs::read_to_string(&live).unwrap_or("{}".into()).parse().unwrap();
            seen = Some(turn["element"].to_string());
            StatusCode::BAD_REQUEST.into_response()
        }
    });

    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    assert_eq!(scratch.column("answer"), ["\"link 'Enter'\""]);
    assert!(!scratch.path("out/episodes/1/react-1/live.jsonl").exists());
    assert_has(&scratch.read("out/episodes/1/react-1/attempts/1/result.json"), &["status 400"]);
    assert_has(&scratch.read("out/episodes/1/react-1/attempts/1/trace.json"), &["A room"]);
}

#[test]
fn a_damaged_record_is_named_and_played_again() {
    let (_site, scratch) = jobs(1);
    scratch.run("--agents noop").exits(0);
    scratch.write("out/episodes/1/noop-1/result.json", "{\"task_id\": 1,");

    scratch.coact("report out").exits(3);
    assert_has(&scratch.column("reason")[0], &["episodes/1/noop-1/result.json is damaged"]);

    assert_has(&scratch.run("--agents noop").exits(0).stderr, &["result.json is damaged"]);
    assert_eq!(scratch.column("status"), ["failure"]);

    scratch.write("out/episodes/1/noop-1/trace.json", "{\"objective\": \"Do");
    assert_has(&scratch.coact("report out").exits(0).stdout, &["`trace.json` is damaged", "noop on 1"]);
    assert_has(&scratch.coact("score out").exits(0).stderr, &["noop-1/trace.json is damaged"]);
    assert_has(&scratch.run("--agents noop").exits(0).stderr, &["trace.json is damaged; playing it again"]);
    assert_eq!(scratch.trace(1, "noop")["objective"], "Do job 1.");
}

#[test]
fn only_an_episode_that_failed_has_a_cause() {
    let ((_site, scratch), model) = (jobs(1), Model::acting(&["stop [done]"]));

    scratch.run(&format!("--agents react,noop {}", model.flags())).exits(0);

    let causes =
        ["react", "noop"].map(|agent| scratch.json(&format!("out/episodes/1/{agent}-1/result.json"))["cause"].take());
    assert_eq!(causes, [json!(null), json!("gave_up")]);
}

#[test]
fn max_cost_stops_an_outside_agent_or_is_refused() {
    let (_site, scratch) = jobs(3);
    let agent = r#"[agents.own]
        command = ['echo', '{"action": "stop [done]", "prompt_tokens": 600000}']"#;
    scratch.write("coact.toml", format!("{agent}\n[model]\ninput_price = 1\noutput_price = 1"));

    let stopped = scratch.run("coact.toml --agents own --max-cost 1").exits(3);

    assert_has(&stopped.stderr, &["spent its --max-cost"]);
    assert_eq!(scratch.column("status"), ["success", "success", "error"]);
    scratch.write("coact.toml", agent);
    scratch.run("coact.toml --agents own --max-cost 1").is_refused_for(&["--max-cost needs the prices"]);
}

/// Wilson's interval is 9.2 to 90.8 for 2 of 4, and 27.9 to 72.1 for 10 of 20.
#[test]
fn tasks_of_a_template_that_pass_or_fail_together_count_once_in_the_interval() {
    let (site, _) = jobs(0);
    let templated = |id| task(id, json!({ "intent_template_id": id % 4, "intent": format!("Kind {}.", id % 2) }));
    let scratch = Scratch::with_tasks(&site, Vec::from_iter((0..20).map(templated)));
    let model = Model::answering(|request| {
        reply(format!("```stop [{}]```", if request.turn().contains("Kind 0") { "done" } else { "no" }))
    });

    let ran = scratch.run(&format!("--agents react --jobs 2 {}", model.flags())).exits(0);

    assert_has(&ran.stdout, &["50.0 (10/20) | 9.2 to 90.8"]);
    assert_has(&scratch.read("out/summary.csv"), &["react,all,all,20,20,10,0,0,50.00,9.19,90.81,4"]);
}

#[test]
fn verbose_logs_name_each_episodes_turns() {
    let ((_site, scratch), model) = (jobs(1), Model::acting(&["click [7]", "stop [done]"]));

    let ran = scratch.run(&format!("-v --agents react {}", model.flags())).exits(0);

    let turn = ran.stderr.lines().find(|line| line.contains("click [7]")).unwrap();
    assert_has(turn, &["episode{task=1 agent=react trial=1}", "no element [7]"]);
    assert!(!scratch.coact("run --replay out --out again").exits(0).stderr.contains("episode{"));
}
