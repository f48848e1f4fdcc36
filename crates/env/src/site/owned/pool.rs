//! Keeps clean copies of the sites ready, and starts more in the background as they are used up.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use coact_base::error::{Error, Result};
use coact_base::sync::locked;
use coact_container::Size;
use tokio::sync::{Notify, Semaphore};
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::demand::{Demand, Pace};
use super::launch::Launch;
use super::memory;
use super::porter::Porter;
use crate::site::access::Access;
use crate::site::replica::Replica;

/// Tasks may go back and forth between a few sites; beyond that, the used copy that has been idle longest ends.
const IDLE_PER_JOB: usize = 4;
/// Or one for each core. More would slow each other past their time limits.
const BOOTS_AT_ONCE: usize = 6;

pub(crate) struct Pool {
    shelves: Mutex<Vec<Shelf>>,
    changed: Notify,
    jobs: usize,
    memory: OnceLock<Size>,
    turns_to_boot: Arc<Semaphore>,
    boots: Mutex<JoinSet<()>>,
    porter: OnceLock<Arc<Porter>>,
    http: Access,
}

/// The copies of one site.
struct Shelf {
    launch: Arc<Launch>,
    ready: VecDeque<Idle>,
    booting: usize,
    taken: usize,
    /// Jobs that want one.
    waiting: usize,
    /// For those of them whose copy did not start.
    failures: Vec<Error>,
    /// The last boot failed, so no spare is tried.
    is_failing: bool,
    demand: Demand,
    pace: Pace,
}

struct Idle {
    replica: Arc<Replica>,
    /// When it came back from an episode, if it has been in one.
    since: Option<Instant>,
    needs_reset: bool,
}

/// A job's claim to a copy, and then the copy. It ends when this is dropped, unless it is [kept](Taken::keep).
pub(crate) struct Taken {
    pool: Arc<Pool>,
    shelf: usize,
    copy: Option<(Arc<Replica>, Instant)>,
    /// It no longer counts as waiting or as taken.
    is_settled: bool,
}

impl Pool {
    pub(crate) fn new(jobs: usize, http: Access) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let turns_to_boot = Arc::new(Semaphore::new(cores.max(BOOTS_AT_ONCE)));
        let (shelves, changed, memory, boots, porter) = Default::default();
        Self { shelves, changed, jobs, memory, turns_to_boot, boots, porter, http }
    }

    /// Without this, a site gets no spares.
    pub(crate) fn expect(&self, launch: &Launch, demand: Demand) {
        let mut shelves = locked(&self.shelves);
        let place = place_of(&mut shelves, launch);
        shelves[place].demand = demand;
    }

    pub(crate) fn employ(&self, porter: Porter) {
        _ = self.porter.set(Arc::new(porter));
    }

    /// The most copies of a site that there would be at the start, if memory allows.
    pub(crate) fn first_copies(launch: &Launch, demand: Demand) -> usize {
        let in_hand = demand.at_once.min(demand.copies);
        in_hand + Shelf { demand, ..Shelf::new(launch) }.spares(in_hand)
    }

    /// A clean copy.
    pub(crate) async fn take(self: &Arc<Self>, launch: &Launch) -> Result<Taken> {
        let began = Instant::now();
        loop {
            let (taken, needs_reset) = self.next(launch).await?;
            if taken.check_alive().await.is_ok() {
                if needs_reset {
                    taken.reset().await?;
                }
                tracing::debug!(site = launch.site, waited = began.elapsed().as_secs_f64(), "has a clean copy");
                return Ok(taken);
            }
        }
    }

    async fn next(self: &Arc<Self>, launch: &Launch) -> Result<(Taken, bool)> {
        let mut claim = {
            let mut shelves = locked(&self.shelves);
            let shelf = place_of(&mut shelves, launch);
            shelves[shelf].waiting += 1;
            Taken { pool: Arc::clone(self), shelf, copy: None, is_settled: false }
        };
        loop {
            let changed = self.changed.notified();
            {
                let mut shelves = locked(&self.shelves);
                let shelf = &mut shelves[claim.shelf];
                if let Some(Idle { replica, needs_reset, .. }) = shelf.ready.pop_front() {
                    (shelf.waiting, shelf.taken) = (shelf.waiting - 1, shelf.taken + 1);
                    claim.copy = Some((replica, Instant::now()));
                    self.stock(&mut shelves, claim.shelf);
                    return Ok((claim, needs_reset));
                }
                if let Some(failure) = shelf.failures.pop() {
                    drop(shelves);
                    return Err(failure);
                }
                self.stock(&mut shelves, claim.shelf);
            }
            changed.await;
        }
    }

    /// Starts the copies that a site lacks, as far as memory allows.
    fn stock(self: &Arc<Self>, shelves: &mut [Shelf], place: usize) {
        loop {
            let shelf = &shelves[place];
            let coming = shelf.ready.len() + shelf.booting + shelf.failures.len();
            if coming >= shelf.waiting + shelf.spares(shelf.waiting + shelf.taken) {
                return;
            }
            // A site's first copy always starts, so no job waits for ever.
            let (is_awaited, is_first) = (coming < shelf.waiting, shelf.copies() == 0);
            while !self.has_room(shelves, place) && is_awaited && shelves.iter_mut().any(Shelf::give_up_a_spare) {}
            if !(self.has_room(shelves, place) || (is_awaited && is_first)) {
                return;
            }
            shelves[place].booting += 1;
            self.boot(place, Arc::clone(&shelves[place].launch));
        }
    }

    /// For one more copy of a site. Each site that the run will use keeps room for one.
    fn has_room(&self, shelves: &[Shelf], place: usize) -> bool {
        let needs = shelves.iter().enumerate().map(|(own, shelf)| {
            let copies = (shelf.copies() + usize::from(own == place)).max(shelf.demand.copies.min(1));
            Size(shelf.launch.memory().0.saturating_mul(copies as u64))
        });
        needs.sum::<Size>() <= *self.memory.get_or_init(|| memory::for_sites(self.jobs))
    }

    fn boot(self: &Arc<Self>, place: usize, launch: Arc<Launch>) {
        let (pool, http, turns) = (Arc::downgrade(self), self.http.clone(), Arc::clone(&self.turns_to_boot));
        let mut boots = locked(&self.boots);
        while boots.try_join_next().is_some() {}
        boots.spawn(async move {
            let (turn, began) = (turns.acquire().await, Instant::now());
            let started = launch.start(&http).await.map(Arc::new);
            drop(turn);
            if let Some((porter, spare)) = pool.upgrade().and_then(|pool| pool.shelve(place, started, began)) {
                porter.log_in(spare).await;
            }
        });
    }

    /// Takes in the outcome of a boot. Gives a spare that should now be logged in to, and who does that.
    fn shelve(
        &self,
        place: usize,
        started: Result<Arc<Replica>>,
        began: Instant,
    ) -> Option<(Arc<Porter>, Weak<Replica>)> {
        let shelf = &mut locked(&self.shelves)[place];
        (shelf.booting, shelf.is_failing) = (shelf.booting - 1, started.is_err());
        self.changed.notify_waiters();
        match started {
            Ok(replica) => {
                let spare =
                    (shelf.demand.logs_in && shelf.ready.len() >= shelf.waiting).then(|| Arc::downgrade(&replica));
                shelf.pace.note_boot(began.elapsed());
                shelf.ready.push_back(Idle { replica, since: None, needs_reset: false });
                return self.porter.get().cloned().zip(spare);
            }
            Err(error) if shelf.waiting > shelf.ready.len() + shelf.booting + shelf.failures.len() => {
                shelf.failures.push(error)
            }
            Err(error) => tracing::debug!("a spare was lost, as {}", error.cause()),
        }
        None
    }
}

impl Shelf {
    fn new(launch: &Launch) -> Self {
        let (ready, booting, taken, waiting, failures, is_failing, demand, pace) = Default::default();
        Self { launch: Arc::new(launch.clone()), ready, booting, taken, waiting, failures, is_failing, demand, pace }
    }

    fn copies(&self) -> usize {
        self.ready.len() + self.booting + self.taken
    }

    fn spares(&self, in_hand: usize) -> usize {
        let config = &self.launch.config;
        if config.uses_up_copies() && !self.is_failing {
            self.pace.spares(self.demand, config.spares, in_hand)
        } else {
            0
        }
    }

    fn give_up_a_spare(&mut self) -> bool {
        self.ready.len() > self.waiting && self.ready.pop_back().is_some()
    }
}

fn place_of(shelves: &mut Vec<Shelf>, launch: &Launch) -> usize {
    shelves.iter().position(|shelf| shelf.launch.is_like(launch)).unwrap_or_else(|| {
        shelves.push(Shelf::new(launch));
        shelves.len() - 1
    })
}

impl Taken {
    /// Gives it back after an episode. One that may have changed is kept only if it can be reset.
    pub(crate) fn keep(mut self, may_have_changed: bool) {
        let needs_reset = (may_have_changed || self.remembers_readers) && !self.read_only;
        if !needs_reset || self.can_reset() {
            self.settle(Some(needs_reset), true);
        }
    }

    /// Gives it back after no episode.
    pub(crate) fn keep_unused(mut self) {
        self.settle(Some(false), false);
    }

    /// `kept` says whether it needs a reset, if it goes back on its shelf.
    fn settle(&mut self, kept: Option<bool>, counts: bool) {
        if std::mem::replace(&mut self.is_settled, true) {
            return;
        }
        // A copy that goes must have ended before the next can start.
        let held = self.copy.as_ref().map(|(_, since)| since.elapsed());
        let kept = self.copy.take().zip(kept);
        let mut shelves = locked(&self.pool.shelves);
        let shelf = &mut shelves[self.shelf];
        match held {
            Some(held) => {
                shelf.taken -= 1;
                counts.then(|| shelf.pace.note_return(held, kept.is_none()));
            }
            None => {
                shelf.waiting -= 1;
                shelf.failures.truncate(shelf.waiting);
            }
        }
        if let Some(((replica, _), needs_reset)) = kept {
            shelf.ready.push_front(Idle { replica, since: Some(Instant::now()), needs_reset });
            let mut used = Vec::from_iter(shelves.iter().flat_map(|shelf| &shelf.ready).filter_map(|idle| idle.since));
            used.sort_unstable_by(|a, b| b.cmp(a));
            if let Some(too_old) = used.get(self.pool.jobs.saturating_mul(IDLE_PER_JOB)) {
                shelves
                    .iter_mut()
                    .for_each(|shelf| shelf.ready.retain(|idle| idle.since.is_none_or(|since| since > *too_old)));
            }
        }
        self.pool.changed.notify_waiters();
    }
}

impl Deref for Taken {
    type Target = Replica;

    fn deref(&self) -> &Replica {
        &self.copy.as_ref().expect("the pool gives out only claims that have a copy").0
    }
}

impl Drop for Taken {
    fn drop(&mut self) {
        self.settle(None, true);
    }
}
