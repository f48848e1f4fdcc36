//! Reads WebArena's notation: a verb, and its arguments in brackets. Errors are addressed to the agent.

use std::str::FromStr;

use serde_json::{Map, Value, json};

use super::parameter::{Kind, Parameter};
use super::table::Definition;
use super::{Action, ActionSet};
use crate::keys;

pub(super) const FENCE: &str = "```";
/// Each may read the whole text.
const MAX_READINGS: usize = 20;

macro_rules! pattern {
    ($source:literal) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("valid pattern"));
        &*PATTERN
    }};
}
pub(super) use pattern;

/// What follows a reasoning model's `<think>` block, whose drafts are not its answer.
pub fn without_thinking(reply: &str) -> &str {
    match reply.split_once("</think>") {
        Some((_, answer)) => answer,
        None if reply.trim_start().starts_with("<think>") => "",
        None => reply,
    }
}

/// Reads any action of the full set. An episode refuses one that its own set lacks.
impl FromStr for Action {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        ActionSet::Full.read(text)
    }
}

impl ActionSet {
    /// The action between a reply's first triple backticks, as the reference harness reads it.
    pub fn read_reply(self, reply: &str) -> Result<Action, String> {
        let mut parts = without_thinking(reply).split(FENCE).skip(1);
        let (Some(block), Some(_closed)) = (parts.next(), parts.next()) else {
            return Err(format!("The reply has no action between triple backticks, as in {FENCE}click [3]{FENCE}."));
        };
        self.read(self.without_language_tag(block))
    }

    pub(super) fn without_language_tag(self, block: &str) -> &str {
        let is_tag = |word| pattern!(r"^[A-Za-z]+$").is_match(word) && self.definition(word).is_none();
        block.split_once('\n').filter(|(first_line, _)| is_tag(first_line.trim())).map_or(block, |(_, rest)| rest)
    }

    pub fn read(self, text: &str) -> Result<Action, String> {
        let text = text.trim();
        let verb = match text.split_once('[') {
            Some((before, _)) => before.trim(),
            None => text.split_whitespace().next().unwrap_or_default(),
        };
        let Some(definition) = self.definition(verb) else {
            return Err(format!("An action must start with one of these words: {}.", self.verbs()));
        };
        let advice = format!("Write this action as: {}.", definition.form(self));
        // The reference takes the first sound action with this verb, wherever it is.
        let mut readings = text.match_indices(verb).take(MAX_READINGS);
        let (arguments, rest) = readings
            .find_map(|(at, _)| self.arguments(definition, &text[at + verb.len()..]))
            .ok_or_else(|| advice.clone())?;
        if pattern!(r"^[ \t]*\[[^\]]").is_match(rest) {
            return Err(format!("It has an argument too many, or one that does not fit. {advice}"));
        }
        self.call(verb, &arguments.into()).map_err(|_| advice)
    }

    /// The arguments at the start of `rest`, and what follows them.
    fn arguments<'a>(self, definition: &Definition, mut rest: &'a str) -> Option<(Map<String, Value>, &'a str)> {
        let mut arguments = Map::new();
        let has_flag = definition.parameters.iter().any(|parameter| parameter.kind == Kind::Flag);
        for parameter in definition.parameters {
            let found = match parameter.kind {
                Kind::Text if has_flag => text_before_flag(opened(rest)?),
                _ => self.argument(parameter, rest),
            };
            match found {
                Some((value, after)) => {
                    arguments.insert(parameter.name.to_owned(), value);
                    rest = after;
                }
                None => _ = parameter.default()?,
            }
        }
        Some((arguments, rest))
    }

    fn argument<'a>(self, parameter: &Parameter, rest: &'a str) -> Option<(Value, &'a str)> {
        match parameter.kind {
            Kind::Answer => Some((answer(rest.trim_start()).into(), "")),
            Kind::Text => Some((bracketed_lines(opened(rest)?).rsplit_once(']')?.0.into(), "")),
            Kind::Keys | Kind::Address => {
                let line = opened(rest)?.lines().next()?;
                let end = line.find("] [").or(line.rfind(']')).filter(|at| *at > 0)?;
                let text = if parameter.kind == Kind::Keys { &keys::normalise(&line[..end]) } else { &line[..end] };
                Some((text.into(), &line[end + 1..]))
            }
            Kind::Direction => {
                let found = pattern!(r"^ ?\[?(?:direction=)?(up|down|left|right)[a-z]*\]?").captures(rest)?;
                Some((found[1].into(), &rest[found[0].len()..]))
            }
            Kind::Path | Kind::Names => {
                let item = if parameter.kind == Kind::Path { Kind::Place } else { Kind::Text };
                let (mut items, mut rest) = (Vec::new(), rest);
                while let Some((value, after)) = self.single(Parameter::new("", item), rest) {
                    items.push(value);
                    rest = after;
                }
                Some((items.into(), rest))
            }
            _ => self.single(*parameter, rest),
        }
    }

    /// One pair of brackets, if what it holds is of the parameter's kind.
    fn single(self, parameter: Parameter, rest: &str) -> Option<(Value, &str)> {
        let inside = opened(rest)?;
        let (written, after) = inside.split_at(closing(inside)?);
        let unnamed = written.strip_prefix(parameter.name).and_then(|value| value.strip_prefix('=')).unwrap_or(written);
        let value = match parameter.kind {
            Kind::Element | Kind::Index => pattern!(r"^[0-9]+$").find(written)?.as_str().into(),
            Kind::Text => written.into(),
            Kind::Flag => json!(matches!(written.trim_start_matches("press_enter_after="), "1" | "true")),
            Kind::Place if unnamed.contains(',') => unnamed.split(',').collect(),
            _ => unnamed.into(),
        };
        Some((parameter.kind.admit(&value, self)?, &after[1..]))
    }
}

/// What follows an opening bracket.
fn opened(rest: &str) -> Option<&str> {
    rest.strip_prefix(' ').unwrap_or(rest).strip_prefix('[')
}

/// The place of the bracket that closes an opened one.
fn closing(after_opening: &str) -> Option<usize> {
    let mut depth = 1_i64;
    after_opening.find(|character| {
        depth += i64::from(character == '[') - i64::from(character == ']');
        depth == 0
    })
}

/// Any text, brackets included, up to a flag or the last bracket.
fn text_before_flag(after_opening: &str) -> Option<(Value, &str)> {
    let lines = bracketed_lines(after_opening);
    if let Some(flagged) =
        pattern!(r"(?s)^(.*)\]( ?\[(?:press_enter_after=)?(?:0|1|true|false)\])[^\]]*$").captures(lines)
    {
        return Some((flagged[1].into(), flagged.get(2)?.as_str()));
    }
    let text = lines.trim_end().strip_suffix(']')?;
    let ends_in_unknown_flag = pattern!(r"\]\s*\[[^\[\]]*$").is_match(text);
    (!ends_in_unknown_flag).then(|| (text.into(), ""))
}

fn answer(argument: &str) -> &str {
    let Some(inside) = argument.strip_prefix('[').map(bracketed_lines) else { return argument };
    inside.rsplit_once(']').map_or(inside, |(answer, _)| answer)
}

/// The lines that an opened bracket spans. A second action may follow them.
fn bracketed_lines(after_opening: &str) -> &str {
    let mut depth = 1_i64;
    for (at, character) in after_opening.char_indices() {
        match character {
            '[' => depth += 1,
            ']' => depth -= 1,
            '\n' if depth <= 0 => return &after_opening[..at],
            _ => {}
        }
    }
    after_opening
}
