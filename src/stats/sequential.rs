//! Two tests that may be looked at after every task. Each is a gambler's wealth that cannot be expected to grow while
//! its hypothesis holds, so by Ville's inequality it ever grows n-fold with a chance of at most 1 / n.

use super::ALPHA;

/// The rest of [`ALPHA`] is for the added trials.
const ALPHA_OF_LOSS: f64 = 0.02;
/// A fifth of the wealth is played at each rate. These are for each task lost.
const RATES_ON_LOSS: [f64; 5] = [0.1, 0.2, 0.4, 0.8, 1.6];
/// These are shares of the stake that a lost task would cost in full.
const RATES_ON_MARGIN: [f64; 5] = [0.3, 0.5, 0.7, 0.85, 0.95];

pub(super) struct SequentialTest {
    /// As a share of the tasks, from 0 to below 1.
    margin: f64,
    /// In logarithms.
    on_loss: [f64; 5],
    on_margin: [f64; 5],
}

impl SequentialTest {
    pub(super) fn new(margin: f64) -> Self {
        Self { margin, on_loss: [0.0; 5], on_margin: [0.0; 5] }
    }

    /// What the new agent has gained on a task: at worst and at best, which differ by its errors.
    pub(super) fn add(&mut self, [worst, best]: [f64; 2]) {
        let surplus = (worst + self.margin) / (1.0 - self.margin);
        for (wealth, rate) in self.on_margin.iter_mut().zip(RATES_ON_MARGIN) {
            *wealth += (rate * surplus).ln_1p();
        }
        // Fair where a gain is as likely as the same loss.
        for (wealth, rate) in self.on_loss.iter_mut().zip(RATES_ON_LOSS) {
            *wealth += (-rate * best).tanh().ln_1p();
        }
    }

    pub(super) fn shows_loss(&self) -> bool {
        mean(self.on_loss) >= 1.0 / ALPHA_OF_LOSS
    }

    /// Never for a margin of 0, so that a gate then plays every task before it passes.
    pub(super) fn shows_margin(&self) -> bool {
        self.margin > 0.0 && mean(self.on_margin) >= 1.0 / ALPHA
    }
}

fn mean(wealths: [f64; 5]) -> f64 {
    wealths.map(f64::exp).iter().sum::<f64>() / 5.0
}
