//! The ties in one column, and the interval that each value is spread over.

use crate::data::{Grid, Kind, LEAST_MEASURED_VALUES, Meaning, Values};
use crate::density::sample::Sample;
use crate::density::tuning::{MOST_ROWS, NOTED_ATOM_ROWS, NOTED_STEP_RATIO};
use crate::place::{Column, STEP_DIGITS, Side, brief};
use crate::{Error, Note, Result};

pub(super) struct TiedColumn<'a> {
    name: &'a Column,
    kind: Kind,
    /// What the caller's values have been multiplied by.
    factor: f64,
    /// By sample, counting the copies of a row once.
    values: Vec<Values>,
    /// One for each sample, or one for both if they were recorded alike.
    grids: Vec<Grid>,
}

impl<'a> TiedColumn<'a> {
    /// Refuses an atom, and values that cannot have the declared step.
    pub(super) fn new(
        samples: &[Sample],
        axis: usize,
        name: &'a Column,
        kind: Kind,
        factor: f64,
    ) -> Result<Self> {
        let values: Vec<Values> = samples
            .iter()
            .map(|sample| Values::new(distinct(sample, axis)))
            .collect();
        let grids = match &values[..] {
            [x, y] if are_recorded_alike(x, y, kind) => {
                let pooled = samples.iter().flat_map(|sample| distinct(sample, axis));
                vec![Grid::new(Values::new(pooled))]
            }
            _ => values.iter().cloned().map(Grid::new).collect(),
        };
        let column = Self {
            name,
            kind,
            factor,
            values,
            grids,
        };
        column.refuse_finer_values()?;
        column.refuse_atoms()?;
        Ok(column)
    }

    /// The typical step of a sample, or 0 if it is not rounded.
    pub(super) fn step(&self, side: usize) -> f64 {
        match self.kind {
            Kind::Rounded { step } => step,
            _ => self.grid(side).typical_step(),
        }
    }

    /// The point at the share `uniform` of the interval that a value stands for.
    pub(super) fn dithered(&self, side: usize, value: f64, uniform: f64) -> f64 {
        if let Kind::Rounded { step } = self.kind {
            return value + (uniform - 0.5) * step;
        }
        match self.grid(side).meaning(value) {
            Some(Meaning::Rounded([below, above]) | Meaning::RareAtom([below, above])) => {
                value + (uniform * (below + above) - below)
            }
            Some(Meaning::Atom) | None => value,
        }
    }

    /// The share of a sample's rows in its first and last steps, inside which its law may end.
    pub(super) fn share_in_end_steps(&self, side: usize) -> f64 {
        let Values {
            values,
            counts,
            total,
        } = &self.values[side];
        let last = values.len() - 1;
        let step = self.step(side);
        if step == 0.0 {
            return 0.0;
        }
        // A law that goes all round a circle has no end: its last value is one step from its first.
        if let Kind::Periodic { period } = self.kind
            && ((values[0] + period - values[last]) / step).round() <= 1.0
        {
            return 0.0;
        }
        f64::from(counts[0] + counts[last]) / *total as f64
    }

    pub(super) fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        let column = || self.name.clone();
        let [x, y] = [0, self.values.len() - 1].map(|side| self.step(side) / self.factor);
        let step = x.max(y);
        if step > 0.0 {
            notes.push(Note::Rounded {
                column: column(),
                step,
            });
        }
        let are_tied = self
            .values
            .iter()
            .all(|values| values.tied_share() > MOST_ROWS);
        if are_tied && x.min(y) > 0.0 && step > NOTED_STEP_RATIO * x.min(y) {
            notes.push(Note::StepsDiffer {
                column: column(),
                x,
                y,
            });
        }

        let rows_at = |value: f64| -> usize {
            self.values
                .iter()
                .map(|values| values.count_of(value))
                .sum()
        };
        let rare_atoms = self.grids.iter().flat_map(Grid::rare_atoms);
        if let Some(value) = rare_atoms.max_by_key(|&value| rows_at(value))
            && rows_at(value) >= NOTED_ATOM_ROWS
        {
            notes.push(Note::RareAtom {
                column: column(),
                value: self.as_given(value),
                rows: rows_at(value),
            });
        }
        notes
    }

    fn grid(&self, side: usize) -> &Grid {
        &self.grids[side.min(self.grids.len() - 1)]
    }

    /// A value as the caller knows it.
    fn as_given(&self, value: f64) -> f64 {
        match self.kind {
            Kind::Periodic { period } => value.rem_euclid(period) / self.factor,
            _ => value / self.factor,
        }
    }

    fn refuse_finer_values(&self) -> Result<()> {
        let gap = self
            .values
            .iter()
            .map(Values::smallest_gap)
            .fold(f64::INFINITY, f64::min);
        match self.kind {
            Kind::Rounded { step } if (gap / step).round() < 1.0 => Err(Error::Declaration {
                column: self.name.clone(),
                cause: format!(
                    "its step is {}, but two of its values are only {} apart",
                    brief(step / self.factor, STEP_DIGITS),
                    brief(gap / self.factor, STEP_DIGITS)
                ),
            }),
            _ => Ok(()),
        }
    }

    fn refuse_atoms(&self) -> Result<()> {
        for (side, values) in self.values.iter().enumerate() {
            // A step so coarse that it leaves only a few values may well put most rows on one.
            if matches!(self.kind, Kind::Rounded { .. })
                && values.values.len() < LEAST_MEASURED_VALUES
            {
                continue;
            }
            let mut atoms = self.grids.iter().flat_map(Grid::atoms);
            if let Some(atom) = atoms.find(|&atom| values.count_of(atom) > 1) {
                return Err(Error::Atom {
                    side: Side::of(side),
                    column: self.name.clone(),
                    value: self.as_given(atom),
                    share: values.count_of(atom) as f64 / values.total as f64,
                });
            }
        }
        Ok(())
    }
}

fn distinct(sample: &Sample, axis: usize) -> impl Iterator<Item = f64> {
    sample
        .distinct_rows()
        .map(move |row| sample.points.get(row, axis))
}

/// Whether two samples have mostly the same tied values, or hold codes, which mean the same in both.
fn are_recorded_alike(x: &Values, y: &Values, kind: Kind) -> bool {
    let has_codes = |own: &Values, other: &Values| {
        kind == Kind::Inferred
            && own.values.len() < LEAST_MEASURED_VALUES
            && other.tied_share() > MOST_ROWS
    };
    let share_values =
        x.tied_share() > 0.0 && x.share_in(y) > MOST_ROWS && y.share_in(x) > MOST_ROWS;
    share_values || has_codes(x, y) || has_codes(y, x)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::{column_names, from_columns};

    /// Each value a hundred times.
    fn sample(values: &[f64]) -> Sample {
        Sample::new(from_columns(&[values.repeat(100)]))
    }

    #[test]
    fn a_few_values_are_codes_unless_they_are_declared_measurements() {
        let samples = [sample(&[0.0, 2.0, 4.0]), sample(&[0.0, 1.0, 2.0, 3.0, 4.0])];
        let names = column_names(1);
        let step_of_x = |kind| {
            TiedColumn::new(&samples, 0, &names[0], kind, 1.0)
                .unwrap()
                .step(0)
        };
        assert_eq!(step_of_x(Kind::Inferred), 1.0);
        assert_eq!(step_of_x(Kind::Continuous), 2.0);
    }

    #[test]
    fn a_grid_that_closes_its_circle_has_no_end_steps() {
        let samples = [sample(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])];
        let names = column_names(1);
        let share = |period| {
            let column = TiedColumn::new(&samples, 0, &names[0], Kind::Periodic { period }, 1.0);
            column.unwrap().share_in_end_steps(0)
        };
        assert_eq!([8.0, 9.0].map(share), [0.0, 0.25]);
    }
}
