//! The tasks of a benchmark that say nothing of an agent, always or under some settings.

use coact_base::words::listed;
use coact_browser::{ActionSet, View};
use coact_task::Id;

/// A row of a benchmark's table.
pub struct Flaw {
    /// None stands for every task.
    pub(super) tasks: &'static [&'static str],
    pub(super) kind: Kind,
    /// A clause that can follow "as".
    pub(super) reason: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// No agent can do these tasks of this site, or every agent passes them.
    Broken {
        site: &'static str,
    },
    /// It may be impossible on the sites as they run, which nobody has ruled out.
    Doubtful,
    NeedsFullActions,
    /// No text says what it asks about.
    NeedsSight,
    /// Its controls have no text, and so no id where both the observation and the actions are WebArena's.
    Nameless,
    /// It acts on plain text, which takes WebArena's form or a picture.
    PlainText,
}

impl Flaw {
    pub(super) fn concerns(&self, task: &Id) -> bool {
        self.tasks.is_empty() || self.tasks.contains(&task.to_string().as_str())
    }

    /// The site of its tasks, if a selection leaves them out unless it is asked for them.
    pub fn broken_on(&self) -> Option<&'static str> {
        if let Kind::Broken { site } = self.kind { Some(site) } else { None }
    }

    /// For a selection that has left them out.
    pub fn absence(&self) -> String {
        format!("left out, as {}: {}; `--include-broken` takes them", self.reason, self.tasks.join(", "))
    }

    /// Nothing unless it holds for one of the `played` tasks. `means` are what the agents have, if they have ours.
    pub fn warning<'a>(
        &self,
        played: impl Iterator<Item = &'a Id>,
        means: Option<(ActionSet, View)>,
    ) -> Option<String> {
        let remedy = match (self.kind, means) {
            (Kind::Broken { .. } | Kind::Doubtful, _) => "",
            (Kind::NeedsFullActions, Some((ActionSet::Webarena, _))) => "; use `--actions full`",
            (Kind::NeedsSight, Some((_, view))) if !view.has_picture() => "; use `--observation webarena+marks`",
            (Kind::Nameless, Some((ActionSet::Webarena, view))) if view == View::WEBARENA => {
                "; use `--actions full` or `--observation compact`"
            }
            (Kind::PlainText, Some((_, view))) if view != View::WEBARENA && !view.has_picture() => {
                "; use `--observation webarena`"
            }
            _ => return None,
        };
        let named = Vec::from_iter(played.filter(|task| self.concerns(task)).map(Id::to_string));
        let tasks = Some(listed(named.into_iter())).filter(|tasks| !tasks.is_empty())?;
        Some(format!("a score may not be the agent's doing on {tasks}, as {}{remedy}", self.reason))
    }
}
