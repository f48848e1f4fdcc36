//! Agents that drive the browser themselves, or that are given it as the tools of an MCP server.

mod inputs;
mod libraries;

use serde_json::{Value, json};

use crate::support::{
    Club, Model, Request, Scratch, Server, assert_has, full_browser, outsider, pages, project_file, python_with_agents,
    reply, task,
};

/// Opens a tab with no library, and waits until it has this title.
pub const OPEN_TAB: &str = r#"
import json, os, time, urllib.request as web
def browser(path, method="GET"):
    return json.load(web.urlopen(web.Request(os.environ["COACT_BROWSER_URL"] + path, method=method)))
def open_tab(url, title):
    tab = browser("/json/new?" + url, "PUT")["id"]
    while not any(page["id"] == tab and page["title"] == title for page in browser("/json")):
        time.sleep(0.05)
"#;

fn write_agent(scratch: &Scratch, python: &str, drives: &str, script: &str, more: &str) {
    scratch.write("agent.py", script);
    scratch
        .write("coact.toml", format!("[agents.own]\ncommand = ['{python}', 'agent.py']\ndrives = '{drives}'\n{more}"));
}

fn has_wished(item: &str) -> Value {
    let page =
        json!({ "url": "last", "locator": "", "required_contents": { "must_include": [format!("Wishes: {item}")] } });
    json!({ "writes": true, "require_login": true, "eval": { "eval_types": ["program_html"], "program_html": [page] } })
}

#[test]
fn the_tab_that_a_program_used_last_is_scored_and_its_answer_file_is_read() {
    let site = Server::start(pages(&[("/", "<title>Hall</title>"), ("/room", "<title>Room</title>")]));
    let eval = json!({
        "eval_types": ["string_match", "url_match"],
        "reference_answers": { "exact_match": "Do job 1." },
        "reference_url": "__APP__/room",
    });
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "eval": eval }))]);
    let script = r#"
open_tab("http://app.test/room", "Room")
open(os.environ["COACT_ANSWER_FILE"], "w").write("\ufeff" + os.environ["COACT_OBJECTIVE"] + "\r\n")
open("home", "w").write(os.environ["HOME"])
open("addresses", "w").write(os.environ["COACT_CDP_URL"] + " " + os.environ["COACT_BROWSER_URL"])"#;
    write_agent(&scratch, "python3", "browser", &format!("{OPEN_TAB}{script}"), "");

    let ran = scratch.run("coact.toml --agents own,noop").exits(0);

    assert_eq!(scratch.column("status"), ["success", "failure"]);
    assert_has(&ran.stdout, &["own drives the browser itself", "not comparable"]);
    assert_has(&scratch.read("home"), &["/coact-"]);
    assert_has(&scratch.read("addresses"), &["ws://127.0.0.1:", "http://127.0.0.1:"]);
    let events = scratch.events(1, "own");
    assert!(events.contains(&json!({ "event": "navigate", "text": "http://app.test/room" })), "{events:?}");
    assert!(std::fs::read(scratch.path("out/episodes/1/own-1/1.png")).unwrap().starts_with(b"\x89PNG"));
    scratch.run("coact.toml --agents own --webdriver http://127.0.0.1:9 --dry-run").is_refused_for(&["a local one"]);
    scratch.coact("run --replay-actions out --out again").exits(3);
    assert_has(&scratch.csv("again/episodes.csv")[0]["reason"], &["--replay"]);
}

#[test]
#[ignore = "needs google-chrome or chromium, and not only the headless shell"]
fn the_full_browser_opens_a_new_tab_at_a_sites_fixed_name_and_writes_nothing_to_the_users_folders() {
    let site = Server::start(pages(&[("/", "<title>Hall</title>"), ("/room", "<title>Room</title>")]));
    let eval = json!({ "eval_types": ["url_match"], "reference_url": "__APP__/room" });
    let users = tempfile::tempdir().unwrap();
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "eval": eval }))])
        .env("CHROMIUM", &full_browser())
        .env("XDG_CONFIG_HOME", users.path().to_str().unwrap());
    let script = format!("{OPEN_TAB}open_tab('http://app.test/room', 'Room')");
    write_agent(&scratch, "python3", "browser", &script, "timeout_seconds = 30\n[run]\nretries = 0");

    scratch.run("coact.toml --agents own").exits(0);

    assert_eq!([scratch.column("status"), scratch.column("stop_reason")], [["success"], ["answered"]]);
    assert_eq!(users.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_program_that_crashes_or_overstays_fails_that_episode_alone() {
    let site = Server::start(pages(&[("/", "Hall")]));
    let scratch = Scratch::with_tasks(&site, [1, 2, 3].map(|id| task(id, json!({}))));
    let script = r#"
import os, time
job = os.environ["COACT_OBJECTIVE"]
if "1" in job: raise SystemExit("out of ideas")
if "2" in job: time.sleep(600)
open(os.environ["COACT_ANSWER_FILE"], "w").write("done")"#;
    write_agent(&scratch, "python3", "browser", script, "");
    scratch.run("coact.toml --agents own --task-ids 1,3").exits(0);
    write_agent(&scratch, "python3", "browser", script, "timeout_seconds = 1");
    scratch.coact("run coact.toml --tasks tasks.json --agents own --task-ids 2 --out hung").exits(0);

    let rows = [scratch.episodes(), scratch.csv("hung/episodes.csv")].concat();
    let endings = Vec::from_iter(rows.iter().map(|row| [&row["stop_reason"], &row["status"]]));
    assert_eq!(endings, [["agent_crashed", "failure"], ["answered", "success"], ["agent_timed_out", "failure"]]);
    assert_has(&scratch.trace(1, "own").to_string(), &["out of ideas"]);
}

#[test]
#[ignore = "needs Playwright in COACT_TEST_AGENTS_PYTHON"]
fn playwright_is_logged_in_and_contained_in_every_tab_and_context_and_its_inputs_are_traced() {
    let (club, (outside, visits)) = (Club::start(), outsider());
    let scratch = Scratch::with_tasks(&club.server, [task(1, has_wished("tea")), task(2, has_wished("jam"))]);
    let script = r#"
import os
from playwright.sync_api import Error, sync_playwright
with sync_playwright() as playwright, open("seen", "w") as seen:
    browser = playwright.chromium.connect_over_cdp(os.environ["COACT_CDP_URL"])
    for context in [browser.contexts[0], browser.new_context()]:
        page = context.new_page()
        try:
            page.goto("OUTSIDE")
        except Error:
            pass
        print("Outside" in page.content(), file=seen)
        page.goto("http://app.test/")
        page.evaluate("fetch('OUTSIDE', {mode: 'no-cors'}).catch(() => {})")
        print(page.title(), file=seen)
    page.get_by_role("button", name="Wish tea").click()
    page.get_by_text("Wishes: tea").wait_for()"#;
    let site = club.config("app", "reset_url = '/reset'");
    write_agent(&scratch, &python_with_agents(), "browser", &script.replace("OUTSIDE", &outside.url), &site);

    scratch.run("coact.toml --agents own").exits(0);

    let trace = scratch.trace(1, "own");
    assert_eq!(scratch.read("seen"), "False\nClub\nFalse\nClub\n", "{trace}");
    assert_eq!(visits.load(std::sync::atomic::Ordering::Relaxed), 0);
    assert_eq!(scratch.column("status"), ["success", "failure"]);
    assert_eq!(scratch.column("cause"), ["", "not_done"]);
    assert_eq!(scratch.column("steps"), ["1", "1"]);
    let events = scratch.events(1, "own");
    assert!(events.contains(&json!({ "event": "click", "element": "button 'Wish tea'" })), "{events:?}");
}

#[test]
#[ignore = "needs Playwright in COACT_TEST_AGENTS_PYTHON"]
fn the_playwright_example_completes_a_practice_task() {
    let scratch = Scratch::new();
    let example = std::fs::read_to_string(project_file("examples/playwright_agent.py")).unwrap();
    write_agent(&scratch, &python_with_agents(), "browser", &example, "");

    scratch.coact("run coact.toml --agents own --task-ids 1000 --out out").exits(0);

    assert_eq!(scratch.column("status"), ["success"]);
}

/// Presses what the objective asks for and then stops, in the form of whichever agent asks.
fn press_and_stop(request: &Request, is_pressed: bool) -> String {
    let whole = request.body.to_string();
    let (role, name) =
        if whole.contains("Water the fern.") { ("button", "Water the fern") } else { ("link", "Wish list") };
    if request.body.get("response_format").is_none() {
        let action = if is_pressed { "stop []".to_owned() } else { format!("click [<<{role} '{name}'>>]") };
        return request.resolve(&format!("```{action}```"));
    }
    let line = regex::Regex::new(&format!(r"\[(\d+)\]<[^\[]*?{name}")).unwrap();
    let action = match is_pressed {
        true => json!({ "done": { "text": "", "success": true } }),
        false => json!({ "click": { "index": line.captures(&whole).unwrap()[1].parse::<u32>().unwrap() } }),
    };
    json!({ "evaluation_previous_goal": "", "memory": "", "next_goal": "", "action": [action] }).to_string()
}

#[test]
#[ignore = "needs browser-use in COACT_TEST_AGENTS_PYTHON"]
fn browser_use_solves_tasks_beside_react_with_its_tokens_counted_and_replays_with_no_model() {
    let example = std::fs::read_to_string(project_file("examples/browser_use_agent.py")).unwrap();
    for tasks in ["--task-ids 1000", "--tasks infinity:checkout --task-ids plant-log.task_e1"] {
        let scratch = Scratch::new().with_copy("tests/fixtures/infinity", "checkout");
        write_agent(&scratch, &python_with_agents(), "browser", &example, "[run]\nignore = ['picture:\\w+']");
        let mut is_pressed = true;
        let model = Model::answering(move |request| {
            is_pressed = !is_pressed;
            reply(press_and_stop(request, is_pressed))
        });

        scratch
            .coact(&format!("run coact.toml --agents own,react {tasks} --jobs 1 --out out {}", model.flags()))
            .exits(0);

        assert_eq!(scratch.column("status"), ["success", "success"], "{}", scratch.everything_in("out/episodes.csv"));
        assert_eq!([scratch.column("prompt_tokens"), scratch.column("model_calls")], [["200"; 2], ["2"; 2]]);
        drop(model);
        let replayed = scratch.coact("run coact.toml --replay out --out again").exits(0);
        assert_has(&replayed.stderr, &["2 of 2 episodes ended as in the recording"]);
    }
}

#[test]
#[ignore = "needs the MCP client in COACT_TEST_AGENTS_PYTHON"]
fn the_official_mcp_client_plays_an_episode_under_the_loops_budget() {
    let club = Club::start();
    let scratch = Scratch::with_tasks(&club.server, [task(1, has_wished("tea")), task(2, has_wished("jam"))]);
    let script = r#"
import asyncio, os, re
from mcp import Client
async def play():
    async with Client(os.environ["COACT_MCP_URL"]) as client:
        open("tools", "w").write(" ".join(tool.name for tool in (await client.list_tools()).tools))
        page = (await client.call_tool("observe")).content[0].text
        while "job 2" in page:
            await client.call_tool("scroll", {"direction": "down"})
            await client.call_tool("scroll", {"direction": "up"})
        assert (await client.call_tool("click", {"id": 999})).is_error
        after = await client.call_tool("click", {"id": int(re.search(r"\[(\d+)\] button Wish tea", page)[1])})
        assert "Wishes: tea" in after.content[0].text
        await client.call_tool("stop", {"answer": "wished"})
asyncio.run(play())"#;
    write_agent(&scratch, &python_with_agents(), "mcp", script, &club.config("app", "reset_url = '/reset'"));

    scratch.run("coact.toml --agents own --max-steps 4").exits(0);

    assert_eq!(scratch.column("stop_reason"), ["answered", "max_steps"], "{}", scratch.trace(1, "own"));
    assert_eq!(scratch.column("status"), ["success", "failure"]);
    assert_eq!([scratch.column("steps"), scratch.column("answer")], [["2", "4"], ["wished", ""]]);
    assert_has(&scratch.read("tools"), &["observe", "click", "type", "stop"]);
    assert_has(&scratch.coact("run coact.toml --replay-actions out --out again").exits(0).stderr, &["2 of 2 episodes"]);
}
