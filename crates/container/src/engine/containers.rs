//! The engine's calls on containers, and on their volumes and networks.

use std::collections::BTreeMap;
use std::io::Write;
use std::time::Duration;

use coact_base::error::Result;
use reqwest::{Body, Method, RequestBuilder};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Engine;
use crate::size::Size;

const LOG_LINES: &str = "20";
const MAX_QUOTED_BYTES: usize = 2000;
/// For a database to write down what it holds.
const STOP_SECONDS: &str = "30";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Container {
    pub(crate) state: State,
    network_settings: Network,
}

/// Of a container, or of a command in one.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
pub(crate) struct State {
    pub(crate) running: bool,
    pub(crate) exit_code: Option<i64>,
    #[serde(rename = "OOMKilled")]
    pub(crate) ran_out_of_memory: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Network {
    ports: Option<BTreeMap<String, Option<Vec<Binding>>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Binding {
    host_port: String,
}

/// A container, an image, a network or a volume.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Thing {
    id: Option<String>,
    name: Option<String>,
    pub(crate) labels: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Things {
    Listed(Vec<Thing>),
    #[serde(rename_all = "PascalCase")]
    Volumes {
        volumes: Option<Vec<Thing>>,
    },
}

/// What a program prints, which the engine sends in frames that each begin with their length.
#[derive(Default)]
pub(crate) struct Output {
    unread: Vec<u8>,
    tail: Vec<u8>,
}

impl Container {
    /// The port of this machine that leads to this one of the container.
    pub(crate) fn published(&self, port: u16) -> Option<u16> {
        self.network_settings.ports.as_ref()?.get(&format!("{port}/tcp"))?.as_ref()?.first()?.host_port.parse().ok()
    }
}

impl Thing {
    pub(crate) fn id(&self) -> String {
        self.id.clone().or(self.name.clone()).unwrap_or_default()
    }
}

impl Output {
    fn add(&mut self, chunk: &[u8]) {
        self.unread.extend(chunk);
        while let Some([_, _, _, _, length @ ..]) = self.unread.first_chunk::<8>()
            && let Some(text) = self.unread.get(8..8 + u32::from_be_bytes(*length) as usize)
        {
            self.tail.extend(text);
            self.unread.drain(..8 + text.len());
        }
        self.tail.drain(..self.tail.len().saturating_sub(MAX_QUOTED_BYTES));
    }

    /// Its end. Text from a container must not steer the terminal.
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.tail).trim().replace(|c: char| c.is_control() && c != '\n', " ")
    }
}

impl Engine {
    pub(super) async fn create(&self, request: RequestBuilder) -> Result<String> {
        self.ask(request).await.map(|made: Thing| made.id())
    }

    /// `kind` is `containers`, `volumes` or `networks`. Gives its id.
    pub(crate) async fn make(&self, kind: &str, settings: &Value) -> Result<String> {
        self.create(self.request(Method::POST, &format!("/{kind}/create")).json(settings)).await
    }

    /// Those of a kind with this label, as `name=value`.
    pub(crate) async fn labelled(&self, kind: &str, label: &str) -> Result<Vec<Thing>> {
        let path = if kind == "containers" { "/containers/json?all=1".to_owned() } else { format!("/{kind}") };
        let request = self.request(Method::GET, &path).query(&[("filters", json!({ "label": [label] }).to_string())]);
        Ok(match self.ask(request).await? {
            Things::Listed(things) => things,
            Things::Volumes { volumes } => volumes.unwrap_or_default(),
        })
    }

    pub(crate) async fn remove(&self, kind: &str, id: &str) -> Result<()> {
        let mut path = format!("/{kind}/{id}");
        if kind == "containers" {
            // Podman's removal would first wait ten seconds for it to stop.
            _ = self.send(self.request(Method::POST, &format!("{path}/kill"))).await;
            path += "?force=1&v=1";
        }
        self.send(self.request(Method::DELETE, &path)).await.map(drop)
    }

    pub(crate) async fn has_volume(&self, name: &str) -> Result<bool> {
        Ok(self.look_up::<Thing>(&format!("/volumes/{name}")).await?.is_some())
    }

    pub(crate) async fn start(&self, id: &str) -> Result<()> {
        self.send(self.request(Method::POST, &format!("/containers/{id}/start"))).await.map(drop)
    }

    pub(crate) async fn stop(&self, id: &str) -> Result<()> {
        self.send(self.request(Method::POST, &format!("/containers/{id}/stop?t={STOP_SECONDS}"))).await.map(drop)
    }

    pub(crate) async fn container(&self, id: &str) -> Result<Option<Container>> {
        self.look_up(&format!("/containers/{id}/json")).await
    }

    /// Its last lines, as far as they can be had.
    pub(crate) async fn log(&self, id: &str) -> String {
        let (path, mut output) =
            (format!("/containers/{id}/logs?stdout=1&stderr=1&tail={LOG_LINES}"), Output::default());
        _ = self.listen(self.request(Method::GET, &path), &mut output).await;
        output.text()
    }

    /// Runs a command in a container, and gives its exit code.
    pub(crate) async fn run(&self, id: &str, words: &[&str], output: &mut Output) -> Result<i64> {
        let command = json!({ "Cmd": words, "AttachStdout": true, "AttachStderr": true });
        let run = self.create(self.request(Method::POST, &format!("/containers/{id}/exec")).json(&command)).await?;
        self.listen(self.request(Method::POST, &format!("/exec/{run}/start")).json(&json!({})), output).await?;
        loop {
            match self.ask(self.request(Method::GET, &format!("/exec/{run}/json"))).await? {
                State { running: false, exit_code: Some(code), .. } => return Ok(code),
                _ => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    }

    /// What it uses now, without the files that the system only keeps at hand.
    pub(crate) async fn memory_of(&self, id: &str) -> Option<Size> {
        let stats: Value = self.look_up(&format!("/containers/{id}/stats?stream=false")).await.ok()??;
        let memory = &stats["memory_stats"];
        Some(Size(memory["usage"].as_u64()?.saturating_sub(memory["stats"]["inactive_file"].as_u64().unwrap_or(0))))
    }

    /// Until it has ended. Gives its exit code.
    pub(crate) async fn wait(&self, id: &str) -> Result<i64> {
        let ending: Value = self.ask(self.request(Method::POST, &format!("/containers/{id}/wait"))).await?;
        Ok(ending["StatusCode"].as_i64().unwrap_or(-1))
    }

    /// Writes an archive that holds one of its files.
    pub(crate) async fn pack(&self, id: &str, path: &str, to: &mut impl Write) -> Result<std::io::Result<()>> {
        let request = self.request(Method::GET, &format!("/containers/{id}/archive")).query(&[("path", path)]);
        let (mut response, mut written) = (self.send(request).await?, Ok(()));
        while written.is_ok()
            && let Some(chunk) = response.chunk().await.map_err(|e| self.lost(e))?
        {
            written = to.write_all(&chunk);
        }
        Ok(written)
    }

    /// Unpacks an archive in one of its folders. The files keep their owners.
    pub(crate) async fn unpack(&self, id: &str, folder: &str, archive: std::fs::File) -> Result<()> {
        let request = self.request(Method::PUT, &format!("/containers/{id}/archive?copyUIDGID=false"));
        let request = request.query(&[("path", folder)]).header("content-type", "application/x-tar");
        self.send(request.body(Body::from(tokio::fs::File::from_std(archive)))).await.map(drop)
    }

    async fn listen(&self, request: RequestBuilder, output: &mut Output) -> Result<()> {
        let mut response = self.send(request).await?;
        while let Some(chunk) = response.chunk().await.map_err(|e| self.lost(e))? {
            output.add(&chunk);
        }
        Ok(())
    }
}
