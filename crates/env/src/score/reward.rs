//! What the reward of a MiniWoB++ page is worth under each set of rules.

use coact_task::Id;

use super::{Ruling, Verdict};

const GIVEN: &str = "the page gave a raw reward of ";
/// They grade a distance or a time, so that the best that a pointer can do may still fall short of 1.
const GRADED_PAGES: [&str; 5] = ["bisect-angle", "chase-circle", "circle-center", "find-midpoint", "right-angle"];
const ENOUGH_IF_GRADED: f64 = 0.9;
/// Some pages add their reward up from fractions.
const ROUNDING: f64 = 1e-9;

/// By BrowserGym's rule, which is the reference.
pub(crate) fn rewarded(reward: f64) -> Ruling {
    Ruling { passed: reward > 0.0, reason: format!("{GIVEN}{reward}") }
}

impl Verdict {
    /// A partial reward on this page fails. Any other verdict stays as it is.
    pub fn without_partial_reward(self, page: &Id) -> Self {
        let enough = if GRADED_PAGES.contains(&page.to_string().as_str()) { ENOUGH_IF_GRADED } else { 1.0 };
        match self.reason.strip_prefix(GIVEN).and_then(|reward| reward.parse::<f64>().ok()) {
            Some(reward) if self.passed == Some(true) && reward < enough - ROUNDING => {
                Self::new(Some(false), format!("{}, and a pass needs {enough}", self.reason))
            }
            _ => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_reward_passes_or_nearly_that_on_a_page_that_grades_a_distance() {
        for (page, reward, passes) in [
            ("find-greatest", 0.1, false),
            ("click-checkboxes-large", 0.95, false),
            ("moving-items", (0..10).fold(-1.0, |sum, _| sum + 0.2), true),
            ("circle-center", 0.91, true),
            ("circle-center", 0.6, false),
        ] {
            let Ruling { passed, reason } = rewarded(reward);
            let strict = Verdict::new(Some(passed), reason).without_partial_reward(&page.parse().unwrap());
            assert_eq!((passed, strict.passed), (true, Some(passes)), "{page}: {reward}");
        }
    }
}
