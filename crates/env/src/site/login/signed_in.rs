//! What a browser holds once it is logged in.

use std::collections::BTreeMap;
use std::path::Path;

use coact_base::error::{Error, Fault, Result};
use coact_base::files;
use coact_browser::{Cookie, Session, Setting, Storage};
use serde::Deserialize;
use url::Url;

use crate::site::access::origin_of;

/// Chromium's port for a cookie that was set on none.
const ANY_PORT: i32 = -1;

#[derive(Clone, Default)]
pub(crate) struct SignedIn {
    cookies: Vec<Cookie>,
    /// By origin. None is empty.
    storage: BTreeMap<String, Storage>,
}

/// Playwright's `storage_state`.
#[derive(Deserialize)]
struct Saved {
    cookies: Vec<SavedCookie>,
    #[serde(default)]
    origins: Vec<SavedOrigin>,
}

#[derive(Deserialize)]
struct SavedCookie {
    #[serde(flatten)]
    cookie: Cookie,
    /// In seconds since 1970. A session's cookie has -1.
    #[serde(default)]
    expires: f64,
}

#[derive(Deserialize)]
struct SavedOrigin {
    origin: String,
    #[serde(flatten)]
    storage: Storage,
}

impl SignedIn {
    pub(super) async fn of(session: &Session) -> Result<Self, Fault> {
        Ok(Self { cookies: session.cookies().await?, storage: session.storage().await? })
    }

    pub(crate) fn read(path: &Path, site_url: &str) -> Result<Self> {
        let hint = "save it again with Playwright's `storage_state`, logged in at the site's configured address";
        let invalid = |cause: String| Error::new(format!("{} {cause}", path.display()), hint);
        // The parser's own message could quote a value.
        let saved: Saved = serde_json::from_str(&files::read_text(path)?)
            .map_err(|e| invalid(format!("is no storage state: see line {}, column {}", e.line(), e.column())))?;
        let is_unfit = |text: &String| text != text.trim() || text.contains(|c: char| c.is_control() || c == ';');
        if let Some(at) = saved.cookies.iter().position(|SavedCookie { cookie, .. }| {
            is_unfit(&cookie.name) || is_unfit(&cookie.value) || cookie.name.contains('=')
        }) {
            return Err(invalid(format!(
                "has a stray space or a character that no cookie may have, in cookie {}",
                at + 1
            )));
        }
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let cookies = saved.cookies.into_iter().filter(|saved| saved.expires <= 0.0 || saved.expires > now);
        let origins = saved.origins.into_iter().filter(|saved| !saved.storage.is_empty());
        let state = Self {
            cookies: cookies.map(|saved| Cookie { source_port: ANY_PORT, ..saved.cookie }).collect(),
            storage: origins.map(|saved| (origin_of(&saved.origin), saved.storage)).collect(),
        };
        let has_cookie =
            Url::parse(site_url).is_ok_and(|url| state.cookies.iter().any(|cookie| is_for_host(cookie, &url)));
        match has_cookie || state.storage.contains_key(&origin_of(site_url)) {
            true => Ok(state),
            false => Err(invalid(format!("holds no live cookie and nothing stored for {site_url}"))),
        }
    }

    pub(crate) fn has_storage(&self) -> bool {
        self.storage.values().any(Storage::may_hold_login)
    }

    pub(crate) fn add_to(&self, setting: &mut Setting) {
        setting.cookies.extend(self.cookies.iter().cloned());
        setting.storage.extend(self.storage.clone());
    }

    /// As bytes, as a header that is made from text may hold only ASCII.
    pub(crate) fn cookie_header(&self, url: &str) -> Vec<u8> {
        let Ok(url) = Url::parse(url) else { return Vec::new() };
        let sent =
            self.cookies.iter().filter(|cookie| is_for_host(cookie, &url) && url.path().starts_with(&cookie.path));
        Vec::from_iter(sent.map(|cookie| format!("{}={}", cookie.name, cookie.value))).join("; ").into_bytes()
    }
}

fn is_for_host(cookie: &Cookie, url: &Url) -> bool {
    let below = url.host_str().unwrap_or_default().strip_suffix(cookie.domain.trim_start_matches('.'));
    below.is_some_and(|below| below.is_empty() || below.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_goes_to_its_domain_and_not_to_a_host_whose_name_ends_alike() {
        let cookie = Cookie { name: "id".into(), value: "7".into(), domain: ".shop.test".into(), ..Cookie::default() };
        let session = SignedIn { cookies: vec![cookie], ..SignedIn::default() };

        let sent =
            ["shop.test", "www.shop.test", "myshop.test"].map(|host| session.cookie_header(&format!("http://{host}/")));

        assert_eq!(sent, ["id=7", "id=7", ""].map(str::as_bytes));
    }
}
