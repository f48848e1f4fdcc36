//! The examples for Stagehand and Playwright MCP.

use axum::Json;
use axum::response::IntoResponse;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Model, Scratch, assert_has, project_file, python_with_agents, reply};

fn modules() -> String {
    std::env::var("COACT_TEST_NODE_AGENTS").expect("COACT_TEST_NODE_AGENTS is set")
}

fn with_example(name: &str, runner: &str) -> Scratch {
    let scratch = Scratch::new().env("PATH", &format!("{}/.bin:{}", modules(), std::env::var("PATH").unwrap()));
    scratch.write(name, std::fs::read(project_file(&format!("examples/{name}"))).unwrap());
    std::os::unix::fs::symlink(modules(), scratch.path("node_modules")).unwrap();
    scratch.write("coact.toml", format!("[agents.own]\ncommand = ['{runner}', '{name}']\ndrives = 'browser'"));
    scratch
}

fn solves_a_task_and_replays(scratch: &Scratch, model: Model) {
    scratch.coact(&format!("run coact.toml --agents own --task-ids 1000 --out out {}", model.flags())).exits(0);
    assert_eq!(scratch.column("status"), ["success"], "{}", json!(scratch.events(1000, "own")));
    drop(model);
    assert_has(
        &scratch.coact("run coact.toml --replay out --out again").exits(0).stderr,
        &["1 of 1 episodes ended as"],
    );
}

#[test]
#[ignore = "needs Playwright MCP in COACT_TEST_NODE_AGENTS, and the MCP client in COACT_TEST_AGENTS_PYTHON"]
fn playwright_mcp_solves_a_task_replays_and_has_its_tool_calls_in_the_report() {
    let scratch = with_example("playwright_mcp_agent.py", &python_with_agents());
    let model = Model::answering(|request| {
        let link = Regex::new(r#"link "Wish list" \[ref=(\w+)"#).unwrap();
        let (name, arguments) = match request.body["messages"].as_array().unwrap().len() {
            2 => ("browser_snapshot", json!({})),
            4 => (
                "browser_click",
                json!({ "element": "Wish list", "target": link.captures(request.turn()).unwrap()[1] }),
            ),
            _ => return reply("Opened"),
        };
        let call =
            json!({ "id": name, "type": "function", "function": { "name": name, "arguments": arguments.to_string() } });
        let choice = json!({ "message": { "role": "assistant", "tool_calls": [call] }, "finish_reason": "tool_calls" });
        Json(json!({ "choices": [choice] })).into_response()
    });

    solves_a_task_and_replays(&scratch, model);

    assert_has(&scratch.read("out/trajectories/1000.js"), &[r#"browser_click {\"element\":\"Wish list\""#]);
}

#[test]
#[ignore = "needs Stagehand in COACT_TEST_NODE_AGENTS"]
fn stagehand_solves_a_task_and_replays_although_its_elements_have_other_numbers() {
    let scratch = with_example("stagehand_agent.mjs", "node");
    let model = Model::answering(|request| {
        let whole = request.body.to_string();
        let call = |name: &str, arguments: Value| json!({ "type": "function_call", "id": name, "call_id": name, "name": name, "arguments": arguments.to_string() });
        let output = match Regex::new(r"\[(\d+-\d+)\] link: Wish list").unwrap().captures(&whole) {
            Some(link) if request.body["tools"].is_null() => {
                let action =
                    json!({ "elementId": link[1], "description": "The link", "method": "click", "arguments": [] });
                let text = json!({ "action": action, "twoStep": false }).to_string();
                json!({ "type": "message", "role": "assistant", "id": "text", "content": [{ "type": "output_text", "text": text, "annotations": [] }] })
            }
            _ if whole.contains("function_call_output") => {
                call("done", json!({ "reasoning": "Opened", "taskComplete": true }))
            }
            _ => call("act", json!({ "action": "click the Wish list link" })),
        };
        let usage = json!({ "input_tokens": 100, "output_tokens": 10 });
        Json(json!({ "id": "one", "created_at": 1, "model": "scripted", "status": "completed", "output": [output], "usage": usage })).into_response()
    });
    scratch.coact(&format!("run coact.toml --agents own --task-ids 1000 --out out {}", model.flags())).exits(0);
    // As if the browser had numbered the page otherwise then.
    let number = Regex::new(r#"([\["])0-(\d+[\]\\])"#).unwrap();
    for file in scratch.path("out/replies/1000-1").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.to_str().unwrap();
        scratch.write(name, &*number.replace_all(&scratch.read(name), "${1}0-9$2"));
    }
    assert_has(&scratch.everything_in("out/replies"), &[r#"\"0-9"#]);

    solves_a_task_and_replays(&scratch, model);
}
