//! Code editors. Each draws its text in many pieces beside a hidden field, and is shown as one field with that text.

use std::collections::{HashMap, HashSet};

use coact_base::words::cut;
use serde::Deserialize;

use super::layout::Frame;
use super::{Element, Handle};
use crate::devtools::tree::{Nodes, Snapshot};
use crate::session::{Session, Setback};

const EDITORS: [&str; 4] = ["monaco-editor", "CodeMirror", "cm-editor", "ace_editor"];
/// The parts of one that have controls or news of their own, such as a search box or a list of suggestions.
const PANELS: [&str; 7] = [
    "overlayWidgets",
    "overflowingContentWidgets",
    "overflowingOverlayWidgets",
    "CodeMirror-dialog",
    "cm-panels",
    "cm-tooltip",
    "ace_search",
];
const MAX_CHARS: usize = 8000;

#[derive(Deserialize)]
struct Contents {
    name: String,
    text: String,
}

impl Session {
    pub(super) async fn show_editors(
        &self,
        elements: &mut Vec<Element>,
        snapshot: &Snapshot,
        frames: &[Frame],
    ) -> Result<(), Setback> {
        // Most pages have none, and need not be walked.
        if !snapshot.strings.iter().any(|text| EDITORS.iter().any(|class| text.contains(class))) {
            return Ok(());
        }
        for dom in (0..snapshot.documents.len()).filter_map(|index| snapshot.dom(index)) {
            let nodes = &dom.document.nodes;
            let has_class = |place: usize, classes: &[&str]| dom.classes(place).any(|class| classes.contains(&class));
            let places: HashMap<i64, usize> = nodes.backend_node_id.iter().copied().zip(0..).collect();
            for (root, id) in nodes.backend_node_id.iter().enumerate().filter(|(at, _)| has_class(*at, &EDITORS)) {
                let Some(bounds) = frames.iter().find_map(|frame| frame.visible.get(id)) else { continue };
                let Some(Contents { name, text }) = self.read_editor(*id).await? else { continue };
                let name = if name.is_empty() { "Code editor" } else { &name };
                let field = Element::of_our_own(0, "textbox", name, Handle::Node(*id));
                let field = Element { value: cut(&text, MAX_CHARS), editable: true, bounds: Some(*bounds), ..field };
                let parts = subtree(nodes, root, |place| has_class(place, &PANELS));
                replace(elements, field, root, &parts, |element| places.get(&element.dom_id()?).copied());
            }
        }
        Ok(())
    }

    async fn read_editor(&self, id: i64) -> Result<Option<Contents>, Setback> {
        let read =
            async { self.call_with(&[self.resolve(id).await?], include_str!("../scripts/read_editor.js")).await };
        match read.await {
            Err(Setback::Refused(_)) => Ok(None),
            contents => Ok(Contents::deserialize(contents?).ok()),
        }
    }
}

/// The places of a node and of its descendants, but for the branches that are `apart`.
fn subtree(nodes: &Nodes, root: usize, is_apart: impl Fn(usize) -> bool) -> HashSet<usize> {
    let mut places = HashSet::from([root]);
    let below = nodes.parent_index.iter().enumerate().skip(root + 1).take_while(|(_, parent)| **parent >= root as i64);
    for (place, parent) in below {
        if places.contains(&(*parent as usize)) && !is_apart(place) {
            places.insert(place);
        }
    }
    places
}

/// Puts the field in place of the lines of its `parts`.
fn replace(
    elements: &mut Vec<Element>,
    mut field: Element,
    root: usize,
    parts: &HashSet<usize>,
    place_of: impl Fn(&Element) -> Option<usize>,
) {
    let is_before = |element: &Element| place_of(element).is_some_and(|place| place < root);
    let Some(before) = elements.iter().rposition(is_before) else { return };
    let next = elements.iter().skip(before + 1).position(|element| place_of(element).is_some());
    let at = before + 1 + next.unwrap_or_default();
    field.depth = elements.get(at).filter(|_| next.is_some()).map_or(elements[before].depth.max(1), |it| it.depth);
    let mut is_part = false;
    let mut rest = elements.split_off(at);
    let mut part_depth = 0;
    rest.retain(|element| {
        // The text inside a built-in field has no place in the snapshot.
        is_part = place_of(element).map_or(is_part && element.depth > part_depth, |place| {
            part_depth = element.depth;
            parts.contains(&place)
        });
        field.properties.extend(element.properties.iter().filter(|(name, _)| is_part && name == "focused").cloned());
        !is_part
    });
    elements.push(field);
    elements.extend(rest);
}
