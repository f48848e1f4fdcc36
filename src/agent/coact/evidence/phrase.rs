//! Finds a model's quotation in a page's text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Text in any letter case, spacing and style of quotes, but not as part of a longer word or number.
pub(super) struct Phrase(Regex);

impl Phrase {
    pub(super) fn new(text: &str) -> Option<Self> {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+(?:[.,]\d\w*)*|\S").expect("valid pattern"));
        let token = |token: regex::Match<'_>| match token.as_str() {
            "'" | "‘" | "’" | "\"" | "“" | "”" => "['‘’\"“”]".to_owned(),
            other => regex::escape(other),
        };
        // Markup can part a sign from its number, or a word from its comma.
        let word = |word| Vec::from_iter(TOKEN.find_iter(word).map(token)).join(r"\s*");
        let words = Vec::from_iter(text.split_whitespace().map(word));
        let edge = |c: Option<char>, of_number, of_word| match c? {
            c if c.is_ascii_digit() => Some(of_number),
            c if c.is_ascii_alphabetic() => Some(of_word),
            _ => Some(""),
        };
        let before = edge(text.trim().chars().next(), r"(?:^|[^0-9.,]|(?:^|\D)[.,])", r"(?:^|[^a-z])")?;
        let after = edge(text.trim().chars().next_back(), r"(?:$|[^0-9.,]|[.,](?:$|\D))", r"(?:$|[^a-z])")?;
        Regex::new(&format!("(?i){before}({}){after}", words.join(r"\s+"))).ok().map(Self)
    }

    pub(super) fn find(&self, text: &str) -> Option<Range<usize>> {
        Some(self.0.captures(text)?.get(1)?.range())
    }

    /// The first line that holds it, or else the lines over which it runs, each with its part.
    pub(super) fn find_in_lines(&self, lines: &[String]) -> Option<Vec<(usize, Range<usize>)>> {
        // The title comes last: it repeats the page, and is always in view.
        let mut places = (0..lines.len()).cycle().skip(1).take(lines.len());
        if let Some(whole) = places.find_map(|place| Some((place, self.find(&lines[place])?))) {
            return Some(vec![whole]);
        }
        let (found, mut next_start) = (self.find(&lines.join(" "))?, 0);
        let part = |(place, line): (usize, &String)| {
            let start = next_start;
            next_start += line.len() + 1;
            let part = found.start.saturating_sub(start)..found.end.saturating_sub(start).min(line.len());
            (!part.is_empty()).then_some((place, part))
        };
        Some(lines.iter().enumerate().filter_map(part).collect())
    }
}
