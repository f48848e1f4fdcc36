//! Images that the engine lacks.

use axum::Router;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::routing::get;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::engine::Engine;
use crate::support::notes::{self, reader};
use crate::support::{Server, assert_has};

/// Has `notes:latest`, by the routes of the OCI distribution specification, and answers 404 to the rest.
fn registry() -> Server {
    let (layer, kind) = (notes::files().packed(), |name| format!("application/vnd.docker.{name}"));
    let digest = |bytes: &[u8]| format!("sha256:{}", hex::encode(Sha256::digest(bytes)));
    let config = json!({
        "architecture": if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" },
        "os": "linux",
        "config": { "Cmd": ["/bin/serve"], "ExposedPorts": { "80/tcp": {} } },
        "rootfs": { "type": "layers", "diff_ids": [digest(&layer)] },
    });
    let config = config.to_string().into_bytes();
    let part = |name, bytes: &[u8]| json!({ "mediaType": kind(name), "size": bytes.len(), "digest": digest(bytes) });
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": kind("distribution.manifest.v2+json"),
        "config": part("container.image.v1+json", &config),
        "layers": [part("image.rootfs.diff.tar.gzip", &layer)],
    });
    let (head, manifest) = ([(CONTENT_TYPE, kind("distribution.manifest.v2+json"))], manifest.to_string());
    let by_digest = format!("/v2/notes/manifests/{}", digest(manifest.as_bytes()));
    let manifest = get(async move || (head, manifest));
    let routes = Router::new().route("/v2/", get(async || "{}")).route("/v2/notes/manifests/latest", manifest.clone());
    let with_blob = |routes: Router, blob: Vec<u8>| {
        routes.route(&format!("/v2/notes/blobs/{}", digest(&blob)), get(async move || blob))
    };
    Server::start([layer, config].into_iter().fold(routes.route(&by_digest, manifest), with_blob))
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn an_image_is_pulled_only_with_consent() {
    let Some(engine) = Engine::apart("docker") else { return };
    let registry = registry();
    let host = registry.url.trim_start_matches("http://");
    let run = |image: &str, flags: &str| {
        let scratch = notes::scratch(&engine, &format!("[sites.app]\nimage = '{host}/{image}'"), [reader(1)]);
        scratch.run(&format!("coact.toml --agents oracle {flags}"))
    };

    run("notes", "").is_refused_for(&["/notes, from its registry (size unknown)", "--yes"]);
    run("lost", "--yes").is_refused_for(&["/lost cannot be pulled", "docker pull"]);
    assert_has(&run("notes", "--yes").exits(0).stderr, &["downloading the image"]);
    assert!(!run("notes", "").exits(0).stderr.contains("download"));
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn what_the_disk_cannot_hold_is_refused_before_it_is_downloaded() {
    let Some(engine) = Engine::apart("docker") else { return };
    let huge = axum::routing::head(async || [(CONTENT_LENGTH, (1_u64 << 50).to_string())]);
    let mirror = Server::start(Router::new().route("/gitlab-populated-final-port8023.tar", huge));
    let scratch = engine.scratch().env("COACT_IMAGES_URL", &mirror.url);

    let refused = scratch.coact("observe http://gitlab.com --config configs/paper.toml --yes");

    refused.is_refused_for(&["port8023.tar (1048576.0 GB)", "on the disk of", "free"]);
}
