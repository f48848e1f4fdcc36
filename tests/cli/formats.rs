//! What a version stored must open in every later release. Never write these fixtures again; add the next version's.

use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, pages, task};

/// With a copy of the fixtures. The run's `react` replies were scripted.
fn version_1() -> Scratch {
    Scratch::new().with_copy("tests/fixtures/v1", "")
}

fn recorded_site() -> Server {
    Server::start(pages(&[("/", "<a href=/room>Enter</a>"), ("/room", "A red door")]))
}

fn unpacked(name: &str) -> Scratch {
    let (scratch, mut tar) = (Scratch::new(), std::process::Command::new("tar"));
    tar.arg("-xzf").arg(crate::support::project_file(&format!("tests/fixtures/{name}.tar.gz")));
    assert!(tar.current_dir(scratch.path("")).status().unwrap().success());
    scratch
}

#[test]
fn a_run_folder_of_version_1_opens_whole() {
    let scratch = version_1();

    scratch.coact("report out").exits(0);

    assert_eq!(scratch.column("status"), ["success", "failure"]);
    assert_eq!(scratch.column("prompt_tokens"), ["200", "0"]);
    assert_has(&scratch.read("out/trajectories/1.js"), &["click [2]", "A red door"]);
    let scores: Vec<_> =
        scratch.coact("score out").exits(0).json_lines().iter().map(|row| row["score"].clone()).collect();
    assert_eq!(scores, [1, 0]);
    scratch.coact("compare out out").exits(0);
}

#[test]
fn a_run_folder_of_version_2_opens_whole_and_replays() {
    let scratch = Scratch::new().with_copy("tests/fixtures/v2", "").with_copy("tests/fixtures/infinity", "checkout");

    scratch.coact("report out").exits(0);

    assert_eq!(scratch.column("task_id"), ["plant-log.task_e1"; 2]);
    assert_eq!(scratch.column("reason"), ["Watered: ['fern']", "Watered: []"]);
    assert_eq!(scratch.coact("score out").exits(0).json_lines()[0]["score"], 1);
    let replayed = scratch.coact("run --replay out --tasks infinity:checkout --out again").exits(0);
    assert_has(&replayed.stderr, &["2 of 2 episodes ended as in the recording"]);
}

/// It has no prompts of its own, so it replays for as long as `react` has those that it was recorded with.
#[test]
fn a_recording_of_version_1_replays() {
    let site = recorded_site();
    let scratch = version_1().env("APP", &site.url);

    scratch.coact("run --replay out --out again").exits(0);

    assert_eq!(scratch.csv("again/episodes.csv")[0]["status"], "success");
}

#[test]
fn a_run_of_an_earlier_format_is_compared_with_one_of_today_and_says_why_it_is_not_resumed() {
    let site = recorded_site();
    let (scratch, model) = (version_1().env("APP", &site.url), Model::acting(&["stop [done]"]));
    let run =
        |more: &str| scratch.coact(&format!("run --tasks out/tasks.json --agents react,noop {} {more}", model.flags()));
    let stored = scratch.everything_in("out");

    run("--out out").is_refused_for(&["format version 1", "the release that began it", "another --out"]);

    assert_eq!(scratch.everything_in("out"), stored);
    run("--max-steps 9 --reset agent --observation webarena --out new").exits(0);
    let changes = ["Changed: agents.react.edition (was 1, now 2), limits.max_steps (was 30, now 9).\n", "in edition 1"];
    assert_has(&scratch.coact("compare out new").exits(3).stdout, &changes);
    assert_has(&scratch.coact("run --replay-actions out --out again").exits(0).stderr, &["2 of 2 episodes"]);
}

#[test]
fn a_memory_file_of_version_1_opens_and_newer_formats_are_refused() {
    let site = Server::start(pages(&[("/", "Home")]));
    let scratch = version_1().env("APP", &site.url);
    scratch.write("tasks.json", task(1, json!({})).to_string());
    let agents = "[agents.learned]\nkind = 'coact'\nlessons = 'lessons.json'\n\
                  [agents.future]\ncommand = ['echo', '{\"protocol\": 2, \"action\": \"stop [done]\"}']";
    scratch.write("coact.toml", agents);
    let planning = "run coact.toml --tasks tasks.json --agents learned --dry-run";

    scratch.coact(planning).exits(0);

    scratch.write("lessons.json", r#"{"format_version": 2}"#);
    scratch.coact(planning).is_refused_for(&["format version 2", "upgrade"]);
    scratch.write("out/run.json", r#"{"format_version": 4}"#);
    scratch.coact("run --replay out").is_refused_for(&["format version 4", "upgrade"]);
    scratch.coact("run coact.toml --tasks tasks.json --agents future --out future").exits(3);
    assert_has(&scratch.csv("future/episodes.csv")[0]["reason"], &["protocol version 2", "upgrade"]);
}

/// A real model played it. It is replayed by its actions, so that a changed observation does not matter.
#[test]
fn a_practice_run_of_the_first_release_opens_and_replays_a_task_of_each_site() {
    let scratch = unpacked("v1-practice");

    assert_has(&scratch.coact("report .").exits(0).stdout, &["13.3 (2/15)"]);
    let replay = scratch.coact("run --replay-actions . --sample 1 --jobs 3 --out replayed").exits(0);

    assert_has(&replay.stderr, &["20 of 20 episodes ended as in the recording"]);
    for text in [&replay.stderr, &scratch.read("replayed/summary.md")] {
        assert_has(text, &["the recording was played on practice suite version 2"]);
    }
    scratch.coact("compare . replayed --shared-tasks").is_refused_for(&["other practice suite versions (2 and"]);
    let scored = scratch.coact("score .").exits(0).json_lines();
    assert!(scored.iter().any(|row| row["score"] == 1), "{scored:?}");
}

/// Its replies were scripted. It has a plan with evidence and a refused action, the paper's agent, a prompt with braces,
/// a role that calls tools on a model of its own, a program, and a judge in one shard alone.
#[test]
fn shards_of_version_2_merge_and_then_replay_by_their_actions() {
    let site = recorded_site();
    let scratch = unpacked("v2-shards").env("APP", &site.url);
    scratch.write("own.toml", r#"agents.own.command = ['echo', '{"action": "stop [red]"}']"#);

    assert_has(&scratch.coact("report shard-1 shard-2 --out out").exits(0).stdout, &["Judge: scripted"]);

    assert_eq!(scratch.column("status"), ["success"; 8]);
    let shown = scratch.read("out/trajectories/1.js");
    let stored = ["coact-evidence", "coact-fs-paper", "own"].map(|agent| scratch.events(1, agent)).concat();
    assert!(stored.len() > 10 && stored.iter().all(|event| shown.contains(&event.to_string())), "{shown}");
    scratch.coact("run own.toml --replay out --out replies").is_refused_for(&["edition 1 of", "--replay-actions"]);
    assert_has(
        &scratch.coact("run --replay-actions out --out actions").exits(0).stderr,
        &["8 of 8 episodes ended as in"],
    );
    assert_has(
        &scratch.coact("run own.toml --replay out --agents own --out own").exits(0).stderr,
        &["2 of 2 episodes"],
    );
}
