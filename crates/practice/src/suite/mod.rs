//! Builds a site's tasks from its data, so that no expected value is typed in.

mod two_sites;

use std::fmt::Display;
use std::path::PathBuf;

use coact_task::{Answers, Eval, EvalKind, Id, PageCheck, Step, Target, Task, Tier, placeholder};
pub(super) use two_sites::{Entry, Fact, Question, TwoSites};

use super::Site;
use super::changes::{CHANGES_PATH, changes};
use super::common::Account;

/// Collects the tasks of one site.
pub(super) struct Suite<'a, S> {
    /// The generated state that every episode starts from.
    pub(super) site: &'a S,
    facts: Vec<String>,
    tasks: Vec<Task>,
    next_task: u64,
    next_template: u64,
}

impl<'a, S: Site> Suite<'a, S> {
    pub(super) fn of(site: &'a S) -> Vec<Task> {
        let mut suite = Self::numbered_from(site, S::FIRST_ID, S::FIRST_ID);
        S::add_tasks(&mut suite);
        suite.tasks
    }

    fn numbered_from(site: &'a S, next_task: u64, next_template: u64) -> Self {
        Self { site, facts: site.facts(), tasks: Vec::new(), next_task, next_template }
    }

    /// Adds one task for each case. `intent` holds `{{name}}` slots, which [`Draft::with`] fills.
    pub(super) fn template<T>(
        &mut self,
        tier: Tier,
        intent: &str,
        cases: impl IntoIterator<Item = T>,
        draft: impl Fn(Draft<S>, T) -> Draft<S>,
    ) {
        for (index, case) in cases.into_iter().enumerate() {
            let blank = Draft::new(self, tier, intent);
            let mut task = draft(blank, case).finish();
            // One near miss a template is enough to show that its check can fail.
            if index > 0 {
                task.near_miss.clear();
            }
            self.tasks.push(task);
            self.next_task += 1;
        }
        self.next_template += 1;
    }
}

/// A task being written. It starts signed in, on the home page.
pub(super) struct Draft<S> {
    task: Task,
    site: S,
    facts: Vec<String>,
    answer: String,
}

impl<S: Site> Draft<S> {
    fn new(suite: &Suite<'_, S>, tier: Tier, intent: &str) -> Self {
        let task = Task {
            task_id: Id::Number(suite.next_task),
            sites: vec![S::NAME.to_owned()],
            intent: intent.to_owned(),
            intent_template: Some(intent.to_owned()),
            intent_template_id: Some(Id::Number(suite.next_template)),
            start_url: placeholder(S::NAME),
            storage_state: S::ACCOUNT.map(|_| format!("./.auth/{}_state.json", S::NAME)),
            geolocation: None,
            viewport_size: None,
            benchmark: None,
            old_task_id: None,
            main_site: None,
            pictures: Vec::new(),
            setup_command: None,
            tier: Some(tier),
            writes: Some(false),
            practice: true,
            upload_files: Vec::new(),
            eval: Eval::default(),
            solution: Vec::new(),
            near_miss: Vec::new(),
            folder: PathBuf::new(),
            benchmark_folder: None,
        };
        Self { task, site: suite.site.clone(), facts: suite.facts.clone(), answer: String::new() }
    }

    pub(super) fn with(mut self, slot: &str, value: impl Display) -> Self {
        self.task.intent = self.task.intent.replace(&format!("{{{{{slot}}}}}"), &value.to_string());
        self
    }

    pub(super) fn starts_at(mut self, path: impl Display) -> Self {
        self.task.start_url = format!("{}{path}", placeholder(S::NAME));
        self
    }

    pub(super) fn signed_out(mut self) -> Self {
        self.task.storage_state = None;
        self
    }

    /// The steps that solve it. The closing `stop`, with the expected answer, is added.
    pub(super) fn solution(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.task.solution.extend(steps);
        self
    }

    /// Steps that run to their end, come close, and must score 0.
    pub(super) fn near_miss(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.task.near_miss.extend(steps);
        self
    }

    /// The answer must be this text and nothing else, so the intent must say what form it takes.
    pub(super) fn answer_is(mut self, expected: impl Display) -> Self {
        self.answer = expected.to_string();
        self.expect(EvalKind::StringMatch).reference_answers =
            Some(Answers { exact_match: Some(expected.to_string()), ..Answers::default() });
        self
    }

    /// The answer must contain each of these.
    pub(super) fn answer_includes(mut self, expected: impl IntoIterator<Item = impl Display>) -> Self {
        let must_include: Vec<String> = expected.into_iter().map(|item| item.to_string()).collect();
        self.answer = must_include.join(", ");
        self.expect(EvalKind::StringMatch).reference_answers = Some(Answers { must_include, ..Answers::default() });
        self
    }

    /// The task cannot be done, and the right answer says so. Doing something else in its place fails it.
    pub(super) fn impossible(self) -> Self {
        self.answer_is("N/A").lists_changes(S::NAME, String::new())
    }

    /// The episode must end on this path, with these query parameters among any others.
    pub(super) fn ends_at(mut self, path_and_query: impl Display) -> Self {
        let target = path_and_query.to_string();
        self.expect(EvalKind::UrlMatch).reference_url = Some(format!("{}{target}", placeholder(S::NAME)));
        // WebArena's URL rule alone would take `/orders/12` for `/orders/1`.
        let path = target.split(['?', '#']).next().unwrap_or_default();
        self.check("last".to_owned(), "document.location.pathname", path.to_owned())
    }

    /// The site must end as `change` leaves it: with this change and no other.
    pub(super) fn changes(mut self, change: impl FnOnce(&mut S)) -> Self {
        change(&mut self.site);
        self.task.writes = Some(true);
        let expected = changes(&self.facts, &self.site.facts());
        self.lists_changes(S::NAME, expected)
    }

    fn lists_changes(self, site: &str, expected: String) -> Self {
        let url = format!("{}{CHANGES_PATH}", placeholder(site));
        self.check(url, "document.querySelector('#changes').textContent", expected)
    }

    fn check(mut self, url: String, locator: &str, expected: String) -> Self {
        self.expect(EvalKind::ProgramHtml).program_html.get_or_insert_default().push(PageCheck {
            url,
            locator: locator.to_owned(),
            prep_actions: Vec::new(),
            required_contents: Answers { exact_match: Some(expected), ..Answers::default() },
        });
        self
    }

    fn expect(&mut self, kind: EvalKind) -> &mut Eval {
        if !self.task.eval.eval_types.contains(&kind) {
            self.task.eval.eval_types.push(kind);
        }
        &mut self.task.eval
    }

    fn finish(mut self) -> Task {
        self.task.solution.push(stop(self.answer));
        if !self.task.near_miss.is_empty() && !matches!(self.task.near_miss.last(), Some(Step::Stop { .. })) {
            self.task.near_miss.push(stop(""));
        }
        self.task
    }
}

fn target(role: &str, name: impl Display) -> Target {
    Target { role: role.to_owned(), name: name.to_string(), after: None, nth: None }
}

pub(super) fn click(role: &str, name: impl Display) -> Step {
    Step::Click(target(role, name))
}

pub(super) fn link(name: impl Display) -> Step {
    click("link", name)
}

pub(super) fn button(name: impl Display) -> Step {
    click("button", name)
}

/// Picks an option of the `<select>` with this label.
pub(super) fn choose(select: &str, option: impl Display) -> Step {
    click("option", option).after(select)
}

pub(super) fn hover(role: &str, name: impl Display) -> Step {
    Step::Hover(target(role, name))
}

/// Replaces a field's text.
pub(super) fn fill(role: &str, name: impl Display, text: impl Display) -> Step {
    Step::Type { target: target(role, name), text: text.to_string(), enter: false }
}

/// Replaces a field's text and presses Enter.
pub(super) fn submit(role: &str, name: impl Display, text: impl Display) -> Step {
    Step::Type { target: target(role, name), text: text.to_string(), enter: true }
}

pub(super) fn see(text: impl Display) -> Step {
    Step::See { text: text.to_string() }
}

pub(super) fn stop(answer: impl Display) -> Step {
    Step::Stop { answer: answer.to_string() }
}

/// Lets a solution be written as a chain of stretches.
pub(super) trait Then: IntoIterator<Item = Step> + Sized {
    fn then(self, more: impl IntoIterator<Item = Step>) -> Vec<Step> {
        self.into_iter().chain(more).collect()
    }
}

impl<T: IntoIterator<Item = Step>> Then for T {}

pub(super) fn sign_in(account: Account) -> [Step; 3] {
    [link("Sign in"), fill("textbox", "User name", account.username), submit("textbox", "Password", account.password)]
}
