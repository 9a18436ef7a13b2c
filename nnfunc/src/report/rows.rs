//! What each row adds to an estimate, as a table.

use super::{Estimate, Unit};
use crate::Side;
use std::io::{self, BufWriter, Write};

/// What each row adds to an estimate, in the estimate's unit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RowTable {
    /// Whether each logarithm is that of f/g, and not that of f.
    pub is_of_ratio: bool,
    /// One for each row that was used.
    pub rows: Vec<RowTerms>,
}

/// One line of a [`RowTable`]. A row without a [contribution](Estimate::contributions) has no values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RowTerms {
    /// The sample that the row is in.
    pub sample: Side,
    /// Where it came from.
    pub origin: RowOrigin,
    /// Its [`Contribution::value`](crate::Contribution::value).
    pub contribution: Option<f64>,
    /// The logarithm of the ratio of the densities at the row, or for one sample of its density.
    pub logarithm: Option<f64>,
}

/// Where a row of a sample came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowOrigin {
    /// Which of the caller's tables, from 0.
    pub table: usize,
    /// The position among that table's rows, from 0.
    pub row: usize,
}

impl Estimate {
    /// The [`contributions`](Estimate::contributions) as a table, with the rows of X and then those of Y.
    pub fn row_table(&self) -> RowTable {
        self.row_table_from(|table, row| RowOrigin { table, row })
    }

    /// The same for samples that were picked from tables, in the order of those. `origin` is given the number of a sample,
    /// which is 0 for X, and that of a row in it.
    pub fn row_table_from(&self, origin: impl Fn(usize, usize) -> RowOrigin) -> RowTable {
        let per_nat = self.unit.map_or(1.0, Unit::per_nat);
        let mut rows = Vec::new();
        for (index, (sample, contributions)) in
            Side::ALL.into_iter().zip(&self.contributions).enumerate()
        {
            for (row, found) in contributions.iter().enumerate() {
                rows.push(RowTerms {
                    sample,
                    origin: origin(index, row),
                    contribution: found.map(|found| found.value * per_nat),
                    logarithm: found.map(|found| found.ln_ratio().unwrap_or(found.ln_f) * per_nat),
                });
            }
        }
        rows.sort_by_key(|row| row.origin);
        let mut found = self.contributions.iter().flatten().flatten();
        RowTable {
            is_of_ratio: found.any(|found| found.ln_g.is_some()),
            rows,
        }
    }
}

impl RowTable {
    /// The names of its columns.
    pub fn header(&self) -> [&'static str; 4] {
        let logarithm = if self.is_of_ratio {
            "log_ratio"
        } else {
            "log_density"
        };
        ["sample", "row", "contribution", logarithm]
    }

    /// Writes it as CSV, with rows counted from 1. No cell holds text from the data.
    ///
    /// # Errors
    ///
    /// If the output fails.
    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        let cell = |value: Option<f64>| value.map(|value| format!("{value:?}")).unwrap_or_default();
        let mut output = BufWriter::new(output);
        writeln!(output, "{}", self.header().join(","))?;
        for terms in &self.rows {
            writeln!(
                output,
                "{},{},{},{}",
                terms.sample,
                terms.origin.row + 1,
                cell(terms.contribution),
                cell(terms.logarithm)
            )?;
        }
        output.flush()
    }
}
