//! The report of two runs at once, whose viewer opens a task where its two episodes part.

use std::collections::HashMap;
use std::path::Path;

use coact_base::error::Result;

use super::Comparison;
use super::sides::name;
use super::why::sameness;
use crate::report::{Joined, Report, Row, Source};
use crate::store::Folder;

impl Comparison<'_> {
    pub(crate) fn write_report(&self, out: &Path) -> Result<()> {
        Folder::at(out).refuse_run("choose another --out, or its reports would be overwritten")?;
        let (mut manifest, mut rows, mut sources) = (self.new.manifest.clone(), Vec::new(), HashMap::new());
        manifest.experiment.agents.clear();
        manifest.experiment.trials = manifest.trials.min(self.base.manifest.trials);
        let mut pairs = Vec::new();
        for pairing in &self.pairings {
            let sides = [("base", self.base, &pairing.base), ("new", self.new, &pairing.new)];
            pairs.push(sides.map(|(prefix, report, side)| {
                let label = format!("{prefix}-{}", side.agent);
                if manifest
                    .experiment
                    .agents
                    .insert(label.clone(), report.manifest.agents[side.agent].clone())
                    .is_none()
                {
                    let own = side.tasks.values().flatten().filter(|row| row.record.id.trial <= manifest.trials);
                    rows.extend(own.map(|row| relabelled(row, &label)));
                    sources.insert(
                        label.clone(),
                        Source { folder: Folder::at(&report.folder.path), agent: side.agent.to_owned() },
                    );
                }
                label
            }));
        }
        let places: HashMap<_, usize> = manifest.tasks.iter().map(|task| task.task_id.clone()).zip(0..).collect();
        rows.sort_by_key(|row| places.get(&row.task.task_id).copied());
        let first = format!("This sets {} (base) beside {} (new).", name(self.base), name(self.new));
        let notes = [first].into_iter().chain(self.notes.iter().cloned()).collect();
        let joined = Some(Joined { sources, pairs, sameness: sameness(self.base, self.new), notes });
        let (summary, intents) = Default::default();
        let report = Report { folder: Folder::at(&self.new.folder.path), manifest, rows, joined, summary, intents };
        report.make_room(out)?;
        report.write(out)
    }
}

fn relabelled(row: &Row, label: &str) -> Row {
    let mut record = row.record.clone();
    label.clone_into(&mut record.id.agent);
    Row { task: row.task.clone(), record, status: row.status }
}
