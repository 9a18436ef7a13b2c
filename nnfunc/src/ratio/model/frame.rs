//! The coordinates that a model sees: the columns on one scale, a flag for each atom, and the distance from the centre.

use crate::linalg::{self, Matrix};
use crate::ratio::table::{Column, Scale};
use std::ops::Deref;
use std::sync::Arc;

/// Beyond so many standard deviations a coordinate grows as a logarithm, so that an outlier cannot lever a fit.
const LINEAR_RANGE: f64 = 4.0;

/// If earlier columns leave less than this of one's spread, what they leave is a coordinate too. A signal in the gap between
/// two near twins would otherwise need weights that no prior expects.
const THIN_SPREAD: f64 = 0.1;
const MOST_THIN: usize = 4;

/// The rows that fix the centre and the whitening.
const CALIBRATION_ROWS: usize = 4096;

/// The columns that a model predicts from.
#[derive(Clone)]
pub(crate) struct Inputs<'a> {
    /// Those that an earlier model has seen, so that what they alone explain does not count.
    pub(crate) given: Vec<Input<'a>>,
    pub(crate) new: Vec<Input<'a>>,
}

/// A column of the table, or one that was made for a model.
#[derive(Clone)]
pub(crate) enum Input<'a> {
    Borrowed(&'a Column),
    Made(Arc<Column>),
}

impl Deref for Input<'_> {
    type Target = Column;

    fn deref(&self) -> &Column {
        match self {
            Self::Borrowed(column) => column,
            Self::Made(column) => column,
        }
    }
}

impl<'a> Inputs<'a> {
    pub(crate) fn of(new: &[&'a Column]) -> Self {
        Self::given(&[], new)
    }

    pub(crate) fn given(given: &[&'a Column], new: &[&'a Column]) -> Self {
        let borrow =
            |columns: &[&'a Column]| columns.iter().copied().map(Input::Borrowed).collect();
        Self {
            given: borrow(given),
            new: borrow(new),
        }
    }

    /// The given columns alone, for the earlier model. `None` if there are none.
    pub(crate) fn conditions(&self) -> Option<Self> {
        (!self.given.is_empty()).then(|| Self {
            given: Vec::new(),
            new: self.given.clone(),
        })
    }

    pub(crate) fn with(&self, more: Option<Column>) -> Self {
        let mut inputs = self.clone();
        inputs
            .new
            .extend(more.map(|column| Input::Made(column.into())));
        inputs
    }

    pub(crate) fn select(&self, rows: &[u32]) -> Inputs<'static> {
        let select = |columns: &[Input<'_>]| {
            columns
                .iter()
                .map(|column| Input::Made(column.select(rows).into()))
                .collect()
        };
        Inputs {
            given: select(&self.given),
            new: select(&self.new),
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.given.len() + self.new.len()
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &Column> {
        self.given.iter().chain(&self.new).map(Deref::deref)
    }
}

/// How the inputs of some rows are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    AsGiven,
    /// Each row takes its new columns from the next row, which cuts their tie to the target.
    Shuffled,
    /// Each value is moved as far as its rounding typically moved it.
    Blurred,
}

/// Some rows, as a model sees them.
pub(crate) struct Coordinates {
    /// The columns, then the atoms' flags, then what is left of the thin ones, then the functions of the radius.
    pub(crate) plain: Matrix,
    /// How many of those are functions of the radius.
    pub(crate) radial: usize,
    /// The columns, whitened.
    pub(crate) white: Matrix,
}

/// A map from rows to [`Coordinates`]. It depends on no target.
#[derive(Clone)]
pub(crate) struct Frame<'a> {
    inputs: Inputs<'a>,
    scale: Scale,
    centre: Vec<f64>,
    /// Upper triangular, so that the first whitened columns span the given ones.
    whitening: Matrix,
    /// The columns that earlier ones nearly determine.
    thin: Vec<usize>,
    /// The mean and standard deviation of each function of the radius.
    radial: Vec<[f64; 2]>,
}

#[inline(always)]
fn compress(x: f64) -> f64 {
    if x.abs() <= LINEAR_RANGE {
        x
    } else {
        (LINEAR_RANGE + (x.abs() - LINEAR_RANGE).ln_1p()).copysign(x)
    }
}

fn compress_all(matrix: &mut Matrix) {
    (0..matrix.ncols()).for_each(|axis| {
        matrix
            .col_as_slice_mut(axis)
            .iter_mut()
            .for_each(|x| *x = compress(*x))
    });
}

impl<'a> Frame<'a> {
    /// There must be at least one column.
    pub(crate) fn new(inputs: &Inputs<'a>, scale: Scale) -> Self {
        let (width, len) = (inputs.width(), inputs.new[0].len());
        let identity = Matrix::identity(width, width);
        let mut frame = Self {
            inputs: inputs.clone(),
            scale,
            centre: vec![0.0; width],
            whitening: identity,
            thin: Vec::new(),
            radial: Vec::new(),
        };
        let rows: Vec<u32> = (0..len.min(CALIBRATION_ROWS) as u32).collect();
        let mut columns = frame.read(&rows, Reading::AsGiven);
        compress_all(&mut columns);
        frame.centre = linalg::centre_columns(&mut columns);
        if let Some(inverse) = linalg::inverse_root(&linalg::covariance(columns), |_| 1e-9) {
            frame.whitening = inverse.transpose().to_owned();
        }
        frame.thin = (0..width)
            .filter(|&axis| frame.whitening[(axis, axis)] > THIN_SPREAD.recip())
            .take(MOST_THIN)
            .collect();
        let white = linalg::product(
            frame.read(&rows, Reading::AsGiven).as_ref(),
            frame.whitening.as_ref(),
        );
        let moments = |values: Vec<f64>| {
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let variance = values
                .iter()
                .map(|value| (value - mean).powi(2))
                .sum::<f64>()
                / values.len() as f64;
            [mean, variance.sqrt().max(1e-3)]
        };
        frame.radial = frame.radii(&white).into_iter().map(moments).collect();
        frame
    }

    pub(crate) fn inputs(&self) -> &Inputs<'a> {
        &self.inputs
    }

    /// The row that each column is read from, by position among `rows`.
    fn sources<'r>(
        &self,
        axis: usize,
        rows: &'r [u32],
        reading: Reading,
    ) -> impl Iterator<Item = usize> + use<'r> {
        let shift = usize::from(reading == Reading::Shuffled && axis >= self.inputs.given.len())
            .min(rows.len());
        rows[shift..]
            .iter()
            .chain(&rows[..shift])
            .map(|&row| row as usize)
    }

    /// The columns, centred.
    fn read(&self, rows: &[u32], reading: Reading) -> Matrix {
        let mut matrix = Matrix::zeros(rows.len(), self.inputs.width());
        for (axis, column) in self.inputs.columns().enumerate() {
            let (source, read) = (column.on(self.scale), matrix.col_as_slice_mut(axis));
            for (value, row) in read.iter_mut().zip(self.sources(axis, rows, reading)) {
                *value = f64::from(source[row]) - self.centre[axis];
            }
            if reading == Reading::Blurred {
                let noise = crate::random::Stream::new(axis as u64);
                read.iter_mut()
                    .enumerate()
                    .for_each(|(row, value)| *value += column.step * (noise.uniform(row) - 0.5));
            }
        }
        matrix
    }

    /// Functions of the whitened radius r in d columns: r²/d, on which the ratio of two normal laws of different scales
    /// depends, and ln(1 + r²/d), which does the same for heavy tails. The given columns have a radius of their own.
    fn radii(&self, white: &Matrix) -> Vec<Vec<f64>> {
        use nnfunc_core::Real;
        let (mut functions, mut squares) = (Vec::new(), vec![0.0; white.nrows()]);
        for axis in 0..white.ncols() {
            squares
                .iter_mut()
                .zip(white.col_as_slice(axis))
                .for_each(|(square, x)| *square += x * x);
            if [self.inputs.given.len(), white.ncols()].contains(&(axis + 1)) {
                let means: Vec<f64> = squares
                    .iter()
                    .map(|square| square / (axis + 1) as f64)
                    .collect();
                let mut logs = means.clone();
                crate::simd::vectorized(
                    #[inline(always)]
                    || logs.iter_mut().for_each(|x| *x = (1.0 + *x).inline_ln()),
                );
                functions.push(logs);
                functions.push(
                    means
                        .into_iter()
                        .map(|mean| compress(mean / LINEAR_RANGE))
                        .collect(),
                );
            }
        }
        functions
    }

    pub(crate) fn at(&self, rows: &[u32], reading: Reading) -> Coordinates {
        let columns = self.read(rows, reading);
        let mut white = linalg::product(columns.as_ref(), self.whitening.as_ref());
        let radii = self.radii(&white);
        compress_all(&mut white);

        let flags: usize = self.inputs.columns().map(|column| column.atoms.len()).sum();
        let mut plain = Matrix::zeros(
            rows.len(),
            columns.ncols() + flags + self.thin.len() + radii.len(),
        );
        let mut next = 0..;
        let mut append = |values: &mut dyn FnMut(&mut [f64])| {
            values(plain.col_as_slice_mut(next.next().unwrap_or(0)))
        };
        for axis in 0..columns.ncols() {
            append(&mut |out| {
                out.iter_mut()
                    .zip(columns.col_as_slice(axis))
                    .for_each(|(out, &x)| *out = compress(x))
            });
        }
        for (axis, column) in self.inputs.columns().enumerate() {
            for atom in &column.atoms {
                let height = (atom.share * (1.0 - atom.share))
                    .sqrt()
                    .recip()
                    .min(LINEAR_RANGE);
                let flag = |row: usize| {
                    height * (f64::from(column.scores[row] == atom.score) - atom.share)
                };
                append(&mut |out| {
                    out.iter_mut()
                        .zip(self.sources(axis, rows, reading))
                        .for_each(|(out, row)| *out = flag(row))
                });
            }
        }
        for &axis in &self.thin {
            append(&mut |out| out.copy_from_slice(white.col_as_slice(axis)));
        }
        for (values, [mean, deviation]) in radii.iter().zip(&self.radial) {
            append(&mut |out| {
                out.iter_mut()
                    .zip(values)
                    .for_each(|(out, x)| *out = (x - mean) / deviation)
            });
        }
        Coordinates {
            plain,
            radial: radii.len(),
            white,
        }
    }
}
