//! A DOM node, and how much of its subtree is in view.

/// Fetching this many unseen nodes costs less than another call.
const CHEAP_NODES: usize = 60;

#[derive(Default)]
pub(super) struct Node {
    pub(super) id: i64,
    pub(super) parent: Option<usize>,
    pub(super) children: Vec<usize>,
    /// Itself or its nearest ancestor that reacts to the pointer.
    pub(super) owner: Option<usize>,
    pub(super) is_in_label: bool,
    pub(super) is_select: bool,
    /// Counts for its subtree.
    pub(super) size: usize,
    pub(super) in_view: usize,
}

impl Node {
    /// Whether to fetch its whole subtree in one call. The options of a closed list have no boxes, yet are shown.
    pub(super) fn is_mostly_in_view(&self) -> bool {
        self.is_select || self.size <= 2 * self.in_view + CHEAP_NODES
    }
}

pub(super) fn total_subtrees(nodes: &mut [Node]) {
    for index in (0..nodes.len()).rev() {
        let below = nodes[index].children.iter().map(|child| &nodes[*child]);
        let (size, in_view) = below.fold((0, 0), |(size, in_view), child| (size + child.size, in_view + child.in_view));
        nodes[index].size += size;
        nodes[index].in_view += in_view;
    }
}
