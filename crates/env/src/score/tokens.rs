//! Words as version 3.8 of NLTK's English tokeniser cuts a text in lower case.

use std::sync::LazyLock;

use regex::Regex;

/// Each pattern, with the replacement that sets its token apart.
const CUTS: [(&str, &str); 15] = [
    (r"[«“‘„]|`+", " $0 "),
    (r#"^"|([ (\[{<])(?:"|'')"#, "$1 `` "),
    (r"'([\w&&[^mtsdn]]\b)", "' $1"),
    (r#"([^.])\.([\])}>"'»”’ ]*)\s*$"#, "$1 . $2 "),
    (r"([:,])(\D)", " $1 $2"),
    (r"[:,]$|\.{2,}|[;@#$%&?!]", " $0 "),
    (r"([^'])' ", "$1 ' "),
    (r"--|[*\[\](){}<>»”’]", " $0 "),
    (r#"''|""#, " '' "),
    (r"$", " "),
    (r"([^' ])('[smd]?) ", "$1 $2 "),
    (r"([^' ])('ll|'re|'ve|n't) ", "$1 $2 "),
    (
        r"\b(?:(can)(not)|(d)('ye)|(gim|lem)(me)|(gon)(na)|(got)(ta)|(more)('n))\b",
        " $1$3$5$7$9${11} $2$4$6$8${10}${12} ",
    ),
    (r"\bwanna\s", " wan na "),
    (r" 't(is|was)\b", " 't $1 "),
];
/// For Punkt, NLTK's sentence splitter, these end a word, and those begin none.
const ENDS_WORD: &str = r#")";}]*:@'({[?!"#;
const BEGINS_NO_WORD: &str = r#"("`{[:;&#*@)}]-,"#;

pub(super) fn has_token(text: &str, token: &str) -> bool {
    text.contains(token) && tokens(text).iter().any(|own| own == token)
}

pub(super) fn is_one_token(text: &str) -> bool {
    tokens(text).len() == 1
}

pub(super) fn tokens(text: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; CUTS.len()]> =
        LazyLock::new(|| CUTS.map(|(pattern, _)| Regex::new(pattern).expect("valid pattern")));
    let spaced = |sentence: &str| {
        let cuts = PATTERNS.iter().zip(CUTS);
        cuts.fold(sentence.trim().to_owned(), |text, (pattern, (_, spaced))| {
            pattern.replace_all(&text, spaced).into_owned()
        })
    };
    Vec::from_iter(sentences(text).into_iter().map(spaced)).join(" ").split_whitespace().map(str::to_owned).collect()
}

/// Only a sentence's last full stop is a token. Punkt's trained list of abbreviations is left out.
fn sentences(text: &str) -> Vec<&str> {
    static UNSPACED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\S+").expect("valid pattern"));
    let stretches: Vec<_> = UNSPACED.find_iter(text).collect();
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (place, stretch) in stretches.iter().enumerate() {
        // Punkt weighs only the last mark of a stretch, with the mark or the stretch that follows it.
        let weighed = stretch.as_str().rmatch_indices(['.', '?', '!']).find_map(|(at, _)| {
            let end = stretch.start() + at + 1;
            match text[end..stretch.end()].chars().next() {
                Some(mark) => ENDS_WORD.contains(mark).then_some((end, end + 1)),
                None => stretches.get(place + 1).map(|next| (end, next.end())),
            }
        });
        if let Some((end, _)) = weighed.filter(|(_, context_end)| has_break(&text[stretch.start()..*context_end])) {
            sentences.push(&text[start..end]);
            start = end;
        }
    }
    sentences.push(&text[start..]);
    sentences
}

/// A number or an initial before a word or a mark is taken for an ordinal or a name, and ends no sentence.
fn has_break(context: &str) -> bool {
    static NUMBER_OR_INITIAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:-?[.,]?\d[\d,.-]*|[^\W\d])\.$").expect("valid pattern"));
    let words: Vec<&str> = context.split_whitespace().flat_map(punkt_words).collect();
    words.array_windows().any(|[word, next]| {
        let goes_on = next.starts_with(char::is_lowercase) || [";", ":", ",", ".", "!", "?"].contains(next);
        ["?", "!"].contains(word)
            || (word.ends_with('.') && !word.ends_with("..") && !(goes_on && NUMBER_OR_INITIAL.is_match(word)))
    })
}

fn punkt_words(mut rest: &str) -> impl Iterator<Item = &str> {
    let is_run = |text: &str| text.starts_with("--") || text.starts_with("..");
    let is_edge = move |text: &str| text.is_empty() || text.starts_with(|c| ENDS_WORD.contains(c)) || is_run(text);
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = match first {
            _ if is_run(rest) => rest.len() - rest.trim_start_matches(first).len(),
            _ if BEGINS_NO_WORD.contains(first) => 1,
            _ => {
                let mut places = rest.char_indices().skip(1).map(|(at, _)| at);
                let ends = |at: &usize| is_edge(&rest[*at..]) || rest[*at..].strip_prefix(',').is_some_and(is_edge);
                places.find(ends).unwrap_or(rest.len())
            }
        };
        let word;
        (word, rest) = rest.split_at(length);
        Some(word)
    })
}
