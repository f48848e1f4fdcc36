//! A report that must use one approved version of a source, walked through what can happen to it.
//!
//! Run it with `cargo run --example replan`. `tests/plan.rs` asserts each outcome.

use std::io::Write;

use coact::plan::{Approval, Event, Evidence, Finding, Plan, Refusal, Step};

type Outcome = Result<(), Box<dyn std::error::Error>>;

pub(crate) fn steps() -> Vec<Step> {
    vec![
        Step::new("S1").requires(["task", "identity", "scope"]).allows(["check"]).yields(["permission"]).attempts(1),
        Step::new("S2")
            .needs(["S1"])
            .requires(["version"])
            .allows(["read"])
            .yields(["package", "period"])
            .attempts_per_version(1),
        Step::new("S3")
            .needs(["S2"])
            .requires(["package"])
            .allows(["total"])
            .yields(["totals"])
            .attempts_per_version(1),
        Step::new("S4").needs(["S3"]).requires(["totals", "period"]).allows(["draft"]).yields(["draft"]).attempts(2),
        Step::new("S5")
            .needs(["S4"])
            .requires(["draft", "version"])
            .yields(["decision"])
            .attempts_per_version(1)
            .review(),
    ]
}

/// Does a step, leaving out the evidence named `lacking`. A real check would look at the source.
pub(crate) fn work(plan: &mut Plan, id: &str, lacking: &str) -> Result<(), Refusal> {
    let attempt = plan.begin(id)?;
    let version = plan.value("version").unwrap_or_default();
    let names = plan.step(id).into_iter().flat_map(|step| &step.yields).filter(|name| *name != lacking);
    let claims: Vec<Evidence> = names.map(|name| Evidence::new(name, format!("{name} of {version}"))).collect();
    plan.complete(&attempt, claims, |_| Finding::Holds)
}

/// S1 to S4 accepted on version A.
pub(crate) fn drafted() -> Result<Plan, Box<dyn std::error::Error>> {
    let inputs = [("task", "the June report"), ("identity", "ledger"), ("scope", "read"), ("version", "A")];
    let mut plan = Plan::new(steps(), inputs, 20)?;
    ["S1", "S2", "S3", "S4"].iter().try_for_each(|id| work(&mut plan, id, ""))?;
    Ok(plan)
}

fn show(out: &mut impl Write, title: &str, event: impl FnOnce(&mut Plan) -> Outcome) -> Outcome {
    let mut plan = drafted()?;
    let before = plan.audit().len();
    writeln!(out, "{title}")?;
    if let Err(refusal) = event(&mut plan) {
        writeln!(out, "  refused: {refusal}")?;
    }
    for event in &plan.audit()[before..] {
        match event {
            Event::Invalidated { step, reason, .. } => writeln!(out, "  {step} invalidated: {reason}")?,
            Event::Kept { step, reason, .. } => writeln!(out, "  {step} kept: {reason}")?,
            _ => {}
        }
    }
    let statuses = plan.steps().iter().filter_map(|step| Some(format!("{} {:?}", step.id, plan.status(&step.id)?)));
    writeln!(out, "  {}; drafts left: {}", statuses.collect::<Vec<_>>().join(", "), plan.attempts_left("S4"))?;
    if let Some(halt) = plan.halt() {
        writeln!(
            out,
            "  stopped on version {}, stale {:?}, spent {:?}: {}",
            halt.inputs["version"], halt.stale, halt.spent, halt.question
        )?;
    }
    writeln!(out, "  complete: {}\n", plan.is_complete())?;
    Ok(())
}

pub(crate) fn walk_through(out: &mut impl Write) -> Outcome {
    show(out, "B replaces A", |plan| {
        plan.set_inputs([("identity", "ledger"), ("scope", "read"), ("version", "B")]);
        Ok(())
    })?;
    show(out, "B lacks the period", |plan| {
        plan.set_inputs([("version", "B")]);
        Ok(work(plan, "S2", "period")?)
    })?;
    show(out, "B changes the access scope, and a person allows a second check", |plan| {
        plan.set_inputs([("scope", "read totals only"), ("version", "B")]);
        plan.extend("S1", 1, Approval::new("the owner", "check the new scope"));
        Ok(())
    })?;
    show(out, "A's draft is approved after B arrived", |plan| {
        let review = plan.begin("S5")?;
        plan.set_inputs([("version", "B")]);
        Ok(plan.approve(&review, &Approval::new("the owner", "it reads well"))?)
    })?;
    show(out, "C replaces B after the second draft", |plan| {
        plan.set_inputs([("version", "B")]);
        ["S2", "S3", "S4"].iter().try_for_each(|id| work(plan, id, ""))?;
        plan.set_inputs([("version", "C")]);
        Ok(())
    })?;
    show(out, "A proposed plan omits S3's dependency on S2", |plan| {
        Ok(plan.replan(steps().into_iter().map(|step| if step.id == "S3" { step.needs(["S1"]) } else { step }))?)
    })
}

fn main() -> Outcome {
    walk_through(&mut std::io::stdout())
}
