//! Makes a task from what a person does, and a solution from what an agent has done.

mod filing;
mod person;
mod proposal;
mod scribe;

use std::path::Path;
use std::sync::LazyLock;

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_base::secrets::Secrets;
use coact_browser::{Action, Input};
use coact_env::{Driver, Episode};
use coact_task::{Id, Step, Task, placeholder};
pub(crate) use filing::{add_task, set_solution};
use proposal::{Findings, Reading};
use regex::Regex;
use scribe::{Move, Scribe};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::runner::Studio;
use crate::store::{EpisodeId, Folder};

/// A task as it is written, which has no check yet.
pub(crate) struct Draft {
    pub(crate) entry: Value,
}

/// A solution as far as it could be written.
pub(crate) struct Solution {
    pub(crate) steps: Vec<Step>,
    pub(crate) obstacle: Option<String>,
}

impl Draft {
    /// `start` is a path on the site.
    pub(crate) fn new(id: &Id, site: &str, intent: &str, start: &str) -> Self {
        let start_url = format!("{}/{}", placeholder(site), start.trim_start_matches('/'));
        let entry =
            json!({ "task_id": id, "sites": [site], "intent": intent, "start_url": start_url.trim_end_matches('/') });
        Self { entry }
    }

    /// `folder` is that of its file.
    pub(crate) fn task(&self, folder: &Path) -> Result<Task> {
        let mut entry = self.entry.clone();
        if entry["eval"].is_null() {
            entry["eval"] = proposal::of_answer("none yet");
        }
        let task = coact_task::parse(&entry).map_err(|cause| Error::new(cause, "correct the task's id or its site"))?;
        Ok(Task { folder: folder.to_owned(), ..task })
    }

    /// Lets a person do it, and fills in the files, the check and the solution. Gives what cut the solution short.
    pub(crate) async fn record(
        &mut self,
        studio: &Studio,
        folder: &Path,
        notice: impl Fn(String),
    ) -> Result<Option<String>> {
        let unreset = studio.site_without_reset();
        notice("Do the task in the window. If it asks for an answer, type that here and press Enter. Then close the window.".to_owned());
        unreset.iter().for_each(|site| notice(format!("warning: {site} has no reset, so do nothing that changes it")));
        let done = studio.episode(&self.task(folder)?, Driver::Person, person::watch).await?;
        if let Some((site, request)) = unreset.zip(done.submissions.first()) {
            return Err(Error::new(
                format!("the page sent {request}, and {site} has no reset, so doing that again could change it again"),
                format!(
                    "set `reset`, `start` or `image` under [sites.{site}], or read_only = true if nothing can change it"
                ),
            ));
        }
        let secrets = studio.secrets().with_typed(&done.passwords);
        let (cues, answer) =
            (without_passwords(done.cues, &secrets, studio), without_passwords(done.answer, &secrets, studio));
        let (mut last, mut typed) = (without_passwords(done.last, &secrets, studio), Vec::new());
        for cue in &cues {
            match &cue.input {
                Input::Type { text, .. } | Input::Insert { text } => typed.push(text.clone()),
                Input::Upload { files, .. } => typed.extend(files.iter().cloned()),
                _ => {}
            }
        }
        for (name, contents) in &done.files {
            let path = Path::new("files")
                .join(files::plain(&self.entry["task_id"]))
                .join(Path::new(name).file_name().unwrap_or_default());
            files::check_replaceable(&folder.join(&path), "--task-id", |old| old == contents)?;
            files::write(&folder.join(&path), contents)?;
            let earlier = self.entry["upload_files"].as_array().cloned().unwrap_or_default();
            self.entry["upload_files"] = earlier.into_iter().chain([json!(path)]).collect();
        }

        notice("doing it again on a clean site, to write its solution".to_owned());
        let (task, moves) = (self.task(folder)?, Vec::from_iter(cues.into_iter().map(Move::Cue)));
        let again = async |episode: &mut Episode| {
            let solution = Scribe::write(episode, moves, &answer).await;
            let repeated = Reading::of(episode).await.unwrap_or_default();
            last.agree_on_address(&repeated);
            (solution, read_at(&last.url, episode).await, repeated, episode.sites().to_vec())
        };
        let (solution, reloaded, repeated, sites) = studio.episode(&task, Driver::Harness, again).await?;
        let visit = async |episode: &mut Episode| {
            (Reading::of(episode).await.unwrap_or_default().url, read_at(&last.url, episode).await)
        };
        let (start, untouched) = studio.episode(&task, Driver::Harness, visit).await?;

        let address = scribe::with_placeholders(&last.url, &sites);
        let findings = Findings { last, repeated, reloaded, untouched, typed, start, address, secrets: &secrets };
        let Some(eval) = findings.propose(&answer) else {
            let cause = "no answer was given, and the last page is the first as it was, so there is nothing to check";
            return Err(Error::new(cause, "record it again, and end on a page that shows what you did"));
        };
        if unreset.is_some() {
            self.entry["writes"] = json!(false);
        }
        (self.entry["eval"], self.entry["solution"]) = (eval, secrets.hidden(&solution.steps));
        Ok(solution.obstacle)
    }

    /// Makes it a question about the site's first page.
    pub(crate) async fn ask_for_title(&mut self, studio: &Studio, folder: &Path) -> Result<()> {
        let read = async |episode: &mut Episode| {
            episode.session().glimpse("document.title.trim() || document.body.innerText.trim().split('\\n')[0]").await
        };
        let title = studio.episode(&self.task(folder)?, Driver::Harness, read).await?.map(|title| files::plain(&title));
        let title = title
            .filter(|title| !title.is_empty())
            .ok_or_else(|| Error::new("its first page is empty", "check its address"))?;
        (self.entry["writes"], self.entry["eval"]) = (json!(false), proposal::of_answer(&title));
        self.entry["solution"] = json!([Step::See { text: title.clone() }, Step::Stop { answer: title }]);
        Ok(())
    }
}

/// Does again what the agent of a recorded episode did.
pub(crate) async fn solution_of(run: &Folder, id: &EpisodeId, task: &Task, studio: &Studio) -> Result<Solution> {
    let (trace, secrets) = (run.trace(id)?, studio.secrets());
    let (turns, answer) = without_passwords((trace.turns, run.record(id).answer), secrets, studio);
    let moves = turns.into_iter().filter(|turn| turn.problem.is_none()).filter_map(|turn| {
        let targets = turn.targets();
        turn.cue.map(|cue| Move::Cue(*cue)).or(turn.action.map(|action| Move::Action(action, targets)))
    });
    let write = async |episode: &mut Episode| Scribe::write(episode, moves.collect(), &answer).await;
    let mut solution = studio.episode(task, Driver::Harness, write).await?;
    solution.steps = serde_json::from_value(secrets.hidden(&solution.steps)).unwrap_or_default();
    Ok(solution)
}

async fn read_at(url: &str, episode: &mut Episode) -> Reading {
    // An address with a fragment would not be loaded again.
    _ = episode.session().load("about:blank").await;
    _ = episode.step(&Action::Goto { url: url.to_owned() }).await;
    Reading::of(episode).await.unwrap_or_default()
}

/// With a made-up password in place of each that the config does not have.
fn without_passwords<T: Serialize + DeserializeOwned>(value: T, secrets: &Secrets, studio: &Studio) -> T {
    static TYPED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"REDACTED\(typed:([0-9]+):[0-9]+\)").expect("valid pattern"));
    let known = studio.secrets().restored(secrets.hidden(&value)).to_string();
    serde_json::from_str(&TYPED.replace_all(&known, "Made-up-password-$1")).unwrap_or(value)
}
