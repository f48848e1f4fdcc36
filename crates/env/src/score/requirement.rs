//! What is required of a text, be it the answer or a part of a page.

use std::str::FromStr;

use coact_task::{Answers, OR};

use super::Rules;

/// VisualWebArena's evaluator allows it on every side, and so takes 700 to be less than 700.
const TOLERANCE: f64 = 1e-8;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Requirement {
    Is(String),
    Includes(Vec<String>),
    Excludes(Vec<String>),
    OneOf(Vec<String>),
    /// It is a number within one of the bounds of each list.
    Within(Vec<Vec<Bound>>),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Bound {
    relation: &'static str,
    limit: f64,
}

impl Requirement {
    /// All but `fuzzy_match`, in the order in which VisualWebArena's evaluator looks for them.
    pub(super) fn all_in(written: &Answers) -> Result<Vec<Self>, String> {
        let listed =
            |items: &[String], kind: fn(Vec<String>) -> Self| (!items.is_empty()).then(|| kind(items.to_vec()));
        let bounds = written.required_values.iter().map(|either| either.split(OR).map(str::parse).collect());
        let bounds: Vec<Vec<Bound>> = bounds.collect::<Result<_, _>>()?;
        let all = [
            written.exact_match.clone().map(Self::Is),
            listed(&written.must_include, Self::Includes),
            listed(&written.must_exclude, Self::Excludes),
            (!bounds.is_empty()).then_some(Self::Within(bounds)),
            listed(&written.one_of, Self::OneOf),
        ];
        Ok(all.into_iter().flatten().collect())
    }
}

impl FromStr for Bound {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let read =
            |relation| Some(Self { relation, limit: written.trim().strip_prefix(relation)?.trim().parse().ok()? });
        let bound = ["<=", ">=", "==", "<", ">"].into_iter().find_map(read);
        bound.ok_or(format!("`{written}` in `required_values` is not of the form `>= 12`"))
    }
}

impl std::fmt::Display for Bound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.relation, self.limit)
    }
}

impl Bound {
    pub(super) fn holds(&self, number: f64, rules: Rules) -> bool {
        match (number - self.limit).abs() <= TOLERANCE {
            true => self.relation.contains('=') || rules == Rules::Reference,
            false => self.relation.starts_with(if number < self.limit { '<' } else { '>' }),
        }
    }
}

/// The number that a text stands for. `is_computed` if the reference gets it from a script, which takes the digits
/// that a text begins with, and 0 if there are none.
pub(super) fn number_in(text: &str, is_computed: bool, rules: Rules) -> Option<f64> {
    let (text, plain) = (text.trim(), text.trim().replace(',', ""));
    match rules {
        Rules::Strict => {
            plain.trim_start_matches(['$', '€', '£']).parse().ok().filter(|number: &f64| number.is_finite())
        }
        Rules::Reference if is_computed => {
            Some(text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.parse().unwrap_or(0.0))
        }
        Rules::Reference => plain.parse::<i64>().ok().map(|number| number as f64),
    }
}
