//! The run in `results/`, behind the README's table and chart.

use regex::Regex;

use crate::support::{Scratch, assert_has, project_file};

pub fn with_the_recording() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("run.tar.gz", std::fs::read(project_file("results/miniwob/run.tar.gz")).unwrap());
    scratch.coact("report run.tar.gz --out recording").exits(0);
    scratch
}

fn committed(name: &str) -> String {
    std::fs::read_to_string(project_file(name)).unwrap()
}

#[test]
fn the_published_tables_and_chart_are_those_of_the_recording() {
    let scratch = with_the_recording();

    for name in ["summary.md", "summary.csv", "episodes.csv", "charts/success-by-tier.svg"] {
        assert_eq!(scratch.read(&format!("recording/{name}")), committed(&format!("results/miniwob/{name}")), "{name}");
    }
    for row in scratch.csv("recording/summary.csv").iter().filter(|row| row["site"] == "all") {
        let agent = format!("| `{}` |", row["agent"]);
        let solved = Regex::new(&format!(r"\b{}/{}\b", row["successes"], row["episodes"])).unwrap();
        let has_row =
            committed("results/README.md").lines().any(|line| line.starts_with(&agent) && solved.is_match(line));
        assert!(has_row, "results/README.md lacks {solved} for {agent}");
    }
}

#[test]
#[ignore = "needs the miniwob package in COACT_PYTHON"]
fn some_tasks_of_the_published_run_replay() {
    let replay = with_the_recording().coact("run --replay run.tar.gz --sample 4 --jobs 2 --out replayed").exits(0);

    assert_has(&replay.stderr, &["16 of 16 episodes ended as in the recording"]);
}
