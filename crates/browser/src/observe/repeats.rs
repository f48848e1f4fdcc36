//! Text that another line has already shown.

use super::Element;

/// The reference harness looks back so many lines.
const WINDOW: usize = 3;
/// Beside controls, the roles whose name is the text inside them.
const NAMED_BY_CONTENT: [&str; 8] =
    ["heading", "cell", "gridcell", "columnheader", "rowheader", "LayoutTableCell", "row", "tooltip"];

/// Whether it is the label, or a part of the label, of the node that it is in or that it names.
pub(super) fn repeats_a_label(line: &Element, before: &[Element], is_in_label: bool, reacts: bool) -> bool {
    let mut depth = line.depth;
    showing(line, before).any(|(earlier, shows)| {
        let is_ancestor = earlier.depth < depth && earlier.role != "RootWebArea";
        depth = depth.min(earlier.depth);
        let is_its_label = earlier.name == line.name || earlier.is_widget || NAMED_BY_CONTENT.contains(&&*earlier.role);
        shows && ((is_in_label && earlier.is_widget) || (is_ancestor && is_its_label && !reacts))
    })
}

/// The last lines, each with whether it shows this text. Only whole words count: "5" is not in "$15.00".
fn showing<'a>(line: &'a Element, before: &'a [Element]) -> impl Iterator<Item = (&'a Element, bool)> {
    let joins = |c: char| c.is_alphanumeric();
    let shows = move |name: &str| {
        name.match_indices(&line.name).any(|(at, found)| {
            let (left, right) = (&name[..at], &name[at + found.len()..]);
            let in_number = found.starts_with(|c: char| c.is_ascii_digit())
                && (left.ends_with(['.', ',', '$']) || right.trim_start_matches(['.', ',']).starts_with(joins));
            found == name || !(in_number || left.ends_with(joins) || right.starts_with(joins))
        })
    };
    let window = if line.role == "StaticText" { WINDOW } else { 0 };
    before.iter().rev().take(window).map(move |earlier| (earlier, shows(&earlier.name)))
}
