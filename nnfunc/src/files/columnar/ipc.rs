//! Arrow's own file format, also called Feather, and its stream format.
//!
//! A batch is unpacked whole, so the sizes in all batches' headers are added up before any is read.

use super::batches::{self, Batches, Size};
use crate::data::tables::{LazyTable, Result};
use crate::files::fault::damaged;
use crate::files::limits::count;
use crate::files::source::Stored;
use arrow_ipc::reader::{FileReader, StreamReader, read_footer_length};
use std::io::{self, Read, Seek, SeekFrom};

/// A file ends with the length of its footer, and `ARROW1`.
const TRAILER_BYTES: usize = 10;

/// What stands before the length of a message.
const CONTINUATION: u32 = u32::MAX;

pub(in crate::files) fn open_file(stored: Stored) -> Result<LazyTable> {
    let size = size_of_file(&mut stored.open()?).map_err(damaged)?;
    let schema = FileReader::try_new(stored.open()?, None)
        .map_err(damaged)?
        .schema();
    batches::open(&schema, size, move |fields| {
        let batches: Batches =
            Box::new(FileReader::try_new(stored.open()?, Some(fields.to_vec())).map_err(damaged)?);
        Ok(batches)
    })
}

pub(in crate::files) fn open_stream(stored: Stored) -> Result<LazyTable> {
    let size = size_of_stream(&mut stored.open()?).map_err(damaged)?;
    let schema = StreamReader::try_new(stored.open()?, None)
        .map_err(damaged)?
        .schema();
    batches::open(&schema, size, move |fields| {
        let batches: Batches = Box::new(
            StreamReader::try_new(stored.open()?, Some(fields.to_vec())).map_err(damaged)?,
        );
        Ok(batches)
    })
}

fn size_of_file(file: &mut (impl Read + Seek)) -> io::Result<Size> {
    let mut trailer = [0; TRAILER_BYTES];
    file.seek(SeekFrom::End(-(TRAILER_BYTES as i64)))?;
    file.read_exact(&mut trailer)?;
    let length = read_footer_length(trailer).map_err(io::Error::other)?;
    let footer_start = file.seek(SeekFrom::End(-((TRAILER_BYTES + length) as i64)))?;
    let footer = next_bytes(file, length as u64)?;
    let footer = arrow_ipc::root_as_footer(&footer)
        .map_err(|_| io::Error::other("its footer is not valid"))?;
    // The decoder takes as much memory as a block claims.
    let mut blocks = [footer.dictionaries(), footer.recordBatches()]
        .into_iter()
        .flatten()
        .flatten();
    if blocks.any(|block| {
        block
            .bodyLength()
            .saturating_add(block.metaDataLength().into()) as u64
            > footer_start
    }) {
        return Err(io::Error::other("a batch is longer than the file"));
    }
    let mut size = Size::default();
    for block in footer.recordBatches().iter().flatten() {
        file.seek(SeekFrom::Start(
            block.offset().try_into().map_err(io::Error::other)?,
        ))?;
        add_message(file, &mut size)?;
    }
    Ok(size)
}

fn size_of_stream(stream: &mut (impl Read + Seek)) -> io::Result<Size> {
    let end = stream.seek(SeekFrom::End(0))?;
    stream.rewind()?;
    let mut size = Size::default();
    while stream.stream_position()? < end
        && let Some(body) = add_message(stream, &mut size)?
    {
        stream.seek_relative(body)?;
    }
    Ok(size)
}

/// Reads a message's header, and adds its size if it is a batch. Returns the length of its body, or `None` at the end.
fn add_message(bytes: &mut impl Read, size: &mut Size) -> io::Result<Option<i64>> {
    let mut next_word = || {
        let mut word = [0; 4];
        bytes
            .read_exact(&mut word)
            .map(|()| u32::from_le_bytes(word))
    };
    let length = match next_word()? {
        CONTINUATION => next_word()?,
        length => length,
    };
    if length == 0 {
        return Ok(None);
    }
    let header = next_bytes(bytes, length.into())?;
    let message = arrow_ipc::root_as_message(&header)
        .ok()
        .filter(|message| message.bodyLength() >= 0)
        .ok_or_else(|| io::Error::other("the header of a batch is not valid"))?;
    if let Some(batch) = message.header_as_record_batch() {
        let nodes = batch.nodes().into_iter().flatten();
        size.add(
            count(batch.length()),
            nodes.map(|node| count(node.length())),
        );
    }
    Ok(Some(message.bodyLength()))
}

/// Takes memory only as the bytes arrive, since `length` may be false.
fn next_bytes(bytes: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut next = Vec::new();
    bytes.take(length).read_to_end(&mut next)?;
    Ok(next)
}
