//! What it takes to do a person's or a program's input again, and the search for its element on another visit.

use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::observe::Handle;
use crate::{Direction, Element, Observation, Point, Session};

pub(crate) const MARK_OF: &str = include_str!("scripts/mark.js");

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    /// The place of its tab among those that were open.
    #[serde(default)]
    pub tab: usize,
    #[serde(flatten)]
    pub input: Input,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Input {
    Click {
        mark: Mark,
        /// It puts the caret into a text, so the very point matters.
        at_caret: bool,
    },
    /// All that a field then held.
    Type {
        mark: Mark,
        text: String,
    },
    /// At the caret.
    Insert {
        text: String,
    },
    Press {
        keys: String,
    },
    Upload {
        mark: Mark,
        files: Vec<String>,
        /// In a dialog, which the click before has opened.
        is_chosen: bool,
    },
    /// No page has asked for it: it was typed, or came of the browser's buttons.
    Goto {
        url: String,
    },
    /// To a dialog of the browser.
    Answer {
        accepts: bool,
        text: String,
    },
}

/// An element, as `mark.js` tells of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    depth: u32,
    path: String,
    pub tag: String,
    pub name: String,
    /// Where it was touched, as shares of its width and its height.
    #[serde(default = "middle")]
    share: [f64; 2],
}

/// Where a marked element is now.
#[derive(Debug, Default)]
pub struct Whereabouts {
    /// Its id, if the observation has it.
    pub id: Option<u32>,
    /// The id of the element that is nearest to it in the document.
    pub neighbour: Option<u32>,
    /// As in a menu that is closed.
    pub is_hidden: bool,
    /// The way to it, if it is out of view.
    pub lies: Option<Direction>,
    pub point: Option<Point>,
}

/// The steps from the marked element `up` to the first ancestor that it shares with another, and `down` to that.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Kinship {
    up: usize,
    down: usize,
    is_hidden: bool,
    lies: Option<Direction>,
    point: Option<Point>,
}

fn middle() -> [f64; 2] {
    [0.5; 2]
}

impl Mark {
    /// Wherever each was touched.
    pub fn is_of_same_element(&self, other: &Self) -> bool {
        (self.depth, &self.path, &self.tag) == (other.depth, &other.path, &other.tag)
    }
}

impl Session {
    pub async fn locate(&self, mark: &Mark, page: &Observation) -> Whereabouts {
        static SEARCHES: AtomicU64 = AtomicU64::new(0);
        let script = format!("({})({MARK_OF})", include_str!("scripts/kinship.js"));
        let order = json!({ "mark": mark, "search": SEARCHES.fetch_add(1, Ordering::Relaxed) });
        let ask = async |element: &Element| {
            let (Handle::Node(node), Some(id)) = (element.handle, page.id_for(element)) else { return None };
            let told = self.call_on(&self.resolve(node).await.ok()?, &script, &order).await.ok()?;
            Some((id, element.is_control, serde_json::from_value::<Kinship>(told).ok()?))
        };
        let mut related = Vec::from_iter(join_all(page.elements.iter().map(ask)).await.into_iter().flatten());
        related.sort_by_key(|(_, is_control, kin)| (kin.up, !is_control, kin.down));
        let Some((neighbour, _, Kinship { is_hidden, lies, point, .. })) = related.first() else {
            return Whereabouts::default();
        };
        let is_in_view = !is_hidden && lies.is_none();
        let first =
            |fits: &dyn Fn(bool, &Kinship) -> bool| related.iter().find(|(_, control, kin)| fits(*control, kin));
        let found = first(&|is_control, kin| is_control && kin.up + kin.down == 0)
            .or_else(|| first(&|is_control, kin| is_in_view && is_control && kin.down == 0))
            .or_else(|| first(&|_, kin| is_in_view && kin.up == 0 && kin.down <= 1));
        let (id, point) = (found.map(|(id, ..)| *id), point.filter(|_| is_in_view));
        Whereabouts { id, neighbour: Some(*neighbour), is_hidden: *is_hidden, lies: *lies, point }
    }
}
