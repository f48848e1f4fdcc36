//! Every turn of an episode, as `trace.json` keeps it.

use coact_base::files::sha256;
use coact_browser::{Action, Cue, Observation, Point, fingerprint};
use coact_env::score::Capture;
use coact_model::Exchange;
use serde::{Deserialize, Serialize};

use crate::agent::Event;

const PROGRESS_DIGITS: usize = 12;

/// `trace.json`
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    pub(crate) objective: String,
    /// The files in the episode's folder that have the task's pictures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) pictures: Vec<String>,
    /// Its width and height, if they are not the usual ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) window: Option<[u32; 2]>,
    pub(crate) turns: Vec<Turn>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) last_page: Option<LastPage>,
    pub(crate) capture: Option<Capture>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) judge: Vec<Exchange>,
}

/// The page as the agent left it to be scored.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LastPage {
    pub(crate) url: String,
    pub(crate) observation: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) screenshot: Option<String>,
    /// Why it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) problem: Option<String>,
}

/// One decision of an agent.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    pub(crate) url: String,
    pub(crate) observation: String,
    /// The name of a PNG file in the episode's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) screenshot: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) exchanges: Vec<Exchange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) events: Vec<Event>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) action: Option<Action>,
    /// The role and name of the action's element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) element: Option<String>,
    /// Which of the elements with that role and name it was, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) occurrence: Option<usize>,
    /// The same two for each further element that the action names, such as the end of a drag.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_elements: Vec<(String, usize)>,
    /// A hash of the page with its scroll position, selection and drawings, equal where the action has got nowhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<String>,
    /// How to do again what a program has done in the browser.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cue: Option<Box<Cue>>,
    /// Where its pointer landed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) point: Option<Point>,
    /// Why the action failed, or the reply could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) problem: Option<String>,
    /// The agent's own rules forbade the action, so it was not taken.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) refused: bool,
}

impl Trace {
    pub(crate) fn events(&self) -> impl Iterator<Item = &Event> {
        self.turns.iter().flat_map(|turn| &turn.events)
    }

    /// The agent's, without the judge's.
    pub(crate) fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.turns.iter().flat_map(|turn| &turn.exchanges)
    }

    /// The first turn whose action was taken three times on the same page, in a row or not.
    pub(crate) fn looping_turn(&self) -> Option<&Turn> {
        let acted = self.turns.iter().filter(|turn| !matches!(turn.action, None | Some(Action::Wait { .. })));
        let acted: Vec<_> = acted.map(|turn| (turn, turn.progress.clone().unwrap_or_else(|| turn.page()))).collect();
        let times = |turn: &Turn, page: &String| {
            acted.iter().filter(|(other, seen)| other.action == turn.action && seen == page).count()
        };
        acted.iter().find(|(turn, page)| times(turn, page) >= 3).map(|(turn, _)| *turn)
    }
}

impl Turn {
    pub(crate) fn new(url: &str, screenshot: Option<String>, exchanges: Vec<Exchange>, events: Vec<Event>) -> Self {
        Self { url: url.to_owned(), screenshot, exchanges, events, ..Self::default() }
    }

    pub(crate) fn note_action(&mut self, action: &Action, page: &Observation) {
        self.action = Some(action.clone());
        self.progress = Some(sha256(page.progress(action))[..PROGRESS_DIGITS].to_owned());
        let mut targets = action.element_ids().into_iter().map_while(|id| {
            let element = page.element(id)?.to_string();
            let place = page.ids_of(&element).position(|other| other == id)?;
            Some((element, place + 1))
        });
        (self.element, self.occurrence) = targets.next().unzip();
        self.other_elements = targets.collect();
    }

    /// The role and name of each of its action's elements that was there, and which of those it was.
    pub(crate) fn targets(&self) -> Vec<(String, usize)> {
        self.element.clone().zip(self.occurrence).into_iter().chain(self.other_elements.iter().cloned()).collect()
    }

    /// What a program that drives the browser has done in it.
    pub(crate) fn deed(&self) -> Option<&Event> {
        self.events.iter().find(|event| matches!(event, Event::Deed(_)))
    }

    pub(super) fn has_acted(&self) -> bool {
        self.action.is_some() || self.deed().is_some()
    }

    pub(crate) fn page(&self) -> String {
        fingerprint(&self.url, &self.observation)
    }
}
