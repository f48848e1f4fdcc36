//! The text of prompts, which a replay takes from its recording.

use std::collections::{BTreeMap, BTreeSet};

use coact_base::error::{Error, Result};
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::{Deserialize, Serialize};

/// A built-in prompt.
#[derive(Clone, Copy)]
pub struct Template {
    /// Its key in a recording, so it is never changed.
    pub name: &'static str,
    pub text: &'static str,
}

/// Texts by name, which take the place of the built-in ones.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Prompts(pub BTreeMap<String, String>);

impl Prompts {
    /// The text of each of these, with its own where it has one.
    pub fn over(&self, templates: impl Iterator<Item = Template>) -> Self {
        Self(templates.map(|template| (template.name.to_owned(), self.text(template).to_owned())).collect())
    }

    pub fn text(&self, template: Template) -> &str {
        self.0.get(template.name).map_or(template.text, String::as_str)
    }
}

/// Fills the `{{slots}}` of a Jinja template. Their values stay text, whatever braces they hold.
pub fn fill(template: &str, slots: &[(&str, &str)]) -> Result<String> {
    let mut templates = Environment::empty();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    let filled = templates.render_str(template, Value::from_pairs(slots.iter().copied()));
    filled.map(|text| text.trim_end().to_owned()).map_err(|error| {
        let known = Vec::from_iter(slots.iter().map(|(name, _)| format!("{{{{{name}}}}}")));
        let cause = match slots_in(template).into_iter().find(|used| slots.iter().all(|(name, _)| name != used)) {
            Some(unknown) => format!("there is no slot {{{{{unknown}}}}}"),
            None => format!("line {}: {}", error.line().unwrap_or(1), error.detail().unwrap_or("it cannot be filled")),
        };
        let hint = format!(
            "use {}; other text with {{{{, {{% or {{# goes between {{% raw %}} and {{% endraw %}}",
            known.join(", ")
        );
        Error::new(cause, hint)
    })
}

/// None if it is no template.
pub fn slots_in(template: &str) -> BTreeSet<String> {
    let templates = Environment::empty();
    templates.template_from_str(template).iter().flat_map(|parsed| parsed.undeclared_variables(false)).collect()
}
