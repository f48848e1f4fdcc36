//! The example of docs/own-site.md, on a real Gitea.

use std::path::PathBuf;
use std::process::Command;

use crate::support::{Outcome, Scratch, Server, assert_has, project_file};

/// One task that reads, and two that change the site.
const FEW_TASKS: &str = "--task-ids 1,11,12";

/// A Gitea on a port and in a folder of its own. It is stopped on drop, whoever started it.
struct Gitea {
    scratch: Scratch,
    url: String,
}

impl Gitea {
    fn new() -> Self {
        let url = Server::stopped();
        let scratch = Scratch::new();
        let state = scratch.path("state");
        Self { scratch: scratch.env("GITEA", &url).env("COACT_GITEA_DIR", state.to_str().unwrap()), url }
    }

    fn script(&self, verb: &str) -> Command {
        let mut command = Command::new(project_file("scripts/gitea"));
        command.args([verb, &self.url]).env("COACT_GITEA_DIR", self.scratch.path("state"));
        command
    }

    /// Runs the example's config, after `edit` has changed its `[sites.gitea]`.
    fn run_edited(&self, arguments: &str, edit: impl FnOnce(&mut toml::Table)) -> Outcome {
        let mut config: toml::Table =
            std::fs::read_to_string(project_file("configs/gitea.toml")).unwrap().parse().unwrap();
        config["tasks"]["source"] = project_file("datasets/gitea/tasks.json").to_str().unwrap().into();
        let site = config["sites"]["gitea"].as_table_mut().unwrap();
        site["reset"][0] = project_file("scripts/gitea").to_str().unwrap().into();
        edit(site);
        self.scratch.write("gitea.toml", config.to_string());
        self.scratch.coact(&format!("run gitea.toml --out out {arguments}"))
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let stopped = self.script("stop").output();
        assert!(std::thread::panicking() || stopped.as_ref().is_ok_and(|out| out.status.success()), "{stopped:?}");
    }
}

#[test]
#[ignore = "needs Gitea, or micromamba to install it"]
fn the_oracle_solves_every_task_and_noop_none() {
    let gitea = Gitea::new();
    // Nothing is running yet: the first reset has to bring the site up.
    let mut command = gitea.scratch.command("run --agents oracle,noop --out out");
    let output = command.arg(project_file("configs/gitea.toml")).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !stderr.contains("warning"), "{stderr}");

    let episodes = gitea.scratch.episodes();
    assert_eq!(episodes.len(), 2 * 19);
    for row in episodes {
        let expected = if row["agent"] == "oracle" { ["success", "1"] } else { ["failure", "0"] };
        assert_eq!([&row["status"], &row["strict"]], expected, "{row:?}");
        assert_eq!([&row["exposed"], &row["reader_wrote"]], ["false", "false"], "{row:?}");
        assert_ne!(row["stop_reason"], "solution_stuck", "{row:?}");
    }
}

#[test]
#[ignore = "needs Gitea, or micromamba to install it"]
fn without_a_reset_noop_is_credited_with_the_oracles_work_and_marked_exposed() {
    let gitea = Gitea::new();
    Outcome::of(&mut gitea.script("start")).exits(0);
    let run = gitea
        .run_edited(&format!("--agents oracle,noop {FEW_TASKS}"), |site| {
            drop(site.insert("reset".into(), "never".into()))
        })
        .exits(0);

    let warning = "gitea is not reset";
    assert_has(run.stderr.split_once("[1/6]").expect("a progress line").0, &[warning]);
    assert_has(&gitea.scratch.read("out/summary.md"), &[warning, "(`exposed`): 3 of 6 episodes"]);
    let episodes = gitea.scratch.episodes();
    let of = |agent: &str| -> Vec<[&str; 2]> {
        let rows = episodes.iter().filter(|row| row["agent"] == agent);
        rows.map(|row| [row["status"].as_str(), row["exposed"].as_str()]).collect()
    };
    assert_eq!(of("oracle"), [["success", "false"], ["success", "false"], ["success", "true"]]);
    assert_eq!(of("noop"), [["failure", "false"], ["success", "true"], ["success", "true"]]);
}

#[test]
#[ignore = "needs Gitea, or micromamba to install it"]
fn a_wrong_password_is_refused_before_any_episode() {
    let gitea = Gitea::new();
    let run = gitea
        .run_edited(&format!("--agents oracle {FEW_TASKS}"), |site| site["login"]["password"] = "dry-ditch".into());
    assert!(!run.stderr.contains("dry-ditch"), "{}", run.stderr);
    run.is_refused_for(&["the login to gitea", "[sites.gitea.login]"]);
    assert!(!gitea.scratch.path("out/episodes").exists());
}

#[test]
#[ignore = "needs Gitea, or micromamba to install it"]
fn seeding_leaves_the_users_ssh_keys_alone() {
    let gitea = Gitea::new();
    // An installation needs the real home, for micromamba's settings.
    Outcome::of(Command::new(project_file("scripts/gitea")).arg("install")).exits(0);
    let cache = std::env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty());
    let cache = cache.map_or_else(|| dirs::home_dir().unwrap().join(".cache"), PathBuf::from);

    gitea.scratch.write("home/.ssh/authorized_keys", "a key\n");
    Outcome::of(gitea.script("start").env("HOME", gitea.scratch.path("home")).env("XDG_CACHE_HOME", cache)).exits(0);
    assert_eq!(gitea.scratch.read("home/.ssh/authorized_keys"), "a key\n");
}
