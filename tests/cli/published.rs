//! The runs in `results/`, behind the README's table and chart.

use regex::Regex;

use crate::support::{Scratch, assert_has, project_file};

pub fn with_the_recording(benchmark: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("run.tar.gz", std::fs::read(project_file(&format!("results/{benchmark}/run.tar.gz"))).unwrap());
    scratch.coact("report run.tar.gz --out recording").exits(0);
    scratch
}

fn committed(name: &str) -> String {
    std::fs::read_to_string(project_file(name)).unwrap()
}

#[test]
fn the_published_tables_and_chart_are_those_of_the_recordings() {
    for benchmark in ["miniwob", "infinity", "forced-stop"] {
        let scratch = with_the_recording(benchmark);

        for name in ["summary.md", "summary.csv", "episodes.csv", "charts/success-by-agent.svg"] {
            let published = format!("results/{benchmark}/{name}");
            assert_eq!(scratch.read(&format!("recording/{name}")), committed(&published), "{published}");
        }
        for row in
            scratch.csv("recording/summary.csv").iter().filter(|row| row["site"] == "all" && row["tier"] == "all")
        {
            let (agent, solved) = (
                format!("| `{}` |", row["agent"]),
                Regex::new(&format!(r"\b{}/{}\b", row["successes"], row["episodes"])).unwrap(),
            );
            let has_row =
                committed("results/README.md").lines().any(|line| line.starts_with(&agent) && solved.is_match(line));
            assert!(has_row, "results/README.md lacks {solved} for {agent}");
        }
    }
}

#[test]
#[ignore = "needs the miniwob package in COACT_PYTHON"]
fn some_tasks_of_the_published_run_replay_by_their_actions() {
    let replay = with_the_recording("miniwob")
        .coact("run --replay-actions run.tar.gz --sample 4 --jobs 2 --out replayed")
        .exits(0);

    assert_has(&replay.stderr, &["20 of 20 episodes ended as in the recording"]);
}

#[test]
#[ignore = "needs the miniwob package in COACT_PYTHON"]
fn a_published_forced_stop_replays_by_its_actions() {
    let scratch = with_the_recording("forced-stop");

    let replay = scratch.coact("run --replay-actions recording --task-ids enter-text-dynamic --out out").exits(0);

    assert_has(&replay.stderr, &["3 of 3 episodes ended as in the recording"]);
    assert_eq!(scratch.column("stop_reason"), ["page_ended", "page_ended", "forced_stop"]);
}
