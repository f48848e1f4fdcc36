//! The files that an episode's pages have had the browser save.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::devtools::{DevTools, Event};
use crate::quoted::Quoted;

/// A page can start any number, of any size.
const MAX_FILES: usize = 50;
const MAX_MIB: u64 = 32;
const MAX_NAME_BYTES: usize = 200;

#[derive(Default)]
pub(crate) struct Downloads(Vec<Download>);

struct Download {
    /// Also the name of its file.
    guid: String,
    name: String,
    bytes: u64,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Running,
    Saved,
    TooLarge,
    Failed,
}

/// Where the browser saves a context's files. It makes the folder when it needs it.
pub(crate) fn folder(context: &str) -> PathBuf {
    std::env::temp_dir().join(format!("coact-downloads-{}", context.replace(|c: char| !c.is_alphanumeric(), "")))
}

/// Whether a paused request has been to its server.
pub(super) fn is_answer(paused: &Value) -> bool {
    paused.get("responseStatusCode").or(paused.get("responseErrorReason")).is_some()
}

/// Lets a paused answer through, as an attachment if it is a PDF for a tab itself.
pub(super) fn save_if_pdf(devtools: &DevTools, event: &Event<'_>, is_tabs: bool) {
    let (id, status) = (&event.params["requestId"], &event.params["responseStatusCode"]);
    let mut headers = event.params["responseHeaders"].as_array().cloned().unwrap_or_default();
    let mut take = |name: &str| {
        let at = headers.iter().position(|it| it["name"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(name)))?;
        headers.remove(at)["value"].as_str().map(str::to_owned)
    };
    let Some(kind) = take("content-type").filter(|kind| is_tabs && kind.starts_with("application/pdf")) else {
        return devtools.tell(event.session, "Fetch.continueRequest", json!({ "requestId": id }));
    };
    let disposition = take("content-disposition").unwrap_or_default();
    let naming = disposition.find(';').map_or("", |at| &disposition[at..]);
    let own = [("Content-Type", kind), ("Content-Disposition", format!("attachment{naming}"))];
    headers.extend(own.map(|(name, value)| json!({ "name": name, "value": value })));
    let answer = json!({ "requestId": id, "responseCode": status, "responseHeaders": headers });
    devtools.tell(event.session, "Fetch.continueResponse", answer);
}

impl Downloads {
    /// Hears a download begin or go on, and gives whether it is still running.
    pub(super) fn hear(&mut self, devtools: &DevTools, context: &str, params: &Value) -> bool {
        let guid = params["guid"].as_str().unwrap_or_default();
        let cancel =
            || devtools.tell("", "Browser.cancelDownload", json!({ "guid": guid, "browserContextId": context }));
        match params["suggestedFilename"].as_str() {
            Some(_) if self.0.len() >= MAX_FILES => cancel(),
            Some(name) => {
                let name = self.free_name(name);
                self.0.push(Download { guid: guid.to_owned(), name, bytes: 0, state: State::Running });
            }
            None => {}
        }
        let is_this = |download: &&mut Download| download.guid == guid && download.state == State::Running;
        let Some(download) = self.0.iter_mut().find(is_this) else { return false };
        download.bytes = params["receivedBytes"].as_f64().unwrap_or_default() as u64;
        download.state = match params["state"].as_str() {
            _ if download.bytes > MAX_MIB << 20 => {
                cancel();
                State::TooLarge
            }
            Some("completed") => State::Saved,
            Some("canceled") => State::Failed,
            _ => State::Running,
        };
        download.state == State::Running
    }

    /// A name of the site's choosing becomes a file's in the run folder.
    fn free_name(&self, suggested: &str) -> String {
        let plain = suggested.replace(|c: char| c.is_control() || matches!(c, '/' | '\\'), "_");
        let plain =
            plain[plain.ceil_char_boundary(plain.len().saturating_sub(MAX_NAME_BYTES))..].trim_matches(['.', ' ']);
        let plain = if plain.is_empty() { "download" } else { plain };
        let (stem, ending) = plain.split_at(plain.rfind('.').unwrap_or(plain.len()));
        let mut names = [plain.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} ({number}){ending}")));
        names.find(|name| self.0.iter().all(|other| !other.name.eq_ignore_ascii_case(name))).unwrap_or_default()
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// Those after the first `skipped`, for the agent.
    pub(crate) fn in_words(&self, skipped: usize) -> Option<String> {
        let told = self.0.iter().skip(skipped).map(|Download { name, bytes, state, .. }| match state {
            State::Running => format!("{} (not finished)", Quoted(name)),
            State::Saved => format!("{} ({bytes} bytes)", Quoted(name)),
            State::TooLarge => format!("{} (stopped, as it is over {MAX_MIB} MiB)", Quoted(name)),
            State::Failed => format!("{} (failed)", Quoted(name)),
        });
        Some(Vec::from_iter(told).join(", ")).filter(|list| !list.is_empty())
    }

    pub(crate) fn have_ended(&self) -> bool {
        self.0.iter().all(|download| download.state != State::Running)
    }

    /// What a check is told if one was stopped for its size.
    pub(crate) fn too_large(&self) -> Option<String> {
        let Download { name, .. } = self.0.iter().find(|download| download.state == State::TooLarge)?;
        Some(format!("the download {name} is over {MAX_MIB} MiB, and was not kept"))
    }

    pub(crate) fn saved(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        let saved = self.0.iter().filter(|download| download.state == State::Saved);
        saved.map(|download| (download.name.clone(), folder.join(&download.guid))).collect()
    }
}
