//! Equal values within a column: rounding, codes and atoms. Each is spread out by seeded uniform noise.

use super::values::{Meaning, Values};
use super::{Freedom, Prepared, Sample};
use crate::place::Side;
use crate::points::{Moments, quantile};
use crate::random::Stream;
use crate::{Error, Note, Result};
use foldhash::fast::FixedState;
use rayon::prelude::*;
use std::collections::HashSet;

/// A column with fewer values holds codes, not measurements.
const LEAST_MEASURED_VALUES: usize = 5;

/// A value that one sample has so often is not missing from the other by chance.
const LEAST_IN_CATEGORY: usize = 30;

/// Rounding is not worth a note if it makes a smaller share of ties, as single precision does.
const NOTED_TIED_SHARE: f64 = 0.05;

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
        Vec::from_iter(std::iter::successors(Some(0), |&row| Some(row + 1 + skip(row))).take_while(|&row| row < len))
    };
    let rows: Vec<_> = samples.iter().enumerate().map(rows).collect();
    (0..samples[0].points.dimension()).into_par_iter().any(|axis| {
        let values =
            samples.iter().zip(&rows).flat_map(|(sample, rows)| rows.iter().map(|&row| sample.points.get(row, axis)));
        let mut seen = HashSet::with_capacity_and_hasher(rows.iter().map(Vec::len).sum(), FixedState::default());
        !values.into_iter().all(|value| seen.insert((value + 0.0).to_bits()))
    })
}

/// `keys` gives each row of each sample a number, which only its copies share.
pub(super) fn spread(
    prepared: &mut Prepared,
    keys: &[Vec<u32>],
    scales: &[f64],
    freedom: Freedom,
    stream: Stream,
) -> Result<()> {
    let mut variances = vec![Vec::new(); prepared.samples.len()];
    for (axis, &scale) in scales.iter().enumerate() {
        let column = TiedColumn::new(&prepared.samples, axis);
        column.report(prepared, scale, freedom)?;
        prepared.unshared_categories += column.unshared_categories();
        let stream = stream.branch(axis);
        for (index, (sample, keys)) in prepared.samples.iter_mut().zip(keys).enumerate() {
            sample.points.update(axis, |row, value| column.spread(index, value, stream.uniform(keys[row] as usize)));
            let (own, step) = (&column.own[index], column.grid(index).typical_step());
            let is_code = own.values.len() < LEAST_MEASURED_VALUES && freedom != Freedom::None;
            prepared.has_categories |= is_code || !column.atoms.is_empty();
            variances[index].push(if is_code { 0.0 } else { step * step / 12.0 });
            if step > 0.0 {
                sample.in_end_steps += f64::from(own.counts[0] + own.counts[own.counts.len() - 1]) / own.total as f64;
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
    let Some(root) = Moments::robust(&sample.points).covariance.cholesky() else { return 0.0 };
    let shares = root
        .inverse()
        .diagonal()
        .iter()
        .zip(variances)
        .map(|(precision, variance)| precision * variance)
        .collect::<Vec<_>>();
    shares.into_iter().map(|share| 0.5 * (share / (1.0 - 2.0 * share).max(0.02)).ln_1p()).sum()
}

struct Grid {
    values: Values,
    /// Empty if no value is tied.
    meanings: Vec<Meaning>,
}

impl Grid {
    fn new(values: Values) -> Self {
        Self { meanings: if values.tied_share() > 0.0 { values.meanings() } else { Vec::new() }, values }
    }

    /// The rounded values that recur, with their numbers of rows and the widths of their intervals.
    fn rounded(&self) -> impl Iterator<Item = (usize, f64)> {
        self.meanings.iter().zip(&self.values.counts).filter_map(|(meaning, &count)| match meaning {
            Meaning::Rounded([below, above]) if count > 1 => Some((count as usize, below + above)),
            _ => None,
        })
    }

    /// The median width over the rows that are rounded, or 0 if they are too few to matter.
    fn typical_step(&self) -> f64 {
        let mut rounded: Vec<_> = self.rounded().collect();
        rounded.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let (rows, mut passed) = (rounded.iter().map(|cell| cell.0).sum::<usize>(), 0);
        let median = rounded.iter().find(|cell| {
            passed += cell.0;
            2 * passed >= rows
        });
        let matters = (rows - rounded.len()) as f64 > NOTED_TIED_SHARE * self.values.total as f64;
        median.filter(|_| matters).map_or(0.0, |cell| cell.1)
    }

    fn with_meaning(&self, wanted: fn(&Meaning) -> bool) -> impl Iterator<Item = f64> {
        self.meanings
            .iter()
            .zip(&self.values.values)
            .filter(move |(meaning, _)| wanted(meaning))
            .map(|(_, &value)| value)
    }
}

struct TiedColumn {
    axis: usize,
    /// Each sample's values, counting copies of a row once.
    own: Vec<Values>,
    /// One for each sample, or one for both if they were recorded alike.
    grids: Vec<Grid>,
    /// Each atom, and the width of the gap that is opened for it.
    atoms: Vec<(f64, f64)>,
}

impl TiedColumn {
    fn new(samples: &[Sample], axis: usize) -> Self {
        let distinct = |sample| originals(sample, axis);
        let own: Vec<_> = samples.iter().map(|sample| Values::new(distinct(sample))).collect();
        let are_alike = match &own[..] {
            [x, y] => {
                let is_code = |a: &Values, b: &Values| a.values.len() < LEAST_MEASURED_VALUES && b.tied_share() > 0.8;
                is_code(x, y) || is_code(y, x) || (x.share_in(y) > 0.8 && y.share_in(x) > 0.8 && x.tied_share() > 0.0)
            }
            _ => false,
        };
        let grids: Vec<_> = if are_alike {
            vec![Grid::new(Values::new(samples.iter().flat_map(distinct)))]
        } else {
            own.iter().cloned().map(Grid::new).collect()
        };

        let mut atoms: Vec<f64> =
            grids.iter().flat_map(|grid| grid.with_meaning(|meaning| *meaning == Meaning::Atom)).collect();
        atoms.sort_by(f64::total_cmp);
        atoms.dedup();
        let widest = own.iter().map(|own| &own.values).max_by_key(|values| values.len());
        let bulk = widest.map(|values| quantile(values, 0.9) - quantile(values, 0.1)).filter(|&bulk| bulk > 0.0);
        let bulk = bulk.unwrap_or_else(|| atoms.iter().fold(f64::MIN_POSITIVE, |size, atom| size.max(atom.abs())));
        // A gap is about as dense as the rest of the column.
        let share = |atom: f64| {
            own.iter().map(|own| own.count_of(atom) as f64 / own.total as f64).sum::<f64>() / own.len() as f64
        };
        let atoms = atoms.into_iter().map(|atom| (atom, bulk * share(atom) / (1.0 - share(atom)).max(0.2))).collect();
        Self { axis, own, grids, atoms }
    }

    fn grid(&self, sample: usize) -> &Grid {
        &self.grids[sample.min(self.grids.len() - 1)]
    }

    fn unshared_categories(&self) -> usize {
        let [x, y] = &self.own[..] else { return 0 };
        let is_unshared = |value: f64| [x.count_of(value), y.count_of(value)].contains(&0);
        let is_common = |value: f64| x.count_of(value) + y.count_of(value) >= LEAST_IN_CATEGORY;
        match &self.grids[..] {
            [shared] => shared.values.values.iter().filter(|&&value| is_unshared(value) && is_common(value)).count(),
            _ => self.atoms.iter().filter(|atom| is_unshared(atom.0)).count(),
        }
    }

    /// Notes what was found, or refuses it.
    fn report(&self, prepared: &mut Prepared, scale: f64, freedom: Freedom) -> Result<()> {
        let column = || prepared.columns[self.axis].clone();
        let rows = |value: f64| self.own.iter().map(|own| own.count_of(value)).sum();
        let step = self.grids.iter().map(Grid::typical_step).fold(0.0, f64::max) / scale;
        prepared.notes.extend((step > 0.0).then(|| Note::Rounded { column: column(), step }));
        if let [x, y] = Vec::from_iter(self.grids.iter().map(|grid| grid.typical_step() / scale))[..]
            && x.min(y) > 0.0
            && x.max(y) > 1.5 * x.min(y)
            && self.own.iter().all(|own| own.tied_share() > 0.8)
        {
            prepared.notes.push(Note::StepsDiffer { column: column(), x, y });
        }
        let rare =
            self.grids.iter().flat_map(|grid| grid.with_meaning(|meaning| matches!(meaning, Meaning::RareAtom(_))));
        let commonest = rare.max_by_key(|&value| rows(value)).filter(|&value| rows(value) >= 20);
        prepared.notes.extend(commonest.map(|value| Note::RareAtom {
            column: column(),
            value: value / scale,
            rows: rows(value),
        }));
        prepared.notes.extend(self.atoms.iter().map(|&(atom, _)| Note::Atom {
            column: column(),
            value: atom / scale,
            rows: rows(atom),
        }));

        for (index, own) in self.own.iter().enumerate() {
            let (side, share) = (Side::of(index), |value: f64| own.count_of(value) as f64 / own.total as f64);
            for &(atom, _) in self.atoms.iter().filter(|atom| own.count_of(atom.0) > 1) {
                let (column, value, share) = (column(), atom / scale, share(atom));
                if freedom == Freedom::None {
                    return Err(Error::Atom { side, column, value, share });
                }
                if self.own.iter().any(|other| other.count_of(atom) == 0) {
                    prepared.unmatched[index] = Some(Error::UnmatchedAtom { side, column, value, share });
                }
            }
        }
        Ok(())
    }

    fn spread(&self, sample: usize, value: f64, uniform: f64) -> f64 {
        let opened = self.atoms.iter().take_while(|atom| atom.0 < value).map(|atom| atom.1).sum::<f64>();
        let grid = self.grid(sample);
        let meaning = (!grid.meanings.is_empty())
            .then(|| grid.values.position(value))
            .flatten()
            .map(|index| grid.meanings[index]);
        let [below, above] = match (self.atoms.iter().find(|atom| atom.0 == value), meaning) {
            (Some(&(_, width)), _) => [0.0, width],
            (None, Some(Meaning::Rounded(cell) | Meaning::RareAtom(cell))) => cell,
            (None, _) => [0.0; 2],
        };
        value + opened + (uniform * (below + above) - below)
    }
}

fn originals(sample: &Sample, axis: usize) -> impl Iterator<Item = f64> {
    (0..sample.points.len()).filter(|&row| sample.original(row) == row).map(move |row| sample.points.get(row, axis))
}
