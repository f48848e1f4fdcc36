//! WebArena-Lite: 165 of WebArena's tasks, renumbered, many with other checks.

use coact_task::Relative;

use super::parts::Benchmark;
use super::pinned::Pinned;
use super::webarena::WEBARENA;

pub(super) const LITE: Benchmark = Benchmark {
    name: "lite",
    title: "WebArena-Lite",
    claims: |task| task.benchmark == Some(Relative::Lite),
    catalogue: Some(&Pinned {
        repository: "THUDM/VisualAgentBench",
        commit: "9055fc299c366ef34700d1710215fb60a0d8c35e",
        files: &[(
            "VAB-WebArena-Lite/new/test_webarena_lite.raw.json",
            "5e901fc1d7155bc03764d734fa9a492f8d6d1029656b986a3a4e7c71609c7238",
        )],
        mirror_variable: None,
    }),
    gym_name: |task| Some(format!("webarenalite.{}", task.old_task_id.as_ref()?)),
    ..WEBARENA
};
