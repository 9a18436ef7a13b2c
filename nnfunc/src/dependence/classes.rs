//! The information in a class label: Σ p_c KL(f_c, f), with each class searched against the rest.

use super::Sum;
use super::entropies::independent;
use super::scores::normal_scores;
use crate::input::{Prepared, least_rows};
use crate::{Error, Estimator, Functional, Note, Result};
use std::collections::HashMap;
use std::hash::Hash;

/// Each class costs a search of all the rows, so only the largest are estimated.
const MOST_ESTIMATED: usize = 256;

crate::functional! {
    /// The divergence of a class that has this share of the rows from the mixture of it and the rest.
    struct FromMixture { share: f64 } = |u, v| (u / (share * u + (1.0 - share) * v)).ln();
}

/// Numbers the labels in order of appearance. `None` if there are more than `most`.
pub(super) fn number(labels: impl Iterator<Item = impl Eq + Hash>, most: usize) -> Option<Vec<u32>> {
    let mut numbers = HashMap::new();
    let number = |label| {
        let next = numbers.len() as u32;
        Some(*numbers.entry(label).or_insert(next)).filter(|&number| (number as usize) < most)
    };
    labels.map(number).collect()
}

/// `classes` are those of the caller's rows.
pub(super) fn information(settings: &Estimator, joint: &mut Prepared, classes: &[u32]) -> Result<Sum> {
    let (scores, columns) =
        (normal_scores(&joint.samples[0].points), Vec::from_iter(joint.columns.iter().map(|column| column.index)));
    let axes = independent(joint, &scores, &[], &columns);
    joint.keep(&axes);
    let (sample, mut members) =
        (&joint.samples[0], vec![Vec::new(); classes.iter().max().map_or(0, |&last| last as usize + 1)]);
    let classes = sample.carried(classes);
    classes.iter().zip(0..).for_each(|(&class, row)| members[class as usize].push(row));
    members.sort_by_key(|rows: &Vec<u32>| std::cmp::Reverse(rows.len()));

    let (len, least) = (classes.len(), (least_rows(axes.len()) as f64 * sample.redundancy()) as usize);
    let estimated = members.partition_point(|rows| rows.len() >= least).min(MOST_ESTIMATED);
    if estimated < 2 {
        return Err(Error::TooFewClasses { needed: least });
    }
    let mut sum = Sum::zero(len);
    for (index, rows) in members[..estimated].iter().enumerate() {
        let rest: Vec<u32> =
            (0..len as u32).filter(|&row| classes[row as usize] != classes[rows[0] as usize]).collect();
        let functional = FromMixture { share: rows.len() as f64 / len as f64 };
        let mut pair = Prepared::of(vec![sample.select(rows), sample.select(&rest)]);
        let part =
            settings.for_part(index, estimated).own_contributions().auto(&[functional.recipe()], &mut pair)?.remove(0);
        sum.value += functional.share * part.value;
        // Two classes share the noise along their border, which at most doubles its variance.
        sum.bias_variance += 2.0 * functional.share.powi(2) * part.bias_variance();
        rows.iter().zip(&part.rows[0]).for_each(|(&row, contribution)| sum.rows[row as usize] = contribution.value);
    }
    let shares = members[estimated..].iter().filter(|rows| !rows.is_empty()).map(|rows| rows.len() as f64 / len as f64);
    sum.slack[1] = shares.map(|share| -share * share.ln()).sum();
    let rows = members[estimated..].iter().map(Vec::len).sum();
    joint.notes.extend((rows > 0).then_some(Note::SmallClasses { rows }));
    Ok(sum)
}
