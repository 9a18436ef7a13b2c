//! Dealing whole samples into the mixture's cells.

use super::LEAST_IN_CELL;
use super::mixture::Mixture;
use crate::data::Sample;
use crate::random::Stream;
use crate::simd::{BLOCK, block};
use rayon::prelude::*;

/// Deals each sample, and drops components from the mixture until every cell has enough points of each.
pub(super) fn all(samples: &[Sample], mixture: &mut Mixture, stream: Stream) -> Vec<Deal> {
    loop {
        let deal = |(index, sample)| Deal::new(sample, mixture, stream.branch(index));
        let dealt: Vec<_> = samples.iter().enumerate().map(deal).collect();
        match (0..mixture.len())
            .find(|&cell| dealt.iter().any(|deal| deal.distinct[cell] < LEAST_IN_CELL))
        {
            Some(sparse) if mixture.len() > 1 => *mixture = mixture.without(sparse),
            _ => return dealt,
        }
    }
}

/// One sample's points, dealt into cells.
pub(super) struct Deal {
    pub(super) members: Vec<Vec<u32>>,
    /// By cell: the number of rows that are not copies of an earlier one.
    distinct: Vec<usize>,
    /// By block. Empty for a single cell.
    pub(super) ln_shares: Vec<[f32; BLOCK]>,
}

impl Deal {
    fn new(sample: &Sample, mixture: &Mixture, stream: Stream) -> Self {
        let (points, cells) = (&sample.points, mixture.len());
        if cells == 1 {
            return Self {
                members: vec![(0..points.len() as u32).collect()],
                distinct: vec![points.len()],
                ln_shares: Vec::new(),
            };
        }
        let deal = |index: usize| {
            // Copies go together, so that a query can tell its own from the rest.
            let uniform = |lane: usize| {
                stream.uniform(sample.original((index * BLOCK + lane).min(points.len() - 1)))
            };
            let (labels, ln_shares) = mixture.deal(points.block(index), uniform);
            (labels, block!(|i| ln_shares[i] as f32))
        };
        let (labels, ln_shares): (Vec<_>, _) = (0..points.block_count())
            .into_par_iter()
            .with_min_len(16)
            .map(deal)
            .unzip();
        let (mut members, mut distinct) = (vec![Vec::new(); cells], vec![0; cells]);
        for (row, &label) in labels.as_flattened()[..points.len()].iter().enumerate() {
            members[usize::from(label)].push(row as u32);
            distinct[usize::from(label)] += usize::from(sample.original(row) == row);
        }
        Self {
            members,
            distinct,
            ln_shares,
        }
    }
}
