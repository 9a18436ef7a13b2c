//! A basis at the rows that it is fitted to, as functions Φ whose weights are independent under the prior.

use super::basis::{BUMPS, Basis, Groups};
use super::effects::Effects;
use super::features::Features;
use super::frame::Coordinates;
use super::kernel::Bumps;
use crate::linalg::{self, Matrix};
use std::ops::Range;

pub(super) struct Terms<'a> {
    /// Before their whitening.
    pub(super) features: Features,
    pub(super) groups: Groups,
    /// Each row's stand-in for its leverage: its sum of squares in the terms that have no bound, plus the mean of that.
    pub(super) sizes: Vec<f64>,
    /// The lower triangular T for which the bumps' weights Tᵀ times white noise follow the prior.
    whitening: Option<Matrix>,
    /// Their weights come after those of the features.
    pub(super) effects: &'a Effects,
}

impl<'a> Terms<'a> {
    pub(super) fn new(basis: &Basis, coordinates: &'a Coordinates) -> Self {
        let features = basis.at(coordinates);
        let groups = basis.groups(coordinates);
        let mut sizes = features.squared_norms(0..groups[BUMPS].start);
        let mean_size = sizes.iter().sum::<f64>() / sizes.len() as f64;
        sizes.iter_mut().for_each(|size| *size += mean_size);
        Self {
            features,
            groups,
            sizes,
            whitening: basis.bumps.as_ref().map(Bumps::whitening),
            effects: &coordinates.effects,
        }
    }

    fn bumps(&self) -> Range<usize> {
        self.groups[BUMPS].clone()
    }

    /// Φᵀ W Φ, where W holds the rows' `information`, and the features before their whitening times W Z.
    pub(super) fn grams(&self, information: &[f64]) -> (Matrix, Matrix) {
        let mut crossed = Matrix::zeros(self.features.width(), self.effects.len());
        let mut gram = self.features.gram(information, |row, scaled| {
            for category in self.effects.of_row(row) {
                let sums = crossed.col_as_slice_mut(category);
                linalg::add_multiple(sums, information[row].sqrt(), scaled);
            }
        });
        if let Some(t) = &self.whitening {
            linalg::transform_last(&mut gram, t);
        }
        (gram, crossed)
    }

    /// From sums over the features themselves to those over Φ.
    pub(super) fn whitened(&self, mut sums: Vec<f64>) -> Vec<f64> {
        if let Some(t) = &self.whitening {
            let whitened = linalg::apply(t.as_ref(), &sums[self.bumps()]);
            sums[self.bumps()].copy_from_slice(&whitened);
        }
        sums
    }

    /// From weights of Φ to those of the features themselves. Any effects stay as they are.
    pub(super) fn unwhitened(&self, weights: &[f64]) -> Vec<f64> {
        let mut raw = weights.to_vec();
        if let Some(t) = &self.whitening {
            raw[self.bumps()]
                .copy_from_slice(&linalg::apply(t.transpose(), &weights[self.bumps()]));
        }
        raw
    }

    /// The `weights` are those of the features themselves, and then the effects.
    pub(super) fn predict(&self, weights: &[f64]) -> Vec<f64> {
        let (dense, effects) = weights.split_at(self.features.width());
        let mut predictions = self.features.apply(dense);
        self.effects.add_to(&mut predictions, effects);
        predictions
    }
}
