//! Whether equal rows are copies of one record, or independent rows of one category.
//!
//! Rows that agree on one side of a question (the columns, for two samples) are copies if they agree on the other side
//! too (the sample). The rows of a category disagree there about as often as any two rows do.

use super::order;

/// Rows are copies if they disagree less than this share as often as any two rows.
const MOST_DISAGREEMENT: f64 = 0.25;

/// They may also be copies if they agree so many times as often as any two rows, and the finer side has at least this many
/// values for each distinct row. Those that disagree are then ties of a fine rounding.
const LEAST_AGREEMENT: f64 = 10.0;
const LEAST_VALUES_PER_ROW: f64 = 0.35;

/// The number of ordered pairs of equal hashes, and the number of distinct ones.
fn ties(hashes: &[u64]) -> [f64; 2] {
    let count = |[pairs, distinct]: [f64; 2], tie: &[u32]| {
        [
            pairs + tie.len() as f64 * (tie.len() - 1) as f64,
            distinct + 1.0,
        ]
    };
    order::ties(hashes, &order::sorted(hashes)).fold([0.0; 2], count)
}

/// Whether rows that are equal on the finer side are equal on the other as copies would be. `sides` are the rows' hashes.
pub(super) fn agree(sides: [&[u64]; 2]) -> bool {
    let [first, second] = sides.map(ties);
    let ([finer, values], [coarser, _]) = if first[0] <= second[0] {
        (first, second)
    } else {
        (second, first)
    };
    let [on_both, rows] = ties(&Vec::from_iter(
        sides[0]
            .iter()
            .zip(sides[1])
            .map(|(a, b)| a ^ b.rotate_left(1)),
    ));
    let by_chance = coarser / (sides[0].len() as f64).powi(2);
    finer - on_both <= MOST_DISAGREEMENT * (1.0 - by_chance) * finer
        || (on_both >= LEAST_AGREEMENT * by_chance * finer && values >= LEAST_VALUES_PER_ROW * rows)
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
