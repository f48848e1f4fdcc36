//! A program's own time, which stands still while it waits for its model.

use std::pin::pin;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::error::Elapsed;
use tokio::time::{Instant, timeout};

/// Keeps a clock that has stopped just before a deadline from being read without pause.
const LEAST_WAIT: Duration = Duration::from_millis(20);

/// The default one never stops.
#[derive(Clone, Default)]
pub struct Clock(watch::Sender<Stops>);

#[derive(Default)]
struct Stops {
    calls: u32,
    since: Option<Instant>,
    earlier: Duration,
}

/// The clock goes on when the last of these is dropped.
pub(super) struct Stop(Clock);

impl Clock {
    pub fn now(&self) -> Instant {
        let stops = self.0.borrow();
        stops.since.unwrap_or_else(Instant::now) - stops.earlier
    }

    pub async fn timeout_at<F: Future>(&self, deadline: Instant, work: F) -> Result<F::Output, Elapsed> {
        let mut work = pin!(work);
        loop {
            let outcome = timeout((deadline - self.now()).max(LEAST_WAIT), &mut work).await;
            if outcome.is_ok() || self.now() >= deadline {
                return outcome;
            }
        }
    }

    /// Returns once it stands still, or once it runs.
    pub async fn until_stopped_is(&self, is_stopped: bool) {
        _ = self.0.subscribe().wait_for(|stops| stops.since.is_some() == is_stopped).await;
    }

    pub(super) fn stop(&self) -> Stop {
        self.0.send_modify(|stops| {
            stops.calls += 1;
            stops.since.get_or_insert_with(Instant::now);
        });
        Stop(self.clone())
    }
}

impl Drop for Stop {
    fn drop(&mut self) {
        self.0.0.send_modify(|stops| {
            stops.calls -= 1;
            stops.earlier += stops.since.take_if(|_| stops.calls == 0).map(|since| since.elapsed()).unwrap_or_default();
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On tokio's paused clock, so it takes no time.
    #[tokio::test(start_paused = true)]
    async fn a_deadline_moves_by_the_time_in_which_any_call_was_open() {
        let (clock, start, seconds) = (Clock::default(), Instant::now(), Duration::from_secs);
        let call = async |from, to| {
            tokio::time::sleep(seconds(from)).await;
            let _stop = clock.stop();
            tokio::time::sleep(seconds(to - from)).await;
        };

        let (waited, ..) = tokio::join!(
            clock.timeout_at(start + seconds(10), std::future::pending::<()>()),
            call(5, 25),
            call(15, 35)
        );

        assert_eq!((waited.is_err(), start.elapsed().as_secs()), (true, 40));
    }
}
