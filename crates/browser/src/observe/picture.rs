//! The picture of an observation.

use base64::prelude::{BASE64_STANDARD, Engine};
use coact_base::error::Fault;
use serde_json::json;

use super::{Observation, marks};
use crate::devtools::page::CaptureScreenshot;
use crate::session::{Session, Setback};

impl Session {
    /// The viewport as a PNG file, unless a dialog has stopped the page.
    pub async fn screenshot(&self) -> Result<Option<Vec<u8>>, Fault> {
        match self.page(CaptureScreenshot { optimize_for_speed: true }).await {
            Ok(shot) => BASE64_STANDARD.decode(shot.data).map(Some).map_err(Fault::browser),
            Err(Setback::Fault(fault)) => Err(fault),
            Err(_) => Ok(None),
        }
    }

    /// Nothing while a dialog stops the page.
    pub(super) async fn picture_of(&self, page: &Observation) -> Result<Option<Vec<u8>>, Fault> {
        if !page.view.has_marks() {
            return self.screenshot().await;
        }
        let controls = page.elements.iter().filter(|element| element.is_control);
        let mut marks = Vec::from_iter(controls.filter_map(|element| Some((element.id, element.bounds?))));
        let question = format!("({})({})", include_str!("../scripts/uncovered.js"), json!(marks));
        let (screenshot, uncovered) = tokio::try_join!(self.screenshot(), self.peek(&question))?;
        if let Some(uncovered) = uncovered.and_then(|ids| serde_json::from_value::<Vec<u32>>(ids).ok()) {
            marks.retain(|(id, _)| uncovered.contains(id));
        }
        let marked = screenshot.map(|screenshot| marks::draw(&screenshot, &marks)).transpose();
        marked.map_err(|e| Fault::browser(format!("its screenshot cannot be marked: {e}")))
    }
}
