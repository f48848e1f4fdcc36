//! Runs a site's set-up once, and keeps what it leaves: an image of each container, and an archive of each volume.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_base::process::CommandLine;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout_at};

use crate::NOT_READY_HINT;
use crate::engine::Engine;
use crate::instance::{Blueprint, Instance, SavedVolume};
use crate::owner::{COPY, OWNER};
use crate::recipe::words;

const REPOSITORY: &str = "coact-prepared";
const POLL_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
struct Kept {
    /// For each service.
    images: Vec<String>,
    volumes: Vec<SavedVolume>,
}

/// The blueprint of copies that have been through `commands`. `begins` is called if they have to run.
pub(super) async fn outcome(
    engine: &'static Engine,
    blueprint: &Blueprint,
    commands: &[CommandLine],
    folder: &Path,
    begins: impl FnOnce(),
) -> Result<Blueprint> {
    // Another run may be at the same set-up.
    let (lock, record) = (lock_file(&folder.join("lock"))?, folder.join("prepared.json"));
    while matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
        sleep(POLL_INTERVAL).await;
    }
    let kept = match files::read_json::<Kept>(&record) {
        Ok(kept) if kept.is_whole(engine).await? => kept,
        _ => {
            begins();
            _ = std::fs::remove_file(&record);
            let copy = Instance::boot(engine, blueprint).await?;
            run(&copy, commands, blueprint.timeout).await?;
            let kept = keep(&copy, folder).await?;
            files::write_json(&record, &kept)?;
            kept
        }
    };
    let mut prepared = Blueprint { saved: Some(kept.volumes), ..blueprint.clone() };
    prepared.services.iter_mut().zip(kept.images).for_each(|(service, image)| service.image = image);
    Ok(prepared)
}

pub(super) fn lock_file(path: &Path) -> Result<File> {
    let made = std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create(path));
    made.map_err(|e| Error::unwritable(path, e))
}

impl Kept {
    async fn is_whole(&self, engine: &Engine) -> Result<bool> {
        for image in &self.images {
            if engine.image(image).await?.is_none() {
                return Ok(false);
            }
        }
        Ok(self.volumes.iter().all(|volume| volume.archive.exists()))
    }
}

async fn run(copy: &Instance, commands: &[CommandLine], allowed: Duration) -> Result<()> {
    let deadline = Instant::now() + allowed;
    while !timeout_at(deadline, answers(copy)).await.is_ok_and(|answer| answer.unwrap_or(false)) {
        copy.check_alive().await?;
        if Instant::now() >= deadline {
            let cause = format!("it did not answer within {} s, and its set-up waits for that", allowed.as_secs());
            return Err(copy.with_log(&copy.main, &cause, NOT_READY_HINT).await);
        }
        sleep(POLL_INTERVAL).await;
    }
    for (place, line) in commands.iter().enumerate() {
        if let Err(cause) = copy.run(&copy.main, line, Instant::now() + allowed).await {
            copy.check_alive().await?;
            // Its arguments may hold a password.
            let program = if let CommandLine::Shell(line) = line {
                line.split_whitespace().next()
            } else {
                words(line).first().copied()
            };
            let cause = format!("command {} of its `setup` ({}) {cause}", place + 1, program.unwrap_or_default());
            let hint = "correct the command; if it needs a database that starts later than the pages, wait for that with `ready_command`";
            return Err(copy.with_log(&copy.main, &cause, hint).await);
        }
    }
    Ok(())
}

/// With anything but a gateway's word that the site is away. Before its set-up, a site may well answer with an error.
async fn answers(copy: &Instance) -> std::io::Result<bool> {
    let (mut stream, mut head) = (TcpStream::connect(copy.address).await?, [0; 12]);
    stream.write_all(b"GET / HTTP/1.0\r\nHost: localhost\r\n\r\n").await?;
    Ok(stream.read(&mut head).await? > 0 && !matches!(&head[9..], b"502" | b"503" | b"504"))
}

async fn keep(copy: &Instance, folder: &Path) -> Result<Kept> {
    for (_, id) in copy.containers.iter().rev() {
        copy.engine.stop(id).await?;
    }
    let (mut kept, mut seen) = (Kept { images: Vec::new(), volumes: Vec::new() }, BTreeSet::new());
    for (place, (service, id)) in copy.containers.iter().enumerate() {
        let volumes = service.mounts.iter().filter_map(|mount| Some((mount, mount.volume()?)));
        for (mount, key) in volumes.filter(|(_, key)| seen.insert(key.clone())) {
            let archive = folder.join(format!("volume-{}.tar", kept.volumes.len()));
            copy.save_volume(&key, &archive).await?;
            kept.volumes.push(SavedVolume { service: service.name.clone(), target: mount.target.clone(), archive });
        }
        let tag = format!("{}-{place}", folder.file_name().unwrap_or_default().display());
        kept.images.push(copy.engine.commit(id, (REPOSITORY, &tag), &[OWNER, COPY]).await?);
    }
    Ok(kept)
}
