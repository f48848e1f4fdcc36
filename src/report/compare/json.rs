//! A comparison for programs. Rates are in percent, and differences in percentage points.

use serde_json::{Value, json};

use super::sides::name;
use super::why::Loss;
use super::{Comparison, Flip, flips};
use crate::report::pairing::{Pairing, Side};

const FORMAT_VERSION: u32 = 1;

impl<'a> Comparison<'a> {
    pub(crate) fn json(&self) -> Value {
        json!({
            "format_version": FORMAT_VERSION,
            "gate": self.gate(),
            "base": name(self.base),
            "new": name(self.new),
            "tasks": self.new.manifest.tasks.len(),
            "scoring": self.new.manifest.scoring,
            "thresholds": self.thresholds,
            "pairs": self.pairings.iter().map(|pairing| self.pair(pairing)).collect::<Value>(),
            "against": self.verdict,
            "notes": self.notes,
        })
    }

    fn pair(&self, pairing: &Pairing<'a>) -> Value {
        let differences = &pairing.seen.differences;
        let losses = self.losses(pairing);
        let flipped = |flip: &Flip<'_>| {
            json!({
                "task_id": flip.miss.task.task_id,
                "site": flip.miss.task.site,
                "intent": self.new.intent(&flip.miss.task.task_id),
                "change": if flip.is_loss { "lost" } else { "won" },
                "base_successes": flip.solved[0],
                "new_successes": flip.solved[1],
                "status": flip.miss.status,
                "reason": self.reason(flip),
                "why": losses.iter().find(|loss| std::ptr::eq(loss.rows[1], flip.miss)).map(Loss::json),
            })
        };
        json!({
            "gate": self.gate_of(pairing),
            "grounds": self.grounds(pairing),
            "finding": pairing.finding(),
            "upshot": self.upshot(pairing).to_string(),
            "base": side(&pairing.base),
            "new": side(&pairing.new),
            "difference": pairing.seen.change(),
            "interval": pairing.interval(),
            "difference_at_worst": pairing.worst.change(),
            "difference_at_best": pairing.best.change(),
            "detectable": differences.detectable().map(|share| 100.0 * share),
            "templates": differences.templates(),
            "wins": differences.wins,
            "losses": differences.losses,
            "p": pairing.seen.p_value,
            "p_uncorrected": differences.p_value(),
            "p_mcnemar": differences.mcnemar_p_value(),
            "flipped": flips(pairing).iter().map(flipped).collect::<Value>(),
        })
    }
}

fn side(side: &Side<'_>) -> Value {
    json!({
        "agent": side.agent,
        "trials": side.trials,
        "episodes": side.rate.episodes,
        "successes": side.rate.successes,
        "errors": side.rate.errors,
        "unscored": side.rate.unscored,
        "not_played": side.rate.unplayed,
        "success_percent": side.rate.percent(),
        "interval": side.rate.interval(),
        "effort": side.effort,
    })
}
