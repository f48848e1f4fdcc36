//! The small prompt with which a model is tried before a run. It has the parts that the role's real prompts have.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use coact_browser::{BrowserConfig, Observation};
use coact_model::{Format, Prompt, Role};

use super::schema::{list, object, short_text};
use super::{acting, computer, prompts};

/// A PNG file of 64 by 64 pixels.
const WHITE_SQUARE: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQAAAACCEkxzAAAAEklEQVR42mP4DwUMo4xRBukMAOPT/hAC2mzjAAAAAElFTkSuQmCC";

/// `tasks_have_pictures` if they show this role any, whatever the observation.
pub(crate) fn trial_prompt(role: Role, format: Format, browser: &BrowserConfig, tasks_have_pictures: bool) -> Prompt {
    let mut page = Observation::default();
    page.actions = browser.action_set();
    if tasks_have_pictures || (browser.view().has_picture() && role != Role::Judge) {
        page.picture = BASE64_STANDARD.decode(WHITE_SQUARE).ok().map(Arc::new);
    }
    let offered = match role {
        Role::Planner => Prompt { schema: Some(object([("words", list(short_text(10), 1, 1))])), ..Prompt::default() },
        Role::React | Role::Executor => acting::offer(format, &page, false),
        Role::Computer => computer::offer(),
        Role::Judge | Role::Program => Prompt::default(),
    };
    Prompt {
        system: "This call checks the settings.".to_owned(),
        user: "Reply with the word OK.".to_owned(),
        picture: prompts::picture(&page),
        ..offered
    }
}
