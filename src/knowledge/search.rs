//! Finds a short passage for the planner, in site documents or through a search service.

use std::path::{Path, PathBuf};
use std::time::Duration;

use coact_base::error::{Error, Fault, Result, with_causes};
use coact_base::files::{self, sha256};
use coact_model::Replies;
use coact_task::Task;
use serde_json::{Value, json};
use url::Url;

use super::ranked;

const MAX_WORDS: usize = 100;
const SERVICE_TIMEOUT: Duration = Duration::from_secs(30);

macro_rules! guides {
    ($($site:literal),*) => { [$(($site, include_str!(concat!("../../datasets/guides/", $site, ".md")))),*] };
}
const GUIDES: [(&str, &str); 5] = guides!("shopping", "shopping_admin", "reddit", "gitlab", "map");

pub(crate) enum Search {
    Documents(Vec<Document>),
    /// SearXNG's JSON API.
    Service {
        url: Url,
        http: reqwest::Client,
    },
}

pub(crate) struct Document {
    /// The site that it is about, if its file or folder is named after one.
    site: Option<String>,
    text: String,
}

impl Search {
    /// `source` is `practice`, a service's address, or a folder, which is relative to `base`.
    pub(crate) fn open(source: &str, base: &Path, tasks: &[Task], sites: &[String]) -> Result<Self> {
        if source.contains("://") {
            let unusable = |cause: String| {
                Error::new(format!("the search service's address: {cause}"), "write it as http://localhost:8888")
            };
            let url = Url::parse(source).map_err(|e| unusable(e.to_string()))?;
            let http =
                reqwest::Client::builder().timeout(SERVICE_TIMEOUT).build().map_err(|e| unusable(with_causes(&e)))?;
            return Ok(Self::Service { url, http });
        }
        if source != "practice" {
            return read_folder(&base.join(source), sites).map(Self::Documents);
        }
        match tasks.iter().find(|task| !task.practice) {
            None => Ok(Self::Documents(
                GUIDES.map(|(site, text)| Document { site: Some(site.into()), text: text.into() }).into(),
            )),
            Some(task) => Err(Error::new(
                format!("task {} is not on the practice sites, so their guides do not fit it", task.task_id),
                "set the agent's `search` to a folder of documents about your sites, or to a SearXNG address",
            )),
        }
    }

    /// What decides its passages, without any key that an address holds.
    pub(crate) fn identity(&self) -> String {
        match self {
            Self::Documents(all) => {
                sha256(all.iter().map(|document| json!([document.site, document.text]).to_string()).collect::<String>())
            }
            Self::Service { url, .. } => url.origin().ascii_serialization(),
        }
    }

    /// At most 100 words. A service's passage is kept in `store`, so that every agent, trial and resume gets the same.
    pub(crate) async fn passage(&self, objective: &str, sites: &[String], store: &Replies) -> Result<String, Fault> {
        match self {
            Self::Documents(all) => {
                let fitting =
                    all.iter().filter(|document| document.site.as_ref().is_none_or(|site| sites.contains(site)));
                let paragraphs: Vec<String> = fitting.flat_map(|document| paragraphs(&document.text)).collect();
                Ok(shortened(ranked(&paragraphs, objective).into_iter().map(|place| paragraphs[place].as_str())))
            }
            Self::Service { url, http } => {
                let key = format!("search/{}", &sha256(objective)[..32]);
                store
                    .get(&format!("{key}-{}", &sha256(self.identity())[..8]), ask(url, http, objective))
                    .await
                    .map(|(passage, _)| passage)
            }
        }
    }
}

async fn ask(service: &Url, http: &reqwest::Client, query: &str) -> Result<String, Fault> {
    let mut url = service.clone();
    url.set_path(&format!("{}/search", service.path().trim_end_matches('/').trim_end_matches("/search")));
    url.query_pairs_mut().append_pair("q", query).append_pair("format", "json");
    let answer = async { http.get(url).send().await?.error_for_status()?.json::<Value>().await };
    let answer = answer.await.map_err(|e| {
        Fault::Search(format!("{}; it must be up, with `json` among its search.formats", with_causes(&e.without_url())))
    })?;
    let results =
        answer["results"].as_array().ok_or_else(|| Fault::Search("its answer has no `results`".to_owned()))?;
    Ok(shortened(results.iter().filter_map(|result| result["content"].as_str())))
}

/// The best text, cut if need be, and as many of the next as fit whole.
fn shortened<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let mut words: Vec<&str> = Vec::new();
    for text in texts {
        if !words.is_empty() && words.len() + text.split_whitespace().count() > MAX_WORDS {
            break;
        }
        words.extend(text.split_whitespace().take(MAX_WORDS));
    }
    words.join(" ")
}

/// Long ones are split, so that what matches is within the passage.
fn paragraphs(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().flat_map(|line| line.split('\r')).collect();
    let blocks =
        lines.split(|line| line.trim().is_empty()).map(|block| block.iter().flat_map(|line| line.split_whitespace()));
    blocks
        .flat_map(|words| words.collect::<Vec<_>>().chunks(MAX_WORDS).map(|chunk| chunk.join(" ")).collect::<Vec<_>>())
        .collect()
}

fn read_folder(folder: &Path, sites: &[String]) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path: PathBuf = entry.map_err(|e| Error::unreadable(folder, e))?.into_path();
        if path.is_file()
            && path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("md") || kind.eq_ignore_ascii_case("txt"))
        {
            let top = path.strip_prefix(folder).ok().and_then(|inner| Path::new(inner.iter().next()?).file_stem());
            let site = top.map(|name| name.to_string_lossy().to_lowercase()).filter(|name| sites.contains(name));
            documents.push(Document { site, text: files::read_text(&path)? });
        }
    }
    if documents.is_empty() {
        return Err(Error::new(
            format!("{} holds no .md or .txt file to search", folder.display()),
            "correct the agent's `search`",
        ));
    }
    Ok(documents)
}
