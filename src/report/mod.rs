//! Tables and files of results. They come from a run folder alone, so they can always be rebuilt.

mod causes;
mod csv_files;
mod markdown;
mod notes;
mod published;
mod rate;
mod tiers;

use std::path::Path;

use crate::error::Result;
use crate::files;
use crate::run::{Folder, Manifest, Record, Status, TaskLabel, TierRule};
use crate::score::Rules;
use crate::task::{Tier, site_order};
use rate::Rate;

pub(crate) struct Report {
    folder: Folder,
    manifest: Manifest,
    /// One for every planned episode, run or not.
    rows: Vec<Row>,
}

struct Row {
    task: TaskLabel,
    record: Record,
    status: Status,
}

impl Report {
    /// `scoring` and `tiers` replace the run's own choice.
    pub(crate) fn read(folder: &Folder, scoring: Option<Rules>, tiers: Option<TierRule>) -> Result<Self> {
        let mut manifest = folder.manifest()?;
        manifest.scoring = scoring.unwrap_or(manifest.scoring);
        manifest.tiers = tiers.unwrap_or(manifest.tiers);
        let row = |(task, id): (&TaskLabel, _)| {
            let record = folder.evaluated_record(&id);
            Row { task: task.clone(), status: record.under(manifest.scoring).0, record }
        };
        let mut rows: Vec<Row> = manifest.episodes().map(row).collect();
        if manifest.tiers == TierRule::Outcome {
            tiers::by_outcome(&mut rows)?;
        }
        Ok(Self { folder: Folder::at(&folder.path), manifest, rows })
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        csv_files::write_episodes(self, &folder.join("episodes.csv"))?;
        csv_files::write_summary(self, &folder.join("summary.csv"))?;
        files::write(&folder.join("summary.md"), markdown::summary(self))
    }

    /// The main tables and the notes on them.
    pub(crate) fn overview(&self) -> String {
        markdown::overview(self)
    }

    pub(crate) fn errors(&self) -> usize {
        self.rows.iter().filter(|row| row.status == Status::Error).count()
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

    /// No site or no tier means all of them.
    fn rate(&self, agent: &str, site: Option<&str>, tier: Option<Tier>) -> Rate {
        let counts = |row: &&Row| {
            row.record.id.agent == agent
                && site.is_none_or(|site| row.task.site == site)
                && tier.is_none_or(|tier| row.task.tier == tier)
        };
        Rate::of(self.rows.iter().filter(counts).map(|row| row.status), self.manifest.trials)
    }
}
