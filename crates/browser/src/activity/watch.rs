//! Watches a browser that another program drives, and extends the episode's world to all that it opens.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::devtools::browser::{InContext, SetCookies};
use crate::devtools::{BROWSER, DevTools, Event, page, runtime};
use crate::passwords::{Password, Passwords};
use crate::{Aliases, Point, Setting, VIEWPORT_HEIGHT, VIEWPORT_WIDTH};

/// Through which `watch_inputs.js` reports.
const BINDING: &str = "coactInput";
/// A page or a program can go on without end.
const MAX_DEEDS: usize = 1000;
const MAX_REPORT_BYTES: usize = 4000;

/// Something that the program did.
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
    /// Taken out as it is heard.
    #[serde(skip_serializing)]
    password: Option<Password>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Navigate,
    Click,
    Type,
    Press,
}

pub(crate) struct Watch {
    setting: Setting,
    /// Those that the program has opened.
    contexts: HashSet<String>,
    /// The browser's own, which was logged in before the start page.
    own_context: Option<String>,
    pub(crate) deeds: Vec<Deed>,
    count: usize,
    /// The DevTools session and the address of the tab that was used last.
    pub(crate) last_used: Option<(String, String)>,
}

impl Deed {
    pub fn is_input(&self) -> bool {
        self.event != Kind::Navigate
    }
}

impl Watch {
    pub(super) fn new(setting: &Setting) -> Self {
        Self {
            setting: setting.clone(),
            contexts: HashSet::new(),
            own_context: None,
            deeds: Vec::new(),
            count: 0,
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
        let source = &format!("({watcher})({BINDING}, [{VIEWPORT_WIDTH}, {VIEWPORT_HEIGHT}], {is_password})");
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

    /// Whether the event shows its tab to be in use.
    pub(super) fn hear(&mut self, session: &str, event: &Event, passwords: &mut Passwords) -> bool {
        let deed = match event {
            Event::FrameNavigated { frame: page::Frame { parent_id: None, url, .. } } if url.starts_with("http") => {
                Some(Deed { event: Kind::Navigate, text: url.clone(), url: url.clone(), ..Deed::default() })
            }
            Event::BindingCalled { name, payload } if name == BINDING && payload.len() <= MAX_REPORT_BYTES => {
                serde_json::from_str(payload).ok()
            }
            _ => None,
        };
        let Some(mut deed) = deed else { return false };
        self.last_used = Some((session.to_owned(), deed.url.clone()));
        self.count += 1;
        if self.count <= MAX_DEEDS {
            passwords.add(deed.password.take().unwrap_or_default());
            let hidden = |text: &String| self.aliases().hide(&passwords.hide_in_address(text));
            let [url, element, text] = [&deed.url, &deed.element, &deed.text].map(hidden);
            self.deeds.push(Deed { url, element, text, ..deed });
        }
        true
    }
}
