//! A trend along the rows, as parabolas that may jump from one to the next.

use crate::simd::inner_product;
use std::ops::Range;

/// A shorter piece gets only its mean, and none is cut shorter than the next constant.
const LEAST_CURVED_ROWS: usize = 24;
const LEAST_ROWS: usize = 8;

/// A cut costs the three coefficients of a parabola.
const PARAMETERS: f64 = 3.0;

/// Residuals whose squares add up to less than this share of the series' are rounding errors.
const ROUNDING: f64 = 1e-9;

/// Σ y, Σ y t and Σ y t² over the values y at t = 0, 1, 2, ….
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    sums: [f64; 3],
}

impl Moments {
    fn with(self, value: f64) -> Self {
        let [zeroth, first, second] = self.sums;
        let t = self.count;
        Self {
            count: t + 1.0,
            sums: [zeroth + value, first + value * t, second + value * t * t],
        }
    }

    /// With c the middle and v the variance of t, the polynomials 1, t − c and (t − c)² − v are orthogonal. This is the
    /// sum of the values times each, and the sum of its squares.
    fn projections(self) -> [[f64; 2]; 3] {
        let [zeroth, first, second] = self.sums;
        let n = self.count;
        if n < LEAST_CURVED_ROWS as f64 {
            return [[zeroth, n], [0.0, 1.0], [0.0, 1.0]];
        }
        let (centre, variance) = self.centre_and_variance();
        let of_parabola = second - 2.0 * centre * first + (centre * centre - variance) * zeroth;
        [
            [zeroth, n],
            [first - centre * zeroth, n * variance],
            [of_parabola, n * variance * (n * n - 4.0) / 15.0],
        ]
    }

    fn centre_and_variance(self) -> (f64, f64) {
        (0.5 * (self.count - 1.0), (self.count.powi(2) - 1.0) / 12.0)
    }

    /// The sum of the squares of the fitted values.
    fn explained(self) -> f64 {
        let parts = self.projections().map(|[sum, norm]| sum * sum / norm);
        parts.iter().sum()
    }
}

struct Piece {
    rows: Range<usize>,
    explained: f64,
    /// Where it is best cut, and how much more that explains.
    cut: usize,
    gain: f64,
}

impl Piece {
    fn new(series: &[f64], rows: Range<usize>) -> Self {
        let values = &series[rows.clone()];
        let before = explained_so_far(values.iter());
        let after = explained_so_far(values.iter().rev());
        let len = values.len();
        let explained = before[len];
        let gain_at = |cut: usize| (cut, before[cut] + after[len - cut] - explained);
        let (cut, gain) = (LEAST_ROWS..=len.saturating_sub(LEAST_ROWS))
            .map(gain_at)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default();
        Self {
            cut: rows.start + cut,
            rows,
            explained,
            gain,
        }
    }
}

/// For the first 0, 1, 2, … values, what their parabola explains.
fn explained_so_far<'a>(values: impl Iterator<Item = &'a f64>) -> Vec<f64> {
    let mut moments = Moments::default();
    let with_next = |&value: &f64| {
        moments = moments.with(value);
        moments.explained()
    };
    [0.0].into_iter().chain(values.map(with_next)).collect()
}

/// The series less its trend, or `None` if that leaves nothing. The trend has a piece between each two `edges`, and up to
/// so many more `cuts`, for as long as they pass Schwarz's criterion.
pub(super) fn residuals(mut series: Vec<f64>, edges: &[usize], cuts: usize) -> Option<Vec<f64>> {
    let squares = inner_product(&series, &series);
    let rows = series.len() as f64;
    let piece = |&[start, end]: &[usize; 2]| Piece::new(&series, start..end);
    let mut pieces: Vec<Piece> = edges.array_windows().map(piece).collect();
    let mut left = squares - pieces.iter().map(|piece| piece.explained).sum::<f64>();
    for _ in 0..cuts {
        let best = (0..pieces.len()).max_by(|&a, &b| pieces[a].gain.total_cmp(&pieces[b].gain))?;
        if pieces[best].gain <= (PARAMETERS * rows.ln() * left / rows).max(ROUNDING * squares) {
            break;
        }
        let old = pieces.swap_remove(best);
        left -= old.gain;
        pieces.push(piece(&[old.rows.start, old.cut]));
        pieces.push(piece(&[old.cut, old.rows.end]));
    }
    for piece in pieces {
        subtract_parabola(&mut series[piece.rows]);
    }
    (left > ROUNDING * squares).then_some(series)
}

fn subtract_parabola(values: &mut [f64]) {
    let moments = values
        .iter()
        .copied()
        .fold(Moments::default(), Moments::with);
    let [mean, slope, bend] = moments.projections().map(|[sum, norm]| sum / norm);
    let (centre, variance) = moments.centre_and_variance();
    for (t, value) in values.iter_mut().enumerate() {
        let offset = t as f64 - centre;
        *value -= mean + slope * offset + bend * (offset * offset - variance);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::normal_values;

    #[test]
    fn two_parabolas_with_a_jump_leave_only_the_noise() {
        let curve = |row: usize| match row as f64 / 100.0 {
            t if t < 3.7 => t * t,
            t => 30.0 - (t - 6.0).powi(2),
        };
        assert_eq!(
            residuals((0..1000).map(curve).collect(), &[0, 1000], 1),
            None
        );

        let noise = normal_values(1000, 1);
        let series = (0..1000).map(|row| curve(row) + noise[row]).collect();
        let left = residuals(series, &[0, 1000], 20).unwrap();
        let errors = left
            .iter()
            .zip(&noise)
            .map(|(left, noise)| (left - noise).powi(2));
        // Six coefficients take up a χ² of six degrees of freedom.
        assert!(errors.sum::<f64>() < 25.0);
    }
}
