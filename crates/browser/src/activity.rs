//! What an episode's tabs are doing, kept current from DevTools events.

pub(super) mod downloads;
mod pending;
mod reloads;
mod requests;
mod seeds;
mod tabs;
mod watch;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use coact_base::error::Fault;
use downloads::Downloads;
pub(super) use pending::Pending;
use reloads::Reloads;
use seeds::Seeds;
use tokio::time::Instant;
pub use watch::Deed;
use watch::Watch;

use super::devtools::page::{DialogKind, HandleDialog};
use super::devtools::{DevTools, Event};
use super::passwords::Passwords;
use super::{Browser, BrowserConfig, Setting};

/// The wait for something that may never come: an announced navigation or tab, or a known long poll.
pub(super) const BRIEFLY: Duration = Duration::from_secs(1);
/// Keys in [`Tab::pending`], beside request ids and frame ids.
pub(super) const NAVIGATION: &str = "navigation";
const POP_UP: &str = "pop-up";
/// No agent needs more, and each costs memory.
pub(super) const MAX_TABS: usize = 50;
/// A path that we answer ourselves, on any origin.
pub(super) const EMPTY_PAGE: &str = "/.coact-empty.html";

pub(super) struct Activity {
    config: BrowserConfig,
    pub(super) setting: Setting,
    /// The full browser shows a PDF in a viewer that cannot be read. The headless shell downloads it.
    pub(super) has_pdf_viewer: bool,
    pub(super) context: String,
    /// In the order in which they opened.
    pub(super) tabs: Vec<Tab>,
    pub(super) focused: usize,
    pub(super) dialog: Option<Dialog>,
    /// The last address that a tab was kept from.
    pub(super) refused: Option<String>,
    /// What the browser has said outside the page during the last action, in words for the agent.
    pub(super) message: Option<String>,
    /// The file field that has asked for a file during the last action.
    pub(super) file_field: Option<i64>,
    pub(super) downloads: Downloads,
    /// How many there were before the last action.
    pub(super) earlier_downloads: usize,
    /// Until then, what a page sends is taken for the last action's doing, and its answer is waited for.
    pub(super) answers_due: Option<Instant>,
    /// What has gone wrong for good.
    pub(super) fault: Option<Fault>,
    /// Counts the work that pages have started.
    pub(super) starts: u64,
    /// Requests that may have changed a site, as "POST url".
    pub(super) submissions: Vec<String>,
    /// Requests out of reach, by host.
    pub(super) blocked: BTreeMap<String, u32>,
    /// Present if another program or a person drives the browser.
    pub(super) watch: Option<Watch>,
    pub(super) passwords: Passwords,
    pub(super) reloads: Reloads,
    long_polls: HashSet<String>,
}

pub(super) struct Tab {
    /// Also the id of its main frame, and its WebDriver window handle.
    pub(super) target: String,
    pub(super) session: String,
    /// The HTTP status of its page.
    pub(super) status: u64,
    /// It has shown no page yet.
    pub(super) is_blank: bool,
    /// The ids of its page's open WebSockets.
    sockets: HashSet<String>,
    seeds: Seeds,
    /// The DevTools ids of those that have been typed into on its page.
    pub(super) password_fields: HashSet<i64>,
    pub(super) pending: HashMap<String, Pending>,
}

#[derive(Clone)]
pub(super) struct Dialog {
    pub(super) session: String,
    pub(super) kind: DialogKind,
    pub(super) message: String,
    pub(super) input: String,
}

impl Activity {
    pub(super) fn new(browser: &Browser, setting: &Setting) -> Self {
        Self {
            config: browser.config.clone(),
            setting: setting.clone(),
            has_pdf_viewer: false,
            context: String::new(),
            tabs: Vec::new(),
            focused: 0,
            dialog: None,
            refused: None,
            message: None,
            file_field: None,
            downloads: Downloads::default(),
            earlier_downloads: 0,
            answers_due: None,
            fault: None,
            starts: 0,
            submissions: Vec::new(),
            blocked: BTreeMap::new(),
            watch: browser.is_handed_over.then(|| Watch::new(setting)),
            passwords: Passwords::default(),
            reloads: Reloads::default(),
            long_polls: HashSet::new(),
        }
    }

    pub(super) fn tab(&self) -> Option<&Tab> {
        self.tabs.get(self.focused)
    }

    pub(super) fn hear(&mut self, devtools: &DevTools, session: &str, event: &Event) {
        self.count_if_blocked(event);
        if let Some(watch) = &mut self.watch
            && let Some(tab) = self.tabs.iter().position(|tab| tab.session == session)
            && watch.hear(session, tab, event, &mut self.passwords)
        {
            self.focused = tab;
        }
        self.reloads.hear(session, event);
        self.follow_sockets(session, event);
        self.reopen_failed_alias(devtools, session, event);
        self.spend_seed(devtools, session, event);
        match event {
            Event::Disconnected if matches!(self.fault, Some(Fault::Browser(_))) => {}
            Event::Disconnected => {
                self.fault = Some(Fault::browser("it closed its DevTools socket, and has probably died"))
            }
            Event::Refused { method, reason } => {
                self.fault = Some(Fault::Browser(format!("a new tab refused {method}: {reason}")));
            }
            Event::Crashed {} => self.fault = Some(Fault::browser("a tab crashed")),
            Event::Attached { session_id, target_info } => self.adopt(devtools, session_id, target_info),
            Event::Detached { session_id } => self.forget(session_id),
            Event::RequestPaused(paused) => self.screen(devtools, session, paused),
            Event::DialogOpening { r#type: DialogKind::Beforeunload, .. } => {
                devtools.tell(session, HandleDialog { accept: true, prompt_text: None });
            }
            Event::DialogOpening { r#type, message, default_prompt } => {
                let (message, input) = (message.clone(), default_prompt.clone());
                self.dialog = Some(Dialog { session: session.to_owned(), kind: *r#type, message, input });
            }
            Event::DialogClosed { .. } => _ = self.dialog.take_if(|dialog| dialog.session == session),
            Event::DownloadBegins { guid, suggested_filename } => {
                self.begin_download(devtools, guid, suggested_filename)
            }
            Event::DownloadProgress { guid, received_bytes, state, file_path } => {
                file_path.iter().for_each(|path| self.fetch_download(guid, path));
                self.follow_download(devtools, guid, *received_bytes as u64, *state);
            }
            Event::FileChooserOpened { backend_node_id } => self.file_field = *backend_node_id,
            _ => self.follow(session, event),
        }
    }
}
