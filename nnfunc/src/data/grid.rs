//! How a column was recorded: the steps that it was rounded to, and its atoms.

use super::meaning::{Meaning, meanings};
use super::values::Values;

/// A column with fewer values holds codes, not measurements.
pub(crate) const LEAST_MEASURED_VALUES: usize = 5;

/// Rounding is not worth a note if it makes a smaller share of ties, as single precision does.
const NOTED_TIED_SHARE: f64 = 0.05;

pub(crate) struct Grid {
    pub(crate) values: Values,
    /// One for each value, or none if no value is tied.
    meanings: Vec<Meaning>,
}

/// A rounded value that recurs.
struct Tie {
    rows: usize,
    step: f64,
}

impl Grid {
    pub(crate) fn new(values: Values) -> Self {
        let has_ties = values.tied_share() > 0.0;
        let meanings = if has_ties {
            meanings(&values)
        } else {
            Vec::new()
        };
        Self { values, meanings }
    }

    /// The median step over the rows that are rounded, or 0 if they are too few to matter.
    pub(crate) fn typical_step(&self) -> f64 {
        let mut ties = self.ties();
        let rows: usize = ties.iter().map(|tie| tie.rows).sum();
        if (rows - ties.len()) as f64 <= NOTED_TIED_SHARE * self.values.total as f64 {
            return 0.0;
        }
        ties.sort_unstable_by(|a, b| a.step.total_cmp(&b.step));
        let mut passed = 0;
        for tie in ties {
            passed += tie.rows;
            if 2 * passed >= rows {
                return tie.step;
            }
        }
        0.0
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = f64> {
        self.values_where(|meaning| meaning == Meaning::Atom)
    }

    pub(crate) fn rare_atoms(&self) -> impl Iterator<Item = f64> {
        self.values_where(|meaning| matches!(meaning, Meaning::RareAtom(_)))
    }

    /// `None` for a value that is not the grid's, or if no value is tied.
    pub(crate) fn meaning(&self, value: f64) -> Option<Meaning> {
        if self.meanings.is_empty() {
            return None;
        }
        self.values
            .position(value)
            .map(|index| self.meanings[index])
    }

    /// How far below and above it lie the values that round to this one of the grid's. `None` for an atom.
    pub(crate) fn cell(&self, value: f64) -> Option<[f64; 2]> {
        match self.meaning(value) {
            Some(Meaning::Rounded(cell)) => Some(cell),
            Some(Meaning::RareAtom(_) | Meaning::Atom) => None,
            None => Some([0.0; 2]),
        }
    }

    /// The value of the grid that any number rounds to, if there is one.
    pub(crate) fn round(&self, number: f64) -> Option<f64> {
        let values = &self.values.values;
        let next = values.partition_point(|&value| value < number);
        for index in [next, next.saturating_sub(1)] {
            if let Some(&Meaning::Rounded([below, above])) = self.meanings.get(index)
                && (-below..=above).contains(&(number - values[index]))
            {
                return Some(values[index]);
            }
        }
        None
    }

    fn ties(&self) -> Vec<Tie> {
        let mut ties = Vec::new();
        for (meaning, &count) in self.meanings.iter().zip(&self.values.counts) {
            if let Meaning::Rounded([below, above]) = meaning
                && count > 1
            {
                ties.push(Tie {
                    rows: count as usize,
                    step: below + above,
                });
            }
        }
        ties
    }

    fn values_where(&self, is_wanted: fn(Meaning) -> bool) -> impl Iterator<Item = f64> {
        let pairs = self.values.values.iter().zip(&self.meanings);
        pairs.filter_map(move |(&value, &meaning)| is_wanted(meaning).then_some(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::normal_values;

    /// The grid of 4000 normal values, each replaced by a function of its row and itself.
    fn grid(recorded: impl Fn(usize, f64) -> f64) -> Grid {
        let values = normal_values(4000, 1).into_iter().enumerate();
        Grid::new(Values::new(values.map(|(row, value)| recorded(row, value))))
    }

    #[test]
    fn finds_the_step_of_a_rounded_column() {
        let quarters = grid(|_, value| (4.0 * value).round() / 4.0);
        assert_eq!(quarters.typical_step(), 0.25);
        assert_eq!(quarters.cell(0.5), Some([0.125; 2]));
        assert_eq!(
            [0.6, 0.65, 9.0].map(|number| quarters.round(number)),
            [Some(0.5), Some(0.75), None]
        );
        assert_eq!(quarters.atoms().count(), 0);
        assert_eq!(grid(|_, value| value).typical_step(), 0.0);
    }

    #[test]
    fn significant_digits_have_a_step_for_each_decade() {
        let two_digits = grid(|_, value| {
            let value = 100.0 * (0.5 * value).exp();
            if value < 100.0 {
                value.round()
            } else {
                10.0 * (value / 10.0).round()
            }
        });
        assert_eq!(two_digits.cell(80.0), Some([0.5; 2]));
        assert_eq!(two_digits.cell(150.0), Some([5.0; 2]));
    }

    #[test]
    fn heaps_are_a_coarser_grid_and_not_atoms() {
        let heaped = grid(|row, value| {
            if row % 2 == 0 {
                (4.0 * value).round() / 4.0
            } else {
                value
            }
        });
        assert_eq!(heaped.cell(0.0), Some([0.125; 2]));
        assert_eq!(heaped.atoms().count(), 0);
    }

    #[test]
    fn an_atom_is_told_from_a_rare_one_by_its_share() {
        let with_atom = |rows| grid(|row, value| if row < rows { 0.3 } else { value });
        assert_eq!(Vec::from_iter(with_atom(200).atoms()), [0.3]);
        assert_eq!(with_atom(30).atoms().count(), 0);
        assert_eq!(Vec::from_iter(with_atom(30).rare_atoms()), [0.3]);
    }
}
