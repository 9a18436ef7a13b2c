//! A sample against a density that is known.

use super::densities;
use super::recipes::{linearised, recipe_of};
use crate::data::{Prepared, Purpose, Source, load, prepare};
use crate::functional::{Range, Recipe};
use crate::inference::Finding;
use crate::report::Subject;
use crate::settings::Settings;
use crate::{Error, Estimate, Estimator, Kind, Result, Samples, TwoSample};

impl Estimator {
    /// Estimates a functional of the density of `x` and of a known density g, whose logarithm at a point is `ln_g`.
    ///
    /// g must integrate to 1. With draws from a posterior and the log density of the prior, [`Kl`](crate::Kl) is the
    /// information that the data gave.
    ///
    /// ```
    /// use nnfunc::{Estimator, Kl};
    /// # let x: Vec<f64> = (0..2000).map(|i| (f64::from(i * i) * 0.754_877_666_2).fract()).collect();
    ///
    /// // x is uniform on (0, 1), and g on (0, 4).
    /// let gain = Estimator::new().against_density(&Kl, &x, |_| -4f64.ln())?;
    /// assert!((gain.value - 4f64.ln()).abs() < 0.05);
    /// # Ok::<(), nnfunc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `x` could not give an entropy or has a categorical column, if ln g is not finite at one of its points, or if
    /// the functional needs a sample of g, as [`Jeffreys`](crate::Jeffreys), [`L2`](crate::L2) and
    /// [`TotalVariation`](crate::TotalVariation) do.
    pub fn against_density(
        &self,
        functional: &(impl TwoSample + ?Sized),
        x: &(impl Samples + ?Sized),
        mut ln_g: impl FnMut(&[f64]) -> f64,
    ) -> Result<Estimate> {
        let input = load(&[&x], &self.settings.names, Purpose::Densities)?;
        require_measurements(&input)?;
        let points = &input.samples[0].points;
        let mut point = Vec::new();
        let at_row = |row: usize| {
            point.clear();
            point.extend(points.row(row));
            ln_g(&point)
        };
        let values: Vec<f64> = (0..points.len()).map(at_row).collect();
        self.against_values(functional, x, &values)
    }

    /// As [`against_density`](Self::against_density), with the value of ln g at each row of `x`.
    ///
    /// # Errors
    ///
    /// As for [`against_density`](Self::against_density), or if there is not one value for each row.
    pub fn against_values(
        &self,
        functional: &(impl TwoSample + ?Sized),
        x: &(impl Samples + ?Sized),
        ln_g: &[f64],
    ) -> Result<Estimate> {
        self.require_default_method("a known density has only the default method")?;
        let recipes = vec![recipe_of(functional, 2)?];
        let (recipes, settings) = linearised(&self.settings, recipes, |settings, means| {
            estimate(settings, means, &x, ln_g)
        })?;
        Ok(estimate(&settings, recipes, &x, ln_g)?.remove(0))
    }
}

fn require_measurements(input: &Prepared) -> Result<()> {
    match input
        .kinds
        .iter()
        .position(|kind| *kind == Kind::Categorical)
    {
        Some(axis) => Err(Error::Declaration {
            column: input.columns[axis].clone(),
            cause: "a known density needs columns of measurements; draw a sample from it instead"
                .to_owned(),
        }),
        None => Ok(()),
    }
}

fn estimate(
    settings: &Settings,
    recipes: Vec<Recipe<'_>>,
    x: &dyn Source,
    ln_g: &[f64],
) -> Result<Vec<Estimate>> {
    let reload = || prepare(&[x], settings, Purpose::Densities);
    let input = reload()?;
    require_measurements(&input)?;
    let rows = input.given_rows(0);
    if ln_g.len() != rows {
        return Err(Error::KnownDensityLength {
            rows,
            values: ln_g.len(),
        });
    }
    let ln_g = &at_used_rows(ln_g, &input)?;

    let range = |recipe: &Recipe<'_>| recipe.is_of_ratio().then(|| Range::of(recipe));
    let ranges: Vec<Option<Range>> = recipes.iter().map(range).collect();
    let recipes: Vec<Recipe<'_>> = recipes
        .into_iter()
        .map(Recipe::over_x_alone)
        .collect::<Result<_>>()?;
    let subject = Subject::of(&input, settings.method);
    let (findings, input) = densities::find(settings, input, reload, &recipes, ln_g)?;
    let report = |((recipe, mut finding), range): ((&Recipe<'_>, Finding), Option<Range>)| {
        if let Some(range) = range {
            keep_within(&mut finding, &range);
        }
        Estimate::new(recipe.into(), &subject, &input, finding)
    };
    recipes
        .iter()
        .zip(findings)
        .zip(ranges)
        .map(report)
        .collect()
}

/// A row without weight may lie where g is 0.
fn at_used_rows(ln_g: &[f64], input: &Prepared) -> Result<Vec<f64>> {
    let mut used = vec![0.0; input.samples[0].points.len()];
    for (row, &value) in ln_g.iter().enumerate() {
        let place = match &input.origins[0] {
            Some(places) => places[row],
            None => Some(row as u32),
        };
        match place {
            Some(place) if value.is_finite() => used[place as usize] = value,
            Some(_) => return Err(Error::KnownDensityNotFinite { row, value }),
            None => {}
        }
    }
    Ok(used)
}

fn keep_within(finding: &mut Finding, range: &Range) {
    // The part of the law that no row has reached has the mass 1/m, and a bounded φ may take any of its values there.
    let width = range.ends[1] - range.ends[0];
    if width.is_finite() {
        let unseen = finding.scale.shift(finding.value, width / finding.sizes[0]);
        finding.budget.model = finding.budget.model.hypot(unseen);
    }
    if finding.scale.is_logarithmic {
        finding.range = range.ends.map(|end| end.max(0.0).ln());
    } else {
        finding.range = range.ends;
        finding.value = range.limit(finding.value);
    }
}
