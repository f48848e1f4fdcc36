//! Fits a whole page into a budget of tokens. What is far from the window goes first, and text before controls.

use super::print::tokens;
use super::{Element, Handle, compact, layout};

const LEFT_OUT: &str = "(Parts far from the window are left out. Scroll toward them to see more.)";
/// For that notice, and for what joining the remaining pieces may add.
const SPARE_TOKENS: usize = 40;
/// Controls and headings are kept this many times as far out as text.
const OUTLINE_REACH: f64 = 3.0;

pub(super) fn fit(header: &str, elements: Vec<Element>, max_tokens: usize) -> Vec<Element> {
    let (pieces, remoteness) = (compact::pieces(&elements), remoteness(&elements));
    let mut nearest_first: Vec<usize> = (0..elements.len()).collect();
    nearest_first.sort_by(|one, other| remoteness[*one].total_cmp(&remoteness[*other]));
    let (mut is_kept, mut spent) = (vec![false; elements.len()], tokens(header) + SPARE_TOKENS);
    for place in nearest_first {
        spent += tokens(&pieces[place]);
        if spent > max_tokens {
            let kept = elements.into_iter().zip(is_kept).filter_map(|(element, is_kept)| is_kept.then_some(element));
            return [Element::of_our_own(0, "StaticText", LEFT_OUT, Handle::Notice)].into_iter().chain(kept).collect();
        }
        is_kept[place] = true;
    }
    elements
}

/// An element with no box, such as an option of a closed list, lies where the one before it does. All of a table's
/// row lie where the row does, so that no cell is taken for its neighbour.
fn remoteness(elements: &[Element]) -> Vec<f64> {
    let (mut distance, mut row) = (0.0, None);
    let of = |element: &Element| {
        distance = element.bounds.map_or(distance, layout::distance);
        row = row.filter(|(depth, _)| element.depth > *depth);
        if element.role == "row" {
            row = Some((element.depth, distance));
        }
        let is_outline = element.has_id() || element.role == "heading";
        row.map_or(if is_outline { distance / OUTLINE_REACH } else { distance }, |(_, of_row)| of_row)
    };
    elements.iter().map(of).collect()
}
