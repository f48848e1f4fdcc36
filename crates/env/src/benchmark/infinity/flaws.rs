//! The flawed tasks of the commit that `coact` downloads.

use crate::benchmark::flaws::{Flaw, Kind};

#[rustfmt::skip]
pub(super) const FLAWS: &[Flaw] = &[
    Flaw {
        tasks: &[
            "figma-slides.task_e3", "figma-slides.task_e8", "figma-slides.task_m2", "figma-slides.task_m10",
            "figma-slides.task_m19", "figma-slides.task_h5", "figma-slides.task_h12", "figma-slides.task_h15",
            "figma-slides.task_h20", "figma-slides.task_h25", "figma-slides.task_h30", "figma-slides.task_h33",
            "figma-slides.task_h42", "figma-slides.task_h44", "figma-slides.task_h57", "figma-slides.task_h63",
            "figma-slides.task_h71",
        ],
        kind: Kind::Broken { site: "figma-slides" },
        reason: "no control opens the comments",
    },
    Flaw {
        tasks: &[
            "gitlab-plan-and-track.task_h25", "gitlab-plan-and-track.task_h31", "gitlab-plan-and-track.task_h53",
            "gitlab-plan-and-track.task_h54", "gitlab-plan-and-track.task_h76", "gitlab-plan-and-track.task_h79",
            "gitlab-plan-and-track.task_h94",
        ],
        kind: Kind::Broken { site: "gitlab-plan-and-track" },
        reason: "no control sets an epic's health",
    },
    Flaw {
        tasks: &["handshake-career-exploration.task_m4"],
        kind: Kind::Broken { site: "handshake-career-exploration" },
        reason: "the verifier accepts a comment that is there from the start",
    },
    Flaw {
        tasks: &["superhuman-general.task_m14"],
        kind: Kind::Broken { site: "superhuman-general" },
        reason: "the snippet is shared from the start",
    },
    Flaw {
        tasks: &[
            "figma-slides.task_e1", "figma-slides.task_e12", "figma-slides.task_h41", "figma-slides.task_h74",
        ],
        kind: Kind::NeedsFullActions,
        reason: "WebArena's actions have no right click, which skips a slide",
    },
    Flaw {
        tasks: &[],
        kind: Kind::Nameless,
        reason: "WebArena's observation gives no id to the application's switches that have no text",
    },
];
