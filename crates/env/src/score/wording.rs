//! Says why a check on a page failed. Nothing here decides a score.

use coact_task::{Addresses, expand};

use super::page::Page;
use super::text::quoted;

const MAX_NAMED_CHANGES: usize = 5;
/// Where a practice site lists how it differs from its first state, a change on each line.
const CHANGES_PATH: &str = "/-/changes";

/// What a check has read, which need not be the page that the agent left.
pub(super) fn text_of(page: &Page, addresses: &Addresses) -> String {
    match page {
        Page::Current => "the page's text".to_owned(),
        _ => format!("the text {}", place(page, addresses)),
    }
}

pub(super) fn nothing_on(page: &Page, addresses: &Addresses, expected: &str) -> String {
    match page {
        Page::Download(name) => format!("no file {name} with any text was downloaded"),
        _ => format!("the check found nothing {}, where it expects {}", place(page, addresses), quoted(expected)),
    }
}

/// How the changes made differ from those wanted, if the page is a list of them.
pub(super) fn changes(page: &Page, made: &str, wanted: &str) -> Option<String> {
    if !matches!(page, Page::At(url) if url.ends_with(CHANGES_PATH)) {
        return None;
    }
    let only_in = |label: &str, own: &str, other: &str| {
        // Each line of the other side cancels one, so that a change that was made twice shows.
        let mut lines: Vec<&str> = own.lines().collect();
        for known in other.lines() {
            if let Some(place) = lines.iter().position(|line| *line == known) {
                lines.remove(place);
            }
        }
        let named: Vec<String> = lines.iter().take(MAX_NAMED_CHANGES).map(|line| quoted(line)).collect();
        let more = (lines.len() > named.len()).then(|| format!(" and {} more", lines.len() - named.len()));
        (!lines.is_empty()).then(|| format!("{label}: {}{}", named.join(", "), more.unwrap_or_default()))
    };
    let missing = if made.is_empty() { "nothing on the site was changed; the task needs" } else { "changes not made" };
    let parts = [only_in(missing, wanted, made), only_in("changes not asked for", made, wanted)];
    parts.into_iter().flatten().reduce(|first, second| format!("{first}; {second}"))
}

fn place(page: &Page, addresses: &Addresses) -> String {
    match page {
        Page::Current => "on the last page".to_owned(),
        Page::At(url) => format!("at {}", expand(url, addresses)),
        Page::Download(name) => format!("of the download {name}"),
        Page::Computed(_) => "on the page that the check looked up".to_owned(),
    }
}
