//! WebArena's own tasks, logins and helpers, against stand-in servers.

#[cfg(target_os = "linux")]
mod containers;
mod deployment;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{
    Model, Scratch, Server, StandIns, assert_has, conformance_file, pages, project_file, reply, task,
};

/// Gives up at once as any agent, and fails every answer as the judge.
fn quitter() -> Model {
    Model::answering(|request| {
        reply(match request.turn() {
            turn if turn.contains("<answer>") => "incorrect, different",
            turn if turn.contains("Write the plan") => r#"{"phases": [{"subtask": "Look", "expected_state": "Seen"}]}"#,
            turn if turn.contains("give a verdict") => r#"{"report": "Nothing", "verdict": "move"}"#,
            turn if turn.contains("Collate") => r#"{"answer": "N/A"}"#,
            _ => "```stop [N/A]```",
        })
    })
}

/// A task that passes for WebArena's of this id, and is solved by these steps and the answer "done".
fn official(id: u64, steps: &[Value]) -> Value {
    let table = Scratch::new().csv(project_file("datasets/webarena/tasks.csv").to_str().unwrap());
    let row = &table[id as usize];
    let sites: Vec<&str> = row["sites"].split('+').collect();
    // As in the official file.
    let logins = match id {
        7 | 97 | 759 => None,
        671 => Some("./.auth/reddit_state.json".to_owned()),
        _ => Some(format!("./.auth/{}_state.json", sites.join("."))),
    };
    let fields = json!({
        "sites": sites,
        "intent_template_id": row["intent_template_id"].parse::<u64>().unwrap(),
        "start_url": format!("__{}__", sites[0].to_uppercase()),
        "storage_state": logins,
        "writes": null,
        "solution": ([steps, &[json!({ "do": "stop", "answer": "done" })]].concat()),
    });
    task(id, fields)
}

#[test]
fn a_site_of_the_users_own_gets_nothing_from_a_name_that_webarena_uses_too() {
    let site = Server::start(pages(&[("/", "Home")]));
    let scratch = Scratch::new().env("MAP", &site.url).env("GITLAB", &site.url);
    let own = |id, name: &str| {
        task(id, json!({ "sites": [name], "start_url": format!("__{}__", name.to_uppercase()), "writes": true }))
    };
    scratch.write("tasks.json", json!([own(1, "map"), own(2, "gitlab")]).to_string());
    scratch.write("webarena.json", official(7, &[]).to_string().replace(r#""writes":null"#, r#""writes":true"#));
    scratch.write("wrong.toml", "[sites.map]\nprofile = 'miniwob'");

    let played = scratch.run("--agents noop").exits(0);

    assert_has(&played.stderr, &["map is not reset"]);
    assert_eq!(scratch.trace(2, "noop")["turns"][0]["url"], "http://gitlab.test/");
    assert!(
        !scratch.coact("run --tasks webarena.json --agents noop --dry-run").exits(0).stderr.contains("is not reset")
    );
    scratch.run("wrong.toml --agents noop").is_refused_for(&["[sites.map]", "`miniwob` is no benchmark with a site"]);
}

#[test]
fn every_helper_reads_what_its_site_answers() {
    let sites = StandIns::start();
    let scratch = sites.scratch();
    let heading = "document.querySelector('h1').textContent";
    let members = "__GITLAB__/byteblaze/dotfiles/-/project_members";
    let cases = [
        (
            "reddit",
            "/f/books/12/a-title/comment/3",
            "func:reddit_get_post_url('__last_url__')",
            heading,
            "/f/books/12/",
        ),
        ("reddit", "/user/x", "func:reddit_get_post_url('__last_url__')", heading, "/user/x"),
        ("shopping", "", "func:shopping_get_latest_order_url()", heading, "/sales/order/view/order_id/189/"),
        ("shopping", "", "last", "func:shopping_get_sku_latest_review_author('LIKED')", "newer"),
        ("shopping", "", "last", "func:shopping_get_sku_latest_review_rating('LIKED')", "80"),
        ("shopping", "", "last", "func:shopping_get_sku_latest_review_rating('NEW')", ""),
        ("gitlab", "", members, "func:gitlab_get_project_memeber_role(__page__, 'second')", "Guest"),
        ("gitlab", "", members, "func:gitlab_get_project_memeber_role(__page__, 'third')", ""),
        ("shopping_admin", "/sales/order/", "last", heading, "/admin/sales/order/"),
        ("shopping", "", "last", "func:shopping_get_sku_latest_review_author('BROKEN')", ""),
    ];
    let tasks = cases.iter().zip(1..).map(|((site, path, url, locator, expected), id)| {
        let checks = json!([{ "url": url, "locator": locator, "required_contents": { "exact_match": expected } }]);
        let (start_url, state) = (format!("__{}__{path}", site.to_uppercase()), format!("./.auth/{site}_state.json"));
        let eval = json!({ "eval_types": ["program_html"], "program_html": checks });
        task(id, json!({ "sites": [site], "start_url": start_url, "storage_state": state, "eval": eval }))
    });
    scratch.write("tasks.json", json!(tasks.collect::<Vec<_>>()).to_string());

    scratch.run("--agents noop").exits(3);

    assert_eq!(
        scratch.column("status"),
        [["success"; 9].as_slice(), &["error"]].concat(),
        "{:?}",
        scratch.column("reason")
    );
    assert_eq!(scratch.trace(9, "noop")["turns"][0]["url"], "http://luma.com/admin/sales/order/");
}

#[test]
#[ignore = "needs WebArena's data in COACT_CONFORMANCE_DIR"]
fn every_official_task_gets_its_evaluator_and_its_sites() {
    let file = conformance_file("test.raw.json");

    let planned =
        StandIns::start().scratch().coact(&format!("run --tasks {} --agents react --dry-run", file.display())).exits(0);

    assert_has(&planned.stdout, &["episodes: 812", "of which 380 change a site", "judge: about"]);
    assert_eq!(planned.stderr.matches("is not reset").count(), 4);
}

#[test]
#[ignore = "needs WebArena's data in COACT_CONFORMANCE_DIR"]
fn every_official_locator_runs_in_chromium_without_a_syntax_error() {
    let file = conformance_file("test.raw.json");
    let official: Vec<Value> = serde_json::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
    let checks = official.iter().filter_map(|task| task["eval"]["program_html"].as_array()).flatten();
    let scripts =
        checks.flat_map(|check| check["prep_actions"].as_array().into_iter().flatten().chain([&check["locator"]]));
    let scripts: BTreeSet<&str> =
        scripts.map(|script| script.as_str().unwrap()).filter(|s| !s.is_empty() && !s.starts_with("func:")).collect();
    // On a page without its elements a sound locator may still throw, but only a TypeError. The last is the control.
    let probes = scripts.iter().chain(&["document.querySelector('a'"]).map(|script| {
        let locator = format!(
            "(() => {{ try {{ (0, eval)({}); }} catch (e) {{ return e.name; }} return 'ran'; }})()",
            json!(script)
        );
        json!({ "url": "last", "locator": locator, "required_contents": { "exact_match": "ran" } })
    });
    let eval = json!({ "eval_types": ["program_html"], "program_html": probes.collect::<Vec<_>>() });
    let site = Server::start(pages(&[("/", "Empty")]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "eval": eval }))]);

    scratch.run("--agents noop").exits(0);

    let findings = &scratch.trace(1, "noop")["capture"]["findings"];
    let outcome = |place: usize| findings[place.to_string()].as_str().unwrap();
    let broken: Vec<_> =
        scripts.iter().enumerate().filter(|(place, _)| !["ran", "TypeError"].contains(&outcome(*place))).collect();
    assert!(scripts.len() > 50 && broken.is_empty(), "{broken:?}");
    assert_eq!(outcome(scripts.len()), "SyntaxError");
}

#[test]
#[ignore = "needs WebArena's data in COACT_CONFORMANCE_DIR"]
fn every_start_page_and_checked_page_of_the_official_tasks_is_reached() {
    let official: Vec<Value> =
        serde_json::from_slice(&std::fs::read(conformance_file("test.raw.json")).unwrap()).unwrap();
    let checked = official.iter().filter_map(|task| task["eval"]["program_html"].as_array()).flatten();
    let written = checked.map(|check| &check["url"]).chain(official.iter().map(|task| &task["start_url"]));
    let urls = written.flat_map(|url| url.as_str().unwrap().split(" |AND| ")).filter(|url| url.starts_with("__"));
    // Pages that differ only in a number or a title take the same route.
    let particulars = regex::Regex::new(r"\d+(/[a-z0-9-]{12,}$)?|[a-z0-9-]+\.html|byteblaze/[\w.-]+").unwrap();
    let by_route: BTreeMap<_, _> = urls.map(|url| (particulars.replace_all(url, "*"), url)).collect();
    let heading = "document.querySelector('h1').tagName";
    let check = |url| json!({ "url": url, "locator": heading, "required_contents": { "exact_match": "H1" } });
    let eval = json!({ "eval_types": ["program_html"], "program_html": Vec::from_iter(by_route.values().map(check)) });
    let sites = StandIns::start();
    let scratch = sites.scratch();
    scratch.write(
        "tasks.json",
        json!([task(1, json!({ "sites": ["map"], "start_url": "__MAP__", "eval": eval }))]).to_string(),
    );
    let profile = |site: &str| format!("[sites.{site}]\nprofile = 'WebArena'\n");
    scratch.write("coact.toml", ["shopping", "shopping_admin", "reddit", "gitlab"].map(profile).concat());

    scratch.run(&format!("coact.toml --agents noop {}", sites.allow_flag())).exits(0);

    assert_eq!(sites.missed(), [""; 0]);
    assert!(by_route.len() > 50 && scratch.column("status") == ["success"]);
}
