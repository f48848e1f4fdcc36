//! The agents as the paper has them, and ReAct with its history.

use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, pages, task};

const FORM: &str = "<div id=notes></div><input aria-label=Dish oninput=\"notes.innerHTML='<p>Typing</p><button>Hint</button>'\">\
                    <button onclick=\"location='/found?'+document.querySelector('input').value\">Search</button>";
const PLAN: &str = r#"{"phases": [{"subtask": "Search", "expected_state": "Results"}]}"#;
const SUMMARY: &str = r#"{"summary": "It searched, and found one dish.", "answer": "done"}"#;

fn play(agent: &str, flags: &str, replies: &[&str]) -> (Model, Scratch) {
    let site = Server::start(pages(&[("/", FORM), ("/found", "<h1>One dish</h1>")]));
    let (model, scratch) = (Model::replying(replies), Scratch::with_tasks(&site, [task(1, json!({}))]));
    scratch.run(&format!("--agents {agent} {flags} {}", model.flags())).exits(0);
    assert_eq!(scratch.column("status"), ["success"]);
    assert_eq!(model.requests().len(), replies.len());
    scratch.coact("run --replay out --out again").exits(0);
    (model, scratch)
}

fn verdict(verdict: &str) -> String {
    json!({ "report": "As it went", "verdict": verdict }).to_string()
}

#[test]
fn the_papers_react_has_worked_examples_and_the_sites_but_only_its_previous_action() {
    let (model, _) =
        play("react-paper", "", &["Mark. ```hover [<<button>>]```", "```scroll [down]```", "```stop [done]```"]);

    let system = model.requests()[0].system().to_owned();
    assert_has(&system, &["step by step", "http://app.test: app", "tab_focus [index]"]);
    assert_eq!(system.matches("\nOBJECTIVE: ").count(), 2);
    assert!(!system.contains("{{") && !system.contains("job 1") && !system.contains("drag"));
    assert!(!model.turns()[2].contains("Mark.") && !model.turns()[2].contains("hover"));
}

#[test]
fn only_the_papers_react_reads_a_reply_as_the_reference_does() {
    let replies = ["`hover [<<button>>]`", "```stop [lost]``` Wait, that is wrong. ```stop [done]```"];
    let site = Server::start(pages(&[("/", FORM)]));
    let (model, scratch) = (Model::replying([replies; 2].concat()), Scratch::with_tasks(&site, [task(1, json!({}))]));

    scratch.run(&format!("--agents react,react-paper --jobs 1 {}", model.flags())).exits(0);

    assert_eq!(scratch.column("answer"), ["done", "lost"]);
    assert_has(&model.turns()[1], &["PREVIOUS ACTION: hover"]);
    assert_has(&model.turns()[3], &["no action between triple backticks"]);
}

#[test]
fn the_papers_planner_hears_its_own_guidance_and_can_end_the_work_with_its_summary() {
    let (stop, request) = ("```stop [request: Stuck]```", verdict("request"));
    let revise = r#"{"decision": "revise", "guidance": "Use the menu"}"#;
    for ending in [&[r#"{"decision": "answer"}"#][..], &[revise, r#"{"phases": []}"#]] {
        let replies = [&[PLAN, stop, &request, revise, PLAN, stop, &request], ending, &[SUMMARY]].concat();

        let (model, scratch) = play("coact-paper", "", &replies);

        assert_has(&model.turns()[4], &["Use the menu", "Write the plan"]);
        assert_eq!(scratch.column("steps"), ["0"]);
    }
}

#[test]
fn react_with_history_remembers_what_it_said_and_did_under_the_same_instructions() {
    let replies = ["Mark. ```hover [<<button>>]```", "Lost", "Next. ```press [Tab]```", "```stop [done]```"];
    let (model, _) = play("react-history", "", &replies);
    let (plain, _) = play("react", "", &replies);

    let turn = model.turns()[3].split_once("Do job 1.\n").unwrap().1.to_owned();
    let starts: Vec<&str> = turn.lines().map(|line| &line[..line.len().min(21)]).collect();
    let expected = [
        "YOU SAID: Mark. ```ho",
        "EARLIER ACTION: hover",
        "EARLIER ACTION: None,",
        "YOU SAID: Next. ```pr",
        "PREVIOUS ACTION: pres",
    ];
    assert_eq!(starts, expected);
    assert_eq!(model.requests()[0].body, plain.requests()[0].body);
}

#[test]
fn the_papers_executor_writes_a_whole_sequence_whose_elements_are_followed_as_the_page_changes() {
    for (flags, sequence) in [
        ("", "1: ```type [<<textbox>>] [soup] [0]``` 2: ```click [<<button 'Search'>>]```"),
        ("", "```\ntype [<<textbox>>] [soup] [0]\nclick [<<button 'Search'>>]\n```"),
        (
            "--reply-format json",
            r#"{"actions": [{"kind": "type", "element": "[<<textbox>>]", "text": "soup", "enter": false}, {"kind": "click", "element": "[<<button>>]"}]}"#,
        ),
    ] {
        let (model, scratch) = play("coact-paper", flags, &[PLAN, sequence, &verdict("move"), SUMMARY]);

        let turns = model.turns();
        assert_has(&turns[0], &["comprehensive"]);
        assert_has(&turns[2], &["/found?soup", "EARLIER ACTION: type", "on button 'Search'", "move if"]);
        assert_has(&turns[3], &["summary"]);
        assert_eq!([&scratch.episodes()[0]["steps"], &scratch.episodes()[0]["answer"]], ["2", "done"]);
    }
}

#[test]
fn a_sequence_that_breaks_off_is_revised_or_replanned_and_the_cap_forces_a_stop() {
    let leaves = "```click [<<button 'Search'>>]``` ```type [<<textbox>>] [soup]```";
    let fails = "```click [999]``` ```go_back```";
    let replies =
        [PLAN, leaves, &verdict("request"), r#"{"decision": "revise"}"#, PLAN, fails, &verdict("continue"), SUMMARY];

    let (model, scratch) = play("coact-fs-paper", "--max-exchanges 1", &replies);

    let turns = model.turns();
    assert_has(&turns[2], &["on textbox 'Dish' was not carried out", "broke off"]);
    assert_has(&turns[4], &["(request): As it went", "Write the plan"]);
    assert_has(&turns[6], &["click [999] failed", "broke off"]);
    assert_eq!([&scratch.episodes()[0]["steps"], &scratch.episodes()[0]["stop_reason"]], ["2", "forced_stop"]);
}
