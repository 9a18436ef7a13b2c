//! The functions that a model is a sum of, in groups that each have a prior variance of their own.

use super::frame::Coordinates;
use super::kernel::Bumps;
use crate::linalg::{self, Matrix};
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

/// With more columns than this, a quadratic has only their squares.
const MOST_MULTIPLIED: usize = 20;

/// The groups are the coordinates, the functions of the radius, the products, and the bumps.
pub(super) const GROUPS: usize = 4;
const PRODUCTS: usize = 2;
pub(super) const BUMPS: usize = 3;

/// A constant and the coordinates, and optionally more.
#[derive(Clone, Default)]
pub(super) struct Basis {
    pub(super) is_quadratic: bool,
    pub(super) bumps: Option<Bumps>,
}

/// A basis at some rows.
pub(super) struct Features {
    /// The first column is the constant.
    pub(super) values: Matrix,
    /// The other columns, by group.
    pub(super) groups: [Range<usize>; GROUPS],
}

impl Basis {
    pub(super) fn at(&self, coordinates: &Coordinates) -> Features {
        let Coordinates { plain, radial, .. } = coordinates;
        let (factors, pairs) = self.products(coordinates);
        let sizes = [
            plain.ncols() - radial,
            *radial,
            pairs.len(),
            self.bumps.as_ref().map_or(0, Bumps::len),
        ];
        let mut end = 1;
        let groups = sizes.map(|size| {
            end += size;
            end - size..end
        });

        let mut values = Matrix::zeros(plain.nrows(), end);
        values.col_as_slice_mut(0).fill(1.0);
        values
            .as_mut()
            .subcols_mut(1, plain.ncols())
            .copy_from(plain);
        for (column, (a, b)) in groups[PRODUCTS].clone().zip(pairs) {
            // For white normal columns these have mean 0 and variance 1, so the prior favours no direction.
            let (mean, factor) = if a == b {
                (1.0, FRAC_1_SQRT_2)
            } else {
                (0.0, 1.0)
            };
            let products = factors.col_as_slice(a).iter().zip(factors.col_as_slice(b));
            values
                .col_as_slice_mut(column)
                .iter_mut()
                .zip(products)
                .for_each(|(out, (a, b))| *out = (a * b - mean) * factor);
        }
        if let Some(bumps) = &self.bumps {
            bumps.write(plain, &mut values, groups[BUMPS].start);
        }
        Features { values, groups }
    }

    /// The columns that are multiplied, and which pairs of them.
    fn products<'a>(&self, coordinates: &'a Coordinates) -> (&'a Matrix, Vec<(usize, usize)>) {
        let width = if self.is_quadratic {
            coordinates.white.ncols()
        } else {
            0
        };
        if width <= MOST_MULTIPLIED {
            (
                &coordinates.white,
                (0..width)
                    .flat_map(|a| (0..=a).map(move |b| (a, b)))
                    .collect(),
            )
        } else {
            (&coordinates.plain, (0..width).map(|a| (a, a)).collect())
        }
    }

    /// The T for which the weights Tᵀ times white noise follow the prior, within each group.
    pub(super) fn whitening(&self, features: usize) -> Option<Matrix> {
        let bumps = self.bumps.as_ref()?;
        let mut whitening = Matrix::identity(features, features);
        let first = features - bumps.len();
        whitening
            .as_mut()
            .submatrix_mut(first, first, bumps.len(), bumps.len())
            .copy_from(bumps.whitening());
        Some(whitening)
    }

    /// The gradient of the linear part and the bumps under these weights, at the first rows.
    pub(super) fn gradients(&self, coordinates: &Coordinates, weights: &[f64]) -> Option<Matrix> {
        let bumps = self.bumps.as_ref()?;
        let weights = &weights[..weights.len() - coordinates.effects.len()];
        let mut gradients =
            bumps.gradients(&coordinates.plain, &weights[weights.len() - bumps.len()..]);
        for axis in 0..gradients.ncols() {
            gradients
                .col_as_slice_mut(axis)
                .iter_mut()
                .for_each(|gradient| *gradient += weights[1 + axis]);
        }
        Some(gradients)
    }

    /// The `weights` are those of the features, and then the effects of categories.
    pub(super) fn predict(&self, coordinates: &Coordinates, weights: &[f64]) -> Vec<f64> {
        let features = self.at(coordinates).values;
        let (dense, effects) = weights.split_at(features.ncols());
        let mut predictions = linalg::apply(features.as_ref(), dense);
        coordinates.effects.add_to(&mut predictions, effects);
        predictions
    }
}
