//! Zip archives, which hold NumPy's `.npz` arrays or a workbook.

use super::fault::damaged;
use super::format::not_read;
use super::limits::{MAX_WORKBOOK_BYTES, too_large};
use super::npy::Array;
use super::options::Options;
use super::source::{Seekable, Stored, Stream};
use super::{part, workbook};
use crate::data::tables::{LazyTable, Result};
use std::io::{self, Read};
use zip::ZipArchive;

type Archive = ZipArchive<Box<dyn Seekable>>;

/// An entry that each kind of workbook has.
const WORKBOOKS: [(&str, workbook::Format); 3] = [
    ("xl/workbook.xml", workbook::Format::Xlsx),
    ("xl/workbook.bin", workbook::Format::Xlsb),
    ("content.xml", workbook::Format::Ods),
];

const ARRAY_SUFFIX: &str = ".npy";

pub(super) fn open(stored: Stored, options: &Options) -> Result<LazyTable> {
    let mut archive = ZipArchive::new(stored.open()?).map_err(damaged)?;
    if let Some(&(_, format)) = WORKBOOKS
        .iter()
        .find(|(entry, _)| archive.index_for_name(entry).is_some())
    {
        require_bounded(&mut archive)?;
        return workbook::open(&stored, format, options);
    }
    let mut arrays = Vec::new();
    for entry in archive.file_names() {
        arrays.extend(
            entry
                .map_err(damaged)?
                .strip_suffix(ARRAY_SUFFIX)
                .map(str::to_owned),
        );
    }
    if arrays.is_empty() {
        return Err(not_read("a zip archive without arrays or sheets"));
    }
    let name = match &options.part {
        Some(wanted) => &arrays[part::find(&arrays, wanted, "array")?],
        None => part::only(&arrays, "array")?,
    };
    let entry = format!("{name}{ARRAY_SUFFIX}");
    let (array, _) = array_in(&mut archive, &entry)?;
    Ok(array.into_table(move |array, needs| array.read(array_in(&mut archive, &entry)?.1, needs)))
}

/// An entry's header, and the bytes after it.
fn array_in<'a>(archive: &'a mut Archive, entry: &str) -> Result<(Array, Stream<'a>)> {
    let mut stream = Stream::new(archive.by_name(entry).map_err(damaged)?).map_err(damaged)?;
    Ok((Array::new(&mut stream)?, stream))
}

/// Unpacks every entry and keeps none, since the sizes that an archive states may be false.
fn require_bounded(archive: &mut Archive) -> Result<()> {
    let mut room = MAX_WORKBOOK_BYTES;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let size = if entry.size() > room {
            entry.size()
        } else {
            io::copy(&mut entry.take(room + 1), &mut io::sink()).map_err(damaged)?
        };
        room = room.checked_sub(size).ok_or_else(|| {
            too_large(format!(
                "the workbook unpacks to more than the limit of {MAX_WORKBOOK_BYTES} bytes"
            ))
        })?;
    }
    Ok(())
}
