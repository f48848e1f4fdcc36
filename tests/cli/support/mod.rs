//! What the tests share: the `coact` command in a scratch folder, local servers, and readers of its output.

mod club;
#[cfg(target_os = "linux")]
pub mod engine;
mod evaluator;
mod lamp;
mod model;
#[cfg(target_os = "linux")]
pub mod notes;
#[cfg(target_os = "linux")]
pub mod processes;
mod server;
pub mod services;
pub mod stand_ins;
pub mod steps;

use std::collections::HashMap;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

pub use club::Club;
pub use lamp::{lamp, lamp_task};
pub use model::{Model, Request, reply};
use serde_json::{Value, json};
pub use server::{Server, outsider, pages, spare_port};
pub use stand_ins::StandIns;
use tempfile::TempDir;

const SETTINGS: [&str; 26] = [
    "OPENAI_BASE_URL",
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_BASE_URL",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_GEMINI_BASE_URL",
    "AZURE_OPENAI_AD_TOKEN",
    "AZURE_OPENAI_API_KEY",
    "AZURE_OPENAI_ENDPOINT",
    "COACT_MODEL",
    "COACT_ENV_TOKEN",
    "COACT_IMAGES_URL",
    "COACT_INFINITY_DIR",
    "COACT_MINIWOB_DIR",
    "SHOPPING",
    "SHOPPING_ADMIN",
    "REDDIT",
    "GITLAB",
    "MAP",
    "WIKIPEDIA",
    "HOMEPAGE",
    "CLASSIFIEDS",
    "CLASSIFIEDS_RESET_TOKEN",
    "COACT_TASKS_URL",
];

/// A folder in which `coact` runs, with none of the developer's own models, sites or containers.
pub struct Scratch {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

/// A row of a CSV file, by column.
pub type Row = HashMap<String, String>;

impl Scratch {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), variables: Vec::new() }
    }

    /// With `tasks.json`, and `site` as the address of the site `app`.
    pub fn with_tasks(site: &Server, tasks: impl serde::Serialize) -> Self {
        let scratch = Self::new().env("APP", &site.url);
        scratch.write("tasks.json", json!(tasks).to_string());
        scratch
    }

    /// With a copy of one of the repository's folders.
    pub fn with_copy(self, source: &str, name: &str) -> Self {
        let root = project_file(source);
        for file in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            let copy = Path::new(name).join(file.path().strip_prefix(&root).unwrap());
            self.write(copy.to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Writes a shell script that can be run.
    pub fn write_script(&self, name: &str, script: &str) {
        self.write(name, format!("#!/bin/sh\n{script}"));
        std::fs::set_permissions(self.path(name), Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|e| panic!("{name}: {e}"))
    }

    /// The text of all the files below a folder.
    pub fn everything_in(&self, name: &str) -> String {
        match self.path(name).read_dir() {
            Ok(entries) => entries.map(|entry| self.everything_in(entry.unwrap().path().to_str().unwrap())).collect(),
            Err(_) => String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap()).into_owned(),
        }
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut value = self.json(name);
        change(&mut value);
        self.write(name, value.to_string());
    }

    pub fn csv(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_reader(self.read(name).as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    /// `arguments` are split at white space.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_coact"));
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        for name in SETTINGS {
            command.env_remove(name);
        }
        command.env("DOCKER_HOST", format!("unix://{}", self.path("no-engine").display()));
        command.env("NO_PROXY", "127.0.0.1").envs(self.variables.iter().cloned());
        command
    }

    /// Starts `coact` with its temporary files in `temporary`, and its standard error in the file `log`.
    pub fn start(&self, arguments: &str, temporary: &Path) -> Child {
        let log = std::fs::File::options().create(true).append(true).open(self.path("log")).unwrap();
        self.command(arguments).env("TMPDIR", temporary).stdout(Stdio::null()).stderr(log).spawn().unwrap()
    }

    pub fn coact(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs `tasks.json` into the folder `out`.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.coact(&format!("run --tasks tasks.json --out out {arguments}"))
    }

    pub fn episodes(&self) -> Vec<Row> {
        self.csv("out/episodes.csv")
    }

    /// One column of `out/episodes.csv`, by task and then agent.
    pub fn column(&self, name: &str) -> Vec<String> {
        self.episodes().iter().map(|row| row[name].clone()).collect()
    }

    pub fn trace(&self, task_id: u64, agent: &str) -> Value {
        self.json(&format!("out/episodes/{task_id}/{agent}-1/trace.json"))
    }

    /// Those of all of an episode's turns.
    pub fn events(&self, task_id: u64, agent: &str) -> Vec<Value> {
        let trace = self.trace(task_id, agent);
        let turns = trace["turns"].as_array().unwrap();
        turns.iter().filter_map(|turn| turn["events"].as_array()).flatten().cloned().collect()
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Exit code 2, with a message that has all these words and a next step.
    #[track_caller]
    pub fn is_refused_for(&self, words: &[&str]) {
        assert_eq!(self.code, Some(2), "{}\n{}", self.stdout, self.stderr);
        assert_has(&self.stderr, words);
        assert!(self.stderr.contains("hint:") || self.stderr.contains("--help"), "{}", self.stderr);
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// With one space for each run of white space.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// So many plain tasks, on a site of two pages.
pub fn jobs(count: u64) -> (Server, Scratch) {
    let site = Server::start(pages(&[("/", "<a href=/room>Enter</a>"), ("/room", "A room")]));
    let scratch = Scratch::with_tasks(&site, Vec::from_iter((1..=count).map(|id| task(id, json!({})))));
    (site, scratch)
}

/// A task on the site `app` whose answer is "done", with `fields` put in.
pub fn task(id: u64, fields: Value) -> Value {
    let mut task = json!({
        "task_id": id,
        "sites": ["app"],
        "intent": format!("Do job {id}."),
        "start_url": "__APP__",
        "writes": false,
        "eval": { "eval_types": ["string_match"], "reference_answers": { "exact_match": "done" } },
    });
    task.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    task
}

/// Waits up to two minutes for something that happens in another process.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(20))).any(|_| condition())
}

/// A file of the repository.
pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// The driver that `coact` would choose.
pub fn chromedriver() -> PathBuf {
    which::which(std::env::var_os("CHROMEDRIVER").unwrap_or("chromedriver".into())).unwrap()
}

/// The path of a browser that is not the headless shell.
pub fn full_browser() -> String {
    ["google-chrome", "chromium"].into_iter().find_map(|name| which::which(name).ok()).unwrap().display().to_string()
}

/// The Python that has Playwright, browser-use and the MCP client.
pub fn python_with_agents() -> String {
    std::env::var("COACT_TEST_AGENTS_PYTHON").expect("COACT_TEST_AGENTS_PYTHON is set")
}

/// A file of WebArena's data.
pub fn conformance_file(name: &str) -> PathBuf {
    let folder = std::env::var_os("COACT_CONFORMANCE_DIR").expect("COACT_CONFORMANCE_DIR is set");
    std::path::absolute(Path::new(&folder).join(name)).unwrap()
}
