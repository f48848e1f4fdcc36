//! A site whose images are at hand, so that copies of it can boot.

mod setup;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use coact_base::error::{Error, Result};
use coact_base::files::{self, sha256};
use coact_base::process::CommandLine;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Notice;
use crate::engine::{Engine, Image};
use crate::instance::{Blueprint, Instance};
use crate::mounts::{Mount, Source};
use crate::recipe::{Recipe, Service, health_of};
use crate::size::Size;
use crate::survey::Survey;

pub struct Stack {
    pub identity: Identity,
    engine: &'static Engine,
    blueprint: Blueprint,
    site: String,
    setup: Vec<CommandLine>,
    /// In the cache, for what is kept of exactly this site on this engine.
    folder: PathBuf,
    stated_memory: Option<Size>,
    _claims: Vec<File>,
}

/// What of a site's containers can change a result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// Of each container's image, before the set-up.
    digests: BTreeMap<String, String>,
    /// Of their commands and variables, the set-up and the address.
    settings_sha256: String,
    /// Of the files that they get from this machine.
    files_sha256: String,
}

/// What an earlier copy took.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Measures {
    pub boot_seconds: Option<f64>,
    pub memory: Option<Size>,
}

impl Stack {
    /// Changes nothing.
    pub fn of(Survey { recipe, composition, engine, images }: &Survey) -> Result<Self> {
        let (engine, mut services, mut port) = (engine.clone()?, Vec::new(), recipe.port.or(composition.port));
        for (service, image) in composition.services.iter().zip(images) {
            let missing = || Error::new(format!("the engine has no image {}", service.image), "build it or load it");
            let image = image.as_ref().ok_or_else(missing)?;
            if service.name == composition.main && port.is_none() {
                port = <[u16; 1]>::try_from(image.ports()).ok().map(|[only]| only);
            }
            services.push(completed(service, image));
        }
        let port = port.ok_or_else(|| {
            Error::new(
                "it is not clear on which port it serves its pages",
                "set `port` to the port inside the container",
            )
        })?;
        let mounts = || services.iter().flat_map(|service| &service.mounts);
        if let Some(path) = mounts().filter_map(Mount::path).find(|path| !path.exists()) {
            return Err(Error::new(
                format!("it mounts {}, which does not exist", path.display()),
                "correct its `volumes`",
            ));
        }
        let identity = Identity {
            digests: services.iter().map(|service| (service.name.clone(), service.image.clone())).collect(),
            settings_sha256: sha256(json!([services, port, recipe.url, recipe.setup]).to_string()),
            files_sha256: sha256(String::from_iter(mounts().filter_map(Mount::hash))),
        };
        // A set-up keeps the files that are copied, and not those that are only read, so it holds for one way alone.
        let are_copied = Vec::from_iter(mounts().map(|mount| matches!(mount.source, Source::Copied(_))));
        // After the identity, as they may hold secrets and differ between machines.
        services.iter_mut().for_each(|service| service.env.extend(variables(recipe)));
        let key = sha256(json!([engine.address, identity, services, are_copied]).to_string());
        Ok(Self {
            identity,
            engine,
            blueprint: Blueprint {
                services,
                main: composition.main.clone(),
                port,
                timeout: recipe.timeout,
                saved: None,
            },
            site: recipe.site.clone(),
            setup: recipe.setup.clone(),
            folder: files::cache_folder()?.join(format!("sites/{}-{key:.12}", recipe.site)),
            stated_memory: recipe.memory,
            _claims: Vec::new(),
        })
    }

    /// Runs the set-up, unless an earlier run has kept its outcome. `is_read_only` if no agent can change the site.
    pub async fn prepared(mut self, is_read_only: bool, notice: Notice<'_>) -> Result<Self> {
        for mount in self.blueprint.services.iter().flat_map(|service| &service.mounts) {
            let (Source::ReadOnly(name) | Source::Shared(name)) = &mount.source else { continue };
            // The engine would make an empty one, and keep it.
            if mount.path().is_none() && !self.engine.has_volume(name).await? {
                return Err(Error::new(
                    format!("the engine has no volume {name}"),
                    "make it, or correct the site's `volumes`",
                ));
            }
            if mount.is_shared() {
                self._claims.push(claim(name, is_read_only)?);
            }
        }
        if !self.setup.is_empty() {
            self.blueprint = setup::outcome(self.engine, &self.blueprint, &self.setup, &self.folder, || {
                notice(format!("setting up {}; later runs start from what this leaves", self.site));
            })
            .await?;
        }
        Ok(self)
    }

    pub async fn boot(&self) -> Result<Instance> {
        Instance::boot(self.engine, &self.blueprint).await
    }

    /// With the memory that its makers state, if that is more.
    pub fn measures(&self) -> Measures {
        let measured: Measures = files::read_json(&self.folder.join("measures.json")).unwrap_or_default();
        Measures { memory: measured.memory.max(self.stated_memory), ..measured }
    }

    /// Keeps what a copy that has just become ready takes, for this run and later ones.
    pub async fn measure(&self, copy: &Instance, boot_seconds: f64) {
        let memory = copy.memory().await.filter(|memory| memory.0 > 0);
        if memory.is_some() || self.measures().boot_seconds.is_none() {
            _ = files::write_json(
                &self.folder.join("measures.json"),
                &Measures { boot_seconds: Some(boot_seconds), memory },
            );
        }
    }
}

/// With what its image says.
fn completed(service: &Service, image: &Image) -> Service {
    let is_free = |target: &&str| service.mounts.iter().all(|mount| mount.target != *target);
    let fresh =
        |target: &str| Mount { target: target.to_owned(), source: Source::Fresh(format!("{}{target}", service.name)) };
    let of_image = image.health_test().filter(|_| service.is_awaited).and_then(health_of);
    Service {
        image: image.id.clone(),
        mounts: service.mounts.iter().cloned().chain(image.volumes().filter(is_free).map(fresh)).collect(),
        health: service.health.clone().or(of_image),
        ..service.clone()
    }
}

/// A Compose file says itself where the user's variables go.
fn variables(recipe: &Recipe) -> impl Iterator<Item = (String, String)> {
    let passed = recipe.passed.iter().filter(|_| recipe.compose.is_none());
    let passed = passed.filter_map(|name| Some((name.clone(), files::variable(name)?)));
    passed.chain([("COACT_SITE_URL".to_owned(), recipe.url.clone())])
}

/// Two servers that write to the same data would ruin it.
fn claim(source: &str, is_read_only: bool) -> Result<File> {
    if !is_read_only {
        let cause = format!("every copy would write to {source}, so none would be clean");
        return Err(Error::new(cause, "mount it read-only, or set `read_only = true` if no agent can change the site"));
    }
    let file = setup::lock_file(&files::cache_folder()?.join(format!("sites/{:.12}.lock", sha256(source))))?;
    file.try_lock().map_err(|_| {
        Error::new(
            format!("another run is using {source}"),
            "wait for it to end, or give both one running site by its `url`",
        )
    })?;
    Ok(file)
}
