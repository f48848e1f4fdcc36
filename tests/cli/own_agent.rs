//! Agents in other processes.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Scratch, Server, assert_has, pages, project_file, task};

/// Runs `count` tasks with a shell script as the agent `own`.
fn play(script: &str, count: u64, arguments: &str) -> Scratch {
    let site = Server::start(pages(&[("/", "<a href=/room>Enter</a>"), ("/room", "A room")]));
    let scratch = Scratch::with_tasks(&site, (1..=count).map(|id| task(id, json!({}))).collect::<Vec<_>>());
    scratch.write("agent.sh", script);
    scratch.write("coact.toml", "[agents.own]\ncommand = ['sh', 'agent.sh']\ntimeout_seconds = 3");
    scratch.run(&format!("coact.toml --agents own {arguments}")).exits(0);
    scratch
}

#[test]
fn the_python_example_completes_a_practice_task() {
    let scratch = Scratch::new();
    let mut run = scratch.command("run --agents python --task-ids 1000 --out out");

    assert!(run.arg(project_file("examples/agents.toml")).output().unwrap().status.success());

    assert_eq!(scratch.column("status"), ["success"]);
    assert_has(&scratch.trace(1000, "python").to_string(), &["Wish list looks closest."]);
}

#[test]
fn a_crash_a_hang_or_garbage_costs_that_episode_alone() {
    let script = r#"while read -r line; do case $line in
        *"job 1."*) echo "out of ideas" >&2; exit 1 ;;
        *"job 2."*) sleep 600 ;;
        *"job 3."*) printf 'hello \377\n' ;;
        *"job 4."*) yes | tr -d '\n' ;;
        *) echo '{"action": "stop [done]"}' ;;
    esac; done"#;

    let scratch = play(script, 5, "");

    assert_eq!(scratch.column("status"), ["failure", "failure", "failure", "failure", "success"]);
    let endings = ["agent_crashed", "agent_timed_out", "unparsable_replies", "agent_crashed", "answered"];
    assert_eq!(scratch.column("stop_reason"), endings);
    assert_eq!(scratch.column("cause"), ["crash", "crash", "unparsable_replies", "crash", ""]);
    assert_has(&scratch.trace(1, "own").to_string(), &["out of ideas"]);
}

#[test]
fn an_agent_is_told_the_page_gets_a_screenshot_on_request_and_counts_its_tokens() {
    let script = r#"for reply in '{"screenshot": true}' '{"action": "click [9]", "prompt_tokens": 7}' \
        '{"action": "stop [done]", "prompt_tokens": 5, "completion_tokens": 2}'; do
        read -r line; printf '%s\n' "$line" >>heard; echo "$reply"
    done"#;

    let scratch = play(script, 1, "--screenshots");

    let heard: Vec<Value> = scratch.read("heard").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!([&heard[0]["protocol"], &heard[0]["objective"]], [&json!(1), &json!("Do job 1.")]);
    assert_eq!(heard[0]["elements"][1], json!({ "id": 2, "role": "link", "name": "Enter", "value": "" }));
    assert!(heard[0]["screenshot"].is_null());
    assert!(BASE64_STANDARD.decode(heard[1]["screenshot"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(heard[2]["previous_failed"], true);
    assert!(!scratch.read("heard").contains("done"), "the reference answer stays out");
    let row = &scratch.episodes()[0];
    assert_eq!([&row["steps"], &row["prompt_tokens"], &row["completion_tokens"]], ["1", "12", "2"]);
    assert!(std::fs::read(scratch.path("out/episodes/1/own-1/1.png")).unwrap().starts_with(b"\x89PNG"));
}
