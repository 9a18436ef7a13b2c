//! What the values of a column are in each of two tables.

use crate::data::Prepared;
use crate::data::tables::{Filled, Sheet};
use crate::points::{quantile, sort};
use crate::report::tables::{Bars, Profile};
use crate::{ColumnScore, LoneCategory, Side};

/// So many columns have a profile.
const MOST_PROFILES: usize = 12;

/// A profile has at most so many bins or categories.
const MOST_BINS: usize = 30;
const MOST_CATEGORIES: usize = 10;

/// The bins leave out this share of the values at each end, which join the outermost.
const TAIL_SHARE: f64 = 0.01;

/// The categories that only one sample has, by column and from the largest down. The `input` was loaded from the `sheet`
/// and its partner.
pub(super) fn lone_categories(sheet: &Sheet<'_>, input: &Prepared) -> Vec<LoneCategory> {
    let mut categories = Vec::new();
    for (axis, column) in sheet.0.iter().enumerate() {
        let Some(labels) = column.labels() else {
            continue;
        };
        let [in_x, in_y] = shares(input, axis, labels.len() + 1, |code| code as usize);
        let first = categories.len();
        for (code, label) in labels.iter().enumerate() {
            let (side, share) = match (in_x[code], in_y[code]) {
                (0.0, 0.0) => continue,
                (share, 0.0) => (Side::X, share),
                (0.0, share) => (Side::Y, share),
                _ => continue,
            };
            categories.push(LoneCategory {
                column: column.field.heading().clone(),
                label: label.clone(),
                side,
                share,
            });
        }
        categories[first..].sort_by(|a, b| b.share.total_cmp(&a.share));
    }
    categories
}

/// For the first of the `scores`, with those that surely drifted before the others.
pub(super) fn of_first(
    scores: &[ColumnScore],
    sheet: &Sheet<'_>,
    input: &Prepared,
) -> Vec<Profile> {
    let mut shown = Vec::from_iter(scores.iter().filter(|entry| entry.score.is_discovery()));
    if shown.is_empty() {
        shown.extend(scores.first());
    }
    let profile = |entry: &ColumnScore| {
        let axis = sheet
            .0
            .iter()
            .position(|column| *column.field.heading() == entry.column)?;
        let column = &sheet.0[axis];
        let (bars, shares) = match column.labels() {
            Some(labels) => of_labels(labels, input, axis),
            None => of_numbers(column, input, axis),
        };
        Some(Profile {
            entry: entry.clone(),
            bars,
            shares,
        })
    };
    shown
        .into_iter()
        .take(MOST_PROFILES)
        .filter_map(profile)
        .collect()
}

fn of_labels(labels: &[String], input: &Prepared, axis: usize) -> (Bars, [Vec<f64>; 2]) {
    let all = shares(input, axis, labels.len() + 1, |code| code as usize);
    let mut largest = Vec::from_iter(0..labels.len());
    largest.sort_by(|&a, &b| (all[0][b] + all[1][b]).total_cmp(&(all[0][a] + all[1][a])));
    let rest = largest.split_off(MOST_CATEGORIES.min(labels.len()));
    let mut names = Vec::from_iter(largest.iter().map(|&code| labels[code].clone()));
    names.extend((!rest.is_empty()).then(|| format!("({} more)", rest.len())));
    let of_sample = |all: Vec<f64>| {
        let others = (!rest.is_empty()).then(|| rest.iter().map(|&code| all[code]).sum());
        let shown = largest.iter().map(|&code| all[code]);
        shown.chain(others).chain([all[labels.len()]]).collect()
    };
    (Bars::Labels(names), all.map(of_sample))
}

fn of_numbers(column: &Filled<'_>, input: &Prepared, axis: usize) -> (Bars, [Vec<f64>; 2]) {
    let missing = column.missing();
    let is_present = |&value: &f64| !column.has_gaps || value != missing;
    let mut sorted = Vec::from_iter(
        input
            .points()
            .iter()
            .flat_map(|points| points.column(axis))
            .filter(is_present),
    );
    sort(&mut sorted);
    let [low, high] = [TAIL_SHARE, 1.0 - TAIL_SHARE].map(|share| quantile(&sorted, share));
    // Bins that are a whole number of the values' steps wide each hold as many of those.
    let gaps = sorted.array_windows().map(|[low, high]| high - low);
    let step = gaps
        .filter(|&gap| gap > 0.0)
        .reduce(f64::min)
        .unwrap_or(1.0);
    let width = step * ((high - low) / (MOST_BINS as f64 * step)).ceil().max(1.0);
    let start = low - 0.5 * step;
    let count = (((high - start) / width) as usize + 1).min(MOST_BINS + 1);
    let bin = |value: f64| match is_present(&value) {
        true => (((value - start) / width) as usize).min(count - 1),
        false => count,
    };
    let bars = Bars::Bins {
        start,
        width,
        are_times: column.field.is_time(),
    };
    (bars, shares(input, axis, count + 1, bin))
}

/// By sample, the share of its weight in each of so many `bins`.
fn shares(input: &Prepared, axis: usize, bins: usize, bin: impl Fn(f64) -> usize) -> [Vec<f64>; 2] {
    [0, 1].map(|sample| {
        let sample = &input.samples[sample];
        let mut totals = vec![0.0; bins];
        for (row, value) in sample.points.column(axis).enumerate() {
            totals[bin(value)] += sample.weight(row);
        }
        let total: f64 = totals.iter().sum();
        totals.into_iter().map(|weight| weight / total).collect()
    })
}
