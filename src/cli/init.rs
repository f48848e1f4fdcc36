//! `coact init`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_task::Id;

use super::flags::ImageFlags;
use super::{Exit, interruption, notice};
use crate::config::Layers;
use crate::record::{Draft, add_task};
use crate::runner::Studio;

const CONFIG: &str = "coact.toml";
const TASKS: &str = "tasks.json";
const SITE: &str = "app";
const QUESTION: &str = "Which site? Give its address, a command that serves it on {port}, an image or a Compose file.\n\
                        Or press Enter for the practice sites.";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Where to write them
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// An address, a command that serves it on {port}, an image or a Compose file; asked for at a terminal
    #[arg(long)]
    site: Option<String>,
    #[command(flatten)]
    images: ImageFlags,
}

pub(super) async fn execute(Arguments { folder, site, images }: Arguments) -> Result<Exit> {
    let site = site.unwrap_or_else(ask);
    let starter = match site.trim() {
        "" => vec![
            (CONFIG, include_str!("starter/coact.toml").to_owned()),
            (TASKS, include_str!("starter/tasks.json").to_owned()),
        ],
        site => for_site(site, &folder),
    };
    if let Some(taken) = starter.iter().map(|(name, _)| folder.join(name)).find(|path| path.exists()) {
        return Err(Error::new(format!("{} already exists", taken.display()), "move it, or name another folder"));
    }
    starter.iter().try_for_each(|(name, contents)| files::write(&folder.join(name), contents))?;
    notice(format!("wrote {}", Vec::from_iter(starter.iter().map(|(name, _)| *name)).join(", ")));
    let config = folder.join(CONFIG);
    if !site.trim().is_empty() {
        tokio::select! {
            added = add_first_task(&folder, images) => added.inspect_err(|_| {
                notice(format!("{TASKS} has no task yet; mend [sites.{SITE}] in {CONFIG}, and make one with `coact record`"));
            })?,
            () = interruption()? => return Ok(Exit::Interrupted),
        }
    }
    notice(format!("to try them: coact check {}", config.display()));
    Ok(Exit::Done)
}

fn ask() -> String {
    let terminal = Some(std::io::stdin()).filter(IsTerminal::is_terminal).inspect(|_| notice(QUESTION));
    terminal.and_then(|terminal| terminal.lines().next()?.ok()).unwrap_or_default()
}

fn for_site(site: &str, folder: &Path) -> Vec<(&'static str, String)> {
    let is_address = site.contains("://")
        || site
            .split_once(':')
            .is_some_and(|(host, port)| ["localhost", "127.0.0.1"].contains(&host) && port.parse::<u16>().is_ok());
    let (key, more) = match () {
        () if site.contains([' ', '{']) || site.starts_with("./") && !site.ends_with("ml") => ("start", ""),
        () if is_address => {
            ("url", "\n# Tasks that change the site need a command that restores its data.\n# reset = \"./reset-app\"")
        }
        () if site.ends_with(".yaml") || site.ends_with(".yml") => ("compose", ""),
        () => ("image", ""),
    };
    let config =
        include_str!("starter/own_site.toml").replace("# SITE", &format!("{key} = {}{more}", toml::Value::from(site)));
    let build = format!("run: docker build --tag {site} .");
    let is_built = key == "image"
        && folder.join("Dockerfile").exists()
        && site.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./:".contains(letter));
    let workflow = include_str!("starter/workflow.yaml").replace(
        "# SITE",
        &if is_built { format!("- {build}") } else { "# Here, install or start what the site needs.".to_owned() },
    );
    let prompt = include_str!("../agent/prompts/react.txt").to_owned();
    vec![
        (CONFIG, config),
        (TASKS, "[]\n".to_owned()),
        ("prompt.txt", prompt),
        (".github/workflows/agents.yaml", workflow),
    ]
}

async fn add_first_task(folder: &Path, images: ImageFlags) -> Result<()> {
    let config = images.over(Layers::new(Some(&folder.join(CONFIG)))?).config()?;
    let mut draft =
        Draft::new(&Id::Number(1), SITE, "What is the title of this page? If it has none, give its first line.", "/");
    let studio = Studio::open(config, vec![draft.task(folder)?], notice).await?;
    draft.ask_for_title(&studio, folder).await?;
    studio.close().await;
    add_task(&folder.join(TASKS), &draft.entry).map(drop)
}
