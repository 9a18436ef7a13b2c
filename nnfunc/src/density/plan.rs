//! What all the functionals and strata of one call share.

use super::labels::LabelCounts;
use super::ranks;
use super::sample::Sizes;
use super::strata::Stratum;
use super::tuning::{ROUNDING_TAKEN_OFF, ROWS_PER_LOWEST_RANK, USUAL_LOWEST_RANK};
use crate::functional::Recipe;
use crate::place::Side;
use crate::{Error, Result};
use std::ops::Range;

pub(super) struct Plan<'a> {
    pub(super) recipes: &'a [Recipe<'a>],
    pub(super) sizes: Sizes,
    pub(super) labels: LabelCounts,
    pub(super) dimension: usize,
    /// Ascending, among the distinct points of the smaller sample.
    pub(super) ranks: Vec<f64>,
    /// Of the scaling that brought extreme columns into range.
    ln_jacobian: f64,
    /// Roughly the mean log density.
    typical_ln_density: f64,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        recipes: &'a [Recipe<'a>],
        sizes: Sizes,
        labels: LabelCounts,
        strata: &[Stratum],
        ln_jacobian: f64,
    ) -> Result<Self> {
        let mut plan = Self {
            recipes,
            sizes,
            labels,
            dimension: strata[0].geometry.samples[0].points.dimension(),
            ranks: ranks_for(recipes, median_stratum(strata))?,
            ln_jacobian,
            typical_ln_density: 0.0,
        };
        for stratum in strata {
            let typical = stratum.geometry.typical_ln_density + plan.shift(stratum);
            plan.typical_ln_density += plan.share_of(stratum) * typical;
        }
        Ok(plan)
    }

    /// The share of all the rows that a stratum gives the densities of.
    pub(super) fn share_of(&self, stratum: &Stratum) -> f64 {
        stratum.queries() as f64 / self.sizes.rows.iter().sum::<usize>() as f64
    }

    /// What takes a stratum's log densities to those of the unrounded law, in the caller's units.
    pub(super) fn shift(&self, stratum: &Stratum) -> f64 {
        self.ln_jacobian + ROUNDING_TAKEN_OFF * stratum.rounding_entropy()
    }

    /// The positions of the ranks from this one up.
    pub(super) fn positions_from(&self, rank: f64) -> Range<usize> {
        self.ranks.partition_point(|&other| other < rank)..self.ranks.len()
    }

    /// What is taken off the log densities before φ sees them. A sum of powers of one degree is computed near density 1,
    /// and scaled afterwards, so that it stays in range.
    pub(super) fn anchor(&self, recipe: &Recipe<'_>) -> f64 {
        match recipe.degree() {
            Some(degree) if degree != 0.0 => self.typical_ln_density,
            _ => 0.0,
        }
    }
}

/// The stratum of the median row, when the rows are ordered by the sizes of their strata.
fn median_stratum(strata: &[Stratum]) -> &Stratum {
    let mut by_size: Vec<&Stratum> = strata.iter().collect();
    by_size.sort_by(|a, b| a.smallest().0.total_cmp(&b.smallest().0));
    let half = strata
        .iter()
        .map(Stratum::queries)
        .sum::<usize>()
        .div_ceil(2);
    let mut passed = 0;
    let reaches_half = |stratum: &&Stratum| {
        passed += stratum.queries();
        passed >= half
    };
    by_size.into_iter().find(reaches_half).unwrap_or(&strata[0])
}

fn ranks_for(recipes: &[Recipe<'_>], stratum: &Stratum) -> Result<Vec<f64>> {
    let (size, side) = stratum.smallest();
    let lowest = recipes.iter().map(ranks::lowest);
    let of_any = lowest.clone().fold(f64::INFINITY, f64::min);
    let of_all = lowest.fold(USUAL_LOWEST_RANK, f64::max);
    let needed = ROWS_PER_LOWEST_RANK * of_all;
    if of_all > USUAL_LOWEST_RANK && size < needed {
        return Err(Error::TooFewRows {
            side: Side::of(side),
            rows: size as usize,
            needed: needed as usize,
        });
    }
    let mut ranks = ranks::geometric(size, of_all);
    ranks.retain(|&rank| rank >= of_any);
    Ok(ranks)
}
