//! `configs/paper.toml` from a folder that has nothing, on a real engine with stand-ins for the images.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use serde_json::json;

use super::{official, quitter};
use crate::support::engine::Engine;
use crate::support::stand_ins::images;
use crate::support::steps::{click, goto, see};
use crate::support::{Scratch, Server, assert_has, conformance_file, squeezed};

const FORUM: &str = "postmill-populated-exposed-withimg";

/// Serves files whole or from a byte on, and lists the ranges that it was asked for.
fn mirror(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> (Server, Arc<Mutex<Vec<String>>>) {
    let ranges = Arc::<Mutex<Vec<String>>>::default();
    let with_file = |routes: Router, (name, file): (String, Vec<u8>)| {
        let (asked, file) = (Arc::clone(&ranges), axum::body::Bytes::from(file));
        let answer = async move |head: HeaderMap| {
            let Some(range) = head.get("range").map(|range| range.to_str().unwrap()) else {
                return (StatusCode::OK, file);
            };
            asked.lock().unwrap().push(range.to_owned());
            (
                StatusCode::PARTIAL_CONTENT,
                file.slice(range["bytes=".len()..range.len() - 1].parse::<usize>().unwrap()..),
            )
        };
        routes.route(&format!("/{name}"), get(answer))
    };
    (Server::start(files.into_iter().fold(Router::new(), with_file)), ranges)
}

fn data() -> impl Iterator<Item = (String, Vec<u8>)> {
    images::data().into_iter().map(|(name, file)| (name.to_owned(), file))
}

fn run_the_papers_config(engine: &Engine, scratch: &Scratch, flags: &str, sample: usize) -> String {
    let (model, tasks) = (quitter(), conformance_file("test.raw.json"));
    let arguments = format!("configs/paper.toml --tasks {} {} {flags}", tasks.display(), model.flags());

    let ran = scratch.coact(&format!("run {arguments} --sample {sample} --out paper")).exits(0);

    assert_has(
        &squeezed(&ran.stdout),
        &[
            "| agent | shopping | shopping_admin | reddit | gitlab | map | all |",
            "| coact-fs (published) | 24.0 | 17.0 | 14.0 | 10.0 | 15.0 | 16.0 |",
            "Success by tier on shopping",
            "| coact (published) | 52.0 | 16.0 | 0.0 |",
            "were not measured here",
        ],
    );
    let episodes = scratch.csv("paper/episodes.csv");
    assert_eq!(episodes.len(), 15 * sample);
    assert!(episodes.iter().all(|row| row["exposed"] == "false") && !ran.stderr.contains("warning"), "{}", ran.stderr);
    assert_eq!(scratch.json("paper/run.json")["images"].as_object().unwrap().len(), 5);
    assert_eq!(engine.leftovers(), "");
    ran.stderr
}

/// On one copy of the forum, more posts than it allows as it is shipped. Then two sites at once, with no control service.
fn post_and_cross_sites(scratch: &Scratch, flags: &str) {
    let post = [goto("__REDDIT__/submit"), click("button", "Create submission")];
    let directions = goto("http://openstreetmap.org/directions?engine=fossgis_osrm_car&route=1");
    let mut across =
        official(97, &[goto("http://wikipedia.org/wiki/Maine"), see("/A/Maine"), directions, see("Distance: 1km")]);
    across["eval"] = json!({ "eval_types": ["command"], "command": r#"
        for id in $(docker ps -q); do docker exec $id netstat -ltn | grep :8877 >&2 && exit 1; done
        echo pass"# });
    let tasks = (600..604).map(|id| official(id, &post)).chain([across]);
    scratch.write("tasks.json", json!(Vec::from_iter(tasks)).to_string());

    scratch.run(&format!("--agents oracle --reset agent --yes {flags}")).exits(0);

    assert_eq!(scratch.column("status"), ["success"; 5], "{:?}", scratch.column("reason"));
}

#[test]
#[ignore = "needs root, scripts/engine install, and WebArena's data in COACT_CONFORMANCE_DIR"]
fn the_papers_config_downloads_the_original_images_and_gives_both_tables() {
    images::serve_if_asked();
    let Some(engine) = Engine::apart("docker") else { return };
    images::make(&engine, "original");
    let archive = tempfile::NamedTempFile::new().unwrap();
    engine.docker(&format!("save --output {} {FORUM}", archive.path().display()));
    engine.docker(&format!("rmi {FORUM}"));
    let archive = std::fs::read(archive.path()).unwrap();
    let begun = archive[..1000].to_vec();
    let (mirror, ranges) = mirror(data().chain([(format!("{FORUM}.tar"), archive)]));
    let scratch = engine.scratch().env("COACT_IMAGES_URL", &mirror.url);
    let scratch = {
        let cache = scratch.path("cache");
        scratch.env("XDG_CACHE_HOME", cache.to_str().unwrap())
    };
    let arguments = format!(
        "run configs/paper.toml --tasks {} --agents noop --tiers fixed",
        conformance_file("test.raw.json").display()
    );

    let planned = scratch.coact(&format!("{arguments} --dry-run")).exits(0).stdout;
    assert_has(
        &planned,
        &[
            "site shopping: shopping_final_0712 (",
            "withimg.tar (about 107.0 GB on disk)",
            "further disk: about 167.0 GB",
        ],
    );
    scratch.coact(&arguments).is_refused_for(&["withimg.tar (", "osrm_routing.tar (1 MB)", "in all about", "--yes"]);
    assert!(ranges.lock().unwrap().is_empty());

    scratch.write(&format!("cache/coact/downloads/{FORUM}.tar"), begun);
    let told = run_the_papers_config(&engine, &scratch, "--yes", 1);

    assert_eq!(told.matches("setting up").count(), 4);
    assert!(ranges.lock().unwrap().contains(&"bytes=1000-".to_owned()));
    assert_eq!(scratch.everything_in("cache/coact/downloads"), "");
    post_and_cross_sites(&scratch, "");
}

#[test]
#[ignore = "needs root, scripts/engine install, and WebArena's data in COACT_CONFORMANCE_DIR"]
fn the_papers_config_gives_both_tables_on_the_images_of_verified() {
    images::serve_if_asked();
    let Some(engine) = Engine::apart("docker") else { return };
    images::make(&engine, "verified");
    let (mirror, _) = mirror(data());
    let scratch = engine.scratch().env("COACT_IMAGES_URL", &mirror.url);

    run_the_papers_config(&engine, &scratch, "--yes --images Verified", 1);

    post_and_cross_sites(&scratch, "--images verified");
    let doctor = |setting: &str| {
        scratch.write("coact.toml", format!("[sites.gitlab]\n{setting}"));
        scratch.write("tasks.json", official(44, &[]).to_string());
        scratch.coact("doctor coact.toml --tasks tasks.json --agents noop --images verified --reset agent")
    };
    assert_has(&doctor("").exits(0).stdout, &["ok    site gitlab: starts", "ok    login to gitlab"]);
    // The stand-in refuses what the profile's settings avoid.
    for (setting, words) in [
        ("shm_size = '64m'\nstart_timeout_seconds = 3", "status 500"),
        (
            "image = 'am1n3e/webarena-verified-gitlab'\nport = 8023\nshm_size = '1g'\nurl = 'localhost:8024'",
            "redirects to another host",
        ),
        ("setup = ['mysql']", "exit code 127"),
    ] {
        assert_has(&doctor(setting).exits(2).stdout, &["FAIL", words]);
    }
}

#[test]
#[ignore = "needs root, scripts/engine install, and WebArena's data in COACT_CONFORMANCE_DIR"]
fn the_papers_config_writes_1500_rows() {
    images::serve_if_asked();
    let Some(engine) = Engine::apart("docker") else { return };
    images::make(&engine, "original");
    let (mirror, _) = mirror(data());

    run_the_papers_config(&engine, &engine.scratch().env("COACT_IMAGES_URL", &mirror.url), "--yes", 100);
}
