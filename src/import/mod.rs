//! Turns the results of another harness into a run folder.

mod arrange;
mod entry;
mod harness;
mod json_table;
mod rescore;
mod score_files;
mod study;
mod table;

use std::path::{Path, PathBuf};

pub(crate) use arrange::Doubled;
use arrange::{Arranged, agent_name};
use coact_base::error::{Error, Result};
use coact_base::secrets::Secrets;
use coact_env::benchmark;
use coact_env::score::{Checks, Rules};
use coact_task::Task;
use entry::{Entry, Known, Source};
pub(crate) use rescore::assumed_addresses;
use serde_json::json;

use crate::config::Config;
use crate::experiment::{Experiment, Variant};
use crate::store::{Folder, Imported, Manifest, Provenance, Trace};

/// Each task gets an episode for each trial, so one stray column could make millions.
const MAX_TRIALS: usize = 100;

pub(crate) struct Import<'a> {
    pub(crate) source: &'a Path,
    pub(crate) agent: &'a str,
    pub(crate) score_column: Option<&'a str>,
    pub(crate) doubled: Option<Doubled>,
    pub(crate) skips_missing: bool,
    pub(crate) config: &'a Config,
}

impl Import<'_> {
    /// `tasks` are chosen from `all`. Nothing is written unless the whole source can be read.
    pub(crate) fn write(&self, all: &[Task], mut tasks: Vec<Task>, out: &Folder) -> Result<()> {
        let (agent, known) = (agent_name(self.agent), Known::new(all));
        if !agent.contains(|c: char| c.is_ascii_alphanumeric()) || agent.len() > 100 {
            return Err(Error::new(
                format!("`{}` is no name for an agent", self.agent),
                "use letters, digits, - and _",
            ));
        }
        check_unused(out)?;
        let source = self.read(&known)?;
        let layout = source.layout.clone();
        let mut arranged = arrange::arrange(source, &known, &Known::new(&tasks), &agent, self.doubled)
            .map_err(|e| e.about(&self.source.display().to_string()))?;
        if self.skips_missing {
            let lacks = |task: &mut Task| {
                !arranged.trials.get(&task.task_id).is_some_and(|own| own.iter().any(Entry::is_given))
            };
            let skipped: Vec<String> = tasks.extract_if(.., lacks).map(|task| task.task_id.to_string()).collect();
            arranged.note("Left out of the rates, as the source lacks these tasks", &skipped);
        }
        let manifest = self.manifest(&tasks, agent, layout, &arranged)?;
        let checks = tasks.iter().map(Checks::of).collect::<Result<Vec<_>>>()?;

        let _lock = out.lock()?;
        check_unused(out)?;
        let mut ids = manifest.episodes().map(|(_, id)| id);
        for (task, checks) in tasks.iter().zip(&checks) {
            let mut entries = arranged.trials.remove(&task.task_id).unwrap_or_default().into_iter();
            for id in ids.by_ref().take(manifest.trials as usize) {
                let entry = entries.next().unwrap_or_default();
                let capture = rescore::capture(&entry, task, checks);
                let verdict = |rules| capture.as_ref().map(|capture| checks.verdict(capture, rules));
                let result =
                    Imported { reference: verdict(Rules::Reference), strict: verdict(Rules::Strict), ..entry.result };
                let objective = entry.intent.unwrap_or_else(|| task.intent.clone());
                out.keep_imported(id, result, &Trace { objective, capture, ..Trace::default() })?;
            }
        }
        // Last, so that an import that was cut off leaves no run.
        out.begin(&manifest, &tasks, &Secrets::default())
    }

    fn read(&self, known: &Known<'_>) -> Result<Source> {
        let source = self.source;
        if !source.is_dir() && !harness::is_log(source) {
            return table::read(source, self.score_column, known);
        }
        let refuse = |cause: &str, hint: &str| Err(Error::new(format!("{} {cause}", source.display()), hint));
        if self.score_column.is_some() {
            return refuse("is no table, so it has no columns", "drop --score-column");
        }
        if Folder::at(source).holds_run() {
            return refuse("is a run folder already", "give it to `coact report` or `coact compare` as it is");
        }
        let walk = walkdir::WalkDir::new(source).sort_by_file_name().into_iter();
        let found = walk.map(|found| found.map(walkdir::DirEntry::into_path)).collect::<Result<Vec<PathBuf>, _>>();
        match found.map_err(|e| Error::unreadable(source, e))? {
            found if found.iter().any(|path| study::is_its(path)) => Ok(study::read(&found, known)),
            found if found.iter().any(|path| score_files::is_its(path)) => Ok(score_files::read(source, &found)),
            found if found.iter().any(|path| harness::is_its(path)) => harness::read(source, &found),
            _ => refuse(
                "holds no summary_info.json of AgentLab or BrowserGym, no eval_result.json of WebArena-Verified, and no log of WebArena's harness",
                "name a folder of those, or a CSV or JSON Lines file",
            ),
        }
    }

    fn manifest(&self, tasks: &[Task], agent: String, layout: String, arranged: &Arranged) -> Result<Manifest> {
        let (trials, source) = (arranged.trials.values().map(Vec::len).max().unwrap_or(1), self.source.display());
        if trials > MAX_TRIALS {
            let cause = format!("{source} has {trials} trials of one task, and the limit is {MAX_TRIALS}");
            return Err(Error::new(cause, "check its `trial` or `seed` column, or split it"));
        }
        if !arranged.trials.values().flatten().any(Entry::is_given) {
            return Err(Error::new(format!("{source} has no score or answer in any row"), "check --score-column"));
        }
        let experiment = Experiment {
            task_ids: tasks.iter().map(|task| task.task_id.clone()).collect(),
            tasks_sha256: coact_task::hash(tasks),
            suite: benchmark::suite_of(tasks),
            trials: trials as u32,
            agents: [(agent, Variant::default())].into(),
            ..Experiment::default()
        };
        // The source's verdicts count as the reference's, so that its published figure is kept.
        let has_verdicts = arranged.trials.values().flatten().any(|entry| entry.result.score.is_some());
        Ok(Manifest {
            scoring: if has_verdicts { Rules::Reference } else { Rules::Strict },
            imported: Some(Provenance { source: source.to_string(), layout, notes: arranged.notes.clone() }),
            seed: self.config.tasks.seed,
            config: json!({ "tasks": self.config.tasks }),
            ..Manifest::new(experiment, tasks)
        })
    }
}

/// Any file there may be somebody's only copy, the source's own included.
fn check_unused(out: &Folder) -> Result<()> {
    let mut entries = out.path.read_dir().into_iter().flatten().flatten();
    if entries.all(|entry| entry.file_name() == ".lock") {
        return Ok(());
    }
    let held = if out.holds_run() { "a run" } else { "files" };
    Err(Error::new(format!("{} already holds {held}", out.path.display()), "give --out a new or empty folder"))
}
