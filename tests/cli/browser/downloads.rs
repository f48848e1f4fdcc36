//! Links that lead to files, under WebArena's actions.

use axum::Router;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::routing::get;
use serde_json::json;

use super::turns_with;
use crate::support::{Model, Scratch, Server, assert_has, pages, reply, task};

const PAGE: &str = "<title>Files</title><a href=/orders.csv>Table</a> <a href=/bill.pdf>Bill</a> <a href=/bill.pdf target=_blank>Tab</a>\
                    <a href=/slow download>Slow</a> <a href=http://elsewhere.invalid target=_blank>Away</a><input type=file aria-label=Pick>\
                    <button onclick='Object.assign(document.createElement(`a`), { href: window.URL.createObjectURL(new Blob([`made`])), download: `made.txt` }).click()'>Make</button>";

fn site() -> Router {
    let slow = async || {
        tokio::time::sleep(std::time::Duration::from_millis(400)).await;
        ([(CONTENT_DISPOSITION, "attachment; filename=\"../../up.txt\"")], "late")
    };
    pages(&[("/", PAGE)])
        .route("/orders.csv", get(async || ([(CONTENT_TYPE, "text/csv")], "\u{feff}id,total\n7,12.50\n")))
        .route("/bill.pdf", get(async || ([(CONTENT_TYPE, "application/pdf")], "%PDF-1.4")))
        .route("/slow", get(slow))
}

#[test]
fn the_agent_is_told_of_each_file_and_is_never_left_in_a_blank_tab() {
    let controls =
        ["link 'Table'", "link 'Bill'", "link 'Tab'", "link 'Slow'", "button 'Make'", "link 'Away'", "button 'Pick'"];
    let actions = controls.map(|control| format!("click [<<{control}>>]"));

    let turns = turns_with("", site(), &actions.each_ref().map(String::as_str));

    let told = [
        "does not show it: 'orders.csv' (20 bytes).",
        "does not show it: 'bill.pdf' (8 bytes).",
        "does not show it: 'bill (2).pdf' (8 bytes).",
        "up.txt' (4 bytes).",
        "does not show it: 'made.txt' (4 bytes).",
        "outside this task's sites",
        "none of your actions can give one",
    ];
    for (turn, words) in turns[1..].iter().zip(told) {
        assert_has(turn, &["OBSERVATION:\nTab 0 (current): Files\nDownloads: 'orders.csv' (20 bytes)", words]);
    }
}

#[test]
fn a_download_is_kept_with_its_episode_and_a_task_can_check_it() {
    let site = Server::start(site());
    let contents = json!({ "exact_match": "id,total\n7,12.50" });
    let eval = json!({ "eval_types": ["program_html"], "program_html": [{ "url": "download:*.csv", "required_contents": contents }] });
    let model = Model::acting(&[
        "click [<<link 'Table'>>]",
        "click [<<link 'Slow'>>]",
        "stop",
        "click [<<link 'Bill'>>]",
        "stop",
    ]);
    let temporary = tempfile::tempdir().unwrap();
    let scratch = Scratch::with_tasks(&site, [1, 2].map(|id| task(id, json!({ "eval": eval }))))
        .env("TMPDIR", temporary.path().to_str().unwrap());

    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    assert_eq!(scratch.column("status"), ["success", "failure"]);
    assert_has(&scratch.read("out/episodes/1/react-1/downloads/orders.csv"), &["7,12.50"]);
    assert_eq!(scratch.path("out/episodes/1/react-1/downloads").read_dir().unwrap().count(), 2);
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_check_is_an_error_and_no_failure_if_more_files_came_than_are_kept() {
    // The browser drops the downloads of a page that starts more than ten in a second.
    let page = "<script>let count = 0; const timer = setInterval(() => { if (++count === 51) clearInterval(timer);\
                Object.assign(document.createElement('a'), { href: 'data:,made', download: `${count}.txt` }).click() }, 120)</script>";
    let site = Server::start(pages(&[("/", "Home"), ("/many", page)]));
    let check = json!({ "url": "download:51.txt", "required_contents": { "exact_match": "made" } });
    let eval = json!({ "eval_types": ["program_html"], "program_html": [check] });
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "eval": eval }))]);
    scratch.write("coact.toml", "[run]\nretries = 0");
    let model = Model::answering(|request| match request.turn() {
        turn if turn.contains("only 50 files are kept") => reply("```stop []```"),
        turn if turn.contains("/many") => reply("```wait [3]```"),
        _ => reply("```goto [/many]```"),
    });

    scratch.run(&format!("coact.toml --agents react --actions full {}", model.flags())).exits(3);

    assert_has(&scratch.column("reason")[0], &["51.txt came after 50 others"]);
}
