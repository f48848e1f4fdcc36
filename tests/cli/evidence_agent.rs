//! `coact-evidence`: steps are accepted on what the page shows, and redone when that changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::{Model, Scratch, Server, assert_has, pages, task};

const STOP: &str = "```stop []```";
const MOVE: &str = r#"{"report": "It is done", "verdict": "move"}"#;

/// Its last item is below the window.
const CART: &str = "<h1>Cart</h1><button onclick='help.showModal()'>Help</button>\
    <button onclick='box.innerHTML = `<input aria-label=Address>`'>Next</button>\
    <div id=box><h2>Items</h2><p>Salt and pepper</p><p>Owner: <b>Ann</b> <i>Lee</i></p>\
    <p>Mug, blue <button onclick='parentNode.remove()'>Remove</button></p></div><a href=/>Home</a>\
    <p style='margin-top: 900px'>Teapot</p><p style='margin-top: 600px'>End</p>\
    <dialog id=help>Ask us<button onclick='help.close()'>Close</button></dialog>";

/// A shop whose price page gives these prices on its visits, and then the last for ever.
fn shop(prices: &'static [u32]) -> Server {
    let visits = Arc::new(AtomicUsize::new(0));
    let price = async move || {
        let price = prices[visits.fetch_add(1, Ordering::Relaxed).min(prices.len() - 1)];
        Html(format!(
            "<h1>Kettle</h1><p>${price}</p><p style='margin-top: 900px'>$99</p><p style='margin-top: 600px'>End</p>"
        ))
    };
    let total = "<h1 id=out></h1><script>out.textContent = `Total: $${2 * location.search.slice(1)}`</script>";
    let routes = pages(&[
        ("/", "<a href=/account>Log in</a>"),
        ("/account", "Welcome"),
        ("/total", total),
        ("/cart", CART),
        ("/form", "<input aria-label=Quote>"),
    ]);
    Server::start(routes.route("/price", get(price)))
}

fn step(id: &str, needs: &[&str], check: (&str, &str), facts: &[&str]) -> Value {
    let check = json!({ "kind": check.0, "value": check.1 });
    json!({ "id": id, "subtask": format!("Do {id}"), "needs": needs, "actions": ["click", "goto", "type"], "check": check, "facts": facts })
}

fn plan(steps: &[Value]) -> String {
    json!({ "steps": steps }).to_string()
}

fn login() -> Value {
    step("login", &[], ("text", "welcome"), &[])
}

fn price() -> Value {
    step("price", &["login"], ("url", "/price"), &["unit"])
}

/// Actions, a stop, and a report of success with these facts.
fn doing(actions: &[&str], facts: Value) -> Vec<String> {
    let report = json!({ "report": "It is done", "verdict": "move", "facts": facts }).to_string();
    actions.iter().map(|action| format!("```{action}```")).chain([STOP.to_owned(), report]).collect()
}

fn play(agent: &str, prices: &'static [u32], script: &[Vec<String>]) -> (Scratch, Model) {
    let (site, model) = (shop(prices), Model::replying(script.concat()));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    scratch.write("coact.toml", "[agents.twice]\nkind = 'coact-evidence'\nattempts = 2");
    scratch.run(&format!("coact.toml --agents {agent} {}", model.flags())).exits(0);
    assert_eq!(model.requests().len(), script.concat().len());
    (scratch, model)
}

fn say(replies: &[&str]) -> Vec<String> {
    replies.iter().map(ToString::to_string).collect()
}

fn events(scratch: &Scratch, kind: &str) -> Vec<Value> {
    scratch.events(1, "twice").into_iter().filter(|event| event["event"] == kind).collect()
}

fn steps_of(scratch: &Scratch, kind: &str) -> Vec<Value> {
    events(scratch, kind).iter().map(|event| event["step"].clone()).collect()
}

/// Log in, read the price, total it, and enter the total, which ends at the price page again.
fn up_to_the_first_change() -> Vec<Vec<String>> {
    let mut total = step("total", &["price"], ("text", "Total"), &["sum"]);
    total["uses"] = json!(["unit"]);
    let answer = step("answer", &["total"], ("url", "/form"), &["quote"]);
    let steps = [login(), price(), total, answer, step("confirm", &["answer"], ("text", "Kettle"), &[])];
    vec![
        vec![plan(&steps)],
        doing(&["click [<<link>>]"], Value::Null),
        doing(&["goto [/price]"], json!({ "unit": "$10" })),
        doing(&["goto [/total?10]"], json!({ "sum": 20 })),
        doing(&["goto [/form]", "type [<<textbox>>] [20] [0]"], json!({ "quote": "20" })),
        say(&["```goto [/price]```"]),
    ]
}

fn again_at_12() -> Vec<Vec<String>> {
    vec![
        doing(&[], json!({ "unit": "$12" })),
        doing(&["goto [/total?12]"], json!({ "sum": "$24" })),
        doing(&["goto [/form]", "type [<<textbox>>] [24] [0]"], json!({ "quote": "24" })),
        say(&["```goto [/price]```"]),
    ]
}

#[test]
fn a_false_claim_of_success_moves_coact_on_and_not_coact_evidence() {
    let phases = json!({ "phases": [{ "subtask": "Do login", "expected_state": "Welcome" }, { "subtask": "Do price", "expected_state": "" }] });
    let (_, trusting) =
        play("coact", &[10], &[say(&[&phases.to_string(), STOP, MOVE, STOP, MOVE, r#"{"answer": ""}"#])]);
    let (scratch, checking) = play("twice", &[10], &[say(&[&plan(&[login(), price()]), STOP, MOVE, STOP, MOVE])]);

    assert_has(&trusting.turns()[3], &["PHASE 2: Do price"]);
    assert_has(
        &checking.turns()[3],
        &["PHASE login: Do login", "NOT ACCEPTED: it is not true that the page shows \"welcome\""],
    );
    assert_eq!(
        [scratch.column("stop_reason"), scratch.column("cause")].concat(),
        ["missing_evidence", "plan_abandoned"]
    );
    assert_has(events(&scratch, "halt")[0]["halt"]["question"].as_str().unwrap(), &["`login` is not shown to be done"]);
}

#[test]
fn a_price_that_changes_invalidates_the_total_and_the_answer_and_keeps_the_login() {
    let ending = vec![say(&[STOP, MOVE, r#"{"answer": "done"}"#])];
    let (scratch, model) = play("twice", &[10, 12], &[up_to_the_first_change(), again_at_12(), ending].concat());

    assert_eq!(steps_of(&scratch, "invalidated"), ["price", "total", "answer", "confirm"]);
    assert_eq!(steps_of(&scratch, "kept"), ["login"]);
    assert_eq!(steps_of(&scratch, "began").iter().filter(|step| *step == "login").count(), 1);
    let collation = model.turns().pop().unwrap();
    assert_has(&collation, &["unit: $12 (on http://app.test/price)", "sum: $24", "quote: 24"]);
    assert!(["10", "20", "OBSERVATION"].iter().all(|stale| !collation.contains(stale)), "{collation}");
    assert_eq!(scratch.column("status"), ["success"]);
}

#[test]
fn with_two_attempts_a_second_change_stops_the_episode() {
    let (scratch, _) = play("twice", &[10, 12, 15], &[up_to_the_first_change(), again_at_12()].concat());

    assert_eq!([scratch.column("stop_reason"), scratch.column("answer")].concat(), ["budget_spent", ""]);
    let halt = &events(&scratch, "halt")[0]["halt"];
    assert_eq!((&halt["spent"]["price"], &halt["stale"]), (&json!(2), &json!(["price", "total", "answer", "confirm"])));
    assert_has(halt["question"].as_str().unwrap(), &["`unit`", "$15"]);
}

#[test]
fn a_fact_must_be_on_the_page_whole_and_has_not_changed_by_scrolling_away() {
    let steps = [step("price", &[], ("url", "/price"), &["unit"]), step("read on", &["price"], ("text", "$99"), &[])];
    let script = [
        vec![plan(&steps)],
        doing(&["goto [/price]"], json!({ "unit": "$1" })),
        doing(&[], json!({ "unit": "10" })),
        doing(&["scroll [down]"], Value::Null),
        say(&[r#"{"answer": "done"}"#]),
    ];

    let (scratch, model) = play("twice", &[10], &script);

    assert_has(&model.turns()[4], &["the page does not show \"$1\""]);
    assert!(events(&scratch, "invalidated").is_empty());
}

#[test]
fn a_list_is_a_fact_if_the_page_shows_each_item_and_continue_spends_no_try() {
    let facts = json!({ "all": ["Salt and pepper", "Teapot"], "some": "Teapot; Mug, blue", "owner": "Ann Lee" });
    let script = say(&[
        &plan(&[step("read", &[], ("url", "/cart"), &["all", "some", "owner"])]),
        "```goto [/cart]```",
        "```stop [continue: There is more below]```",
        "```scroll [down]```",
        &format!("```stop [move: Read {}]```", facts.to_string().replace("Mug, blue", "Jug")),
        &format!("```stop [move: Read {facts}]```"),
        r#"{"answer": "done"}"#,
    ]);

    let (scratch, model) = play("twice", &[10], &[script]);

    assert_has(model.requests()[0].system(), &["word for word", "a list of such texts"]);
    assert_has(&model.turns()[0], &["Each step has 2 tries"]);
    assert_has(&model.turns()[5], &["the page does not show \"Jug\", given as `some`"]);
    assert_has(&model.turns()[6], &[r#"all: ["Salt and pepper","Teapot"]"#, "owner: Ann Lee"]);
    assert_eq!(scratch.column("status"), ["success"]);
}

#[test]
fn an_item_that_is_removed_is_a_stale_fact_and_one_that_is_only_out_of_sight_is_not() {
    let steps = [step("read", &[], ("url", "/cart"), &["items"]), step("use", &["read"], ("url", "/cart"), &[])];
    let reading =
        [vec![plan(&steps)], doing(&["goto [/cart]"], json!({ "items": ["Salt and pepper", "Mug"] }))].concat();
    let ending = say(&["```stop [move]```", r#"{"answer": "done"}"#]);
    let hiding = [
        "click [<<button 'Help'>>]",
        "click [<<button 'Close'>>]",
        "scroll [down]",
        "scroll [up]",
        "click [<<button 'Next'>>]",
    ];

    let hiding = Vec::from_iter(hiding.map(|action| format!("```{action}```")));
    let (hidden, _) = play("twice", &[10], &[reading.clone(), hiding, ending.clone()]);
    let again = doing(&[], json!({ "items": ["Salt and pepper"] }));
    let (removed, model) = play("twice", &[10], &[reading, say(&["```click [<<button 'Remove'>>]```"]), again, ending]);

    assert!(events(&hidden, "invalidated").is_empty());
    assert_eq!(steps_of(&removed, "invalidated"), ["read", "use"]);
    assert_has(&model.turns()[5], &["PHASE read", "no longer shows \"Mug, blue\""]);
    assert!(!model.turns().pop().unwrap().contains("Mug"));
}

#[test]
fn a_planner_that_ends_the_work_still_answers_from_the_evidence_alone() {
    let ends = r#"{"decision": "answer", "answer": "a guess"}"#;
    let script = say(&[&plan(&[login()]), "```stop [request: I cannot]```", ends, r#"{"answer": "N/A"}"#]);

    let (scratch, _) = play("twice", &[10], &[script]);

    assert_eq!(scratch.column("answer"), ["N/A"]);
}

#[test]
fn an_invalid_plan_goes_back_with_the_reason_and_an_action_outside_the_step_is_refused() {
    let (mut orphan, mut careful) = (step("total", &[], ("text", "Total"), &[]), login());
    (orphan["uses"], careful["actions"]) = (json!(["unit"]), json!(["click"]));
    let plans = say(&[&plan(&[login(), price(), orphan]), &plan(&[careful])]);

    let (scratch, model) = play(
        "twice",
        &[10],
        &[plans, doing(&["goto [/account]", "click [<<link>>]"], Value::Null), say(&[r#"{"answer": "done"}"#])],
    );

    assert_has(&model.turns()[1], &["step `total` requires `unit`, which comes from no step that it depends on"]);
    assert_has(&model.turns()[3], &["URL: http://app.test/\n", "step `login` does not allow goto"]);
    assert_eq!(scratch.column("steps"), ["3"]);
}

#[test]
fn replanning_under_a_new_name_restores_no_attempt() {
    let renamed = json!({ "decision": "revise", "steps": [step("enter", &[], ("text", "welcome"), &[])] }).to_string();
    let request = r#"{"report": "I cannot", "verdict": "request"}"#;

    let (scratch, _) = play("twice", &[10], &[say(&[&plan(&[login()]), STOP, request, &renamed, STOP, request])]);

    assert_eq!(steps_of(&scratch, "began"), ["login", "enter"]);
    assert_eq!(scratch.column("stop_reason"), ["budget_spent"]);
}
