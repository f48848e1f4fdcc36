//! `coact env`, and its Python package.

pub mod served;

use std::process::Command;

use serde_json::{Value, json};
use served::Served;

use crate::support::processes::listening;
use crate::support::{Club, Model, Scratch, Server, assert_has, eventually, pages, project_file, task};

const TOKEN: &str = "a-token-of-some-length";

fn home() -> Server {
    Server::start(pages(&[("/", "<h1>Home</h1>")]))
}

fn expecting(id: u64, answers: Value) -> Value {
    task(id, json!({ "eval": { "eval_types": ["string_match"], "reference_answers": answers } }))
}

#[test]
fn a_recorded_run_hands_out_each_episode_once_tells_no_answer_and_resumes() {
    let (site, judge) = (home(), Model::replying(["correct"]));
    let tasks = [
        expecting(1, json!({ "exact_match": "xylophone" })),
        expecting(2, json!({ "fuzzy_match": ["xylophone"] })),
        task(3, json!({})),
    ];
    let scratch = Scratch::with_tasks(&site, tasks);
    let arguments = format!("--tasks tasks.json --agent mine --out out {}", judge.flags());
    let served = Served::start(&scratch, &arguments);
    let (mut first, mut second) = (served.client(), served.client());

    let told = [
        first.reset(json!({})),
        second.reset(json!({})),
        first.step("jump"),
        first.step("stop [a drum]"),
        second.say(json!({ "type": "step", "data": { "action": "stop [an instrument]", "prompt_tokens": 7 } })),
        first.reset(json!({ "task_id": 1 })),
        first.reset(json!({})),
        served.post("/coact/tasks", json!({ "split": "all" })).1,
    ];
    drop(first);

    let rewards = Vec::from_iter(told[..5].iter().map(|reply| (reply["reward"].as_f64(), reply["done"] == true)));
    assert_eq!(rewards, [(None, false), (None, false), (Some(0.0), false), (Some(0.0), true), (Some(1.0), true)]);
    assert_eq!(told[2]["observation"]["previous_failed"], true);
    assert_eq!(told[5]["kind"], "none_left");
    assert_has(&json!(told).to_string(), &["# Home", "Do job 3."]);
    assert!(!json!(told).to_string().contains("xylophone"));
    assert!(eventually(|| scratch.read("log").contains("the client left")));
    assert_eq!(served.end(), Some(3));
    assert_eq!(scratch.column("status"), ["failure", "success", "error"]);
    assert_eq!(scratch.column("prompt_tokens"), ["0", "7", "0"]);

    let served = Served::start(&scratch, &arguments);
    let begun = served.post("/reset", json!({})).1;
    let step = json!({ "episode_id": begun["metadata"]["episode_id"], "action": { "action": "stop [done]" } });
    assert_eq!(served.post("/step", step.clone()).1["reward"], 1.0);
    assert_eq!([served.post("/step", step).0, served.post("/reset", json!({})).0], [404, 410]);
    assert_eq!(served.end(), Some(0));
    scratch.coact("compare out:mine out:mine --min-success 66").exits(0);
}

#[test]
fn a_fault_is_an_error_that_quotes_no_check_and_a_bad_message_ends_nothing() {
    let site = home();
    let check = json!({ "eval": { "eval_types": ["command"], "command": "echo wanted xylophone; exit 1" } });
    let scratch = Scratch::with_tasks(&site, [task(1, check)]);
    let served = Served::start(&scratch, "--tasks tasks.json --jobs 1");
    let mut client = served.client();
    assert_eq!(client.step("stop []")["kind"], "no_episode");
    assert_has(&client.reset(json!({ "task_id": 9 })).to_string(), &["VALIDATION_ERROR", "task 9"]);
    assert_eq!(client.reset(json!({ "seed": u64::MAX }))["done"], false);

    assert_eq!(served.client().reset(json!({}))["code"], "CAPACITY_REACHED");
    assert_eq!(client.say("{")["code"], "INVALID_JSON");
    assert_eq!(client.say(json!({ "type": "dance" }))["code"], "UNKNOWN_TYPE");
    assert_has(&client.reset(json!({ "task": 1 })).to_string(), &["VALIDATION_ERROR", "task_id"]);
    let ended = client.step("stop []");

    assert_eq!([&ended["kind"], &ended["reward"]], [&json!("fault"), &Value::Null]);
    assert!(!ended.to_string().contains("xylophone"), "{ended}");
    assert_has(&scratch.read("log"), &["wanted xylophone"]);
}

#[test]
fn the_step_that_reaches_a_limit_returns_what_came_of_it() {
    let site = Server::start(pages(&[("/", "<h1>Home</h1>"), ("/next", "<h1>Further on</h1>")]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    let served = Served::start(&scratch, "--tasks tasks.json --max-steps 1");
    let mut client = served.client();

    let [moved, unreadable] = ["goto [/next]", "jump"].map(|action| {
        client.reset(json!({}));
        client.step(action)
    });

    for ended in [&moved, &unreadable] {
        assert_eq!([&ended["done"], &ended["metadata"]["stop_reason"]], [&json!(true), &json!("max_steps")]);
    }
    assert_has(&moved["observation"].to_string(), &["# Further on", "goto [/next]"]);
    assert_eq!(unreadable["observation"]["previous_failed"], true);
}

#[test]
fn an_abandoned_episode_times_out_and_the_next_finds_its_site_clean() {
    let (club, scratch) = (Club::start(), Scratch::new());
    scratch.write("coact.toml", club.config("app", "reset_url = '/reset'"));
    scratch.write("tasks.json", task(1, json!({ "writes": true })).to_string());
    let served = Served::start(&scratch, "coact.toml --tasks tasks.json --timeout 5");
    let (mut first, mut second) = (served.client(), served.client());
    let begun = first.reset(json!({ "trial": 1 }));
    let tea = begun["observation"]["elements"].as_array().unwrap().iter().find(|line| line["name"] == "Wish tea");
    assert_has(&first.step(&format!("click [{}]", tea.unwrap()["id"])).to_string(), &["Wishes: tea"]);

    assert_eq!(second.reset(json!({ "wait": false }))["kind"], "site_held");
    let after_waiting = second.reset(json!({ "trial": 1 }));

    assert_eq!(after_waiting["observation"]["observation"], begun["observation"]["observation"]);
    assert_eq!(club.books().log, ["reset", "login", "wish tea", "reset"]);
    assert_eq!(first.step("stop [done]")["kind"], "timed_out");
}

#[test]
fn a_reply_that_takes_longer_than_a_client_waits_has_a_placeholder_that_costs_no_step() {
    let (site, wait_for) = (home(), |file: &str| format!("until [ -e {file} ]; do sleep 0.05; done; echo pass"));
    let check = json!({ "eval_types": ["command"], "command": wait_for("scored") });
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "setup_command": wait_for("ready"), "eval": check }))]);
    let served = Served::start(&scratch, "--tasks tasks.json --jobs 1 --max-steps 2 --out out");
    let mut client = served.client();
    let is_pending = |reply: &Value| reply["metadata"]["pending"] == true && reply["done"] == false;
    assert_eq!(client.reset(json!({ "patience": -1 }))["code"], "VALIDATION_ERROR");

    let waits = [client.reset(json!({ "patience": 0.1 })), client.reset(json!({})), client.step("stop []")];
    assert!(waits.iter().all(is_pending), "{waits:?}");
    let mut after = |file: &str, action: &str| {
        assert!(is_pending(&client.step(action)));
        scratch.write(file, "");
        std::iter::repeat_with(|| client.step("jump")).find(|reply| !is_pending(reply)).unwrap()
    };
    assert_has(&after("ready", "jump").to_string(), &["# Home", "Do job 1."]);
    assert_eq!(after("scored", "stop [late]")["reward"], 1.0);

    assert_eq!(served.end(), Some(0));
    assert_eq!(["answer", "steps", "attempts"].map(|name| scratch.column(name).concat()), ["late", "0", "1"]);
}

#[test]
fn it_listens_on_loopback_and_answers_no_web_page_and_nobody_without_its_token() {
    let site = home();
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    let served = Served::start(&scratch, "--tasks tasks.json");
    let (local, json) = ("Host: localhost:1", "Content-Type: application/json");
    assert!(listening(served.process.id()).iter().any(|address| {
        *address == format!("0100007F:{:04X}", served.address.rsplit_once(':').unwrap().1.parse::<u16>().unwrap())
    }));
    for (line, headers, status) in [
        ("GET /health", &["Host: [::1]:1"][..], 200),
        ("GET /ws", &[local, "Origin: http://localhost:1"], 403),
        ("POST /reset", &[local, json, "Origin: null"], 403),
        ("POST /reset", &["Host: localhost.page.test", json], 403),
        ("POST /reset", &[local, "Content-Type: text/plain"], 415),
        ("POST /reset", &[local], 415),
    ] {
        assert_eq!(served.request(line, headers, "{}").0, status, "{line} {headers:?}");
    }
    drop(served);

    // It is refused before anything listens there.
    scratch.coact("env --host 0.0.0.0").is_refused_for(&["needs a token", "COACT_ENV_TOKEN"]);
    let scratch = scratch.env("COACT_ENV_TOKEN", TOKEN);
    let served = Served::start(&scratch, "--tasks tasks.json");
    let bearer = format!("Authorization: Bearer {TOKEN}");
    for (headers, status) in [
        (&[local][..], 401),
        (&[local, "Authorization: Bearer another"], 401),
        (&[&bearer, "Origin: null"], 403),
        (&[&bearer, "Host: trainer.test"], 200),
    ] {
        assert_eq!(served.request("GET /state", headers, "").0, status, "{headers:?}");
    }
}

/// What it prints, if it succeeds.
fn python(variable: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")));
    command.arg("-B").args(arguments).current_dir(project_file("python")).env("PYTHONPATH", project_file("python"));
    command.env("COACT_BINARY", env!("CARGO_BIN_EXE_coact")).env("COACT_ENV_TOKEN", TOKEN).env("NO_PROXY", "127.0.0.1");
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs gymnasium, pillow and websockets in COACT_PYTHON"]
fn the_python_package_passes_its_tests_and_gymnasiums_checker() {
    python("COACT_PYTHON", &["-m", "unittest", "tests/test_gymnasium.py"]);
}

#[test]
#[ignore = "needs a Python with openenv in COACT_TEST_OPENENV"]
fn openenvs_own_client_plays_an_episode() {
    let scratch = Scratch::new().env("COACT_ENV_TOKEN", TOKEN);
    let served = Served::start(&scratch, "--task-ids 1000-1003");

    let printed = python("COACT_TEST_OPENENV", &["tests/with_openenv.py", &format!("http://{}", served.address)]);

    let refusal = "Server error: no episode is under way; reset first (code: SESSION_ERROR)";
    assert_eq!(Vec::from_iter(printed.lines()), ["0.0 False", "1.0 True", "mine 2", refusal, "0.0"]);
}
