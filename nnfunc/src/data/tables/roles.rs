//! The columns that say how the rows were drawn, and are no coordinates.

use super::conventions;
use super::error::{Result, TableErrorKind};
use super::header::Header;
use super::pairing::Pairing;
use super::selector::Selector;
use super::table::Table;
use crate::data::Sampling;

/// What a selection asks for.
#[derive(Clone, Debug, Default)]
pub(super) struct Asked {
    pub(super) weights: Option<Selector>,
    pub(super) are_logarithms: bool,
    pub(super) clusters: Option<Selector>,
    pub(super) is_independent: bool,
}

/// Those columns in one table.
#[derive(Clone, Copy, Default)]
pub(super) struct Roles {
    pub(super) weights: Option<usize>,
    pub(super) are_logarithms: bool,
    pub(super) clusters: Option<usize>,
    pub(super) is_independent: bool,
}

impl Asked {
    pub(super) fn find(&self, header: &Header) -> Result<Roles> {
        let find = |selector: &Option<Selector>| {
            selector.as_ref().map(|selector| header.find_one(selector))
        };
        Ok(self.at(
            find(&self.weights).transpose()?,
            find(&self.clusters).transpose()?,
        ))
    }

    /// Only one of two tables need have a column, as a posterior has weights and its prior has none. Without names, that
    /// is the wider table, if the other is narrower by just those columns.
    pub(super) fn find_in_both(&self, x: &Header, y: &Header) -> Result<[Roles; 2]> {
        let asked = self.weights.iter().chain(&self.clusters).count();
        let has_room = |own: &Header, other: &Header| own.len() + asked != other.len();
        let in_both = |selector: &Option<Selector>| -> Result<[Option<usize>; 2]> {
            let Some(selector) = selector else {
                return Ok([None; 2]);
            };
            let found = [x, y].map(|header| header.find_one(selector));
            Ok(match found {
                [Ok(column), _] if x.has_names() && y.has_names() => {
                    [Some(column), Pairing::new(x, y).namesake(column)?]
                }
                [Ok(in_x), Ok(in_y)] => [
                    has_room(x, y).then_some(in_x),
                    has_room(y, x).then_some(in_y),
                ],
                [Err(error), Err(_)] => return Err(error),
                [in_x, in_y] => [in_x.ok(), in_y.ok()],
            })
        };
        let weights = in_both(&self.weights)?;
        let clusters = in_both(&self.clusters)?;
        Ok([0, 1].map(|table| self.at(weights[table], clusters[table])))
    }

    fn at(&self, weights: Option<usize>, clusters: Option<usize>) -> Roles {
        Roles {
            weights,
            are_logarithms: self.are_logarithms,
            clusters,
            is_independent: self.is_independent,
        }
    }
}

impl Roles {
    pub(super) fn columns(self) -> impl Iterator<Item = usize> {
        self.weights.into_iter().chain(self.clusters)
    }

    /// With the columns that a sampler's names give these roles, of those that are `free`, unless the table's
    /// `sampling` has them filled.
    pub(super) fn or_by_convention(
        mut self,
        header: &Header,
        sampling: &Sampling,
        is_free: impl Fn(usize) -> bool,
    ) -> Self {
        if self.weights.is_none()
            && sampling.weights.is_none()
            && let Some((column, are_logarithms)) = conventions::weights(header)
            && is_free(column)
        {
            self.weights = Some(column);
            self.are_logarithms = are_logarithms;
        }
        if self.clusters.is_none() && sampling.clusters.is_none() && !self.is_independent {
            self.clusters = conventions::chains(header).filter(|&column| is_free(column));
        }
        self
    }

    /// The `table` without its last columns, which have these roles, and with what they say in its sampling.
    pub(super) fn apply(self, table: &Table, mut sampling: Sampling) -> Result<Table> {
        let first = table.columns.len() - self.columns().count();
        let mut own = first..;
        let mut next = || own.next().unwrap_or_default();
        if self.weights.is_some() {
            let weights = filled(table, next(), "weight")?;
            sampling = match self.are_logarithms {
                true => sampling.log_weights(weights),
                false => sampling.weights(weights),
            };
        }
        if self.clusters.is_some() {
            let column = next();
            let labels = table.columns[column].labels().unwrap_or_default();
            let codes = filled(table, column, "cluster")?;
            sampling = sampling.clusters(codes.iter().map(|&code| labels.get(code as usize)));
        }
        if self.is_independent {
            sampling = sampling.independent();
        }
        let mut table = table.only(&Vec::from_iter(0..first));
        table.sampling = sampling;
        Ok(table)
    }
}

/// The values of a column with a role. Leaving out a row for want of one would change what the others stand for, so only an
/// empty row may lack it. That is a gap in a series, and takes the value before it.
fn filled(table: &Table, column: usize, what: &str) -> Result<Vec<f64>> {
    let mut values = table.columns[column].values().to_vec();
    let mut last = 0.0;
    for row in table.rows.iter() {
        if !values[row].is_nan() {
            last = values[row];
        } else if table
            .columns
            .iter()
            .all(|cells| cells.values()[row].is_nan())
        {
            values[row] = last;
        } else {
            let predicate = format!(
                "is missing or NaN in row {}; every row needs its {what}",
                row + 1
            );
            return Err(table
                .header
                .column_error(TableErrorKind::Empty, column, &predicate));
        }
    }
    Ok(values)
}
