//! A check on the pictures of a page: whether one resembles an original, and what the judge sees in them.

use std::path::{Path, PathBuf};

use coact_base::error::{Fault, Result, with_causes};
use coact_base::files::{cache_folder, sha256};
use coact_model::Caller;
use coact_task::{PictureCheck, PictureQuestion, expand};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::page::Page;
use super::similarity::Grey;
use super::text::{includes, quoted};
use super::{Rules, Sources, judge};
use crate::picture::PictureFile;
use crate::site::redirect_target;

const USUAL_THRESHOLD: f64 = 0.8;
const MAX_REDIRECTS: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Gallery {
    pub(super) page: Page,
    selector: String,
    pub(super) questions: Vec<PictureQuestion>,
    originals: Vec<String>,
    threshold: f64,
    /// VisualWebArena's evaluator forgets its score at each of a task's checks on pictures, and so keeps the last.
    pub(super) is_forgotten: bool,
}

/// What was found, as the capture keeps it.
#[derive(Default, Serialize, Deserialize)]
struct Sighting {
    pictures: usize,
    /// The highest, or the first that is high enough.
    similarity: Option<f64>,
    /// For each question: the judge's first reply that has the expected answer, or else its last.
    replies: Vec<String>,
}

/// Where the picture is that one on the page must resemble.
#[derive(Clone, Copy)]
pub(crate) enum Original<'a> {
    OnSite,
    Web(&'a str),
    File(&'a str),
}

impl<'a> Original<'a> {
    pub(crate) fn of(written: &'a str) -> Self {
        match written {
            _ if written.starts_with("__") => Self::OnSite,
            _ if written.contains("://") => Self::Web(written),
            _ => Self::File(written),
        }
    }

    /// Where it is kept on this machine, unless a site has it. `folder` is its task's.
    pub(crate) fn path(self, folder: &Path) -> Result<Option<PathBuf>> {
        Ok(match self {
            Self::OnSite => None,
            Self::Web(url) => Some(cache_folder()?.join(format!("pictures/{:.16}", sha256(url)))),
            Self::File(path) => Some(folder.join(path)),
        })
    }
}

impl Gallery {
    pub(super) fn new(check: &PictureCheck, page: Page) -> Result<Self, String> {
        if check.questions.is_empty() && check.likeness.is_none() {
            return Err("a `page_image_query` has neither `eval_vqa` nor `eval_fuzzy_image_match`".to_owned());
        }
        if matches!(page, Page::Download(_)) {
            return Err("a `page_image_query` cannot read a `download:`".to_owned());
        }
        Ok(Self {
            page,
            selector: Some(check.selector.trim()).filter(|own| !own.is_empty()).unwrap_or("img").to_owned(),
            questions: check.questions.clone(),
            originals: check.originals().map(str::to_owned).collect(),
            threshold: check.ssim_threshold.unwrap_or(USUAL_THRESHOLD),
            is_forgotten: false,
        })
    }

    /// On its page, which is loaded. Gives the finding, and the pictures for the judge.
    pub(super) async fn inspect(&self, sources: &Sources<'_>) -> Result<(String, Vec<PictureFile>), Fault> {
        let call = format!("({})({})", include_str!("scripts/picture_addresses.js"), json!(self.selector));
        let listed = sources.session.evaluate(&call).await?;
        let listed =
            listed.map_err(|e| Fault::Check(format!("cannot look for the pictures in {}: {e}", self.selector)))?;
        let (mut found, mut originals) = (Vec::new(), Vec::new());
        for url in listed.as_array().into_iter().flatten().filter_map(|url| url.as_str()) {
            found.extend(fetch(url, sources).await?);
        }
        for written in &self.originals {
            let bytes = match Original::of(written).path(sources.folder)? {
                Some(path) => std::fs::read(path).ok(),
                None => fetch(&expand(written, sources.addresses), sources).await?,
            };
            originals.push(
                bytes.ok_or_else(|| Fault::Check(format!("the picture {written} is not there to compare with")))?,
            );
        }
        let own = self.clone();
        let compared = tokio::task::spawn_blocking(move || own.compare(found, &originals)).await;
        compared.map_err(|e| Fault::Check(format!("cannot compare the page's pictures: {e}")))?
    }

    fn compare(&self, found: Vec<Vec<u8>>, originals: &[Vec<u8>]) -> Result<(String, Vec<PictureFile>), Fault> {
        let originals = originals.iter().map(|bytes| Grey::decode(bytes)).collect::<Result<Vec<_>, _>>();
        let originals =
            originals.map_err(|e| Fault::Check(format!("the picture to compare with cannot be read: {e}")))?;
        let (mut sighting, mut shown) = (Sighting::default(), Vec::new());
        for bytes in found {
            let Ok(picture) = Grey::decode(&bytes) else { continue };
            sighting.pictures += 1;
            for original in &originals {
                if sighting.similarity.is_none_or(|best| best <= self.threshold) {
                    sighting.similarity = Some(picture.similarity(original).max(sighting.similarity.unwrap_or(-1.0)));
                }
            }
            if !self.questions.is_empty() {
                shown
                    .push(PictureFile::fitted(bytes).map_err(|e| Fault::Check(format!("a picture on the page: {e}")))?);
            }
        }
        Ok((json!(sighting).to_string(), shown))
    }

    /// Adds the judge's replies to the finding.
    pub(super) async fn consult(
        &self,
        finding: &mut String,
        pictures: &[PictureFile],
        model: &mut Caller<'_>,
    ) -> Result<(), Fault> {
        let mut sighting: Sighting = serde_json::from_str(finding).unwrap_or_default();
        for PictureQuestion { question, answer } in &self.questions {
            let mut reply = String::new();
            for picture in pictures {
                reply = judge::ask_about(picture, question, model).await?;
                if says(&reply, answer) {
                    break;
                }
            }
            sighting.replies.push(reply);
        }
        *finding = json!(sighting).to_string();
        Ok(())
    }

    /// Nothing if the finding lacks what it takes.
    pub(super) fn verdict(&self, finding: &str, rules: Rules) -> Option<Result<(), String>> {
        let (Sighting { pictures, similarity, replies }, threshold) =
            (serde_json::from_str(finding).ok()?, self.threshold);
        let mut asked = self.questions.iter().zip(&replies);
        Some(
            match (similarity.filter(|best| *best <= threshold), asked.find(|(own, reply)| !says(reply, &own.answer))) {
                _ if pictures == 0 => Err(format!("the page has no picture in {}", self.selector)),
                _ if self.is_forgotten && rules == Rules::Reference => Ok(()),
                (Some(best), _) => Err(format!(
                    "the most similar picture has an SSIM of {best:.3}, and a pass needs more than {threshold}"
                )),
                (_, Some((own, reply))) => {
                    Err(format!("to {} the judge said {}", quoted(&own.question), quoted(reply)))
                }
                _ if replies.len() < self.questions.len() => return None,
                _ => Ok(()),
            },
        )
    }
}

fn says(reply: &str, answer: &str) -> bool {
    includes(&reply.to_lowercase(), &answer.to_lowercase())
}

/// Nothing if the site has no such file. An agent can put any address into a page, so only the task's sites are asked.
async fn fetch(url: &str, sources: &Sources<'_>) -> Result<Option<Vec<u8>>, Fault> {
    let mut next = Url::parse(url).ok();
    for _ in 0..=MAX_REDIRECTS {
        let Some(url) = next else { break };
        let is_its = |address: &str| Url::parse(address).is_ok_and(|address| address.origin() == url.origin());
        let Some((site, _)) = sources.addresses.iter().find(|(_, address)| is_its(address)) else { break };
        let lost = |e: reqwest::Error| {
            Fault::site(format!("cannot fetch a picture from {site}: {}", with_causes(&e.without_url())))
        };
        let response = (sources.http)(site).get(&url).send().await.map_err(lost)?;
        if response.status().is_success() || response.status().is_server_error() {
            return Ok(Some(response.error_for_status().map_err(lost)?.bytes().await.map_err(lost)?.into()));
        }
        next = redirect_target(&response);
    }
    Ok(None)
}
