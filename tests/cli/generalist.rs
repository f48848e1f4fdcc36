//! The baseline that keeps notes and checks its work, alone and as CoAct's executor.

use axum::Json;
use axum::response::IntoResponse;
use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, pages, task};

const FORM: &str = "<form action=/room><table><tr><th>Who<td><input aria-label=Name name=name>\
                    <tr><th>Where<td><input aria-label=Town name=town></table>\
                    <input type=checkbox aria-label=Agree name=agree><button>Send</button></form>";

fn play(arguments: &str, replies: &[&str]) -> (Vec<String>, Scratch) {
    play_on("Code 71 <a href=/room>Enter</a>", arguments, replies)
}

fn play_on(home: &str, arguments: &str, replies: &[&str]) -> (Vec<String>, Scratch) {
    let site = Server::start(pages(&[("/", home), ("/room", "<a href=/>Leave</a>")]));
    let (model, scratch) = (Model::replying(replies), Scratch::with_tasks(&site, [task(1, json!({}))]));
    scratch.run(&format!("{arguments} {}", model.flags())).exits(0);
    assert_eq!(scratch.column("status"), ["success"]);
    assert_eq!(model.requests().len(), replies.len());
    scratch.coact("run --replay out --out again").exits(0);
    assert_has(&scratch.coact("run --replay-actions out --out third").exits(0).stderr, &["1 of 1 episodes ended as"]);
    (model.turns(), scratch)
}

#[test]
fn it_keeps_its_notes_and_actions_and_is_asked_once_to_check_at_no_step() {
    let noted = "Musing.\nNOTE: the code is 71\n```click [<<link>>]```";
    let replies = [noted, "```stop [early]```", noted, "```stop [done]```"];

    let (turns, scratch) = play("--agents generalist", &replies);

    assert_has(&turns[2], &["YOUR NOTE: the code is 71\n", "about to end with stop [early]"]);
    assert_has(&turns[3], &["71\nEARLIER ACTION: click", "'Enter'", "PREVIOUS ACTION: click"]);
    assert_eq!(
        ["YOUR NOTE", "EARLIER ACTION", "Musing", "about to end"].map(|text| turns[3].matches(text).count()),
        [1, 1, 0, 0]
    );
    assert_eq!(scratch.column("steps"), ["2"]);
}

#[test]
fn it_fills_a_form_in_one_reply_at_a_step_for_each_action_up_to_the_one_that_changes_the_page() {
    let in_text = "```type [<<textbox 'Name'>>] [Ann] [0]``` ```type [<<textbox 'Town'>>] [Leeds] [0]``` \
                   ```click [<<checkbox>>]``` ```click [<<button>>]``` ```go_back```";
    let typing = |field, text| json!({ "kind": "type", "element": field, "text": text, "enter": false });
    let clicking = |element| json!({ "kind": "click", "element": element });
    let (name, town) = (typing("[<<textbox 'Name'>>]", "Ann"), typing("[<<textbox 'Town'>>]", "Leeds"));
    let in_json =
        json!({ "actions": [name, town, clicking("[<<checkbox>>]"), clicking("[<<button>>]"), { "kind": "go_back" }] });
    let stop_in_json = r#"{"actions": [{"kind": "stop", "answer": "done"}]}"#;
    let compact = "```type [1] [Ann] [0]\nfill [2] [Leeds]\nclick [3]\nclick [4]\ngo_back```";
    for (flags, filling, stop) in [
        ("", in_text, "```stop [done]```"),
        ("--observation page --actions full", compact, "```stop [done]```"),
        ("--reply-format json", &in_json.to_string(), stop_in_json),
    ] {
        let arguments = format!("--agents generalist {flags}");

        let (turns, scratch) = play_on(FORM, &arguments, &[filling, stop, stop]);

        assert_has(
            &turns[1],
            &["/room?name=Ann&town=Leeds&agree=on", "go_back was not carried out, as the page has changed"],
        );
        assert_eq!(turns[1].matches("EARLIER ACTION").count(), 3);
        assert_eq!(scratch.column("steps"), ["4"]);
    }
}

#[test]
fn several_tool_calls_in_a_reply_are_all_taken() {
    let model = Model::answering(|request| {
        let call = |name, arguments| json!({ "id": name, "type": "function", "function": { "name": name, "arguments": request.resolve(arguments) } });
        let calls = match request.turn().contains("/room?name=Ann") {
            true => vec![call("stop", r#"{"answer": "done"}"#)],
            false => vec![
                call("type", r#"{"id": <<textbox>>, "text": "Ann", "enter": false}"#),
                call("click", r#"{"id": <<button>>}"#),
            ],
        };
        Json(json!({ "choices": [{ "message": { "tool_calls": calls }, "finish_reason": "tool_calls" }] }))
            .into_response()
    });
    let site = Server::start(pages(&[("/", FORM), ("/room", "Sent")]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);

    scratch.run(&format!("--agents generalist --reply-format tools {}", model.flags())).exits(0);

    assert_eq!(["status", "steps", "model_calls"].map(|name| scratch.column(name)).concat(), ["success", "2", "3"]);
}

#[test]
fn a_later_action_never_follows_a_failure_or_meets_another_element() {
    let row = |name| format!("<p>{name} <button onclick='parentNode.remove()'>Delete</button></p>");
    // Its click swaps two buttons that look alike, so the text of the page stays the same.
    let twins = "<p><input type=checkbox aria-label=Swap onclick='parentNode.append(nextSibling)'>\
                 <button onclick=\"location='/room?first'\">Go</button><button onclick=\"location='/room?second'\">Go</button></p>";
    let replies = [
        "```click [999]``` ```click [<<button 'Delete'>>]```",
        "```click [<<button 'Delete'>>]``` ```click [<<button 'Delete'>>]```",
        "```click [<<checkbox>>]``` ```click [<<button 'Go'>>]```",
        "```stop [done]``` ```go_back```",
        "```stop [done]```",
    ];

    let (turns, scratch) = play_on(&(row("Kettle") + &row("Teapot") + twins), "--agents generalist", &replies);

    assert_has(&turns[1], &["Kettle", "was not carried out, as the action before it failed"]);
    assert_has(&turns[2], &["Teapot", "was not carried out, as the page has changed"]);
    assert_has(&turns[4], &["/room?first"]);
    assert_eq!(scratch.column("steps"), ["4"]);
}

#[test]
fn in_json_a_note_is_read_from_the_thought() {
    let stop = json!({ "thought": "NOTE: it says \"71\"", "action": { "kind": "stop", "answer": "done" } }).to_string();

    let (turns, _) = play("--agents generalist --reply-format json", &[&stop, &stop]);

    assert_has(&turns[1], &["YOUR NOTE: it says \"71\"\n"]);
}

#[test]
fn as_the_executor_it_keeps_its_notes_from_phase_to_phase() {
    let plan =
        json!({ "phases": [{ "subtask": "Read", "expected_state": "" }, { "subtask": "Use", "expected_state": "" }] });
    let moved = r#"{"report": "Done", "verdict": "move"}"#;
    let replies = [
        &plan.to_string(),
        "NOTE: the code is 71 ```stop []```",
        moved,
        "```stop []```",
        moved,
        r#"{"answer": "done"}"#,
    ];

    let (turns, _) = play("--agents coact-generalist", &replies);

    assert_has(&turns[3], &["YOUR NOTE: the code is 71\n", "PHASE 2"]);
}
