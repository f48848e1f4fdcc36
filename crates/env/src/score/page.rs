//! Where a check looks.

use std::str::FromStr;

use super::helpers::Helper;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Page {
    Current,
    At(String),
    /// The last downloaded file of this name, in which one `*` stands for any text.
    Download(String),
    Computed(Helper),
}

impl FromStr for Page {
    type Err = String;

    fn from_str(url: &str) -> Result<Self, String> {
        Ok(match url.split_once(':') {
            Some(("func", call)) => Self::Computed(call.parse()?),
            Some(("download", name)) => Self::Download(name.trim().to_owned()),
            _ if url == "last" => Self::Current,
            _ => Self::At(url.to_owned()),
        })
    }
}
