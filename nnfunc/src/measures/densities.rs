//! Functionals that need the densities themselves, and the paper's methods.

use super::averaging;
use super::entropy::{self, ByColumns};
use crate::data::{Prepared, Purpose, Source, load, prepare};
use crate::functional::Recipe;
use crate::inference::Finding;
use crate::report::Subject;
use crate::settings::Settings;
use crate::{Error, Estimate, Functional, Kind, Method, Result, Shannon, density, paper};

pub(super) fn estimate(
    settings: &Settings,
    recipes: Vec<Recipe<'_>>,
    sources: &[&dyn Source],
) -> Result<Vec<Estimate>> {
    if recipes.is_empty() {
        return Ok(Vec::new());
    }
    let reload = || prepare(sources, settings, Purpose::Densities);
    let input = match settings.method {
        Method::Auto => reload()?,
        _ => as_given(settings, sources)?,
    };
    let subject = Subject::of(&input, settings.method);
    let (findings, input) = if settings.method == Method::Auto {
        let balanced = recipes.iter().cloned().map(Recipe::over_both_samples);
        find(settings, input, reload, &Vec::from_iter(balanced), &[])?
    } else {
        let rule = paper::Rule {
            method: settings.method,
            k: settings.k,
            lowest_share: settings.lowest_share,
        };
        paper::estimate(input, &recipes, rule, settings.whole_progress())?
    };
    let report = |(recipe, finding): (&Recipe<'_>, Finding)| {
        Estimate::new(recipe.into(), &subject, &input, finding)
    };
    recipes.iter().zip(findings).map(report).collect()
}

/// For the paper's methods.
fn as_given(settings: &Settings, sources: &[&dyn Source]) -> Result<Prepared> {
    for source in sources {
        if !source.sampling()?.is_plain() {
            return Err(Error::Setting(
                "the paper's methods take no weights or clusters; use the default method",
            ));
        }
    }
    load(sources, &settings.names, Purpose::Densities)
}

/// By the default method. `ln_g` has a value for each row if g is known, and is otherwise empty. The `input` is used up,
/// to save memory, and the rare estimate that needs it again calls `reload`.
pub(super) fn find(
    settings: &Settings,
    input: Prepared,
    reload: impl Fn() -> Result<Prepared>,
    recipes: &[Recipe<'_>],
    ln_g: &[f64],
) -> Result<(Vec<Finding>, Prepared)> {
    if input.is_plain() {
        return of_plain_rows(settings, input, reload, recipes, ln_g);
    }
    averaging::over_draws(settings, input, ln_g, |settings, draw, ln_g| {
        of_plain_rows(settings, draw()?, draw, recipes, ln_g)
    })
}

fn of_plain_rows(
    settings: &Settings,
    input: Prepared,
    reload: impl Fn() -> Result<Prepared>,
    recipes: &[Recipe<'_>],
    ln_g: &[f64],
) -> Result<(Vec<Finding>, Prepared)> {
    let options = density::Options {
        stream: settings.stream(),
        keeps_rows: settings.keeps_rows,
        progress: settings.whole_progress(),
        ln_g,
    };
    if !entropy::suits(&input) {
        return density::estimate(input, recipes, options);
    }
    // Unwinding a circle repeats a law's features, which the neighbours then resolve less well.
    let has_angles = input
        .kinds
        .iter()
        .any(|kind| matches!(kind, Kind::Periodic { .. }));
    let samples = input.samples.len();

    // For one sample, Shannon's entropy tells at little cost whether the densities are in doubt, and how far they are off.
    let mut all = recipes.to_vec();
    if samples == 1 && !recipes.iter().all(entropy::is_shannon) {
        all.push(Shannon.recipe());
    }
    let (mut findings, input) = density::estimate(input, &all, options)?;
    let mut entropies = findings.split_off(recipes.len());
    let mut witnesses = entropies.iter().chain(&findings);
    if !has_angles && !witnesses.next().is_some_and(|finding| finding.is_in_doubt) {
        return Ok((findings, input));
    }
    if samples == 2 {
        let of_sides = [0, 1].map(entropy::of_side);
        entropies = density::estimate(reload()?, &of_sides, options)?.0;
    }

    let sides = density::Continuous::of_samples(reload()?, options)?;
    for (side, sample) in sides.into_iter().enumerate() {
        let matters = |finding: &Finding| finding.components.sensitivity[side] != 0.0;
        if !findings.iter().any(matters) {
            continue;
        }
        let Some(by_columns) = ByColumns::new(sample, side, settings)? else {
            continue;
        };
        let correction = entropies
            .get(side)
            .map(|entropy| by_columns.correction(entropy.clone()));
        let improved = |(recipe, finding): (&Recipe<'_>, Finding)| match &correction {
            Some(correction) if !entropy::is_shannon(recipe) => correction.apply(recipe, finding),
            _ => by_columns.improve(recipe, finding),
        };
        findings = recipes.iter().zip(findings).map(improved).collect();
    }
    Ok((findings, input))
}
