//! The order of a plan's episodes, and the replicas that each is booked on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coact_env::site::{ResetPolicy, SiteUse};
use coact_env::{Booking, Sites};
use coact_task::Task;

use super::PlannedEpisode;
use crate::config::{Config, Player};
use crate::store::EpisodeId;

/// Readers come first and share the clean sites, so they cost no reset. Under a reset per agent, each
/// agent's writers then have one replica to themselves, in task order. On a site that remembers its readers, they
/// count as writers, and come before their agent's others.
pub(super) fn episodes(config: &Config, agents: &[Player], tasks: &[Task], sites: &Sites) -> Vec<PlannedEpisode> {
    let trials = 1..=config.run.trials.get();
    let lanes: Vec<(u32, usize)> =
        trials.flat_map(|trial| (0..agents.len()).map(move |agent| (trial, agent))).collect();
    let mut episodes = Vec::new();
    for (place, task) in tasks.iter().enumerate() {
        let task = Arc::new(task.clone());
        for (lane, (trial, agent)) in lanes.iter().enumerate() {
            let id = EpisodeId { task_id: task.task_id.clone(), agent: agents[*agent].name.clone(), trial: *trial };
            let site_use = SiteUse { lane, task: place, writes: sites.are_changed_by(&task) };
            episodes.push(PlannedEpisode {
                id,
                agent: *agent,
                task: Arc::clone(&task),
                booking: Booking { site_use, replicas: BTreeMap::new() },
            });
        }
    }
    let keeps_replica =
        |episode: &PlannedEpisode| episode.booking.site_use.writes && config.run.reset != ResetPolicy::Episode;
    let shared: Vec<BTreeSet<String>> = tasks.iter().map(|task| sites.shared_by(task)).collect();
    episodes.sort_by_key(|episode| {
        let is_shared = !shared[episode.booking.site_use.task].is_empty();
        (
            is_shared && episode.booking.site_use.writes,
            (is_shared && keeps_replica(episode)).then_some(episode.booking.site_use.lane),
            is_shared && episode.task.writes(),
        )
    });
    let mut bookings: BTreeMap<String, usize> = BTreeMap::new();
    for episode in &mut episodes {
        for site in &shared[episode.booking.site_use.task] {
            let in_turn = *bookings.entry(site.clone()).and_modify(|count| *count += 1).or_default();
            let index = if keeps_replica(episode) { episode.booking.site_use.lane } else { in_turn };
            episode.booking.replicas.insert(site.clone(), index % sites.replicas_of(site).len().max(1));
        }
    }
    episodes
}
