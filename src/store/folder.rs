//! Where a run's files are, and reading and writing its records.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_base::secrets::Secrets;
use coact_env::benchmark::{self, Evaluator};
use coact_model::{Origin, Prompts, digest};
use coact_task::Task;

use super::against::Against;
use super::imported::Imported;
use super::manifest::Manifest;
use super::migrate::{self, FORMAT_VERSION};
use super::record::{EpisodeId, ImportedRecord, Record, check_agent_name};
use super::trace::{Trace, Turn};

const ENTRIES: [&str; 12] = [
    "run.json",
    "tasks.json",
    PROMPTS,
    "episodes",
    "replies",
    "episodes.csv",
    "summary.csv",
    "summary.md",
    "junit.xml",
    "report.html",
    "trajectories",
    "charts",
];
const PROMPTS: &str = "prompts.json";
/// The turns of an episode that is being played, a line each.
const LIVE: &str = "live.jsonl";
const RESULT: &str = "result.json";
const TRACE: &str = "trace.json";

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
}

impl Folder {
    /// From `RUN` or `RUN:AGENT`. A folder's own name may hold a colon, as a time of day does.
    pub(crate) fn with_agent(text: &str) -> (Self, Option<String>) {
        let split = text.rsplit_once(':').filter(|_| !Path::new(text).is_dir());
        let (run, agent) = split.map_or((text, None), |(run, agent)| (run, Some(agent.to_owned())));
        (Self::at(Path::new(run)), agent)
    }

    pub(crate) fn at(path: &Path) -> Self {
        Self { path: path.to_owned() }
    }

    /// Creates it if need be, and keeps other processes out while the returned file is open.
    pub(crate) fn lock(&self) -> Result<File> {
        let opened = std::fs::create_dir_all(&self.path).and_then(|()| File::create(self.path.join(".lock")));
        let file = opened.map_err(|e| Error::unwritable(&self.path, e))?;
        match file.try_lock() {
            Ok(()) => {
                files::remove_partial(&self.path);
                Ok(file)
            }
            Err(TryLockError::Error(e)) => Err(Error::unwritable(&self.path, e)),
            Err(TryLockError::WouldBlock) => Err(Error::new(
                format!("another coact process is using {}", self.path.display()),
                "wait for it to end, or choose another --out",
            )),
        }
    }

    pub(crate) fn holds_run(&self) -> bool {
        self.manifest_path().exists()
    }

    pub(crate) fn manifest(&self) -> Result<Manifest> {
        let path = self.manifest_path();
        if !self.holds_run() {
            let cause = format!("{} is no run folder: it has no run.json", self.path.display());
            return Err(Error::new(cause, "name the folder that `coact run` wrote"));
        }
        // No report needs them.
        let prompts: Prompts = files::read_json(&self.path.join(PROMPTS)).unwrap_or_default();
        let manifest: Manifest = files::read_versioned(&path, FORMAT_VERSION, |run| {
            run.as_object_mut().map(|fields| fields.insert("prompts".to_owned(), serde_json::json!(prompts)));
            migrate::manifest(run);
        })?;
        // Anybody may have made the folder.
        let mut names = manifest.agents.keys();
        names.try_for_each(|name| check_agent_name(name)).map_err(|e| e.about(&path.display().to_string()))?;
        Ok(manifest)
    }

    pub(crate) fn refuse_run(&self, hint: &str) -> Result<()> {
        if self.holds_run() {
            Err(Error::new(format!("{} holds another run", self.path.display()), hint))
        } else {
            Ok(())
        }
    }

    /// All that a run writes here, as far as it is there.
    pub(crate) fn own_entries(&self) -> impl Iterator<Item = PathBuf> {
        let names = ENTRIES.into_iter().chain(benchmark::evaluators().map(Evaluator::folder));
        names.map(|name| self.path.join(name)).filter(|path| path.symlink_metadata().is_ok())
    }

    /// Before a run is written here. With no `run.json`, a file with the name of one of ours is somebody else's.
    pub(crate) fn refuse_foreign_files(&self) -> Result<()> {
        let Some(taken) = self.own_entries().next().filter(|_| !self.holds_run()) else { return Ok(()) };
        Err(Error::new(
            format!("the run would overwrite {}, which is no part of it", taken.display()),
            "choose another --out",
        ))
    }

    /// `use_of_it` is what only a run that was played here allows.
    pub(crate) fn refuse_import(&self, use_of_it: &str, hint: &str) -> Result<()> {
        if self.manifest().is_ok_and(|manifest| manifest.imported.is_some()) {
            let cause = format!("{} holds imported results, which coact cannot {use_of_it}", self.path.display());
            return Err(Error::new(cause, hint));
        }
        Ok(())
    }

    pub(crate) fn tasks(&self) -> Result<Vec<Task>> {
        files::read_json(&self.path.join("tasks.json"))
    }

    pub(crate) fn trace(&self, id: &EpisodeId) -> Result<Trace> {
        let mut trace = files::read_json(&self.episode(id).join(TRACE))?;
        migrate::trace(&mut trace);
        Ok(trace)
    }

    pub(crate) fn has_trace(&self, id: &EpisodeId) -> bool {
        self.episode(id).join(TRACE).exists()
    }

    /// Why a trace that is there cannot be read. One that was removed, as to save space, is no damage.
    pub(crate) fn damage_to_trace(&self, id: &EpisodeId) -> Option<String> {
        let path = self.episode(id).join(TRACE);
        (self.has_trace(id) && self.trace(id).is_err()).then(|| format!("run folder: {} is damaged", path.display()))
    }

    pub(crate) fn begin(&self, manifest: &Manifest, tasks: &[Task], secrets: &Secrets) -> Result<()> {
        self.keep_manifest(manifest)?;
        // What is there from the start can be hidden from an agent.
        for folder in [self.path.join("episodes"), self.replies()] {
            std::fs::create_dir_all(&folder).map_err(|e| Error::unwritable(&folder, e))?;
        }
        files::write_json(&self.path.join("tasks.json"), &secrets.hidden(&tasks))
    }

    /// The prompts are long, and have a file of their own.
    pub(super) fn keep_manifest(&self, manifest: &Manifest) -> Result<()> {
        let mut fields = serde_json::to_value(manifest).map_err(|e| Error::unwritable(&self.manifest_path(), e))?;
        let prompts = fields.as_object_mut().and_then(|all| all.shift_remove("prompts"));
        files::write_json(&self.manifest_path(), &fields)?;
        files::write_json(&self.path.join(PROMPTS), &prompts)
    }

    pub(crate) fn conclude(&self, against: Against) -> Result<()> {
        self.keep_manifest(&Manifest { against: Some(against), ..self.manifest()? })
    }

    pub(crate) fn replies(&self) -> PathBuf {
        self.path.join("replies")
    }

    /// Its replies, for a replay. `manifest` is its own.
    pub(crate) fn as_origin(&self, manifest: &Manifest) -> Origin {
        let digest = if manifest.migrated_from.is_some() { migrate::reply_digest } else { digest };
        Origin::Recording { folder: self.replies(), digest }
    }

    /// A record that is missing or damaged is an error, so a resume plays its episode.
    pub(crate) fn record(&self, id: &EpisodeId) -> Record {
        let path = self.episode(id).join(RESULT);
        match files::read_json(&path).or_else(|_| files::read_json::<ImportedRecord>(&path).map(Record::from)) {
            Ok(record) => migrate::record(record),
            Err(_) if !path.exists() => Record::not_run(id.clone()),
            Err(_) => Record::damaged(id, format!("run folder: {} is damaged", path.display())),
        }
    }

    /// A resume also plays again an episode whose trace is damaged.
    pub(crate) fn record_to_resume(&self, id: &EpisodeId) -> Record {
        self.damage_to_trace(id).map_or_else(|| self.record(id), |damage| Record::damaged(id, damage))
    }

    /// Moves what an earlier attempt left to `attempts/N`.
    pub(crate) fn set_aside(&self, id: &EpisodeId) -> Result<()> {
        let folder = self.episode(id);
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let left: Vec<_> = entries.filter(|entry| entry.path().is_file()).collect();
        let mut places = (1..).map(|number| folder.join(format!("attempts/{number}")));
        let Some(place) = places.find(|place| !place.exists()).filter(|_| !left.is_empty()) else { return Ok(()) };
        std::fs::create_dir_all(&place)
            .and_then(|()| left.iter().try_for_each(|file| std::fs::rename(file.path(), place.join(file.file_name()))))
            .map_err(|e| Error::unwritable(&place, e))
    }

    /// Lets a user watch the episode. It is not synced, as the trace replaces it.
    pub(crate) fn append_turn(&self, id: &EpisodeId, turn: &Turn, secrets: &Secrets) -> Result<()> {
        let (folder, line) = (self.episode(id), format!("{}\n", secrets.hidden(turn)));
        std::fs::create_dir_all(&folder)
            .and_then(|()| File::options().create(true).append(true).open(folder.join(LIVE)))
            .and_then(|mut file| file.write_all(line.as_bytes()))
            .map_err(|e| Error::unwritable(&folder.join(LIVE), e))
    }

    pub(crate) fn keep_screenshot(&self, id: &EpisodeId, name: &str, png: &[u8]) -> Result<()> {
        files::write(&self.episode(id).join(name), png)
    }

    /// The result goes last: it marks the episode as complete.
    pub(crate) fn keep(&self, record: &Record, trace: &Trace, secrets: &Secrets) -> Result<()> {
        let folder = self.episode(&record.id);
        files::write_json(&folder.join(TRACE), &secrets.hidden(trace))?;
        _ = std::fs::remove_file(folder.join(LIVE));
        files::write_json(&folder.join(RESULT), &secrets.hidden(record))
    }

    pub(crate) fn keep_imported(&self, id: EpisodeId, imported: Imported, trace: &Trace) -> Result<()> {
        let folder = self.episode(&id);
        files::write_json(&folder.join(TRACE), trace)?;
        files::write_json(&folder.join(RESULT), &ImportedRecord { id, imported })
    }

    pub(crate) fn episode(&self, id: &EpisodeId) -> PathBuf {
        self.path.join(format!("episodes/{}/{}-{}", id.task_id, id.agent, id.trial))
    }

    pub(super) fn manifest_path(&self) -> PathBuf {
        self.path.join("run.json")
    }
}
