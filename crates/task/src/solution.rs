//! Reference solutions: steps that name elements as an agent sees them, by role and name.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

/// An element of the observation. The oracle scrolls down, then up, until it finds one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub role: String,
    /// The whole accessible name, or the hint of a control that has none; with a trailing `*`, its beginning.
    pub name: String,
    /// Takes the first match on or after the line that contains this text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// Takes a later match in view than the first, which is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nth: Option<NonZeroUsize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Step {
    Click(Target),
    Hover(Target),
    Type {
        #[serde(flatten)]
        target: Target,
        text: String,
        #[serde(default)]
        enter: bool,
    },
    Press {
        keys: String,
    },
    ScrollUp,
    ScrollDown,
    Goto {
        url: String,
    },
    GoBack,
    TabFocus {
        index: usize,
    },
    CloseTab,
    /// Any action, in an agent's notation. Each `[?]` in it stands for the next of the elements, all in view at once.
    Act {
        action: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        on: Vec<Target>,
    },
    /// Waits, a step at a time, until the element is there.
    WaitFor(Target),
    /// No action: the text must be in a title or in an element's name or value, which proves that an agent could read it.
    See {
        text: String,
    },
    Stop {
        answer: String,
    },
}

impl Step {
    /// The elements that it names.
    pub fn targets(&self) -> &[Target] {
        match self {
            Self::Click(target) | Self::Hover(target) | Self::Type { target, .. } | Self::WaitFor(target) => {
                std::slice::from_ref(target)
            }
            Self::Act { on, .. } => on,
            _ => &[],
        }
    }

    /// Looks for the element from the line that contains `text` onwards, as for one row's "Edit".
    pub fn after(mut self, text: impl ToString) -> Self {
        if let Self::Click(target) | Self::Hover(target) | Self::Type { target, .. } = &mut self {
            target.after = Some(text.to_string());
        }
        self
    }
}
