//! WebArena's rules for turning the tree into text.

use std::collections::HashSet;
use std::fmt::{self, Write};

use coact_base::words::cut;
use serde_json::Value;

use super::layout::Frame;
use super::node::Node;
use super::repeats::repeats_a_label;
use super::tree::Tree;
use super::{Element, Handle};
use crate::devtools::tree::{AxNode, AxValue};
use crate::quoted::Quoted;

/// WebArena's list, and `url`, which would double the text.
const UNPRINTED: [&str; 8] = ["focusable", "editable", "readonly", "level", "settable", "multiline", "invalid", "url"];
/// Roles that say nothing without a name or a property.
const WRAPPERS: [&str; 12] = [
    "generic",
    "img",
    "image",
    "list",
    "strong",
    "paragraph",
    "banner",
    "navigation",
    "Section",
    "LabelText",
    "Legend",
    "none",
];
/// Roles that can be operated even where they take no keyboard focus.
const WIDGETS: [&str; 12] = [
    "link",
    "button",
    "checkbox",
    "radio",
    "switch",
    "option",
    "tab",
    "treeitem",
    "menu",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
];
/// Controls also while they are disabled, and so take no focus.
const FIELDS: [&str; 5] = ["textbox", "searchbox", "spinbutton", "slider", "listbox"];
/// These may take the focus for the controls in them, and are none themselves.
const GROUPS: [&str; 6] = ["RootWebArea", "group", "menubar", "radiogroup", "tablist", "toolbar"];
const CUT: &str = "\n(The rest is cut for length.)";
const MAX_NAME_CHARS: usize = 4000;

/// The lines of the tree, in document order and not yet numbered.
pub(super) fn elements(frames: &[Frame], trees: &[Tree]) -> Vec<Element> {
    let root = |frame: usize| {
        let document = frames.get(frame)?.nodes.first()?.id;
        trees.get(frame)?.values().find(|node| node.dom_id == Some(document))
    };
    let mut elements: Vec<Element> = Vec::new();
    let mut visited = HashSet::new();
    // Not recursion: the page decides how deep its tree is.
    let mut stack: Vec<_> = root(0).map(|node| (0, node, 0, false, 0)).into_iter().collect();
    while let Some((frame, node, depth, in_closed_list, outer_place)) = stack.pop() {
        if !visited.insert(std::ptr::from_ref(node)) {
            continue;
        }
        let role = text_of(&node.role);
        let is_listed = in_closed_list && role == "option";
        let bounds = node.dom_id.and_then(|id| frames[frame].visible.get(&id).copied());
        let in_view = bounds.is_some() || (role == "StaticText" && is_fresh(node, &frames[frame], &trees[frame]));
        let place = node.dom_id.and_then(|id| frames[frame].place_of(id));
        let dom_node = place.and_then(|place| frames[frame].nodes.get(place));
        // It reacts to the pointer, and not merely as a part of the line that it is under.
        let reacts = dom_node.and_then(|it| it.owner).is_some_and(|owner| owner > outer_place);
        let line = (in_view || is_listed).then(|| element(node, dom_node, depth, bounds)).flatten();
        let line =
            line.filter(|line| !repeats_a_label(line, &elements, dom_node.is_some_and(|it| it.is_in_label), reacts));
        let outer_place = place.filter(|_| line.is_some()).unwrap_or(outer_place);
        let depth = depth + usize::from(line.is_some());
        elements.extend(line);

        let in_closed_list = in_closed_list || (in_view && role == "combobox");
        let children = node.child_ids.iter().rev().filter_map(|id| trees[frame].get(id));
        stack.extend(children.map(|child| (frame, child, depth, in_closed_list, outer_place)));
        let inner = node.dom_id.and_then(|id| frames[frame].inner.get(&id)).filter(|_| !node.ignored);
        stack.extend(inner.and_then(|&inner| Some((inner, root(inner)?, depth, false, 0))));
    }
    elements
}

/// Text that a ticking page has put in an element in view since the snapshot, which knows only the text before it.
fn is_fresh(text: &AxNode, frame: &Frame, tree: &Tree) -> bool {
    let parent = || frame.place_of(tree.get(text.parent_id.as_ref()?)?.dom_id?).map(|place| &frame.nodes[place]);
    // A field has no children in the snapshot, and its inner text is no news.
    text.dom_id > Some(frame.newest) && parent().is_some_and(|parent| !parent.children.is_empty())
}

fn element(node: &AxNode, dom_node: Option<&Node>, depth: usize, bounds: Option<[f64; 4]>) -> Option<Element> {
    let handle = Handle::Node(node.dom_id.filter(|_| !node.ignored && node.name.is_some())?);
    let (role, name, value) = (text_of(&node.role), text_of(&node.name).trim().to_owned(), text_of(&node.value));
    // Chromium gives 0 for a limit that a number's field does not have.
    let [has_min, has_max] = dom_node.filter(|_| role == "spinbutton").map_or([true; 2], |it| it.has_limits);
    let printed = node.properties.iter().filter(|property| match property.name.as_str() {
        "valuemin" => has_min,
        "valuemax" => has_max,
        name => !UNPRINTED.contains(&name),
    });
    let properties: Vec<(String, String)> = printed
        .filter_map(|property| {
            let value = match &property.value.value {
                Value::Null => return None,
                Value::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
                Value::String(text) => text.replace(['\n', '\r'], " "),
                other => other.to_string(),
            };
            Some((property.name.clone(), value))
        })
        .collect();
    let says_nothing =
        role == "listitem" || role == "StaticText" || (properties.is_empty() && WRAPPERS.contains(&&*role));
    if name.is_empty() && value.is_empty() && says_nothing {
        return None;
    }
    let has = |wanted: &str| node.properties.iter().any(|property| property.name == wanted);
    let editable = has("settable") || (has("editable") && has("focusable")) || role == "combobox";
    let is_widget = editable || has("focusable") || WIDGETS.contains(&&*role) || FIELDS.contains(&&*role);
    Some(Element {
        id: 0,
        is_control: is_widget && !GROUPS.contains(&&*role),
        role,
        name,
        value,
        editable,
        depth,
        properties,
        is_widget,
        control: None,
        title: text_of(&node.description),
        has_more_options: false,
        bounds,
        handle,
    })
}

fn text_of(field: &Option<AxValue>) -> String {
    match field.as_ref().map(|field| &field.value) {
        Some(Value::String(text)) => cut(text, MAX_NAME_CHARS),
        Some(Value::Null) | None => String::new(),
        Some(other) => other.to_string(),
    }
}

pub(super) fn line(element: &Element) -> String {
    let mut line = format!("\n{}[{}] {element}", "\t".repeat(element.depth), element.id);
    if !element.value.is_empty() {
        _ = write!(line, " value: {}", Quoted(&element.value));
    }
    element.properties.iter().for_each(|(name, value)| _ = write!(line, " {name}: {value}"));
    line
}

/// Joins the elements' lines, and drops the elements that do not fit in `max_tokens`.
pub(super) fn text(header: &str, elements: &mut Vec<Element>, mut lines: Vec<String>, max_tokens: usize) -> String {
    // No token is shorter than a byte, so most pages need no tokeniser.
    if header.len() + lines.iter().map(String::len).sum::<usize>() > max_tokens {
        let mut spent = tokens(header);
        let fitting = lines.iter().take_while(|line| {
            spent += tokens(line);
            spent <= max_tokens
        });
        elements.truncate(fitting.count());
        if elements.len() < lines.len() {
            lines.splice(elements.len().., [CUT.to_owned()]);
        }
    }
    format!("{header}\n{}", lines.concat())
}

pub(super) fn tokens(text: &str) -> usize {
    tiktoken_rs::cl100k_base_singleton().encode_ordinary(text).len()
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.role, Quoted(&self.name))
    }
}
