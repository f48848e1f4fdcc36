//! A team's gate: six tasks, a baseline of one trial, and a model whose reply depends on the request alone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::steps::see;
use crate::support::{Model, Outcome, Request, Scratch, Server, assert_has, pages, reply, task};

const PROMPT: &str = "Find the code.\nGive it as your answer.\n";
/// With it, the model answers tasks 2 and 5 in a sentence.
const BAD_LINE: &str = "Answer in a <b>whole</b> sentence.";
const PROGRAM: &str = r#"
import datetime, json, os, re, sys, urllib.request as web
for line in sys.stdin:
    seen = json.loads(line)
    system = f"{open('prompt.txt').read()}It is {datetime.datetime.now().isoformat()}."
    messages = [dict(role="system", content=system), dict(role="user", content=seen["objective"] + "\n" + seen["observation"])]
    headers = {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    body = json.dumps(dict(model=os.environ["COACT_MODEL"], messages=messages)).encode()
    said = json.load(web.urlopen(web.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)))
    print(json.dumps(dict(action=said["choices"][0]["message"]["content"].strip("`"))), flush=True)
"#;
const BUILT_IN: &str = "kind = 'react'\nprompts = { react = 'prompt.txt' }";
const PROXIED: &str = "command = ['python3', 'agent.py']\nproxy = true";

struct Team {
    scratch: Scratch,
    model: Model,
    agent: &'static str,
    room: Arc<Mutex<&'static str>>,
    /// Another checkpoint is behind the model's name, which fails on tasks 1 to 3.
    is_swapped: Arc<AtomicBool>,
    _site: Server,
}

impl Team {
    fn new(agent: &'static str) -> Self {
        let (room, is_swapped) = (Arc::new(Mutex::new("The code is done")), Arc::new(AtomicBool::new(false)));
        let (shown, swapped) = (Arc::clone(&room), Arc::clone(&is_swapped));
        let hall = pages(&[("/", "<a href=/room>Enter</a>")]);
        let site = Server::start(hall.route("/room", get(async move || Html(*shown.lock().unwrap()))));
        let model = Model::answering(move |request| {
            let is_among = |jobs: &[u8]| jobs.iter().any(|job| request.turn().contains(&format!("job {job}.")));
            reply(request.resolve(match () {
                () if !request.turn().contains("The code is") => "```click [<<link 'Enter'>>]```",
                () if swapped.load(Ordering::Relaxed) && is_among(&[1, 2, 3]) => "```stop [N/A]```",
                () if request.system().contains(BAD_LINE) && is_among(&[2, 5]) => "```stop [The code is done.]```",
                () => "```stop [done]```",
            }))
        });
        let scratch = Scratch::with_tasks(&site, Vec::from_iter((1..=6).map(|id| task(id, json!({})))));
        scratch.write("agent.py", PROGRAM);
        scratch.write("prompt.txt", PROMPT);
        Self { scratch, model, agent, room, is_swapped, _site: site }
    }

    /// With the requests that have reached the model.
    fn run(&self, revision: Option<&str>, flags: &str) -> (Outcome, Vec<Request>) {
        let revision = revision.map(|revision| format!("revision = '{revision}'")).unwrap_or_default();
        let prices = "input_price = 1\noutput_price = 10";
        self.scratch.write("coact.toml", format!("[agents.mine]\n{}\n[model]\n{prices}\n{revision}", self.agent));
        let before = self.model.requests().len();
        let command =
            format!("run coact.toml --tasks tasks.json --agents mine --jobs 2 {} {flags}", self.model.flags());
        (self.scratch.coact(&command), self.model.requests().split_off(before))
    }
}

fn it_is_free_when_nothing_changed_and_says_what_did(team: &Team) {
    let (scratch, gate) = (&team.scratch, |flags: &str| team.run(Some("one"), &format!("--against base {flags}")));
    team.run(Some("one"), "--out base").0.exits(0);

    let (same, calls) = gate("--out same");
    assert_has(
        &same.exits(0).stdout,
        &["No worse than base:mine", "12 of 12 model calls had the reply", "took 0 tokens"],
    );
    assert_eq!(calls.len(), 0);
    scratch.coact("compare base same").exits(0);
    let planned = gate("--dry-run").0.exits(0).stdout;
    assert_has(&planned, &["about 12 calls, 1,200 prompt tokens and 120 completion tokens (from 6 episodes of base"]);

    *team.room.lock().unwrap() = "The code is done now";
    let (moved, calls) = gate("--out moved");
    assert_has(&moved.exits(0).stdout, &["6 of 12 model calls had the reply", "took 660 tokens and $0.0012"]);
    assert!(calls.len() == 6 && calls.iter().all(|call| call.turn().contains("done now")));
    *team.room.lock().unwrap() = "The code is done";

    scratch.write("prompt.txt", format!("{BAD_LINE}\n{PROMPT}"));
    let why = [
        &*format!("**2 of 2 lost tasks begin with this line of the system prompt:**\n\n```diff\n+ {BAD_LINE}\n```"),
        "Task 5, from step 1. Before: \"done\". Now: \"The code is done.\". It passed 0 of 5 further trials.",
    ];
    assert_has(
        &gate("--out broken").0.exits(1).stdout,
        &[&["Worse than base:mine: 66.7% against 100.0%"], &why[..]].concat(),
    );
    assert_has(&scratch.coact("compare base broken").exits(1).stdout, &why);
    assert_eq!(gate("--out broken").1.len(), 0, "a resume plays no trial twice");
    let compared: Value = serde_json::from_str(&scratch.coact("compare base broken --json").stdout).unwrap();
    assert_eq!(compared["pairs"][0]["flipped"][0]["why"]["parting"]["lines"], json!([[], [BAD_LINE]]));
    scratch.coact("compare base broken --margin 34").exits(0);
    scratch.coact("compare base broken --margin 20").exits(3);
}

fn a_worse_model_behind_the_same_name_fails(team: &Team) {
    team.run(None, "--out base").0.exits(0);
    team.run(Some("one"), "--task-ids 1 --out first").0.exits(0);
    let calls = |revision, flags: &str| team.run(revision, &format!("--task-ids 1 {flags}")).1.len();
    assert_eq!(
        [calls(Some("one"), "--reuse first --out a"), calls(Some("one"), "--against first --fresh --out b")],
        [0, 2]
    );

    team.is_swapped.store(true, Ordering::Relaxed);

    let failed = team.run(None, "--against base --out new").0.exits(1);
    assert_has(&failed.stderr, &["another model could be behind the same name", "revision = "]);
    assert_has(&failed.stdout, &["3 of 3 lost tasks begin with another reply to the same words", "+ ```stop [N/A]```"]);
    assert_eq!([calls(Some("two"), "--reuse first --out c"), calls(None, "--reuse first --out d")], [2, 2]);
}

#[test]
fn a_built_in_agent_is_gated_for_what_changed_and_the_viewer_opens_there() {
    let team = Team::new(BUILT_IN);
    it_is_free_when_nothing_changed_and_says_what_did(&team);

    team.scratch.coact("compare base broken --out both").exits(1);
    let marked =
        "[...document.querySelectorAll('.column')].map(column => column.querySelector('.parting ins')?.textContent)";
    let visits = [(
        "report.html#task-2",
        json!([see("FIRST DIFFERENCE: THE SYSTEM PROMPT")]),
        &*format!("{marked}.join() === ',{BAD_LINE}'"),
    )];
    crate::report_page::visit(team.scratch.path("both"), &visits);
    team.scratch.coact("compare base broken --out base").is_refused_for(&["base"]);
}

#[test]
fn a_program_is_gated_for_what_changed_and_its_replay_takes_only_the_same_requests() {
    let team = Team::new(PROXIED);
    it_is_free_when_nothing_changed_and_says_what_did(&team);

    let replay = |out: &str| team.scratch.coact(&format!("run coact.toml --replay base --task-ids 2 --out {out}"));
    replay("refused").exits(3);
    assert_has(&team.scratch.read("refused/episodes.csv"), &["is not the recorded one", "Answer in a"]);
    let config = team.scratch.read("coact.toml");
    team.scratch.write("coact.toml", format!("{config}\n[run]\nignore = ['Answer in .*\\n']"));
    assert_has(&replay("admitted").exits(0).stderr, &["1 of 1 episodes ended as in the recording"]);
}

#[test]
fn a_worse_model_behind_the_same_name_fails_a_built_in_agent() {
    a_worse_model_behind_the_same_name_fails(&Team::new(BUILT_IN));
}

#[test]
fn a_worse_model_behind_the_same_name_fails_a_program() {
    a_worse_model_behind_the_same_name_fails(&Team::new(PROXIED));
}
