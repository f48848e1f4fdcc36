//! Where the evaluators of WebArena's relatives part from WebArena's. Lite's is an edition of VisualWebArena's.

use coact_task::{Fuzzy, OR, Relative};

use super::text::{clean, unquoted};
use super::tokens::{has_token, is_one_token, tokens};

/// That of WebArena itself, where it is of no relative.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Dialect(pub(super) Option<Relative>);

impl Dialect {
    pub(super) const WEBARENA: Self = Self(None);

    /// It trims nothing, decodes no HTML entity, and reads only the first requirement on a page.
    pub(super) fn is_visuals(self) -> bool {
        matches!(self.0, Some(Relative::Lite | Relative::Visual))
    }

    pub(super) fn is_chores(self) -> bool {
        self.0 == Some(Relative::Chore)
    }

    pub(super) fn clean(self, text: &str) -> String {
        if self.is_visuals() { unquoted(text).to_lowercase() } else { clean(text) }
    }

    /// Whether a cleaned answer has an item of `must_include`, which may be its only one.
    pub(super) fn answer_has(self, answer: &str, item: &str, is_only: bool) -> bool {
        let expected = self.clean(item);
        let is_lone = |text: &str| is_only && text.chars().count() == 1;
        match self.0 {
            Some(Relative::Lite | Relative::Visual) => self.page_has(answer, item),
            // It looks for a lone character in that character itself.
            Some(Relative::Chore) if expected.contains(" |or| ") => {
                expected.split(" |or| ").map(str::trim).any(|either| is_lone(either) || answer.contains(either))
            }
            _ if is_lone(&expected) => has_token(answer, &expected),
            _ => answer.contains(&expected),
        }
    }

    pub(super) fn page_has(self, text: &str, item: &str) -> bool {
        item.split(OR).map(|either| self.clean(either)).any(|either| {
            let is_between_slashes = || tokens(text).iter().any(|token| token.split('/').any(|part| part == either));
            self.finds(text, &either)
                || (self.0 == Some(Relative::Lite) && text.contains(&either) && is_between_slashes())
        })
    }

    /// VisualWebArena's takes one word only as a whole token.
    pub(super) fn finds(self, text: &str, expected: &str) -> bool {
        if self.is_visuals() && is_one_token(expected) { has_token(text, expected) } else { text.contains(expected) }
    }

    /// The texts that the judge is asked about, one at a time.
    pub(super) fn judged(self, written: &Fuzzy) -> Vec<String> {
        match (written, self.0) {
            (Fuzzy::One(text), Some(Relative::Visual)) => text.split(OR).map(str::to_owned).collect(),
            (Fuzzy::One(text), _) => vec![text.clone()],
            (Fuzzy::Each(items), Some(Relative::Lite)) if !items.is_empty() => vec![items.join(", ")],
            (Fuzzy::Each(items), Some(Relative::Chore)) if !items.is_empty() => vec![items.join("; ")],
            (Fuzzy::Each(items), _) => items.clone(),
        }
    }
}
