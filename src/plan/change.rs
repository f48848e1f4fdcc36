//! Changes to a plan's inputs, evidence and steps, and what they make stale.

use super::{Approval, Event, Invalid, Plan, Setback, Step, validate};

impl Plan {
    /// Sets inputs, as when a source is replaced. What was built on one that changed goes stale.
    pub fn set_inputs<'a>(&mut self, inputs: impl IntoIterator<Item = (&'a str, &'a str)>) {
        self.change_inputs(inputs.into_iter().map(|(name, value)| (name, Some(value))));
    }

    /// Takes an input away, as when a permission is withdrawn. The plan stops until it is set again.
    pub fn withdraw_input(&mut self, name: &str) {
        self.change_inputs([(name, None)].into_iter());
    }

    /// Declares accepted evidence no longer true. Its step, and all that were built on it, go stale.
    pub fn refute<'a>(&mut self, evidence: impl IntoIterator<Item = &'a str>, reason: &str) {
        let names: Vec<&str> = evidence.into_iter().filter(|name| self.value(name).is_some()).collect();
        self.invalidate(|step| names.iter().any(|name| step.yields.contains(*name)).then(|| reason.to_owned()));
    }

    /// Replaces the steps. Results of steps that stay the same are kept. No budget grows: a step with an earlier
    /// one's id, or some of its evidence, inherits its spending and its limits where they are tighter.
    pub fn replan(&mut self, steps: impl IntoIterator<Item = Step>) -> Result<(), Invalid> {
        match self.halt() {
            Some(halt) => Err(Invalid::Halted(halt.step)),
            None => self.adopt(steps.into_iter().collect()),
        }
    }

    /// As [`Plan::replan`], but by a person, who may do it when the plan has stopped.
    pub fn narrow(&mut self, steps: impl IntoIterator<Item = Step>, approval: Approval) -> Result<(), Invalid> {
        self.adopt(steps.into_iter().collect())?;
        self.audit.push(Event::Narrowed { approval });
        Ok(())
    }

    /// Adds attempts to a step's budget, and to the plan's. Nothing else does.
    pub fn extend(&mut self, id: &str, attempts: u32, approval: Approval) {
        self.ledger.grant(id, attempts);
        self.audit.push(Event::Extended { step: id.to_owned(), attempts, approval });
    }

    pub(super) fn adopt(&mut self, steps: Vec<Step>) -> Result<(), Invalid> {
        validate::check(&steps, &self.inputs)?;
        self.audit.push(Event::Planned { steps: steps.clone() });
        self.invalidate(|old| {
            (!steps.iter().any(|new| new.is_same_work(old))).then(|| "the plan changed it".to_owned())
        });
        steps.iter().for_each(|step| self.ledger.enrol(step));
        self.steps = steps;
        Ok(())
    }

    fn change_inputs<'a>(&mut self, inputs: impl Iterator<Item = (&'a str, Option<&'a str>)>) {
        let mut changed = Vec::new();
        // A step's evidence cannot be supplied from outside.
        let is_input = |name: &str| !self.steps.iter().any(|step| step.yields.contains(name));
        for (name, value) in inputs.filter(|(name, _)| is_input(name)) {
            let before = match value {
                Some(value) => self.inputs.insert(name.to_owned(), value.to_owned()),
                None => self.inputs.remove(name),
            };
            if before.as_deref() != value {
                self.audit.push(Event::InputChanged { name: name.to_owned(), value: value.map(str::to_owned) });
                changed.push(name);
            }
        }
        if !changed.is_empty() {
            self.invalidate(|step| {
                changed.iter().find(|name| step.requires.contains(**name)).map(|name| format!("`{name}` changed"))
            });
        }
    }

    /// Voids the steps for which `reason` gives one, then those built on them, and says why each other result holds.
    fn invalidate(&mut self, reason: impl Fn(&Step) -> Option<String>) {
        loop {
            let lost_basis = |step: &Step| {
                step.needs.iter().find(|id| !self.results.contains_key(*id)).map(|id| format!("`{id}` is stale"))
            };
            let mut live = self
                .steps
                .iter()
                .filter(|step| self.results.contains_key(&step.id) || self.open.contains_key(&step.id));
            let Some((step, reason)) =
                live.find_map(|step| Some((step.id.clone(), reason(step).or_else(|| lost_basis(step))?)))
            else {
                break;
            };
            self.open.remove(&step);
            self.setbacks.insert(step.clone(), Setback::Stale(reason.clone()));
            let evidence = self.results.remove(&step).unwrap_or_default();
            self.audit.push(Event::Invalidated { step, reason, evidence });
        }
        for step in self.steps.iter().filter(|step| self.results.contains_key(&step.id)) {
            let basis: Vec<String> = step.needs.iter().chain(&step.requires).map(|name| format!("`{name}`")).collect();
            let reason = match basis.as_slice() {
                [] => "it rests on nothing else".to_owned(),
                _ => format!("all that it rests on is unchanged: {}", basis.join(", ")),
            };
            self.audit.push(Event::Kept { step: step.id.clone(), reason });
        }
    }
}
