//! Numbers for labels, and their counts.

use std::collections::HashMap;
use std::hash::Hash;

/// How often each number occurs, from 0 to the highest.
pub(crate) fn counts(numbers: &[u32]) -> Vec<u32> {
    let mut counts = vec![0; numbers.iter().max().map_or(0, |&last| last as usize + 1)];
    numbers
        .iter()
        .for_each(|&number| counts[number as usize] += 1);
    counts
}

/// Numbers the labels from 0, in order of appearance.
pub(crate) fn numbered(labels: impl Iterator<Item = impl Eq + Hash>) -> impl Iterator<Item = u32> {
    let mut numbers = HashMap::with_hasher(foldhash::fast::FixedState::default());
    labels.map(move |label| {
        let next = numbers.len() as u32;
        *numbers.entry(label).or_insert(next)
    })
}
