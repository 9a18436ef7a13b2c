//! An order of the columns, classes and rows that depends on the values alone, and not on how they were listed.

use super::Column;
use crate::points::order_by;
use crate::random::{Stream, mix};

/// The columns and their axes, sorted by Σᵢ zᵢⱼ² Σₖ |zᵢₖ|. That tells apart columns whose own ranks are alike, and no
/// monotone map changes it.
pub(super) fn of_columns(mut columns: Vec<(Column, usize)>) -> (Vec<Column>, Vec<usize>) {
    if let [(first, _), _, ..] = &columns[..] {
        // Whole numbers, so that the order of the rows cannot change a sum.
        const RESOLUTION: f32 = 4096.0;
        let whole = |score: f32| (score.abs() * RESOLUTION) as u64;
        let mut sizes = vec![0; first.len()];
        for (column, _) in &columns {
            for (size, &score) in sizes.iter_mut().zip(&column.scores) {
                *size += whole(score);
            }
        }
        columns.sort_by_cached_key(|(column, _)| {
            let terms = column.scores.iter().zip(&sizes);
            terms
                .map(|(&score, size)| u128::from(whole(score).pow(2) * size))
                .sum::<u128>()
        });
    }
    columns.into_iter().unzip()
}

/// For each row, a hash of its ranks in these columns.
pub(super) fn hashes<'a>(
    len: usize,
    columns: impl Iterator<Item = &'a Column>,
    stream: Stream,
) -> Vec<u64> {
    let mut hashes = vec![stream.bits(0); len];
    for column in columns {
        hashes
            .iter_mut()
            .zip(&column.scores)
            .for_each(|(hash, score)| *hash = extend(*hash, score.to_bits()));
    }
    hashes
}

pub(super) fn extend(hash: u64, value: u32) -> u64 {
    mix(hash.wrapping_add(u64::from(value) + 1))
}

/// The classes numbered anew, largest first. The `hashes` of their rows settle ties.
pub(super) fn of_classes(classes: &[u32], hashes: &[u64]) -> Vec<u32> {
    let count = classes.iter().max().map_or(0, |&last| last as usize + 1);
    let mut keys = vec![(0usize, 0u64); count];
    for (&class, &hash) in classes.iter().zip(hashes) {
        let (rows, sum) = &mut keys[class as usize];
        *rows += 1;
        *sum = sum.wrapping_add(hash);
    }
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&class| std::cmp::Reverse(keys[class]));
    let mut numbers = vec![0; count];
    order
        .into_iter()
        .zip(0..)
        .for_each(|(class, number)| numbers[class] = number);
    classes
        .iter()
        .map(|&class| numbers[class as usize])
        .collect()
}

/// The rows in the order of their hashes.
pub(super) fn sorted(hashes: &[u64]) -> Vec<u32> {
    order_by(hashes.len(), |row| hashes[row])
}

/// The runs of equal hashes among sorted rows.
pub(super) fn ties<'a>(hashes: &'a [u64], sorted: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    sorted.chunk_by(|&a, &b| hashes[a as usize] == hashes[b as usize])
}

/// The `rows` in a random order in which equal hashes are apart, so that equal rows fall into folds by chance.
pub(super) fn shuffled(rows: &[u32], hash: impl Fn(usize) -> u64) -> Vec<u32> {
    let hashes: Vec<u64> = rows.iter().map(|&row| hash(row as usize)).collect();
    let mut distinct = hashes.clone();
    for tie in ties(&hashes, &sorted(&hashes)) {
        tie.iter().zip(0..).for_each(|(&index, occurrence)| {
            distinct[index as usize] = extend(hashes[index as usize], occurrence)
        });
    }
    sorted(&distinct)
        .into_iter()
        .map(|index| rows[index as usize])
        .collect()
}
