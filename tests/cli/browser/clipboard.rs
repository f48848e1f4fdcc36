//! What one episode copies, no other can paste.

use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, full_browser, pages, reply, task};

const PAGE: &str = "<input aria-label=Code value=K4821><input aria-label=Target>";

/// Each episode pastes in both ways, then copies the code and pastes that.
fn assert_each_pastes_only_its_own(scratch: &Scratch, arguments: &str, episodes: usize) {
    let actions = [
        "click_at [<<textbox 'Target'>>] [middle]",
        "click [<<textbox 'Target'>>]",
        "press [Control+v]",
        "double_click [<<textbox 'Code'>>]",
        "press [Control+a]",
        "press [Control+c]",
        "focus [<<textbox 'Target'>>]",
        "press [Control+v]",
        "stop [done]",
    ];
    let mut steps = std::collections::HashMap::<String, usize>::new();
    let model = Model::answering(move |request| {
        let objective = request.turn().lines().find(|line| line.starts_with("OBJECTIVE")).unwrap();
        let step = steps.entry(objective.to_owned()).or_default();
        *step += 1;
        reply(request.resolve(&format!("```{}```", actions[*step - 1])))
    });

    scratch.coact(&format!("run {arguments} --agents react --actions full --out out {}", model.flags())).exits(0);

    let turns = model.turns();
    let pasted = Vec::from_iter(turns.iter().filter(|turn| turn.contains("'Target' value")));
    assert_eq!((turns.len(), pasted.len()), (episodes * actions.len(), episodes), "{pasted:#?}");
    pasted.iter().for_each(|turn| assert_has(turn, &["'Target' value: 'K4821'"]));
}

fn assert_empty_in_new_contexts(browser: Option<&str>) {
    let site = Server::start(pages(&[("/", PAGE)]));
    let scratch = Scratch::with_tasks(&site, [1, 2, 3].map(|id| task(id, json!({}))));
    let scratch = browser.into_iter().fold(scratch, |scratch, path| scratch.env("CHROMIUM", path));
    assert_each_pastes_only_its_own(&scratch, "--tasks tasks.json --observation webarena --jobs 2", 3);
}

#[test]
fn the_clipboard_is_empty_at_the_start_of_each_episode_of_each_job() {
    assert_empty_in_new_contexts(None);
}

#[test]
#[ignore = "needs google-chrome or chromium, and not only the headless shell"]
fn the_full_browsers_clipboard_is_empty_too() {
    assert_empty_in_new_contexts(Some(&full_browser()));
}

#[test]
fn a_page_writes_and_reads_the_clipboard_by_script() {
    let page = "<button onclick='navigator.clipboard.writeText(`K77`).then(() => out.append(`Copied`), (e) => out.append(e))'>Copy</button>\
                <button onclick='navigator.clipboard.readText().then((text) => out.append(`Read ${text}`), (e) => out.append(e))'>Read</button>\
                <input aria-label=Target><p id=out></p>";
    let actions =
        ["click [<<button 'Copy'>>]", "click [<<button 'Read'>>]", "click [<<textbox>>]", "press [Control+v]"];

    let turns = super::turns(page, &actions);

    assert_has(&turns[4], &["Copied", "Read K77", "'K77'"]);
}

#[test]
fn the_clipboard_is_empty_in_a_tab_that_another_episode_has_left() {
    let scratch = Scratch::new();
    let core = "Math.seedrandom = () => {}; var WOB_TASK_READY = true, WOB_DONE_GLOBAL = false, WOB_RAW_REWARD_GLOBAL = 0;\
                var core = { startEpisodeReal() {}, clearTimer() {}, getUtterance: () => location.pathname }";
    scratch.write("pages/core/core.js", core);
    for name in ["click-test", "enter-text"] {
        scratch.write(&format!("pages/miniwob/{name}.html"), format!("<script src=../core/core.js></script>{PAGE}"));
    }

    assert_each_pastes_only_its_own(&scratch, "--tasks miniwob:pages --task-ids click-test,enter-text --jobs 1", 2);
}
