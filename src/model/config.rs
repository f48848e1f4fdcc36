//! Which model to call, where, and with what key.

use std::num::NonZeroU32;

use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Url;

use super::Usage;
use crate::error::{Error, Result};
use crate::files::variable;

/// A service that its key alone selects.
struct Provider {
    key_variable: &'static str,
    base_url: &'static str,
    default_model: &'static str,
}

const OPENAI: Provider =
    Provider { key_variable: "OPENAI_API_KEY", base_url: "https://api.openai.com/v1", default_model: "gpt-4.1-mini" };
const ANTHROPIC: Provider = Provider {
    key_variable: "ANTHROPIC_API_KEY",
    base_url: "https://api.anthropic.com/v1",
    default_model: "claude-haiku-4-5",
};

/// The `[model]` and `[judge]` tables of a config file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ModelConfig {
    pub(crate) name: Option<String>,
    #[serde(serialize_with = "without_credentials")]
    pub(crate) base_url: Option<String>,
    /// The environment variable that holds the key.
    pub(crate) api_key_env: Option<String>,
    pub(crate) format: Format,
    pub(crate) temperature: Option<f64>,
    pub(crate) top_p: Option<f64>,
    pub(crate) max_tokens: NonZeroU32,
    pub(crate) timeout_seconds: NonZeroU32,
    pub(crate) retries: usize,
    /// US dollars for a million tokens.
    pub(crate) input_price: Option<f64>,
    pub(crate) output_price: Option<f64>,
    /// More fields for the body of every request.
    pub(crate) extra: Map<String, Value>,
}

/// How a model writes its replies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    /// Free text, with the action between triple backticks.
    #[default]
    Text,
    /// JSON, constrained by a schema that lists the page's elements.
    Json,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            name: None,
            base_url: None,
            api_key_env: None,
            format: Format::Text,
            temperature: None,
            top_p: None,
            max_tokens: const { NonZeroU32::new(1024).unwrap() },
            timeout_seconds: const { NonZeroU32::new(120).unwrap() },
            retries: 4,
            input_price: None,
            output_price: None,
            extra: Map::new(),
        }
    }
}

pub(super) struct Endpoint {
    base_url: Url,
    pub(super) key: Option<SecretString>,
    pub(super) key_variable: String,
    pub(super) default_model: Option<&'static str>,
    pub(super) is_openai: bool,
}

impl ModelConfig {
    /// The judge's settings: its own, completed by the agents' endpoint, and deterministic unless they say otherwise.
    pub(crate) fn judge(own: Option<&Self>, agents: &Self) -> Self {
        let inherited =
            || Self { temperature: None, top_p: None, max_tokens: Self::default().max_tokens, ..agents.clone() };
        let mut judge = own.cloned().unwrap_or_else(inherited);
        if judge.base_url.is_none() {
            judge.base_url.clone_from(&agents.base_url);
            judge.api_key_env = judge.api_key_env.or(agents.api_key_env.clone());
            judge.name = judge.name.or(agents.name.clone());
        }
        Self { temperature: judge.temperature.or(Some(0.0)), format: Format::Text, ..judge }
    }

    /// A copy with other values for some keys.
    pub(crate) fn with(&self, keys: &Map<String, Value>) -> Result<Self, String> {
        let mut all = json!(self);
        all["base_url"] = json!(self.base_url);
        for (key, value) in keys {
            all[key] = value.clone();
        }
        serde_path_to_error::deserialize(all).map_err(|e| e.to_string())
    }

    /// The settings that decide a reply.
    pub(crate) fn identity(&self) -> Value {
        let Self { name, format, temperature, top_p, max_tokens, extra, .. } = self;
        json!({ "name": name, "format": format, "temperature": temperature, "top_p": top_p, "max_tokens": max_tokens, "extra": extra })
    }

    /// In US dollars, if the prices are known.
    pub(crate) fn cost(&self, usage: Usage) -> Option<f64> {
        Some(
            (usage.prompt_tokens as f64 * self.input_price? + usage.completion_tokens as f64 * self.output_price?)
                / 1e6,
        )
    }

    pub(super) fn endpoint(&self) -> Result<Endpoint> {
        let by_key = [OPENAI, ANTHROPIC].into_iter().find(|provider| variable(provider.key_variable).is_some());
        let written = self.base_url.as_deref().or(by_key.map(|provider| provider.base_url)).ok_or_else(|| {
            Error::new(
                "no model is configured: there is no endpoint and no API key",
                "pass --base-url (an OpenAI-compatible endpoint), or set OPENAI_API_KEY or ANTHROPIC_API_KEY; \
                 `--agents oracle,noop` needs no model",
            )
        })?;
        let base_url = Url::parse(written.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base_url = base_url.ok_or_else(|| {
            Error::new("the model's base URL is not an http or https address", "write it as http://localhost:8000/v1")
        })?;
        let provider =
            [OPENAI, ANTHROPIC].into_iter().find(|provider| base_url.as_str().starts_with(provider.base_url));
        let usual_variable = provider.as_ref().unwrap_or(&OPENAI).key_variable;
        let key_variable = self.api_key_env.as_deref().unwrap_or(usual_variable).to_owned();
        let key = variable(&key_variable).map(SecretString::from);
        if key.is_none() && (provider.is_some() || self.api_key_env.is_some()) {
            return Err(Error::new(
                format!("the model's key is missing: {key_variable} is not set"),
                "set it to your API key",
            ));
        }
        let is_openai = provider.as_ref().is_some_and(|provider| provider.base_url == OPENAI.base_url);
        Ok(Endpoint { base_url, key, key_variable, default_model: provider.map(|p| p.default_model), is_openai })
    }
}

impl Endpoint {
    pub(super) fn url(&self, path: &str) -> Url {
        let mut url = self.base_url.clone();
        let base = self.base_url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{base}/{path}"));
        url
    }

    /// Its address, fit for a message.
    pub(super) fn shown(&self) -> String {
        public_part(&self.base_url)
    }
}

/// A key can be in a URL's user information or its query.
fn public_part(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn without_credentials<S: serde::Serializer>(url: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    url.as_deref().and_then(|url| Url::parse(url).ok()).as_ref().map(public_part).serialize(serializer)
}
