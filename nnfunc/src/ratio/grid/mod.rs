//! The information between two single columns, from counts on ever finer grids. It takes a hundredth of the time of a
//! model, which matters to the jobs that ask about every column or pair of a table.
//!
//! Each column is a `tree` of halvings. Halving one axis of a `partition` gains a conditional information, less what
//! chance would have gained. The gains of its `rounds` are added up, and extrapolated to cells of no size.

mod partition;
mod rounds;
mod rows;
mod tree;

pub(crate) use rows::Rows;
pub(crate) use tree::Tree;

use super::Context;
use super::gain::Gain;
use super::tuning::{ABOVE_PER_FORECASTS, DECAY, ERROR_OF_FORECASTS, MOST_TAILS_PER_ERROR};
use crate::inference::{Budget, chi_squared_tail, simes};
use partition::Partition;
use rounds::Rounds;

/// A round needs so many rows for each cell that it starts from.
const LEAST_ROWS_PER_CELL: f64 = 4.0;

/// From so many cells on, a round that shows nothing is the last.
const ENOUGH_CELLS: usize = 1000;

/// The weight of the test of a correlation, and those of the tests of each grid. Finer grids have the last.
const LINEAR_WEIGHT: f64 = 0.5;
const GRID_WEIGHTS: [f64; 5] = [0.15, 0.2, 0.08, 0.04, 0.01];

/// What the grids show of two columns.
pub(crate) struct Counted {
    pub(crate) gain: Gain,
    /// Of the null that they are independent.
    pub(crate) p_value: f64,
    /// Whether what lies below the finest cells is small enough to be forecast.
    pub(crate) is_resolved: bool,
}

/// The `trees` must have been made with the context's weights.
pub(crate) fn information(mut trees: [&Tree; 2], context: Context<'_>) -> Counted {
    trees.sort_by_key(|tree| tree.levels());
    let [x, y] = trees.map(Tree::scores);
    let products = |power: i32| {
        let rows = x.iter().zip(y);
        Vec::from_iter(rows.map(|(&x, &y)| f64::from(x * y).powi(power)))
    };
    let rows = Rows::new((1..=2).map(products), context);

    let mut partition = Partition::new(trees, &rows);
    let mut rounds = Rounds::default();
    while let Some(round) = partition.refine() {
        let taken = rounds.add(&round);
        partition.keep_round(taken);
        let is_enough = partition.cells() >= ENOUGH_CELLS && rounds.have_faded();
        if is_enough || partition.rows_per_cell() < LEAST_ROWS_PER_CELL {
            break;
        }
    }
    let total = rounds.extrapolated(partition.divisible_share());

    let of_grid =
        |(index, p_value): (usize, f64)| [p_value, GRID_WEIGHTS[index.min(GRID_WEIGHTS.len() - 1)]];
    let mut tests = Vec::from_iter(rounds.p_values().enumerate().map(of_grid));
    // The first grid says all that there is to say of two columns of two values.
    if trees.iter().all(|tree| tree.is_ordered()) && trees[1].levels() > 2 {
        let [x, y] = [x, y].map(|scores| Vec::from_iter(scores.iter().copied().map(f64::from)));
        let statistic = rows.chi_squared(&x, &y);
        tests.push([chi_squared_tail(statistic, 1.0), LINEAR_WEIGHT]);
    }

    // The forecasts move with the counts that they come from.
    let counted = total.value - total.forecast;
    let amplification = if counted > 0.0 {
        (total.value / counted).min(1.0 + DECAY)
    } else {
        1.0
    };
    let pointwise = partition.pointwise(amplification);
    let mut budget = Budget {
        extrapolation: ERROR_OF_FORECASTS * total.forecast,
        model: total.noise,
        ..Budget::default()
    };
    budget.above.bias = ABOVE_PER_FORECASTS * total.forecast;
    budget.above.faint = total.faint;
    let most_tail = MOST_TAILS_PER_ERROR[usize::from(rounds.are_falling())];
    Counted {
        is_resolved: total.tail <= most_tail * context.variance(&pointwise).sqrt(),
        p_value: simes(tests),
        gain: Gain {
            // What is taken off for dependent rows is itself an estimate, and may be many times all that they show.
            value: match rows.are_independent() {
                true => total.value,
                false => total.value.max(0.0),
            },
            rows: pointwise,
            budget,
            effective_rows: f64::INFINITY,
        },
    }
}
