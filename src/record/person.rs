//! Watches a person do a task in a window.

use std::collections::BTreeMap;
use std::time::Duration;

use coact_browser::Cue;
use coact_env::Episode;

use super::proposal::Reading;

/// A page cannot be read once its window has closed, so it is read all the while.
const PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Done {
    pub(super) cues: Vec<Cue>,
    /// The last line that was typed at the terminal.
    pub(super) answer: String,
    pub(super) last: Reading,
    pub(super) files: BTreeMap<String, Vec<u8>>,
    pub(super) passwords: Vec<String>,
    pub(super) submissions: Vec<String>,
}

/// Until the window is closed.
pub(super) async fn watch(episode: &mut Episode) -> Done {
    let (lines, heard) = std::sync::mpsc::channel();
    // On a thread of its own, as the runtime would wait for a read at its end.
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| lines.send(line)));
    let (session, mut last) = (episode.session(), Reading::default());
    while !session.is_closed() {
        last = Reading::of(episode).await.unwrap_or(last);
        tokio::time::sleep(PAUSE).await;
    }
    session.end_typing();
    Done {
        cues: session.take_deeds().into_iter().filter_map(|deed| Some(*deed.cue?)).collect(),
        answer: heard
            .try_iter()
            .map(|line| line.trim().to_owned())
            .filter(|line| !line.is_empty())
            .last()
            .unwrap_or_default(),
        last,
        files: session.uploaded(),
        passwords: episode.typed_passwords(),
        submissions: session.submissions(),
    }
}
