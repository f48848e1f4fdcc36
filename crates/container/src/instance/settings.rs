//! A container's settings, as the engine's API takes them.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::blueprint::Blueprint;
use crate::mounts::{Mount, Source};
use crate::owner::GENTLY;
use crate::recipe::{Service, words};

/// `volumes` has the names of the copy's own, by [`Mount::volume`].
pub(super) fn of(
    service: &Service,
    blueprint: &Blueprint,
    labels: &Value,
    volumes: &BTreeMap<String, String>,
    network: Option<&str>,
) -> Value {
    // The site's one port, on loopback. No other can be reached from outside the engine's network.
    let port = (service.name == blueprint.main).then(|| format!("{}/tcp", blueprint.port));
    let for_port = |value: Value| Map::from_iter(port.clone().map(|port| (port, value)));
    let own_volumes = service.mounts.iter().filter_map(|mount| {
        // The image's files there would bring back what the set-up has removed.
        let starts_empty = blueprint.saved.is_some() || matches!(mount.source, Source::Copied(_));
        Some(format!(
            "{}:{}{}",
            volumes.get(&mount.volume()?)?,
            mount.target,
            if starts_empty { ":nocopy" } else { "" }
        ))
    });
    let aliases = Vec::from_iter(service.aliases.iter().chain([&service.name]));
    let mut settings = json!({
        "Image": service.image,
        "Entrypoint": service.entrypoint.as_ref().map(words),
        "Cmd": service.command.as_ref().map(words),
        "Env": Vec::from_iter(service.env.iter().map(|(name, value)| format!("{name}={value}"))),
        "User": service.user,
        "WorkingDir": service.working_dir,
        // The same in every copy, as pages may show it and databases remember it.
        "Hostname": service.hostname.clone().unwrap_or(service.name.replace('_', "-")),
        "Labels": labels,
        "Healthcheck": { "Test": ["NONE"] },
        "ExposedPorts": for_port(json!({})),
        "HostConfig": {
            "PortBindings": for_port(json!([{ "HostIp": "127.0.0.1", "HostPort": "" }])),
            "NetworkMode": network.unwrap_or("bridge"),
            "Binds": Vec::from_iter(own_volumes),
            "Mounts": Vec::from_iter(service.mounts.iter().filter_map(mounted)),
            "ShmSize": service.shm_size,
            "Memory": service.memory,
            "MemorySwap": service.memory,
            "LogConfig": { "Type": "json-file" },
        },
        "NetworkingConfig": {
            "EndpointsConfig": Map::from_iter(network.map(|name| (name.to_owned(), json!({ "Aliases": aliases })))),
        },
    });
    if service.mounts.iter().any(Mount::is_shared) {
        settings["Labels"][GENTLY] = json!("yes");
    }
    settings
}

/// Of what is not the copy's own volume.
fn mounted(mount: &Mount) -> Option<Value> {
    match &mount.source {
        Source::Memory => Some(json!({ "Type": "tmpfs", "Target": mount.target })),
        Source::ReadOnly(source) | Source::Shared(source) => {
            let kind = if mount.path().is_some() { "bind" } else { "volume" };
            Some(json!({ "Type": kind, "Source": source, "Target": mount.target, "ReadOnly": !mount.is_shared() }))
        }
        Source::Fresh(_) | Source::Copied(_) => None,
    }
}
