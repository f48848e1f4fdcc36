//! Controls that have no text, such as icons, swatches and a slider's handle: each gets a line, and a hint.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use serde::Deserialize;

use super::layout::Frame;
use super::{Element, HINT, Handle};
use crate::session::{Session, Setback};

/// The role of one that the accessibility tree leaves out.
pub(super) const CLICKABLE: &str = "clickable";
/// Each costs a call. More would not fit in an observation.
const MAX_HINTS: usize = 400;

#[derive(Deserialize)]
struct Hint {
    words: String,
    tag: String,
}

impl Session {
    pub(super) async fn add_hints(&self, elements: &mut Vec<Element>, frames: &[Frame]) -> Result<(), Setback> {
        for frame in frames {
            let lacks_name = |element: &Element| {
                let is_own = |id: &i64| element.name.is_empty() && element.is_control && frame.visible.contains_key(id);
                element.dom_id().filter(is_own)
            };
            let ids: Vec<i64> = elements.iter().filter_map(lacks_name).take(MAX_HINTS).collect();
            let mut hints = self.hints(&ids).await?;
            for element in elements.iter_mut() {
                let Some(Hint { words, tag }) = element.dom_id().and_then(|id| hints.remove(&id)) else {
                    continue;
                };
                if element.role == CLICKABLE {
                    element.name = if words.is_empty() { tag } else { words };
                } else if !words.is_empty() {
                    element.properties.insert(0, (HINT.to_owned(), words));
                }
            }
        }
        elements.retain(|element| element.role != CLICKABLE || !element.name.is_empty());
        Ok(())
    }

    /// For nodes of one frame. Those that are hidden or gone have none.
    async fn hints(&self, ids: &[i64]) -> Result<HashMap<i64, Hint>, Setback> {
        let resolved = join_all(ids.iter().map(|id| self.resolve(*id))).await;
        let (mut found, mut objects) = (Vec::new(), Vec::new());
        for (id, object) in ids.iter().zip(resolved) {
            if !matches!(object, Err(Setback::Refused(_))) {
                found.push(*id);
                objects.push(object?);
            }
        }
        let hints = self.call_with(&objects, include_str!("../scripts/hints.js")).await?;
        let hints = Vec::<Option<Hint>>::deserialize(hints).unwrap_or_default();
        Ok(found.into_iter().zip(hints).filter_map(|(id, hint)| Some((id, hint?))).collect())
    }
}

/// Adds each reacting node that no line stands for, where it is in the document.
pub(super) fn insert_missing(elements: &mut Vec<Element>, frame: &Frame) {
    let ancestors = |index: usize| frame.outwards(index).skip(1);
    let place_of = |element: &Element| frame.place_of(element.dom_id()?);
    let mut depths: HashMap<usize, usize> = elements.iter().filter_map(|it| Some((place_of(it)?, it.depth))).collect();
    // A click on a node's text or control reaches the node too.
    let telling = elements.iter().filter(|element| element.is_widget || !element.name.is_empty());
    let owners = elements.iter().filter_map(|element| frame.nodes[place_of(element)?].owner);
    let told: HashSet<usize> = telling.filter_map(place_of).chain(owners).flat_map(ancestors).collect();
    let mut added: HashMap<usize, [f64; 4]> = HashMap::new();
    for (index, node) in frame.nodes.iter().enumerate() {
        let Some(bounds) = frame.visible.get(&node.id).filter(|_| node.owner == Some(index)) else { continue };
        let is_twin = |outer: usize| added.get(&outer) == Some(bounds);
        if depths.contains_key(&index)
            || told.contains(&index)
            || ancestors(index).any(is_twin)
            || added.len() >= MAX_HINTS
        {
            continue;
        }
        let depth = ancestors(index).find_map(|outer| depths.get(&outer)).map_or(0, |depth| depth + 1);
        let next = elements.iter().position(|element| place_of(element).is_some_and(|place| place > index));
        let last = || elements.iter().rposition(|element| place_of(element).is_some()).map(|at| at + 1);
        let Some(mut at) = next.or_else(last) else { continue };
        // Past the options of a closed list, and the lines of a frame.
        while next.is_none() && elements.get(at).is_some_and(|element| element.depth > depth) {
            at += 1;
        }
        let line = Element::of_our_own(depth, CLICKABLE, "", Handle::Node(node.id));
        elements.insert(at, Element { bounds: Some(*bounds), is_widget: false, is_control: false, ..line });
        depths.insert(index, depth);
        added.insert(index, *bounds);
    }
}
