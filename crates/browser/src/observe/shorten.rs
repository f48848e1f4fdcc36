//! Keeps any one element, be it a list or a text, from using up the observation.

use super::nameless::CLICKABLE;
use super::print::{line, tokens};
use super::{Element, Handle};
use crate::view::Style;

/// Of a closed list. The days of a month fit, with a blank.
const MAX_OPTIONS: usize = 32;
/// An estimate, on the low side.
const BYTES_PER_TOKEN: usize = 3;

/// Closed lists share half of the budget, and an open one has as much by itself. The chosen option always stays.
pub(super) fn lists(elements: Vec<Element>, style: Style, max_tokens: usize) -> Vec<Element> {
    let is_listed = |element: &Element| element.role == "option" && element.bounds.is_none();
    let lists = elements.windows(2).filter(|pair| !is_listed(&pair[0]) && is_listed(&pair[1])).count();
    let bytes = |option: &Element| if style == Style::Webarena { line(option).len() } else { option.name.len() + 9 };
    let (mut kept, mut rest) = (Vec::new(), elements.into_iter().peekable());
    while let Some(mut list) = rest.next() {
        let mut options = Vec::from_iter(std::iter::from_fn(|| rest.next_if(is_listed)));
        let (is_open, all) = (list.is("expanded"), options.len());
        let (most, sharing) = if is_open { (all, 1) } else { (MAX_OPTIONS, lists.max(1)) };
        let (mut count, mut spent) = (0, 0);
        options.retain(|option| {
            (count, spent) = (count + 1, spent + bytes(option));
            (count <= most && spent / BYTES_PER_TOKEN <= max_tokens / 2 / sharing) || option.is("selected")
        });
        let notice = (options.len() < all).then(|| {
            let ways = if is_open { "Type one into the list." } else { "Click the list, or type one into it." };
            let text = format!("({} more options. {ways})", all - options.len());
            Element::of_our_own(list.depth + 1, "StaticText", &text, Handle::Notice)
        });
        list.has_more_options = notice.is_some() && !is_open;
        kept.extend([list].into_iter().chain(options).chain(notice));
    }
    kept
}

/// On a page that is over the budget, a long series of controls with no text, as in a chart, keeps a third of it.
pub(super) fn series(elements: Vec<Element>, max_tokens: usize) -> Vec<Element> {
    let has_no_text = |element: &Element| element.role == CLICKABLE || (element.is_control && element.name.is_empty());
    let runs = || elements.chunk_by(|one, next| has_no_text(one) && has_no_text(next));
    if runs().all(|run| run.len() <= MAX_OPTIONS) || fits(&elements, max_tokens) {
        return elements;
    }
    let mut kept = Vec::new();
    for run in runs() {
        let mut spent = 0;
        let fitting = run.iter().skip(MAX_OPTIONS).take_while(|element| {
            spent += tokens(&line(element));
            spent <= max_tokens / 3
        });
        let (shown, rest) = run.split_at(run.len().min(MAX_OPTIONS) + fitting.count());
        kept.extend_from_slice(shown);
        let text = format!("({} more controls with no text)", rest.len());
        kept.extend(rest.first().map(|next| Element::of_our_own(next.depth, "StaticText", &text, Handle::Notice)));
    }
    kept
}

/// On a page that is over the budget, no name or value keeps more than half of it.
pub(super) fn texts(elements: &mut [Element], max_tokens: usize) {
    let half = max_tokens / 2;
    let is_long = |text: &str| text.len() > half && tokens(text) > half;
    let all = || elements.iter().flat_map(|element| [&element.name, &element.value]);
    if !all().any(|text| is_long(text)) || fits(elements, max_tokens) {
        return;
    }
    for text in elements.iter_mut().flat_map(|it| [&mut it.name, &mut it.value]).filter(|text| is_long(text)) {
        *text = text.chars().take(text.chars().count() * half / tokens(text)).chain(['…']).collect();
    }
}

fn fits(elements: &[Element], max_tokens: usize) -> bool {
    elements.iter().map(|element| tokens(&line(element))).sum::<usize>() <= max_tokens
}
