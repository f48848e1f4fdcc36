//! An episode whose browser another program drives. It takes no steps of ours, and is scored like any other.

use coact_base::error::Fault;
use coact_browser::{Aliases, Deed, Session};

use super::Episode;
use crate::benchmark::Flow;

impl Episode {
    pub fn devtools_url(&self) -> &str {
        self.session.devtools_url()
    }

    /// For code that watches it or reads its pages. No agent gets it.
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn aliases(&self) -> &Aliases {
        self.session.aliases()
    }

    /// The pages' clock stands still while the agent thinks, which for a program is while it waits for its model.
    pub fn set_thinking(&self, is_thinking: bool) {
        if is_thinking { self.session.stop_clock() } else { self.session.start_clock() }
    }

    /// Returns when there are deeds to take.
    pub async fn await_deeds(&self) -> Result<(), Fault> {
        self.session.await_deeds().await
    }

    /// What the program has done since the last time. Each input counts as a step, and no budget limits them.
    pub async fn take_deeds(&mut self) -> Result<Vec<Deed>, Fault> {
        let deeds = self.session.take_deeds();
        self.note_submissions();
        for _ in deeds.iter().filter(|deed| deed.is_input()) {
            self.inputs += 1;
            self.has_page_ended |= self.benchmark.conduct.after_action(&self.context()).await? == Flow::Ended;
        }
        Ok(deeds)
    }

    /// After the program has ended, and before [`Self::finish`].
    pub async fn take_back(&self) -> Result<(), Fault> {
        self.session.start_clock();
        self.session.take_back().await
    }
}
