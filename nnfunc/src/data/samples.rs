//! The ways to hand points to the library.

use super::Kind;
use crate::{Error, Result};

/// Points in ℝᵈ, one in each row, in `f32` or `f64`. They are read, and never changed.
///
/// | type | rows |
/// | --- | --- |
/// | slice, array or `Vec` of `[f64; D]` | dimension known while compiling |
/// | slice, array or `Vec` of `Vec<f64>` or `&[f64]` | dimension known at run time |
/// | slice, array or `Vec` of `f64` | one dimension |
/// | [`Flat`] | one slice, row after row |
/// | `ndarray` arrays and views | with the `ndarray` feature |
/// | `nalgebra` matrices and views | with the `nalgebra` feature |
pub trait Samples: Sync {
    /// The numbers of rows and of columns.
    ///
    /// # Errors
    ///
    /// If the rows differ in length.
    fn shape(&self) -> Result<(usize, usize)>;

    /// One coordinate. Both indices count from 0 and are within the shape.
    fn value(&self, row: usize, column: usize) -> f64;

    /// What a column's values stand for.
    fn column_kind(&self, _column: usize) -> Kind {
        Kind::Inferred
    }
}

/// One point: a number, or an array, slice or `Vec` of numbers.
pub trait Row: Sync {
    /// The type of its coordinates.
    type Scalar: Copy + Into<f64>;

    /// Its coordinates.
    fn coordinates(&self) -> &[Self::Scalar];
}

macro_rules! rows {
    ($($scalar:ty),*) => {$(
        rows!(@ [] $scalar, $scalar, |row| std::slice::from_ref(row));
        rows!(@ [const D: usize] [$scalar; D], $scalar, |row| row);
        rows!(@ [] Vec<$scalar>, $scalar, |row| row);
        rows!(@ [] &[$scalar], $scalar, |row| row);
    )*};
    (@ [$($generics:tt)*] $type:ty, $scalar:ty, |$row:ident| $slice:expr) => {
        impl<$($generics)*> Row for $type {
            type Scalar = $scalar;

            #[inline]
            fn coordinates(&self) -> &[$scalar] {
                let $row = self;
                $slice
            }
        }
    };
}
rows!(f32, f64);

impl<R: Row> Samples for [R] {
    fn shape(&self) -> Result<(usize, usize)> {
        let expected = self.first().map_or(1, |row| row.coordinates().len());
        match self
            .iter()
            .position(|row| row.coordinates().len() != expected)
        {
            Some(row) => Err(Error::Ragged {
                row,
                found: self[row].coordinates().len(),
                expected,
            }),
            None => Ok((self.len(), expected)),
        }
    }

    #[inline]
    fn value(&self, row: usize, column: usize) -> f64 {
        self[row].coordinates()[column].into()
    }
}

macro_rules! forward {
    ($([$($generics:tt)*] $type:ty => $target:ty;)*) => {$(
        impl<$($generics)*> Samples for $type {
            fn shape(&self) -> Result<(usize, usize)> {
                <$target>::shape(self)
            }

            #[inline]
            fn value(&self, row: usize, column: usize) -> f64 {
                <$target>::value(self, row, column)
            }

            fn column_kind(&self, column: usize) -> Kind {
                <$target>::column_kind(self, column)
            }
        }
    )*};
}
forward! {
    [R: Row] Vec<R> => [R];
    [R: Row, const N: usize] [R; N] => [R];
    [S: Samples + ?Sized] &S => S;
}

/// Points in one slice, row after row.
///
/// ```
/// use nnfunc::{Flat, Samples};
///
/// let points = Flat::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2);
/// assert_eq!(points.shape(), Ok((3, 2)));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Flat<'a, T> {
    values: &'a [T],
    dimension: usize,
}

impl<'a, T> Flat<'a, T> {
    /// Reads `values` as rows of `dimension` numbers.
    pub fn new(values: &'a [T], dimension: usize) -> Self {
        Self { values, dimension }
    }
}

impl<T: Copy + Into<f64> + Sync> Samples for Flat<'_, T> {
    fn shape(&self) -> Result<(usize, usize)> {
        let rows = self
            .values
            .len()
            .checked_div(self.dimension)
            .ok_or(Error::NoColumns)?;
        match self.values.len() % self.dimension {
            0 => Ok((rows, self.dimension)),
            found => Err(Error::Ragged {
                row: rows,
                found,
                expected: self.dimension,
            }),
        }
    }

    #[inline]
    fn value(&self, row: usize, column: usize) -> f64 {
        self.values[row * self.dimension + column].into()
    }
}

#[cfg(feature = "nalgebra")]
impl<T, R, C, S> Samples for nalgebra::Matrix<T, R, C, S>
where
    T: Copy + Into<f64> + Sync,
    R: nalgebra::Dim,
    C: nalgebra::Dim,
    S: nalgebra::RawStorage<T, R, C> + Sync,
{
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.nrows(), self.ncols()))
    }

    #[inline]
    fn value(&self, row: usize, column: usize) -> f64 {
        self[(row, column)].into()
    }
}

#[cfg(feature = "ndarray")]
impl<S: ndarray::Data<Elem: Copy + Into<f64>> + Sync> Samples
    for ndarray::ArrayBase<S, ndarray::Ix2>
{
    fn shape(&self) -> Result<(usize, usize)> {
        Ok(self.dim())
    }

    #[inline]
    fn value(&self, row: usize, column: usize) -> f64 {
        self[(row, column)].into()
    }
}

#[cfg(feature = "ndarray")]
impl<S: ndarray::Data<Elem: Copy + Into<f64>> + Sync> Samples
    for ndarray::ArrayBase<S, ndarray::Ix1>
{
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.len(), 1))
    }

    #[inline]
    fn value(&self, row: usize, _: usize) -> f64 {
        self[row].into()
    }
}
