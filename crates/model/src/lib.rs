//! Chat models behind OpenAI's or Anthropic's APIs, the replies that a run keeps, and the proxy for a user's agent.

mod adjustments;
mod answer;
mod caller;
mod config;
mod endpoint;
mod failure;
mod model;
mod price;
mod prompts;
mod provider;
mod quota;
mod relay;
mod replies;
mod reply;
mod request;
mod retry;
mod sameness;
mod service;
mod wire;

pub use caller::{Caller, Exchange};
pub use config::{Api, Format, ModelConfig, ModelSpec, REASONING_TOKENS};
pub use endpoint::name_endpoints;
pub use model::Model;
pub use prompts::{Prompts, Template, fill, slots_in};
pub use provider::key_variables;
pub use quota::Quota;
pub use relay::{Clock, Halt, Relay, RelayTerms, Upstream, without_numbers};
pub use replies::{Digest, Origin, Replies, digest};
pub use reply::{Reply, ToolCall, Usage, count_tokens};
pub use request::{Message, PICTURE_TOKENS, Picture, Prompt, Role, Round, Tool, ToolResult};
pub use sameness::Sameness;
pub use wire::{GRID_SIZE, GRID_TOOL, OPENAI_COMPUTER_CALL};
