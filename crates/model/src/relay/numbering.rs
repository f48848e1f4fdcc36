//! Keeps a recorded reply pointing at the same elements and tabs. browser-use and Stagehand show Chromium's own ids
//! for them, which differ from run to run.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

static SHOWN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\[([0-9]+)\]<|(?:Tab |tab: |tab #|tab_id: )([0-9A-F]{4})(?-u:\b)|(?:^|\n|\\n) *\[([0-9]+-[0-9]+)\] [A-Za-z]",
    )
    .expect("valid pattern")
});
static CHOSEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"("index\\*":\s*|"(?:tab_id|elementId)\\*":\s*\\*")([0-9A-F][-0-9A-F]*)"#).expect("valid pattern")
});

/// A prompt with no such ids.
pub(super) fn without_shown(prompt: &str) -> Cow<'_, str> {
    SHOWN.replace_all(prompt, |found: &Captures<'_>| found[0].replace(id_in(found), "#"))
}

/// A prompt or a reply with none.
pub fn without_numbers(text: &str) -> String {
    CHOSEN.replace_all(&without_shown(text), "$1#").into_owned()
}

/// The ids in a prompt, in order.
pub(super) fn shown(prompt: &str) -> Vec<String> {
    SHOWN.captures_iter(prompt).map(|found| id_in(&found).to_owned()).collect()
}

/// Left as it is where the page has other elements than it had.
pub(super) fn renumbered(answer: &str, then: &[String], now: &[String]) -> String {
    let renumber = |found: &Captures<'_>| {
        let place = then.iter().rposition(|id| *id == found[2]).filter(|_| then.len() == now.len());
        place.map_or(found[0].to_owned(), |place| format!("{}{}", &found[1], now[place]))
    };
    CHOSEN.replace_all(answer, renumber).into_owned()
}

fn id_in<'a>(found: &Captures<'a>) -> &'a str {
    found.iter().skip(1).flatten().next().map_or("", |id| id.as_str())
}
