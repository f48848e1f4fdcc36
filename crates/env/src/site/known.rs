//! The sites of a benchmark, with their images, and what its tasks need of them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use coact_base::error::Result;
use coact_task::Task;

use super::config::{Published, SiteConfig, SiteConfigs};
use super::profile::Profile;
use super::replica::Need;

type Needs = fn(site: &str, tasks_on_it: &[&Task], &SiteConfigs) -> Result<Option<Arc<dyn Need>>>;

pub struct KnownSites {
    pub(crate) profiles: LazyLock<BTreeMap<String, Profile>>,
    pub(crate) images: LazyLock<BTreeMap<String, Vec<Published>>>,
    pub(crate) needs: Needs,
}

impl KnownSites {
    /// The site's table in the config, over its profile.
    pub(crate) fn complete(&'static self, site: &str, configs: &SiteConfigs) -> SiteConfig {
        let mut config = configs.get(site).cloned().unwrap_or_default();
        config.known = self.profiles.get(site);
        config
    }

    pub fn usual_address(&self, site: &str) -> Option<&str> {
        Some(&self.profiles.get(site)?.address)
    }

    pub(crate) fn homepage(&self) -> Option<&str> {
        self.profiles.iter().find(|(_, profile)| profile.is_homepage).map(|(name, _)| name.as_str())
    }
}
