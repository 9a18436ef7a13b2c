//! Whole columns as an estimator takes them, with a value of its own for what is missing.

use super::cells::{Cells, Origin};
use super::heading::Heading;
use super::pairing::Pairing;
use super::reason::Reason;
use super::table::Table;
use crate::Result;
use crate::data::declared::Declared;
use crate::data::labels::{self, Coded};
use crate::data::load::Source;
use crate::data::{Kind, Samples, Sampling};
use crate::points::{Columns, sort};
use crate::simd::block;

/// Whole numbers that are all distinct name the rows if, drawn evenly from their range, so many pairs would be equal.
const LEAST_EXPECTED_TIES: f64 = 10.0;

/// One column of a table.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    table: &'a Table,
    index: usize,
    /// Among the columns of all the tables that were given with it.
    place: usize,
}

/// A field whose values are all finite.
pub(crate) struct Filled<'a> {
    pub(crate) field: Field<'a>,
    title: String,
    kind: Kind,
    filling: Filling,
    /// Whether this table or its partner lacks some value.
    pub(crate) has_gaps: bool,
}

#[derive(Clone)]
enum Filling {
    /// A missing value stands below all others, and an infinite one beyond the finite ones.
    Numbers {
        missing: f64,
        limits: [f64; 2],
        period: Option<f64>,
    },
    /// The rows' codes, which count from 0 through the `labels` of this table and its partner. A missing one comes last.
    Labels {
        codes: Vec<u32>,
        labels: Vec<String>,
    },
}

/// Filled columns of the same rows, side by side.
pub(crate) struct Sheet<'a>(pub(crate) Vec<Filled<'a>>);

impl<'a> Field<'a> {
    /// The columns of one table after those of another.
    pub(crate) fn all(tables: impl IntoIterator<Item = &'a Table>) -> Vec<Self> {
        let mut fields = Vec::new();
        for table in tables {
            for index in 0..table.columns.len() {
                let place = fields.len();
                fields.push(Self {
                    table,
                    index,
                    place,
                });
            }
        }
        fields
    }

    /// Each column of a table, with the one of the `other` that has its name, or its place if either has no names.
    pub(crate) fn paired(table: &'a Table, other: &'a Table) -> Vec<(Self, Option<Self>)> {
        let by_name = table.header.has_names() && other.header.has_names();
        let pairing = Pairing::new(&table.header, &other.header);
        let others = Self::all([other]);
        let partner = |index: usize| match by_name {
            // A name that could mean two columns means neither.
            true => Some(others[pairing.namesake(index).ok()??]),
            false => others.get(index).copied(),
        };
        Self::all([table])
            .into_iter()
            .map(|field| (field, partner(field.index)))
            .collect()
    }

    pub(crate) fn heading(self) -> &'a Heading {
        &self.table.headings()[self.index]
    }

    pub(crate) fn is_time(self) -> bool {
        *self.cells().origin() == Origin::Time
    }

    pub(crate) fn row_count(self) -> usize {
        self.table.row_count()
    }

    pub(crate) fn missing_rows(self) -> usize {
        self.values().filter(|value| value.is_nan()).count()
    }

    fn cells(self) -> &'a Cells {
        &self.table.columns[self.index]
    }

    fn values(self) -> impl Iterator<Item = f64> + use<'a> {
        let values = self.cells().values();
        self.table.rows.iter().map(|row| values[row])
    }

    /// Whether it only numbers or names the rows.
    pub(crate) fn is_identifier(self) -> bool {
        let cells = self.cells();
        match (cells.origin(), cells.labels()) {
            (Origin::Index, _) => true,
            (Origin::Unreadable(_), _) => false,
            (_, Some(labels)) => {
                2 * labels::used_codes(self.values(), labels.len()).count() > self.row_count()
            }
            (Origin::Plain, None) if cells.kind() == Kind::Inferred => self.counts_rows(),
            _ => false,
        }
    }

    /// Whether its values are distinct whole numbers, and either are too close for chance or are named as an identifier.
    fn counts_rows(self) -> bool {
        if self.row_count() == 0 || self.values().any(|value| value.fract() != 0.0) {
            return false;
        }
        let mut sorted = Vec::from_iter(self.values());
        sort(&mut sorted);
        let rows = sorted.len() as f64;
        let range = sorted[sorted.len() - 1] - sorted[0] + 1.0;
        let name = self.heading().name.as_deref().unwrap_or_default();
        let last_word = name.rsplit(['_', ' ', '.', '-']).next().unwrap_or(name);
        let is_named_so =
            last_word.eq_ignore_ascii_case("id") || name.ends_with("Id") || name.ends_with("ID");
        sorted.is_sorted_by(|a, b| a < b)
            && (is_named_so || 0.5 * rows * rows / range >= LEAST_EXPECTED_TIES)
    }

    /// Its values as labels.
    fn coded(self) -> Option<Coded> {
        match self.cells().labels() {
            Some(labels) => Some(Coded {
                codes: self.values().collect(),
                labels: labels.to_vec(),
            }),
            None => Coded::of_numbers(self.values()).ok(),
        }
    }
}

impl<'a> Filled<'a> {
    /// One column, or its namesakes in two tables, which are filled alike.
    pub(crate) fn new<const N: usize>(fields: [Field<'a>; N]) -> Result<[Self; N], Reason> {
        for field in fields {
            if let Origin::Unreadable(cause) = field.cells().origin() {
                return Err(Reason::Unreadable(cause.to_string()));
            }
        }
        let missing = fields.map(Field::missing_rows);
        if (0..N).all(|table| missing[table] == fields[table].row_count()) {
            return Err(Reason::Empty);
        }
        let has_gaps = missing.iter().any(|&rows| rows > 0);
        let kinds = fields.map(|field| field.cells().kind());
        let stated = kinds.into_iter().find(|&kind| kind != Kind::Inferred);
        let (kind, mut fillings) = match stated.unwrap_or_default() {
            _ if kinds.contains(&Kind::Categorical) => {
                (Kind::Categorical, Filling::of_labels(&fields)?)
            }
            kind => {
                let (kind, filling) = Filling::of_numbers(&fields, kind);
                (kind, vec![filling; N])
            }
        };
        Ok(fields.map(|field| Self {
            field,
            title: fields[0].heading().label(),
            kind,
            filling: fillings.remove(0),
            has_gaps,
        }))
    }

    /// What the codes stand for, if it holds categories.
    pub(crate) fn labels(&self) -> Option<&[String]> {
        match &self.filling {
            Filling::Labels { labels, .. } => Some(labels),
            Filling::Numbers { .. } => None,
        }
    }

    /// What stands for a missing value.
    pub(crate) fn missing(&self) -> f64 {
        match &self.filling {
            Filling::Labels { labels, .. } => labels.len() as f64,
            Filling::Numbers { missing, .. } => *missing,
        }
    }

    #[inline]
    fn value(&self, row: usize) -> f64 {
        match self.filling {
            Filling::Labels { ref codes, .. } => codes[row].into(),
            Filling::Numbers {
                missing,
                limits,
                period,
            } => match self.field.table.value(row, self.field.index) {
                value if value.is_finite() => {
                    period.map_or(value, |period| value.rem_euclid(period))
                }
                value if value.is_nan() => missing,
                value => value.clamp(limits[0], limits[1]),
            },
        }
    }
}

impl Filling {
    /// With the kind that the filled values have: a circle has no place for a value that is not on it.
    fn of_numbers(fields: &[Field<'_>], kind: Kind) -> (Kind, Self) {
        let values = || fields.iter().flat_map(|field| field.values());
        let (kind, period) = match kind {
            Kind::Periodic { period } if !values().all(f64::is_finite) => {
                (Kind::Inferred, Some(period))
            }
            kind => (kind, None),
        };
        let finite = values().filter(|value| value.is_finite());
        let range = finite.fold(None, |range, value| {
            let [low, high] = range.unwrap_or([value; 2]);
            Some([value.min(low), value.max(high)])
        });
        let [low, high] = period
            .map(|period| [0.0, period])
            .or(range)
            .unwrap_or_default();
        let span = if high > low {
            high - low
        } else {
            low.abs().max(1.0)
        };
        let beyond = |value: f64| value.clamp(f64::MIN, f64::MAX);
        let filling = Self::Numbers {
            missing: beyond(low - 2.0 * span),
            limits: [low - span, high + span].map(beyond),
            period,
        };
        (kind, filling)
    }

    /// Numbers in one table can be labels if the other has some of them as labels.
    fn of_labels(fields: &[Field<'_>]) -> Result<Vec<Self>, Reason> {
        let coded: Option<Vec<Coded>> = fields.iter().map(|field| field.coded()).collect();
        let coded = coded.ok_or(Reason::KindsDiffer)?;
        let shared = labels::shared_codes(&coded);
        let mut labels: Vec<String> = Vec::new();
        let mut in_tables = 0;
        for (column, shared) in coded.iter().zip(&shared).rev() {
            for own in labels::used_codes(column.codes.iter().copied(), shared.len()) {
                let code = shared[own] as usize;
                labels.resize(labels.len().max(code + 1), String::new());
                labels[code].clone_from(&column.labels[own]);
                in_tables += 1;
            }
        }
        let has_numbers = |(field, column): (&Field<'_>, &Coded)| {
            field.cells().labels().is_none() && !column.labels.is_empty()
        };
        if in_tables == labels.len() && fields.iter().zip(&coded).any(has_numbers) {
            return Err(Reason::KindsDiffer);
        }
        let filling = |(column, shared): (&Coded, &Vec<f64>)| {
            let code = |&own: &f64| {
                if own.is_nan() {
                    labels.len() as u32
                } else {
                    shared[own as usize] as u32
                }
            };
            Self::Labels {
                codes: column.codes.iter().map(code).collect(),
                labels: labels.clone(),
            }
        };
        Ok(coded.iter().zip(&shared).map(filling).collect())
    }
}

/// There must be a column.
impl Source for Sheet<'_> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.0[0].field.row_count(), self.0.len()))
    }

    /// Each column is a side of its own.
    fn widest_side(&self) -> usize {
        1
    }

    fn given_place(&self, axis: usize) -> usize {
        self.0[axis].field.place
    }

    fn declarations(&self) -> Vec<Declared<'_>> {
        let columns = self.0.iter();
        let declared = columns.map(|column| Declared {
            name: Some(&column.title),
            kind: column.kind,
            labels: None,
        });
        declared.collect()
    }

    fn fill(&self, first_row: usize, last_row: usize, columns: &mut Columns) {
        for (filled, column) in self.0.iter().zip(columns) {
            column.0 = block!(|lane| filled.value((first_row + lane).min(last_row)));
        }
    }

    fn sampling(&self) -> Result<Sampling> {
        let mut tables = Vec::from_iter(self.0.iter().map(|column| column.field.table));
        tables.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let mut samplings = tables.into_iter().map(Samples::sampling);
        samplings.try_fold(Sampling::new(), Sampling::merged)
    }
}
