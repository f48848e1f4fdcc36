//! Checks that every control which a person can see on these pages has exactly one id.
//!
//! `cargo run --example visible_controls -- OBSERVATION 'COOKIE=VALUE; …' URL...`. It exits 1 if one has not.

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use coact_browser::{Action, Browser, BrowserConfig, Cookie, Reach, Session, Setting};

#[tokio::main]
async fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [view, cookies, urls @ ..] = &arguments[..] else {
        return Err("name an observation, the cookies of a login, and the pages".into());
    };
    let config = BrowserConfig { observation: Some(view.parse()?), ..BrowserConfig::default() };
    let (browser, mut all, mut wrong) = (Arc::new(Browser::launch(&config).await?), 0, 0);
    for url in urls {
        let address = url::Url::parse(url)?;
        let cookie = |(name, value): (&str, &str)| Cookie {
            name: name.trim().to_owned(),
            value: value.to_owned(),
            domain: address.host_str().unwrap_or_default().to_owned(),
            path: "/".to_owned(),
            source_port: address.port_or_known_default().unwrap_or_default().into(),
            ..Cookie::default()
        };
        let setting = Setting {
            reach: Reach::new([url.as_str()], &[]),
            cookies: cookies.split(';').filter_map(|pair| pair.split_once('=')).map(cookie).collect(),
            page_script: Some(include_str!("probe.js").to_owned()),
            ..Setting::default()
        };
        let session = Session::open(Arc::clone(&browser), setting, std::slice::from_ref(url)).await?;
        // Pages go on building themselves for a while.
        for _ in 0..3 {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            session.perform(&Action::Press { keys: "Shift".to_owned() }, &session.observe().await?).await?;
        }
        let page = session.observe().await?;
        session.evaluate("probe.find()").await??;
        for element in page.elements.iter().filter(|element| element.has_id() && element.bounds.is_some()) {
            session.evaluate(&format!("probe.next({})", serde_json::json!(element.to_string()))).await??;
            session.perform(&Action::Click { id: element.id }, &page).await?;
        }
        let controls: Vec<(String, Vec<String>)> = serde_json::from_value(session.evaluate("probe.tell()").await??)?;
        let faulty = Vec::from_iter(controls.iter().filter(|(_, lines)| lines.len() != 1));
        println!("{url}: {} controls, {} without exactly one id", controls.len(), faulty.len());
        faulty.iter().for_each(|(control, lines)| println!("  {control}: {lines:?}"));
        (all, wrong) = (all + controls.len(), wrong + faulty.len());
    }
    println!("{} of {all} controls have exactly one id", all - wrong);
    Ok(if wrong == 0 && all > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
