//! Information as a sum of entropies.

use super::scores::{normal_scores, surprisal};
use super::{LOST_TO_ROUNDING, Sum, entropy_terms};
use crate::estimate::Inner;
use crate::geometry::Geometry;
use crate::input::{Prepared, Sample, dependent_columns};
use crate::points::{Points, spread};
use crate::{Error, Estimator, Functional, Note, Result, Shannon};

/// The rows on which the two choices of coordinates are compared.
const TRIAL_ROWS: usize = 4096;

/// About how many points the largest balls hold.
const BALL_POINTS: f64 = 50.0;

/// Σ H(group | given) − H(all groups | given). The groups hold indices of the caller's columns.
pub(super) fn information(
    settings: &Estimator,
    joint: &mut Prepared,
    groups: &[Vec<usize>],
    given: &[usize],
) -> Result<Sum> {
    let scores = normal_scores(&joint.samples[0].points);
    let given = independent(joint, &scores, &[], given);
    let groups: Vec<_> = groups
        .iter()
        .map(|group| independent(joint, &scores, &given, group))
        .filter(|group| !group.is_empty())
        .collect();
    let (sample, all) = (&joint.samples[0], [given.clone(), groups.concat()].concat());
    if let Some(&axis) = determined(&sample.points, &scores, &all).first() {
        return Err(Error::InfiniteInformation { column: joint.columns[axis].clone() });
    }
    let mut sum = Sum::zero(sample.points.len());
    if groups.len() < 2 {
        return Ok(sum);
    }

    let uses_scores = scores_fit_better(settings, sample, &scores, &all)?;
    let points = if uses_scores { &scores } else { &sample.points };
    let terms = entropy_terms(&groups, &given);
    for (index, (axes, weight)) in terms.iter().enumerate() {
        let rows = if let (&[axis], true) = (&axes[..], uses_scores) {
            // Scores lie on a grid, where neighbours mislead, but their density is known.
            let rows: Vec<_> = scores.column(axis).map(surprisal).collect();
            sum.value += weight * rows.iter().sum::<f64>() / rows.len() as f64;
            rows
        } else {
            let part = Sample { repeats: sample.repeats.clone(), ..Sample::new(points.project(axes)) };
            let entropy = entropy(&settings.for_part(index, terms.len()).contributions(true), part)?;
            sum.value += weight * entropy.value;
            sum.bias_variance += weight * weight * entropy.bias_variance();
            sum.slack[usize::from(*weight < 0.0)] += entropy.slack[0];
            joint
                .notes
                .extend(entropy.notes.iter().filter(|note| !joint.notes.contains(note)).cloned().collect::<Vec<_>>());
            entropy.rows[0].iter().map(|row| row.value).collect()
        };
        sum.rows.iter_mut().zip(rows).for_each(|(sum, row)| *sum += weight * row);
    }
    sum.slack[1] += LOST_TO_ROUNDING * sample.blur;
    if joint.has_categories {
        // Balls that reach across the border between two categories blur it, and their information is lost.
        let at_borders = (BALL_POINTS / sample.effective_len()).powf((all.len() as f64).recip());
        sum.slack[1] += sum.value.max(0.0) * at_borders.min(0.5);
    }
    Ok(sum)
}

pub(super) fn entropy(settings: &Estimator, sample: Sample) -> Result<Inner> {
    Ok(settings.auto(&[Shannon.recipe()], &mut Prepared::of(vec![sample]))?.remove(0))
}

/// Those of `axes` that are linear functions of earlier ones, or monotone functions of one of them.
fn determined(points: &Points, scores: &Points, axes: &[usize]) -> Vec<usize> {
    [dependent_columns(&[points], axes), dependent_columns(&[scores], axes)].concat()
}

/// The axes of those of the caller's `columns` that neither `given` nor each other determine.
pub(super) fn independent(joint: &mut Prepared, scores: &Points, given: &[usize], columns: &[usize]) -> Vec<usize> {
    let axes = (0..joint.columns.len()).filter(|&axis| columns.contains(&joint.columns[axis].index));
    let mut axes: Vec<_> = axes.collect();
    let determined = determined(&joint.samples[0].points, scores, &[given, &axes].concat());
    for axis in axes.extract_if(.., |axis| determined.contains(axis)) {
        joint.notes.push(Note::LinearlyDependent { column: joint.columns[axis].clone() });
    }
    axes
}

/// Scores undo any distortion of single columns, but spoil a linear or elliptical structure. Whichever coordinates let
/// the geometry explain more of the dependence leave less for the neighbours to miss.
fn scores_fit_better(settings: &Estimator, sample: &Sample, scores: &Points, axes: &[usize]) -> Result<bool> {
    let originals = sample.originals();
    let rows: Vec<u32> = spread(originals.len(), TRIAL_ROWS).map(|index| originals[index as usize]).collect();
    let (raw, quiet) = (sample.points.select(&rows).project(axes), settings.quiet());
    let scores = if rows.len() == scores.len() { scores.project(axes) } else { normal_scores(&raw) };
    let mut advantage = 0.0;
    for axis in 0..axes.len() {
        let of_scores = scores.column(axis).map(surprisal).sum::<f64>() / rows.len() as f64;
        advantage += of_scores - entropy(&quiet, Sample::new(raw.project(&[axis])))?.value;
    }
    let [of_raw, of_scores] = [raw, scores].map(|points| Geometry::likelihood(&points).unwrap_or(f64::NEG_INFINITY));
    Ok(of_scores + advantage > of_raw)
}
