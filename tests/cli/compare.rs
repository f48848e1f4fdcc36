//! `coact compare`, and the paired tables and `junit.xml` of a run. One real run is copied and edited for each case.

use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::events::Event;
use serde_json::{Value, json};

use crate::support::{Scratch, Server, assert_has, pages, squeezed, task};

const TASKS: u64 = 8;
const HOSTILE: &str = "<script>]]> | \"@ann\" & \u{1b}[0m\u{0}\u{ffff}";

/// The files of a run in which `oracle` solves all the tasks and `noop` none. Tasks 7 and 8 share a template.
static RUN: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let site = Server::start(pages(&[("/", "Home")]));
    let tasks = (1..=TASKS).map(|id| {
        let intent = if id == 1 { HOSTILE.to_owned() } else { format!("Do job {id}.") };
        let template = (id >= 7).then_some(1);
        task(id, json!({ "intent": intent, "intent_template_id": template, "solution": [{ "do": "stop", "answer": "done" }] }))
    });
    let scratch = Scratch::with_tasks(&site, tasks.collect::<Vec<_>>());
    scratch.run("--agents oracle,noop").exits(0);
    let records =
        (1..=TASKS).flat_map(|id| ["oracle", "noop"].map(|agent| format!("episodes/{id}/{agent}-1/result.json")));
    let names = records.chain(["run.json", "tasks.json", "junit.xml"].map(str::to_owned));
    names.map(|name| (name.clone(), scratch.read(&format!("out/{name}")))).collect()
});

/// With that run as both `base` and `new`.
fn two_runs() -> Scratch {
    let scratch = Scratch::new();
    for (name, contents) in RUN.iter() {
        scratch.write(&format!("base/{name}"), contents);
        scratch.write(&format!("new/{name}"), contents);
    }
    scratch
}

/// One letter a task from the first: `s`uccess, `f`ailure, `e`rror, `u`nscored, or `r` for the reference rules alone.
fn set_oracle(scratch: &Scratch, run: &str, trial: u32, letters: &str) {
    let scored = |reference: Option<bool>, strict: Option<bool>| {
        let [reference, strict] = [reference, strict].map(|passed| json!({ "passed": passed, "reason": "edited" }));
        json!({ "scored": { "reference": reference, "strict": strict } })
    };
    for (letter, id) in letters.chars().zip(1..) {
        let mut record = scratch.json(&format!("{run}/episodes/{id}/oracle-1/result.json"));
        record["trial"] = json!(trial);
        record["outcome"] = match letter {
            'e' => json!({ "error": "browser: gone" }),
            'u' => scored(None, None),
            _ => scored(Some(letter != 'f'), Some(letter == 's')),
        };
        scratch.write(&format!("{run}/episodes/{id}/oracle-{trial}/result.json"), record.to_string());
    }
}

#[test]
fn a_run_passes_against_itself_and_oracle_to_noop_fails() {
    let scratch = two_runs();
    assert_has(&scratch.coact("compare base base").exits(0).stdout, &["**oracle**", "**noop**"]);
    assert_has(
        &scratch.coact("compare base:noop new:oracle").exits(0).stdout,
        &["## Better: 0.0% to 100.0%", "The gate passes."],
    );

    let comment = squeezed(&scratch.coact("compare base:oracle new:noop").exits(1).stdout);
    assert_has(
        &comment,
        &[
            "## Worse: 100.0% to 0.0% (oracle → noop) **The gate fails** on a significant regression",
            "| oracle → noop | 100.0 (8/8) → 0.0 (0/8) | 0.0 → 0.0 | 0 → 0 | 0.0000 → 0.0000 | worse |",
            "won: 0, lost: 8. That is -100.0 points, and the true change is probably between -100.0 and -25.0",
            "16 times in 1,000 (p 0.016)",
            "Templates: 7.",
            "| 2 | app | lost | 1/1 → 0/1 | Do job 2. | failure: ",
            "\\<script\\>\\]\\]\\> \\| \"@\u{2060}ann\"",
        ],
    );
    assert!(comment.find("Tasks that flipped").unwrap() < comment.find("How sure this is").unwrap());
    let found: Value =
        serde_json::from_str(&scratch.coact("compare base:oracle new:noop --json").exits(1).stdout).unwrap();
    let pair = &found["pairs"][0];
    assert_eq!(
        json!([found["gate"], pair["grounds"], pair["difference"], pair["p"], pair["flipped"][0]["intent"]]),
        json!(["fail", ["regression"], -100.0, 2.0 / 128.0, HOSTILE])
    );
}

#[test]
fn a_large_fall_on_few_tasks_is_no_pass_unless_the_margin_accepts_it() {
    let scratch = two_runs();
    set_oracle(&scratch, "new", 1, "fffffsss");

    let comment = scratch.coact("compare base new").exits(3).stdout;

    assert!(comment.starts_with("## Too few tasks to judge: 100.0% to 37.5% (oracle)\n"), "{comment}");
    assert_has(&comment, &["The gate is open", "--against", "--margin"]);
    scratch.coact("compare base new --margin 62").exits(3);
    scratch.coact("compare base new --margin 62.5").exits(0);
}

/// Where the sides agree on all of 100 tasks, a change would have to strike 7.9% of them to show.
#[test]
fn equal_sides_are_headed_by_the_difference_that_is_ruled_out() {
    let scratch = Scratch::new();
    scratch.write("tasks.json", Value::from_iter((1..=100).map(|id| task(id, json!({})))).to_string());
    scratch
        .write("a.csv", (1..=100).fold("task_id,score\n".to_owned(), |rows, id| rows + &format!("{id},{}\n", id % 2)));
    scratch.coact("import a.csv --tasks tasks.json --agent theirs --out a").exits(0);

    assert!(
        scratch.coact("compare a a").exits(0).stdout.starts_with("## No difference beyond 8 points: 50.0% to 50.0%")
    );
    scratch.coact("compare a a --max-token-increase 5").is_refused_for(&["tokens", "not known"]);
}

#[test]
fn cost_and_tokens_are_shown_and_can_fail_the_gate() {
    let scratch = two_runs();
    let spend = |run: &str, tokens: u32, cost: Value| {
        for id in 1..=TASKS {
            scratch.edit(&format!("{run}/episodes/{id}/oracle-1/result.json"), |record| {
                (record["prompt_tokens"], record["cost"]) = (json!(tokens), cost.clone());
            });
        }
    };
    spend("base", 1000, json!(0.1));
    spend("new", 1100, json!(0.15));
    let compare = |flags: &str| scratch.coact(&format!("compare base new {flags}"));

    assert_has(&squeezed(&compare("").exits(0).stdout), &["| 1000 → 1100 (+10%) | 0.1000 → 0.1500 (+50%) |"]);
    compare("--max-cost-increase 50 --max-token-increase 10").exits(0);
    assert_has(&compare("--max-cost-increase 49").exits(1).stdout, &["fails** on a cost beyond"]);
    assert_has(&compare("--max-token-increase 9").exits(1).stdout, &["fails** on tokens beyond"]);
    spend("new", 1100, Value::Null);
    compare("--max-cost-increase 200").is_refused_for(&["cost of oracle's episodes", "input_price"]);
}

#[test]
fn a_mismatch_names_the_task_and_the_field_and_shared_tasks_leaves_it_out() {
    let scratch = two_runs();
    scratch.edit("new/tasks.json", |tasks| tasks[1]["eval"]["reference_answers"]["exact_match"] = json!("over"));
    scratch.edit("new/run.json", |run| _ = run["tasks"].as_array_mut().unwrap().remove(0));
    set_oracle(&scratch, "new", 1, "fffsssss");
    let which = "only in base: 1; task 2 has another";

    scratch.coact("compare base new").is_refused_for(&[which, "eval.reference_answers.exact_match", "--shared-tasks"]);

    let comment = squeezed(&scratch.coact("compare base new --shared-tasks").exits(3).stdout);
    assert_has(&comment, &["100.0 (6/6) → 83.3 (5/6)", "Tasks: 6.", which, "| 3 | app | lost |"]);
    scratch.edit("new/run.json", |run| run["tasks"].as_array_mut().unwrap().truncate(1));
    scratch.coact("compare base new --shared-tasks").is_refused_for(&["share no task"]);
}

#[test]
fn text_stays_text_in_markdown_and_latex() {
    let (scratch, text) = (two_runs(), "_u_ ~~d~~ $x$ :smile: #12 a_b ≥ ✓ 東 é");
    for run in ["base", "new"] {
        scratch.edit(&format!("{run}/tasks.json"), |tasks| tasks[1]["intent"] = json!(text));
    }
    scratch.edit("new/run.json", |run| run["model"] = json!({ "name": text }));
    let inert = r"\_u\_ \~\~d\~\~ ^\$x^\$ :^smile: #^12 a_b ≥".replace('^', "\u{2060}");

    assert_has(&scratch.coact("compare base:oracle new:noop").stdout, &[&format!("| {inert}")]);
    assert_has(&scratch.coact("report new --format markdown").stdout, &[&format!("| {inert}"), &format!(": {inert}")]);
    let latex = scratch.coact("report new --format latex").stdout;
    assert_has(&latex, &[r"a\_b \ensuremath{\geq} \ensuremath{\surd} {[}U+6771{]} é"]);
}

#[test]
fn each_further_pair_raises_the_bar() {
    let scratch = two_runs();
    set_oracle(&scratch, "new", 1, "sfffffff");
    assert_has(&scratch.coact("compare base new:oracle").exits(1).stdout, &["0.031", "between -99.7 and -7.4"]);
    assert_has(&scratch.coact("compare base new").stdout, &["0.062", "between -99.7 and +0.1", "on these very tasks"]);
    set_oracle(&scratch, "new", 1, "ssffffff");
    scratch.coact("compare base new:oracle").exits(1);
    scratch.coact("compare base new").exits(3);
}

#[test]
fn thresholds_fail_a_drop_that_is_not_significant() {
    let scratch = two_runs();
    set_oracle(&scratch, "new", 1, "ffrsssss");
    for (flags, code) in [
        ("", 3),
        ("--min-success 75 --max-drop 25 --scoring reference", 0),
        ("--min-success 75.1 --scoring reference", 1),
        ("--max-drop 0.5%", 1),
        ("--max-drop 25", 1),
    ] {
        scratch.coact(&format!("compare base:oracle new {flags}")).exits(code);
    }
    scratch.coact("compare base new --min-success 0.8").is_refused_for(&["write 80 for 80%"]);
    scratch.coact("compare base new --max-drop NaN").is_refused_for(&["from 0 to 100"]);
}

#[test]
fn errors_leave_the_answer_open_only_if_they_could_change_it() {
    for (base, new, flags, code) in [
        ("ssssssss", "esssssss", "", 3),
        ("ssssssss", "esssssss", "--margin 15", 0),
        ("ssssssss", "efffffff", "", 1),
        ("ssssssss", "eeffffff", "", 3),
        ("ssssssss", "uuuuuuuu", "", 3),
        ("eessssss", "ffffffff", "", 3),
        ("ssssssss", "esssssss", "--min-success 90", 3),
        ("ssssssss", "efssssss", "--min-success 90", 1),
        ("esssssss", "ssssssss", "--max-drop 0", 0),
    ] {
        let scratch = two_runs();
        set_oracle(&scratch, "base", 1, base);
        set_oracle(&scratch, "new", 1, new);
        let outcome = scratch.coact(&format!("compare base:oracle new:oracle {flags}"));
        assert_eq!(outcome.code, Some(code), "{base} to {new} {flags}: {outcome:?}");
    }
}

#[test]
fn an_unfinished_run_has_the_rate_of_the_episodes_that_were_played() {
    let scratch = two_runs();
    let unplay = |ids: std::ops::RangeInclusive<u64>| {
        ids.for_each(|id| std::fs::remove_dir_all(scratch.path(&format!("new/episodes/{id}/oracle-1"))).unwrap());
    };
    unplay(5..=TASKS);

    let shown = squeezed(&scratch.coact("report new").exits(3).stdout);

    let rows = ["| oracle | 100.0 (4/4, 4 not played) | 51.0 to 100.0 |", "| noop | oracle | -100.0 |", "| 0/4 |"];
    assert_has(&shown, &[&rows[..], &["open: the run is unfinished", "left out of the rates"]].concat());
    assert_has(&scratch.read("new/summary.csv"), &["oracle,all,all,4,4,4,0,0,100.00,51.01,100.00,4,4\n"]);
    assert_has(&scratch.read("new/charts/success-by-agent.svg"), &["100.0% (4/4, 4 not played)"]);
    let comment = scratch.coact("compare base:oracle new:oracle --min-success 90").exits(3).stdout;
    assert_has(&comment, &["100.0% to 100.0%", "won: 0, lost: 0. That is +0.0 points", "between -50.0 and +0.0"]);
    assert!(!comment.contains("Tasks that flipped"), "{comment}");

    unplay(1..=4);
    assert_has(&squeezed(&scratch.coact("report new").exits(3).stdout), &["| oracle | - (8 not played) | - |"]);
    let comment = scratch.coact("compare base:oracle new:oracle").exits(3).stdout;
    assert_has(&comment, &["100.0% to not played", "No task was played on both sides."]);
    assert!(!(comment + &scratch.everything_in("new")).contains("NaN"));
}

#[test]
fn sides_that_are_not_comparable_are_refused_with_what_differs() {
    let refused = |change: fn(&mut Value), words: &[&str]| {
        let scratch = two_runs();
        scratch.edit("base/run.json", |run| run["suite"] = json!({ "version": 1, "sha256": "a" }));
        scratch.edit("new/run.json", change);
        scratch.coact("compare base new").is_refused_for(words);
    };
    refused(|run| run["tasks"][7]["task_id"] = json!(9), &["other tasks (only in base: 8; only in new: 9)"]);
    refused(|run| run["tasks_sha256"] = json!("0"), &["other tasks under the same ids"]);
    refused(|run| run["suite"] = json!({ "version": 2, "sha256": "b" }), &["suite versions (1 and 2)"]);
    refused(|run| run["agents"] = json!({ "react": {} }), &["no agent in common", "RUN:AGENT"]);
    refused(|run| run["trials"] = json!(0), &["no episodes"]);
    let scratch = two_runs();
    scratch.coact("compare base:react new").is_refused_for(&["no agent `react`", "oracle, noop"]);
    scratch.coact("compare base nowhere:noop").is_refused_for(&["nowhere is no run folder"]);
}

#[test]
fn a_stored_run_keeps_its_rules_and_a_baseline_takes_the_new_sides() {
    let scratch = two_runs();
    scratch.edit("base/run.json", |run| run["scoring"] = json!("reference"));
    for run in ["base", "new"] {
        set_oracle(&scratch, run, 1, "rrssssss");
    }
    let table = |run: &str| squeezed(&scratch.coact(&format!("report {run}")).exits(0).stdout);

    assert_has(
        &table("new"),
        &["Scoring: strict", "by the reference rules |", "| oracle | 75.0 (6/8) |", "| 100.0 (8/8) |"],
    );
    assert_has(
        &table("base"),
        &["Scoring: reference", "by the strict rules |", "| oracle | 100.0 (8/8) |", "| 75.0 (6/8) |"],
    );
    assert_has(&scratch.coact("compare base new:oracle").exits(0).stdout, &["75.0% to 75.0%", "Scoring: strict"]);

    scratch.write("r.csv", (1..=TASKS).fold("task_id,score\n".to_owned(), |rows, id| rows + &format!("{id},1\n")));
    scratch.coact("import r.csv --tasks new/tasks.json --agent theirs --out theirs").exits(0);
    for sides in ["theirs new:oracle", "new:oracle theirs"] {
        let comment = scratch.coact(&format!("compare {sides}")).exits(0).stdout;
        assert_has(&comment, &["100.0% to 100.0%", "Scoring: reference"]);
    }
}

#[test]
fn a_summary_compares_its_agents_and_gives_pass_rates_for_several_trials() {
    let scratch = two_runs();
    let shown = squeezed(&scratch.coact("report base").exits(0).stdout);
    assert_has(&shown, &["| noop | oracle | -100.0 | -100.0 to -25.0 | 0/8 | 0.016 | worse |"]);
    assert!(!scratch.read("base/summary.md").contains("pass@k"));

    set_oracle(&scratch, "base", 1, "eeesssss");
    let shown = squeezed(&scratch.coact("report base").exits(3).stdout);
    assert_has(&shown, &["| noop | oracle | -62.5 | -100.0 to +", "open: errors could change it"]);

    scratch.edit("new/run.json", |run| run["trials"] = json!(2));
    set_oracle(&scratch, "new", 2, "ssssffff");
    set_oracle(&scratch, "new", 1, "ssffssff");
    scratch.coact("report new").exits(3);
    assert_has(
        &squeezed(&scratch.read("new/summary.md")),
        &[
            "| oracle | 1 | 50.0 | 14.9 to 85.1 | 50.0 | 14.9 to 85.1 |",
            "| oracle | 2 | 75.0 | 31.3 to 96.7 | 25.0 | 3.3 to 68.7 |",
            "| agent | app | 95% interval |",
            "| oracle | 50.0 (8/16) | 14.9 to 85.1 |",
            "| 3 | Do job 3. | oracle (failure, in 1 of 2 trials), noop (gave up) | edited |",
        ],
    );
    assert_eq!(scratch.read("new/summary.md").matches("50.0 (8/16)").count(), 1);
}

#[test]
fn junit_has_a_case_for_each_episode_and_keeps_text_as_text() {
    let scratch = two_runs();
    assert_has(
        &scratch.read("new/junit.xml"),
        &[r#"<testsuite name="noop" tests="8" skipped="0" errors="0" failures="8""#],
    );
    set_oracle(&scratch, "new", 1, "eusssssf");
    scratch.edit("new/episodes/1/oracle-1/result.json", |record| record["outcome"] = json!({ "error": HOSTILE }));
    scratch.coact("report new").exits(3);

    let xml = scratch.read("new/junit.xml");
    assert!(!xml.contains(['\u{1b}', '\0', '\u{ffff}']));
    let (mut reader, mut tags, mut messages) = (Reader::from_str(&xml), Vec::new(), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                tags.push(String::from_utf8_lossy(tag.name().as_ref()).into_owned());
                let message = tag.try_get_attribute("message").unwrap();
                messages.extend(message.map(|message| String::from_utf8_lossy(&message.value).into_owned()));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    let count = |name| tags.iter().filter(|tag| *tag == name).count();
    assert_eq!(["testcase", "failure", "error", "skipped", "script"].map(count), [16, 9, 1, 1, 0]);
    assert_eq!(quick_xml::escape::unescape(&messages[0]).unwrap(), r#"<script>]]> | "@ann" & \u{1b}[0m\u{0}\u{ffff}"#);
}
