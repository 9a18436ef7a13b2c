//! The paper's four estimators, on the data as given.
//!
//! For each term of a functional, [`estimate`] takes the `weights` of a `rule` on each sample's ranks, and adds up the
//! `double_sum` of φ over them at each of the `term`'s rows.

mod double_sum;
mod interpolation;
mod rule;
mod term;
pub mod theory;
mod weights;

pub(crate) use rule::Rule;
pub use weights::Weights;

use crate::data::{Kind, Prepared, safe_factor};
use crate::density::{Sweep, VarianceSums, components};
use crate::functional::Recipe;
use crate::inference::{Budget, Finding, Scale};
use crate::place::Side;
use crate::progress::Progress;
use crate::search::Tree;
use crate::{Error, Note, Result};
use rayon::prelude::*;
use term::{Searchable, WeightedTerm};

/// Weights whose norm is above this have a negative one, and not just a rounding error.
const NOTED_NORM: f64 = 1.0 + 1e-9;

/// A finding for each functional, and what a report needs of the input: all but its points.
pub(crate) fn estimate(
    input: Prepared,
    recipes: &[Recipe<'_>],
    rule: Rule,
    progress: Progress<'_>,
) -> Result<(Vec<Finding>, Prepared)> {
    require_euclidean(&input)?;
    // One factor for all the columns keeps the metric.
    let factor = safe_factor(input.magnitudes().into_iter().fold(0.0, f64::max));
    let dimension = input.columns.len();
    let mut input = input.scaled(&vec![factor; dimension]);
    let samples = Searchable {
        trees: input
            .samples
            .par_drain(..)
            .map(|sample| Tree::new(sample.points))
            .collect(),
        ln_jacobian: dimension as f64 * factor.ln(),
    };
    let findings = recipes
        .iter()
        .map(|recipe| find(recipe, &samples, rule, progress));
    Ok((findings.collect::<Result<_>>()?, input))
}

fn require_euclidean(input: &Prepared) -> Result<()> {
    for (column, kind) in input.columns.iter().zip(&input.kinds) {
        let what = match kind {
            Kind::Categorical => "labels",
            Kind::Periodic { .. } => "periodic values",
            _ => continue,
        };
        return Err(Error::Declaration {
            column: column.clone(),
            cause: format!(
                "the paper's methods measure distances along a line, which {what} do not lie on; use the default method"
            ),
        });
    }
    Ok(())
}

fn find(
    recipe: &Recipe<'_>,
    samples: &Searchable,
    rule: Rule,
    progress: Progress<'_>,
) -> Result<Finding> {
    let rows: Vec<usize> = samples.trees.iter().map(|tree| tree.points.len()).collect();
    let sizes: Vec<f64> = rows.iter().map(|&rows| rows as f64).collect();
    let terms: Vec<WeightedTerm<'_>> = recipe
        .terms
        .iter()
        .map(|term| WeightedTerm::new(term, samples, rule))
        .collect::<Result<_>>()?;
    // A sum of powers of one degree is computed near density 1 and scaled afterwards, so that it stays in range.
    let (anchor, ln_factor) = match (recipe.degree(), terms.first()) {
        (Some(degree), Some(first)) => {
            let anchor = first.typical_ln_density();
            (anchor, degree * anchor)
        }
        _ => (0.0, 0.0),
    };

    let sweep = Sweep::new(
        progress,
        recipe.terms.iter().map(|term| rows[term.sample]).sum(),
    );
    let mut value = 0.0;
    let mut sums = [VarianceSums::default(); 2];
    for (weighted, term) in terms.iter().zip(&recipe.terms) {
        for run in weighted.accumulate(recipe, anchor, &sweep)? {
            value += run.phi / sizes[term.sample];
            sums[term.sample] += run.variance;
        }
    }

    let components = components(recipe, &sums, &rows, &sizes);
    let mut noise_variance = 0.0;
    let mut notes = Vec::new();
    for sample in 0..rows.len() {
        let weights = terms.iter().map(|term| &term.weights[sample]);
        noise_variance +=
            components.noise[sample] * weights.clone().map(Weights::noise).fold(0.0, f64::max);
        let norm = weights.map(Weights::norm).fold(0.0, f64::max);
        if norm > NOTED_NORM {
            let side = Side::of(sample);
            notes.push(Note::WeightNorm { side, norm });
        }
    }
    let budget = Budget {
        sampling: components.first_order(&sizes).sqrt(),
        extrapolation: noise_variance.sqrt(),
        ..Budget::default()
    };
    let scale = Scale::linear(recipe, ln_factor);
    Ok(Finding {
        notes,
        ..Finding::new(scale, value, budget, components, sizes)
    })
}
