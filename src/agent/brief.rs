//! An agent's standing instructions, filled in for one episode.

use std::collections::BTreeMap;

use coact_base::error::Result;
use coact_browser::ActionSet;
use coact_env::site::ListedSite;
use coact_model::{Role, fill, slots_in};
use serde::{Deserialize, Serialize};

/// A text of an agent that a user can replace.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Speech {
    /// The question that asks an executor for its report.
    Verdict,
    #[serde(untagged)]
    Instructions(Role),
}

impl From<Role> for Speech {
    fn from(role: Role) -> Self {
        Self::Instructions(role)
    }
}

pub(crate) struct Brief<'a> {
    pub(crate) texts: &'a BTreeMap<Speech, String>,
    pub(crate) objective: &'a str,
    pub(crate) sites: &'a [ListedSite],
    pub(crate) actions: ActionSet,
}

impl Speech {
    /// Refuses a text that no episode could fill.
    pub(crate) fn check(self, text: &str) -> Result<()> {
        let acts = matches!(self, Self::Instructions(Role::React | Role::Executor));
        filled(text, "", &[], acts.then_some("")).map(drop)
    }
}

impl Brief<'_> {
    /// `actions` describes them, for a role that writes them.
    pub(super) fn instructions(&self, speech: Speech, actions: Option<&str>) -> Result<String> {
        filled(self.texts.get(&speech).map_or("", String::as_str), self.objective, self.sites, actions)
    }
}

fn filled(text: &str, objective: &str, sites: &[ListedSite], actions: Option<&str>) -> Result<String> {
    let sites = site_list(sites);
    let mut slots = vec![("objective", objective), ("sites", &sites)];
    slots.extend(actions.map(|actions| ("actions", actions)));
    // Instructions of a user's own get the same actions, also where they leave no place for them.
    let lacks_place = actions.is_some() && !slots_in(text).contains("actions");
    fill(&format!("{}{}", text.trim_end(), if lacks_place { "\n{{actions}}" } else { "" }), &slots)
}

/// The sites that an episode can reach, as the homepage and the password page of WebArena list them.
fn site_list(sites: &[ListedSite]) -> String {
    let line = |site: &ListedSite| {
        let account = match site.account {
            _ if site.is_logged_in => "; you are logged in".to_owned(),
            Some(account) => format!("; log in as {} with the password {}", account.username, account.password),
            None => String::new(),
        };
        format!("\n{}: {}{account}", site.address, site.description.unwrap_or(&site.name))
    };
    sites.iter().map(line).fold("Sites that you can go to:".to_owned(), |list, line| list + &line)
}
