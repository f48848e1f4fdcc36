//! Where a model is, which API it speaks, and its key.

use coact_base::error::{Error, Result};
use coact_base::files;
use reqwest::RequestBuilder;
use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

use super::config::{Api, ModelConfig, public_part};

const OPENAI_KEY: &str = "OPENAI_API_KEY";
const ANTHROPIC_KEY: &str = "ANTHROPIC_API_KEY";
/// These two and the `api-key` header are as in `lib/azure.py` of the `openai` SDK.
const AZURE_ADDRESS: &str = "AZURE_OPENAI_ENDPOINT";
const AZURE_DEPLOYMENTS: &str = "/openai/deployments/";

/// A maker's own service.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Provider {
    OpenAi,
    Anthropic,
    Gemini,
    Azure,
}

impl Provider {
    /// In the order in which their keys choose one.
    const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Gemini, Self::Azure];

    fn at(url: &Url) -> Option<Self> {
        let host = format!(".{}", url.host_str()?);
        let is_azure = [".azure.com", ".azure.us", ".azure.cn"].iter().any(|domain| host.ends_with(domain))
            && url.path().starts_with("/openai")
            || host.contains(".openai.azure.")
            || url.path().contains(AZURE_DEPLOYMENTS);
        match () {
            () if host.ends_with(".api.openai.com") => Some(Self::OpenAi),
            () if host == ".api.anthropic.com" => Some(Self::Anthropic),
            () if host == ".generativelanguage.googleapis.com" => Some(Self::Gemini),
            () => is_azure.then_some(Self::Azure),
        }
    }

    fn key_variable(self) -> &'static str {
        match self {
            Self::OpenAi => OPENAI_KEY,
            Self::Anthropic => ANTHROPIC_KEY,
            Self::Gemini => "GEMINI_API_KEY",
            Self::Azure => "AZURE_OPENAI_API_KEY",
        }
    }

    fn address(self, variable: &impl Fn(&str) -> Option<String>) -> Option<String> {
        Some(match self {
            Self::OpenAi => "https://api.openai.com/v1".to_owned(),
            Self::Anthropic => "https://api.anthropic.com/v1".to_owned(),
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/openai".to_owned(),
            Self::Azure => variable(AZURE_ADDRESS)?,
        })
    }
}

pub(super) struct Endpoint {
    base_url: Url,
    pub(super) api: Api,
    pub(super) provider: Option<Provider>,
    pub(super) key: Option<SecretString>,
    pub(super) key_variable: String,
}

impl Endpoint {
    /// `variable` reads the environment.
    pub(super) fn of(config: &ModelConfig, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let (mut base_url, chosen) = address(config, &variable)?;
        let provider = chosen.or(Provider::at(&base_url));
        if provider == Some(Provider::Azure) && base_url.path() == "/" {
            base_url.set_path("/openai/v1");
        }
        let api =
            config.api.unwrap_or(if provider == Some(Provider::Anthropic) { Api::Anthropic } else { Api::OpenAi });
        let of_api = if api == Api::Anthropic { ANTHROPIC_KEY } else { OPENAI_KEY };
        let usual = match provider.map(Provider::key_variable) {
            // Any compatible endpoint takes its key from OpenAI's variable.
            Some(own) if variable(own).is_some() || variable(of_api).is_none() || own == ANTHROPIC_KEY => own,
            _ => of_api,
        };
        let key_variable = config.api_key_env.as_deref().unwrap_or(usual).to_owned();
        let key = variable(&key_variable).map(SecretString::from);
        if key.is_none() && (provider.is_some() || config.api_key_env.is_some()) {
            let cause = format!("the model's key is missing: {key_variable} is not set");
            return Err(Error::new(cause, "set it to your API key"));
        }
        Ok(Self { base_url, api, provider, key, key_variable })
    }

    /// None has an end date in its maker's SDK, which a test checks for the first two.
    pub(super) fn default_model(&self) -> Option<&str> {
        match self.provider? {
            Provider::OpenAi => Some("gpt-6-luna"),
            Provider::Anthropic => Some("claude-haiku-4-5"),
            Provider::Gemini => Some("gemini-3.8-flash"),
            Provider::Azure => self.base_url.path().split_once(AZURE_DEPLOYMENTS)?.1.split('/').next(),
        }
    }

    /// Whether it is known to have `/responses`. The address of one Azure deployment has not.
    pub(super) fn has_responses(&self) -> bool {
        matches!(self.provider, Some(Provider::OpenAi | Provider::Azure))
            && !self.base_url.path().contains(AZURE_DEPLOYMENTS)
    }

    pub(super) fn url(&self, path: &str) -> Url {
        let mut url = self.base_url.clone();
        let base = self.base_url.path().trim_end_matches(['/']).trim_end_matches(self.api.path()).trim_end_matches('/');
        url.set_path(&format!("{base}/{path}"));
        url
    }

    pub(super) fn authorise(&self, request: RequestBuilder) -> RequestBuilder {
        // Azure takes a token of Entra ID, which is a JWT, as a bearer token.
        let is_azure_key = |key: &str| self.provider == Some(Provider::Azure) && !key.starts_with("eyJ");
        match (self.api, self.key.as_ref().map(ExposeSecret::expose_secret)) {
            (Api::Anthropic, key) => {
                request.header("anthropic-version", "2023-06-01").header("x-api-key", key.unwrap_or_default())
            }
            (_, Some(key)) if is_azure_key(key) => request.header("api-key", key),
            (_, Some(key)) => request.bearer_auth(key),
            (_, None) => request,
        }
    }

    /// Its address, fit for a message.
    pub(super) fn shown(&self) -> String {
        public_part(&self.base_url)
    }
}

/// Gives each model that has none a name for its endpoint. A server of the user's own has no lasting address, so it is
/// known by its place among those of the run.
pub fn name_endpoints<'a>(models: impl IntoIterator<Item = &'a mut ModelConfig>) {
    let mut own_servers = Vec::new();
    for model in models.into_iter().filter(|model| model.endpoint.is_none()) {
        let Ok((url, _)) = address(model, &files::variable) else { continue };
        let shown = public_part(&url).trim_end_matches('/').to_owned();
        if !is_public(&url) && !own_servers.contains(&shown) {
            own_servers.push(shown.clone());
        }
        let place = own_servers.iter().position(|own| *own == shown);
        model.endpoint = Some(place.map_or(shown, |place| format!("own server {}", place + 1)));
    }
}

fn is_public(url: &Url) -> bool {
    let Some(Host::Domain(name)) = url.host() else { return false };
    name.rsplit_once('.').is_some_and(|(_, top)| !["localhost", "local", "internal", "lan"].contains(&top))
}

/// The configured one, or that of the provider which a key or the API chooses.
fn address(config: &ModelConfig, variable: &impl Fn(&str) -> Option<String>) -> Result<(Url, Option<Provider>)> {
    let is_chosen = |provider: &Provider| match config.api {
        None => variable(provider.key_variable()).is_some(),
        Some(api) => (api == Api::Anthropic) == (*provider == Provider::Anthropic),
    };
    let chosen = Provider::ALL.into_iter().find(is_chosen).filter(|_| config.base_url.is_none());
    let written = config.base_url.clone().or_else(|| chosen?.address(variable)).ok_or_else(|| {
        Error::new(
            "no model is configured: there is no endpoint and no API key",
            format!(
                "pass --base-url (an OpenAI-compatible endpoint), or set {OPENAI_KEY}, {ANTHROPIC_KEY}, \
                 GEMINI_API_KEY, or AZURE_OPENAI_API_KEY with {AZURE_ADDRESS}; `--agents oracle,noop` needs no model"
            ),
        )
    })?;
    let url = Url::parse(written.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let invalid =
        || Error::new("the model's base URL is not an http or https address", "write it as http://localhost:8000/v1");
    Ok((url.ok_or_else(invalid)?, chosen))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The address of a chat request, the key's variable and the default model.
    fn resolved(base_url: Option<&str>, variables: &[&str]) -> String {
        let config = ModelConfig::default().with(serde_json::json!({ "base_url": base_url }).as_object().unwrap());
        let value = |name: &str| variables.contains(&name).then(|| "https://team.openai.azure.com".to_owned());
        let endpoint = Endpoint::of(&config.unwrap(), value).unwrap();
        let model = endpoint.default_model().unwrap_or("-");
        format!("{} {} {model}", endpoint.url(endpoint.api.path()), endpoint.key_variable)
    }

    #[test]
    fn a_public_endpoint_is_known_by_its_address_and_any_other_by_its_place() {
        let cases = [
            ("http://localhost:8000/v1", "own server 1"),
            ("https://ann:secret@models.example/v1/?key=1", "https://models.example/v1"),
            ("http://10.0.0.7:8000/v1", "own server 2"),
            ("http://localhost:8000/v1/", "own server 1"),
            ("http://gpu.cluster.internal/v1", "own server 3"),
        ];
        let at = |url| serde_json::from_value::<ModelConfig>(serde_json::json!({ "base_url": url })).unwrap();
        let mut models = cases.map(|(url, _)| at(url));

        name_endpoints(&mut models);

        assert_eq!(models.map(|model| model.endpoint.unwrap()), cases.map(|(_, name)| name));
    }

    #[test]
    fn a_key_or_an_address_chooses_the_service() {
        let gemini = "https://generativelanguage.googleapis.com/v1beta/openai";
        let deployment =
            "https://team.cognitiveservices.azure.com/openai/deployments/mine/chat/completions?api-version=1";
        for (base_url, variables, expected) in [
            (
                None,
                vec![ANTHROPIC_KEY, OPENAI_KEY],
                "https://api.openai.com/v1/chat/completions OPENAI_API_KEY gpt-6-luna".into(),
            ),
            (
                None,
                vec![ANTHROPIC_KEY],
                "https://api.anthropic.com/v1/messages ANTHROPIC_API_KEY claude-haiku-4-5".into(),
            ),
            (None, vec!["GEMINI_API_KEY"], format!("{gemini}/chat/completions GEMINI_API_KEY gemini-3.8-flash")),
            (Some(gemini), vec![OPENAI_KEY], format!("{gemini}/chat/completions OPENAI_API_KEY gemini-3.8-flash")),
            (
                Some("https://eu.api.openai.com/v1/"),
                vec![OPENAI_KEY],
                "https://eu.api.openai.com/v1/chat/completions OPENAI_API_KEY gpt-6-luna".into(),
            ),
            (
                None,
                vec!["AZURE_OPENAI_API_KEY", AZURE_ADDRESS],
                "https://team.openai.azure.com/openai/v1/chat/completions AZURE_OPENAI_API_KEY -".into(),
            ),
            (
                Some(deployment),
                vec![OPENAI_KEY, "AZURE_OPENAI_API_KEY"],
                format!("{deployment} AZURE_OPENAI_API_KEY mine"),
            ),
            (
                Some("http://own.test/v1"),
                vec!["GEMINI_API_KEY"],
                "http://own.test/v1/chat/completions OPENAI_API_KEY -".into(),
            ),
        ] {
            assert_eq!(resolved(base_url, &variables), expected);
        }
    }
}
