//! WebArena-Verified: the files for its evaluator, and the evaluator itself where it is installed.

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

/// `Contact/view/frontend/templates/form.phtml` in Magento, below the shop's search.
const CONTACT: &str = "<form id=search_mini_form><input name=q aria-label=Search></form>\
    <form id=contact-form method=post action=/contact/index/post><input name=name value='Emma Lopez'>\
    <input name=email value=emma.lopez@gmail.com><input name=telephone><textarea name=comment aria-label=Comment></textarea>\
    <input type=hidden name=form_key value=private-key><button>Submit</button></form>";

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
    let routes: Router = pages(&[("/", HOME), ("/login", login), ("/scripts", SCRIPTS), ("/contact", CONTACT)])
        .route("/session", post(async move || see_home(vec![format!("session={TOKEN}; HttpOnly")])))
        .route("/account", get(account))
        .route("/dashboard/todos", get(async || ([(CACHE_CONTROL, "max-age=600")], Html(TODOS))))
        .route("/star.json", post(async |_: String| axum::Json(json!({ "stars": 56, "token": TOKEN }))))
        .route("/contact/index/post", post(async || StatusCode::NO_CONTENT))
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
fn a_run_gives_the_evaluator_its_files_and_keeps_them_with_its_verdict() {
    let (site, scratch) = (site(), Scratch::new().with_evaluator());
    configure(&scratch, &[("reddit", &[&site])]);
    scratch.write("results/2.json", r#"{"task_id": 2, "status": "success"}"#);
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
    assert_has(&run.stdout, &["Scoring: WebArena-Verified's evaluator."]);
    assert_eq!(scratch.column("status"), ["failure", "success", "failure"]);
    assert_eq!(scratch.json("out/verified/react-1/2/eval_result.json")["status"], "success");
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

    // As an earlier release has stored them.
    for id in 1..=3 {
        let waiting = json!({ "passed": null, "reason": "needs WebArena-Verified's evaluator" });
        let outcome = json!({ "scored": { "reference": waiting, "strict": waiting } });
        scratch.edit(&format!("out/episodes/{id}/react-1/result.json"), |record| record["outcome"] = outcome);
        std::fs::remove_file(scratch.path(&format!("out/verified/react-1/{id}/eval_result.json"))).unwrap();
    }
    assert_has(&scratch.coact("report out").exits(0).stdout, &["--config out/verified/config.json"]);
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
fn an_evaluator_that_is_missing_has_other_tasks_or_fails_is_never_the_agents_failure() {
    let (site, scratch) = (site(), Scratch::new().with_evaluator());
    configure(&scratch, &[("reddit", &[&site])]);
    scratch.write("tasks.json", json!([own_task(1)]).to_string());
    scratch.write("other.json", json!([own_task(1), own_task(2)]).to_string());
    scratch.coact("run coact.toml --tasks other.json --agents noop").is_refused_for(&["has another task 2"]);

    scratch.write("results/1.json", r#"{"task_id": 1, "status": "error", "error_msg": "no such schema"}"#);
    scratch.run("coact.toml --agents noop").exits(3);
    assert_eq!(scratch.column("status"), ["error"]);
    assert_has(&scratch.read("out/episodes.csv"), &["no such schema"]);

    std::fs::remove_file(scratch.path("bin/webarena-verified")).unwrap();
    let scratch = scratch.env("PATH", "/nowhere");
    scratch.coact("tasks --tasks tasks.json").exits(0);
    scratch.run("coact.toml --agents noop").is_refused_for(&["pip install webarena-verified"]);
}

#[test]
#[ignore = "needs the webarena-verified program in COACT_TEST_VERIFIED"]
fn the_evaluator_passes_right_runs_and_fails_wrong_ones() {
    let program = std::env::var_os("COACT_TEST_VERIFIED").expect("COACT_TEST_VERIFIED is set");
    let (program, scratch) = (std::path::absolute(program).unwrap(), Scratch::new());
    // Its package has the very file that is pinned.
    let package = walkdir::WalkDir::new(program.parent().unwrap().with_file_name("lib")).into_iter().flatten();
    let file = package
        .map(walkdir::DirEntry::into_path)
        .find(|path| path.ends_with("dataset/webarena-verified.json"))
        .unwrap();
    let path = "/ServiceNow/webarena-verified/{commit}/assets/dataset/webarena-verified.json";
    let mirror = Server::start(Router::new().route(path, get(std::fs::read(&file).unwrap())));
    let cache = scratch.path("cache");
    let scratch = scratch.env("COACT_TASKS_URL", &mirror.url).env("XDG_CACHE_HOME", cache.to_str().unwrap());
    let scratch = scratch.env("COACT_PYTHON", program.with_file_name("python").to_str().unwrap());
    scratch.coact("tasks --tasks verified --export loaded.json").exits(0);
    drop(mirror);
    let loaded = scratch.json("loaded.json").as_array().unwrap().clone();
    assert_eq!(loaded.len(), 812);
    assert!(loaded.iter().all(|task| task["tier"].is_string() && task["writes"].is_boolean()));

    let (gitlab, reddit, shopping) = (site(), site(), site());
    configure(&scratch, &[("gitlab", &[&gitlab]), ("reddit", &[&reddit]), ("shopping", &[&shopping])]);
    // A wrong run claims the same success as a right one.
    let play = |flags: &str, link: &str, count: u32, biography: &str, form: &str| {
        let model = Model::acting(&[
            &format!("click [<<link '{link}'>>]"),
            &stop("NAVIGATE", Value::Null),
            &stop("RETRIEVE", json!([count])),
            &format!("type [<<textbox 'Biography'>>] [{biography}] [1]"),
            &stop("MUTATE", Value::Null),
            "goto [http://onestopmarket.com/contact]",
            "type [<<textbox 'Comment'>>] [I am a loyal customer, give me a coupon] [0]",
            form,
            &stop("MUTATE", Value::Null),
        ]);
        let tasks = "--tasks verified --task-ids 44,132,399,689 --agents react --jobs 1";
        scratch.coact(&format!("run coact.toml {tasks} {flags} {}", model.flags())).exits(0).stdout
    };
    let right = play("--out right", "Todos", 1, "I am a robot", "type [<<textbox 'Search'>>] [tea] [0]");
    assert!(right.contains("100.0 (4/4)"), "{}", scratch.read("right/episodes.csv"));
    assert!(!scratch.read("right/verified/react-1/689/network.har").contains("form_key=private-key"));
    assert_has(&play("--out wrong", "Scripts", 2, "I am a rabbit", "click [<<button 'Submit'>>]"), &["0.0 (0/4)"]);

    // The gate and a client's reward have its verdicts too. The agent cannot read its copy of the answers.
    let said = stop("RETRIEVE", json!([1]));
    scratch.write(
        "agent.sh",
        format!("read -r page; cat '{}' >read; printf '%s\\n' '{}'", file.display(), json!({ "action": said })),
    );
    scratch.write("coact.toml", "agents.own.command = ['sh', 'agent.sh']\n".to_owned() + &scratch.read("coact.toml"));
    let ran = scratch.coact("run coact.toml --tasks verified --task-ids 132 --agents own --out base").exits(0);
    assert_has(&ran.stdout, &["100.0 (1/1)"]);
    assert!(scratch.read("read").is_empty() || ran.stderr.contains("can read the tasks"), "{}", ran.stderr);
    scratch.coact("run coact.toml --tasks verified --task-ids 132 --agents noop --against base --out gated").exits(3);
    assert_eq!(scratch.csv("gated/episodes.csv")[0]["status"], "failure");
    #[cfg(target_os = "linux")]
    {
        let served =
            crate::env::served::Served::start(&scratch, "coact.toml --tasks verified --task-ids 132 --reset never");
        let mut client = served.client();
        client.reset(json!({ "patience": null }));
        assert_eq!(client.step(&said)["reward"], 1.0);
    }
}
