//! What an agent can do. `table.rs` defines each action once, and the other modules read it.

mod arguments;
#[cfg(test)]
mod conformance;
mod describe;
mod parameter;
mod parse;
mod reply;
mod table;
#[cfg(test)]
mod tests;

pub use arguments::Tool;
pub use parse::without_thinking;
pub use reply::upheld;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which actions agents are offered.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ActionSet {
    /// WebArena's twelve, as in its published results.
    #[default]
    Webarena,
    /// Also drags, coordinates, panes, uploads and more; controls with no text get ids.
    Full,
}

/// One thing that an agent does. Ids are those of the latest observation; addresses are aliases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Click { id: u32 },
    Hover { id: u32 },
    Type { id: u32, text: String, enter: bool },
    Press { keys: String },
    Scroll { direction: Direction },
    Goto { url: String },
    GoBack,
    GoForward,
    NewTab,
    CloseTab,
    TabFocus { index: usize },
    Stop { answer: String },
    DoubleClick { id: u32 },
    RightClick { id: u32 },
    ClickAt { place: Place, button: Button, count: u8, modifiers: Option<String> },
    MoveTo { place: Place },
    MouseDown { place: Option<Place>, button: Button },
    MouseUp { place: Option<Place>, button: Button },
    Drag { path: Vec<Place>, modifiers: Option<String> },
    Fill { id: u32, text: String },
    Clear { id: u32 },
    Focus { id: u32 },
    TypeText { text: String },
    KeyDown { keys: String },
    KeyUp { keys: String },
    HoldKey { seconds: f64, keys: String },
    SelectOption { id: u32, options: Vec<String> },
    ScrollIn { id: u32, direction: Direction },
    ScrollBy { right: i32, down: i32, place: Option<Place>, modifiers: Option<String> },
    Upload { place: Place, files: Vec<String> },
    Wait { seconds: f64 },
    SendMessage { text: String },
}

/// CSS pixels from the window's left and top edges.
pub type Point = [i32; 2];

/// Where the pointer goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Place {
    Element(u32),
    Point(Point),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

impl Action {
    /// The longest that one waits, or holds a key.
    pub(crate) const MAX_SECONDS: f64 = 30.0;

    /// Its verb.
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    /// The first element that it names.
    pub fn element_id(&self) -> Option<u32> {
        self.element_ids().first().copied()
    }

    pub fn element_ids(&self) -> Vec<u32> {
        self.clone().element_ids_mut().into_iter().map(|id| *id).collect()
    }

    pub fn element_ids_mut(&mut self) -> Vec<&mut u32> {
        let places = match self {
            Self::Click { id }
            | Self::Hover { id }
            | Self::Type { id, .. }
            | Self::DoubleClick { id }
            | Self::RightClick { id }
            | Self::Fill { id, .. }
            | Self::Clear { id }
            | Self::Focus { id }
            | Self::SelectOption { id, .. }
            | Self::ScrollIn { id, .. } => return vec![id],
            Self::ClickAt { place, .. } | Self::MoveTo { place } | Self::Upload { place, .. } => {
                std::slice::from_mut(place)
            }
            Self::MouseDown { place, .. } | Self::MouseUp { place, .. } | Self::ScrollBy { place, .. } => {
                place.as_mut_slice()
            }
            Self::Drag { path, .. } => path,
            _ => &mut [],
        };
        places.iter_mut().filter_map(|place| if let Place::Element(id) = place { Some(id) } else { None }).collect()
    }
}
