//! What an outside agent must not read while it plays: the tasks, their checks, and any run's folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use coact_base::files::cache_folder;
use coact_container::Engine;
use coact_env::benchmark::{self, Evaluator, Source};

use super::plan::RunPlan;
use crate::config::Player;
use crate::store::Folder;

/// Nothing if they cannot be hidden from it, or are not to be.
pub(super) fn paths(plan: &RunPlan, out: &Folder, player: &Player) -> Option<Vec<PathBuf>> {
    let program = player.program.as_ref().filter(|_| player.exposure().is_none())?;
    let (config, home) = (&plan.config, program.folder.canonicalize().ok()?);
    let holds_program = |folder: &Path| folder.canonicalize().is_ok_and(|folder| home.starts_with(folder));
    // A check may share a module with the agent.
    let own = BTreeSet::from_iter(player.sources.files.keys().map(|name| home.join(name)));
    let checks = plan.whole.checks.iter().filter_map(|file| file.canonicalize().ok());
    let mut hidden = BTreeSet::from_iter(checks.filter(|file| !own.contains(file)));
    // This executable holds the practice suite, and the config the sites' passwords.
    hidden.extend(
        [std::env::current_exe().ok(), config.file.clone(), config.tasks.solutions.clone()].into_iter().flatten(),
    );

    hidden.extend(plan.mode.recording().map(|recording| recording.replay.run().to_owned()).filter(|run| run.is_file()));

    // Through the engine it could change a site behind its pages, or mount any of these files.
    hidden.extend(Engine::in_use().and_then(Engine::socket).map(Path::to_owned));

    hidden.extend(benchmark::evaluators().flat_map(Evaluator::folders_with_answers));
    let source = Source::new(&config.tasks.source, Path::new("")).path;
    for place in source.into_iter().chain(cache_folder()) {
        hidden.extend(
            entries(&place).filter(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"))),
        );
        hidden.extend(Some(place).filter(|place| place.is_file()));
    }
    for folder in BTreeSet::from_iter(plan.tasks.iter().filter_map(|task| task.benchmark_folder.clone())) {
        match holds_program(&folder) {
            true => hidden.extend(entries(&folder).filter(|inner| inner.is_dir() && !holds_program(inner))),
            false => hidden.extend([folder]),
        }
    }

    let named = plan
        .mode
        .recording()
        .map(|recording| &recording.folder.path)
        .into_iter()
        .chain(&plan.baseline)
        .chain(plan.reused.iter().map(|reused| &reused.folder.path))
        .chain([&out.path]);
    let usual = [PathBuf::from("."), "runs".into(), home.clone(), home.join("runs")];
    let beside = named.clone().map(|run| run.join("..")).chain(usual).flat_map(|place| entries(&place));
    for run in named.cloned().chain(beside).map(|path| Folder::at(&path)).filter(Folder::holds_run) {
        match holds_program(&run.path) {
            true => hidden.extend(run.own_entries()),
            false => hidden.extend([run.path]),
        }
    }

    Some(BTreeSet::from_iter(hidden.into_iter().filter_map(|path| path.canonicalize().ok())).into_iter().collect())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
