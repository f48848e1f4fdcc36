//! Trajectories in the Agent Trajectory Interchange Format.

use std::process::Command;

use crate::published::with_the_recording;
use crate::support::{Model, Scratch, assert_has, jobs};

const VALIDATE: &str = "import atif, pathlib
print(len([atif.Trajectory.model_validate_json(file.read_text()) for file in pathlib.Path('atif').glob('*/*.json')]))";

#[test]
fn a_step_has_its_reply_its_action_and_the_page_that_came_of_it() {
    let ((_site, scratch), model) = (jobs(1), Model::acting(&["click [999]", "click [<<link>>]", "stop [done]"]));
    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    scratch.coact("report out --atif atif").exits(0);

    let trajectory = scratch.json("atif/1/react-1.json");
    let steps = Vec::from_iter(trajectory["steps"].as_array().unwrap().iter().map(ToString::to_string));
    assert_eq!(steps.len(), 4);
    assert_has(&steps[0], &["Do job 1.", "Enter"]);
    assert_has(&steps[1], &["I will act.", scratch.trace(1, "react")["turns"][0]["problem"].as_str().unwrap()]);
    assert_has(&steps[2], &[r#""function_name":"click""#, "A room", r#""prompt_tokens":100"#]);
    assert_has(&steps[3], &[r#""function_name":"stop","arguments":{"answer":"done"}"#]);
    assert_eq!(trajectory["final_metrics"]["total_prompt_tokens"], 300);
    scratch.write("atif/1/react-1.json", "{}");
    scratch.coact("report out --atif atif").is_refused_for(&["react-1.json"]);
}

#[test]
#[ignore = "needs the atif package in COACT_PYTHON"]
fn the_formats_own_validator_takes_a_published_run_and_those_of_earlier_releases() {
    let earlier =
        ["v1", "v2"].map(|version| Scratch::new().with_copy(&format!("tests/fixtures/{version}/out"), "recording"));
    for scratch in earlier.into_iter().chain([with_the_recording()]) {
        scratch.coact("report recording --atif atif").exits(0);

        let mut python = Command::new(std::env::var("COACT_PYTHON").unwrap());
        let checked = python.args(["-c", VALIDATE]).current_dir(scratch.path("")).output().unwrap();
        let episodes = format!("{}\n", scratch.csv("recording/episodes.csv").len());
        assert_eq!(checked.stdout, episodes.as_bytes(), "{}", String::from_utf8_lossy(&checked.stderr));
    }
}
