//! Bumps at some landmarks, in a learned metric.

use super::features::Features;
use super::tiles::{self, Combination, Lanes};
use crate::linalg::{self, Matrix};
use crate::simd::{Aligned, block};
use faer::MatRef;

/// The rows that a metric's spread and a model's gradients are measured on.
const MEASURED_ROWS: usize = 1024;

/// A distance between rows: that between their coordinates times `root`.
#[derive(Clone)]
pub(super) struct Metric {
    root: Matrix,
}

fn first_rows(coordinates: &Matrix) -> MatRef<'_, f64> {
    coordinates
        .as_ref()
        .subrows(0, coordinates.nrows().min(MEASURED_ROWS))
}

impl Metric {
    /// The metric whose square form is proportional to `form`, and in which the `coordinates` have a total variance of 1.
    pub(super) fn new(form: &Matrix, coordinates: &Matrix) -> Self {
        let size = form.nrows();
        let trace = linalg::trace(form);
        let root = linalg::cholesky(form, |_| 1e-10 * trace)
            .unwrap_or_else(|| Matrix::identity(size, size));
        let variance = linalg::trace(&linalg::covariance(linalg::product(
            first_rows(coordinates),
            root.as_ref(),
        )));
        Self {
            root: root * faer::Scale(variance.max(1e-200).sqrt().recip()),
        }
    }

    /// The map to the metric's principal axes, and the variance along each, largest first.
    pub(super) fn principal_axes(&self, coordinates: &Matrix) -> (Matrix, Vec<f64>) {
        let covariance =
            linalg::covariance(linalg::product(first_rows(coordinates), self.root.as_ref()));
        match linalg::eigen(&covariance) {
            Some((variances, axes)) => (
                linalg::product(self.root.as_ref(), axes.as_ref()),
                variances,
            ),
            None => (self.root.clone(), vec![1.0; self.root.ncols()]),
        }
    }
}

/// The functions (1 + 8r/7)(1 + r/7)⁻⁸, where r is the distance to a landmark.
///
/// That is the mean of Matérn's (1 + sr) e⁻ˢʳ over a gamma law of s with mean 1. So it is a covariance in any dimension,
/// and it needs no exponential.
#[derive(Clone)]
pub(super) struct Bumps {
    pub(super) metric: Metric,
    /// How many of a bump's widths the rows' standard deviation is.
    pub(super) sharpness: f64,
    /// From coordinates to places, between which a bump's width is 1.
    map: Vec<Combination>,
    /// The landmarks' places.
    landmarks: Matrix,
    /// The same, one landmark after the other.
    centres: Vec<f32>,
}

/// (1 + t)⁸, by steps that do not lose a small t to rounding.
#[inline(always)]
fn eighth_power(t: f32) -> f32 {
    let square = |excess: f32| excess * (2.0 + excess);
    1.0 + square(square(square(t)))
}

#[inline(always)]
fn bump(r: f32) -> f32 {
    (1.0 + r * (8.0 / 7.0)) / eighth_power(r * (1.0 / 7.0))
}

/// Minus the slope of a bump, over r.
#[inline(always)]
fn decay(r: f32) -> f32 {
    (8.0 / 7.0) / (eighth_power(r * (1.0 / 7.0)) * (1.0 + r * (1.0 / 7.0)))
}

impl Bumps {
    /// `landmarks` are rows of the `coordinates`.
    pub(super) fn new(
        metric: Metric,
        sharpness: f64,
        coordinates: &Matrix,
        landmarks: &[usize],
    ) -> Self {
        let chosen = Matrix::from_fn(landmarks.len(), coordinates.ncols(), |row, axis| {
            coordinates[(landmarks[row], axis)]
        });
        let map = &metric.root * faer::Scale(sharpness);
        let landmarks = linalg::product(chosen.as_ref(), map.as_ref());
        let centres = landmarks.row_iter().flat_map(|place| place.iter());
        Self {
            centres: centres.map(|&value| value as f32).collect(),
            map: Combination::of_columns(map.as_ref()),
            landmarks,
            metric,
            sharpness,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.landmarks.nrows()
    }

    /// Appends each bump's values at a tile of `places`.
    pub(super) fn push_at(&self, places: &[Lanes], out: &mut Vec<Lanes>) {
        tiles::push_radial(places, &self.centres, bump, out);
    }

    pub(super) fn map(&self) -> &[Combination] {
        &self.map
    }

    /// So many functions of the places of the first rows, which `push` appends tile by tile.
    fn at_first_rows(
        &self,
        coordinates: &Matrix,
        width: usize,
        mut push: impl FnMut(&[Lanes], &mut Vec<Lanes>),
    ) -> Matrix {
        let mut tile = Vec::new();
        let mut places = Vec::new();
        let of_tile = |index: usize, out: &mut Vec<Lanes>| {
            tile.clear();
            places.clear();
            tiles::push_tile(coordinates, index, &mut tile);
            tiles::push_combinations(&tile, &self.map, &mut places);
            push(&places, out);
        };
        Features::new(first_rows(coordinates).nrows(), width, of_tile).to_matrix()
    }

    /// L⁻¹, where L Lᵀ holds the bumps' values at the landmarks. With weights L⁻ᵀ times white noise, their sum is a
    /// Gaussian process.
    pub(super) fn whitening(&self) -> Matrix {
        let mut places = Vec::new();
        let at_landmarks = Features::new(self.len(), self.len(), |index, out| {
            places.clear();
            tiles::push_tile(&self.landmarks, index, &mut places);
            self.push_at(&places, out);
        });
        // Rounding moves the eigenvalues by a tenth of this. What lies below it would whiten into noise.
        let ridge = 1e-6 * (self.len() as f64).sqrt();
        linalg::inverse_root(&at_landmarks.to_matrix(), |_| ridge)
            .unwrap_or_else(|| Matrix::identity(self.len(), self.len()))
    }

    /// The share of the Gaussian process's variance at the first rows that these landmarks are too few to carry.
    pub(super) fn omitted_share(&self, coordinates: &Matrix) -> f64 {
        let values = self.at_first_rows(coordinates, self.len(), |places, out| {
            self.push_at(places, out)
        });
        let carried = linalg::product(values.as_ref(), self.whitening().transpose());
        (1.0 - carried.squared_norm_l2() / values.nrows() as f64).max(0.0)
    }

    /// One less the correlation of the process between rows at this distance.
    pub(super) fn variogram(&self, distance: f64) -> f64 {
        1.0 - f64::from(bump((self.sharpness * distance) as f32))
    }

    /// The gradient of a weighted sum of the bumps, at the first rows.
    pub(super) fn gradients(&self, coordinates: &Matrix, weights: &[f64]) -> Matrix {
        // By the place, the gradient is Σ weight · decay · (landmark − place).
        let mut weighted = self.landmarks.clone();
        linalg::scale_rows(&mut weighted, weights);
        let mut sums = Combination::of_columns(weighted.as_ref());
        sums.push(Combination::new(weights));
        let back =
            Combination::of_columns((&self.metric.root * faer::Scale(self.sharpness)).transpose());
        let mut decays = Vec::new();
        let mut pulls = Vec::new();
        self.at_first_rows(coordinates, back.len(), |places, out| {
            decays.clear();
            pulls.clear();
            tiles::push_radial(places, &self.centres, decay, &mut decays);
            tiles::push_combinations(&decays, &sums, &mut pulls);
            let total = pulls[places.len()];
            for (pull, place) in pulls.iter_mut().zip(places) {
                *pull = Aligned(block!(|lane| pull[lane] - total[lane] * place[lane]));
            }
            tiles::push_combinations(&pulls, &back, out);
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn gradients_agree_with_differences() {
        let points = Matrix::from_fn(20, 3, |row, axis| Stream::new(1).uniform(3 * row + axis));
        let metric = Metric::new(&linalg::gram(points.as_ref()), &points);
        let bumps = Bumps::new(metric, 1.3, &points, &[0, 4, 7]);
        let weights = [1.0, -2.0, 0.5];
        let gradients = bumps.gradients(&points, &weights);
        for axis in 0..3 {
            // The step is long, since the bumps have single precision.
            let [below, above] = [-1e-3, 1e-3].map(|step| {
                let moved = Matrix::from_fn(20, 3, |row, other| {
                    points[(row, other)] + step * f64::from(other == axis)
                });
                let values =
                    bumps.at_first_rows(&moved, 3, |places, out| bumps.push_at(places, out));
                linalg::apply(values.as_ref(), &weights)
            });
            assert!((0..20).all(|row| {
                (gradients[(row, axis)] - (above[row] - below[row]) / 2e-3).abs() < 1e-3
            }));
        }
    }
}
