//! One client's episodes, one after the other, as OpenEnv's messages.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::agent::Move;
use crate::runner::{Desk, Play, Progress, Refusal, Wish};

const NOT_READY: &str = "The environment is not ready. The next action is not carried out, and only waits for it.";

/// A reset or a step whose future is dropped goes on, and the next step waits for it in place of acting.
pub(super) struct Session {
    desk: Arc<Desk>,
    play: Option<Play>,
    /// The episode has yet to say what came of its start, or of the last action.
    is_busy: bool,
    /// Of a reset that has not been answered, and whether its episode has begun.
    wish: Option<(Wish, bool)>,
    /// These three are of the latest episode, also once it has ended.
    pub(super) episode_id: Option<String>,
    steps: u32,
    page: Value,
}

impl Session {
    pub(super) fn new(desk: &Arc<Desk>) -> Self {
        let desk = Arc::clone(desk);
        Self { desk, play: None, is_busy: false, wish: None, episode_id: None, steps: 0, page: json!({}) }
    }

    /// An episode that is under way is stopped with no answer, and scored.
    pub(super) async fn reset(&mut self, wish: Wish) -> Result<Value, Refusal> {
        if self.wish.as_ref().is_none_or(|(unanswered, _)| *unanswered != wish) {
            self.wish = Some((wish, false));
        }
        self.catch_up().await
    }

    pub(super) async fn step(&mut self, action: Move) -> Result<Value, Refusal> {
        if !self.is_busy {
            self.act(action)?;
            self.steps += 1;
        }
        self.catch_up().await
    }

    fn act(&mut self, action: Move) -> Result<(), Refusal> {
        self.play.as_ref().ok_or(Refusal::NoEpisode)?.act(action);
        self.is_busy = true;
        Ok(())
    }

    async fn catch_up(&mut self) -> Result<Value, Refusal> {
        if let Some((wish, false)) = self.wish.clone() {
            while self.play.is_some() {
                if !self.is_busy {
                    self.act(Move::stop())?;
                }
                _ = self.progress().await;
            }
            self.wish = None;
            self.play = Some(self.desk.begin(&wish)?);
            self.episode_id = Some(wish.episode_id.clone().unwrap_or_else(|| uuid::Uuid::new_v4().to_string()));
            (self.wish, self.is_busy, self.steps) = (Some((wish, true)), true, 0);
        }
        let reply = self.progress().await;
        self.wish = None;
        reply
    }

    async fn progress(&mut self) -> Result<Value, Refusal> {
        let progress = self.play.as_mut().ok_or(Refusal::NoEpisode)?.next().await;
        self.is_busy = false;
        let play = self.play.take().ok_or(Refusal::NoEpisode)?;
        Ok(self.tell(play, progress?))
    }

    /// Stands in for a reply that is not ready.
    pub(super) fn placeholder(&self) -> Value {
        let metadata = json!({ "pending": true });
        let objective = self.page["objective"].as_str().filter(|_| self.wish.is_none()).unwrap_or_default();
        let page = json!({
            "objective": objective,
            "url": "",
            "observation": NOT_READY,
            "elements": [],
            "actions": self.desk.run.plan.config.browser.action_set(),
            "previous": null,
            "previous_failed": false,
            "screenshot": null,
            "metadata": metadata,
        });
        json!({ "observation": page, "reward": null, "done": false, "metadata": metadata })
    }

    pub(super) fn state(&self) -> Value {
        json!({
            "episode_id": self.episode_id,
            "step_count": self.steps,
            "episodes_left": self.desk.episodes_left(),
            "has_screenshots": self.desk.run.plan.config.browser.view().has_picture(),
            "window": coact_env::largest_window(&self.desk.run.plan.tasks),
        })
    }

    pub(super) fn is_playing(&self) -> bool {
        self.play.as_ref().is_some_and(|play| !play.is_over())
    }

    /// A `stop`, or an action after which the page ends the episode, repeats the page that it was taken on.
    fn tell(&mut self, play: Play, progress: Progress) -> Value {
        let (task_id, trial) = (play.id.task_id.clone(), play.id.trial);
        let (page, reward, mut metadata) = match progress {
            Progress::Page(page) => {
                self.play = Some(play);
                (Some(page), (self.steps > 0).then_some(0.0), json!({}))
            }
            Progress::Ended(score, last) => (last, score.reward, json!(score)),
        };
        if let Some(page) = page {
            self.page = json!(page);
            self.page.as_object_mut().and_then(|fields| fields.shift_remove("protocol"));
        }
        metadata["episode_id"] = json!(self.episode_id);
        metadata["task_id"] = json!(task_id);
        metadata["trial"] = json!(trial);
        // OpenEnv's typed clients look for it there.
        self.page["metadata"] = metadata.clone();
        json!({ "observation": self.page, "reward": reward, "done": self.play.is_none(), "metadata": metadata })
    }
}

/// Nothing stands for an object with no keys.
pub(super) fn read<T: DeserializeOwned>(data: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(if data.is_null() { json!({}) } else { data })
        .map_err(|e| Refusal::Invalid(format!("the message is not valid: {e}")))
}

/// `code` is one of OpenEnv's, and `kind` tells apart what that does not.
pub(super) fn describe(refusal: &Refusal) -> Value {
    let code = match refusal {
        Refusal::Invalid(_) => "VALIDATION_ERROR",
        Refusal::Busy(_) | Refusal::SiteHeld(_) => "CAPACITY_REACHED",
        Refusal::NoEpisode | Refusal::NoneLeft | Refusal::TimedOut(_) => "SESSION_ERROR",
        Refusal::Fault(_) => "EXECUTION_ERROR",
    };
    json!({ "message": refusal.to_string(), "code": code, "kind": <&str>::from(refusal) })
}
