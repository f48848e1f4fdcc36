//! What all of a run's requests share: its money, and its requests a minute.

use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::Duration;

use coact_base::sync::locked;
use tokio::time::{Interval, MissedTickBehavior};

#[derive(Default)]
pub struct Quota {
    /// In US dollars.
    money: Mutex<Option<f64>>,
    pace: Option<tokio::sync::Mutex<Interval>>,
}

impl Quota {
    pub const SPENT: &str = "the run has spent its --max-cost";

    pub fn new(max_cost: Option<f64>, requests_per_minute: Option<NonZeroU32>) -> Self {
        let pace = requests_per_minute.map(|limit| {
            let mut pace = tokio::time::interval(Duration::from_secs(60) / limit.get());
            // A quiet spell earns no burst.
            pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
            tokio::sync::Mutex::new(pace)
        });
        Self { money: Mutex::new(max_cost), pace }
    }

    /// Waits until a request may go. False if the money is spent.
    pub(super) async fn admits(&self) -> bool {
        if let Some(pace) = &self.pace {
            pace.lock().await.tick().await;
        }
        self.has_money()
    }

    pub(super) fn limits_cost(&self) -> bool {
        locked(&self.money).is_some()
    }

    pub fn has_money(&self) -> bool {
        locked(&self.money).is_none_or(|left| left > 0.0)
    }

    pub fn spend(&self, dollars: f64) {
        locked(&self.money).iter_mut().for_each(|left| *left -= dollars);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On tokio's paused clock, so it takes no time.
    #[tokio::test(start_paused = true)]
    async fn requests_are_spaced_evenly_across_jobs_and_a_quiet_spell_earns_no_burst() {
        let quota = Quota::new(None, NonZeroU32::new(30));
        tokio::time::sleep(Duration::from_secs(60)).await;
        let start = tokio::time::Instant::now();
        let admitted = async || quota.admits().await.then(|| start.elapsed().as_secs());

        assert_eq!(tokio::join!(admitted(), admitted(), admitted()), (Some(0), Some(2), Some(4)));
    }
}
