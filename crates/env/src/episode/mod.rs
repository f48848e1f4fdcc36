//! One episode. It owns its sites, its browser context, the step budget and the stop rules, and scores itself.

mod finish;
mod given;
mod handover;
mod setup;

use std::sync::Arc;
use std::time::Instant;

use coact_base::error::Fault;
use coact_browser::{Action, Browser, Observation, Performed, Point, Session};
use coact_task::{Task, expand};
pub use finish::{Finished, Verdicts};
pub use given::largest_window;

use crate::benchmark::{self, Benchmark, Context, Flow};
use crate::budget::Spending;
use crate::ending::StopReason;
use crate::env::Env;
use crate::lease::{Booking, Lease};
use crate::picture::PictureFile;
use crate::site::ListedSite;

/// It borrows nothing, so it can be kept between requests or sent to another thread.
pub struct Episode {
    // Before the lease, so that it is dropped first.
    session: Session,
    lease: Lease,
    env: Arc<Env>,
    browser: Arc<Browser>,
    /// One that is handed over to a program. The other has then only logged in.
    own_browser: Option<Arc<Browser>>,
    task: Arc<Task>,
    benchmark: &'static Benchmark,
    trial: u32,
    objective: String,
    pictures: Vec<PictureFile>,
    page: Observation,
    feedback: Option<Feedback>,
    last_message: String,
    spending: Spending,
    /// Of a program that has the browser.
    inputs: u32,
    has_page_ended: bool,
    started: Instant,
}

/// What came of the last step.
#[derive(Debug, Clone)]
pub struct Feedback {
    /// For the agent: the action with its element and any problem, or what was wrong with its reply.
    pub text: String,
    /// Why the action failed, or the reply could not be read.
    pub problem: Option<String>,
    /// Where the action's pointer landed, on the page that it was taken on.
    pub point: Option<Point>,
}

/// Who acts in an episode.
#[derive(Clone, Copy, PartialEq)]
pub enum Driver {
    /// Code of `coact`, through [`Episode::step`].
    Harness,
    /// An outside program, through the same steps. It can also change a site over a connection of its own.
    Program,
    /// An outside program, on a browser that is handed over to it.
    Browser,
    /// A person, in a window.
    Person,
}

impl Env {
    /// Begins an episode: waits for its sites, makes them clean, logs in and loads the first page. `trial` is from 1.
    pub async fn reset(
        self: &Arc<Self>,
        task: &Arc<Task>,
        trial: u32,
        booking: &Booking,
        driver: Driver,
    ) -> Result<Episode, Fault> {
        let (browser, tab) = self.take_browser().await?;
        let begun = Episode::begin(self, task, trial, booking, &browser, tab, driver).await;
        if let Err(fault) = &begun {
            self.return_browser(browser, None, Some(fault)).await;
        }
        begun
    }
}

impl Episode {
    async fn begin(
        env: &Arc<Env>,
        task: &Arc<Task>,
        trial: u32,
        booking: &Booking,
        browser: &Arc<Browser>,
        left_tab: Option<Session>,
        driver: Driver,
    ) -> Result<Self, Fault> {
        let mut lease = Lease::take(&env.sites, task, booking, browser).await?;
        lease.setting.cookies.iter().for_each(|cookie| env.secrets.add_cookie(&cookie.name, &cookie.value));
        let tokens = lease.setting.storage.values().flat_map(|storage| storage.tokens());
        tokens.for_each(|(name, token)| env.secrets.add_cookie(&name, token));
        setup::prepare(env, task, &mut lease).await?;
        tracing::debug!(sites = ?lease.addresses, "has its sites");
        let started = Instant::now();
        let (benchmark, mut setting) = (benchmark::of(task), lease.setting.clone());
        setting.files = task.files_to_upload()?;
        let pictures = given::add(task, env.settings.browser.action_set(), &mut setting).await?;
        (setting.has_own_clock, setting.is_for_person) = (driver != Driver::Person, driver == Driver::Person);
        benchmark.conduct.adjust(task, &mut setting);
        let pages: Vec<String> = task.start_urls().map(|url| expand(url, &lease.addresses)).collect();
        let own_browser = match driver {
            Driver::Browser | Driver::Person => Some(Arc::new(
                Browser::launch_to_hand_over(&env.settings.browser, &setting).await.map_err(Fault::browser)?,
            )),
            _ => None,
        };
        let left_tab =
            left_tab.filter(|tab| benchmark.keeps_no_state() && own_browser.is_none() && tab.can_begin_again(&setting));
        let opened = match (left_tab, &pages[..]) {
            (Some(tab), [page]) if tab.begin_again(page).await.is_ok() => Ok(tab),
            _ => Session::open(Arc::clone(own_browser.as_ref().unwrap_or(browser)), setting, &pages).await,
        };
        let opened = opened.and_then(|session| lease.check_start_pages(&pages, session.statuses()).map(|()| session));
        let mut episode = Self {
            session: lease.check_servers().await.and(opened)?,
            lease,
            env: Arc::clone(env),
            browser: Arc::clone(browser),
            own_browser,
            task: Arc::clone(task),
            benchmark,
            trial,
            objective: String::new(),
            pictures,
            page: Observation::default(),
            feedback: None,
            last_message: String::new(),
            spending: Spending::default(),
            inputs: 0,
            has_page_ended: false,
            started,
        };
        let goal = benchmark.conduct.begin(&episode.context()).await? + &given::remark(&episode.pictures);
        episode.objective = episode.session.aliases().hide(&expand(&goal, &episode.lease.addresses));
        episode.set_thinking(driver != Driver::Browser);
        episode.page = episode.session.observe().await?;
        episode.session.forget_start_pages();
        if driver != Driver::Harness && task.writes() {
            episode.lease.note_change();
        }
        Ok(episode)
    }

    pub fn objective(&self) -> &str {
        &self.objective
    }

    /// Those that are part of the objective.
    pub fn pictures(&self) -> &[PictureFile] {
        &self.pictures
    }

    /// Every site that it can reach: its task's by name, and then its benchmark's homepage where there is one.
    pub fn sites(&self) -> &[ListedSite] {
        &self.lease.listed
    }

    /// The page to act on. Nothing once a stop rule or the page has ended the episode.
    pub fn observation(&self) -> Option<&Observation> {
        self.stop_reason().is_none().then_some(&self.page)
    }

    /// The page on which a stop rule has ended it. One that has ended the episode itself is shown to no agent.
    pub fn page_at_limit(&self) -> Option<&Observation> {
        (self.stop_reason().is_some() && !self.has_page_ended).then_some(&self.page)
    }

    pub fn stop_reason(&self) -> Option<StopReason> {
        self.has_page_ended.then_some(StopReason::PageEnded).or(self.spending.limit_reached(self.env.settings.limits))
    }

    pub fn feedback(&self) -> Option<&Feedback> {
        self.feedback.as_ref()
    }

    pub fn steps(&self) -> u32 {
        self.spending.steps
    }

    /// What went into password fields. Those that the objective gives away, or that open a site of our own, are no secrets.
    pub fn typed_passwords(&self) -> Vec<String> {
        let mut typed = self.session.typed_passwords();
        typed.retain(|text| self.benchmark.host().is_none() && !self.objective.contains(text));
        typed
    }

    pub fn browser_version(&self) -> &str {
        &self.browser.version
    }

    /// The viewport as a PNG file. Empty while a dialog is open.
    pub async fn screenshot(&self) -> Result<Vec<u8>, Fault> {
        Ok(self.session.screenshot().await?.unwrap_or_default())
    }

    /// Spends a step on an action, unless the episode has ended. A mistake becomes feedback; only a fault is an `Err`.
    pub async fn step(&mut self, action: &Action) -> Result<(), Fault> {
        if self.stop_reason().is_some() {
            return Ok(());
        }
        self.spending.note_action(action, &self.page);
        // A link can change a site too, so a writer counts once it has done anything.
        if self.task.writes() {
            self.lease.note_change();
        }
        let performed = self.session.perform(action, &self.page).await;
        // At once, as readers on the same site may end before this episode does.
        self.note_submissions();
        let performed = performed?;
        let is_unexplained = performed.problem.is_none() && performed.remark.is_none() && !performed.started_work;
        self.tell(action, performed);
        if let Action::SendMessage { text } = action {
            self.last_message.clone_from(text);
        }
        self.has_page_ended = self.benchmark.conduct.after_action(&self.context()).await? == Flow::Ended;
        if !self.has_page_ended {
            let before = std::mem::replace(&mut self.page, self.session.observe().await?);
            if let Some(feedback) = &mut self.feedback
                && is_unexplained
                && self.page.has_ignored(action, &before)
            {
                feedback.text += ". Nothing on the page changed.";
            }
        }
        Ok(())
    }

    /// Spends a step on an action that the agent's own rules forbid.
    pub fn refuse(&mut self, action: &Action, reason: String) {
        self.spending.note_action(action, &self.page);
        self.tell(action, Performed { problem: Some(reason), ..Performed::default() });
    }

    /// Spends a step on a reply that could not be read.
    pub fn reject(&mut self, problem: String) {
        self.spending.note_unparsable();
        let text = format!("None, as your reply could not be read. {problem}");
        self.feedback = Some(Feedback { text, problem: Some(problem), point: None });
    }

    /// Spends nothing: the agent gave a readable reply that was no action, such as a plan.
    pub fn pass(&mut self) {
        self.spending.note_thought();
        self.feedback.iter_mut().for_each(|feedback| feedback.problem = None);
    }

    fn note_submissions(&mut self) {
        if !self.session.submissions().is_empty() {
            self.lease.note_change();
        }
    }

    fn tell(&mut self, action: &Action, performed: Performed) {
        let Performed { problem, remark, point, .. } = performed;
        let remark = remark.map(|remark| format!(". {remark}"));
        let outcome = problem.as_ref().map(|problem| format!(" failed. {problem}")).or(remark).unwrap_or_default();
        self.feedback = Some(Feedback { text: self.page.describe(action) + &outcome, problem, point });
    }

    fn context(&self) -> Context<'_> {
        Context {
            task: &self.task,
            trial: self.trial,
            session: &self.session,
            addresses: &self.lease.addresses,
            sites: &self.lease.listed,
            http: &self.env.sites.http,
            passwords: &self.env.passwords,
            prompts: &self.env.settings.prompts,
            secrets: &self.env.secrets,
            check_timeout: self.env.settings.check_timeout,
        }
    }
}
