//! The bundled practice sites, their tasks and their solutions.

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
