//! The files of a run, and resuming it.

use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, jobs, pages, reply, task};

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
        &["react,app,hard,1,1,1,0,0,100.00,20.65,100.00", "react,all,all,4,4,1,1,0,25.00,1.32,78.06"],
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
fn a_run_overwrites_no_file_of_the_users() {
    let (_site, scratch) = jobs(3);
    let own = scratch.read("tasks.json");
    scratch.write("site/report.html", "Mine");

    scratch.coact("run --tasks tasks.json --agents noop --task-ids 1 --out .").is_refused_for(&["tasks.json", "--out"]);
    scratch.coact("run --tasks tasks.json --agents noop --out site").is_refused_for(&["site/report.html"]);
    scratch.coact("check --tasks tasks.json --out .").is_refused_for(&["tasks.json"]);
    scratch.coact("env --tasks tasks.json --out .").is_refused_for(&["tasks.json"]);

    assert_eq!([scratch.read("tasks.json"), scratch.read("site/report.html")], [own, "Mine".to_owned()]);
}

#[test]
fn a_resume_with_other_settings_and_a_newer_format_are_refused() {
    let (site, model) = (Server::start(pages(&[("/", "Home")])), Model::acting(&["stop [done]"]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    scratch.write("coact.toml", "[agents.mine]\nkind = 'react'\nprompts = { react = 'react.txt' }");
    scratch.write("react.txt", "Be thorough.");
    let arguments = format!("coact.toml --agents mine --base-url {}", model.url());
    scratch.run(&format!("{arguments} --model first")).exits(0);

    scratch.run(&format!("{arguments} --model first --jobs 3")).exits(0);
    scratch
        .run(&format!("{arguments} --model second --max-steps 9"))
        .is_refused_for(&["model.name (was \"first\"", "limits.max_steps (was 30, now 9)"]);
    scratch.run(&format!("{arguments} --model first --observation page")).is_refused_for(&["browser.observation"]);
    scratch.write("react.txt", "Be brief.");
    scratch.run(&format!("{arguments} --model first")).is_refused_for(&["agents.mine.prompts.react"]);
    scratch.write("react.txt", "Be thorough.");
    scratch.write("tasks.json", task(1, json!({ "intent": "Another job." })).to_string());
    scratch.run(&format!("{arguments} --model first")).is_refused_for(&["other settings: tasks"]);
    scratch.write("out/run.json", r#"{"format_version": 4}"#);
    scratch.coact("report out").is_refused_for(&["format version 4", "upgrade"]);
}
