//! The command line, as clap reads it.

use super::file_args::{OneFile, SampleFiles};
use super::values::{Lags, lags, level, limit, numbers, ratios};
use crate::Unit;
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::num::NonZeroU16;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  nnfunc entropy samples.npy
  nnfunc kl before.csv after.csv --columns width,height
  nnfunc compare trial.csv --by arm --groups treated,control
  nnfunc custom --phi 'v / (u + v)' x.npy y.npy
  nnfunc mi trial.csv --x 1-3 --y outcome
  nnfunc rank customers.csv --target churned
  nnfunc drift january.csv february.csv --fail-above 0.05
  nnfunc kl posterior.csv prior.csv --weights weight
  nnfunc te river.csv --source rain --target flow --lag 1-10 --plot te.svg
  nnfunc explain --phi '(u / v).ln().powi(2)' --dimension 3";

const WHOLE_COLUMNS: &str =
    "Names or numbers from 1, with ranges, such as width,3-5 [default: all columns]";

/// Entropies, divergences and other functionals of densities, from samples, with confidence intervals
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 110)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub(super) json: bool,
    /// Print routine notes too, and the parts of the interval
    #[arg(long, short, global = true)]
    pub(super) verbose: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    pub(super) threads: Option<NonZeroU16>,
    /// Seeds all random choices
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub(super) seed: u64,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Shannon entropy, or with --order Rényi or Tsallis entropy
    Entropy {
        /// The order; 1 gives Shannon's entropy
        #[arg(
            long,
            value_name = "A",
            default_value_t = 1.0,
            allow_negative_numbers = true
        )]
        order: f64,
        /// Tsallis's entropy of that order, in place of Rényi's
        #[arg(long)]
        tsallis: bool,
        #[command(flatten)]
        job: Job,
    },
    /// Cross-entropy, −∫ f ln g
    CrossEntropy(Job),
    /// Kullback–Leibler divergence, ∫ f ln(f/g)
    Kl(Job),
    /// Jeffreys divergence, KL in both orders
    Jeffreys(Job),
    /// Rényi divergence
    Renyi(Ordered),
    /// Tsallis divergence
    Tsallis(Ordered),
    /// Jensen–Shannon divergence
    Js(Job),
    /// Squared Hellinger distance, 1 − ∫ √(fg)
    Hellinger(Job),
    /// Bhattacharyya distance, −ln ∫ √(fg)
    Bhattacharyya(Job),
    /// Pearson's χ² divergence, ∫ (f − g)²/g
    Chi2(Job),
    /// Triangular discrimination, ∫ (f − g)²/(f + g)
    Triangular(Job),
    /// Total variation distance, ½ ∫ |f − g|
    Tv(Job),
    /// Overlap, ∫ min(f, g)
    Overlap(Job),
    /// Squared L2 distance, ∫ (f − g)²
    L2(Job),
    /// Henze–Penrose divergence, with bounds on the Bayes error
    HenzePenrose {
        /// The probability of X's class
        #[arg(long, value_name = "P", default_value_t = 0.5)]
        prior: f64,
        #[command(flatten)]
        job: Job,
    },
    /// ∫ f φ(f, g) for a φ of your own
    Custom {
        #[command(flatten)]
        phi: Phi,
        /// Estimate it even if it fails the growth check
        #[arg(long)]
        unchecked: bool,
        #[command(flatten)]
        job: Job,
    },
    /// The main divergences, from one model
    Compare {
        #[command(flatten)]
        samples: SampleFiles,
        #[command(flatten)]
        format: Format,
    },
    /// Mutual information between columns of one file, or between columns and a class label
    Mi {
        #[command(flatten)]
        sides: Sides,
        /// The rows are steps in time, and X leads Y by so many; a range such as 0-10 or -5..5 gives a list
        #[arg(long, value_name = "L", value_parser = lags, allow_hyphen_values = true, conflicts_with = "independent")]
        lag: Option<Lags>,
        #[command(flatten)]
        findings: Findings,
    },
    /// Transfer entropy: what one series tells of another's next value, beyond that one's own past
    Te(Transfer),
    /// Active information storage: what a series' past tells of its next value
    #[command(visible_alias = "storage")]
    Ais(Storage),
    /// Total correlation of the columns
    TotalCorrelation {
        #[command(flatten)]
        samples: SampleFiles,
        #[command(flatten)]
        format: Format,
    },
    /// Permutation test of whether two samples come from the same distribution
    TestEqual {
        #[command(flatten)]
        samples: SampleFiles,
        #[command(flatten)]
        permutations: Permutations,
    },
    /// Permutation test of whether two sets of columns are independent, or independent given others
    TestIndependent {
        #[command(flatten)]
        sides: Sides,
        #[command(flatten)]
        permutations: Permutations,
    },
    /// What each column of a table tells of a target
    Rank {
        #[command(flatten)]
        request: Targeted,
        /// Count only what a column adds to these
        #[arg(long, value_name = "COLS")]
        given: Option<String>,
    },
    /// The columns in the order in which they add information about a target, until none does
    Select {
        #[command(flatten)]
        request: Targeted,
        /// Stop at so many columns
        #[arg(long, value_name = "N")]
        most: Option<usize>,
    },
    /// The information in every pair of a table's columns
    Matrix {
        #[command(flatten)]
        request: WholeTable,
        /// Count only what a pair shares beyond these columns
        #[arg(long, value_name = "COLS")]
        given: Option<String>,
    },
    /// How two tables differ: as a whole, in each column, and in how their columns relate
    #[command(mut_arg("columns", |columns| columns.help(WHOLE_COLUMNS)))]
    Drift(Drift),
    /// The derivatives and growth class of a φ, and whether the theory applies to it
    Explain(Explain),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct Ordered {
    /// The order; 1 gives the Kullback–Leibler divergence
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    pub(super) order: f64,
    #[command(flatten)]
    pub(super) job: Job,
}

#[derive(Args)]
pub(super) struct Phi {
    /// A Rust expression in u (the density of X) and v (that of Y), such as '(u / v).ln()'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub(super) phi: String,
    /// β*, the highest order of its derivatives
    #[arg(long, value_name = "N", default_value_t = 4)]
    pub(super) beta: usize,
}

/// One estimate of one functional.
#[derive(Args)]
pub(super) struct Job {
    #[command(flatten)]
    pub(super) samples: SampleFiles,
    /// g is known, and this column of X's file holds its log density at each row
    #[arg(long, value_name = "COL", conflicts_with = "by")]
    pub(super) ln_g: Option<String>,
    /// All but auto are the paper's formulas, on the data as given
    #[arg(long, value_enum, default_value_t = Method::Auto)]
    pub(super) method: Method,
    /// The highest rank for one of the paper's methods; two numbers give one for each sample
    #[arg(long, value_name = "N[,N]", value_delimiter = ',')]
    pub(super) k: Vec<usize>,
    /// The lowest weighted rank, as a share of k
    #[arg(long, value_name = "SHARE", default_value_t = 0.05)]
    pub(super) lowest_rank_share: f64,
    #[command(flatten)]
    pub(super) format: Format,
    /// Write each row's contribution and log density ratio to this CSV file
    #[arg(long, value_name = "FILE")]
    pub(super) rows: Option<PathBuf>,
    /// Draw the estimate at each rank, and its extrapolation, in this SVG file
    #[arg(long, value_name = "FILE")]
    pub(super) plot: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Sides {
    #[command(flatten)]
    pub(super) file: OneFile,
    /// The columns of X: names or numbers from 1, with ranges
    #[arg(long, value_name = "COLS")]
    pub(super) x: String,
    /// The columns of Y
    #[arg(long, value_name = "COLS")]
    pub(super) y: String,
    /// Columns to condition on
    #[arg(long, value_name = "COLS")]
    pub(super) given: Option<String>,
}

#[derive(Args)]
pub(super) struct Transfer {
    /// The columns of the series that may drive the other
    #[arg(long, value_name = "COLS")]
    pub(super) source: String,
    /// The source's newest value is so many rows before the target's next; a range such as 1-10 gives a list
    #[arg(long, value_name = "L", default_value = "1", value_parser = lags, allow_hyphen_values = true)]
    pub(super) lag: Lags,
    /// The number of the source's values, from that lag back
    #[arg(long, value_name = "H", default_value_t = 1)]
    pub(super) source_history: usize,
    #[command(flatten)]
    pub(super) of_target: Storage,
}

#[derive(Args)]
pub(super) struct Storage {
    #[command(flatten)]
    pub(super) past: Past,
    #[command(flatten)]
    pub(super) findings: Findings,
}

#[derive(Args)]
pub(super) struct Past {
    /// The columns of the series whose next value is predicted
    #[arg(long, value_name = "COLS", conflicts_with = "independent")]
    pub(super) target: String,
    /// Other series, whose past is given too
    #[arg(long, value_name = "COLS")]
    pub(super) given: Option<String>,
    /// The number of past values of the target and of each given series [default: chosen from the data]
    #[arg(long, value_name = "H")]
    pub(super) history: Option<usize>,
    #[command(flatten)]
    pub(super) file: OneFile,
}

#[derive(Args)]
pub(super) struct WholeTable {
    #[arg(long, value_name = "COLS", help = WHOLE_COLUMNS)]
    pub(super) columns: Option<String>,
    #[command(flatten)]
    pub(super) listing: Listing,
    #[command(flatten)]
    pub(super) file: OneFile,
}

#[derive(Args)]
pub(super) struct Targeted {
    /// The column of labels or numbers that is to be explained
    #[arg(long, value_name = "COL")]
    pub(super) target: String,
    #[command(flatten)]
    pub(super) table: WholeTable,
}

#[derive(Args)]
pub(super) struct Drift {
    #[command(flatten)]
    pub(super) samples: SampleFiles,
    #[command(flatten)]
    pub(super) listing: Listing,
    /// Write each row's contribution and log density ratio to this CSV file
    #[arg(long, value_name = "FILE")]
    pub(super) rows: Option<PathBuf>,
    /// End with exit code 3 if the divergence of the whole is above this
    #[arg(long, value_name = "VALUE", value_parser = limit)]
    pub(super) fail_above: Option<f64>,
}

/// How the result of a job on whole tables is given.
#[derive(Args)]
pub(super) struct Listing {
    #[command(flatten)]
    pub(super) format: Format,
    /// Print the table as CSV, and the notes to standard error
    #[arg(long)]
    pub(super) csv: bool,
    /// Draw the result in this SVG file
    #[arg(long, value_name = "FILE")]
    pub(super) plot: Option<PathBuf>,
}

/// What is wanted of an information.
#[derive(Args)]
pub(super) struct Findings {
    #[command(flatten)]
    pub(super) format: Format,
    /// Also test whether it is zero, against so many surrogates
    #[arg(long, value_name = "N")]
    pub(super) permutations: Option<usize>,
    /// Write each row's pointwise information to this CSV file
    #[arg(long, value_name = "FILE")]
    pub(super) rows: Option<PathBuf>,
    /// Draw the estimate at each lag, with its interval, in this SVG file
    #[arg(long, value_name = "FILE")]
    pub(super) plot: Option<PathBuf>,
}

#[derive(Args, Clone, Copy)]
pub(super) struct Format {
    /// Report information in bits, not nats
    #[arg(long)]
    bits: bool,
    /// The level of the interval
    #[arg(long, value_name = "P", default_value_t = 0.95, value_parser = level)]
    pub(super) level: f64,
}

impl Format {
    pub(super) fn unit(self) -> Unit {
        if self.bits { Unit::Bits } else { Unit::Nats }
    }
}

#[derive(Args)]
pub(super) struct Permutations {
    /// The least p-value is 1 / (N + 1)
    #[arg(long, value_name = "N", default_value_t = 199)]
    pub(super) permutations: usize,
}

#[derive(Args)]
pub(super) struct Explain {
    #[command(flatten)]
    pub(super) phi: Phi,
    /// The dimension of the points
    #[arg(long, value_name = "D", default_value_t = 1)]
    pub(super) dimension: usize,
    /// Normal densities, where g's variance is at least this multiple of f's, and at most a second one [default: 1,1]
    #[arg(long, value_name = "LEAST[,MOST]", group = "densities", value_parser = ratios)]
    pub(super) gaussians: Option<[f64; 2]>,
    /// Student t densities with these degrees of freedom
    #[arg(long, value_name = "F,G", group = "densities", value_parser = numbers::<2>)]
    pub(super) students: Option<[f64; 2]>,
    /// Densities ∝ ‖x‖^(a−1) (1 − ‖x‖)^(b−1) on the unit ball
    #[arg(long, value_name = "AF,BF,AG,BG", group = "densities", value_parser = numbers::<4>)]
    pub(super) radial_betas: Option<[f64; 4]>,
    /// Any densities with these moments, smoothness and tail exponents; inf is allowed
    #[arg(long, value_name = "ALPHA,BETA,LAMBDA1,LAMBDA2", group = "densities", value_parser = numbers::<4>)]
    pub(super) assume: Option<[f64; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Method {
    Auto,
    Naive,
    Weighted,
    Debiased,
    DebiasedWeighted,
}

impl From<Method> for crate::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Auto => Self::Auto,
            Method::Naive => Self::Naive,
            Method::Weighted => Self::Weighted,
            Method::Debiased => Self::Debiased,
            Method::DebiasedWeighted => Self::DebiasedWeighted,
        }
    }
}
