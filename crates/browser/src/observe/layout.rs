//! Which DOM nodes are in view, from one layout snapshot of all the page's frames.

use std::collections::{HashMap, HashSet};

use super::node::{Node, total_subtrees};
use super::reacting::{self, Signs};
use crate::devtools::tree::{Document, Layout, Nodes, Snapshot};
use crate::{VIEWPORT_HEIGHT, VIEWPORT_WIDTH};

/// No page is laid out beyond this many pixels.
const FARTHEST: f64 = 1e8;

/// A document that is at least partly in view.
pub(super) struct Frame {
    pub(super) id: String,
    /// The first is the document itself.
    pub(super) nodes: Vec<Node>,
    /// The boxes of the nodes in view, from the window's corner, by their DevTools ids.
    pub(super) visible: HashMap<i64, [f64; 4]>,
    /// Those that have a click handler or a hand for a cursor.
    pub(super) clickable: HashSet<i64>,
    /// The places in `nodes` of those in view, by their DevTools ids.
    places: HashMap<i64, usize>,
    /// The highest DevTools id. They are given out in turn.
    pub(super) newest: i64,
    /// The frame inside each `<iframe>` in view, by its place among the frames.
    pub(super) inner: HashMap<i64, usize>,
}

impl Frame {
    pub(super) fn place_of(&self, id: i64) -> Option<usize> {
        self.places.get(&id).copied()
    }
}

impl Document {
    /// For each box, whether it is painted before the node with this DevTools id.
    fn behind(&self, backdrop: Option<i64>) -> impl Iterator<Item = bool> {
        let Layout { node_index, paint_orders, .. } = &self.layout;
        let is_backdrop = |(index, _): &(&usize, &i64)| self.nodes.backend_node_id.get(**index).copied() == backdrop;
        let limit = node_index.iter().zip(paint_orders).find(is_backdrop).map(|(_, order)| order);
        paint_orders.iter().map(move |order| Some(order) < limit).chain(std::iter::repeat(false))
    }
}

impl Snapshot {
    pub(super) fn title(&self) -> String {
        self.documents.first().map_or("", |document| self.string(document.title)).to_owned()
    }

    /// The main frame first. What lies behind a dialog's `backdrop` is not in view.
    pub(super) fn frames(&self, backdrop: Option<i64>, whole_page: bool) -> Vec<Frame> {
        let margin = if whole_page { FARTHEST } else { 0.0 };
        let window = [-margin, -margin, VIEWPORT_WIDTH + 2.0 * margin, VIEWPORT_HEIGHT + 2.0 * margin];
        // Each document with its window, relative to its own scroll position, and where its frame's corner is.
        let mut queue = vec![(0, window, [0.0, 0.0])];
        let mut frames = Vec::new();
        while let Some((document, window, corner)) =
            queue.get(frames.len()).and_then(|&(at, window, corner)| Some((self.documents.get(at)?, window, corner)))
        {
            let (left, top) = (corner[0] - document.scroll_offset_x, corner[1] - document.scroll_offset_y);
            let placed = |bounds: [f64; 4]| [bounds[0] + left, bounds[1] + top, bounds[2], bounds[3]];
            let window =
                [window[0] + document.scroll_offset_x, window[1] + document.scroll_offset_y, window[2], window[3]];
            let contents = &document.nodes.content_document_index;
            let mut nodes = self.nodes(&document.nodes);
            let (mut inner, mut visible) = (HashMap::new(), HashMap::new());
            let boxes = document.layout.node_index.iter().zip(&document.layout.bounds);
            for ((index, bounds), _) in boxes.zip(document.behind(backdrop)).filter(|(_, is_behind)| !is_behind) {
                let (Some(node), Some(shown)) = (nodes.get_mut(*index), overlap(*bounds, window)) else { continue };
                // List markers and other generated content are not nodes that an agent can use.
                let name = document.nodes.node_name.get(*index).map_or("", |name| self.string(*name));
                node.in_view = usize::from(!name.starts_with("::"));
                visible.extend((node.in_view > 0).then_some((node.id, placed(*bounds))));
                if let Some((_, content)) =
                    contents.index.iter().zip(&contents.value).find(|(owner, _)| *owner == index)
                {
                    inner.insert(node.id, queue.len());
                    let window = [shown[0] - bounds[0], shown[1] - bounds[1], shown[2], shown[3]];
                    queue.push((*content, window, [bounds[0] + left, bounds[1] + top]));
                }
            }
            if let Some(root) = nodes.first_mut() {
                root.in_view = 1;
                visible.insert(root.id, placed(window));
            }
            let clickable = self.clickable(document, &nodes);
            total_subtrees(&mut nodes);
            self.mark_reacting(document, &mut nodes);
            let places = nodes.iter().zip(0..).filter(|(node, _)| node.in_view > 0).map(|(node, at)| (node.id, at));
            let (id, places) = (self.string(document.frame_id).to_owned(), places.collect());
            let newest = nodes.iter().map(|node| node.id).max().unwrap_or_default();
            frames.push(Frame { id, nodes, visible, clickable, places, newest, inner });
        }
        frames
    }

    fn clickable(&self, document: &Document, nodes: &[Node]) -> HashSet<i64> {
        let cursors = document.layout.node_index.iter().zip(&document.layout.styles);
        let with_hand = cursors.filter(|(_, style)| style.first().is_some_and(|name| self.string(*name) == "pointer"));
        // A handler's element is often a wrapper, of which only the text is shown.
        let with_handler = document.nodes.is_clickable.index.iter().filter_map(|index| nodes.get(*index));
        let texts = with_handler.clone().flat_map(|node| &node.children);
        let texts = texts
            .filter(|child| document.nodes.node_name.get(**child).is_some_and(|name| self.string(*name) == "#text"));
        let others = with_hand.map(|(index, _)| index).chain(texts).filter_map(|index| nodes.get(*index));
        with_handler.chain(others).filter(|node| node.in_view > 0).map(|node| node.id).collect()
    }

    fn mark_reacting(&self, document: &Document, nodes: &mut [Node]) {
        let Document { nodes: columns, layout, .. } = document;
        let handled: HashSet<usize> = columns.is_clickable.index.iter().copied().collect();
        let styled = layout.node_index.iter().zip(&layout.styles);
        let cursors: HashMap<usize, i64> =
            styled.filter_map(|(index, style)| Some((*index, *style.first()?))).collect();
        reacting::mark(nodes, |index| {
            let (pairs, _) = columns.attributes.get(index).map_or(&[][..], Vec::as_slice).as_chunks();
            Signs {
                tag: columns.node_name.get(index).map_or("", |name| self.string(*name)),
                has_handler: handled.contains(&index),
                cursor: cursors.get(&index).map_or("", |name| self.string(*name)),
                attributes: pairs.iter().map(|[name, value]| (self.string(*name), self.string(*value))),
            }
        });
    }

    fn nodes(&self, columns: &Nodes) -> Vec<Node> {
        let mut nodes: Vec<Node> = Vec::with_capacity(columns.backend_node_id.len());
        for ((id, name), parent) in columns.backend_node_id.iter().zip(&columns.node_name).zip(&columns.parent_index) {
            let index = nodes.len();
            let parent = usize::try_from(*parent).ok().filter(|parent| *parent < index);
            parent.into_iter().for_each(|parent| nodes[parent].children.push(index));
            let is_select = self.string(*name).eq_ignore_ascii_case("select");
            nodes.push(Node { id: *id, parent, is_select, size: 1, ..Node::default() });
        }
        nodes
    }

    fn string(&self, index: i64) -> &str {
        usize::try_from(index).ok().and_then(|index| self.strings.get(index)).map_or("", String::as_str)
    }
}

/// Any overlap counts. Scrolling moves a whole window, so under a larger threshold an element
/// that lies across the edge, or is taller than the window, would never be seen.
fn overlap(a: [f64; 4], b: [f64; 4]) -> Option<[f64; 4]> {
    let (left, top) = (a[0].max(b[0]), a[1].max(b[1]));
    let (right, bottom) = ((a[0] + a[2]).min(b[0] + b[2]), (a[1] + a[3]).min(b[1] + b[3]));
    (right > left && bottom > top).then_some([left, top, right - left, bottom - top])
}
