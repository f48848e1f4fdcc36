//! A run that is cut off, or loses a process or its disk.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::{Arc, Barrier};

use nix::sys::signal::Signal;
use serde_json::json;
use tempfile::TempDir;

use crate::support::processes::{Part, kill_part, leftovers, passed_in_its_own_process, signal};
use crate::support::{Model, Scratch, Server, assert_has, eventually, jobs, pages, reply, task};

/// A run of two tasks, which has finished the first and waits for the model in the second.
struct Held {
    coact: Child,
    scratch: Scratch,
    model: Model,
    gate: Arc<Barrier>,
    temporary: TempDir,
    _site: Server,
}

impl Held {
    /// `then` is the model's next action.
    fn before(then: &'static str) -> Self {
        let gate = Arc::new(Barrier::new(2));
        let mut once = Some(Arc::clone(&gate));
        let model = Model::answering(move |request| match once.take_if(|_| request.turn().contains("job 2.")) {
            Some(gate) => {
                tokio::task::block_in_place(|| [gate.wait(), gate.wait()]);
                reply(format!("```{then}```"))
            }
            None => reply("```stop [done]```"),
        });
        let _site = Server::start(pages(&[("/", "<h1>Home</h1>")]));
        let check = json!([{ "url": "last", "locator": "", "required_contents": { "must_include": ["Home"] } }]);
        let on_page = json!({ "eval": { "eval_types": ["program_html"], "program_html": check } });
        let scratch = Scratch::with_tasks(&_site, [task(1, json!({})), task(2, on_page)]);
        let temporary = tempfile::tempdir().unwrap();
        let coact = scratch.start(&Self::arguments(&model), temporary.path());
        assert!(eventually(|| model.requests().len() == 2), "{}", scratch.read("log"));
        gate.wait();
        Self { coact, scratch, model, gate, temporary, _site }
    }

    fn arguments(model: &Model) -> String {
        format!("run --tasks tasks.json --out out --agents react {}", model.flags())
    }

    #[track_caller]
    fn ends_with(&mut self, code: Option<i32>) {
        assert_eq!(self.coact.wait().unwrap().code(), code, "{}", self.scratch.read("log"));
        let left = || leftovers(self.temporary.path());
        assert!(eventually(|| left().is_empty()), "{:?}", left());
    }

    #[track_caller]
    fn resumes_to_success(&self) {
        self.scratch.coact(&Self::arguments(&self.model)).exits(0);
        assert_eq!(self.scratch.column("status"), ["success"; 2]);
    }
}

#[test]
fn a_signal_leaves_no_process_behind_and_loses_no_finished_episode() {
    if passed_in_its_own_process() {
        return;
    }
    for (sent, code) in [(Signal::SIGINT, Some(130)), (Signal::SIGTERM, Some(130)), (Signal::SIGKILL, None)] {
        let mut run = Held::before("stop [done]");
        assert!(leftovers(run.temporary.path()).iter().any(|name| name.starts_with("chromedriver")));

        signal(run.coact.id().cast_signed(), sent);

        run.ends_with(code);
        run.gate.wait();
        run.scratch.write("out/episodes/2/react-1/.coact-partial-x", "{");
        run.resumes_to_success();
        assert_eq!(run.model.turns().iter().filter(|turn| turn.contains("job 1.")).count(), 1);
        assert!(!run.scratch.path("out/episodes/2/react-1/.coact-partial-x").exists());
    }
}

#[test]
fn a_child_in_a_session_of_its_own_ends_with_the_run_however_that_ends() {
    if passed_in_its_own_process() {
        return;
    }
    for (then, is_killed) in [("read -r line; echo '{\"action\": \"stop [done]\"}'", false), ("sleep 600", true)] {
        let ((_site, scratch), temporary) = (jobs(1), tempfile::tempdir().unwrap());
        let stray = "setsid --fork env -i sleep 600 </dev/null >/dev/null 2>&1";
        scratch.write("agent.sh", format!("{stray}; touch asked; {then}"));
        scratch.write("coact.toml", "[agents.own]\ncommand = 'sh agent.sh'");
        let mut coact = scratch.start("run coact.toml --tasks tasks.json --agents own --out out", temporary.path());
        assert!(eventually(|| scratch.path("asked").exists()), "{}", scratch.read("log"));

        if is_killed {
            signal(coact.id().cast_signed(), Signal::SIGKILL);
        }

        assert_eq!(coact.wait().unwrap().success(), !is_killed);
        assert!(eventually(|| leftovers(temporary.path()).is_empty()), "{:?}", leftovers(temporary.path()));
    }
}

#[test]
fn a_served_run_leaves_nothing_when_it_is_killed_and_says_that_it_was_interrupted() {
    if passed_in_its_own_process() {
        return;
    }
    for (arguments, sent, code) in [("", Signal::SIGKILL, None), ("--out out", Signal::SIGINT, Some(130))] {
        let ((_site, scratch), temporary) = (jobs(1), tempfile::tempdir().unwrap());
        let mut command = scratch.command(&format!("env --tasks tasks.json {arguments}"));
        let mut coact = command.env("TMPDIR", temporary.path()).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(coact.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(address.starts_with("http://"));

        signal(coact.id().cast_signed(), sent);

        assert_eq!(coact.wait().unwrap().code(), code);
        assert!(eventually(|| leftovers(temporary.path()).is_empty()), "{:?}", leftovers(temporary.path()));
    }
}

#[test]
fn a_killed_tab_browser_or_driver_is_replaced_and_no_reply_is_paid_for_twice() {
    if passed_in_its_own_process() {
        return;
    }
    let cases = [
        (Part::Tab, "stop [done]", 2),
        (Part::Tab, "goto [/]", 3),
        (Part::Browser, "stop [done]", 2),
        (Part::Driver, "goto [/]", 3),
    ];
    for (part, action, requests) in cases {
        let mut run = Held::before(action);

        assert!(kill_part(run.coact.id(), part));
        run.gate.wait();

        run.ends_with(Some(0));
        assert_eq!(run.scratch.column("status"), ["success"; 2], "{part:?}");
        assert_eq!(run.scratch.column("attempts"), ["1", "2"], "{part:?}");
        assert_eq!(run.model.requests().len(), requests);
    }
}

#[test]
fn a_folder_that_cannot_be_written_stops_the_run_and_the_same_command_resumes_it() {
    if passed_in_its_own_process() {
        return;
    }
    let mut run = Held::before("stop [done]");
    run.scratch.write("out/episodes/2", "in the way");

    run.gate.wait();

    run.ends_with(Some(3));
    assert_has(&run.scratch.read("log"), &["stopped early", "cannot write out/episodes/2"]);
    std::fs::remove_file(run.scratch.path("out/episodes/2")).unwrap();
    run.resumes_to_success();
    assert_eq!(run.model.requests().len(), 2);
}

#[test]
fn a_second_process_on_the_folder_is_refused() {
    if passed_in_its_own_process() {
        return;
    }
    let mut run = Held::before("stop [done]");

    run.scratch.coact(&Held::arguments(&run.model)).is_refused_for(&["another coact process"]);

    run.gate.wait();
    run.ends_with(Some(0));
}
