//! What a benchmark knows of a site. The site's table in the config overrides it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::login::LoginConfig;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profile {
    /// Where its official container listens.
    pub(crate) address: String,
    /// The address that agents see.
    pub(super) alias: String,
    /// For agents: one line with no full stop.
    pub(super) description: String,
    /// It has no account through which an agent could change it.
    #[serde(default)]
    pub(super) read_only: bool,
    /// It keeps views for the account, some on a GET, such as a grid's filters or a list's order.
    #[serde(default)]
    pub(super) remembers_readers: bool,
    #[serde(default)]
    pub(super) keeps_views_in_session: bool,
    /// Every episode of the benchmark may visit it, and none needs it.
    #[serde(default)]
    pub(super) is_homepage: bool,
    /// They are opened before a run, to find the hosts that must be allowed.
    #[serde(default)]
    pub(super) pages_with_other_hosts: Vec<String>,
    /// How a copy that the user runs is reset.
    pub(super) reset: Option<TokenReset>,
    /// Its account is public, so agents may be told of it.
    pub(super) login: Option<LoginConfig>,
    /// The next step after a login has failed, by the address that it led to.
    #[serde(default)]
    pub(super) login_hints: BTreeMap<String, String>,
}

/// A POST with the form field `token`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TokenReset {
    pub(super) path: String,
    pub(super) token_variable: String,
    /// What the answer holds if the token is wrong.
    pub(super) refusal: String,
}
