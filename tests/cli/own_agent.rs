//! Agents in other processes.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Scratch, Server, assert_has, jobs, lamp, lamp_task, project_file};

/// Runs `count` tasks with a shell script as the agent `own`.
fn play(script: &str, count: u64, arguments: &str) -> Scratch {
    let (_site, scratch) = jobs(count);
    scratch.write("agent.sh", script);
    let seconds = if script.contains("sleep 600") { 8 } else { 300 };
    scratch.write("coact.toml", format!("[agents.own]\ncommand = ['sh', 'agent.sh']\ntimeout_seconds = {seconds}"));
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
        *"job 3."*) echo '{"deed": "stop"}' ;;
        *"job 4."*) yes | tr -d '\n' ;;
        *"job 5."*) yes '' ;;
        *"job 6."*) yes 'a very long log' >&2 ;;
        *) echo '{"action": "stop [done]"}' ;;
    esac; done"#;

    let scratch = play(script, 7, "--jobs 2");

    let endings = scratch.column("stop_reason");
    assert_eq!(endings[..4], ["agent_crashed", "agent_timed_out", "unparsable_replies", "agent_crashed"]);
    assert_eq!(endings[5..], ["agent_timed_out", "answered"]);
    assert_eq!(scratch.column("cause"), ["crash", "crash", "unparsable_replies", "crash", "crash", "crash", ""]);
    assert_eq!(scratch.column("status")[6], "success");
    let log = scratch.trace(6, "own").to_string();
    assert!(log.contains("a very long log") && log.len() < 20_000);
    assert_has(&scratch.trace(1, "own").to_string(), &["out of ideas"]);
}

#[test]
fn a_line_that_is_no_json_object_is_logged_and_puts_no_reply_behind() {
    let script = r#"printf 'loading weights \377\n\n42\n'; while read -r line; do case $line in
        *"A room"*) echo "{'loss': 1}"; echo '{"action": "stop [done]"}' ;;
        *) echo '{"action": "click [1]"}' ;;
    esac; done"#;

    let scratch = play(script, 1, "");

    let row = &scratch.episodes()[0];
    assert_eq!([&row["status"], &row["steps"]], ["success", "1"]);
    assert_has(&scratch.trace(1, "own").to_string(), &["loading weights", "'loss'"]);
}

#[test]
fn an_agent_that_replies_in_another_form_is_told_so_whether_it_waits_or_ends() {
    let script =
        r#"read -r line; printf '{\n"action": "stop [done]"\n}\n'; case $line in *"job 1."*) sleep 600 ;; esac"#;

    let scratch = play(script, 2, "--jobs 2");

    assert_eq!(scratch.column("stop_reason"), ["agent_timed_out", "agent_crashed"]);
    for id in [1, 2] {
        assert_has(&scratch.trace(id, "own").to_string(), &["no JSON object on a line of its own"]);
    }
}

#[test]
fn a_change_over_the_agents_own_connection_is_not_credited_to_the_next_agent() {
    let site = Server::start(lamp());
    let scratch = Scratch::with_tasks(&site, [lamp_task(1, json!({}))]);
    let switch = "import os, urllib.request; urllib.request.urlopen(os.environ['APP'] + '/on')";
    scratch.write("agent.py", format!("input()\n{switch}\nprint('{{\"action\": \"stop []\"}}')"));
    scratch.write("coact.toml", "[agents.own]\ncommand = 'python3 agent.py'\n[sites.app]\nreset_url = '/off'");

    for reset in ["agent", "episode"] {
        scratch
            .coact(&format!("run coact.toml --tasks tasks.json --agents own,noop --reset {reset} --out {reset}"))
            .exits(0);
        let statuses =
            Vec::from_iter(scratch.csv(&format!("{reset}/episodes.csv")).iter().map(|row| row["status"].clone()));
        assert_eq!(statuses, ["success", "failure"]);
    }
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
    assert_eq!(heard[0]["elements"][0], json!({ "id": 1, "role": "link", "name": "Enter", "value": "" }));
    assert!(heard[0]["screenshot"].is_null());
    assert!(BASE64_STANDARD.decode(heard[1]["screenshot"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(heard[2]["previous_failed"], true);
    assert!(!scratch.read("heard").contains("done"), "the reference answer stays out");
    let row = &scratch.episodes()[0];
    assert_eq!([&row["steps"], &row["prompt_tokens"], &row["completion_tokens"]], ["1", "12", "2"]);
    assert!(std::fs::read(scratch.path("out/episodes/1/own-1/1.png")).unwrap().starts_with(b"\x89PNG"));
}
