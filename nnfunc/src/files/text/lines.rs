//! Lines of bounded length, with any line end.

use crate::data::tables::Result;
use crate::files::fault::damaged;
use crate::files::limits::{MAX_LINE_BYTES, too_large};
use std::io::{BufRead, BufReader, Read};

const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Lines<R> {
    text: BufReader<R>,
    /// The number of the last line that was read, from 1.
    pub(super) number: u64,
    /// Whether that line ended in a carriage return, so that a line feed may still belong to it.
    after_return: bool,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(text: R) -> Self {
        Self {
            text: BufReader::with_capacity(BUFFER_BYTES, text),
            number: 0,
            after_return: false,
        }
    }

    /// Appends the next line to `buffer`, with a line feed for its end. Returns whether there was one.
    pub(super) fn append(&mut self, buffer: &mut Vec<u8>) -> Result<bool> {
        let start = buffer.len();
        loop {
            let available = self.text.fill_buf().map_err(damaged)?;
            if available.is_empty() {
                if buffer.len() == start {
                    return Ok(false);
                }
                break;
            }
            if std::mem::take(&mut self.after_return) && available[0] == b'\n' {
                self.text.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', available);
            let length = end.unwrap_or(available.len());
            buffer.extend_from_slice(&available[..length]);
            self.after_return = end.is_some_and(|end| available[end] == b'\r');
            self.text.consume(length + usize::from(end.is_some()));
            if buffer.len() - start > MAX_LINE_BYTES {
                let line = self.number + 1;
                let message = format!(
                    "line {line} is longer than the limit of {MAX_LINE_BYTES} bytes; \
                     each line must hold the columns of one point"
                );
                return Err(too_large(message).on_line(line));
            }
            if end.is_some() {
                break;
            }
        }
        buffer.push(b'\n');
        self.number += 1;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts_once_even_across_reads() {
        let text = b"a\r".chain(&b"\nb\rc\n\nd"[..]);
        let mut lines = Lines::new(text);
        let mut buffer = Vec::new();
        while lines.append(&mut buffer).unwrap() {}
        assert_eq!(buffer, b"a\nb\nc\n\nd\n");
        assert_eq!(lines.number, 5);
    }
}
