//! A fault in the text of a φ, and where it is.

use crate::place::printable;
use std::fmt;
use std::ops::Range;

/// The most characters that are shown before a fault, of it, and after it.
const CONTEXT: usize = 60;

/// A mistake in the text of an [`Expression`](crate::Expression). It prints with a caret under the fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExpressionError {
    text: String,
    bytes: Range<usize>,
    message: String,
}

impl ExpressionError {
    pub(super) fn new(text: &str, error: &syn::Error) -> Self {
        // An error at the end of the input has no tokens to point at.
        let bytes = Some(error.span().byte_range())
            .filter(|bytes| bytes.end > 0 || error.span().start().column > 0);
        Self {
            text: text.to_owned(),
            bytes: bytes.unwrap_or(text.len()..text.len()),
            message: error.to_string(),
        }
    }

    /// For a fault that no part of the text has by itself.
    pub(super) fn in_whole(text: &str, message: String) -> Self {
        Self {
            text: text.to_owned(),
            bytes: 0..text.len(),
            message,
        }
    }

    fn characters_in(&self, bytes: Range<usize>) -> usize {
        self.text.get(bytes).unwrap_or_default().chars().count()
    }
}

impl fmt::Display for ExpressionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = self.characters_in(0..self.bytes.start);
        let width = self.characters_in(self.bytes.clone()).clamp(1, CONTEXT);
        let indent = start.min(CONTEXT);
        let line: String = printable(&self.text)
            .chars()
            .skip(start - indent)
            .take(indent + width + CONTEXT)
            .collect();
        let carets = " ".repeat(indent) + &"^".repeat(width);
        write!(f, "{}\n    {line}\n    {carets}", self.message)
    }
}

impl std::error::Error for ExpressionError {}
