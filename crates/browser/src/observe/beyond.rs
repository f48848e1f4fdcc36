//! The line that says what scrolling would bring into the window.

use std::fmt::Write;

use coact_base::words::counted;

use super::dom::Dom;
use super::node::Node;
use crate::quoted::Quoted;

const SIDES: [&str; 4] = ["above", "below", "to the left", "to the right"];
/// In pixels. What sticks out less can be read.
const SLACK: f64 = 4.0;
const MAX_BUTTONS: usize = 3;
const MAX_CHARS: usize = 30;

#[derive(Default)]
pub(super) struct Beyond {
    /// In pixels, on each side.
    extents: [f64; 4],
    /// The first text below, which may belong to the last row in view.
    next: Option<String>,
    /// Those below.
    buttons: Vec<String>,
}

impl Beyond {
    /// `window` is in the document's coordinates.
    pub(super) fn add(&mut self, dom: &Dom<'_>, nodes: &[Node], backdrop: Option<i64>, window: [f64; 4]) {
        // Whether a node is in a pane that is in view and scrolls across, and down.
        let mut in_pane: Vec<[bool; 2]> = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            let overflow = if node.in_view > 0 && dom.is_element(index) { dom.styles(index)[1] } else { "" };
            let (across, down) = overflow.split_once(' ').unwrap_or((overflow, overflow));
            let outer = node.parent.map_or([false; 2], |parent| in_pane[parent]);
            in_pane.push([0, 1].map(|axis| outer[axis] || ["auto", "scroll"].contains(&[across, down][axis])));
        }
        let size = [dom.document.content_width, dom.document.content_height];
        for (index, bounds) in dom.boxes(backdrop).filter(|(index, _)| *index < nodes.len()) {
            // Pages hide things outside the document, where no scrolling leads.
            let is_reached = |axis: usize| {
                let is_inside = bounds[axis] >= -SLACK && bounds[axis] + bounds[axis + 2] <= size[axis] + SLACK;
                bounds[axis + 2] > SLACK && (is_inside || in_pane[index][axis])
            };
            let is_content = || {
                !dom.text(index).is_empty()
                    || dom.is(index, &["input", "select", "textarea", "button", "img", "canvas", "iframe"])
            };
            let past = |axis: usize| {
                [window[axis] - bounds[axis], bounds[axis] + bounds[axis + 2] - window[axis] - window[axis + 2]]
            };
            let past = [past(1), past(0)];
            if past.as_flattened().iter().all(|past| *past <= SLACK)
                || !is_reached(0)
                || !is_reached(1)
                || !is_content()
            {
                continue;
            }
            self.extents.iter_mut().zip(past.as_flattened()).for_each(|(extent, past)| *extent = extent.max(*past));
            if past[0][1] >= bounds[3] {
                self.note_below(dom, nodes, index);
            }
        }
    }

    fn note_below(&mut self, dom: &Dom<'_>, nodes: &[Node], index: usize) {
        let is_submit = dom.is(index, &["input"]) && matches!(dom.attribute(index, "type"), Some("submit" | "button"));
        let text = if is_submit { dom.attribute(index, "value").unwrap_or_default() } else { dom.text(index) };
        let mut outwards = std::iter::successors(nodes[index].parent, |at| nodes[*at].parent).take(3);
        let is_button = is_submit || outwards.any(|outer| dom.is(outer, &["button"]));
        if text.is_empty() || (self.next.is_some() && !is_button) {
            return;
        }
        let words = Vec::from_iter(text.split_whitespace().take(MAX_CHARS)).join(" ");
        let text = Quoted(&words.chars().take(MAX_CHARS).collect::<String>()).to_string();
        if is_button && !self.buttons.contains(&text) {
            // A form's own buttons come last.
            self.buttons.truncate(MAX_BUTTONS - 1);
            self.buttons.push(text.clone());
        }
        self.next.get_or_insert(text);
    }

    /// Empty if all is in view.
    pub(super) fn line(&self, [width, height]: [f64; 2]) -> String {
        let screens = [height, height, width, width];
        let sides = self.extents.iter().zip(screens).zip(SIDES).filter(|((extent, _), _)| **extent > SLACK);
        let parts = sides.map(|((extent, screen), side)| {
            let mut part = format!("{} {side}", counted((extent / screen).ceil(), "screen"));
            if let Some(next) = self.next.as_ref().filter(|_| side == "below") {
                _ = write!(part, ", from {next} on");
                if !self.buttons.is_empty() {
                    _ = write!(part, ", with buttons {}", self.buttons.join(" "));
                }
            }
            part
        });
        let parts = Vec::from_iter(parts);
        if parts.is_empty() { String::new() } else { format!("\nOut of view: {}", parts.join("; ")) }
    }
}
