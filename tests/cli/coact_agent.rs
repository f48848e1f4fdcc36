//! Each transition of CoAct's dialogue, and what its forced stop changes.

use serde_json::{Value, json};

use crate::support::{Model, Scratch, Server, assert_has, pages, reply, squeezed, task};

const STOP: &str = "```stop [Found it]```";
const MOVE: &str = "```stop [move: I am in]```";
const CLICK: &str = "```click [<<link>>]```";
const COLLATE: &str = r#"{"answer": "done"}"#;

fn site() -> Server {
    Server::start(pages(&[
        ("/", "<title>Hall</title><a href=/room>Enter</a>"),
        ("/room", "<title>Room</title><a href=/>Leave</a>"),
    ]))
}

fn phases(subtasks: &[&str]) -> Value {
    subtasks
        .iter()
        .map(|subtask| json!({ "subtask": subtask, "expected_state": format!("{subtask} is done") }))
        .collect()
}

fn plan(subtasks: &[&str]) -> String {
    json!({ "phases": phases(subtasks) }).to_string()
}

fn verdict(verdict: &str, report: &str) -> String {
    json!({ "report": report, "verdict": verdict }).to_string()
}

fn play(arguments: &str, replies: &[&str]) -> (Scratch, Model) {
    let (site, model) = (site(), Model::replying(replies));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    scratch.write("short.toml", "[limits]\nphase_actions = 2\n");
    scratch.run(&format!("{arguments} {}", model.flags())).exits(0);
    assert_eq!(model.requests().len(), replies.len());
    (scratch, model)
}

/// The names of an episode's events, with each verdict or decision.
fn events(scratch: &Scratch, agent: &str) -> Vec<String> {
    let words =
        |event: &Value| ["event", "verdict", "decision"].map(|key| event[key].as_str().unwrap_or_default()).join(" ");
    scratch.events(1, agent).iter().map(|event| squeezed(&words(event))).collect()
}

#[test]
fn move_goes_to_the_next_phase_and_the_last_move_to_collation() {
    let (first, second) = (verdict("move", "The code is 7"), verdict("move", "Back in the hall"));
    let (scratch, model) =
        play("--agents coact", &[&plan(&["Go in", "Go out"]), CLICK, STOP, &first, CLICK, STOP, &second, COLLATE]);

    assert_eq!(events(&scratch, "coact"), ["plan", "verdict move", "verdict move", "collate"]);
    let turns = model.turns();
    assert_has(&turns[1], &["PHASE 1: Go in", "EXPECTED STATE: Go in is done"]);
    assert_has(&turns[3], &["EARLIER ACTION: click [1] on link 'Enter'", "PREVIOUS ACTION: stop [Found it]"]);
    assert_has(&turns[4], &["PHASE 2: Go out", "The code is 7", "PREVIOUS ACTION: None"]);
    assert_has(&turns[7], &["The code is 7", "Back in the hall", "Collate"]);
    assert_ne!(model.requests()[0].system(), model.requests()[1].system());
    let row = &scratch.episodes()[0];
    let columns = ["status", "answer", "steps", "model_calls", "prompt_tokens", "completion_tokens"];
    assert_eq!(columns.map(|column| &row[column]), ["success", "done", "2", "8", "800", "80"]);
}

#[test]
fn revise_tries_the_same_phase_again_knowing_why() {
    let (again, done) = (verdict("revise", "Wrong door"), verdict("MOVE", "In"));
    let (scratch, model) = play("--agents coact", &[&plan(&["Go in"]), STOP, &again, CLICK, STOP, &done, COLLATE]);

    assert_eq!(events(&scratch, "coact"), ["plan", "verdict revise", "verdict move", "collate"]);
    assert_has(&model.turns()[3], &["PHASE 1: Go in", "(revise): Wrong door"]);
}

#[test]
fn a_request_can_get_a_revised_plan() {
    let revised =
        format!("So be it.\n```json\n{}\n```", json!({ "decision": "revise", "phases": phases(&["Use the window"]) }));
    let (request, done) = (verdict("request", "It is locked"), verdict("move", "In"));
    let (scratch, model) =
        play("--agents coact", &[&plan(&["Go in", "Sit"]), STOP, &request, &revised, STOP, &done, COLLATE]);

    assert_eq!(
        events(&scratch, "coact"),
        ["plan", "verdict request", "review revise", "plan", "verdict move", "collate"]
    );
    assert_has(&model.turns()[3], &["1. Go in", "(request): It is locked"]);
    assert_has(&model.turns()[4], &["PHASE 1: Use the window"]);
}

#[test]
fn a_request_can_be_overruled_with_guidance() {
    let overruled = r#"{"decision": "overrule", "guidance": "Push, do not pull"}"#;
    let (request, done) = (verdict("request", "It is locked"), verdict("move", "In"));
    let (scratch, model) =
        play("--agents coact", &[&plan(&["Go in"]), STOP, &request, overruled, STOP, &done, COLLATE]);

    assert_eq!(events(&scratch, "coact"), ["plan", "verdict request", "review overrule", "verdict move", "collate"]);
    assert_has(&model.turns()[4], &["PHASE 1: Go in", "Push, do not pull"]);
}

#[test]
fn a_phase_that_spends_its_actions_must_give_a_verdict() {
    let (scratch, model) =
        play("short.toml --agents coact", &[&plan(&["Pace"]), CLICK, CLICK, &verdict("move", "Paced"), COLLATE]);

    assert_has(&model.turns()[3], &["give a verdict"]);
    assert_eq!(scratch.column("steps"), ["2"]);
}

#[test]
fn both_roles_know_the_cap_on_actions_and_continue_renews_it_at_no_exchange() {
    let said = format!("I count 3. {CLICK}");
    let script = [&plan(&["Pace", "Rest"]), &said, CLICK, &verdict("continue", "Fine"), CLICK, MOVE, MOVE, COLLATE];
    let (scratch, model) = play("short.toml --agents coact-fs --max-exchanges 0", &script);

    assert_eq!(events(&scratch, "coact-fs"), ["plan", "verdict continue", "verdict move", "verdict move", "collate"]);
    let turns = model.turns();
    assert_has(&turns[0], &["at most 8 phases", "after at most 2 actions"]);
    assert_has(&turns[2], &["must report: 1."]);
    assert_has(&turns[4], &["PHASE 1: Pace", "(continue): Fine", "YOU SAID: I count 3.", "must report: 2."]);
    assert!(turns[6].contains("PHASE 2") && !turns[6].contains("I count"), "{}", turns[6]);
}

#[test]
fn a_stop_with_its_verdict_is_one_call_and_what_was_said_outlasts_a_failed_try() {
    let failed = "The sign says 4. ```stop [Revise: Wrong door]```";
    let script = [&plan(&["A", "B"]), failed, MOVE, "```stop [Request 7 is open]```", &verdict("move", "Yes"), COLLATE];
    let (scratch, model) = play("--agents coact", &script);

    assert_eq!(events(&scratch, "coact"), ["plan", "verdict revise", "verdict move", "verdict move", "collate"]);
    assert_has(&model.turns()[2], &["(revise): Wrong door", "The sign says 4."]);
    assert_has(&model.turns()[5], &["PHASE 1 (move): I am in"]);

    let stop = json!({ "thought": "", "action": { "kind": "stop", "answer": "move: Seen" } }).to_string();
    play("--agents coact --reply-format json", &[&plan(&["A"]), &stop, COLLATE]);
}

#[test]
fn the_planner_can_end_the_work_at_a_review() {
    let (request, impossible) = ("```stop [request: There is no such door]```", r#"{"answer": "N/A"}"#);
    let endings: [&[&str]; 4] = [
        &[r#"{"decision": "answer", "phases": [], "guidance": "", "answer": "N/A"}"#],
        &[impossible],
        &[r#"{"phases": []}"#, impossible],
        &[r#"{"decision": "revise", "phases": []}"#, impossible],
    ];
    for ending in endings {
        let (scratch, _) = play("--agents coact", &[&[&plan(&["A"]), request], ending].concat());

        let row = &scratch.episodes()[0];
        assert_eq!(["stop_reason", "answer", "steps"].map(|column| &row[column]), ["answered", "N/A", "0"]);
    }
}

#[test]
fn a_reply_in_a_natural_form_costs_no_step() {
    let broken_line = "{\"phases\": [{\"subtask\": \"Go in\nand look\", \"expected_state\": \"In\"},]}";
    let second_thought = "I could ```goto [/nowhere]```, but the link is surer. ```click [<<link>>]```";
    let report = r#"{"report": {"code": 7}, "verdict": "move"}"#;
    let (scratch, model) = play("--agents coact", &[broken_line, second_thought, "So: `stop []`", report, COLLATE]);

    assert_has(&model.turns()[4], &["/room", "Go in\nand look", r#"(move): {"code":7}"#]);
    assert_eq!(scratch.column("steps"), ["1"]);
}

#[test]
fn the_step_limit_gives_the_planner_no_call_to_answer() {
    let (scratch, _) = play("--agents coact --max-steps 2", &[&plan(&["Pace"]), CLICK, CLICK]);

    assert_eq!(
        (scratch.column("stop_reason"), scratch.column("answer")),
        (vec!["max_steps".to_owned()], vec![String::new()])
    );
}

#[test]
fn unreadable_plans_spend_steps_like_any_reply() {
    let (scratch, model) = play("--agents coact", &["I would go in.", &plan(&["A"; 9]), r#"{"phases": 3}"#]);

    assert_has(&model.turns()[2], &["YOUR LAST REPLY WAS REFUSED: A plan has at most 8 phases"]);
    assert_eq!([scratch.column("stop_reason"), scratch.column("steps")].concat(), ["unparsable_replies", "3"]);
}

#[test]
fn below_the_cap_the_forced_stop_is_the_same_episode_and_costs_nothing() {
    let (again, done) = (verdict("revise", "Not yet"), verdict("move", "Yes"));
    let script = [&plan(&["A", "B"]), STOP, &again, STOP, &done, STOP, &done, COLLATE];
    let (scratch, _) = play("--agents coact,coact-fs --max-exchanges 1 --jobs 2", &script);

    assert_eq!(events(&scratch, "coact"), events(&scratch, "coact-fs"));
    assert_eq!(scratch.column("stop_reason"), ["answered", "answered"]);
    assert_eq!(scratch.column("prompt_tokens"), ["800", "800"]);
}

#[test]
fn past_the_cap_the_planner_must_collate_while_plain_coact_goes_on() {
    let (again, request, done) = (verdict("revise", "No"), verdict("request", "Stuck"), verdict("move", "Yes"));
    let overruled = r#"{"decision": "overrule", "guidance": "Go on"}"#;
    let plain = [&plan(&["A"]), STOP, &again, STOP, &request, overruled, STOP, &done, COLLATE];
    let (scratch, model) =
        play("--agents coact,coact-fs --max-exchanges 1", &[&plain[..], &[r#"{"answer": "a guess"}"#]].concat());

    assert_eq!(events(&scratch, "coact-fs"), ["plan", "verdict revise", "verdict request", "forced_stop", "collate"]);
    assert_eq!(scratch.column("stop_reason"), ["answered", "forced_stop"]);
    assert_eq!(scratch.column("answer"), ["done", "a guess"]);
    assert_eq!(scratch.column("cause"), ["", "exchange_limit"]);
    assert_eq!(scratch.column("model_calls"), ["9", "6"]);
    assert_has(&model.turns()[9], &["Stuck", "best answer", "Collate"]);
    assert!(!model.turns()[8].contains("best answer"));
}

#[test]
fn a_question_of_ones_own_asks_for_the_verdict_and_is_part_of_the_run() {
    let (site, model) =
        (site(), Model::replying([&plan(&["A"]), "```stop [move: Yes]```", &verdict("move", "Yes"), COLLATE]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    scratch.write("mine.toml", "[agents.mine]\nkind = 'coact'\nverdict_prompt = 'ask.txt'");
    scratch.write("ask.txt", "\u{feff}Be honest.\r\nIs it done?");
    let arguments = format!("mine.toml --agents mine {}", model.flags());

    scratch.run(&arguments).exits(0);

    let turns = model.turns();
    assert!(turns[2].ends_with("]\nBe honest.\nIs it done?") && !turns[1].contains("honest"), "{turns:?}");
    scratch.write("ask.txt", "Well?");
    scratch.run(&arguments).is_refused_for(&["agents.mine.prompts.verdict"]);
    assert_has(&scratch.coact("run mine.toml --replay out --out again").exits(0).stderr, &["1 of 1 episodes ended as"]);
    scratch.write("mine.toml", "[agents.mine]\nkind = 'react'\nverdict_prompt = 'ask.txt'");
    scratch.run(&arguments).is_refused_for(&["no executor to give a verdict"]);
}

#[test]
fn a_dialogue_with_no_actions_still_ends() {
    let model = Model::answering(|request| match request.turn() {
        turn if turn.contains("Write the plan") => reply(plan(&["A"])),
        turn if turn.contains("give a verdict") => reply(verdict("revise", "Again")),
        _ => reply(STOP),
    });
    let site = site();
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    scratch.run(&format!("--agents coact --max-steps 2 {}", model.flags())).exits(0);

    assert_eq!(scratch.column("stop_reason"), ["max_model_calls"]);
}

#[test]
fn the_three_agents_get_the_same_first_observation_and_nothing_of_the_checks() {
    let model = Model::answering(|_| reply("No idea."));
    let scratch = Scratch::new();
    scratch.coact(&format!("run --task-ids 1019 --max-steps 1 --out out {}", model.flags())).exits(0);

    let first = ["react", "coact", "coact-fs"].map(|agent| scratch.trace(1019, agent)["turns"][0].clone());
    let page = first[0]["observation"].as_str().unwrap();
    assert_has(page, &["] My orders"]);
    for turn in &first {
        assert_eq!(turn["observation"], page);
        let asked = &turn["exchanges"][0]["messages"];
        assert_has(asked[1]["content"].as_str().unwrap(), &[page, "URL: http://shopping.test/"]);
        assert!(["127.0.0.1", "/-/changes", "must_include"].iter().all(|secret| !asked.to_string().contains(secret)));
    }
}
