//! Fetches the part of Chromium's accessibility tree that is in view.
//!
//! Most of a long page's tree is off screen, and sending it costs more than the rest of a step.
//! So subtrees that are mostly in view come whole, one call each, and their ancestors come alone.

use std::collections::{HashMap, HashSet};

use futures_util::future::try_join_all;

use super::layout::Frame;
use super::node::Node;
use crate::devtools::Command;
use crate::devtools::tree::{AxNode, AxNodes, Disable, Enable, GetAncestors, GetFullTree, GetNode, GetSubtree};
use crate::session::{Session, Setback};

/// Nodes by their id.
pub(super) type Tree = HashMap<String, AxNode>;

impl Session {
    pub(super) async fn fetch_tree(&self, frame: &Frame) -> Result<Tree, Setback> {
        let mut tree = Tree::new();
        if self.browser.config.full_tree || frame.nodes.first().is_none_or(|root| root.is_mostly_in_view()) {
            add(&mut tree, self.page(GetFullTree { frame_id: &frame.id }).await?);
            return Ok(tree);
        }
        let mut roots = vec![0];
        while !roots.is_empty() {
            let wanted = cover(frame, roots);
            let calls = wanted.iter().map(|index| self.fetch_part(&frame.nodes[*index]));
            roots = Vec::new();
            for (index, found) in wanted.iter().zip(try_join_all(calls).await?) {
                // A wrapper that the tree leaves out answers with nothing, though its children may be there.
                let node = &frame.nodes[*index];
                if found.nodes.is_empty() && node.is_mostly_in_view() {
                    roots.extend(&node.children);
                }
                add(&mut tree, found);
            }
        }
        self.add_missing_ancestors(&mut tree).await?;
        Ok(tree)
    }

    async fn fetch_part(&self, node: &Node) -> Result<AxNodes, Setback> {
        match node.is_mostly_in_view() {
            true => self.about(GetSubtree { backend_node_id: node.id }).await,
            false => self.about(GetNode { backend_node_id: node.id, fetch_relatives: false }).await,
        }
    }

    /// The tree has parents that the DOM has not: slots inside built-in elements, and `aria-owns`.
    async fn add_missing_ancestors(&self, tree: &mut Tree) -> Result<(), Setback> {
        let mut missing = HashSet::new();
        let orphans: Vec<i64> = tree
            .values()
            .filter(|node| node.parent_id.as_ref().is_some_and(|id| !tree.contains_key(id) && missing.insert(id)))
            .filter_map(|node| node.dom_id)
            .collect();
        if orphans.is_empty() {
            return Ok(());
        }
        self.page(Enable {}).await?;
        let calls = orphans.iter().map(|id| self.about(GetAncestors { backend_node_id: *id }));
        try_join_all(calls).await?.into_iter().for_each(|found| add(tree, found));
        self.page(Disable {}).await.map(drop)
    }

    /// A node that the page has removed since the snapshot is simply not there.
    async fn about(&self, question: impl Command<Reply = AxNodes>) -> Result<AxNodes, Setback> {
        match self.page(question).await {
            Err(Setback::Refused(_)) => Ok(AxNodes::default()),
            other => other,
        }
    }
}

/// The nodes to ask for below `roots`: each subtree that is mostly in view, and its ancestors.
fn cover(frame: &Frame, mut roots: Vec<usize>) -> Vec<usize> {
    let mut wanted = Vec::new();
    while let Some(index) = roots.pop() {
        let node = &frame.nodes[index];
        if node.in_view > 0 {
            wanted.push(index);
            if !node.is_mostly_in_view() {
                roots.extend(&node.children);
            }
        }
    }
    wanted
}

fn add(tree: &mut Tree, found: AxNodes) {
    for node in found.nodes {
        tree.entry(node.node_id.clone()).or_insert(node);
    }
}
