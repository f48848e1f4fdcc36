//! A shorter text for the same page: ids on what can be operated, plain text for the rest, a line to a table row.

use std::fmt::Write;

use super::Element;
use crate::quoted::Quoted;

/// Properties that a name, a value or a role has already told.
const UNPRINTED: [&str; 8] =
    ["valuetext", "multiselectable", "orientation", "autocomplete", "live", "atomic", "relevant", "busy"];
const CELLS: [&str; 5] = ["cell", "gridcell", "columnheader", "rowheader", "LayoutTableCell"];
const ROWS: [&str; 2] = ["row", "LayoutTableRow"];

/// Drops what says nothing new, and numbers what can be operated.
pub(super) fn reduce(all: Vec<Element>) -> Vec<Element> {
    let (mut kept, mut last_id, mut control_depth) = (Vec::new(), 0, None);
    for (place, element) in all.iter().enumerate().filter(|(_, element)| element.role != "RootWebArea") {
        control_depth = control_depth.filter(|depth| element.depth > *depth);
        let labels_next = all.get(place + 1).is_some_and(|next| next.is_widget && next.name == element.name);
        // Text inside a link shows the link's cursor.
        let is_clickable = element.reacts || (element.looks_clickable && control_depth.is_none());
        let is_control = element.is_widget || (is_clickable && !labels_next);
        let mut element = element.clone();
        if is_control {
            last_id += 1;
            control_depth = control_depth.or(Some(element.depth));
        } else if labels_next || sums_up_its_children(&element, &all[place + 1..]) {
            element.name.clear();
        }
        element.id = if is_control { last_id } else { 0 };
        let role = element.role.as_str();
        let gives_shape = CELLS.contains(&role) || ROWS.contains(&role) || role.ends_with("dialog");
        if is_control || gives_shape || !(element.name.is_empty() && element.value.is_empty()) {
            kept.push(element);
        }
    }
    kept
}

fn sums_up_its_children(element: &Element, following: &[Element]) -> bool {
    let letters = |text: &str| text.split_whitespace().collect::<String>();
    let children = following.iter().take_while(|other| other.depth > element.depth);
    let told: String = children.filter(|child| child.depth == element.depth + 1).map(|c| letters(&c.name)).collect();
    told == letters(&element.name)
}

/// Each element's text, with what parts it from the one before.
pub(super) fn pieces(elements: &[Element]) -> Vec<String> {
    let (mut row_depth, mut before) = (None, None::<&Element>);
    let piece = |element| {
        let element: &Element = element;
        let (role, is_listed) = (element.role.as_str(), |e: &Element| matches!(&*e.role, "link" | "option"));
        let was_in_row = row_depth.is_some();
        row_depth = row_depth.filter(|depth| element.depth > *depth);
        let previous = before.replace(element);
        let text = words(element);
        let gap = match previous {
            _ if ROWS.contains(&role) => {
                row_depth = Some(element.depth);
                "\n"
            }
            Some(row) if ROWS.contains(&row.role.as_str()) && row_depth.is_some() && words(row).is_empty() => "",
            _ if row_depth.is_some() && CELLS.contains(&role) => " | ",
            Some(previous) if row_depth.is_some() && words(previous).is_empty() => "",
            _ if row_depth.is_some() => " ",
            Some(previous) if !was_in_row && previous.id > 0 && is_listed(element) => " ",
            _ => "\n",
        };
        format!("{gap}{text}")
    };
    elements.iter().map(piece).collect()
}

fn words(element: &Element) -> String {
    let role = match element.role.as_str() {
        "heading" => "#",
        role @ ("dialog" | "alertdialog" | "alert" | "image" | "img") => role,
        "link" | "option" | "StaticText" => "",
        role if element.id > 0 && !CELLS.contains(&role) => role,
        _ => "",
    };
    let id = if element.id > 0 { format!("[{}]", element.id) } else { String::new() };
    let mut text =
        [&id, role, &element.name].map(str::split_whitespace).into_iter().flatten().collect::<Vec<_>>().join(" ");
    if !element.value.is_empty() {
        _ = write!(text, " = {}", Quoted(&element.value));
    }
    for (name, value) in element.properties.iter().filter(|(name, _)| !UNPRINTED.contains(&name.as_str())) {
        _ = match value.as_str() {
            "" | "0" | "false" | "False" => continue,
            _ if name == "hasPopup" && element.role == "combobox" => continue,
            "true" | "True" => write!(text, " ({name})"),
            _ => write!(text, " ({name}: {value})"),
        };
    }
    text
}
