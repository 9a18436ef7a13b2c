//! From the gains of the rounds to their sum over all rounds, also those that the rows cannot reach.
//!
//! Once the cells resolve a dependence, each round gains a steady share of the one before, while its noise grows. So each
//! axis's gain is drawn towards that forecast, by their precisions, unless it is far above it.

use super::partition::Round;
use crate::inference::chi_squared_tail;
use crate::ratio::tuning::{DECAY, FORECAST_ERROR, MOST_DECAY, SURPRISING_SCORE};
use crate::simd::logistic;

/// So many rounds have no forecast, since a dependence need not show in the first.
const FIRST_ROUNDS: usize = 2;

#[derive(Default)]
pub(super) struct Rounds(Vec<Weighed>);

struct Weighed {
    /// By axis.
    gains: [f64; 2],
    taken: [f64; 2],
    is_cut: [bool; 2],
    /// The part of the gains that comes from the round's own counts.
    counted: f64,
    /// The variance by chance of that part, and of the counts' whole gain.
    counted_noise: f64,
    noise: f64,
    divisible_share: f64,
    /// For all rounds up to this one.
    statistic: f64,
    freedom: f64,
}

pub(super) struct Total {
    pub(super) value: f64,
    /// The part of it that was forecast, and the part of that which comes after the last round.
    pub(super) forecast: f64,
    pub(super) tail: f64,
    /// The standard error of the rest, if the columns are independent.
    pub(super) noise: f64,
    /// The standard error for structure that the noise of the first forecast round may hide.
    pub(super) faint: f64,
}

impl Weighed {
    /// By axis, the gain of a next round that can cut this share of the rows. Each axis counts half towards the other's.
    fn forecasts(&self, divisible_share: f64) -> [f64; 2] {
        let gains = self.gains.map(|gain| gain.max(0.0));
        let axes = self.is_cut.iter().filter(|&&is_cut| is_cut).count().max(1);
        let mean = (gains[0] + gains[1]) / axes as f64;
        let factor = DECAY * divisible_share / self.divisible_share;
        [0, 1].map(|axis| factor * 0.5 * (gains[axis] + mean) * f64::from(self.is_cut[axis]))
    }
}

impl Rounds {
    /// Returns by axis the share of the round's own gain that was taken.
    pub(super) fn add(&mut self, round: &Round) -> [f64; 2] {
        let last = self.0.last();
        let is_cut = round.variances.map(|variance| variance > 0.0);
        let forecasts = last.map_or([0.0; 2], |last| last.forecasts(round.divisible_share));
        let taken = [0, 1].map(|axis| match is_cut[axis] && self.0.len() >= FIRST_ROUNDS {
            true => share_taken(round.gains[axis], round.variances[axis], forecasts[axis]),
            false => 1.0,
        });
        self.0.push(Weighed {
            gains: [0, 1]
                .map(|axis| forecasts[axis] + taken[axis] * (round.gains[axis] - forecasts[axis])),
            counted: taken[0] * round.gains[0] + taken[1] * round.gains[1],
            counted_noise: taken[0].powi(2) * round.variances[0]
                + taken[1].powi(2) * round.variances[1],
            taken,
            is_cut,
            noise: round.variances[0] + round.variances[1],
            divisible_share: round.divisible_share,
            statistic: round.statistic + last.map_or(0.0, |last| last.statistic),
            freedom: round.freedom + last.map_or(0.0, |last| last.freedom),
        });
        taken
    }

    /// Whether the last round was mostly forecast.
    pub(super) fn have_faded(&self) -> bool {
        let has_faded =
            |last: &Weighed| (0..2).all(|axis| !last.is_cut[axis] || last.taken[axis] < 0.5);
        self.0.last().is_some_and(has_faded)
    }

    /// Whether the last round gained clearly less than an earlier one, as it does not while the cells hide a curve.
    pub(super) fn are_falling(&self) -> bool {
        let mut totals = self.0.iter().map(|round| round.gains[0] + round.gains[1]);
        let last = totals.next_back();
        last.is_some_and(|last| totals.any(|earlier| last < MOST_DECAY * earlier))
    }

    /// For the grid after each round, that of the null that the columns are independent.
    pub(super) fn p_values(&self) -> impl Iterator<Item = f64> {
        let rounds = self.0.iter();
        rounds.map(|round| chi_squared_tail(round.statistic, round.freedom))
    }

    /// This share of the rows is in cells that could be cut further.
    pub(super) fn extrapolated(&self, divisible_share: f64) -> Total {
        let next = self
            .0
            .last()
            .map_or([0.0; 2], |last| last.forecasts(divisible_share));
        let tail = (next[0] + next[1]) / (1.0 - DECAY);
        let value = self.0.iter().flat_map(|round| round.gains).sum::<f64>() + tail;
        let first_forecast = self.0.get(FIRST_ROUNDS).or(self.0.last());
        Total {
            value,
            forecast: value - self.0.iter().map(|round| round.counted).sum::<f64>(),
            tail,
            noise: self
                .0
                .iter()
                .map(|round| round.counted_noise)
                .sum::<f64>()
                .sqrt(),
            faint: first_forecast.map_or(0.0, |round| round.noise.sqrt()),
        }
    }
}

/// For a `gain` that has this `variance` by chance.
fn share_taken(gain: f64, variance: f64, forecast: f64) -> f64 {
    let doubt = (FORECAST_ERROR * forecast).powi(2);
    let squared_score = (gain - forecast).max(0.0).powi(2) / (doubt + variance);
    let is_surprise = logistic(0.5 * (squared_score.min(1e3) - SURPRISING_SCORE.powi(2)));
    is_surprise + (1.0 - is_surprise) * doubt / (doubt + variance)
}
