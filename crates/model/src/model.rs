//! One model with its settings: found at its endpoint, tried out, and asked.

use std::sync::Arc;

use coact_base::error::{Error, Fault, Result};
use coact_base::files::variable;

use super::config::ModelConfig;
use super::endpoint::Endpoint;
use super::failure::Kind;
use super::quota::Quota;
use super::reply::Reply;
use super::request::{Prompt, Request};
use super::service::Service;

pub struct Model {
    /// With the name filled in.
    pub config: ModelConfig,
    /// A replay has none.
    service: Option<Service>,
}

impl Model {
    /// Checks that the endpoint answers, without spending a token.
    pub async fn connect(config: &ModelConfig, quota: Arc<Quota>) -> Result<Self> {
        let service = Service::new(Endpoint::of(config, variable)?, config, quota)?;
        let served = service.served_models().await?;
        let only = (served.len() == 1).then(|| served[0].as_str());
        let name = config.name.as_deref().or(service.endpoint.default_model()).or(only).ok_or_else(|| {
            let choices: String = served.iter().take(8).map(|name| format!(" {name}")).collect();
            let offer = if served.is_empty() { String::new() } else { format!("; it serves{choices}") };
            Error::new(
                format!("no model is named for {}", service.endpoint.shown()),
                format!("pass --model NAME{offer}"),
            )
        })?;
        let mut config = config.clone();
        config.name = Some(name.to_owned());
        Ok(Self { config, service: Some(service) })
    }

    /// A model whose replies all come from a recording.
    pub fn recorded(config: &ModelConfig) -> Self {
        Self { config: config.clone(), service: None }
    }

    pub fn name(&self) -> &str {
        self.config.name.as_deref().unwrap_or_default()
    }

    /// Whether another run's reply to the same request is sure to be this model's.
    pub fn may_reuse(&self) -> bool {
        self.service.as_ref().is_some_and(|service| service.endpoint.warrant(&self.config).is_some())
    }

    /// Sends a small prompt of the kind that the run will send, and fits later requests to what the model refuses.
    /// An error is in the settings. A fault is the service's, and may pass.
    pub async fn try_out(&mut self, prompt: Prompt, table: &str) -> Result<Option<Fault>> {
        let Self { config, service: Some(service) } = self else { return Ok(None) };
        let request = Request::new(prompt, Vec::new(), config.format);
        loop {
            let failure = match service.complete(config, &request).await {
                Ok(reply) if reply.has_reasoned && service.adjustments.make_room(config) => continue,
                Ok(reply) if reply.cut_off && reply.has_reasoned => {
                    let cause = "even the model's reply to a trial call was cut off at max_tokens, which its reasoning counts toward";
                    return Err(Error::new(cause, format!("raise max_tokens under [{table}]")));
                }
                Ok(_) => return Ok(None),
                Err(failure) => failure,
            };
            let said = service.describe(&failure);
            let hint = match failure.kind {
                Kind::Refused if service.adjustments.learn(&said, config, &request)? => continue,
                Kind::Refused => {
                    "change the setting that this names, or choose another --model, --reply-format or --observation"
                }
                Kind::Unknown => "check --model and --base-url; the model may have been retired",
                _ => return Ok(Some(service.fault(&failure))),
            };
            return Err(Error::new(format!("{} refuses a trial call: {said}", service.endpoint.shown()), hint));
        }
    }

    /// How its requests differ from its settings.
    pub fn adjustments(&self) -> Vec<String> {
        let Some(Service { adjustments, .. }) = &self.service else { return Vec::new() };
        adjustments.notes.iter().cloned().chain(adjustments.room_note(&self.config)).collect()
    }

    pub(super) async fn complete(&self, request: &Request) -> Result<Reply, Fault> {
        let service = self.service.as_ref().ok_or_else(|| Fault::Replay("no reply was recorded".to_owned()))?;
        service.complete(&self.config, request).await.map_err(|failure| service.fault(&failure))
    }
}
