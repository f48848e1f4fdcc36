//! What the practice suite costs. `cargo bench --bench suite` runs every part; `-- copies`, `oracle` or `tokens` one.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use coact::PracticeSite;
use serde::Deserialize;

const COPIES: usize = 101;
/// About the tokens of `react`'s instructions, an objective and the last action.
const REST_OF_PROMPT: f64 = 320.0;

fn main() {
    // Cargo adds `--bench`. Without it this is `cargo test --all-targets`, which should not wait for 500 episodes.
    let (flags, parts): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let runs_all = parts.is_empty() && flags.iter().any(|flag| flag == "--bench");
    for (name, part) in [("copies", fresh_copies as fn()), ("oracle", oracle), ("tokens", tokens)] {
        if runs_all || parts.iter().any(|asked| asked == name) {
            part();
        }
    }
}

#[tokio::main]
async fn fresh_copies() {
    println!("A fresh copy of a site, as the median of {COPIES}:");
    for name in PracticeSite::names() {
        // The first copy also generates the site's data.
        let first = time_copy(name).await;
        let mut times = Vec::new();
        for _ in 0..COPIES {
            times.push(time_copy(name).await);
        }
        times.sort();
        println!("  {name:<15}{:>10.2?}  (the first: {first:.2?})", times[COPIES / 2]);
    }
}

async fn time_copy(name: &str) -> Duration {
    let started = Instant::now();
    let _site = PracticeSite::start(name, 0).await.expect("the site starts");
    started.elapsed()
}

fn oracle() {
    let (solved, tasks) = solve("--sample 100", tempfile::tempdir().expect("a scratch folder").path());
    assert_eq!(solved.len(), tasks, "a figure for unsolved tasks means nothing");
}

/// `TASKS` names another benchmark that has solutions, with its flags.
fn tokens() {
    let tasks = std::env::var("TASKS").unwrap_or_else(|_| "--sites all".to_owned());
    let count = |text: &str| tiktoken_rs::cl100k_base_singleton().encode_ordinary(text).len();
    let runs = ["webarena", "compact", "page"].map(|style| {
        let out = tempfile::tempdir().expect("a scratch folder");
        (style, solve(&format!("{tasks} --observation {style}"), out.path()).0, out)
    });
    let solved = Vec::from_iter(runs[0].1.iter().filter(|id| runs.iter().all(|(_, solved, _)| solved.contains(id))));
    println!("The mean of the {} tasks that were solved in all forms:", solved.len());
    for (style, _, out) in &runs {
        let read = |id: &&String| {
            let path = out.path().join(format!("episodes/{id}/oracle-1/trace.json"));
            serde_json::from_slice::<Trace>(&std::fs::read(path).expect("a trace")).expect("a readable trace").turns
        };
        let pages = Vec::from_iter(solved.iter().flat_map(read).map(|turn| count(&turn.observation)));
        let [calls, of_pages] = [pages.len(), pages.iter().sum()].map(|sum| sum as f64 / solved.len() as f64);
        let whole = of_pages + calls * REST_OF_PROMPT;
        println!("  {style}: {calls:.2} calls, {of_pages:.0} tokens of pages and {whole:.0} of whole prompts");
    }
}

/// Gives the ids of the tasks that were solved, and the number of all.
fn solve(flags: &str, out: &Path) -> (Vec<String>, usize) {
    let arguments = format!("run --agents oracle --jobs 3 {flags}");
    let mut command = Command::new(env!("CARGO_BIN_EXE_coact"));
    command.args(arguments.split(' ')).arg("--out").arg(out);
    let started = Instant::now();
    let output = command.output().expect("coact starts");
    let seconds = started.elapsed().as_secs();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let mut episodes = csv::Reader::from_path(out.join("episodes.csv")).expect("the run wrote its episodes");
    let rows = episodes.deserialize::<Episode>().collect::<Result<Vec<_>, _>>().expect("the episodes are readable");
    let solved = Vec::from_iter(rows.iter().filter(|row| row.status == "success").map(|row| row.task_id.clone()));
    println!("coact {arguments}: {} of {} tasks solved in {seconds} s", solved.len(), rows.len());
    (solved, rows.len())
}

#[derive(Deserialize)]
struct Episode {
    task_id: String,
    status: String,
}

#[derive(Deserialize)]
struct Trace {
    turns: Vec<Turn>,
}

#[derive(Deserialize)]
struct Turn {
    observation: String,
}
