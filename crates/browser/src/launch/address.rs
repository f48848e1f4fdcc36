//! The address of a WebDriver server. The credentials in it go to that server, and into no message or file.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use coact_base::error::{Error, Result};
use regex::Regex;
use serde::{Serialize, Serializer};
use url::{Position, Url};

use crate::devtools::Socket;

pub(super) fn parse(address: &str) -> Result<Url> {
    // fantoccini does not decode credentials. An `@` beyond the host ends a password that was not encoded.
    let is_plain = |url: &Url| !url[..Position::BeforeHost].contains('%') && !url[Position::BeforeHost..].contains('@');
    let hint = "write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, \
                with a user and a password made of letters, digits and -._~!$&'()*+,";
    // Without the last slash, `/wd/hub` would lose its `hub`.
    let url = Url::parse(&format!("{}/", address.trim_end_matches('/')))
        .ok()
        .filter(|url| url.scheme().starts_with("http") && is_plain(url));
    url.ok_or_else(|| Error::new("--webdriver is not an address that coact can use", hint))
}

/// A Grid's DevTools socket is behind the same password. What was given for HTTPS is not sent in the clear.
pub(super) fn socket_of_grid(grid: &Url, socket: &str) -> Socket {
    let password = grid.password().filter(|_| grid.scheme() == "http" || socket.starts_with("wss:"));
    let credentials = password.map(|password| BASE64_STANDARD.encode(format!("{}:{password}", grid.username())));
    let authorization = credentials.and_then(|credentials| format!("Basic {credentials}").parse().ok());
    Socket { url: without_credentials(socket), authorization }
}

/// For every address in the text.
pub(super) fn without_credentials(text: &str) -> String {
    static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| Regex::new("://[^/]*@").expect("valid pattern"));
    CREDENTIALS.replace_all(text, "://").into_owned()
}

pub(crate) fn store_address<S: Serializer>(address: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    address.as_deref().map(without_credentials).serialize(serializer)
}
