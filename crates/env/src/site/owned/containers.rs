//! A site whose copies are containers.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use coact_base::error::{Error, Result};
use coact_base::sync::locked;
use coact_container::{Engine, Instance, Measures, Recipe, Stack};

use crate::site::replica::Server;

pub(crate) struct Containers {
    pub(crate) recipe: Recipe,
    /// Once its images are at hand.
    stack: OnceLock<Stack>,
    measures: Mutex<Measures>,
    is_measured: AtomicBool,
}

impl Containers {
    pub(super) fn new(recipe: Recipe) -> Self {
        Self { recipe, stack: OnceLock::new(), measures: Mutex::default(), is_measured: AtomicBool::new(false) }
    }

    pub(crate) fn stack(&self) -> Option<&Stack> {
        self.stack.get()
    }

    pub(crate) fn provide(&self, stack: Stack) {
        *locked(&self.measures) = stack.measures();
        _ = self.stack.set(stack);
    }

    pub(crate) fn measures(&self) -> Measures {
        *locked(&self.measures)
    }

    pub(super) async fn boot(&self) -> Result<Arc<Instance>> {
        let stack = self.stack().ok_or_else(|| Error::new("its images were not looked for", "report this fault"))?;
        stack.boot().await.map(Arc::new)
    }

    /// In the background, for a run's first copy that is ready.
    pub(super) fn measure(self: &Arc<Self>, copy: Arc<Instance>, boot: Duration) {
        if !self.is_measured.swap(true, Ordering::Relaxed) {
            let site = Arc::clone(self);
            tokio::spawn(async move {
                let stack = site.stack()?;
                stack.measure(&copy, boot.as_secs_f64()).await;
                *locked(&site.measures) = stack.measures();
                Some(())
            });
        }
    }
}

#[async_trait]
impl Server for Arc<Instance> {
    async fn check_alive(&self) -> Result<()> {
        self.check_serving().await
    }

    async fn check_starting(&self) -> Result<()> {
        Instance::check_alive(self).await
    }

    async fn log(&self) -> String {
        Instance::log(self).await
    }

    fn variables(&self) -> Vec<(&'static str, OsString)> {
        let engine = Engine::in_use().map(|engine| ("DOCKER_HOST", engine.address.as_str().into()));
        engine.into_iter().chain([("COACT_SITE_CONTAINER", self.main.as_str().into())]).collect()
    }
}
