//! Scores an answer that was given elsewhere.

use coact_base::files::variable;
use coact_browser::Aliases;
use coact_env::benchmark;
use coact_env::score::{Capture, Checks};
use coact_task::{Addresses, Task, expand, placeholder};
use url::Url;

use super::entry::Entry;

/// Sites are where WebArena's variables say, or else at their usual addresses.
pub(crate) fn assumed_addresses(task: &Task) -> Addresses {
    let benchmark = benchmark::of(task);
    let address = |site: String| {
        let real = variable(&site.to_uppercase())
            .or(benchmark.known_sites().and_then(|known| known.usual_address(&site)).map(str::to_owned))
            .filter(|_| benchmark.host().is_none());
        let url = real.unwrap_or_else(|| Aliases::alias_of(&site));
        (site, url.trim_end_matches('/').to_owned())
    };
    task.sites_used().into_iter().map(address).collect()
}

/// What the checks can read of an entry. Nothing if it lacks an answer that they need.
pub(super) fn capture(entry: &Entry, task: &Task, checks: &Checks) -> Option<Capture> {
    let is_enough = entry.result.answer.is_some() || (entry.final_url.is_some() && !checks.read_answer());
    if !is_enough || entry.result.error.is_some() {
        return None;
    }
    let mut addresses = assumed_addresses(task);
    let first_site = addresses.iter_mut().find(|(site, _)| task.start_url.starts_with(&placeholder(site)));
    if let Some(((_, address), start)) = first_site.zip(entry.start_url.as_deref().and_then(origin)) {
        *address = start + Url::parse(address).as_ref().map_or("", Url::path).trim_end_matches('/');
    }
    // On another host, the episode may have strayed, or the source's site may have been there.
    let expected = origin(&expand(task.eval.reference_url.as_deref().unwrap_or_default(), &addresses));
    let final_url = entry.final_url.clone().filter(|url| expected.is_none() || origin(url) == expected);
    Some(Capture {
        answer: entry.result.answer.clone().unwrap_or_default(),
        final_url,
        addresses,
        ..Capture::default()
    })
}

fn origin(url: &str) -> Option<String> {
    let origin = Url::parse(url.split_whitespace().next()?).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}
