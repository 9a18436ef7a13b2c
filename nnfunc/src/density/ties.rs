//! Equal values within a column: rounding is spread out by seeded uniform noise, and an atom is refused.

use crate::data::{Grid, LEAST_MEASURED_VALUES, Meaning, Prepared, Sample, Values};
use crate::place::Side;
use crate::points::Moments;
use crate::random::Stream;
use crate::{Error, Note, Result};
use foldhash::fast::FixedState;
use rayon::prelude::*;
use std::collections::HashSet;

/// Looks at 32 √n random rows, which finds ties if one row in 200 has one. Fewer do no harm, since the search skips a
/// query's own copies anyway.
pub(super) fn are_present(samples: &[Sample]) -> bool {
    let rows = |(index, sample): (usize, &Sample)| {
        let (len, stream) = (sample.points.len(), Stream::new(index as u64));
        let mean_skip = ((len as f64).sqrt() / 32.0 - 1.0).max(0.0);
        if mean_skip == 0.0 {
            return Vec::from_iter(0..len);
        }
        let skip = |row: usize| (-(1.0 - stream.uniform(row)).ln() * mean_skip).round() as usize;
        Vec::from_iter(
            std::iter::successors(Some(0), |&row| Some(row + 1 + skip(row)))
                .take_while(|&row| row < len),
        )
    };
    let rows: Vec<_> = samples.iter().enumerate().map(rows).collect();
    (0..samples[0].points.dimension())
        .into_par_iter()
        .any(|axis| {
            let values = samples
                .iter()
                .zip(&rows)
                .flat_map(|(sample, rows)| rows.iter().map(|&row| sample.points.get(row, axis)));
            let mut seen = HashSet::with_capacity_and_hasher(
                rows.iter().map(Vec::len).sum(),
                FixedState::default(),
            );
            !values
                .into_iter()
                .all(|value| seen.insert((value + 0.0).to_bits()))
        })
}

/// `keys` gives each row of each sample a number, which only its copies share.
pub(super) fn spread(
    prepared: &mut Prepared,
    keys: &[Vec<u32>],
    scales: &[f64],
    stream: Stream,
) -> Result<()> {
    let mut variances = vec![Vec::new(); prepared.samples.len()];
    for (axis, &scale) in scales.iter().enumerate() {
        let column = TiedColumn::new(&prepared.samples, axis);
        column.report(prepared, scale)?;
        let stream = stream.branch(axis);
        for (index, (sample, keys)) in prepared.samples.iter_mut().zip(keys).enumerate() {
            sample.points.update(axis, |row, value| {
                column.spread(index, value, stream.uniform(keys[row] as usize))
            });
            let (own, step) = (&column.own[index], column.grid(index).typical_step());
            variances[index].push(step * step / 12.0);
            if step > 0.0 {
                sample.in_end_steps +=
                    f64::from(own.counts[0] + own.counts[own.counts.len() - 1]) / own.total as f64;
            }
        }
    }
    for (sample, variances) in prepared.samples.iter_mut().zip(variances) {
        sample.blur = blur(sample, &variances);
    }
    Ok(())
}

/// For a normal law, what noise of these variances in each column adds to the entropy. The points hold it twice: once
/// from the rounding, and once from being spread.
fn blur(sample: &Sample, variances: &[f64]) -> f64 {
    if variances.iter().all(|&variance| variance == 0.0) {
        return 0.0;
    }
    let Some(root) = Moments::robust(&sample.points).covariance.cholesky() else {
        return 0.0;
    };
    let shares = root
        .inverse()
        .diagonal()
        .iter()
        .zip(variances)
        .map(|(precision, variance)| precision * variance)
        .collect::<Vec<_>>();
    shares
        .into_iter()
        .map(|share| 0.5 * (share / (1.0 - 2.0 * share).max(0.02)).ln_1p())
        .sum()
}

struct TiedColumn {
    axis: usize,
    /// Each sample's values, counting copies of a row once.
    own: Vec<Values>,
    /// One for each sample, or one for both if they were recorded alike.
    grids: Vec<Grid>,
}

impl TiedColumn {
    fn new(samples: &[Sample], axis: usize) -> Self {
        let distinct = |sample| originals(sample, axis);
        let own: Vec<_> = samples
            .iter()
            .map(|sample| Values::new(distinct(sample)))
            .collect();
        let are_alike = match &own[..] {
            [x, y] => {
                let is_code = |a: &Values, b: &Values| {
                    a.values.len() < LEAST_MEASURED_VALUES && b.tied_share() > 0.8
                };
                is_code(x, y)
                    || is_code(y, x)
                    || (x.share_in(y) > 0.8 && y.share_in(x) > 0.8 && x.tied_share() > 0.0)
            }
            _ => false,
        };
        let grids: Vec<_> = if are_alike {
            vec![Grid::new(Values::new(samples.iter().flat_map(distinct)))]
        } else {
            own.iter().cloned().map(Grid::new).collect()
        };
        Self { axis, own, grids }
    }

    fn grid(&self, sample: usize) -> &Grid {
        &self.grids[sample.min(self.grids.len() - 1)]
    }

    /// Notes what was found, or refuses it.
    fn report(&self, prepared: &mut Prepared, scale: f64) -> Result<()> {
        let column = || prepared.columns[self.axis].clone();
        let rows = |value: f64| self.own.iter().map(|own| own.count_of(value)).sum();
        let step = self
            .grids
            .iter()
            .map(Grid::typical_step)
            .fold(0.0, f64::max)
            / scale;
        prepared.notes.extend((step > 0.0).then(|| Note::Rounded {
            column: column(),
            step,
        }));
        if let [x, y] =
            Vec::from_iter(self.grids.iter().map(|grid| grid.typical_step() / scale))[..]
            && x.min(y) > 0.0
            && x.max(y) > 1.5 * x.min(y)
            && self.own.iter().all(|own| own.tied_share() > 0.8)
        {
            prepared.notes.push(Note::StepsDiffer {
                column: column(),
                x,
                y,
            });
        }
        let rare = self
            .grids
            .iter()
            .flat_map(|grid| grid.with_meaning(|meaning| matches!(meaning, Meaning::RareAtom(_))));
        let commonest = rare
            .max_by_key(|&value| rows(value))
            .filter(|&value| rows(value) >= 20);
        prepared.notes.extend(commonest.map(|value| Note::RareAtom {
            column: column(),
            value: value / scale,
            rows: rows(value),
        }));

        for (index, own) in self.own.iter().enumerate() {
            if let Some(atom) = self
                .grids
                .iter()
                .flat_map(Grid::atoms)
                .find(|&atom| own.count_of(atom) > 1)
            {
                let share = own.count_of(atom) as f64 / own.total as f64;
                return Err(Error::Atom {
                    side: Side::of(index),
                    column: column(),
                    value: atom / scale,
                    share,
                });
            }
        }
        Ok(())
    }

    fn spread(&self, sample: usize, value: f64, uniform: f64) -> f64 {
        match self.grid(sample).meaning(value) {
            Some(Meaning::Rounded([below, above]) | Meaning::RareAtom([below, above])) => {
                value + (uniform * (below + above) - below)
            }
            _ => value,
        }
    }
}

fn originals(sample: &Sample, axis: usize) -> impl Iterator<Item = f64> {
    (0..sample.points.len())
        .filter(|&row| sample.original(row) == row)
        .map(move |row| sample.points.get(row, axis))
}
