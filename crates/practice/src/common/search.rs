//! What a search finds.

/// Whether `text` holds every word of `search` whole, in any case and in the singular or the plural.
/// An empty search matches all, and one of punctuation alone matches nothing.
pub(crate) fn matches_search(text: &str, search: &str) -> bool {
    matches(text, search, false)
}

/// The same for choices that are offered to a visitor, where a word may be cut short. A number may not: 15 is not 158.
pub(crate) fn matches_unfinished(text: &str, search: &str) -> bool {
    matches(text, search, true)
}

fn matches(text: &str, search: &str, may_be_cut: bool) -> bool {
    let (text, search) = (text.to_lowercase(), search.to_lowercase());
    // "#12", "!12", "@name" and "C++" mean something, so those marks stay.
    let is_mark = |c| "\"“”'‘’().,:;?".contains(c);
    let terms = search
        .split_whitespace()
        .map(|term| term.trim_start_matches(is_mark).trim_end_matches(|c| is_mark(c) || c == '!'));
    let mut terms = terms.filter(|term| term.contains(char::is_alphanumeric)).peekable();
    let is_found = |term: &str| {
        let may_go_on = may_be_cut && !term.ends_with(char::is_numeric);
        let stands_alone =
            |(start, _)| !is_inside_word(&text, start) && (may_go_on || !is_inside_word(&text, start + term.len()));
        text.match_indices(term).any(stands_alone) || words(&text).any(|word| is_same_noun(word, term))
    };
    search.is_empty() || (terms.peek().is_some() && terms.all(is_found))
}

fn is_inside_word(text: &str, position: usize) -> bool {
    let (before, after) = text.split_at(position);
    before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
}

/// The runs of letters and digits, in any script.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether one lower-case word is the English plural of the other.
/// A stemmer would go too far: "disappointed" must not count "disappointing".
fn is_same_noun(one: &str, other: &str) -> bool {
    is_plural_of(one, other) || is_plural_of(other, one)
}

fn is_plural_of(plural: &str, singular: &str) -> bool {
    const ENDINGS: [(&str, &str); 10] = [
        ("s", ""),
        ("ses", "s"),
        ("xes", "x"),
        ("zes", "z"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("oes", "o"),
        ("ies", "y"),
        ("ves", "f"),
        ("ves", "fe"),
    ];
    // Or "is" and "as" would find "I" and "a".
    singular.len() > 2
        && ENDINGS
            .iter()
            .any(|(many, one)| plural.strip_suffix(many).is_some_and(|stem| singular.strip_suffix(one) == Some(stem)))
}
