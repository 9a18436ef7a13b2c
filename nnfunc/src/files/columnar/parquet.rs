//! Parquet.

use super::batches::{self, Batches, Size};
use crate::data::tables::{LazyTable, Result};
use crate::files::fault::{cannot_open, damaged};
use crate::files::limits::count;
use crate::files::source::Stored;
use ::parquet::arrow::ProjectionMask;
use ::parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use ::parquet::file::reader::ChunkReader;
use std::fs::File;

pub(in crate::files) fn open(stored: Stored) -> Result<LazyTable> {
    match stored {
        Stored::File(path) => open_with(move || File::open(&path).map_err(cannot_open)),
        Stored::Memory(bytes) => open_with(move || Ok(bytes.clone())),
    }
}

fn open_with<R: ChunkReader + 'static>(
    bytes: impl Fn() -> Result<R> + Send + 'static,
) -> Result<LazyTable> {
    let metadata =
        ArrowReaderMetadata::load(&bytes()?, ArrowReaderOptions::new()).map_err(damaged)?;
    let mut size = Size::default();
    for group in metadata.metadata().row_groups() {
        let lengths = group
            .columns()
            .iter()
            .map(|column| count(column.num_values()));
        size.add(count(group.num_rows()), lengths);
    }
    let schema = metadata.schema().clone();
    batches::open(&schema, size, move |fields| {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(bytes()?, metadata.clone());
        let projection = ProjectionMask::roots(builder.parquet_schema(), fields.iter().copied());
        let batches: Batches = Box::new(
            builder
                .with_projection(projection)
                .build()
                .map_err(damaged)?,
        );
        Ok(batches)
    })
}
