//! Ingredients of generated data.

use std::fmt;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// The sites' clock never moves, so the same page always gives the same prompt.
pub(crate) const TODAY: Date = date(2025, 6, 16);

pub(crate) fn days_ago(days: u32) -> Date {
    TODAY.saturating_sub(i64::from(days).days())
}

/// As in "March 4, 2025".
pub(crate) fn long_date(date: Date) -> String {
    date.strftime("%B %-d, %Y").to_string()
}

/// A generator that gives the same numbers on every platform.
pub(crate) fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// One of `items`, which must not be empty.
pub(crate) fn pick<'a, T>(rng: &mut ChaCha8Rng, items: &'a [T]) -> &'a T {
    &items[rng.random_range(0..items.len())]
}

/// A colour and an animal, as in "Teal Heron": distinct for `index` below 400, and nobody's real name.
pub(crate) fn persona(index: usize) -> String {
    const COLOURS: [&str; 20] = [
        "Teal", "Ochre", "Indigo", "Crimson", "Beige", "Cobalt", "Maroon", "Khaki", "Magenta", "Saffron", "Umber",
        "Cyan", "Mauve", "Bronze", "Lilac", "Sepia", "Azure", "Taupe", "Copper", "Orange",
    ];
    const ANIMALS: [&str; 20] = [
        "Heron", "Otter", "Gecko", "Walrus", "Lemur", "Puffin", "Tapir", "Narwhal", "Marmot", "Ibex", "Toucan",
        "Wombat", "Okapi", "Pelican", "Bison", "Iguana", "Meerkat", "Osprey", "Alpaca", "Newt",
    ];
    format!("{} {}", COLOURS[index % 20], ANIMALS[(index / 20 + index * 7) % 20])
}

/// Lower-case words joined by hyphens, for paths and user names.
pub(crate) fn slug(text: &str) -> String {
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}

/// An amount in cents, shown as "$12.50".
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Money(pub(crate) u64);

impl Money {
    /// Reads "12", "12.5" or "$1,200.50". It does not guess at "19,95", and does not round "19.999".
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('$').unwrap_or(text);
        let (dollars, cents) = text.split_once('.').unwrap_or((text, ""));
        let is_grouped = dollars.split_once(',').is_none_or(|(first, rest)| {
            (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.split(',').all(|group| group.len() == 3)
        });
        let digits = format!("{}{cents:0<2}", dollars.replace(',', ""));
        let is_amount = is_grouped
            && cents.len() <= 2
            && text.contains(|c: char| c.is_ascii_digit())
            && digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse().ok().filter(|&cents| is_amount && cents < 100_000_000_000).map(Self)
    }

    /// As in "12.50".
    pub(crate) fn plain(self) -> String {
        format!("{}.{:02}", self.0 / 100, self.0 % 100)
    }

    pub(crate) fn times(self, quantity: u32) -> Self {
        Self(self.0.saturating_mul(quantity.into()))
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${}", self.plain())
    }
}

impl std::iter::Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        Self(amounts.fold(0, |total, amount| total.saturating_add(amount.0)))
    }
}
