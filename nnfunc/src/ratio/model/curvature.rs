//! The curvature Φᵀ W Φ of a model's loss, from a sample of the rows.
//!
//! It is the dearest part of a fit, but it only steers the steps. Their gradient comes from all the rows, so they end at
//! the same weights. With γ parameters and m sampled rows, a step leaves about γ/m of the loss that it could have gained.

use super::terms::Terms;
use crate::linalg::Matrix;
use crate::ratio::tuning::{CURVATURE_ROWS_PER_PARAMETER, LEAST_CURVATURE_ROWS};
use crate::simd::{inner_product, inner_product_by};

/// A sample of a larger share of the rows saves less than its further steps cost.
const MOST_SHARE: f64 = 0.7;

/// The information may change by this share before steps with the old curvature crawl.
const MOST_DRIFT: f64 = 0.2;

pub(super) struct Curvature {
    /// Each row's part in it, roughly: its information times its size.
    parts: Vec<f64>,
    /// W, which stands in for the rows' information.
    pub(super) sampled: Vec<f64>,
    /// The rows that were asked for, unless all were taken.
    pub(super) rows: Option<f64>,
    /// Φᵀ W Φ.
    pub(super) dense: Matrix,
    /// The features before their whitening, times W Z. It spares each step of the effects a pass over the features.
    pub(super) crossed: Matrix,
    /// The diagonal of Zᵀ W Z.
    pub(super) counts: Vec<f64>,
}

/// The rows that are enough for so many parameters.
pub(super) fn rows_for(parameters: f64) -> f64 {
    (CURVATURE_ROWS_PER_PARAMETER * parameters).max(LEAST_CURVATURE_ROWS)
}

impl Curvature {
    /// From about so many `rows`. The effect of a category rests on a few, so with effects all are taken.
    pub(super) fn new(terms: &Terms<'_>, information: Vec<f64>, rows: f64) -> Self {
        let is_enough = |&rows: &f64| rows <= MOST_SHARE * information.len() as f64;
        let rows = Some(rows).filter(|rows| is_enough(rows) && terms.effects.len() == 0);
        let parts = parts(terms, &information);
        let sampled = match rows {
            Some(rows) => sample(&information, &parts, rows),
            None => information,
        };
        let (dense, crossed) = terms.grams(&sampled);
        Self {
            counts: terms.effects.sums(&sampled),
            parts,
            sampled,
            rows,
            dense,
            crossed,
        }
    }

    /// Whether it still serves where the rows have this `information`, and so many `rows` are wanted.
    pub(super) fn serves(&self, terms: &Terms<'_>, information: &[f64], rows: f64) -> bool {
        let change = inner_product_by(&self.parts, &parts(terms, information), |old, new| {
            (old - new).abs()
        });
        self.rows.is_none_or(|own| rows < 2.0 * own)
            && change <= MOST_DRIFT * inner_product(information, &terms.sizes)
    }
}

fn parts(terms: &Terms<'_>, information: &[f64]) -> Vec<f64> {
    let rows = information.iter().zip(&terms.sizes);
    rows.map(|(information, size)| information * size).collect()
}

/// An unbiased stand-in for each row's `information` that is 0 at all but about so many `rows`. Those are taken with
/// chances in proportion to their `parts`.
fn sample(information: &[f64], parts: &[f64], rows: f64) -> Vec<f64> {
    let per_part = rows / parts.iter().sum::<f64>();
    // The rows are in a random order, so one is taken each time that the chances add up to a whole number.
    let mut owed = 0.5;
    let sample = |(part, information): (&f64, &f64)| {
        let chance = (per_part * part).min(1.0);
        owed += chance;
        if owed < 1.0 {
            return 0.0;
        }
        owed -= 1.0;
        information / chance
    };
    parts.iter().zip(information).map(sample).collect()
}
