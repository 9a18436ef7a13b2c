//! The arguments that name files, and say how to read their rows and columns.

use super::values::{delimiter, periodic};
use clap::{Args, ValueEnum};
use std::path::PathBuf;

/// The file name that stands for standard input.
pub(super) const STANDARD_STREAM: &str = "-";

const ROWS: &str = "Options for rows that are weighted or dependent";
const AMBIGUOUS: &str = "Options for files that are ambiguous";

#[derive(Args)]
pub(super) struct SampleFiles {
    /// X, and then Y if there is one: text, .npy, .npz, Parquet, Arrow or a workbook, with one point in each row; - is standard input
    #[arg(required = true, num_args = 1..=2, value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// Names or numbers from 1, with ranges, such as width,3-5; those that hold text are categories [default: all columns of measurements]
    #[arg(long, value_name = "COLS")]
    pub(super) columns: Option<String>,
    /// Split one file into the samples by this column
    #[arg(long, value_name = "COL")]
    pub(super) by: Option<String>,
    /// The values of that column that are X and Y; a group may be a range (3-5) or a union (a+b) [default: the only two, in sorted order]
    #[arg(long, value_name = "A,B", requires = "by", allow_hyphen_values = true)]
    pub(super) groups: Option<String>,
    #[command(flatten)]
    pub(super) kinds: Kinds,
    #[command(flatten)]
    pub(super) drawing: Drawing,
    #[command(flatten)]
    pub(super) dialect: Dialect,
}

#[derive(Args)]
pub(super) struct OneFile {
    /// Text, .npy, .npz, Parquet, Arrow or a workbook, with one observation in each row; - is standard input
    #[arg(value_name = "FILE")]
    pub(super) path: PathBuf,
    #[command(flatten)]
    pub(super) kinds: Kinds,
    #[command(flatten)]
    pub(super) drawing: Drawing,
    #[command(flatten)]
    pub(super) dialect: Dialect,
}

#[derive(Args)]
pub(super) struct Drawing {
    /// This column holds each row's weight: a count, or an importance weight on any scale
    #[arg(long, help_heading = ROWS, value_name = "COL")]
    pub(super) weights: Option<String>,
    /// This column holds the natural logarithm of each row's weight
    #[arg(long, help_heading = ROWS, value_name = "COL", conflicts_with = "weights")]
    pub(super) log_weights: Option<String>,
    /// This column names each row's subject, chain or trial; those are independent of each other
    #[arg(long, help_heading = ROWS, visible_alias = "trials", value_name = "COL")]
    pub(super) clusters: Option<String>,
    /// The rows are independent, whatever their order suggests
    #[arg(long, help_heading = ROWS, conflicts_with = "clusters")]
    pub(super) independent: bool,
}

#[derive(Args)]
pub(super) struct Kinds {
    /// These columns hold labels, even if they are numbers
    #[arg(long, value_name = "COLS")]
    pub(super) categorical: Vec<String>,
    /// These columns hold angles or times of day with period P, such as wind=360
    #[arg(long, value_name = "COLS=P", value_parser = periodic)]
    pub(super) periodic: Vec<(String, f64)>,
    /// Leave these columns out
    #[arg(long, value_name = "COLS")]
    pub(super) exclude: Vec<String>,
}

#[derive(Args)]
pub(super) struct Dialect {
    /// The sheet of a workbook or the array of an .npz file, by name or number; give it twice for X and Y
    #[arg(long, help_heading = AMBIGUOUS, visible_alias = "array", value_name = "NAME")]
    pub(super) sheet: Vec<String>,
    /// The character between cells, or tab; a space stands for any run of blanks
    #[arg(long, help_heading = AMBIGUOUS, value_name = "CHAR", value_parser = delimiter)]
    pub(super) delimiter: Option<u8>,
    /// The decimal mark
    #[arg(long, help_heading = AMBIGUOUS, value_enum, value_name = "MARK")]
    pub(super) decimal: Option<Decimal>,
    /// The encoding of text, such as utf-8 or windows-1252
    #[arg(long, help_heading = AMBIGUOUS, value_name = "NAME")]
    pub(super) encoding: Option<String>,
    /// Whether there is a row of names
    #[arg(long, help_heading = AMBIGUOUS, value_enum, value_name = "ANSWER")]
    pub(super) header: Option<Answer>,
    /// Whether double quotes enclose cells
    #[arg(long, help_heading = AMBIGUOUS, value_enum, value_name = "ANSWER")]
    pub(super) quotes: Option<Answer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Answer {
    Yes,
    No,
}
