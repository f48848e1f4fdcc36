//! Reading, selecting and sampling tasks.

use std::collections::BTreeMap;

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::{Scratch, Server, assert_has, conformance_file, task};

fn listed(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    scratch.coact(&format!("tasks --json {arguments}")).exits(0).json_lines()
}

fn ids(scratch: &Scratch, arguments: &str) -> Vec<u64> {
    listed(scratch, arguments).iter().map(|task| task["task_id"].as_u64().unwrap()).collect()
}

fn counts(tasks: &[Value], field: &str) -> Value {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    tasks.iter().for_each(|task| *counts.entry(task[field].as_str().unwrap()).or_default() += 1);
    json!(counts)
}

/// Ten tasks on `a`, two on `b`, and one on both.
fn mixed() -> Scratch {
    let on = |id| json!({ "sites": match id { 0..10 => vec!["a"], 10..12 => vec!["B"], _ => vec!["a", "b"] } });
    let scratch = Scratch::new();
    scratch.write("tasks.json", json!((0..13).map(|id| task(id, on(id))).collect::<Vec<_>>()).to_string());
    scratch
}

#[test]
#[ignore = "needs WebArena's data in COACT_CONFORMANCE_DIR"]
fn all_official_tasks_load_with_tiers_and_sample_to_the_papers_500() {
    let file = conformance_file("test.raw.json");
    let scratch = Scratch::new();

    let all = listed(&scratch, &format!("--tasks {}", file.display()));
    let sample = listed(&scratch, &format!("--tasks {} --sample 100 --seed 1", file.display()));

    assert_eq!(counts(&all, "tier"), json!({ "easy": 144, "medium": 436, "hard": 232 }));
    assert!(!scratch.coact(&format!("tasks --tasks {}", file.display())).exits(0).stderr.contains("warning"));
    assert_eq!(counts(&all, "site")["multi"], 48);
    assert_eq!(
        counts(&sample, "site"),
        json!({ "shopping": 100, "shopping_admin": 100, "reddit": 100, "gitlab": 100, "map": 100 })
    );
}

#[test]
#[ignore = "needs WebArena's data in COACT_CONFORMANCE_DIR"]
fn the_official_file_is_downloaded_once_and_only_if_its_checksum_fits() {
    let file = conformance_file("test.raw.json");
    let bytes = std::fs::read(file).unwrap();
    let mirror = Server::start(Router::new().route("/right", get(async || bytes)).route("/wrong", get(async || "[]")));
    let home = Scratch::new();
    let from = |url: String| {
        let folder = home.path("").display().to_string();
        Scratch::new().env("HOME", &folder).env("XDG_CACHE_HOME", &folder).env("COACT_WEBARENA_URL", &url)
    };

    from(format!("{}/wrong", mirror.url)).coact("tasks --tasks webarena").is_refused_for(&["checksum"]);
    assert_eq!(ids(&from(format!("{}/right", mirror.url)), "--tasks webarena").len(), 812);
    assert_eq!(ids(&from(Server::stopped()), "--tasks webarena").len(), 812);
}

#[test]
fn a_sample_is_fixed_by_its_seed_and_a_larger_one_extends_it() {
    let scratch = mixed();
    let sample = |arguments: &str| ids(&scratch, &format!("--tasks tasks.json --sites a {arguments}"));

    // The ids whose SHA-256 of "1:<id>" is lowest. Released runs depend on this never changing.
    assert_eq!(sample("--seed 1 --sample 2"), [4, 7]);
    assert_eq!(sample("--seed 1 --sample 4"), [4, 6, 7, 8]);
    assert_ne!(sample("--seed 2 --sample 4"), sample("--seed 1 --sample 4"));
}

#[test]
fn a_sample_takes_all_of_a_small_site_and_leaves_out_tasks_that_span_sites() {
    let scratch = mixed();

    let outcome = scratch.coact("tasks --tasks tasks.json --sample 3 --json").exits(0);

    assert_eq!(counts(&outcome.json_lines(), "site"), json!({ "a": 3, "b": 2 }));
    assert_has(&outcome.stderr, &["b has only 2 tasks", "--sites all"]);
    assert_eq!(ids(&scratch, "--tasks tasks.json --sample 3 --sites multi"), [12]);
    assert_eq!(ids(&scratch, "--tasks tasks.json --task-ids 1,10-12"), [1, 10, 11, 12]);
}

#[test]
fn a_folder_and_a_file_saved_on_windows_give_the_same_tasks() {
    let scratch = Scratch::new();
    let (first, second) = (task(0, json!({ "tier": "Easy" })), task(1, json!({})));
    scratch.write("folder/0.json", first.to_string());
    scratch.write("folder/1.JSON", second.to_string());
    scratch.write("folder/test.json", json!([first, second]).to_string());
    scratch.write("windows.json", format!("\u{feff}{:#}", json!([second, first])).replace('\n', "\r\n"));

    assert_eq!(listed(&scratch, "--tasks folder"), listed(&scratch, "--tasks windows.json"));
    assert_eq!(counts(&listed(&scratch, "--tasks folder"), "tier"), json!({ "easy": 1, "unclassified": 1 }));
}

#[test]
fn a_tier_table_is_read_as_a_spreadsheet_saves_it() {
    let scratch = mixed();
    scratch.write("tiers.csv", "\u{feff}My tiers\r\n\r\nTask ID;Tier\r\n1; HARD\r\n;\r\n2.0;easy\r\n");
    scratch.write("torn.csv", "task_id,tier\n1,easy\n1,hard\n");

    let tasks = listed(&scratch, "--tasks tasks.json --task-ids 1-3 --tier-table tiers.csv");

    assert_eq!(tasks.iter().map(|task| &task["tier"]).collect::<Vec<_>>(), ["hard", "easy", "unclassified"]);
    scratch.coact("tasks --tasks tasks.json --tier-table torn.csv").is_refused_for(&["torn.csv", "line 3"]);
    scratch.write("open.csv", "task_id,tier,note\r\n1,easy,\"short\r\n2,hard,long\r\n");
    scratch.coact("tasks --tasks tasks.json --tier-table open.csv").is_refused_for(&["line 2", "never closed"]);
    scratch.write("loose.csv", b"task_id,tier,note\n1,hard,caf\xe9\n2,,\n9999,easy,\n");
    let loose = scratch.coact("tasks --tasks tasks.json --task-ids 1 --tier-table loose.csv").exits(0);
    assert!(loose.stdout.contains("hard") && loose.stderr.contains("line 4: no task has the id 9999"), "{loose:?}");
}

#[test]
fn a_task_as_people_type_it_is_read_as_the_clean_one() {
    let scratch = Scratch::new();
    let answers = json!({ "exact_match": "12.50", "must_include": ["7", "1e3"] });
    let eval = json!({ "eval_types": ["string_match"], "reference_answers": answers });
    let solution = json!([{ "do": "stop", "answer": "12.50" }]);
    let clean = [task(1, json!({ "tier": "hard", "eval": eval, "solution": solution })), task(2, json!({}))];
    scratch.write("clean.json", json!(clean).to_string());
    let typed = r#"{"Task ID": 1, "Sites": "app", "intent": "Do job 1.", "Start-URL": "__APP__", "WRITES": false,
        "Tier": "Hard", "solution": [{"Do": "Stop", "answer": 12.50}], "Eval": {"eval_types": "String_Match",
        "Reference_Answers": {"exact_match": 12.50, "must_include": [7, 1e3]}}}"#;
    scratch.write("typed.json", format!("{typed}\n{}", task(2, json!({ "tier": " " }))));

    for name in ["clean", "typed"] {
        let exported = scratch.coact(&format!("tasks --tasks {name}.json --export {name}.out")).exits(0);
        assert!(!exported.stderr.contains("warning"), "{}", exported.stderr);
    }
    assert_eq!(scratch.read("typed.out"), scratch.read("clean.out"));

    scratch.write("tasks.json", task(1, json!({})).to_string().replace(r#""done""#, "12.50"));
    scratch.write("answers.jsonl", r#"{"Task_ID": 1, "answer": 12.50} {"task_id": 1, "answer": 12.5}"#);
    let scored = scratch.coact("score --tasks tasks.json answers.jsonl --scoring REFERENCE").exits(0).json_lines();
    assert_eq!(
        Value::from_iter(scored.iter().map(|row| json!([row["answer"], row["score"]]))),
        json!([["12.50", 1], [12.5, 0]])
    );
}

#[test]
fn what_a_task_says_in_vain_is_named() {
    let scratch = Scratch::new();
    let eval = |answers: Value, url: &str| json!({ "eval_types": ["string_match"], "reference_answers": answers, "reference_url": url });
    for (fields, warning) in [
        (json!({ "write": false }), "the key `write` is unknown"),
        (
            json!({ "solution": [{ "do": "type", "role": "a", "name": "b", "text": "c", "entr": true }] }),
            "`solution.entr`",
        ),
        (json!({ "eval": eval(json!({ "must_include": [""] }), "") }), "`must_include` has an empty text"),
        (json!({ "eval": eval(json!({ "must_include": ["a |OR| "] }), "") }), "`must_include` has an empty text"),
        (json!({ "eval": eval(json!({ "exact_match": "a" }), "__APP__/a") }), "`reference_url` is not checked"),
    ] {
        scratch.write("tasks.json", json!([task(4, fields.clone()), task(5, fields)]).to_string());
        assert_has(&scratch.coact("tasks --tasks tasks.json").exits(0).stderr, &["task 4 and 1 more", warning]);
    }
    scratch.write("tasks.json", task(4, json!({ "Intent": "Another." })).to_string());
    scratch.coact("tasks --tasks tasks.json").is_refused_for(&["`Intent` is given twice"]);
}

#[test]
fn a_configs_fixed_words_are_read_in_any_letter_case() {
    let scratch = Scratch::new();
    scratch.write(
        "coact.toml",
        "[run]\nreset = 'EPISODE'\nscoring = 'Strict'\ntiers = 'Fixed'\n[browser]\nactions = 'Full'\nobservation = 'Page'\n\
         [model]\napi = 'OpenAI'\nformat = 'JSON'\noptional = ['Top_P']",
    );

    assert_has(&scratch.coact("run coact.toml --sample 1 --dry-run").exits(0).stdout, &["per episode"]);
    assert_has(&scratch.coact("run coact.toml --sample 1 --dry-run --reset Agent").exits(0).stdout, &["per agent"]);
}

#[test]
fn a_lessons_site_is_read_in_any_letter_case_and_files_that_would_do_nothing_are_named() {
    let scratch = Scratch::new();
    scratch
        .write("coact.toml", "[agents.m]\nkind = 'coact'\nlessons = 'lessons.json'\nprompts = { planner = 'p.txt' }");
    let plan = |site: &str, prompt: &str| {
        let lesson =
            json!({ "sites": [site], "learned_from": "Subscribe me to the newsletter.", "text": "Look below." });
        scratch.write("lessons.json", json!({ "format_version": 1, "lessons": [lesson] }).to_string());
        scratch.write("p.txt", prompt);
        scratch.coact("run coact.toml --agents m --task-ids 1010 --dry-run")
    };

    assert_has(&plan(" Shopping", "Plan.").exits(0).stderr, &["come from 1 of the templates being tested"]);
    assert_has(&plan("shoping", "Plan.").exits(0).stderr, &["other sites, such as shoping"]);
    plan("shopping", "\r\n").is_refused_for(&["p.txt is empty"]);
}
