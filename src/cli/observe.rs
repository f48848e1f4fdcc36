//! `coact observe`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_browser::{Aliases, Browser, Reach, Session, Setting, describe_blocked};
use coact_env::Sites;
use coact_env::benchmark::Source;
use coact_env::site::session_cookie;
use coact_practice::PracticeSite;
use url::Url;

use super::flags::{BrowserFlags, ImageFlags};
use super::{Exit, notice, output};
use crate::config::Layers;
use crate::runner::agree_to;

/// A PNG's text chunk, with its length and checksum, by which a later call knows the picture as its own.
const SIGNATURE: &[u8] = b"\0\0\0\x0etEXtSoftware\0coact\x45\x28\xdc\x1c";
/// The length of the chunk that ends every PNG.
const END_BYTES: usize = 12;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Any page, or one of a practice site or a site of --config by its name, as http://shopping.test/cart
    url: String,
    /// A config file; the page's site is reached and logged in to as it says
    #[arg(long, value_name = "CONFIG.toml")]
    config: Option<PathBuf>,
    /// Also save the window as a PNG file, with its marks under --observation marks
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Fetch the whole accessibility tree: the same observation, more slowly
    #[arg(long)]
    full_tree: bool,
    #[command(flatten)]
    images: ImageFlags,
    #[command(flatten)]
    browser: BrowserFlags,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let mut config =
        arguments.browser.over(arguments.images.over(Layers::new(arguments.config.as_deref())?)).config()?;
    config.browser.full_tree |= arguments.full_tree;
    let benchmark = Source::new(&config.tasks.source, Path::new("")).benchmark;
    config.sites = Sites::configured(benchmark, &config.sites, config.run.images)?;
    config.browser.observation = config.browser.observation.or(benchmark.and_then(|known| known.observation));
    let parsed = Url::parse(&arguments.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let not_web = || Error::new(format!("{} is not a web address", arguments.url), "begin it with http:// or https://");
    let url = parsed.ok_or_else(not_web)?;

    let is_signed = |old: &[u8]| old[..old.len().saturating_sub(END_BYTES)].ends_with(SIGNATURE);
    arguments.screenshot.iter().try_for_each(|path| files::check_replaceable(path, "--screenshot", is_signed))?;

    let mut setting = Setting::default();
    let origin = url.origin().ascii_serialization();
    let mut practice = None;
    let mut started = None;
    if let Some((name, site)) =
        config.sites.iter().find(|(name, site)| format!("{}/", site.alias(name)).starts_with(&format!("{origin}/")))
    {
        config.browser.is_beside_containers = site.is_in_containers();
        let agrees = async |downloads: &_| agree_to(downloads, config.run.download).await;
        started = Sites::start_alone(name, site, agrees, &notice).await?;
        let address = started.as_ref().map(|copy| &copy.url).or(site.url.as_ref());
        address.iter().for_each(|address| setting.aliases.add(address.trim_end_matches('/'), &site.alias(name)));
    } else if let Some(name) = PracticeSite::names().into_iter().find(|name| Aliases::alias_of(name) == origin) {
        let site = practice.insert(PracticeSite::start(name, 0).await?);
        setting.aliases.add(&site.url(), &origin);
        setting.cookies.push(session_cookie(site));
    }
    let pages = [setting.aliases.reveal(url.as_str())];
    setting.reach = Reach::new([pages[0].as_str()], &config.browser.allow);

    let browser = Arc::new(Browser::launch(&config.browser).await?);
    let configured = Sites::serving(&pages[0], &config.sites)?;
    if let Some(site) = started.as_ref().or(configured.as_ref()) {
        site.probe(&config.browser.allow).await?;
        setting = Setting { aliases: setting.aliases, ..site.setting(&config.browser.allow) };
        site.log_in(&mut setting, &browser, &config.browser.allow).await?;
    } else if let Some(path) = arguments.config.filter(|_| practice.is_none()) {
        notice(format!("warning: no site in {} has the `url` {origin}, so nobody is logged in", path.display()));
    }
    let session = Session::open(browser, setting, &pages).await?;
    let failed = session.statuses().into_iter().filter(|status| *status >= 400);
    failed.for_each(|status| notice(format!("warning: the page answered with status {status}")));
    let page = session.observe().await?;
    output(format!("{}\n", page.shown_text()))?;
    describe_blocked(&session.blocked()).iter().for_each(|blocked| notice(format!("warning: {blocked}")));
    if let Some(path) = &arguments.screenshot {
        let blocked = || Error::new("a dialog on the page prevents a screenshot", "leave out --screenshot");
        let png = match page.picture {
            Some(shown) => shown.to_vec(),
            None => session.screenshot().await?.ok_or_else(blocked)?,
        };
        let (picture, end) = png.split_at(png.len().saturating_sub(END_BYTES));
        files::write(path, [picture, SIGNATURE, end].concat())?;
    }
    Ok(Exit::Done)
}
