//! Gets the images of the sites that run in containers.

use std::collections::BTreeMap;

use coact_base::error::{Error, Result};
use coact_container::{Downloads, Identity, Measures, Size, Stack, Survey};
use futures_util::future::try_join_all;

use super::Sites;
use crate::benchmark::Notice;
use crate::site::{Access, Demand, Launch, Pool, Replica, SiteConfig};

/// What a site in containers will take.
pub struct Outlook {
    pub site: String,
    /// With their sizes, where the engine has them.
    pub images: Vec<(String, Option<Size>)>,
    pub lacking: Vec<coact_container::Download>,
    pub measures: Measures,
    pub copies_at_once: usize,
    pub copies: usize,
    pub obstacle: Option<Error>,
}

impl Sites {
    /// Downloads what the sites lack, if `agrees` lets it, and runs the set-ups that have not run.
    pub async fn provide(&self, agrees: impl AsyncFnOnce(&Downloads) -> Result<()>, notice: Notice<'_>) -> Result<()> {
        provide(Vec::from_iter(self.launches.values()), agrees, notice).await
    }

    /// Starts a copy of a site outside any run, if it is one that `coact` starts.
    pub async fn start_alone(
        name: &str,
        config: &SiteConfig,
        agrees: impl AsyncFnOnce(&Downloads) -> Result<()>,
        notice: Notice<'_>,
    ) -> Result<Option<Replica>> {
        let Some(launch) = Launch::configured(name, config)? else { return Ok(None) };
        provide(vec![&launch], agrees, notice).await?;
        launch.start(&Access::plain()?).await.map(Some)
    }

    /// Of the sites whose images have been found.
    pub fn images(&self) -> BTreeMap<String, Identity> {
        let identity = |launch: &Launch| Some((launch.site.clone(), launch.containers()?.stack()?.identity.clone()));
        self.launches.values().filter_map(identity).collect()
    }

    /// In place of [`Sites::provide`], for a run that is not played. It only asks the engine what it has.
    pub async fn outlooks(&self, demands: &BTreeMap<String, Demand>) -> Result<Vec<Outlook>> {
        let mut outlooks = Vec::new();
        for (launch, containers) in self.launches.values().filter_map(|launch| Some((launch, launch.containers()?))) {
            let survey = Survey::of(&containers.recipe).await.map_err(|e| about(launch, e))?;
            let (lacking, mut obstacle) = (survey.lacking()?, survey.obstacle());
            if lacking.is_empty() && obstacle.is_none() {
                obstacle = Stack::of(&survey).map(|stack| containers.provide(stack)).err();
            }
            let (measures, demand) = (containers.measures(), demands.get(&launch.site).copied().unwrap_or_default());
            let copies_at_once = Pool::first_copies(launch, demand);
            outlooks.push(Outlook {
                site: launch.site.clone(),
                images: survey.images().map(|(name, size)| (name.to_owned(), size)).collect(),
                lacking,
                measures: Measures { memory: measures.memory.or(survey.memory()), ..measures },
                copies_at_once,
                copies: if launch.config.is_read_only() { 1 } else { demand.copies },
                obstacle,
            });
        }
        Ok(outlooks)
    }
}

async fn provide(
    launches: Vec<&Launch>,
    agrees: impl AsyncFnOnce(&Downloads) -> Result<()>,
    notice: Notice<'_>,
) -> Result<()> {
    let sites = Vec::from_iter(launches.into_iter().filter_map(|launch| Some((launch, launch.containers()?))));
    let survey = || {
        try_join_all(sites.iter().map(async |(launch, containers)| {
            let survey = Survey::of(&containers.recipe).await;
            survey.and_then(|survey| survey.obstacle().map_or(Ok(survey), Err)).map_err(|e| about(launch, e))
        }))
    };
    let mut surveys = survey().await?;
    let lacking = surveys.iter().map(Survey::lacking).collect::<Result<Vec<_>>>()?;
    if let Some(downloads) = Downloads::of(lacking.concat()).await? {
        agrees(&downloads).await?;
        downloads.fetch(notice).await?;
        surveys = survey().await?;
    }
    let preparations = sites.iter().zip(&surveys).map(async |((launch, containers), survey)| {
        let stack = async { Stack::of(survey)?.prepared(launch.config.is_read_only(), notice).await };
        stack.await.map(|stack| containers.provide(stack)).map_err(|e| about(launch, e))
    });
    try_join_all(preparations).await.map(drop)
}

fn about(launch: &Launch, error: Error) -> Error {
    error.about(&format!("the site {}", launch.site))
}
