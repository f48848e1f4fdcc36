//! Where two episodes of a task first part, and in what. It needs their traces alone.

use coact_model::{Exchange, Message, Sameness, without_numbers};
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::store::Trace;

/// In the order in which they come about in a step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Part {
    Page,
    Request,
    Reply,
    Action,
    /// They went the same way, and yet ended otherwise.
    Ending,
}

#[derive(Clone, Serialize)]
pub(super) struct Parting {
    pub(super) part: Part,
    /// As "the system prompt".
    pub(super) place: String,
    /// Of the earlier and of the later episode, from 1.
    pub(super) turns: [usize; 2],
    /// The lines that only the earlier has there, and those that only the later has.
    pub(super) lines: [Vec<String>; 2],
}

/// One thing that an episode holds.
struct Moment {
    turn: usize,
    part: Part,
    place: &'static str,
    text: String,
}

impl Parting {
    pub(super) fn between(earlier: &Trace, later: &Trace, sameness: &Sameness) -> Self {
        // Which turn a program's call is filed under depends on timing, so each kind is followed by itself.
        let in_each_kind = [pages, calls, actions].into_iter().filter_map(|kind| {
            let (then, now) = (kind(earlier), kind(later));
            then.iter().zip(&now).find_map(|(then, now)| Self::of(then, now, sameness))
        });
        let first = in_each_kind.min_by_key(|parting| (parting.turns[1], parting.part));
        first.unwrap_or_else(|| {
            let shorter = earlier.turns.len().min(later.turns.len());
            let end = |trace: &Trace| Moment {
                turn: shorter + 1,
                part: Part::Page,
                place: "the last page",
                text: trace
                    .last_page
                    .as_ref()
                    .map(|page| format!("{}\n{}", page.url, page.observation))
                    .unwrap_or_default(),
            };
            let of_pages =
                Self::of(&end(earlier), &end(later), sameness).filter(|_| earlier.turns.len() == later.turns.len());
            of_pages.unwrap_or(Self {
                part: Part::Ending,
                place: "the ending".to_owned(),
                turns: [shorter + 1; 2],
                lines: Default::default(),
            })
        })
    }

    fn of(then: &Moment, now: &Moment, sameness: &Sameness) -> Option<Self> {
        if then.text == now.text {
            return None;
        }
        let written = [then, now].map(|moment| Vec::from_iter(moment.text.lines()));
        let [before, after] = written
            .each_ref()
            .map(|lines| Vec::from_iter(lines.iter().map(|line| without_numbers(&sameness.masked(line)))));
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(1);
        let changes = capture_diff_slices_deadline(Algorithm::Myers, &before, &after, Some(deadline));
        let mut lines: [Vec<String>; 2] = Default::default();
        for (_, old, new) in
            changes.iter().map(|change| change.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal)
        {
            lines[0].extend(written[0][old].iter().map(|line| line.trim().to_owned()));
            lines[1].extend(written[1][new].iter().map(|line| line.trim().to_owned()));
        }
        let is_change = lines.iter().any(|side| !side.is_empty());
        // A blank line beside other changes says nothing.
        lines.iter_mut().for_each(|side| side.retain(|line| !line.is_empty()));
        is_change.then(|| Self {
            part: then.part.min(now.part),
            place: now.place.to_owned(),
            turns: [then.turn, now.turn],
            lines,
        })
    }
}

fn pages(trace: &Trace) -> Vec<Moment> {
    let seen = trace.turns.iter().zip(1..).filter(|(turn, _)| !turn.observation.is_empty());
    seen.map(|(own, turn)| Moment {
        turn,
        part: Part::Page,
        place: "the page",
        text: format!("{}\n{}", own.url, own.observation),
    })
    .collect()
}

fn calls(trace: &Trace) -> Vec<Moment> {
    let exchanges =
        trace.turns.iter().zip(1..).flat_map(|(own, turn)| own.exchanges.iter().map(move |exchange| (turn, exchange)));
    let moments = |(turn, Exchange { messages, reply, .. }): (usize, &Exchange)| {
        let said = |is_standing: bool| {
            let is_own = |message: &&Message| ["system", "developer"].contains(&message.role.as_str()) == is_standing;
            Vec::from_iter(messages.iter().filter(is_own).map(|message| message.content.as_str())).join("\n")
        };
        let calls = reply.calls.iter().map(|call| format!("\n{} {}", call.name, call.arguments));
        [
            Moment { turn, part: Part::Request, place: "the system prompt", text: said(true) },
            Moment { turn, part: Part::Request, place: "the request", text: said(false) },
            Moment {
                turn,
                part: Part::Reply,
                place: "the model's reply",
                text: reply.text.clone() + &String::from_iter(calls),
            },
        ]
    };
    exchanges.flat_map(moments).collect()
}

fn actions(trace: &Trace) -> Vec<Moment> {
    let taken = trace.turns.iter().zip(1..).filter_map(|(own, turn)| {
        let deed = own.deed().map(|deed| serde_json::json!(deed).to_string());
        let action =
            own.action.as_ref().map(|action| format!("{action} {}", own.element.as_deref().unwrap_or_default()));
        Some(Moment { turn, part: Part::Action, place: "the action", text: action.or(deed)? })
    });
    taken.collect()
}
