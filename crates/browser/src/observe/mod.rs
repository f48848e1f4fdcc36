//! What an agent sees: the page's accessibility tree as text, a picture of the window, or both.

mod beyond;
mod compact;
mod controls;
mod dom;
mod editors;
mod follow;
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
mod shorten;
mod state;
mod traits;
mod tree;

use std::sync::Arc;

use state::State;

use super::{Action, ActionSet, View};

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
    pub actions: ActionSet,
    state: State,
    /// Which of the text and the picture an agent is shown.
    pub view: View,
    /// A PNG file, if the view has one and no dialog is open.
    pub picture: Option<Arc<Vec<u8>>>,
    /// The window's width and height, if they are not the usual ones.
    pub window: Option<[u32; 2]>,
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
    /// It is the one line that stands for a control.
    pub(super) is_control: bool,
    /// The DevTools id of the control that it stands for, or is a part of.
    control: Option<i64>,
    /// Its tooltip or description.
    title: String,
    /// It is a closed list, and a click on it shows more of its options.
    pub has_more_options: bool,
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
            is_control: !matches!(handle, Handle::Notice),
            control: None,
            title: String::new(),
            has_more_options: false,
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

    fn is(&self, state: &str) -> bool {
        self.properties.iter().any(|(name, value)| name == state && value.eq_ignore_ascii_case("true"))
    }

    /// Whether it is the label of the first of the lines `following` it.
    fn labels(&self, following: &[Self]) -> bool {
        following.first().is_some_and(|next| next.is_widget && next.name == self.name && !self.name.is_empty())
    }

    /// Whether its name is only those of its children.
    fn sums_up(&self, following: &[Self]) -> bool {
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        let children = following.iter().take_while(|other| other.depth > self.depth);
        let told: String = children.filter(|child| child.depth == self.depth + 1).map(|c| letters(&c.name)).collect();
        told == letters(&self.name)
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

    /// The line of the text that has the titles of the tabs.
    pub fn tab_list(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }

    pub fn element(&self, id: u32) -> Option<&Element> {
        self.elements.iter().find(|element| element.id == id && element.has_id())
    }

    /// The ids of the elements that have this role and name, written as an [`Element`] displays them.
    pub fn ids_of<'a>(&'a self, described: &'a str) -> impl Iterator<Item = u32> + 'a {
        self.elements.iter().filter(move |element| element.to_string() == described).filter_map(|it| self.id_for(it))
    }

    /// Its own id, or that of the control which it is a part of.
    pub fn id_for(&self, line: &Element) -> Option<u32> {
        let stands_for_it = |other: &&Element| other.is_control && other.control == line.control;
        let control = || self.elements.iter().find(stands_for_it).filter(|_| line.control.is_some());
        Some(line).filter(|line| line.has_id()).or_else(control).map(|element| element.id)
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
