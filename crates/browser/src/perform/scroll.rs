//! Scrolls by script, which has ended when it returns. A real wheel moves the page at some later frame.

use serde_json::{Value, json};

use super::node::Node;
use crate::devtools::input::{MouseChange, MouseEvent};
use crate::session::{Session, Setback};
use crate::{Direction, Observation, Place, VIEWPORT_HEIGHT, VIEWPORT_WIDTH};

const SCROLL: &str = include_str!("../scripts/scroll.js");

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
        let outcome = match node {
            Some(node) => self.run_on(&node, SCROLL, order).await?,
            None => self.call_on_document(SCROLL, order).await?,
        };
        self.remark_on_scroll(&outcome);
        Ok(())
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
        let [x, y] = self.hands.get().pointer.unwrap_or([VIEWPORT_WIDTH / 2.0, VIEWPORT_HEIGHT / 2.0]);
        let modifiers = self.modifiers_with(held)?;
        let order = json!({ "by": by, "inPixels": true, "point": [x, y], "modifiers": modifiers });
        let outcome = self.call_on_document(SCROLL, order).await?;
        if outcome == "foreign" {
            let ([delta_x, delta_y], r#type) = (by.map(Some), MouseChange::MouseWheel);
            self.page(MouseEvent { r#type, x, y, delta_x, delta_y, modifiers, ..MouseEvent::default() }).await?;
        }
        self.remark_on_scroll(&outcome);
        Ok(())
    }

    fn remark_on_scroll(&self, outcome: &Value) {
        if outcome == "still" {
            self.hands.get().remark = Some("Nothing moved: there is no more in that direction.".to_owned());
        }
    }
}
