//! A run under seeded kills and a failing model gives what an undisturbed one does. `scripts/chaos` runs it in full.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use nix::sys::signal::Signal;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::engine::Engine;
use crate::support::processes::{Part, kill_part, leftovers, passed_in_its_own_process, signal};
use crate::support::{Model, Scratch, eventually, notes, project_file, reply};

#[derive(Clone, Copy)]
enum Victim {
    Part(Part),
    Coact,
    Containers,
    Engine,
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Follows links by the hash of its prompt, so any difference in a page changes the rest of the episode.
fn wanderer(failure_rate: f64, seed: u64) -> Model {
    let (mut random, links) = (ChaCha8Rng::seed_from_u64(seed), Regex::new(r"(\[\d+\]) link").unwrap());
    Model::answering(move |request| {
        if random.random_bool(failure_rate) {
            let statuses = [StatusCode::INTERNAL_SERVER_ERROR, StatusCode::TOO_MANY_REQUESTS, StatusCode::OK];
            return (statuses[random.random_range(0..statuses.len())], "no reply").into_response();
        }
        let mut hasher = DefaultHasher::new();
        request.turn().hash(&mut hasher);
        let (hash, ids): (_, Vec<_>) = (hasher.finish() as usize, links.captures_iter(request.turn()).collect());
        match ids.get(hash % (ids.len() * 5 / 4 + 1)) {
            Some(link) => reply(format!("```click {}```", &link[1])),
            None => reply("```stop [N/A]```"),
        }
    })
}

/// The `result.json` of each episode that has been scored. It holds a time, so a second play would change it.
fn finished(scratch: &Scratch) -> BTreeMap<PathBuf, String> {
    let files = walkdir::WalkDir::new(scratch.path("out/episodes")).into_iter().flatten();
    let results = files.filter(|file| file.file_name() == "result.json").map(walkdir::DirEntry::into_path);
    let read = results.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap_or_default()));
    read.filter(|(_, text)| text.contains(r#""scored""#)).collect()
}

/// Each episode's row, pages and actions, without what a retry may change.
fn outcomes(scratch: &Scratch) -> Vec<Value> {
    let outcome = |mut row: crate::support::Row| {
        row.retain(|column, _| !["seconds", "attempts"].contains(&column.as_str()));
        let trace = scratch.trace(row["task_id"].parse().unwrap(), &row["agent"]);
        let turns = trace["turns"].as_array().unwrap().iter();
        json!([row, turns.map(|turn| json!([turn["url"], turn["observation"], turn["action"]])).collect::<Value>()])
    };
    scratch.episodes().into_iter().map(outcome).collect()
}

#[test]
fn kills_and_a_failing_model_change_no_outcome() {
    if passed_in_its_own_process() {
        return;
    }
    let (episodes, kills) = (setting("COACT_CHAOS_EPISODES", 15), setting("COACT_CHAOS_KILLS", 4));
    let config = project_file("examples/agents.toml");
    let arguments =
        format!("{} --agents oracle,react,python --sample {} --max-steps 12", config.display(), episodes / 15);
    let victims = [Victim::Part(Part::Browser), Victim::Coact, Victim::Part(Part::Driver), Victim::Part(Part::Tab)];

    let temporary = disturb(&Scratch::new, &arguments, (episodes, kills), &victims, None);

    assert!(eventually(|| leftovers(temporary.path()).is_empty()), "{:?}", leftovers(temporary.path()));
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn kills_of_containers_and_of_the_engine_change_no_outcome() {
    let Some(engine) = Engine::apart("docker") else { return };
    let (episodes, kills) = (setting("COACT_CHAOS_EPISODES", 24) / 4 * 2, setting("COACT_CHAOS_KILLS", 6) / 2);
    let config = format!("{}setup = ['echo Set >>/data/notes']", notes::SITE);
    let scratch =
        || notes::scratch(&engine, &config, (1..=episodes as u64 / 2).map(|id| notes::writer(id, "First Set")));
    let victims = [Victim::Containers, Victim::Engine, Victim::Coact, Victim::Part(Part::Browser)];

    disturb(
        &scratch,
        "coact.toml --tasks tasks.json --agents oracle,react --max-steps 4",
        (episodes, kills),
        &victims,
        Some(&engine),
    );

    assert!(eventually(|| engine.leftovers().is_empty()), "{}", engine.leftovers());
}

/// Plays a run calmly and then under kills, and holds the two together. Gives the second's folder for temporary files.
fn disturb(
    scratch: &dyn Fn() -> Scratch,
    arguments: &str,
    (episodes, kills): (usize, usize),
    victims: &[Victim],
    engine: Option<&Engine>,
) -> TempDir {
    let seed = setting("COACT_CHAOS_SEED", 1) as u64;
    let arguments = |model: &Model| format!("run {arguments} --jobs 3 --out out {}", model.flags());
    let (calm, steady) = (scratch(), wanderer(0.0, seed));
    calm.coact(&arguments(&steady)).exits(0);

    let (scratch, model, temporary) = (scratch(), wanderer(0.2, seed), tempfile::tempdir().unwrap());
    let (mut random, mut seen) = (ChaCha8Rng::seed_from_u64(seed), BTreeMap::new());
    let mut count_finished = || {
        let now = finished(&scratch);
        assert!(seen.iter().all(|(path, text)| now.get(path) == Some(text)), "a finished episode ran again");
        seen = now;
        seen.len()
    };
    let (mut coact, mut dealt, mut starts) = (scratch.start(&arguments(&model), temporary.path()), 0, 1);
    loop {
        std::thread::sleep(Duration::from_millis(random.random_range(0..400)));
        if let Some(status) = coact.try_wait().unwrap() {
            if status.success() {
                break;
            }
            starts += 1;
            assert!(matches!(status.code(), None | Some(3)) && starts < 2 * kills + 5, "{}", scratch.read("log"));
            coact = scratch.start(&arguments(&model), temporary.path());
        } else if dealt < kills && count_finished() > dealt * episodes * 3 / 4 / kills {
            dealt += usize::from(match victims[dealt % victims.len()] {
                Victim::Part(part) => kill_part(coact.id(), part),
                Victim::Coact => signal(coact.id().cast_signed(), Signal::SIGKILL),
                Victim::Containers => engine.is_some_and(Engine::kill_containers),
                Victim::Engine => engine.inspect(|engine| engine.kill_and_start_again()).is_some(),
            });
            // The next kill waits for an episode, or it would find the run still starting.
            let before = count_finished();
            eventually(|| coact.try_wait().unwrap().is_some() || count_finished() > before);
        }
    }

    assert_eq!((count_finished(), dealt), (episodes, kills));
    outcomes(&scratch).iter().zip(&outcomes(&calm)).for_each(|(disturbed, calm)| assert_eq!(disturbed, calm));
    let (calls, needed) = (model.requests().len(), steady.requests().len());
    println!(
        "{episodes} episodes came out the same after {kills} kills and {starts} starts, in {calls} calls for {needed}"
    );
    temporary
}
