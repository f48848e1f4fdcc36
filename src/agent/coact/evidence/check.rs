//! Whether the observed page bears out a step's check.

use std::fmt;

use coact_browser::Observation;

use super::phrase::Phrase;
use crate::agent::phase::Check;

impl Check {
    pub(super) fn is_blank(&self) -> bool {
        let (Self::Url(value) | Self::Text(value) | Self::Field(value)) = self;
        value.trim().is_empty()
    }

    pub(super) fn holds_on(&self, page: &Observation) -> bool {
        match self {
            Self::Url(part) => page.url.to_lowercase().contains(&part.trim().to_lowercase()),
            Self::Text(text) => {
                let names = Vec::from_iter(page.elements.iter().map(|element| element.name.clone()));
                Phrase::new(text).is_some_and(|text| text.find_in_lines(&names).is_some())
            }
            Self::Field(text) => {
                page.elements.iter().any(|element| element.value.trim().to_lowercase() == text.trim().to_lowercase())
            }
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(part) => write!(f, "the URL contains {part:?}"),
            Self::Text(text) => write!(f, "the page shows {text:?}"),
            Self::Field(text) => write!(f, "a field holds {text:?}"),
        }
    }
}
