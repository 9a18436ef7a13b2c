//! The bytes of a file, to be read once or many times.

use super::fault::{cannot_open, damaged};
use crate::data::tables::Result;
use bytes::Bytes;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::PathBuf;

/// How much of a file tells its format, encoding and delimiter.
const HEAD_BYTES: u64 = 1 << 18;

/// Bytes that are read once, and whose first ones can be looked at beforehand.
pub(super) struct Stream<'a>(io::Chain<Cursor<Vec<u8>>, Box<dyn Read + Send + 'a>>);

impl<'a> Stream<'a> {
    pub(super) fn new(mut bytes: impl Read + Send + 'a) -> io::Result<Self> {
        let mut head = Vec::new();
        bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(Self(Cursor::new(head).chain(Box::new(bytes))))
    }

    pub(super) fn head(&self) -> &[u8] {
        self.0.get_ref().0.get_ref()
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// Bytes that can be read again and in any order, as most binary formats need.
#[derive(Clone)]
pub(super) enum Stored {
    File(PathBuf),
    Memory(Bytes),
}

pub(super) trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

impl Stored {
    /// The regular file that `stream` comes from, or else all that it holds.
    pub(super) fn new(mut stream: Stream<'_>, file: Option<PathBuf>) -> Result<Self> {
        if let Some(path) = file {
            return Ok(Self::File(path));
        }
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).map_err(damaged)?;
        Ok(Self::Memory(bytes.into()))
    }

    pub(super) fn open(&self) -> Result<Box<dyn Seekable>> {
        Ok(match self {
            Self::File(path) => Box::new(BufReader::new(File::open(path).map_err(cannot_open)?)),
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }
}
