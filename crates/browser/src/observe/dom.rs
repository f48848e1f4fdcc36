//! One document of a snapshot, read node by node.

use std::collections::HashSet;

use crate::devtools::tree::{Document, Snapshot};

/// What a snapshot is asked for, unless the observation is the published one.
pub(super) const STYLES: [&str; 2] = ["cursor", "overflow"];

pub(super) struct Dom<'a> {
    snapshot: &'a Snapshot,
    pub(super) document: &'a Document,
    /// Each node's place among the boxes.
    places: Vec<Option<usize>>,
    handled: HashSet<usize>,
}

impl Snapshot {
    pub(super) fn string(&self, index: i64) -> &str {
        usize::try_from(index).ok().and_then(|index| self.strings.get(index)).map_or("", String::as_str)
    }

    pub(super) fn dom(&self, index: usize) -> Option<Dom<'_>> {
        let document = self.documents.get(index)?;
        let mut places = vec![None; document.nodes.backend_node_id.len()];
        for (place, node) in document.layout.node_index.iter().enumerate() {
            places.get_mut(*node).into_iter().for_each(|known| *known = Some(place));
        }
        let handled = document.nodes.is_clickable.index.iter().copied().collect();
        Some(Dom { snapshot: self, document, places, handled })
    }
}

impl<'a> Dom<'a> {
    fn string_in(&self, column: &[i64], node: usize) -> &'a str {
        column.get(node).map_or("", |index| self.snapshot.string(*index))
    }

    pub(super) fn tag(&self, node: usize) -> &'a str {
        self.string_in(&self.document.nodes.node_name, node)
    }

    pub(super) fn is(&self, node: usize, tags: &[&str]) -> bool {
        tags.iter().any(|known| self.tag(node).eq_ignore_ascii_case(known))
    }

    /// Neither text, nor generated content such as a list's marker.
    pub(super) fn is_element(&self, node: usize) -> bool {
        !self.tag(node).starts_with(['#', ':'])
    }

    /// That of a text node.
    pub(super) fn text(&self, node: usize) -> &'a str {
        self.string_in(&self.document.nodes.node_value, node).trim()
    }

    pub(super) fn attributes(&self, node: usize) -> impl Iterator<Item = (&'a str, &'a str)> {
        let (pairs, _) = self.document.nodes.attributes.get(node).map_or(&[][..], Vec::as_slice).as_chunks();
        pairs.iter().map(|[name, value]| (self.snapshot.string(*name), self.snapshot.string(*value)))
    }

    pub(super) fn attribute(&self, node: usize, wanted: &str) -> Option<&'a str> {
        self.attributes(node).find_map(|(name, value)| (name == wanted).then_some(value))
    }

    pub(super) fn classes(&self, node: usize) -> impl Iterator<Item = &'a str> {
        self.attribute(node, "class").unwrap_or_default().split_whitespace()
    }

    pub(super) fn has_handler(&self, node: usize) -> bool {
        self.handled.contains(&node)
    }

    /// The values of [`STYLES`]. They are empty for a node with no box, or if they were not asked for.
    pub(super) fn styles(&self, node: usize) -> [&'a str; 2] {
        let styles = self.places.get(node).and_then(|place| self.document.layout.styles.get((*place)?));
        [0, 1].map(|at| styles.map_or("", |styles| self.string_in(styles, at)))
    }

    /// Each with its node, less those that are painted before the node with the DevTools id `backdrop`.
    pub(super) fn boxes(&self, backdrop: Option<i64>) -> impl Iterator<Item = (usize, [f64; 4])> {
        let (ids, layout) = (&self.document.nodes.backend_node_id, &self.document.layout);
        let place = backdrop.and_then(|id| *self.places.get(ids.iter().position(|other| *other == id)?)?);
        let limit = place.and_then(|place| layout.paint_orders.get(place));
        let boxes = layout.node_index.iter().copied().zip(layout.bounds.iter().copied()).enumerate();
        boxes.filter(move |(place, _)| layout.paint_orders.get(*place) >= limit).map(|(_, shown)| shown)
    }
}
