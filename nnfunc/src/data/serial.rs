//! Rows that depend on the rows before them.

use super::Sample;
use crate::Note;
use crate::place::{Column, Side};

const ROWS_EXAMINED: usize = 2048;

/// A note on the column with the strongest correlation between successive rows, unless the rows are merely sorted.
pub(super) fn note(sample: &Sample, side: Side, columns: &[Column]) -> Option<Note> {
    let points = &sample.points;
    let len = points.len().min(ROWS_EXAMINED);
    let correlation = |axis: usize| {
        // Signs about the median, so that outliers have no say.
        let values: Vec<f64> = points.column(axis).take(len).collect();
        let median = points.rough_median(axis, len);
        let above = values.iter().filter(|&&value| value > median).count() as f64 / len as f64;
        let changes = values
            .windows(2)
            .filter(|pair| (pair[0] > median) != (pair[1] > median))
            .count() as f64;
        let of_signs = 1.0 - changes / (2.0 * above * (1.0 - above) * (len - 1) as f64);
        (
            axis,
            if above * (1.0 - above) > 0.1 {
                of_signs
            } else {
                0.0
            },
        )
    };
    let (axis, of_signs) = (0..points.dimension())
        .map(correlation)
        .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
    let is_sorted = |axis: usize| {
        let column = points.column(axis);
        points.get(0, axis) != points.get(points.len() - 1, axis)
            && (column.clone().is_sorted() || column.is_sorted_by(|a, b| a >= b))
    };
    let is_serial =
        of_signs.abs() > 5.0 / (len as f64).sqrt() && !(0..points.dimension()).any(is_sorted);
    // Sheppard's formula turns a correlation of signs into that of normal variables.
    let correlation = (std::f64::consts::FRAC_PI_2 * of_signs.clamp(-1.0, 1.0)).sin();
    is_serial.then(|| Note::Serial {
        side: columns[axis].side.unwrap_or(side),
        column: columns[axis].clone(),
        correlation,
    })
}
