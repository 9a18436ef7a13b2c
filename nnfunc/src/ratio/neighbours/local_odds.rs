//! A model's odds, times the ratio of the labels that a row's neighbours have to those that it expects of them.
//!
//! With the row's own label left out this is a held-out prediction, and with it left in a seen one. Where the model is
//! flat, the mean of their losses is close to the digamma estimator of Ross (2014).

use super::{Among, Group, Search};
use crate::Result;
use crate::ratio::model::{Targets, label_loss};
use crate::search::Neighbours;
use crate::simd::logistic;

const RANKS: [usize; 6] = [2, 4, 8, 15, 31, 63];

/// Imagined rows of each label that are as the model expects. They keep a few neighbours from overruling it.
const PSEUDO_COUNTS: [f32; 4] = [0.1, 0.4, 1.6, 6.4];

/// The choice of rank and pseudo-count is made on about so many blocks.
const TRIAL_BLOCKS: usize = 256;

/// What is added to a row's log odds, without its own label and with it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shift {
    pub(crate) held_out: f32,
    pub(crate) seen: f32,
}

/// Weighted numbers of rows.
#[derive(Clone, Copy, Default)]
struct Counts {
    all: f32,
    ones: f32,
    expected_ones: f32,
}

impl Counts {
    fn plus(self, other: Self) -> Self {
        Self {
            all: self.all + other.all,
            ones: self.ones + other.ones,
            expected_ones: self.expected_ones + other.expected_ones,
        }
    }

    fn shift(self, pseudo: f32) -> f32 {
        let odds = |ones: f32| (ones + pseudo) / ((self.all - ones).max(0.0) + pseudo);
        (odds(self.ones) / odds(self.expected_ones)).ln()
    }
}

#[derive(Clone, Copy)]
struct Row {
    counts: Counts,
    log_odds: f32,
}

fn around(rows: &[Row], block: &Neighbours, lane: usize, ranks: std::ops::Range<usize>) -> Counts {
    block.near[ranks]
        .iter()
        .map(|near| rows[near[lane] as usize].counts)
        .fold(Counts::default(), Counts::plus)
}

/// Each row's shift, under the rank and pseudo-count with the least held-out loss. `None` if no choice lowers it.
pub(crate) fn shifts(
    search: Search<'_>,
    targets: &Targets,
    log_odds: &[f64],
) -> Result<Option<Vec<Shift>>> {
    let row = |row: usize| {
        let (label, weight, log_odds) = (targets.values[row], targets.weights[row], log_odds[row]);
        let [all, ones, expected_ones] =
            [1.0, label, logistic(log_odds)].map(|share| (weight * share) as f32);
        Row {
            counts: Counts {
                all,
                ones,
                expected_ones,
            },
            log_odds: log_odds as f32,
        }
    };
    let groups = search.groups(Among::AllRows, targets.len(), row);
    let Some((rank, pseudo)) = best_choice(&groups[0]) else {
        return Ok(None);
    };
    let of_block = |rows: &[Row], block: &Neighbours| {
        let of_lane = |(lane, position): (usize, usize)| {
            let counts = around(rows, block, lane, 0..rank);
            Shift {
                held_out: counts.shift(pseudo),
                seen: counts.plus(rows[position].counts).shift(pseudo),
            }
        };
        block.positions.clone().enumerate().map(of_lane).collect()
    };
    Ok(Some(
        search
            .visit(&groups, Among::AllRows, rank, of_block)?
            .by_row,
    ))
}

fn best_choice(group: &Group<Row>) -> Option<(usize, f32)> {
    let rows = &group.data;
    let ranks =
        &RANKS[..RANKS.partition_point(|&rank| rank <= Among::AllRows.highest_rank(rows.len()))];
    let stride = rows.len().div_ceil(TRIAL_BLOCKS * crate::simd::BLOCK);
    let gains = |block: &Neighbours| {
        let mut gains = [[0.0; PSEUDO_COUNTS.len()]; RANKS.len()];
        for (lane, position) in block.positions.clone().enumerate() {
            let Row {
                counts: own,
                log_odds,
            } = rows[position];
            let loss =
                |shift: f32| f64::from(own.all * label_loss(log_odds + shift, own.ones / own.all));
            let mut counts = Counts::default();
            let mut first = 0;
            let before = loss(0.0);
            for (gains, &rank) in gains.iter_mut().zip(ranks) {
                counts = counts.plus(around(rows, block, lane, first..rank));
                gains
                    .iter_mut()
                    .zip(PSEUDO_COUNTS)
                    .for_each(|(gain, pseudo)| *gain += before - loss(counts.shift(pseudo)));
                first = rank;
            }
        }
        gains
    };
    let blocks = group
        .graph
        .map_some_blocks(stride, ranks[ranks.len() - 1], gains);
    let choices = (0..ranks.len())
        .flat_map(|rank| (0..PSEUDO_COUNTS.len()).map(move |pseudo| (rank, pseudo)));
    let gain = |(rank, pseudo): (usize, usize)| {
        (
            blocks.iter().map(|gains| gains[rank][pseudo]).sum::<f64>(),
            rank,
            pseudo,
        )
    };
    let best = choices
        .map(gain)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|best| best.0 > 0.0);
    best.map(|(_, rank, pseudo)| (ranks[rank], PSEUDO_COUNTS[pseudo]))
}
