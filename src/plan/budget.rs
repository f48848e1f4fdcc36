//! Counts attempts in a way that no replanning undoes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Step, Values};

/// A person's decision. Make one only from what a person has really said.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Approval {
    /// Who decided.
    pub by: String,
    /// Why.
    pub reason: String,
}

impl Approval {
    /// The decision of `by`.
    pub fn new(by: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { by: by.into(), reason: reason.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// For all steps together. It bounds what a planner gains by calling old work new.
    pub(super) left: u32,
    accounts: Vec<Account>,
}

/// The spending of every step that has had one of these ids, or yielded some of this evidence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Account {
    ids: BTreeSet<String>,
    evidence: BTreeSet<String>,
    limit: Option<u32>,
    limit_per_version: Option<u32>,
    /// The names whose values make a version.
    versioned_by: BTreeSet<String>,
    /// Attempts that a person has added.
    granted: u32,
    /// The values at each attempt.
    uses: Vec<Values>,
}

impl Ledger {
    pub(super) fn new(attempts: u32) -> Self {
        Self { left: attempts, accounts: Vec::new() }
    }

    /// Gives `step` an account, which inherits the spending and the tightest limits of all that it resembles.
    pub(super) fn enrol(&mut self, step: &Step) {
        let mut own = Account {
            ids: [step.id.clone()].into(),
            evidence: step.yields.clone(),
            limit: step.attempts,
            limit_per_version: step.attempts_per_version,
            versioned_by: step.requires.clone(),
            granted: 0,
            uses: Vec::new(),
        };
        let is_related =
            |account: &mut Account| account.ids.contains(&step.id) || !account.evidence.is_disjoint(&step.yields);
        let related: Vec<Account> = self.accounts.extract_if(.., is_related).collect();
        own.granted = related.iter().map(|account| account.granted).min().unwrap_or_default();
        for earlier in related {
            own.ids.extend(earlier.ids);
            own.evidence.extend(earlier.evidence);
            own.limit = own.limit.into_iter().chain(earlier.limit).min();
            own.limit_per_version = own.limit_per_version.into_iter().chain(earlier.limit_per_version).min();
            own.versioned_by.retain(|name| earlier.versioned_by.contains(name));
            own.uses.extend(earlier.uses);
        }
        self.accounts.push(own);
    }

    pub(super) fn spent(&self, id: &str) -> u32 {
        self.account(id).map_or(0, |account| account.uses.len() as u32)
    }

    /// What is left whatever the version.
    pub(super) fn left_in_task(&self, id: &str) -> u32 {
        let own = self.account(id).and_then(|account| account.left_of(account.limit, account.uses.len()));
        own.map_or(self.left, |own| own.min(self.left))
    }

    /// What is left on these values. One that is missing could turn out to be any version, so it counts as each.
    pub(super) fn left_on(&self, id: &str, values: &Values) -> u32 {
        let on_version = self.account(id).and_then(|account| {
            let agrees =
                |used: &Values, name| used.get(name).zip(values.get(name)).is_none_or(|(then, now)| then == now);
            let same_version =
                account.uses.iter().filter(|used| account.versioned_by.iter().all(|name| agrees(used, name)));
            account.left_of(account.limit_per_version, same_version.count())
        });
        self.left_in_task(id).min(on_version.unwrap_or(u32::MAX))
    }

    pub(super) fn spend(&mut self, id: &str, values: Values) {
        self.left = self.left.saturating_sub(1);
        if let Some(account) = self.accounts.iter_mut().find(|account| account.ids.contains(id)) {
            account.uses.push(values);
        }
    }

    pub(super) fn grant(&mut self, id: &str, attempts: u32) {
        self.left = self.left.saturating_add(attempts);
        if let Some(account) = self.accounts.iter_mut().find(|account| account.ids.contains(id)) {
            account.granted = account.granted.saturating_add(attempts);
        }
    }

    fn account(&self, id: &str) -> Option<&Account> {
        self.accounts.iter().find(|account| account.ids.contains(id))
    }
}

impl Account {
    fn left_of(&self, limit: Option<u32>, used: usize) -> Option<u32> {
        Some(limit?.saturating_add(self.granted).saturating_sub(used as u32))
    }
}
