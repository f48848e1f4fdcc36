//! The evaluators under both rules, offline and in a run.

use serde_json::{Value, json};

use crate::support::{Model, Scratch, Server, assert_has, conformance_file, pages, reply, task};

fn answer_check(answers: Value) -> Value {
    json!({ "eval": { "eval_types": ["string_match"], "reference_answers": answers, "string_note": "It is sold out" } })
}

#[test]
#[ignore = "needs WebArena's data in COACT_CONFORMANCE_DIR"]
fn the_reference_rules_agree_with_every_recording_of_the_reference_harness() {
    let (tasks, rows) = (conformance_file("test.raw.json"), conformance_file("scoring.jsonl"));
    let recorded: Vec<Value> =
        std::fs::read_to_string(rows).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let unscored = |row: &Value| {
        format!("{}\n", json!({ "task_id": row["task_id"], "answer": row["answer"], "final_url": row["final_url"] }))
    };
    let scratch = Scratch::new();
    scratch.write("answers.jsonl", recorded.iter().map(unscored).collect::<String>());

    let scored = scratch
        .coact(&format!("score --scoring reference --tasks {} answers.jsonl", tasks.display()))
        .exits(0)
        .json_lines();

    assert_eq!(scored.len(), recorded.len());
    for (ours, theirs) in scored.iter().zip(&recorded) {
        assert_eq!(ours["score"], theirs["score"], "{ours}");
    }
}

#[test]
fn the_strict_rules_mend_the_known_mistakes() {
    let includes = |item: &str| answer_check(json!({ "must_include": [item] }));
    let is = |expected: &str| answer_check(json!({ "exact_match": expected }));
    let at = |url: &str| json!({ "eval": { "eval_types": ["url_match"], "reference_url": url } });
    // The check, the answer or final address, and the scores under the reference and strict rules.
    let cases = [
        (includes("45"), "there are 450", [1, 0]),
        (includes("45"), "it is 45.5", [1, 0]),
        (includes("45"), "45kg, or 30-45.", [1, 1]),
        (includes("1200"), "$1,200.00", [0, 1]),
        (includes("170"), "order #000000170", [1, 1]),
        (includes("-79.939"), "at -79.93914", [1, 1]),
        (includes("0"), "$0.00", [0, 1]),
        (includes("5"), "It is 5. Done", [0, 1]),
        (includes("0"), "You paid $0. Nothing was ordered", [1, 1]),
        (includes("3"), "See issue no3. Or #3. Done", [0, 1]),
        (includes("7"), "There are 7. 2 of them are new", [1, 1]),
        (includes("7"), "There are 7.\n\n- Two are new", [1, 1]),
        (includes("7"), "There are 7., I think", [0, 1]),
        (includes("7"), "Those are the 7's", [1, 1]),
        (includes("Yes"), "blue eyes", [1, 0]),
        (includes("Yes"), "Not since yesterday", [1, 0]),
        (includes("active"), "It is inactive", [1, 0]),
        (includes("Mira Kovalenk"), "Mira Kovalenko", [1, 1]),
        (includes("kettle"), "Two kettles", [1, 1]),
        (includes("@maple"), "@maplewood", [1, 0]),
        (includes("Torn"), "It says: TornToo small", [1, 1]),
        (includes("Elm Town"), r"12 High St\nElm Town", [1, 1]),
        (includes(r"C:\new"), r"It is in C:\new", [1, 1]),
        (is("Caf\u{e9} \"Sol\""), r#"Caf\u00e9 \"Sol\"\n"#, [0, 1]),
        (is("Elm Town"), "ElmTown", [0, 0]),
        (includes("/issues/18"), "see /issues/180", [1, 0]),
        (includes("4 |OR| four"), "four", [0, 1]),
        (is("12.5"), "$12.50", [0, 1]),
        (is("12.5"), "-12.5", [0, 0]),
        (is("100"), "1", [0, 0]),
        (is("ssh://git@metis.lti.cs.cmu.edu:2222/a.git"), "ssh://git@forge.test:2222/a.git", [0, 1]),
        (is("ssh://git@metis.lti.cs.cmu.edu:2222/a.git"), "ssh://git@metis.lti.cs.cmu.edu:2222/a.git", [1, 1]),
        (is("ssh://git@metis.lti.cs.cmu.edu:2222/a.git"), "ssh://git@other.test:2222/a.git", [0, 0]),
        (at("__APP__/f/art"), "http://forge.test/f/artificial", [1, 0]),
        (at("__APP__/f/art"), "http://forge.test/f/Art/7", [0, 1]),
        (at("__APP__/f/art"), "http://forge.test/f/art/7?sort=new", [1, 1]),
        (at("__APP__/a?x=1 |OR| __APP__/b?x=2"), "http://forge.test/a?x=2", [1, 0]),
        (at("__APP__/a?x=1 |OR| __APP__/a?y=2"), "http://forge.test/a?y=2", [0, 1]),
    ];
    let scratch = Scratch::new().env("APP", "http://forge.test");
    let numbered = || cases.iter().zip(0..);
    scratch.write(
        "tasks.json",
        json!(numbered().map(|((check, ..), id)| task(id, check.clone())).collect::<Vec<_>>()).to_string(),
    );
    let rows = numbered()
        .map(|((_, text, _), id)| format!("{}\r\n\r\n", json!({ "task_id": id, "answer": text, "final_url": text })));
    scratch.write("answers.jsonl", rows.collect::<String>());

    for (place, rules) in ["--scoring reference", ""].into_iter().enumerate() {
        let scored = scratch.coact(&format!("score --tasks tasks.json {rules} answers.jsonl")).exits(0).json_lines();
        let expected: Vec<_> = cases.iter().map(|(_, text, scores)| json!([rules, text, scores[place]])).collect();
        assert_eq!(scored.iter().map(|row| json!([rules, row["answer"], row["score"]])).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_row_that_needs_the_judge_gets_no_score_and_a_broken_one_is_refused() {
    let scratch = Scratch::new();
    scratch.write("tasks.json", task(1, answer_check(json!({ "fuzzy_match": "N/A" }))).to_string());
    scratch
        .write("answers.jsonl", "{\"task_id\": 1, \"answer\": \"n/a\"}\n{\"task_id\": 1, \"answer\": \"None left\"}");
    scratch.write("unknown.jsonl", "\n{\"task_id\": 2, \"answer\": \"x\"}");

    let scored = scratch.coact("score --tasks tasks.json answers.jsonl").exits(0).json_lines();

    assert_eq!([&scored[0]["score"], &scored[1]["score"]], [&json!(1), &Value::Null]);
    assert_has(scored[1]["reason"].as_str().unwrap(), &["judge"]);
    scratch.coact("score --tasks tasks.json unknown.jsonl").is_refused_for(&["entry 1", "no task 2"]);
}

#[test]
fn answers_are_read_as_an_export_writes_them_and_an_empty_file_is_refused() {
    let scratch = Scratch::new();
    scratch.write("tasks.json", task(1, json!({ "task_id": "1", "intent_template_id": 3.0 })).to_string());
    let rows = json!([{ "task_id": "1", "answer": "done" }, { "task_id": 1.0, "answer": "undone" }]);
    scratch.write("array.json", format!("{rows:#}"));
    scratch.write("fraction.json", r#"{"task_id": 1.5, "answer": "done"}"#);
    scratch.write("empty.json", "\n");

    let scored = scratch.coact("score --tasks tasks.json array.json").exits(0).json_lines();

    assert_eq!([&scored[0]["score"], &scored[1]["score"]], [1, 0]);
    scratch.coact("score --tasks tasks.json fraction.json").is_refused_for(&["`1.5` is not an id"]);
    scratch.coact("score --tasks tasks.json empty.json").is_refused_for(&["holds no answers"]);
}

#[test]
fn the_judge_is_a_model_of_its_own_and_an_unreadable_verdict_is_an_error() {
    let site = Server::start(pages(&[("/", "Home")]));
    let expecting = |id, expected: &str| task(id, answer_check(json!({ "fuzzy_match": [expected] })));
    let impossible = task(4, answer_check(json!({ "fuzzy_match": "N/A" })));
    let scratch =
        Scratch::with_tasks(&site, [expecting(1, "agree"), expecting(2, "hedge"), expecting(3, "mumble"), impossible]);
    let agent = Model::answering(|_| reply("```stop [Something]```"));
    let judge = Model::answering(|request| match request.turn() {
        turn if turn.contains(": agree") => reply("Correct."),
        turn if turn.contains(": hedge") => reply("That is not correct."),
        turn if turn.contains("It is sold out") => reply("same"),
        _ => reply(""),
    });
    scratch.write("coact.toml", format!("[judge]\nname = 'marker'\nbase_url = '{}'", judge.url()));

    let outcome = scratch.run(&format!("coact.toml --agents react,noop {}", agent.flags())).exits(3);

    assert_eq!(scratch.column("reference"), ["1", "0", "1", "0", "", "0", "1", "0"]);
    assert_eq!(scratch.column("strict"), ["1", "0", "0", "0", "", "0", "1", "0"]);
    assert_has(
        &outcome.stdout,
        &["Judge: marker", "50.0 (2/4, 1 error)", "by the reference rules", "75.0 (3/4, 1 error)"],
    );
    assert_has(&scratch.read("out/summary.md"), &["Where the scoring rules disagree", "That is not correct."]);
    assert_eq!(scratch.trace(2, "react")["capture"]["findings"]["0"], "That is not correct.");
    assert_eq!(judge.requests().len(), 3 + 2 * 3, "noop's empty answer never reaches it");
    assert_eq!(judge.requests()[0].body["temperature"], 0.0);
    assert_has(&scratch.coact("report out --scoring reference").exits(3).stdout, &["| react | 75.0 (3/4, 1 error)"]);
}

#[test]
fn runs_whose_models_judged_themselves_are_compared_only_on_the_tasks_that_need_no_judge() {
    let site = Server::start(pages(&[("/", "Home")]));
    let tasks = [task(1, answer_check(json!({ "fuzzy_match": ["done"] }))), task(2, json!({}))];
    let (scratch, model) =
        (Scratch::with_tasks(&site, tasks), Model::answering(|_| reply("Correct. ```stop [done]```")));
    scratch.write("judged.toml", "[judge]\nname = 'first'");
    for (out, flags) in
        [("first", "--model first"), ("second", "--model second"), ("judged", "judged.toml --model second")]
    {
        scratch
            .coact(&format!("run {flags} --tasks tasks.json --agents react --base-url {} --out {out}", model.url()))
            .exits(0);
    }

    let refusal = ["other judges", r#"judge.name (was "first", now "second")"#, "[judge]", "--shared-tasks"];
    scratch.coact("compare first second").is_refused_for(&refusal);
    let shared = scratch.coact("compare first second --shared-tasks").exits(0).stdout;
    assert_has(&shared, &["Tasks: 1.", "Left out: scored by other judges: 1."]);
    assert_has(&scratch.coact("compare first judged").exits(0).stdout, &["Tasks: 2.", "Judge: first."]);
}

#[test]
fn page_checks_run_in_order_in_the_agents_tab() {
    let details = "<button onclick='setTimeout(() => out.textContent = `Shown`, 100)'></button><p id=out></p><input id=box type=checkbox checked>";
    let site = Server::start(pages(&[
        ("/", "<title>First</title>Fish &amp; chips"),
        ("/details", details),
        ("/other", "<title>Other</title>"),
    ]));
    let check = |url: &str, locator: &str, exact: &str| json!({ "url": url, "locator": locator, "required_contents": { "exact_match": exact } });
    let mut prepared = check("__APP__/details", "document.querySelector('#out').outerText", "shown");
    prepared["prep_actions"] = json!(["document.querySelector('button').click()"]);
    let passing = json!([
        { "url": "last", "locator": "", "required_contents": { "must_include": ["pie |OR| fish & chips"] } },
        prepared,
        check("last", "document.querySelector('#box').checked", "True"),
        check("last", "document.querySelector('#none')", "None"),
        check("last", "document.querySelector('#none').value", ""),
    ]);
    let with = |checks: Value| json!({ "start_url": "__APP__ |AND| __APP__/other", "eval": { "eval_types": ["program_html"], "program_html": checks } });
    let scratch = Scratch::with_tasks(
        &site,
        [task(1, with(passing)), task(2, with(json!([check("last", "document.title", "Other")])))],
    );

    scratch.run("--agents noop").exits(0);

    assert_eq!(scratch.column("reason"), ["every check passed", "the page's text is \"first\", not \"other\""]);
    assert_has(
        scratch.trace(1, "noop")["turns"][0]["observation"].as_str().unwrap(),
        &["Tab 0 (current): First | Tab 1: Other"],
    );
}
