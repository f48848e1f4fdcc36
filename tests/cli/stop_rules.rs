//! How replies are read, and the limits that end an episode.

use serde_json::{Value, json};

use crate::support::{Model, Scratch, Server, assert_has, pages, reply, task};

const PAGER: &str = "<h1 id=out></h1><a id=next>Next</a><button>Idle</button><input aria-label='Say \"it\"'><script>\
                     const n = +location.search.slice(1); out.textContent = `Page ${n}`; next.href = `?${n + 1}`</script>";

/// The episode's `stop_reason`, `steps` and `answer`.
fn ending(model: &Model, flags: &str) -> [String; 3] {
    ending_on(PAGER, model, flags)
}

fn ending_on(page: &str, model: &Model, flags: &str) -> [String; 3] {
    let site = Server::start(pages(&[("/", page)]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    scratch.run(&format!("--agents react {flags} {}", model.flags())).exits(0);
    ["stop_reason", "steps", "answer"].map(|name| scratch.column(name).remove(0))
}

#[test]
fn paging_is_no_loop_but_spends_the_steps() {
    assert_eq!(ending(&Model::acting(&["click [<<link>>]"; 5]), "--max-steps 5"), ["max_steps", "5", ""]);
}

#[test]
fn the_same_action_on_the_same_page_three_times_ends_the_episode() {
    let model = Model::acting(&["click [<<button>>]"; 3]);

    assert_eq!(ending(&model, ""), ["repeated_action", "3", ""]);
    assert_eq!(model.requests().len(), 3, "a request met again gets a fresh reply");
}

#[test]
fn a_change_that_only_a_picture_shows_is_progress_and_drawing_the_same_again_is_not() {
    let clicks = [["click_at [50,50]"; 5].as_slice(), &["stop [done]"]].concat();
    for (reaction, expected) in [
        ("pen.fillRect(n++, 0, 1, 1)", "answered"),
        ("pen.fillRect(0, 0, 1, 1)", "repeated_action"),
        ("dot.setAttribute('cx', n++)", "answered"),
        ("box.style.background = `rgb(${n++} 0 0)`", "answered"),
        ("box.innerHTML = '<hr>'", "repeated_action"),
    ] {
        let page = format!(
            "<canvas id=pad></canvas><svg><circle id=dot r=9 /></svg><p id=box style='height:9px'></p>\
             <script>let n = 1; const pen = pad.getContext('2d'); onclick = () => {reaction}</script>"
        );

        assert_eq!(ending_on(&page, &Model::acting(&clicks), "--actions full")[0], expected, "{reaction}");
    }
}

#[test]
fn three_unreadable_replies_in_a_row_end_it_and_each_is_explained() {
    let mut replies = [
        Value::Null,
        json!("``````"),
        json!("```scroll [down]```"),
        json!("Hm."),
        json!("```click```"),
        json!("```fly```"),
    ]
    .into_iter();
    let model = Model::answering(move |_| reply(replies.next().unwrap()));

    assert_eq!(ending(&model, ""), ["unparsable_replies", "6", ""]);
    assert_has(&model.turns()[1], &["could not be read", "no action between triple backticks"]);
    assert_has(&model.turns()[5], &["Write this action as: click [id]"]);
}

#[test]
fn thinking_a_language_tag_and_several_lines_do_not_spoil_an_action() {
    let model = Model::replying(["<think>```click [2]```</think>So:\n```text\nstop [one\ntwo]\n```"]);

    assert_eq!(ending(&model, ""), ["answered", "0", "one\ntwo"]);
}

#[test]
fn under_a_schema_the_elements_are_those_of_the_page() {
    let act = |action: Value| json!({ "thought": "So.", "action": action });
    let model = Model::replying([
        act(json!({ "kind": "click", "element": "Next [<<link>>]" })),
        act(json!({ "kind": "type", "element": "Say it [<<textbox>>]", "text": "hi", "enter": false })),
        act(json!({ "kind": "stop", "answer": "done" })),
    ]);

    assert_eq!(ending(&model, "--reply-format json --observation webarena"), ["answered", "2", "done"]);
    assert_has(&model.turns()[2], &["Page 1", "value: 'hi'"]);
    let kinds = &model.requests()[0].body["response_format"]["json_schema"]["schema"]["properties"]["action"]["anyOf"];
    assert_eq!(kinds[0]["properties"]["element"]["enum"], json!(["page 0 [2]", "next [3]", "idle [4]", "say it [5]"]));
    assert_eq!(kinds[1]["properties"]["element"]["enum"], json!(["say it [5]"]));
}

#[test]
fn a_failure_is_not_put_down_to_a_loop_where_a_selection_grew() {
    let site = Server::start(pages(&[("/", "<input value=abcdef autofocus>")]));
    let model = Model::acting(&[["press [Shift+ArrowRight]"; 4].as_slice(), &["stop [wrong]"]].concat());
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);

    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    assert_eq!(scratch.column("cause"), ["wrong_answer"]);
}
