//! The sets of rows whose densities are estimated together.
//!
//! Without labels that is all of them. Otherwise each label has a stratum, and neighbours are sought within it. A ball
//! that holds k of a whole sample's N rows then measures p(c) f(x | c) directly. A label with too few rows for that takes
//! p(c) f(x) instead, from a stratum of the whole sample.

use super::circle;
use super::geometry::Geometry;
use super::labels::LabelCounts;
use super::sample::Sample;
use super::ties::Rounding;
use crate::data::{Prepared, least_rows, require_full_rank};
use crate::random::Stream;
use crate::{Error, Result};
use rayon::prelude::*;

/// Which rows a stratum gives the densities of.
pub(super) enum Scope {
    /// All of them, since there are no labels.
    Whole,
    /// Those of one label, in each sample that has enough of them.
    Label {
        /// By the stratum's samples: the row that each of its points has in the whole sample.
        rows: Vec<Vec<u32>>,
    },
    /// Those of one sample whose labels are too rare. The stratum holds the sample's other rows too, as neighbours.
    RareLabels {
        /// By label.
        is_rare: Vec<bool>,
    },
}

pub(super) struct Stratum {
    pub(super) scope: Scope,
    pub(super) geometry: Geometry,
    /// By the stratum's samples.
    pub(super) parts: Vec<Part>,
}

/// What a stratum has of one sample.
pub(super) struct Part {
    pub(super) side: usize,
    /// The number of rows that it gives the densities of.
    pub(super) queries: usize,
    /// What rounding adds to their entropy.
    pub(super) rounding_entropy: f64,
    /// See [`Rounding::in_end_steps`].
    pub(super) in_end_steps: f64,
}

impl Scope {
    /// The row in the whole sample of a point of one of the stratum's samples.
    pub(super) fn whole_row(&self, sample: usize, row: u32) -> u32 {
        match self {
            Self::Label { rows } => rows[sample][row as usize],
            Self::Whole | Self::RareLabels { .. } => row,
        }
    }

    fn queries(&self, sample: &Sample) -> usize {
        match self {
            Self::RareLabels { is_rare } => sample
                .labels
                .iter()
                .filter(|&&label| is_rare[label as usize])
                .count(),
            Self::Whole | Self::Label { .. } => sample.len(),
        }
    }
}

impl Stratum {
    pub(super) fn queries(&self) -> usize {
        self.parts.iter().map(|part| part.queries).sum()
    }

    /// The mean over its samples.
    pub(super) fn rounding_entropy(&self) -> f64 {
        self.parts
            .iter()
            .map(|part| part.rounding_entropy)
            .sum::<f64>()
            / self.parts.len() as f64
    }

    /// The effective size of its smaller sample, and that sample's side.
    pub(super) fn smallest(&self) -> (f64, usize) {
        let sizes = self
            .geometry
            .samples
            .iter()
            .map(|sample| (sample.effective_len(), sample.side));
        sizes.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }
}

/// Splits the samples by label, and fits a geometry to each stratum. `input` names the columns and gives their kinds.
pub(super) fn fit(
    samples: Vec<Sample>,
    counts: &LabelCounts,
    rounding: &[Rounding],
    input: &Prepared,
    stream: Stream,
) -> Result<Vec<Stratum>> {
    let fit_one = |(index, (scope, samples)): (usize, (Scope, Vec<Sample>))| {
        let of_geometry = stream.branch(2 * index + 1);
        let of_circles = stream.branch(2 * index + 2);
        if matches!(scope, Scope::Label { .. }) {
            require_densities(&samples, input)?;
        }
        let samples = circle::on_a_line(samples, &input.kinds, of_circles);
        let part = |sample: &Sample| Part {
            side: sample.side,
            queries: scope.queries(sample),
            rounding_entropy: rounding[sample.side].entropy(&sample.points),
            in_end_steps: rounding[sample.side].in_end_steps,
        };
        let parts = samples.iter().map(part).collect();
        let geometry = Geometry::fit(samples, of_geometry).ok_or(Error::Degenerate)?;
        Ok(Stratum {
            scope,
            geometry,
            parts,
        })
    };
    // Collecting every result first makes the error the same on any number of threads.
    let strata: Vec<Result<Stratum>> = split(samples, counts.len())
        .into_par_iter()
        .enumerate()
        .map(fit_one)
        .collect();
    strata.into_iter().collect()
}

/// Refuses a column that is constant, or that others determine, within one label.
fn require_densities(samples: &[Sample], input: &Prepared) -> Result<()> {
    for sample in samples {
        if let Err(Error::Constant { column, .. } | Error::LinearlyDependent { column, .. }) =
            require_full_rank(&[&sample.points], &input.columns)
        {
            let cause = "within one category it is constant or a linear function of other columns, so the points have \
                         no density; leave it out";
            return Err(Error::Declaration {
                column,
                cause: cause.to_owned(),
            });
        }
    }
    Ok(())
}

fn split(samples: Vec<Sample>, labels: usize) -> Vec<(Scope, Vec<Sample>)> {
    if labels == 0 {
        return vec![(Scope::Whole, samples)];
    }
    let least = least_rows(samples[0].points.dimension());
    let mut rows_by_label = vec![Vec::new(); labels];
    let mut samples_by_label = vec![Vec::new(); labels];
    let mut strata = Vec::new();
    for sample in samples {
        let mut is_rare = vec![false; labels];
        for (label, rows) in rows_of_each_label(&sample, labels).into_iter().enumerate() {
            let distinct = rows
                .iter()
                .filter(|&&row| sample.original(row as usize) == row as usize);
            if distinct.count() < least {
                is_rare[label] = !rows.is_empty();
                continue;
            }
            samples_by_label[label].push(subset(&sample, &rows));
            rows_by_label[label].push(rows);
        }
        if is_rare.contains(&true) {
            strata.push((Scope::RareLabels { is_rare }, vec![sample]));
        }
    }
    for (rows, samples) in rows_by_label.into_iter().zip(samples_by_label) {
        if !samples.is_empty() {
            strata.push((Scope::Label { rows }, samples));
        }
    }
    strata
}

fn rows_of_each_label(sample: &Sample, labels: usize) -> Vec<Vec<u32>> {
    let mut rows = vec![Vec::new(); labels];
    for (row, &label) in (0..).zip(&sample.labels) {
        rows[label as usize].push(row);
    }
    rows
}

/// These rows, which ascend and include the original of each.
fn subset(sample: &Sample, rows: &[u32]) -> Sample {
    let originals = sample.copies.as_ref().map(|copies| {
        let position = |&row: &u32| {
            rows.partition_point(|&other| other < copies.originals[row as usize]) as u32
        };
        rows.iter().map(position).collect()
    });
    sample.select(rows, originals)
}
