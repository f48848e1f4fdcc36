//! VisualWebArena: tasks about pictures, on the shop, the forum and a site of classified ads.

mod pictures;

use std::path::Path;

use async_trait::async_trait;
use coact_base::error::Result;
use coact_browser::{ActionSet, View};
use coact_task::{Relative, Task};

use super::flaws::{Flaw, Kind};
use super::parts::{Benchmark, Catalogue, Notice};
use super::pinned::Pinned;
use super::webarena::WEBARENA;

const PUBLISHED: Pinned = Pinned {
    repository: "web-arena-x/visualwebarena",
    commit: "89f5af29305c3d1e9f97ce4421462060a70c9a03",
    files: &[
        (
            "config_files/vwa/test_classifieds.raw.json",
            "5d7322cc3bef21c755abc966624530d15121ad73403f64177d2f06014dbfb14f",
        ),
        ("config_files/vwa/test_reddit.raw.json", "68ea7eaa11b5ec16d71cd4012243a6e956fb7abfefe091c5da6584b9189a8e34"),
        ("config_files/vwa/test_shopping.raw.json", "beb9fc27d90406131f11442cc9518facdefc2c4845b5648f4934921aee4afa90"),
    ],
    mirror_variable: None,
};
/// BrowserGym numbers the three files through, each from here.
const FIRST_NUMBERS: [(&str, u64); 3] = [("classifieds", 0), ("reddit", 234), ("shopping", 444)];

pub(super) const VISUAL: Benchmark = Benchmark {
    name: "visual",
    title: "VisualWebArena",
    claims: |task| task.benchmark == Some(Relative::Visual),
    catalogue: Some(&Visual),
    gym_name,
    // Its files say all that is known of a task.
    label: Some(|_| {}),
    actions: ActionSet::Full,
    observation: Some(View::WEBARENA_WITH_MARKS),
    flaws: &[
        Flaw { tasks: &[], kind: Kind::NeedsSight, reason: "VisualWebArena asks about pictures on the page" },
        Flaw {
            tasks: &[
                "classifieds.8",
                "classifieds.9",
                "reddit.28",
                "reddit.29",
                "reddit.111",
                "reddit.112",
                "reddit.113",
            ],
            kind: Kind::NeedsFullActions,
            reason: "they upload a picture that comes with the task",
        },
        Flaw {
            tasks: &[
                "reddit.27",
                "reddit.44",
                "reddit.73",
                "reddit.168",
                "reddit.169",
                "reddit.183",
                "reddit.184",
                "reddit.185",
                "reddit.186",
                "reddit.187",
                "reddit.207",
                "reddit.208",
                "reddit.209",
            ],
            kind: Kind::Doubtful,
            reason: "they post a picture by its address, which the forum's own server may refuse or fail to reach",
        },
    ],
    ..WEBARENA
};

struct Visual;

#[async_trait]
impl Catalogue for Visual {
    async fn tasks(&self, checkout: Option<&Path>, notice: Notice<'_>) -> Result<Vec<Task>> {
        PUBLISHED.tasks(checkout, notice).await
    }

    async fn prepare(&self, tasks: &mut [&mut Task], _: u64, _: Notice<'_>) -> Result<()> {
        tasks.iter_mut().try_for_each(|task| pictures::locate(task))
    }

    async fn provide(&self, tasks: &[&Task], notice: Notice<'_>) -> Result<()> {
        pictures::fetch(tasks, notice).await
    }
}

fn gym_name(task: &Task) -> Option<String> {
    let id = task.task_id.to_string();
    let (site, number) = id.split_once('.')?;
    let (_, first) = FIRST_NUMBERS.into_iter().find(|(name, _)| *name == site)?;
    Some(format!("visualwebarena.{}", number.parse::<u64>().ok()?.checked_add(first)?))
}
