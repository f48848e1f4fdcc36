//! MiniWoB++: small pages that each make up a problem from a seed, and score it with their own script.

mod flaws;
mod tiers;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::map_response;
use axum::response::Response;
use coact_base::error::{Error, Fault, Result};
use coact_base::files::sha256;
use coact_base::loopback::Server;
use coact_browser::{ActionSet, View};
use coact_task::{EvalKind, Task, placeholder};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tower_http::services::ServeDir;

use super::folder;
use super::parts::{
    Benchmark, Catalogue, Conduct, Context, Flow, Notice, OWN, Scorer, SiteSource, Verifier, task_from,
};
use super::python::Python;
use crate::score::{Rules, Ruling, rewarded};
use crate::site::{Host, OwnSite};

const SITE: &str = "miniwob";
const VARIABLE: &str = "COACT_MINIWOB_DIR";
const INSTALL: &str = "-m pip install --no-deps miniwob==1.1.0";
/// Where the pages' root is from a folder that a user may name: itself, the package, a checkout, or the pages' own.
const ROOTS: [&str; 4] = [".", "html", "miniwob/html", ".."];
/// What `start.js` leaves in the page. Any other page, or the same one loaded again, has nothing there.
const STATE: &str = "window[Symbol.for('coact.miniwob')]?.()";

pub(super) const MINIWOB: Benchmark = Benchmark {
    name: SITE,
    title: "MiniWoB++",
    claims: |task| task.eval.eval_types.contains(&EvalKind::Miniwob),
    catalogue: Some(&MiniWob),
    sites: SiteSource::Hosted(&MiniWob),
    actions: ActionSet::Full,
    // Some pages ask to select plain text, which has an id only in this form.
    observation: Some(View::WEBARENA),
    flaws: flaws::FLAWS,
    conduct: &MiniWob,
    scorer: Scorer::Own(&MiniWob),
    ..OWN
};

struct MiniWob;

#[async_trait]
impl Conduct for MiniWob {
    async fn begin(&self, context: &Context<'_>) -> Result<String, Fault> {
        let seed = page_seed(context.task.eval.instance_seed.unwrap_or_default(), context.trial);
        let started = context.session.evaluate(&format!("({})({seed})", include_str!("start.js"))).await?;
        context.session.settle().await?;
        match started {
            Ok(Value::String(goal)) if !goal.is_empty() => Ok(goal),
            Ok(_) => Err(Fault::site(format!("the page {} states no goal", context.task.task_id))),
            Err(thrown) => Err(Fault::site(format!("the page {} did not start: {thrown}", context.task.task_id))),
        }
    }

    async fn after_action(&self, context: &Context<'_>) -> Result<Flow, Fault> {
        let state = context.session.peek(STATE).await?;
        Ok(if state.is_none_or(|state| state["done"] == false && state["moved"] == false) {
            Flow::GoesOn
        } else {
            Flow::Ended
        })
    }
}

#[async_trait]
impl Verifier for MiniWob {
    fn title(&self, rules: Rules) -> &'static str {
        match rules {
            Rules::Reference => "a raw reward above 0 from the page",
            Rules::Strict => "a full reward from the page",
        }
    }

    async fn rule(&self, context: &Context<'_>) -> Result<Ruling, Fault> {
        let state = context.session.evaluate(STATE).await?;
        let state = state.map_err(|cause| Fault::browser(format!("the page's reward could not be read: {cause}")))?;
        let reward = state["reward"].as_f64().unwrap_or_default();
        let reason = match state["done"].as_bool() {
            None => "the agent left the task's page".to_owned(),
            Some(_) if state["moved"] == true => {
                format!("the page's address changed, which fails as in BrowserGym; the raw reward was {reward}")
            }
            Some(false) => "the page gave no reward before the episode ended".to_owned(),
            Some(true) => return Ok(rewarded(reward)),
        };
        Ok(Ruling { passed: false, reason })
    }
}

#[async_trait]
impl Catalogue for MiniWob {
    async fn tasks(&self, named: Option<&Path>, _: Notice<'_>) -> Result<Vec<Task>> {
        let root = root(named).await?;
        let task = |page: PathBuf| {
            let name = page.file_stem().unwrap_or_default().to_string_lossy();
            let fields = json!({
                "task_id": name,
                "sites": [SITE],
                "intent": format!("Do what the page {name} asks."),
                "tier": tiers::of(&name),
                "intent_template": name,
                "intent_template_id": name,
                "start_url": format!("{}/miniwob/{name}.html", placeholder(SITE)),
                "storage_state": null,
                "eval": { "eval_types": [EvalKind::Miniwob] },
            });
            Ok(Task { benchmark_folder: Some(root.clone()), ..task_from(fields, &page)? })
        };
        pages(&root).map(task).collect()
    }

    async fn prepare(&self, tasks: &mut [&mut Task], seed: u64, _: Notice<'_>) -> Result<()> {
        let root = root(tasks.iter().find_map(|task| task.benchmark_folder.as_deref())).await?;
        let shared = folder::hash(["core", "common"].map(|name| root.join(name)).into_iter().filter(|p| p.is_dir()))?;
        for task in tasks {
            let page = root.join(task.start_url.trim_start_matches(&placeholder(SITE)).trim_start_matches('/'));
            task.eval.files_sha256 = Some(sha256(folder::hash([page])? + &shared));
            task.eval.instance_seed = Some(seed);
            task.benchmark_folder = Some(root.clone());
        }
        Ok(())
    }
}

#[async_trait]
impl Host for MiniWob {
    fn keeps_no_state(&self) -> bool {
        true
    }

    async fn site(&self, task: &Task, name: &str) -> Result<OwnSite> {
        let files = ServeDir::new(root(task.benchmark_folder.as_deref()).await?);
        let routes = Router::new().fallback_service(files).layer(map_response(declare_utf8));
        Ok(OwnSite::Served { server: Server::start(name, routes, 0).await?, login: None })
    }
}

/// The pages name no encoding, and `unicode-test` would be read as Windows-1252.
async fn declare_utf8(mut response: Response) -> Response {
    if let Some(kind) = response.headers_mut().get_mut(CONTENT_TYPE).filter(|kind| **kind == "text/html") {
        *kind = HeaderValue::from_static("text/html; charset=utf-8");
    }
    response
}

/// The folder that holds `core`, `common` and `miniwob`.
async fn root(named: Option<&Path>) -> Result<PathBuf> {
    let folder = match folder::named(named, VARIABLE) {
        Some(folder) => folder,
        None => {
            let python = Python::find().await?;
            python.package(SITE).ok_or_else(|| {
                let python = python.executable.display();
                Error::new(
                    format!("MiniWoB's pages are in the package `miniwob`, which {python} does not have"),
                    format!("run `{python} {INSTALL}`, or name a folder of the pages with --tasks miniwob:DIR"),
                )
            })?
        }
    };
    let mut roots = ROOTS.iter().filter_map(|way| folder.join(way).canonicalize().ok());
    roots.find(|root| root.join("core/core.js").is_file() && pages(root).next().is_some()).ok_or_else(|| {
        Error::new(
            format!("{} does not hold MiniWoB's pages", folder.display()),
            format!("name the folder with core/core.js and miniwob/*.html, or run `python3 {INSTALL}` and name none"),
        )
    })
}

fn pages(root: &Path) -> impl Iterator<Item = PathBuf> {
    folder::entries(&root.join("miniwob")).into_iter().filter(|path| path.extension().is_some_and(|end| end == "html"))
}

/// A hash, so that the trials of one seed are not those of the next.
fn page_seed(run_seed: u64, trial: u32) -> u32 {
    let hash = Sha256::digest(format!("{run_seed}:{trial}"));
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
}
