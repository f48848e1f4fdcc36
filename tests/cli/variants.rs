//! Agents from the config: prompts and models of their own, search, memory and lessons. And causes of failure.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::Query;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::support::{Model, Scratch, Server, assert_has, pages, project_file, reply, squeezed, task};

const PLAN: &str = r#"{"phases": [{"subtask": "Look", "expected_state": "Seen"}]}"#;

fn rooms(tasks: &[Value], config: &str) -> (Server, Scratch) {
    let hall = "<a href=/attic>Attic</a><a href=/cellar>Cellar</a><button>Bell</button>";
    let site =
        Server::start(pages(&[("/", hall), ("/attic", "<a href=/>Hall</a>"), ("/cellar", "<input aria-label=Code>")]));
    let scratch = Scratch::with_tasks(&site, tasks);
    scratch.write("coact.toml", config);
    (site, scratch)
}

/// What the planner is first asked.
fn first_turn(scratch: &Scratch, arguments: &str) -> (String, String) {
    let model = Model::answering(|_| reply("No."));
    let outcome = scratch.coact(&format!("run {arguments} --max-steps 1 {}", model.flags())).exits(0);
    (model.turns().remove(0), outcome.stdout)
}

fn passage(turn: &str) -> &str {
    turn.lines()
        .find_map(|line| line.strip_prefix("ABOUT THE SITE: "))
        .unwrap_or_else(|| panic!("no passage in {turn}"))
}

#[test]
fn each_role_can_have_its_own_prompt_and_model() {
    let (planner, usual) = (Model::replying([PLAN]), Model::acting(&["scroll [down]"]));
    let config = format!(
        "[model]\ntemperature = 0.5\n[agents.Mine]\nkind = 'coact'\nprompts.executor = 'p/executor.txt'\nmodels.planner = {{ name = 'big', base_url = '{}' }}",
        planner.url()
    );
    let (_site, scratch) = rooms(&[task(1, json!({}))], &config);
    scratch.write("p/executor.txt", "\u{feff}Be bold.\r\n");
    let arguments = format!("coact.toml --agents mine --max-steps 1 {}", usual.flags());

    let outcome = scratch.run(&arguments).exits(0);

    let asked = &planner.requests()[0].body;
    assert_eq!([&asked["model"], &asked["temperature"]], [&json!("big"), &json!(0.5)]);
    assert_has(usual.requests()[0].system(), &["Be bold.\n", "click [id]"]);
    assert_has(&outcome.stdout, &["the planner of mine has model settings of its own (big)"]);
    scratch.write("p/executor.txt", "Be shy.");
    scratch.run(&arguments).is_refused_for(&["agents.mine.prompts.executor"]);
}

#[test]
fn a_variant_that_makes_no_sense_is_refused() {
    let cases: [(&str, &[&str]); 7] = [
        ("[agents.coact]\nmemory = true", &["fixed agent"]),
        (
            "[agents.mine]\nkind = 'react'\nmemory = true",
            &["[agents.mine]", "as a react agent, unknown field `memory`"],
        ),
        ("[agents.mine]\nkind = 'react'\nprompts.planner = 'x'", &["no role `planner`"]),
        ("[agents.mine]\nkind = 'coact'\nmodels.planner.nmae = 'x'", &["models.planner", "nmae"]),
        ("[agents.mine]\nkind = 'coact'\nattempts = 2", &["needs evidence"]),
        ("[agents.mine]\nkind = 'coact-search'", &["not on the practice sites"]),
        ("[agents.mine]\nkind = 'coact'\nlessons = 'new.json'", &["format version 2"]),
    ];
    for (config, words) in cases {
        let (_site, scratch) = rooms(&[task(1, json!({}))], config);
        scratch.write("new.json", r#"{"format_version": 2}"#);
        scratch.run("coact.toml --agents mine").is_refused_for(words);
    }
}

#[test]
fn the_ablation_config_plans_all_its_agents() {
    let planned =
        Scratch::new().coact(&format!("run {} --dry-run", project_file("configs/ablation.toml").display())).exits(0);

    assert_has(&planned.stdout, &["coact, coact-evidence, coact-search, coact-memory, coact-all"]);
}

#[test]
fn the_planner_gets_a_short_passage_from_the_guide_to_its_site() {
    let (searching, _) = first_turn(&Scratch::new(), "--task-ids 1000 --agents coact-search");
    let (plain, _) = first_turn(&Scratch::new(), "--task-ids 1000 --agents coact");

    assert!(passage(&searching).contains("Wish list") && passage(&searching).split(' ').count() <= 100, "{searching}");
    assert_eq!(searching.replace(&format!("ABOUT THE SITE: {}\n", passage(&searching)), ""), plain);
}

#[test]
fn a_folder_is_searched_for_the_tasks_own_site() {
    let config = "[agents.mine]\nkind = 'coact'\nsearch = 'docs'\n[sites.other]\nurl = 'http://other.test'";
    let (_site, scratch) = rooms(&[task(1, json!({ "intent": "Find the lantern." }))], config);
    scratch
        .write("docs/app/rooms.md", "The attic is cold.\r\n\r\nLanterns hang\r\nin the cellar.\r\rThe hall is warm.");
    scratch.write("docs/other.txt", "Find the lantern in the shed.");

    assert_eq!(
        passage(&first_turn(&scratch, "coact.toml --tasks tasks.json --agents mine").0),
        "Lanterns hang in the cellar."
    );
}

#[test]
fn a_search_service_is_asked_once_for_a_task_and_cut_to_100_words() {
    let queries = Arc::<Mutex<Vec<HashMap<String, String>>>>::default();
    let log = Arc::clone(&queries);
    let search = async move |Query(query)| {
        log.lock().unwrap().push(query);
        Json(json!({ "results": [{ "title": "No snippet" }, { "content": "word ".repeat(150) }] }))
    };
    let service = Server::start(Router::new().route("/search", get(search)));
    let (_site, scratch) = rooms(&[task(1, json!({}))], &format!("[agents.coact-search]\nsearch = '{}'", service.url));

    let (turn, _) = first_turn(&scratch, "coact.toml --tasks tasks.json --agents coact-search --trials 2 --jobs 2");

    assert_eq!(passage(&turn), ["word"; 100].join(" "));
    assert_eq!(json!(*queries.lock().unwrap()), json!([{ "q": "Do job 1.", "format": "json" }]));
}

#[test]
fn memory_tells_the_executor_what_it_has_tried_and_of_a_circle() {
    let actions = ["click [<<button>>]", "click [<<link 'Attic'>>]", "click [<<link 'Hall'>>]", "scroll [up]"];
    let model = Model::replying([PLAN.to_owned()].into_iter().chain(actions.map(|action| format!("```{action}```"))));
    let (_site, scratch) = rooms(&[task(1, json!({}))], "");

    scratch.run(&format!("--agents coact-memory --max-steps 4 {}", model.flags())).exits(0);

    let turns = model.turns();
    assert!(!turns[1].contains("ALREADY TRIED") && !turns[3].contains("ALREADY TRIED"));
    assert_has(
        &turns[2],
        &["ALREADY TRIED ON THIS PAGE: click [3] on button 'Bell'. Your last action changed nothing."],
    );
    assert_has(&turns[4], &["button 'Bell'; click [1] on link 'Attic'. Your last 2 actions went in a circle"]);
}

#[test]
fn lessons_are_learned_without_answers_read_without_change_and_flagged_on_their_own_templates() {
    let opening = |id, template: &str| {
        task(
            id,
            json!({ "intent": "Open the safe.", "intent_template": template, "solution": [{ "do": "scroll_down" }, { "do": "stop", "answer": "done" }] }),
        )
    };
    let config = "[agents.wiser]\nkind = 'coact-memory'\nlessons = 'lessons.json'";
    let (_site, scratch) = rooms(
        &[opening(1, "Open the {{thing}}."), opening(2, "Open the {{thing}}."), opening(3, "Open a {{box}}.")],
        config,
    );
    let solved = [
        "click [<<link 'Attic'>>]",
        "go_back",
        "click [<<link 'Cellar'>>]",
        "type [<<textbox>>] [4711] [0]",
        "stop [done]",
    ];
    let model = Model::acting(&[&solved[..], &["click [<<button>>]"; 3]].concat());
    scratch.run(&format!("--agents react,oracle --task-ids 1,2 {}", model.flags())).exits(0);

    let learned = scratch.coact("learn out --out lessons.json").exits(0).stdout;

    let expected = "For \"Open the {{thing}}.\", this led nowhere, again and again: click button 'Bell' on the page /.\n\
                    For \"Open the {{thing}}.\", this worked: click link 'Cellar', then type into textbox 'Code'.\n";
    assert_eq!(learned, expected);
    std::fs::remove_file(scratch.path("out/episodes/2/react-1/trace.json")).unwrap();
    assert_eq!(scratch.coact("learn out --out fewer.json").exits(0).stdout.trim(), expected.lines().last().unwrap());
    let file = scratch.read("lessons.json");
    let (on_own, warned) = first_turn(&scratch, "coact.toml --tasks tasks.json --agents wiser --task-ids 2 --out own");
    let (on_new, unwarned) =
        first_turn(&scratch, "coact.toml --tasks tasks.json --agents wiser --task-ids 3 --out new");
    assert!([on_own, on_new].iter().all(|turn| expected.lines().all(|lesson| turn.contains(lesson))));
    assert!(warned.contains("1 of the templates being tested") && !unwarned.contains("being tested"));
    assert_eq!(scratch.read("lessons.json"), file);
}

#[test]
fn each_failure_gets_its_cause_and_the_summary_their_shares() {
    let (attic, hall) = ("click [<<link 'Attic'>>]", "click [<<link 'Hall'>>]");
    let scripts: [&[&str]; 6] = [
        &["stop [done]"],
        &["stop [seven]"],
        &["stop [n/a]"],
        &["?", "?", "?"],
        &[attic, hall, attic, hall, attic],
        &[attic, hall, "scroll [up]", "scroll [down]", attic],
    ];
    let tasks: Vec<Value> =
        (1..=6).map(|id| task(id, json!({ "tier": if id < 4 { "easy" } else { "hard" } }))).collect();
    let ((_site, scratch), model) = (rooms(&tasks, ""), Model::acting(&scripts.concat()));

    scratch.run(&format!("--agents react --max-steps 5 {}", model.flags())).exits(0);

    assert_eq!(scratch.column("cause"), ["", "wrong_answer", "gave_up", "unparsable_replies", "loop", "step_limit"]);
    let summary = squeezed(&scratch.read("out/summary.md"));
    assert_has(
        &summary,
        &["| react | easy | 2 | 0 | 0 | 0 | 50 | 50 |", "| react | all | 5 | 20 | 20 | 20 | 20 | 20 |"],
    );
}
