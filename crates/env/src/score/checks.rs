//! A task's `eval`, parsed into checks that can run.

use coact_base::error::{Error, Result};
use coact_base::process::CommandLine;
use coact_task::{Answers, Eval, EvalKind, Fuzzy, Id, PageCheck, Task, UrlRule};

use super::dialect::Dialect;
use super::gallery::Gallery;
use super::helpers::Helper;
use super::judge::{self, IMPOSSIBLE, Question};
use super::page::Page;
use super::requirement::Requirement;

/// For estimates: a page of the forum lists so many posts.
const USUAL_PICTURES: usize = 25;

/// All must pass. Expected texts and addresses still hold their placeholders.
#[derive(Debug, Clone)]
pub struct Checks {
    pub(super) task_id: Id,
    pub(super) intent: String,
    pub(super) site: String,
    pub(super) dialect: Dialect,
    pub(super) reference_fault: Option<String>,
    pub(super) list: Vec<Check>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Check {
    Answer(Requirement),
    Judged(Question),
    Url(String, Option<UrlRule>),
    Page(Inspection),
    /// About the text that the last [`Check::Page`] before it has read.
    JudgedPage(Question),
    Pictures(Gallery),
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
    pub(super) required: Vec<Requirement>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Locator {
    WholePage,
    Script(String),
    /// A script whose value may be a number.
    Lambda(String),
    Computed(Helper),
}

impl Checks {
    pub fn of(task: &Task) -> Result<Self> {
        let dialect = Dialect(task.benchmark);
        let list = checks(&task.eval, dialect).map_err(|cause| {
            Error::new(
                format!("task {} cannot be scored: {cause}", task.task_id),
                "correct its `eval` in the task file",
            )
        })?;
        let site = task.sites.first().cloned().unwrap_or_default();
        let reference_fault = task.eval.reference_fault.clone();
        Ok(Self { task_id: task.task_id.clone(), intent: task.intent.clone(), site, dialect, reference_fault, list })
    }

    pub fn need_judge(&self) -> bool {
        self.most_judge_calls() > 0
    }

    /// Whether the judge is shown pictures.
    pub fn need_sight(&self) -> bool {
        self.list.iter().any(|check| matches!(check, Check::Pictures(gallery) if !gallery.questions.is_empty()))
    }

    pub fn most_judge_calls(&self) -> u64 {
        let calls = |check: &Check| match check {
            Check::Judged(_) | Check::JudgedPage(_) => judge::ATTEMPTS,
            Check::Pictures(gallery) => gallery.questions.len() * USUAL_PICTURES,
            _ => 0,
        };
        self.list.iter().map(calls).sum::<usize>() as u64
    }

    /// Whether a capture loads another page, or acts on the last one.
    pub(crate) fn leave_page(&self) -> bool {
        self.list.iter().any(|check| {
            matches!(check.page(), Some(Page::At(_) | Page::Computed(_)))
                || matches!(check, Check::Page(inspection) if !inspection.preparation.is_empty())
        })
    }

    pub fn read_answer(&self) -> bool {
        self.list.iter().any(|check| matches!(check, Check::Answer(_) | Check::Judged(_)))
    }
}

impl Check {
    /// The one that it reads.
    pub(super) fn page(&self) -> Option<&Page> {
        match self {
            Self::Page(Inspection { page, .. }) | Self::Pictures(Gallery { page, .. }) => Some(page),
            _ => None,
        }
    }
}

/// An evaluator with nothing to check would pass every answer, so it is refused.
fn checks(eval: &Eval, dialect: Dialect) -> Result<Vec<Check>, String> {
    if eval.command.is_some() && !eval.eval_types.contains(&EvalKind::Command) {
        return Err("it has a `command`, which `eval_types` leaves out".to_owned());
    }
    let mut all = Vec::new();
    for kind in &eval.eval_types {
        let (field, found): (_, Vec<Check>) = match kind {
            EvalKind::StringMatch => {
                ("reference_answers", on_answer(&eval.reference_answers.clone().unwrap_or_default(), eval, dialect)?)
            }
            EvalKind::UrlMatch => {
                let expected = eval.reference_url.iter().filter(|url| !url.trim().is_empty());
                ("reference_url", expected.map(|url| Check::Url(url.clone(), eval.url_rule)).collect())
            }
            EvalKind::ProgramHtml => {
                let each = eval.program_html.iter().flatten().map(|entry| on_page(entry, dialect));
                ("program_html", each.collect::<Result<Vec<_>, _>>()?.concat())
            }
            EvalKind::PageImageQuery => ("page_image_query", on_pictures(eval, dialect)?),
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

fn on_answer(answers: &Answers, eval: &Eval, dialect: Dialect) -> Result<Vec<Check>, String> {
    let questions = match &answers.fuzzy_match {
        Some(Fuzzy::One(text)) if text == IMPOSSIBLE => {
            vec![Question::GivesTheReason { reason: eval.string_note.clone().unwrap_or_default() }]
        }
        _ => questions(answers, dialect),
    };
    let required = Requirement::all_in(answers)?.into_iter().map(Check::Answer);
    Ok(required.chain(questions.into_iter().map(Check::Judged)).collect())
}

fn questions(answers: &Answers, dialect: Dialect) -> Vec<Question> {
    let texts = answers.fuzzy_match.iter().flat_map(|written| dialect.judged(written));
    texts.map(|expected| Question::MeansTheSame { expected }).collect()
}

fn on_page(entry: &PageCheck, dialect: Dialect) -> Result<Vec<Check>, String> {
    let page: Page = entry.url.parse()?;
    if matches!(page, Page::Download(_)) && (!entry.locator.trim().is_empty() || !entry.prep_actions.is_empty()) {
        return Err("a `download:` in `program_html` takes no `locator` or `prep_actions`".to_owned());
    }
    let locator = match entry.locator.split_once(':') {
        Some(("func", call)) => Locator::Computed(call.parse()?),
        Some(("lambda", script)) => Locator::Lambda(script.to_owned()),
        _ if entry.locator.trim().is_empty() => Locator::WholePage,
        _ => Locator::Script(entry.locator.clone()),
    };
    let (required, questions) =
        (Requirement::all_in(&entry.required_contents)?, questions(&entry.required_contents, dialect));
    if required.is_empty() && questions.is_empty() {
        return Err("a `required_contents` in `program_html` is empty".to_owned());
    }
    let inspection = Check::Page(Inspection { page, preparation: entry.prep_actions.clone(), locator, required });
    Ok([inspection].into_iter().chain(questions.into_iter().map(Check::JudgedPage)).collect())
}

fn on_pictures(eval: &Eval, dialect: Dialect) -> Result<Vec<Check>, String> {
    let each = eval.page_image_query.iter().flatten().map(|check| Gallery::new(check, check.url.parse()?));
    let mut galleries = each.collect::<Result<Vec<_>, _>>()?;
    galleries.iter_mut().rev().skip(1).for_each(|gallery| gallery.is_forgotten = dialect.is_visuals());
    Ok(galleries.into_iter().map(Check::Pictures).collect())
}
