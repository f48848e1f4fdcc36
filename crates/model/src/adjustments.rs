//! How requests are fitted to one model: by what its service is known to want, and by what it refuses.

use coact_base::error::{Error, Result};

use super::config::{Api, ModelConfig, REASONING_TOKENS, Setting};
use super::endpoint::Endpoint;
use super::provider::Provider;
use super::request::Request;

/// Anthropic's tools for using a computer, the newest first, each with the beta that it needs.
const COMPUTER_TOOLS: [(&str, Option<&str>); 3] = [
    ("computer_toolset_20260801", None),
    ("computer_20251124", Some("computer-use-2025-11-24")),
    ("computer_20250124", Some("computer-use-2025-01-24")),
];

pub(super) struct Adjustments {
    api: Api,
    api_for_tools: Api,
    /// Reasoning models refuse the older name, which is the only one that some servers know.
    pub(super) limit_name: &'static str,
    has_renamed_limit: bool,
    room: Room,
    dropped: Vec<Setting>,
    /// For an Anthropic model that takes no level of effort.
    pub(super) thinks_by_budget: bool,
    computer_tool: usize,
    /// For the user.
    pub(super) notes: Vec<String>,
}

/// For reasoning, beyond the configured limit on a reply.
#[derive(PartialEq)]
enum Room {
    NotNeeded,
    Given,
    Refused,
}

impl Adjustments {
    pub(super) fn new(endpoint: &Endpoint, config: &ModelConfig) -> Self {
        let is_openai = matches!(endpoint.provider, Some(Provider::OpenAi | Provider::Azure));
        let mut adjustments = Self {
            api: endpoint.api,
            api_for_tools: if endpoint.has_responses() { Api::Responses } else { endpoint.api },
            limit_name: if is_openai { "max_completion_tokens" } else { "max_tokens" },
            has_renamed_limit: false,
            room: Room::NotNeeded,
            dropped: Vec::new(),
            thinks_by_budget: false,
            computer_tool: 0,
            notes: Vec::new(),
        };
        // The makers' models decide for each request whether to reason, so one trial would not show it.
        if endpoint.provider.is_some() || config.reasoning_effort.as_deref().is_some_and(|effort| effort != "none") {
            adjustments.make_room(config);
        }
        adjustments
    }

    pub(super) fn api(&self, request: &Request) -> Api {
        if request.has_tools() { self.api_for_tools } else { self.api }
    }

    pub(super) fn max_tokens(&self, config: &ModelConfig) -> u32 {
        if self.room == Room::Given { REASONING_TOKENS } else { config.max_tokens() }
    }

    pub(super) fn sends(&self, setting: Setting) -> bool {
        !self.dropped.contains(&setting)
    }

    /// Its type, and its beta.
    pub(super) fn computer_tool(&self) -> (&'static str, Option<&'static str>) {
        COMPUTER_TOOLS[self.computer_tool]
    }

    /// For a model that reasons. False if nothing changes.
    pub(super) fn make_room(&mut self, config: &ModelConfig) -> bool {
        let is_due = self.room == Room::NotNeeded && config.leaves_room();
        if is_due {
            self.room = Room::Given;
        }
        is_due
    }

    pub(super) fn room_note(&self, config: &ModelConfig) -> Option<String> {
        let usual = config.max_tokens();
        (self.room == Room::Given).then(|| format!("max_tokens is {REASONING_TOKENS}, not {usual}, as it may reason"))
    }

    /// Changes what a refusal names. False if it names nothing that can be changed; each change is made once.
    pub(super) fn learn(&mut self, refusal: &str, config: &ModelConfig, request: &Request) -> Result<bool> {
        let words = refusal.to_lowercase();
        let names = |name: &str| words.contains(name);
        let is_sent = |setting: &Setting| config.has(*setting) && self.sends(*setting);
        // Of two that cannot go together, the later one goes.
        let named = [Setting::TopP, Setting::Temperature, Setting::ReasoningEffort]
            .into_iter()
            .filter(|setting| {
                is_sent(setting) && (names(&setting.to_string()) || names(&setting.to_string().replace('_', ".")))
            })
            .min_by_key(|setting| config.insists_on(*setting));
        let is_about_limit = names("max_tokens") || names("max_completion_tokens") || names("max_output_tokens");
        let is_size = ["too large", "at most", "maximum", "less than", "context"].into_iter().any(names);
        let note = if request.has_tools() && self.api_for_tools == Api::OpenAi && names("/responses") {
            self.api_for_tools = Api::Responses;
            "tools go to /responses, as it takes none on /chat/completions".to_owned()
        } else if request.has_computer && names(self.computer_tool().0) && self.computer_tool + 1 < COMPUTER_TOOLS.len()
        {
            self.computer_tool += 1;
            format!("it lacks {}, so it is offered an older computer tool", COMPUTER_TOOLS[self.computer_tool - 1].0)
        } else if let Some(setting) = named {
            if config.insists_on(setting) {
                let hint = format!("remove `{setting}` from the config, or add optional = [\"{setting}\"] beside it");
                return Err(Error::new(format!("the model refuses `{setting}`: {refusal}"), hint));
            }
            self.dropped.push(setting);
            if setting != Setting::ReasoningEffort && !names("both") {
                self.make_room(config);
            }
            format!("{setting} is left out, as it refuses it")
        } else if self.api == Api::Anthropic
            && is_sent(&Setting::ReasoningEffort)
            && !self.thinks_by_budget
            && (names("adaptive") || names("effort parameter"))
        {
            self.thinks_by_budget = true;
            "reasoning_effort is sent as a budget of thinking tokens, as it refuses adaptive thinking".to_owned()
        } else if is_about_limit && is_size && self.room == Room::Given {
            self.room = Room::Refused;
            format!("max_tokens stays {}, as it refuses {REASONING_TOKENS}", config.max_tokens())
        } else if self.api(request) == Api::OpenAi && names(self.limit_name) && !is_size && !self.has_renamed_limit {
            let refused = self.limit_name;
            self.has_renamed_limit = true;
            self.limit_name = if refused == "max_tokens" { "max_completion_tokens" } else { "max_tokens" };
            if refused == "max_tokens" {
                self.make_room(config);
            }
            format!("{refused} is sent as {}", self.limit_name)
        } else {
            return Ok(false);
        };
        self.notes.push(note);
        Ok(true)
    }
}
