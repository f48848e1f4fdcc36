//! The agent protocol, for an agent written in Rust. `docs/own-agent.md` describes it for any language.
//!
//! Implement [`Agent`], call [`serve`] from `main`, and name the program in a config file:
//! `[agents.NAME] command = ["path/to/it"]`. `examples/rust_agent.rs` is a whole one.

use std::io::{self, BufRead, Write};

use serde::{Deserialize, Serialize};

/// The version in every message to an agent.
pub const VERSION: u32 = 1;

/// Plays one episode. Each episode gets a new process.
pub trait Agent {
    /// Decides what to do on a page.
    fn step(&mut self, observation: &Observation) -> Reply;
}

/// All that an agent is told.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observation {
    /// The protocol's version.
    pub protocol: u32,
    /// What to achieve.
    pub objective: String,
    /// The pictures that come with the task, each a PNG or JPEG file as a `data:` URL.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<String>,
    /// The focused tab's address.
    pub url: String,
    /// The tabs and the accessibility tree of the viewport, as the built-in agents get them.
    pub observation: String,
    /// The lines of that tree.
    pub elements: Vec<Element>,
    /// The set of actions that the agent has: `webarena` or `full`.
    #[serde(default)]
    pub actions: String,
    /// The last action with what came of it, or what was wrong with the last reply.
    pub previous: Option<String>,
    /// Whether that action or reply was refused.
    pub previous_failed: bool,
    /// The viewport as a PNG file in Base64, if the run shows pictures or the last reply asked for one.
    /// One that was asked for is empty while a dialog is open.
    pub screenshot: Option<String>,
}

/// One line of the accessibility tree.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Element {
    /// Its number, for actions on this page. Plain text in a compact observation has 0, and takes no action.
    pub id: u32,
    /// As `link` or `textbox`.
    pub role: String,
    /// Its accessible name.
    pub name: String,
    /// What a field holds.
    pub value: String,
}

/// An agent's answer to an [`Observation`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// The version that the agent needs, if it says.
    #[serde(skip_serializing)]
    pub(crate) protocol: u32,
    pub(crate) action: Option<String>,
    pub(crate) screenshot: bool,
    pub(crate) thought: Option<String>,
    pub(crate) prompt_tokens: u64,
    pub(crate) completion_tokens: u64,
}

impl Reply {
    /// An action in WebArena's notation, as `click [12]` or `stop [42]`.
    pub fn action(action: impl Into<String>) -> Self {
        Self { action: Some(action.into()), ..Self::default() }
    }

    /// Asks for the same observation with a screenshot. It costs no step.
    pub fn screenshot() -> Self {
        Self { screenshot: true, ..Self::default() }
    }

    /// Adds reasoning, for the trace.
    pub fn with_thought(self, thought: impl Into<String>) -> Self {
        Self { thought: Some(thought.into()), ..self }
    }

    /// Adds the tokens that this step took, for the episode's row.
    pub fn with_tokens(self, prompt_tokens: u64, completion_tokens: u64) -> Self {
        Self { prompt_tokens, completion_tokens, ..self }
    }
}

/// Answers observations on standard input until it closes. The agent must print nothing else to standard output.
pub fn serve(mut agent: impl Agent) -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        let observation: Observation = serde_json::from_str(&line?)?;
        if observation.protocol > VERSION {
            let version = observation.protocol;
            return Err(io::Error::other(format!(
                "coact speaks protocol version {version}; build the agent against it"
            )));
        }
        let reply = agent.step(&observation);
        writeln!(io::stdout(), "{}", serde_json::to_string(&reply)?)?;
    }
    Ok(())
}
