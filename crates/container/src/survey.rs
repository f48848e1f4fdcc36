//! What a site's containers are, and what of them this machine has. Finding out changes nothing.

use coact_base::error::{Error, Result};

use crate::compose::{self, Composition};
use crate::download::{Download, Kind};
use crate::engine::{Engine, Image};
use crate::recipe::{Recipe, Service};
use crate::size::Size;

pub struct Survey {
    pub(crate) recipe: Recipe,
    pub(crate) composition: Composition,
    /// Or why there is none.
    pub(crate) engine: Result<&'static Engine>,
    /// For each service.
    pub(crate) images: Vec<Option<Image>>,
}

impl Survey {
    pub async fn of(recipe: &Recipe) -> Result<Self> {
        let composition = match &recipe.compose {
            Some(file) => compose::read(file, recipe).await?,
            None => {
                let awaited = recipe.companions.iter().map(|service| Service { is_awaited: true, ..service.clone() });
                Composition {
                    services: awaited.chain([recipe.main.clone()]).collect(),
                    main: recipe.main.name.clone(),
                    port: None,
                }
            }
        };
        let (engine, mut images) = (Engine::get().await, Vec::new());
        for service in &composition.services {
            images.push(if let Ok(engine) = engine { engine.image(&service.image).await? } else { None });
        }
        Ok(Self { recipe: recipe.clone(), composition, engine, images })
    }

    /// What keeps the site from starting, that no download mends.
    pub fn obstacle(&self) -> Option<Error> {
        let engine = match &self.engine {
            Ok(engine) => engine,
            Err(error) => return Some(error.clone()),
        };
        if let Some(needed) = self.memory().filter(|needed| *needed > engine.memory()) {
            let cause = format!("a copy needs {needed} of memory, and the engine's machine has {}", engine.memory());
            return Some(Error::new(cause, "use a larger machine, give the engine more, or lower the site's `memory`"));
        }
        let mut services = self.composition.services.iter().zip(&self.images);
        let (unbuilt, _) = services.find(|(service, image)| service.is_built && image.is_none())?;
        let hint = format!("run `docker compose --file {} build`", self.recipe.compose.as_ref()?.display());
        Some(Error::new(format!("the image {} has not been built", unbuilt.image), hint))
    }

    pub fn lacking(&self) -> Result<Vec<Download>> {
        let missing = self.composition.services.iter().zip(&self.images).filter(|(_, image)| image.is_none());
        let images = missing.map(|(service, _)| {
            let (image, is_main) = (service.image.clone(), service.name == self.composition.main);
            let kind = match self.recipe.archive.clone().filter(|_| is_main) {
                Some(url) => Kind::Archive { image, url },
                None => Kind::Pull { image },
            };
            Ok(Download { kind, disk: self.recipe.disk.filter(|_| is_main), length: None })
        });
        images.chain(self.recipe.data.iter().filter_map(|data| data.missing().transpose())).collect()
    }

    /// Each image's name, with its size if the engine has it.
    pub fn images(&self) -> impl Iterator<Item = (&str, Option<Size>)> {
        let sizes = self.images.iter().map(|image| image.as_ref().map(|image| image.size));
        self.composition.services.iter().map(|service| service.image.as_str()).zip(sizes)
    }

    /// What one copy is said to need.
    pub fn memory(&self) -> Option<Size> {
        self.composition.services.iter().map(|service| service.memory).sum::<Option<Size>>().or(self.recipe.memory)
    }
}
