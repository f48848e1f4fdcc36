//! What an agent may be told of a site: what its benchmark's homepage and password page say of it.

use super::login::Login;
use super::profile::Profile;

/// A site that an episode can reach.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ListedSite {
    /// As in a task's `sites`.
    pub name: String,
    /// Its alias, the only address that agents see.
    pub address: String,
    /// One line with no full stop, for a benchmark's own sites.
    pub description: Option<&'static str>,
    /// Whether the episode starts logged in to it.
    pub is_logged_in: bool,
    /// Only ever a benchmark's public demo account. The user's own are never told to an agent.
    pub account: Option<Account>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Account {
    pub username: &'static str,
    pub password: &'static str,
}

impl ListedSite {
    pub(crate) fn own(name: &str, address: String, is_logged_in: bool) -> Self {
        Self { name: name.to_owned(), address, description: None, is_logged_in, account: None }
    }

    /// With what its profile says.
    pub(super) fn described(own: Self, profile: Option<&'static Profile>, login: Option<&Login>) -> Self {
        let public = profile.and_then(|profile| {
            let usual = profile.login.as_ref()?;
            Some(Account { username: usual.username.as_deref()?, password: usual.password.as_deref()? })
        });
        let is_in_use = |public: &Account| {
            login.is_some_and(|login| login.credentials() == Some((public.username.into(), public.password.into())))
        };
        Self { description: profile.map(|profile| &*profile.description), account: public.filter(is_in_use), ..own }
    }
}

/// For the end of an objective.
pub(crate) fn addresses_of(sites: &[ListedSite]) -> String {
    let each = sites.iter().map(|site| format!("{} is {}", site.address, site.description.unwrap_or(&site.name)));
    format!(" (Sites: {}.)", Vec::from_iter(each).join("; "))
}
