//! WebArena-Verified: the files for its evaluator, and the evaluator itself where it is installed.

use std::path::Path;
use std::process::Command;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header::{CACHE_CONTROL, COOKIE, LOCATION, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, Html};
use axum::routing::{get, post};
use serde_json::{Value, json};

use crate::support::{Model, Scratch, Server, assert_has, pages};

const PASSWORD: &str = "open sesame&42";
const TOKEN: &str = "0f3a9c1d77e2b845aa10";
const BIOGRAPHY: &str = "/user/MarvelsGrantMan136/edit_biography";

const HOME: &str = r#"<a href=/dashboard/todos>Todos</a> <a href=/scripts>Scripts</a>
    <form method=post action=/user/MarvelsGrantMan136/edit_biography>
    <input name=user_biography[biography] aria-label=Biography></form>
    <form method=post action=/upload enctype=multipart/form-data>
    <input name=title value=Café><input type=file name=image><button>Upload</button></form>
    <form method=post action=http://elsewhere.invalid/bin><input name=note value=Hi><button>Mail</button></form>"#;

const TODOS: &str = "<a href=/>Home</a> <a href=http://elsewhere.invalid/>Away</a>";

const SCRIPTS: &str = r#"<button onclick=send()>Send</button><script>async function send() {
    const form = new FormData();
    form.append("note", new Blob(["from a blob"]));
    await fetch("/star.json?form", { method: "POST", body: form });
    await (await fetch("/star.json?long", { method: "POST", body: "x".repeat(1500000) })).text();
    await (await fetch("/star.json?last", { method: "POST" })).text();
    location = "/dashboard/todos";
}</script>"#;

/// Stands in for any of the sites, with a login.
fn site() -> Server {
    let login = "<form method=post action=/session><input name=user><input type=password name=secret><button>Go";
    let see_home = |cookies: Vec<String>| {
        let cookies = AppendHeaders(cookies.into_iter().map(|cookie| (SET_COOKIE, cookie + "; Path=/")));
        (StatusCode::FOUND, [(LOCATION, "/")], cookies)
    };
    let account = async |headers: HeaderMap| match headers.get(COOKIE).is_some_and(|cookies| !cookies.is_empty()) {
        true => StatusCode::OK,
        false => StatusCode::FORBIDDEN,
    };
    let saved = ["notice=Saved%21".to_owned(), "session=renewed-token; HttpOnly".to_owned()];
    let routes: Router = pages(&[("/", HOME), ("/login", login), ("/scripts", SCRIPTS)])
        .route("/session", post(async move || see_home(vec![format!("session={TOKEN}; HttpOnly")])))
        .route("/account", get(account))
        .route("/dashboard/todos", get(async || ([(CACHE_CONTROL, "max-age=600")], Html(TODOS))))
        .route("/star.json", post(async |_: String| axum::Json(json!({ "stars": 56, "token": TOKEN }))))
        .route("/upload", post(async move |_: String| see_home(Vec::new())))
        .route(BIOGRAPHY, post(async move || see_home(saved.to_vec())));
    Server::start(routes.layer(DefaultBodyLimit::disable()))
}

fn configure(scratch: &Scratch, sites: &[(&str, &[&Server])]) {
    let table = |(name, servers): &(&str, &[&Server])| {
        let replicas: Vec<String> = servers.iter().map(|server| format!("{{ url = '{}' }}", server.url)).collect();
        format!(
            "[sites.{name}]\nreplicas = [{}]\n\
             login = {{ page = '/login?here', username = 'ann', password = '{PASSWORD}', check_page = '/account' }}\n",
            replicas.join(", ")
        )
    };
    scratch.write("coact.toml", sites.iter().map(table).collect::<String>());
}

fn own_task(id: u64) -> Value {
    json!({
        "task_id": id, "sites": ["reddit"], "intent": format!("Do job {id}."), "start_urls": ["__REDDIT__"],
        "eval": [{ "evaluator": "AgentResponseEvaluator", "expected": { "retrieved_data": ["the key"] } }],
    })
}

fn stop(kind: &str, data: Value) -> String {
    format!("stop [Here it is: {}]", json!({ "task_type": kind, "status": "SUCCESS", "retrieved_data": data }))
}

fn entries(scratch: &Scratch, task_id: u64) -> Vec<Value> {
    let har = scratch.json(&format!("out/verified/react-1/{task_id}/network.har"));
    har["log"]["entries"].as_array().unwrap().clone()
}

#[track_caller]
fn last<'a>(entries: &'a [Value], ending: &str) -> &'a Value {
    let found = entries.iter().rfind(|entry| entry["request"]["url"].as_str().unwrap().ends_with(ending));
    found.unwrap_or_else(|| panic!("no request for {ending}"))
}

fn named<'a>(pairs: &'a Value, name: &str) -> &'a str {
    let found = pairs.as_array().unwrap().iter().find(|pair| pair["name"].as_str().unwrap().eq_ignore_ascii_case(name));
    found.map_or("", |pair| pair["value"].as_str().unwrap())
}

#[test]
fn a_run_leaves_what_the_evaluator_reads_and_reports_what_it_wrote() {
    let (site, scratch) = (site(), Scratch::new());
    configure(&scratch, &[("reddit", &[&site])]);
    scratch.write("tasks.json", json!([own_task(1), own_task(2), own_task(3)]).to_string());
    // The verdict on an earlier attempt must not stand for the next.
    let closed = Model::acting(&[]);
    scratch.run(&format!("coact.toml --agents react --jobs 1 {}", closed.flags())).exits(3);
    scratch.write("out/verified/react-1/1/eval_result.json", r#"{"task_id": 1, "status": "success"}"#);
    let model = Model::acting(&[
        &format!("type [<<textbox 'Biography'>>] [Mine is {PASSWORD}] [1]"),
        "click [<<button 'Upload'>>]",
        "click [<<button 'Mail'>>]",
        "stop []",
        "click [<<link 'Scripts'>>]",
        "click [<<button 'Send'>>]",
        &stop("RETRIEVE", json!(["http://reddit.com/scripts"])),
        "click [<<link 'Todos'>>]",
        "click [<<link 'Home'>>]",
        "go_back",
        "click [<<link 'Away'>>]",
        "stop [N/A]",
    ]);
    let run = scratch.run(&format!("coact.toml --agents react --jobs 1 {}", model.flags())).exits(0);
    assert_has(&run.stdout, &["Scoring: WebArena-Verified's evaluator.", "--config out/verified/config.json"]);
    assert!(!run.stderr.contains("0%"), "{}", run.stderr);
    assert_eq!(scratch.column("status"), ["unscored"; 3]);
    assert!(model.turns().iter().all(|turn| turn.contains("retrieved_data") && !turn.contains("the key")));
    assert_eq!(
        scratch.json("out/verified/config.json"),
        json!({ "environments": { "__REDDIT__": { "urls": [site.url] } } })
    );

    let response = |id: u64| scratch.json(&format!("out/verified/react-1/{id}/agent_response.json"));
    assert_eq!(response(1)["task_type"], "MUTATE");
    assert_eq!(response(2)["retrieved_data"], json!([format!("{}/scripts", site.url)]));
    assert_eq!(response(3)["status"], "NOT_FOUND_ERROR");

    let forms = entries(&scratch, 1);
    assert_eq!(named(&forms[0]["request"]["headers"], "sec-fetch-dest"), "document");
    assert_eq!(named(&forms[0]["request"]["headers"], "cookie"), "session=REDACTED");
    assert_has(&forms[0]["response"]["content"]["text"].to_string(), &["Todos"]);
    let saved = last(&forms, BIOGRAPHY);
    assert_eq!(saved["request"]["postData"]["text"], "user_biography%5Bbiography%5D=Mine+is+REDACTED");
    assert_eq!(saved["response"]["status"], 302);
    assert_eq!(saved["response"]["redirectURL"], format!("{}/", site.url));
    assert_eq!(named(&saved["response"]["cookies"], "notice"), "Saved%21");
    assert_has(&last(&forms, "/upload")["request"]["postData"].to_string(), &["boundary=", "Café"]);
    assert_eq!(last(&forms, "/")["request"].get("postData"), None);

    let refused = last(&forms, "/bin");
    assert_eq!(refused["response"]["status"], -1);
    assert_eq!(
        refused["request"]["postData"],
        json!({ "mimeType": "application/x-www-form-urlencoded", "text": "note=Hi" })
    );

    let scripts = entries(&scratch, 2);
    assert_has(&last(&scripts, "?form")["request"]["postData"].to_string(), &["boundary=", "from a blob"]);
    assert_eq!(last(&scripts, "?long")["request"]["postData"]["text"].as_str().map(str::len), Some(1_500_000));
    assert_eq!(last(&scripts, "?last")["response"]["content"]["text"], r#"{"stars":56,"token":"REDACTED"}"#);

    // The evaluator judges the last page. One from the cache counts, and one that was refused does not.
    let history = entries(&scratch, 3);
    let is_page = |entry: &&Value| named(&entry["request"]["headers"], "accept").starts_with("text/html");
    assert_eq!(history.iter().rfind(is_page).unwrap()["request"]["url"], format!("{}/dashboard/todos", site.url));

    let everything = json!([forms, scripts, history]).to_string();
    for secret in ["sesame", TOKEN, "renewed-token"] {
        assert!(!everything.contains(secret), "{secret}");
    }

    let evaluated =
        |id: u64, result: &str| scratch.write(&format!("out/verified/react-1/{id}/eval_result.json"), result);
    evaluated(1, r#"{"task_id": 1, "status": "success"}"#);
    evaluated(2, r#"{"task_id": 2, "status": "failure"}"#);
    scratch.coact("report out").exits(0);
    assert_eq!(scratch.column("status"), ["success", "failure", "unscored"]);
    for broken in [r#"{"task_id": 3, "status": "error"}"#, r#"{"task_id": 1, "status": "success"}"#, "{"] {
        evaluated(3, broken);
        assert_has(&scratch.coact("report out").exits(3).stdout, &["In error in WebArena-Verified's evaluator"]);
        assert_eq!(scratch.column("status"), ["success", "failure", "error"]);
    }
}

#[test]
#[ignore = "needs the webarena-verified program in COACT_TEST_VERIFIED"]
fn the_evaluator_passes_right_runs_and_fails_wrong_ones() {
    let program = std::env::var_os("COACT_TEST_VERIFIED").expect("COACT_TEST_VERIFIED is set");
    let (program, scratch) = (std::path::absolute(program).unwrap(), Scratch::new());
    let folders = [&program, Path::new(env!("CARGO_BIN_EXE_coact"))].map(|path| path.parent().unwrap().to_owned());
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let search_path = std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    let shell = |line: &str| {
        let output = Command::new("sh")
            .args(["-ec", line])
            .env("PATH", &search_path)
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
    };
    shell("webarena-verified dataset-get --output tasks.json");
    scratch.coact("tasks --tasks tasks.json --include-broken --export loaded.json").exits(0);
    let loaded = scratch.json("loaded.json").as_array().unwrap().clone();
    assert_eq!(loaded.len(), 812);
    assert!(loaded.iter().all(|task| task["tier"].is_string() && task["writes"].is_boolean()));

    let (gitlab, reddit) = (site(), site());
    configure(&scratch, &[("gitlab", &[&gitlab]), ("reddit", &[&reddit])]);
    // A wrong run claims the same success as a right one.
    let play = |out: &str, link: &str, count: u32, biography: &str| {
        let model = Model::acting(&[
            &format!("click [<<link '{link}'>>]"),
            &stop("NAVIGATE", Value::Null),
            &stop("RETRIEVE", json!([count])),
            &format!("type [<<textbox 'Biography'>>] [{biography}] [1]"),
            &stop("MUTATE", Value::Null),
        ]);
        let flags = format!("--tasks tasks.json --task-ids 44,132,399 --agents react --jobs 1 {}", model.flags());
        let run = scratch.coact(&format!("run coact.toml --out {out} {flags}")).exits(0);
        // The very commands that the report gives.
        shell(run.stdout.split('`').find(|part| part.contains("eval-tasks")).unwrap());
        scratch.csv(&format!("{out}/episodes.csv"))
    };
    for row in play("right", "Todos", 1, "I am a robot") {
        assert_eq!(row["status"], "success", "{row:?}");
    }
    for row in play("wrong", "Scripts", 2, "I am a rabbit") {
        assert_eq!(row["status"], "failure", "{row:?}");
    }
    assert_has(&scratch.coact("report right").exits(0).stdout, &["100.0 (3/3)"]);
    assert_has(&scratch.coact("report wrong").exits(0).stdout, &["0.0 (0/3)"]);
}
