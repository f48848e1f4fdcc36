//! The engine's calls on images.

use std::collections::BTreeMap;

use coact_base::error::Result;
use reqwest::{Body, Method, Response};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Engine, refusal};
use crate::size::Size;

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Image {
    /// The digest of its settings and its layers.
    pub(crate) id: String,
    pub(crate) size: Size,
    config: Option<Settings>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Settings {
    exposed_ports: Option<BTreeMap<String, IgnoredAny>>,
    volumes: Option<BTreeMap<String, IgnoredAny>>,
    healthcheck: Option<Healthcheck>,
}

#[derive(Debug, Clone, Deserialize)]
struct Healthcheck {
    #[serde(rename = "Test")]
    test: Option<Vec<String>>,
}

/// A line of what the engine tells while it pulls or loads.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct News {
    id: String,
    status: String,
    progress_detail: Layer,
    error: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Layer {
    current: u64,
    total: u64,
}

impl Image {
    pub(crate) fn ports(&self) -> Vec<u16> {
        let exposed = self.config.iter().flat_map(|config| &config.exposed_ports).flatten();
        exposed.filter_map(|(port, _)| port.trim_end_matches("/tcp").parse().ok()).collect()
    }

    pub(crate) fn volumes(&self) -> impl Iterator<Item = &str> {
        self.config.iter().flat_map(|config| &config.volumes).flatten().map(|(path, _)| path.trim_end_matches('/'))
    }

    pub(crate) fn health_test(&self) -> Option<&[String]> {
        self.config.as_ref()?.healthcheck.as_ref()?.test.as_deref()
    }
}

impl Engine {
    pub(crate) async fn image(&self, name: &str) -> Result<Option<Image>> {
        self.look_up(&format!("/images/{name}/json")).await
    }

    /// `progress` gets the bytes that have come, and those that are known to be due.
    pub(crate) async fn pull(&self, name: &str, progress: impl FnMut(u64, u64)) -> Result<()> {
        // With no tag, the engine would pull every one.
        let has_tag = name.rsplit('/').next().is_some_and(|last| last.contains(':'));
        let name = if has_tag { name.to_owned() } else { format!("{name}:latest") };
        let request = self.request(Method::POST, "/images/create").query(&[("fromImage", name)]);
        self.follow(self.send(request).await?, progress).await
    }

    /// From what `docker save` writes.
    pub(crate) async fn load(&self, archive: impl Into<Body>) -> Result<()> {
        let request = self.request(Method::POST, "/images/load?quiet=1").header("content-type", "application/x-tar");
        self.follow(self.send(request.body(archive)).await?, |_, _| ()).await
    }

    /// Makes an image of a container that has stopped, without these labels.
    pub(crate) async fn commit(&self, container: &str, name: (&str, &str), labels: &[&str]) -> Result<String> {
        let blanks = labels.iter().map(|label| format!(" {label}=none"));
        let changes = format!("LABEL{}", String::from_iter(blanks));
        let query = [("container", container), ("repo", name.0), ("tag", name.1), ("changes", &changes)];
        self.create(self.request(Method::POST, "/commit").query(&query).json(&serde_json::json!({}))).await
    }

    /// A failure comes in the middle of an answer that began well.
    async fn follow(&self, mut response: Response, mut progress: impl FnMut(u64, u64)) -> Result<()> {
        let (mut unread, mut layers) = (Vec::new(), BTreeMap::<String, Layer>::new());
        while let Some(chunk) = response.chunk().await.map_err(|e| self.lost(e))? {
            unread.extend(chunk);
            while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                let news: News = serde_json::from_slice(&Vec::from_iter(unread.drain(..=end))).unwrap_or_default();
                if let Some(error) = news.error {
                    return Err(refusal(&error));
                }
                if news.status == "Downloading" {
                    layers.insert(news.id, news.progress_detail);
                    let sum = |part: fn(&Layer) -> u64| layers.values().map(part).sum();
                    progress(sum(|layer| layer.current), sum(|layer| layer.total));
                }
            }
        }
        Ok(())
    }
}
