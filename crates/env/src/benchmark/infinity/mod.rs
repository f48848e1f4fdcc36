//! WebArena-Infinity: one-page applications that push their state to a Python server, where a verifier reads it.

mod checkout;
mod flaws;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use backon::{ConstantBuilder, Retryable};
use checkout::TASK_LIST;
use coact_base::error::{Error, Fault, Result, with_causes};
use coact_base::files::{self, plain, sha256};
use coact_browser::{ActionSet, Setting};
use coact_task::{EvalKind, Task, placeholder};
use serde_json::json;

use super::folder;
use super::parts::{Benchmark, Catalogue, Conduct, Context, Notice, OWN, Scorer, SiteSource, Verifier, task_from};
use super::python::Python;
use crate::score::{Rules, Ruling};
use crate::site::{Host, Launch, OwnSite};

const VERIFY: &str = include_str!("verify.py");
/// What `page.js` leaves in the page.
const PAGE: &str = "window[Symbol.for('coact.infinity')]";
const IMPORT_TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Ten seconds, as in the benchmark's own runner.
const POLLS_FOR_STATE: usize = 200;

pub(super) const INFINITY: Benchmark = Benchmark {
    name: "infinity",
    title: "WebArena-Infinity",
    claims: |task| task.eval.eval_types.contains(&EvalKind::Infinity),
    catalogue: Some(&Infinity),
    sites: SiteSource::Hosted(&Infinity),
    actions: ActionSet::Full,
    max_steps: 50,
    flaws: flaws::FLAWS,
    conduct: &Infinity,
    scorer: Scorer::Own(&Infinity),
    ..OWN
};

struct Infinity;

#[async_trait]
impl Conduct for Infinity {
    fn adjust(&self, task: &Task, setting: &mut Setting) {
        setting.reach.keep_to_html_pages();
        setting.page_script = Some(format!("({})('{}T10:00:00Z')", include_str!("page.js"), today(task.category())));
    }

    /// A verifier would fail any agent on a server that has no state.
    async fn begin(&self, context: &Context<'_>) -> Result<String, Fault> {
        await_pushes(context).await?;
        let state = format!("{}/api/state", address(context));
        let fetch = async || context.http.get(&state).send().await?.error_for_status();
        let polling = ConstantBuilder::new().with_delay(POLL_INTERVAL).with_max_times(POLLS_FOR_STATE);
        fetch.retry(polling).await.map_err(|e| {
            let site = context.task.category();
            Fault::site(format!("{site} did not send its state to its server: {}", with_causes(&e.without_url())))
        })?;
        Ok(context.task.intent.clone())
    }
}

#[async_trait]
impl Verifier for Infinity {
    fn title(&self, _: Rules) -> &'static str {
        "each task's own verifier"
    }

    async fn rule(&self, context: &Context<'_>) -> Result<Ruling, Fault> {
        await_pushes(context).await?;
        let (verifier, folder) = (verifier_of(context.task), application_of(context.task)?);
        let program = Python::find().await?.script(VERIFY, &["run", verifier, address(context)], &folder);
        Ruling::of(&format!("the verifier {verifier}"), &program, "", context.check_timeout).await
    }
}

#[async_trait]
impl Catalogue for Infinity {
    async fn tasks(&self, named: Option<&Path>, notice: Notice<'_>) -> Result<Vec<Task>> {
        let (root, mut tasks) = (checkout::find(named, notice).await?, Vec::<Task>::new());
        for application in checkout::applications(&root) {
            let (site, list) = (site_name(&application), application.join(TASK_LIST));
            for (entry, number) in files::read_entries(&list)?.iter().zip(1..) {
                let invalid = |cause: String| {
                    let hint = "give each task an `id` of its own, an `instruction`, a `difficulty` and `verify`";
                    Error::new(format!("{}, entry {number}: {cause}", list.display()), hint)
                };
                let entry = coact_task::tidy(entry).map_err(invalid)?;
                if let Some(key) = ["id", "instruction", "verify"].iter().find(|key| plain(&entry[key]).is_empty()) {
                    return Err(invalid(format!("it has no `{key}`")));
                }
                let fields = json!({
                    "task_id": format!("{site}.{}", plain(&entry["id"])),
                    "sites": [site],
                    "intent": entry["instruction"],
                    "start_url": placeholder(&site),
                    "storage_state": null,
                    "tier": entry["difficulty"],
                    "eval": { "eval_types": [EvalKind::Infinity], "verifier": entry["verify"] },
                });
                let task = task_from(fields, &list)?;
                if tasks.iter().any(|other| other.task_id == task.task_id) {
                    return Err(invalid(format!("{} is there twice", entry["id"])));
                }
                tasks.push(Task { benchmark_folder: Some(root.clone()), ..task });
            }
        }
        Ok(tasks)
    }

    async fn prepare(&self, tasks: &mut [&mut Task], _: u64, notice: Notice<'_>) -> Result<()> {
        let python = Python::find().await?;
        let root = checkout::find(tasks.iter().find_map(|task| task.benchmark_folder.as_deref()), notice).await?;
        let mut applications = BTreeMap::new();
        for path in checkout::applications(&root) {
            applications.insert(site_name(&path), (folder::hash(served(&path).chain([path.join("server.py")]))?, path));
        }
        let mut verifiers = Vec::new();
        for task in tasks {
            let (hash, application) = applications.get(task.category()).ok_or_else(|| {
                let cause = format!("{} has no application {}", root.display(), task.category());
                Error::new(cause, format!("name the checkout of task {} in {}", task.task_id, checkout::VARIABLE))
            })?;
            let verifier = application.join(verifier_of(task));
            task.eval.files_sha256 = Some(sha256(folder::hash([verifier.clone()])? + hash));
            task.benchmark_folder = Some(root.clone());
            verifiers.push(verifier);
        }
        check_imports(python, &verifiers, &root).await
    }
}

#[async_trait]
impl Host for Infinity {
    async fn site(&self, task: &Task, name: &str) -> Result<OwnSite> {
        let folder = application_of(task)?;
        let served: Vec<String> = served(&folder).map(|path| folder::name_of(&path)).collect();
        let arguments: Vec<&str> = served.iter().map(String::as_str).collect();
        let program = Python::find().await?.script(include_str!("serve.py"), &arguments, &folder);
        Ok(OwnSite::Started(Box::new(Launch::reset_by_post(name, program, "/api/reset"))))
    }
}

fn site_name(application: &Path) -> String {
    folder::name_of(application).to_lowercase()
}

fn application_of(task: &Task) -> Result<PathBuf> {
    let mut applications = task.benchmark_folder.iter().flat_map(|root| checkout::applications(root));
    applications.find(|path| site_name(path) == task.category()).ok_or_else(|| {
        Error::new(format!("the application {} is gone from its checkout", task.category()), "put it back")
    })
}

fn verifier_of(task: &Task) -> &str {
    task.eval.verifier.as_deref().unwrap_or_default()
}

fn address<'a>(context: &Context<'a>) -> &'a str {
    context.addresses.get(context.task.category()).map_or("", String::as_str)
}

/// What the browser may get of an application. Its tasks, verifiers, solutions and results lie in the same folder.
fn served(application: &Path) -> impl Iterator<Item = PathBuf> {
    folder::entries(application).into_iter().filter(|path| {
        let name = folder::name_of(path);
        let is_private = name.contains("tasks") || ["results", "__pycache__", "Dockerfile"].contains(&name.as_str());
        !is_private && !name.ends_with(".py") && !name.ends_with(".md")
    })
}

/// The day that an application's data and verifiers take for today.
fn today(site: &str) -> &'static str {
    match site {
        "gmail" => "2026-02-26",
        "linear-account-settings" | "xero-invoicing" => "2026-03-06",
        _ => "2026-03-08",
    }
}

async fn await_pushes(context: &Context<'_>) -> Result<(), Fault> {
    let site = context.task.category();
    match context.session.evaluate(&format!("{PAGE}?.lastPush()")).await? {
        Ok(_) => Ok(()),
        Err(cause) => Err(Fault::site(format!("{site} could not send its state to its server: {cause}"))),
    }
}

async fn check_imports(python: &Python, verifiers: &[PathBuf], root: &Path) -> Result<()> {
    let (listed, name) = (json!(verifiers).to_string(), python.executable.display());
    let missing = python.script(VERIFY, &["imports"], root).output(&listed, IMPORT_TIMEOUT).await;
    let missing =
        missing.map_err(|cause| Error::new(format!("{name} {cause}"), "check that it is Python 3.9 or later"))?;
    match missing.trim() {
        "" => Ok(()),
        missing => Err(Error::new(
            format!("WebArena-Infinity's verifiers import `{missing}`, which {name} does not have"),
            format!("run `{name} -m pip install {missing}`, or set COACT_PYTHON to a Python that has it"),
        )),
    }
}
