//! WebChoreArena: long and tedious tasks on WebArena's sites.

use coact_task::Relative;

use super::flaws::{Flaw, Kind};
use super::parts::Benchmark;
use super::pinned::Pinned;
use super::webarena::WEBARENA;

pub(super) const CHORE: Benchmark = Benchmark {
    name: "chore",
    title: "WebChoreArena",
    claims: |task| task.benchmark == Some(Relative::Chore),
    catalogue: Some(&Pinned {
        repository: "WebChoreArena/WebChoreArena",
        commit: "e6122180e839a92220fc7d7a41ff343156d58f8b",
        files: &[(
            "BrowserGym/config_files/test_webchore.raw.json",
            "0a045e46f3d36d7847c4846cd9595df8ac9672d62e36603454a068bb3ed3a702",
        )],
        mirror_variable: None,
    }),
    gym_name: |task| Some(format!("webchorearena.{}", task.task_id)),
    // Its file says all that is known of a task.
    label: Some(|_| {}),
    max_steps: 50,
    flaws: &[Flaw {
        // Their `required_obs` is `image`.
        tasks: &[
            "10110", "10111", "10280", "10281", "10282", "10283", "10284", "50120", "50121", "50122", "50123", "50124",
        ],
        kind: Kind::NeedsSight,
        reason: "they ask about pictures on the page",
    }],
    ..WEBARENA
};
