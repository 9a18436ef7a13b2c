//! From a caller's functional to a sum of means, which is what the estimators take.

use crate::functional::Recipe;
use crate::settings::Settings;
use crate::{Error, Estimate, Functional, Result};

/// The checked recipe of a functional that is given so many `samples`.
pub(super) fn recipe_of(
    functional: &(impl Functional + ?Sized),
    samples: usize,
) -> Result<Recipe<'_>> {
    functional.validate()?;
    let recipe = functional.recipe();
    if recipe.samples == samples {
        Ok(recipe)
    } else {
        Err(Error::SampleCount {
            expected: recipe.samples,
            found: samples,
        })
    }
}

/// Replaces each function of several means by its tangent, at first values of those means from `estimate`. Also returns
/// the settings for the rest of the work.
pub(super) fn linearised<'a>(
    settings: &Settings,
    recipes: Vec<Recipe<'a>>,
    estimate: impl FnOnce(&Settings, Vec<Recipe<'a>>) -> Result<Vec<Estimate>>,
) -> Result<(Vec<Recipe<'a>>, Settings)> {
    let composite = recipes.iter().filter(|recipe| recipe.outer.is_some());
    let means: Vec<Recipe<'a>> = composite.flat_map(Recipe::means).collect();
    if means.is_empty() {
        return Ok((recipes, settings.clone()));
    }
    let [mut first, rest] = [0, 1].map(|pass| settings.part(pass, 2));
    first.keeps_rows = false;
    let mut found = estimate(&first, means)?.into_iter();
    let tangent = |recipe: Recipe<'a>| {
        let count = if recipe.outer.is_some() {
            recipe.terms.len()
        } else {
            0
        };
        let own = found.by_ref().take(count);
        let (values, errors): (Vec<_>, Vec<_>) =
            own.map(|mean| (mean.value, mean.standard_error)).unzip();
        recipe.tangent(&values, &errors)
    };
    Ok((
        recipes.into_iter().map(tangent).collect::<Result<_>>()?,
        rest,
    ))
}
