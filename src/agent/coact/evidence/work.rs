//! An episode's plan graph, fed from the pages that the agent sees.

use std::collections::BTreeMap;
use std::sync::Arc;

use coact_base::files::plain;
use coact_browser::Observation;
use serde_json::Value;

use super::proposal;
use super::sighting::Sighting;
use crate::agent::phase::Proposal;
use crate::plan::{Attempt, Event, Evidence, Finding, Plan, Refusal};

pub(super) struct Work {
    pub(super) plan: Plan,
    proposals: Vec<Proposal>,
    /// Where each fact was last read.
    sightings: BTreeMap<String, Vec<Sighting>>,
    /// What the executor has seen of this page since it last did more than scroll, as a list may not fit the window.
    views: Vec<Arc<Observation>>,
    /// How much of the audit trail is in the trace.
    traced: usize,
}

impl Work {
    /// However often the planner replans, it gets no more attempts than the longest plan has.
    pub(super) fn new(proposals: Vec<Proposal>, attempts: u32, max_steps: usize) -> Result<Self, String> {
        let all_attempts = attempts.saturating_mul(u32::try_from(max_steps).unwrap_or(u32::MAX));
        let plan = Plan::new(proposal::steps(&proposals, attempts)?, [], all_attempts).map_err(|e| e.to_string())?;
        Ok(Self { plan, proposals, sightings: BTreeMap::new(), views: Vec::new(), traced: 0 })
    }

    pub(super) fn replan(&mut self, proposals: Vec<Proposal>, attempts: u32) -> Result<(), String> {
        self.plan.replan(proposal::steps(&proposals, attempts)?).map_err(|e| e.to_string())?;
        self.proposals = proposals;
        Ok(())
    }

    pub(super) fn proposal(&self, attempt: &Attempt) -> Option<&Proposal> {
        self.proposals.iter().find(|proposal| proposal.id == attempt.step())
    }

    pub(super) fn see(&mut self, page: &Observation) {
        self.views.retain(|view| view.url == page.url && view.text != page.text);
        self.views.push(Arc::new(page.clone()));
    }

    pub(super) fn authorise(&mut self, attempt: &Attempt, kind: &str) -> Result<(), Refusal> {
        self.plan.authorise(attempt, kind)?;
        if kind != "scroll" {
            self.views.clear();
        }
        Ok(())
    }

    /// Invalidates the facts that this page now shows otherwise, and says what changed.
    pub(super) fn notice_changes(&mut self, page: &Observation) -> Option<String> {
        let change = |fact: &Evidence| {
            let now = self.sightings.get(&fact.name)?.iter().find_map(|sighting| sighting.change_on(page))?;
            Some((fact.name.clone(), now))
        };
        let changes: Vec<(String, String)> = self.plan.evidence().filter_map(change).collect();
        let described: Vec<String> =
            changes.iter().map(|(name, now)| format!("the place of `{name}` on {} {now}", page.url)).collect();
        let reason = Some(described.join("; ")).filter(|reason| !reason.is_empty())?;
        self.plan.refute(changes.iter().map(|(name, _)| name.as_str()), &reason);
        Some(reason)
    }

    /// Accepts the step if the page bears out its check and shows each of the `facts` that the executor reports.
    pub(super) fn complete(&mut self, attempt: &Attempt, facts: &Value, page: &Observation) -> Result<(), Refusal> {
        let stale = || Refusal::Stale(attempt.step().to_owned());
        let (proposal, step) =
            self.proposal(attempt).cloned().zip(self.plan.step(attempt.step()).cloned()).ok_or_else(stale)?;
        let is_fact = |name: &String| proposal.facts.contains(name);
        let value = |name: &String| if is_fact(name) { plain(&facts[name]) } else { "yes".to_owned() };
        let claims = step.yields.iter().map(|name| Evidence::new(name, value(name)).found_at(&page.url));
        self.plan.complete(attempt, claims, |Evidence { name, .. }| match Sighting::all(&facts[name], &self.views) {
            _ if !proposal.check.holds_on(page) => Finding::Unproven(format!("it is not true that {}", proposal.check)),
            _ if !is_fact(name) => Finding::Holds,
            Ok(sightings) => {
                self.sightings.insert(name.clone(), sightings);
                Finding::Holds
            }
            Err(text) => Finding::Unproven(format!("the page does not show {text:?}, given as `{name}`")),
        })
    }

    /// The current evidence, a line each.
    pub(super) fn evidence(&self) -> String {
        let line = |fact: &Evidence| {
            format!("EVIDENCE: {}: {} (on {})\n", fact.name, fact.value, fact.origin.as_deref().unwrap_or_default())
        };
        self.plan.evidence().map(line).collect()
    }

    pub(super) fn take_audit(&mut self) -> Vec<Event> {
        let from = std::mem::replace(&mut self.traced, self.plan.audit().len());
        self.plan.audit()[from..].to_vec()
    }
}
