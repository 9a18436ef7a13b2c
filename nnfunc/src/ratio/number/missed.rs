//! What the neighbours still see in a number's residuals.
//!
//! With given columns, what they see of the number itself with the new columns shuffled is taken off. That much is owed to
//! the earlier model.

use super::explained::Explained;
use super::spacings::sorted_uniforms;
use crate::Result;
use crate::points::order_of;
use crate::progress::Progress;
use crate::random::Stream;
use crate::ratio::Context;
use crate::ratio::error::ModelError;
use crate::ratio::model::Reading;
use crate::ratio::neighbours::extrapolate::{Extrapolation, Sign};
use crate::ratio::neighbours::products::{self, SHELLS};
use crate::ratio::neighbours::values::RowValues;
use crate::ratio::neighbours::{Among, Found, Search, gaps};
use crate::ratio::table::NormalScores;
use crate::ratio::tuning::{
    ABOVE_PER_RISING_GAPS, GAPS_SCORE, LEAST_ABOVE_PER_GAPS, MUTUAL_GAPS_FACTOR,
    NOISELESS_LIKENESS, SUSPECT_GAPS_SCORE, SUSPECT_SCORE,
};
use crate::search::Neighbours;
use std::f32::consts::FRAC_1_SQRT_2;

/// Columns are held in single precision, so a model that gains more than this has only their rounding left to explain.
const RESOLVED_GAIN: f64 = 12.0;

/// What neighbours add to a model's gain.
pub(crate) struct Missed {
    pub(crate) error: ModelError,
    /// If the gaps show more than that error: the pointwise information that they add in its place.
    pub(crate) gross: Option<Vec<f64>>,
    /// The standard error above for what the gaps hint at, or see only in part.
    pub(crate) beyond_gaps: f64,
    /// Whether the number may have no noise at all.
    pub(crate) is_unbounded: bool,
}

/// The residuals, and what their own folds show.
pub(super) struct Examined {
    pub(super) error: ModelError,
    residuals: Residuals,
    gaps_score: f64,
    /// The sum of the residuals' two correlations with those of their nearest neighbours.
    likeness: f64,
    /// The mean distance to the furthest neighbour, over the rows' spread.
    reach: f64,
}

struct Residuals {
    after: Vec<Ranked>,
    /// The number before this model, if there was an earlier one.
    before: Option<Vec<Ranked>>,
}

impl Residuals {
    /// A search's result for the residuals, and that for the control if there is one.
    fn search<R>(
        &self,
        explained: &Explained<'_>,
        progress: Progress<'_>,
        run: impl Fn(Search<'_>, &[Ranked]) -> Result<R>,
    ) -> Result<(R, Option<R>)> {
        let search = |reading| Search {
            fit: explained.main_fit(),
            reading,
            progress,
        };
        let found = run(search(Reading::AsGiven), &self.after)?;
        Ok((
            found,
            self.before
                .as_ref()
                .map(|before| run(search(Reading::Shuffled), before))
                .transpose()?,
        ))
    }
}

impl Examined {
    pub(super) fn new(explained: &Explained<'_>, step: f64, context: Context<'_>) -> Result<Self> {
        let Context {
            weights,
            design,
            stream,
            progress,
            ..
        } = context;
        let before = explained
            .main_fit()
            .is_conditional()
            .then(|| ranked(&explained.before, weights, stream));
        let sign = if before.is_some() && explained.is_useful() {
            Sign::Either
        } else {
            Sign::Positive
        };
        let residuals = Residuals {
            after: ranked(&explained.residuals, weights, stream),
            before,
        };
        let expected = explained.expected_error;

        let examine = |among| {
            let (mut found, control) = residuals.search(explained, progress, |search, rows| {
                InFolds::new(search, among, rows)
            })?;
            if let Some(control) = control {
                found.products.subtract(&control.products);
                found.gaps.subtract(&control.gaps);
            }
            Ok((
                Extrapolation::new(
                    &found.products,
                    weights,
                    design,
                    &found.radii,
                    expected,
                    sign,
                ),
                found,
            ))
        };
        let is_suspect = |(rule, found): &(Extrapolation, InFolds)| {
            rule.score > SUSPECT_SCORE || found.gaps_score(context) > SUSPECT_GAPS_SCORE
        };
        let (extrapolation, found) = Among::own_fold(explained.main_fit(), examine, is_suspect)?;
        let products = found.products.means(weights);
        let error = ModelError {
            expected,
            measured: extrapolation.error(expected, &products),
            unresolved: explained.unresolved_error(extrapolation.radius, context),
            hidden_by_rounding: explained.hidden_by_rounding(step, weights),
            // A number has no entropy to bound it: this is the share itself if that is small, and infinite if it is 1.
            hidden_by_lone_rows: -(-explained.main_fit().lone_share()).ln_1p(),
            new_columns: explained.main_fit().new_columns,
            rows: explained.main_fit().effective_rows(),
            extrapolation,
            ..ModelError::default()
        };
        Ok(Self {
            error,
            residuals,
            gaps_score: found.gaps_score(context),
            likeness: 2.0 * products[0],
            reach: found.radii[found.radii.len() - 1],
        })
    }

    pub(super) fn conclude(
        self,
        explained: &Explained<'_>,
        context: Context<'_>,
    ) -> Result<Missed> {
        let mut gross = None;
        let mut beyond_gaps = 0.0;
        if self.gaps_score > SUSPECT_GAPS_SCORE {
            let (mut gaps, control) =
                self.residuals
                    .search(explained, context.progress, in_all_rows)?;
            control.iter().for_each(|control| gaps.subtract(control));
            // Too few neighbours or too many can only hide information, so the rank that shows the most is taken.
            let means = gaps.means(context.weights);
            let rank = (0..means.len())
                .max_by(|&a, &b| means[a].total_cmp(&means[b]))
                .unwrap_or(0);
            let noise = MUTUAL_GAPS_FACTOR
                * gaps.variances_in(context.design, context.weights)[rank].sqrt();
            if means[rank] > self.error.total().max(GAPS_SCORE * noise) {
                gross = Some(
                    gaps.by_row()
                        .map(|(_, gaps)| f64::from(gaps[rank]))
                        .collect(),
                );
            }
            // The further the neighbours are, the more they blur. What was not taken in counts whole.
            let blurred = match (&gross, rank) {
                (None, _) => 1.0,
                (_, 0) => self.reach.max(ABOVE_PER_RISING_GAPS),
                _ => self.reach.max(LEAST_ABOVE_PER_GAPS),
            };
            beyond_gaps = blurred * means[rank].max(0.0);
        }
        // Noise is not shared with a neighbour, so a residual that mostly is may be all error.
        // So may one whose model has the error ½ δ²/σ² = ½.
        let is_all_error = self.likeness > NOISELESS_LIKENESS || self.error.total() > 0.5;
        let is_smooth = is_all_error && self.gaps_score > GAPS_SCORE;
        Ok(Missed {
            error: self.error,
            gross,
            beyond_gaps,
            is_unbounded: is_smooth || explained.gain(context.weights) > RESOLVED_GAIN,
        })
    }
}

/// A row's residual, by its rank.
#[derive(Clone, Copy, Default)]
struct Ranked {
    /// As [`gaps::of_block`] takes it.
    place: f32,
    /// The first two Hermite polynomials of its normal score, which show errors of location and of scale.
    hermite: [f32; 2],
    weight: f32,
}

fn ranked(residuals: &[f64], weights: &[f64], stream: Stream) -> Vec<Ranked> {
    let order = order_of(residuals);
    let places = places(&order, weights, stream);
    let mut rows = vec![Ranked::default(); residuals.len()];
    let mut below = 0.0;
    let normal = NormalScores::new(residuals.len());
    for (row, place) in order.into_iter().map(|row| row as usize).zip(places) {
        let score = normal.at((below + 0.5 * weights[row]) as usize);
        rows[row] = Ranked {
            place,
            hermite: [score, (score * score - 1.0) * FRAC_1_SQRT_2],
            weight: weights[row] as f32,
        };
        below += weights[row];
    }
    rows
}

/// For rows in this `order`, their places on the circle of the gaps. One that does not count lies between two that do.
fn places(order: &[u32], weights: &[f64], stream: Stream) -> Vec<f32> {
    let full = gaps::full_weight(weights);
    let draws = stream.branch(3);
    let counts = |&row: &u32| draws.uniform(row as usize) * full < weights[row as usize];
    let count = order.iter().filter(|row| counts(row)).count();
    let mut uniforms = sorted_uniforms(count, stream.branch(1))
        .into_iter()
        .peekable();
    let mut last = 0.0;
    let place = |row: &u32| match uniforms.next_if(|_| counts(row)) {
        Some(uniform) => {
            last = uniform;
            uniform as f32
        }
        None => (-0.5 * (last + uniforms.peek().unwrap_or(&1.0))) as f32,
    };
    order.iter().map(place).collect()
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
            let products = products::of_block(block, |position| {
                (rows[position].hermite, rows[position].weight)
            });
            products
                .into_iter()
                .zip(gaps::of_block(block, |position| rows[position].place))
                .collect()
        };
        let Found { by_row, radii } = search.run(
            among,
            products::highest_rank(rows.len()),
            rows.len(),
            |row| rows[row],
            of_block,
        )?;
        let (products, gaps) = by_row.into_iter().unzip();
        Ok(Self {
            products: RowValues::new(products, among.stride()),
            gaps: RowValues::new(gaps, among.stride()),
            radii,
        })
    }

    /// The most standard errors by which the gaps show information at any rank.
    fn gaps_score(&self, context: Context<'_>) -> f64 {
        let by_rank = self
            .gaps
            .means(context.weights)
            .into_iter()
            .zip(self.gaps.variances_in(context.design, context.weights));
        by_rank
            .map(|(mean, variance)| mean / variance.sqrt())
            .fold(0.0, f64::max)
    }
}

fn in_all_rows(search: Search<'_>, rows: &[Ranked]) -> Result<RowValues<{ gaps::RANKS.len() }>> {
    let rank = gaps::RANKS[gaps::RANKS.len() - 1].min(Among::AllRows.highest_rank(rows.len()));
    let of_block = |rows: &[Ranked], block: &Neighbours| {
        gaps::of_block(block, |position| rows[position].place)
    };
    Ok(RowValues::new(
        search
            .run(Among::AllRows, rank, rows.len(), |row| rows[row], of_block)?
            .by_row,
        1,
    ))
}
