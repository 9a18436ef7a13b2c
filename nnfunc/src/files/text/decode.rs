//! From bytes to text. `chardetng` finds the encoding, and `encoding_rs` decodes.

use crate::data::tables::{Result, TableError};
use crate::files::source::Stream;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;

/// The encoding with this name, or else the one that a file's first bytes suggest.
pub(super) fn encoding(name: Option<&str>, head: &[u8]) -> Result<&'static Encoding> {
    let Some(name) = name else {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(head, false);
        return Ok(detector.guess(None, Utf8Detection::Allow));
    };
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        TableError::request(format!(
            "there is no encoding {name:?}; some that there are: utf-8, utf-16le, windows-1252, latin1, shift_jis"
        ))
    })
}

/// The text as UTF-8, with U+FFFD for bytes that the encoding does not have.
pub(super) fn decoded(bytes: Stream<'static>, encoding: &'static Encoding) -> impl Read + Send {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .build(bytes)
}
