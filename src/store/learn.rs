//! Distils a run's traces into lessons, by fixed rules and with no model.

use std::collections::BTreeMap;

use coact_base::error::Result;
use coact_browser::Action;
use coact_env::StopReason;
use coact_env::score::Rules;
use coact_task::Task;
use url::Url;

use super::folder::Folder;
use super::record::Status;
use super::trace::{Trace, Turn};
use crate::knowledge::{Lesson, Lessons};

const MAX_ROUTE_STEPS: usize = 12;

/// For each template, the shortest route that solved a task, and the actions on which an agent got stuck.
/// No answer, typed text or check goes into a lesson, and nothing that `oracle` did.
pub(crate) fn learn(folders: &[Folder]) -> Result<Lessons> {
    let mut routes: BTreeMap<(Vec<String>, String), Vec<String>> = BTreeMap::new();
    let mut lessons = Vec::new();
    for folder in folders {
        let (manifest, tasks) = (folder.manifest()?, folder.tasks()?);
        for (_, id) in manifest.episodes() {
            let record = folder.evaluated_record(&id);
            let task = tasks.iter().find(|task| task.task_id == id.task_id);
            let teaches = record.model_calls > 0 && !record.is_error() && folder.has_trace(&id);
            let Some(task) = task.filter(|_| teaches) else { continue };
            let trace = folder.trace(&id)?;
            // What passes only by a mistake of the reference rules is nothing to copy.
            if record.under(Rules::Strict).0 == Status::Success && !record.exposed {
                let route = route(&trace);
                let best = routes.entry((task.sites.clone(), task.template().to_owned())).or_insert(route.clone());
                *best = std::cmp::min_by_key(route, best.clone(), Vec::len);
            } else if record.stop_reason != StopReason::Answered {
                lessons.extend(trace.looping_turn().map(|turn| dead_end(task, turn)));
            }
        }
    }
    let worked = routes.into_iter().filter(|(_, route)| (1..=MAX_ROUTE_STEPS).contains(&route.len()));
    lessons.extend(worked.map(|((sites, template), route)| Lesson {
        sites,
        text: format!("For {template:?}, this worked: {}.", route.join(", then ")),
        learned_from: template,
    }));
    lessons.sort();
    lessons.dedup();
    Ok(Lessons::new(lessons))
}

/// Whether a file holds nothing but such lessons, and so none that a user has written.
pub(crate) fn is_learned(file: &[u8]) -> bool {
    let is_ours = |lesson: &Lesson| lesson.text.starts_with(&format!("For {:?}, this ", lesson.learned_from));
    serde_json::from_slice::<Lessons>(file).is_ok_and(|memory| memory.lessons.iter().all(is_ours))
}

/// The actions that led somewhere: failed ones, and circles back to an earlier page, are cut out.
fn route(trace: &Trace) -> Vec<String> {
    let mut kept: Vec<&Turn> = Vec::new();
    for turn in &trace.turns {
        kept.truncate(kept.iter().position(|earlier| earlier.page() == turn.page()).unwrap_or(kept.len()));
        kept.extend(Some(turn).filter(|turn| turn.action.is_some() && turn.problem.is_none()));
    }
    // An episode that ends at a limit has no turn on its last page, to show a last action to be idle.
    kept.pop_if(|last| {
        trace.turns.iter().filter(|turn| turn.page() == last.page() && turn.action == last.action).count() > 1
    });
    kept.into_iter().map(summary).collect()
}

fn dead_end(task: &Task, turn: &Turn) -> Lesson {
    let (template, page) =
        (task.template(), Url::parse(&turn.url).map_or(turn.url.clone(), |url| url.path().to_owned()));
    let text = format!("For {template:?}, this led nowhere, again and again: {} on the page {page}.", summary(turn));
    Lesson { sites: task.sites.clone(), learned_from: template.to_owned(), text }
}

fn summary(turn: &Turn) -> String {
    match (&turn.action, &turn.element) {
        (Some(Action::Type { .. }), Some(element)) => format!("type into {element}"),
        (Some(action), Some(element)) => format!("{} {element}", action.kind()),
        (action, _) => action.as_ref().map(ToString::to_string).unwrap_or_default(),
    }
}
