//! The files of a run, resuming it, and ending it early.

use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use axum::routing::get;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, pages, reply, task};

#[test]
fn the_tables_count_by_site_and_tier_under_both_tier_rules() {
    let site = Server::start(pages(&[("/", "Home")]));
    let tasks =
        [(1, "easy"), (2, "hard"), (3, "medium"), (4, "medium")].map(|(id, tier)| task(id, json!({ "tier": tier })));
    let scratch = Scratch::with_tasks(&site, tasks);
    let model = Model::answering(|request| match request.turn() {
        turn if turn.contains("job 4.") => {
            axum::response::IntoResponse::into_response(axum::http::StatusCode::BAD_REQUEST)
        }
        turn if turn.contains("job 2.") => reply("```stop [done]```"),
        _ => reply("```stop [=1+1]```"),
    });

    scratch.run(&format!("--agents react,coact {}", model.flags())).exits(3);

    let header = "task_id,site,tier,agent,trial,status,stop_reason,answer,steps,model_calls,prompt_tokens,completion_tokens,seconds,";
    assert!(scratch.read("out/episodes.csv").starts_with(header));
    assert_eq!(scratch.column("answer")[0], "'=1+1");
    assert_has(
        &scratch.read("out/summary.csv"),
        &["react,app,hard,1,1,1,0,0,100.00,20.65,100.00", "react,all,all,4,4,1,1,0,25.00,4.56,69.94"],
    );

    let fixed = scratch.read("out/summary.md");
    scratch.coact("report out --tiers outcome").exits(3);
    assert_eq!(
        scratch.column("tier").into_iter().step_by(2).collect::<Vec<_>>(),
        ["easy", "medium", "hard", "unclassified"]
    );
    scratch.coact("report out").exits(3);
    assert_eq!(scratch.read("out/summary.md"), fixed);
}

#[test]
fn a_resume_with_other_settings_and_a_newer_format_are_refused() {
    let (site, model) = (Server::start(pages(&[("/", "Home")])), Model::acting(&["stop [done]"]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    let arguments = format!("--agents react --base-url {}", model.url());
    scratch.run(&format!("{arguments} --model first")).exits(0);

    scratch.run(&format!("{arguments} --model first --jobs 3")).exits(0);
    scratch
        .run(&format!("{arguments} --model second --max-steps 9"))
        .is_refused_for(&["model (was \"first\"", "limits.max_steps (was 30, now 9)"]);
    scratch.write("tasks.json", task(1, json!({ "intent": "Another job." })).to_string());
    scratch.run(&format!("{arguments} --model first")).is_refused_for(&["other settings: tasks"]);
    scratch.write("out/run.json", r#"{"format_version": 2}"#);
    scratch.coact("report out").is_refused_for(&["format version 2", "upgrade"]);
}

/// The live processes whose environment names this folder.
#[cfg(target_os = "linux")]
fn processes_under(folder: &str) -> Vec<String> {
    let mentions = |path: std::path::PathBuf| {
        std::fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(folder))
    };
    let entries = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let ours = entries.filter(|process| mentions(process.join("environ")) || mentions(process.join("cmdline")));
    ours.filter_map(|process| std::fs::read_to_string(process.join("comm")).ok()).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_process_behind_and_loses_no_finished_episode() {
    for (signal, code) in [(Signal::SIGINT, Some(130)), (Signal::SIGTERM, Some(130)), (Signal::SIGKILL, None)] {
        let (reached, second_episode) = mpsc::channel();
        // It hangs for as long as the test listens.
        let hang = async move || {
            if reached.send(()).is_ok() {
                std::future::pending::<()>().await;
            }
        };
        let site = Server::start(
            pages(&[("/", "Home"), ("/second", "<script>fetch('/hang')</script>")]).route("/hang", get(hang)),
        );
        let model = Model::acting(&["stop [done]", "stop [done]"]);
        let scratch =
            Scratch::with_tasks(&site, [task(1, json!({})), task(2, json!({ "start_url": "__APP__/second" }))]);
        let temporary = tempfile::tempdir().unwrap();
        let marker = temporary.path().to_str().unwrap();
        let arguments = format!("--agents react {}", model.flags());
        let mut command = scratch.command(&format!("run --tasks tasks.json --out out {arguments}"));
        let mut coact: Child =
            command.env("TMPDIR", marker).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();

        second_episode.recv_timeout(Duration::from_secs(120)).unwrap();
        assert!(processes_under(marker).iter().any(|name| name.starts_with("chromedriver")));
        kill(Pid::from_raw(coact.id().cast_signed()), signal).unwrap();

        assert_eq!(coact.wait().unwrap().code(), code);
        let is_clean = || processes_under(marker).is_empty() && temporary.path().read_dir().unwrap().next().is_none();
        let mut waits = (0..300).inspect(|_| std::thread::sleep(Duration::from_millis(50)));
        assert!(waits.any(|_| is_clean()), "{signal} left {:?}", processes_under(marker));
        drop(second_episode);
        scratch.run(&arguments).exits(0);
        assert_eq!((scratch.column("status"), model.requests().len()), (vec!["success".to_owned(); 2], 2));
    }
}
