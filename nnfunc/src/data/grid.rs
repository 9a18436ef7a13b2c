//! How a column was recorded: the steps that it was rounded to, and its atoms.

use super::values::{Meaning, Values};

/// A column with fewer values holds codes, not measurements.
pub(crate) const LEAST_MEASURED_VALUES: usize = 5;

/// Rounding is not worth a note if it makes a smaller share of ties, as single precision does.
const NOTED_TIED_SHARE: f64 = 0.05;

pub(crate) struct Grid {
    pub(crate) values: Values,
    /// Empty if no value is tied.
    meanings: Vec<Meaning>,
}

impl Grid {
    pub(crate) fn new(values: Values) -> Self {
        Self {
            meanings: if values.tied_share() > 0.0 {
                values.meanings()
            } else {
                Vec::new()
            },
            values,
        }
    }

    /// The rounded values that recur, with their numbers of rows and the widths of their intervals.
    fn rounded(&self) -> impl Iterator<Item = (usize, f64)> {
        self.meanings.iter().zip(&self.values.counts).filter_map(
            |(meaning, &count)| match meaning {
                Meaning::Rounded([below, above]) if count > 1 => {
                    Some((count as usize, below + above))
                }
                _ => None,
            },
        )
    }

    /// The median width over the rows that are rounded, or 0 if they are too few to matter.
    pub(crate) fn typical_step(&self) -> f64 {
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

    pub(crate) fn with_meaning(&self, wanted: fn(&Meaning) -> bool) -> impl Iterator<Item = f64> {
        self.meanings
            .iter()
            .zip(&self.values.values)
            .filter(move |(meaning, _)| wanted(meaning))
            .map(|(_, &value)| value)
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = f64> {
        self.with_meaning(|meaning| *meaning == Meaning::Atom)
    }

    pub(crate) fn meaning(&self, value: f64) -> Option<Meaning> {
        (!self.meanings.is_empty())
            .then(|| self.values.position(value))
            .flatten()
            .map(|index| self.meanings[index])
    }

    /// How far below and above it lie the values that round to this one of the grid's. `None` for an atom.
    pub(crate) fn cell(&self, value: f64) -> Option<[f64; 2]> {
        match self.meaning(value) {
            Some(Meaning::Rounded(cell)) => Some(cell),
            Some(_) => None,
            None => Some([0.0; 2]),
        }
    }

    /// The value of the grid that any number rounds to, if there is one.
    pub(crate) fn round(&self, number: f64) -> Option<f64> {
        let next = self.values.values.partition_point(|&value| value < number);
        let holds = |&index: &usize| match self.meanings.get(index) {
            Some(Meaning::Rounded([below, above])) => {
                (-below..=*above).contains(&(number - self.values.values[index]))
            }
            _ => false,
        };
        [next, next.saturating_sub(1)]
            .into_iter()
            .find(holds)
            .map(|index| self.values.values[index])
    }
}
