//! Lets one line stand for each control, and adds to it what a person would see of the control.

use std::collections::{HashMap, HashSet};

use super::layout::Frame;
use super::nameless::CLICKABLE;
use super::{Element, Handle};

/// In pixels. A checkbox of this size is there for the keyboard, and its label is what a person clicks.
const TINY: f64 = 4.0;
/// A name with fewer letters, such as an emoji, says nothing without its title.
const MIN_LETTERS: usize = 3;
const MAX_TITLE_CHARS: usize = 80;
const STATES: [&str; 4] = ["selected", "checked", "pressed", "expanded"];

pub(super) fn mark(elements: &mut Vec<Element>, frames: &[Frame]) {
    let widgets = elements.iter().filter(|element| element.is_control).filter_map(Element::dom_id);
    let widgets = HashSet::<i64>::from_iter(widgets);
    let mut claimed = widgets.clone();
    for place in 0..elements.len() {
        let (element, following) = elements[place..].split_first_mut().expect("the place is in the list");
        let found = element.dom_id().and_then(|id| frames.iter().find_map(|frame| Some((frame, frame.place_of(id)?))));
        let Some((frame, own)) = found else { continue };
        let is_target = |at: &usize| widgets.contains(&frame.nodes[*at].id) || frame.nodes[*at].owner == Some(*at);
        let Some((at, node)) = frame.outwards(own).find(is_target).map(|at| (at, &frame.nodes[at])) else { continue };
        let label = node.label.filter(|_| !widgets.contains(&node.id));
        // A pane or a dialog takes the focus too, but its text is no part of a control.
        if !element.is_control && node.owner == Some(at) {
            let control = *element.control.insert(label.map_or(node.id, |label| label.field));
            element.is_control = can_stand_for_control(element, following) && claimed.insert(control);
            if element.is_control {
                element.bounds = frame.visible.get(&node.id).copied().or(element.bounds);
                let checked = label.and_then(|label| label.checked);
                element.properties.extend(checked.map(|checked| ("checked".to_owned(), checked.to_string())));
            }
        }
        let has_state = element.properties.iter().any(|(name, _)| STATES.contains(&name.as_str()));
        if element.is_control && node.is_chosen && !has_state && !element.editable {
            element.properties.push(("selected".to_owned(), "True".to_owned()));
        }
        if element.is_widget && element.is_control {
            element.control = Some(node.id);
            move_to_label(element, frame);
        }
    }
    elements.retain(|element| element.role != CLICKABLE || element.is_control);
    add_titles(elements);
}

/// A click on it must land on its own text or picture, and not on a control inside it or one that it names.
fn can_stand_for_control(element: &Element, following: &[Element]) -> bool {
    let is_leaf = following.first().is_none_or(|next| next.depth <= element.depth);
    let has_own_text = !element.name.is_empty() && !element.is_widget && !element.sums_up(following);
    (is_leaf || has_own_text) && !element.labels(following)
}

fn move_to_label(element: &mut Element, frame: &Frame) {
    let is_tiny = element.bounds.is_some_and(|[.., width, height]| width.min(height) < TINY);
    let mut labels = frame.nodes.iter().filter_map(|node| node.label).filter(|label| label.checked.is_some());
    let label = is_tiny.then(|| labels.find(|label| Some(label.field) == element.dom_id())).flatten();
    if let Some((label, bounds)) = label.and_then(|label| Some((label.own, *frame.visible.get(&label.own)?))) {
        (element.handle, element.bounds) = (Handle::Node(label), Some(bounds));
    }
}

/// Where a control's name says nothing, or is that of others which their titles tell apart.
fn add_titles(elements: &mut [Element]) {
    let mut titles: HashMap<String, HashSet<String>> = HashMap::new();
    for element in elements.iter().filter(|element| element.is_control && !element.title.is_empty()) {
        titles.entry(element.name.clone()).or_default().insert(element.title.clone());
    }
    for element in elements.iter_mut().filter(|element| element.is_control && !element.name.contains(&element.title)) {
        let is_mute = element.name.chars().filter(|c| c.is_alphabetic()).count() < MIN_LETTERS;
        if !element.name.is_empty() && (is_mute || titles[&element.name].len() > 1) {
            let words = Vec::from_iter(element.title.split_whitespace()).join(" ");
            element.properties.insert(0, ("title".to_owned(), words.chars().take(MAX_TITLE_CHARS).collect()));
        }
    }
}
