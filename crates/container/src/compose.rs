//! Reads a Compose file. Compose itself resolves its variables, includes and short forms.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::files::variable;
use coact_base::process::CommandLine;
use petgraph::graphmap::DiGraphMap;
use serde::Deserialize;
use serde_json::Value;

use crate::mounts::{Mount, Source};
use crate::recipe::{Recipe, Service, health_of};
use crate::size::Size;

const TIMEOUT: Duration = Duration::from_secs(60);
/// They say where and how long a container runs, which is ours to say, or change nothing that a page shows.
const IGNORED: [&str; 16] = [
    "container_name",
    "cpus",
    "deploy",
    "develop",
    "expose",
    "init",
    "labels",
    "links",
    "logging",
    "platform",
    "pull_policy",
    "restart",
    "stdin_open",
    "stop_grace_period",
    "tty",
    "ulimits",
];

#[derive(Deserialize)]
struct Project {
    name: String,
    services: BTreeMap<String, Entry>,
    #[serde(default)]
    volumes: BTreeMap<String, Volume>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    image: Option<String>,
    build: Option<Value>,
    entrypoint: Option<Vec<String>>,
    command: Option<Vec<String>>,
    environment: BTreeMap<String, Option<String>>,
    volumes: Vec<Mounted>,
    tmpfs: Vec<String>,
    ports: Vec<Port>,
    shm_size: Option<Size>,
    mem_limit: Option<Size>,
    healthcheck: Option<Healthcheck>,
    depends_on: BTreeMap<String, Dependency>,
    networks: BTreeMap<String, Option<Membership>>,
    user: Option<String>,
    working_dir: Option<String>,
    hostname: Option<String>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Mounted {
    r#type: String,
    source: Option<String>,
    target: String,
    #[serde(default)]
    read_only: bool,
}

#[derive(Deserialize)]
struct Volume {
    name: String,
    #[serde(default)]
    external: bool,
}

#[derive(Deserialize)]
struct Port {
    target: u16,
}

#[derive(Deserialize)]
struct Healthcheck {
    #[serde(default)]
    test: Vec<String>,
}

#[derive(Deserialize)]
struct Dependency {
    condition: String,
}

#[derive(Deserialize)]
struct Membership {
    #[serde(default)]
    aliases: Vec<String>,
}

/// A site's containers in the order in which they start, and which of them serves its pages on which port.
pub(crate) struct Composition {
    pub(crate) services: Vec<Service>,
    pub(crate) main: String,
    pub(crate) port: Option<u16>,
}

pub(crate) async fn read(file: &Path, recipe: &Recipe) -> Result<Composition> {
    let invalid = |cause: String, hint: &str| Error::new(format!("{}: {cause}", file.display()), hint);
    // Compose writes a dollar sign twice, so that its output is a Compose file again.
    let project: Project = serde_json::from_str(&resolved(file, recipe).await?.replace("$$", "$")).map_err(|e| {
        invalid(format!("Compose's reading of it is not understood: {e}"), "install Compose 2 or later")
    })?;
    let (mut order, entries) = (DiGraphMap::<&str, ()>::new(), &project.services);
    for (name, entry) in entries {
        if let Some(key) = entry.others.keys().find(|key| !IGNORED.contains(&key.as_str()) && !key.starts_with("x-")) {
            let cause = format!("the service {name} has `{key}`, which coact cannot give to each copy");
            return Err(invalid(cause, "write a Compose file for coact without it; docs/containers.md lists the keys"));
        }
        order.add_node(name);
        entry.depends_on.keys().for_each(|earlier| _ = order.add_edge(earlier, name, ()));
    }
    let order = petgraph::algo::toposort(&order, None)
        .map_err(|_| invalid("its services wait for each other".into(), "correct `depends_on`"))?;

    let is_main = |name: &&String| match recipe.main.name.as_str() {
        "" => entries.len() == 1 || !entries[*name].ports.is_empty(),
        chosen => chosen == *name,
    };
    let [main] = Vec::from_iter(entries.keys().filter(is_main))[..] else {
        let hint = format!("set `service` to one of {}", order.join(", "));
        return Err(invalid("it is not clear which service has the site's pages".into(), &hint));
    };
    let port = if let [only] = &entries[main].ports[..] { Some(only.target) } else { None };
    let mut services = Vec::from_iter(order.iter().filter_map(|name| Some(project.service(name, entries.get(*name)?))));
    for service in services.iter_mut().filter(|service| service.name == *main) {
        service.health = recipe.main.health.clone().or(service.health.take());
    }
    Ok(Composition { services, main: main.clone(), port })
}

async fn resolved(file: &Path, recipe: &Recipe) -> Result<String> {
    std::fs::metadata(file).map_err(|e| Error::unreadable(file, e))?;
    let (folder, name) = (file.parent().unwrap_or(file), file.file_name().unwrap_or_default().to_string_lossy());
    // Docker's own folder is where a user's plugins are.
    let plugins = variable("DOCKER_CONFIG").map(PathBuf::from).or(dirs::home_dir().map(|home| home.join(".docker")));
    for tool in [&["docker", "compose"][..], &["docker-compose"]] {
        let program = |arguments: &[&str]| {
            let words = CommandLine::Words(tool.iter().chain(arguments).map(ToString::to_string).collect());
            let program = words.in_folder(folder)?.passing(&recipe.passed).with("COACT_SITE_URL", &recipe.url);
            Ok::<_, String>(program.with("DOCKER_CONFIG", plugins.clone().unwrap_or_default()))
        };
        if let (Ok(version), Ok(config)) =
            (program(&["version"]), program(&["--file", &name, "config", "--format", "json"]))
            && version.output("", TIMEOUT).await.is_ok()
        {
            let hint = "correct it, and name any variables of yours that it needs in `pass_env`";
            let failed = |cause| Error::new(format!("Compose cannot read {}: it {cause}", file.display()), hint);
            return config.output("", TIMEOUT).await.map_err(failed);
        }
    }
    let cause =
        format!("{} needs Compose, and neither `docker compose` nor `docker-compose` is installed", file.display());
    Err(Error::new(cause, "install Compose 2 or later, which also serves Podman"))
}

impl Project {
    fn service(&self, name: &str, entry: &Entry) -> Service {
        let is_awaited = |condition: &str| {
            self.services.values().filter_map(|other| other.depends_on.get(name)).any(|own| own.condition == condition)
        };
        let in_memory = |written: &String| Mount {
            target: written.split(':').next().unwrap_or_default().to_owned(),
            source: Source::Memory,
        };
        let mounts = entry.volumes.iter().map(|mounted| self.mount(name, mounted));
        let aliases = entry.networks.values().flatten().flat_map(|network| network.aliases.clone());
        Service {
            name: name.to_owned(),
            image: entry.image.clone().unwrap_or(format!("{}-{name}", self.name)),
            entrypoint: entry.entrypoint.clone().map(CommandLine::Words),
            command: entry.command.clone().map(CommandLine::Words),
            env: entry.environment.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?))).collect(),
            mounts: mounts.chain(entry.tmpfs.iter().map(in_memory)).collect(),
            shm_size: entry.shm_size,
            memory: entry.mem_limit,
            health: entry.healthcheck.as_ref().and_then(|check| health_of(&check.test)),
            user: entry.user.clone(),
            working_dir: entry.working_dir.clone(),
            hostname: entry.hostname.clone(),
            aliases: aliases
                .chain(entry.others.get("container_name").and_then(Value::as_str).map(String::from))
                .collect(),
            ends: is_awaited("service_completed_successfully"),
            is_awaited: is_awaited("service_healthy"),
            is_built: entry.build.is_some(),
        }
    }

    fn mount(&self, service: &str, Mounted { r#type, source, target, read_only }: &Mounted) -> Mount {
        let external = source.as_ref().and_then(|name| self.volumes.get(name)).filter(|volume| volume.external);
        let source = match (r#type.as_str(), source.clone(), external) {
            ("tmpfs", ..) => Source::Memory,
            (_, _, Some(volume)) if *read_only => Source::ReadOnly(volume.name.clone()),
            (_, _, Some(volume)) => Source::Shared(volume.name.clone()),
            ("bind", Some(path), _) if *read_only => Source::ReadOnly(path),
            ("bind", Some(path), _) if Path::new(&path).exists() => Source::Copied(path.into()),
            // Compose would make a folder that is missing.
            (_, name, _) => Source::Fresh(name.unwrap_or(format!("{service}{target}"))),
        };
        Mount { target: target.trim_end_matches('/').to_owned(), source }
    }
}
