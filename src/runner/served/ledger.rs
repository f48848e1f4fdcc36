//! Which episode a client gets, and on which replicas.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;

use coact_env::Booking;
use coact_env::site::SiteUse;
use coact_task::Id;
use serde::Deserialize;

use super::play::Refusal;
use crate::runner::plan::{PlannedEpisode, RunPlan};
use crate::runner::schedule::Claim;
use crate::runner::setup::Run;
use crate::store::EpisodeId;

/// What a client asks of a reset.
#[derive(Default, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wish {
    task_id: Option<Id>,
    trial: Option<NonZeroU32>,
    /// Stands in for whichever of those two is not given.
    seed: Option<u64>,
    /// Whether to wait for a site that another episode holds, as by default.
    wait: Option<bool>,
    /// The client's own name for it.
    pub(crate) episode_id: Option<String>,
}

pub(super) struct Ledger {
    /// For each planned episode, if the run is recorded.
    slots: Option<Vec<Slot>>,
    /// The episodes under way, by their serial numbers.
    claims: HashMap<usize, Claim>,
    handed_out: usize,
}

struct Slot {
    attempts: u32,
    /// Neither scored nor under way.
    is_open: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Ticket {
    serial: usize,
    pub(super) attempt: u32,
}

impl Ledger {
    pub(super) fn of(run: &Run, is_recorded: bool) -> Self {
        let mut slots: Vec<Slot> = run.plan.episodes.iter().map(|_| Slot { attempts: 0, is_open: false }).collect();
        run.unfinished().for_each(|(place, _)| slots[place].is_open = true);
        Self { slots: is_recorded.then_some(slots), claims: HashMap::new(), handed_out: 0 }
    }

    pub(super) fn take(&mut self, plan: &RunPlan, wish: &Wish) -> Result<(Ticket, PlannedEpisode), Refusal> {
        if let Some(id) = wish.task_id.as_ref().filter(|id| plan.tasks.iter().all(|task| task.task_id != **id)) {
            return Err(Refusal::Invalid(format!("task {id} is not among those served; `coact tasks` lists them")));
        }
        let (place, planned) = if self.slots.is_some() { self.planned(plan, wish)? } else { self.fresh(plan, wish)? };
        let (claim, jobs) = (plan.claim(place, &planned), plan.config.run.jobs.get());
        if self.claims.len() >= jobs {
            return Err(Refusal::Busy(format!(
                "all places are taken (--jobs {jobs}); end an episode, or raise --jobs"
            )));
        }
        if let Some((site, _)) = self.obstacle(&claim).filter(|_| wish.wait == Some(false)) {
            return Err(Refusal::SiteHeld(site.clone()));
        }
        let attempt = self.slots.as_mut().map_or(1, |slots| {
            slots[place] = Slot { attempts: slots[place].attempts + 1, is_open: false };
            slots[place].attempts
        });
        let ticket = Ticket { serial: self.handed_out, attempt };
        self.claims.insert(ticket.serial, claim);
        self.handed_out += 1;
        Ok((ticket, planned))
    }

    pub(super) fn give_back(&mut self, ticket: Ticket, is_scored: bool) {
        if let Some((claim, slots)) = self.claims.remove(&ticket.serial).zip(self.slots.as_mut()) {
            slots[claim.episode].is_open = !is_scored;
        }
    }

    /// The planned episodes that can be handed out. One in error comes again, as often as in any run.
    pub(super) fn open<'a>(&self, plan: &'a RunPlan) -> impl Iterator<Item = (usize, &'a PlannedEpisode)> + Clone {
        let slots = plan.episodes.iter().enumerate().zip(self.slots.iter().flatten());
        slots.filter(|(_, slot)| slot.is_open && slot.attempts <= plan.config.run.retries).map(|(episode, _)| episode)
    }

    /// No episode is scored twice, or a client could try until it passed.
    fn planned(&self, plan: &RunPlan, wish: &Wish) -> Result<(usize, PlannedEpisode), Refusal> {
        let mut fitting = self.open(plan).filter(|(_, episode)| {
            wish.task_id.as_ref().is_none_or(|id| *id == episode.id.task_id)
                && wish.trial.is_none_or(|trial| trial.get() == episode.id.trial)
        });
        let free = fitting.clone().find(|(place, episode)| self.obstacle(&plan.claim(*place, episode)).is_none());
        let (place, episode) = free.or_else(|| fitting.next()).ok_or(Refusal::NoneLeft)?;
        Ok((place, episode.clone()))
    }

    /// Episode number `n` is task `n` in a cycle of the tasks, and each round is a further trial.
    fn fresh(&self, plan: &RunPlan, wish: &Wish) -> Result<(usize, PlannedEpisode), Refusal> {
        let (number, serial) = (wish.seed.unwrap_or(self.handed_out as u64), self.handed_out);
        let is_wanted = |episode: &&PlannedEpisode| wish.task_id.as_ref().is_none_or(|id| *id == episode.id.task_id);
        let mut cycle: Vec<&PlannedEpisode> = plan.episodes.iter().filter(is_wanted).collect();
        cycle.sort_by_key(|episode| episode.booking.site_use.task);
        let round = number.checked_div(cycle.len() as u64).ok_or(Refusal::NoneLeft)?;
        let model = cycle[(number % cycle.len() as u64) as usize];
        let trial = wish.trial.map_or((round % u64::from(u32::MAX)) as u32 + 1, NonZeroU32::get);
        // A name and a lane of its own, so that it shares no folder and meets no earlier episode's changes.
        let id = EpisodeId { agent: format!("{}-{serial}", model.id.agent), trial, ..model.id.clone() };
        let site_use = SiteUse { lane: serial, ..model.booking.site_use };
        let replica = |site: &String| {
            let replicas = plan.env.sites.replicas_of(site);
            let is_free = |index: &usize| {
                let replicas = vec![(site.clone(), replicas[*index].url.clone())];
                self.obstacle(&Claim { episode: 0, replicas, writes: site_use.writes }).is_none()
            };
            let mut in_turn = (0..replicas.len()).map(|offset| (serial + offset) % replicas.len());
            (site.clone(), in_turn.clone().find(is_free).or(in_turn.next()).unwrap_or_default())
        };
        let replicas: BTreeMap<String, usize> = model.booking.replicas.keys().map(replica).collect();
        Ok((0, PlannedEpisode { id, booking: Booking { site_use, replicas }, ..model.clone() }))
    }

    /// A replica for which it would have to wait.
    fn obstacle<'a>(&self, claim: &'a Claim) -> Option<&'a (String, String)> {
        let rivals = || self.claims.values().filter(|other| claim.writes || other.writes);
        claim.replicas.iter().find(|replica| rivals().any(|other| other.replicas.contains(replica)))
    }
}
