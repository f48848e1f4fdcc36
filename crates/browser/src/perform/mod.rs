//! Carries out an action in the focused tab.

mod aim;
mod dialog;
mod fields;
mod keyboard;
mod navigation;
mod node;
mod password;
mod pointer;
mod scroll;
mod upload;

use std::time::Duration;

use coact_base::error::Fault;
use navigation::out_of_reach;
use node::refuse;
use pointer::Clicks;
use tokio::time::Instant;

use super::activity::{BRIEFLY, MAX_TABS};
use super::launch::Navigation;
use super::session::{Session, Setback};
use super::{Action, ActionSet, Button, Observation, Place, Point};

/// What an action takes of the timers that the agent has seen running, unless it names its time.
const ACTION_TIME: Duration = Duration::from_secs(1);

/// What came of an action.
#[derive(Debug, Default)]
pub struct Performed {
    /// Why it failed.
    pub problem: Option<String>,
    /// What else the agent should know, such as that a scroll moved nothing.
    pub remark: Option<String>,
    /// Where the pointer last landed, if the action moved it.
    pub point: Option<Point>,
    /// Whether a request, a navigation or a download began meanwhile.
    pub started_work: bool,
}

impl Session {
    /// Acts on the page that was `seen`, and lets it settle. The pages' clock runs until then.
    pub async fn perform(&self, action: &Action, seen: &Observation) -> Result<Performed, Fault> {
        let (starts, tabs, focused) = self.begin_action();
        self.start_clock();
        let complaint = match self.attempt_in_time(action, seen).await {
            Ok(()) | Err(Setback::Interrupted) => None,
            Err(Setback::Refused(reason)) => {
                if let Action::Type { id, text, .. } | Action::Fill { id, text } = action
                    && let Ok(node) = self.node(*id, seen).await
                {
                    self.mind_refused(&node.object, text).await?;
                }
                Some(reason)
            }
            Err(Setback::Fault(fault)) => return Err(fault),
        };
        self.activity.send_modify(|a| a.answers_due = a.answers_due.map(|_| Instant::now() + BRIEFLY));
        self.settle().await?;
        self.close_empty_pop_up(tabs, focused).await?;
        if self.resume_reloads() {
            self.settle().await?;
        }
        self.stop_clock();
        let (activity, mut hands) = (self.activity.borrow(), self.hands.get());
        let asks_for_file = activity.file_field.map(|_| match self.browser.config.action_set() {
            ActionSet::Full => "The page asks for a file. Give it one with upload, at the same place.",
            ActionSet::Webarena => "The page asks for a file, and none of your actions can give one.",
        });
        let saved = activity.downloads.in_words(activity.earlier_downloads);
        let saved = saved.map(|list| format!("The browser downloaded a file, and does not show it: {list}."));
        let remark = activity.message.clone().or(hands.remark.take()).or(saved).or(asks_for_file.map(str::to_owned));
        let hidden = |text: String| self.aliases().hide(&text);
        Ok(Performed {
            problem: complaint.or(activity.refused.as_deref().map(out_of_reach)).map(hidden),
            remark: remark.map(hidden),
            point: hands.landed.take().map(|point| point.map(|pixels| pixels.round() as i32)),
            started_work: activity.starts != starts,
        })
    }

    /// Forgets what came of the last one. Gives the count of work started, the number of tabs, and the focused one.
    fn begin_action(&self) -> (u64, usize, usize) {
        self.activity.send_modify(|activity| {
            (activity.refused, activity.file_field, activity.message) = (None, None, None);
            activity.reloads.begin_action();
            activity.earlier_downloads = activity.downloads.count();
            activity.answers_due = Some(Instant::now() + self.browser.config.timeout());
        });
        let activity = self.activity.borrow();
        (activity.starts, activity.tabs.len(), activity.focused)
    }

    /// Time is skipped after the input, which so meets the page that the agent saw.
    async fn attempt_in_time(&self, action: &Action, seen: &Observation) -> Result<(), Setback> {
        let attempt = self.attempt(action, seen).await;
        if attempt.is_err() || !matches!(action, Action::Wait { .. } | Action::HoldKey { .. }) {
            self.skip_time(ACTION_TIME);
        }
        attempt
    }

    async fn attempt(&self, action: &Action, seen: &Observation) -> Result<(), Setback> {
        self.browser.config.action_set().check(action).map_err(Setback::Refused)?;
        if self.activity.borrow().dialog.is_some() && !matches!(action, Action::SendMessage { .. }) {
            return self.attempt_in_dialog(action, seen).await;
        }
        let node = async |id: &u32| self.node(*id, seen).await;
        let real = |text: &str| self.aliases().reveal(text);
        let click = async |id: &u32, button, count| {
            self.click(Place::Element(*id), Clicks { button, count, modifiers: None }, seen).await
        };
        match action {
            Action::Click { id } => click(id, Button::Left, 1).await,
            Action::DoubleClick { id } => click(id, Button::Left, 2).await,
            Action::RightClick { id } => click(id, Button::Right, 1).await,
            Action::ClickAt { place, button, count, modifiers } => {
                self.click(*place, Clicks { button: *button, count: *count, modifiers: modifiers.as_deref() }, seen)
                    .await
            }
            Action::Hover { id } => self.move_to(Place::Element(*id), seen).await,
            Action::MoveTo { place } => self.move_to(*place, seen).await,
            Action::MouseDown { place, button } => self.set_button(*button, true, *place, seen).await,
            Action::MouseUp { place, button } => self.set_button(*button, false, *place, seen).await,
            Action::Drag { path, modifiers } => self.drag(path, modifiers.as_deref(), seen).await,

            Action::Type { id, text, enter } => self.type_into(&node(id).await?, &real(text), *enter).await,
            Action::Fill { id, text } => self.fill(&node(id).await?, &real(text)).await,
            Action::Clear { id } => self.fill(&node(id).await?, "").await,
            Action::Focus { id } => self.give_focus(&node(id).await?).await,
            Action::SelectOption { id, options } => self.select(&node(id).await?, options).await,
            Action::Upload { place, files } => self.upload(*place, files, seen).await,

            Action::Press { keys } => self.press(keys).await,
            Action::TypeText { text } => self.type_at_caret(&real(text)).await,
            Action::KeyDown { keys } => self.set_keys(keys, true).await,
            Action::KeyUp { keys } => self.set_keys(keys, false).await,
            Action::HoldKey { seconds, keys } => self.hold(keys, duration(*seconds)).await,

            Action::Scroll { direction } => self.scroll(*direction, None).await,
            Action::ScrollIn { id, direction } => self.scroll(*direction, Some(node(id).await?)).await,
            Action::ScrollBy { right, down, place, modifiers } => {
                self.turn_wheel([*right, *down], *place, modifiers.as_deref(), seen).await
            }

            Action::Goto { url } => self.goto(url.trim(), &seen.url).await,
            Action::GoBack => self.step_through_history(-1, Navigation::Back).await,
            Action::GoForward => self.step_through_history(1, Navigation::Forward).await,
            Action::NewTab if self.activity.borrow().tabs.len() >= MAX_TABS => {
                refuse(format!("{MAX_TABS} tabs are open, and no more can be. Close one first."))
            }
            Action::NewTab => Ok(self.open_tab().await?),
            Action::CloseTab => self.close_tab().await,
            Action::TabFocus { index } if *index < self.activity.borrow().tabs.len() => Ok(self.focus(*index).await?),
            Action::TabFocus { index } => refuse(format!("There is no tab {index}.")),

            Action::Wait { seconds } => {
                self.pass_time(duration(*seconds)).await;
                Ok(())
            }
            Action::Stop { .. } | Action::SendMessage { .. } => Ok(()),
        }
    }
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.min(Action::MAX_SECONDS)).unwrap_or_default()
}
