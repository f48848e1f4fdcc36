//! `--shard`, and merging the shards' folders.

use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, pages, reply, task};

fn ids(scratch: &Scratch, arguments: &str) -> Vec<u64> {
    let listed = scratch.coact(&format!("tasks --json {arguments}")).exits(0).json_lines();
    listed.iter().map(|task| task["task_id"].as_u64().unwrap()).collect()
}

#[test]
fn shards_hold_every_task_once_and_an_equal_share_of_each_site() {
    let scratch = Scratch::new();
    let shards = [1, 2, 3].map(|index| ids(&scratch, &format!("--sample 4 --shard {index}/3")));
    assert_eq!(shards.each_ref().map(Vec::len), [7, 7, 6]);
    let mut all = shards.concat();
    all.sort_unstable();
    assert_eq!(all, ids(&scratch, "--sample 4"));
    for site in ["shopping", "reddit", "map"] {
        let of_site = ids(&scratch, &format!("--sample 4 --sites {site}"));
        assert!(shards.iter().all(|shard| shard.iter().any(|id| of_site.contains(id))), "{site}");
    }

    for shard in ["0/3", "4/3", "1/0", "2"] {
        scratch.coact(&format!("tasks --shard {shard}")).is_refused_for(&["from 1 to N"]);
    }
    scratch.coact("run --sample 1 --shard 1/6").is_refused_for(&["5 tasks cannot fill 6 shards"]);
}

#[test]
fn shards_are_warned_of_a_real_site_that_one_of_them_changes() {
    let site = Server::start(pages(&[("/", "Home")]));
    let warns = |writes: bool, arguments: &str| {
        let scratch = Scratch::with_tasks(&site, [task(1, json!({})), task(2, json!({ "writes": writes }))]);
        scratch.write("here.toml", "[sites.app]\nreset_url = '/'");
        scratch.write("afar.toml", "[sites.app]\nreset_url = '/'");
        let scratch = if arguments.starts_with("afar") { scratch.env("APP", "http://app.example") } else { scratch };
        let planned = scratch.coact(&format!("run --agents noop --dry-run {arguments}")).exits(0);
        planned.stderr.contains("several shards use")
    };
    assert!(warns(true, "--tasks tasks.json --shard 1/2"), "it only reads, but the other shard writes");
    assert!(warns(true, "afar.toml --tasks tasks.json --shard 1/2"));
    assert!(!warns(true, "here.toml --tasks tasks.json --shard 1/2"), "each claims it and resets it");
    assert!(!warns(true, "--tasks tasks.json --shard 1/1"));
    assert!(!warns(false, "--tasks tasks.json --shard 1/2"));
    assert!(!warns(true, "--tasks practice --shard 1/2"));
}

#[test]
fn seven_tasks_in_three_shards_merge_into_what_one_run_gives() {
    let site = Server::start(pages(&[("/", "Home")]));
    // Only the second shard needs the judge.
    let judged =
        json!({ "eval": { "eval_types": ["string_match"], "reference_answers": { "fuzzy_match": ["done"] } } });
    let tasks = (1..=7).map(|id| task(id, if id == 5 { judged.clone() } else { json!({}) }));
    let scratch = Scratch::with_tasks(&site, tasks.collect::<Vec<_>>());
    let model = Model::answering(|request| match request.turn() {
        turn if turn.contains("job 3.") => reply("```stop [no]```"),
        _ => reply("Correct. ```stop [done]```"),
    });
    let run = |arguments: &str| {
        scratch.coact(&format!("run --tasks tasks.json --agents react,noop {} {arguments}", model.flags()))
    };
    let one_run = run("--out whole").exits(0).stdout;
    for index in 1..=3 {
        assert_has(&run(&format!("--shard {index}/3 --out s{index}")).exits(0).stdout, &["This is shard"]);
        let config = json!({ "environments": { "__APP__": { "urls": [format!("http://copy{}", index / 2)] } } });
        scratch.write(&format!("s{index}/verified/config.json"), config.to_string());
        scratch.write(&format!("s{index}/verified/react-1/{index}/network.har"), "{}");
    }
    assert_eq!(scratch.json("s2/run.json")["task_ids"], json!([2, 5]));
    run("--shard 2/3 --out s1").is_refused_for(&[r#"shard.part (was "1/3", now "2/3")"#]);

    for (arguments, words) in [
        ("s1 s3 --out out", "shard 2/3 is missing"),
        ("s2 --out out", "2 shards are missing: 1/3, 3/3"),
        ("s1 s2 s3 ./s2 --out out", "shard 2/3 is given twice"),
        ("s1 s2 whole --out out", "whole is a whole run"),
        ("s1 s2 s3", "--out DIR"),
        ("s1 s2 s3 --out whole", "already holds another run"),
    ] {
        scratch.coact(&format!("report {arguments}")).is_refused_for(&[words]);
    }
    for (pointer, value, words) in [
        ("/reset", "agent", "reset"),
        ("/shard/selection_sha256", "0", "shard.selection"),
        ("/shard/part", "3/4", "number"),
    ] {
        let mut manifest = scratch.json("s3/run.json");
        *manifest.pointer_mut(pointer).unwrap() = json!(value);
        scratch.write("foreign/run.json", manifest.to_string());
        scratch.write("foreign/prompts.json", scratch.read("s3/prompts.json"));
        scratch.coact("report s1 s2 foreign --out out").is_refused_for(&[&format!("different runs: {words}")]);
    }
    assert!(!scratch.path("out").exists());

    scratch.coact("report s1 s2 s3 --out out").exits(0);
    assert_eq!(scratch.coact("report s3 s1 s2 --out out").exits(0).stdout, one_run);
    for name in ["summary.md", "summary.csv", "tasks.json"] {
        assert_eq!(scratch.read(&format!("out/{name}")), scratch.read(&format!("whole/{name}")), "{name}");
    }
    let replies = |run: &str| {
        let found = walkdir::WalkDir::new(scratch.path(run).join("replies")).min_depth(2).sort_by_file_name();
        Vec::from_iter(
            found.into_iter().flatten().map(|file| (file.file_name().to_owned(), std::fs::read(file.path()).unwrap())),
        )
    };
    assert!(replies("out").len() >= 7 && replies("out") == replies("whole"));
    assert_eq!(scratch.trace(7, "react")["objective"], "Do job 7.");
    assert_eq!(scratch.read("out/verified/react-1/3/network.har"), "{}");
    let addresses = &scratch.json("out/verified/config.json")["environments"]["__APP__"]["urls"];
    assert_eq!(*addresses, json!(["http://copy0", "http://copy1"]));
    scratch.coact("compare whole out --max-drop 0").exits(0);
    scratch.coact("compare whole s1").is_refused_for(&["only in whole: 2, 3, 5, 6", "merge the shards"]);
    assert_has(&run("--out out").exits(0).stderr, &["14 episodes, 14 already done"]);
}
