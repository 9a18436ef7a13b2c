//! Bumps at some landmarks, in a learned metric.

use crate::linalg::{self, Matrix};
use crate::simd::vectorized;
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
    /// Mapped by the metric.
    landmarks: Matrix,
}

#[inline(always)]
fn bump(r: f64) -> f64 {
    (1.0 + r * (8.0 / 7.0)) * (1.0 + r * (1.0 / 7.0)).recip().powi(8)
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
        Self {
            landmarks: linalg::product(chosen.as_ref(), metric.root.as_ref()),
            metric,
            sharpness,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.landmarks.nrows()
    }

    fn map(&self, coordinates: MatRef<'_, f64>) -> Matrix {
        linalg::product(coordinates, self.metric.root.as_ref())
    }

    /// Writes a function of each mapped point's distance to each landmark to the columns of `out` from `first` on.
    #[inline(always)]
    fn fill(&self, points: &Matrix, out: &mut Matrix, first: usize, function: impl Fn(f64) -> f64) {
        linalg::write_product(
            out.as_mut().subcols_mut(first, self.len()),
            points.as_ref(),
            self.landmarks.transpose(),
        );
        let of_points = linalg::squared_row_norms(points);
        let sharpness = self.sharpness;
        for (landmark, of_landmark) in linalg::squared_row_norms(&self.landmarks)
            .into_iter()
            .enumerate()
        {
            let values = out.col_as_slice_mut(first + landmark);
            vectorized(
                #[inline(always)]
                || {
                    for (value, of_point) in values.iter_mut().zip(&of_points) {
                        *value = function(
                            sharpness * (of_point + of_landmark - 2.0 * *value).max(0.0).sqrt(),
                        );
                    }
                },
            );
        }
    }

    fn fill_bumps(&self, points: &Matrix, out: &mut Matrix, first: usize) {
        self.fill(points, out, first, bump);
    }

    /// Writes each bump's value at each row to the columns of `features` from `first` on.
    pub(super) fn write(&self, coordinates: &Matrix, features: &mut Matrix, first: usize) {
        self.fill_bumps(&self.map(coordinates.as_ref()), features, first);
    }

    /// L⁻¹, where L Lᵀ holds the bumps' values at the landmarks. With weights L⁻ᵀ times white noise, their sum is a
    /// Gaussian process.
    pub(super) fn whitening(&self) -> Matrix {
        let mut at_landmarks = Matrix::zeros(self.len(), self.len());
        self.fill_bumps(&self.landmarks, &mut at_landmarks, 0);
        linalg::inverse_root(&at_landmarks, |_| 1e-8)
            .unwrap_or_else(|| Matrix::identity(self.len(), self.len()))
    }

    /// The share of the Gaussian process's variance at the first rows that these landmarks are too few to carry.
    pub(super) fn omitted_share(&self, coordinates: &Matrix) -> f64 {
        let points = self.map(first_rows(coordinates));
        let mut values = Matrix::zeros(points.nrows(), self.len());
        self.fill_bumps(&points, &mut values, 0);
        let carried = linalg::product(values.as_ref(), self.whitening().transpose());
        (1.0 - carried.squared_norm_l2() / points.nrows() as f64).max(0.0)
    }

    /// One less the correlation of the process between rows at this distance.
    pub(super) fn variogram(&self, distance: f64) -> f64 {
        1.0 - bump(self.sharpness * distance)
    }

    /// The gradient of a weighted sum of the bumps, at the first rows.
    pub(super) fn gradients(&self, coordinates: &Matrix, weights: &[f64]) -> Matrix {
        // The gradient of one bump is s² (8/7)(1 + r/7)⁻⁹ (landmark − point), for sharpness s.
        let mut points = self.map(first_rows(coordinates));
        let mut decays = Matrix::zeros(points.nrows(), self.len());
        self.fill(
            &points,
            &mut decays,
            0,
            #[inline(always)]
            |r| (8.0 / 7.0) * (1.0 + r * (1.0 / 7.0)).recip().powi(9),
        );
        let mut weighted = self.landmarks.clone();
        linalg::scale_rows(&mut weighted, weights);
        linalg::scale_rows(&mut points, &linalg::apply(decays.as_ref(), weights));
        let mapped = (linalg::product(decays.as_ref(), weighted.as_ref()) - points)
            * faer::Scale(self.sharpness.powi(2));
        linalg::product(mapped.as_ref(), self.metric.root.transpose())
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
            let [below, above] = [-1e-5, 1e-5].map(|step| {
                let moved = Matrix::from_fn(20, 3, |row, other| {
                    points[(row, other)] + step * f64::from(other == axis)
                });
                let mut features = Matrix::zeros(20, 3);
                bumps.write(&moved, &mut features, 0);
                linalg::apply(features.as_ref(), &weights)
            });
            assert!((0..20).all(|row| {
                (gradients[(row, axis)] - (above[row] - below[row]) / 2e-5).abs() < 1e-6
            }));
        }
    }
}
