//! Asks the user before anything large is downloaded.

use std::io::{IsTerminal, Write};

use coact_base::error::{Error, Result};
use coact_container::Downloads;
use tokio::sync::oneshot;

/// `has_agreed` if a flag or the config says so.
pub(crate) async fn agree_to(downloads: &Downloads, has_agreed: bool) -> Result<()> {
    let hint = "add --yes to download it; or build or load an image yourself, or name a site that is already running";
    if !has_agreed && !std::io::stdin().is_terminal() {
        return Err(Error::new(downloads, hint));
    }
    _ = writeln!(std::io::stderr(), "{downloads}");
    if has_agreed {
        return Ok(());
    }
    _ = write!(std::io::stderr(), "Download it? [y/N] ");
    // On a thread of its own, as the runtime would wait at its end for a read that it had begun.
    let (tell, answer) = oneshot::channel();
    std::thread::spawn(move || tell.send(std::io::stdin().lines().next().and_then(Result::ok)));
    match answer.await.ok().flatten().unwrap_or_default().trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::new("nothing was downloaded", hint)),
    }
}
