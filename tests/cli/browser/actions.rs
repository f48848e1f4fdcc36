//! The full set of actions, and the choice between the sets.

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};

use super::{FULL, turns_with};
use crate::support::{Model, Scratch, Server, assert_has, pages, task};

/// Puts what a page has heard in its title, which every observation shows.
const LOG: &str = "<title>.</title><script>const log = (text) => document.title += ` ${text}`</script>";

fn turns(page: &str, actions: &[&str]) -> Vec<String> {
    turns_with(FULL, pages(&[("/", &format!("{LOG}{page}")), ("/next", "<title>Next</title>")]), actions)
}

/// All that the page has logged by the end.
fn logged(turns: &[String]) -> &str {
    turns.last().unwrap().split_once("Tab 0 (current): . ").unwrap().1.lines().next().unwrap()
}

#[test]
fn every_button_count_and_modifier_reaches_an_element_or_a_point() {
    let page = "<button style='position:fixed;left:100px;top:100px;width:100px;height:40px'>Pad</button><script>\
                onmouseup = (e) => log(`${e.button}x${e.detail}${e.shiftKey ? 'S' : ''}@${e.x},${e.y}`);\
                ondblclick = oncontextmenu = (e) => log(e.type)</script>";
    let actions = [
        "double_click [<<button>>]",
        "right_click [<<button>>]",
        "click_at [<<button>>] [middle] [Shift]",
        "click_at [30,400] [3]",
        "click [640] [300]",
        "click_at [2000,5]",
        "key_down [Shift]",
        "mouse_down [7,8]",
        "move_to [9,10]",
        "mouse_up",
        "key_up [Shift]",
        "click_at [50,60]",
    ];

    let turns = turns(page, &actions);

    let on_pad = "0x1@150,120 0x2@150,120 dblclick contextmenu 2x1@150,120 1x1S@150,120";
    assert_eq!(logged(&turns), format!("{on_pad} 0x1@30,400 0x2@30,400 dblclick 0x3@30,400 0x1S@9,10 0x1@50,60"));
    assert_has(&turns[5], &["could not be read", "an argument too many", "click [id]"]);
    assert_has(&turns[6], &["outside the window, which is 1280 by 720"]);
}

#[test]
fn a_link_opens_in_a_new_tab_with_the_middle_button() {
    assert_has(&turns("<a href=/next>Link</a>", &["click_at [<<link>>] [middle]"])[1], &["Tab 1 (current): Next"]);
}

#[test]
fn a_drag_carries_an_element_and_follows_a_path() {
    let page = "<h1 draggable=true ondragstart='event.dataTransfer.setData(`text`, `card`)'>Card</h1>\
                <h2 ondragover='return false' ondrop='log(event.dataTransfer.getData(`text`)); return false'>Done</h2>\
                <script>onmousemove = (e) => e.buttons && e.y > 300 && e.x % 100 + e.y % 100 == 0 && log(`${e.x},${e.y}`)</script>";
    let actions =
        ["drag [<<heading 'Card'>>] [<<heading 'Done'>>]", "drag [100,400] [200,400] [200,500]", "drag [5,5] [77]"];

    let turns = turns(page, &actions);

    assert_has(logged(&turns), &["card 200,400", "200,500"]);
    assert_has(&turns[3], &["The page has no element [77]."]);
}

#[test]
fn fields_are_filled_cleared_and_changed_at_the_caret() {
    let page = "<textarea aria-label=Note onclick='log(`click`)'>old</textarea><input aria-label=Name value=Ann><h1>Plain</h1>\
                <select multiple aria-label=Days onchange='log([...selectedOptions].map((o) => o.label))'>\
                <option selected>Mon<option>Tue<option>Wed</select>";
    let actions = [
        "fill [<<textbox 'Note'>>] [one two three]",
        "press [Control+ArrowLeft]",
        "press [Control+Shift+ArrowLeft]",
        "type_text [2\n]",
        "clear [<<textbox 'Name'>>]",
        "focus [<<textbox 'Name'>>]",
        "hold_key [0.6] [x]",
        "fill [<<heading>>] [no]",
        "select_option [<<listbox>>] [Tue] [wed]",
        "select_option [<<listbox>>] [Sun]",
    ];

    let turns = turns(page, &actions);

    assert_has(&turns[8], &["'Note' value: 'one 2\\nthree'", "'Name' value: 'xxxx'", "takes no text"]);
    assert_has(&turns[10], &["no option 'Sun'"]);
    assert_eq!(logged(&turns), "Tue,Wed");
}

#[test]
fn a_pane_scrolls_by_id_at_a_point_sideways_and_by_an_amount() {
    let page = "<div style='position:fixed;inset:0;width:300px;height:200px;overflow:auto' onscroll='log(`${scrollLeft},${scrollTop}`)'>\
                <h1 style='width:900px;height:900px'>Wide</h1></div>\
                <canvas style='position:fixed;left:500px;top:0' onwheel='log(`zoom${event.deltaY}`); return false'></canvas>";
    let actions = [
        "scroll_in [<<heading>>] [down]",
        "scroll [right]",
        "scroll_by [-10] [25] [50,50]",
        "scroll_by [0] [-3] [550,50]",
        "scroll_in [<<heading>>] [left]",
        "scroll_in [<<heading>>] [left]",
    ];

    let turns = turns(page, &actions);

    assert_eq!(logged(&turns), "0,200 300,200 290,225 zoom-3 0,225");
    assert_has(&turns[6], &["Nothing moved"]);
}

#[test]
fn a_list_that_its_page_cuts_off_still_scrolls_by_id() {
    let page =
        "<div style='position:fixed;inset:0;overflow:hidden'><h1 style='height:900px'>First</h1><p>Last</p></div>";

    let turns = turns(page, &["scroll_in [<<heading>>] [down]"]);

    assert!(!turns[0].contains("Last") && turns[1].contains("Last"), "{}", turns[1]);
}

#[test]
fn a_tasks_files_are_uploaded_to_a_field_or_through_a_button() {
    let page = "<input type=file aria-label=Plain><input type=file multiple hidden id=real><button onclick='real.click()'>Attach</button><script>\
                onchange = async (e) => { setTimeout(() => {}, 300); for (const f of [...e.target.files]) log(`${f.name}:${f.type}:${await f.text()}`) }</script>";
    let site = Server::start(pages(&[("/", &format!("{LOG}{page}"))]));
    let model = Model::acting(&[
        "click [<<button 'Plain'>>]",
        "upload [<<button 'Plain'>>] [a.txt]",
        "upload [<<button 'Attach'>>] [b.csv] [a.txt]",
        "upload [<<button 'Plain'>>] [../tasks.json]",
        "stop [done]",
    ]);
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "upload_files": ["a.txt", "more/b.csv"] }))]);
    scratch.write("a.txt", "é");
    let run = |flags: &str| scratch.run(&format!("--agents react {flags} {}", model.flags()));

    run("--actions full").is_refused_for(&["task 1 provides", "b.csv"]);
    scratch.write("more/b.csv", "1,2");
    run("--actions webarena").is_refused_for(&["cannot upload", "--actions full"]);
    run("").exits(0);

    let turns = model.turns();
    assert_has(&turns[1], &["Files to upload: 'a.txt', 'b.csv'", "asks for a file. Give it one with upload"]);
    assert_eq!(logged(&turns), "a.txt:text/plain:é b.csv:text/csv:1,2 a.txt:text/plain:é");
    assert_has(&turns[4], &["There is no file `../tasks.json`"]);
    assert_has(&scratch.coact("run --replay out --out again").exits(0).stderr, &["1 of 1 episodes ended as in"]);
}

#[test]
fn infeasible_answers_n_a_and_a_message_is_the_answer_of_an_empty_stop() {
    let site = Server::start(pages(&[("/", "Home")]));
    let model = Model::acting(&["infeasible [No such page]", "send_message [done]", "wait [0]", "stop"]);
    let scratch = Scratch::with_tasks(&site, [task(1, json!({})), task(2, json!({}))]);

    scratch.run(&format!("--agents react --actions full {}", model.flags())).exits(0);

    assert_eq!(scratch.column("answer"), ["N/A", "done"]);
    assert_eq!(scratch.column("steps"), ["0", "2"]);
}

#[test]
fn under_a_schema_the_full_set_is_offered_and_read() {
    let site = Server::start(pages(&[("/", "<button ondblclick='textContent = `Twice`'>Pad</button>")]));
    let act = |action: Value| json!({ "thought": "So.", "action": action });
    let model = Model::replying([
        act(json!({ "kind": "click_at", "place": [20, 18], "button": "left", "count": 2, "modifiers": null })),
        act(json!({ "kind": "infeasible", "reason": "" })),
    ]);
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);

    scratch.run(&format!("--agents react --actions full --reply-format json {}", model.flags())).exits(0);

    let request = &model.requests()[1];
    assert_has(request.turn(), &["button Twice", "click_at [20,18] [2]"]);
    assert_has(request.system(), &["drag(path, modifiers)"]);
    let schema = request.body["response_format"].to_string();
    assert!(schema.contains(r#"["click","hover","double_click","right_click","focus"]"#) && !schema.contains("fill"));
}

#[test]
fn a_run_records_its_set_which_a_replay_takes_and_a_resume_must_have() {
    let site = Server::start(pages(&[("/", "Home")]));
    let model = Model::acting(&["wait [0]", "stop [done]", "wait [0]", "stop [done]"]);
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    let agent = format!("--agents react {}", model.flags());
    let set = |run: &str| scratch.json(&format!("{run}/run.json"))["browser"]["actions"].clone();

    scratch.run(&format!("{agent} --actions full")).exits(0);
    scratch.run(&agent).is_refused_for(&[r#"browser.actions (was "full", now "webarena")"#]);
    scratch.coact("run --replay out --out again").exits(0);
    scratch.coact(&format!("run --tasks tasks.json --out usual {agent}")).exits(0);

    assert_eq!(["out", "again", "usual"].map(set), ["full", "full", "webarena"]);
    let requests = model.requests();
    assert!(requests[0].system().contains("\ndrag [place]") && !requests[2].system().contains("drag"));
    assert_has(requests[3].turn(), &["one of these words: click, hover,", "tab_focus, stop."]);
}

#[test]
fn a_replay_of_actions_finds_both_ends_of_a_drag_on_a_page_that_has_changed() {
    let page = |extra: &str| {
        let text = format!(
            "{extra}<h1 draggable=true>Card</h1><h2 ondragover='return false' ondrop='location = `?done`'>Done</h2>"
        );
        Server::start(Router::new().route("/", get(async || Html(text))))
    };
    let (site, changed) = (page(""), page("<p>New</p>"));
    let model = Model::acting(&["drag [<<heading 'Card'>>] [<<heading 'Done'>>]", "stop"]);
    let eval = json!({ "eval_types": ["program_html"], "program_html": [{ "url": "last", "locator": "location.search", "required_contents": { "exact_match": "?done" } }] });
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "eval": eval }))]);
    scratch.run(&format!("--agents react --actions full {}", model.flags())).exits(0);

    let scratch = scratch.env("APP", &changed.url);
    scratch.coact("run --replay-actions out --out again").exits(0);

    assert_eq!(scratch.csv("again/episodes.csv")[0]["status"], "success");
}
