//! What the executor says at the end of a try at a phase.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::agent::phase::{Phase, Verdict};
use crate::agent::schema::{self, any_as_text, object, one_of, short_text};

const MAX_REPORT_CHARS: usize = 600;

#[derive(Deserialize)]
pub(super) struct Report {
    #[serde(default, deserialize_with = "any_as_text")]
    pub(super) report: String,
    pub(super) verdict: Verdict,
    #[serde(default)]
    pub(super) facts: Value,
}

impl Report {
    pub(super) fn schema(verdicts: &[Verdict], phase: &Phase) -> Value {
        let facts = object(phase.facts.iter().map(|name| (name.as_str(), short_text(MAX_REPORT_CHARS))));
        let fields = [("report", short_text(MAX_REPORT_CHARS)), ("verdict", one_of(verdicts))];
        object(fields.into_iter().chain((!phase.facts.is_empty()).then_some(("facts", facts))))
    }

    /// That in the answer of a `stop`. Nothing if it lacks the verdict, or a fact that the phase must give.
    pub(super) fn in_stop(answer: &str, phase: &Phase) -> Option<Self> {
        // Without the mark it may be a sentence's first word, as in "Request 7 is open".
        static FORM: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?s)^[\s*"]*(\w+)[\s*"]*(?:[:,;.—–]|-\s|$)(.*)"#).expect("valid pattern"));
        let in_words = || {
            let found = FORM.captures(answer)?;
            let given: Value = schema::find(&found[2]).unwrap_or_default();
            let facts = given.get("facts").filter(|facts| facts.is_object()).unwrap_or(&given).clone();
            Some(Self { verdict: found[1].parse().ok()?, report: found[2].trim().to_owned(), facts })
        };
        let report = in_words().or_else(|| schema::find(answer).ok())?;
        let has_facts = phase.facts.iter().all(|name| !report.facts[name].is_null());
        (has_facts || report.verdict != Verdict::Move).then_some(report)
    }

    pub(super) fn line(&self, phase: &str) -> String {
        format!("REPORT ON PHASE {phase} ({}): {}", self.verdict, self.report)
    }
}
