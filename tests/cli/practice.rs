//! The bundled suite: its shape, its committed files, and the controls that show its checks to be sound.

mod browsing;
mod double_clicks;
mod forms;
mod near_misses;
mod stale;
mod unsaved;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use reqwest::header::{CONTENT_TYPE, COOKIE, LOCATION, SET_COOKIE};
use serde_json::{Value, json};

use crate::support::{Row, Scratch, assert_has, project_file};

const SITES: [&str; 5] = ["shopping", "shopping_admin", "reddit", "gitlab", "map"];
const REWRITE: &str = "for site in shopping shopping_admin reddit gitlab map multi; do \
                       rm datasets/practice/$site.json; \
                       cargo run -q -- tasks --sites $site --export datasets/practice/$site.json; done";

fn exported(sites: &str) -> String {
    let scratch = Scratch::new();
    scratch.coact(&format!("tasks --sites {sites} --export all.json")).exits(0);
    scratch.read("all.json")
}

fn suite() -> Vec<Value> {
    serde_json::from_str(&exported("all")).unwrap()
}

fn by_template<'a>(tasks: impl IntoIterator<Item = &'a Value>) -> BTreeMap<u64, Vec<&'a Value>> {
    let mut templates = BTreeMap::<_, Vec<_>>::new();
    for task in tasks {
        templates.entry(task["intent_template_id"].as_u64().unwrap()).or_default().push(task);
    }
    templates
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn percent(tasks: &[&Value], wanted: impl Fn(&Value) -> bool) -> usize {
    100 * tasks.iter().filter(|task| wanted(task)).count() / tasks.len()
}

/// How an episode ended, and its scores under the reference and the strict rules.
fn ending(row: &Row) -> [&str; 4] {
    ["status", "stop_reason", "reference", "strict"].map(|column| row[column].as_str())
}

#[test]
fn the_committed_tasks_are_those_that_the_sites_give() {
    for site in SITES.into_iter().chain(["multi"]) {
        let name = format!("datasets/practice/{site}.json");
        let committed = std::fs::read_to_string(project_file(&name)).unwrap_or_default();
        assert!(
            committed == exported(site),
            "{name} is out of date. If a score can change, raise SUITE_VERSION. Rewrite the files with:\n{REWRITE}"
        );
    }
}

#[test]
fn each_site_has_a_hundred_tasks_of_every_tier_and_kind() {
    let suite = suite();
    for site in SITES {
        let tasks: Vec<&Value> = suite.iter().filter(|task| task["sites"] == json!([site])).collect();
        assert!(tasks.len() >= 100, "{site} has {} tasks", tasks.len());
        assert!(by_template(tasks.iter().copied()).len() >= 20, "{site} has too few templates");
        for (tier, aim) in [("easy", 30), ("medium", 50), ("hard", 20)] {
            let share = percent(&tasks, |task| task["tier"] == tier);
            assert!(share.abs_diff(aim) <= 5, "{share}% of {site} is {tier}");
        }
        let impossible = percent(&tasks, |task| task["eval"]["reference_answers"]["exact_match"] == "N/A");
        assert!((3..=7).contains(&impossible), "{impossible}% of {site} is impossible");
        assert!(percent(&tasks, |task| task["writes"] == true) >= 25, "few tasks change {site}");
        let kinds = tasks.iter().flat_map(|task| list(&task["eval"]["eval_types"])).filter_map(Value::as_str);
        assert_eq!(BTreeSet::from_iter(kinds), ["program_html", "string_match", "url_match"].into(), "{site}");
    }
}

#[test]
fn tasks_that_span_sites_open_both_and_check_both_for_changes() {
    let tasks: Vec<Value> = serde_json::from_str(&exported("multi")).unwrap();
    assert!(tasks.len() >= 20 && by_template(&tasks).len() >= 5);
    assert!(BTreeSet::from_iter(tasks.iter().map(|task| task["storage_state"].as_str())).len() >= 4);
    for task in &tasks {
        let sites = list(&task["sites"]).iter().map(|site| format!("__{}__", site.as_str().unwrap().to_uppercase()));
        let homes: Vec<String> = sites.collect();
        assert_eq!((homes.len(), &task["start_url"]), (2, &json!(homes.join(" |AND| "))));
        if task["writes"] == true {
            let checked = list(&task["eval"]["program_html"]).iter().map(|check| check["url"].as_str().unwrap());
            let changes = homes.iter().map(|home| format!("{home}/-/changes"));
            assert_eq!(BTreeSet::from_iter(checked.map(str::to_owned)), changes.collect(), "{task}");
        }
    }
}

#[test]
fn every_task_is_filled_in_distinct_and_needs_no_judge() {
    let (suite, mut ids, mut goals) = (suite(), BTreeSet::new(), BTreeSet::new());
    for task in &suite {
        let (id, intent) = (task["task_id"].as_u64().unwrap(), task["intent"].as_str().unwrap());
        assert!(ids.insert(id), "two tasks have the id {id}");
        assert!(goals.insert((intent, task["start_url"].as_str())), "{id} repeats another task");
        assert!(!intent.contains("{{"), "{id} has an unfilled slot: {intent}");
        assert!(!task["eval"].to_string().contains("fuzzy_match"), "{id} needs a judge");
        // The reference rules look for a substring, so repeating the intent would pass.
        for expected in list(&task["eval"]["reference_answers"]["must_include"]) {
            let expected = expected.as_str().unwrap().to_lowercase();
            assert!(!intent.to_lowercase().contains(&expected), "{id} gives its answer away");
        }
    }
}

#[test]
fn in_every_template_the_solution_passes_and_the_near_miss_fails() {
    const MISSED: u64 = 100_000;
    let (suite, scratch) = (suite(), Scratch::new());
    let mut tasks = Vec::new();
    for (template, cases) in by_template(&suite) {
        let mut missed = cases[0].clone();
        assert!(!list(&missed["near_miss"]).is_empty(), "template {template} has no near miss");
        missed["solution"] = missed["near_miss"].take();
        missed["near_miss"] = json!([]);
        missed["task_id"] = json!(MISSED + missed["task_id"].as_u64().unwrap());
        tasks.extend([cases[0].clone(), missed]);
    }
    scratch.write("tasks.json", json!(tasks).to_string());
    scratch.run("--sites all --agents oracle --jobs 3").exits(0);

    let episodes = scratch.episodes();
    assert_eq!(episodes.len(), tasks.len());
    let expected = |row: &Row| match row["task_id"].parse().unwrap() {
        MISSED.. => ["failure", "answered", "0", "0"],
        _ => ["success", "answered", "1", "1"],
    };
    let wrong = episodes.iter().filter(|row| ending(row) != expected(row));
    let wrong: Vec<_> = wrong.map(|row| format!("{}: {:?} {}", row["task_id"], ending(row), row["reason"])).collect();
    assert!(wrong.is_empty(), "ids above {MISSED} are near misses:\n{}", wrong.join("\n"));
}

#[test]
fn a_stray_change_fails_a_task_that_was_otherwise_done() {
    let suite = suite();
    let find = |wanted: &dyn Fn(&Value) -> bool| suite.iter().find(|task| wanted(task)).unwrap().clone();
    let starts_in_shop = |task: &Value| task["start_url"].as_str().unwrap().split(' ').next() == Some("__SHOPPING__");
    let mut tasks = [
        find(&|task| starts_in_shop(task) && task["eval"]["reference_answers"]["exact_match"] == "N/A"),
        find(&|task| starts_in_shop(task) && list(&task["sites"]).len() == 2),
    ];
    for task in &mut tasks {
        let subscribe = json!({ "do": "click", "role": "button", "name": "Subscribe to the newsletter" });
        task["solution"].as_array_mut().unwrap().insert(0, subscribe);
    }
    let scratch = Scratch::new();
    scratch.write("tasks.json", json!(tasks).to_string());
    scratch.run("--sites all --agents oracle").exits(0);
    assert_eq!(scratch.episodes().iter().map(ending).collect::<Vec<_>>(), [["failure", "answered", "0", "0"]; 2]);
    scratch.column("reason").iter().for_each(|reason| assert_has(reason, &["newsletter"]));
}

#[test]
fn a_comment_posted_twice_is_not_the_comment_that_was_asked_for() {
    let suite = suite();
    let comment_on = |(site, wording): (&str, &str)| {
        let asks = |task: &&Value| task["sites"] == json!([site]) && task["intent"].to_string().contains(wording);
        let mut task = suite.iter().find(asks).unwrap().clone();
        let steps = list(&task["solution"]);
        // They end with typing, sending and stopping.
        task["solution"] = json!([&steps[..steps.len() - 1], &steps[steps.len() - 3..]].concat());
        task
    };
    let cases =
        [("shopping_admin", "Add the comment"), ("gitlab", "Post the comment"), ("map", "on the open map note")];
    let scratch = Scratch::new();
    scratch.write("tasks.json", json!(cases.map(comment_on)).to_string());
    scratch.run("--agents oracle").exits(0);
    assert_eq!(scratch.episodes().iter().map(ending).collect::<Vec<_>>(), [["failure", "answered", "0", "0"]; 3]);
    for reason in scratch.column("reason") {
        assert!(reason.starts_with("changes not asked for: ") && reason.matches("+ ").count() == 1, "{reason}");
    }
}

#[test]
fn no_agent_inherits_the_changes_of_another() {
    for agents in ["oracle,noop", "noop,oracle"] {
        let scratch = Scratch::new();
        // Subscribing to the newsletter.
        scratch.coact(&format!("run --task-ids 1010 --agents {agents} --out out")).exits(0);
        assert_eq!(scratch.json("out/run.json")["tasks"][0]["writes"], true);
        let statuses = BTreeMap::from_iter(scratch.column("agent").into_iter().zip(scratch.column("status")));
        assert_eq!(json!(statuses), json!({ "noop": "failure", "oracle": "success" }), "{agents}");
    }
}

#[test]
fn a_run_without_task_flags_has_five_columns_and_names_its_suite() {
    let scratch = Scratch::new();
    let outcome = scratch.coact("run --sample 1 --agents noop --out out").exits(0);
    assert_eq!(scratch.column("site"), SITES);

    let summary = scratch.read("out/summary.md");
    let header = summary.lines().find(|line| line.starts_with("| agent")).unwrap();
    let columns: Vec<&str> = header.split('|').map(str::trim).skip(2).take(6).collect();
    assert_eq!(columns, [&SITES[..], &["all"]].concat());

    let suite = &scratch.json("out/run.json")["suite"];
    assert_eq!(hex::decode(suite["sha256"].as_str().unwrap()).unwrap().len(), 32);
    let named = format!("practice suite, version {}", suite["version"].as_u64().unwrap());
    for text in [&summary, &outcome.stdout] {
        assert_has(text, &[&named, "model-written", "not WebArena"]);
    }
}

/// Ends `coact serve` even when an assertion fails.
struct Serving(Child);

impl Drop for Serving {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[tokio::test]
async fn serve_prints_accounts_that_sign_in() {
    let scratch = Scratch::new();
    let mut serving = Serving(scratch.command("serve").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut lines = BufReader::new(serving.0.stdout.take().unwrap()).lines();
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    for (site, private_page) in SITES.into_iter().zip(["/account", "/orders", "/settings", "/profile", "/saved"]) {
        let line = lines.next().unwrap().unwrap();
        let [name, url, "sign", "in", "as", user, "with", password] = line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            panic!("no account in {line:?}");
        };
        assert_eq!(name, site);
        let sign_in = async |password: &str| {
            let request = client.post(format!("{url}/login")).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
            request.body(format!("username={user}&password={password}")).send().await.unwrap()
        };
        let open = || client.get(format!("{url}{private_page}"));
        assert_has(open().send().await.unwrap().headers()[LOCATION].to_str().unwrap(), &["/login"]);

        let refused = sign_in("not-the-password").await;
        assert!(!refused.headers().contains_key(SET_COOKIE), "{site}");
        assert_has(&refused.text().await.unwrap(), &["The user name or password is wrong."]);

        let accepted = sign_in(password).await;
        let cookie = accepted.headers()[SET_COOKIE].to_str().unwrap().split(';').next().unwrap();
        assert_eq!(open().header(COOKIE, cookie).send().await.unwrap().status(), 200, "{site}");
    }
}
