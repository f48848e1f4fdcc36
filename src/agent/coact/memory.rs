//! Memory within an episode: what has been tried on each page, and whether the agent has gone in a circle.

use coact_browser::{Action, Observation};

#[derive(Default)]
pub(super) struct Trail {
    /// Each page's fingerprint, and the action taken on it.
    steps: Vec<(String, String)>,
}

impl Trail {
    pub(super) fn record(&mut self, page: &Observation, action: &Action) {
        self.steps.push((page.fingerprint(), page.describe(action)));
    }

    /// Lines for the prompt, if the agent has acted on this very page before.
    pub(super) fn reminder(&self, page: &Observation) -> String {
        let here = page.fingerprint();
        let Some(last_visit) = self.steps.iter().rposition(|(seen, _)| *seen == here) else { return String::new() };
        let mut tried: Vec<(&str, usize)> = Vec::new();
        for (_, action) in self.steps.iter().filter(|(seen, _)| *seen == here) {
            match tried.iter_mut().find(|(known, _)| known == action) {
                Some((_, times)) => *times += 1,
                None => tried.push((action, 1)),
            }
        }
        let counted = |&(action, times): &(&str, usize)| {
            if times > 1 { format!("{action} ({times} times)") } else { action.to_owned() }
        };
        let outcome = match self.steps.len() - last_visit {
            1 => "Your last action changed nothing.".to_owned(),
            length => format!("Your last {length} actions went in a circle back to this page."),
        };
        format!("ALREADY TRIED ON THIS PAGE: {}. {outcome}\n", tried.iter().map(counted).collect::<Vec<_>>().join("; "))
    }
}
