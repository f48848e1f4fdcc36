//! Joins the folders of a run's shards into the folder that one run would have written.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_env::benchmark::{self, Evaluator};
use coact_task::Id;
use serde::Deserialize;
use serde_json::Value;

use super::folder::Folder;
use super::manifest::Manifest;
use crate::experiment::{Differences, Experiment, Share};

/// Everything in them is filed by task, so no two shards hold the same file but an evaluator's config.
fn copied() -> impl Iterator<Item = &'static str> {
    ["episodes", "replies"].into_iter().chain(benchmark::evaluators().map(Evaluator::folder))
}

const MAX_NAMED: usize = 20;
const ONE_RUN: &str = "name the shards of one run: the same command each time, but for --shard and --out";

struct Piece {
    folder: Folder,
    manifest: Manifest,
    share: Share,
}

/// Writes nothing unless `shards` are all the shards of one run, each once.
pub(crate) fn merge(shards: &[PathBuf], out: &Folder) -> Result<()> {
    let mut pieces: Vec<Piece> = shards.iter().map(|path| Piece::read(path)).collect::<Result<_>>()?;
    pieces.sort_by_key(|piece| piece.share.part.index);
    let whole = whole(&pieces)?;
    let mut tasks: Vec<Value> = Vec::new();
    for piece in &pieces {
        tasks.extend(files::read_json::<Vec<Value>>(&piece.folder.path.join("tasks.json"))?);
    }
    tasks.sort_by_cached_key(|task| Id::deserialize(&task["task_id"]).ok());

    out.refuse_foreign_files()?;
    let _lock = out.lock()?;
    clear_earlier_merge(out, &whole)?;
    for (piece, name) in pieces.iter().flat_map(|piece| copied().map(move |name| (piece, name))) {
        copy_tree(&piece.folder.path.join(name), &out.path.join(name))?;
    }
    out.join_evaluators(&Vec::from_iter(pieces.iter().map(|piece| &piece.folder)))?;
    files::write_json(&out.path.join("tasks.json"), &tasks)?;
    // Last, so that a merge that was cut off leaves no run.
    out.keep_manifest(&whole)
}

impl Piece {
    fn read(path: &Path) -> Result<Self> {
        let folder = Folder::at(path);
        let manifest = folder.manifest()?;
        let hint = "merge only folders written with --shard; `coact compare` sets two runs side by side";
        let whole_run = || Error::new(format!("{} is a whole run, not a shard", path.display()), hint);
        Ok(Self { share: manifest.shard.clone().ok_or_else(whole_run)?, folder, manifest })
    }

    fn name(&self) -> String {
        self.folder.path.display().to_string()
    }
}

fn whole(pieces: &[Piece]) -> Result<Manifest> {
    let first = pieces.first().ok_or_else(|| Error::new("no folder is named", ONE_RUN))?;
    // Two shards may use a site that the first does not.
    let pairs = pieces.iter().enumerate().flat_map(|(place, piece)| {
        let has_site = |other: &&Piece, site| other.manifest.images.contains_key(site);
        let earlier = piece
            .manifest
            .images
            .keys()
            .filter_map(move |site| pieces[..place].iter().find(|other| has_site(other, site)));
        [first].into_iter().chain(earlier).map(move |other| (other, piece))
    });
    for (first, piece) in pairs {
        let differences = piece.manifest.differences(&first.manifest).apart_from(Differences::TASKS);
        let [before, now] = [first, piece].map(|piece| piece.share.part.count);
        let other_count = (before != now).then(|| format!("number of shards (was {before}, now {now})"));
        let other_format = (piece.manifest.migrated_from.is_some() != first.manifest.migrated_from.is_some())
            .then(|| "format_version".to_owned());
        if let Some(cause) = differences.apart_from(&["shard.part"]).listed().or(other_count).or(other_format) {
            let names = format!("{} and {}", first.name(), piece.name());
            return Err(Error::new(format!("{names} are of different runs: {cause}"), ONE_RUN));
        }
    }
    check_each_once(pieces, first.share.part.count)?;

    let manifests = || pieces.iter().map(|piece| &piece.manifest);
    let mut whole = first.manifest.clone();
    whole.tasks = manifests().flat_map(|manifest| manifest.tasks.clone()).collect();
    whole.tasks.sort_by_key(|task| task.task_id.clone());
    whole.experiment = Experiment {
        task_ids: whole.tasks.iter().map(|task| task.task_id.clone()).collect(),
        tasks_sha256: first.share.selection_sha256.clone(),
        shard: None,
        suite: manifests().find_map(|manifest| manifest.suite.clone()),
        judge: manifests().find_map(|manifest| manifest.judge.clone()),
        images: manifests().flat_map(|manifest| manifest.images.clone()).collect(),
        ..whole.experiment
    };
    if whole.task_ids.len() != first.share.selection_size || !whole.task_ids.is_sorted_by(|a, b| a < b) {
        let cause = format!("the shards do not hold each of the run's {} tasks once", first.share.selection_size);
        return Err(Error::new(cause, "run every shard with the same version of coact"));
    }
    whole.started = manifests().map(|manifest| manifest.started).min().unwrap_or(whole.started);
    let warnings: BTreeSet<&String> = manifests().flat_map(|manifest| &manifest.warnings).collect();
    whole.warnings = warnings.into_iter().cloned().collect();
    whole.merged_shards = Some(pieces.len());
    if let Some(shard) = whole.config.pointer_mut("/tasks/shard") {
        shard.take();
    }
    Ok(whole)
}

/// `pieces` are in order.
fn check_each_once(pieces: &[Piece], count: usize) -> Result<()> {
    if let Some([a, b]) = pieces.array_windows().find(|[a, b]| a.share.part == b.share.part) {
        let cause = format!("shard {} is given twice, as {} and {}", a.share.part, a.name(), b.name());
        return Err(Error::new(cause, "name each shard once"));
    }
    let missing = (1..=count).filter(|index| pieces.iter().all(|piece| piece.share.part.index != *index));
    let names: Vec<String> = missing.take(MAX_NAMED).map(|index| format!("{index}/{count}")).collect();
    let cause = match count.saturating_sub(pieces.len()) {
        0 => return Ok(()),
        1 => format!("shard {} is missing", names.concat()),
        many => format!("{many} shards are missing: {}{}", names.join(", "), if many > MAX_NAMED { ", …" } else { "" }),
    };
    Err(Error::new(cause, "name every shard's folder; `coact run --shard I/N` plays one that has none"))
}

/// An earlier merge of this run is only a copy, and gives way. Any other run may be somebody's only one.
fn clear_earlier_merge(out: &Folder, whole: &Manifest) -> Result<()> {
    if !out.holds_run() {
        return Ok(());
    }
    let earlier = out.manifest()?;
    if earlier.merged_shards.is_none() || whole.differences(&earlier).listed().is_some() {
        return Err(Error::new(format!("{} already holds another run", out.path.display()), "choose another --out"));
    }
    out.own_entries().try_for_each(|path| match path.is_dir() {
        true => files::remove_folder(&path),
        false => std::fs::remove_file(&path).map_err(|e| Error::unwritable(&path, e)),
    })
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    let entries = match std::fs::read_dir(from) {
        Err(e) if e.kind() == ErrorKind::NotFound => return Ok(()),
        listed => listed.and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(|e| Error::unreadable(from, e))?,
    };
    std::fs::create_dir_all(to).map_err(|e| Error::unwritable(to, e))?;
    for entry in entries {
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        match entry.file_type().map_err(|e| Error::unreadable(&source, e))? {
            kind if kind.is_dir() => copy_tree(&source, &target)?,
            // A link in a downloaded folder could bring in any file of this machine.
            kind if kind.is_file() => {
                let bytes = std::fs::read(&source).map_err(|e| Error::unreadable(&source, e))?;
                std::fs::write(&target, bytes).map_err(|e| Error::unwritable(&target, e))?;
            }
            _ => return Err(Error::new(format!("{} is no plain file", source.display()), "put a copy in its place")),
        }
    }
    Ok(())
}
