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
    /// The label that hands a click on this node to its field.
    pub(super) label: Option<Label>,
    /// Its markup shows it as the chosen one among its like.
    pub(super) is_chosen: bool,
    /// Whether its markup gives a least and a greatest value.
    pub(super) has_limits: [bool; 2],
    pub(super) is_select: bool,
    /// It clips all that is in it to a pixel or two.
    pub(super) is_speck: bool,
    /// Counts for its subtree.
    pub(super) size: usize,
    pub(super) in_view: usize,
}

/// With DevTools ids.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub(super) own: i64,
    pub(super) field: i64,
    pub(super) checked: Option<bool>,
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
