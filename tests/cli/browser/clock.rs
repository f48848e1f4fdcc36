//! A page's clock stands still while the agent thinks.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use serde_json::json;

use super::{FULL, turns_of, turns_with};
use crate::support::{Model, Scratch, Server, assert_has, pages, task};

/// With a model that thinks for so many seconds before each action.
fn slow_turns(seconds: u64, config: &str, routes: Router, actions: &[&str]) -> Vec<String> {
    turns_of(&Model::acting_slowly(seconds, actions), config, routes)
}

/// From its start, each way of keeping time says when four seconds are over.
const WATCHES: &str = "<style>@keyframes fade { to { opacity: 0 } }</style><p id=out></p><p id=fading>.</p><script>
    const over = (way) => out.textContent.includes(way) || out.append(`${way} is over in ${name}. `);
    const [date, made, time] = [Date.now(), new Date(), performance.now()];
    let ticks = 0, frames = 0;
    setTimeout(() => over('Timer'), 4000);
    setInterval(() => {
      if (++ticks === 40) over('Interval');
      if (Date.now() - date > 4000 && new Date() - made > 4000) over('Date');
      if (performance.now() - time > 4000) over('Performance');
    }, 100);
    const draw = (now) => (now - time > 4000 ? over('Frames') : requestAnimationFrame(draw));
    requestAnimationFrame(draw);
    fading.style.animation = 'fade 4s';
    fading.onanimationend = () => over('Animation');</script>";

#[test]
fn no_way_of_keeping_time_runs_while_the_model_thinks_in_any_frame_and_all_run_in_a_wait() {
    let other = Server::start(pages(&[("/", WATCHES)]));
    let page = format!(
        "<iframe name=near src=/near width=900></iframe><div id=host></div><script>name = 'top';\
         host.attachShadow({{ mode: 'open' }}).innerHTML = '<iframe name=far src={} width=900></iframe>'</script>{WATCHES}",
        other.url
    );
    let config = format!("{FULL}\nallow = ['{}']", other.url);

    let turns = slow_turns(5, &config, pages(&[("/", &page), ("/near", WATCHES)]), &["wait [0.2]", "wait [5]"]);

    assert!(!turns[1].contains("is over"), "{}", turns[1]);
    for way in ["Timer", "Interval", "Date", "Performance", "Frames", "Animation"] {
        for frame in ["top", "near", "far"] {
            assert_has(&turns[2], &[&format!("{way} is over in {frame}")]);
        }
    }
}

#[test]
fn time_stands_still_behind_a_dialog_and_in_another_tab() {
    let page = "<a href=/other target=_blank>Open</a><p id=out></p><script>const began = Date.now()</script>\
                <button onclick='confirm(`Sure?`); out.append(Date.now() - began < 4000 ? `In time` : `Late`)'>Ask</button>";
    let actions = ["click [<<link>>]", "tab_focus [0]", "click [<<button 'Ask'>>]", "click [<<button 'OK'>>]"];

    let turns = slow_turns(4, FULL, pages(&[("/", page), ("/other", "Other")]), &actions);

    assert_has(&turns[4], &["In time"]);
}

#[test]
fn a_refresh_waits_for_the_next_action_and_a_slow_answer_still_arrives() {
    let page = "<meta http-equiv=refresh content='3;/later'><button onclick='sessionStorage.got = out.textContent'>Keep</button>\
                <p id=out></p><script>fetch('/slow').then((answer) => answer.text()).then((text) => {\
                for (const end = Date.now() + 20; Date.now() < end; ); out.append(text) })</script>";
    let later = "<body><script>document.body.append(`Kept ${sessionStorage.got}`)</script>";
    let slow = async || {
        tokio::time::sleep(Duration::from_secs(3)).await;
        "the answer"
    };
    let routes = pages(&[("/", page), ("/later", later)]).route("/slow", get(slow));

    let turns = slow_turns(6, &format!("{FULL}\nsettle_seconds = 1"), routes, &["click [<<button>>]"]);

    assert_has(&turns[1], &["Kept the answer"]);
}

#[test]
fn an_action_takes_a_second_of_a_long_timer_so_that_a_message_ends_and_a_poll_is_answered_with_no_wait() {
    let page = "<button onclick='undo.hidden = false; setTimeout(() => undo.hidden = true, 2500)'>Delete</button>\
                <button id=undo hidden>Undo</button><h1 id=out>.</h1>\
                <script>setInterval(async () => out.textContent = await (await fetch('/job')).text(), 2000)</script>";
    let polls = Arc::new(AtomicU32::new(1));
    let job = get(async move || format!("Poll {}", polls.fetch_add(1, Ordering::Relaxed)));
    let actions = ["click [<<button 'Delete'>>]", "hover [<<heading>>]", "press [a]", "press [b]"];

    let turns = turns_with(FULL, pages(&[("/", page)]).route("/job", job), &actions);

    let shows = |text| Vec::from_iter(turns.iter().map(|turn| turn.contains(text)));
    assert_eq!(shows("button 'Undo'"), [false, true, true, true, false]);
    assert_eq!(shows("Poll 2"), [false, false, false, false, true]);
}

#[test]
fn a_click_outwaits_a_message_that_covers_its_target_and_a_held_key_takes_its_time() {
    let page = "<button onclick='out.append(`Saved`)'>Save</button><p id=out></p>\
                <button id=toast style='position:fixed;inset:0 auto auto 0;width:200px;height:40px'>News</button>\
                <script>setTimeout(() => toast.remove(), 4000); let press;\
                onkeydown = (e) => e.repeat || (press = setTimeout(() => out.append(`Held`), 1500)); onkeyup = () => clearTimeout(press)</script>";

    let turns = turns_with(FULL, pages(&[("/", page)]), &["click [<<button 'Save'>>]", "hold_key [2] [a]"]);

    assert_has(&turns[2], &["Saved", "Held"]);
}

#[test]
fn timers_keep_their_order_their_arguments_and_their_other_forms() {
    let page = "<button onclick='go()'>Go</button><h1 id=out></h1><script>const log = (text) => out.textContent += text;\
                const go = () => { setTimeout(log, 1300, 'f'); setTimeout(log, 1200, 'd'); setTimeout(log, 1200, 'e');\
                clearInterval(setTimeout(log, 0, '!')); cancelAnimationFrame(requestAnimationFrame(log)); setTimeout(log, '40', 'c');\
                setTimeout('log(`b`)'); log(new Date() instanceof Date && new Date(5).constructor === Date && +new Date(5) === 5 && 'a') }</script>";

    let turns = turns_with(FULL, pages(&[("/", page)]), &["click [<<button>>]", "press [a]", "press [b]"]);

    assert_has(&turns[1], &["'abc'"]);
    assert_has(&turns[3], &["'abcdef'"]);
}

#[test]
fn the_last_page_is_scored_as_it_was_left_and_a_delayed_save_counts_on_the_next() {
    let page = "<button onclick='out.append(`Saving`); setTimeout(() => { localStorage.note = `Stored`; out.remove() }, 3000)'>Save</button>\
                <p id=out></p>";
    let site = Server::start(pages(&[("/", page), ("/notes", "Notes")]));
    let checks = [("last", "document.body.innerText", "Saving"), ("__APP__/notes", "document.title || new Promise((done) => setTimeout(done, 1500, localStorage.note))", "Stored")]
        .map(|(url, locator, text)| json!({ "url": url, "locator": locator, "required_contents": { "must_include": [text] } }));
    let eval = json!({ "eval": { "eval_types": ["program_html"], "program_html": checks } });
    let (scratch, model) =
        (Scratch::with_tasks(&site, [task(1, eval)]), Model::acting_slowly(4, &["click [<<button>>]", "stop [done]"]));

    scratch.run(&format!("--agents react --observation webarena {}", model.flags())).exits(0);

    assert_eq!(scratch.column("status"), ["success"], "{:?}", scratch.column("reason"));
}

#[test]
fn an_animation_that_begins_just_before_the_clock_stops_still_ends() {
    let page = "<script>let ended = 0; onkeydown = () => document.body.appendChild(document.createElement('hr'))\
                .animate({ opacity: 0 }, 1500).onfinish = () => out.textContent = `Ended ${++ended}`</script><h1 id=out></h1>";
    let actions = ["press [a]", "press [b]", "press [c]", "press [d]", "press [e]", "wait [2]"];

    assert_has(&turns_with(FULL, pages(&[("/", page)]), &actions)[6], &["Ended 5"]);
}
