//! One case of each rule. `benches/family_parity.py` holds `reference` against the evaluators themselves.

use serde_json::{Value, json};

use super::{answer, chore, lite, visual};
use crate::support::Scratch;

/// Each case has its `eval`, the answer or final address, and its scores under `reference` and `strict`.
fn check(task: impl Fn(usize, Value) -> Value, id: impl Fn(usize) -> String, cases: &[(Value, &str, [f64; 2])]) {
    let scratch = Scratch::new();
    let tasks = cases.iter().enumerate().map(|(place, (eval, ..))| task(place, eval.clone()));
    scratch.write("tasks.json", Value::from_iter(tasks).to_string());
    let ending = |(place, (_, text, _)): (usize, &(_, &str, _))| json!({ "task_id": id(place), "answer": text, "final_url": text });
    scratch.write("answers.json", Value::from_iter(cases.iter().enumerate().map(ending)).to_string());
    for (side, rules) in ["reference", "strict"].into_iter().enumerate() {
        let scored =
            scratch.coact(&format!("score answers.json --tasks tasks.json --scoring {rules}")).exits(0).json_lines();
        assert_eq!(scored.len(), cases.len());
        for (row, (eval, _, expected)) in scored.iter().zip(cases) {
            assert_eq!(row["score"], u8::from(expected[side] == 1.0), "{rules}: {eval} {row}");
            assert_eq!(
                row.get("credit").unwrap_or(&row["score"]).as_f64(),
                Some(expected[side]),
                "{rules}: {eval} {row}"
            );
        }
    }
}

fn includes(items: &[&str]) -> Value {
    answer(json!({ "must_include": items }))
}

fn address(url: &str, note: Option<&str>) -> Value {
    json!({ "eval_types": ["url_match"], "reference_url": url, "url_note": note })
}

#[test]
fn visualwebarenas_rules() {
    let (item, forum) =
        (|| address("__REDDIT__/i?page=item&id=4", None), || address("__REDDIT__/f/Art", Some("GOLD in PRED")));
    let cases = [
        (answer(json!({ "exact_match": "Hausa" })), "'hausa'", [1.0, 1.0]),
        (answer(json!({ "exact_match": "Hausa" })), "Hausa ", [0.0, 1.0]),
        (includes(&["red"]), "It's (red), I think", [1.0, 1.0]),
        (includes(&["red"]), "bored", [0.0, 0.0]),
        (includes(&["red"]), "red/blue", [0.0, 1.0]),
        (includes(&["dark red"]), "dark reds", [1.0, 1.0]),
        (includes(&["2 |OR| two", "cats"]), "two cats", [1.0, 1.0]),
        (includes(&["2 |OR| two", "cats"]), "two dogs", [0.0, 0.0]),
        (answer(json!({ "one_of": ["gold", "red"] })), "bored", [1.0, 0.0]),
        (answer(json!({ "one_of": ["gold", "red"] })), "blue", [0.0, 0.0]),
        (answer(json!({ "must_exclude": ["red"] })), "bored", [1.0, 1.0]),
        (answer(json!({ "must_exclude": ["red"] })), "a red one", [0.0, 0.0]),
        (answer(json!({ "required_values": ["< 1000", "== 5 |OR| >= 900"] })), "1,000", [1.0, 0.0]),
        (answer(json!({ "required_values": ["< 1000"] })), "$12.50", [0.0, 1.0]),
        (answer(json!({ "required_values": [">= 12"] })), "11", [0.0, 0.0]),
        (answer(json!({ "fuzzy_match": "N/A" })), "n/a", [1.0, 1.0]),
        (item(), "http://127.0.0.1:9999/i?page=item&id=4/", [1.0, 1.0]),
        (item(), "http://localhost:9999/i?id=4&page=item#top", [0.0, 1.0]),
        (item(), "http://localhost:9999/i?page=item&id=4&action=edit", [0.0, 0.0]),
        (forum(), "http://localhost:9999/f/Art/12/a-title", [1.0, 1.0]),
        (forum(), "http://localhost:9999/f/Artists", [1.0, 0.0]),
        (address("f/Art", Some("GOLD in PRED")), "http://localhost:9999/f/art/12", [0.0, 1.0]),
    ];
    check(|id, eval| visual("reddit", id, eval), |id| format!("reddit.{id}"), &cases);
}

#[test]
fn lites_rules() {
    let cases = [
        (includes(&["red"]), "red/blue", [1.0, 1.0]),
        (includes(&["red"]), "red-ish", [0.0, 1.0]),
        (includes(&["65 |OR| 3"]), "3", [1.0, 1.0]),
        (answer(json!({ "must_include": "ann" })), "ann", [0.0, 1.0]),
        (address("__REDDIT__/f/a", None), "http://localhost:9999/f/a/new", [0.0, 0.0]),
        (address("__REDDIT__/s?q=a&p=1", Some("GOLD in PRED")), "http://localhost:9999/s?p=1&q=a", [0.0, 1.0]),
    ];
    check(lite, |id| id.to_string(), &cases);
}

#[test]
fn webchorearenas_rules() {
    let cases = [
        (includes(&["20.5 |OR| 21"]), "about 21", [1.0, 1.0]),
        (includes(&["20.5 |OR| 21"]), "about 210", [1.0, 0.0]),
        (includes(&["5"]), "15", [0.0, 0.0]),
        (includes(&["5 |OR| five"]), "none", [1.0, 0.0]),
        (includes(&["ann", "bo", "cy", "di"]), "Ann, Bo and Cy", [0.75, 0.0]),
        (answer(json!({ "exact_match": "20.40 |OR| 20.4" })), "20.4", [0.0, 1.0]),
        (address("__REDDIT__/f/Art?sort=Top", None), "http://localhost:9999/F/art?sort=top", [1.0, 1.0]),
    ];
    check(chore, |id| id.to_string(), &cases);
}
