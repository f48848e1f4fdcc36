//! WebArena's relatives. The tasks here are model-written, in the forms of their files.

#[cfg(target_os = "linux")]
mod containers;
mod imports;
mod pages;
mod pictures;
mod rules;

use serde_json::{Value, json};

use crate::support::{Scratch, Server, assert_has};

const LITE: &str = "checkout/VAB-WebArena-Lite/new/test_webarena_lite.raw.json";
const CHORE: &str = "checkout/BrowserGym/config_files/test_webchore.raw.json";
const PICTURES: &str = "environment_docker/webarena-homepage/static/input_images";

fn with(mut task: Value, fields: Value) -> Value {
    task.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    task
}

fn answer(required: Value) -> Value {
    json!({ "eval_types": ["string_match"], "reference_answers": required })
}

fn on(site: &str, id: usize, eval: Value) -> Value {
    json!({
        "task_id": id, "sites": [site], "intent": format!("Do job {id} on {site}."), "eval": eval,
        "start_url": format!("__{}__", site.to_uppercase()), "storage_state": format!("./.auth/{site}_state.json"),
    })
}

/// An edition of WebArena's task 27.
fn lite(id: usize, eval: Value) -> Value {
    with(on("reddit", id, eval), json!({ "old_task_id": 27, "intent_template_id": 33 }))
}

fn chore(id: usize, eval: Value) -> Value {
    with(
        on("reddit", id, eval),
        json!({ "required_obs": "any", "type_main": "calc", "intent_template": "Do {{job}}." }),
    )
}

fn visual(site: &str, id: usize, eval: Value) -> Value {
    let labels =
        json!({ "visual_difficulty": "easy", "overall_difficulty": "hard", "intent_template_id": 0, "image": null });
    with(on(site, id, eval), labels)
}

/// Puts each task into the file of the site that it logs in to.
fn write_visual(scratch: &Scratch, tasks: &[Value]) {
    for site in ["classifieds", "reddit", "shopping"] {
        let mut own =
            Vec::from_iter(tasks.iter().filter(|task| task["storage_state"].to_string().contains(site)).cloned());
        own.extend(own.is_empty().then(|| visual(site, 0, answer(json!({ "exact_match": "done" })))));
        scratch.write(&format!("checkout/config_files/vwa/test_{site}.raw.json"), json!(own).to_string());
    }
}

#[test]
fn each_benchmark_brings_its_ids_tiers_templates_budget_and_changes_from_a_checkout() {
    let (scratch, done) = (Scratch::new(), || answer(json!({ "exact_match": "done" })));
    scratch.write(LITE, json!([lite(0, done())]).to_string());
    let reader = with(chore(2, done()), json!({ "affects_environment": false }));
    scratch.write(CHORE, json!([chore(1, done()), reader]).to_string());
    let across = json!({ "sites": ["wikipedia", "reddit"], "require_reset": false });
    write_visual(&scratch, &[with(visual("reddit", 0, done()), across)]);
    let listed = |source: &str, keys: &[&str]| {
        let told = scratch.coact(&format!("tasks --tasks {source} --export {}.json", keys.len())).exits(0).stderr;
        let tasks = scratch.json(&format!("{}.json", keys.len()));
        std::fs::remove_file(scratch.path(&format!("{}.json", keys.len()))).unwrap();
        let row = |task: &Value| Value::from_iter(keys.iter().map(|key| task[key].clone()));
        (Value::from_iter(tasks.as_array().unwrap().iter().map(row)), told)
    };

    let (tasks, told) = listed("lite:checkout", &["task_id", "tier", "writes"]);
    assert_eq!(tasks, json!([[0, "hard", false]]));
    assert_has(&told, &["differs from that of commit 9055fc2"]);
    // A file that is named by its path is known by its keys.
    let (tasks, told) = listed(CHORE, &["benchmark", "writes", "intent_template_id"]);
    assert_eq!(tasks, json!([["chore", null, tasks[1][2].as_str().unwrap()], ["chore", false, tasks[0][2]]]));
    assert!(!told.contains("unknown"), "{told}");
    let (tasks, _) = listed("Visual:checkout/config_files", &["task_id", "intent_template_id", "tier", "writes"]);
    let ids = ["classifieds.0", "reddit.0", "shopping.0"];
    assert_eq!(tasks, json!(ids.map(|id| json!([id, id, "hard", null]))));
    assert_has(&scratch.coact("tasks --tasks visual:checkout --sites reddit").exits(0).stdout, &["reddit.0"]);

    let planned = scratch.coact("run --tasks visual:checkout --agents noop --observation compact --dry-run").exits(0);
    assert_has(&planned.stdout, &["mysql:8.1, jykoh/classifieds:latest", "shopping_final_0712", "kiwix-serve"]);
    assert_has(&planned.stderr, &["asks about pictures on the page"]);
}

#[test]
fn what_cannot_be_had_or_scored_is_refused_by_name() {
    let mirror = Server::start(axum::Router::new().fallback(async || "[]"));
    let scratch = Scratch::new().env("COACT_TASKS_URL", &mirror.url);
    let cache = scratch.path("cache");
    let scratch = scratch.env("XDG_CACHE_HOME", cache.to_str().unwrap());
    let url = format!("{}/THUDM/VisualAgentBench/9055fc2", mirror.url);
    scratch.coact("tasks --tasks lite").is_refused_for(&[&url, "checksum", "lite:DIR"]);
    scratch.coact("tasks --tasks verified-hard:.").is_refused_for(&["no checkout of ServiceNow/webarena-verified"]);

    let page = |locator: &str, required: Value| json!({ "eval_types": ["program_html"], "program_html": [{ "url": "last", "locator": locator, "required_contents": required }] });
    let either = with(answer(json!({ "exact_match": "a" })), json!({ "or": [{ "reference_url": "b" }] }));
    for (task, words) in [
        (
            visual("reddit", 1, page("func:shopping_get_rating(__page__)", json!({ "exact_match": "a" }))),
            "no helper `shopping_get_rating`",
        ),
        (visual("reddit", 1, page("", json!({ "required_values": ["about 3"] }))), "`about 3`"),
        (visual("reddit", 1, page("", json!({ "must_inclde": ["a"] }))), "must_inclde"),
        (visual("reddit", 1, page("", json!({}))), "is empty"),
        (chore(1, either), "`or`"),
    ] {
        scratch.write("tasks.json", json!([task]).to_string());
        scratch.coact("tasks --tasks tasks.json").is_refused_for(&[words]);
    }

    // With no checkout, a picture is downloaded for a run, and not for a list.
    let picture = json!({ "image": format!("{PICTURES}/classifieds/task_8/input_0.png") });
    scratch.write(
        "tasks.json",
        json!([with(visual("reddit", 1, answer(json!({ "exact_match": "a" }))), picture)]).to_string(),
    );
    scratch.coact("tasks --tasks tasks.json").exits(0);
    scratch.run("--agents noop").is_refused_for(&["task_8/input_0.png", "checksum", "visual:DIR"]);
}
