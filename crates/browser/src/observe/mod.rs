//! What an agent sees: the accessibility tree of the viewport, as WebArena prints it.

mod compact;
mod glance;
mod layout;
mod look;
mod marks;
mod nameless;
mod node;
mod picture;
mod print;
mod prune;
mod reacting;
mod repeats;
mod state;
mod tree;

use std::sync::Arc;

use state::State;

use super::{Action, Notation, View};

/// The property that says what a control with no name looks like.
const HINT: &str = "hint";

#[derive(Debug, Clone, Default)]
pub struct Observation {
    /// The focused tab's address, with the site's alias.
    pub url: String,
    /// The list of tabs, a blank line, and the tree.
    pub text: String,
    pub elements: Vec<Element>,
    /// The actions that can be taken on it, and how they are written.
    pub notation: Notation,
    state: State,
    /// Which of the text and the picture an agent is shown.
    pub view: View,
    /// A PNG file, if the view has one and no dialog is open.
    pub picture: Option<Arc<Vec<u8>>>,
}

/// One line of the tree.
#[derive(Debug, Clone)]
pub struct Element {
    /// Its place in document order, from 1. Plain text in a compact observation has 0.
    pub id: u32,
    pub role: String,
    pub name: String,
    /// What a field holds.
    pub value: String,
    /// Whether it takes typed text.
    pub editable: bool,
    depth: usize,
    properties: Vec<(String, String)>,
    /// It has the role or the keyboard focus of a control.
    is_widget: bool,
    /// It has a click handler or a hand for a cursor.
    looks_clickable: bool,
    /// It reacts to the pointer, and not merely as a part of the line that it is under.
    reacts: bool,
    /// Left, top, width and height, in CSS pixels from the window's corner. An option of a closed list has none.
    pub bounds: Option<[f64; 4]>,
    pub(super) handle: Handle,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Handle {
    Node(i64),
    /// Text that is not on the page.
    Notice,
    DialogInput,
    DialogButton {
        accept: bool,
    },
}

impl Element {
    /// A line that does not come from the accessibility tree.
    fn of_our_own(depth: usize, role: &str, name: &str, handle: Handle) -> Self {
        Self {
            id: 0,
            role: role.to_owned(),
            name: name.to_owned(),
            value: String::new(),
            editable: false,
            depth,
            properties: Vec::new(),
            is_widget: !matches!(handle, Handle::Notice),
            looks_clickable: false,
            reacts: false,
            bounds: None,
            handle,
        }
    }

    /// Its name or, for a control that has none, what it looks like.
    pub fn name_or_hint(&self) -> &str {
        let hint = self.properties.iter().find(|(name, _)| name == HINT);
        hint.map_or(&self.name, |(_, words)| words)
    }

    fn dom_id(&self) -> Option<i64> {
        if let Handle::Node(id) = self.handle { Some(id) } else { None }
    }

    /// Whether an action can name it.
    pub fn has_id(&self) -> bool {
        self.id > 0
    }
}

impl Observation {
    /// Whether an agent is shown the elements in words. A dialog has no picture, so it always is.
    pub fn shows_elements(&self) -> bool {
        self.view.has_text() || self.picture.is_none()
    }

    /// The part of the text that an agent is shown. The tabs and the files are in no picture.
    pub fn shown_text(&self) -> &str {
        self.text.split_once("\n\n").filter(|_| !self.shows_elements()).map_or(&self.text, |(header, _)| header)
    }

    pub fn element(&self, id: u32) -> Option<&Element> {
        self.elements.iter().find(|element| element.id == id && element.has_id())
    }

    /// The ids of the elements that have this role and name, written as an [`Element`] displays them.
    pub fn ids_of<'a>(&'a self, described: &'a str) -> impl Iterator<Item = u32> + 'a {
        self.elements
            .iter()
            .filter(move |element| element.has_id() && element.to_string() == described)
            .map(|element| element.id)
    }

    pub(crate) fn target_of(&self, action: &Action) -> Option<&Element> {
        self.element(action.element_id()?)
    }

    /// The action with its element's role and name, as its number means nothing on the next page.
    pub fn describe(&self, action: &Action) -> String {
        self.target_of(action).map_or(action.to_string(), |element| format!("{action} on {element}"))
    }

    pub fn fingerprint(&self) -> String {
        fingerprint(&self.url, &self.text)
    }
}

/// Equal for two looks at the same page, wherever the keyboard focus is.
pub fn fingerprint(url: &str, text: &str) -> String {
    format!("{url}\n{}", text.replace(" focused: True", "").replace(" (focused)", ""))
}
