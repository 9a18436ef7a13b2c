//! Arrow's arrays that are in memory already.

use super::batches::{self, Batches, Size};
use crate::data::labels::LEAST_INEXACT_INTEGER;
use crate::data::tables::{Cells, Need, Result, TableError, require_within_limits};
use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use rayon::prelude::*;
use std::sync::Arc;

type Columns = Vec<(String, Cells)>;

/// A copy of Arrow's `chunks`, as columns for [`Table::from_columns`](crate::Table::from_columns). A `field` of structs is
/// a table, as in Arrow's C interface, and any other is one of a table's fields.
///
/// They are read as in a Parquet file: lists give a column for each element, and dates become [times](Cells::times). The
/// index that pandas stored is left out.
///
/// # Errors
///
/// If there are no rows or too many values, or a chunk is not of the field's type.
pub fn arrow_columns(
    field: &Field,
    chunks: &[ArrayRef],
) -> Result<Vec<(String, Cells)>, TableError> {
    if chunks
        .iter()
        .any(|chunk| chunk.data_type() != field.data_type())
    {
        return Err(TableError::request("a chunk is not of its field's type"));
    }
    let DataType::Struct(fields) = field.data_type() else {
        return of_field(field, chunks);
    };
    require_within_limits(rows(chunks), fields.len())?;
    let index = batches::pandas_index(&Schema::empty().with_metadata(field.metadata().clone()));
    let tables = Vec::from_iter(chunks.iter().map(|chunk| chunk.as_struct().flatten().1));
    let of_position = |position: usize| {
        let own = Vec::from_iter(tables.iter().map(|arrays| Arc::clone(&arrays[position])));
        of_field(&fields[position], &own)
    };
    let columns: Result<Vec<Columns>> = (0..fields.len())
        .into_par_iter()
        .filter(|&position| !index.contains(fields[position].name()))
        .map(of_position)
        .collect();
    Ok(columns?.concat())
}

fn of_field(field: &Field, chunks: &[ArrayRef]) -> Result<Columns> {
    let mut columns = read(field, chunks, Need::Anything)?;
    // Only as labels do large integers stay distinct.
    if let (DataType::Int64 | DataType::UInt64, [(_, cells)]) =
        (field.data_type(), &mut columns[..])
        && cells
            .values()
            .iter()
            .any(|value| value.abs() >= LEAST_INEXACT_INTEGER)
    {
        *cells = cells.with_exact(&read(field, chunks, Need::Labels)?[0].1);
    }
    Ok(columns)
}

fn read(field: &Field, chunks: &[ArrayRef], need: Need) -> Result<Columns> {
    let rows = rows(chunks);
    let mut size = Size::default();
    size.add(rows, std::iter::once(rows));
    let schema = Arc::new(Schema::new(vec![field.clone().with_nullable(true)]));
    let (own, chunks) = (Arc::clone(&schema), chunks.to_vec());
    let table = batches::open(&schema, size, move |_| {
        let batch =
            |chunk: &ArrayRef| RecordBatch::try_new(Arc::clone(&own), vec![Arc::clone(chunk)]);
        Ok(Box::new(Vec::from_iter(chunks.iter().map(batch)).into_iter()) as Batches)
    })?;
    let contents = (table.read)(&table.header, &vec![need; table.header.len()])?;
    let unreadable = || {
        Cells::unreadable(
            rows,
            &format!("its type, {}, is not read", field.data_type()),
        )
    };
    let names = table
        .header
        .headings
        .into_iter()
        .map(|heading| heading.name.unwrap_or_default());
    let cells = contents
        .columns
        .into_iter()
        .map(|content| content.cells.unwrap_or_else(unreadable));
    Ok(names.zip(cells).collect())
}

fn rows(chunks: &[ArrayRef]) -> usize {
    chunks.iter().map(|chunk| chunk.len()).sum()
}
