//! Sorting networks on rows of keys, which sort every lane at once.

use fearless_simd::prelude::*;

/// The number of rows that are sorted in registers.
pub(super) const ROWS: usize = 16;

pub(super) type Rows<S> = [<S as Simd>::u32s; ROWS];

/// Batcher's odd-even merge sort.
const SORT: [(usize, usize); 63] = {
    let (mut pairs, mut count, mut run) = ([(0, 0); 63], 0, 1);
    while run < ROWS {
        let mut gap = run;
        while gap > 0 {
            let mut low = 0;
            while low + gap < ROWS {
                let in_phase = (low / gap % 2 == 0) == (gap == run);
                if in_phase && low / (2 * run) == (low + gap) / (2 * run) {
                    pairs[count] = (low, low + gap);
                    count += 1;
                }
                low += 1;
            }
            gap /= 2;
        }
        run *= 2;
    }
    pairs
};

/// Sorts a sequence that rises and then falls, or any rotation of one.
const BITONIC: [(usize, usize); 32] = {
    let (mut pairs, mut count) = ([(0, 0); 32], 0);
    while count < pairs.len() {
        let (gap, index) = (ROWS >> (1 + count / 8), count % 8);
        let low = index / gap * 2 * gap + index % gap;
        pairs[count] = (low, low + gap);
        count += 1;
    }
    pairs
};

/// Unrolls a network, so that every row stays in a register.
macro_rules! apply {
    ($network:ident, $rows:ident, $count:literal) => {
        seq_macro::seq!(STEP in 0..$count {
            let (low, high) = const { $network[STEP] };
            ($rows[low], $rows[high]) = ($rows[low].min($rows[high]), $rows[low].max($rows[high]));
        })
    };
}

#[inline(always)]
pub(super) fn sort<S: Simd>(rows: &mut Rows<S>) {
    apply!(SORT, rows, 63);
}

#[inline(always)]
pub(super) fn sort_bitonic<S: Simd>(rows: &mut Rows<S>) {
    apply!(BITONIC, rows, 32);
}

/// Transposes each square of rows and lanes.
#[inline(always)]
pub(super) fn transpose<S: Simd>(rows: &mut Rows<S>) {
    let side = S::u32s::LEN;
    seq_macro::seq!(ROUND in 1..=4 {
        if side >> ROUND > 0 {
            let before = *rows;
            seq_macro::seq!(PAIR in 0..8 {
                let pair: usize = PAIR;
                let (square, index) = (2 * pair / side * side, pair % (side / 2));
                let zipped = before[square + index].interleave(before[square + index + side / 2]);
                (rows[2 * pair], rows[2 * pair + 1]) = zipped;
            });
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A network that sorts all sequences of zeros and ones sorts everything.
    #[test]
    fn the_network_sorts() {
        for bits in 0..1u32 << ROWS {
            let mut values: Vec<_> = (0..ROWS).map(|row| bits >> row & 1).collect();
            for (low, high) in SORT {
                (values[low], values[high]) =
                    (values[low].min(values[high]), values[low].max(values[high]));
            }
            assert!(values.is_sorted(), "{bits:b}");
        }
    }
}
