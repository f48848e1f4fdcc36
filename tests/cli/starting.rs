//! What a new user does first.

#[cfg(target_os = "linux")]
mod local_model;
mod machines;

use crate::support::{Scratch, assert_has};

#[test]
fn the_starter_files_run_and_are_never_overwritten() {
    let scratch = Scratch::new();

    scratch.coact("init new").exits(0);
    scratch.coact("run new/coact.toml --agents oracle,noop --out out").exits(0);

    assert_eq!(scratch.column("status"), ["success", "failure"]);
    scratch.write("tasks.json", "mine");
    scratch.coact("init").is_refused_for(&["tasks.json already exists"]);
    assert!(scratch.read("tasks.json") == "mine" && !scratch.path("coact.toml").exists());
}

#[test]
fn every_setting_that_the_starter_config_suggests_is_accepted() {
    let scratch = Scratch::new();
    scratch.coact("init").exits(0);
    let suggestion = regex::Regex::new(r"(?m)^# (\[|\w+ = )").unwrap();
    scratch.write("coact.toml", &*suggestion.replace_all(&scratch.read("coact.toml"), "$1"));
    scratch.write("mine.txt", "Be brief.");

    let outcome = scratch.coact("run coact.toml --agents mine,react --dry-run").exits(0);

    assert_has(&outcome.stdout, &["episodes: 2"]);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert_has(&Scratch::new().coact(&format!("completions {shell}")).exits(0).stdout, &["doctor", "max-drop"]);
    }
}
