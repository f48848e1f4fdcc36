//! A scripted agent's walk through a practice site, in the browser.

use serde_json::json;

use crate::support::{Model, Scratch, squeezed, task};

/// An action, and what the observation after it must hold. After a `!`, what it must not hold.
/// Several of those are joined by ` & `.
pub type Step<'a> = (&'a str, &'a str);

/// Plays each walk from its site's page, signed in.
pub fn play(walks: &[(&str, &str, &[Step])]) {
    let tasks = walks.iter().zip(1..).map(|((site, path, _), id)| {
        let (start, login) = (format!("__{}__{path}", site.to_uppercase()), format!("./.auth/{site}_state.json"));
        task(id, json!({ "sites": [site], "practice": true, "start_url": start, "storage_state": login }))
    });
    let steps: Vec<Step> = walks.iter().flat_map(|(.., steps)| [steps, &[("stop [done]", "")][..]].concat()).collect();
    let model = Model::acting(&steps.iter().map(|(action, _)| *action).collect::<Vec<_>>());
    let scratch = Scratch::new();
    scratch.write("tasks.json", json!(tasks.collect::<Vec<_>>()).to_string());

    scratch.run(&format!("--agents react --actions full --observation webarena --jobs 1 {}", model.flags())).exits(0);

    let mut wrong = Vec::new();
    for ((action, expected), turn) in steps.iter().zip(&model.turns()[1..]) {
        let holds = |part: &str| part.strip_prefix('!').map_or(turn.contains(part), |text| !turn.contains(text));
        // 99999 stands for an element that was not on the page.
        if !expected.split(" & ").all(holds) || turn.contains("[99999]") {
            wrong.push(format!("after {action}, expected {expected:?}: {}", squeezed(turn)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(scratch.column("stop_reason"), vec!["answered"; walks.len()]);
}
