//! What some columns tell of a number Y: its location m and its scale s, and then whatever neighbours see.
//!
//! With R = (Y − m)/s, the information is H(Y) − H(R) − E ln s + I(inputs; R), for any m and s. So a poor model costs only
//! accuracy, and the noise may have any law.

use super::error::ModelError;
use super::model::{Effort, Fit, Inputs, Loss, Reading, Targets};
use super::neighbours::extrapolate::{Extrapolation, Sign};
use super::neighbours::products::{self, SHELLS};
use super::neighbours::values::RowValues;
use super::neighbours::{Among, Found, Search, gaps};
use super::spacings::{sorted_uniforms, surprisals};
use super::table::{Column, NormalScores, Scale};
use super::tuning::*;
use crate::Result;
use crate::inference::mean;
use crate::points::{order_by, order_of, ordered_bits};
use crate::progress::Progress;
use crate::random::Stream;
use crate::search::Neighbours;
use statrs::distribution::{ContinuousCDF, Normal};
use std::f32::consts::FRAC_1_SQRT_2;

/// A number, and what is left of it after a model.
pub(super) struct Explained<'a> {
    /// The number, with its ties broken.
    before: Vec<f64>,
    pub(super) residuals: Vec<f64>,
    /// For each row, the log density under a model that did not see it, less that without a model.
    pub(super) gains: Vec<f64>,
    pub(super) expected_error: f64,
    location: Fit<'a>,
    /// The model of the scale, if it was the one that helped.
    scale: Option<Fit<'a>>,
}

/// What neighbours add to a model's gain.
pub(super) struct Missed {
    pub(super) error: ModelError,
    /// If the gaps show more than that: the pointwise information that they add.
    pub(super) gross: Option<Vec<f64>>,
    /// Whether the residuals are so like their closest neighbours' that there may be no noise at all.
    pub(super) is_unbounded: bool,
}

/// The column with its ties broken at random, which changes no information.
fn untied(column: &Column, scale: Scale, stream: Stream) -> Vec<f64> {
    let order =
        order_by(column.len(), |row| u64::from(ordered_bits(column.scores[row])) << 32 | stream.bits(row) >> 32);
    let mut values = vec![0.0; column.len()];
    if scale == Scale::Scores {
        let uniforms = sorted_uniforms(column.len(), stream.branch(0));
        order
            .iter()
            .zip(uniforms)
            .for_each(|(&row, uniform)| values[row as usize] = Normal::standard().inverse_cdf(uniform));
        return values;
    }
    // A tie is spread halfway to the values next to it.
    let at = |rank: usize| f64::from(column.values[order[rank.min(order.len() - 1)] as usize]);
    let mut first = 0;
    for tie in order.chunk_by(|&a, &b| column.values[a as usize] == column.values[b as usize]) {
        let (value, end) = (at(first), first + tie.len());
        let (below, above) = (0.5 * (at(first.saturating_sub(1)) + value), 0.5 * (value + at(end)));
        for row in tie.iter().map(|&row| row as usize) {
            values[row] = if tie.len() == 1 { value } else { below + stream.uniform(row) * (above - below) };
        }
        first = end;
    }
    values
}

/// The median of the magnitudes of some values, over that of N(0, 1).
fn typical_size(values: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = values.iter().take(4096).map(|value| value.abs()).collect();
    let middle = sizes.len() / 2;
    (*sizes.select_nth_unstable_by(middle, f64::total_cmp).1 / 0.6745).max(1e-12)
}

/// A location that has been fitted on one scale of the number.
struct Located<'a> {
    values: Vec<f64>,
    fit: Fit<'a>,
}

impl<'a> Explained<'a> {
    pub(super) fn new(
        number: &Column,
        inputs: &Inputs<'a>,
        weights: &[f64],
        effort: Effort,
        stream: Stream,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let targets = |scale| {
            let values = untied(number, scale, stream);
            Targets { loss: Loss::Location, offsets: vec![0.0; values.len()], values, weights: weights.to_vec() }
        };
        let is_normal = number.is_normal();
        let first = targets(if is_normal { Scale::Values } else { Scale::Scores });
        let fit = Fit::new(inputs, &first, effort, progress.between(0.0, 0.7))?;
        let other = (!is_normal)
            .then(|| targets(Scale::Values))
            .map(|targets| Located { fit: fit.like(&targets), values: targets.values });

        let progress = progress.between(0.7, 1.0);
        let mut best =
            Self::with_scale(Located { values: first.values, fit }, inputs, weights, effort, progress.part(0, 2))?;
        if let Some(other) = other {
            let other = Self::with_scale(other, inputs, weights, effort, progress.part(1, 2))?;
            if mean(&other.gains, weights) > mean(&best.gains, weights) {
                best = other;
            }
        }
        Ok(best)
    }

    fn with_scale(
        located: Located<'a>,
        inputs: &Inputs<'a>,
        weights: &[f64],
        effort: Effort,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let Located { values: before, fit: location } = located;
        let deviations: Vec<f64> =
            before.iter().zip(&location.held_out).map(|(value, centre)| value - centre).collect();
        let offsets = vec![typical_size(&deviations).ln(); before.len()];
        let targets = Targets { loss: Loss::Scale, values: deviations, offsets, weights: weights.to_vec() };

        // The scale often follows the location, so that is one more input.
        let centres = location.is_useful.then(|| Column::derived(&location.held_out));
        let scale = Fit::new(&inputs.with(centres), &targets, effort.min(Effort::Screened), progress)?;
        let mut explained = Self {
            residuals: before.clone(),
            gains: vec![0.0; before.len()],
            before,
            expected_error: 0.0,
            location,
            scale: None,
        };
        if explained.location.is_useful || scale.is_useful {
            let without = surprisals(&explained.before, weights);
            if explained.location.is_useful {
                let error = explained.location.expected_error;
                explained.consider(&without, &targets.values, &targets.offsets, error, weights);
            }
            let error = explained.expected_error + scale.expected_error;
            if scale.is_useful && explained.consider(&without, &targets.values, &scale.held_out, error, weights) {
                explained.scale = Some(scale);
            }
        }
        Ok(explained)
    }

    /// Takes a model if the held-out rows gain more by it. `without` are their surprisals without any.
    fn consider(
        &mut self,
        without: &[f64],
        deviations: &[f64],
        ln_scales: &[f64],
        error: f64,
        weights: &[f64],
    ) -> bool {
        let residuals: Vec<f64> = deviations
            .iter()
            .zip(ln_scales)
            .map(|(deviation, ln_scale)| deviation * (-ln_scale.clamp(-300.0, 300.0)).exp())
            .collect();
        let rows = without.iter().zip(surprisals(&residuals, weights)).zip(ln_scales);
        let gains: Vec<f64> = rows.map(|((without, with), ln_scale)| without - with - ln_scale).collect();
        let is_better = mean(&gains, weights) > mean(&self.gains, weights);
        if is_better {
            self.residuals = residuals;
            self.gains = gains;
            self.expected_error = error;
        }
        is_better
    }

    pub(super) fn is_useful(&self) -> bool {
        self.residuals != self.before
    }

    /// The held-out location and log scale, where they are not constant.
    pub(super) fn predictions(&self) -> Vec<Vec<f64>> {
        [&self.location]
            .into_iter()
            .chain(&self.scale)
            .filter(|fit| fit.is_useful)
            .map(|fit| fit.held_out.clone())
            .collect()
    }

    pub(super) fn unresolved_error(&self) -> f64 {
        if self.is_useful() { self.location.unresolved_error } else { 0.0 }
    }

    /// The loss that the rounding of the inputs hides, and of the number itself, whose step is this share of its spread.
    fn hidden_by_rounding(&self, step: f64, weights: &[f64]) -> f64 {
        if !self.is_useful() {
            return 0.0;
        }
        // Rounding and then spreading a value adds a variance of step²/6, to the number as to its residual.
        let own = step * step / 12.0 * (2.0 * mean(&self.gains, weights)).exp_m1();
        -0.5 * (1.0 - 2.0 * (own + self.location.hidden_by_rounding())).max(0.1).ln()
    }

    /// With given columns, what neighbours see with the new ones shuffled is taken off.
    /// The number's `step` is as for `hidden_by_rounding`.
    pub(super) fn missed(&self, step: f64, weights: &[f64], stream: Stream, progress: Progress<'_>) -> Result<Missed> {
        let fit = self.scale.as_ref().filter(|_| !self.location.is_useful).unwrap_or(&self.location);
        let search = Search { fit, reading: Reading::AsGiven, progress };
        let after = ranked(&self.residuals, weights, stream);
        let control = fit
            .is_conditional()
            .then(|| (Search { reading: Reading::Shuffled, ..search }, ranked(&self.before, weights, stream)));

        let sign = if control.is_some() && self.is_useful() { Sign::Either } else { Sign::Positive };
        let examine = |among| {
            let mut found = InFolds::new(search, among, &after)?;
            let likeness = 2.0 * found.products.means(weights)[0];
            if let Some((search, before)) = &control {
                let control = InFolds::new(*search, among, before)?;
                found.products.subtract(&control.products);
                found.gaps.subtract(&control.gaps);
            }
            Ok((Extrapolation::new(&found.products, weights, &found.radii, self.expected_error, sign), found, likeness))
        };
        let is_suspect = |(rule, found, _): &(Extrapolation, InFolds, f64)| {
            rule.score > SUSPECT_SCORE || found.gaps_score(weights) > 0.5 * GAPS_SCORE + 0.5
        };
        let (extrapolation, found, likeness) = Among::own_fold(weights.len(), examine, is_suspect)?;
        let error = ModelError {
            expected: self.expected_error,
            measured: extrapolation.error(self.expected_error, &found.products.means(weights)),
            unresolved: self.unresolved_error(),
            hidden_by_rounding: self.hidden_by_rounding(step, weights),
            extrapolation,
        };
        let mut missed = Missed { error, gross: None, is_unbounded: false };

        if found.gaps_score(weights) > GAPS_SCORE {
            let mut gaps = in_all_rows(search, &after)?;
            if let Some((search, before)) = &control {
                gaps.subtract(&in_all_rows(*search, before)?);
            }
            // Too few neighbours or too many can only hide information, so the rank that shows the most is taken.
            let best = gaps.means(weights).into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((rank, _)) = best.filter(|&(_, gain)| gain > missed.error.total()) {
                missed.is_unbounded = rank == 0 && likeness > NOISELESS_LIKENESS;
                missed.gross = Some(gaps.by_row().map(|(_, gaps)| f64::from(gaps[rank])).collect());
            }
        }
        Ok(missed)
    }
}

/// A row's residual, by its rank.
#[derive(Clone, Copy, Default)]
struct Ranked {
    uniform: f32,
    /// The first two Hermite polynomials of its normal score, which show errors of location and of scale.
    hermite: [f32; 2],
    weight: f32,
}

fn ranked(residuals: &[f64], weights: &[f64], stream: Stream) -> Vec<Ranked> {
    let (order, uniforms) = (order_of(residuals), sorted_uniforms(residuals.len(), stream.branch(1)));
    let (mut rows, mut below) = (vec![Ranked::default(); residuals.len()], 0.0);
    let normal = NormalScores::new(residuals.len());
    for (row, uniform) in order.into_iter().map(|row| row as usize).zip(uniforms) {
        let score = normal.at((below + 0.5 * weights[row]) as usize);
        rows[row] = Ranked {
            uniform: uniform as f32,
            hermite: [score, (score * score - 1.0) * FRAC_1_SQRT_2],
            weight: weights[row] as f32,
        };
        below += weights[row];
    }
    rows
}

/// What one search within the folds shows.
struct InFolds {
    products: RowValues<SHELLS>,
    gaps: RowValues<3>,
    radii: Vec<f64>,
}

impl InFolds {
    fn new(search: Search<'_>, among: Among, rows: &[Ranked]) -> Result<Self> {
        let of_block = |rows: &[Ranked], block: &Neighbours| {
            let products = products::of_block(block, |position| (rows[position].hermite, rows[position].weight));
            products.into_iter().zip(gaps::of_block(block, |position| rows[position].uniform)).collect()
        };
        let Found { by_row, radii } =
            search.run(among, products::highest_rank(rows.len()), rows.len(), |row| rows[row], of_block)?;
        let (products, gaps) = by_row.into_iter().unzip();
        Ok(Self {
            products: RowValues::new(products, among.stride()),
            gaps: RowValues::new(gaps, among.stride()),
            radii,
        })
    }

    /// The most standard errors by which the gaps show information at any rank.
    fn gaps_score(&self, weights: &[f64]) -> f64 {
        let by_rank = self.gaps.means(weights).into_iter().zip(self.gaps.variances(weights));
        by_rank.map(|(mean, variance)| mean / variance.sqrt()).fold(0.0, f64::max)
    }
}

fn in_all_rows(search: Search<'_>, rows: &[Ranked]) -> Result<RowValues<{ gaps::RANKS.len() }>> {
    let rank = gaps::RANKS[gaps::RANKS.len() - 1].min(Among::AllRows.highest_rank(rows.len()));
    let of_block = |rows: &[Ranked], block: &Neighbours| gaps::of_block(block, |position| rows[position].uniform);
    Ok(RowValues::new(search.run(Among::AllRows, rank, rows.len(), |row| rows[row], of_block)?.by_row, 1))
}
