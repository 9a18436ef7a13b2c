//! The coordinates that a model sees: the columns on one scale, a flag for each atom, and the distance from the centre.

use super::effects::Effects;
use super::inputs::{Input, Inputs};
use crate::linalg::{self, Matrix};
use crate::ratio::table::{Nature, Scale, counts};
use crate::ratio::tuning::FOLDS;
use std::f64::consts::{SQRT_2, TAU};
use std::sync::Arc;

/// Beyond so many standard deviations a coordinate grows as a logarithm, so that an outlier cannot lever a fit.
const LINEAR_RANGE: f64 = 4.0;

/// If earlier columns leave less than this of one's spread, what they leave is a coordinate too. A signal in the gap between
/// two near twins would otherwise need weights that no prior expects.
const THIN_SPREAD: f64 = 0.1;
const MOST_THIN: usize = 4;

/// The rows that fix the centre and the whitening.
const CALIBRATION_ROWS: usize = 4096;

/// How the inputs of some rows are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    AsGiven,
    /// Each row takes its new columns from the next row, which cuts their tie to the target.
    Shuffled,
    /// Each value is moved as far as its rounding typically moved it.
    Blurred,
    /// Columns that were fitted to the targets are read from models that saw the rows.
    Seen,
}

/// Some rows, as a model sees them.
pub(crate) struct Coordinates {
    /// The columns, then the atoms' flags and the angles' cosines and sines, then what is left of the thin ones, then the functions of the radius.
    pub(crate) plain: Matrix,
    /// How many of those are functions of the radius.
    pub(crate) radial: usize,
    /// The columns, whitened.
    pub(crate) white: Matrix,
    /// How many of those span the given columns.
    pub(crate) given: usize,
    pub(crate) effects: Effects,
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
    /// For each column that has many categories, its axis and the rows in each category.
    category_sizes: Arc<[(usize, Vec<u32>)]>,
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
        let width = inputs.width();
        let len = inputs.new[0].len();
        let identity = Matrix::identity(width, width);
        let mut frame = Self {
            inputs: inputs.clone(),
            scale,
            centre: vec![0.0; width],
            whitening: identity,
            thin: Vec::new(),
            radial: Vec::new(),
            category_sizes: inputs
                .columns()
                .enumerate()
                .filter(|(_, column)| column.has_many_categories())
                .map(|(axis, column)| (axis, counts(&column.categories)))
                .collect(),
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
            let source = match column {
                Input::Learned { seen, .. } if reading == Reading::Seen => seen.on(self.scale),
                // The numbers of categories only tell them apart.
                _ if column.nature == Nature::Category => column.on(Scale::Scores),
                _ => column.on(self.scale),
            };
            let read = matrix.col_as_slice_mut(axis);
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
        let mut functions = Vec::new();
        let mut squares = vec![0.0; white.nrows()];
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

        let mut extra = self.flags_and_angles(rows, reading);
        extra.extend(
            self.thin
                .iter()
                .map(|&axis| white.col_as_slice(axis).to_vec()),
        );
        let radial = radii.len();
        for (values, [mean, deviation]) in radii.into_iter().zip(&self.radial) {
            extra.push(
                values
                    .into_iter()
                    .map(|value| (value - mean) / deviation)
                    .collect(),
            );
        }

        let width = columns.ncols();
        let mut plain = Matrix::zeros(rows.len(), width + extra.len());
        for axis in 0..width {
            for (out, &value) in plain
                .col_as_slice_mut(axis)
                .iter_mut()
                .zip(columns.col_as_slice(axis))
            {
                *out = compress(value);
            }
        }
        for (axis, values) in (width..).zip(extra) {
            plain.col_as_slice_mut(axis).copy_from_slice(&values);
        }
        Coordinates {
            plain,
            radial,
            white,
            given: self.inputs.given.len(),
            effects: self.effects(rows, reading),
        }
    }

    /// A flag for each atom, and the cosine and sine of each angle, each with a variance of about 1.
    fn flags_and_angles(&self, rows: &[u32], reading: Reading) -> Vec<Vec<f64>> {
        let mut coordinates = Vec::new();
        for (axis, column) in self.inputs.columns().enumerate() {
            for atom in &column.atoms {
                let height = (atom.share * (1.0 - atom.share))
                    .sqrt()
                    .recip()
                    .min(LINEAR_RANGE);
                let flag = |row: usize| {
                    height * (f64::from(column.scores[row] == atom.score) - atom.share)
                };
                coordinates.push(self.sources(axis, rows, reading).map(flag).collect());
            }
            if let Nature::Angle { turn } = column.nature {
                for wave in [f64::cos, f64::sin] {
                    let at = |row: usize| SQRT_2 * wave(TAU * f64::from(column.values[row]) / turn);
                    coordinates.push(self.sources(axis, rows, reading).map(at).collect());
                }
            }
        }
        coordinates
    }

    /// The category of each of the `rows` in the column that has the most, of those with several such rows in each.
    pub(super) fn finest_categories(&self, rows: &[u32], reading: Reading) -> Option<Vec<u32>> {
        const LEAST_ROWS_PER_CATEGORY: usize = 3;
        let is_filled = |(_, sizes): &&(usize, Vec<u32>)| {
            LEAST_ROWS_PER_CATEGORY * FOLDS * sizes.len() <= self.inputs.new[0].len()
        };
        let (axis, _) = self
            .category_sizes
            .iter()
            .filter(is_filled)
            .max_by_key(|(_, sizes)| sizes.len())?;
        let column = self
            .inputs
            .columns()
            .nth(*axis)
            .filter(|column| self.inputs.width() > 1 && !column.atoms.is_empty())?;
        Some(
            self.sources(*axis, rows, reading)
                .map(|row| column.categories[row])
                .collect(),
        )
    }

    /// Categories of one row share a weight, since one of their own could not be told from the row's noise.
    fn effects(&self, rows: &[u32], reading: Reading) -> Effects {
        let columns = Vec::from_iter(self.inputs.columns());
        let mut effects = Effects::default();
        for (axis, sizes) in self.category_sizes.iter() {
            let category = |row: usize| match columns[*axis].categories[row] {
                category if sizes[category as usize] > 1 => category,
                _ => sizes.len() as u32,
            };
            effects.push(
                sizes.len() + 1,
                self.sources(*axis, rows, reading).map(category),
            );
        }
        effects
    }
}
