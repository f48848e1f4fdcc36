//! When a request that has failed is sent again.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};

use super::failure::{Failure, Kind};

const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Limits are by the minute, so the default retries of a rate limit must outlast one.
const RATE_LIMIT_PATIENCE: u32 = 8;

pub(super) async fn with_retries<T, F>(retries: usize, send: impl FnMut() -> F) -> Result<T, Failure>
where
    F: Future<Output = Result<T, Failure>>,
{
    let backoff = ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_jitter();
    let wait = |failure: &Failure, planned: Duration| match failure.kind {
        Kind::Passing(after) => Some(after.unwrap_or(planned)),
        Kind::RateLimited(after) => Some(after.unwrap_or(planned * RATE_LIMIT_PATIENCE)),
        _ => None,
    };
    send.retry(backoff.with_max_times(retries))
        .adjust(|failure, planned| wait(failure, planned?).map(|wait| wait.min(LONGEST_WAIT)))
        .await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ModelConfig;

    /// The seconds until it gives up, by default.
    async fn waited(kind: Kind) -> u64 {
        let start = tokio::time::Instant::now();
        _ = with_retries(ModelConfig::default().retries, async || Err::<(), _>(Failure::new("", kind))).await;
        start.elapsed().as_secs()
    }

    /// On tokio's paused clock, so it takes no time.
    #[tokio::test(start_paused = true)]
    async fn a_wait_is_the_one_asked_for_up_to_two_minutes_and_else_outlasts_a_limit_by_the_minute() {
        let asked = |seconds| Some(Duration::from_secs(seconds));

        assert_eq!(waited(Kind::RateLimited(asked(1))).await, 4);
        assert_eq!(waited(Kind::Passing(asked(30))).await, 4 * 30);
        assert_eq!(waited(Kind::RateLimited(asked(3600))).await, 4 * 120);
        assert!(waited(Kind::RateLimited(None)).await >= 60);
        assert_eq!(waited(Kind::Refused).await, 0);
    }
}
