//! A reader's ways through the report of a run with a judge, prices and an error.

use serde_json::json;

use super::{lists, site, visit};
use crate::support::steps::{click, press, see, stop};
use crate::support::{Model, Scratch, reply, task};

/// In `out`, `react` runs out of steps on task 1 and leaves the judge lost for words on 2, and `once` halts on both.
/// `trials` has two trials, and `old` is from the first release.
fn reports() -> Scratch {
    let step = json!({ "id": "s1", "subtask": "Go down", "actions": ["click"], "check": { "kind": "text", "value": "Cellar" } });
    let plan = json!({ "steps": [step] }).to_string();
    let halting = [&*plan, "```stop []```", r#"{"report": "Done", "verdict": "move"}"#];
    let straying = ["```click [998]```", "```click [999]```", "```click [<<link>>]```"];
    let model = Model::replying([&straying[..], &halting, &["```stop [mumble]```"], &halting].concat());
    let judge = Model::answering(|request| reply(if request.turn().contains("mumble") { "" } else { "Correct." }));
    let judged = json!({ "eval_types": ["string_match"], "reference_answers": { "fuzzy_match": ["finished"] } });
    let tasks = [
        task(1, json!({ "solution": [stop("done")] })),
        task(2, json!({ "solution": [stop("done")], "eval": judged })),
    ];
    let site = site();
    let scratch = Scratch::with_tasks(&site, tasks).with_copy("tests/fixtures/v1/out", "old");
    let config = format!(
        "[run]\nretries = 0\n[model]\ninput_price = 1\noutput_price = 10\n[judge]\nname = 'marker'\nbase_url = '{}'\n\
         [agents.once]\nkind = 'coact-evidence'\nattempts = 1",
        judge.url()
    );
    scratch.write("coact.toml", config);
    scratch
        .run(&format!(
            "coact.toml --agents oracle,react,once --jobs 1 --max-steps 3 --observation webarena {}",
            model.flags()
        ))
        .exits(3);
    assert_eq!(scratch.column("status"), ["success", "failure", "failure", "success", "error", "failure"]);

    scratch.coact("run --tasks tasks.json --task-ids 1 --agents oracle --trials 2 --out trials").exits(0);
    scratch.edit("old/episodes/1/react-1/trace.json", |trace| trace["turns"].as_array_mut().unwrap().truncate(1));
    scratch.coact("report old").exits(0);
    scratch
}

/// A script that is true if the element has all these texts.
fn says(selector: &str, texts: &[&str]) -> String {
    format!("{}.every(text => document.querySelector({}).innerText.includes(text))", json!(texts), json!(selector))
}

fn column(agent: &str, texts: &[&str]) -> String {
    says(&format!(".column[aria-label={agent}]"), texts)
}

/// A script that is true if the agents on show are at these turns.
fn are_at(turns: &str) -> String {
    let current = "document.querySelectorAll('.column:not([hidden]) [aria-current=step]')";
    format!("[...{current}].map(chip => chip.textContent).join() === '{turns}'")
}

fn is_focused(label: &str) -> String {
    format!("document.activeElement.ariaLabel === '{label}'")
}

fn all<const N: usize>(scripts: [&str; N]) -> String {
    scripts.join(" && ")
}

#[test]
fn the_address_the_keyboard_and_a_phone_lead_to_all_that_a_run_holds() {
    let scratch = reports();
    let frame = |width, page| format!("<iframe width={width} height=700 src='out/report.html{page}'></iframe>");
    scratch.write("phone.html", frame(390, "#tasks") + &frame(390, "#task-1?turn=3"));
    let fits = "[...document.querySelectorAll('iframe')].every(({ contentDocument: page }) => \
                (parts => parts.length >= 6 && parts.every(part => part.getBoundingClientRect().right <= 390))\
                ([...page.querySelectorAll('#grid .mark, .column, .controls button')]) && page.body.scrollWidth <= 390)";
    let (is_closed, back) = ("!document.querySelector('dialog').open", json!({ "do": "go_back" }));
    let (left, right, enter) = (press("ArrowLeft"), press("ArrowRight"), press("Enter"));
    let search = |text| json!([{ "do": "type", "role": "searchbox", "name": "Search", "text": text }]);

    let visits = [
        // Only task 1 tells these two apart for certain.
        (
            "out/report.html#tasks",
            json!([
                click("checkbox", "once"),
                click("checkbox", "Agents differ"),
                click("button", "Task 1"),
                right,
                back
            ]),
            all([
                is_closed,
                &lists("1"),
                &is_focused("Task 1"),
                "location.hash === '#tasks?agent=oracle&agent=react&differ=yes'",
            ]),
        ),
        ("out/report.html#tasks?agent=react&agent=once&differ=yes", json!([]), lists("")),
        ("out/report.html#tasks", search("APP step_limit"), lists("1")),
        (
            "out/report.html#task-9999?site=moon",
            json!([see("This run has no task 9999 and no site moon.")]),
            lists("1,2"),
        ),
        (
            "out/report.html#task-1",
            json!([right, click("button", "react: on"), enter, left]),
            all([&are_at("1,3,1"), &is_focused("react: on"), "location.hash === '#task-1?turn=1&turn.react=3'"]),
        ),
        (
            "out/report.html#task-1?agent=react&agent=once&turn=4&turn.react=3",
            json!([see("Turn 4 of"), press("PageDown")]),
            all([
                &are_at("3,4"),
                &column("once", &["The plan cannot go on", "the evidence is missing"]),
                "[...document.querySelectorAll('.event')].every(event => !/[{}]|object/.test(event.textContent))",
                "document.querySelector('dialog').scrollTop > 0",
                &says("pre mark", &["link 'Enter'"]),
                &says(".legend", &["new plan", "failed"]),
            ]),
        ),
        // The oracle has one turn, and waits at its end for the others.
        (
            "out/report.html#task-1?agent=oracle&agent=react&turn=99",
            json!([see("After turn 3"), left]),
            are_at("end,3"),
        ),
        (
            "out/report.html#task-1",
            json!([click("button", "Last page")]),
            column("react", &["max steps", "$0.0006", "http://app.test/room", "RootWebArea 'Room'"]),
        ),
        (
            "out/report.html#task-1?turn=2",
            json!([click("button", "Next task"), see("Correct.")]),
            all([
                &are_at("1,1,1"),
                &column("oracle", &["Judge"]),
                &column("react", &["Error", "judge"]),
                "document.activeElement.id === 'task-on'",
            ]),
        ),
        (
            "out/report.html#task-2?search=job",
            json!([press("Escape")]),
            all([is_closed, "location.hash === '#tasks?search=job'"]),
        ),
        (
            "trials/report.html#task-1?trial=2",
            json!([click("button", "oracle: trial 1*"), press("Tab"), enter]),
            all([&is_focused("oracle: trial 2, success"), "location.hash.endsWith('trial.oracle=2')"]),
        ),
        ("trials/report.html#task-1?trial=2", json!([see("Turn 1")]), says(".mark[aria-current]", &["Trial 2"])),
        (
            "old/report.html#task-1",
            json!([see("Turn 1"), press("l")]),
            all([
                &column("react", &["did not keep the page after the last action"]),
                &column("noop", &["RootWebArea"]),
            ]),
        ),
        ("phone.html", json!([see("Turn 3 of 3")]), fits.to_owned()),
    ];
    visit(scratch.path(""), &visits.each_ref().map(|(page, steps, script)| (*page, steps.clone(), script.as_str())));
}
