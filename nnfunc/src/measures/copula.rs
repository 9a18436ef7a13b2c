//! What the correlations of the columns' normal scores tell, before any model is fitted.

use crate::linalg::{self, Matrix};
use crate::ratio::table::Column;
use crate::ratio::tuning::SELECTION_ROWS;

/// A column that others determine keeps this share of its variance, so that its logarithm is finite.
const LEAST_VARIANCE: f64 = 1e-9;

/// A normal law fitted to the normal scores.
pub(super) struct Copula {
    /// The columns, each the one that those before it predict best. A chain in this order takes near twins while it has
    /// few conditions, and leaves a column that depends on others in no linear way until they are all there.
    pub(super) order: Vec<usize>,
    pub(super) total_correlation: f64,
}

impl Copula {
    /// By Cholesky's elimination, with the least variance as each pivot.
    pub(super) fn of(columns: &[&Column]) -> Self {
        let mut left = correlations(columns);
        let mut rest = Vec::from_iter(0..columns.len());
        let strength = |column: usize| left.col(column).squared_norm_l2();
        // At first all variances are 1, and the column with the strongest correlations is taken.
        rest.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));

        let mut order = Vec::new();
        let mut total_correlation = 0.0;
        while let Some(&pivot) = rest
            .iter()
            .min_by(|&&a, &&b| left[(a, a)].total_cmp(&left[(b, b)]))
        {
            rest.retain(|&column| column != pivot);
            order.push(pivot);
            let variance = left[(pivot, pivot)].max(LEAST_VARIANCE);
            total_correlation -= 0.5 * variance.ln();
            for &a in &rest {
                let slope = left[(a, pivot)] / variance;
                for &b in &rest {
                    left[(b, a)] -= slope * left[(b, pivot)];
                }
            }
        }
        Self {
            order,
            total_correlation,
        }
    }
}

fn correlations(columns: &[&Column]) -> Matrix {
    let rows = columns
        .first()
        .map_or(0, |column| column.len().min(SELECTION_ROWS));
    let scores = Matrix::from_fn(rows, columns.len(), |row, index| {
        f64::from(columns[index].scores[row])
    });
    let products = linalg::covariance(scores);
    let size = |index: usize| products[(index, index)].sqrt().max(LEAST_VARIANCE);
    Matrix::from_fn(columns.len(), columns.len(), |a, b| match a == b {
        true => 1.0,
        false => products[(a, b)] / size(a) / size(b),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::mapped_normal_points;

    #[test]
    fn twins_come_first_and_an_unrelated_column_last() {
        let points = mapped_normal_points(4000, 1, |_, [a, b, c, d]| [a, b + c, c, c + 0.1 * d]);
        let columns =
            [0, 1, 2, 3].map(|axis| Column::derived(&Vec::from_iter(points.column(axis))));
        let copula = Copula::of(&columns.each_ref());
        assert_eq!(copula.order[2..], [1, 0]);
        // ½ ln 101 for the twins, and ½ ln 2 for the sum.
        assert!((copula.total_correlation - 0.5 * 202f64.ln()).abs() < 0.06);
    }
}
