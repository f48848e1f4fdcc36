//! The files that an episode's pages have had the browser save.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Activity, Pending};
use crate::devtools::browser::{CancelDownload, DownloadState};
use crate::devtools::{BROWSER, DevTools};
use crate::quoted::Quoted;

/// A page can start any number, of any size.
const MAX_FILES: usize = 50;
const MAX_MIB: u64 = 32;
const MAX_NAME_BYTES: usize = 200;
/// A key in a tab's pending work.
const DOWNLOAD: &str = "download";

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
    /// The first beyond the limit, which stands for all later ones.
    TooMany,
    Failed,
}

/// Where the browser saves a context's files. It makes the folder when it needs it.
pub(crate) fn folder(context: &str) -> PathBuf {
    std::env::temp_dir().join(format!("coact-downloads-{}", context.replace(|c: char| !c.is_alphanumeric(), "")))
}

impl Activity {
    /// The browser tells of a download some time after the page has asked for it.
    pub(crate) fn expect_download(&mut self, patience: Duration) {
        let has_begun = self.downloads.count() > self.earlier_downloads;
        if let Some(tab) = self.tabs.get_mut(self.focused).filter(|_| !has_begun) {
            tab.pending.insert(DOWNLOAD.to_owned(), Pending::for_up_to(patience));
            self.starts += 1;
        }
    }

    pub(super) fn begin_download(&mut self, devtools: &DevTools, guid: &str, suggested_name: &str) {
        let has_room = self.downloads.count() < MAX_FILES;
        if self.downloads.count() <= MAX_FILES {
            let (name, state) =
                (self.downloads.free_name(suggested_name), if has_room { State::Running } else { State::TooMany });
            self.downloads.0.push(Download { guid: guid.to_owned(), name, bytes: 0, state });
        }
        if !has_room {
            devtools.tell(BROWSER, CancelDownload { guid, browser_context_id: &self.context });
        }
        // On every tab, as the one that was opened for it may close.
        for tab in &mut self.tabs {
            tab.pending.remove(DOWNLOAD);
            tab.pending.extend(has_room.then(|| (guid.to_owned(), Pending::for_up_to(self.config.settle()))));
        }
        self.starts += 1;
    }

    /// A program that drives the browser may have it save files in a folder of its own, which it removes.
    pub(super) fn fetch_download(&self, guid: &str, saved: &Path) {
        let (folder, is_known) = (folder(&self.context), self.downloads.0.iter().any(|download| download.guid == guid));
        let is_fit = |file: std::fs::Metadata| file.is_file() && file.len() <= MAX_MIB << 20;
        if self.watch.is_some() && is_known && !saved.starts_with(&folder) && saved.symlink_metadata().is_ok_and(is_fit)
        {
            // A check that finds none gives an error.
            _ = std::fs::create_dir_all(&folder).and_then(|()| std::fs::copy(saved, folder.join(guid)));
        }
    }

    pub(super) fn follow_download(&mut self, devtools: &DevTools, guid: &str, bytes: u64, state: DownloadState) {
        self.starts += 1;
        let is_this = |download: &&mut Download| download.guid == guid && download.state == State::Running;
        let Some(download) = self.downloads.0.iter_mut().find(is_this) else { return };
        download.bytes = bytes;
        download.state = match state {
            _ if bytes > MAX_MIB << 20 => {
                devtools.tell(BROWSER, CancelDownload { guid, browser_context_id: &self.context });
                State::TooLarge
            }
            DownloadState::Completed => State::Saved,
            DownloadState::Canceled => State::Failed,
            DownloadState::InProgress => return,
        };
        self.tabs.iter_mut().for_each(|tab| _ = tab.pending.remove(guid));
    }
}

impl Downloads {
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
            State::TooMany => format!("{} (stopped, as only {MAX_FILES} files are kept)", Quoted(name)),
            State::Failed => format!("{} (failed)", Quoted(name)),
        });
        Some(Vec::from_iter(told).join(", ")).filter(|list| !list.is_empty())
    }

    pub(crate) fn have_ended(&self) -> bool {
        self.0.iter().all(|download| download.state != State::Running)
    }

    /// What a check is told if one was stopped at a limit of ours.
    pub(crate) fn loss(&self) -> Option<String> {
        self.0.iter().find_map(|Download { name, state, .. }| match state {
            State::TooLarge => Some(format!("the download {name} is over {MAX_MIB} MiB, and was not kept")),
            State::TooMany => Some(format!("the download {name} came after {MAX_FILES} others, and was not kept")),
            _ => None,
        })
    }

    pub(crate) fn saved(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        let saved = self.0.iter().filter(|download| download.state == State::Saved);
        saved.map(|download| (download.name.clone(), folder.join(&download.guid))).collect()
    }
}
