//! In what form agents are shown a page.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A text, a picture, or one of each, written as `marks+compact`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct View {
    text: Option<Style>,
    picture: Option<PictureKind>,
}

/// How a page is put in words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(crate) enum Style {
    /// The accessibility tree, as the reference harness prints it.
    #[strum(to_string = "webarena", serialize = "text")]
    Webarena,
    /// About half the tokens: ids only on what can be operated, and no wrappers or default states.
    Compact,
    /// The compact form of the whole page, and not only of the window.
    Page,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum PictureKind {
    Screenshot,
    /// With a numbered box on each control.
    Marks,
}

impl View {
    pub const WEBARENA: Self = Self { text: Some(Style::Webarena), picture: None };
    pub const WEBARENA_WITH_MARKS: Self = Self { picture: Some(PictureKind::Marks), ..Self::WEBARENA };
    pub const COMPACT: Self = Self { text: Some(Style::Compact), picture: None };
    pub const SCREENSHOT: Self = Self { text: None, picture: Some(PictureKind::Screenshot) };

    pub fn has_text(self) -> bool {
        self.text.is_some()
    }

    pub fn has_picture(self) -> bool {
        self.picture.is_some()
    }

    pub fn has_marks(self) -> bool {
        self.picture == Some(PictureKind::Marks)
    }

    /// Whether an agent can learn an element's id.
    pub fn has_ids(self) -> bool {
        self.has_text() || self.has_marks()
    }

    /// A page is always put in words, for the marks, the stop rules and the trace.
    pub(crate) fn style(self) -> Style {
        self.text.unwrap_or(Style::Compact)
    }
}

impl Default for View {
    fn default() -> Self {
        Self::COMPACT
    }
}

impl FromStr for View {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let mut view = Self { text: None, picture: None };
        for part in written.split(['+', ',']).map(str::trim) {
            let is_new = match (part.parse(), part.parse()) {
                (Ok(style), _) => view.text.replace(style).is_none(),
                (_, Ok(picture)) => view.picture.replace(picture).is_none(),
                _ => false,
            };
            if !is_new {
                return Err(format!(
                    "`{written}` is no observation; choose a text (webarena, compact or page), a picture (screenshot or \
                     marks), or one of each, as marks+compact"
                ));
            }
        }
        Ok(view)
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [self.picture.map(|picture| picture.to_string()), self.text.map(|style| style.to_string())];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join("+"))
    }
}

impl TryFrom<String> for View {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        written.parse()
    }
}

impl From<View> for String {
    fn from(view: View) -> Self {
        view.to_string()
    }
}
