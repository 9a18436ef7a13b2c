//! The default method for a φ that needs the densities themselves: entropies, cross-entropy and L2.
//!
//! [`estimate`] takes the data through these stages:
//!
//! | stage | gives |
//! | --- | --- |
//! | [`labels`] | one label for each row from the categorical columns; with no other columns, the result |
//! | [`ties`] | points without equal values, and which rows are copies |
//! | [`strata`] | the rows of each label, with each [`circle`] laid on a line and a fitted [`geometry`] |
//! | [`neighbours`] | log densities at each of the [`ranks`] |
//! | [`sums`] | the mean of φ at each rank, after [`debiasing`], and the sums for its [`variance`] |
//! | [`finding`] | the value at radius zero, by [`extrapolation`], and its interval |
//!
//! It takes independent rows of equal weight. Any others become several [`draws`] of such rows first. The constants that were set by measurement are in [`tuning`].

mod circle;
mod debiasing;
mod draws;
mod extrapolation;
mod finding;
mod geometry;
mod labels;
mod neighbours;
mod noise;
mod plan;
mod ranks;
mod sample;
mod strata;
mod sums;
mod sweep;
mod ties;
mod tuning;
mod variance;

pub(crate) use draws::{Bias, Draws};

// What the paper's estimators share with this one.
pub(crate) use debiasing::{debiased_weights, plain_weights};
pub(crate) use geometry::ln_unit_volume;
pub(crate) use noise::{Noise, zeta};
pub(crate) use sweep::Sweep;
pub(crate) use variance::{Queries, VarianceSums, components};

use crate::data::{self, Kind, Prepared, require_full_rank, safe_factor};
use crate::functional::Recipe;
use crate::inference::Finding;
use crate::points::Points;
use crate::progress::Progress;
use crate::random::Stream;
use crate::{Error, Result};
use labels::LabelCounts;
use plan::Plan;
use sample::Sample;

/// The geometry's cost grows as the cube of the number of columns, and beyond this it says little that a normal fit
/// does not.
const MOST_MEASURED_COLUMNS: usize = 500;

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    pub(crate) stream: Stream,
    /// Whether to give each row's contribution.
    pub(crate) keeps_rows: bool,
    pub(crate) progress: Progress<'a>,
    /// A value for each row if g is known, and otherwise empty.
    pub(crate) ln_g: &'a [f64],
}

/// A finding for each functional, and what a report needs of the input: its notes, and which rows were thinned out.
pub(crate) fn estimate(
    mut input: Prepared,
    recipes: &[Recipe<'_>],
    options: Options<'_>,
) -> Result<(Vec<Finding>, Prepared)> {
    let [categorical, measured] = axes_by_kind(&input);
    if measured.len() > MOST_MEASURED_COLUMNS {
        return Err(Error::Setting(
            "entropies, cross-entropy and L2 take at most 500 columns of measurements; \
             use fewer, or a divergence such as Jensen–Shannon, which takes more",
        ));
    }
    let labels = labels::of_rows(&input, &categorical)?;
    if measured.is_empty() {
        let findings = labels::counted(recipes, &labels, options.keeps_rows);
        return Ok((findings, input));
    }
    input.keep(&measured);
    of_measurements(input, labels, recipes, options)
}

/// The categorical axes, and the others.
fn axes_by_kind(input: &Prepared) -> [Vec<usize>; 2] {
    let axes = 0..input.columns.len();
    <[_; 2]>::from(axes.partition(|&axis| input.kinds[axis] == Kind::Categorical))
}

/// `labels` are by sample and then by row, and are empty without a categorical column.
fn of_measurements(
    input: Prepared,
    labels: Vec<Vec<u32>>,
    recipes: &[Recipe<'_>],
    options: Options<'_>,
) -> Result<(Vec<Finding>, Prepared)> {
    let (untied, mut input, ln_jacobian) = untie(input, labels, options)?;
    let sizes = sample::Sizes::of(&untied.samples);
    let counts = LabelCounts::of_samples(&untied.samples);
    let strata = strata::fit(
        untied.samples,
        &counts,
        &untied.rounding,
        &input,
        options.stream,
    )?;
    let plan = Plan::new(recipes, sizes, counts, &strata, ln_jacobian)?;
    let totals = sums::accumulate(&plan, &strata, options.keeps_rows, options.progress)?;
    let findings = finding::conclude(&plan, &strata, totals)?;

    input.notes.extend(untied.notes);
    input
        .samples
        .extend(untied.survivors.into_iter().map(|survivors| data::Sample {
            survivors,
            ..data::Sample::new(Points::default())
        }));
    Ok((findings, input))
}

/// The samples without ties and in range, the input without its points, and the log Jacobian of that scaling.
fn untie(
    input: Prepared,
    labels: Vec<Vec<u32>>,
    options: Options<'_>,
) -> Result<(ties::Untied, Prepared, f64)> {
    let input = circle::cut_open(input);
    let factors: Vec<f64> = input.magnitudes().into_iter().map(safe_factor).collect();
    let mut input = input.scaled(&factors);
    require_full_rank(&input.points(), &input.columns)?;

    let mut samples = Vec::new();
    for (side, (sample, labels)) in input.samples.drain(..).zip(labels).enumerate() {
        samples.push(Sample {
            side,
            labels,
            ln_g: options.ln_g.to_vec(),
            ..Sample::new(sample.points)
        });
    }
    let untied = ties::resolve(samples, &input, &factors, options.stream.branch(0))?;
    Ok((
        untied,
        input,
        factors.iter().map(|factor| factor.ln()).sum(),
    ))
}

/// One sample, with the very rows that [`estimate`] takes the densities of.
pub(crate) struct Continuous {
    /// Only its copies are equal. Any categorical columns have become one, which is the last.
    pub(crate) input: Prepared,
    /// What takes their log densities to those of the unrounded law, in the caller's units.
    pub(crate) shift: f64,
    pub(crate) ln_g: Vec<f64>,
}

impl Continuous {
    /// One for each sample. Some column must be a measurement.
    pub(crate) fn of_samples(mut input: Prepared, options: Options<'_>) -> Result<Vec<Self>> {
        let [categorical, measured] = axes_by_kind(&input);
        let labels = labels::of_rows(&input, &categorical)?;
        let of_labels = categorical.first().map(|&axis| input.columns[axis].clone());
        input.keep(&measured);
        let (untied, input, ln_jacobian) = untie(input, labels, options)?;

        let unrounded = |&kind: &Kind| match kind {
            Kind::Periodic { .. } => kind,
            _ => Kind::Continuous,
        };
        let mut kinds = Vec::from_iter(input.kinds.iter().map(unrounded));
        kinds.extend(of_labels.as_ref().map(|_| Kind::Categorical));
        let columns = Vec::from_iter(input.columns.into_iter().chain(of_labels));
        let of_sample = |(sample, rounding): (Sample, &ties::Rounding)| {
            let value = |row: usize, axis: usize| match axis < measured.len() {
                true => sample.points.get(row, axis),
                false => f64::from(sample.labels[row]),
            };
            let points = Points::from_fn(sample.len(), kinds.len(), value);
            Self {
                input: Prepared {
                    columns: columns.clone(),
                    kinds: kinds.clone(),
                    is_untied: true,
                    ..Prepared::of(vec![data::Sample::new(points)])
                },
                shift: ln_jacobian + tuning::ROUNDING_TAKEN_OFF * rounding.entropy(&sample.points),
                ln_g: sample.ln_g,
            }
        };
        Ok(untied
            .samples
            .into_iter()
            .zip(&untied.rounding)
            .map(of_sample)
            .collect())
    }
}
