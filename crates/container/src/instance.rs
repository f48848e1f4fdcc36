//! One running copy of a site: its containers, with volumes and a network of their own.

mod blueprint;
mod settings;
mod volumes;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::time::Duration;

pub(crate) use blueprint::{Blueprint, SavedVolume};
use coact_base::error::{Error, Result};
use coact_base::process::CommandLine;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::time::Instant;

use crate::engine::{Engine, Output};
use crate::owner::{COPY, OWNER, Owner, remove_labelled};
use crate::recipe::{Service, words};
use crate::size::Size;

const POLL_INTERVAL: Duration = Duration::from_millis(300);
const TIME_TO_CLOSE: Duration = Duration::from_millis(25);
const LOOK_AT_LOG: &str = "mend what its log shows; `docker run` with the same image and settings shows the whole";

pub struct Instance {
    /// Where this machine reaches its pages.
    pub address: SocketAddr,
    /// The id of the container that serves them.
    pub main: String,
    /// Those that have been started, with their ids.
    pub(crate) containers: Vec<(Service, String)>,
    pub(crate) engine: &'static Engine,
    /// The names of its own, by [`Mount::volume`](crate::Mount::volume).
    volumes: BTreeMap<String, String>,
    owner: &'static Owner,
    labels: Value,
    name: String,
}

impl Instance {
    /// Gives it once each container has passed its health check. Its pages may take longer.
    pub(crate) async fn boot(engine: &'static Engine, blueprint: &Blueprint) -> Result<Self> {
        let (owner, name) = (Owner::get(engine).await?, format!("coact-{}", uuid::Uuid::new_v4().simple()));
        let (address, labels) = ((Ipv4Addr::LOCALHOST, 0).into(), json!({ OWNER: owner.name, COPY: name }));
        let (main, containers, volumes) = Default::default();
        let mut copy = Self { address, main, containers, volumes, engine, owner, labels, name };
        let ids = copy.create(blueprint).await?;
        let deadline = Instant::now() + blueprint.timeout;
        for (service, id) in blueprint.services.iter().zip(ids) {
            engine.start(&id).await?;
            copy.containers.push((service.clone(), id.clone()));
            if service.name == blueprint.main {
                let published = engine.container(&id).await?.and_then(|found| found.published(blueprint.port));
                copy.check_alive().await?;
                copy.address.set_port(published.unwrap_or_default());
                copy.main.clone_from(&id);
            }
            if service.is_awaited || service.ends {
                copy.await_health(service, &id, deadline, blueprint.timeout).await?;
            }
        }
        for (service, id) in copy.containers.iter().filter(|(service, _)| !service.is_awaited) {
            copy.await_health(service, id, deadline, blueprint.timeout).await?;
        }
        Ok(copy)
    }

    /// Gives the ids of its containers.
    async fn create(&mut self, blueprint: &Blueprint) -> Result<Vec<String>> {
        let Self { owner, labels, name, volumes, .. } = self;
        // A network for each single container would use up the engine's addresses.
        let (network, mut ids) = ((blueprint.services.len() > 1).then_some(name.as_str()), Vec::new());
        if network.is_some() {
            owner.make("networks", json!({ "Name": network, "Labels": labels })).await?;
        }
        for service in &blueprint.services {
            let mut unfilled = Vec::from_iter(service.mounts.iter().filter(|mount| mount.volume().is_none()));
            for (mount, key) in service.mounts.iter().filter_map(|mount| Some((mount, mount.volume()?))) {
                if !volumes.contains_key(&key) {
                    let settings = json!({ "Name": format!("{name}-{}", volumes.len()), "Labels": labels });
                    volumes.insert(key, owner.make("volumes", settings).await?);
                    unfilled.push(mount);
                }
            }
            let id = owner.make("containers", settings::of(service, blueprint, labels, volumes, network)).await?;
            volumes::fill(owner.engine, ids.push_mut(id), service, &unfilled, blueprint).await?;
        }
        Ok(ids)
    }

    /// Writes an archive of one of its volumes.
    pub(crate) async fn save_volume(&self, key: &str, to: &Path) -> Result<()> {
        let image = self.containers.iter().find(|(_, id)| *id == self.main).map_or("", |(main, _)| &main.image);
        volumes::save(self.owner, &self.labels, image, &self.volumes[key], to).await
    }

    /// Fails if one of its containers has ended that should not have.
    pub async fn check_alive(&self) -> Result<()> {
        for (service, id) in &self.containers {
            let name = &service.name;
            let (cause, hint) = match self.engine.container(id).await?.map(|found| found.state) {
                Some(state) if state.running || (service.ends && state.exit_code == Some(0)) => continue,
                Some(state) if state.ran_out_of_memory => {
                    ("ran out of memory".to_owned(), "raise its `memory`, or lower `spares` and --jobs")
                }
                Some(state) => (format!("ended with exit code {}", state.exit_code.unwrap_or_default()), LOOK_AT_LOG),
                None => ("was removed by another program".to_owned(), "leave coact's containers to it while it runs"),
            };
            return Err(self.with_log(id, &format!("its container {name} {cause}"), hint).await);
        }
        Ok(())
    }

    /// For a copy that has been ready. Its server can end before the engine knows, or under a first process that stays.
    pub async fn check_serving(&self) -> Result<()> {
        self.check_alive().await?;
        // The engine's proxy takes every connection, and closes it if nothing is behind it.
        let is_closed = async { TcpStream::connect(self.address).await?.read_u8().await };
        match tokio::time::timeout(TIME_TO_CLOSE, is_closed).await {
            Ok(Err(_)) => Err(self.with_log(&self.main, "its server no longer takes connections", LOOK_AT_LOG).await),
            _ => Ok(()),
        }
    }

    /// The end of the log of the container that serves the pages.
    pub async fn log(&self) -> String {
        self.engine.log(&self.main).await
    }

    pub(crate) async fn memory(&self) -> Option<Size> {
        let running = self.containers.iter().filter(|(service, _)| !service.ends);
        futures_util::future::join_all(running.map(|(_, id)| self.engine.memory_of(id))).await.into_iter().sum()
    }

    /// Runs a command in a container. An error is the rest of a sentence that begins with the command.
    pub(crate) async fn run(&self, id: &str, line: &CommandLine, deadline: Instant) -> Result<(), String> {
        let mut output = Output::default();
        let cause = match tokio::time::timeout_at(deadline, self.engine.run(id, &words(line), &mut output)).await {
            Ok(Ok(0)) => return Ok(()),
            Ok(Ok(code)) => format!("ended with exit code {code}"),
            Ok(Err(error)) => format!("cannot be run, as {}", error.cause()),
            Err(_) => "did not end in time".to_owned(),
        };
        Err(format!("{cause}\n{}", output.text()).trim_end().to_owned())
    }

    pub(crate) async fn with_log(&self, id: &str, cause: &str, hint: &str) -> Error {
        match self.engine.log(id).await.as_str() {
            "" => Error::new(cause, hint),
            log => Error::new(format!("{cause}\nthe end of its log:\n{log}"), hint),
        }
    }

    /// We run the check ourselves, as Podman needs systemd for it, and Docker first waits out its interval.
    async fn await_health(&self, service: &Service, id: &str, deadline: Instant, allowed: Duration) -> Result<()> {
        let mut finding = String::new();
        while Instant::now() < deadline {
            let found = match &service.health {
                _ if service.ends => match self.engine.container(id).await? {
                    Some(found) if found.state.running => Err("it still runs".to_owned()),
                    _ => return self.check_alive().await,
                },
                Some(check) => self.run(id, check, deadline).await.map_err(|cause| format!("its check {cause}")),
                None => Ok(()),
            };
            let Err(cause) = found else { return Ok(()) };
            self.check_alive().await?;
            // A check that the deadline cut off says less than the one before.
            if finding.is_empty() || Instant::now() < deadline {
                finding = cause;
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        let cause = format!("its container {} was not ready after {} s: {finding}", service.name, allowed.as_secs());
        Err(self.with_log(id, &cause, "mend what this shows, or raise the site's `start_timeout_seconds`").await)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let (engine, label) = (self.engine, format!("{COPY}={}", self.name));
        // Whatever this misses goes with its owner's things.
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move { remove_labelled(engine, &label).await });
        }
    }
}
