//! How fast the practice suite is. `cargo bench --bench suite` runs both parts; `-- copies` or `-- oracle` runs one.

use std::process::Command;
use std::time::{Duration, Instant};

use coact::PracticeSite;

const COPIES: usize = 101;
const ORACLE_RUN: &str = "run --agents oracle --sample 100 --jobs 3";

fn main() {
    // Cargo adds `--bench`. Without it this is `cargo test --all-targets`, which should not wait for 500 episodes.
    let (flags, parts): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let runs_all = parts.is_empty() && flags.iter().any(|flag| flag == "--bench");
    for (name, part) in [("copies", fresh_copies as fn()), ("oracle", oracle)] {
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
    let folder = tempfile::tempdir().expect("a scratch folder");
    let out = folder.path().join("run");
    let mut command = Command::new(env!("CARGO_BIN_EXE_coact"));
    command.args(ORACLE_RUN.split(' ')).arg("--out").arg(&out);
    let started = Instant::now();
    let output = command.output().expect("coact starts");
    let seconds = started.elapsed().as_secs();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let mut episodes = csv::Reader::from_path(out.join("episodes.csv")).expect("the run wrote its episodes");
    let rows = episodes.deserialize::<Episode>().collect::<Result<Vec<_>, _>>().expect("the episodes are readable");
    let solved = rows.iter().filter(|episode| episode.status == "success").count();
    println!("coact {ORACLE_RUN}: {solved} of {} tasks solved in {seconds} s", rows.len());
    assert_eq!(solved, rows.len(), "a time for unsolved tasks means nothing");
}

#[derive(serde::Deserialize)]
struct Episode {
    status: String,
}
