//! The columns that the rows were sorted or grouped by, and what that order explains of the others.

use super::trend;
use crate::data::Kind;
use crate::points::Points;
use foldhash::HashSet;

/// A key's values are groups if they have so many rows on average.
const LEAST_GROUP_ROWS: usize = 4;

/// A second key is sought within groups of so many rows. In smaller ones, any column may be sorted by chance.
const LEAST_SORTED_ROWS: usize = 12;

/// A column may follow a key in any smooth way, so its trend gets a piece for so many rows, up to this number.
const ROWS_PER_PIECE: usize = 50;
const MOST_PIECES: usize = 64;

/// Without a key, only a plain trend or a few groups are put down to sorting.
const PIECES_WITHOUT_KEY: usize = 4;

pub(super) struct Keys {
    pub(super) axes: Vec<usize>,
    /// All the rows as one group, and then ever finer groups.
    pub(super) groupings: Vec<Groups>,
}

/// Runs of rows.
pub(crate) struct Groups {
    /// The key that made them.
    pub(crate) axis: usize,
    /// The first row of each, and then the number of rows.
    pub(crate) edges: Vec<usize>,
}

impl Groups {
    pub(crate) fn count(&self) -> usize {
        self.edges.len() - 1
    }
}

impl Keys {
    /// Among the `candidates`: a first key, and then any that orders the rows within its groups.
    pub(super) fn find(points: &Points, kinds: &[Kind], candidates: &[usize]) -> Self {
        let rows = points.len();
        let mut keys = Self {
            axes: Vec::new(),
            groupings: vec![Groups {
                axis: 0,
                edges: vec![0, rows],
            }],
        };
        while let Some(axis) = candidates
            .iter()
            .copied()
            .find(|axis| !keys.axes.contains(axis) && keys.is_ordered(points, *axis, kinds[*axis]))
        {
            keys.axes.push(axis);
            let is_edge = |&row: &usize| {
                keys.finest().edges.binary_search(&row).is_ok()
                    || points.get(row, axis) != points.get(row - 1, axis)
            };
            let edges = Vec::from_iter((0..=rows).filter(is_edge));
            let groups = Groups { axis, edges };
            if groups.count() > keys.finest().count() && LEAST_GROUP_ROWS * groups.count() <= rows {
                keys.groupings.push(groups);
            }
        }
        keys
    }

    fn finest(&self) -> &Groups {
        &self.groupings[self.groupings.len() - 1]
    }

    fn is_ordered(&self, points: &Points, axis: usize, kind: Kind) -> bool {
        let groups = self.finest().count();
        let in_group = |&[start, end]: &[usize; 2]| {
            let values = (start..end).map(|row| points.get(row, axis));
            values.clone().is_sorted()
                || values.clone().is_sorted_by(|a, b| a >= b)
                || is_grouped(values, kind)
        };
        (groups == 1 || LEAST_SORTED_ROWS * groups <= points.len())
            && self.finest().edges.array_windows().all(in_group)
    }

    /// What a trend within the groups leaves of a series, or `None` if it leaves nothing.
    pub(super) fn unexplained(&self, series: Vec<f64>) -> Option<Vec<f64>> {
        let pieces = if self.axes.is_empty() {
            PIECES_WITHOUT_KEY
        } else {
            (series.len() / ROWS_PER_PIECE).clamp(PIECES_WITHOUT_KEY, MOST_PIECES)
        };
        trend::residuals(series, &self.finest().edges, pieces - 1)
    }
}

/// Whether the values are labels that each have one run of rows. A chain that rejects steps has such runs of fractions.
fn is_grouped(values: impl Iterator<Item = f64>, kind: Kind) -> bool {
    let mut seen = HashSet::default();
    let mut last = f64::NAN;
    let mut rows = 0;
    for value in values {
        let is_label = kind == Kind::Categorical || value.fract() == 0.0;
        if !is_label || (value != last && !seen.insert(value.to_bits())) {
            return false;
        }
        last = value;
        rows += 1;
    }
    LEAST_GROUP_ROWS * seen.len() <= rows
}
