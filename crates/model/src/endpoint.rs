//! Where a model is, which API it speaks, and its key.

use coact_base::error::{Error, Result};
use coact_base::files;
use reqwest::RequestBuilder;
use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

use super::config::{Api, ModelConfig, public_part};
use super::provider::{ANTHROPIC_TOKEN, AZURE_DEPLOYMENTS, GEMINI_COMPATIBLE, Provider};

pub(super) struct Endpoint {
    base_url: Url,
    pub(super) api: Api,
    pub(super) provider: Option<Provider>,
    pub(super) key: Option<SecretString>,
    /// The header that carries the key, where it is no bearer token.
    key_header: Option<&'static str>,
}

impl Endpoint {
    /// `variable` reads the environment.
    pub(super) fn of(config: &ModelConfig, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let (mut base_url, chosen) = address(config, &variable)?;
        let provider = Provider::at(&base_url).or(chosen.filter(|chosen| *chosen == Provider::Azure));
        if provider == Some(Provider::Azure) && base_url.path() == "/" {
            base_url.set_path("/openai/v1");
        }
        let is_anthropic = provider.or(chosen) == Some(Provider::Anthropic);
        let api = config.api.unwrap_or(if is_anthropic { Api::Anthropic } else { Api::OpenAi });
        let owner = provider.filter(|provider| provider.owns(&base_url));
        let is_sent_here = |other: &Provider| other.speaks(api) && other.is_sent_to(&base_url, &variable);
        let entitled = owner.into_iter().chain(chosen).chain(Provider::ALL.into_iter().filter(is_sent_here));
        let allowed: Vec<&str> = match &config.api_key_env {
            Some(named) => vec![named],
            None => entitled.flat_map(Provider::key_variables).copied().collect(),
        };
        let (name, key) = allowed.iter().find_map(|name| Some((*name, variable(name)?))).unzip();
        if key.is_none() && (owner.is_some() || config.api_key_env.is_some()) {
            let cause = format!("the model's key is missing: {} is not set", allowed[0]);
            return Err(Error::new(cause, "set it to your API key"));
        }
        let key_header = match &key {
            _ if api == Api::Anthropic => Some("x-api-key").filter(|_| name != Some(ANTHROPIC_TOKEN)),
            // Azure takes a token of Entra ID, which is a JWT, as a bearer token.
            Some(key) if provider == Some(Provider::Azure) && !key.starts_with("eyJ") => Some("api-key"),
            _ => None,
        };
        Ok(Self { base_url, api, provider, key: key.map(SecretString::from), key_header })
    }

    /// Gemini's own API: beside this model if it is Gemini's, and else at the service of Gemini's key.
    pub(super) fn of_gemini(config: &ModelConfig, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let root = |url: &Url| url.path().trim_end_matches('/').strip_suffix(GEMINI_COMPATIBLE).map(str::to_owned);
        let mut usual = ModelConfig::default();
        usual.base_url = Provider::Gemini.address(&variable);
        let is_own = address(config, &variable).is_ok_and(|(url, _)| root(&url).is_some());
        let mut endpoint = Self::of(if is_own { config } else { &usual }, variable)?;
        endpoint.base_url.set_path(&root(&endpoint.base_url).unwrap_or_default());
        Ok(Self { key_header: Some("x-goog-api-key"), ..endpoint })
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

    pub(super) fn authorise(&self, mut request: RequestBuilder) -> RequestBuilder {
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        match (self.key.as_ref().map(ExposeSecret::expose_secret), self.key_header) {
            (Some(key), Some(header)) => request.header(header, key),
            (Some(key), None) => request.bearer_auth(key),
            (None, _) => request,
        }
    }

    /// For a server that has been sent none, and wants one.
    pub(super) fn how_to_send_a_key(&self) -> String {
        let usual = if self.api == Api::Anthropic { Provider::Anthropic } else { Provider::OpenAi };
        format!(
            "name the variable that holds its key as `api_key_env` beside its `base_url`, or set {} to its address \
             and {} to its key",
            usual.address_variable(),
            usual.key_variables()[0]
        )
    }

    /// What says that its model is still the same behind the same name, if anything does. At Azure, a name is the
    /// user's to give to another model.
    pub(super) fn warrant(&self, config: &ModelConfig) -> Option<serde_json::Value> {
        let is_makers = self.provider.is_some_and(|maker| maker != Provider::Azure && maker.owns(&self.base_url));
        let place = if is_makers { Some(self.shown()) } else { config.endpoint.clone() };
        (is_makers || config.revision.is_some()).then(|| serde_json::json!([place, config.revision]))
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

/// The configured one, or that of the provider which the variables or the API choose.
fn address(config: &ModelConfig, variable: &impl Fn(&str) -> Option<String>) -> Result<(Url, Option<Provider>)> {
    // A server of one's own needs no key.
    let is_set = |provider: &Provider| {
        provider.key_variables().iter().any(|name| variable(name).is_some())
            || *provider == Provider::OpenAi && variable(provider.address_variable()).is_some()
    };
    let fitting = || Provider::ALL.into_iter().filter(|provider| config.api.is_none_or(|api| provider.speaks(api)));
    let chosen = fitting().find(is_set).or(config.api.and(fitting().next())).filter(|_| config.base_url.is_none());
    let written = config.base_url.clone().or_else(|| chosen?.address(variable)).ok_or_else(|| {
        Error::new(
            "no model is configured: there is no endpoint and no API key",
            "pass --base-url (an OpenAI-compatible endpoint), or set OPENAI_API_KEY, ANTHROPIC_API_KEY, \
             GEMINI_API_KEY, or AZURE_OPENAI_API_KEY with AZURE_OPENAI_ENDPOINT; `--agents oracle,noop` needs no model",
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

    /// The address of a chat request, the key's variable and the default model. A variable is `NAME` or `NAME=VALUE`.
    fn resolved(base_url: Option<&str>, variables: &str) -> String {
        let config = serde_json::from_value(serde_json::json!({ "base_url": base_url })).unwrap();
        let set = || variables.split(' ').map(|variable| variable.split_once('=').unwrap_or((variable, variable)));
        let value = |wanted: &str| set().find(|(name, _)| *name == wanted).map(|(_, value)| value.to_owned());
        Endpoint::of(&config, value).map_or_else(
            |error| error.cause().to_owned(),
            |endpoint| {
                let key = endpoint.key.as_ref().map_or("-", ExposeSecret::expose_secret);
                format!("{} {key} {}", endpoint.url(endpoint.api.path()), endpoint.default_model().unwrap_or("-"))
            },
        )
    }

    #[test]
    fn only_a_makers_own_api_vouches_for_a_name() {
        let vouches = |base_url: &str, revision: Option<&str>| {
            let config =
                serde_json::from_value(serde_json::json!({ "base_url": base_url, "revision": revision })).unwrap();
            let key = |name: &str| name.ends_with("_API_KEY").then(|| "key".to_owned());
            Endpoint::of(&config, key).unwrap().warrant(&config).is_some()
        };

        for own in ["api.openai.com/v1", "api.anthropic.com/v1", "generativelanguage.googleapis.com/v1beta/openai"] {
            assert!(vouches(&format!("https://{own}"), None), "{own}");
        }
        for other in ["https://team.openai.azure.com", "https://api.openai.com.example/v1", "http://localhost:8000/v1"]
        {
            assert!(!vouches(other, None) && vouches(other, Some("one")), "{other}");
        }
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
                "ANTHROPIC_API_KEY OPENAI_API_KEY",
                "https://api.openai.com/v1/chat/completions OPENAI_API_KEY gpt-6-luna".into(),
            ),
            (
                None,
                "ANTHROPIC_API_KEY",
                "https://api.anthropic.com/v1/messages ANTHROPIC_API_KEY claude-haiku-4-5".into(),
            ),
            (None, "GEMINI_API_KEY", format!("{gemini}/chat/completions GEMINI_API_KEY gemini-3.8-flash")),
            (Some(gemini), "GOOGLE_API_KEY", format!("{gemini}/chat/completions GOOGLE_API_KEY gemini-3.8-flash")),
            (Some(gemini), "OPENAI_API_KEY", "the model's key is missing: GEMINI_API_KEY is not set".into()),
            (
                Some("https://eu.api.openai.com/v1/"),
                "OPENAI_API_KEY",
                "https://eu.api.openai.com/v1/chat/completions OPENAI_API_KEY gpt-6-luna".into(),
            ),
            (
                None,
                "AZURE_OPENAI_API_KEY AZURE_OPENAI_ENDPOINT=https://team.openai.azure.com",
                "https://team.openai.azure.com/openai/v1/chat/completions AZURE_OPENAI_API_KEY -".into(),
            ),
            (
                Some(deployment),
                "OPENAI_API_KEY AZURE_OPENAI_API_KEY",
                format!("{deployment} AZURE_OPENAI_API_KEY mine"),
            ),
            (
                None,
                "ANTHROPIC_API_KEY OPENAI_BASE_URL=http://own.test/v1",
                "http://own.test/v1/chat/completions - -".into(),
            ),
        ] {
            assert_eq!(resolved(base_url, variables), expected);
        }
    }

    #[test]
    fn an_address_that_only_looks_like_a_makers_or_a_named_one_gets_no_key() {
        let variables = "OPENAI_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY AZURE_OPENAI_API_KEY \
                         OPENAI_BASE_URL=https://gateway.test/team";
        let key = |url| resolved(Some(url), variables).split(' ').nth(1).unwrap().to_owned();

        assert_eq!(key("https://gateway.test/team/v1"), "OPENAI_API_KEY");
        for stranger in [
            "http://api.openai.com/v1",
            "https://api.openai.com.stranger.test/v1",
            "https://stranger.test/openai/deployments/mine",
            "https://team.openai.azure.stranger.test",
            "https://stranger.cloudapp.azure.com/openai/v1",
            "https://gateway.test/teammate",
            "http://gateway.test/team",
        ] {
            assert_eq!(key(stranger), "-", "{stranger}");
        }
    }
}
