//! Keys and text, as real key events.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::try_join_all;

use crate::devtools::input::{InsertText, KeyEvent};
use crate::keys;
use crate::session::{Session, Setback};

/// Of a longer text only so many characters, at its end, are keystrokes. The rest is pasted, which is quick.
const MAX_KEYSTROKES: usize = 200;
/// A held key repeats, as on a usual keyboard.
const REPEATS_AFTER: Duration = Duration::from_millis(500);
const REPEATS_EVERY: Duration = Duration::from_millis(40);
/// `try_join_all` starts only so many in their order.
const EVENTS_AT_ONCE: usize = 30;

/// A run of text that goes to the page in one way.
pub(super) enum Piece<'a> {
    Keys(&'a str),
    Pasted(&'a str),
}

/// A line break or a tab is pasted, as its key would send a form or leave the field.
pub(super) fn pieces(text: &str) -> Vec<Piece<'_>> {
    let first_key = text.char_indices().nth_back(MAX_KEYSTROKES - 1).map_or(0, |(at, _)| at);
    let (head, tail) = text.split_at(if text[..first_key].ends_with('\r') { first_key - 1 } else { first_key });
    let mut pieces = Vec::from_iter((!head.is_empty()).then_some(Piece::Pasted(head)));
    let mut rest = tail;
    while let Some(first) = rest.chars().next() {
        let (run, after) =
            rest.split_at(rest.find(|c: char| c.is_control() != first.is_control()).unwrap_or(rest.len()));
        pieces.push(if first.is_control() { Piece::Pasted(run) } else { Piece::Keys(run) });
        rest = after;
    }
    pieces
}

impl Session {
    pub(super) async fn press(&self, combination: &str) -> Result<(), Setback> {
        self.strike(keys::stroke(combination, self.held_modifiers()).map_err(Setback::Refused)?.into()).await
    }

    pub(super) async fn write(&self, pieces: &[Piece<'_>]) -> Result<(), Setback> {
        let held = self.held_modifiers();
        let writing = async {
            for piece in pieces {
                match piece {
                    Piece::Keys(text) => {
                        self.send_keys(text.chars().flat_map(|c| keys::typing(c, held)).collect()).await?
                    }
                    Piece::Pasted(text) => drop(self.page(InsertText { text }).await?),
                }
            }
            Ok(())
        };
        let text = String::from_iter(pieces.iter().map(|(Piece::Keys(text) | Piece::Pasted(text))| *text));
        if text.is_empty() { writing.await } else { self.minding_passwords(&text, writing).await }
    }

    /// Here a line break and a tab are their keys.
    pub(super) async fn type_at_caret(&self, text: &str) -> Result<(), Setback> {
        for part in text.replace("\r\n", "\n").split_inclusive(['\n', '\t']) {
            let words = part.trim_end_matches(['\n', '\t']);
            self.write(&pieces(words)).await?;
            if words != part {
                self.press(if part.ends_with('\n') { "Enter" } else { "Tab" }).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn set_keys(&self, combination: &str, is_down: bool) -> Result<(), Setback> {
        let mut keys = keys::each(combination).map_err(Setback::Refused)?;
        if !is_down {
            keys.reverse();
        }
        let event = |key: &keys::Key| {
            let held = &mut self.hands.get().modifiers;
            *held = if is_down { *held | key.modifier() } else { *held & !key.modifier() };
            if is_down { key.down(*held) } else { key.up(*held) }
        };
        self.strike(keys.iter().map(event).collect()).await
    }

    /// The number of repeats depends on the time asked for alone, and not on the machine's load.
    pub(super) async fn hold(&self, combination: &str, time: Duration) -> Result<(), Setback> {
        let holding = async {
            let began = tokio::time::Instant::now();
            self.set_keys(combination, true).await?;
            let moments = std::iter::successors(Some(REPEATS_AFTER), |at| Some(*at + REPEATS_EVERY));
            if let Ok([down, _]) = keys::stroke(combination, self.held_modifiers()) {
                for moment in moments.take_while(|moment| *moment < time) {
                    tokio::time::sleep_until(began + moment).await;
                    self.page(KeyEvent { auto_repeat: true, ..down.clone() }).await?;
                }
            }
            Ok(())
        };
        let held = tokio::try_join!(holding, self.pass_time(time).map(Ok)).map(drop);
        held.and(self.set_keys(combination, false).await)
    }

    /// For keys that an agent names, which may or may not put text into a field.
    async fn strike(&self, events: Vec<KeyEvent>) -> Result<(), Setback> {
        let text =
            String::from_iter(events.iter().filter_map(|event| event.text.as_deref()).filter(|text| *text != "\r"));
        let pastes = events.iter().any(|event| event.commands == Some(["paste"]) || event.key == "Insert");
        let striking = self.send_keys(events);
        if text.is_empty() && !pastes { striking.await } else { self.minding_passwords(&text, striking).await }
    }

    async fn send_keys(&self, events: Vec<KeyEvent>) -> Result<(), Setback> {
        for batch in events.chunks(EVENTS_AT_ONCE) {
            try_join_all(batch.iter().map(|event| self.page(event.clone()))).await?;
        }
        Ok(())
    }
}
