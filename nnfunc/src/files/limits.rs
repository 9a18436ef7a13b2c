//! Files past these limits are refused before they fill the memory.

use crate::MAX_COLUMNS;
use crate::data::tables::{Need, Result, TableError, TableErrorKind, require_within_limits};

/// The longest line of text, and the longest row if quotes join several lines.
pub(super) const MAX_LINE_BYTES: usize = 8_000_000;

/// A file may have more columns than a sample, since few of them may be used.
const MAX_FILE_COLUMNS: usize = 500_000;

/// A workbook is held in memory, so this bounds its unpacked size.
pub(super) const MAX_WORKBOOK_BYTES: u64 = 1_000_000_000;

pub(super) fn too_large(message: String) -> TableError {
    TableError::new(TableErrorKind::TooLarge, message)
}

pub(super) fn require_file_columns(columns: usize) -> Result<()> {
    if columns > MAX_FILE_COLUMNS {
        return Err(too_large(format!(
            "there are more than {MAX_FILE_COLUMNS} columns; each row must be one point, so is it transposed?"
        )));
    }
    Ok(())
}

/// Refuses to read more than any estimator takes.
pub(super) fn require_size(rows: usize, columns: usize) -> Result<()> {
    // One more column may name the groups.
    if columns > MAX_COLUMNS + 1 {
        let hint = if columns > rows {
            "; each row must be one point, so is it transposed?"
        } else {
            ""
        };
        return Err(too_large(format!(
            "{columns} columns are beyond the limit of {MAX_COLUMNS}{hint}"
        )));
    }
    require_within_limits(rows, columns)
}

/// How many columns will be read.
pub(super) fn needed(needs: &[Need]) -> usize {
    needs.iter().filter(|&&need| need != Need::Nothing).count()
}

/// A count from a file, which is past every limit if it does not fit.
pub(super) fn count(claimed: impl TryInto<usize>) -> usize {
    claimed.try_into().unwrap_or(usize::MAX)
}
