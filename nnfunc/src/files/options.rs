//! What the caller can say of a file that is ambiguous.

/// The mark between the whole part of a number and its fraction. The other mark may set off thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

/// Whatever is `None` is found from the file.
#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub(super) delimiter: Option<u8>,
    pub(super) decimal: Option<Decimal>,
    pub(super) encoding: Option<String>,
    pub(super) header: Option<bool>,
    pub(super) quotes: Option<bool>,
    pub(super) part: Option<String>,
}
