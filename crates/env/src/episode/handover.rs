//! An episode whose browser another program drives. It takes no steps of ours, and is scored like any other.

use std::sync::Arc;

use coact_base::error::Fault;
use coact_browser::{Aliases, Deed};
use coact_task::Task;

use super::Episode;
use crate::benchmark::Flow;
use crate::env::Env;
use crate::lease::Booking;

impl Env {
    /// As [`Env::reset`], in a browser of the episode's own.
    pub async fn reset_to_hand_over(
        self: &Arc<Self>,
        task: &Arc<Task>,
        trial: u32,
        booking: &Booking,
    ) -> Result<Episode, Fault> {
        let episode = self.begin(task, trial, booking, true).await?;
        // Loading the start pages was our doing.
        episode.session.take_deeds();
        Ok(episode)
    }
}

impl Episode {
    pub fn devtools_url(&self) -> &str {
        self.session.devtools_url()
    }

    pub fn aliases(&self) -> &Aliases {
        self.session.aliases()
    }

    /// For any outside program: it can change a site over a connection of its own, which nothing here would see.
    pub fn expect_changes(&mut self) {
        if self.task.writes() {
            self.lease.note_change();
        }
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
        self.session.take_back().await
    }
}
