//! Does again, with an agent's actions, what was done on a site, and writes each as a step that `oracle` can play.

use std::num::NonZeroUsize;

use coact_browser::{Action, Button, Cue, Direction, Input, Mark, Observation, Place, Whereabouts};
use coact_env::site::ListedSite;
use coact_env::{Episode, StopReason};
use coact_task::{Step, Target, placeholder};

use super::Solution;
use crate::agent::matches;

/// The rest of a name is likelier to change.
const MAX_NAME_CHARS: usize = 60;
const MAX_TRIES: usize = 60;
const PATIENCE_SECONDS: f64 = 2.0;

pub(super) enum Move {
    /// With the role and name of each of its elements, and which of those in view it was.
    Action(Action, Vec<(String, usize)>),
    Cue(Cue),
}

pub(super) struct Scribe<'a> {
    episode: &'a mut Episode,
    steps: Vec<Step>,
}

/// What keeps it from going on.
type Tried<T = ()> = Result<T, String>;

impl Move {
    fn input(&mut self) -> Option<&mut Input> {
        if let Self::Cue(cue) = self { Some(&mut cue.input) } else { None }
    }
}

impl Scribe<'_> {
    pub(super) async fn write(episode: &mut Episode, moves: Vec<Move>, answer: &str) -> Solution {
        let (mut scribe, mut obstacle) = (Scribe { episode, steps: Vec::new() }, None);
        let mut moves = without_needless(moves).into_iter();
        while let Some(next) =
            moves.next().filter(|_| obstacle.is_none() && scribe.episode.stop_reason() != Some(StopReason::PageEnded))
        {
            let done = match next {
                Move::Action(action, targets) => scribe.repeat(action, targets).await,
                Move::Cue(cue) => scribe.follow(cue).await,
            };
            obstacle =
                done.err().map(|cause| format!("step {} could not be done again: {cause}", scribe.steps.len() + 1));
        }
        let (sites, mut steps) = (scribe.episode.sites(), scribe.steps);
        steps.extend((!answer.is_empty()).then(|| Step::Stop { answer: with_placeholders(answer, sites) }));
        Solution { steps, obstacle }
    }

    async fn repeat(&mut self, mut action: Action, targets: Vec<(String, usize)>) -> Tried {
        for (id, (element, occurrence)) in action.element_ids_mut().into_iter().zip(targets) {
            *id = self
                .page()?
                .ids_of(&element)
                .nth(occurrence.saturating_sub(1))
                .ok_or(format!("{element} is not in view"))?;
        }
        self.take(action).await
    }

    async fn follow(&mut self, Cue { tab, input }: Cue) -> Tried {
        match self.episode.session().tab_place() {
            (_, count) if tab >= count => self.take(Action::NewTab).await?,
            (focused, _) if tab != focused => self.take(Action::TabFocus { index: tab }).await?,
            _ => {}
        }
        let action = match input {
            Input::Upload { mark, files, .. } => Action::Upload { place: self.find(&mark, false).await?, files },
            Input::Click { mark, at_caret } => match self.find(&mark, at_caret).await? {
                Place::Element(id) => Action::Click { id },
                place => Action::ClickAt { place, button: Button::Left, count: 1, modifiers: None },
            },
            // Enter is a step of its own, as a person leaves the page the time to load its suggestions.
            Input::Type { mark, text } => match self.find(&mark, false).await? {
                Place::Element(id) => Action::Type { id, text, enter: false },
                Place::Point(_) => return Err(format!("an agent is not shown the {} '{}'", mark.tag, mark.name)),
            },
            Input::Insert { text } => Action::TypeText { text },
            Input::Press { keys } => Action::Press { keys },
            Input::Goto { url } if self.page()?.url == url => return Ok(()),
            Input::Goto { url } => Action::Goto { url },
            Input::Answer { accepts, text } => return self.answer_dialog(accepts, text).await,
        };
        self.take(action).await
    }

    async fn answer_dialog(&mut self, accepts: bool, text: String) -> Tried {
        // The harness itself answers the one that asks whether to leave a page.
        if !self.episode.session().has_dialog() {
            return Ok(());
        }
        let field = matches("textbox", "", self.page()?, 0).next();
        if let Some(id) = field {
            self.take(Action::Type { id, text, enter: false }).await?;
        }
        let named = |name| matches("button", name, self.page().ok()?, 0).next();
        let id = named("Cancel").filter(|_| !accepts).or(named("OK")).ok_or("the dialog has no button")?;
        self.take(Action::Click { id }).await
    }

    /// Scrolls, hovers and waits until the element is in view, as the person may have.
    async fn find(&mut self, mark: &Mark, wants_point: bool) -> Tried<Place> {
        // Each way is given up once it changes nothing.
        let mut spent = Vec::new();
        for _ in 0..MAX_TRIES {
            let Whereabouts { id, neighbour, is_hidden, lies, point } =
                self.episode.session().locate(mark, self.page()?).await;
            let (id, point) = (id.map(Place::Element), point.map(Place::Point));
            if let Some(place) = if wants_point { point.or(id) } else { id.or(point) } {
                return Ok(place);
            }
            let blindly = [Direction::Down, Direction::Up].map(|direction| Action::Scroll { direction });
            let ways = match (neighbour, lies) {
                (Some(id), Some(direction)) => vec![Action::Scroll { direction }, Action::ScrollIn { id, direction }],
                (Some(id), None) if is_hidden => vec![Action::Hover { id }, Action::Wait { seconds: PATIENCE_SECONDS }],
                _ => [Action::Wait { seconds: PATIENCE_SECONDS }].into_iter().chain(blindly).collect(),
            };
            let Some(way) = ways.into_iter().find(|way| !spent.contains(way)) else { break };
            let before = self.page()?.progress(&way);
            let has_helped =
                self.take(way.clone()).await.map(|()| self.page().is_ok_and(|page| page.progress(&way) != before));
            if has_helped == Ok(false) {
                self.steps.pop();
            }
            spent.extend((has_helped != Ok(true)).then_some(way));
        }
        Err(format!("{} has no <{}> '{}'", self.page()?.url, mark.tag, mark.name))
    }

    async fn take(&mut self, action: Action) -> Tried {
        let step = step_for(&action, self.page()?, self.episode.sites());
        self.episode.step(&action).await.map_err(|fault| fault.to_string())?;
        let problem = self.episode.feedback().and_then(|feedback| feedback.problem.clone());
        problem.map_or(Ok(()), Err).map(|()| self.steps.push(step))
    }

    fn page(&self) -> Tried<&Observation> {
        self.episode.observation().ok_or_else(|| "an agent would have been stopped for repeating itself".to_owned())
    }
}

pub(super) fn with_placeholders(text: &str, sites: &[ListedSite]) -> String {
    sites.iter().fold(text.to_owned(), |text, site| text.replace(&site.address, &placeholder(&site.name)))
}

/// `type` finds and clicks its field by itself, and replaces all that was typed there before. `upload` clicks too.
fn without_needless(moves: Vec<Move>) -> Vec<Move> {
    let mut kept = Vec::new();
    for mut next in moves {
        match next.input() {
            Some(Input::Type { mark: field, .. }) => {
                let is_needless = |earlier: &mut Move| match earlier.input() {
                    Some(Input::Click { mark, .. } | Input::Type { mark, .. }) => mark.is_of_same_element(field),
                    Some(Input::Press { keys }) => keys.ends_with("Tab"),
                    _ => false,
                };
                while kept.pop_if(is_needless).is_some() {}
            }
            Some(Input::Upload { mark: field, is_chosen: true, .. }) => {
                if let Some(Input::Click { mark, .. }) = kept.last_mut().and_then(Move::input) {
                    *field = mark.clone();
                    kept.pop();
                }
            }
            // It only opens the list.
            Some(Input::Click { mark, .. }) if mark.tag == "select" => continue,
            _ => {}
        }
        kept.push(next);
    }
    kept
}

fn step_for(action: &Action, page: &Observation, sites: &[ListedSite]) -> Step {
    let (written, target) = (|text: &str| with_placeholders(text, sites), |id: &u32| target(*id, page));
    match action {
        Action::Click { id } => Step::Click(target(id)),
        Action::Hover { id } => Step::Hover(target(id)),
        Action::Type { id, text, enter } => Step::Type { target: target(id), text: written(text), enter: *enter },
        Action::Press { keys } => Step::Press { keys: keys.clone() },
        Action::Scroll { direction: Direction::Up } => Step::ScrollUp,
        Action::Scroll { direction: Direction::Down } => Step::ScrollDown,
        Action::Goto { url } => Step::Goto { url: written(url) },
        Action::GoBack => Step::GoBack,
        Action::TabFocus { index } => Step::TabFocus { index: *index },
        Action::CloseTab => Step::CloseTab,
        _ => {
            let (mut blank, on) = (action.clone(), action.element_ids().iter().map(target).collect());
            blank.element_ids_mut().into_iter().for_each(|id| *id = u32::MAX);
            Step::Act { action: written(&blank.to_string().replace(&format!("[{}]", u32::MAX), "[?]")), on }
        }
    }
}

fn target(id: u32, page: &Observation) -> Target {
    let (role, name) = page.element(id).map_or(("", ""), |element| (&element.role, element.name_or_hint()));
    let name = name.char_indices().nth(MAX_NAME_CHARS).map_or(name.to_owned(), |(end, _)| format!("{}*", &name[..end]));
    let place = matches(role, &name, page, 0).position(|other| other == id).filter(|place| *place > 0);
    Target { role: role.to_owned(), nth: place.and_then(|place| NonZeroUsize::new(place + 1)), name, after: None }
}
