//! Tells a site or a model that is down for good from a passing fault.

use std::collections::HashMap;

const MAX_ERRORS_IN_A_ROW: u32 = 10;

/// Errors in a row, of the whole run, of each agent and of each site. Successes elsewhere must not hide an outage.
#[derive(Default)]
pub(super) struct Streaks(HashMap<String, u32>);

impl Streaks {
    /// Notes how an episode ended, and describes the streak that it has made too long, if any.
    pub(super) fn note(&mut self, agent: &str, site: &str, is_error: bool) -> Option<String> {
        let mut too_long = None;
        for scope in [String::new(), format!(" of {agent}"), format!(" on {site}")] {
            let streak = self.0.entry(scope.clone()).or_default();
            *streak = if is_error { *streak + 1 } else { 0 };
            if *streak >= MAX_ERRORS_IN_A_ROW {
                too_long.get_or_insert(format!("{streak} episodes in a row{scope} ended in an error"));
            }
        }
        too_long
    }
}
