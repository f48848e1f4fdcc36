//! Readies a folder for a report that lies apart from its run.

use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files;
use walkdir::WalkDir;

use super::html::{SCRIPT_START, TRAJECTORIES};
use super::{Report, charts};

/// The files of a report, each with a text by which it is known.
const MARKS: [(&str, &str); 5] = [
    ("episodes.csv", "task_id,site,tier,agent,trial,status,stop_reason,"),
    ("summary.csv", "agent,site,tier,tasks,episodes,successes,"),
    ("junit.xml", r#"<testsuites name="coact""#),
    ("summary.md", "## Success by site, in percent (solved/episodes)"),
    ("report.html", "<h1>coact report</h1>"),
];
const MARK_OF_CHART: &str = r#"<rect class="paper""#;

impl Report {
    /// Removes the trajectories of an earlier report, unless one of this report's files would replace a user's.
    pub(crate) fn make_room(&self, out: &Path) -> Result<()> {
        let has = |mark: &'static str| move |old: &[u8]| String::from_utf8_lossy(old).contains(mark);
        let folder = out.join(TRAJECTORIES);
        let named = MARKS.into_iter().chain(charts::paths().map(|path| (path, MARK_OF_CHART)));
        let scripts =
            self.manifest.tasks.iter().map(|task| (folder.join(format!("{}.js", task.task_id)), SCRIPT_START));
        for (path, mark) in named.map(|(name, mark)| (out.join(name), mark)).chain(scripts) {
            files::check_replaceable(&path, "--out", has(mark))?;
        }
        for entry in WalkDir::new(&folder).min_depth(1).contents_first(true).into_iter().flatten() {
            let (path, is_of_episode) = (entry.path(), entry.path().starts_with(folder.join("episodes")));
            let is_ours = match path.extension().and_then(|end| end.to_str()) {
                _ if !entry.file_type().is_file() => false,
                Some("js") => entry.depth() == 1 && files::read_lossy(path)?.starts_with(SCRIPT_START),
                // As episodes/TASK/AGENT-TRIAL/1.png.
                Some("png" | "jpg") => is_of_episode && entry.depth() == 4,
                _ => false,
            };
            if is_ours {
                std::fs::remove_file(path).map_err(|e| Error::unwritable(path, e))?;
            } else if is_of_episode {
                // It goes only if it is a folder that is now empty.
                _ = std::fs::remove_dir(path);
            }
        }
        Ok(())
    }
}
