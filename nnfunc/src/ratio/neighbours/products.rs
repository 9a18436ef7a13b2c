//! Half of each row's standardised residual times the mean of its neighbours'.
//!
//! If the model's error at a row is δ standard deviations, it costs a loss of δ²/2. The noise of two rows is independent,
//! so the product has that mean for neighbours at distance zero, and has mean 0 at any distance if the model is right.

use super::Among;
use crate::ratio::tuning::MANY_ROWS;
use crate::search::Neighbours;
use crate::simd::BLOCK;

/// The highest rank of each shell of neighbours. The search keeps its results in sixteens, of which the row itself is one.
const RANKS: [usize; SHELLS] = [1, 2, 3, 4, 6, 8, 11, 15, 22, 31];

pub(crate) const SHELLS: usize = 10;

/// One product for each shell.
pub(crate) type Products = [f32; SHELLS];

/// The highest rank of each shell that is searched among so many rows. They reach at most half of a fold. Among
/// many rows, the noise of fifteen neighbours is small enough.
pub(crate) fn ranks(rows: usize) -> &'static [usize] {
    let highest = if rows < MANY_ROWS {
        Among::OwnFold.highest_rank(rows).div_ceil(2)
    } else {
        15
    };
    &RANKS[..RANKS.partition_point(|&rank| rank <= highest)]
}

pub(crate) fn highest_rank(rows: usize) -> usize {
    ranks(rows).last().copied().unwrap_or(0)
}

/// `residuals` gives a position's standardised residuals, in which the errors are independent, and its weight.
#[inline(always)]
pub(crate) fn of_block<const N: usize>(
    block: &Neighbours,
    residuals: impl Fn(usize) -> ([f32; N], f32),
) -> Vec<Products> {
    let mut products = vec![[0.0; SHELLS]; block.positions.len()];
    let mut first = 0;
    for (shell, &last) in RANKS
        .iter()
        .enumerate()
        .take_while(|(_, last)| **last <= block.near.len())
    {
        let mut sums = [[0.0; N]; BLOCK];
        for near in &block.near[first..last] {
            for (sums, &position) in sums.iter_mut().zip(near).take(products.len()) {
                let (values, weight) = residuals(position as usize);
                sums.iter_mut()
                    .zip(values)
                    .for_each(|(sum, value)| *sum += weight * value);
            }
        }
        let factor = 0.5 / (last - first) as f32;
        for ((products, sums), position) in
            products.iter_mut().zip(sums).zip(block.positions.clone())
        {
            products[shell] = factor
                * residuals(position)
                    .0
                    .iter()
                    .zip(sums)
                    .map(|(own, sum)| own * sum)
                    .sum::<f32>();
        }
        first = last;
    }
    products
}
