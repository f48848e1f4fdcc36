//! A comparison as a comment on a pull request: what it shows, the tasks that flipped, and then how sure it is.

use super::sides::{has_import, name};
use super::{Breach, Comparison, Flip, Gate, flips, label};
use crate::report::blocks::{Table, shortened};
use crate::report::effort::{MeanEffort, figure};
use crate::report::formats::markdown::{escaped, grid};
use crate::report::paired::p_value;
use crate::report::pairing::{Finding, Pairing, Side};
use crate::stats::MIN_TEMPLATES;

/// Over all pairs. It keeps a comment within GitHub's 65,536 characters.
const MAX_FLIPS: usize = 60;

impl Comparison<'_> {
    pub(crate) fn markdown(&self) -> String {
        let mut parts = vec![self.headline(), self.outcome(), self.figures(), self.setting()];
        parts.extend((!self.notes.is_empty()).then(|| bullets(self.notes.iter().map(|note| escaped(note)))));
        parts.extend(self.pairings.iter().filter_map(|pairing| self.flipped(pairing)));
        parts.extend(Some(self.why().trim().to_owned()).filter(|why| !why.is_empty()));
        parts.push("### How sure this is".to_owned());
        parts.extend(match &self.verdict {
            Some(verdict) => [
                escaped(&verdict.describe(self.new.manifest.task_ids.len())),
                "The run was held against this baseline while it played. An equally good agent fails that at most 5 times in 100.".to_owned(),
            ],
            None => [bullets(self.pairings.iter().map(|pairing| self.certainty(pairing))), self.method()],
        });
        parts.join("\n\n") + "\n"
    }

    /// That of the pair that is most pressing.
    fn headline(&self) -> String {
        let upshots = self.pairings.iter().rev().map(|pairing| (self.upshot(pairing), pairing));
        let Some((upshot, pairing)) = upshots.max_by_key(|(upshot, _)| *upshot) else { return String::new() };
        let percent =
            |side: &Side<'_>| side.rate.percent().map_or(side.rate.lack().to_owned(), |rate| format!("{rate:.1}%"));
        let undecided = Some(pairing.base.undecided() + pairing.new.undecided()).filter(|count| *count > 0);
        let undecided = undecided.map(|count| format!("; episodes with no verdict: {count}")).unwrap_or_default();
        let (before, after) = (percent(&pairing.base), percent(&pairing.new));
        format!("## {upshot}: {before} to {after} ({}{undecided})", escaped(&label(pairing)))
    }

    fn outcome(&self) -> String {
        let gate = self.gate();
        let grounds = self
            .pairings
            .iter()
            .filter(|pairing| self.gate_of(pairing) == gate && !self.grounds(pairing).is_empty())
            .map(|pairing| {
                let breaches = Vec::from_iter(self.grounds(pairing).into_iter().map(|breach| self.describe(breach)));
                format!("{} ({})", breaches.join(" and "), escaped(&label(pairing)))
            });
        let grounds = Vec::from_iter(grounds).join("; ");
        let is_unjudged = self.pairings.iter().all(|pairing| self.grounds(pairing).is_empty());
        match gate {
            Gate::Open if is_unjudged && self.verdict.is_some() => "**The gate is open**: the drop could be chance. Accept it with `--margin`, or play the baseline with more trials.".to_owned(),
            Gate::Open if is_unjudged => "**The gate is open**: the drop could be chance. `coact run --against` plays the lost tasks again to find out, and `--margin` accepts a drop.".to_owned(),
            Gate::Fail => format!("**The gate fails** on {grounds}."),
            Gate::Open if has_import(self.base, self.new) => {
                format!("**The gate is open**: episodes with no verdict decide whether it fails on {grounds}.")
            }
            Gate::Open => format!(
                "**The gate is open**: episodes with no verdict decide whether it fails on {grounds}. Resume the run, \
                 or have it scored, and compare again."
            ),
            Gate::Pass => "The gate passes.".to_owned(),
        }
    }

    fn describe(&self, breach: Breach) -> String {
        let (limits, limit) = (&self.thresholds, Option::<f64>::unwrap_or_default);
        match breach {
            Breach::Regression => "a significant regression".to_owned(),
            Breach::MinSuccess => format!("a rate below `--min-success {}`", limit(limits.min_success)),
            Breach::MaxDrop => format!("a drop beyond `--max-drop {}`", limit(limits.max_drop)),
            Breach::MaxCostIncrease => {
                format!("a cost beyond `--max-cost-increase {}`", limit(limits.max_cost_increase))
            }
            Breach::MaxTokenIncrease => {
                format!("tokens beyond `--max-token-increase {}`", limit(limits.max_token_increase))
            }
        }
    }

    fn figures(&self) -> String {
        let mut table = Table::new("", ["agent", "success, %", "steps", "tokens", "US dollars", "finding"]);
        for pairing in &self.pairings {
            let change = |read: fn(&MeanEffort) -> Option<f64>, decimals| {
                let [before, after] = [&pairing.base, &pairing.new].map(|side| read(&side.effort));
                let rise = before.zip(after).filter(|(before, after)| *before > 0.0 && before != after);
                let rise = rise.map(|(before, after)| format!(" ({:+.0}%)", 100.0 * (after / before - 1.0)));
                match before.or(after) {
                    Some(_) => format!(
                        "{} → {}{}",
                        figure(before, decimals),
                        figure(after, decimals),
                        rise.unwrap_or_default()
                    ),
                    None => "-".to_owned(),
                }
            };
            table.add_row([
                label(pairing),
                format!("{} → {}", pairing.base.rate, pairing.new.rate),
                change(|effort| effort.steps, 1),
                change(MeanEffort::tokens, 0),
                change(|effort| effort.cost, 4),
                self.upshot(pairing).to_string().to_lowercase(),
            ]);
        }
        grid(&table)
    }

    fn setting(&self) -> String {
        let (base, new, manifest) = (escaped(&name(self.base)), escaped(&name(self.new)), &self.new.manifest);
        let exception = if has_import(self.base, self.new) { ", except as noted below" } else { "" };
        let judges = [self.base, self.new].map(|side| side.manifest.judge.as_ref().and_then(|own| own.name.as_ref()));
        let judge = match judges {
            [Some(before), Some(after)] if before != after => None,
            [before, after] => after.or(before).map(|name| format!(" Judge: {}.", escaped(name))),
        };
        format!(
            "From {base} to {new}. Tasks: {}. Scoring: {}{exception}.{} Steps, tokens and dollars are the mean of an episode.",
            manifest.tasks.len(),
            manifest.scoring,
            judge.unwrap_or_default()
        )
    }

    fn flipped(&self, pairing: &Pairing<'_>) -> Option<String> {
        let (mut flips, shown) = (flips(pairing), MAX_FLIPS.div_ceil(self.pairings.len()));
        flips.sort_by_key(|flip| !flip.is_loss);
        let row = |flip: &Flip<'_>| {
            let task = &flip.miss.task;
            [
                task.task_id.to_string(),
                shortened(&task.site),
                if flip.is_loss { "lost" } else { "won" }.to_owned(),
                format!("{}/{} → {}/{}", flip.solved[0], pairing.base.trials, flip.solved[1], pairing.new.trials),
                shortened(self.new.intent(&task.task_id).unwrap_or_default()),
                shortened(&format!("{}: {}", flip.miss.status, self.reason(flip))),
            ]
        };
        let title = format!("Tasks that flipped: {}", label(pairing));
        let mut table = Table::new(&title, ["task", "site", "change", "solved", "intent", "on the worse side"]);
        flips.iter().take(shown).for_each(|flip| table.add_row(row(flip)));
        let rest = match flips.len().saturating_sub(shown) {
            0 => String::new(),
            count => format!("\n\nAnd {count} more, which `--json` lists."),
        };
        (!flips.is_empty()).then(|| format!("### {}\n\n{}{rest}", escaped(&title), grid(&table)))
    }

    fn certainty(&self, pairing: &Pairing<'_>) -> String {
        let (differences, p) = (&pairing.seen.differences, pairing.seen.p_value);
        let range = pairing.interval().map(|(low, high)| {
            format!(", and the true change is probably between {low:+.1} and {high:+.1} (95% interval)")
        });
        let mut sentences =
            vec![pairing.seen.change_text().map_or("No task was played on both sides.".to_owned(), |change| {
                let (wins, losses) = (differences.wins, differences.losses);
                format!("Tasks won: {wins}, lost: {losses}. That is {change} points{}.", range.unwrap_or_default())
            })];
        sentences.push(match (1000.0 * p).round() {
            _ if differences.templates() < MIN_TEMPLATES => {
                format!("With fewer than {MIN_TEMPLATES} templates, chance can explain any change.")
            }
            0.0 => "Chance alone would give a change this large less than once in 1,000 times (p < 0.001).".to_owned(),
            1000.0 => "Chance alone would always give a change at least this large (p 1.000).".to_owned(),
            times => format!("Chance alone would give a change this large {times} times in 1,000 (p {}).", p_value(p)),
        });
        if pairing.finding() != Some(Finding::Worse) && self.has_broken_tasks(pairing) {
            sentences.push("But on these very tasks, too many went from always solved to never for chance.".to_owned());
        }
        sentences.extend(differences.detectable().map(|share| {
            format!("These tasks would reveal a true change of {:.1} points 4 times in 5.", 100.0 * share)
        }));
        let undecided = pairing.base.undecided() + pairing.new.undecided();
        if undecided > 0 {
            let (worst, best) = (pairing.worst.change(), pairing.best.change());
            sentences.push(format!(
                "Episodes with no verdict: {undecided}, which put the difference between {worst:+.1} and {best:+.1}."
            ));
        }
        format!("**{}**: {}", escaped(&label(pairing)), sentences.join(" "))
    }

    fn method(&self) -> String {
        let templates = self.pairings.first().map_or(0, |pairing| pairing.best.differences.templates());
        let correction = if self.pairings.len() > 1 { ", raised to allow for the number of pairs" } else { "" };
        format!(
            "Tasks made from one template tend to pass or fail together, so they count as one piece of evidence. \
             Templates: {templates}. A change is significant if p, from a sign-flip test{correction}, is at most 0.05."
        )
    }
}

fn bullets(points: impl Iterator<Item = String>) -> String {
    Vec::from_iter(points.map(|point| format!("- {point}"))).join("\n")
}
