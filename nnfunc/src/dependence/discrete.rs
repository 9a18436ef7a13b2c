//! Information among columns that are all discrete, where counting beats any search.

use super::Sum;
use super::classes::number;
use crate::points::Points;

/// A column with more values than this is taken to be a measurement.
const MOST_LEVELS: usize = 64;

/// Counts are trusted if each combination that occurs has this many rows on average.
const LEAST_MEAN_COUNT: usize = 5;

/// A number for each row's value in each column.
pub(super) struct Codes(Vec<Vec<u32>>);

impl Codes {
    /// `None` unless the columns are discrete and the table is well filled. `labels` become one more column.
    pub(super) fn of(points: &Points, labels: Option<&[u32]>) -> Option<Self> {
        let column = |axis| number(points.column(axis).map(|value| (value + 0.0).to_bits()), MOST_LEVELS);
        let mut columns: Vec<_> = (0..points.dimension()).map(column).collect::<Option<_>>()?;
        columns.extend(labels.map(<[u32]>::to_vec));
        let codes = Self(columns);
        let cells = codes.counts(&Vec::from_iter(0..codes.0.len())).1.len();
        (cells * LEAST_MEAN_COUNT <= points.len()).then_some(codes)
    }

    /// Each row's combination of values in these columns, and the number of rows that have each.
    fn counts(&self, columns: &[usize]) -> (Vec<u32>, Vec<u32>) {
        let refine = |cells: Vec<u32>, &column: &usize| {
            number(cells.iter().zip(&self.0[column]), usize::MAX).unwrap_or_default()
        };
        let cells = columns.iter().fold(vec![0; self.0[0].len()], refine);
        let mut counts = vec![0; cells.iter().max().map_or(0, |&last| last as usize + 1)];
        cells.iter().for_each(|&cell| counts[cell as usize] += 1);
        (cells, counts)
    }

    /// Σ weight · H(columns), with Miller and Madow's correction of each entropy.
    pub(super) fn entropies(&self, terms: &[(Vec<usize>, f64)]) -> Sum {
        let len = self.0[0].len() as f64;
        let (mut sum, mut freedom, mut lone) = (Sum::zero(self.0[0].len()), 0.0, 0);
        for (columns, weight) in terms {
            let (cells, counts) = self.counts(columns);
            sum.rows
                .iter_mut()
                .zip(cells)
                .for_each(|(row, cell)| *row += weight * (len / f64::from(counts[cell as usize])).ln());
            freedom -= weight * (counts.len() - 1) as f64;
            lone = lone.max(counts.iter().filter(|&&count| count == 1).count());
        }
        sum.value = (sum.rows.iter().sum::<f64>() - freedom / 2.0) / len;
        // The χ² noise under independence, and the cells that are too rare to have been seen.
        sum.bias_variance = (freedom.abs().max(1.0) / 2.0 + (lone as f64 / 2.0).powi(2)) / (len * len);
        sum
    }
}
