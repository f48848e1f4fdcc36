//! When two requests count as the same. The current time and the patterns that a user names are no difference.

use std::borrow::Cow;

use coact_base::error::{Error, Result};
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use regex::{NoExpand, Regex};

use crate::request::Message;

const CLOCK: &str = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?(?:Z| ?[+-]\d\d:?\d\d| ?\(?(?:UTC|GMT)\)?)?";
const WEEKDAY: &str = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? ";
/// A program's home folder is new in each episode.
const HOME: &str = r"/coact-[A-Za-z0-9]{6}\b";
const MARK: &str = "\u{fffc}";

#[derive(Clone)]
pub struct Sameness {
    /// Each with what is put in its place.
    noise: Vec<(Regex, &'static str)>,
}

impl Sameness {
    /// For requests of runs that began at these `times`. Any other date is a part of what is asked.
    pub fn new(times: &[Timestamp], patterns: &[String]) -> Result<Self> {
        // A program may be in any time zone, and a run may take a day.
        let days = times.iter().flat_map(|time| {
            let day = Offset::UTC.to_datetime(*time).date();
            (-1..=2).filter_map(move |offset| day.checked_add(offset.days()).ok())
        });
        let days = Vec::from_iter(days.map(spellings)).join("|");
        let now = format!(
            r"(?-u:\b)(?:{CLOCK},? (?:on )?)?(?:{WEEKDAY})?(?:{days})(?:(?:T|,? (?:at )?){CLOCK}|T\d\d-\d\d-\d\d(?:-\d+)?Z?|(?-u:\b))"
        );
        let ours = format!("{now}|{HOME}").replace(r"\d", "[0-9]").replace(r"}\b", r"}(?-u:\b)");
        let compiled = |(pattern, mark): (&String, _)| {
            let invalid = |e| {
                Error::new(
                    format!("`ignore` has a pattern that cannot be read: {e}"),
                    "write it as a regular expression",
                )
            };
            Regex::new(pattern).map(|noise| (noise, mark)).map_err(invalid)
        };
        Ok(Self {
            noise: patterns.iter().map(|own| (own, "")).chain([(&ours, MARK)]).map(compiled).collect::<Result<_>>()?,
        })
    }

    /// Without whatever is no difference.
    pub fn masked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.noise.iter().fold(Cow::Borrowed(text), |text, (noise, mark)| {
            match noise.replace_all(&text, NoExpand(mark)) {
                Cow::Owned(masked) => Cow::Owned(masked),
                Cow::Borrowed(_) => text,
            }
        })
    }

    /// Whether their words are the same.
    pub(crate) fn holds_for(&self, then: &[Message], now: &[Message]) -> bool {
        let is_alike = |(then, now): (&Message, &Message)| {
            then.content == now.content || self.masked(&then.content) == self.masked(&now.content)
        };
        then.len() == now.len() && then.iter().zip(now).all(is_alike)
    }
}

/// A pattern for the usual ways to write a day.
fn spellings(date: Date) -> String {
    let (year, month, day) = (date.year(), date.month(), date.day());
    let (name, nth) = (format!(r"{}[a-z]*\.?", date.strftime("%b")), format!("0?{day}(?:st|nd|rd|th)?"));
    [
        format!("{year}[-/]{month:02}[-/]{day:02}"),
        format!("{nth} {name},? {year}"),
        format!("{name} +{nth},? (?:{CLOCK} )?{year}"),
        format!("0?{month}/0?{day}/{year}"),
        format!("0?{day}[./]0?{month}[./]{year}"),
    ]
    .join("|")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_days_of_the_runs_and_the_users_patterns_are_no_difference() {
        let times = ["2026-03-09T10:00:00Z", "2026-12-31T23:00:00Z"].map(|time| time.parse().unwrap());
        let sameness = Sameness::new(&times, &[r"order #\d+".to_owned()]).unwrap();
        let is_same = |then, now| sameness.masked(then) == sameness.masked(now);

        assert!(is_same("Today:2026-03-09.", "Today:2027-01-01."));
        assert!(is_same("at 2026-03-09T10:00:01.5+00:00, ok", "at 2026-12-31T23:04:09.25+00:00, ok"));
        assert!(is_same("edited on 9 March 2026, at 10:02.", "edited on 31 December 2026, at 23:15."));
        assert!(is_same("10:02, 9 March 2026 (UTC)", "23:15, 31 December 2026 (UTC)"));
        assert!(is_same("page-2026-03-09T10-00-01-095Z.yml", "page-2026-12-31T23-04-09-798Z.yml"));
        assert!(is_same("Mon Mar  9 10:00:00 2026", "Thu Dec 31 23:00:00 2026"));
        assert!(is_same("Monday, March 9, 2026 10:00 AM", "Thursday, December 31, 2026 11:00 PM"));
        assert!(is_same("in /tmp/coact-a1B2c3/x, order #7", "in /tmp/coact-Zz9Yy8/x, order #12"));

        assert!(!is_same("due 2026-03-19", "due 2026-12-31"));
        assert!(!is_same("due 19 March 2026", "due 29 March 2026"));
        assert!(!is_same("opens at 09:00", "opens at 10:00"));
        assert!(Sameness::new(&times, &["(".to_owned()]).is_err());
    }
}
