//! NumPy's `.npy`, of any real or text type, order and byte order.

use super::fault::{damaged, empty};
use super::format::NPY_MAGIC;
use super::limits::{self, MAX_LINE_BYTES};
use super::source::Stream;
use super::typed::{Column, Value};
use crate::Sampling;
use crate::data::tables::{
    Content, Contents, Header, LazyTable, Need, Result, Rows, TableError, TableErrorKind,
    require_within_limits,
};
use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar};
use std::io::{BufReader, ErrorKind, Read};

/// NumPy itself refuses a longer header.
const MAX_HEADER_BYTES: usize = 10_000;

/// The header of an array of one type has two opening brackets. Its parser recurses at each.
const MAX_HEADER_BRACKETS: usize = 8;

const BUFFER_BYTES: usize = 1 << 16;

/// What the header says of an array.
pub(super) struct Array {
    header: NpyHeader,
    rows: usize,
    width: usize,
    element: TypeChar,
    /// In bytes, or in characters for text.
    element_size: usize,
}

pub(super) fn open(mut stream: Stream<'static>) -> Result<LazyTable> {
    let array = Array::new(&mut stream)?;
    Ok(array.into_table(|array, needs| array.read(stream, needs)))
}

impl Array {
    /// Reads the header, and leaves the stream at the first value.
    pub(super) fn new(stream: &mut Stream<'_>) -> Result<Self> {
        let dictionary = stream
            .head()
            .iter()
            .take(MAX_HEADER_BYTES)
            .take_while(|&&byte| byte != b'}');
        let is_bracket = |byte: &&u8| b"([{".contains(byte);
        if dictionary.filter(is_bracket).count() > MAX_HEADER_BRACKETS {
            return Err(not_read("has records for its elements"));
        }
        let header =
            NpyHeader::from_reader(stream.take(MAX_HEADER_BYTES as u64)).map_err(damaged)?;
        let (rows, width) = match *header.shape() {
            [rows] => (limits::count(rows), 1),
            [rows, width] => (limits::count(rows), limits::count(width)),
            ref shape => {
                let message =
                    format!("the array has shape {shape:?}; reshape it to one point in each row");
                return Err(TableError::new(TableErrorKind::Format, message));
            }
        };
        if rows == 0 || width == 0 {
            return Err(empty("the array"));
        }
        require_within_limits(rows, width)?;
        limits::require_file_columns(width)?;
        let DType::Plain(element) = header.dtype() else {
            return Err(not_read("has records for its elements"));
        };
        Ok(Self {
            header,
            rows,
            width,
            element: element.type_char(),
            element_size: limits::count(element.size_field()),
        })
    }

    /// `read` must call [`Self::read`] with the bytes after the header.
    pub(super) fn into_table(
        self,
        read: impl FnOnce(&Self, &[Need]) -> Result<Contents> + Send + 'static,
    ) -> LazyTable {
        LazyTable {
            sampling: Sampling::new(),
            header: Header::new(vec![""; self.width]),
            seems_measured: vec![!self.is_text(); self.width],
            read: Box::new(move |_, needs| read(&self, needs)),
        }
    }

    fn is_text(&self) -> bool {
        matches!(self.element, TypeChar::UnicodeStr | TypeChar::ByteStr)
    }

    pub(super) fn read(&self, stream: Stream<'_>, needs: &[Need]) -> Result<Contents> {
        limits::require_size(self.rows, limits::needed(needs))?;
        let column = |&need: &Need| {
            (need != Need::Nothing).then(|| Column::new(need == Need::Labels || self.is_text()))
        };
        let mut columns: Vec<_> = needs.iter().map(column).collect();
        let mut bytes = BufReader::with_capacity(BUFFER_BYTES, stream);
        self.fill(&mut bytes, &mut columns)?;

        // Reading on also lets a decompressor check its sum.
        let mut rest = Vec::new();
        bytes
            .take(NPY_MAGIC.len() as u64)
            .read_to_end(&mut rest)
            .map_err(damaged)?;
        if rest == NPY_MAGIC {
            let message =
                "the file holds one array after another; join them, or save them with numpy.savez";
            return Err(TableError::new(TableErrorKind::Format, message));
        }
        let content = |column: Option<Column>| {
            column
                .map(Column::finish)
                .map(Content::of)
                .unwrap_or_default()
        };
        Ok(Contents {
            rows: Rows::First(self.rows),
            columns: columns.into_iter().map(content).collect(),
            notes: Vec::new(),
        })
    }

    fn fill(&self, bytes: &mut impl Read, columns: &mut [Option<Column>]) -> Result<()> {
        macro_rules! read {
            ($type:ty => $variant:ident) => {
                self.each(bytes, columns, |column, value: $type| {
                    column.push(Value::$variant(value.into()))
                })
            };
        }
        match (self.element, self.element_size) {
            (TypeChar::Float, 8) => read!(f64 => Float),
            (TypeChar::Float, 4) => read!(f32 => Float),
            (TypeChar::Float, 2) => read!(npyz::half::f16 => Float),
            (TypeChar::Int, 8) => read!(i64 => Integer),
            (TypeChar::Int, 4) => read!(i32 => Float),
            (TypeChar::Int, 2) => read!(i16 => Float),
            (TypeChar::Int, 1) => read!(i8 => Float),
            (TypeChar::Uint, 8) => read!(u64 => Integer),
            (TypeChar::Uint, 4) => read!(u32 => Float),
            (TypeChar::Uint, 2) => read!(u16 => Float),
            (TypeChar::Uint, 1) => read!(u8 => Float),
            (TypeChar::Bool, _) => read!(bool => Float),
            (_, 1..=MAX_LINE_BYTES) if self.is_text() => {
                self.each(bytes, columns, |column, text: String| {
                    column.push(Value::Text(&text))
                })
            }
            _ => Err(not_read(&format!(
                "has type {}",
                self.header.dtype().descr()
            ))),
        }
    }

    /// The header may claim more than the file holds, so memory is taken only as values arrive.
    fn each<T: npyz::Deserialize>(
        &self,
        bytes: &mut impl Read,
        columns: &mut [Option<Column>],
        push: impl Fn(&mut Column, T),
    ) -> Result<()> {
        let file = NpyFile::with_header(self.header.clone(), bytes);
        let mut values = file.data::<T>().map_err(damaged)?;
        let mut take = |column: &mut Option<Column>| match values.next() {
            Some(Ok(value)) => {
                if let Some(column) = column {
                    push(column, value);
                }
                Ok(())
            }
            Some(Err(error)) if error.kind() != ErrorKind::UnexpectedEof => Err(damaged(error)),
            _ => Err(damaged(format!(
                "its header promises {} rows of {} columns",
                self.rows, self.width
            ))),
        };
        match self.header.order() {
            Order::C => (0..self.rows).try_for_each(|_| columns.iter_mut().try_for_each(&mut take)),
            Order::Fortran => columns
                .iter_mut()
                .try_for_each(|column| (0..self.rows).try_for_each(|_| take(column))),
        }
    }
}

fn not_read(predicate: &str) -> TableError {
    let message = format!("the array {predicate}; save it as real numbers or as text");
    TableError::new(TableErrorKind::Format, message)
}
