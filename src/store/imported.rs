//! What is kept of results that another harness produced.

use coact_env::score::{Rules, Verdict};
use serde::{Deserialize, Serialize};

/// Where an imported run came from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub(crate) source: String,
    /// What kind of results it holds, in words.
    pub(crate) layout: String,
    /// What was doubled in it, left out of it, or unlike the tasks.
    pub(crate) notes: Vec<String>,
}

/// An episode as its source gives it. With nothing set, the source lacks it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Imported {
    /// The source's own, from 0 to 1.
    pub(crate) score: Option<f64>,
    /// Why the source has no verdict.
    pub(crate) error: Option<String>,
    pub(crate) answer: Option<String>,
    /// Those of `coact`, from the answer and the final address.
    pub(crate) reference: Option<Verdict>,
    pub(crate) strict: Option<Verdict>,
    #[serde(flatten)]
    pub(crate) effort: Effort,
}

/// What an episode took, as far as it is known.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Effort {
    pub(crate) steps: Option<u64>,
    pub(crate) model_calls: Option<u64>,
    pub(crate) prompt_tokens: Option<u64>,
    pub(crate) completion_tokens: Option<u64>,
    pub(crate) cached_tokens: Option<u64>,
    pub(crate) cost: Option<f64>,
    pub(crate) seconds: Option<f64>,
}

impl Imported {
    pub(crate) fn is_missing(&self) -> bool {
        self.error.is_none() && self.score.is_none() && self.reference.is_none()
    }

    pub(crate) fn partial_credit(&self) -> Option<f64> {
        self.score.filter(|score| *score > 0.0 && *score < 1.0)
    }

    pub(crate) fn recorded(&self) -> Option<Verdict> {
        let reason = match (self.score?, self.partial_credit()) {
            (_, Some(credit)) => format!("the source records partial credit of {credit:.2}"),
            (1.0.., None) => "the source records a pass".to_owned(),
            _ => "the source records a failure".to_owned(),
        };
        Some(Verdict::new(self.score.map(|score| score >= 1.0), reason))
    }

    /// The verdict of `coact`, where what the source gives is enough for one.
    pub(crate) fn rescored(&self, rules: Rules) -> Option<&Verdict> {
        if rules == Rules::Strict { &self.strict } else { &self.reference }.as_ref().filter(|own| own.passed.is_some())
    }

    /// The one that counts. The source's own stands for the reference rules, so that its published figure is kept.
    pub(crate) fn verdict(&self, rules: Rules) -> Result<Verdict, String> {
        let chosen = match (&self.error, rules) {
            (Some(error), _) => return Err(format!("in the source: {error}")),
            (None, Rules::Reference) => self.recorded().or(self.reference.clone()),
            (None, Rules::Strict) => self.rescored(rules).cloned().or(self.recorded()).or(self.strict.clone()),
        };
        chosen.ok_or_else(|| "the source has no result for it".to_owned())
    }

    /// Whether these rules overturn the source's verdict.
    pub(crate) fn is_overturned(&self, rules: Rules) -> bool {
        self.recorded().zip(self.rescored(rules)).is_some_and(|(recorded, own)| recorded.passed != own.passed)
    }
}

impl Effort {
    pub(crate) fn tokens(&self) -> Option<u64> {
        Some(self.prompt_tokens?.saturating_add(self.completion_tokens?))
    }
}
