//! Which charts a run gets, and that they show every agent.

use regex::Regex;
use serde_json::{Value, json};

use super::{HOSTILE_SITE, controls};
use crate::support::{Scratch, assert_has};

fn charts(scratch: &Scratch) -> Vec<String> {
    assert_ne!(scratch.coact("report out").code, Some(2));
    let files = scratch.path("out/charts").read_dir().unwrap();
    let mut names: Vec<String> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn sites_and_tiers_are_charted_only_if_there_are_several() {
    let scratch = Scratch::new().with_copy("tests/fixtures/v1/out", "out");
    let original = scratch.read("out/run.json");
    scratch.edit("out/run.json", |run| {
        let mut second = run["tasks"][0].clone();
        (second["task_id"], second["site"], second["tier"]) = (json!(2), json!(HOSTILE_SITE), json!("hard"));
        run["tasks"].as_array_mut().unwrap().push(second);
    });
    scratch.write("out/episodes/2/react-1/result.json", "damaged");
    let always = ["failure-causes.svg", "success-against-cost.svg", "success-by-agent.svg"];

    assert_eq!(charts(&scratch), [&always[..], &["success-by-site.svg", "success-by-tier.svg"]].concat());
    assert_has(
        &scratch.read("out/charts/success-by-site.svg"),
        &["=1+1|&lt;b&gt;&amp;", "0.0% (0/1, 1 in error)", ">not played<"],
    );
    scratch.write("out/run.json", original);
    assert_eq!(charts(&scratch), always);
    assert_has(&scratch.read("out/charts/success-by-agent.svg"), &[">react<", "100.0% (1/1)", ">noop<", "0.0% (0/1)"]);
}

#[test]
fn agents_with_equal_figures_can_both_be_seen() {
    let scratch = Scratch::new().with_copy("tests/fixtures/v1/out", "out");
    let mut twin = scratch.json("out/episodes/1/react-1/result.json");
    twin["agent"] = json!("noop");
    scratch.write("out/episodes/1/noop-1/result.json", twin.to_string());

    assert_eq!(charts(&scratch), ["success-against-cost.svg", "success-by-agent.svg"]);

    let chart = scratch.read("out/charts/success-against-cost.svg");
    let circle = Regex::new(r#"<circle (cx="[^"]*" cy="[^"]*") r="([^"]*)""#).unwrap();
    let circles: Vec<[&str; 2]> = circle.captures_iter(&chart).map(|found| found.extract().1).collect();
    assert_eq!(circles, [[circles[0][0], "8"], [circles[0][0], "5"]], "the wider one is beneath");
    assert_has(&chart, &["react: 100.0% at ", "noop: 100.0% at "]);
}

#[test]
fn cost_is_charted_in_dollars_only_if_every_model_has_a_price() {
    let scratch = controls("");
    assert_eq!(charts(&scratch), ["failure-causes.svg", "success-by-agent.svg"], "neither agent has spent a token");
    let chart_with = |agent: &str, cost: Value| {
        scratch.edit(&format!("out/episodes/1/{agent}-1/result.json"), |record| {
            (record["prompt_tokens"], record["cost"]) = (json!(9000), cost);
        });
        scratch.coact("report out").exits(0);
        scratch.read("out/charts/success-against-cost.svg")
    };

    assert_has(&chart_with("oracle", json!(0.0)), &["against tokens"]);
    assert_has(&chart_with("oracle", json!(0.07)), &["US dollars", ">$0.08<"]);
    assert_has(&chart_with("noop", Value::Null), &["against tokens", ">10k<"]);
}
