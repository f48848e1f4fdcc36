//! `coact import`, on results of our own writing in the layouts of other harnesses.

use serde_json::{Value, json};

use crate::support::{Outcome, Scratch, Server, assert_has, pages, task};

/// Tasks 1 to 4 expect "done", task 5 an address, and task 6 needs the judge.
fn scratch() -> Scratch {
    let at = json!({ "eval": { "eval_types": ["url_match"], "reference_url": "__APP__/f/art" } });
    let judged =
        json!({ "eval": { "eval_types": ["string_match"], "reference_answers": { "fuzzy_match": ["soon"] } } });
    let tasks: Vec<Value> = (1..=4).map(|id| task(id, json!({}))).chain([task(5, at), task(6, judged)]).collect();
    let scratch = Scratch::new();
    scratch.write("tasks.json", json!(tasks).to_string());
    scratch
}

fn import(scratch: &Scratch, arguments: &str) -> Outcome {
    _ = std::fs::remove_dir_all(scratch.path("out"));
    scratch.coact(&format!("import --tasks tasks.json --agent theirs --out out {arguments}"))
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_run() {
    let scratch = scratch();
    let files: [(&str, &[u8]); 6] = [
        ("plain.csv", b"task_id,score\n1,1\n2,0\n3,0.5\n"),
        ("excel.csv", b"\xef\xbb\xbfOur run;\r\n\r\nTask ID;Success;Note\r\n1.0;TRUE;caf\xe9\r\n;;\r\n2; fail\r\n3;0,5\r\n"),
        ("tabs.txt", b"task\tresult\nconfig_files/3.json\t50%\ntask_1\tPASS\ntask\tresult\ntask_2\tno"),
        ("frame.csv", b",env.task_name,cum_reward\n0,webarena.1,1.0\n1,webarena.2,0.0\n2,webarena.3,0.5\n"),
        ("lines.jsonl", b"{\"task_id\": 1, \"score\": true}\n\n{\"Task_ID\": \"2\", \"score\": 0}\n{\"task_id\": 3, \"score\": \"0.5\"}"),
        ("array.json", br#"[{"id": 1, "reward": 1.0}, {"id": 2, "reward": 0}, {"id": 3, "reward": 0.5}]"#),
    ];
    for (name, contents) in files {
        scratch.write(name, contents);
        import(&scratch, &format!("{name} --task-ids 1-3")).exits(0);
        let reasons =
            ["a pass", "a failure", "partial credit of 0.50"].map(|what| format!("the source records {what}"));
        assert_eq!(scratch.column("reason"), reasons, "{name}");
        assert_eq!(scratch.column("status"), ["success", "failure", "failure"], "{name}");
    }
}

#[test]
fn partial_credit_and_missing_doubled_and_unknown_tasks_are_named() {
    let scratch = scratch();
    scratch.write("r.csv", "task_id,score\n1,1\n1,error\n2,0.5\n3,\n5,0\n6,1\n99,1\nTotal,3.5\n");

    let named = [
        "33.3 (2/6, 2 errors)",
        "count once: 1 (1)",
        r#"no such task: 2 ("99" (line 8), "Total" (line 9))"#,
        "Missing from the source, and counted as errors: 2 of 6 episodes (tasks: 3, 4)",
        "which is no pass: 1 of 6 episodes (tasks: 2). With that credit, the source's mean score is 41.7%",
    ];
    assert_has(&import(&scratch, "r.csv").exits(0).stdout, &named);
    assert_has(&scratch.coact("report out").exits(3).stdout, &named);
    assert_has(
        &import(&scratch, "r.csv --skip-missing").exits(0).stdout,
        &["50.0 (2/4)", "lacks these tasks: 2 (3, 4)"],
    );
}

#[test]
fn doubled_results_that_differ_need_a_choice_unless_they_are_trials() {
    let scratch = scratch();
    scratch.write("r.csv", "task_id,score\n1,0\n1,1\n");
    scratch.write("trials.csv", "agent,task_id,trial,score\nTheirs,1,10,1\ntheirs,1,9,0\nother,1,9,1\n");

    import(&scratch, "r.csv").is_refused_for(&["1 (line 2 and line 3)", "--doubled"]);
    let choices: [(_, &[&str]); 4] = [
        ("r.csv --doubled first", &["failure"]),
        ("r.csv --doubled last", &["success"]),
        ("r.csv --doubled trials", &["failure", "success"]),
        ("trials.csv", &["failure", "success"]),
    ];
    for (arguments, statuses) in choices {
        import(&scratch, &format!("{arguments} --task-ids 1")).exits(0);
        assert_eq!(scratch.column("status"), statuses, "{arguments}");
    }
    scratch.coact("import trials.csv --tasks tasks.json --agent x --out x").is_refused_for(&["one of other, theirs"]);
}

#[test]
fn a_table_that_could_be_misread_is_refused_and_nothing_is_written() {
    let scratch = scratch();
    let cases: [(&str, &[u8], &[&str]); 9] = [
        ("a.csv", b"task_id,score\r\n1,1\r\n\r\n2,100\r\n", &["line 4", "\"100\" is no score"]),
        ("b.csv", b"task_id,answer\n1,\"done\n2,done\n", &["line 2", "never closed"]),
        ("c.csv", b"task_id,answer\n1,done, I think\n", &["line 2", "more cells"]),
        ("d.csv", b"task_id,answer\n1,caf\xe9\n", &["line 2", "UTF-8"]),
        ("e.csv", b"task_id,mark\n1,1\n", &["no column `score`", "\"mark\"", "--score-column"]),
        ("f.csv", b"task_id,score,Score\n1,1,0\n", &["two columns"]),
        ("g.csv", b"task_id,score\n77,1\n", &["no result for any", "\"77\"", "--tasks"]),
        ("h.jsonl", b"{\"task_id\": 1, \"score\": 1}\n[7]\n", &["line 2", "not a JSON object"]),
        ("i.csv", b"\n", &["empty"]),
    ];
    for (name, contents, words) in cases {
        scratch.write(name, contents);
        import(&scratch, name).is_refused_for(&[&[name], words].concat());
        assert!(!scratch.path("out").exists(), "{name}");
    }
    assert_has(&import(&scratch, "e.csv --score-column Mark --task-ids 1").exits(0).stdout, &["100.0 (1/1)"]);
}

#[test]
fn answers_are_scored_again_and_the_sources_verdict_still_counts() {
    let scratch = scratch().env("APP", "http://forge.test");
    let rows = "task_id,score,answer,final_url\n1,1,done,\n2,1,undone,\n3,0,done\\n,\n4,1,,\n\
                5,1,,http://forge.test/f/artist\n6,1,In a week,\n";
    scratch.write("r.csv", rows);

    let listed = [
        "83.3 (5/6)",
        "Scoring: the source's own.",
        "4 episodes, and the reference rules agree with the source on 3",
        "reference rules overturn the source's verdict: 1 of 6 episodes (tasks: 2)",
        "strict rules overturn the source's verdict: 3 of 6 episodes (tasks: 2, 3, 5)",
    ];
    assert_has(&import(&scratch, "r.csv").exits(0).stdout, &listed);
    assert_eq!(scratch.column("reference"), ["1", "0", "0", "", "1", ""]);
    assert_has(&scratch.read("out/summary.md"), &["Where the source and the scoring rules disagree", "undone"]);
    assert_has(&scratch.coact("report out --scoring strict").exits(0).stdout, &["66.7 (4/6)", "strict for 4 episodes"]);
    assert_eq!(scratch.coact("score out").exits(0).json_lines()[1]["score"], 0);

    let rows =
        [r#""answer": "done""#, r#""answer": 12.50"#, r#""answer": null"#, r#""answer": "Done""#, r#""answer": "x""#];
    scratch.write(
        "r.jsonl",
        String::from_iter(rows.iter().zip(1..).map(|(row, id)| format!("{{\"id\": {id}, {row}}}\n"))),
    );
    assert_has(&import(&scratch, "r.jsonl --task-ids 1-5").exits(0).stdout, &["strict, from the source's answers"]);
    assert_eq!(scratch.column("status"), ["success", "failure", "failure", "success", "unscored"]);
    assert_eq!(scratch.column("answer")[1], "12.50");
}

/// The lines of `test` in web-arena-x/webarena's run.py, and the page of its browser_env/helper_functions.py.
#[test]
fn the_reference_harnesss_folder_is_read_with_the_logs_that_it_lists() {
    let scratch = scratch();
    let log = |minute: u32, lines: &[&str]| {
        String::from_iter(
            lines.iter().zip(10..).map(|(line, at)| format!("2024-03-01 09:{minute}:{at},250 - INFO - {line}\n")),
        )
    };
    let first = [
        "[Config file]: /tmp/a1/1.json",
        "[Intent]: Do job 1.",
        "[Result] (PASS) /tmp/a1/1.json",
        "[Unhandled Error] Error('closed')]",
        "[Config file]: config_files/2.json",
        "[Unhandled Error] TimeoutError()]",
        "[Config file]: config_files/3.json",
        "[Intent]: Do another job.",
        "[OpenAI Error] RateLimitError()",
    ];
    scratch.write("log_files/log_b.log", log(10, &first));
    scratch.write(
        "log_files/log_a.log",
        log(20, &["[Config file]: config_files/2.json", "[Result] (FAIL) config_files/2.json"]),
    );
    scratch.write(
        "log_files/other_run.log",
        log(30, &["[Config file]: config_files/4.json", "[Result] (PASS) config_files/4.json"]),
    );
    scratch.write("cache/results/log_files.txt", "log_files/log_a.log\nlog_files/log_b.log\n");
    let action =
        |text| format!("<div class='parsed_action' style='background-color:yellow'><pre>{text}</pre></div></div>\n");
    scratch.write("cache/results/render_1.html", action("click [7] where [7] is link") + &action("stop [done]"));
    scratch.write("cache/results/render_2.html", action("stop [a <b> &amp; [c]\nd]"));

    let outcome = import(&scratch, "cache/results --task-ids 1-4").exits(0);

    assert_eq!(scratch.column("status"), ["success", "failure", "error", "error"]);
    assert_eq!(scratch.column("answer"), ["done", "a <b> &amp; [c]\nd", "", ""]);
    assert_eq!(scratch.column("seconds"), ["2.0", "1.0", "", ""]);
    assert_eq!(scratch.column("reason")[2], "in the source: RateLimitError()");
    assert_has(&outcome.stdout, &["the last result counts: 1 (2)", "edition of the tasks: 1 (3)"]);
    std::fs::remove_file(scratch.path("log_files/log_a.log")).unwrap();
    import(&scratch, "cache/results").is_refused_for(&["log_files/log_a.log", "copy that log"]);
}

/// The names and fields of `ExpArgs` in ServiceNow/AgentLab's src/agentlab/experiments/loop.py.
#[test]
fn a_study_is_read_without_its_pickles() {
    let scratch = scratch();
    let folder = |prefix: &str, id: u32| format!("study/{prefix}2025-01-09_10-20-52_Agent-gpt-4.1_on_webarena.{id}_27");
    let summary = |folder: String, reward: f64, fields: Value| {
        let mut summary = json!({ "n_steps": 2, "cum_reward": reward, "err_msg": null, "terminated": true });
        summary.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        scratch.write(&format!("{folder}/summary_info.json"), summary.to_string());
    };
    summary(folder("", 1), 1.0, json!({ "stats.cum_input_tokens": 900, "stats.cum_output_tokens": 40 }));
    summary(folder("_", 1), 0.0, json!({}));
    summary(folder("", 2), 0.0, json!({ "err_msg": "Target crashed" }));
    summary(folder("", 3), 0.0, json!({ "terminated": false, "truncated": false }));
    scratch.write(&format!("{}/exp_args.pkl", folder("", 4)), b"\x80\x04");
    summary("study/task_5".to_owned(), 1.0, json!({}));
    for (step, path) in [(0, "/"), (2, "/f/artist")] {
        let urls = ["about:blank".to_owned(), format!("http://10.0.0.7:81{path}")];
        let seen = json!({ "chat_messages": [{ "role": "user" }], "open_pages_urls": urls, "active_page_index": [1] });
        scratch.write(&format!("study/task_5/steps_info_{step}.json"), json!({ "obs": seen }).to_string());
    }

    import(&scratch, "study --task-ids 1-5").exits(0);

    assert_eq!(scratch.column("status"), ["success", "error", "error", "error", "success"]);
    assert_eq!(scratch.column("prompt_tokens"), ["900", "", "", "", ""]);
    assert_eq!([&scratch.column("reference")[4], &scratch.column("strict")[4]], ["1", "0"]);
    assert_has(&scratch.column("reason").join("\n"), &["Target crashed", "did not end", "missing or damaged"]);
}

#[test]
fn an_import_is_marked_shows_no_unknown_figure_and_compares_with_a_run_that_was_played() {
    let site = Server::start(pages(&[("/", "Home")]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({})), task(2, json!({}))]);
    scratch.write("r.csv", "task_id,score\n1,1\n2,0\n");
    import(&scratch, "r.csv").exits(0);

    for file in ["summary.md", "report.html", "charts/success-by-agent.svg"] {
        assert_has(&scratch.read(&format!("out/{file}")), &["imported from r.csv"]);
    }
    let mut filled: Vec<String> =
        scratch.episodes().remove(0).into_iter().filter(|(_, cell)| !cell.is_empty()).map(|(name, _)| name).collect();
    filled.sort();
    assert_eq!(filled, ["agent", "reason", "site", "status", "stop_reason", "task_id", "tier", "trial"]);
    assert_has(&scratch.coact("report out --format csv").exits(0).stdout, &["completion tokens\ntheirs,,,,\n"]);
    assert_has(&scratch.read("out/trajectories/1.js"), &[r#""steps":null"#, r#""seconds":null"#]);
    assert!(!scratch.read("out/junit.xml").contains("time="));
    assert!(!scratch.path("out/charts/success-against-cost.svg").exists());

    let before = scratch.everything_in("out");
    scratch.run("--agents noop").is_refused_for(&["imported results", "cannot resume"]);
    scratch.coact("run --replay out --out again").is_refused_for(&["cannot replay"]);
    scratch.coact("import r.csv --tasks tasks.json --agent x --out out").is_refused_for(&["already holds a run"]);
    scratch.coact("import r.csv --tasks tasks.json --agent x --out .").is_refused_for(&["already holds files"]);
    assert_eq!(scratch.everything_in("out"), before);

    scratch.coact("run --tasks tasks.json --agents noop --out played").exits(0);
    let compared = scratch.coact("compare out played --max-drop 10").exits(1).stdout;
    assert_has(&compared, &["theirs → noop", "-50.0", "out is imported from r.csv"]);
    assert!(!compared.contains("Changed:"), "{compared}");
}

#[test]
fn a_figure_that_can_be_read_in_two_ways_is_named_and_left_unknown() {
    let scratch = Scratch::new();
    scratch.write("tasks.json", json!([1, 2, 3].map(|id| task(id, json!({})))).to_string());
    scratch.write("results.csv", "task_id;score;steps\n1;1;1,200\n2;1;2.000\n3;1;7.0\n");

    let imported = scratch.coact("import results.csv --tasks tasks.json --agent theirs --out out").exits(0);

    assert_has(&imported.stdout, &[r#"2 ("1,200" (line 2), "2.000" (line 3))"#]);
    assert_eq!(scratch.column("steps"), ["", "", "7"]);
}
