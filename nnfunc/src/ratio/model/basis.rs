//! The functions that a model is a sum of, in groups that each have a prior variance of their own.

use super::features::Features;
use super::frame::Coordinates;
use super::kernel::Bumps;
use super::tiles::{self, Combination, Lanes};
use crate::linalg::Matrix;
use crate::simd::{Aligned, BLOCK, block, vectorized};
use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

/// A quadratic that would have more products than this, as 21 columns do, has only squares.
const MOST_PRODUCTS: usize = 210;

/// The groups are the coordinates, the functions of the radius, the products, and the bumps.
pub(super) const GROUPS: usize = 4;
pub(super) const BUMPS: usize = 3;

/// A constant and the coordinates, and optionally more.
#[derive(Clone, Default)]
pub(super) struct Basis {
    pub(super) is_quadratic: bool,
    pub(super) bumps: Option<Bumps>,
}

/// The features of each group. The constant comes before them all.
pub(super) type Groups = [Range<usize>; GROUPS];

impl Basis {
    pub(super) fn groups(&self, coordinates: &Coordinates) -> Groups {
        let sizes = [
            coordinates.plain.ncols() - coordinates.radial,
            coordinates.radial,
            self.products(coordinates).1.len(),
            self.bumps.as_ref().map_or(0, Bumps::len),
        ];
        let mut end = 1;
        sizes.map(|size| {
            end += size;
            end - size..end
        })
    }

    pub(super) fn at(&self, coordinates: &Coordinates) -> Features {
        let width = self.groups(coordinates)[BUMPS].end;
        Features::new(coordinates.plain.nrows(), width, self.tiles(coordinates))
    }

    /// What appends the features of the tile that has some index.
    fn tiles(&self, coordinates: &Coordinates) -> impl FnMut(usize, &mut Vec<Lanes>) {
        let (factors, pairs) = self.products(coordinates);
        let mut scratch = Vec::new();
        move |index, out| {
            out.push(Aligned([1.0; BLOCK]));
            let plain = out.len();
            tiles::push_tile(&coordinates.plain, index, out);
            if !pairs.is_empty() {
                scratch.clear();
                tiles::push_tile(factors, index, &mut scratch);
                push_products(&scratch, &pairs, out);
            }
            if let Some(bumps) = &self.bumps {
                scratch.clear();
                tiles::push_combinations(&out[plain..], bumps.map(), &mut scratch);
                bumps.push_at(&scratch, out);
            }
        }
    }

    /// The columns that are multiplied, and which pairs of them. An earlier model has had the pairs of given columns.
    fn products<'a>(&self, coordinates: &'a Coordinates) -> (&'a Matrix, Vec<(usize, usize)>) {
        let Coordinates { plain, white, .. } = coordinates;
        if !self.is_quadratic {
            return (white, Vec::new());
        }
        let new = coordinates.given..white.ncols();
        let pairs = new.clone().flat_map(|a| (0..=a).map(move |b| (a, b)));
        if pairs.clone().nth(MOST_PRODUCTS).is_none() {
            (white, pairs.collect())
        } else {
            (plain, new.map(|a| (a, a)).collect())
        }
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
        let (dense, effects) = weights.split_at(weights.len() - coordinates.effects.len());
        let sum = [Combination::new(dense)];
        let mut push_features = self.tiles(coordinates);
        let mut features = Vec::new();
        let push = |index: usize, out: &mut Vec<Lanes>| {
            features.clear();
            push_features(index, &mut features);
            tiles::push_combinations(&features, &sum, out);
        };
        let mut predictions = Features::new(coordinates.plain.nrows(), 1, push).into_values();
        coordinates.effects.add_to(&mut predictions, effects);
        predictions
    }
}

/// For white normal `factors` these products have mean 0 and variance 1, so the prior favours no direction.
fn push_products(factors: &[Lanes], pairs: &[(usize, usize)], out: &mut Vec<Lanes>) {
    vectorized(
        #[inline(always)]
        || {
            for &(a, b) in pairs {
                let (mean, scale) = if a == b {
                    (1.0, FRAC_1_SQRT_2)
                } else {
                    (0.0, 1.0)
                };
                let (a, b) = (&factors[a], &factors[b]);
                out.push(Aligned(block!(|i| (a[i] * b[i] - mean) * scale)));
            }
        },
    );
}
