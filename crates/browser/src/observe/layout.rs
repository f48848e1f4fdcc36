//! Which DOM nodes are in view, from one layout snapshot of all the page's frames.

use std::collections::HashMap;

use super::beyond::Beyond;
use super::dom::Dom;
use super::node::{Node, total_subtrees};
use super::{reacting, traits};
use crate::devtools::tree::Snapshot;
use crate::window_size;

/// No page is laid out beyond this many pixels.
const FARTHEST: f64 = 1e8;
/// The tree of a page with more boxes takes seconds to fetch whole.
const MANY_BOXES: usize = 10_000;

/// A document that is at least partly in view.
pub(super) struct Frame {
    pub(super) id: String,
    /// The first is the document itself.
    pub(super) nodes: Vec<Node>,
    /// The boxes of the nodes in view, from the window's corner, by their DevTools ids.
    pub(super) visible: HashMap<i64, [f64; 4]>,
    /// The places in `nodes` of those in view, by their DevTools ids.
    places: HashMap<i64, usize>,
    /// The highest DevTools id. They are given out in turn.
    pub(super) newest: i64,
    /// The frame inside each `<iframe>` in view, by its place among the frames.
    pub(super) inner: HashMap<i64, usize>,
}

/// Where a document is shown.
#[derive(Clone, Copy)]
struct Placing {
    document: usize,
    /// The part that is in view, from the corner of its frame and in its own pixels.
    window: [f64; 4],
    /// That corner, in the main window.
    corner: [f64; 2],
    scale: [f64; 2],
}

impl Frame {
    pub(super) fn place_of(&self, id: i64) -> Option<usize> {
        self.places.get(&id).copied()
    }

    /// The node, and then its ancestors.
    pub(super) fn outwards(&self, place: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(place), |at| self.nodes[*at].parent)
    }
}

impl Snapshot {
    pub(super) fn title(&self) -> String {
        self.documents.first().map_or("", |document| self.string(document.title)).to_owned()
    }

    /// How far around the window to read, so as to have the whole page, or more than fits in `max_tokens`.
    pub(super) fn margin_for(&self, max_tokens: usize) -> f64 {
        let Some(dom) = self.dom(0).filter(|dom| dom.document.layout.bounds.len() > MANY_BOXES) else {
            return FARTHEST;
        };
        let scroll = [dom.document.scroll_offset_x, dom.document.scroll_offset_y];
        let weighed = dom.boxes(None).filter_map(|(node, [left, top, width, height])| {
            let bytes = if dom.is(node, &["input", "select", "img"]) { 1 } else { dom.text(node).len() };
            (bytes > 0).then(|| (distance([left - scroll[0], top - scroll[1], width, height]), bytes / 4 + 2))
        });
        let (mut nearest_first, mut tokens) = (Vec::from_iter(weighed), 0);
        nearest_first.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut too_far = nearest_first.into_iter().skip_while(|(_, more)| {
            tokens += more;
            tokens < max_tokens.saturating_add(max_tokens / 2)
        });
        too_far.next().map_or(FARTHEST, |(distance, _)| distance)
    }

    /// The main frame first. What lies behind a dialog's `backdrop` is not in view.
    pub(super) fn frames(
        &self,
        [width, height]: [f64; 2],
        backdrop: Option<i64>,
        margin: f64,
        mut beyond: Option<&mut Beyond>,
    ) -> Vec<Frame> {
        let window = [-margin, -margin, width + 2.0 * margin, height + 2.0 * margin];
        let mut queue = vec![Placing { document: 0, window, corner: [0.0; 2], scale: [1.0; 2] }];
        let mut frames = Vec::new();
        while let Some((dom, placing)) = queue.get(frames.len()).and_then(|it| Some((self.dom(it.document)?, *it))) {
            let Placing { window, corner, scale, .. } = placing;
            let scroll = [dom.document.scroll_offset_x, dom.document.scroll_offset_y];
            let placed = |[left, top, width, height]: [f64; 4]| {
                let (left, top) = (corner[0] + (left - scroll[0]) * scale[0], corner[1] + (top - scroll[1]) * scale[1]);
                [left, top, width * scale[0], height * scale[1]]
            };
            let window = [window[0] + scroll[0], window[1] + scroll[1], window[2], window[3]];
            let contents = &dom.document.nodes.content_document_index;
            let (mut nodes, mut inner, mut visible) = (nodes_of(&dom), HashMap::new(), HashMap::new());
            for (index, bounds) in dom.boxes(backdrop) {
                let Some(node) = nodes.get_mut(index) else { continue };
                node.is_speck = bounds[2].min(bounds[3]) <= 2.0 && dom.styles(index)[1] == "hidden";
                let Some(shown) = overlap(bounds, window) else { continue };
                // List markers and other generated content are not nodes that an agent can use.
                node.in_view = usize::from(!dom.tag(index).starts_with("::"));
                visible.extend((node.in_view > 0).then_some((node.id, placed(bounds))));
                if let Some((_, content)) = contents.index.iter().zip(&contents.value).find(|(it, _)| **it == index) {
                    inner.insert(node.id, queue.len());
                    let shown = [shown[0] - bounds[0], shown[1] - bounds[1], shown[2], shown[3]];
                    queue.push(self.placing(*content, shown, bounds, placed(bounds)));
                }
            }
            if let Some(root) = nodes.first_mut() {
                root.in_view = 1;
                visible.insert(root.id, placed(window));
            }
            total_subtrees(&mut nodes);
            reacting::mark(&mut nodes, &dom);
            traits::mark(&mut nodes, &dom);
            beyond.iter_mut().for_each(|beyond| beyond.add(&dom, &nodes, backdrop, window));
            let places = nodes.iter().zip(0..).filter(|(node, _)| node.in_view > 0).map(|(node, at)| (node.id, at));
            let (id, places) = (self.string(dom.document.frame_id).to_owned(), places.collect());
            let newest = nodes.iter().map(|node| node.id).max().unwrap_or_default();
            frames.push(Frame { id, nodes, visible, places, newest, inner });
        }
        frames
    }

    /// For the document in a frame with these `bounds`, of which a part is `shown`. A page may scale a frame.
    fn placing(&self, document: usize, shown: [f64; 4], bounds: [f64; 4], placed: [f64; 4]) -> Placing {
        let own = self.documents.get(document).and_then(|document| document.layout.bounds.first());
        let own = own.filter(|own| own[2] > 0.0 && own[3] > 0.0).unwrap_or(&bounds);
        let window = [0, 1, 2, 3].map(|at| shown[at] * own[2 + at % 2] / bounds[2 + at % 2]);
        Placing { document, window, corner: [placed[0], placed[1]], scale: [2, 3].map(|at| placed[at] / own[at]) }
    }
}

fn nodes_of(dom: &Dom<'_>) -> Vec<Node> {
    let columns = &dom.document.nodes;
    let mut nodes: Vec<Node> = Vec::with_capacity(columns.backend_node_id.len());
    for (id, parent) in columns.backend_node_id.iter().zip(&columns.parent_index) {
        let index = nodes.len();
        let parent = usize::try_from(*parent).ok().filter(|parent| *parent < index);
        parent.into_iter().for_each(|parent| nodes[parent].children.push(index));
        nodes.push(Node { id: *id, parent, is_select: dom.is(index, &["select"]), size: 1, ..Node::default() });
    }
    nodes
}

/// From the usual window to a box, in pixels.
pub(super) fn distance([left, top, width, height]: [f64; 4]) -> f64 {
    let [right, bottom] = window_size(None);
    [left - right, -left - width, top - bottom, -top - height].into_iter().fold(0.0, f64::max)
}

/// Any overlap counts. Scrolling moves a whole window, so under a larger threshold an element
/// that lies across the edge, or is taller than the window, would never be seen.
fn overlap(a: [f64; 4], b: [f64; 4]) -> Option<[f64; 4]> {
    let (left, top) = (a[0].max(b[0]), a[1].max(b[1]));
    let (right, bottom) = ((a[0] + a[2]).min(b[0] + b[2]), (a[1] + a[3]).min(b[1] + b[3]));
    (right > left && bottom > top).then_some([left, top, right - left, bottom - top])
}
