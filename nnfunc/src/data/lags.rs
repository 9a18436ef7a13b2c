//! From series to rows that hold each step beside the steps before it.
//!
//! The lags are applied first, and then the rows with a gap are left out. No row reaches past the edge of its trial.

use super::{Kind, Samples, Sampling};
use crate::place::{Column, Side};
use crate::points::order_by;
use crate::{Error, Result};
use foldhash::HashMap;
use std::ops::RangeInclusive;

/// Series of the same steps, with the steps of each trial together. A place is a position in that order.
pub(crate) struct Timeline<'a> {
    series: Vec<Series<'a>>,
    /// The caller's row at each place.
    rows: Vec<u32>,
    /// The places of the trial that each place is in.
    trials: Vec<[u32; 2]>,
    sampling: Sampling,
}

struct Series<'a> {
    samples: &'a dyn Samples,
    /// What to call each column.
    names: Vec<String>,
    /// At each place, how many steps up to and with it have no gap.
    unbroken: Vec<u32>,
}

/// Some successive values of one of the series. A lag counts back from a row's own step, or forward if it is negative.
#[derive(Clone)]
pub(crate) struct Window {
    pub(crate) series: usize,
    pub(crate) lags: RangeInclusive<isize>,
}

impl<'a> Timeline<'a> {
    /// Each of the `series` comes with the side that messages name it by. `names` are for all their columns in turn, and
    /// count before their own.
    pub(crate) fn new(series: &[(Side, &'a dyn Samples)], names: &[String]) -> Result<Self> {
        let len = series[0].1.shape()?.0;
        let mut sampling = Sampling::new();
        for &(side, samples) in series {
            match samples.shape()? {
                (_, 0) => return Err(Error::NoColumns),
                (rows, columns) if rows > crate::MAX_ROWS => {
                    return Err(Error::TooLarge { rows, columns });
                }
                (found, _) if found != len => return Err(Error::unequal_rows(len, side, found)),
                _ => sampling = sampling.merged(samples.sampling())?,
            }
        }
        sampling.require_length(Side::X, len)?;
        let (rows, trials) = in_trials(sampling.clusters.as_deref(), len);
        let mut names = names.iter();
        let examined = |&(side, samples): &(Side, &'a dyn Samples)| {
            Series::new(samples, side, &rows, &mut names)
        };
        Ok(Self {
            series: series.iter().map(examined).collect::<Result<_>>()?,
            rows,
            trials,
            sampling,
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn width(&self, series: usize) -> usize {
        self.series[series].names.len()
    }

    /// The caller's row at a place.
    pub(crate) fn row(&self, place: u32) -> u32 {
        self.rows[place as usize]
    }

    /// The places that have all of these `windows`.
    pub(crate) fn complete(&self, windows: &[Window]) -> Vec<u32> {
        let has = |place: u32, window: &Window| {
            let [first, end] = self.trials[place as usize].map(i128::from);
            let newest = i128::from(place) - *window.lags.start() as i128;
            let oldest = i128::from(place) - *window.lags.end() as i128;
            first <= oldest
                && newest < end
                && i128::from(self.series[window.series].unbroken[newest as usize])
                    > newest - oldest
        };
        (0..self.len() as u32)
            .filter(|&place| windows.iter().all(|window| has(place, window)))
            .collect()
    }

    /// A row for each of these `places`, which must be [`complete`](Self::complete), with the values in the `windows`.
    pub(crate) fn rows<'b>(&'b self, places: &'b [u32], windows: &[Window]) -> Shifted<'b> {
        let mut columns = Vec::new();
        for window in windows {
            let series = &self.series[window.series];
            for lag in window.lags.clone() {
                columns.extend(series.names.iter().enumerate().map(|(column, name)| {
                    ShiftedColumn {
                        samples: series.samples,
                        column,
                        lag,
                        name: match lag {
                            0 => name.clone(),
                            _ => format!("{name} at lag {lag}"),
                        },
                    }
                }));
            }
        }
        Shifted {
            timeline: self,
            places,
            columns,
            is_past_given: false,
        }
    }
}

/// The rows with those of each trial together, and the first and the end of the places of each one's trial.
fn in_trials(labels: Option<&[u64]>, len: usize) -> (Vec<u32>, Vec<[u32; 2]>) {
    let Some(labels) = labels else {
        return ((0..len as u32).collect(), vec![[0, len as u32]; len]);
    };
    let rows = by_first_appearance(labels);
    let mut trials = Vec::with_capacity(len);
    for trial in rows.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]) {
        let places = [trials.len(), trials.len() + trial.len()].map(|place| place as u32);
        trials.extend(std::iter::repeat_n(places, trial.len()));
    }
    (rows, trials)
}

/// The rows of the first label in their own order, then those of the next, and so on.
pub(super) fn by_first_appearance(labels: &[u64]) -> Vec<u32> {
    let mut firsts = HashMap::default();
    for (&label, row) in labels.iter().zip(0..) {
        firsts.entry(label).or_insert(row);
    }
    order_by(labels.len(), |row| firsts[&labels[row]])
}

impl<'a> Series<'a> {
    fn new<'n>(
        samples: &'a dyn Samples,
        side: Side,
        rows: &[u32],
        names: &mut impl Iterator<Item = &'n String>,
    ) -> Result<Self> {
        let column = |index: usize| Column {
            index,
            side: Some(side),
            name: names
                .next()
                .cloned()
                .or(samples.column_name(index).map(str::to_owned)),
        };
        let columns = Vec::from_iter((0..samples.shape()?.1).map(column));
        let mut unbroken = Vec::with_capacity(rows.len());
        for row in rows.iter().map(|&row| row as usize) {
            let mut is_gap = false;
            for column in &columns {
                let value = samples.value(row, column.index);
                if value.is_infinite() {
                    let column = column.clone();
                    return Err(Error::NotFinite {
                        side,
                        row,
                        column,
                        value,
                    });
                }
                is_gap |= value.is_nan();
            }
            unbroken.push(if is_gap {
                0
            } else {
                unbroken.last().unwrap_or(&0) + 1
            });
        }
        let name = |column: Column| {
            column
                .name
                .unwrap_or_else(|| format!("{} of {side}", column.index + 1))
        };
        Ok(Self {
            samples,
            names: columns.into_iter().map(name).collect(),
            unbroken,
        })
    }
}

/// Columns of a [`Timeline`], each at some lag.
pub(crate) struct Shifted<'a> {
    timeline: &'a Timeline<'a>,
    places: &'a [u32],
    columns: Vec<ShiftedColumn<'a>>,
    /// Whether the question that they are for has its target's own past as a condition.
    pub(crate) is_past_given: bool,
}

struct ShiftedColumn<'a> {
    samples: &'a dyn Samples,
    column: usize,
    lag: isize,
    name: String,
}

impl Samples for Shifted<'_> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.places.len(), self.columns.len()))
    }

    fn value(&self, row: usize, column: usize) -> f64 {
        let ShiftedColumn {
            samples,
            column,
            lag,
            ..
        } = self.columns[column];
        let place = (self.places[row] as usize).wrapping_add_signed(-lag);
        samples.value(self.timeline.rows[place] as usize, column)
    }

    fn column_kind(&self, column: usize) -> Kind {
        let shifted = &self.columns[column];
        shifted.samples.column_kind(shifted.column)
    }

    fn column_name(&self, column: usize) -> Option<&str> {
        Some(&self.columns[column].name)
    }

    fn column_labels(&self, column: usize) -> Option<&[String]> {
        let shifted = &self.columns[column];
        shifted.samples.column_labels(shifted.column)
    }

    /// A row has the weight of its own step. Rows share values, so they are a series even if the steps are independent.
    fn sampling(&self) -> Sampling {
        let rows = Vec::from_iter(self.places.iter().map(|&place| self.timeline.row(place)));
        self.timeline
            .sampling
            .select(&rows)
            .in_time(self.is_past_given)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_reaches_over_a_gap_or_out_of_its_trial() -> Result<()> {
        // Two trials take turns, and the second has a gap.
        let values = [1.0, 11.0, 2.0, f64::NAN, 3.0, 13.0, 4.0, 14.0, 15.0];
        let series = Sampling::new().clusters("ababababb".chars()).of(&values);
        let timeline = Timeline::new(&[(Side::X, &series)], &[])?;
        let rows_with = |lags: RangeInclusive<isize>| {
            let windows = [0..=0, lags].map(|lags| Window { series: 0, lags });
            let places = timeline.complete(&windows);
            let rows = timeline.rows(&places, &windows);
            let width = rows.columns.len();
            Vec::from_iter(
                (0..places.len())
                    .map(|row| Vec::from_iter((0..width).map(|column| rows.value(row, column)))),
            )
        };
        assert_eq!(
            rows_with(1..=2),
            [[3.0, 2.0, 1.0], [4.0, 3.0, 2.0], [15.0, 14.0, 13.0]]
        );
        assert_eq!(
            rows_with(2..=2),
            [[3.0, 1.0], [4.0, 2.0], [13.0, 11.0], [15.0, 13.0]]
        );
        assert_eq!(rows_with(-3..=-3), [[1.0, 4.0], [11.0, 14.0]]);
        Ok(())
    }
}
