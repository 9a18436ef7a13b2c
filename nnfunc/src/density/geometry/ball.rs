//! The size of a ball under N(0, I), in place of its volume.

use crate::density::tuning::most_ball_correction;
use crate::simd::{BLOCK, Block, block};
use statrs::function::gamma::ln_gamma;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The table has this many norms of the centre, and as many radii.
const GRID: usize = 64;

/// Two normal points lie about √(2d) apart. The table reaches this much farther.
const TABLE_MARGIN: f64 = 6.0;

/// The square that stands for zero in the table, which holds a ratio that is 0/0 there.
const LEAST_SQUARE: f64 = 1e-8;

/// The first term of the correction's series is enough while r² (c² + 1) / (d + 2) is below this.
const SMALL_BALL: f64 = 0.03;

/// ln of the volume of the unit ball.
pub(crate) fn ln_unit_volume(dimension: usize) -> f64 {
    let half = dimension as f64 / 2.0;
    half * std::f64::consts::PI.ln() - ln_gamma(1.0 + half)
}

/// ln of the mean, over a ball, of the N(0, I) density relative to its value at the ball's centre.
pub(crate) struct BallCorrection {
    dimension: f64,
    /// Steps of the table for each unit of the centre's norm and of the radius.
    resolution: f64,
    /// By norm and then by radius: the correction over the squared radius, which is smooth down to radius zero.
    table: [[f64; GRID]; GRID],
}

impl BallCorrection {
    /// The table is made once for each dimension.
    pub(crate) fn shared(dimension: usize) -> Arc<Self> {
        static TABLES: Mutex<BTreeMap<usize, Arc<BallCorrection>>> = Mutex::new(BTreeMap::new());
        let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        let table = tables
            .entry(dimension)
            .or_insert_with(|| Arc::new(Self::new(dimension as f64)));
        Arc::clone(table)
    }

    fn new(dimension: f64) -> Self {
        let resolution = (GRID - 1) as f64 / ((2.0 * dimension).sqrt() + TABLE_MARGIN);
        let square = |step: usize| (step as f64 / resolution).powi(2).max(LEAST_SQUARE);
        let mut table = [[0.0; GRID]; GRID];
        for (norm, row) in table.iter_mut().enumerate() {
            for (radius, entry) in row.iter_mut().enumerate() {
                *entry = exact(dimension, square(norm), square(radius)) / square(radius);
            }
        }
        Self {
            dimension,
            resolution,
            table,
        }
    }

    /// The correction for balls whose centres have the squared norms c², and whose squared radii are r².
    #[inline(always)]
    pub(crate) fn at(&self, centres: &Block, radii: &Block) -> Block {
        let dimension = self.dimension;
        let mut are_small = true;
        for i in 0..BLOCK {
            are_small &= radii[i] * (centres[i] + 1.0) < SMALL_BALL * (dimension + 2.0);
        }
        if are_small {
            // r² (c² − d) / 2(d + 2).
            return block!(|i| radii[i] * (centres[i] - dimension) * (0.5 / (dimension + 2.0)));
        }
        let rows = block!(|i| self.position(centres[i]));
        let columns = block!(|i| self.position(radii[i]));
        let most = most_ball_correction(dimension);
        block!(|i| {
            let squared_radius = (columns[i] / self.resolution).powi(2);
            (self.interpolate(rows[i], columns[i]) * squared_radius).min(most)
        })
    }

    /// Where a squared length lies in the table, just short of the last entry at most.
    #[inline(always)]
    fn position(&self, square: f64) -> f64 {
        const END: f64 = ((GRID - 1) as f64).next_down();
        (square.sqrt() * self.resolution).min(END)
    }

    #[inline(always)]
    fn interpolate(&self, row: f64, column: f64) -> f64 {
        let down = row - row.floor();
        let across = column - column.floor();
        // The bounds are met already, and spare the compiler its checks.
        let row = (row.floor() as u32 as usize).min(GRID - 2);
        let column = (column.floor() as u32 as usize).min(GRID - 2);
        let along = |row: &[f64; GRID]| row[column] + across * (row[column + 1] - row[column]);
        let above = along(&self.table[row]);
        let below = along(&self.table[row + 1]);
        above + down * (below - above)
    }
}

/// From the Poisson series of the noncentral χ² law: with x = radius²/2, μ = centre²/2 and a = d/2, the mean is
/// e⁻ˣ Σₙ xⁿ / ((a + 1) ⋯ (a + n)) · Σ_{j ≤ n} μʲ / j!.
fn exact(dimension: f64, centre_squared: f64, radius_squared: f64) -> f64 {
    const TOLERANCE: f64 = 1e-13;
    const NEAR_OVERFLOW: f64 = 1e200;
    let x = radius_squared / 2.0;
    let mu = centre_squared / 2.0;
    let mut ln_scale = -x;
    let mut sum = 1.0;
    let mut term = 1.0;
    // The part of the term that has j = n.
    let mut newest = 1.0;
    for n in (1..).map(f64::from) {
        let ratio = x / (dimension / 2.0 + n);
        newest *= ratio * mu / n;
        term = term * ratio + newest;
        sum += term;
        if term < TOLERANCE * sum {
            break;
        }
        if sum > NEAR_OVERFLOW {
            newest /= sum;
            term /= sum;
            ln_scale += sum.ln();
            sum = 1.0;
        }
    }
    ln_scale + sum.ln()
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::distribution::{Continuous, ContinuousCDF, Normal};
    use statrs::function::gamma::gamma_lr;

    fn looked_up(dimension: usize, centre: f64, radius: f64) -> f64 {
        BallCorrection::shared(dimension).at(&[centre * centre; BLOCK], &[radius * radius; BLOCK])
            [0]
    }

    #[test]
    fn matches_the_normal_distribution_function_on_a_line() {
        let normal = Normal::standard();
        for (centre, radius) in [(0.0, 0.01), (2.0, 0.05), (0.3, 0.5), (2.5, 1.0), (1.0, 4.0)] {
            let mass = normal.cdf(centre + radius) - normal.cdf(centre - radius);
            let expected = (mass / (2.0 * radius * normal.pdf(centre))).ln();
            assert!(
                (looked_up(1, centre, radius) / expected - 1.0).abs() < 5e-3,
                "{centre}, {radius}"
            );
        }
    }

    #[test]
    fn matches_the_chi_squared_law_at_the_origin() {
        for (dimension, radius) in [(3, 1.0f64), (12, 3.0), (400, 21.0)] {
            let d = dimension as f64;
            let flat =
                ln_unit_volume(dimension) + d * radius.ln() - d / 2.0 * std::f64::consts::TAU.ln();
            let expected = gamma_lr(d / 2.0, radius * radius / 2.0).ln() - flat;
            assert!(
                (looked_up(dimension, 0.0, radius) / expected - 1.0).abs() < 2e-3,
                "{dimension}"
            );
        }
    }

    #[test]
    fn matches_a_sum_over_a_disc_away_from_the_origin() {
        let centre: f64 = 1.7;
        let radius: f64 = 1.2;
        let steps = (0..400).map(|step| radius * ((f64::from(step) + 0.5) / 200.0 - 1.0));
        let mut ratios = Vec::new();
        for x in steps.clone() {
            for y in steps.clone().filter(|y| x.hypot(*y) < radius) {
                ratios.push((-centre * x - 0.5 * (x * x + y * y)).exp());
            }
        }
        let expected = (ratios.iter().sum::<f64>() / ratios.len() as f64).ln();
        assert!((looked_up(2, centre, radius) - expected).abs() < 2e-3);
    }
}
