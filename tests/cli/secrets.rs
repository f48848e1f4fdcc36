//! Made-up secrets of every kind and length reach those who need them, and nobody else.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::processes::{descendants, passed_in_its_own_process};
use crate::support::{Club, Model, Scratch, Server, assert_has, pages, reply, task};

const MODEL_KEY: &str = "mk-7q";
const JUDGE_KEY: &str = "jk-made-up-0123456789abcdef";
const STRANGERS: [(&str, &str); 2] = [("OPENAI_API_KEY", "sk-made-up-9876543210"), ("DEPLOY_TOKEN", "dt-made-up-55")];
const BASIC: &str = "Zq9";
const HEADERS: [&str; 2] = ["Xj4", "header from a variable 31"];
const TYPED: [&str; 2] = ["Ω", "typed & made \"up\" 42"];

type Log = Arc<Mutex<String>>;

/// Writes down the address and the headers of each request.
fn overheard(routes: Router) -> (Server, Log) {
    let log = Log::default();
    let written = Arc::clone(&log);
    let hear = move |request: Request, next: Next| {
        *written.lock().unwrap() += &format!("{} {:?}\n", request.uri(), request.headers());
        next.run(request)
    };
    (Server::start(routes.layer(from_fn(hear))), log)
}

fn heard_by(model: &Model) -> String {
    model.requests().iter().map(|request| format!("{:?} {}", request.headers, request.body)).collect()
}

#[track_caller]
fn assert_has_none(text: &str, secrets: &[&str]) {
    for secret in secrets {
        let line = text.lines().find(|line| line.contains(secret));
        assert!(line.is_none(), "{secret} is in {:.2000}", line.unwrap());
    }
}

#[test]
fn no_secret_is_in_a_file_the_output_a_process_or_a_server_that_has_no_need_of_it() {
    if passed_in_its_own_process() {
        return;
    }
    let club = Club::start();
    let (stranger, at_stranger) = overheard(pages(&[("/", "")]));
    let page = format!(
        "<img src={}><input type=password aria-label=Pin><input type=password aria-label=Phrase><p>Key: {}</p>",
        stranger.url, HEADERS[0]
    );
    let (site, at_site) = overheard(pages(&[("/", &page)]));
    let at_processes = Log::default();
    let seen = Arc::clone(&at_processes);
    let mut actions = [
        format!("type [<<textbox 'Pin'>>] [{}] [0]", TYPED[0]),
        format!("type [<<textbox 'Phrase'>>] [{}] [0]", TYPED[1]),
        "goto [http://club.test/whoami]".to_owned(),
        "goto [http://club.test/login]".to_owned(),
        format!("type [<<textbox 'Search'>>] [{}] [0]", Club::PASSWORD),
        "stop [done]".to_owned(),
    ]
    .into_iter();
    let model = Model::answering(move |request| {
        // The first is coact itself.
        for pid in descendants(std::process::id()).into_iter().flat_map(|pid| descendants(pid.cast_unsigned())) {
            for file in ["environ", "cmdline"] {
                let text = std::fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
                *seen.lock().unwrap() += &String::from_utf8_lossy(&text).replace('\0', "\n");
            }
        }
        reply(request.resolve(&format!("```{}```", actions.next().unwrap())))
    });
    let judge = Model::answering(|_| reply("correct"));

    let eval = json!({
        "eval_types": ["string_match", "command"],
        "reference_answers": { "fuzzy_match": ["finished"] },
        "command": "env >check.env; echo pass",
    });
    let mut scratch = Scratch::with_tasks(&site, [task(1, json!({ "sites": ["app", "club"], "eval": eval }))])
        .env("LLM", MODEL_KEY)
        .env("JUDGE", JUDGE_KEY)
        .env("DOOR", BASIC)
        .env("BADGE", HEADERS[1]);
    for (name, value) in STRANGERS {
        scratch = scratch.env(name, value);
    }
    let crash = |name: &str| {
        format!("command = ['sh', '-c', 'env >{name}.env; env | grep -a made-up >&2; echo LLM=$LLM >&2; exit 1']")
    };
    let config = format!(
        "[model]\nname = 'scripted'\nbase_url = '{}'\napi_key_env = 'LLM'\n\
         [judge]\nname = 'judging'\nbase_url = '{}'\napi_key_env = 'JUDGE'\n\
         [browser]\nallow = ['{}']\n\
         [sites.app]\nreset = 'env >reset.env'\nheaders = {{ X-Key = '{}' }}\nheaders_env = {{ X-Badge = 'BADGE' }}\n\
         basic_auth = {{ username = 'ann', password_env = 'DOOR' }}\n{}\
         [agents.plain]\n{}\n[agents.proxied]\n{}\ndrives = 'browser'\n",
        model.url(),
        judge.url(),
        stranger.url,
        HEADERS[0],
        club.config("club", "reset = 'env >other-reset.env'"),
        crash("plain"),
        crash("proxied"),
    );
    scratch.write("coact.toml", config);

    let outcome = scratch.run("coact.toml --agents react,plain,proxied --verbose");

    let (session, basic) = (club.books().session.clone().unwrap(), BASE64_STANDARD.encode(format!("ann:{BASIC}")));
    let of_site = [BASIC, &basic, HEADERS[0], HEADERS[1]];
    let of_club = [Club::PASSWORD, session.trim_start_matches("session=")];
    let (keys, strangers) = ([MODEL_KEY, JUDGE_KEY], STRANGERS.map(|(_, value)| value));
    let all = [&of_site[..], &of_club, &keys, &strangers, &[TYPED[0], "typed & made"]].concat();
    let all_but = |needed: &[&str]| Vec::from_iter(all.iter().copied().filter(|secret| !needed.contains(secret)));
    assert_eq!(scratch.column("status")[0], "success", "{outcome:?}");

    let stored = scratch.everything_in("out");
    let marks = ["typed:1", "typed:2", "password:club", "password:app.X-Key", "cookie:session", "variable:LLM"];
    assert_has(&stored, &[&marks[..], &["DEPLOY_TOKEN=REDACTED("]].concat());
    assert_has_none(&stored, &all);
    assert_has_none(&format!("{}{}", outcome.stdout, outcome.stderr), &all);

    let at_processes = at_processes.lock().unwrap();
    assert_has(&at_processes, &["--type=renderer"]);
    assert_has_none(&at_processes, &all);
    assert_has_none(&scratch.read("proxied.env"), &all);
    assert_has_none(&scratch.read("check.env"), &all_but(&of_site));
    // These may call any service of the user's.
    assert_has_none(&scratch.read("plain.env"), &all_but(&[MODEL_KEY, strangers[0], strangers[1]]));
    assert_has_none(&scratch.read("reset.env"), &all_but(&[BASIC, HEADERS[1], strangers[1]]));
    assert_has_none(&scratch.read("other-reset.env"), &all_but(&[strangers[1]]));

    let (at_site, at_stranger) = (at_site.lock().unwrap(), at_stranger.lock().unwrap());
    assert_has(&at_site, &of_site[1..]);
    assert_has_none(&at_site, &all_but(&of_site));
    assert_has(&at_stranger, &["user-agent"]);
    assert_has_none(&at_stranger, &all);
    assert_has(&heard_by(&judge), &[JUDGE_KEY]);
    assert_has_none(&heard_by(&judge), &all_but(&[JUDGE_KEY]));
    // The agent's model sees what the pages show, and what it has typed.
    assert_has(&heard_by(&model), &[MODEL_KEY]);
    assert_has_none(&heard_by(&model), &[JUDGE_KEY, strangers[0], strangers[1], BASIC, &basic, HEADERS[1]]);
}

#[test]
fn a_typed_password_that_the_reason_for_a_failure_quotes_is_not_logged() {
    let site = Server::start(pages(&[("/", "<input type=password aria-label=Word>")]));
    let eval = json!({ "eval_types": ["string_match"], "reference_answers": { "exact_match": "done" } });
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "eval": eval }))]);
    let model = Model::acting(&["type [<<textbox 'Word'>>] [invented77] [0]", "stop [invented77]"]);

    let outcome = scratch.run(&format!("--agents react --verbose {}", model.flags()));

    let ended = outcome.stderr.lines().find(|line| line.contains("stop_reason=")).unwrap();
    assert_has(ended, &["failure", "REDACTED(typed:1:0)"]);
    assert_has_none(&format!("{}{}", outcome.stdout, outcome.stderr), &["invented77"]);
}

#[test]
fn a_replay_types_the_configs_secret_or_is_an_error_and_never_types_a_mask() {
    let (site, log) = overheard(pages(&[("/", "<form><input type=password name=word aria-label=Word></form>")]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({})), task(2, json!({}))]);
    scratch.write("coact.toml", "[sites.app]\nbasic_auth = { username = 'ann', password = 'Zq9' }");
    let typing = ["Zq9", "Invented7"].map(|word| format!("type [<<textbox 'Word'>>] [{word}]"));
    let model = Model::acting(&[&typing[0], "stop [done]", &typing[1], "stop [done]"]);
    scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(0);
    assert_has_none(&scratch.everything_in("out"), &["Zq9", "Invented7"]);

    for flag in ["--replay", "--replay-actions"] {
        log.lock().unwrap().clear();

        scratch.coact(&format!("run coact.toml {flag} out --out again{flag}")).exits(3);

        let rows = scratch.csv(&format!("again{flag}/episodes.csv"));
        assert_eq!([&rows[0]["status"], &rows[1]["status"]], ["success", "error"]);
        assert_has(&rows[1]["reason"], &["REDACTED(typed:", "a secret that no recording holds"]);
        assert_has(&log.lock().unwrap(), &["word=Zq9"]);
        assert_has_none(&log.lock().unwrap(), &["REDACTED"]);
    }
}
