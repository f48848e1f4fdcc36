//! The keys of a site that runs in containers, over those of its benchmark's own image.

use std::collections::BTreeMap;

use coact_base::error::{Error, Result};
use coact_base::files::plain;
use coact_container::{Data, Mount, Recipe, Service, Size};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SiteConfig;
use super::copies::address;

/// Whose images of WebArena's sites are started.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ImageSet {
    /// Those of WebArena's authors.
    Original,
    /// WebArena-Verified's, which are smaller, and not quite the same sites.
    Verified,
}

/// An image of a benchmark's site.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Published {
    sets: Vec<ImageSet>,
    /// Where it is downloaded, if no registry has it.
    archive: Option<String>,
    disk: Size,
    /// What one copy needs, if its makers say.
    needs_memory: Option<Size>,
    #[serde(default)]
    data: Vec<Data>,
    /// As a user would write it. Its volumes are in the folder of the data.
    site: SiteConfig,
    /// The containers that must be ready before that one starts, by the names under which it knows them.
    #[serde(default)]
    beside: BTreeMap<String, SiteConfig>,
}

impl SiteConfig {
    pub fn is_in_containers(&self) -> bool {
        self.image.is_some() || self.compose.is_some() || self.published.is_some()
    }

    /// Whether nothing says where it runs or how it is reset.
    pub(crate) fn is_unplaced(&self) -> bool {
        let has_reset = (self.reset.is_some() && !self.is_never_reset()) || self.reset_url.is_some();
        !self.has_place() && !has_reset
    }

    /// Has it started from the one of its benchmark's `images` that is in this set, if one is.
    pub(crate) fn take_image(&mut self, images: &'static [Published], set: ImageSet) {
        self.published = images.iter().find(|image| image.sets.contains(&set));
        let Some(Published { site: usual, .. }) = self.published else { return };
        self.ready_url = self.ready_url.take().or(usual.ready_url.clone());
        self.start_timeout_seconds = self.start_timeout_seconds.or(usual.start_timeout_seconds);
        self.posting_limit_lifted |= usual.posting_limit_lifted;
    }

    /// Present if it runs in containers.
    pub(in crate::site) fn recipe(&self, site: &str) -> Result<Option<Recipe>> {
        let invalid = |cause: &str, hint: &str| Error::new(format!("[sites.{site}]: {cause}"), hint);
        if !self.is_in_containers() {
            return Ok(None);
        }
        self.check_paths(site)?;
        let clashes = [
            ("start", self.start.is_some()),
            ("replicas", !self.replicas.is_empty()),
            ("reset", self.reset.is_some() && !self.is_never_reset()),
            ("ca_file", self.ca_file.is_some()),
        ];
        if let Some((key, _)) = clashes.into_iter().find(|(_, is_set)| *is_set) {
            return Err(invalid(
                &format!("a site in containers has no `{key}`"),
                "remove it; coact makes the clean copies",
            ));
        }
        if let Some(key) = self.keys_of_an_image().next().filter(|_| self.compose.is_some()) {
            return Err(invalid(&format!("a site with `compose` has no `{key}`"), "say that in the Compose file"));
        }
        let none = Self::default();
        let usual = self.published.map_or(&none, |published| &published.site);
        let (mut mounts, data) = (Vec::new(), Data::folder()?);
        for (written, folder) in [(usual, &data), (self, &self.folder)]
            .iter()
            .flat_map(|(own, folder)| own.volumes.iter().map(move |written| (written, folder)))
        {
            mounts.push(Mount::parse(written, folder).map_err(|e| invalid(&e, "correct `volumes`"))?);
        }
        let name = if self.compose.is_some() { self.service.as_deref().unwrap_or_default() } else { site };
        let mut main =
            Service::new(name, self.image.as_ref().or(usual.image.as_ref()).map_or("", |image| image.trim()));
        main.entrypoint = self.entrypoint.clone().or(usual.entrypoint.clone());
        main.command = self.command.clone().or(usual.command.clone());
        main.health = self.ready_command.clone().or(usual.ready_command.clone());
        main.env = usual.env.iter().chain(&self.env).map(|(name, value)| (name.clone(), plain(value))).collect();
        (main.mounts, main.shm_size, main.memory) = (mounts, self.shm_size.or(usual.shm_size), self.memory);
        let mut companions = Vec::new();
        for (name, config) in self.published.iter().flat_map(|published| &published.beside) {
            companions.extend(Self { folder: data.clone(), ..config.clone() }.recipe(name)?.map(|recipe| recipe.main));
        }
        let own_address = self.url.clone().or(self.known.map(|profile| profile.address.clone()));
        Ok(Some(Recipe {
            site: site.to_owned(),
            url: address(site, &own_address.unwrap_or(format!("{}.localhost", site.replace('_', "-"))))?,
            main,
            companions,
            compose: self.compose.as_ref().map(|file| self.folder.join(file)),
            port: self.port.or(usual.port),
            passed: self.pass_env.clone(),
            setup: [&usual.setup[..], &self.setup].concat(),
            timeout: self.start_timeout(),
            archive: self.published.and_then(|published| published.archive.clone()),
            disk: self.published.map(|published| published.disk),
            memory: self.published.and_then(|published| published.needs_memory),
            data: self.published.map(|published| published.data.clone()).unwrap_or_default(),
        }))
    }

    /// They would do nothing, and the user would believe that they had.
    pub(crate) fn refuse_idle_keys(&self, site: &str) -> Result<()> {
        let others = [
            ("setup", !self.setup.is_empty()),
            ("ready_command", self.ready_command.is_some()),
            ("port", self.port.is_some()),
        ];
        let mut keys =
            self.keys_of_an_image().chain(others.into_iter().filter_map(|(key, is_set)| is_set.then_some(key)));
        let Some(key) = keys.next().filter(|_| !self.is_in_containers()) else { return Ok(()) };
        Err(Error::new(
            format!("[sites.{site}]: `{key}` is for a site in containers"),
            "add `image`, or remove that key",
        ))
    }

    /// Those that are set, of the keys for which a Compose file has its own.
    fn keys_of_an_image(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("image", self.image.is_some()),
            ("command", self.command.is_some()),
            ("entrypoint", self.entrypoint.is_some()),
            ("env", !self.env.is_empty()),
            ("volumes", !self.volumes.is_empty()),
            ("shm_size", self.shm_size.is_some()),
            ("memory", self.memory.is_some()),
        ];
        keys.into_iter().filter_map(|(key, is_set)| is_set.then_some(key))
    }
}
