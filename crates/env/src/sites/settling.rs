//! Decides where each site is: at the address in its variable, as its table says, or in its benchmark's own image.

use coact_base::error::{Error, Result};
use coact_base::files::variable;
use coact_task::Task;
use url::Url;

use super::Sites;
use crate::benchmark::{self, Benchmark};
use crate::site::{ImageSet, KnownSites, SiteConfig, SiteConfigs};

/// A site's table over its profile, and the sites of the benchmark that has this profile.
type Completed = (SiteConfig, Option<&'static KnownSites>);

impl Sites {
    /// Completes the tables of the sites that `tasks` use. With no `images`, each benchmark has its own.
    pub fn settle(configs: &mut SiteConfigs, tasks: &[Task], images: Option<ImageSet>) -> Result<()> {
        for name in Self::names_used_by(tasks) {
            let (mut config, known) = completed_for(&name, tasks, configs)?;
            let Some(task) = tasks.iter().find(|task| Self::names_used_by([*task]).contains(&name)) else { continue };
            // A task that spells out its start page says where its site is.
            let spelt_out = task.start_urls().next().and_then(|url| Url::parse(url).ok());
            let spelt_out = spelt_out.filter(|_| !config.has_place() && task.sites_used().len() == 1);
            match address_in_variable(&name, &config, known).or(spelt_out.map(|url| url.origin().ascii_serialization()))
            {
                Some(url) => config.point_at(url),
                None => place(&name, &mut config, known, images.unwrap_or(benchmark::of(task).images))?,
            }
            configs.insert(name, config);
        }
        Ok(())
    }

    /// The sites' tables over their profiles, and the benchmark's other sites, where there are no tasks to go by.
    pub fn configured(
        benchmark: Option<&'static Benchmark>,
        configs: &SiteConfigs,
        images: Option<ImageSet>,
    ) -> Result<SiteConfigs> {
        let usual = benchmark.and_then(Benchmark::known_sites).into_iter().flat_map(|known| known.images.keys());
        let configure = |name: &String| {
            let (mut config, known) = completed(name, benchmark, configs)?;
            match address_in_variable(name, &config, known) {
                Some(url) => config.point_at(url),
                None => place(
                    name,
                    &mut config,
                    known,
                    images.or(benchmark.map(|own| own.images)).unwrap_or(ImageSet::Original),
                )?,
            }
            Ok((name.clone(), config))
        };
        configs.keys().chain(usual).map(configure).collect()
    }
}

fn address_in_variable(site: &str, config: &SiteConfig, known: Option<&KnownSites>) -> Option<String> {
    // A site of one's own may share its name with a variable such as `MAIL` or `EDITOR`.
    variable(&site.to_uppercase()).filter(|value| known.is_some() || !config.has_place() || value.contains("://"))
}

fn place(site: &str, config: &mut SiteConfig, known: Option<&'static KnownSites>, set: ImageSet) -> Result<()> {
    if let Some(images) = known.and_then(|known| known.images.get(site)).filter(|_| config.is_unplaced()) {
        config.take_image(images, set);
    }
    config.refuse_idle_keys(site)
}

/// A task of the user's own that asks for a login by WebArena's name for it, where the config has none, is on WebArena.
pub(super) fn completed_for(site: &str, tasks: &[Task], configs: &SiteConfigs) -> Result<Completed> {
    let on_it = || tasks.iter().filter(|task| task.sites_used().contains(site));
    let borrows_login = on_it().any(|task| task.named_logins().any(|name| name == site))
        && configs.get(site).is_none_or(|config| config.login.is_none());
    completed(site, on_it().map(benchmark::of).chain(borrows_login.then_some(&benchmark::WEBARENA)), configs)
}

/// The profile is from the benchmark that the table names, or else from one of `benchmarks`. A site's name alone means
/// nothing.
fn completed(
    site: &str,
    benchmarks: impl IntoIterator<Item = &'static Benchmark>,
    configs: &SiteConfigs,
) -> Result<Completed> {
    let own = configs.get(site).cloned().unwrap_or_default();
    let has_it = |benchmark: &Benchmark| benchmark.known_sites().filter(|known| known.profiles.contains_key(site));
    let known = match &own.profile {
        None => benchmarks.into_iter().find_map(has_it),
        Some(name) => Some(has_it(benchmark::named(name)).ok_or_else(|| {
            let cause = format!("[sites.{site}]: `{name}` is no benchmark with a site of this name");
            Error::new(cause, "write profile = \"webarena\", and name the site as WebArena does, or drop `profile`")
        })?),
    };
    Ok((known.map_or(own, |known| known.complete(site, configs)), known))
}
