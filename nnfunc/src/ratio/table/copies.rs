//! Whether equal rows are copies of one record, or independent rows of one category.
//!
//! Rows that agree on one side of a question (the columns, for two samples) are copies if they agree on the other side
//! too (the sample). The rows of a category disagree there about as often as any two rows do.

use super::order;

/// Rows are copies if they disagree less than this share as often as any two rows.
const MOST_DISAGREEMENT: f64 = 0.25;

/// The number of ordered pairs of equal hashes.
fn equal_pairs(hashes: &[u64]) -> f64 {
    order::ties(hashes, &order::sorted(hashes)).map(|tie| tie.len() as f64 * (tie.len() - 1) as f64).sum()
}

/// Whether rows that are equal on the finer side are nearly always equal on the other. `sides` are the rows' hashes.
pub(super) fn agree(sides: [&[u64]; 2]) -> bool {
    let [first, second] = sides.map(equal_pairs);
    let on_both = equal_pairs(&Vec::from_iter(sides[0].iter().zip(sides[1]).map(|(a, b)| a ^ b.rotate_left(1))));
    let (finer, coarser) = (first.min(second), first.max(second));
    let by_chance = 1.0 - coarser / (sides[0].len() as f64).powi(2);
    finer - on_both <= MOST_DISAGREEMENT * by_chance * finer
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::mix;

    #[test]
    fn copies_keep_their_label_and_categories_do_not() {
        let records = Vec::from_iter((0..3000).map(|row| mix(row / 10)));
        let of_record = Vec::from_iter(records.iter().map(|record| mix(record & 1)));
        let of_row = Vec::from_iter((0..3000).map(|row| mix(mix(row) & 1)));
        assert!(agree([&records, &of_record]) && agree([&of_record, &records]));
        assert!(!agree([&records, &of_row]) && !agree([&of_row, &records]));
    }
}
