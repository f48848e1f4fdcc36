//! Gives fields and lists new values.

use serde_json::json;

use super::keyboard::{Piece, pieces};
use super::node::{Node, refuse};
use super::pointer::Clicks;
use crate::session::{Session, Setback};

const EMPTY_FIELD: &str = include_str!("../scripts/empty_field.js");

impl Session {
    pub(super) async fn type_into(&self, node: &Node, text: &str, enter: bool) -> Result<(), Setback> {
        // Enter would open a list again, and add a line to a code editor's text.
        let takes_enter = match self.set_without_keys(node, text).await? {
            true => node.role != "combobox",
            false => self.click_and_type(node, text).await?,
        };
        if enter && takes_enter { self.press("Enter").await } else { Ok(()) }
    }

    /// False for a code editor.
    async fn click_and_type(&self, node: &Node, text: &str) -> Result<bool, Setback> {
        let (cover, pieces) = (self.click_on(node, Clicks::PLAIN).await?.cover, pieces(text));
        let keys = pieces.iter().map(|piece| if let Piece::Keys(keys) = piece { keys.chars().count() } else { 0 });
        let order = json!({ "onlyItself": cover.is_some(), "strokes": keys.sum::<usize>() });
        let readiness = match self.run_on(node, EMPTY_FIELD, order).await {
            Err(Setback::Refused(_)) => json!(null),
            outcome => outcome?,
        };
        // A label that floats over its field hands the click on.
        self.hands.get().remark = None;
        match (readiness.as_str(), cover) {
            (Some("no field") | None, Some(cover)) => refuse(format!(
                "The element [{}] is covered by {cover}, which got the click. Nothing was typed.",
                node.id
            )),
            (Some("no field") | None, None) => {
                refuse(format!("The element [{}] was clicked, but it takes no text.", node.id))
            }
            (Some("ready"), _) => self.write(&pieces).await,
            (Some("selected"), _) if !text.is_empty() => self.write(&pieces).await,
            (Some(readiness), _) => self.paste_over(node, readiness, text).await,
        }?;
        Ok(readiness != "editor")
    }

    pub(super) async fn fill(&self, node: &Node, text: &str) -> Result<(), Setback> {
        if self.set_without_keys(node, text).await? {
            return Ok(());
        }
        let order = json!({ "focus": true, "onlyItself": true, "strokes": 0 });
        match self.run_on(node, EMPTY_FIELD, order).await?.as_str() {
            Some("no field") | None => refuse(format!("The element [{}] takes no text.", node.id)),
            Some(readiness) => self.paste_over(node, readiness, text).await,
        }
    }

    async fn paste_over(&self, node: &Node, readiness: &str, text: &str) -> Result<(), Setback> {
        if matches!(readiness, "editor" | "frame") {
            self.press("Control+a").await?;
            if text.is_empty() {
                return self.press("Backspace").await;
            }
        }
        // It would indent the lines and close the brackets of text that came in any other way.
        if readiness == "editor" && self.run_on(node, include_str!("../scripts/paste.js"), text).await? == true {
            return Ok(());
        }
        self.write(&[Piece::Pasted(text)]).await
    }

    /// Whether it is one of the controls that take no keystrokes, such as a list or a date.
    async fn set_without_keys(&self, node: &Node, text: &str) -> Result<bool, Setback> {
        match self.run_on(node, include_str!("../scripts/set_field.js"), text).await?.as_str() {
            Some("set") => Ok(true),
            Some("keys") | None => Ok(false),
            Some(complaint) => refuse(complaint),
        }
    }

    pub(super) async fn give_focus(&self, node: &Node) -> Result<(), Setback> {
        let has_it = self.run_on(node, include_str!("../scripts/focus.js"), "").await? == true;
        if has_it { Ok(()) } else { refuse(format!("The element [{}] does not take the focus.", node.id)) }
    }

    pub(super) async fn select(&self, node: &Node, options: &[String]) -> Result<(), Setback> {
        self.run_on(node, include_str!("../scripts/select_options.js"), options).await?.as_str().map_or(Ok(()), refuse)
    }
}
