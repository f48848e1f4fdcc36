//! Which DOM nodes react to the pointer, whatever the accessibility tree makes of them.

use super::node::Node;

/// A handler on more nodes than this serves its descendants, and says nothing of any one of them.
const MAX_SIZE: usize = 40;
const INERT_CURSORS: [&str; 8] = ["", "auto", "default", "text", "not-allowed", "wait", "progress", "none"];
/// By which a handler further up commonly knows its targets.
const HOOKS: [&str; 6] = ["data-action", "data-toggle", "data-bs-toggle", "jsaction", "ondblclick", "oncontextmenu"];

/// What a snapshot tells of a node.
pub(super) struct Signs<'a, A> {
    pub(super) tag: &'a str,
    pub(super) has_handler: bool,
    /// Empty if it was not asked for.
    pub(super) cursor: &'a str,
    pub(super) attributes: A,
}

/// Sets `owner` and `is_in_label` on the nodes that are in view, or have a descendant in view.
pub(super) fn mark<'a, A: Iterator<Item = (&'a str, &'a str)>>(
    nodes: &mut [Node],
    signs: impl Fn(usize) -> Signs<'a, A>,
) {
    // What a node hands down: its cursor, and whether it is in a link or a button.
    let mut handed = vec![("", false); nodes.len()];
    for index in 0..nodes.len() {
        if nodes[index].in_view == 0 {
            continue;
        }
        let Signs { tag, has_handler, cursor, mut attributes } = signs(index);
        let is = |tags: &[&str]| tags.iter().any(|known| tag.eq_ignore_ascii_case(known));
        let parent = nodes[index].parent;
        let (outer_cursor, is_in_control) = parent.map_or(("", false), |parent| handed[parent]);
        handed[index] = (if cursor.is_empty() { outer_cursor } else { cursor }, is_in_control || is(&["a", "button"]));
        let invites = !INERT_CURSORS.contains(&cursor);
        let is_empty = nodes[index].children.is_empty();
        let is_marked = attributes.any(|(name, value)| match name {
            "tabindex" => !value.starts_with('-'),
            "draggable" => value == "true",
            // An empty place that the page's script knows by a number, such as a column to drop a card in.
            _ if name.starts_with("data-") && name.ends_with("-id") && is_empty && !is_in_control => true,
            // Under an ancestor's hand, its own cannot be seen.
            _ => HOOKS.contains(&name) || (invites && !is_in_control && (name == "title" || name.starts_with("data-"))),
        });
        let is_handled = (has_handler || is_marked) && (invites || nodes[index].size <= MAX_SIZE);
        let reacts = (is_handled || (invites && cursor != outer_cursor) || is(&["canvas"]))
            && !(is(&["html", "body"]) || tag.starts_with(['#', ':']));
        let (owner, is_in_label) = parent.map_or((None, false), |at| (nodes[at].owner, nodes[at].is_in_label));
        nodes[index].owner = if reacts { Some(index) } else { owner };
        nodes[index].is_in_label = is_in_label || is(&["label"]);
    }
}
