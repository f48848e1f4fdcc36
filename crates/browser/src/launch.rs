//! Starts Chromium through its driver, and opens a WebDriver session.

mod address;
mod programs;
mod room;

use std::path::PathBuf;
use std::time::Duration;

pub(super) use address::store_address;
use address::without_credentials;
use backon::{ConstantBuilder, Retryable};
use coact_base::error::{Error, Fault, Result, with_causes};
use fantoccini::wd::{Capabilities, WindowHandle};
use fantoccini::{Client, ClientBuilder};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::containment::Containment;
use super::devtools::Socket;
use super::driver::Driver;
use super::reach::NOWHERE;
use super::{BrowserConfig, Setting};

const FLAGS: &[&str] = &[
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--disable-smooth-scrolling",
    // An animation that the compositor starts just as the pages' clock stops would get a start time hours away.
    "--disable-threaded-animation",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--hide-scrollbars",
    "--lang=en-US",
    // On Linux, the middle button pastes from a second clipboard, which no page can empty.
    "--blink-settings=selectionClipboardBufferAvailable=false,middleClickPasteAllowed=false",
    // Keeps a page's frames in one process, where one snapshot sees them all.
    "--disable-site-isolation-trials",
    // A page restored from that cache sends no load events, and shows stale state.
    // WebRTC's mDNS responder would listen on every interface.
    "--disable-features=BackForwardCache,WebRtcHideLocalIpsWithMdns",
    // Two sites on one host may use the same cookie name.
    // A network process that died alone would come back without the episode's cookies, and nothing would say so.
    "--enable-features=EnablePortBoundCookies,NetworkServiceInProcess2",
    // WebRTC would go around the proxy. The full browser reads one flag, and the headless shell the other.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/// Sessions on a driver that outlives us. One that we did not end would hold its slot for minutes.
static REMOTE: Mutex<Vec<Client>> = Mutex::const_new(Vec::new());
const GOODBYE: Duration = Duration::from_secs(5);

/// One Chromium, which serves one episode at a time.
pub struct Browser {
    pub(super) config: BrowserConfig,
    pub(super) socket: Socket,
    pub version: String,
    pub(super) is_handed_over: bool,
    client: Client,
    driver: Option<Driver>,
    _containment: Option<Containment>,
}

/// A navigation that WebDriver carries out.
pub(super) enum Navigation<'a> {
    To(&'a str),
    Back,
    Forward,
}

impl Browser {
    pub async fn launch(config: &BrowserConfig) -> Result<Self> {
        Self::launch_with(config, None).await
    }

    /// A browser for one episode, which another program or a person will drive. All its contexts have this setting's reach.
    pub async fn launch_to_hand_over(config: &BrowserConfig, setting: &Setting) -> Result<Self> {
        let containment = Containment::of(setting).map_err(|e| Error::new(e, "raise the limit on open files"))?;
        let config = BrowserConfig { headed: config.headed || setting.is_for_person, ..config.clone() };
        Self::launch_with(&config, Some(containment)).await
    }

    async fn launch_with(config: &BrowserConfig, containment: Option<Containment>) -> Result<Self> {
        let (driver, binary, url) = match &config.webdriver {
            Some(url) => (None, config.binary.clone(), url.clone()),
            None => {
                let (program, binary) = (programs::driver(config)?, programs::browser(config)?);
                room::check()?;
                let driver = Driver::start(&program, config).await?;
                let url = driver.url.clone();
                (Some(driver), Some(binary), url)
            }
        };
        let hint = match driver {
            Some(_) if room::is_deep() => {
                "set TMPDIR to a shorter path, as only the headless shell starts in one this long; if that does not help, \
                 check that Chromium and chromedriver have the same major version"
            }
            Some(_) => "check that Chromium starts, and that it and chromedriver have the same major version",
            None => {
                "start chromedriver or a Selenium Grid at that address, or correct --webdriver and any password in it"
            }
        };
        let server = address::parse(&url)?;
        let failed = |cause: String| {
            let cause = without_credentials(&format!("no browser session could be opened at {url}: {cause}"));
            Error::new(cause, hint)
        };
        let mut builder = ClientBuilder::rustls().map_err(|e| failed(e.to_string()))?;
        builder.capabilities(capabilities(config, binary, containment.as_ref()));
        let client = tokio::time::timeout(config.timeout() * 2, builder.connect(server.as_str()))
            .await
            .map_err(|_| failed("the driver did not answer".to_owned()))?
            .map_err(|e| failed(with_causes(&e).lines().take(3).collect::<Vec<_>>().join(" ")))?;
        if driver.is_none() {
            REMOTE.lock().await.push(client.clone());
        }
        let granted = Value::Object(client.capabilities().cloned().unwrap_or_default());
        let socket = match granted["se:cdp"].as_str() {
            Some(socket) => address::socket_of_grid(&server, socket),
            None => Socket { url: devtools_url(&granted, config).await.map_err(failed)?, authorization: None },
        };
        let version = granted["browserVersion"].as_str().unwrap_or("unknown").to_owned();
        Ok(Self {
            config: config.clone(),
            socket,
            version,
            is_handed_over: containment.is_some(),
            client,
            driver,
            _containment: containment,
        })
    }

    /// A Grid goes on offering a node for a while after it has died, so one refusal settles nothing.
    pub async fn launch_persistently(config: &BrowserConfig) -> Result<Self> {
        let give_up = tokio::time::Instant::now() + config.timeout();
        let backoff = ConstantBuilder::new().without_max_times();
        let is_worth_it = |_: &Error| config.webdriver.is_some() && tokio::time::Instant::now() < give_up;
        (|| Self::launch(config)).retry(backoff).when(is_worth_it).await
    }

    /// Starts a navigation in the tab with this DevTools target id, and does not wait for it.
    pub(super) async fn navigate(&self, target: &str, navigation: Navigation<'_>) -> Result<(), Fault> {
        let handle = WindowHandle::try_from(target.to_owned()).map_err(Fault::browser)?;
        let commands = async {
            self.client.switch_to_window(handle).await?;
            match navigation {
                Navigation::To(url) => self.client.goto(url).await,
                Navigation::Back => self.client.back().await,
                Navigation::Forward => self.client.forward().await,
            }
        };
        let outcome = tokio::time::timeout(self.config.timeout(), commands).await;
        outcome.map_err(|_| Fault::browser("the driver did not answer"))?.map_err(Fault::browser)
    }

    /// Frees a remote browser's slot. A browser of our own ends when it is dropped.
    pub async fn close(&self) {
        if self.driver.is_none() {
            _ = tokio::time::timeout(GOODBYE, self.client.clone().close()).await;
        }
    }

    /// Frees those that an error or an interruption has left open.
    pub async fn close_all() {
        _ = tokio::time::timeout(GOODBYE, join_all(REMOTE.lock().await.drain(..).map(Client::close))).await;
    }
}

fn capabilities(config: &BrowserConfig, binary: Option<PathBuf>, containment: Option<&Containment>) -> Capabilities {
    let mut flags: Vec<String> = FLAGS.iter().map(ToString::to_string).collect();
    flags.push(format!("--host-resolver-rules=MAP {NOWHERE} ~NOTFOUND"));
    // Episodes set their own proxy rules; this keeps the browser's own traffic from going anywhere.
    flags.push(format!("--proxy-server={}", containment.map_or(format!("http://{NOWHERE}"), |own| own.proxy.clone())));
    flags.extend(containment.map(|own| format!("--proxy-bypass-list={}", own.bypass)));
    // A window has room for the viewport below its bars.
    flags.push(if config.headed { "--window-size=1290,880" } else { "--headless" }.to_owned());
    // Chromium refuses to start its sandbox as root.
    if nix::unistd::geteuid().is_root() {
        flags.push("--no-sandbox".to_owned());
    }
    let mut options = json!({ "args": flags });
    if let Some(binary) = binary {
        options["binary"] = json!(binary.to_string_lossy());
    }
    Capabilities::from_iter([
        ("browserName".to_owned(), json!("chrome")),
        // We follow the page's events ourselves.
        ("pageLoadStrategy".to_owned(), json!("none")),
        ("unhandledPromptBehavior".to_owned(), json!("ignore")),
        ("goog:chromeOptions".to_owned(), options),
    ])
}

async fn devtools_url(granted: &Value, config: &BrowserConfig) -> Result<String, String> {
    let address = granted["goog:chromeOptions"]["debuggerAddress"].as_str().ok_or("it offers no DevTools socket")?;
    // The socket's URL repeats this host. Given the name, Playwright waits for DNS where /etc/hosts has no IPv6 line.
    let address = if config.webdriver.is_none() { &address.replace("localhost:", "127.0.0.1:") } else { address };
    let version = async {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(config.timeout()).build()?;
        http.get(format!("http://{address}/json/version")).send().await?.json::<Value>().await
    };
    let version = version.await.map_err(|e| with_causes(&e))?;
    version["webSocketDebuggerUrl"].as_str().map(str::to_owned).ok_or_else(|| "it names no DevTools socket".to_owned())
}
