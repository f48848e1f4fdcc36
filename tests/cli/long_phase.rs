//! CoAct on a phase that spans many pages, played by a model that knows only what each request tells it.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::json;

use crate::support::{Model, Request, Scratch, Server, pages, reply, task};

const LIST: &str = "<a href=/1>Order 1</a> <a href=/2>Order 2</a> <a href=/3>Order 3</a> <a href=/4>Order 4</a> <a href=/5>Order 5</a>";

/// It uses only the verdicts that it is offered, and guesses only when it is asked to.
fn think(request: &Request) -> String {
    let (page, told) = request.turn().split_once("\nOBJECTIVE: ").unwrap();
    let counts = |text| -> BTreeMap<u32, u32> {
        let count = Regex::new(r"Order (\d) has (\d+)").unwrap();
        count.captures_iter(text).map(|found| (found[1].parse().unwrap(), found[2].parse().unwrap())).collect()
    };
    let in_words = |counts: &BTreeMap<u32, u32>| {
        Vec::from_iter(counts.iter().map(|(order, count)| format!("Order {order} has {count}."))).join(" ")
    };
    let (known, shown, is_broken) = (counts(told), counts(page), page.contains("Try later"));
    let missing = (1..=5).find(|order| !known.contains_key(order));
    let (verdict, report) = match missing {
        _ if is_broken => ("revise", in_words(&known)),
        None => ("move", in_words(&known)),
        // So the counts last only if what it said is kept.
        Some(_) => (if told.contains("continue if") { "continue" } else { "revise" }, "So far, so good.".to_owned()),
    };
    if told.contains("Write the plan") {
        json!({ "phases": [{ "subtask": "Read each order", "expected_state": "All five are read" }] }).to_string()
    } else if told.contains("Collate") {
        let dares = missing.is_none() || told.contains("best answer");
        json!({ "answer": if dares { known.values().sum::<u32>().to_string() } else { "N/A".to_owned() } }).to_string()
    } else if told.contains("give a verdict") {
        json!({ "report": report, "verdict": verdict }).to_string()
    } else if missing.is_none()
        || (is_broken && told.contains("PREVIOUS ACTION: click") && told.contains("your verdict"))
    {
        format!("```stop [{verdict}: {report}]```")
    } else if is_broken || !shown.is_empty() {
        format!("{} ```go_back```", in_words(&shown))
    } else {
        request.resolve(&format!("```click [<<link 'Order {}'>>]```", missing.unwrap()))
    }
}

fn play(last_order: &str, total: &str, flags: &str) -> Scratch {
    let orders = [("/1", "Order 1 has 3"), ("/2", "Order 2 has 14"), ("/3", "Order 3 has 1"), ("/4", "Order 4 has 9")];
    let site = Server::start(pages(&[&orders[..], &[("/", LIST), ("/5", last_order)]].concat()));
    let eval = json!({ "eval_types": ["string_match"], "reference_answers": { "exact_match": total } });
    let scratch = Scratch::with_tasks(&site, [task(1, json!({ "intent": "How many items are there?", "eval": eval }))]);
    let model = Model::answering(|request| reply(think(request)));
    scratch.run(&format!("--agents coact,coact-fs,coact-paper,coact-fs-paper {flags} {}", model.flags())).exits(0);
    scratch
}

#[test]
fn a_number_from_each_of_five_pages_is_collected_with_no_exchange() {
    let scratch = play("Order 5 has 26", "53", "--max-exchanges 0");

    assert_eq!(scratch.column("stop_reason"), ["answered"; 4]);
    assert_eq!(scratch.column("status"), ["success"; 4]);
    assert_eq!(scratch.column("steps"), ["10"; 4]);
}

#[test]
fn a_real_loop_is_stopped_by_force_and_the_best_answer_is_scored() {
    let scratch = play("Try later", "27", "");

    assert_eq!(scratch.column("stop_reason"), ["max_steps", "forced_stop", "max_steps", "forced_stop"]);
    assert_eq!(scratch.column("status"), ["failure", "success", "failure", "success"]);
    for agent in ["coact-fs", "coact-fs-paper"] {
        assert_eq!(scratch.events(1, agent).iter().filter(|event| event["verdict"] == "revise").count(), 4);
    }
}
