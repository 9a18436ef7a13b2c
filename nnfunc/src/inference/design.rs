//! Which rows depend on which. That turns their influences into a variance, and keeps them out of each other's models.
//!
//! Rows are summed in **batches**. An independent row or a cluster is one batch, and a series is cut into many, which
//! may be correlated with those near them. A **block** is a set of whole batches, with an equal share of each sample, that
//! depends on no block but the two next to it in number. The blocks take turns in the **folds**.

use super::spread::{LEAST_FREEDOM, Spread};
use crate::data::{Order, Sample};
use crate::points::{BATCHES, LongRun, at_rows, order_by};
use crate::simd::{inner_product, inner_product_by};
use foldhash::HashMap;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// More folds give each model more rows, but each row fewer neighbours.
pub(crate) const FOLDS: usize = 4;

/// There is the first of these numbers of blocks that leaves each a cluster, or so many autocorrelation times of a series,
/// or else the last.
const BLOCKS: [usize; 3] = [MOST_BLOCKS, 16, 8];
const TIMES_PER_BLOCK: f64 = 5.0;
pub(crate) const MOST_BLOCKS: usize = 32;

/// A test's stretches are so many autocorrelation times long, if that leaves as many as the fewest blocks.
const TIMES_PER_STRETCH: f64 = 8.0;

/// A series that is too short for its memory would otherwise seem to have lost all of its variance between stretches.
pub(crate) const MOST_LOST_SHARE: f64 = 0.75;

/// The default is for rows that are independent and in a random order.
#[derive(Clone, Default)]
pub(crate) struct Design {
    /// By row, or empty.
    places: Arc<[Place]>,
    /// The batches of each series. They come after all others.
    series: Arc<[Range<usize>]>,
}

#[derive(Clone, Copy)]
struct Place {
    batch: u32,
    block: u8,
    sample: u8,
}

/// Groups of rows that a test may treat as independent.
pub(crate) struct Stretches {
    /// Each row's group.
    pub(crate) of_rows: Vec<u32>,
    /// The share of a sum's variance that the squares of the groups' sums miss.
    pub(crate) lost_share: f64,
}

impl Place {
    /// Every eight blocks, the turns skip a fold. Otherwise a season that recurs every four blocks would fill one fold,
    /// and its rows would look alike to their neighbours there.
    fn fold(self) -> usize {
        let block = usize::from(self.block);
        (block + block / BLOCKS[2]) % FOLDS
    }
}

impl Design {
    /// For the samples' rows, one sample after the other. `records` number the rows from 0, with one number for all the
    /// copies of a row.
    pub(crate) fn new(samples: &[Sample], records: &[u32]) -> Self {
        let mut clusters = HashMap::default();
        for sample in samples {
            if let Order::Clusters(_, labels) = &sample.order {
                for &label in labels {
                    let next = records.len() + clusters.len();
                    clusters.entry(label).or_insert(next);
                }
            }
        }
        let blocks = samples.iter().map(blocks_for).min().unwrap_or(MOST_BLOCKS);
        let apart = records.len() + clusters.len();
        let mut places = Vec::with_capacity(records.len());
        let mut series: Vec<Range<usize>> = Vec::new();
        for (index, sample) in (0..).zip(samples) {
            let rows = sample.points.len();
            let place = |batch: usize, block: usize| Place {
                batch: batch as u32,
                block: block as u8,
                sample: index,
            };
            match &sample.order {
                Order::Independent => {
                    // The records are in a random order.
                    let own = records[places.len()..][..rows]
                        .iter()
                        .map(|&record| record as usize);
                    places.extend(own.map(|record| place(record, record % blocks)));
                }
                Order::Clusters(_, labels) => {
                    places.extend(labels.iter().map(|label| place(clusters[label], 0)));
                }
                Order::Series(_) => {
                    let first = series.last().map_or(apart, |batches| batches.end);
                    let count = BATCHES.min(rows);
                    places.extend(
                        (0..rows).map(|row| place(first + row * count / rows, row * blocks / rows)),
                    );
                    series.push(first..first + count);
                }
            }
        }
        deal(&mut places, records.len()..apart, blocks);
        Self {
            places: places.into(),
            series: series.into(),
        }
    }

    pub(crate) fn is_independent(&self) -> bool {
        self.places.is_empty()
    }

    pub(crate) fn has_series(&self) -> bool {
        !self.series.is_empty()
    }

    /// These rows. If that leaves a fold short, as when a few blocks hold most of them, they are cut into new blocks.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        let mut places = at_rows(&self.places, rows);
        let in_fold = |fold| places.iter().filter(|place| place.fold() == fold).count();
        if (0..FOLDS).any(|fold| 3 * FOLDS * in_fold(fold) <= 2 * places.len()) {
            let order = order_by(places.len(), |row| u64::from(places[row].batch));
            for sample in 0..2 {
                let own = Vec::from_iter(
                    order
                        .iter()
                        .filter(|&&row| places[row as usize].sample == sample),
                );
                for (rank, &&row) in own.iter().enumerate() {
                    places[row as usize].block = (rank * BLOCKS[2] / own.len()) as u8;
                }
            }
        }
        Self {
            places: places.into(),
            series: self.series.clone(),
        }
    }

    #[inline]
    pub(crate) fn fold(&self, row: u32) -> usize {
        match self.places.get(row as usize) {
            Some(place) => place.fold(),
            None => row as usize % FOLDS,
        }
    }

    /// Whether most rows are in one of the `categories` that has several rows, and none outside their block.
    pub(crate) fn confines(&self, categories: &[u32]) -> bool {
        let mut seen: HashMap<u32, (usize, u64)> = HashMap::default();
        for (&category, place) in categories.iter().zip(&*self.places) {
            let (rows, blocks) = seen.entry(category).or_default();
            *rows += 1;
            *blocks |= 1 << place.block;
        }
        let confined = seen
            .values()
            .filter(|(rows, blocks)| *rows > 1 && blocks.is_power_of_two());
        2 * confined.map(|(rows, _)| rows).sum::<usize>() > categories.len()
    }

    /// The block of each of these rows, or none if the rows are independent.
    pub(crate) fn blocks(&self, rows: &[u32]) -> Vec<u32> {
        let places = at_rows(&self.places, rows);
        places.iter().map(|place| u32::from(place.block)).collect()
    }

    /// Groups of rows whose sums of some `series` of values are nearly independent.
    pub(crate) fn stretches(
        &self,
        series: impl IntoIterator<Item = Vec<f64>>,
        weights: &[f64],
    ) -> Stretches {
        let terms = self.standardised(series, weights);
        let counts = self.batch_sums(&vec![1.0; weights.len()]);
        let apart = self.batches_apart(counts.len());
        let sums = Vec::from_iter(terms.iter().map(|terms| self.batch_sums(terms)));
        let mut variance: f64 = sums.iter().map(|sums| squares(&sums[..apart])).sum();
        let mut lost = variance
            / counts[..apart]
                .iter()
                .filter(|&&count| count > 0.0)
                .count()
                .max(1) as f64;

        let of_row = |row: usize| terms.iter().map(|terms| terms[row].powi(2)).sum();
        let if_independent = self.batch_sums(&Vec::from_iter((0..weights.len()).map(of_row)));
        let mut numbers = Vec::from_iter(0..counts.len() as u32);
        for batches in self.series.iter() {
            let total = |values: &[f64]| values[batches.clone()].iter().sum::<f64>();
            let own = long_run(&sums, batches);
            let time = (own / total(&if_independent)).max(1.0);
            let times = total(&counts) / time;
            let count = ((times / TIMES_PER_STRETCH) as usize)
                .max(BLOCKS[2])
                .min(batches.len());
            for (index, number) in numbers[batches.clone()].iter_mut().enumerate() {
                *number = (batches.start + index * count / batches.len()) as u32;
            }
            // Each cut loses about (τ − 1)/2 rows' worth of the variance, and centring loses τ.
            variance += own;
            lost += own * (0.5 * (time - 1.0) * count as f64 + time) / total(&counts).max(1.0);
        }
        Stretches {
            of_rows: match self.is_independent() {
                true => numbers,
                false => self
                    .places
                    .iter()
                    .map(|place| numbers[place.batch as usize])
                    .collect(),
            },
            lost_share: lost / variance.max(f64::MIN_POSITIVE),
        }
    }

    /// Of the weighted mean of the `values`.
    pub(crate) fn variance(&self, values: &[f64], weights: &[f64]) -> f64 {
        let terms = self.centred(values, weights);
        self.spread(0, &terms, weights).variance / weights.iter().sum::<f64>().powi(2)
    }

    /// Each weight times its value's distance from the weighted mean of its sample.
    pub(crate) fn centred(&self, values: &[f64], weights: &[f64]) -> Vec<f64> {
        let sample = |row: usize| {
            self.places
                .get(row)
                .map_or(0, |place| usize::from(place.sample))
        };
        let mut sums = [[0.0; 2]; 2];
        for (row, (value, weight)) in values.iter().zip(weights).enumerate() {
            sums[sample(row)][0] += weight * value;
            sums[sample(row)][1] += weight;
        }
        let means = sums.map(|[total, weight]| total / weight);
        let rows = values.iter().zip(weights).enumerate();
        rows.map(|(row, (value, weight))| weight * (value - means[sample(row)]))
            .collect()
    }

    /// Of the sum of some `terms` that are centred, and carry these `weights`. They are for the rows from the `first` on.
    pub(super) fn spread(&self, first: usize, terms: &[f64], weights: &[f64]) -> Spread {
        let sums = self.batch_sums_from(first, terms);
        let apart = self.batches_apart(sums.len());
        // Satterthwaite's count, if each batch varies as the square of its weight.
        let totals = &self.batch_sums_from(first, weights)[..apart];
        let count =
            squares(totals).powi(2) / inner_product_by(totals, totals, |a, b| (a * b).powi(2));
        let freedom = (count - 1.0).max(LEAST_FREEDOM);
        let mut spread = Spread::new(squares(&sums[..apart]) * (1.0 + freedom.recip()), freedom);
        for batches in self.series.iter() {
            let long_run = LongRun::of(&[&sums[batches.clone()]]);
            spread += Spread::new(long_run.variance, long_run.freedom);
        }
        // Dependence seldom helps, and never enough to be trusted to.
        spread.variance = spread.variance.max(squares(terms));
        spread
    }

    /// The sum of the variances of the totals of several `series` of centred terms, which is steadier than each.
    pub(crate) fn total_variance(&self, series: &[Vec<f64>]) -> f64 {
        let sums = Vec::from_iter(series.iter().map(|terms| self.batch_sums(terms)));
        let apart = self.batches_apart(sums[0].len());
        let mut variance: f64 = sums.iter().map(|sums| squares(&sums[..apart])).sum();
        variance += self
            .series
            .iter()
            .map(|batches| long_run(&sums, batches))
            .sum::<f64>();
        variance.max(series.iter().map(|terms| squares(terms)).sum())
    }

    /// How many times as much the weighted means of several `series` vary as they would among independent rows.
    pub(crate) fn inflation(
        &self,
        series: impl IntoIterator<Item = Vec<f64>>,
        weights: &[f64],
    ) -> f64 {
        if self.is_independent() {
            return 1.0;
        }
        match &self.standardised(series, weights)[..] {
            [] => 1.0,
            terms => self.total_variance(terms) / terms.len() as f64,
        }
    }

    /// The centred terms of each series that is not constant, with squares that add up to 1.
    fn standardised(
        &self,
        series: impl IntoIterator<Item = Vec<f64>>,
        weights: &[f64],
    ) -> Vec<Vec<f64>> {
        let of_values = |values: Vec<f64>| {
            let terms = self.centred(&values, weights);
            let size = squares(&terms).sqrt();
            (size > 0.0).then(|| terms.iter().map(|term| term / size).collect())
        };
        series.into_iter().filter_map(of_values).collect()
    }

    fn batch_sums(&self, terms: &[f64]) -> Vec<f64> {
        self.batch_sums_from(0, terms).into_owned()
    }

    /// For terms of the rows from the `first` on.
    fn batch_sums_from<'a>(&self, first: usize, terms: &'a [f64]) -> Cow<'a, [f64]> {
        if self.is_independent() {
            return terms.into();
        }
        let last = self.places.iter().map(|place| place.batch as usize).max();
        let len = self
            .series
            .last()
            .map_or(last.unwrap_or(0) + 1, |batches| batches.end);
        let mut sums = vec![0.0; len];
        for (place, term) in self.places[first..].iter().zip(terms) {
            sums[place.batch as usize] += term;
        }
        sums.into()
    }

    /// How many of so many `batches` are in no series.
    fn batches_apart(&self, batches: usize) -> usize {
        self.series.first().map_or(batches, |first| first.start)
    }
}

fn squares(values: &[f64]) -> f64 {
    inner_product(values, values)
}

/// The sum of the long-run variances of several lists of `sums`, over the `batches` of one series.
fn long_run(sums: &[Vec<f64>], batches: &Range<usize>) -> f64 {
    match &Vec::from_iter(sums.iter().map(|sums| &sums[batches.clone()]))[..] {
        [] => 0.0,
        own => LongRun::of(own).variance,
    }
}

fn blocks_for(sample: &Sample) -> usize {
    let rows = sample.points.len() as f64;
    let most = match &sample.order {
        Order::Independent => rows,
        Order::Series(memory) => rows / (TIMES_PER_BLOCK * memory.slowest),
        Order::Clusters(_, labels) => labels.chunk_by(|a, b| a == b).count() as f64,
    };
    BLOCKS
        .into_iter()
        .find(|&blocks| blocks as f64 <= most)
        .unwrap_or(BLOCKS[2])
}

/// Gives each of the `clusters`, from the largest down, to the one of so many `blocks` that has the least of its samples.
fn deal(places: &mut [Place], clusters: Range<usize>, blocks: usize) {
    let cluster = |place: &Place| {
        let batch = place.batch as usize;
        clusters.contains(&batch).then(|| batch - clusters.start)
    };
    let mut sizes = vec![[0u64; 2]; clusters.len()];
    for place in &*places {
        if let Some(cluster) = cluster(place) {
            sizes[cluster][usize::from(place.sample)] += 1;
        }
    }
    let mut loads = vec![[0; 2]; blocks];
    let mut chosen = vec![0; clusters.len()];
    for cluster in order_by(sizes.len(), |cluster| {
        !(sizes[cluster][0] + sizes[cluster][1])
    }) {
        let own = sizes[cluster as usize];
        let crowding = |&block: &usize| loads[block][0] * own[0] + loads[block][1] * own[1];
        let block = (0..blocks).min_by_key(crowding).unwrap_or(0);
        loads[block] = [0, 1].map(|sample| loads[block][sample] + own[sample]);
        chosen[cluster as usize] = block as u8;
    }
    for place in places {
        if let Some(cluster) = cluster(place) {
            place.block = chosen[cluster];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Memory;
    use crate::points::testing::{autoregression, normal_points};

    const MEMORY: Memory = Memory {
        slowest: 20.0,
        typical: 20.0,
    };

    fn design(rows: usize, order: Order) -> Design {
        let sample = Sample {
            order,
            ..Sample::new(normal_points(rows, 1, 1))
        };
        let all = Vec::from_iter(0..rows as u32);
        Design::new(&[sample], &all).select(&all)
    }

    #[test]
    fn independent_rows_give_their_variance_over_their_number() {
        let variance = Design::default().variance(&[1.0, 3.0, 1.0, 3.0], &[1.0; 4]);
        assert!((variance - 4.0 / 3.0 / 4.0).abs() < 1e-15);
    }

    #[test]
    fn equal_rows_in_a_cluster_count_as_one_weighted_row() {
        let clustered = design(5, Order::Clusters(MEMORY, vec![7, 8, 8, 8, 9]));
        let variance = clustered.variance(&[5.0, 1.0, 1.0, 1.0, 2.0], &[1.0; 5]);
        let weighted = Design::default().variance(&[5.0, 1.0, 2.0], &[1.0, 3.0, 1.0]);
        assert!((variance - weighted).abs() < 1e-15);
    }

    #[test]
    fn a_series_has_its_long_run_variance() {
        let series = design(10_000, Order::Series(MEMORY));
        let variance = |seed| series.variance(&autoregression(10_000, 0.9, seed), &[1.0; 10_000]);
        let mean = (0..100).map(variance).sum::<f64>() / 100.0;
        // (1 + ρ)/(1 − ρ) over the rows.
        assert!((mean / 19e-4 - 1.0).abs() < 0.15, "{mean}");
    }

    #[test]
    fn the_blocks_of_a_series_take_turns_in_the_folds() {
        let series = design(3210, Order::Series(MEMORY));
        let rows = Vec::from_iter(0..3210);
        let blocks = series.blocks(&rows);
        for row in 1..3210 {
            let is_same_block = blocks[row as usize] == blocks[row as usize - 1];
            assert_eq!(is_same_block, series.fold(row) == series.fold(row - 1));
        }
    }

    #[test]
    fn no_fold_is_short_even_if_one_block_holds_most_rows() {
        let labels = (0..1000).map(|row| row.max(900)).collect();
        let lopsided = design(1000, Order::Clusters(MEMORY, labels));
        for fold in 0..FOLDS {
            assert_eq!(
                (0..1000).filter(|&row| lopsided.fold(row) == fold).count(),
                250
            );
        }
    }
}
