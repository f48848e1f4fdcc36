//! Where settings come from. Each layer overrides those before it: the file, the environment, a recording, the flags.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files::{self, variable};
use coact_env::benchmark::{Source, needs_source};
use coact_model::{ModelConfig, ModelSpec};
use figment::Figment;
use figment::providers::Serialized;
use serde::Serialize;
use serde_json::json;

use super::file::Config;
use super::mode::Recording;

/// What a replay keeps of how its recording ran, unless the file says otherwise. None of it names a program or a host.
const CARRIED_OVER: [(&str, &[&str]); 3] = [
    ("run", &["jobs", "retries", "check_timeout_seconds", "screenshots", "images", "ignore"]),
    ("model", PRICES),
    ("judge", PRICES),
];
/// It is found by this name from any folder, so that an installed `coact` needs no checkout.
const PAPER: (&str, &str) = ("configs/paper.toml", include_str!("../../configs/paper.toml"));
const PRICES: &[&str] = &["input_price", "cached_input_price", "output_price", "prices"];

pub(crate) struct Layers {
    settings: Figment,
    file: Option<PathBuf>,
    /// As the file has it.
    model: ModelConfig,
}

impl Layers {
    /// The file's settings, if there is one, under those of the environment.
    pub(crate) fn new(file: Option<&Path>) -> Result<Self> {
        let folder = file.and_then(Path::parent).unwrap_or(Path::new("")).to_owned();
        let text = match file {
            Some(file) if file == Path::new(PAPER.0) && !file.exists() => PAPER.1.to_owned(),
            _ => file.map(files::read_text).transpose()?.unwrap_or_default(),
        };
        let invalid = |e| {
            let cause = format!("{}: {}", file.unwrap_or(&folder).display(), without_secrets(&e, &text).trim_end());
            Error::new(cause, "correct it; docs/reference.md lists every key")
        };
        // Only this reading knows the line of a mistake.
        let Config { tasks, run, model, .. } = toml::from_str(&text).map_err(invalid)?;
        let settings = Figment::from(Serialized::defaults(toml::from_str::<toml::Table>(&text).map_err(invalid)?));
        let source = settings.contains("tasks.source").then(|| Source::new(&tasks.source, &folder).written());
        let [tier_table, solutions, out] =
            [tasks.tier_table, tasks.solutions, run.out].map(|path| Some(folder.join(path?)));
        Ok(Self { settings, file: file.map(Path::to_owned), model }
            .set("tasks.source", source)
            .set("tasks.tier_table", tier_table)
            .set("tasks.solutions", solutions)
            .set("run.out", out)
            .set("model.name", variable("COACT_MODEL"))
            .set("browser.binary", variable("CHROMIUM"))
            .set("browser.driver", variable("CHROMEDRIVER")))
    }

    /// Overrides a key, if there is a value for it.
    pub(crate) fn set(self, key: &str, value: Option<impl Serialize>) -> Self {
        value.into_iter().fold(self, |layers, value| layers.put(key, value))
    }

    /// Adds to a list.
    pub(crate) fn add(self, key: &str, more: &[String]) -> Self {
        Self { settings: self.settings.admerge(Serialized::default(key, more)), ..self }
    }

    /// Puts a recording's experiment over them. `has_source` if a flag says where the tasks are.
    pub(crate) fn under(self, recording: &Recording, has_source: bool) -> Result<Self> {
        let (run, mut layers) = (&recording.manifest, self);
        for (table, key) in CARRIED_OVER.into_iter().flat_map(|(table, keys)| keys.iter().map(move |key| (table, key)))
        {
            layers = layers.fill(&format!("{table}.{key}"), &run.config[table][key]);
        }
        Ok(layers
            .with_tasks_of(recording, has_source)?
            .put("run", json!({ "agents": run.agent_names(), "trials": run.trials, "reset": run.reset }))
            .put("run", json!({ "scoring": run.scoring, "tiers": run.tiers, "published": run.published }))
            .put("limits", run.limits)
            .put("browser", &run.browser)
            .with_model("model", run.model.as_ref())
            .with_model("judge", run.judge.as_ref()))
    }

    pub(crate) fn config(self) -> Result<Config> {
        let unusable = |cause: String| Error::new(format!("the settings cannot be used: {cause}"), "correct that key");
        let mut config: Config =
            self.settings.extract().map_err(|e| unusable(format!("{}: {}", e.path.join("."), e.kind)))?;
        fold_case(&mut config.sites).and_then(|()| fold_case(&mut config.agents)).map_err(unusable)?;
        config.file = self.file;
        let (folder, secret) = (config.folder().to_owned(), config.secret_variables());
        for site in config.sites.values_mut() {
            site.folder.clone_from(&folder);
            site.withheld = secret.iter().filter(|name| !site.needs_variable(name)).cloned().collect();
        }
        Ok(Config { model: config.model.in_place_of(&self.model), ..config })
    }

    fn put(self, key: &str, value: impl Serialize) -> Self {
        Self { settings: self.settings.merge(Serialized::default(key, value)), ..self }
    }

    /// Where no layer has the key.
    fn fill(self, key: &str, value: &serde_json::Value) -> Self {
        let is_wanted = !value.is_null() && !self.settings.contains(key);
        self.set(key, is_wanted.then_some(value))
    }

    /// Tables are merged, so what a spec may leave out is first cleared.
    fn with_model(self, table: &str, spec: Option<&ModelSpec>) -> Self {
        ["extra", "revision"]
            .iter()
            .fold(self, |layers, key| layers.set(&format!("{table}.{key}"), spec.map(|_| ())))
            .set(table, spec)
    }

    /// From the recording's own copy, unless they use files that lie with their source.
    fn with_tasks_of(self, Recording { folder, manifest, .. }: &Recording, has_source: bool) -> Result<Self> {
        let ids: coact_task::IdList = manifest.stopped_after().unwrap_or(&manifest.task_ids).iter().cloned().collect();
        let layers =
            self.put("tasks", json!({ "ids": ids, "seed": manifest.seed, "sites": [], "sample": null, "shard": null }));
        if !folder.tasks().is_ok_and(|tasks| tasks.iter().any(needs_source)) {
            let layers = layers.put("tasks", json!({ "tier_table": null, "solutions": null }));
            return Ok(layers.put("tasks.source", folder.path.join("tasks.json")));
        }
        let recorded = &manifest.config["tasks"];
        if !has_source && !layers.settings.contains("tasks.source") {
            check_source(Path::new(recorded["source"].as_str().unwrap_or_default()), &folder.path)?;
        }
        let keys = ["source", "tier_table", "solutions"];
        Ok(keys.into_iter().fold(layers, |layers, key| layers.fill(&format!("tasks.{key}"), &recorded[key])))
    }
}

/// A recording may come from anyone, so it cannot bring code of its own, or point to some that came with it.
fn check_source(source: &Path, run: &Path) -> Result<()> {
    let Some(path) = Source::new(source, Path::new("")).path else { return Ok(()) };
    let is_outside = run.canonicalize().is_ok_and(|run| !path.starts_with(run));
    if is_outside && path.canonicalize().is_ok_and(|real| real == path) {
        return Ok(());
    }
    Err(Error::new(
        format!("the tasks of {} run code from {}, which is gone or came with the run", run.display(), path.display()),
        "say with --tasks where they are on this machine",
    ))
}

fn fold_case<T>(tables: &mut BTreeMap<String, T>) -> Result<(), String> {
    std::mem::take(tables).into_iter().try_for_each(|(name, table)| match tables.insert(name.to_lowercase(), table) {
        Some(_) => Err(format!("`{name}` is configured twice")),
        None => Ok(()),
    })
}

/// The error's own display quotes the line, which may hold a password.
fn without_secrets(error: &toml::de::Error, text: &str) -> String {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line = before.matches('\n').count();
    let key =
        text.lines().nth(line).and_then(|line| line.split_once('=')).map(|(key, _)| format!(" (`{}`)", key.trim()));
    // It looks like any other space, and comes with text that is copied from a web page.
    let has_odd_space = text.lines().nth(line).is_some_and(|line| line.contains('\u{a0}'));
    let remark = if has_odd_space { "; the line has a no-break space" } else { "" };
    format!("line {}{}: {}{remark}", line + 1, key.unwrap_or_default(), error.message())
}
