//! The makers' own services, and where each one's key may go. The variables are those that their SDKs read.

use std::collections::BTreeSet;

use url::Url;

use super::config::{Api, ModelConfig};

pub(super) const ANTHROPIC_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";
pub(super) const AZURE_DEPLOYMENTS: &str = "/openai/deployments/";
/// Where Gemini speaks OpenAI's API, below the root of its own.
pub(super) const GEMINI_COMPATIBLE: &str = "/v1beta/openai";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Provider {
    OpenAi,
    Anthropic,
    Gemini,
    Azure,
}

/// The names of all the variables that can hold a key of these models, or of any maker's.
pub fn key_variables<'a>(configs: impl IntoIterator<Item = &'a ModelConfig>) -> BTreeSet<String> {
    let usual = Provider::ALL.into_iter().flat_map(Provider::key_variables).map(|name| (*name).to_owned());
    usual.chain(configs.into_iter().filter_map(|config| config.api_key_env.clone())).collect()
}

impl Provider {
    /// In the order in which their keys choose one.
    pub(super) const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Gemini, Self::Azure];

    /// The one whose ways a server has. That does not make it the maker's own.
    pub(super) fn at(url: &Url) -> Option<Self> {
        let is_azure = url.path().contains(AZURE_DEPLOYMENTS)
            || is_below(url, &["azure.com", "azure.us", "azure.cn"]) && url.path().starts_with("/openai");
        Self::ALL.into_iter().find(|provider| provider.is_host_of(url)).or(is_azure.then_some(Self::Azure))
    }

    /// Whether this is its own service, over a line that keeps a key secret.
    pub(super) fn owns(self, url: &Url) -> bool {
        url.scheme() == "https" && self.is_host_of(url)
    }

    /// Whether this is, or is below, the address that the user has put into its variable.
    pub(super) fn is_sent_to(self, url: &Url, variable: &impl Fn(&str) -> Option<String>) -> bool {
        let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
        let named = variable(self.address_variable()).and_then(|named| Url::parse(&named).ok());
        named.is_some_and(|named| named.origin() == url.origin() && folder(url).starts_with(&folder(&named)))
    }

    pub(super) fn speaks(self, api: Api) -> bool {
        (api == Api::Anthropic) == (self == Self::Anthropic)
    }

    pub(super) fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::Anthropic => &["ANTHROPIC_API_KEY", ANTHROPIC_TOKEN],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::Azure => &["AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"],
        }
    }

    pub(super) fn address_variable(self) -> &'static str {
        match self {
            Self::OpenAi => "OPENAI_BASE_URL",
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::Gemini => "GOOGLE_GEMINI_BASE_URL",
            Self::Azure => "AZURE_OPENAI_ENDPOINT",
        }
    }

    /// That in its variable, or else its own.
    pub(super) fn address(self, variable: &impl Fn(&str) -> Option<String>) -> Option<String> {
        let named = variable(self.address_variable());
        let below = |own: &str, path: &str| {
            format!("{}{path}", named.as_deref().unwrap_or(own).trim_end_matches('/').trim_end_matches(path))
        };
        match self {
            Self::OpenAi => named.or(Some("https://api.openai.com/v1".to_owned())),
            Self::Anthropic => Some(below("https://api.anthropic.com", "/v1")),
            Self::Gemini => Some(below("https://generativelanguage.googleapis.com", GEMINI_COMPATIBLE)),
            Self::Azure => named,
        }
    }

    fn is_host_of(self, url: &Url) -> bool {
        match self {
            Self::OpenAi => is_below(url, &["api.openai.com"]),
            Self::Anthropic => is_below(url, &["api.anthropic.com"]),
            Self::Gemini => is_below(url, &["generativelanguage.googleapis.com"]),
            // Other names under azure.com are anyone's machines.
            Self::Azure => ["openai", "cognitiveservices", "services.ai"].into_iter().any(|service| {
                ["com", "us", "cn"].into_iter().any(|top| is_below(url, &[&format!("{service}.azure.{top}")]))
            }),
        }
    }
}

fn is_below(url: &Url, domains: &[&str]) -> bool {
    let host = format!(".{}", url.host_str().unwrap_or_default());
    domains.iter().any(|domain| host.ends_with(&format!(".{domain}")))
}
