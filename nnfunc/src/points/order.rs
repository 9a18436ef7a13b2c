//! Sorted values.

use rayon::prelude::*;

/// Sorts in the order of [`f64::total_cmp`] by turning the values into integers once, and not in each comparison.
pub(crate) fn sort(values: &mut [f64]) {
    let flip = |bits: i64| bits ^ ((bits >> 63).cast_unsigned() >> 1).cast_signed();
    values.iter_mut().for_each(|value| *value = f64::from_bits(flip(value.to_bits().cast_signed()).cast_unsigned()));
    if values.len() < 1 << 16 {
        values.sort_unstable_by_key(|value| value.to_bits().cast_signed());
    } else {
        values.par_sort_unstable_by_key(|value| value.to_bits().cast_signed());
    }
    values.iter_mut().for_each(|value| *value = f64::from_bits(flip(value.to_bits().cast_signed()).cast_unsigned()));
}

pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = (share * sorted.len() as f64 - 0.5).clamp(0.0, (sorted.len() - 1) as f64);
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + position.fract() * (above - below)
}
