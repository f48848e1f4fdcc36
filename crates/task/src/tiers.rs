//! A table of difficulty tiers, by task or by template.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files;

use super::{Id, Table, Task, Tier};

/// Gives the tasks that a user's CSV file lists the tiers that it says.
pub fn apply_tier_table(path: &Path, tasks: &mut [Task], notice: impl Fn(String)) -> Result<()> {
    let hint = "give it the columns `tier` and `task_id` or `intent_template_id`, and one row for each id";
    let invalid = |cause: String| Error::new(format!("{}: {cause}", path.display()), hint);
    let table = TierTable::parse(&files::read_lossy(path)?).map_err(invalid)?;
    if !tasks.iter().any(|task| table.tier_of(task).is_some()) {
        return Err(invalid("it lists none of the tasks".to_owned()));
    }
    let ids: HashSet<&Id> = tasks.iter().filter_map(|task| table.id_of(task)).collect();
    let unknown = table.tiers.iter().filter(|(id, _)| !ids.contains(id));
    if let Some((id, (_, line))) = unknown.clone().min_by_key(|(_, (_, line))| line) {
        let (file, count) = (path.display(), unknown.count());
        notice(format!("warning: {file}, line {line}: no task has the id {id} (rows like it: {count})"));
    }
    tasks.iter_mut().for_each(|task| task.tier = table.tier_of(task).or(task.tier));
    Ok(())
}

pub struct TierTable {
    by_template: bool,
    /// Each with its line.
    tiers: HashMap<Id, (Tier, usize)>,
}

impl TierTable {
    pub fn parse(text: &str) -> Result<Self, String> {
        let columns = |table: &Table| table.column(&["task_id", "intent_template_id"]).zip(table.column(&["tier"]));
        let table = Table::find(text, |table| columns(table).is_some())?;
        let found = table.and_then(|table| Some((columns(&table)?, table)));
        let ((id_column, tier_column), table) = found.ok_or("no row names its columns")?;
        let mut tiers = HashMap::new();
        for row in table.rows.iter().filter(|row| !row.cell(tier_column).is_empty()) {
            let at_line = |cause: String| format!("line {}: {cause}", row.line);
            let id: Id = row.cell(id_column).parse().map_err(at_line)?;
            let tier = Tier::try_from(row.cell(tier_column).to_owned()).map_err(at_line)?;
            if tiers.insert(id.clone(), (tier, row.line)).is_some_and(|(earlier, _)| earlier != tier) {
                return Err(at_line(format!("{id} already has another tier")));
            }
        }
        Ok(Self { by_template: table.column(&["task_id"]).is_none(), tiers })
    }

    fn id_of<'a>(&self, task: &'a Task) -> Option<&'a Id> {
        if self.by_template { task.intent_template_id.as_ref() } else { Some(&task.task_id) }
    }

    pub fn tier_of(&self, task: &Task) -> Option<Tier> {
        self.tiers.get(self.id_of(task)?).map(|(tier, _)| *tier)
    }
}
