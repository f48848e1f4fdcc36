//! A benchmark of a user's own: a site that a command starts, and tasks with names and a command as their check.

use serde_json::{Value, json};

use crate::support::{Model, Scratch, Server, assert_has, pages, task};

const EXAMPLE: &str = "run example/coact.toml --out out";

fn example() -> Scratch {
    Scratch::new().with_copy("examples/guestbook", "example")
}

fn checked_by(id: &str, command: &str) -> Value {
    task(0, json!({ "task_id": id, "eval": { "eval_types": ["command"], "command": command } }))
}

#[test]
fn every_episode_of_the_example_gets_a_clean_site_with_or_without_a_reset() {
    for (reset, jobs) in [("reset_url", 1), ("reset_url", 3), ("# reset_url", 1)] {
        let scratch = example();
        scratch.write("example/coact.toml", scratch.read("example/coact.toml").replace("reset_url", reset));

        let ran = scratch.coact(&format!("{EXAMPLE} --agents oracle,noop --trials 2 --jobs {jobs}")).exits(0);

        assert_eq!(scratch.column("status"), ["success", "success", "failure", "failure"]);
        assert_eq!(scratch.column("reason")[2..], ["the book holds []"; 2]);
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    }
}

#[test]
fn a_start_that_cannot_work_is_named_before_any_episode() {
    for (site, words) in [
        ("start = 'echo no disk >&2; exit 4'", &["app did not start", "exit status: 4", "no disk"][..]),
        ("start = 'sleep 600'\nstart_timeout_seconds = 1", &["not ready after 1 s", "PORT"]),
        ("start = ['./absent']", &["[sites.app]", "no program `./absent`"]),
        ("start = 'true'\nurl = 'http://localhost:1'", &["no `url`"]),
        ("start = 'true'\nreset_url = 'http://localhost:1/reset'", &["as paths"]),
        ("start = 'true'\nreset_method = 'put'", &["`get` or `post`"]),
    ] {
        let scratch = Scratch::new();
        scratch.write("tasks.json", task(1, json!({})).to_string());
        scratch.write("coact.toml", format!("[sites.app]\n{site}"));
        scratch.run("coact.toml --agents noop").is_refused_for(words);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_dies_is_an_error_and_none_outlives_the_run() {
    use crate::support::eventually;
    use crate::support::processes::{leftovers, passed_in_its_own_process};

    if passed_in_its_own_process() {
        return;
    }
    let (scratch, temporary) = (Scratch::new(), tempfile::tempdir().unwrap());
    let start = "echo $$ > server.pid; exec python3 -m http.server --bind $HOST {port}";
    scratch.write("coact.toml", format!("[run]\nretries = 0\n[sites.app]\nstart = '{start}'\nread_only = true"));
    let ends_server =
        "pid=$(cat server.pid); kill $pid; until grep -qs ') Z' /proc/$pid/stat; do sleep 0.05; done; echo fail";
    scratch.write("tasks.json", json!([checked_by("a", ends_server), checked_by("b", "echo pass")]).to_string());

    let mut coact = scratch.start("run coact.toml --tasks tasks.json --agents noop --out out", temporary.path());

    assert_eq!(coact.wait().unwrap().code(), Some(3), "{}", scratch.read("log"));
    assert_eq!(scratch.column("status"), ["error", "success"]);
    assert_has(&scratch.column("reason")[0], &["app: its server ended with signal: 15"]);
    assert!(eventually(|| leftovers(temporary.path()).is_empty()), "{:?}", leftovers(temporary.path()));
}

#[test]
fn a_check_gets_the_answer_as_text_and_no_keys_and_only_its_last_line_decides() {
    let site = Server::start(pages(&[("/", "Home")]));
    let tasks = [
        checked_by("a-reads", r#"cat > input.json; echo "Pass: $COACT_TASK_ID [$GRADER] [$OPENAI_API_KEY]""#),
        checked_by("b-fails", "echo pass; echo fail"),
        checked_by("c-crashes", "echo fail; echo out of ink >&2; exit 1"),
        checked_by("d-mumbles", "echo passable"),
    ];
    let scratch = Scratch::with_tasks(&site, tasks).env("OPENAI_API_KEY", "sk-test-0123456789").env("GRADER", "strict");
    scratch.write("coact.toml", "[run]\nretries = 0\n[sites.app]\npass_env = ['GRADER']");
    let model = Model::acting(&["stop [$(touch ran) \"x\"]"; 4]);

    scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(3);

    assert_eq!(scratch.column("status"), ["success", "failure", "error", "error"]);
    let reasons = scratch.column("reason");
    assert_eq!(reasons[0], "a-reads [strict] []");
    assert_has(&reasons[2], &["exit status: 1", "out of ink"]);
    assert_has(&reasons[3], &["\"passable\""]);
    let (url, final_url) = (&site.url, format!("{}/", site.url));
    let input = json!({ "task_id": "a-reads", "answer": "$(touch ran) \"x\"", "final_url": final_url, "sites": { "app": url }, "downloads": {} });
    assert_eq!(scratch.json("input.json"), input);
    assert!(!scratch.path("ran").exists());
}

#[test]
fn a_replay_runs_the_commands_of_the_task_file_and_never_those_of_the_recording() {
    let site = Server::start(pages(&[("/", "Home")]));
    let scratch = Scratch::with_tasks(&site, [checked_by("one", "echo pass")]);
    scratch.run("--agents noop").exits(0);
    scratch.write("out/tasks.json", json!([checked_by("one", "echo fail")]).to_string());

    assert_has(&scratch.coact("run --replay out --out again").exits(0).stderr, &["1 of 1 episodes ended as in"]);

    let mut manifest = scratch.json("out/run.json");
    manifest["config"]["tasks"]["source"] = json!(scratch.path("out/tasks.json").canonicalize().unwrap());
    scratch.write("out/run.json", manifest.to_string());
    scratch.coact("run --replay out --out third").is_refused_for(&["came with the run", "--tasks"]);
}

#[test]
fn names_are_ids_in_any_letter_case_and_never_paths() {
    let scratch = Scratch::new();
    let write = |ids: Value| {
        let tasks = ids.as_array().unwrap().iter().map(|id| task(0, json!({ "task_id": id })));
        scratch.write("tasks.json", Value::from_iter(tasks).to_string());
    };
    let ids = |arguments: &str| {
        let listed = scratch.coact(&format!("tasks --tasks tasks.json --json {arguments}")).exits(0).json_lines();
        Value::from_iter(listed.iter().map(|task| task["task_id"].clone()))
    };
    write(json!(["Step-10", "step-9", 7, "8", "2fa"]));

    assert_eq!(ids(""), json!([7, 8, "2fa", "step-9", "step-10"]));
    assert_eq!(ids("--task-ids STEP-10,1-7"), json!([7, "step-10"]));
    scratch.write("tiers.csv", "task_id,tier\nStep-9,hard\n");
    assert_has(&scratch.coact("tasks --tasks tasks.json --tier-table tiers.csv --task-ids step-9").stdout, &["hard"]);
    scratch.coact("tasks --tasks tasks.json --task-ids step-11").is_refused_for(&["there is no task step-11"]);
    for id in ["../up", "a/b", ".hidden", "5-9", "-3", "7.5", "=sum", ""] {
        write(json!([id]));
        scratch.coact("tasks --tasks tasks.json").is_refused_for(&["is not an id"]);
    }
}
