//! A reader keeps their place, finds the episodes of a cause, and sees every result, in a run of five agents.

use std::collections::HashMap;

use serde_json::json;

use super::{lists, site, visit};
use crate::support::steps::{click, press, see, stop};
use crate::support::{Model, Scratch, assert_has, reply, task};

/// The report in a frame of this size, in which F5 reloads as it does in a window.
const FRAME: &str = "<body style='margin: 0'><iframe style='border: 0'></iframe><script>
    const [width, height] = location.search.slice(1).split('x');
    const frame = Object.assign(document.querySelector('iframe'), { width, height, src: 'out/report.html' + location.hash });
    const seen = (window.seen = []);
    frame.onload = () => frames[0].addEventListener('keydown', ({ key }) => {
      if (key === 'F2') seen.push([Math.round(frames[0].scrollY), frames[0].document.activeElement.textContent].join());
      if (key === 'F5') frames[0].location.reload();
      if (key === 'F8') frames[0].history.back();
    });</script>";

/// On task 1 `coact` is overruled and replans, and fails in the second trial. It fails on task 2 by its last page, and
/// on task 3 by the site's state.
fn five_agents() -> Scratch {
    let plan = |subtask| json!([{ "subtask": subtask, "expected_state": "It is open" }]);
    let asks = json!({ "report": "There is none", "verdict": "request" }).to_string();
    let script = [
        json!({ "phases": plan("Try the cellar") }).to_string(),
        "```stop [No cellar]```".to_owned(),
        asks.clone(),
        json!({ "decision": "overrule", "guidance": "Look again" }).to_string(),
        "```scroll [down]```".to_owned(),
        "```stop [Still none]```".to_owned(),
        asks,
        json!({ "decision": "revise", "phases": plan("Stay here") }).to_string(),
        "```stop [Seen]```".to_owned(),
        json!({ "report": "Seen", "verdict": "move" }).to_string(),
    ];
    let mut counts = HashMap::new();
    let model = Model::answering(move |request| {
        let job = (1..=3).find(|job| request.body.to_string().contains(&format!("job {job}.")));
        let count: usize = *counts.entry(job).and_modify(|count| *count += 1).or_default();
        let script = if job == Some(1) { script.to_vec() } else { [&script[..1], &script[8..]].concat() };
        let answer = json!({ "answer": if count > script.len() { "lost" } else { "done" } }).to_string();
        reply(script.get(count % (script.len() + 1)).cloned().unwrap_or(answer))
    });
    let enter = json!([click("link", "Enter"), stop("done")]);
    let in_room = json!({ "url": "last", "locator": "document.title", "required_contents": { "exact_match": "Room" } });
    let tasks = [
        task(1, json!({ "solution": enter })),
        task(2, json!({ "solution": enter, "eval": { "eval_types": ["url_match"], "reference_url": "__APP__/room" } })),
        task(3, json!({ "solution": enter, "eval": { "eval_types": ["program_html"], "program_html": [in_room] } })),
    ];
    let site = site();
    let scratch = Scratch::with_tasks(&site, tasks);
    scratch.write("coact.toml", "[agents.an-agent-with-a-long-name]\nkind = 'noop'\n[agents.fifth]\nkind = 'noop'");
    let agents = "oracle,coact,noop,an-agent-with-a-long-name,fifth";
    scratch.run(&format!("coact.toml --agents {agents} --trials 2 --jobs 1 {}", model.flags())).exits(0);
    scratch
}

#[test]
fn the_place_is_kept_a_cause_is_listed_and_no_result_is_off_the_screen() {
    let scratch = five_agents();
    let of_coact = scratch.episodes().into_iter().filter(|row| row["agent"] == "coact").map(|row| row["cause"].clone());
    assert_eq!(Vec::from_iter(of_coact), ["", "plan_abandoned", "wrong_page", "wrong_page", "not_done", "not_done"]);
    assert_has(&scratch.read("out/summary.md"), &["wrong page: the agent ended on another page"]);
    scratch.write("frame.html", FRAME);

    let (note, reload, back, tab) = (press("F2"), press("F5"), press("F8"), press("Tab"));
    let is_as_noted = "seen.length === 2 && seen[0] === seen[1] && frames[0].scrollY > 0";
    let in_frame = |script: &str| format!("(({{ document, innerWidth }}) => {script})(frames[0])");
    let fits = in_frame(
        "(marks => marks.length === 30 && marks.every(({ width, right }) => width > 0 && right <= innerWidth))\
         ([...document.querySelectorAll('#grid .mark')].map(mark => mark.getBoundingClientRect()))",
    );
    // With the rows of a longer run.
    let names_stay = in_frame(
        "(rows => (rows.innerHTML = rows.innerHTML.repeat(20), rows.lastChild.scrollIntoView(), rows.getBoundingClientRect().top < -500))\
         (document.querySelector('#grid tbody')) && \
         Math.abs(document.querySelector('th[data-agent=fifth]').getBoundingClientRect().top) < 1",
    );
    let trial_is = |trial| {
        format!(
            "[...document.querySelectorAll('.column:not([hidden]) .mark[aria-current]')].map(mark => mark.textContent.match(/\\d/)).join() === '{trial},{trial}'"
        )
    };
    let (framed, more) = ("frame.html?1200x500", click("DisclosureTriangle", "More tables"));
    let visits = [
        (
            framed,
            json!([more, note, reload, note]),
            format!(
                "{is_as_noted} && seen[0].endsWith('More tables') && frames[0].document.querySelector('details').open"
            ),
        ),
        (
            framed,
            json!([click("link", "Tasks"), back, tab, press("Shift+Tab"), note]),
            "seen.join() === '0,Tasks'".to_owned(),
        ),
        (framed, json!([click("link", "Tasks"), tab]), "frames[0].document.activeElement.name === 'search'".to_owned()),
        (
            "frame.html?1200x500#tasks",
            json!([
                click("button", "Task 3"),
                click("button", "Close"),
                note,
                back,
                click("button", "Close"),
                note,
                tab
            ]),
            format!("{is_as_noted} && seen[0].endsWith(',3')"),
        ),
        (
            "out/report.html#tasks?search=nothing",
            json!([
                click("link", "coact: wrong page, 2"),
                see("1 of 3 tasks, 2 episodes"),
                see("ended on another page")
            ]),
            lists("2"),
        ),
        ("frame.html?1920x700#tasks", json!([]), fits.clone()),
        ("frame.html?720x700#tasks", json!([]), fits),
        ("frame.html?1920x500#tasks", json!([]), names_stay),
        (
            "out/report.html#tasks?agent=oracle&agent=coact&differ=yes",
            json!([click("button", "Task 1"), see("Turn 1")]),
            trial_is(2),
        ),
        (
            "out/report.html#task-1?agent=oracle&agent=coact&trial=7",
            json!([see("This task has no trial 7")]),
            trial_is(1),
        ),
        (
            "out/report.html#task-1?agent=coact",
            json!([
                click("button", "coact: turn 4"),
                see("Look again"),
                click("button", "coact: turn 8"),
                see("Plan, replaced")
            ]),
            "document.querySelector('.column:not([hidden])').innerText.includes('Stay here')".to_owned(),
        ),
    ];
    visit(scratch.path(""), &visits.each_ref().map(|(page, steps, script)| (*page, steps.clone(), script.as_str())));
}
