//! The flawed pages of `miniwob` 1.1.0.

use super::SITE;
use crate::benchmark::flaws::{Flaw, Kind};

#[rustfmt::skip]
pub(super) const FLAWS: &[Flaw] = &[
    Flaw { tasks: &["hover-shape"], kind: Kind::Broken { site: SITE }, reason: "the page never gives a reward" },
    Flaw {
        tasks: &["search-engine"],
        kind: Kind::Broken { site: SITE },
        reason: "a click on a result changes the page's address, which fails the episode",
    },
    Flaw {
        tasks: &[
            "bisect-angle", "chase-circle", "circle-center", "daily-calendar", "drag-box", "drag-circle", "drag-items",
            "drag-items-grid", "drag-shapes", "drag-shapes-2", "drag-single-shape", "drag-sort-numbers", "draw-circle",
            "draw-line", "find-midpoint", "highlight-text", "highlight-text-2", "hot-cold", "moving-items",
            "resize-textarea", "right-angle",
        ],
        kind: Kind::NeedsFullActions,
        reason: "WebArena's actions can neither drag nor click at a point",
    },
    Flaw {
        tasks: &[
            "click-color", "click-shades", "email-inbox", "email-inbox-delete", "email-inbox-forward",
            "email-inbox-forward-nl", "email-inbox-forward-nl-turk", "email-inbox-important", "email-inbox-nl-turk",
            "email-inbox-noscroll", "email-inbox-reply", "email-inbox-star-reply", "find-greatest", "social-media",
            "social-media-all", "social-media-some", "tic-tac-toe",
        ],
        kind: Kind::Nameless,
        reason: "WebArena's observation gives no id to an icon or a patch of colour",
    },
    Flaw {
        tasks: &["highlight-text", "highlight-text-2"],
        kind: Kind::PlainText,
        reason: "the compact form gives no id to the text that is to be selected",
    },
];
