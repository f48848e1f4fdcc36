//! A task's `eval`, parsed into checks that can run.

use coact_base::error::{Error, Result};
use coact_base::process::CommandLine;
use coact_task::{Answers, Contents, Eval, EvalKind, Fuzzy, Id, PageCheck, Task};

use super::helpers::Helper;
use super::judge::{self, IMPOSSIBLE, Question};

/// All must pass. Expected texts and addresses still hold their placeholders.
#[derive(Debug, Clone)]
pub struct Checks {
    pub(super) task_id: Id,
    pub(super) intent: String,
    pub(super) site: String,
    pub(super) list: Vec<Check>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Check {
    AnswerIs(String),
    AnswerIncludes(Vec<String>),
    Judged(Question),
    Url(String),
    Page(Inspection),
    /// Left to WebArena-Verified's evaluator.
    Verified,
    Command(CommandLine),
    /// The benchmark gives its own verdict, with this file if it names one.
    Benchmark(Option<String>),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Inspection {
    pub(super) page: Page,
    pub(super) preparation: Vec<String>,
    pub(super) locator: Locator,
    pub(super) required: Contents,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Page {
    Current,
    At(String),
    /// The last downloaded file of this name, in which one `*` stands for any text.
    Download(String),
    Computed(Helper),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Locator {
    WholePage,
    Script(String),
    Computed(Helper),
}

impl Checks {
    pub fn of(task: &Task) -> Result<Self> {
        let list = checks(&task.eval).map_err(|cause| {
            Error::new(
                format!("task {} cannot be scored: {cause}", task.task_id),
                "correct its `eval` in the task file",
            )
        })?;
        let site = task.sites.first().cloned().unwrap_or_default();
        Ok(Self { task_id: task.task_id.clone(), intent: task.intent.clone(), site, list })
    }

    pub fn need_judge(&self) -> bool {
        self.most_judge_calls() > 0
    }

    pub fn most_judge_calls(&self) -> u64 {
        (self.list.iter().filter(|check| matches!(check, Check::Judged(_))).count() * judge::ATTEMPTS) as u64
    }

    /// Whether a capture loads another page, or acts on the last one.
    pub(crate) fn leave_page(&self) -> bool {
        self.list.iter().any(|check| {
            matches!(check, Check::Page(Inspection { page, preparation, .. })
                if matches!(page, Page::At(_) | Page::Computed(_)) || !preparation.is_empty())
        })
    }

    pub fn read_answer(&self) -> bool {
        self.list.iter().any(|check| matches!(check, Check::AnswerIs(_) | Check::AnswerIncludes(_) | Check::Judged(_)))
    }
}

/// An evaluator with nothing to check would pass every answer, so it is refused.
fn checks(eval: &Eval) -> Result<Vec<Check>, String> {
    if eval.command.is_some() && !eval.eval_types.contains(&EvalKind::Command) {
        return Err("it has a `command`, which `eval_types` leaves out".to_owned());
    }
    let mut all = Vec::new();
    for kind in &eval.eval_types {
        let (field, found): (_, Vec<Check>) = match kind {
            EvalKind::StringMatch => (
                "reference_answers",
                eval.reference_answers.iter().flat_map(|answers| on_answer(answers, eval)).collect(),
            ),
            EvalKind::UrlMatch => {
                let expected = eval.reference_url.iter().filter(|url| !url.trim().is_empty());
                ("reference_url", expected.cloned().map(Check::Url).collect())
            }
            EvalKind::ProgramHtml => {
                ("program_html", eval.program_html.iter().flatten().map(on_page).collect::<Result<_, _>>()?)
            }
            EvalKind::Verified => ("", vec![Check::Verified]),
            EvalKind::Command => ("command", eval.command.iter().cloned().map(Check::Command).collect()),
            EvalKind::Infinity => {
                ("verifier", eval.verifier.iter().map(|file| Check::Benchmark(Some(file.clone()))).collect())
            }
            EvalKind::Miniwob => ("", vec![Check::Benchmark(None)]),
        };
        if found.is_empty() {
            return Err(format!("`{field}` is missing or empty"));
        }
        all.extend(found);
    }
    if all.is_empty() { Err("`eval_types` is empty".to_owned()) } else { Ok(all) }
}

fn on_answer(answers: &Answers, eval: &Eval) -> Vec<Check> {
    let same = |expected: &String| Question::MeansTheSame { expected: expected.clone() };
    let questions = match &answers.fuzzy_match {
        Some(Fuzzy::One(text)) if text == IMPOSSIBLE => {
            vec![Question::GivesTheReason { reason: eval.string_note.clone().unwrap_or_default() }]
        }
        Some(Fuzzy::One(expected)) => vec![same(expected)],
        Some(Fuzzy::Each(items)) => items.iter().map(same).collect(),
        None => Vec::new(),
    };
    let includes = (!answers.must_include.is_empty()).then(|| Check::AnswerIncludes(answers.must_include.clone()));
    let exact = answers.exact_match.clone().map(Check::AnswerIs);
    exact.into_iter().chain(includes).chain(questions.into_iter().map(Check::Judged)).collect()
}

fn on_page(entry: &PageCheck) -> Result<Check, String> {
    let page = match entry.url.strip_prefix("func:") {
        Some(call) => Page::Computed(call.parse()?),
        None if entry.url == "last" => Page::Current,
        None => match entry.url.strip_prefix("download:") {
            Some(_) if !entry.locator.trim().is_empty() || !entry.prep_actions.is_empty() => {
                return Err("a `download:` in `program_html` takes no `locator` or `prep_actions`".to_owned());
            }
            Some(name) => Page::Download(name.trim().to_owned()),
            None => Page::At(entry.url.clone()),
        },
    };
    let locator = match entry.locator.strip_prefix("func:") {
        Some(call) => Locator::Computed(call.parse()?),
        None if entry.locator.trim().is_empty() => Locator::WholePage,
        None => Locator::Script(entry.locator.clone()),
    };
    if matches!(&entry.required_contents, Contents::MustInclude(items) if items.is_empty()) {
        return Err("a `must_include` in `program_html` is empty".to_owned());
    }
    let (preparation, required) = (entry.prep_actions.clone(), entry.required_contents.clone());
    Ok(Check::Page(Inspection { page, preparation, locator, required }))
}
