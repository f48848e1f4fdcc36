//! Finds the tasks that a selection names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_task::{Selection, Task};

use super::KNOWN;
use super::parts::{Benchmark, Catalogue, Notice};
use super::pinned::download;
use crate::picture;
use crate::score::Original;

/// What `--tasks` names: `NAME`, `NAME:DIR`, or a path.
pub struct Source {
    pub benchmark: Option<&'static Benchmark>,
    /// Of the benchmark's folder, or of the task files.
    pub path: Option<PathBuf>,
}

impl Source {
    /// A path in it is relative to `base`.
    pub fn new(written: &Path, base: &Path) -> Self {
        let text = written.to_string_lossy();
        let (name, folder) = text.split_once(':').map_or((&*text, None), |(name, folder)| (name, Some(folder)));
        let is_meant = |benchmark: &&Benchmark| {
            benchmark.name.eq_ignore_ascii_case(name)
                && benchmark.catalogue.is_some_and(|catalogue| catalogue.has_folder() || folder.is_none())
        };
        match KNOWN.into_iter().find(is_meant) {
            None => Self { benchmark: None, path: Some(base.join(written)) },
            benchmark => Self { benchmark, path: folder.map(|folder| base.join(with_home(folder))) },
        }
    }

    pub fn written(&self) -> PathBuf {
        match (self.benchmark, &self.path) {
            (Some(benchmark), Some(folder)) => format!("{}:{}", benchmark.name, folder.display()).into(),
            (Some(benchmark), None) => benchmark.name.into(),
            (None, path) => path.clone().unwrap_or_default(),
        }
    }

    async fn tasks(&self, notice: Notice<'_>) -> Result<Vec<Task>> {
        match (self.benchmark.and_then(|benchmark| benchmark.catalogue), self.path.as_deref()) {
            (Some(catalogue), folder) => catalogue.tasks(folder, notice).await,
            (None, Some(path)) if path.exists() => {
                coact_task::load(path, |task| super::of(task).label.is_some(), notice)
            }
            (None, _) => {
                let listed = KNOWN.into_iter().filter(|benchmark| benchmark.catalogue.is_some());
                let names: Vec<String> = listed.map(|benchmark| format!("`{}`", benchmark.name)).collect();
                let cause = format!("there is no task file or folder {}", self.written().display());
                Err(Error::new(cause, format!("correct the path, or use one of {}", names.join(", "))))
            }
        }
    }
}

/// A shell does not expand `~` after a colon.
fn with_home(folder: &str) -> PathBuf {
    folder.strip_prefix("~/").zip(dirs::home_dir()).map_or(folder.into(), |(rest, home)| home.join(rest))
}

/// Every task of the source, before any choice by site, id or sample.
pub async fn all_tasks(selection: &Selection, notice: Notice<'_>) -> Result<Vec<Task>> {
    let mut tasks = Source::new(&selection.source, Path::new("")).tasks(notice).await?;
    for task in &mut tasks {
        super::of(task).label.inspect(|label| label(task));
    }
    if let Some(table) = &selection.tier_table {
        coact_task::apply_tier_table(table, &mut tasks, notice)?;
    }
    Ok(tasks)
}

/// The chosen tasks, ready to be played.
pub async fn selected_tasks(selection: &Selection, notice: Notice<'_>) -> Result<Vec<Task>> {
    let mut tasks = all_tasks(selection, notice).await?;
    if let Some(file) = &selection.solutions {
        tasks = coact_task::with_solutions(file, tasks, selection.seed)?;
    }
    let mut tasks = without_broken(selection, tasks, notice)?;
    for benchmark in KNOWN {
        let mut own: Vec<&mut Task> = tasks.iter_mut().filter(|task| super::of(task).name == benchmark.name).collect();
        if let Some(catalogue) = benchmark.catalogue.filter(|_| !own.is_empty()) {
            catalogue.prepare(&mut own, selection.seed, notice).await?;
        }
    }
    let mut with_commands = 0;
    for task in &tasks {
        with_commands += usize::from(task.check_command()?.or(task.setup_program()?).is_some());
    }
    if with_commands > 0 {
        notice(format!("note: tasks that will run commands from their file on this machine: {with_commands}"));
    }
    Ok(tasks)
}

/// Gets what these tasks need besides their sites, or refuses to play them.
pub async fn provide(tasks: &[Task], notice: Notice<'_>) -> Result<()> {
    for benchmark in KNOWN {
        let own = Vec::from_iter(tasks.iter().filter(|task| super::of(task).name == benchmark.name));
        if let Some(catalogue) = benchmark.catalogue.filter(|_| !own.is_empty()) {
            catalogue.provide(&own, notice).await?;
        }
    }
    for task in tasks {
        provide_pictures(task).await.map_err(|e| e.about(&format!("task {}", task.task_id)))?;
    }
    Ok(())
}

async fn provide_pictures(task: &Task) -> Result<()> {
    let mut paths = Vec::from_iter(task.pictures.iter().map(|path| task.folder.join(path)));
    for original in task.picture_checks().flat_map(|check| check.originals()).map(Original::of) {
        let Some(path) = original.path(&task.folder)? else { continue };
        if let Original::Web(url) = original
            && picture::format_of(&path).is_err()
        {
            let hint = format!("save that picture as {}, or leave the task out", path.display());
            let failed =
                |cause| Error::new(format!("its check needs {url}, which cannot be downloaded: {cause}"), hint);
            files::write(&path, download(url).await.map_err(failed)?)?;
        }
        paths.push(path);
    }
    paths.iter().try_for_each(|path| picture::format_of(path).map(drop))
}

/// Applies the selection. Broken tasks go first, so that they take no place in a sample.
fn without_broken(selection: &Selection, mut tasks: Vec<Task>, notice: Notice<'_>) -> Result<Vec<Task>> {
    let mut absences = BTreeSet::new();
    tasks.retain(|task| {
        let mut flaws = super::of(task).flaws.iter().filter(|_| !selection.takes_broken());
        let flaw = flaws.find(|flaw| flaw.broken_on().is_some() && flaw.concerns(&task.task_id));
        absences.extend(flaw.map(|flaw| (task.category().to_owned(), flaw.absence())));
        flaw.is_none()
    });
    if tasks.is_empty() && !absences.is_empty() {
        return Err(Error::new("all of these tasks are known to be broken", "add --include-broken to take them"));
    }
    let chosen = selection.apply(tasks, notice)?;
    absences.retain(|(site, _)| chosen.iter().any(|task| task.category() == site));
    absences.into_iter().for_each(|(_, absence)| notice(absence));
    Ok(chosen)
}

/// Whether a copy of the task is not enough to play it, because it uses files that lie with its source.
pub fn needs_source(task: &Task) -> bool {
    task.eval.command.is_some()
        || task.setup_command.is_some()
        || !task.upload_files.is_empty()
        || !task.pictures.is_empty()
        || task.picture_checks().next().is_some()
        || super::of(task).host().and(super::of(task).catalogue).is_some_and(Catalogue::has_folder)
}
