//! Functions of one side's columns, each with mean 0 and variance 1.

use super::strata::Strata;
use crate::interrupt::checkpoint;
use crate::linalg::Matrix;
use crate::ratio::table::{Column, Nature};
use statrs::distribution::{ContinuousCDF, Normal};
use std::f64::consts::{PI, TAU};

/// A column's waves have up to so many half periods over its ranks.
const MOST_HALF_PERIODS: usize = 8;

/// With more columns than this, their products are left out.
const MOST_MULTIPLIED: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// A column's normal scores.
    Linear,
    /// The sum of the squares of all of them.
    Radial,
    /// A square, or a product of two.
    Quadratic,
    /// A wave over a column's ranks, or the flag of an atom.
    Detail,
}

pub(crate) struct Features {
    /// One column for each feature, in the order of their kinds.
    pub(crate) values: Matrix,
    pub(crate) kinds: Vec<Kind>,
    /// The column that each is a function of, if there is only one. A column's features are orthogonal.
    pub(crate) sources: Vec<Option<usize>>,
}

struct Feature {
    kind: Kind,
    source: Option<usize>,
    values: Vec<f64>,
}

impl Features {
    pub(crate) fn linear(&self) -> impl Iterator<Item = &[f64]> {
        let count = self.kinds.partition_point(|&kind| kind == Kind::Linear);
        (0..count).map(|feature| self.values.col_as_slice(feature))
    }

    pub(crate) fn new(
        columns: &[&Column],
        strata: &Strata,
        weights: &[f64],
        has_detail: bool,
    ) -> Self {
        let scores: Vec<Vec<f64>> = columns
            .iter()
            .map(|column| {
                column
                    .scores
                    .iter()
                    .map(|&score| f64::from(score))
                    .collect()
            })
            .collect();
        let len = weights.len();
        let mut features: Vec<Feature> = Vec::new();
        let mut add = |kind: Kind, source: Option<usize>, value: &dyn Fn(usize) -> f64| {
            checkpoint();
            let mut values: Vec<f64> = (0..len).map(value).collect();
            strata.centre(&mut values, weights);
            let related = features
                .iter()
                .rev()
                .take_while(|other| source.is_some() && other.source == source);
            if orthonormalise(&mut values, related.map(|other| &other.values[..])) {
                features.push(Feature {
                    kind,
                    source,
                    values,
                });
            }
        };
        for (index, (column, scores)) in columns.iter().zip(&scores).enumerate() {
            if let Nature::Angle { turn } = column.nature {
                for wave in [f64::cos, f64::sin] {
                    add(Kind::Linear, Some(index), &|row| {
                        wave(TAU * f64::from(column.values[row]) / turn)
                    });
                }
            }
            // The flags of categories are as simple as the scores of a number.
            let is_category = column.nature == Nature::Category;
            add(Kind::Linear, Some(index), &|row| scores[row]);
            add(
                if is_category {
                    Kind::Linear
                } else {
                    Kind::Quadratic
                },
                Some(index),
                &|row| scores[row].powi(2),
            );
            for atom in &column.atoms {
                add(
                    if is_category {
                        Kind::Linear
                    } else {
                        Kind::Detail
                    },
                    Some(index),
                    &|row| f64::from(column.scores[row] == atom.score),
                );
            }
            if has_detail {
                let cosine = |&score: &f64| (PI * Normal::standard().cdf(score)).cos();
                let cosines: Vec<f64> = scores.iter().map(cosine).collect();
                for half_periods in 3..=MOST_HALF_PERIODS.min(column.levels - 1) {
                    add(Kind::Detail, Some(index), &|row| {
                        chebyshev(half_periods, cosines[row])
                    });
                }
            }
        }
        if columns.iter().any(|column| column.levels > 2) {
            add(Kind::Radial, None, &|row| {
                scores.iter().map(|scores| scores[row].powi(2)).sum()
            });
        }
        if columns.len() <= MOST_MULTIPLIED {
            for (a, b) in (0..columns.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                add(Kind::Quadratic, None, &|row| {
                    scores[a][row] * scores[b][row]
                });
            }
        }
        features.sort_by_key(|feature| feature.kind);
        let mut values = Matrix::zeros(len, 0);
        values.reserve(len, features.len());
        for (index, feature) in features.iter_mut().enumerate() {
            checkpoint();
            let own = std::mem::take(&mut feature.values);
            values.resize_with(len, index + 1, |row, _| own[row]);
        }
        Self {
            values,
            kinds: features.iter().map(|feature| feature.kind).collect(),
            sources: features.iter().map(|feature| feature.source).collect(),
        }
    }
}

/// cos(nθ), from the `cosine` of θ.
fn chebyshev(n: usize, cosine: f64) -> f64 {
    let step = |[last, current]: [f64; 2], _| [current, 2.0 * cosine * current - last];
    (0..n).fold([cosine, 1.0], step)[1]
}

/// Takes the `others` out of the values, and gives those a mean square of 1. Returns whether anything was left.
fn orthonormalise<'a>(values: &mut [f64], others: impl Iterator<Item = &'a [f64]>) -> bool {
    let mean_product =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64;
    for other in others {
        let slope = mean_product(values, other);
        values
            .iter_mut()
            .zip(other)
            .for_each(|(value, other)| *value -= slope * other);
    }
    let size = mean_product(values, values).sqrt();
    values.iter_mut().for_each(|value| *value /= size);
    size > 1e-6
}
