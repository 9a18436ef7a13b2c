//! The checks that every method makes, and the copy that they all work on.

use super::arrange::arrange;
use super::declared::{self, Declared};
use super::{Prepared, Sample, Sampling};
use crate::place::{Column, Side};
use crate::points::{Columns, Points};
use crate::settings::Settings;
use crate::simd::{BLOCK, block, vectorized};
use crate::{Error, MAX_COLUMNS, MAX_ROWS, MAX_VALUES, Result, Samples};
use std::ops::Range;

/// [`Samples`] behind a pointer, with a call for each block and not for each value.
pub(crate) trait Source: Sync {
    fn shape(&self) -> Result<(usize, usize)>;
    fn declarations(&self) -> Vec<Declared<'_>>;
    fn fill(&self, first_row: usize, last_row: usize, columns: &mut Columns);
    fn sampling(&self) -> Result<Sampling>;

    /// The number of columns that the limit applies to.
    fn widest_side(&self) -> usize {
        self.shape().map_or(0, |shape| shape.1)
    }

    /// Where the column at `axis` stands among those that the caller gave, and may have named.
    fn given_place(&self, axis: usize) -> usize {
        axis
    }

    /// The column at `axis`, as yet without a name.
    fn column(&self, axis: usize) -> Column {
        Column {
            index: axis,
            side: None,
            name: None,
        }
    }
}

impl<S: Samples> Source for S {
    fn shape(&self) -> Result<(usize, usize)> {
        Samples::shape(self)
    }

    fn declarations(&self) -> Vec<Declared<'_>> {
        let columns = Samples::shape(self).map_or(0, |shape| shape.1);
        let declared = |column| Declared {
            name: self.column_name(column),
            kind: self.column_kind(column),
            labels: self.column_labels(column),
        };
        (0..columns).map(declared).collect()
    }

    fn fill(&self, first_row: usize, last_row: usize, columns: &mut Columns) {
        for (axis, column) in columns.iter_mut().enumerate() {
            column.0 = block!(|lane| self.value((first_row + lane).min(last_row), axis));
        }
    }

    fn sampling(&self) -> Result<Sampling> {
        Ok(Samples::sampling(self))
    }
}

/// Sources with the same rows, side by side.
pub(crate) struct Joined<'a> {
    sources: &'a [&'a dyn Source],
    rows: usize,
    columns: Vec<Range<usize>>,
}

impl<'a> Joined<'a> {
    pub(crate) fn new(sources: &'a [&'a dyn Source]) -> Result<Self> {
        let rows = sources[0].shape()?.0;
        let mut columns = Vec::new();
        let mut start = 0;
        for (source, side) in sources.iter().zip(Side::ALL) {
            match source.shape()? {
                (_, 0) => return Err(Error::NoColumns),
                (found, _) if found != rows => return Err(Error::unequal_rows(rows, side, found)),
                (_, width) if (1..least_rows(0)).contains(&rows) && width >= least_rows(0) => {
                    return Err(Error::MoreColumnsThanRows {
                        side,
                        rows,
                        columns: width,
                    });
                }
                (_, width) => columns.push(start..start + width),
            }
            start = columns[columns.len() - 1].end;
        }
        // Once joined, narrow sides with few rows would look like one transposed sample.
        if rows < least_rows(0) {
            return Err(Error::TooFewRows {
                side: Side::X,
                rows,
                needed: least_rows(0),
            });
        }
        Ok(Self {
            sources,
            rows,
            columns,
        })
    }

    /// The columns that come from each source.
    pub(crate) fn groups(&self) -> Vec<Vec<usize>> {
        self.columns.iter().cloned().map(Vec::from_iter).collect()
    }
}

impl Source for Joined<'_> {
    fn widest_side(&self) -> usize {
        self.columns.iter().map(Range::len).max().unwrap_or(0)
    }

    fn declarations(&self) -> Vec<Declared<'_>> {
        self.sources
            .iter()
            .flat_map(|source| source.declarations())
            .collect()
    }

    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.rows, self.columns.iter().map(Range::len).sum()))
    }

    fn fill(&self, first_row: usize, last_row: usize, columns: &mut Columns) {
        for (source, range) in self.sources.iter().zip(&self.columns) {
            source.fill(first_row, last_row, &mut columns[range.clone()]);
        }
    }

    fn sampling(&self) -> Result<Sampling> {
        let mut sources = self.sources.iter();
        sources.try_fold(Sampling::new(), |all, source| {
            all.merged(source.sampling()?)
        })
    }

    fn column(&self, axis: usize) -> Column {
        let source = self.columns.partition_point(|range| range.end <= axis);
        Column {
            index: axis - self.columns[source].start,
            side: Side::among(source, self.sources.len()),
            name: None,
        }
    }
}

pub(crate) fn least_rows(dimension: usize) -> usize {
    (dimension + 3).max(10)
}

/// What is estimated from the samples.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Densities, which need more rows than columns.
    Densities,
    /// Ratios, which do not.
    Ratios,
}

impl Purpose {
    fn least_rows(self, columns: usize) -> usize {
        least_rows(if self == Self::Densities { columns } else { 0 })
    }
}

/// The samples as the default method takes them: [loaded](load), weighted, and in order if their rows are dependent.
pub(crate) fn prepare(
    sources: &[&dyn Source],
    settings: &Settings,
    purpose: Purpose,
) -> Result<Prepared> {
    let input = load(sources, &settings.names, purpose)?;
    let samplings: Vec<Sampling> = sources
        .iter()
        .map(|source| source.sampling())
        .collect::<Result<_>>()?;
    let needed = purpose.least_rows(input.columns.len());
    let mut input = arrange(input, &samplings, needed, settings.stream().branch(4))?;
    if purpose == Purpose::Densities {
        super::codes::declare(&mut input);
    }
    Ok(input)
}

/// Copies the samples. Afterwards each column has one kind in all of them, categories are numbered from 0 in the order
/// of their labels, and periodic values lie in [0, period). `names` count before the samples' own.
pub(crate) fn load(
    sources: &[&dyn Source],
    names: &[String],
    purpose: Purpose,
) -> Result<Prepared> {
    let shapes = sources
        .iter()
        .map(|source| source.shape())
        .collect::<Result<Vec<_>>>()?;
    for (index, &(rows, columns)) in shapes.iter().enumerate() {
        let side = Side::of(index);
        let needed = purpose.least_rows(columns);
        if columns == 0 {
            return Err(Error::NoColumns);
        } else if (1..needed).contains(&rows) && columns > rows && columns >= least_rows(0) {
            return Err(Error::MoreColumnsThanRows {
                side,
                rows,
                columns,
            });
        } else if rows > MAX_ROWS
            || sources[index].widest_side() > MAX_COLUMNS
            || rows * columns > MAX_VALUES
        {
            return Err(Error::TooLarge { rows, columns });
        } else if rows < needed {
            return Err(Error::TooFewRows { side, rows, needed });
        } else if columns != shapes[0].1 {
            return Err(Error::DimensionMismatch {
                x: shapes[0].1,
                y: columns,
            });
        }
    }
    let declarations: Vec<_> = sources.iter().map(|source| source.declarations()).collect();
    let column = |index: usize| {
        let own = declarations.iter().find_map(|sample| sample[index].name);
        let given = names.get(sources[0].given_place(index));
        Column {
            name: given.cloned().or(own.map(str::to_owned)),
            ..sources[0].column(index)
        }
    };
    let columns: Vec<_> = (0..shapes[0].1).map(column).collect();
    if let [x, y] = &declarations[..] {
        declared::require_same_order(x, y, &columns)?;
    }
    let mut samples = Vec::new();
    for (index, (source, (rows, dimension))) in sources.iter().zip(shapes).enumerate() {
        let points = Points::from_blocks(rows, dimension, |block, columns| {
            source.fill(block * BLOCK, rows - 1, columns)
        });
        if let Some((row, axis)) = first_not_finite(&points) {
            return Err(Error::NotFinite {
                side: columns[axis].side.unwrap_or(Side::of(index)),
                row,
                column: columns[axis].clone(),
                value: points.get(row, axis),
            });
        }
        samples.push(Sample::new(points));
    }
    let kinds = (0..columns.len())
        .map(|axis| declared::apply(axis, &columns[axis], &declarations, &mut samples))
        .collect::<Result<_>>()?;
    Ok(Prepared {
        columns,
        kinds,
        ..Prepared::of(samples)
    })
}

/// What the caller calls the category that a source has at a row and column.
pub(crate) fn label_at(source: &dyn Source, row: usize, column: usize) -> String {
    let declarations = source.declarations();
    let cells = Points::from_blocks(1, declarations.len(), |_, columns| {
        source.fill(row, row, columns)
    });
    let value = cells.get(0, column);
    let label = declarations[column]
        .labels
        .and_then(|labels| labels.get(value as usize));
    label.cloned().unwrap_or_else(|| value.to_string())
}

fn first_not_finite(points: &Points) -> Option<(usize, usize)> {
    let position = vectorized(
        #[inline(always)]
        || {
            points.all_columns().iter().position(|column| {
                column
                    .iter()
                    .fold(false, |any, value| any | !value.is_finite())
            })
        },
    )?;
    let cells = (position / points.dimension() * BLOCK..points.len())
        .flat_map(|row| (0..points.dimension()).map(move |axis| (row, axis)));
    cells
        .into_iter()
        .find(|&(row, axis)| !points.get(row, axis).is_finite())
}
