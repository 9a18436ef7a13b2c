//! The values of Arrow's arrays, whatever their type.

use crate::data::tables::Omission;
use crate::files::typed::Value;
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType};
use arrow_schema::{DataType, TimeUnit};
use std::fmt::Display;
use std::ops::Range;

const MILLISECONDS_IN_A_DAY: f64 = 86_400_000.0;

/// What a type's values stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Numbers,
    /// Numbers that the file calls categories.
    Codes,
    Text,
    /// Dates are read as days, and all other times as seconds.
    Time,
    Unreadable,
}

impl Class {
    pub(super) fn of(data_type: &DataType) -> Self {
        use DataType::*;
        match data_type {
            Boolean | Utf8 | LargeUtf8 | Utf8View => Self::Text,
            Date32 | Date64 | Time32(_) | Time64(_) | Timestamp(..) | Duration(_) => Self::Time,
            Dictionary(_, values) => match Self::of(values) {
                Self::Numbers => Self::Codes,
                class => class,
            },
            _ if data_type.is_numeric() || data_type.is_null() => Self::Numbers,
            _ => Self::Unreadable,
        }
    }

    pub(super) fn omission(self) -> Option<Omission> {
        match self {
            Self::Numbers | Self::Codes => None,
            Self::Text => Some(Omission::Text),
            Self::Time => Some(Omission::Time),
            Self::Unreadable => Some(Omission::Unreadable),
        }
    }
}

/// For a type whose class is [`Class::Time`].
pub(super) fn seconds_in_unit(data_type: &DataType) -> f64 {
    match data_type {
        DataType::Date32 | DataType::Date64 => MILLISECONDS_IN_A_DAY / 1e3,
        DataType::Dictionary(_, values) => seconds_in_unit(values),
        _ => 1.0,
    }
}

/// Gives the value at a position of an array.
pub(super) type Values<'a> = Box<dyn Fn(usize) -> Value<'a> + 'a>;

/// The values of an array whose [`Class`] is not unreadable.
pub(super) fn values(array: &dyn Array) -> Values<'_> {
    let present = present_values(array);
    match array.logical_nulls() {
        Some(nulls) => Box::new(move |row| {
            if nulls.is_null(row) {
                Value::Missing
            } else {
                present(row)
            }
        }),
        None => present,
    }
}

fn present_values(array: &dyn Array) -> Values<'_> {
    use DataType::*;
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    match array.data_type() {
        Float16 => floats::<Float16Type>(array),
        Float32 => floats::<Float32Type>(array),
        Float64 => floats::<Float64Type>(array),
        Int8 => integers::<Int8Type>(array),
        Int16 => integers::<Int16Type>(array),
        Int32 => integers::<Int32Type>(array),
        Int64 => integers::<Int64Type>(array),
        UInt8 => integers::<UInt8Type>(array),
        UInt16 => integers::<UInt16Type>(array),
        UInt32 => integers::<UInt32Type>(array),
        UInt64 => integers::<UInt64Type>(array),
        Decimal32(_, scale) => decimals::<Decimal32Type>(array, *scale),
        Decimal64(_, scale) => decimals::<Decimal64Type>(array, *scale),
        Decimal128(_, scale) => decimals::<Decimal128Type>(array, *scale),
        Decimal256(_, scale) => decimals::<Decimal256Type>(array, *scale),
        Date32 => integers::<Date32Type>(array),
        Date64 => ticks::<Date64Type>(array, MILLISECONDS_IN_A_DAY),
        Time32(Second) => ticks::<Time32SecondType>(array, 1.0),
        Time32(_) => ticks::<Time32MillisecondType>(array, 1e3),
        Time64(Microsecond) => ticks::<Time64MicrosecondType>(array, 1e6),
        Time64(_) => ticks::<Time64NanosecondType>(array, 1e9),
        Timestamp(Second, _) => ticks::<TimestampSecondType>(array, 1.0),
        Timestamp(Millisecond, _) => ticks::<TimestampMillisecondType>(array, 1e3),
        Timestamp(Microsecond, _) => ticks::<TimestampMicrosecondType>(array, 1e6),
        Timestamp(Nanosecond, _) => ticks::<TimestampNanosecondType>(array, 1e9),
        Duration(Second) => ticks::<DurationSecondType>(array, 1.0),
        Duration(Millisecond) => ticks::<DurationMillisecondType>(array, 1e3),
        Duration(Microsecond) => ticks::<DurationMicrosecondType>(array, 1e6),
        Duration(Nanosecond) => ticks::<DurationNanosecondType>(array, 1e9),
        Boolean => Box::new(|row| {
            Value::Text(if array.as_boolean().value(row) {
                "true"
            } else {
                "false"
            })
        }),
        Utf8 => Box::new(|row| Value::Text(array.as_string::<i32>().value(row))),
        LargeUtf8 => Box::new(|row| Value::Text(array.as_string::<i64>().value(row))),
        Utf8View => Box::new(|row| Value::Text(array.as_string_view().value(row))),
        Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let keys = present_values(dictionary.keys());
            let entries = values(dictionary.values());
            Box::new(move |row| match keys(row) {
                Value::Integer(key) => entries(key as usize),
                _ => Value::Missing,
            })
        }
        _ => Box::new(|_| Value::Missing),
    }
}

fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &dyn Array) -> Values<'_> {
    let values = array.as_primitive::<T>().values();
    Box::new(|row| Value::Float(values[row].into()))
}

fn integers<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Values<'_> {
    let values = array.as_primitive::<T>().values();
    Box::new(|row| Value::Integer(values[row].into()))
}

fn ticks<T: ArrowPrimitiveType<Native: Into<i64>>>(
    array: &dyn Array,
    in_a_unit: f64,
) -> Values<'_> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |row| Value::Float(values[row].into() as f64 / in_a_unit))
}

/// A decimal goes by way of its digits, so that it gives the same float as in a file of text.
fn decimals<T: ArrowPrimitiveType<Native: Display>>(array: &dyn Array, scale: i8) -> Values<'_> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |row| {
        let digits = values[row].to_string();
        match digits.parse() {
            Ok(integer) if scale == 0 => Value::Integer(integer),
            _ => format!("{digits}e{}", -i32::from(scale))
                .parse()
                .map_or(Value::Missing, Value::Float),
        }
    })
}

/// An array of lists, as embeddings are stored.
pub(super) struct Lists<'a> {
    array: &'a dyn Array,
    /// The elements of all lists, one list after another.
    pub(super) elements: &'a dyn Array,
}

impl<'a> Lists<'a> {
    pub(super) fn new(array: &'a dyn Array) -> Option<Self> {
        let elements = match array.data_type() {
            DataType::FixedSizeList(..) => array.as_fixed_size_list().values(),
            DataType::List(_) => array.as_list::<i32>().values(),
            DataType::LargeList(_) => array.as_list::<i64>().values(),
            _ => return None,
        };
        Some(Self { array, elements })
    }

    /// For each row, where its list is among the elements, or `None` if it is missing.
    pub(super) fn spans(&self) -> impl Iterator<Item = Option<Range<usize>>> {
        let offset = |row: usize| match self.array.data_type() {
            DataType::FixedSizeList(_, length) => row * *length as usize,
            DataType::List(_) => self.array.as_list::<i32>().value_offsets()[row] as usize,
            _ => self.array.as_list::<i64>().value_offsets()[row] as usize,
        };
        (0..self.array.len()).map(move |row| {
            self.array
                .is_valid(row)
                .then(|| offset(row)..offset(row + 1))
        })
    }
}

/// Whether values of this type are lists of numbers.
pub(super) fn is_list_of_numbers(data_type: &DataType) -> bool {
    use DataType::{FixedSizeList, LargeList, List};
    matches!(
        data_type,
        FixedSizeList(element, _) | List(element) | LargeList(element) if element.data_type().is_numeric()
    )
}
