//! Scrolls by script, which has ended when it returns. A real wheel moves the page at some later frame.

use serde::Deserialize;
use serde_json::{Value, json};

use super::node::Node;
use crate::devtools::input::{MouseChange, MouseEvent};
use crate::quoted::Quoted;
use crate::session::{Session, Setback};
use crate::{Direction, Observation, Place};

const SCROLL: &str = include_str!("../scripts/scroll.js");

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    /// With the pane's name, which is empty for the page itself.
    Moved(String),
    /// The page has had a wheel, which it may yet answer. With its count of reactions before that.
    Still(u64),
    /// Nor has it answered.
    End,
    /// The page has used the wheel in a way of its own.
    #[default]
    Taken,
    /// Another origin's frame is at the point.
    Foreign,
}

impl Session {
    /// By the size of the pane that holds the node, or of the one that a wheel would move.
    pub(super) async fn scroll(&self, direction: Direction, node: Option<Node>) -> Result<(), Setback> {
        let by = match direction {
            Direction::Up => [0, -1],
            Direction::Down => [0, 1],
            Direction::Left => [-1, 0],
            Direction::Right => [1, 0],
        };
        let order = json!({ "by": by, "point": self.hands.get().pointer });
        self.move_pane(order, node).await.map(drop)
    }

    pub(super) async fn turn_wheel(
        &self,
        by: [i32; 2],
        place: Option<Place>,
        held: Option<&str>,
        seen: &Observation,
    ) -> Result<(), Setback> {
        if let Some(place) = place {
            self.move_to(place, seen).await?;
        }
        let [x, y] = self.hands.get().pointer.unwrap_or(self.setting.window_size().map(|side| side / 2.0));
        let modifiers = self.modifiers_with(held)?;
        let order = json!({ "by": by, "inPixels": true, "point": [x, y], "modifiers": modifiers });
        if matches!(self.move_pane(order, None).await?, Outcome::Foreign) {
            let ([delta_x, delta_y], r#type) = (by.map(Some), MouseChange::MouseWheel);
            self.page(MouseEvent { r#type, x, y, delta_x, delta_y, modifiers, ..MouseEvent::default() }).await?;
        }
        Ok(())
    }

    /// Tells the agent what came of it.
    async fn move_pane(&self, mut order: Value, node: Option<Node>) -> Result<Outcome, Setback> {
        let mut outcome = self.try_to_scroll(&order, node.as_ref()).await?;
        if let Outcome::Still(reactions) = outcome {
            self.settle().await?;
            order["reactions"] = json!(reactions);
            // A feed may have drawn the node anew.
            outcome = match self.try_to_scroll(&order, node.as_ref()).await {
                Err(Setback::Refused(_)) => Outcome::Taken,
                second => second?,
            };
        }
        self.hands.get().remark = match &outcome {
            Outcome::End => Some("Nothing moved: there is no more in that direction.".to_owned()),
            Outcome::Moved(_) if self.browser.config.is_as_published() => None,
            Outcome::Moved(pane) if pane.is_empty() => Some("The page moved.".to_owned()),
            Outcome::Moved(pane) => Some(format!("The pane {} moved.", Quoted(pane))),
            _ => None,
        };
        Ok(outcome)
    }

    async fn try_to_scroll(&self, order: &Value, node: Option<&Node>) -> Result<Outcome, Setback> {
        let outcome = match node {
            Some(node) => self.run_on(node, SCROLL, order).await?,
            None => self.call_on_document(SCROLL, order.clone()).await?,
        };
        Ok(Outcome::deserialize(outcome).unwrap_or_default())
    }
}
