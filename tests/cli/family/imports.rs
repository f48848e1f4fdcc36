//! Results on the relatives from their own harnesses and from BrowserGym, whose ids are not always theirs.

use serde_json::json;

use super::{CHORE, LITE, answer, chore, lite, visual, write_visual};
use crate::support::{Scratch, assert_has};

fn import(scratch: &Scratch, source: &str, tasks: &str) -> (Vec<String>, String) {
    _ = std::fs::remove_dir_all(scratch.path("out"));
    let ran = scratch.coact(&format!("import {source} --tasks {tasks} --agent theirs --out out")).exits(0);
    (scratch.episodes().iter().map(|row| format!("{} {}", row["task_id"], row["status"])).collect(), ran.stdout)
}

#[test]
fn each_result_goes_to_the_task_that_its_source_means() {
    let (scratch, done) = (Scratch::new(), || answer(json!({ "exact_match": "done" })));
    let mut other = lite(27, done());
    other["old_task_id"] = json!(28);
    scratch.write(LITE, json!([lite(0, done()), other]).to_string());
    scratch.write(CHORE, json!([chore(30000, done())]).to_string());
    write_visual(&scratch, &["classifieds", "reddit", "shopping"].map(|site| visual(site, 3, done())));

    scratch.write("gym.csv", "task_name,score\nwebarenalite.27,1\nwebarenalite.28,0\nwebarena.0,0");
    assert_eq!(import(&scratch, "gym.csv", "lite:checkout").0, ["0 success", "27 failure"]);
    scratch.write("lite/actions/0.json", r#"{"task_id": 0, "score": 1.0, "actions": []}"#);
    scratch.write("lite/actions/27.json", r#"{"task_id": 27, "score": -0.1, "actions": []}"#);
    assert_eq!(import(&scratch, "lite", "lite:checkout").0, ["0 success", "27 error"]);

    scratch.write("study/webchorearena.30000/summary_info.json", r#"{"cum_reward": 0.5, "terminated": true}"#);
    let (rows, printed) = import(&scratch, "study", "chore:checkout");
    assert_eq!(rows, ["30000 failure"]);
    assert_has(&printed, &["mean score is 50.0%"]);

    scratch.write("gym.csv", "task_name,score\nvisualwebarena.3,0\nbrowsergym/visualwebarena.237,1\nshopping.3,1");
    assert_eq!(
        import(&scratch, "gym.csv", "visual:checkout").0,
        ["classifieds.3 failure", "reddit.3 success", "shopping.3 success"]
    );
    let events = ["[Config file]: /tmp/a/3.json", "[Intent]: Do job 3 on reddit.", "[Result] (PASS) /tmp/a/3.json"];
    scratch.write("visual.log", events.map(|event| format!("2024-01-30 10:00:00,000 - INFO - {event}\n")).concat());
    assert_eq!(import(&scratch, "visual.log", "visual:checkout --skip-missing").0, ["reddit.3 success"]);
    scratch.write("bare.csv", "task_id,score\n3,1");
    scratch
        .coact("import bare.csv --tasks visual:checkout --agent theirs --out bare")
        .is_refused_for(&["ids like classifieds.3"]);

    let verified = |id: u64| json!({ "task_id": id, "sites": ["reddit"], "intent": "Do it.", "start_urls": ["__REDDIT__"], "eval": [] });
    scratch.write("checkout/assets/dataset/webarena-verified.json", json!([1, 2, 3, 4].map(verified)).to_string());
    scratch.write("checkout/assets/dataset/subsets/webarena-verified-hard.json", r#"{"task_ids": [1, 2, 3]}"#);
    for (id, status, score) in [(1, "success", 1), (2, "failure", 0), (3, "error", 0), (4, "success", 1)] {
        scratch.write(
            &format!("evaluated/{id}/eval_result.json"),
            json!({ "task_id": id, "status": status, "score": score }).to_string(),
        );
    }
    assert_eq!(import(&scratch, "evaluated", "verified-hard:checkout").0, ["1 success", "2 failure", "3 error"]);
}
