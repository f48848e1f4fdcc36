//! What decides a run's results, and that a resume, a replay, a merge and a gate each hold to it.

use std::mem::discriminant;

use serde_json::{Value, json};

use crate::support::{Model, assert_has, jobs, reply, task};

/// Answers the task's question in every role.
fn answering(answer: &'static str) -> Model {
    Model::answering(move |request| {
        reply(match request.turn() {
            turn if turn.contains("<answer>") => "correct".to_owned(),
            turn if turn.contains("Write the plan") => {
                r#"{"phases": [{"subtask": "a", "expected_state": "b"}]}"#.into()
            }
            turn if turn.contains("give a verdict") => r#"{"report": "Seen", "verdict": "move"}"#.to_owned(),
            turn if turn.contains("Collate") => json!({ "answer": answer }).to_string(),
            _ => format!("```stop [{answer}]```"),
        })
    })
}

/// The JSON pointer of each value that holds no other.
fn leaves(value: &Value, pointer: String) -> Vec<String> {
    match value.as_object().filter(|fields| !fields.is_empty()) {
        Some(fields) => fields.iter().flat_map(|(key, field)| leaves(field, format!("{pointer}/{key}"))).collect(),
        None => vec![pointer],
    }
}

/// Other values that a field may take, of which at least one is of its type. Each try is a run, so the likely go first.
fn others(value: &Value) -> Vec<Value> {
    let words = ["absent", "agent", "page", "full", "json", "mcp", "responses"].map(Value::from);
    let shaped = [
        json!({ "replies_of": "a" }),
        json!({ "version": 1, "sha256": "a" }),
        json!({ "react": {} }),
        json!({ "react": "a" }),
    ];
    let number = json!(value.as_u64().unwrap_or(7) + 1);
    let plain = [number, json!("2/2"), json!(value != true), json!(["top_p"]), json!({ "a": "b" })];
    let mut others = Vec::from_iter(plain.into_iter().chain(words).chain(shaped).filter(|other| other != value));
    others.sort_by_key(|other| discriminant(other) != discriminant(value));
    others
}

#[test]
fn a_resume_refuses_a_change_of_each_field_of_the_experiment() {
    // What `run.json` holds besides. A new field is tested unless it is added here.
    let others_of_the_file = "format_version coact_version browser_version started seed merged_shards scoring tiers published warnings config tasks";
    let ((_site, scratch), model) = (jobs(1), answering("done"));
    let judged = json!({ "eval_types": ["string_match"], "reference_answers": { "fuzzy_match": ["done"] } });
    scratch.write("tasks.json", task(1, json!({ "eval": judged, "setup_command": ["sh", "prepare.sh"] })).to_string());
    scratch.write("prepare.sh", "");
    scratch.write("agent.sh", r#"echo '{"action": "stop [done]"}'"#);
    let agents = "[agents.pair]\nkind = 'coact'\nmodels.planner.top_p = 0.5\n[agents.own]\ncommand = 'sh agent.sh'";
    scratch.write("coact.toml", format!("[sites.app]\nreset_url = '/'\n{agents}"));
    let resume = || scratch.run(&format!("coact.toml --agents react,pair,own --shard 1/1 {}", model.flags()));
    resume().exits(0);

    for (file, prefix) in [("out/run.json", ""), ("out/prompts.json", "prompts.")] {
        let stored = scratch.json(file);
        let mut fields = leaves(&stored, String::new());
        fields.retain(|field| !others_of_the_file.split(' ').any(|other| field.split('/').nth(1) == Some(other)));
        assert!(fields.len() > 30, "{fields:?}");
        for field in fields {
            let name = format!("{prefix}{}", field[1..].trim_end_matches("_sha256").replace('/', "."));
            let attempt = |other: Value| {
                let mut changed = stored.clone();
                match field.strip_suffix("/kind") {
                    Some(spec) => *changed.pointer_mut(spec).unwrap() = json!({ "kind": "noop" }),
                    None => *changed.pointer_mut(&field).unwrap() = other,
                }
                scratch.write(file, changed.to_string());
                Some(resume().exits(2).stderr).filter(|refusal| !refusal.contains("is not as coact writes it"))
            };
            let candidates = if prefix.is_empty() { others(stored.pointer(&field).unwrap()) } else { vec![json!("a")] };
            let refusal =
                candidates.into_iter().find_map(attempt).unwrap_or_else(|| panic!("no other value fits {field}"));
            assert_has(&refusal, &["holds a run with other settings", &name]);
        }
        scratch.write(file, stored.to_string());
    }
    resume().exits(0);
}

#[test]
fn another_edition_of_an_agent_is_named_by_compare_and_neither_resumed_nor_given_its_replies() {
    let ((_site, scratch), model) = (jobs(1), answering("done"));
    let run = |out: &str| {
        scratch.coact(&format!("run --tasks tasks.json --agents react,coact --out {out} {}", model.flags()))
    };
    run("out").exits(0);
    run("new").exits(0);
    assert!(!scratch.coact("compare out new").exits(0).stdout.contains("edition"));

    scratch.edit("out/run.json", |run| run["agents"]["coact"]["edition"] = json!(1));

    assert_has(&scratch.coact("compare out new").exits(0).stdout, &["coact played in edition 1 in out"]);
    run("out").is_refused_for(&["agents.coact.edition (was 1, now "]);
    for agents in ["", "--agents coact-fs"] {
        scratch
            .coact(&format!("run --replay out {agents} --out again"))
            .is_refused_for(&["edition 1", "--replay-actions"]);
    }
    assert!(!scratch.path("again").exists());
    scratch.coact("run --replay out --agents react --out again").exits(0);
    assert_has(&scratch.coact("run --replay-actions out --out third").exits(0).stderr, &["2 of 2 episodes ended as"]);
}

#[test]
fn two_endpoints_with_one_model_name_are_each_asked_and_may_move_to_other_ports() {
    let (_site, scratch) = jobs(1);
    let run = |servers: [&Model; 2], more: &str| {
        let [first, second] = servers.map(Model::url);
        scratch.write("coact.toml", format!("[agents.other]\nkind = 'react'\nmodels.react.base_url = '{second}'"));
        scratch.run(&format!("coact.toml --agents react,other --base-url {first} --model scripted {more}"))
    };
    let (right, wrong, moved, also_moved) = (answering("done"), answering("lost"), answering("a"), answering("b"));

    run([&right, &wrong], "").exits(0);

    assert_eq!(scratch.column("status"), ["success", "failure"]);
    assert_eq!([&right, &wrong].map(|server| server.requests().len()), [1, 1]);
    std::fs::remove_dir_all(scratch.path("out/episodes")).unwrap();
    run([&moved, &also_moved], "").exits(0);
    assert_eq!(scratch.column("answer"), ["done", "lost"]);
    run([&moved, &moved], "").is_refused_for(&["agents.other.models.react.endpoint"]);
    assert_has(&scratch.coact("run --replay out --out again").exits(0).stderr, &["2 of 2 episodes ended as in"]);
}

#[test]
fn a_resume_names_the_edited_file_of_a_program_and_minds_no_other() {
    let (_site, scratch) = jobs(1);
    let files = [
        ("bot/main.py", "import json\nfrom parts.reply import ACTION\nprint(json.dumps({'action': ACTION}))\n"),
        ("bot/parts/reply.py", "ACTION = 'stop [done]'\n"),
        ("prompt.txt", "Be brief.\n"),
    ];
    files.iter().for_each(|(name, text)| scratch.write(name, text));
    scratch.write("log.txt", "");
    scratch.write("coact.toml", "[agents.own]\ncommand = 'date >> log.txt; python3 bot/main.py --prompt=prompt.txt'");
    let resume = || scratch.run("coact.toml --agents own");
    resume().exits(0);

    for (name, text) in files {
        scratch.write(name, format!("{text}\n"));
        resume().is_refused_for(&[&format!("other settings: agents.own.files.{name}\n")]);
        scratch.write(name, text);
    }
    scratch.write("bot/unused.py", "");
    resume().exits(0);
    assert_eq!(scratch.column("status"), ["success"]);
}

#[test]
fn a_program_with_no_script_is_its_own_file_and_a_list_of_files_replaces_the_search() {
    let (_site, scratch) = jobs(1);
    let program = r#"echo '{"action": "stop [done]"}'"#;
    scratch.write_script("agent", program);
    scratch.write("weights/1.bin", "a");
    scratch.write(
        "coact.toml",
        "[agents.plain]\ncommand = './agent'\n[agents.listed]\ncommand = './agent'\nfiles = ['weights']",
    );
    scratch.run("coact.toml --agents plain,listed").exits(0);

    scratch.write_script("agent", &format!("{program} "));
    scratch.write("weights/1.bin", "b");

    let expected = "other settings: agents.listed.files.weights/1.bin, agents.plain.files.agent\n";
    scratch.run("coact.toml --agents plain,listed").is_refused_for(&[expected]);
}

#[test]
fn a_recording_decides_over_a_config_file_and_a_flag_over_both() {
    let ((_site, scratch), model) = (jobs(6), answering("done"));
    let config = |more: &str| format!("[tasks]\nsource = 'tasks.json'\n[model]\n{more}");
    scratch.write("coact.toml", config("temperature = 0.3\nextra = { seed = 1 }"));
    scratch.coact(&format!("run coact.toml --agents react --task-ids 4 --out out {}", model.flags())).exits(0);
    scratch.write(
        "coact.toml",
        config("top_p = 0.5\nextra = { top_k = 2 }\n[run]\ntrials = 2\n[browser]\nobservation = 'webarena'"),
    );

    let replayed = scratch.coact("run coact.toml --replay out --out again").exits(0);

    assert_has(&replayed.stderr, &["1 of 1 episodes ended as in the recording"]);
    let by_flag = scratch.coact("run coact.toml --replay out --observation webarena --out third").exits(3);
    assert_has(&by_flag.stderr, &["the prompt first differs at step 1", "--replay-actions"]);
}

#[test]
fn a_gate_takes_another_agent_and_refuses_other_conditions_by_name() {
    let ((_site, scratch), model) = (jobs(1), answering("done"));
    scratch.coact("run --tasks tasks.json --agents noop --out base").exits(0);
    let gate = |more: &str| scratch.run(&format!("--agents react --against base {} {more}", model.flags()));

    gate("--reset agent").is_refused_for(&["other settings than base:noop", r#"reset (was "episode", now "agent")"#]);
    gate("--max-steps 9 --dry-run").is_refused_for(&["limits.max_steps (was 30, now 9)"]);

    assert!(!scratch.path("out").exists());
    assert_has(
        &gate("--max-exchanges 1").exits(0).stderr,
        &["changed from the baseline: limits.max_exchanges (was 3, now 1), model"],
    );
}

#[test]
fn a_slot_in_a_prompt_is_filled_or_refused_with_the_list_of_slots() {
    let ((_site, scratch), model) = (jobs(1), answering("done"));
    scratch.write("coact.toml", "[agents.mine]\nkind = 'react'\nprompts.react = 'mine.txt'");
    let run = |prompt: &str| {
        scratch.write("mine.txt", prompt);
        scratch.run(&format!("coact.toml --agents mine {}", model.flags()))
    };

    run("On {{site}}.").is_refused_for(&["mine.txt", "no slot {{site}}", "{{objective}}, {{sites}}, {{actions}}"]);
    run("Say\n{{\"a\": 1}}").is_refused_for(&["mine.txt", "line 2", "{% raw %}"]);
    run("Aim: {{ objective }} {% raw %}{{site}}{% endraw %}").exits(0);

    assert!(model.requests()[0].system().starts_with("Aim: Do job 1. {{site}}\n\nActions:"));
}

#[test]
fn a_built_in_name_is_only_a_preset() {
    let ((_site, scratch), model) = (jobs(1), answering("done"));
    let own =
        "[agents.long]\nkind = 'coact'\nas_published = true\nforced_stop = true\n[agents.my-paper]\nkind = 'coact'";
    scratch.write("coact.toml", own);

    scratch.run(&format!("coact.toml --agents coact-fs-paper,long,coact,my-paper {}", model.flags())).exits(0);

    let agents = &scratch.json("out/run.json")["agents"];
    assert_eq!([&agents["long"], &agents["my-paper"]], [&agents["coact-fs-paper"], &agents["coact"]]);
    assert_ne!(agents["long"], agents["coact"]);
}

#[test]
fn a_replay_of_a_program_asks_for_its_config_and_never_runs_what_the_recording_names() {
    let (_site, scratch) = jobs(1);
    scratch.write("coact.toml", r#"agents.own.command = ['echo', '{"action": "stop [done]"}']"#);
    scratch.run("coact.toml --agents own").exits(0);
    scratch.edit("out/run.json", |run| run["config"]["browser"]["binary"] = json!("./planted"));

    scratch.coact("run --replay out --out again").is_refused_for(&[
        "own had a program",
        "[agents.own]",
        "--replay-actions",
    ]);

    scratch.coact("run coact.toml --replay out --out again").exits(0);
}
