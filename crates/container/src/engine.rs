//! Finds the container engine, and speaks its API.

mod containers;
mod images;

use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use coact_base::error::{Error, Result, with_causes};
use coact_base::files::variable;
pub(crate) use containers::Output;
pub(crate) use images::Image;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use url::Url;

use crate::size::Size;

/// Time for an engine to be started again.
const OUTAGE: ConstantBuilder = ConstantBuilder::new().with_delay(Duration::from_millis(250)).with_max_times(120);
const GREETING: Duration = Duration::from_secs(60);
const START_ONE: &str = "install and start Docker, or start Podman's service with `systemctl --user start podman.socket`; \
                         DOCKER_HOST names the socket of any other";

#[derive(Debug)]
pub struct Engine {
    /// As `DOCKER_HOST` would have it.
    pub address: String,
    base: String,
    http: reqwest::Client,
    pub(crate) info: Info,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
pub(crate) struct Info {
    pub(crate) mem_total: Size,
    pub(crate) docker_root_dir: PathBuf,
}

#[derive(Deserialize)]
struct Complaint {
    message: String,
}

static FOUND: OnceCell<Engine> = OnceCell::const_new();

impl Engine {
    /// The one that `DOCKER_HOST` names, or else the first at a usual place that answers.
    pub(crate) async fn get() -> Result<&'static Self> {
        FOUND.get_or_try_init(Self::find).await
    }

    /// Present once a site has needed one.
    pub fn in_use() -> Option<&'static Self> {
        FOUND.get()
    }

    pub fn socket(&self) -> Option<&Path> {
        self.address.strip_prefix("unix://").map(Path::new)
    }

    /// The address that `DOCKER_HOST` gives, if any program on this machine can connect to it.
    pub fn open_port() -> Option<String> {
        variable("DOCKER_HOST").filter(|address| address.starts_with("tcp:"))
    }

    /// Of the machine that it runs containers on, which may be a virtual one.
    pub fn memory(&self) -> Size {
        self.info.mem_total
    }

    async fn find() -> Result<Self> {
        let mut first_failure = None;
        for address in variable("DOCKER_HOST").map_or_else(usual_addresses, |address| vec![address]) {
            match Self::at(&address)?.greeted().await {
                Ok(engine) => return Ok(engine),
                Err(error) => _ = first_failure.get_or_insert(error),
            }
        }
        Err(first_failure.unwrap_or_else(|| Error::new("no container engine runs on this machine", START_ONE)))
    }

    /// Contacts nothing.
    pub(crate) fn at(address: &str) -> Result<Self> {
        let builder = reqwest::Client::builder().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0);
        let is_here =
            |url: &Url| url.scheme() == "tcp" && matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        let (builder, base) = match address.strip_prefix("unix://") {
            Some(socket) => (builder.unix_socket(socket), "http://engine".to_owned()),
            None if Url::parse(address).is_ok_and(|url| is_here(&url)) => {
                (builder, address.trim_end_matches('/').replacen("tcp", "http", 1))
            }
            None => {
                return Err(Error::new(
                    format!(
                        "DOCKER_HOST is {address}, which is no engine on this machine, and sites listen only on the engine's loopback address"
                    ),
                    "run coact on the engine's machine, and write DOCKER_HOST as unix:///var/run/docker.sock",
                ));
            }
        };
        let http = builder.build().map_err(|e| Error::new(with_causes(&e), START_ONE))?;
        Ok(Self { address: address.to_owned(), base, http, info: Info::default() })
    }

    async fn greeted(self) -> Result<Self> {
        let answer = self.request(Method::GET, "/info").timeout(GREETING).send().await;
        Ok(Self { info: self.read(self.accepted(answer).await?).await?, ..self })
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.base))
    }

    /// Whatever its status. It waits for an engine that is being started again.
    async fn deliver(&self, request: RequestBuilder) -> reqwest::Result<Response> {
        let Some(pattern) = request.try_clone() else { return request.send().await };
        let send = || pattern.try_clone().expect("it was cloned before").send();
        send.retry(OUTAGE).when(reqwest::Error::is_connect).await
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        self.accepted(self.deliver(request).await).await
    }

    async fn ask<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        self.read(self.send(request).await?).await
    }

    /// Nothing if the engine has no such thing.
    async fn look_up<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        match self.deliver(self.request(Method::GET, path)).await {
            Ok(response) if response.status() == StatusCode::NOT_FOUND => Ok(None),
            answer => self.read(self.accepted(answer).await?).await.map(Some),
        }
    }

    async fn accepted(&self, answer: reqwest::Result<Response>) -> Result<Response> {
        let response = answer.map_err(|e| self.lost(e))?;
        let status = response.status();
        if status.is_success() || status == StatusCode::NOT_MODIFIED {
            return Ok(response);
        }
        Err(refusal(&response.json().await.map_or(status.to_string(), |said: Complaint| said.message)))
    }

    async fn read<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        response.json().await.map_err(|e| self.lost(e))
    }

    fn lost(&self, error: reqwest::Error) -> Error {
        let cause = with_causes(&error.without_url());
        let cause = cause.rsplit(": ").next().unwrap_or_default();
        let hint = match cause.contains("Permission denied") {
            true => {
                "join the socket's group, as with `sudo usermod -aG docker $USER`, and log in again; or use Podman, which needs no root"
            }
            false => START_ONE,
        };
        Error::new(format!("no container engine answers at {}: {cause}", self.address), hint)
    }
}

/// Of something that the engine would not do.
fn refusal(message: &str) -> Error {
    let hint = match message.to_lowercase() {
        said if said.contains("no space left") => {
            "free some disk where the engine keeps its images; `docker system df` shows what takes it"
        }
        said if said.contains("address pool") => {
            "lower `spares` or --jobs, or remove unused networks with `docker network prune`"
        }
        _ => "check the site's image and its table in the config",
    };
    Error::new(format!("the container engine says: {}", message.trim()), hint)
}

/// Of Docker, rootless Docker, Docker Desktop and Podman, where their sockets exist.
fn usual_addresses() -> Vec<String> {
    let (running, home) = (dirs::runtime_dir().unwrap_or_default(), dirs::home_dir().unwrap_or_default());
    let sockets = [
        "/var/run/docker.sock".into(),
        running.join("docker.sock"),
        home.join(".docker/run/docker.sock"),
        home.join(".docker/desktop/docker.sock"),
        running.join("podman/podman.sock"),
        "/run/podman/podman.sock".into(),
    ];
    let present = sockets.into_iter().filter(|socket: &PathBuf| socket.is_absolute() && socket.exists());
    present.map(|socket| format!("unix://{}", socket.display())).collect()
}
