//! Finds the actions that a reply means, among its quotations and second thoughts.

use std::ops::Range;

use super::parse::{pattern, without_thinking};
use super::{Action, ActionSet};

const MAX_DRAFTS: usize = 100;

/// Something that a reply proposes, and where it does so.
type Draft<T> = (Range<usize>, T);

impl ActionSet {
    /// The actions that a reply stands by, in order, or what is wrong with each. There is at least one.
    pub fn read_as_meant(self, reply: &str) -> Vec<Result<Action, String>> {
        let text = without_thinking(reply);
        let spans = |form: &'static regex::Regex| {
            form.captures_iter(text).filter_map(|found| Some((found.get(0)?.range(), found.get(1)?.as_str())))
        };
        let fenced = spans(pattern!(r"(?s)`{3,}(.*?)`{3,}")).map(|(at, block)| (at, self.without_language_tag(block)));
        let mut drafts = Vec::from_iter(fenced.filter(|(_, block)| self.begins_with_verb(block)).take(MAX_DRAFTS));
        // Outside a fence a verb may be a mere word, as in "the `stop` button", so only a whole action counts.
        let is_whole = |(_, written): &Draft<&str>| match self.read(written) {
            Ok(action) => written.trim_end().ends_with(']') || action.to_string() == written.trim(),
            Err(_) => false,
        };
        for form in [
            pattern!(r"`([^`]+)`"),
            pattern!(r"(?m)^[ \t*]*(?:(?i:action)[ \d]*:[ \t*]*)?([a-z_]+(?: ?\[.*\])?)[ \t\r*.]*$"),
        ] {
            if drafts.is_empty() {
                drafts.extend(spans(form).filter(is_whole).take(MAX_DRAFTS));
            }
        }
        if drafts.is_empty() {
            return vec![self.read_reply(reply)];
        }
        upheld(text, drafts).into_iter().flat_map(|block| self.read_lines(block)).collect()
    }

    fn begins_with_verb(self, block: &str) -> bool {
        pattern!(r"\w+").find(block).is_some_and(|word| self.definition(word.as_str()).is_some())
    }

    /// An action for each line, unless they are the lines of one action's text.
    fn read_lines(self, block: &str) -> Vec<Result<Action, String>> {
        let lines = Vec::from_iter(block.lines().filter(|line| !line.trim().is_empty()).map(|line| self.read(line)));
        if lines.len() > 1 && lines.iter().all(Result::is_ok) { lines } else { vec![self.read(block)] }
    }
}

/// Drops the drafts that the words between them reject, take back, or keep for another case. They are in the order of
/// `reply`. Only plain signs count, as a model that gives several mostly means them in turn; and one is always kept.
pub fn upheld<T>(reply: &str, drafts: Vec<Draft<T>>) -> Vec<T> {
    let ends = [0].into_iter().chain(drafts.iter().map(|(at, _)| at.end));
    let leads = Vec::from_iter(ends.zip(&drafts).map(|(end, (at, _))| reply.get(end..at.start).unwrap_or_default()));
    let is_offered = |place: usize| !(rejects(leads[place]) || (place > 0 && is_fallback(leads[place])));
    let last = (0..leads.len()).rfind(|place| is_offered(*place));
    let stands = |place: usize| match last {
        None => place == 0,
        Some(last) => is_offered(place) && (place == last || !is_taken_back(leads[place], leads[place + 1])),
    };
    drafts.into_iter().enumerate().filter(|(place, _)| stands(*place)).map(|(_, (_, draft))| draft).collect()
}

/// As "I should not use" or "My last action was".
fn rejects(lead: &str) -> bool {
    pattern!(
        r"(?ix) (n['’]t | \b(not|never|avoid|instead\ of|rather\ than|already|tried|(previous|last|earlier)\ action))
          (\ (to|use|using|do|doing|did|done|try|take|took|just|simply|want|need|choose|was))* [\s:*]* $"
    )
    .is_match(lead)
}

/// As "If that fails, I will".
fn is_fallback(lead: &str) -> bool {
    pattern!(
        r"(?ix) \b(if\ (that|this|it)\ (fails|does\ ?n)\S* | if\ (not|needed) | otherwise | alternatively) \b [^.!?]* $
          | \bor \s* $"
    )
    .is_match(lead)
}

/// As "I could" before it, or "Wait, that is wrong" after it, unless the next is said to follow it.
fn is_taken_back(lead: &str, sequel: &str) -> bool {
    let is_followed = pattern!(
        r"(?ix) \b(then|after\ that|afterwards|followed\ by|finally)\b [^.!?\n]* \s* $
          | (^|\n) \W* ((action|step)\ )? \d+ \W* $"
    );
    let doubts = pattern!(r"(?i)\b(could|might)( \w+){0,2}[\s:*]*$");
    let retracts = pattern!(
        r"(?ix) ^ \W* (but | however | ((that|this|it|which)\ )? (would|wouldn['’]t|failed)) \b
          | \b(no|wait|actually|correction|oops) \s* [,.!:—…]
          | (\b(is|was|be)|['’]s) \ (the\ |a\ )? (wrong|incorrect|mistake|not\ (right|correct|what|it)) \b
          | (\bnot|n['’]t) \ (work|help) \b
          | \b(on\ second\ thoughts?|scratch\ that|instead) \b"
    );
    !is_followed.is_match(sequel) && (doubts.is_match(lead) || retracts.is_match(&sequel.replace("instead of", "")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(reply: &str) -> String {
        let actions = ActionSet::default().read_as_meant(reply).into_iter();
        Vec::from_iter(actions.map(|action| action.map_or("?".to_owned(), |action| action.to_string()))).join("; ")
    }

    #[test]
    fn an_action_that_the_reply_turns_down_is_not_taken() {
        for reply in [
            "I could ```click [2]```, but that deletes it. ```click [3]```",
            "I could ```click [1]``` or ```click [2]```. My next action is ```click [3]```",
            "```click [2]```\nWait, that is the cart.\n```click [3]```",
            "```click [2]``` would log me out, so ```click [3]```",
            "```click [2]``` That's the wrong row. ```click [3]```",
            "```click [2]``` opens the help. I will do this instead: ```click [3]```",
            "I shouldn't use ```click [2]``` here. ```click [3]```",
            "My previous action was ```click [2]```. Now ```click [3]```",
            "```click [3]``` rather than ```click [2]```",
            "```click [3]``` If that fails, I will ```go_back```",
            "Not `click [2]`; `click [3]`",
            "It shows ```Total: 3```, so ```click [3]```",
            "I had `click [2]` in mind. ```click [3]```",
            "Why not ```click [3]```",
        ] {
            assert_eq!(read(reply), "click [3]", "{reply}");
        }
    }

    #[test]
    fn actions_that_follow_each_other_are_all_kept() {
        for reply in [
            "```click [2]``` ```go_back```",
            "```text\nclick [2]\ngo_back\n```",
            "The box is not ticked: ```click [2]``` This does not save it. ```go_back```",
            "I could ```click [2]```, but then must ```go_back```",
            "1. ```click [2]``` as the date is wrong\n2. ```go_back```",
            "```click [2]``` I leave by the history instead of the link. ```go_back```",
            "Action 1: click [2]\nAction 2: go_back",
        ] {
            assert_eq!(read(reply), "click [2]; go_back", "{reply}");
        }
    }

    #[test]
    fn without_a_fence_only_a_whole_action_counts() {
        assert_eq!(read("So: `stop [a\nb]`."), "stop [a\nb]");
        assert_eq!(read("``go_back``"), "go_back");
        assert_eq!(read("It is there.\n**Action:** click [3]"), "click [3]");
        for reply in ["The `stop` button is red.", "stop and think", "I may click [3] later.", "```stop [4", "`click`"]
        {
            assert_eq!(read(reply), "?", "{reply}");
        }
        assert_eq!(read("```type [5] soup``` then ```click [6]```"), "?; click [6]");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_reply_gives_an_action_or_a_complaint(reply in "(```|`|go_back|stop|not |but |\\[|\\]|\n|\\PC){0,20}") {
            prop_assert!(!read(&reply).is_empty());
        }
    }
}
