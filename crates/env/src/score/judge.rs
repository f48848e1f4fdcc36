//! Asks a model whether an answer means what was expected, and reads its reply.

use std::sync::LazyLock;

use coact_base::error::Fault;
use coact_browser::without_thinking;
use coact_model::{Caller, Picture, Prompt, Reply, Role, Template};
use regex::Regex;

use super::Rules;
use super::text::clean;
use crate::picture::PictureFile;

const SYSTEM: Template = Template { name: "judge", text: include_str!("prompts/judge.txt") };
const MEANS_THE_SAME: Template = Template { name: "means_the_same", text: include_str!("prompts/means_the_same.txt") };
const GIVES_THE_REASON: Template =
    Template { name: "gives_the_reason", text: include_str!("prompts/gives_the_reason.txt") };
pub(crate) const ABOUT_A_PICTURE: Template =
    Template { name: "about_a_picture", text: include_str!("prompts/about_a_picture.txt") };
pub(crate) const PROMPTS: [Template; 3] = [SYSTEM, MEANS_THE_SAME, GIVES_THE_REASON];
pub(super) const ATTEMPTS: usize = 3;

pub(super) const IMPOSSIBLE: &str = "N/A";

/// What the judge is asked about an answer.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Question {
    MeansTheSame { expected: String },
    GivesTheReason { reason: String },
}

/// The verdict on an answer that needs no judge.
pub(super) fn without_asking(question: &Question, answer: &str) -> Option<bool> {
    match (question, clean(&clean(answer))) {
        (_, answer) if answer.is_empty() => Some(false),
        (Question::GivesTheReason { .. }, answer) if answer == clean(IMPOSSIBLE) => Some(true),
        _ => None,
    }
}

/// A reply that both rules can read.
pub(super) async fn ask(
    question: &Question,
    intent: &str,
    answer: &str,
    shown: impl Fn(&str) -> String,
    model: &mut Caller<'_>,
) -> Result<String, Fault> {
    let (template, expected) = match question {
        Question::MeansTheSame { expected } => (MEANS_THE_SAME, expected),
        Question::GivesTheReason { reason } => (GIVES_THE_REASON, reason),
    };
    let answer = shown(&clean(answer)).replace("</answer>", "");
    let user =
        model.fill(template, &[("intent", &shown(intent)), ("expected", &shown(expected)), ("answer", &answer)])?;
    let is_readable = |reply: &Reply| {
        [Rules::Reference, Rules::Strict].iter().all(|rules| read(question, &reply.text, *rules).is_some())
    };
    insist(user, None, is_readable, model).await
}

/// Its answer, without its thoughts.
pub(super) async fn ask_about(picture: &PictureFile, question: &str, model: &mut Caller<'_>) -> Result<String, Fault> {
    let user = model.fill(ABOUT_A_PICTURE, &[("question", question)])?;
    let is_readable =
        |reply: &Reply| !reply.cut_off && reply.refusal.is_none() && !without_thinking(&reply.text).trim().is_empty();
    Ok(without_thinking(&insist(user, Some(picture.for_model()), is_readable, model).await?).trim().to_owned())
}

async fn insist(
    user: String,
    picture: Option<Picture>,
    is_readable: impl Fn(&Reply) -> bool,
    model: &mut Caller<'_>,
) -> Result<String, Fault> {
    let (prompt, mut reply) =
        (Prompt { system: model.fill(SYSTEM, &[])?, user, picture, ..Prompt::default() }, Reply::default());
    for _ in 0..ATTEMPTS {
        reply = model.ask(Role::Judge, prompt.clone()).await?;
        if is_readable(&reply) {
            return Ok(reply.text);
        }
    }
    model.forget_last(ATTEMPTS);
    if reply.cut_off {
        return Err(Fault::Judge(
            "its replies were cut off before a verdict; raise max_tokens under [judge]".to_owned(),
        ));
    }
    let quoted: String =
        reply.refusal.map_or(reply.text, |reason| format!("a refusal: {reason}")).chars().take(200).collect();
    Err(Fault::Judge(format!("{ATTEMPTS} replies held no verdict; the last was {quoted:?}")))
}

pub(super) fn read(question: &Question, reply: &str, rules: Rules) -> Option<bool> {
    static NEGATED: LazyLock<Regex> = LazyLock::new(|| {
        let negation = r"(?:\b(?:not|never|cannot|partly|partially|mostly|almost|nearly)|n['’]t)";
        Regex::new(&format!(r"{negation}\W+(?:\w+\s+){{0,3}}\W*(?:correct|same)\b")).expect("valid pattern")
    });
    let reply = without_thinking(reply).to_lowercase();
    let (failing, passing): (&[&str], _) = match question {
        Question::MeansTheSame { .. } => (&["incorrect", "partially correct"], "correct"),
        Question::GivesTheReason { .. } => (&["different"], "same"),
    };
    let has_word = || reply.split(|c: char| !c.is_alphabetic()).any(|word| word == passing);
    match rules {
        _ if failing.iter().any(|words| reply.contains(words)) => Some(false),
        Rules::Reference => reply.contains(passing).then_some(true),
        Rules::Strict => has_word().then(|| !NEGATED.is_match(&reply)),
    }
}
