//! What a node's markup tells, and the accessibility tree does not.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::dom::Dom;
use super::node::{Label, Node};

/// A class that ends in one of these words, as `tab-active` does, marks the chosen one among its like.
const CHOSEN: [&str; 4] = ["active", "selected", "current", "checked"];
const FIELDS: [&str; 4] = ["input", "select", "textarea", "button"];

/// For the nodes that are in view, or have a descendant in view.
pub(super) fn mark(nodes: &mut [Node], dom: &Dom<'_>) {
    let count = nodes.len();
    let fields = LazyCell::new(|| {
        let all = (0..count).rev().filter(|index| dom.is(*index, &FIELDS));
        HashMap::<_, _>::from_iter(all.filter_map(|index| Some((dom.attribute(index, "id")?, index))))
    });
    for index in 0..count {
        let node = &nodes[index];
        if node.in_view == 0 {
            continue;
        }
        let (parent, is_label) = (node.parent.map(|parent| &nodes[parent]), dom.is(index, &["label"]));
        let field = match dom.attribute(index, "for") {
            _ if !is_label => None,
            Some(id) => fields.get(id).copied(),
            None => (index..index + node.size).find(|inner| dom.is(*inner, &FIELDS)),
        };
        let own = field.and_then(|field| {
            let can_be_checked = matches!(dom.attribute(field, "type"), Some("checkbox" | "radio"));
            let checked = can_be_checked.then(|| dom.document.nodes.input_checked.index.contains(&field));
            Some(Label { own: node.id, field: nodes.get(field)?.id, checked })
        });
        let label = own.or(parent.and_then(|parent| parent.label).filter(|_| !dom.has_handler(index)));
        let is_in_label = is_label || parent.is_some_and(|parent| parent.is_in_label);
        // A list's item stands for the link that it begins with.
        let leads_item = node.parent.filter(|parent| dom.is(*parent, &["li"])).is_some_and(|item| {
            let first = nodes[item].children.iter().find(|child| dom.is_element(**child));
            nodes[item].is_chosen && first == Some(&index)
        });
        let is_current = dom.attribute(index, "aria-current").is_some_and(|value| !["", "false"].contains(&value));
        let is_chosen = leads_item || is_current || dom.classes(index).any(says_chosen);
        let has =
            |names: [&str; 2]| dom.attributes(index).any(|(name, value)| names.contains(&name) && !value.is_empty());
        let limits = [["min", "aria-valuemin"], ["max", "aria-valuemax"]].map(has);
        let node = &mut nodes[index];
        (node.label, node.is_in_label, node.is_chosen, node.has_limits) = (label, is_in_label, is_chosen, limits);
    }
}

fn says_chosen(class: &str) -> bool {
    let mut words = class.rsplit(['-', '_']);
    let ends_so = words.next().is_some_and(|last| CHOSEN.iter().any(|word| last.eq_ignore_ascii_case(word)));
    // Utility classes name colours so, as `text-current`.
    ends_so
        && !class.contains(':')
        && words
            .all(|word| !["not", "no", "non", "un", "has", "text", "fill", "stroke", "bg", "border"].contains(&word))
}
