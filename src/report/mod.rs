//! Tables and files of results. They come from a run folder alone, so they can always be rebuilt.

mod atif;
mod blocks;
mod causes;
mod charts;
mod compare;
mod copy;
mod csv_files;
mod effort;
mod failures;
mod formats;
mod html;
mod imported;
mod junit;
mod notes;
mod paired;
mod pairing;
mod parting;
mod published;
mod rate;
mod spending;
mod summary;
mod tiers;
mod trials;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use coact_base::error::Result;
use coact_base::files;
use coact_env::StopReason;
use coact_env::score::Rules;
use coact_model::Sameness;
use coact_task::{Id, Tier, site_order};
pub(crate) use compare::{Comparison, Entrant, Gate, Thresholds};
pub(crate) use formats::Format;
use formats::markdown;
use rate::Rate;
use serde::Deserialize;
use serde_json::Value;
use summary::Summary;

use crate::store::{EpisodeId, Folder, Manifest, Record, Status, TaskLabel, TierRule, Trace};

/// What each task asks, by its id.
type Intents = HashMap<Id, String>;

pub(crate) struct Report {
    folder: Folder,
    manifest: Manifest,
    /// One for every planned episode, run or not.
    rows: Vec<Row>,
    /// Present if its agents are those of two runs.
    joined: Option<Joined>,
    summary: OnceCell<Summary>,
    intents: OnceCell<Intents>,
}

struct Joined {
    /// By the name that an agent has in the report.
    sources: HashMap<String, Source>,
    /// The base and the new agent of each comparison.
    pairs: Vec<[String; 2]>,
    sameness: Option<Sameness>,
    notes: Vec<String>,
}

struct Source {
    folder: Folder,
    agent: String,
}

struct Row {
    task: TaskLabel,
    record: Record,
    status: Status,
}

impl Row {
    /// Its run has not got to it. What an import lacks is no such episode, as its source may have dropped a crash.
    fn is_unplayed(&self) -> bool {
        self.record.stop_reason == StopReason::NotRun && self.record.imported.is_none()
    }
}

impl Report {
    /// `scoring` and `tiers` replace the run's own choice.
    pub(crate) fn read(folder: &Folder, scoring: Option<Rules>, tiers: Option<TierRule>) -> Result<Self> {
        let mut manifest = folder.manifest()?;
        manifest.scoring = scoring.unwrap_or(manifest.scoring);
        manifest.tiers = tiers.unwrap_or(manifest.tiers);
        if let Some(played) = manifest.stopped_after().map(|ids| HashSet::<Id>::from_iter(ids.iter().cloned())) {
            manifest.tasks.retain(|task| played.contains(&task.task_id));
        }
        let row = |(task, id): (&TaskLabel, _)| {
            let mut record = folder.evaluated_record(&id);
            if manifest.imported.is_some() {
                // A record that is lost or damaged has no known figures either.
                record.imported.get_or_insert_default();
            }
            Row { task: task.clone(), status: record.under(manifest.scoring).0, record }
        };
        let mut rows: Vec<Row> = manifest.episodes().map(row).collect();
        if manifest.tiers == TierRule::Outcome {
            tiers::by_outcome(&mut rows)?;
        }
        let (summary, intents) = Default::default();
        Ok(Self { folder: Folder::at(&folder.path), manifest, rows, joined: None, summary, intents })
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        csv_files::write_episodes(self, &folder.join("episodes.csv"))?;
        csv_files::write_summary(self, &folder.join("summary.csv"))?;
        junit::write(self, &folder.join("junit.xml"))?;
        files::write(&folder.join("summary.md"), markdown::document(self))?;
        charts::write(self, folder)?;
        html::write(self, self.summary(), folder)
    }

    /// The main tables and the notes on them.
    pub(crate) fn overview(&self) -> String {
        markdown::overview(self.summary())
    }

    /// Its statistics are most of the time that a report takes.
    fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| Summary::of(self))
    }

    pub(crate) fn errors(&self) -> usize {
        self.rows.iter().filter(|row| row.status == Status::Error).count()
    }

    fn rows_of(&self, agent: &str) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter().filter(move |row| row.record.id.agent == agent)
    }

    /// Each task's episodes, by agent and then trial. None is empty.
    fn by_task(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.task.task_id == b.task.task_id)
    }

    /// The run that has an episode, and the episode's name there.
    fn source(&self, id: &EpisodeId) -> (&Folder, EpisodeId) {
        match self.joined.as_ref().and_then(|joined| joined.sources.get(&id.agent)) {
            Some(Source { folder, agent }) => (folder, EpisodeId { agent: agent.clone(), ..id.clone() }),
            None => (&self.folder, id.clone()),
        }
    }

    fn trace(&self, row: &Row) -> Result<Trace> {
        let (folder, id) = self.source(&row.record.id);
        folder.trace(&id)
    }

    /// It only illustrates, so a folder that has lost its `tasks.json` gives none.
    fn intent(&self, task: &Id) -> Option<&str> {
        self.intents.get_or_init(|| self.read_intents()).get(task).map(String::as_str)
    }

    fn read_intents(&self) -> Intents {
        let tasks: Vec<Value> = files::read_json(&self.folder.path.join("tasks.json")).unwrap_or_default();
        let intent = |task: &Value| {
            let id = Id::deserialize(&task["task_id"]).ok()?;
            // A page that makes up its problem also states its goal, which is then that of the first trial.
            let rows = if task["eval"]["instance_seed"].is_null() { &[] } else { &self.rows[..] };
            let mut goals = rows
                .iter()
                .filter(|row| row.task.task_id == id)
                .filter_map(|row| Some(self.trace(row).ok()?.objective));
            let intent = goals.find(|goal| !goal.is_empty()).or(task["intent"].as_str().map(String::from))?;
            Some((id, intent))
        };
        tasks.iter().filter_map(intent).collect()
    }

    fn sites(&self) -> Vec<&str> {
        let mut sites: Vec<&str> = self.manifest.tasks.iter().map(|task| task.site.as_str()).collect();
        sites.sort_by_cached_key(|site| site_order(site));
        sites.dedup();
        sites
    }

    /// The three tiers, and `unclassified` if a task is.
    fn tiers(&self) -> Vec<Tier> {
        let unclassified = self.rows.iter().map(|row| row.task.tier).find(|tier| *tier == Tier::Unclassified);
        [Tier::Easy, Tier::Medium, Tier::Hard].into_iter().chain(unclassified).collect()
    }

    /// Whether a figure for each tier says more than the one for all tasks.
    fn has_several_tiers(&self) -> bool {
        self.rows.iter().any(|row| row.task.tier != self.rows[0].task.tier)
    }

    /// The rows of a table by tier. No tier means all of them.
    fn tiers_and_all(&self) -> Vec<Option<Tier>> {
        let tiers = if self.has_several_tiers() { self.tiers() } else { Vec::new() };
        tiers.into_iter().map(Some).chain([None]).collect()
    }

    /// Each agent's rate on each site and tier that has episodes, with the margins.
    fn all_rates(&self) -> Vec<(&str, Option<&str>, Option<Tier>, Rate)> {
        let (sites, tiers) = (self.sites(), self.tiers());
        let mut rates = Vec::new();
        for agent in self.manifest.agents.keys() {
            for site in sites.iter().copied().map(Some).chain([None]) {
                for tier in tiers.iter().copied().map(Some).chain([None]) {
                    rates.push((agent.as_str(), site, tier, self.rate(agent, site, tier)));
                }
            }
        }
        rates.retain(|(.., rate)| rate.planned() > 0);
        rates
    }

    /// No site or no tier means all of them.
    fn rate(&self, agent: &str, site: Option<&str>, tier: Option<Tier>) -> Rate {
        let counts = |row: &&Row| {
            row.record.id.agent == agent
                && site.is_none_or(|site| row.task.site == site)
                && tier.is_none_or(|tier| row.task.tier == tier)
        };
        let rows = || self.rows.iter().filter(counts).filter(|row| !row.is_unplayed());
        let mut rate = Rate::of(rows().map(|row| (&row.task, row.status)), self.manifest.trials);
        rate.unplayed = self.rows.iter().filter(counts).count() - rate.episodes;
        rate.is_biased = self.manifest.stopped_after().is_some();
        rate.cut_off = rows().filter(|row| row.status == Status::Failure && row.record.cut_off > 0).count();
        rate.refused = rows().filter(|row| row.status == Status::Failure && !row.record.refusals.is_empty()).count();
        rate
    }
}
