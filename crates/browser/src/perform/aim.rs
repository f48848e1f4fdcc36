//! Finds the point in the window for a place.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::node::{Node, refuse};
use crate::devtools::runtime::GetContentQuads;
use crate::session::{Session, Setback};
use crate::{Observation, Place};

/// As `aim.js` takes it.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Purpose {
    Click,
    Hover,
    Drop,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Aim {
    pub(super) point: [f64; 2],
    share: Option<[f64; 2]>,
    /// What lies over every point that was tried, in words.
    pub(super) cover: Option<String>,
    is_covered_by_control: bool,
    /// Its picture comes from a style sheet, which may have another for when the pointer is on it.
    pub(super) is_picture: bool,
    pub(super) is_disabled: bool,
}

impl Session {
    pub(super) async fn aim(&self, place: Place, purpose: Purpose, seen: &Observation) -> Result<Aim, Setback> {
        let [width, height] = self.setting.window_size();
        match place {
            Place::Element(id) => self.aim_at(&self.node(id, seen).await?, purpose).await,
            Place::Point(point) if self.is_in_window(point.map(f64::from)) => {
                Ok(Aim { point: point.map(f64::from), ..Aim::default() })
            }
            Place::Point([x, y]) => {
                refuse(format!("The point [{x},{y}] is outside the window, which is {width} by {height} pixels."))
            }
        }
    }

    /// A click that another control would get is refused. Any other cover gets it, as a backdrop does from a person.
    pub(super) async fn aim_at(&self, node: &Node, purpose: Purpose) -> Result<Aim, Setback> {
        let (id, mut aim) = (node.id, self.find_point(node, purpose).await?);
        if aim.cover.is_some() && purpose == Purpose::Click && self.outwait_timers().await? {
            aim = self.find_point(node, purpose).await?;
        }
        match &aim.cover {
            Some(cover) if aim.is_covered_by_control && purpose == Purpose::Click => {
                return refuse(format!("The element [{id}] is covered by {cover}, so it was not clicked."));
            }
            Some(cover) => {
                self.hands.get().remark =
                    Some(format!("The element [{id}] is covered by {cover}, so the pointer landed on that."));
            }
            None => {}
        }
        Ok(aim)
    }

    async fn find_point(&self, node: &Node, purpose: Purpose) -> Result<Aim, Setback> {
        // A frame cannot tell that it is itself out of view.
        for centred in [false, true] {
            let order = json!({ "purpose": purpose, "centred": centred });
            let found = self.run_on(node, include_str!("../scripts/aim.js"), order).await?;
            if found.is_null() {
                return Err(node.gone());
            }
            let Some(mut aim) = Aim::deserialize(&found).ok().filter(|_| found["point"].is_array()) else { break };
            if let Some(share) = aim.share {
                aim.point = self.point_in_box(node, share).await?;
            }
            if self.is_in_window(aim.point) {
                return Ok(aim);
            }
        }
        refuse(format!("The element [{}] is not in view.", node.id))
    }

    async fn point_in_box(&self, node: &Node, share: [f64; 2]) -> Result<[f64; 2], Setback> {
        let quads = self.page(GetContentQuads { object_id: &node.object }).await.map_err(|e| node.explain(e))?.quads;
        Ok([0, 1].map(|axis| {
            let corners = || quads.iter().flatten().skip(axis).step_by(2).copied();
            let (low, high) = (corners().fold(f64::INFINITY, f64::min), corners().fold(f64::NEG_INFINITY, f64::max));
            low + (high - low) * share[axis]
        }))
    }

    fn is_in_window(&self, point: [f64; 2]) -> bool {
        point.iter().zip(self.setting.window_size()).all(|(at, side)| (0.0..=side).contains(at))
    }
}
