//! The bundled practice sites, their tasks and their solutions.
//!
//! An agent can learn only from what a page says, so all five sites keep these rules:
//!
//! - A form reports success in a `status` box, or changes nothing and gives the reason in an `alert`. A malformed
//!   price, number, date, email address or phone number is refused, and so is a form whose subject has changed since it
//!   was shown, or that is sent while signed out.
//! - Input that was left unsaved is quoted on the next page. A comment that was typed is posted with the change of
//!   status beside it. A double click acts once, and going back shows the page as it is now.
//! - A search finds whole words, in the singular or the plural. Suggestions complete a word, but never a number.
//! - Signing in returns to the page that asked for it, and a hover menu opens on focus too.
//!
//! To add a task:
//!
//! 1. Add a template under `SITE/tasks/`, at the end so that no id changes. One for two sites goes in `multi.rs`. Its
//!    solution's `see` steps show that the answer could be read, and its `near_miss` must fail. Under WebArena's rules
//!    `answer_includes` is a substring test, so check a short number with `answer_is`.
//! 2. Raise [`SUITE_VERSION`]. Remove `datasets/practice/SITE.json`, and write it again with
//!    `coact tasks --sites SITE --export FILE`.
//! 3. Run `coact check --task-ids IDS`, and then `cargo test --test cli practice`.

mod changes;
mod common;
mod gitlab;
mod map;
mod multi;
mod reddit;
mod server;
mod shopping;
mod shopping_admin;
mod suite;

use std::sync::LazyLock;

use axum::Router;
use coact_base::files::sha256;
use coact_task::Task;
use common::{Account, Live};
pub use server::PracticeSite;
use server::{Bundled, Seeded};
use suite::Suite;

/// Raised whenever a page or task changes in a way that can change a score.
pub const SUITE_VERSION: u32 = 4;

/// A site's whole state. Each episode gets a clone, so data that never changes belongs behind an `Arc`.
trait Site: Clone + Send + Sync + 'static {
    /// The name that tasks use.
    const NAME: &'static str;
    /// The name that visitors see.
    const BRAND: &'static str;
    /// The site's own rules, served after the shared ones.
    const STYLE: &'static str;
    /// The site's own scripts, which every page loads after the shared one.
    const SCRIPT: &'static str;
    /// The one account that can sign in, if the site has accounts.
    const ACCOUNT: Option<Account>;
    /// The first task id and template id.
    const FIRST_ID: u64;

    /// The same data every time.
    fn generate() -> Self;

    fn routes() -> Router<Live<Self>>;

    /// Whether a visitor who has not signed in may read this page.
    fn is_public(_path: &str) -> bool {
        false
    }

    /// Everything that a visitor can change, one line a fact. Tasks compare it with the generated
    /// state, so a new object is described by its content, not by an id that depends on the path taken.
    fn facts(&self) -> Vec<String>;

    fn add_tasks(suite: &mut Suite<'_, Self>);
}

static SHOP: Seeded<shopping::Shop> = Seeded::new();
static STORE: Seeded<shopping_admin::Store> = Seeded::new();
static BOARD: Seeded<reddit::Board> = Seeded::new();
static FORGE: Seeded<gitlab::Forge> = Seeded::new();
static MAP: Seeded<map::Map> = Seeded::new();
static SITES: [&dyn Bundled; 5] = [&SHOP, &STORE, &BOARD, &FORGE, &MAP];

static TASKS: LazyLock<Vec<Task>> =
    LazyLock::new(|| SITES.iter().flat_map(|site| site.tasks()).chain(multi::tasks()).collect());

/// The whole suite, in id order.
pub fn tasks() -> Vec<Task> {
    TASKS.clone()
}

/// Of all the tasks with their expected values and solutions, which follow from the sites' data and pages.
pub fn suite_hash() -> String {
    sha256(serde_json::json!(*TASKS).to_string())
}
