//! What a site's containers are made from, as its table or its Compose file says.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use coact_base::process::CommandLine;
use serde::Serialize;

use crate::download::Data;
use crate::mounts::Mount;
use crate::size::Size;

#[derive(Debug, Clone, Default)]
pub struct Recipe {
    pub site: String,
    /// The address that every copy believes to be its own.
    pub url: String,
    /// The container that serves the pages. With a Compose file, only its `name` and its `health` count.
    pub main: Service,
    /// Without a Compose file: those that must be ready before it starts.
    pub companions: Vec<Service>,
    pub compose: Option<PathBuf>,
    /// Inside that container.
    pub port: Option<u16>,
    /// Variables of the user's, for the container or the Compose file.
    pub passed: Vec<String>,
    pub setup: Vec<CommandLine>,
    /// For a boot, and for each command of the set-up.
    pub timeout: Duration,
    /// Where the image is published as a file. A registry's image of the same name would be a stranger's.
    pub archive: Option<String>,
    /// What the image takes, and what one copy needs, as far as its makers say.
    pub disk: Option<Size>,
    pub memory: Option<Size>,
    pub data: Vec<Data>,
}

/// One container of a copy. All that is serialised can change what the site does.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Service {
    pub name: String,
    #[serde(skip)]
    pub image: String,
    pub entrypoint: Option<CommandLine>,
    pub command: Option<CommandLine>,
    pub env: BTreeMap<String, String>,
    pub mounts: Vec<Mount>,
    pub shm_size: Option<Size>,
    #[serde(skip)]
    pub memory: Option<Size>,
    /// It is ready once this succeeds inside it.
    #[serde(skip)]
    pub health: Option<CommandLine>,
    pub user: Option<String>,
    pub working_dir: Option<String>,
    pub hostname: Option<String>,
    /// Its further names on the copy's network.
    pub aliases: Vec<String>,
    /// It does a job, such as a migration, and must have ended well before the next starts.
    pub ends: bool,
    /// Another waits for its health, so its image's check stands in for a `health`.
    #[serde(skip)]
    pub(crate) is_awaited: bool,
    /// The Compose file says how to build its image, so no registry has it.
    #[serde(skip)]
    pub(crate) is_built: bool,
}

impl Service {
    pub fn new(name: &str, image: &str) -> Self {
        Self { name: name.to_owned(), image: image.to_owned(), ..Self::default() }
    }
}

/// A command as the engine takes it.
pub(crate) fn words(line: &CommandLine) -> Vec<&str> {
    match line {
        CommandLine::Shell(line) => vec!["/bin/sh", "-c", line],
        CommandLine::Words(words) => words.iter().map(String::as_str).collect(),
    }
}

/// A health check's command, as images and Compose files give it.
pub(crate) fn health_of(test: &[String]) -> Option<CommandLine> {
    match test.split_first()? {
        (kind, rest) if kind == "CMD" => Some(CommandLine::Words(rest.to_vec())),
        (kind, rest) if kind == "CMD-SHELL" => Some(CommandLine::Shell(rest.join(" "))),
        _ => None,
    }
}
