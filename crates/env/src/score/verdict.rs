//! Decides from a capture alone. Nothing here touches a site or a model.

use coact_task::{Contents, expand};
use serde::{Deserialize, Serialize};

use super::checks::{Check, Checks, Inspection};
use super::judge::Question;
use super::text::{OR, clean, equals, includes, parted_at_capitals, unescaped};
use super::wording::{self, quoted};
use super::{Capture, Rules, Ruling, judge, tokens, url};
use crate::webarena::on_own_hosts;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verdict {
    /// Nothing where the capture lacks what a check needs.
    pub passed: Option<bool>,
    pub reason: String,
}

/// What a failed check has looked at.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Miss {
    Answer,
    Address,
    /// Of the site.
    State,
}

/// A check's result, or what it lacks.
type Finding = Result<Result<(), String>, &'static str>;

impl Checks {
    /// Of the first check that fails under either set of rules.
    pub fn miss(&self, capture: &Capture) -> Miss {
        let fails = |(place, check): &(usize, &Check)| {
            let under = |rules| Reading { capture, rules, site: &self.site }.check(*place, check);
            [Rules::Strict, Rules::Reference].into_iter().any(|rules| matches!(under(rules), Ok(Err(_))))
        };
        match self.list.iter().enumerate().find(fails) {
            Some((_, Check::AnswerIs(_) | Check::AnswerIncludes(_) | Check::Judged(_))) => Miss::Answer,
            Some((_, Check::Url(_))) => Miss::Address,
            _ => Miss::State,
        }
    }

    pub fn verdict(&self, capture: &Capture, rules: Rules) -> Verdict {
        let reading = Reading { capture, rules, site: &self.site };
        let findings: Vec<Finding> =
            self.list.iter().enumerate().map(|(place, check)| reading.check(place, check)).collect();
        let failure = findings.iter().find_map(|finding| finding.clone().ok()?.err());
        let (passed, reason) = match (failure, findings.iter().find_map(|finding| finding.as_ref().err())) {
            (Some(reason), _) => (Some(false), reason),
            (None, Some(lacking)) => (None, format!("needs {lacking}")),
            (None, None) => {
                let is_ruled = matches!(self.list[..], [Check::Command(_) | Check::Benchmark(_)]);
                let given = reading.ruling(0).map(|ruling| ruling.reason).filter(|given| is_ruled && !given.is_empty());
                (Some(true), given.unwrap_or_else(|| "every check passed".to_owned()))
            }
        };
        let verdict = Verdict { passed, reason };
        if rules == Rules::Strict { verdict.without_partial_reward(&self.task_id) } else { verdict }
    }
}

/// A text that a check reads, cleaned.
struct Found {
    what: String,
    /// As it is, and then as the strict rules also take it.
    forms: Vec<String>,
    /// A further form in which the strict rules look for a word.
    parted: Option<String>,
}

impl Found {
    fn answer(answer: &str, rules: Rules) -> Self {
        // The reference cleans an answer twice, which takes off two pairs of quotes.
        let cleaned = |text: &str| clean(&clean(text));
        let meant = (rules == Rules::Strict).then(|| unescaped(answer));
        let forms = [answer].into_iter().chain(meant.as_deref()).map(cleaned).collect();
        Self { what: "the answer".to_owned(), forms, parted: meant.map(|meant| cleaned(&parted_at_capitals(&meant))) }
    }

    fn page(what: String, text: &str, rules: Rules) -> Self {
        let parted = (rules == Rules::Strict).then(|| clean(&parted_at_capitals(text)));
        Self { what, forms: vec![clean(text)], parted }
    }
}

struct Reading<'a> {
    capture: &'a Capture,
    rules: Rules,
    site: &'a str,
}

impl Reading<'_> {
    fn check(&self, place: usize, check: &Check) -> Finding {
        let finding = self.capture.findings.get(&place);
        let answer = || Found::answer(&self.capture.answer, self.rules);
        Ok(match check {
            Check::AnswerIs(expected) => self.is(&answer(), expected),
            Check::AnswerIncludes(items) => self.answer_includes(&answer(), items),
            Check::Judged(question) => self.judged(question, finding)?,
            Check::Url(expected) => {
                let (found, forms) = (self.capture.final_url.as_ref().ok_or("the final URL")?, self.located(expected));
                let is_there = forms.iter().any(|form| url::matches(found, form, self.rules));
                require(is_there, || format!("ended on {found}, not on {}", forms[0]))
            }
            Check::Page(inspection) => self.page(inspection, finding.ok_or("the live page (program_html)")?),
            Check::Verified => return Err("WebArena-Verified's evaluator"),
            Check::Command(_) | Check::Benchmark(_) => {
                let Ruling { passed, reason } = self.ruling(place).ok_or("the live site, for the task's own check")?;
                require(passed, || if reason.is_empty() { "the check gave no reason".to_owned() } else { reason })
            }
        })
    }

    fn page(&self, Inspection { page, required, .. }: &Inspection, text: &str) -> Result<(), String> {
        let addresses = &self.capture.addresses;
        let found =
            Found::page(wording::text_of(page, addresses), &html_escape::decode_html_entities(text), self.rules);
        let (text, shown) = (&found.forms[0], |expected: &str| clean(&expand(expected, addresses)));
        let explained = |expected: &str, usual: String| {
            if text.is_empty() { wording::nothing_on(page, addresses, &shown(expected)) } else { usual }
        };
        match required {
            Contents::ExactMatch(expected) => self.is(&found, expected).map_err(|usual| {
                wording::changes(page, text, &shown(expected)).unwrap_or_else(|| explained(expected, usual))
            }),
            Contents::MustInclude(items) => {
                items.iter().try_for_each(|item| self.has(&found, item).map_err(|usual| explained(item, usual)))
            }
        }
    }

    fn ruling(&self, place: usize) -> Option<Ruling> {
        self.capture.findings.get(&place)?.parse().ok()
    }

    fn is(&self, found: &Found, expected: &str) -> Result<(), String> {
        let expected: Vec<String> = self.located(expected).iter().map(|form| clean(form)).collect();
        let is_same = found.forms.iter().any(|text| expected.iter().any(|form| equals(text, form, self.rules)));
        require(is_same, || format!("{} is {}, not {}", found.what, quoted(&found.forms[0]), quoted(&expected[0])))
    }

    fn has(&self, found: &Found, item: &str) -> Result<(), String> {
        let item = self.located(item);
        let is_in = |text: &String| {
            item.iter().flat_map(|form| form.split(OR)).any(|either| includes(text, &clean(either), self.rules))
        };
        require(found.forms.iter().chain(&found.parted).any(is_in), || {
            format!("{} lacks {}", found.what, quoted(&item[0]))
        })
    }

    fn answer_includes(&self, answer: &Found, items: &[String]) -> Result<(), String> {
        items.iter().try_for_each(|item| {
            if self.rules == Rules::Strict {
                return self.has(answer, item);
            }
            let (answer, expected) = (&answer.forms[0], clean(&expand(item, &self.capture.addresses)));
            let is_lone_character = items.len() == 1 && expected.chars().count() == 1;
            let is_there =
                if is_lone_character { tokens::has_token(answer, &expected) } else { answer.contains(&expected) };
            require(is_there, || format!("the answer lacks {}", quoted(&expected)))
        })
    }

    fn judged(&self, question: &Question, reply: Option<&String>) -> Finding {
        if let Some(passed) = judge::without_asking(question, &self.capture.answer) {
            return Ok(require(passed, || "the answer is empty".to_owned()));
        }
        let reply = reply.ok_or("the model judge (fuzzy_match)")?;
        let passed = judge::read(question, reply, self.rules).ok_or("a readable reply from the judge")?;
        Ok(require(passed, || format!("the judge said {}", quoted(reply))))
    }

    /// Expected text with this episode's addresses in it. A site may show the host that a task names, or its own.
    fn located(&self, expected: &str) -> Vec<String> {
        let addresses = &self.capture.addresses;
        let mut forms = vec![expand(expected, addresses)];
        if self.rules == Rules::Strict {
            forms.push(on_own_hosts(&forms[0], self.site, addresses));
            forms.dedup();
        }
        forms
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}
