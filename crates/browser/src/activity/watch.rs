//! Watches a browser that another program or a person drives, and extends the episode's world to all that it opens.

use std::collections::{BTreeMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::cue::{Cue, Input, MARK_OF};
use crate::devtools::browser::{InContext, SetCookies};
use crate::devtools::{BROWSER, DevTools, Event, page, runtime};
use crate::passwords::{Password, Passwords};
use crate::{Aliases, Point, Setting};

/// Through which `watch_inputs.js` reports.
const BINDING: &str = "coactInput";
/// A page or a program can go on without end.
const MAX_DEEDS: usize = 1000;
const MAX_REPORT_BYTES: usize = 1 << 18;
const MAX_FILES: usize = 20;

/// Something that the program or the person did.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Deed {
    event: Kind,
    #[serde(skip_serializing)]
    pub url: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub element: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing)]
    pub point: Option<Point>,
    /// It holds a typed password as it is.
    #[serde(skip_serializing)]
    pub cue: Option<Box<Cue>>,
    /// Taken out as it is heard.
    #[serde(skip_serializing)]
    password: Option<Password>,
    /// The same in each report of one stretch of typing.
    #[serde(skip_serializing)]
    run: Option<String>,
}

#[derive(Deserialize)]
struct Uploaded {
    file: String,
    base64: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Navigate,
    Click,
    Type,
    Press,
    Upload,
    Dialog,
}

pub(crate) struct Watch {
    setting: Setting,
    /// Those that the program has opened.
    contexts: HashSet<String>,
    /// The browser's own, which was logged in before the start page.
    own_context: Option<String>,
    pub(crate) deeds: Vec<Deed>,
    /// It is a deed once anything else is done, in whichever frame.
    typing: Option<Deed>,
    count: usize,
    /// The frames whose pages have asked for the navigation that is under way.
    led: HashSet<String>,
    /// What a person has uploaded, by name.
    pub(crate) files: BTreeMap<String, Vec<u8>>,
    /// The DevTools session and the address of the tab that was used last.
    pub(crate) last_used: Option<(String, String)>,
}

impl Deed {
    pub fn is_input(&self) -> bool {
        !matches!(self.event, Kind::Navigate | Kind::Dialog)
    }
}

impl Watch {
    pub(super) fn new(setting: &Setting) -> Self {
        Self {
            setting: setting.clone(),
            contexts: HashSet::new(),
            own_context: None,
            deeds: Vec::new(),
            typing: None,
            count: 0,
            led: HashSet::new(),
            files: BTreeMap::new(),
            last_used: None,
        }
    }

    pub(super) fn aliases(&self) -> &Aliases {
        &self.setting.aliases
    }

    /// For a new tab, while it is paused. Whether it is in the browser's own context.
    pub(super) fn prepare(&mut self, devtools: &DevTools, session: &str, context: &str) -> bool {
        let watcher = include_str!("../scripts/watch_inputs.js");
        let is_password = include_str!("../scripts/is_password.js");
        let [width, height] = self.setting.window_size();
        let source = &format!(
            "({watcher})({{ send: {BINDING}, size: [{width}, {height}], isPassword: {is_password}, \
             markOf: {MARK_OF}, isPerson: {} }})",
            self.setting.is_for_person
        );
        devtools.require(session, runtime::Enable {});
        devtools.require(session, runtime::AddBinding { name: BINDING });
        devtools.require(session, page::AddScript { source, run_immediately: false });
        let is_own = self.own_context.get_or_insert_with(|| context.to_owned()) == context;
        if !is_own && self.contexts.insert(context.to_owned()) {
            let command = SetCookies { cookies: &self.setting.cookies };
            devtools.tell(BROWSER, InContext { id: Some(context.to_owned()), command });
            for command in self.setting.permissions() {
                devtools.tell(BROWSER, InContext { id: Some(context.to_owned()), command });
            }
        }
        is_own
    }

    /// Whether the event shows its tab to be in use. `tab` is that tab's place.
    pub(super) fn hear(&mut self, session: &str, tab: usize, event: &Event, passwords: &mut Passwords) -> bool {
        let Some(mut deed) = self.read(event) else { return false };
        deed.cue.iter_mut().for_each(|cue| cue.tab = tab);
        self.last_used = Some((session.to_owned(), deed.url.clone()));
        if self.typing.as_ref().is_some_and(|typing| typing.run != deed.run) {
            self.end_typing(passwords);
        }
        match deed.run {
            Some(_) => self.typing = Some(deed),
            None => self.add(deed, passwords),
        }
        true
    }

    pub(crate) fn end_typing(&mut self, passwords: &mut Passwords) {
        if let Some(typing) = self.typing.take() {
            self.add(typing, passwords);
        }
    }

    fn read(&mut self, event: &Event) -> Option<Deed> {
        let cue = |input| Some(Box::new(Cue { tab: 0, input }));
        match event {
            Event::NavigationRequested { frame_id, disposition: page::Disposition::CurrentTab, .. } => {
                self.led.insert(frame_id.clone());
                None
            }
            Event::FrameNavigated { frame: page::Frame { id, parent_id, url, .. } } => {
                let cue = cue(Input::Goto { url: url.clone() }).filter(|_| !self.led.remove(id));
                let is_page = parent_id.is_none() && url.starts_with("http");
                is_page.then(|| Deed {
                    event: Kind::Navigate,
                    text: url.clone(),
                    url: url.clone(),
                    cue,
                    ..Deed::default()
                })
            }
            Event::DialogClosed { result, user_input } => Some(Deed {
                event: Kind::Dialog,
                url: self.last_used.clone().unwrap_or_default().1,
                text: if *result { "OK" } else { "Cancel" }.to_owned(),
                cue: cue(Input::Answer { accepts: *result, text: user_input.clone() }),
                ..Deed::default()
            }),
            Event::BindingCalled { name, payload } if name == BINDING => match serde_json::from_str(payload) {
                Ok(Uploaded { file, base64 }) if self.setting.is_for_person && self.files.len() < MAX_FILES => {
                    self.files.insert(file, BASE64_STANDARD.decode(base64).ok()?);
                    None
                }
                Err(_) if payload.len() <= MAX_REPORT_BYTES => serde_json::from_str(payload).ok(),
                _ => None,
            },
            _ => None,
        }
    }

    fn add(&mut self, mut deed: Deed, passwords: &mut Passwords) {
        self.count += 1;
        // The program's model calls are recorded also after its deeds no longer are.
        if passwords.iter().count() < MAX_DEEDS {
            passwords.add(deed.password.take().unwrap_or_default());
        }
        if self.count <= MAX_DEEDS {
            let hidden = |text: &String| self.aliases().hide(&passwords.hide_in_address(text));
            if let Some(Input::Type { text, .. } | Input::Insert { text } | Input::Goto { url: text }) =
                deed.cue.as_mut().map(|cue| &mut cue.input)
            {
                *text = hidden(text);
            }
            let [url, element, text] = [&deed.url, &deed.element, &deed.text].map(hidden);
            self.deeds.push(Deed { url, element, text, ..deed });
        }
    }
}
