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
    let (mut kept, mut last_id) = (Vec::new(), 0);
    for (place, element) in all.iter().enumerate().filter(|(_, element)| element.role != "RootWebArea") {
        let (mut element, following) = (element.clone(), &all[place + 1..]);
        let is_control = element.is_control;
        if is_control {
            last_id += 1;
        } else if element.labels(following) || element.sums_up(following) {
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
            Some(previous) if element.id == 0 && element.control.is_some() && previous.control == element.control => {
                " | "
            }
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
            "" | "false" | "False" => continue,
            _ if name == "hasPopup" && element.role == "combobox" => continue,
            "true" | "True" => write!(text, " ({name})"),
            _ => write!(text, " ({name}: {value})"),
        };
    }
    text
}
