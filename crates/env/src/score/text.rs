//! Compares an answer or a page's text with what was expected. Both sides of a comparison arrive cleaned.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Rules;

const NUMBER: &str = r"[0-9]{1,3}(?:,[0-9]{3})+\b(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)*";
/// With this many decimals an expected number is a coordinate, which an answer may give more finely.
const COORDINATE_DECIMALS: usize = 3;
/// With this many letters an expected text is not met by chance, so it may be a word's stem or a name cut short.
const STEM_LETTERS: usize = 5;
const MAX_QUOTED_CHARS: usize = 200;

/// Trims, drops one pair of enclosing quotes, and lowers the case.
pub(super) fn clean(text: &str) -> String {
    unquoted(text.trim()).to_lowercase()
}

pub(super) fn unquoted(text: &str) -> &str {
    let quote = ['\'', '"'].iter().find(|quote| text.starts_with(**quote) && text.ends_with(**quote));
    quote.map_or(text, |_| text.get(1..text.len() - 1).unwrap_or_default())
}

/// For a verdict's reason.
pub(super) fn quoted(text: &str) -> String {
    let more = if text.chars().nth(MAX_QUOTED_CHARS).is_some() { "…" } else { "" };
    format!("{:?}{more}", text.chars().take(MAX_QUOTED_CHARS).collect::<String>())
}

/// An answer that was quoted once too often has `\n` for a line break, which would pass for a letter of the next word.
pub(super) fn unescaped(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\\(?:[nrt]|(["'\\])|u([[:xdigit:]]{4}))"#).expect("valid pattern"));
    let meant = |found: &Captures<'_>| {
        let coded = found.get(2).and_then(|code| char::from_u32(u32::from_str_radix(code.as_str(), 16).ok()?));
        found.get(1).map_or(coded.unwrap_or(' ').to_string(), |mark| mark.as_str().to_owned())
    };
    ESCAPE.replace_all(text, meant).into_owned()
}

/// Sites run lines together, as in `TornToo small`.
pub(super) fn parted_at_capitals(text: &str) -> String {
    static JOINT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\p{Ll})(\p{Lu})").expect("valid pattern"));
    JOINT.replace_all(text, "$1 $2").into_owned()
}

pub(super) fn equals(found: &str, expected: &str, rules: Rules) -> bool {
    let same_amount = || amount(found).is_some_and(|found| amount(expected) == Some(found));
    found == expected || (rules == Rules::Strict && (same_amount() || spaced(found) == spaced(expected)))
}

/// By the strict rules. Each dialect has the reference's own way.
pub(super) fn includes(found: &str, expected: &str) -> bool {
    match amount(expected) {
        Some(wanted) => has_number(found, &wanted, expected),
        None => has_phrase(&spaced(found), &spaced(expected)),
    }
}

fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A text that is one number or sum of money, in a form that is the same for equal amounts.
fn amount(text: &str) -> Option<String> {
    static AMOUNT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"^(-?)[$€£]? ?(-?)({NUMBER})$")).expect("valid pattern"));
    let (_, [before, after, digits]) = AMOUNT.captures(text.trim())?.extract();
    Some(format!("{before}{after}{}", canonical(digits)))
}

/// Drops thousands separators and trailing decimal zeros. Leading zeros stay: they mark a code, not an amount.
fn canonical(digits: &str) -> String {
    let digits = digits.replace(',', "");
    if digits.matches('.').count() == 1 {
        digits.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        digits
    }
}

fn has_number(text: &str, wanted: &str, as_written: &str) -> bool {
    static NUMBERS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"(-?)[$€£]?({NUMBER})")).expect("valid pattern"));
    let is_coordinate = as_written.split_once('.').is_some_and(|(_, decimals)| decimals.len() >= COORDINATE_DECIMALS);
    NUMBERS.captures_iter(text).any(|found| {
        let (_, [sign, digits]) = found.extract();
        // A dash before a number is as often a range or a bullet as a sign.
        let sign = if wanted.starts_with('-') { sign } else { "" };
        let unpadded = digits.trim_start_matches('0');
        [digits, unpadded].iter().any(|digits| format!("{sign}{}", canonical(digits)) == wanted)
            || (is_coordinate && format!("{sign}{digits}").starts_with(as_written))
    })
}

/// Whether `phrase` occurs other than as part of a longer number or, unless it is its stem, of a longer word.
fn has_phrase(text: &str, phrase: &str) -> bool {
    // Scripts without case, such as Chinese, put no spaces between words.
    let is_letter = |c: char| c.is_lowercase() || c.is_uppercase();
    let continues = |edge: Option<char>, beyond: &mut dyn Iterator<Item = char>| match (edge, beyond.next()) {
        (Some(edge), Some('.')) if edge.is_ascii_digit() => beyond.next().is_some_and(|c| c.is_ascii_digit()),
        (Some(edge), Some(next)) => {
            (edge.is_ascii_digit() && next.is_ascii_digit()) || (is_letter(edge) && is_letter(next))
        }
        _ => false,
    };
    let is_stem = phrase.ends_with(is_letter)
        && !phrase.contains(['/', '@'])
        && phrase.chars().filter(|c| is_letter(*c)).count() >= STEM_LETTERS;
    text.match_indices(phrase).any(|(at, _)| {
        !continues(phrase.chars().next(), &mut text[..at].chars().rev())
            && (is_stem || !continues(phrase.chars().next_back(), &mut text[at + phrase.len()..].chars()))
    })
}
