//! The size of a ball under N(0, I), in place of its volume.

use crate::simd::{BLOCK, Block, block};
use statrs::function::gamma::ln_gamma;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

const GRID: usize = 64;

/// ln of the volume of the unit ball.
pub(crate) fn ln_unit_volume(dimension: usize) -> f64 {
    let half = dimension as f64 / 2.0;
    half * std::f64::consts::PI.ln() - ln_gamma(1.0 + half)
}

/// ln of the mean, over a ball, of the N(0, I) density relative to its value at the ball's centre.
pub(crate) struct BallCorrection {
    dimension: f64,
    /// Grid steps for each unit of the centre's norm and of the radius.
    resolution: f64,
    /// The correction over the squared radius, which is smooth down to radius zero.
    table: [[f64; GRID]; GRID],
}

impl BallCorrection {
    pub(crate) fn shared(dimension: usize) -> Arc<Self> {
        static TABLES: Mutex<BTreeMap<usize, Arc<BallCorrection>>> = Mutex::new(BTreeMap::new());
        let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(
            tables
                .entry(dimension)
                .or_insert_with(|| Arc::new(Self::new(dimension as f64))),
        )
    }

    fn new(dimension: f64) -> Self {
        let resolution = (GRID - 1) as f64 / ((2.0 * dimension).sqrt() + 6.0);
        let square = |step: usize| (step as f64 / resolution).powi(2).max(1e-8);
        let row = |norm| {
            std::array::from_fn(|radius| {
                exact(dimension, square(norm), square(radius)) / square(radius)
            })
        };
        Self {
            dimension,
            resolution,
            table: std::array::from_fn(row),
        }
    }

    /// The correction for balls with these squared norms of their centres and squared radii.
    #[inline(always)]
    pub(crate) fn at(&self, centres: &Block, radii: &Block) -> Block {
        let (dimension, mut are_small) = (self.dimension, true);
        for i in 0..BLOCK {
            are_small &= radii[i] * (centres[i] + 1.0) < 0.03 * (dimension + 2.0);
        }
        if are_small {
            return block!(|i| radii[i] * (centres[i] - dimension) * (0.5 / (dimension + 2.0)));
        }
        let end = (GRID - 1) as f64 - 1e-9;
        let rows = block!(|i| (centres[i].sqrt() * self.resolution).min(end));
        let columns = block!(|i| (radii[i].sqrt() * self.resolution).min(end));
        // Far out in the tail the normal law is a guess, and is trusted only so far.
        let cap = 6.0 + dimension / 4.0;
        block!(|i| {
            let (row, column) = (rows[i].floor(), columns[i].floor());
            let (down, across) = (rows[i] - row, columns[i] - column);
            let (row, column) = (
                (row as u32 as usize).min(GRID - 2),
                (column as u32 as usize).min(GRID - 2),
            );
            let along = |row: &[f64; GRID]| row[column] + across * (row[column + 1] - row[column]);
            let (above, below) = (along(&self.table[row]), along(&self.table[row + 1]));
            ((above + down * (below - above)) * (columns[i] / self.resolution).powi(2)).min(cap)
        })
    }
}

/// From the Poisson series of the noncentral χ² law: with x = radius²/2, μ = centre²/2 and a = d/2, the mean is
/// e⁻ˣ Σₙ xⁿ / ((a + 1) ⋯ (a + n)) · Σ_{j ≤ n} μʲ / j!.
fn exact(dimension: f64, centre_squared: f64, radius_squared: f64) -> f64 {
    let (x, mu) = (radius_squared / 2.0, centre_squared / 2.0);
    let (mut newest, mut term, mut sum, mut ln_scale) = (1.0, 1.0, 1.0, -x);
    for n in (1..).map(f64::from) {
        let ratio = x / (dimension / 2.0 + n);
        newest *= ratio * mu / n;
        term = term * ratio + newest;
        sum += term;
        if term < 1e-13 * sum {
            break;
        }
        if sum > 1e200 {
            (newest, term, ln_scale, sum) = (newest / sum, term / sum, ln_scale + sum.ln(), 1.0);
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
}
