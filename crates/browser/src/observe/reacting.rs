//! Which DOM nodes react to the pointer, whatever the accessibility tree makes of them.

use std::collections::HashMap;

use super::dom::Dom;
use super::node::Node;

/// A handler on more nodes than this serves its descendants, and says nothing of any one of them.
const MAX_SIZE: usize = 40;
/// A larger part with no height may hold a layer that is not clipped.
const MAX_UNSEEN: usize = 8;
const INERT_CURSORS: [&str; 8] = ["", "auto", "default", "text", "not-allowed", "wait", "progress", "none"];
/// By which a handler further up commonly knows its targets.
const HOOKS: [&str; 7] =
    ["ondrop", "data-action", "data-toggle", "data-bs-toggle", "jsaction", "ondblclick", "oncontextmenu"];
const LISTS: [&str; 8] = ["ul", "ol", "dl", "menu", "nav", "table", "thead", "tbody"];
/// So many like children under one hand are a grid or a list, and not the parts of a row.
const MANY_ALIKE: usize = 6;

/// What a node hands down to its children.
#[derive(Clone, Copy, Default)]
struct Handed<'a> {
    cursor: &'a str,
    is_in_control: bool,
    /// It is under the hand of an element with a role, whose parts would have roles if they were controls.
    is_in_widget: bool,
    /// It is clipped away, for screen readers alone.
    is_unseen: bool,
    /// It reacts on behalf of each of them.
    delegates: bool,
}

/// Sets `owner` on the nodes that are in view, or have a descendant in view.
pub(super) fn mark(nodes: &mut [Node], dom: &Dom<'_>) {
    let mut handed = vec![Handed::default(); nodes.len()];
    for index in 0..nodes.len() {
        let node = &nodes[index];
        if node.in_view == 0 {
            continue;
        }
        let (outer, [cursor, _]) = (node.parent.map_or(Handed::default(), |parent| handed[parent]), dom.styles(index));
        let invites = !INERT_CURSORS.contains(&cursor);
        let is_marked = dom.attributes(index).any(|(name, value)| match name {
            "tabindex" => !value.starts_with('-'),
            "draggable" => value == "true",
            _ if HOOKS.contains(&name) => true,
            _ if outer.is_in_control => false,
            // An empty place that the page's script knows by a number, such as a column to drop a card in.
            _ if name.starts_with("data-") && name.ends_with("-id") && node.children.is_empty() => true,
            // Under an ancestor's hand, its own cannot be seen.
            _ if !invites || value.is_empty() => false,
            _ => (name == "title" && !outer.is_in_widget) || name.starts_with("data-"),
        });
        let is_handled = (dom.has_handler(index) || is_marked) && (invites || node.size <= MAX_SIZE);
        let is_unseen = outer.is_unseen || (node.is_speck && node.size <= MAX_UNSEEN);
        let is_widget = invites && dom.attribute(index, "role").is_some();
        let has_own_hand = invites && cursor != outer.cursor && !outer.is_in_control;
        let reacts = (is_handled || has_own_hand || outer.delegates || dom.is(index, &["canvas"]))
            && !is_unseen
            && dom.is_element(index)
            && !dom.is(index, &["html", "body"]);
        let is_link = dom.is(index, &["a"]) && (invites || cursor.is_empty());
        let is_in_control = outer.is_in_control || is_link || dom.is(index, &["button"]);
        handed[index] = Handed {
            cursor: if cursor.is_empty() { outer.cursor } else { cursor },
            is_in_control,
            is_in_widget: outer.is_in_widget || is_widget,
            is_unseen,
            delegates: reacts
                && !is_in_control
                && !is_widget
                && !cursor.is_empty()
                && holds_several(nodes, index, dom, invites),
        };
        nodes[index].owner = if reacts { Some(index) } else { node.parent.and_then(|parent| nodes[parent].owner) };
    }
}

/// Whether its children are targets each. In doubt they are: an id too many costs less than one too few.
fn holds_several(nodes: &[Node], index: usize, dom: &Dom<'_>, invites: bool) -> bool {
    if dom.is(index, &["tr", "label", "select", "svg"]) || dom.attribute(index, "contenteditable").is_some() {
        return false;
    }
    let mut alike = HashMap::new();
    for child in nodes[index].children.iter().filter(|child| dom.is_element(**child) && nodes[**child].in_view > 0) {
        *alike.entry((dom.tag(*child), dom.classes(*child).next())).or_insert(0) += 1;
    }
    let is_series = |((_, class), count): (&(_, Option<_>), &usize)| {
        *count >= if class.is_some() && !invites { 2 } else { MANY_ALIKE }
    };
    dom.is(index, &LISTS) || nodes[index].in_view > MAX_SIZE || alike.iter().any(is_series)
}
