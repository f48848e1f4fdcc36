//! Collects everything that a verdict needs, so that it can be given again with no site.

use std::collections::BTreeMap;
use std::time::Duration;

use coact_base::error::Fault;
use coact_base::process::Program;
use coact_model::Caller;
use coact_task::{Addresses, expand};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::checks::{Check, Checks, Inspection, Locator};
use super::page::Page;
use super::{Ruling, Sources, judge};
use crate::picture::PictureFile;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Capture {
    /// With real addresses in place of aliases.
    pub answer: String,
    pub final_url: Option<String>,
    pub addresses: Addresses,
    /// A locator's text, a ruling or the judge's reply, by the place of its check, from 0.
    pub findings: BTreeMap<usize, String>,
    /// What the judge is yet to be shown, by the same places.
    #[serde(skip)]
    pub pictures: BTreeMap<usize, Vec<PictureFile>>,
}

impl Checks {
    /// Reads the browser. This may navigate, so the episode must be over.
    pub(crate) async fn capture(&self, answer: &str, sources: &Sources<'_>) -> Result<Capture, Fault> {
        let mut capture = Capture {
            answer: sources.session.aliases().reveal(answer),
            final_url: Some(sources.session.url().await?),
            addresses: sources.addresses.clone(),
            ..Capture::default()
        };
        let mut is_as_left = true;
        for (place, check) in self.list.iter().enumerate() {
            // The page is read as the agent left it, and its server once a delayed save has got there.
            let looks_beyond = check.page().map_or(matches!(check, Check::Command(_)), |page| *page != Page::Current);
            if looks_beyond && std::mem::take(&mut is_as_left) {
                sources.session.let_page_finish().await?;
            }
            let finding = match (check, &sources.command) {
                (Check::Page(inspection), _) => Some(inspect(inspection, sources).await?),
                (Check::Pictures(gallery), _) => {
                    load(&gallery.page, sources).await?;
                    let (finding, pictures) = gallery.inspect(sources).await?;
                    capture.pictures.insert(place, pictures);
                    Some(finding)
                }
                (Check::Benchmark(_) | Check::Verified, _) => sources.ruling.as_ref().map(Ruling::to_string),
                (Check::Command(_), Some((program, timeout))) => {
                    Some(self.run_command(program, *timeout, sources, &capture).await?.to_string())
                }
                _ => None,
            };
            capture.findings.extend(finding.map(|finding| (place, finding)));
        }
        Ok(capture)
    }

    /// The agent's answer goes to standard input, where no shell reads it.
    async fn run_command(
        &self,
        program: &Program,
        timeout: Duration,
        sources: &Sources<'_>,
        end: &Capture,
    ) -> Result<Ruling, Fault> {
        let (id, downloads) = (sources.task_id, BTreeMap::from_iter(sources.session.downloads()));
        let input = json!({ "task_id": id, "answer": end.answer, "final_url": end.final_url, "sites": end.addresses, "downloads": downloads });
        Ruling::of("the task's command", program, &sources.for_commands.hide(&format!("{input}\n")), timeout).await
    }

    /// Drops the findings that `captured_for` made, where these checks would have looked elsewhere or asked otherwise.
    pub fn adopt(&self, capture: &mut Capture, captured_for: &Self) {
        let looks_alike = |(own, other): (&Check, &Check)| match (own, other) {
            (Check::Page(own), Check::Page(other)) => {
                *own == Inspection { required: own.required.clone(), ..other.clone() }
            }
            (Check::Answer(_) | Check::Url(..), _) => other.page().is_none(),
            _ => own == other,
        };
        // A page check reads the page that the one before it left.
        let alike = self.list.iter().zip(&captured_for.list).take_while(|pair| looks_alike(*pair)).count();
        capture.findings.retain(|place, _| *place < alike);
    }

    /// Adds the judge's replies. `hide` gives text its aliases, so that equal answers share a reply wherever they ran.
    pub(crate) async fn consult(
        &self,
        capture: &mut Capture,
        model: &mut Caller<'_>,
        hide: impl Fn(&str) -> String,
    ) -> Result<(), Fault> {
        for (place, check) in self.list.iter().enumerate() {
            if let (Check::Pictures(gallery), Some(finding)) = (check, capture.findings.get_mut(&place)) {
                gallery.consult(finding, &capture.pictures.remove(&place).unwrap_or_default(), model).await?;
            }
            if let (Check::Judged(question) | Check::JudgedPage(question), Some(text)) =
                (check, self.judged_text(place, capture))
                && judge::without_asking(question, text).is_none()
            {
                let shown = |text: &str| hide(&expand(text, &capture.addresses));
                let reply = judge::ask(question, &self.intent, text, shown, model).await?;
                capture.findings.insert(place, reply);
            }
        }
        Ok(())
    }

    /// The answer, or the page's text if the check at this place is about that.
    pub(super) fn judged_text<'a>(&self, place: usize, capture: &'a Capture) -> Option<&'a String> {
        let Check::JudgedPage(_) = self.list.get(place)? else { return Some(&capture.answer) };
        capture.findings.get(&self.list[..place].iter().rposition(|check| matches!(check, Check::Page(_)))?)
    }
}

async fn load(page: &Page, sources: &Sources<'_>) -> Result<(), Fault> {
    match page {
        Page::Current | Page::Download(_) => Ok(()),
        Page::At(url) => sources.session.load_to_read(&expand(url, sources.addresses)).await,
        Page::Computed(helper) => sources.session.load_to_read(&helper.call(sources).await?).await,
    }
}

async fn inspect(inspection: &Inspection, sources: &Sources<'_>) -> Result<String, Fault> {
    let session = sources.session;
    if let Page::Download(name) = &inspection.page {
        return downloaded_text(name, sources).await;
    }
    load(&inspection.page, sources).await?;
    let script = match &inspection.locator {
        Locator::Computed(helper) => return helper.call(sources).await,
        Locator::WholePage => "document.documentElement.outerHTML",
        Locator::Script(script) | Locator::Lambda(script) => script,
    };
    for step in &inspection.preparation {
        if session.trigger(&expand(step, sources.addresses)).await?.is_err() {
            break;
        }
        session.settle().await?;
    }
    // A locator throws where the page lacks what it looks for, which is the agent's failure.
    Ok(session
        .evaluate(&expand(script, sources.addresses))
        .await?
        .map(|value| as_python(&value, false))
        .unwrap_or_default())
}

/// Empty if the agent downloaded no such file.
async fn downloaded_text(wanted: &str, sources: &Sources<'_>) -> Result<String, Fault> {
    let fits = |name: &str| match wanted.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == wanted,
    };
    let downloads = sources.session.finished_downloads().await?;
    let Some((name, path)) = downloads.iter().rfind(|(name, _)| fits(name)) else { return Ok(String::new()) };
    let bytes = std::fs::read(path).map_err(|e| Fault::Check(format!("cannot read the download {name}: {e}")))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Tasks expect values as Python prints them.
fn as_python(value: &Value, nested: bool) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
        Value::String(text) if nested => format!("'{text}'"),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| as_python(item, true)).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
