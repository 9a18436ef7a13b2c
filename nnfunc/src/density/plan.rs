//! What all the functionals of one call share.

use super::ranks;
use crate::data::{Prepared, Sample};
use crate::density::geometry::Geometry;
use crate::functional::Recipe;
use crate::place::Side;
use crate::{Error, Result};

/// Rounding adds one to two times a sample's blur to its entropy, as the search does or does not resolve the steps.
/// This multiple is taken off.
const BLUR_TAKEN_OFF: f64 = 1.25;

pub(super) struct Plan<'a> {
    pub(super) recipes: &'a [Recipe<'a>],
    pub(super) samples: &'a [Sample],
    pub(super) geometry: &'a Geometry,
    /// By sample: the number of rows, and the number of independent points that they are worth.
    pub(super) rows: Vec<usize>,
    pub(super) sizes: Vec<f64>,
    pub(super) ladder: Vec<f64>,
    /// What is added to every log density.
    pub(super) shift: f64,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        recipes: &'a [Recipe<'a>],
        prepared: &'a Prepared,
        geometry: &'a Geometry,
    ) -> Result<Self> {
        let samples = &prepared.samples[..];
        let sizes: Vec<f64> = samples.iter().map(Sample::effective_len).collect();
        let (smallest, size) = sizes
            .iter()
            .copied()
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default();
        let lowest = || recipes.iter().map(ranks::lowest);
        let (least, greatest) = (
            lowest().fold(f64::INFINITY, f64::min),
            lowest().fold(ranks::USUAL_LOWEST, f64::max),
        );
        if greatest > ranks::USUAL_LOWEST && size < 3.0 * greatest {
            let needed = (3.0 * greatest) as usize;
            return Err(Error::TooFewRows {
                side: Side::of(smallest),
                rows: size as usize,
                needed,
            });
        }
        let mut ladder = ranks::ladder(size, greatest);
        ladder.retain(|&rank| rank >= least);
        let blur = samples.iter().map(|sample| sample.blur).sum::<f64>() / samples.len() as f64;
        let rows = samples.iter().map(|sample| sample.points.len()).collect();
        Ok(Self {
            recipes,
            samples,
            geometry,
            rows,
            sizes,
            ladder,
            shift: prepared.ln_jacobian + BLUR_TAKEN_OFF * blur,
        })
    }

    /// The rungs of the ladder from this rank up.
    pub(super) fn rungs_from(&self, rank: f64) -> std::ops::Range<usize> {
        self.ladder.partition_point(|&other| other < rank)..self.ladder.len()
    }

    /// What is taken off the log densities before φ sees them. A sum of powers of one degree is computed near density 1,
    /// and scaled afterwards.
    pub(super) fn anchor(&self, recipe: &Recipe<'_>) -> f64 {
        let scales = recipe.degree().is_some_and(|degree| degree != 0.0);
        if scales {
            self.geometry.typical_ln_density + self.shift
        } else {
            0.0
        }
    }
}
