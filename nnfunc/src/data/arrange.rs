//! From the rows as they were given to the rows that the default method takes: those that have weight, and in the order of
//! time if they depend on each other.

use super::lags::by_first_appearance;
use super::prepared::{Order, Survivors};
use super::repeats::RowIndex;
use super::sampling::Sequence;
use super::{Kind, Prepared, Sample, Sampling, effective_rows, nested, serial, weights};
use crate::place::Side;
use crate::points::at_rows;
use crate::random::Stream;
use crate::{Note, Result};
use std::iter::repeat_n;

/// So many clusters are enough to give a variance by themselves. Fewer are cut into stretches, like one series.
pub(super) const MANY_CLUSTERS: usize = 24;

/// So many also stay whole, if their rows are worth no more than this many independent ones each.
const LEAST_WHOLE_CLUSTERS: f64 = 8.0;
const MOST_ROWS_PER_WHOLE_CLUSTER: f64 = 3.0;

/// Runs of equal rows are a chain's rejected steps if this share of them never comes back.
const LEAST_UNIQUE_RUNS: f64 = 0.9;

/// They become weights if they leave at most this share of the rows. Fewer are ordinary copies.
const MOST_SHARE_OF_RUNS: f64 = 0.75;

/// A sample on its way.
#[derive(Clone)]
struct Rows {
    sample: Sample,
    /// Empty if none were declared.
    clusters: Vec<u64>,
    /// `None` for as long as the rows are the caller's.
    survivors: Option<Survivors>,
}

/// Applies a `Sampling` to each sample, and finds what it leaves open. Each must be worth the `needed` rows.
pub(super) fn arrange(
    mut input: Prepared,
    samplings: &[Sampling],
    needed: usize,
    stream: Stream,
) -> Result<Prepared> {
    let samples = std::mem::take(&mut input.samples);
    for (index, (sample, sampling)) in samples.into_iter().zip(samplings).enumerate() {
        let rows = Rows::weighted(
            sample,
            sampling,
            Side::of(index),
            needed,
            stream.branch(index),
        )?;
        let side = Side::among(index, samplings.len());
        let mut rows = match sampling.sequence {
            _ if sampling.clusters.is_some() => rows.in_clusters(&input.kinds),
            Sequence::Nothing => rows,
            Sequence::Time | Sequence::TimeGivenPast => rows.into_series(&input.kinds),
            Sequence::Unknown if !rows.sample.volume_variances.is_empty() => {
                input.notes.push(Note::Nested { side });
                rows
            }
            Sequence::Unknown => rows.searched(index, side, &mut input),
        };
        // Blocks that outlast the slowest column would keep whole seasons from the models, though no noise is shared.
        if let (Sequence::TimeGivenPast, Order::Series(memory)) =
            (sampling.sequence, &mut rows.sample.order)
        {
            memory.slowest = 1.0;
        }
        input.samples.push(rows.sample);
        input.origins[index] = rows.survivors;
    }
    Ok(input)
}

impl Rows {
    fn weighted(
        sample: Sample,
        sampling: &Sampling,
        side: Side,
        needed: usize,
        stream: Stream,
    ) -> Result<Self> {
        sampling.require_length(side, sample.points.len())?;
        let mut rows = Self {
            sample,
            clusters: sampling.clusters.as_deref().unwrap_or_default().to_vec(),
            survivors: None,
        };
        let Some(given) = &sampling.weights else {
            return Ok(rows);
        };
        let weights = weights::relative(given, side)?;
        if sampling.sequence == Sequence::Unknown
            && sampling.clusters.is_none()
            && let Some(live) = nested::live_points(&weights)
        {
            let variances = (0..weights.len()).map(|row| row as f64 / (live * live));
            rows.sample.volume_variances = variances.collect();
        }
        let weights = weights::without_light_rows(weights, side, needed, stream)?;
        let kept = (0..weights.len() as u32).filter(|&row| weights[row as usize] > 0.0);
        let kept = Vec::from_iter(kept);
        if kept.iter().any(|&row| weights[row as usize] != 1.0) {
            rows.sample.weights = weights;
        }
        Ok(rows.select(&kept))
    }

    fn len(&self) -> usize {
        self.sample.points.len()
    }

    /// These rows, in this order.
    fn select(&self, rows: &[u32]) -> Self {
        self.rearranged(rows, self.sample.places_of(rows))
    }

    /// These rows, which stand for the old ones at these `places`.
    fn rearranged(&self, rows: &[u32], places: Survivors) -> Self {
        let survivors = match &self.survivors {
            Some(earlier) => earlier.iter().map(|&row| places[row? as usize]).collect(),
            None => places,
        };
        Self {
            sample: self.sample.select(rows),
            clusters: at_rows(&self.clusters, rows),
            survivors: Some(survivors),
        }
    }

    /// Each run of a chain's repeats as one row with their weight. `None` if the rows are no such chain.
    fn without_repeats(&self) -> Option<Self> {
        let points = &self.sample.points;
        let mut firsts = Vec::new();
        let mut weights: Vec<f64> = Vec::new();
        let mut places = Vec::new();
        for row in 0..self.len() {
            let is_repeat = row > 0
                && points.row(row).eq(points.row(row - 1))
                && self.clusters.get(row) == self.clusters.get(row - 1);
            if !is_repeat {
                firsts.push(row as u32);
                weights.push(0.0);
            }
            weights[firsts.len() - 1] += self.sample.weight(row);
            places.push(Some(firsts.len() as u32 - 1));
        }
        if firsts.len() == self.len() || firsts.len() < super::least_rows(points.dimension()) {
            return None;
        }
        let mut joined = self.rearranged(&firsts, places);
        joined.sample.weights = weights;
        let distinct = RowIndex::new(&joined.sample.points).distinct_rows();
        (distinct as f64 >= LEAST_UNIQUE_RUNS * firsts.len() as f64).then_some(joined)
    }

    /// Whether it has many more rows than it does with its repeats `joined`.
    fn is_sticky(&self, joined: &Self) -> bool {
        joined.len() as f64 <= MOST_SHARE_OF_RUNS * self.len() as f64
    }

    fn into_series(mut self, kinds: &[Kind]) -> Self {
        self.sample.order = Order::Series(serial::memory(&self.sample.points, kinds));
        self
    }

    /// With the rows of each cluster together, and in their own order.
    fn in_clusters(self, kinds: &[Kind]) -> Self {
        let rows = self.select(&by_first_appearance(&self.clusters));
        let mut rows = rows
            .without_repeats()
            .filter(|joined| rows.is_sticky(joined))
            .unwrap_or(rows);

        let mut memory = serial::memory(&rows.sample.points, kinds);
        let mut first = 0;
        let weight_of = |cluster: &[u64]| {
            let own = first..first + cluster.len();
            first = own.end;
            own.map(|row| rows.sample.weight(row)).sum()
        };
        let clusters = rows.clusters.chunk_by(|a, b| a == b);
        let count = effective_rows(&Vec::from_iter(clusters.map(weight_of))).round();
        let are_alike_within =
            rows.len() as f64 / memory.slowest < MOST_ROWS_PER_WHOLE_CLUSTER * count;
        rows.sample.order = if count >= MANY_CLUSTERS as f64
            || (count >= LEAST_WHOLE_CLUSTERS && are_alike_within)
        {
            // Clusters that are sorted look like a slower series than they are.
            memory.typical = memory.typical.min(rows.len() as f64 / count);
            Order::Clusters(memory, std::mem::take(&mut rows.clusters))
        } else {
            Order::Series(memory)
        };
        rows
    }

    /// With a label for each of the `clusters` that the sample with another `index` does not have.
    fn labelled(&self, clusters: &serial::Groups, index: usize) -> Self {
        let labels = |&[start, end]: &[usize; 2]| repeat_n((2 * start + index) as u64, end - start);
        Self {
            clusters: clusters.edges.array_windows().flat_map(labels).collect(),
            ..self.clone()
        }
    }

    /// In clusters or as a series if the rows depend on those before them, with a note for the `input`. Otherwise as they
    /// are. They are its sample with this `index`.
    fn searched(self, index: usize, side: Option<Side>, input: &mut Prepared) -> Self {
        let kinds = &input.kinds;
        let apart = serial::chain_by_chain(&self.sample.points).map(|rows| self.select(&rows));
        let in_time = apart.as_ref().unwrap_or(&self);
        let Some(found) = serial::find(&in_time.sample.points, kinds) else {
            return self;
        };
        // Copies that merely stand together are no series.
        let joined = in_time.without_repeats();
        if joined
            .as_ref()
            .is_some_and(|joined| serial::find(&joined.sample.points, kinds).is_none())
        {
            return self;
        }
        let clusters_of = |rows: &Self| serial::clusters(&rows.sample.points, kinds);
        if let Some((rows, clusters)) = [&self]
            .into_iter()
            .chain(&apart)
            .find_map(|rows| Some((rows, clusters_of(rows)?)))
        {
            if clusters.count() == rows.len() {
                return rows.clone();
            }
            input.notes.push(Note::Grouped {
                side,
                column: input.columns[clusters.axis].clone(),
                clusters: clusters.count(),
            });
            return rows.labelled(&clusters, index).in_clusters(kinds);
        }
        let column = input.columns[found.axis].clone();
        input.notes.push(Note::Serial {
            side: column.side.or(side),
            column,
            correlation: found.correlation,
        });
        let joined = joined.filter(|joined| self.is_sticky(joined));
        let repeats = joined.as_ref().map(|joined| self.len() - joined.len());
        input
            .notes
            .extend(repeats.map(|rows| Note::Repeated { side, rows }));
        joined.or(apart).unwrap_or(self).into_series(kinds)
    }
}
