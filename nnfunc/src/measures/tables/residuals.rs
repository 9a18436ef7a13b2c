//! A quick test of whether a column tells anything of a target beyond what some given columns do.
//!
//! It asks whether functions of the column are correlated with what a model leaves of the target (Shah and Peters, 2020).
//! Both are centred among rows that are alike in the given columns, so it holds if either the model or that is good.

use crate::Result;
use crate::inference::{chi_squared_tail, simes, totals_by};
use crate::linalg::{self, Matrix};
use crate::measures::chain::Side;
use crate::measures::testing::features::{Features, Kind};
use crate::measures::testing::strata::Strata;
use crate::ratio::grid::Rows;
use crate::ratio::model::Inputs;
use crate::ratio::table::{Column, counts};
use crate::ratio::{Context, chances};

/// So many of a target's largest classes get a model each.
const MOST_CLASSES: usize = 6;

/// The effect of a column may change with so many of the given ones.
const MOST_MODIFIERS: usize = 16;

/// A category with fewer rows is not asked about alone.
const LEAST_CATEGORY_ROWS: u32 = 5;

/// The weights of the tests: of a slope, of any shape in the mean, of any shape in the spread too, of a slope that changes
/// with a given column, and of the means of many categories.
const WEIGHTS: [f64; 5] = [0.4, 0.25, 0.15, 0.2, 0.3];

/// What the given columns leave of a target.
pub(super) struct Residuals {
    /// Of its mean, or of each class's chance. Then those of its shape.
    of_mean: Vec<Vec<f64>>,
    of_shape: Vec<Vec<f64>>,
    predictions: Vec<Vec<f64>>,
}

#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub(super) p_value: f64,
    /// The greatest χ² less its mean, which still orders columns whose p-values underflow.
    pub(super) strength: f64,
}

impl Residuals {
    /// The `side` is that of the `column` and the `given` ones.
    pub(super) fn new(
        column: &Column,
        side: &Side<'_>,
        given: &[&Column],
        context: Context<'_>,
    ) -> Result<Self> {
        if !column.nature.has_classes() {
            let mut residuals = Self::of_features(side.residuals()[0], context);
            residuals.predictions = side.predictions().map(<[f64]>::to_vec).collect();
            return Ok(residuals);
        }
        let mut residuals = Self {
            of_mean: Vec::new(),
            of_shape: Vec::new(),
            predictions: Vec::new(),
        };
        let all = flags(column);
        for (index, labels) in all.iter().enumerate() {
            let chances = chances(
                labels.clone(),
                &Inputs::of(given),
                context.part(index, all.len()),
            )?;
            let left = labels
                .iter()
                .zip(&chances)
                .map(|(label, chance)| label - chance);
            residuals.of_mean.push(left.collect());
            // On the scale of a number's location, where the label's standard deviation is at most ½.
            residuals
                .predictions
                .push(chances.iter().map(|chance| 2.0 * chance).collect());
        }
        Ok(residuals)
    }

    /// Of a column about which nothing is given.
    pub(super) fn of_features(column: &Column, context: Context<'_>) -> Self {
        let strata = Strata::one(column.len());
        let [of_mean, of_shape] = shapes(column, &strata, context.weights, false);
        Self {
            of_mean,
            of_shape,
            predictions: Vec::new(),
        }
    }

    pub(super) fn of_mean(&self) -> &[Vec<f64>] {
        &self.of_mean
    }

    /// For a column whose own residual is known.
    pub(super) fn test_side(
        &self,
        side: &Side<'_>,
        given: &[&Column],
        context: Context<'_>,
    ) -> Evidence {
        self.centred(given, side.predictions(), context.weights)
            .test(side.residuals()[0], context)
    }

    /// Within strata of the `given` columns, the target's predictions, and `more` of those.
    pub(super) fn centred<'a>(
        &'a self,
        given: &[&Column],
        more: impl Iterator<Item = &'a [f64]>,
        weights: &[f64],
    ) -> Centred {
        let predictions = self.predictions.iter().map(Vec::as_slice).chain(more);
        let strata = Strata::equal(given).unwrap_or_else(|| Strata::alike(given, predictions));
        let all = Vec::from_iter(self.of_mean.iter().chain(&self.of_shape));
        let mut matrix = Matrix::from_fn(weights.len(), all.len(), |row, index| all[index][row]);
        (0..all.len()).for_each(|index| strata.centre(matrix.col_as_slice_mut(index), weights));
        linalg::orthonormalise(&mut matrix);
        let mut of_mean =
            Vec::from_iter((0..all.len()).map(|index| matrix.col_as_slice(index).to_vec()));
        let of_shape = of_mean.split_off(self.of_mean.len());
        let modified = |column: &&Column| {
            let rows = column.scores.iter().zip(&of_mean[0]);
            rows.map(|(&score, residual)| f64::from(score) * residual)
                .collect()
        };
        Centred {
            modified: given.iter().take(MOST_MODIFIERS).map(modified).collect(),
            // Centring both factors takes one row's worth from each stratum's squares, and none from the variance.
            kept_share: 1.0 - strata.count() as f64 / weights.len() as f64,
            strata,
            of_mean,
            of_shape,
        }
    }
}

/// Residuals that are ready to be held against many columns.
pub(super) struct Centred {
    strata: Strata,
    kept_share: f64,
    of_mean: Vec<Vec<f64>>,
    of_shape: Vec<Vec<f64>>,
    /// The first residual times each given column.
    modified: Vec<Vec<f64>>,
}

/// A χ² statistic.
#[derive(Clone, Copy, Default)]
struct Sum {
    statistic: f64,
    freedom: f64,
}

impl Sum {
    fn plus(self, other: Self) -> Self {
        Self {
            statistic: self.statistic + other.statistic,
            freedom: self.freedom + other.freedom,
        }
    }
}

impl Centred {
    pub(super) fn test(&self, column: &Column, context: Context<'_>) -> Evidence {
        let [linear, curved] = shapes(column, &self.strata, context.weights, true);
        let products = linear.iter().take(1).map(|feature| {
            let rows = feature.iter().zip(&self.of_mean[0]);
            rows.map(|(a, b)| a * b).collect()
        });
        let rows = Rows::new(products, context);
        let sum = |features: &[Vec<f64>], residuals: &[Vec<f64>]| {
            let pairs = features
                .iter()
                .flat_map(|feature| residuals.iter().map(move |residual| (feature, residual)));
            Sum {
                statistic: self.kept_share
                    * pairs.map(|(a, b)| rows.chi_squared(a, b)).sum::<f64>(),
                freedom: (features.len() * residuals.len()) as f64,
            }
        };
        let slope = sum(&linear, &self.of_mean);
        let mean = slope.plus(sum(&curved, &self.of_mean));
        let shape = mean
            .plus(sum(&linear, &self.of_shape))
            .plus(sum(&curved, &self.of_shape));
        let mut tests = vec![(slope, WEIGHTS[0]), (mean, WEIGHTS[1]), (shape, WEIGHTS[2])];
        let each = WEIGHTS[3] / self.modified.len() as f64;
        tests.extend(
            self.modified
                .chunks(1)
                .map(|modified| (sum(&linear, modified), each)),
        );
        if column.has_many_categories() && context.design.is_independent() {
            tests.push((self.by_category(column, context.weights), WEIGHTS[4]));
        }
        let weighted =
            |&(sum, weight): &(Sum, f64)| [chi_squared_tail(sum.statistic, sum.freedom), weight];
        let excesses = tests.iter().map(|(sum, _)| sum.statistic - sum.freedom);
        Evidence {
            p_value: simes(tests.iter().map(weighted)),
            strength: excesses.fold(f64::NEG_INFINITY, f64::max),
        }
    }

    /// For more categories than have a flag.
    fn by_category(&self, column: &Column, weights: &[f64]) -> Sum {
        let terms = || {
            self.of_mean[0]
                .iter()
                .zip(weights)
                .map(|(residual, weight)| residual * weight)
        };
        let sums = totals_by(&column.categories, terms());
        let squares = totals_by(&column.categories, terms().map(|term| term * term));
        let sizes = counts(&column.categories);
        let filled = (0..sizes.len())
            .filter(|&category| sizes[category] >= LEAST_CATEGORY_ROWS && squares[category] > 0.0);
        let of_category = |category: usize| Sum {
            statistic: sums[category].powi(2) / squares[category],
            freedom: 1.0,
        };
        filled.map(of_category).fold(Sum::default(), Sum::plus)
    }
}

/// The linear features of a column, and its others. They are orthonormal, and centred within the `strata`.
fn shapes(
    column: &Column,
    strata: &Strata,
    weights: &[f64],
    has_detail: bool,
) -> [Vec<Vec<f64>>; 2] {
    let features = Features::new(&[column], strata, weights, has_detail);
    let mut shapes = [Vec::new(), Vec::new()];
    // The radius of one column repeats its square.
    for (index, &kind) in features
        .kinds
        .iter()
        .enumerate()
        .filter(|(_, kind)| **kind != Kind::Radial)
    {
        shapes[usize::from(kind != Kind::Linear)]
            .push(features.values.col_as_slice(index).to_vec());
    }
    shapes
}

/// A flag for each of a column's largest classes. The smallest needs none.
fn flags(column: &Column) -> Vec<Vec<f64>> {
    let classes = column.level_numbers();
    let sizes = counts(&classes);
    let mut largest = Vec::from_iter(0..sizes.len() as u32);
    largest.sort_by_key(|&class| std::cmp::Reverse(sizes[class as usize]));
    largest.truncate(MOST_CLASSES.min(sizes.len() - 1));
    let flag = |own: u32| {
        classes
            .iter()
            .map(|&class| f64::from(class == own))
            .collect()
    };
    largest.into_iter().map(flag).collect()
}
