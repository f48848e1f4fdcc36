//! An attempt's trace as it grows, with the pictures of its pages.

use std::collections::HashMap;
use std::sync::Arc;

use coact_base::error::Fault;
use coact_base::files::sha256;
use coact_base::secrets::Secrets;
use coact_browser::Observation;
use coact_env::Episode;
use coact_model::Exchange;

use crate::agent::{Asked, Decision, Event};
use crate::runner::setup::Run;
use crate::store::{EpisodeId, LastPage, Trace, Turn};

pub(super) struct Journal<'a> {
    run: &'a Run,
    id: &'a EpisodeId,
    pub(super) trace: Trace,
    /// Those that the episode had spent when the last turn ended.
    steps: u32,
    /// The file that shows the current page.
    screenshot: Option<String>,
    /// The file of each picture so far, by its hash.
    pictures: HashMap<String, String>,
    /// The run's, and the passwords that this attempt has typed.
    pub(super) secrets: Arc<Secrets>,
}

impl<'a> Journal<'a> {
    pub(super) fn new(run: &'a Run, id: &'a EpisodeId) -> Self {
        let secrets = Arc::clone(&run.plan.env.secrets);
        Self { run, id, trace: Trace::default(), steps: 0, screenshot: None, pictures: HashMap::new(), secrets }
    }

    /// What the episode has begun with.
    pub(super) fn keep_task(&mut self, episode: &Episode) -> Result<(), Fault> {
        episode.objective().clone_into(&mut self.trace.objective);
        self.trace.window = episode.observation().and_then(|page| page.window);
        episode.pictures().iter().enumerate().try_for_each(|(place, picture)| {
            let name = self.trace.pictures.push_mut(picture.file_name(place));
            self.run.folder.keep_screenshot(self.id, name, &picture.bytes).map_err(Fault::Storage)
        })
    }

    /// A reply is stored before its text is typed, and so before it is known to hold a password.
    pub(super) fn mind_passwords(&mut self, episode: &Episode) -> Result<(), Fault> {
        let typed = episode.typed_passwords();
        if !typed.is_empty() {
            self.secrets = Arc::new(self.run.plan.env.secrets.with_typed(&typed));
            self.trace.exchanges().try_for_each(|exchange| self.run.replies.hide_in(&exchange.key, &self.secrets))?;
        }
        Ok(())
    }

    pub(super) fn begin_turn(
        &mut self,
        page: &Observation,
        decision: &Asked<Decision>,
        exchanges: Vec<Exchange>,
        events: Vec<Event>,
    ) {
        let turn = self.trace.turns.push_mut(Turn::new(&page.url, self.screenshot.clone(), exchanges, events));
        turn.observation.clone_from(&page.text);
        turn.refused = matches!(decision, Ok(Decision::Refused(..)));
        if let Ok(Decision::Act(action) | Decision::Refused(action, _)) = decision {
            turn.note_action(action, page);
        }
    }

    /// With what came of it, if it has spent a step.
    pub(super) fn end_turn(&mut self, episode: &Episode) -> Result<(), Fault> {
        let has_stepped = std::mem::replace(&mut self.steps, episode.steps()) < episode.steps();
        if let Some((turn, feedback)) = self.trace.turns.last_mut().zip(episode.feedback()).filter(|_| has_stepped) {
            (turn.problem, turn.point) = (feedback.problem.clone(), feedback.point);
        }
        self.mind_passwords(episode)?;
        self.publish_last_turn()
    }

    /// A turn of a program that drives the browser, on the page of the last picture.
    pub(super) fn note(&mut self, url: &str, mut event: Event, exchanges: Vec<Exchange>) -> Result<(), Fault> {
        let (point, cue) =
            if let Event::Deed(deed) = &mut event { (deed.point, deed.cue.take()) } else { (None, None) };
        let turn = self.trace.turns.push_mut(Turn::new(url, self.screenshot.clone(), exchanges, vec![event]));
        (turn.point, turn.cue) = (point, cue);
        self.publish_last_turn()
    }

    /// For calls that were still under way when it ended.
    pub(super) fn add_to_last_turn(&mut self, exchanges: Vec<Exchange>) {
        if let Some(last) = self.trace.turns.last_mut() {
            last.exchanges.extend(exchanges);
        }
    }

    fn publish_last_turn(&self) -> Result<(), Fault> {
        let (Some(turn), secrets) = (self.trace.turns.last(), &self.secrets) else { return Ok(()) };
        let action = turn.action.as_ref().map(|action| secrets.hide(&action.to_string()));
        let problem = turn.problem.as_ref().map(|problem| secrets.hide(problem));
        tracing::debug!(model_calls = turn.exchanges.len(), action, problem, "turn");
        self.run.folder.append_turn(self.id, turn, secrets).map_err(Fault::Storage)
    }

    /// The picture that the agent is shown, or else one for the report if that is asked for.
    pub(super) async fn photograph(&mut self, episode: &Episode) -> Result<(), Fault> {
        let png = match episode.observation().map(|page| page.picture.clone()) {
            Some(Some(shown)) => shown,
            _ if !self.run.plan.config.run.screenshots => Arc::default(),
            Some(None) => Arc::new(episode.screenshot().await?),
            // The episode is over, and can be scored without it.
            None => Arc::new(episode.screenshot().await.unwrap_or_default()),
        };
        self.keep_picture(&png)
    }

    pub(super) fn keep_picture(&mut self, png: &[u8]) -> Result<(), Fault> {
        self.screenshot = None;
        if png.is_empty() {
            return Ok(());
        }
        let (hash, next) = (sha256(png), format!("{}.png", self.pictures.len() + 1));
        if !self.pictures.contains_key(&hash) {
            self.run.folder.keep_screenshot(self.id, &next, png).map_err(Fault::Storage)?;
        }
        self.screenshot = Some(self.pictures.entry(hash).or_insert(next).clone());
        Ok(())
    }

    pub(super) fn keep_last_page(&mut self, read: Result<Observation, String>) -> Result<(), Fault> {
        let (problem, page) = (read.as_ref().err().cloned(), read.unwrap_or_default());
        if let Some(png) = page.picture.filter(|_| self.screenshot.is_none()) {
            self.keep_picture(&png)?;
        }
        let screenshot = self.screenshot.take();
        self.trace.last_page = Some(LastPage { url: page.url, observation: page.text, screenshot, problem });
        Ok(())
    }
}
