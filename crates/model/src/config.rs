//! A model's settings.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use coact_base::words::any_case;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Url;

use super::price::Price;
use super::reply::Usage;

const DEFAULT_MAX_TOKENS: NonZeroU32 = NonZeroU32::new(1024).unwrap();
/// The limit on a reply for a model that reasons, as its reasoning counts toward it.
pub const REASONING_TOKENS: u32 = 8192;

/// The `[model]` and `[judge]` tables of a config file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelConfig {
    /// The model's name; by default the endpoint's only one. `COACT_MODEL` overrides it.
    pub name: Option<String>,
    /// The endpoint, as `http://localhost:8000/v1`; by default `OPENAI_BASE_URL`, or the service of the key that is set.
    #[serde(serialize_with = "without_credentials")]
    pub base_url: Option<String>,
    /// The name by which a run knows the endpoint. By default it is the address of a public host, and `own server 1`
    /// and so on for others, so that those may move.
    pub endpoint: Option<String>,
    /// Any text that changes whenever the model behind `name` does, such as its checkpoint. A run reuses another's
    /// replies only if both have the same, except on a provider's own API.
    pub revision: Option<String>,
    /// `openai` (`/chat/completions`), `responses` or `anthropic`; by default the one that the address or the key
    /// suggests.
    #[serde(deserialize_with = "any_case")]
    pub api: Option<Api>,
    /// The variable whose key is sent to `base_url`. Without it a maker's key goes only to that maker, or to the address
    /// in its own variable.
    pub api_key_env: Option<String>,
    /// How the model replies: in free `text`, in `json` under a schema, or by calling `tools`.
    #[serde(deserialize_with = "any_case")]
    pub format: Format,
    /// By default the server's, and 0 for the judge.
    pub temperature: Option<f64>,
    /// By default the server's.
    pub top_p: Option<f64>,
    /// For a reasoning model, as `low` or `high`.
    pub reasoning_effort: Option<String>,
    /// The limit on a reply, reasoning included; by default 1024, and from 8192 for a model that reasons.
    max_tokens: Option<NonZeroU32>,
    /// Those of the four settings above that may be dropped if the model refuses them, as `["top_p"]`.
    #[serde(deserialize_with = "any_case")]
    optional: Vec<Setting>,
    /// How long the service may be silent. An answer that keeps arriving may take six times as long.
    pub timeout_seconds: NonZeroU32,
    /// Further tries after a timeout, a 429, a 5xx or a broken answer, with waits of up to 2 minutes.
    pub retries: usize,
    /// US dollars for a million prompt tokens.
    pub input_price: Option<f64>,
    /// The same for those read from the service's cache. Writing to it costs 1.25 times `input_price`.
    pub cached_input_price: Option<f64>,
    /// US dollars for a million completion tokens.
    pub output_price: Option<f64>,
    /// The prices of other models, as `{ big = { input = 5, output = 25, cached_input = 0.5 } }`.
    pub(crate) prices: BTreeMap<String, Price>,
    /// More fields for the body of every request, as `{ seed = 1 }`.
    pub extra: Map<String, Value>,
}

/// What decides a model's replies: the keys of [`ModelConfig`] but for its address, key, patience and prices.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelSpec {
    pub name: Option<String>,
    endpoint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<String>,
    api: Option<Api>,
    format: Format,
    temperature: Option<f64>,
    top_p: Option<f64>,
    reasoning_effort: Option<String>,
    max_tokens: Option<NonZeroU32>,
    optional: Vec<Setting>,
    extra: Map<String, Value>,
}

/// One that a model may refuse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Setting {
    Temperature,
    TopP,
    ReasoningEffort,
    MaxTokens,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// `/chat/completions`, which most servers speak.
    OpenAi,
    /// OpenAI's `/responses`, the only one on which its newer models take tools.
    Responses,
    /// `/messages`
    Anthropic,
}

/// How a model writes its replies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Free text, with the action between triple backticks.
    #[default]
    Text,
    /// JSON, constrained by a schema that lists the page's elements.
    Json,
    /// The service's own tool calling, with a tool for each action.
    Tools,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            name: None,
            base_url: None,
            endpoint: None,
            revision: None,
            api: None,
            api_key_env: None,
            format: Format::Text,
            temperature: None,
            top_p: None,
            reasoning_effort: None,
            max_tokens: None,
            optional: Vec::new(),
            timeout_seconds: const { NonZeroU32::new(600).unwrap() },
            retries: 4,
            input_price: None,
            cached_input_price: None,
            output_price: None,
            prices: BTreeMap::new(),
            extra: Map::new(),
        }
    }
}

impl ModelConfig {
    /// The judge's settings: its own, completed by the agents' endpoint, and deterministic unless they say otherwise.
    pub fn judge(own: Option<&Self>, agents: &Self) -> Self {
        let max_tokens = agents.max_tokens.filter(|limit| *limit > DEFAULT_MAX_TOKENS);
        let mut judge =
            own.cloned().unwrap_or_else(|| Self { temperature: None, top_p: None, max_tokens, ..agents.clone() });
        if judge.base_url.is_none() && judge.endpoint.is_none() && judge.api.is_none_or(|api| Some(api) == agents.api) {
            judge.base_url = agents.base_url.clone();
            judge.endpoint = agents.endpoint.clone();
            judge.api = agents.api;
            judge.api_key_env = judge.api_key_env.or(agents.api_key_env.clone());
            judge.name = judge.name.or(agents.name.clone());
            judge.revision = judge.revision.or(agents.revision.clone().filter(|_| judge.name == agents.name));
        }
        if judge.temperature.is_none() && judge.reasoning_effort.is_none() {
            judge.temperature = Some(0.0);
            judge.optional.push(Setting::Temperature);
        }
        judge.prices = agents.without_own_price().prices.into_iter().chain(judge.prices).collect();
        Self { format: Format::Text, ..judge }
    }

    pub fn max_tokens(&self) -> u32 {
        self.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS).get()
    }

    /// Whether a model that reasons gets more than [`Self::max_tokens`].
    pub fn leaves_room(&self) -> bool {
        !self.insists_on(Setting::MaxTokens) && self.max_tokens() < REASONING_TOKENS
    }

    /// Whether the user has set it by name, and not as optional.
    pub(crate) fn insists_on(&self, setting: Setting) -> bool {
        self.has(setting) && !self.optional.contains(&setting)
    }

    pub(crate) fn has(&self, setting: Setting) -> bool {
        match setting {
            Setting::Temperature => self.temperature.is_some(),
            Setting::TopP => self.top_p.is_some(),
            Setting::ReasoningEffort => self.reasoning_effort.is_some(),
            Setting::MaxTokens => self.max_tokens.is_some(),
        }
    }

    /// A copy with other values for some keys. Another model does not get its price, nor another service its key.
    pub fn with(&self, keys: &Map<String, Value>) -> Result<Self, String> {
        let is_renamed = keys.get("name").is_some_and(|name| name.as_str() != self.name.as_deref());
        let mut all = if is_renamed { json!(self.without_own_price()) } else { json!(self) };
        all["base_url"] = json!(self.base_url);
        if keys.contains_key("base_url") || keys.contains_key("api") {
            all["endpoint"].take();
        }
        if is_renamed || keys.contains_key("base_url") {
            all["revision"].take();
        }
        all["optional"] =
            self.optional.iter().filter(|own| !keys.contains_key(&own.to_string())).map(|own| json!(own)).collect();
        for (key, value) in keys {
            all[key] = value.clone();
        }
        let mut copy: Self = serde_path_to_error::deserialize(all).map_err(|e| e.to_string())?;
        if !keys.contains_key("api_key_env") && !copy.has_service_of(self) {
            copy.api_key_env = None;
        }
        Ok(copy)
    }

    /// Without the key, the revision and the price that the file has `written` for an address and a name, if those are overridden.
    pub fn in_place_of(mut self, written: &Self) -> Self {
        if written.base_url.is_some() && !self.has_service_of(written) {
            (self.api_key_env, self.revision) = (None, None);
        }
        if written.name.is_some() && self.name != written.name && written.own_price().is_some() {
            let name = std::mem::replace(&mut self.name, written.name.clone());
            return Self { name, ..self.without_own_price() };
        }
        self
    }

    fn has_service_of(&self, other: &Self) -> bool {
        let origin = |config: &Self| Url::parse(config.base_url.as_deref()?).ok().map(|url| url.origin());
        let is_anthropic = |config: &Self| config.base_url.is_none() && config.api == Some(Api::Anthropic);
        origin(self) == origin(other) && is_anthropic(self) == is_anthropic(other)
    }

    /// Every field is named here, so that a new one must be put on one side or the other.
    pub fn spec(&self) -> ModelSpec {
        #[rustfmt::skip]
        let Self {
            name, endpoint, revision, api, format, temperature, top_p, reasoning_effort, max_tokens, optional, extra,
            base_url: _, api_key_env: _, timeout_seconds: _, retries: _,
            input_price: _, cached_input_price: _, output_price: _, prices: _,
        } = self.clone();
        ModelSpec {
            name,
            endpoint,
            revision,
            api,
            format,
            temperature,
            top_p,
            reasoning_effort,
            max_tokens,
            optional,
            extra,
        }
    }

    /// In US dollars, if the prices are known.
    pub fn cost(&self, usage: Usage) -> Option<f64> {
        self.cost_at(self.name.as_deref(), usage)
    }

    /// Whether any model has a price.
    pub fn has_prices(&self) -> bool {
        self.own_price().is_some() || !self.prices.is_empty()
    }

    pub(crate) fn cost_at(&self, model: Option<&str>, usage: Usage) -> Option<f64> {
        let own = self.own_price().filter(|_| model == self.name.as_deref());
        own.or_else(|| self.prices.get(model?).copied())?.of(usage)
    }

    fn own_price(&self) -> Option<Price> {
        Some(Price { input: self.input_price?, output: self.output_price?, cached_input: self.cached_input_price })
    }

    /// That price is kept among the others, under its model's name.
    fn without_own_price(&self) -> Self {
        let mut other = Self { input_price: None, cached_input_price: None, output_price: None, ..self.clone() };
        other.prices.extend(self.name.clone().zip(self.own_price()));
        other
    }
}

fn without_credentials<S: serde::Serializer>(url: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    url.as_deref().and_then(|url| Url::parse(url).ok()).as_ref().map(public_part).serialize(serializer)
}

/// A key can be in a URL's user information or its query.
pub(super) fn public_part(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
