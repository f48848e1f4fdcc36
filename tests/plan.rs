//! The plan graph: the worked example, and its promises over random plans and events.

#[expect(dead_code, reason = "its `main` only prints")]
#[path = "../examples/replan.rs"]
mod example;

use std::collections::{BTreeMap, BTreeSet};

use coact::plan::Status::{Accepted, Blocked, Ready, Spent};
use coact::plan::{Approval, Attempt, Event, Evidence, Finding, HaltCause, Invalid, Plan, Refusal, Status, Step};
use example::{steps, work};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn drafted() -> Plan {
    example::drafted().unwrap()
}

fn statuses(plan: &Plan) -> Vec<Status> {
    plan.steps().iter().map(|step| plan.status(&step.id).unwrap()).collect()
}

fn owner() -> Approval {
    Approval::new("the owner", "as discussed")
}

#[test]
fn the_example_tells_each_outcome() {
    let mut told = Vec::new();

    example::walk_through(&mut told).unwrap();

    insta::assert_snapshot!(String::from_utf8(told).unwrap());
}

#[test]
fn b_replaces_a() {
    let mut plan = drafted();

    plan.set_inputs([("identity", "ledger"), ("scope", "read"), ("version", "B")]);

    assert_eq!(statuses(&plan), [Accepted, Ready, Blocked, Blocked, Blocked]);
    assert_eq!((plan.attempts_left("S4"), plan.value("draft")), (1, None));
    let Some(Event::Kept { step, reason, .. }) = plan.audit().last() else { panic!("{:?}", plan.audit()) };
    assert!(step == "S1" && reason.contains("unchanged: `identity`, `scope`"), "{reason}");
    assert!(
        plan.audit()
            .iter()
            .any(|e| matches!(e, Event::Invalidated { evidence, .. } if evidence[0].value == "draft of A"))
    );
}

#[test]
fn b_lacks_the_period() {
    let mut plan = drafted();
    plan.set_inputs([("version", "B")]);

    assert_eq!(work(&mut plan, "S2", "period"), Err(Refusal::Unproven("`period` is missing".into())));

    let halt = plan.halt().unwrap();
    assert_eq!((halt.step.as_str(), halt.cause), ("S2", HaltCause::MissingEvidence));
    assert!(halt.question.contains("`period` is missing"));
    assert_eq!((plan.value("period"), plan.ready().count()), (None, 0));
}

#[test]
fn b_changes_the_access_scope() {
    let mut plan = drafted();

    plan.set_inputs([("scope", "read totals only"), ("version", "B")]);

    assert_eq!(plan.halt().unwrap().stale, ["S1", "S2", "S3", "S4"]);
    assert_eq!(plan.status("S1"), Some(Spent), "its one check is spent");
    plan.extend("S1", 1, owner());
    assert_eq!(statuses(&plan), [Ready, Blocked, Blocked, Blocked, Blocked]);
}

#[test]
fn the_draft_of_a_is_approved_after_b_arrived() {
    let mut plan = drafted();
    let review = plan.begin("S5").unwrap();
    let mut undisturbed = plan.clone();
    plan.set_inputs([("version", "B")]);
    ["S2", "S3", "S4"].iter().for_each(|id| work(&mut plan, id, "").unwrap());
    plan.begin("S5").unwrap();

    assert_eq!(plan.approve(&review, &owner()), Err(Refusal::Stale("S5".into())));

    assert!(!plan.is_complete());
    undisturbed.approve(&review, &owner()).unwrap();
    assert!(undisturbed.is_complete());
}

#[test]
fn c_replaces_b_after_the_second_draft() {
    let mut plan = drafted();
    plan.set_inputs([("version", "B")]);
    ["S2", "S3", "S4"].iter().for_each(|id| work(&mut plan, id, "").unwrap());

    plan.set_inputs([("version", "C")]);

    let halt = plan.halt().unwrap();
    assert_eq!((halt.cause, halt.inputs["version"].as_str(), halt.spent["S4"]), (HaltCause::BudgetSpent, "C", 2));
    assert_eq!(halt.stale, ["S2", "S3", "S4"]);
    assert_eq!(plan.begin("S2"), Err(Refusal::NotReady("S2".into())));
    assert_eq!(plan.replan(steps()[..3].to_vec()), Err(Invalid::Halted("S4".into())));
    plan.narrow(steps()[..3].to_vec(), owner()).unwrap();
    assert_eq!(statuses(&plan), [Accepted, Ready, Blocked]);
}

#[test]
fn a_plan_that_omits_a_dependency_has_a_cycle_or_names_an_unknown_step_is_rejected() {
    let mut plan = drafted();
    let with_s3_needing =
        |id: &'static str| steps().into_iter().map(move |step| if step.id == "S3" { step.needs([id]) } else { step });

    assert_eq!(plan.replan(with_s3_needing("S1")), Err(Invalid::UnreachableEvidence("S3".into(), "package".into())));
    assert_eq!(plan.replan(with_s3_needing("S4")), Err(Invalid::Cycle("S3".into())));
    assert_eq!(plan.replan(with_s3_needing("S9")), Err(Invalid::UnknownStep("S3".into(), "S9".into())));
    assert_eq!(plan, drafted());
}

#[test]
fn a_rejection_sends_back_its_claims_and_keeps_the_version() {
    let mut plan = drafted();
    let review = plan.begin("S5").unwrap();

    assert_eq!(
        plan.complete(&review, [Evidence::new("decision", "yes")], |_| Finding::Holds),
        Err(Refusal::WrongKind("S5".into()))
    );
    plan.reject(&review, &owner(), ["draft"]).unwrap();

    assert_eq!(statuses(&plan), [Accepted, Accepted, Accepted, Ready, Blocked]);
    assert_eq!(plan.value("version"), Some("A"));
}

#[test]
fn a_draft_may_not_be_published_and_a_withdrawn_permission_stops_everything() {
    let mut plan = drafted();
    plan.refute(["draft"], "it has a typo");
    let attempt = plan.begin("S4").unwrap();

    assert_eq!(plan.authorise(&attempt, "draft"), Ok(()));
    assert_eq!(plan.authorise(&attempt, "publish"), Err(Refusal::NotAllowed("S4".into(), "publish".into())));
    plan.withdraw_input("scope");
    assert_eq!(plan.authorise(&attempt, "draft"), Err(Refusal::Stale("S4".into())));
    assert_eq!((plan.evidence().count(), plan.halt().unwrap().cause), (0, HaltCause::MissingEvidence));
}

#[test]
fn a_step_under_a_new_name_and_limit_keeps_its_spending() {
    let mut plan = drafted();
    let renamed = Step::new("fresh").needs(["S3"]).yields(["draft"]).attempts(9);

    plan.replan(steps()[..3].iter().cloned().chain([renamed])).unwrap();

    assert_eq!((statuses(&plan), plan.attempts_left("fresh")), (vec![Accepted, Accepted, Accepted, Ready], 1));
}

#[derive(Debug, Clone)]
enum Move {
    Begin(usize),
    /// Any attempt ever begun, and whether its evidence holds.
    Complete(usize, bool),
    SetInput(usize, u8),
    Refute(usize),
    Replan(Vec<Step>),
}

/// Valid plans, in which ids, evidence and limits are shuffled from one to the next.
fn any_steps() -> impl Strategy<Value = Vec<Step>> {
    let shape = (any::<u8>(), 0..4_usize, 1..4_u32, any::<bool>());
    (prop::collection::vec(shape, 1..6), 0..2_usize).prop_map(|(shapes, shift)| {
        let step = |(index, (parents, input, limit, per_version)): (usize, (u8, usize, u32, bool))| {
            let parents = || (0..index).filter(move |parent| parents >> parent & 1 == 1);
            let requires =
                parents().map(|parent| format!("e{}", parent + shift)).chain((input < 2).then(|| format!("in{input}")));
            let step = Step::new(format!("s{index}")).needs(parents().map(|parent| format!("s{parent}")));
            let step = step.requires(requires).yields([format!("e{}", index + shift)]);
            if per_version { step.attempts_per_version(limit) } else { step.attempts(limit + 2) }
        };
        shapes.into_iter().enumerate().map(step).collect()
    })
}

fn any_move() -> impl Strategy<Value = Move> {
    prop_oneof![
        6 => (0..6_usize).prop_map(Move::Begin),
        6 => (0..3_usize, prop::bool::weighted(0.85)).prop_map(|(back, holds)| Move::Complete(back, holds)),
        1 => (0..2_usize, 0..3_u8).prop_map(|(input, value)| Move::SetInput(input, value)),
        1 => (0..7_usize).prop_map(Move::Refute),
        1 => any_steps().prop_map(Move::Replan),
    ]
}

/// The test's own account, by clocks instead of invalidation: a result is sound if its step began after the last
/// change to anything that it rests on, and its prerequisites are sound.
#[derive(Default)]
struct Clocks {
    changed: BTreeMap<String, usize>,
    /// For each step's latest checked result: the step as it was, and when it began and ended.
    checked: BTreeMap<String, (Step, usize, usize)>,
}

impl Clocks {
    fn is_sound(&self, plan: &Plan, id: &str) -> bool {
        let (Some((then, began, ended)), Some(step)) = (self.checked.get(id), plan.step(id)) else { return false };
        let unchanged = |names: &BTreeSet<String>, since| {
            names.iter().all(|name| self.changed.get(name).is_none_or(|at| at < since))
        };
        (&then.needs, &then.requires, &then.yields) == (&step.needs, &step.requires, &step.yields)
            && unchanged(&step.requires, began)
            && unchanged(&step.yields, ended)
            && step.needs.iter().all(|need| self.is_sound(plan, need) && self.checked[need].2 < *began)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_stale_makes_a_step_ready_and_no_replan_raises_a_budget(
        first in any_steps(),
        moves in prop::collection::vec(any_move(), 0..60),
        // The steps' own limits leave the larger one unspent.
        total in prop_oneof![3 => Just(25), 1 => 1..6_u32],
    ) {
        let mut plan = Plan::new(first, [("in0", "0"), ("in1", "0")], total).unwrap();
        let (mut clocks, mut attempts) = (Clocks::default(), Vec::<(Attempt, Step, usize)>::new());
        for (now, next) in moves.into_iter().enumerate() {
            match next {
                Move::Begin(index) => {
                    let id = plan.ready().map(|step| step.id.clone()).nth(index % 2).unwrap_or(format!("s{index}"));
                    attempts.extend(plan.begin(&id).ok().map(|attempt| (attempt, plan.step(&id).unwrap().clone(), now)));
                }
                Move::Complete(back, holds) => if let Some((attempt, step, began)) = attempts.iter().rev().nth(back) {
                    let claims = step.yields.iter().map(|name| Evidence::new(name, now.to_string()));
                    let finding = if holds { Finding::Holds } else { Finding::Unproven("no".into()) };
                    if plan.complete(attempt, claims, |_| finding.clone()).is_ok() && holds {
                        clocks.checked.insert(step.id.clone(), (step.clone(), *began, now));
                    }
                },
                Move::SetInput(input, value) => {
                    let (name, value) = (format!("in{input}"), value.to_string());
                    clocks.changed.extend((plan.value(&name) != Some(&value)).then(|| (name.clone(), now)));
                    plan.set_inputs([(name.as_str(), value.as_str())]);
                }
                Move::Refute(index) => {
                    let name = format!("e{index}");
                    clocks.changed.insert(name.clone(), now);
                    plan.refute([name.as_str()], "it changed");
                }
                Move::Replan(steps) => {
                    let before = plan.clone();
                    _ = plan.replan(steps);
                    for (old, new) in before.steps().iter().flat_map(|old| plan.steps().iter().map(move |new| (old, new))) {
                        if old.id == new.id || old.yields == new.yields {
                            prop_assert!(plan.attempts_left(&new.id) <= before.attempts_left(&old.id), "{old:?} to {new:?}");
                        }
                    }
                }
            }
            for step in plan.steps().iter().filter(|step| !matches!(plan.status(&step.id), Some(Blocked | Spent))) {
                prop_assert!(step.needs.iter().all(|need| clocks.is_sound(&plan, need)), "{step:?}");
                prop_assert!(plan.status(&step.id) != Some(Accepted) || clocks.is_sound(&plan, &step.id), "{step:?}");
            }
        }
        prop_assert!(attempts.len() <= total as usize);
        prop_assert_eq!(&serde_json::from_str::<Plan>(&serde_json::to_string(&plan).unwrap()).unwrap(), &plan);
    }
}
