//! Gets files into a copy's volumes before it starts, and out of them after its set-up.

use std::fs::File;
use std::io::Seek;
use std::path::Path;

use coact_base::error::{Error, Result};
use serde_json::{Value, json};
use tokio::task::block_in_place;

use super::blueprint::Blueprint;
use crate::engine::Engine;
use crate::mounts::{Mount, Source};
use crate::owner::Owner;
use crate::recipe::Service;

/// Gives a container that has not yet started what its image lacks. `unfilled` are its mounts that no other has filled.
pub(super) async fn fill(
    engine: &Engine,
    id: &str,
    service: &Service,
    unfilled: &[&Mount],
    blueprint: &Blueprint,
) -> Result<()> {
    for saved in blueprint.saved.iter().flatten().filter(|saved| saved.service == service.name) {
        fill_volume(engine, id, &saved.target, File::open(&saved.archive), &saved.archive).await?;
    }
    for mount in unfilled.iter().filter(|_| blueprint.saved.is_none()) {
        match &mount.source {
            Source::Copied(path) if path.is_dir() => {
                let archive = block_in_place(|| packed(|archive| archive.append_dir_all(".", path.canonicalize()?)));
                fill_volume(engine, id, &mount.target, archive, path).await?;
            }
            Source::Copied(path) => {
                let archive = packed(|archive| archive.append_file(&mount.target[1..], &mut File::open(path)?));
                engine.unpack(id, "/", archive.map_err(|e| Error::unreadable(path, e))?).await?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// The archive's first entry is the folder itself. The engines skip that, so its owner and mode go in from above.
async fn fill_volume(
    engine: &Engine,
    id: &str,
    target: &str,
    archive: std::io::Result<File>,
    source: &Path,
) -> Result<()> {
    let with_root = archive.and_then(|mut archive| {
        let first =
            tar::Archive::new(&archive).entries()?.next().ok_or(std::io::ErrorKind::UnexpectedEof)??.header().clone();
        archive.rewind()?;
        Ok((packed(|root| root.append_data(&mut first.clone(), &target[1..], std::io::empty()))?, archive))
    });
    let (root, contents) = with_root.map_err(|e| Error::unreadable(source, e))?;
    engine.unpack(id, "/", root).await?;
    engine.unpack(id, target, contents).await
}

/// Writes an archive of a volume, with the `tar` of `image`. Podman's own would lose the files' owners.
pub(super) async fn save(owner: &'static Owner, labels: &Value, image: &str, volume: &str, to: &Path) -> Result<()> {
    let (engine, unwritable) = (owner.engine, |e| Error::unwritable(to, e));
    let settings = json!({
        "Image": image,
        "Entrypoint": ["tar"],
        "Cmd": ["-cf", "/volume.tar", "-C", "/.volume", "."],
        "User": "0",
        "Labels": labels,
        "HostConfig": { "Binds": [format!("{volume}:/.volume:ro")], "NetworkMode": "none", "LogConfig": { "Type": "json-file" } },
    });
    let id = owner.make("containers", settings).await?;
    let failed = |cause: &str| {
        Error::new(
            format!("a volume cannot be kept after the set-up: {cause}"),
            "the site's image needs `tar`, and the engine's disk room",
        )
    };
    engine.start(&id).await.map_err(|e| failed(e.cause()))?;
    if engine.wait(&id).await? != 0 {
        return Err(failed(&engine.log(&id).await));
    }
    let mut wrapped = tempfile::tempfile_in(to.parent().unwrap_or(to)).map_err(unwritable)?;
    engine.pack(&id, "/volume.tar", &mut wrapped).await?.map_err(unwritable)?;
    let unwrap = || {
        wrapped.rewind()?;
        tar::Archive::new(wrapped)
            .entries()?
            .try_for_each(|inner| std::io::copy(&mut inner?, &mut File::create(to)?).map(drop))
    };
    block_in_place(unwrap).map_err(unwritable)
}

fn packed(add: impl FnOnce(&mut tar::Builder<File>) -> std::io::Result<()>) -> std::io::Result<File> {
    let mut archive = tar::Builder::new(tempfile::tempfile()?);
    archive.follow_symlinks(false);
    archive.sparse(false);
    add(&mut archive)?;
    let mut file = archive.into_inner()?;
    file.rewind().map(|()| file)
}
