//! Sums of values by row.

/// The sum of the values in each group. The groups are numbered from 0.
pub(crate) fn totals_by(groups: &[u32], values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut totals = vec![0.0; groups.iter().max().map_or(0, |&last| last as usize + 1)];
    for (&group, value) in groups.iter().zip(values) {
        totals[group as usize] += value;
    }
    totals
}

pub(crate) fn mean(values: &[f64], weights: &[f64]) -> f64 {
    let total: f64 = values
        .iter()
        .zip(weights)
        .map(|(value, weight)| value * weight)
        .sum();
    total / weights.iter().sum::<f64>()
}
