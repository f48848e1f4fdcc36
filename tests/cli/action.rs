//! The script of the GitHub Action.

use std::path::Path;
use std::process::Command;

use crate::support::{Outcome, Scratch, assert_has, project_file};

/// The token of a fork's pull request can read and not write. The base branch has no run yet.
const GH: &str = r#"case "$*" in
"run list "* | "api --paginate "*) ;;
"api --silent --method "*) echo "gh: Resource not accessible by integration (HTTP 403)" >&2; exit 1 ;;
*) exit 64 ;;
esac"#;
/// A secret that is kept back is an empty text.
const FORK: [(&str, &str); 7] = [
    ("NO_SECRETS", "true"),
    ("OPENAI_API_KEY", ""),
    ("PULL_REQUEST", "7"),
    ("COMMENT", "true"),
    ("GITHUB_WORKFLOW", "Agents"),
    ("GITHUB_BASE_REF", "main"),
    ("GITHUB_REPOSITORY", "ann/agents"),
];

fn step(scratch: &Scratch, name: &str, inputs: &[(&str, &str)]) -> Outcome {
    scratch.write_script("bin/gh", GH);
    scratch.write("GITHUB_OUTPUT", "");
    let folder = Path::new(env!("CARGO_BIN_EXE_coact")).parent().unwrap();
    let path = format!("{}:{}:{}", scratch.path("bin").display(), folder.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new(project_file("scripts/action"));
    for (name, _) in scratch.command("").get_envs().filter(|(_, value)| value.is_none()) {
        command.env_remove(name);
    }
    command.arg(name).current_dir(scratch.path("")).envs(inputs.iter().copied()).env("NAME", "results");
    command.envs(["RUNNER_TEMP", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"].map(|name| (name, scratch.path(name))));
    Outcome::of(command.env("PATH", path))
}

#[test]
fn it_runs_and_fails_its_gate_on_a_drop() {
    let scratch = Scratch::new();
    for (out, kind) in [("base", "oracle"), ("new", "noop")] {
        scratch.write("my config.toml", format!("[agents.mine]\nkind = '{kind}'"));
        let inputs = [("CONFIG", "my config.toml"), ("ARGS", "--agents mine\n--task-ids 1001"), ("OUT", out)];
        step(&scratch, "play", &inputs).exits(0);
        step(&scratch, "play", &inputs).exits(2);
    }

    let against = [("CONFIG", "my config.toml"), ("BASELINE", "base")];
    for (out, more, is_gate) in [("gated", "", true), ("part", "--shard 1/1", false)] {
        let args = format!("--agents mine --task-ids 1001 {more}");
        step(&scratch, "play", &[&against[..], &[("ARGS", &*args), ("OUT", out), ("PULL_REQUEST", "7")]].concat())
            .exits(0);
        let run = scratch.json(&format!("{out}/run.json"));
        assert_eq!((run["reuses"].as_str(), run["against"].is_object()), (Some("base"), is_gate));
    }
    step(&scratch, "gate", &[("OUT", "gated"), ("BASELINE", "base")]).exits(3);
    assert_has(&scratch.read("GITHUB_STEP_SUMMARY"), &["1 of 1 lost task", "0 of 11 further trials"]);

    step(&scratch, "gate", &[("OUT", "base"), ("MIN_SUCCESS", "100")]).exits(0);
    step(&scratch, "gate", &[("OUT", "new"), ("MIN_SUCCESS", "100")]).exits(1);
    step(&scratch, "gate", &[("OUT", "new"), ("BASELINE", "base"), ("MAX_DROP", "5")]).exits(1);
    assert_has(&scratch.read("GITHUB_STEP_SUMMARY"), &["Success by site", "1001"]);
}

#[test]
fn a_forks_pull_request_is_warned_of_where_it_lacks_a_key_and_gated_where_it_needs_none() {
    let scratch = Scratch::new();
    let on_fork = |name, inputs: &[(&str, &str)]| step(&scratch, name, &[&FORK, inputs, &[("OUT", "out")]].concat());
    let with_model = ("ARGS", "--agents react --task-ids 1001");

    for inputs in [&[with_model][..], &[with_model, ("SHARD", "1/1")], &[("MERGE", "true")]] {
        assert_has(&on_fork("play", inputs).exits(0).stdout, &["::warning::No agent was played"]);
        assert_eq!(scratch.read("GITHUB_OUTPUT"), "");
        step(&scratch, "play", &[inputs, &[("OUT", "out")]].concat()).exits(2);
    }

    assert_has(&on_fork("baseline", &[]).exits(0).stdout, &["::warning::There is no baseline"]);
    on_fork("play", &[("ARGS", "--agents noop --task-ids 1001")]).exits(0);
    assert_eq!(scratch.read("GITHUB_OUTPUT"), "artifact=results\n");
    assert_has(&on_fork("gate", &[]).exits(0).stdout, &["::warning::No comment was made"]);
    on_fork("gate", &[("MIN_SUCCESS", "50")]).exits(1);
}

/// `src/download-artifact.ts` of actions/download-artifact v8 gives a lone artifact no folder of its own.
#[test]
fn shards_merge_as_they_are_downloaded_and_a_lone_one_of_two_names_the_other() {
    for (shards, code, told) in [
        (&[("1/1", "")][..], 0, "merged"),
        (&[("1/2", "a"), ("2/2", "b")], 0, "merged"),
        (&[("1/2", "")], 2, "2/2 is missing"),
    ] {
        let scratch = Scratch::new();
        for (shard, folder) in shards {
            let out = format!("RUNNER_TEMP/coact/shards/results/{folder}");
            scratch.coact(&format!("run --agents noop --task-ids 1001,1002 --shard {shard} --out {out}")).exits(0);
        }

        assert_has(&step(&scratch, "play", &[("MERGE", "true"), ("OUT", "out")]).exits(code).stderr, &[told]);
    }
}
