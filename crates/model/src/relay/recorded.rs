//! A program's call with its answer, as a run keeps it, and which later call may have that answer.

use coact_base::files::{plain, sha256};
use coact_base::secrets::for_each_string;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::numbering::{self, without_shown};
use crate::answer::Answer;
use crate::sameness::Sameness;

/// A longer word is a picture or a file, and only its hash is kept.
const MAX_WORD_BYTES: usize = 4000;
const MAX_QUOTED_CHARS: usize = 160;

#[derive(Serialize, Deserialize)]
pub(super) struct Recorded {
    #[serde(flatten)]
    pub(super) answer: Answer,
    /// The whole request. Earlier releases kept only the numbers of its `elements`.
    #[serde(default)]
    pub(super) asked: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) elements: Vec<Value>,
    /// What says which model has answered, if anything does.
    #[serde(default)]
    pub(super) warrant: Option<Value>,
}

/// A request as it is kept, with `hide` applied to its texts.
pub(super) fn kept(mut request: Value, hide: &dyn Fn(&str) -> String) -> Value {
    let keep = |text: &str| match text.len() > MAX_WORD_BYTES && !text.contains(' ') {
        true => format!("picture:{}", sha256(text)),
        false => hide(text),
    };
    for_each_string(&mut request, &|text| *text = keep(text.as_str()));
    request
}

/// What of a kept request must be the same.
pub(super) fn gist(asked: &Value, sameness: &Sameness) -> Value {
    let (mut gist, masked) = (asked.clone(), |text: &str| without_shown(&sameness.masked(text)).into_owned());
    for_each_string(&mut gist, &|text| *text = masked(text.as_str()));
    gist
}

impl Recorded {
    /// Its answer for a request with the same gist. Nothing if the ids in it cannot be put right.
    pub(super) fn answer_for(&self, asked: &Value, last_message: &str) -> Option<Answer> {
        let [then, now] = match self.asked.is_null() {
            true => [
                self.elements.iter().map(plain).collect(),
                Vec::from_iter(
                    numbering::shown(last_message).into_iter().filter(|id| last_message.contains(&format!("[{id}]<"))),
                ),
            ],
            false => [&self.asked, asked].map(|request| numbering::shown(&request.to_string())),
        };
        // A stream has a number in several pieces.
        let is_usable = then == now || !self.answer.is_stream() || self.asked.is_null();
        is_usable.then(|| Answer { body: numbering::renumbered(&self.answer.body, &then, &now), ..self.answer.clone() })
    }
}

/// Says where two gists first part.
pub(super) fn first_difference(then: &Value, now: &Value) -> String {
    let [then, now] = [then, now].map(|gist| format!("{gist:#}").replace("\\n", "\n"));
    let quoted =
        |line: Option<&str>| json!(String::from_iter(line.unwrap_or_default().trim().chars().take(MAX_QUOTED_CHARS)));
    let lines = |text| str::lines(text).map(Some).chain([None]);
    match lines(&then).zip(lines(&now)).find(|(then, now)| then != now) {
        Some((then, now)) => format!("it had {}, and now has {}", quoted(then), quoted(now)),
        None => "the browser has numbered the page otherwise, and its answer is a stream".to_owned(),
    }
}
