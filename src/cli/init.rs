//! `coact init`

use std::path::PathBuf;

use coact_base::error::{Error, Result};
use coact_base::files;

use super::{Exit, notice};

const STARTER: [(&str, &str); 2] =
    [("coact.toml", include_str!("starter/coact.toml")), ("tasks.json", include_str!("starter/tasks.json"))];

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Where to write them
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

pub(super) fn execute(arguments: &Arguments) -> Result<Exit> {
    let starter = STARTER.map(|(name, contents)| (arguments.folder.join(name), contents));
    if let Some((taken, _)) = starter.iter().find(|(path, _)| path.exists()) {
        return Err(Error::new(format!("{} already exists", taken.display()), "move it, or name another folder"));
    }
    starter.iter().try_for_each(|(path, contents)| files::write(path, contents))?;
    let [config, tasks] = starter.map(|(path, _)| path.display().to_string());
    notice(format!("wrote {config} and {tasks}; to try them: coact check {config}"));
    Ok(Exit::Done)
}
