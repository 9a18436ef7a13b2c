//! NumPy's `.npy`, of any real type, order and byte order.

use super::{Cells, Dictionary, Stream, Wanted, check_size};
use crate::failure::{Failure, Result};
use npyz::{DType, NpyFile, Order, TypeChar};
use std::io::{BufReader, ErrorKind};

pub(super) struct Array {
    file: NpyFile<BufReader<Stream>>,
    rows: usize,
    width: usize,
}

impl Array {
    pub(super) fn open(stream: Stream) -> Result<Self> {
        let file = NpyFile::new(BufReader::with_capacity(1 << 16, stream))
            .map_err(|error| Failure::data(format!("not a valid .npy file: {error}")))?;
        let size = |length: u64| usize::try_from(length).unwrap_or(usize::MAX);
        let (rows, width) = match *file.shape() {
            [rows] => (size(rows), 1),
            [rows, width] => (size(rows), size(width)),
            ref shape => {
                return Err(Failure::data(format!(
                    "the array has shape {shape:?}; reshape it to one point in each row"
                )));
            }
        };
        if rows == 0 || width == 0 {
            return Err(Failure::data("the array is empty"));
        }
        // A wide array is fine if few of its columns are used.
        check_size(
            rows,
            if rows.saturating_mul(width) > nnfunc::MAX_VALUES || width > 1 << 20 {
                width
            } else {
                1
            },
        )?;
        Ok(Self { file, rows, width })
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    pub(super) fn read(self, wanted: &[Wanted]) -> Result<Vec<Cells>> {
        check_size(self.rows, wanted.len())?;
        let unsupported = Failure::data(format!(
            "the array has type {}; save it as real numbers",
            self.file.dtype().descr()
        ));
        let DType::Plain(kind) = self.file.dtype() else {
            return Err(unsupported);
        };
        let columns = match (kind.type_char(), kind.size_field()) {
            (TypeChar::Float, 8) => self.columns(wanted, |value: f64| value),
            (TypeChar::Float, 4) => self.columns::<f32>(wanted, f64::from),
            (TypeChar::Float, 2) => self.columns::<npyz::half::f16>(wanted, f64::from),
            (TypeChar::Int, 8) => self.columns(wanted, |value: i64| value as f64),
            (TypeChar::Int, 4) => self.columns::<i32>(wanted, f64::from),
            (TypeChar::Int, 2) => self.columns::<i16>(wanted, f64::from),
            (TypeChar::Int, 1) => self.columns::<i8>(wanted, f64::from),
            (TypeChar::Uint, 8) => self.columns(wanted, |value: u64| value as f64),
            (TypeChar::Uint, 4) => self.columns::<u32>(wanted, f64::from),
            (TypeChar::Uint, 2) => self.columns::<u16>(wanted, f64::from),
            (TypeChar::Uint, 1) => self.columns::<u8>(wanted, f64::from),
            (TypeChar::Bool, _) => self.columns::<bool>(wanted, f64::from),
            _ => Err(unsupported),
        }?;
        columns
            .into_iter()
            .zip(wanted)
            .map(|(values, wanted)| cells(values, wanted))
            .collect()
    }

    fn columns<T: npyz::Deserialize>(
        self,
        wanted: &[Wanted],
        convert: impl Fn(T) -> f64,
    ) -> Result<Vec<Vec<f64>>> {
        let (rows, width, order) = (self.rows, self.width, self.file.order());
        let (mut columns, mut slots) = (vec![Vec::new(); wanted.len()], vec![None; width]);
        wanted
            .iter()
            .enumerate()
            .for_each(|(slot, wanted)| slots[wanted.column] = Some(slot));
        // The header may claim more than the file holds, so memory is taken only as values arrive.
        let mut values = self.file.data::<T>().map_err(Failure::data)?;
        let mut take = |slot: Option<usize>| match values.next() {
            Some(Ok(value)) => {
                if let Some(slot) = slot {
                    columns[slot].push(convert(value));
                }
                Ok(())
            }
            Some(Err(error)) if error.kind() != ErrorKind::UnexpectedEof => {
                Err(Failure::data(error))
            }
            _ => Err(Failure::data(format!(
                "the file is cut short: its header promises {rows} rows of {width} columns"
            ))),
        };
        match order {
            Order::C => (0..rows).try_for_each(|_| slots.iter().try_for_each(|&slot| take(slot))),
            Order::Fortran => slots
                .iter()
                .try_for_each(|&slot| (0..rows).try_for_each(|_| take(slot))),
        }?;
        Ok(columns)
    }
}

fn cells(mut values: Vec<f64>, wanted: &Wanted) -> Result<Cells> {
    if let Some(row) = values.iter().position(|value| value.is_infinite()) {
        return Err(Failure::data(format!(
            "row {}, column {} is {}; every value must be finite",
            row + 1,
            wanted.column + 1,
            values[row]
        )));
    }
    values.shrink_to_fit();
    let labels = wanted.as_label.then(|| {
        let mut dictionary = Dictionary::default();
        values
            .iter_mut()
            .filter(|value| !value.is_nan())
            .for_each(|value| *value = dictionary.code(&value.to_string()));
        dictionary.into_labels()
    });
    Ok(Cells { values, labels })
}
