//! Chromium: starting it, giving each episode a context of its own, observing and acting.
//!
//! WebDriver starts the browser and navigates. Contexts, events, input and the accessibility tree
//! go over the browser's DevTools socket, because WebDriver has no events and costs a call per node.

mod action;
mod activity;
mod aliases;
mod containment;
mod cue;
mod devtools;
mod driver;
mod hands;
mod har;
mod keys;
mod launch;
mod observe;
mod passwords;
mod perform;
mod quoted;
mod reach;
mod redact;
mod session;
mod setting;
mod storage;
mod trust;
mod view;

use std::path::PathBuf;
use std::time::Duration;

pub use action::{Action, ActionSet, Button, Direction, Place, Point, Tool, upheld, without_thinking};
pub use activity::Deed;
pub use aliases::Aliases;
pub use cue::{Cue, Input, Mark, Whereabouts};
pub use devtools::browser::Cookie;
pub use launch::Browser;
pub use observe::{Element, Observation, fingerprint};
pub use perform::Performed;
pub use reach::{Reach, describe_blocked};
use serde::{Deserialize, Serialize};
pub use session::Session;
pub use setting::Setting;
pub use storage::Storage;
pub use trust::Trust;
pub use view::View;

/// In CSS pixels.
pub const USUAL_WINDOW: [u32; 2] = [1280, 720];

/// The width and the height of a window, where none stands for the usual one.
pub fn window_size(window: Option<[u32; 2]>) -> [f64; 2] {
    window.unwrap_or(USUAL_WINDOW).map(f64::from)
}

/// The `[browser]` table of a config file.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BrowserConfig {
    /// Chromium or Chrome; by default found on `PATH`. `CHROMIUM` overrides it.
    pub binary: Option<PathBuf>,
    /// chromedriver; by default found on `PATH`. `CHROMEDRIVER` overrides it.
    pub driver: Option<PathBuf>,
    /// The address of a running chromedriver on this machine or of a Selenium Grid, instead of a driver of our own.
    #[serde(serialize_with = "launch::store_address")]
    pub webdriver: Option<String>,
    /// Show the browser's window.
    pub headed: bool,
    /// Hosts that pages may reach besides the task's sites, as `cdn.example.com` or `*.example.com:8080`.
    pub allow: Vec<String>,
    /// The longest wait for a page to answer, or for the browser to carry out a command.
    pub timeout_seconds: u32,
    /// The longest wait for one request or a run of timers once the page is there.
    pub settle_seconds: u32,
    /// What agents are shown: a text (`webarena`, `compact` or `page`), a picture (`screenshot` or `marks`), or one of
    /// each, as `marks+compact`. By default `webarena` for WebArena and MiniWoB++, and otherwise `compact`.
    pub observation: Option<View>,
    /// What agents can do: `webarena` or `full`. By default `full` for MiniWoB++, WebArena-Infinity and uploads.
    #[serde(deserialize_with = "coact_base::words::any_case")]
    pub actions: Option<ActionSet>,
    /// A longer observation is cut, and says so.
    pub max_observation_tokens: usize,
    /// Fetch the whole accessibility tree: the same observation, more slowly.
    pub full_tree: bool,
    /// Each container that starts gives the machine a new address, so the browser must not hear of those.
    #[serde(skip)]
    pub is_beside_containers: bool,
}

impl Default for BrowserConfig {
    fn default() -> Self {
        Self {
            binary: None,
            driver: None,
            webdriver: None,
            headed: false,
            allow: Vec::new(),
            timeout_seconds: 30,
            settle_seconds: 5,
            observation: None,
            actions: None,
            max_observation_tokens: 8000,
            full_tree: false,
            is_beside_containers: false,
        }
    }
}

impl BrowserConfig {
    pub fn view(&self) -> View {
        self.observation.unwrap_or_default()
    }

    pub fn action_set(&self) -> ActionSet {
        self.actions.unwrap_or_default()
    }

    /// Whether agents have WebArena's own observation and its own actions, to which nothing is added.
    fn is_as_published(&self) -> bool {
        self.view() == View::WEBARENA && self.action_set() == ActionSet::Webarena
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.into())
    }

    fn settle(&self) -> Duration {
        Duration::from_secs(self.settle_seconds.into())
    }
}
