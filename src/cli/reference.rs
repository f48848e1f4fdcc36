//! Writes `docs/reference.md` from the flags, the config's schema and the table of actions.
//! `INSTA_UPDATE=always scripts/test --lib reference` takes a change over.

use std::path::Path;

use clap::{Arg, Command, CommandFactory};
use coact_browser::{ActionSet, BrowserConfig};
use coact_env::site::SiteConfig;
use coact_model::ModelConfig;
use coact_task::Selection;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::CommandLine;
use crate::agent::AgentSpec;
use crate::config::{AgentConfig, RunConfig};
use crate::experiment::Limits;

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

/// With every type written out where it is used.
fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().into()
}

fn key_rows(table: &Value, prefix: &str) -> String {
    let key_row = |(key, about): (&String, &Value)| {
        let meaning = Vec::from_iter(about["description"].as_str()?.split_whitespace()).join(" ");
        let usual = Some(&about["default"]).filter(|usual| ![Value::Null, json!([]), json!({})].contains(usual));
        Some(row(&[
            &format!("`{key}`"),
            &usual.map(|usual| format!("`{usual}`")).unwrap_or_default(),
            &format!("{prefix}{meaning}"),
        ]))
    };
    let keys = table["properties"].as_object().into_iter().flatten().filter(|(_, about)| about["const"].is_null());
    keys.map(|key| key_row(key).unwrap_or_else(|| panic!("`{}` has no comment", key.0))).collect()
}

fn table_sections() -> [String; 8] {
    let (site, kinds) = (schema::<SiteConfig>(), schema::<AgentSpec>());
    let of_kind =
        |kind: &Value| key_rows(kind, &format!("For `{}`. ", kind["properties"]["kind"]["const"].as_str().unwrap()));
    let of_kinds = String::from_iter(kinds["oneOf"].as_array().unwrap().iter().map(of_kind));
    let rows = |table: &Value| key_rows(table, "");
    [
        ("tasks", "Which tasks are played.", rows(&schema::<Selection>())),
        ("run", "Who plays them, and how.", rows(&schema::<RunConfig>())),
        ("limits", "When an episode is stopped. They are the same for every agent.", rows(&schema::<Limits>())),
        (
            "model",
            "The agents' [model](models.md). `[judge]` has the same keys, for the model that judges free-form answers; \
             with no `base_url` it uses the agents' endpoint, and with no `name` their model.",
            rows(&schema::<ModelConfig>()),
        ),
        ("browser", "What agents [see and can do](browser.md).", rows(&schema::<BrowserConfig>())),
        ("agents.NAME", "[An agent of your own](own-agent.md).", rows(&schema::<AgentConfig>()) + &of_kinds),
        (
            "sites.NAME",
            "[A site that you run](sites.md). The practice suite, MiniWoB++ and WebArena-Infinity bring their own.",
            rows(&site),
        ),
        (
            "sites.NAME.login",
            "The forms and demo accounts of [WebArena's sites](webarena.md#tasks-of-your-own) are built in, so set only what differs.",
            rows(&site["properties"]["login"]),
        ),
    ]
    .map(|(table, remark, rows)| format!("### `[{table}]`\n\n{remark}\n\n| Key | Default | Meaning |\n|---|---|---|\n{rows}"))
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
    parts.extend(table_sections());
    parts.push(ABOUT_ACTIONS.to_owned() + &action_rows());

    let (page, path) = (parts.join("\n"), Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference.md"));
    if std::env::var("INSTA_UPDATE").is_ok_and(|when| when == "always") {
        std::fs::write(&path, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), page);
}
