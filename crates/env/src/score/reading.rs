//! Holds one check against a capture, under one set of rules.

use std::borrow::Cow;

use coact_task::{OR, expand};

use super::checks::{Check, Checks, Inspection, Locator};
use super::dialect::Dialect;
use super::helpers::Helper;
use super::judge::Question;
use super::requirement::{Bound, Requirement, number_in};
use super::text::{clean, equals, includes, parted_at_capitals, quoted, unescaped};
use super::{Capture, Rules, Ruling, judge, url, wording};
use crate::webarena::on_own_hosts;

/// A check's result, or what it lacks.
pub(super) type Finding = Result<Result<(), String>, &'static str>;

pub(super) struct Reading<'a> {
    pub(super) checks: &'a Checks,
    pub(super) capture: &'a Capture,
    pub(super) rules: Rules,
}

/// A text that a check reads, cleaned.
struct Found<'a> {
    what: String,
    /// As it is, and then as the strict rules also take it.
    forms: Vec<String>,
    /// A further form in which the strict rules look for a word.
    parted: Option<String>,
    /// Nothing for the answer.
    locator: Option<&'a Locator>,
}

impl Reading<'_> {
    pub(super) fn check(&self, place: usize, check: &Check) -> Finding {
        let finding = self.capture.findings.get(&place);
        Ok(match check {
            Check::Answer(requirement) => self.meets(&self.answer(), requirement),
            Check::Judged(question) | Check::JudgedPage(question) => self.judged(question, place)?,
            Check::Url(expected, rule) => {
                let (found, forms) = (self.capture.final_url.as_ref().ok_or("the final URL")?, self.located(expected));
                let is_there = forms.iter().any(|form| match rule {
                    Some(rule) => url::matches_as_text(found, form, *rule, self.rules),
                    None if self.checks.dialect.is_chores() => {
                        let lowered = Vec::from_iter(form.split(OR).map(str::to_lowercase)).join(OR);
                        url::matches(&found.to_lowercase(), &lowered, self.rules)
                    }
                    None => url::matches(found, form, self.rules),
                });
                require(is_there, || format!("ended on {found}, not on {}", forms[0]))
            }
            Check::Page(inspection) => self.page(inspection, finding.ok_or("the live page (program_html)")?),
            Check::Pictures(gallery) => {
                let finding = finding.ok_or("the live page (page_image_query)")?;
                gallery.verdict(finding, self.rules).ok_or("the model judge (eval_vqa)")?
            }
            Check::Verified if finding.is_none() => return Err("WebArena-Verified's evaluator"),
            Check::Verified | Check::Command(_) | Check::Benchmark(_) => {
                let Ruling { passed, reason } = self.ruling(place).ok_or("the live site, for the task's own check")?;
                require(passed, || if reason.is_empty() { "the check gave no reason".to_owned() } else { reason })
            }
        })
    }

    pub(super) fn ruling(&self, place: usize) -> Option<Ruling> {
        self.capture.findings.get(&place)?.parse().ok()
    }

    /// WebChoreArena's score where it is neither 0 nor 1. A `must_include` counts for the share of its items found.
    pub(super) fn partial_credit(&self) -> Option<f64> {
        let share = |found: Found<'_>, items: &[String]| {
            items.iter().filter(|item| self.has(&found, item, items.len() == 1)).count() as f64 / items.len() as f64
        };
        let credit = |(place, check): (usize, &Check)| match check {
            Check::Answer(Requirement::Includes(items)) => Some(share(self.answer(), items)),
            Check::Page(inspection) if let [Requirement::Includes(items)] = &inspection.required[..] => {
                Some(share(self.text_of(inspection, self.capture.findings.get(&place)?), items))
            }
            _ => self.check(place, check).ok().map(|met| f64::from(met.is_ok())),
        };
        let each = self.dialect().is_chores().then(|| self.checks.list.iter().enumerate().map(credit))?;
        each.product::<Option<f64>>().filter(|credit| *credit > 0.0 && *credit < 1.0)
    }

    /// The strict rules are the same for all.
    fn dialect(&self) -> Dialect {
        if self.rules == Rules::Reference { self.checks.dialect } else { Dialect::WEBARENA }
    }

    fn answer(&self) -> Found<'static> {
        // The reference cleans an answer twice, which takes off two pairs of quotes.
        let (answer, cleaned) =
            (&self.capture.answer, |text: &String| self.dialect().clean(&self.dialect().clean(text)));
        let meant = (self.rules == Rules::Strict).then(|| unescaped(answer));
        let forms = [answer].into_iter().chain(&meant).map(cleaned).collect();
        let parted = meant.map(|meant| cleaned(&parted_at_capitals(&meant)));
        Found { what: "the answer".to_owned(), forms, parted, locator: None }
    }

    fn text_of<'a>(&self, inspection: &'a Inspection, text: &str) -> Found<'a> {
        let text = if self.dialect().is_visuals() { Cow::from(text) } else { html_escape::decode_html_entities(text) };
        Found {
            what: wording::text_of(&inspection.page, &self.capture.addresses),
            forms: vec![self.dialect().clean(&text)],
            parted: (self.rules == Rules::Strict).then(|| clean(&parted_at_capitals(&text))),
            locator: Some(&inspection.locator),
        }
    }

    fn page(&self, inspection: &Inspection, text: &str) -> Result<(), String> {
        let (found, addresses, page) = (self.text_of(inspection, text), &self.capture.addresses, &inspection.page);
        let (text, shown) = (&found.forms[0], |expected: &str| clean(&expand(expected, addresses)));
        let nothing = |expected: &str| text.is_empty().then(|| wording::nothing_on(page, addresses, &shown(expected)));
        let explained = |requirement: &Requirement| match requirement {
            Requirement::Is(expected) => wording::changes(page, text, &shown(expected)).or_else(|| nothing(expected)),
            Requirement::Includes(items) => nothing(items.first()?),
            _ => None,
        };
        let mut read = inspection.required.iter().take(if self.dialect().is_visuals() { 1 } else { usize::MAX });
        read.try_for_each(|required| self.meets(&found, required).map_err(|usual| explained(required).unwrap_or(usual)))
    }

    fn meets(&self, found: &Found<'_>, requirement: &Requirement) -> Result<(), String> {
        let (what, text, shown) =
            (&found.what, &found.forms[0], |item: &str| quoted(&expand(item, &self.capture.addresses)));
        let mentions = |item: &String, in_reference: &dyn Fn(&str) -> bool| match self.rules {
            Rules::Strict => self.has(found, item, false),
            Rules::Reference => in_reference(&self.dialect().clean(&expand(item, &self.capture.addresses))),
        };
        match requirement {
            Requirement::Is(expected) => self.is(found, expected),
            Requirement::Includes(items) => items.iter().try_for_each(|item| {
                require(self.has(found, item, items.len() == 1), || format!("{what} lacks {}", shown(item)))
            }),
            Requirement::Excludes(items) => items.iter().try_for_each(|item| {
                require(!mentions(item, &|item| self.dialect().finds(text, item)), || {
                    format!("{what} has {}", shown(item))
                })
            }),
            Requirement::OneOf(items) => {
                let has_one = items.iter().any(|item| mentions(item, &|item| text.contains(item)));
                require(has_one, || format!("{what} lacks {}", shown(&items.join(OR))))
            }
            Requirement::Within(bounds) => {
                let is_computed =
                    matches!(found.locator, Some(Locator::Lambda(_) | Locator::Computed(Helper::OnPage { .. })));
                let number = number_in(text, is_computed, self.rules);
                bounds.iter().try_for_each(|either| {
                    let holds = number.is_some_and(|number| either.iter().any(|bound| bound.holds(number, self.rules)));
                    let wanted = Vec::from_iter(either.iter().map(Bound::to_string)).join(" or ");
                    require(holds, || format!("{what} is {}, not a number {wanted}", quoted(text)))
                })
            }
        }
    }

    fn is(&self, found: &Found<'_>, expected: &str) -> Result<(), String> {
        let mut forms = self.located(expected);
        // Their other checks take alternatives, so their authors wrote some here too.
        if self.rules == Rules::Strict && self.checks.dialect != Dialect::WEBARENA {
            forms.extend(expected.split(OR).flat_map(|either| self.located(either)));
        }
        let forms = Vec::from_iter(forms.iter().map(|form| self.dialect().clean(form)));
        let is_same = found.forms.iter().any(|text| forms.iter().any(|form| equals(text, form, self.rules)));
        require(is_same, || format!("{} is {}, not {}", found.what, quoted(&found.forms[0]), quoted(&forms[0])))
    }

    fn has(&self, found: &Found<'_>, item: &str, is_only: bool) -> bool {
        let item = self.located(item);
        let is_in =
            |text: &String| item.iter().flat_map(|form| form.split(OR)).any(|either| includes(text, &clean(either)));
        match (self.rules, found.locator) {
            (Rules::Strict, _) => found.forms.iter().chain(&found.parted).any(is_in),
            (Rules::Reference, None) => self.dialect().answer_has(&found.forms[0], &item[0], is_only),
            (Rules::Reference, Some(_)) => self.dialect().page_has(&found.forms[0], &item[0]),
        }
    }

    fn judged(&self, question: &Question, place: usize) -> Finding {
        let text = self.checks.judged_text(place, self.capture).ok_or("the live page (program_html)")?;
        if let Some(passed) = judge::without_asking(question, text) {
            let what = if matches!(self.checks.list[place], Check::Judged(_)) { "answer" } else { "page's text" };
            return Ok(require(passed, || format!("the {what} is empty")));
        }
        let reply = self.capture.findings.get(&place).ok_or("the model judge (fuzzy_match)")?;
        let passed = judge::read(question, reply, self.rules).ok_or("a readable reply from the judge")?;
        Ok(require(passed, || format!("the judge said {}", quoted(reply))))
    }

    /// Expected text with this episode's addresses in it. A site may show the host that a task names, or its own.
    fn located(&self, expected: &str) -> Vec<String> {
        let addresses = &self.capture.addresses;
        let mut forms = vec![expand(expected, addresses)];
        if self.rules == Rules::Strict {
            forms.push(on_own_hosts(&forms[0], &self.checks.site, addresses));
            forms.dedup();
        }
        forms
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}
