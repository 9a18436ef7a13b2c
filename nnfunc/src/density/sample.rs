//! A sample on its way from the input to the search.

use crate::data::effective_rows;
use crate::points::{Points, at_rows};
use crate::random::Stream;
use crate::simd::{BLOCK, Block, block};

#[derive(Clone)]
pub(crate) struct Sample {
    /// 0 for rows of X, and 1 for rows of Y.
    pub(super) side: usize,
    pub(super) points: Points,
    /// By block: what to add to a log density of these points to get one of the points before they were mapped.
    pub(super) offsets: Vec<[f32; BLOCK]>,
    /// By row. Empty without a categorical column.
    pub(super) labels: Vec<u32>,
    /// By row. Empty unless g is known.
    pub(super) ln_g: Vec<f64>,
    pub(super) copies: Option<Copies>,
}

impl Sample {
    pub(super) fn new(points: Points) -> Self {
        Self {
            side: 0,
            offsets: vec![[0.0; BLOCK]; points.block_count()],
            points,
            labels: Vec::new(),
            ln_g: Vec::new(),
            copies: None,
        }
    }

    /// These rows of a sample that has not been mapped yet. `originals` count among them.
    pub(super) fn select(&self, rows: &[u32], originals: Option<Vec<u32>>) -> Self {
        Self {
            side: self.side,
            labels: at_rows(&self.labels, rows),
            ln_g: at_rows(&self.ln_g, rows),
            copies: originals.map(Copies::new),
            ..Self::new(self.points.select(rows))
        }
    }

    pub(super) fn len(&self) -> usize {
        self.points.len()
    }

    pub(super) fn offset(&self, row: u32) -> f64 {
        f64::from(self.offsets.as_flattened()[row as usize])
    }

    /// The first row that this one is a copy of, or else the row itself.
    pub(super) fn original(&self, row: usize) -> usize {
        self.copies
            .as_ref()
            .map_or(row, |copies| copies.originals[row] as usize)
    }

    /// The rows that are not copies of an earlier one.
    pub(super) fn distinct_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&row| self.original(row) == row)
    }

    /// How many rows it takes to learn as much as from one independent row.
    pub(super) fn redundancy(&self) -> f64 {
        self.copies.as_ref().map_or(1.0, |copies| copies.redundancy)
    }

    /// The number of independent rows that would be as informative.
    pub(super) fn effective_len(&self) -> f64 {
        self.len() as f64 / self.redundancy()
    }

    /// A uniform number for each lane of a block. Copies get the same one, so that they stay together and a query can
    /// tell its own from the rest.
    pub(super) fn uniforms(&self, block: usize, stream: Stream) -> Block {
        let last = self.len() - 1;
        block!(|lane| stream.uniform(self.original((block * BLOCK + lane).min(last))))
    }
}

/// Which rows of a sample are copies of each other.
#[derive(Clone)]
pub(crate) struct Copies {
    /// For each row, the first row that equals it.
    pub(super) originals: Vec<u32>,
    /// The share of the distinct rows that occur 0, 1, 2, … times.
    pub(super) law: Vec<f64>,
    pub(super) redundancy: f64,
}

impl Copies {
    pub(super) fn new(originals: Vec<u32>) -> Self {
        let mut counts = multiplicities(&originals);
        counts.retain(|&count| count > 0);
        let most = counts.iter().copied().max().unwrap_or(0);
        let mut law = vec![0.0; most as usize + 1];
        for &count in &counts {
            law[count as usize] += (counts.len() as f64).recip();
        }
        let weights = Vec::from_iter(counts.into_iter().map(f64::from));
        let redundancy = originals.len() as f64 / effective_rows(&weights);
        Self {
            originals,
            law,
            redundancy,
        }
    }

    /// The most times that a row occurs.
    pub(super) fn most(&self) -> usize {
        self.law.len() - 1
    }

    /// The mean number of times that a distinct row occurs.
    pub(super) fn mean(&self) -> f64 {
        self.law
            .iter()
            .enumerate()
            .map(|(count, share)| count as f64 * share)
            .sum()
    }
}

/// For each row, the number of rows whose original it is.
pub(super) fn multiplicities(originals: &[u32]) -> Vec<u32> {
    let mut counts = vec![0; originals.len()];
    for &original in originals {
        counts[original as usize] += 1;
    }
    counts
}

/// The sizes of the whole samples, by side.
pub(super) struct Sizes {
    pub(super) rows: Vec<usize>,
    /// The numbers of independent rows that they are worth.
    pub(super) effective: Vec<f64>,
}

impl Sizes {
    pub(super) fn of(samples: &[Sample]) -> Self {
        Self {
            rows: samples.iter().map(Sample::len).collect(),
            effective: samples.iter().map(Sample::effective_len).collect(),
        }
    }

    /// The other side, or this one if there is only one.
    pub(super) fn other(&self, side: usize) -> usize {
        self.rows.len() - 1 - side
    }
}
