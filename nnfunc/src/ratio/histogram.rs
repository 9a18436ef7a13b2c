//! The rows of two samples, gathered by their estimate of ln(f/g).
//!
//! Every functional is a sum over the same bins, so each costs nothing more for many rows, and they agree with each other.

use super::label::Odds;
use super::neighbours::products::SHELLS;

/// Each row is shared between the two nearest bins, which moves a mean by a hundred-thousandth of its curvature.
const BINS_PER_UNIT: f64 = 128.0;
pub(super) const BIN_WIDTH: f64 = 1.0 / BINS_PER_UNIT;

#[derive(Clone, Copy, Default)]
pub(super) struct Bin {
    /// By sample: the share of its weight.
    pub(super) shares: [f64; 2],
    /// By sample: the sum of the squares of its rows' shares.
    pub(super) squares: [f64; 2],
    /// By sample: the share under models that saw the rows, less that under models that did not.
    pub(super) optimism: [f64; 2],
    /// By shell: the rows' part of the mean product.
    pub(super) products: [f64; SHELLS],
}

pub(super) struct Histogram {
    pub(super) bins: Vec<Bin>,
    /// The bin at ln r = 0.
    zero: usize,
}

impl Histogram {
    /// `ln_ratios` are held out, and `seen` are for the rows of `odds.seen`. `of_x` is the share of each row that is in X.
    pub(super) fn new(
        ln_ratios: &[f64],
        seen: &[f64],
        of_x: &[f64],
        weights: &[f64],
        odds: &Odds,
    ) -> Self {
        let reach = |sign: f64| {
            ln_ratios
                .iter()
                .chain(seen)
                .fold(0.0, |reach: f64, x| reach.max(sign * x))
        };
        let [below, above] = [-1.0, 1.0].map(|sign| (reach(sign) * BINS_PER_UNIT) as usize + 2);
        let mut histogram = Self {
            bins: vec![Bin::default(); below + above + 1],
            zero: below,
        };

        let in_x: f64 = of_x
            .iter()
            .zip(weights)
            .map(|(of_x, weight)| of_x * weight)
            .sum();
        let per_weight = [in_x.recip(), (weights.len() as f64 - in_x).recip()];
        let shares = |row: usize| [of_x[row] * per_weight[0], (1.0 - of_x[row]) * per_weight[1]];
        for (row, (&ln_ratio, weight)) in ln_ratios.iter().zip(weights).enumerate() {
            histogram.add(ln_ratio, |bin, part| {
                for (sample, share) in shares(row).into_iter().enumerate() {
                    bin.shares[sample] += part * weight * share;
                    bin.squares[sample] += part * (weight * share).powi(2);
                }
            });
        }
        for (fitted, &ln_ratio) in odds.seen.iter().zip(seen) {
            let shares =
                shares(fitted.row).map(|share| share * fitted.weight * weights.len() as f64);
            for (ln_ratio, sign) in [(ln_ratio, 1.0), (ln_ratios[fitted.row], -1.0)] {
                histogram.add(ln_ratio, |bin, part| {
                    (0..2).for_each(|sample| bin.optimism[sample] += sign * part * shares[sample])
                });
            }
        }
        for (row, products) in odds.products.by_row() {
            let share = weights[row] / odds.products.len() as f64;
            histogram.add(ln_ratios[row], |bin, part| {
                bin.products
                    .iter_mut()
                    .zip(products)
                    .for_each(|(sum, &product)| *sum += part * share * f64::from(product));
            });
        }
        histogram
    }

    /// The two bins around a value, each with its part of the row.
    #[inline(always)]
    fn around(&self, ln_ratio: f64) -> [(usize, f64); 2] {
        let place = ln_ratio * BINS_PER_UNIT + self.zero as f64;
        let lower = place as u32;
        let upper_part = place - f64::from(lower);
        [
            (lower as usize, 1.0 - upper_part),
            (lower as usize + 1, upper_part),
        ]
    }

    #[inline(always)]
    fn add(&mut self, ln_ratio: f64, add: impl Fn(&mut Bin, f64)) {
        self.around(ln_ratio)
            .into_iter()
            .for_each(|(bin, part)| add(&mut self.bins[bin], part));
    }

    /// The value at each bin.
    pub(super) fn ln_ratios(&self) -> Vec<f64> {
        (0..self.bins.len())
            .map(|bin| (bin as f64 - self.zero as f64) / BINS_PER_UNIT)
            .collect()
    }

    /// A function of the bins, at a value between them.
    #[inline(always)]
    pub(super) fn interpolate(&self, ln_ratio: f64, function: impl Fn(usize) -> f64) -> f64 {
        let [(lower, lower_part), (upper, upper_part)] = self.around(ln_ratio);
        lower_part * function(lower) + upper_part * function(upper)
    }

    /// The sum of a function of each bin's index and content.
    pub(super) fn sum(&self, function: impl Fn(usize, &Bin) -> f64) -> f64 {
        self.bins
            .iter()
            .enumerate()
            .map(|(index, bin)| function(index, bin))
            .sum()
    }

    /// The mean of a function of the bins over one sample, and the variance of that mean.
    pub(super) fn mean(&self, sample: usize, function: impl Fn(usize) -> f64) -> [f64; 2] {
        let mean = self.sum(|index, bin| bin.shares[sample] * function(index));
        [
            mean,
            self.sum(|index, bin| bin.squares[sample] * (function(index) - mean).powi(2)),
        ]
    }
}
