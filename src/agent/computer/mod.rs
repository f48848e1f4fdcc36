//! An agent that looks at screenshots, and acts through the computer tool that its model was trained on.

mod calls;

use std::collections::VecDeque;

use async_trait::async_trait;
use calls::Reader;
use coact_base::error::{Fault, Result};
use coact_browser::{Action, ActionSet, without_thinking};
use coact_model::{Caller, Picture, Prompt, Reply, Role, Round, ToolResult};

use super::brief::Brief;
use super::contract::{Agent, Asked, Decision, NOT_CARRIED_OUT, Setback, Situation};
use super::{acting, prompts, schema};

/// What a computer tool cannot do in a window with no address bar.
const OTHER_TOOLS: [&str; 9] =
    ["goto", "go_back", "go_forward", "new_tab", "close_tab", "tab_focus", "upload", "stop", "infeasible"];
/// A conversation only grows, as caches and signed reasoning need. Services limit its pictures, so it then begins anew.
const MAX_ROUNDS: usize = 40;

#[derive(Default)]
pub(super) struct Computer {
    instructions: String,
    conversation: Prompt,
    /// The last reply's actions that are still to be taken, each after the place of its call.
    queue: VecDeque<(usize, Action)>,
    /// The call whose action was just taken.
    awaited: Option<usize>,
    reader: Reader,
    /// A dialog has none of its own, yet a call's result may need one.
    last_picture: Option<Picture>,
    /// Every action so far, for a conversation that begins anew.
    history: String,
}

/// Its tools.
pub(super) fn offer() -> Prompt {
    let tools = acting::tools(ActionSet::Full).filter(|tool| OTHER_TOOLS.contains(&tool.name.as_str())).collect();
    Prompt { tools, has_computer: true, ..Prompt::default() }
}

impl Computer {
    pub(super) fn new(brief: &Brief<'_>) -> Result<Self> {
        Ok(Self { instructions: brief.instructions(Role::Computer.into(), None)?, ..Self::default() })
    }

    /// Writes what came of the last action into its call's result. After a failure, the rest are not taken.
    fn note_outcome(&mut self, situation: &Situation<'_>) {
        let (Some(call), Some(round)) = (self.awaited.take(), self.conversation.rounds.last_mut()) else { return };
        let outcome = situation.previous.unwrap_or_default();
        self.history += &format!("EARLIER ACTION: {outcome}\n");
        if situation.problem.is_some() {
            round.results[call] = failure(outcome);
            for (later, _) in self.queue.drain(..).filter(|(later, _)| *later != call) {
                round.results[later] = failure(&format!("{NOT_CARRIED_OUT}, as an action before it failed."));
            }
        }
    }

    /// Adds the page to the results of the last reply, or begins the conversation with it.
    fn show(&mut self, situation: &Situation<'_>, model: &Caller<'_>) -> Result<(), Fault> {
        let (page, rounds) = (situation.page, &mut self.conversation.rounds);
        self.reader.window = page.window;
        self.last_picture = prompts::picture(page).or(self.last_picture.take());
        let tabs = match page.picture {
            Some(_) => page.shown_text().to_owned(),
            None => format!("{}\nThis dialog is in no screenshot. Press Enter to accept it, or Escape.", page.text),
        };
        let has_room = rounds.len() <= MAX_ROUNDS;
        let Some(Round { reply, results }) = rounds.last_mut().filter(|_| has_room) else {
            let slots = [("history", self.history.as_str()), ("tabs", &tabs)];
            let user = prompts::turn(prompts::COMPUTER_TURN, situation, &slots, model)?;
            self.conversation =
                Prompt { system: self.instructions.clone(), user, picture: self.last_picture.clone(), ..offer() };
            return Ok(());
        };
        // After a reply that held nothing, the same results are sent again.
        let Some(last) = results.last_mut().filter(|last| last.picture.is_none()) else { return Ok(()) };
        last.text += &format!("\nURL: {}\n{tabs}", page.url);
        last.picture.clone_from(&self.last_picture);
        for (_, result) in reply.calls.iter().zip(results).filter(|(call, _)| calls::needs_picture(call)) {
            result.picture.clone_from(&self.last_picture);
        }
        Ok(())
    }

    fn take_up(&mut self, reply: Reply) -> Asked<Decision> {
        let said = without_thinking(&reply.text).trim().to_owned();
        if reply.calls.is_empty() && (reply.cut_off || said.is_empty()) {
            return Err(acting::no_action(&reply));
        }
        if reply.calls.is_empty() {
            return Ok(Action::Stop { answer: said }.into());
        }
        reply.calls.iter().try_for_each(calls::check_unattended)?;
        let read: Result<Vec<Vec<Action>>, String> = reply.calls.iter().map(|call| self.reader.actions(call)).collect();
        let read = read.map_err(|problem| schema::explained(problem, &reply));
        let result = read.as_ref().map_or_else(
            |problem| failure(&format!("{NOT_CARRIED_OUT}. {problem}")),
            |_| ToolResult { text: "Done.".to_owned(), ..ToolResult::default() },
        );
        self.conversation.rounds.push(Round { results: vec![result; reply.calls.len()], reply });
        let placed = |(call, actions): (usize, Vec<Action>)| actions.into_iter().map(move |action| (call, action));
        self.queue = read.map_err(Setback::Unreadable)?.into_iter().enumerate().flat_map(placed).collect();
        // A screenshot is no action: one comes with every result.
        Ok(self.next_action().unwrap_or(Decision::Think))
    }

    fn next_action(&mut self) -> Option<Decision> {
        let (call, action) = self.queue.pop_front()?;
        self.awaited = Some(call);
        Some(action.into())
    }
}

fn failure(text: &str) -> ToolResult {
    ToolResult { text: text.to_owned(), failed: true, picture: None }
}

#[async_trait]
impl Agent for Computer {
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        self.note_outcome(situation);
        if let Some(decision) = self.next_action() {
            return Ok(decision);
        }
        self.show(situation, model)?;
        let reply = model.ask(Role::Computer, self.conversation.clone()).await?;
        self.take_up(reply)
    }
}
