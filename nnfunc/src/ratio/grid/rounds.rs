//! From the gains of the rounds to their sum over all rounds, also those that the rows cannot reach.
//!
//! Once the cells resolve a dependence, each round gains a steady share of the one before, while its noise grows. So a
//! round is drawn towards that forecast, by their precisions, unless it is far above it.

use super::partition::Round;
use crate::inference::chi_squared_tail;
use crate::simd::logistic;

/// That share is ¼ for a smooth density of bounded support, 0.4 for a normal one, and ½ at an edge.
const DECAY: f64 = 0.4;
const LEAST_DECAY: f64 = 0.25;
const MOST_DECAY: f64 = 0.85;

/// The standard deviation of a forecast, and that of the sum of those after the last round, as shares of them.
const FORECAST_ERROR: f64 = 0.6;
const TAIL_ERROR: f64 = 0.35;

/// So many rounds have no forecast, since a dependence need not show in the first.
const FIRST_ROUNDS: usize = 2;

/// A round that is so many standard deviations above its forecast is as likely as not to have found finer structure.
const SURPRISING_SCORE: f64 = 3.3;

#[derive(Default)]
pub(super) struct Rounds(Vec<Weighed>);

struct Weighed {
    gain: f64,
    /// The share of its distance from the forecast that the round's own gain was given, and that share of this gain.
    taken: f64,
    from_rows: f64,
    /// The variance that the forecast leaves, and that of the round's own gain by chance.
    forecast_variance: f64,
    noise: f64,
    divisible_share: f64,
    /// For all rounds up to this one.
    statistic: f64,
    freedom: f64,
}

pub(super) struct Total {
    pub(super) value: f64,
    /// The standard error of all that was forecast, and of the part after the last round.
    pub(super) error: f64,
    pub(super) error_of_tail: f64,
    /// The standard error for structure that the noise of the first forecast round may hide.
    pub(super) faint: f64,
    /// How many times as much as the rows' own gains the value moves with them.
    pub(super) amplification: f64,
}

impl Rounds {
    /// Returns the share of the round that was taken.
    pub(super) fn add(&mut self, round: &Round) -> f64 {
        let last = self.0.last();
        let forecast = last.map_or(0.0, |last| {
            DECAY * last.gain.max(0.0) * round.divisible_share / last.divisible_share
        });
        let doubt = (FORECAST_ERROR * forecast).powi(2);
        let taken = if self.0.len() < FIRST_ROUNDS {
            1.0
        } else {
            let variance = (doubt + round.variance).max(f64::MIN_POSITIVE);
            let score = (round.gain - forecast).max(0.0) / variance.sqrt();
            let is_surprise = logistic(0.5 * (score.min(30.0).powi(2) - SURPRISING_SCORE.powi(2)));
            is_surprise + (1.0 - is_surprise) * doubt / variance
        };
        self.0.push(Weighed {
            gain: forecast + taken * (round.gain - forecast),
            taken,
            from_rows: taken * round.gain,
            forecast_variance: (1.0 - taken).powi(2) * doubt,
            noise: round.variance,
            divisible_share: round.divisible_share,
            statistic: round.statistic + last.map_or(0.0, |last| last.statistic),
            freedom: round.freedom + last.map_or(0.0, |last| last.freedom),
        });
        taken
    }

    /// Whether the last round was mostly forecast.
    pub(super) fn have_faded(&self) -> bool {
        self.0.last().is_some_and(|last| last.taken < 0.5)
    }

    /// For the grid after each round, that of the null that the columns are independent.
    pub(super) fn p_values(&self) -> impl Iterator<Item = f64> {
        let rounds = self.0.iter();
        rounds.map(|round| chi_squared_tail(round.statistic, round.freedom))
    }

    /// This share of the rows is in cells that could be cut further.
    pub(super) fn extrapolated(&self, divisible_share: f64) -> Total {
        let sum = |part: fn(&Weighed) -> f64| self.0.iter().map(part).sum::<f64>();
        let decay = match &self.0[..] {
            [_, .., before, last] if before.gain > 0.0 => {
                (last.gain / before.gain).clamp(LEAST_DECAY, MOST_DECAY)
            }
            _ => DECAY,
        };
        let tail = self.0.last().map_or(0.0, |last| {
            last.gain.max(0.0) * decay / (1.0 - decay) * divisible_share / last.divisible_share
        });
        let value = sum(|round| round.gain) + tail;
        let from_rows = sum(|round| round.from_rows);
        // Each forecast follows from the one before, so their errors add up.
        let of_forecasts = sum(|round| round.forecast_variance.sqrt());
        let first_forecast = self.0.get(FIRST_ROUNDS).or(self.0.last());
        Total {
            value,
            error: of_forecasts.hypot(TAIL_ERROR * tail),
            error_of_tail: TAIL_ERROR * tail,
            faint: first_forecast.map_or(0.0, |round| round.noise.sqrt()),
            amplification: if from_rows > 0.0 {
                (value / from_rows).clamp(1.0, 1.0 + DECAY)
            } else {
                1.0
            },
        }
    }
}
