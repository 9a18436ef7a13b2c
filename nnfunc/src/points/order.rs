//! Sorted values.

use crate::interrupt::checkpoint;
use rayon::prelude::*;

/// From these lengths on, threads share the sorting of floats and of integers.
const PARALLEL_FLOATS: usize = 1 << 16;
const PARALLEL_INTEGERS: usize = 1 << 18;

/// Sorts in the order of [`f64::total_cmp`] by turning the values into integers once, and not in each comparison.
pub(crate) fn sort(values: &mut [f64]) {
    checkpoint();
    flip_negatives(values);
    if values.len() < PARALLEL_FLOATS {
        values.sort_unstable_by_key(|value| value.to_bits().cast_signed());
    } else {
        values.par_sort_unstable_by_key(|value| value.to_bits().cast_signed());
    }
    flip_negatives(values);
}

/// Inverts all but the sign bit of each negative value. The bits, read as signed integers, then order as the values did.
fn flip_negatives(values: &mut [f64]) {
    for value in values {
        let bits = value.to_bits();
        let mask = (bits.cast_signed() >> 63).cast_unsigned() >> 1;
        *value = f64::from_bits(bits ^ mask);
    }
}

/// The value with this share of the others below it, by linear interpolation.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = (share * sorted.len() as f64 - 0.5).clamp(0.0, (sorted.len() - 1) as f64);
    let below = sorted[position.floor() as usize];
    let above = sorted[position.ceil() as usize];
    below + position.fract() * (above - below)
}

/// Bits that order as the number does.
#[inline(always)]
pub(crate) fn ordered_bits(value: f32) -> u32 {
    let bits = value.to_bits();
    bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)
}

/// The rows in ascending order of their keys. Equal keys are in the order of their rows.
pub(crate) fn order_by(len: usize, key: impl Fn(usize) -> u64) -> Vec<u32> {
    checkpoint();
    // Bare integers sort fastest, so a row rides in its key's low bits, and the few runs that this ties are sorted again.
    let row_mask = (len.next_power_of_two() - 1) as u64;
    let mut entries: Vec<u64> = (0..len)
        .map(|row| key(row) & !row_mask | row as u64)
        .collect();
    sort_integers(&mut entries);
    for run in entries
        .chunk_by_mut(|a, b| a ^ b <= row_mask)
        .filter(|run| run.len() > 1)
    {
        run.sort_by_key(|entry| key((entry & row_mask) as usize));
    }
    entries
        .into_iter()
        .map(|entry| (entry & row_mask) as u32)
        .collect()
}

/// The standard sort is several times faster than rayon's, so threads share only the halves about a median.
fn sort_integers(values: &mut [u64]) {
    checkpoint();
    if values.len() < PARALLEL_INTEGERS || rayon::current_num_threads() == 1 {
        return values.sort_unstable();
    }
    let (below, _, above) = values.select_nth_unstable(values.len() / 2);
    rayon::join(|| sort_integers(below), || sort_integers(above));
}

/// The rows in ascending order of their values.
pub(crate) fn order_of(values: &[f64]) -> Vec<u32> {
    let flip = |bits: u64| bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | 1 << 63);
    order_by(values.len(), |row| flip(values[row].to_bits()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn values_that_differ_only_in_their_last_bits_are_ordered() {
        let value = |row: usize| {
            [-1.0, 1.0][row % 2] * (1.0 + (Stream::new(1).bits(row) % 5000) as f64 * f64::EPSILON)
        };
        let values: Vec<f64> = (0..300_000).map(value).collect();
        let mut expected: Vec<u32> = (0..300_000).collect();
        expected.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
        assert!(order_of(&values) == expected);
    }
}
