//! What an agent sees and can do, on pages that trip harnesses.

mod actions;
mod clipboard;
mod clock;
mod controls;
mod downloads;
mod editors;
mod input;
mod limits;
mod passwords;
mod seeing;
mod telling;
mod waiting;

use std::time::Duration;

use axum::Router;
use axum::routing::{any, get};
use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, pages, task};

const FULL: &str = "[browser]\nactions = 'full'";
const COMPACT: &str = "[browser]\nobservation = 'compact'";

/// The prompt before each action, and the one after the last. Unless `config` says otherwise they are in WebArena's
/// form, which spells out each role and state.
pub fn turns_with(config: &str, routes: Router, actions: &[&str]) -> Vec<String> {
    turns_of(&Model::acting(&[actions, &["stop [done]"]].concat()), config, routes)
}

fn turns_of(model: &Model, config: &str, routes: Router) -> Vec<String> {
    let site = Server::start(routes);
    let scratch =
        Scratch::with_tasks(&site, [task(1, json!({ "geolocation": { "latitude": 40.5, "longitude": -80.25 } }))]);
    scratch.write("coact.toml", config);
    let view = if config.contains("observation =") { "" } else { "--observation webarena" };
    scratch.run(&format!("coact.toml --agents react {view} {}", model.flags())).exits(0);
    assert_eq!(scratch.column("stop_reason"), ["answered"]);
    model.turns()
}

fn turns(page: &str, actions: &[&str]) -> Vec<String> {
    turns_with("", pages(&[("/", page), ("/next", "<title>Next</title><h1>Second page</h1>")]), actions)
}

#[test]
fn the_observation_is_the_tree_of_the_viewport_numbered_in_order() {
    let page = "<title>Orders</title><a href=/2>Next page</a><input aria-label=Filter value=old>\
                <p>It's $15.00</p><p>5</p><p hidden>Secret</p><p style='margin-top:900px'>Far below</p>";
    let site = Server::start(pages(&[("/", page)]));

    let seen = Scratch::new().coact(&format!("observe {} --observation webarena", site.url)).exits(0).stdout;

    let expected = "Tab 0 (current): Orders\n\n[1] RootWebArea 'Orders' focused: True\n\t[2] link 'Next page'\n\
                    \t[3] textbox 'Filter' value: 'old' required: False\n\t[4] StaticText \"It's $15.00\"\n\t[5] StaticText '5'\n";
    assert_eq!(seen, expected);
}

#[test]
fn the_compact_observation_numbers_only_what_can_be_operated() {
    let page = "<title>Orders</title><main><h1>Orders</h1><a href=/a>All</a> <a href=/o>Open</a>\
                <label>Note <input value=old required></label><select aria-label=Size><option>S<option>L</select>\
                <table border><tr><th>Id<th>Total<th>Paid<tr><td><a href=/7>7</a><td><td><input type=checkbox aria-label=Paid checked></table>\
                <p>Plain</p><p style='cursor:pointer'>Hand</p><p onclick='textContent=`Clicked`'>Handler</p></main>";

    let turns = turns_with(COMPACT, pages(&[("/", page)]), &["click [10]", "click [0]"]);

    let expected = "Tab 0 (current): Orders\n\n# Orders\n[1] All [2] Open\n[3] textbox Note = 'old' (required)\n\
                    [4] combobox Size = 'S' [5] S (selected) [6] L\nId | Total | Paid\n[7] 7 |  | [8] checkbox Paid (checked)\n\
                    Plain\n[9] Hand\n[10] Handler\n";
    assert_has(&turns[0], &[expected]);
    assert_has(&turns[2], &["[10] Clicked", "The page has no element [0]."]);
}

#[test]
fn a_long_page_reads_the_same_from_its_visible_part_as_from_the_full_tree() {
    let row = |n| {
        format!(
            "<tr><td><a href=/{n}>Item {n}</a><td><select><option>A<option>B</select><td><div><b>{n}</b> left</div>"
        )
    };
    let table = format!("<table><tr><th>Name<th>Kind<th>Stock{}</table>", (0..300).map(row).collect::<String>());
    let page =
        format!("<nav><details open><summary>Menu</summary><ul><li>One</ul></details></nav><main>{table}</main>");
    let actions = ["scroll [down]", "scroll [down]", "press [End]"];

    let [fast, full] =
        ["", "[browser]\nfull_tree = true"].map(|config| turns_with(config, pages(&[("/", &page)]), &actions));

    assert_eq!(fast, full);
    assert!(!fast[0].contains("Item 40") && fast[1].contains("Item 40") && fast[3].contains("Item 299"), "{}", fast[3]);
}

#[test]
fn lists_boxes_frames_and_shadow_roots_can_be_seen_and_operated() {
    let page = "<select aria-label=Size onchange='out.textContent=`size ${value}`'><option>Small<option>Large</select>\
                <input type=checkbox aria-label=Gift checked><p id=out></p>\
                <iframe srcdoc=\"<button onclick='textContent=`Framed pressed`'>Framed</button>\"></iframe><div id=host></div>\
                <script>host.attachShadow({mode:'open'}).innerHTML = `<button onclick='textContent=\"Shadow pressed\"'>Shadow</button>`</script>";
    let actions = [
        "click [<<option 'Large'>>]",
        "type [<<combobox 'Size'>>] [small]",
        "click [<<checkbox 'Gift'>>]",
        "click [<<button 'Framed'>>]",
        "click [<<button 'Shadow'>>]",
    ];

    let turns = turns(page, &actions);

    assert_has(&turns[0], &["combobox 'Size' value: 'Small'", "option 'Large'", "checked: true"]);
    assert_has(&turns[1], &["size Large"]);
    assert_has(&turns[5], &["size Small", "checked: false", "Framed pressed", "Shadow pressed"]);
}

#[test]
fn dialogs_show_their_text_and_wait_for_an_answer() {
    let page = "<button onclick='alert(`Careful`); out.textContent = `${confirm(`Delete it?`)} ${prompt(`Why?`)}`'>Go</button><p id=out></p>";
    let actions = [
        "click [<<button 'Go'>>]",
        "scroll [down]",
        "click [<<button 'OK'>>]",
        "click [<<button 'Cancel'>>]",
        "type [<<textbox>>] [No use]",
    ];

    let turns = turns(page, &actions);

    assert_has(&turns[1], &["dialog 'Careful'"]);
    assert_has(&turns[2], &["A dialog is open"]);
    assert_has(&turns[3], &["dialog 'Delete it?'"]);
    assert_has(&turns[5], &["false No use"]);
}

#[test]
fn tabs_open_take_the_focus_and_close() {
    let page = "<title>First</title><a href=/next target=_blank>Open</a>";
    let actions = [
        "click [<<link>>]",
        "tab_focus [0]",
        "new_tab",
        "goto [http://app.test/next]",
        "close_tab",
        "close_tab",
        "close_tab",
        "tab_focus [4]",
    ];

    let turns = turns(page, &actions);

    assert_has(&turns[1], &["Tab 0: First | Tab 1 (current): Next", "Second page", "URL: http://app.test/next"]);
    assert_has(&turns[2], &["Tab 0 (current): First | Tab 1: Next"]);
    assert_has(&turns[4], &["Tab 2 (current): Next"]);
    assert_has(&turns[6], &["Tab 0 (current): First\n"]);
    assert_has(&turns[8], &["URL: about:blank", "There is no tab 4."]);
}

#[test]
fn history_hover_and_keys_work() {
    let page = "<style>ul { display: none } div:hover ul { display: block }</style><div><span role=button>Menu</span>\
                <ul><li><a href=/next>Hidden link</a></ul></div><script>onkeydown = (e) => e.ctrlKey && (document.title = `Got ${e.key}`)</script>";
    let actions =
        ["go_back", "press [Ctrl+k]", "hover [<<button>>]", "click [<<link>>]", "go_back", "go_forward", "click [77]"];

    let turns = turns(page, &actions);

    assert_has(&turns[1], &["no page in that direction"]);
    assert!(turns[2].contains("Got k") && !turns[2].contains("Hidden link"), "{}", turns[2]);
    assert_has(&turns[4], &["Second page", "on link 'Hidden link'"]);
    assert_has(&turns[5], &["button 'Menu'"]);
    assert_has(&turns[7], &["Second page", "The page has no element [77]."]);
}

#[test]
fn typing_replaces_the_text_with_exactly_what_was_typed() {
    let page =
        "<form action=/next><input name=q aria-label=Name value=old></form><textarea aria-label=Note>old</textarea>";
    let actions = [
        "type [<<textbox 'Name'>>] [新しい 🎉 [1]] [0]",
        "type [<<textbox 'Note'>>] [a\nb] [0]",
        "type [<<textbox 'Name'>>] [] [0]",
        "type [<<textbox 'Name'>>] [x y]",
    ];

    let turns = turns(page, &actions);

    assert_has(&turns[2], &["'Name' value: '新しい 🎉 [1]'", "'Note' value: 'a\\nb'"]);
    assert!(!turns[3].contains("'Name' value"), "{}", turns[3]);
    assert_has(&turns[4], &["URL: http://app.test/next?q=x+y"]);
}

#[test]
fn late_content_is_in_the_next_observation() {
    let page = "<button onclick='fetch(`/slow`).then((r) => r.text()).then((t) => out.textContent = t)'>Fetch</button>\
                <button onclick='setTimeout(() => setTimeout(() => out.textContent = `Timed`, 400), 400)'>Wait</button>\
                <button onclick='navigator.geolocation.getCurrentPosition((p) => out.textContent = p.coords.longitude); setTimeout(() => {}, 500)'>Where</button><p id=out></p>";
    let slow = async || {
        tokio::time::sleep(Duration::from_millis(800)).await;
        "Fetched"
    };
    let actions = ["click [<<button 'Fetch'>>]", "click [<<button 'Wait'>>]", "click [<<button 'Where'>>]"];

    let turns = turns_with("", pages(&[("/", page)]).route("/slow", get(slow)), &actions);

    for (turn, text) in turns[1..].iter().zip(["'Fetched'", "'Timed'", "'-80.25'"]) {
        assert_has(turn, &[text]);
    }
}

#[test]
fn what_is_past_a_limit_is_cut_and_the_agent_is_told() {
    let page = format!(
        "<a href=/huge>Huge</a><input aria-label=Long value={}><p>{}",
        "a".repeat(5000),
        (100..130).map(|line| format!("<br>Line {line}")).collect::<String>()
    );
    let huge = format!("<div hidden>{}</div>", "<i></i>".repeat(200_001));
    let routes = pages(&[("/", &page), ("/huge", &huge)]);

    let turns = turns_with("[browser]\nmax_observation_tokens = 500", routes, &["click [<<link>>]", "go_back"]);

    assert_has(&turns[0], &["aaa…'", "(The rest is cut for length.)"]);
    assert_has(&turns[1], &["more than 200000 elements"]);
    assert_has(&turns[2], &["link 'Huge'"]);
}

#[test]
fn a_long_title_does_not_crowd_out_the_page() {
    let page = format!("<title>{}</title><button>Save</button>", "word ".repeat(50_000));

    let turns = turns_with("[browser]\nobservation = 'compact'", pages(&[("/", &page)]), &[]);

    assert_has(&turns[0], &["word …", "button Save"]);
}

#[test]
fn a_page_that_never_goes_quiet_is_still_observed() {
    let page = "<img src=/never><p id=clock></p><button onclick='textContent=`Pressed`'>Press</button><script>\
                fetch('/never?poll'); setInterval(() => clock.textContent = Date.now(), 50); (function tick() { setTimeout(tick, 100) })()</script>";
    let routes = pages(&[("/", page)]).route("/never", any(std::future::pending::<()>));

    let turns = turns_with("[browser]\nsettle_seconds = 1", routes, &["click [<<button>>]"]);

    assert_has(&turns[1], &["button 'Pressed'"]);
}

#[test]
fn a_worker_and_a_slow_clock_are_not_waited_for() {
    // Waiting for either would let the heading change.
    let page = "<h1 id=out>Prompt</h1><script>new Worker('/worker'); (function tick() { setTimeout(tick, 1000) })();\
                setTimeout(() => out.textContent = 'Late', 15000)</script>";
    let routes = pages(&[("/", page)]).route("/worker", get(async || ([("content-type", "text/javascript")], "")));

    assert_has(&turns_with("[browser]\nsettle_seconds = 20", routes, &[])[0], &["heading 'Prompt'"]);
}

#[test]
fn an_endless_script_ends_its_episode_and_the_run_goes_on() {
    let site = Server::start(pages(&[("/", "<button onclick='for (;;);'>Hang</button>")]));
    let model = Model::acting(&["click [<<button>>]", "stop [done]"]);
    let scratch = Scratch::with_tasks(&site, [task(1, json!({})), task(2, json!({}))]);
    scratch.write("coact.toml", "[run]\nretries = 0\n[browser]\ntimeout_seconds = 8");

    scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(3);

    assert_eq!(scratch.column("status"), ["error", "success"]);
    assert_has(&scratch.column("reason")[0], &["a script on the page may never end"]);
}

#[test]
fn an_episode_starts_with_no_cookies_or_storage_from_the_one_before() {
    let page = "<h1 id=out></h1><script>out.textContent = `[${document.cookie}] [${localStorage.seen ?? ''}]`;\
                document.cookie = 'seen=1'; localStorage.seen = 1</script>";
    let site = Server::start(pages(&[("/", page)]));
    let model = Model::acting(&["goto [/]", "stop [done]", "stop [done]"]);
    let scratch = Scratch::with_tasks(&site, [task(1, json!({})), task(2, json!({}))]);

    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    assert_eq!(model.turns().len(), 3);
    for (turn, heading) in model.turns().iter().zip(["# [] []", "# [seen=1] [1]", "# [] []"]) {
        assert_has(turn, &[heading]);
    }
}
