//! What a search finds.

/// Whether `text` holds every word of `search`, in any case and in the singular or the plural.
/// An empty search matches all, and one of punctuation alone matches nothing.
pub(crate) fn matches_search(text: &str, search: &str) -> bool {
    let (text, search) = (text.to_lowercase(), search.to_lowercase());
    // "#12", "!12" and "@name" mean something, so those marks stay.
    let terms = search.split_whitespace().map(|term| term.trim_matches(|c| "\"“”'‘’().,:;?".contains(c)));
    let mut terms = terms.filter(|term| term.contains(char::is_alphanumeric)).peekable();
    let is_found = |term| text.contains(term) || words(&text).any(|word| is_same_noun(word, term));
    search.is_empty() || (terms.peek().is_some() && terms.all(is_found))
}

/// The runs of letters and digits, in any script.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether one lower-case word is the English plural of the other.
/// A stemmer would go too far: "disappointed" must not count "disappointing".
pub(crate) fn is_same_noun(one: &str, other: &str) -> bool {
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
