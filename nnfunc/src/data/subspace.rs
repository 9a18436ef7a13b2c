//! Constant columns, and columns that others determine linearly.

use super::{Prepared, Values};
use crate::place::Side;
use crate::points::{Moments, Points, quantile, spread};
use crate::simd::block;
use crate::{Error, Note, Result};

/// A column is determined if what the others leave of its spread is a smaller share than this. It covers sums formed in
/// single precision, and is as fine as a covariance matrix resolves.
const TOLERANCE: f64 = 4e-7;

/// Refuses a sample that has no density.
pub(crate) fn require_full_rank(prepared: &Prepared) -> Result<()> {
    for (axis, column) in prepared.columns.iter().cloned().enumerate() {
        let is_constant = |points: &Points| {
            points
                .column(axis)
                .all(|value| value == points.get(0, axis))
        };
        if let Some(index) = prepared
            .samples
            .iter()
            .position(|sample| is_constant(&sample.points))
        {
            return Err(Error::Constant {
                side: Side::of(index),
                column,
            });
        }
    }
    refuse_relations(prepared, |_, _| true)
}

/// Leaves out the columns that others determine in both samples alike, which changes no ratio. Refuses a relation among
/// the measurements of one sample alone. Among codes and counts, one may hold by chance.
pub(crate) fn without_shared_relations(prepared: &mut Prepared) -> Result<()> {
    let mut axes: Vec<usize> = (0..prepared.columns.len()).collect();
    let shared = dependent_columns(
        &Vec::from_iter(prepared.samples.iter().map(|sample| &sample.points)),
        &axes,
    );
    prepared
        .notes
        .extend(shared.iter().map(|&axis| Note::LinearlyDependent {
            column: prepared.columns[axis].clone(),
        }));
    axes.retain(|axis| !shared.contains(axis));
    prepared.keep(&axes);
    refuse_relations(prepared, |points, axis| {
        Values::new(points.column(axis)).tied_share() < 0.5
    })
}

/// `matters` is given a sample and a column that others determine in it.
fn refuse_relations(prepared: &Prepared, matters: impl Fn(&Points, usize) -> bool) -> Result<()> {
    let axes: Vec<usize> = (0..prepared.columns.len()).collect();
    for (index, points) in prepared
        .samples
        .iter()
        .map(|sample| &sample.points)
        .enumerate()
    {
        if let Some(axis) = dependent_columns(&[points], &axes)
            .into_iter()
            .find(|&axis| matters(points, axis))
        {
            return Err(Error::LinearlyDependent {
                side: Side::of(index),
                column: prepared.columns[axis].clone(),
            });
        }
    }
    Ok(())
}

/// Those of `axes` that earlier ones determine, in all these samples alike. Constant columns are passed over.
pub(crate) fn dependent_columns(samples: &[&Points], axes: &[usize]) -> Vec<usize> {
    if axes.len() < 2 {
        return Vec::new();
    }
    // A relation in a few rows may be chance, so it has to hold in many more.
    let suspects = dependent_in(samples, axes, 4 * axes.len() + 32);
    if suspects.is_empty() {
        suspects
    } else {
        dependent_in(samples, axes, 1 << 16)
    }
}

fn dependent_in(samples: &[&Points], axes: &[usize], most: usize) -> Vec<usize> {
    let rows: Vec<_> = samples
        .iter()
        .flat_map(|&points| spread(points.len(), most).map(move |row| (points, row as usize)))
        .collect();
    let mut points = Points::from_fn(rows.len(), axes.len(), |row, axis| {
        rows[row].0.get(rows[row].1, axes[axis])
    });
    let mut roundings = Vec::new();
    for axis in 0..axes.len() {
        let sorted = points.sorted_column(axis);
        let spreads =
            [0.25, 0.05, 0.0].map(|tail| quantile(&sorted, 1.0 - tail) - quantile(&sorted, tail));
        let (median, spread) = (
            quantile(&sorted, 0.5),
            spreads
                .into_iter()
                .find(|&spread| spread > 0.0)
                .unwrap_or(1.0),
        );
        let is_single = sorted.iter().all(|&value| f64::from(value as f32) == value)
            && sorted.iter().any(|value| value.fract() != 0.0);
        roundings.push(
            median.abs() / spread
                * if is_single {
                    f64::from(f32::EPSILON)
                } else {
                    2.0 * f64::EPSILON
                },
        );
        points.update(axis, |_, value| {
            ((value - median) / spread).clamp(-1e100, 1e100)
        });
    }
    // An exact relation survives any weights, and a far row alone cannot fake one under these.
    let weigh = |index: usize| {
        let (columns, presence) = (points.block(index), points.presence(index));
        block!(|i| presence[i]
            / columns.iter().fold(100.0, |largest: f64, column| largest
                .max(column[i] * column[i])))
    };
    let mut residual = Moments::weighted(
        &points,
        &Vec::from_iter((0..points.block_count()).map(weigh)),
    )
    .covariance;
    let (variances, mut dependent) = (residual.diagonal(), Vec::new());
    for axis in (0..axes.len()).filter(|&axis| variances[axis] > 0.0) {
        let left = residual[(axis, axis)];
        if left < variances[axis] * (TOLERANCE + roundings[axis].min(1e-3)).powi(2) {
            dependent.push(axes[axis]);
        } else {
            let column = residual.column(axis).into_owned();
            residual.ger(-left.recip(), &column, &column, 1.0);
        }
    }
    dependent
}
