//! A program's files and keystrokes.

use axum::http::header;
use axum::routing::get;
use serde_json::json;

use super::write_agent;
use crate::support::{Scratch, Server, assert_has, pages, python_with_agents, task};

const DESK: &str = r#"<input type=file aria-label=Photo onchange="files[0].text().then((text) => got.append(text))">
    <p id=got></p><a href=/bill>Bill</a><input aria-label=Last id=last><iframe></iframe>
    <script>frames[0].document.write('<input aria-label=Inner>'); frames[0].document.close()</script>"#;
const PROGRAM: &str = r#"
import os
from playwright.sync_api import sync_playwright
assert os.environ["COACT_UPLOAD_FILES"] in os.environ["COACT_OBJECTIVE"]
with sync_playwright() as playwright:
    page = playwright.chromium.connect_over_cdp(os.environ["COACT_CDP_URL"]).contexts[0].pages[0]
    page.get_by_label("Photo").set_input_files(os.environ["COACT_UPLOAD_FILES"])
    with page.expect_download() as download:
        page.get_by_text("Bill").click()
    download.value.path()
    page.frames[1].get_by_label("Inner").press_sequentially("in a frame")
    page.get_by_label("Last").fill("at the end")"#;

#[test]
#[ignore = "needs Playwright in COACT_TEST_AGENTS_PYTHON"]
fn its_files_arrive_both_ways_all_its_typing_is_traced_and_its_episode_becomes_a_solution() {
    let bill = async || ([(header::CONTENT_DISPOSITION, "attachment; filename=bill.txt")], "Nine pounds");
    let site = Server::start(pages(&[("/", DESK)]).route("/bill", get(bill)));
    let check =
        |url, locator, text| json!({ "url": url, "locator": locator, "required_contents": { "exact_match": text } });
    let on_page = "document.getElementById('got').innerText + ',' + frames[0].document.querySelector('input').value + ',' + last.value";
    let checks =
        [check("last", on_page, "A fern,in a frame,at the end"), check("download:bill.txt", "", "Nine pounds")];
    let fields =
        json!({ "upload_files": ["fern.txt"], "eval": { "eval_types": ["program_html"], "program_html": checks } });
    let scratch = Scratch::with_tasks(&site, [task(1, fields)]);
    scratch.write("fern.txt", "A fern");
    write_agent(&scratch, &python_with_agents(), "browser", PROGRAM, "");

    scratch.run("coact.toml --agents own").exits(0);

    assert_eq!(scratch.column("status"), ["success"], "{:?}\n{}", scratch.column("reason"), scratch.trace(1, "own"));
    let deeds =
        Vec::from_iter(scratch.events(1, "own").iter().map(|event| format!("{} {}", event["event"], event["text"])));
    assert_eq!(deeds[1..5].join(" ").replace('"', ""), "upload fern.txt click null type in a frame type at the end");
    assert_eq!(scratch.read("out/episodes/1/own-1/downloads/bill.txt"), "Nine pounds");
    assert_has(&scratch.coact("record --from out --tasks tasks.json").exits(0).stdout, &["oracle solved 1, noop 0"]);
}

#[test]
#[ignore = "needs Playwright in COACT_TEST_AGENTS_PYTHON"]
fn a_password_that_is_typed_after_the_last_traced_input_is_not_stored() {
    let site = Server::start(pages(&[("/", "<input type=password aria-label=Word>")]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    let program = r#"
import os
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    page = playwright.chromium.connect_over_cdp(os.environ["COACT_CDP_URL"]).contexts[0].pages[0]
    for _ in range(1010):
        page.keyboard.down("Escape")
    page.get_by_label("Word").fill("sweet-pea-trellis")
open(os.environ["COACT_ANSWER_FILE"], "w").write("I typed sweet-pea-trellis")"#;
    write_agent(&scratch, &python_with_agents(), "browser", program, "");

    scratch.run("coact.toml --agents own").exits(0);

    assert!(scratch.events(1, "own").len() >= 1000);
    assert_has(&scratch.everything_in("out"), &["I typed REDACTED(typed:1"]);
    assert!(!scratch.everything_in("out").contains("sweet-pea"));
}
