//! Writes `docs/reference.md` from the flags, the config's types and the table of actions.
//! `INSTA_UPDATE=always scripts/test --lib reference` takes a change over.

use std::path::{Path, PathBuf};

use clap::{Arg, Command, CommandFactory};
use coact_browser::ActionSet;
use regex::Regex;
use serde_json::{Value, json};

use super::CommandLine;
use crate::config::Config;

const HEAD: &str = "# Reference

Every [command](#commands), [config key](#config-file) and [action](#actions). This page is generated from the code.

## Commands

Results go to standard output, and progress and warnings to standard error. `-v` logs each episode's turns there too.

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | A gate failed: a regression, a faulty task in `coact check`, or a replay whose scores differ from its recording's |
| 2 | Bad arguments, input or set-up, found before any episode |
| 3 | Episodes ended in error, or a gate is undecided |
| 130 | Interrupted |
";
const ABOUT_CONFIG: &str = "## Config file

A config file is TOML, and `coact init` writes one to start from. Flags override environment variables, which override \
the file. An unknown key is an error. Paths start at the file's folder, and its commands run there.
";
const ABOUT_ACTIONS: &str = "## Actions

The `webarena` set is WebArena's own, and `full` adds the rest. A part with a question mark may be left out. \
[The browser](browser.md#actions) says how they behave.

| Action | Set | Meaning |
|---|---|---|
";

/// Each table's name, a remark, and the file and type that define it.
const TABLES: [(&str, &str, &str, &str); 8] = [
    ("tasks", "Which tasks are played.", "crates/task/src/select.rs", "Selection"),
    ("run", "Who plays them, and how.", "src/config/file.rs", "RunConfig"),
    ("limits", "When an episode is stopped. They are the same for every agent.", "src/config/limits.rs", "Limits"),
    (
        "model",
        "The agents' [model](models.md). `[judge]` has the same keys, for the model that judges free-form answers; \
         with no `base_url` it uses the agents' endpoint, and with no `name` their model.",
        "crates/model/src/config.rs",
        "ModelConfig",
    ),
    ("browser", "What agents [see and can do](browser.md).", "crates/browser/src/lib.rs", "BrowserConfig"),
    ("agents.NAME", "[An agent of your own](own-agent.md).", "src/config/agent.rs", "AgentConfig"),
    (
        "sites.NAME",
        "[A site that you run](sites.md). The practice suite, MiniWoB++ and WebArena-Infinity bring their own.",
        "crates/env/src/site/config.rs",
        "SiteConfig",
    ),
    (
        "sites.NAME.login",
        "The forms and demo accounts of [WebArena's sites](webarena.md#tasks-of-your-own) are built in, so set only what differs.",
        "crates/env/src/site/login/mod.rs",
        "LoginConfig",
    ),
];

fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn row(cells: &[&str]) -> String {
    format!("| {} |\n", Vec::from_iter(cells.iter().map(|cell| cell.replace('|', r"\|"))).join(" | "))
}

fn flag_row(flag: &Arg) -> String {
    let value = flag.get_value_names().filter(|_| flag.get_action().takes_values()).map(|names| names[0].to_string());
    let name = Vec::from_iter(flag.get_long().map(|long| format!("--{long}")).into_iter().chain(value)).join(" ");
    let mut help = flag.get_help().unwrap().to_string().replace('<', r"\<").replace('*', r"\*");
    if flag.get_action().takes_values() {
        let choices = Vec::from_iter(flag.get_possible_values().iter().map(|choice| choice.get_name().to_owned()));
        help.extend((!choices.is_empty()).then(|| format!(" [one of: {}]", choices.join(", "))));
        help.extend(flag.get_default_values().iter().map(|usual| format!(" [default: {}]", usual.display())));
    }
    row(&[&format!("`{name}`"), &help])
}

/// A command that shares most flags of `run` only names them.
fn command_section(command: &Command, run: &Command) -> String {
    const MAX_REPEATED: usize = 8;
    let flags = || command.get_arguments().filter(|flag| !flag.is_hide_set());
    let is_shared =
        |flag: &&Arg| command.get_name() != "run" && run.get_arguments().any(|own| flag_row(own) == flag_row(flag));
    let is_brief = flags().filter(is_shared).count() > MAX_REPEATED;
    let (shared, own): (Vec<&Arg>, Vec<&Arg>) = flags().partition(|flag| is_brief && is_shared(flag));
    let names = Vec::from_iter(shared.iter().filter_map(|flag| Some(format!("`--{}`", flag.get_long()?))));
    let also =
        if is_brief { format!("\nAs in `coact run`: a config file, {}.\n", names.join(", ")) } else { String::new() };
    let (name, about) = (command.get_name(), command.get_about().unwrap());
    let rows = String::from_iter(own.into_iter().map(flag_row));
    format!("### `coact {name}`\n\n{about}.\n\n| Argument | Meaning |\n|---|---|\n{rows}{also}")
}

/// The keys that a table accepts, as it lists them when it refuses another.
fn accepted_keys(table: &str) -> Vec<String> {
    let refusal = toml::from_str::<Config>(&format!("[{table}]\nunknown = 1")).unwrap_err();
    refusal.message().split('`').skip(3).step_by(2).map(str::to_owned).collect()
}

fn table_section((table, remark, file, type_name): (&str, &str, &str, &str)) -> String {
    let source = std::fs::read_to_string(project_file(file)).unwrap();
    let fields = source.split_once(&format!("struct {type_name} {{")).unwrap().1.split_once("\n}").unwrap().0;
    let defaults = json!(Config::default());
    let key_row = |key: &String| {
        let field = Regex::new(&format!(r"((?:\s+///.*)+)(?:\s+#\[.*)*\s+(?:pub\S* )?{key}:")).unwrap();
        let comment = field.captures(fields).unwrap_or_else(|| panic!("`{key}` in {file} has no comment"));
        let meaning = Vec::from_iter(comment[1].split_whitespace().filter(|word| *word != "///")).join(" ");
        let usual = Some(&defaults[table][key]).filter(|usual| ![Value::Null, json!([]), json!({})].contains(usual));
        row(&[&format!("`{key}`"), &usual.map(|usual| format!("`{usual}`")).unwrap_or_default(), &meaning])
    };
    let rows = String::from_iter(accepted_keys(table).iter().map(key_row));
    format!("### `[{table}]`\n\n{remark}\n\n| Key | Default | Meaning |\n|---|---|---|\n{rows}")
}

fn action_rows() -> String {
    let basic = ActionSet::Webarena.list();
    let action = |line: &str| {
        let (form, meaning) = line.split_once(": ").unwrap();
        let set = if basic.lines().any(|own| own.ends_with(meaning)) { "both" } else { "full" };
        row(&[&format!("`{form}`"), set, meaning])
    };
    ActionSet::Full.list().lines().map(action).collect()
}

#[test]
fn the_reference_is_that_of_the_code() {
    let coact = CommandLine::command();
    let run = coact.find_subcommand("run").unwrap();
    let mut parts = vec![HEAD.to_owned()];
    parts.extend(coact.get_subcommands().map(|command| command_section(command, run)));
    parts.push(ABOUT_CONFIG.to_owned());
    parts.extend(TABLES.map(table_section));
    parts.push(ABOUT_ACTIONS.to_owned() + &action_rows());

    let (page, path) = (parts.join("\n"), project_file("docs/reference.md"));
    if std::env::var("INSTA_UPDATE").is_ok_and(|when| when == "always") {
        std::fs::write(&path, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), page);
}
