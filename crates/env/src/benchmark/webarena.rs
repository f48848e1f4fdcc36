//! WebArena: its own task file, on its own sites.

use async_trait::async_trait;
use coact_base::error::Fault;
use coact_browser::View;

use super::parts::{Benchmark, Conduct, Context, Flow, OWN, SiteSource};
use super::pinned::Pinned;
use crate::site::addresses_of;
use crate::webarena::{self, check_posting_limit};

pub(crate) const WEBARENA: Benchmark = Benchmark {
    name: "webarena",
    title: "WebArena's task file",
    claims: webarena::is_official,
    catalogue: Some(&Pinned {
        repository: "web-arena-x/webarena",
        commit: "f62e0b99bc7d9e0cd996d0cf5ebb2225780ec279",
        files: &[("config_files/test.raw.json", "7b50386fd69163dbc05d615d834df4c6ed2c35596e97a1b10d17451c02537652")],
        mirror_variable: Some("COACT_WEBARENA_URL"),
    }),
    label: Some(webarena::label),
    sites: SiteSource::Known(&webarena::SITES),
    observation: Some(View::WEBARENA),
    conduct: &OnItsSites,
    ..OWN
};

pub(super) struct OnItsSites;

#[async_trait]
impl Conduct for OnItsSites {
    async fn begin(&self, context: &Context<'_>) -> Result<String, Fault> {
        Ok(context.task.intent.clone() + &other_sites(context))
    }

    async fn after_action(&self, context: &Context<'_>) -> Result<Flow, Fault> {
        check_posting_limit(context.session, context.addresses).await.map(|()| Flow::GoesOn)
    }
}

/// For the end of an objective. No page links to the other site, and every agent must know where it is.
pub(super) fn other_sites(context: &Context<'_>) -> String {
    if context.task.sites.len() > 1 { addresses_of(context.sites) } else { String::new() }
}
