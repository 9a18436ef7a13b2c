//! The ways to hand points to the library.

use super::{Kind, Sampling};
use crate::{Error, Result};

/// Points, one in each row. They are read, and never changed.
///
/// Where `f64` stands below, any [`Coordinate`] will do: `f32`, an integer type, or `bool`.
///
/// | type | rows |
/// | --- | --- |
/// | slice, array or `Vec` of `[f64; D]` | dimension known while compiling |
/// | slice, array or `Vec` of `Vec<f64>` or `&[f64]` | dimension known at run time |
/// | slice, array or `Vec` of `f64` | one dimension |
/// | [`Flat`] | one slice, row after row |
/// | [`Table`](crate::Table) | named columns, each of its own [`Kind`] |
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

    /// What notes and errors call a column.
    ///
    /// The columns of two samples are paired by position. If a name is at one position in X and at another in Y, the
    /// samples are refused.
    fn column_name(&self, _column: usize) -> Option<&str> {
        None
    }

    /// The labels of a categorical column whose values are positions in this list.
    ///
    /// Two samples are compared by label, so their lists may differ. Without a list, the values are the labels.
    fn column_labels(&self, _column: usize) -> Option<&[String]> {
        None
    }

    /// The weights and the clusters of the rows. [`Sampling::of`] gives them to any samples.
    fn sampling(&self) -> Sampling {
        Sampling::new()
    }
}

/// A type that a point's coordinates can have: `f32`, `f64`, any integer type, or `bool`.
pub trait Coordinate: Copy + Sync {
    /// What a column of this type stands for.
    const COLUMN_KIND: Kind = Kind::Inferred;

    /// The nearest `f64`.
    fn nearest_f64(coordinate: Self) -> f64;
}

macro_rules! coordinates {
    ($($number:ty),*) => {$(
        impl Coordinate for $number {
            #[inline]
            fn nearest_f64(coordinate: Self) -> f64 {
                coordinate as f64
            }
        }
    )*};
}
coordinates!(f32, f64);
coordinates!(i8, i16, i32, i64, i128, isize);
coordinates!(u8, u16, u32, u64, u128, usize);

impl Coordinate for bool {
    const COLUMN_KIND: Kind = Kind::Categorical;

    #[inline]
    fn nearest_f64(coordinate: Self) -> f64 {
        coordinate.into()
    }
}

/// One point: a number, or an array, slice or `Vec` of numbers.
pub trait Row: Sync {
    /// The type of its coordinates.
    type Scalar: Coordinate;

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
rows!(f32, f64, bool);
rows!(i8, i16, i32, i64, i128, isize);
rows!(u8, u16, u32, u64, u128, usize);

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
        Coordinate::nearest_f64(self[row].coordinates()[column])
    }

    fn column_kind(&self, _: usize) -> Kind {
        R::Scalar::COLUMN_KIND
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

            fn column_name(&self, column: usize) -> Option<&str> {
                <$target>::column_name(self, column)
            }

            fn column_labels(&self, column: usize) -> Option<&[String]> {
                <$target>::column_labels(self, column)
            }

            fn sampling(&self) -> Sampling {
                <$target>::sampling(self)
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

impl<T: Coordinate> Samples for Flat<'_, T> {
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
        Coordinate::nearest_f64(self.values[row * self.dimension + column])
    }

    fn column_kind(&self, _: usize) -> Kind {
        T::COLUMN_KIND
    }
}

#[cfg(feature = "nalgebra")]
impl<T, R, C, S> Samples for nalgebra::Matrix<T, R, C, S>
where
    T: Coordinate,
    R: nalgebra::Dim,
    C: nalgebra::Dim,
    S: nalgebra::RawStorage<T, R, C> + Sync,
{
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.nrows(), self.ncols()))
    }

    #[inline]
    fn value(&self, row: usize, column: usize) -> f64 {
        Coordinate::nearest_f64(self[(row, column)])
    }

    fn column_kind(&self, _: usize) -> Kind {
        T::COLUMN_KIND
    }
}

#[cfg(feature = "ndarray")]
impl<S: ndarray::Data<Elem: Coordinate> + Sync> Samples for ndarray::ArrayBase<S, ndarray::Ix2> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok(self.dim())
    }

    #[inline]
    fn value(&self, row: usize, column: usize) -> f64 {
        Coordinate::nearest_f64(self[(row, column)])
    }

    fn column_kind(&self, _: usize) -> Kind {
        S::Elem::COLUMN_KIND
    }
}

#[cfg(feature = "ndarray")]
impl<S: ndarray::Data<Elem: Coordinate> + Sync> Samples for ndarray::ArrayBase<S, ndarray::Ix1> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.len(), 1))
    }

    #[inline]
    fn value(&self, row: usize, _: usize) -> f64 {
        Coordinate::nearest_f64(self[row])
    }

    fn column_kind(&self, _: usize) -> Kind {
        S::Elem::COLUMN_KIND
    }
}
