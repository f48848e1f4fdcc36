//! An attempt by a program that drives the browser itself. We only watch, and write down what it does.

use std::time::Duration;

use coact_base::error::Fault;
use coact_env::{Ending, Episode};

use super::journal::Journal;
use crate::agent::{Event, Proxy, Running, Start};
use crate::runner::uploads::Files;

/// From a deed to the picture of what came of it. A page is never read, as that would renumber the program's elements.
const PAUSE: Duration = Duration::from_millis(250);

pub(super) async fn watch(
    start: Start,
    files: &Files,
    proxy: &Proxy,
    episode: &mut Episode,
    journal: &mut Journal<'_>,
) -> Result<Ending, Fault> {
    let socket = episode.devtools_url();
    let start = start.with("COACT_CDP_URL", socket).with("COACT_BROWSER_URL", &http_address(socket));
    let start = start.with("COACT_UPLOAD_FILES", &files.paths.join("\n"));
    let mut url = episode.observation().map(|page| page.url.clone()).unwrap_or_default();
    journal.keep_picture(&episode.screenshot().await?)?;
    journal.note(&url, Event::HandedOver, Vec::new())?;

    let (mut program, mut is_picture_due) = (Running::start(start, &files.told_in(episode.objective()))?, false);
    let (clock, mut is_thinking) = (proxy.clock(), false);
    let stopped = |ending: Ending| (ending.clone(), Event::Stopped { event: ending.reason });
    let (ending, event) = loop {
        tokio::select! {
            biased;
            ending = proxy.halted() => break stopped(ending?),
            ended = program.ended() => break ended?,
            () = clock.until_stopped_is(!is_thinking) => {
                is_thinking = !is_thinking;
                episode.set_thinking(is_thinking);
                continue;
            }
            heard = episode.await_deeds() => heard?,
            () = tokio::time::sleep(PAUSE), if is_picture_due => {
                is_picture_due = false;
                // The program may be between two tabs.
                journal.keep_picture(&episode.screenshot().await.unwrap_or_default())?;
                continue;
            }
        }
        is_picture_due = true;
        note_deeds(&mut url, proxy, episode, journal).await?;
        if let Some(reason) = episode.stop_reason() {
            break stopped(Ending::without_answer(reason));
        }
    };
    drop(program);
    episode.take_back().await?;
    note_deeds(&mut url, proxy, episode, journal).await?;
    journal.keep_picture(&episode.screenshot().await?)?;
    journal.note(&url, event, proxy.take_exchanges()).map(|()| ending)
}

/// Each with the model calls that came before it.
async fn note_deeds(
    url: &mut String,
    proxy: &Proxy,
    episode: &mut Episode,
    journal: &mut Journal<'_>,
) -> Result<(), Fault> {
    let deeds = episode.take_deeds().await?;
    journal.mind_passwords(episode)?;
    for deed in deeds {
        let before = std::mem::replace(url, deed.url.clone());
        let page = if deed.is_input() { &*url } else { &before };
        journal.note(page, Event::Deed(deed), proxy.take_exchanges())?;
    }
    Ok(())
}

/// Some clients want the address at which the browser lists its socket.
fn http_address(socket: &str) -> String {
    url::Url::parse(socket).map(|url| url.origin().ascii_serialization().replacen("ws", "http", 1)).unwrap_or_default()
}
