//! The benchmark. Each table is printed as Markdown.

mod data;
mod features;
mod peers;

use clap::{Parser, ValueEnum};
use data::Family;
use nnfunc::{Kl, Shannon};
use std::path::PathBuf;
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times nnfunc, alone and against its peers
#[derive(Parser)]
struct Options {
    #[arg(value_enum, default_value = "peers")]
    table: Table,
    #[arg(long, value_delimiter = ',', default_value = "1,2,3,5,8,16,32")]
    dimensions: Vec<usize>,
    /// A million rows are run up to 8 dimensions only
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "1000,15000,100000,1000000"
    )]
    rows: Vec<usize>,
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        default_value = "normal,heavy,clustered"
    )]
    families: Vec<Family>,
    /// Real tables as more cases: CSV files of numbers and a class, such as magic04.data or those that samples.py writes
    #[arg(long, num_args = 1..)]
    tables: Vec<PathBuf>,
    /// A Python with SciPy, and with pykdtree and faiss if they are to be timed
    #[arg(long, default_value = "python3")]
    python: PathBuf,
}

#[derive(Clone, ValueEnum)]
enum Table {
    /// Against kiddo, SciPy, pykdtree and faiss, on one thread
    Peers,
    /// Two threads against one
    Threads,
    /// Time for each point as the rows grow
    Growth,
    /// Every feature through every interface
    Features,
}

impl Options {
    fn cases(&self) -> impl Iterator<Item = (usize, usize)> {
        let all = self.rows.iter().flat_map(|&rows| {
            self.dimensions
                .iter()
                .map(move |&dimension| (rows, dimension))
        });
        all.filter(|&(rows, dimension)| rows < 1_000_000 || dimension <= 8)
    }
}

/// The shortest of as many runs as start within a third of a second.
fn seconds<T: Send>(
    threads: usize,
    work: impl Fn() -> std::result::Result<T, nnfunc::Error> + Sync,
) -> Result<f64> {
    let (pool, start, mut best) = (
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?,
        Instant::now(),
        f64::INFINITY,
    );
    pool.install(|| {
        while start.elapsed() < Duration::from_millis(330) {
            let run = Instant::now();
            std::hint::black_box(work()?);
            best = best.min(run.elapsed().as_secs_f64());
        }
        Ok::<_, nnfunc::Error>(best)
    })
    .map_err(Into::into)
}

fn main() -> Result<()> {
    let options = Options::parse();
    match options.table {
        Table::Peers => peers::run(&options)?,
        Table::Features => features::run()?,
        Table::Threads => {
            println!(
                "| rows | d | data | gain from a second thread |\n|{}",
                " --- |".repeat(4)
            );
            for ((rows, dimension), &family) in options
                .cases()
                .flat_map(|case| options.families.iter().map(move |family| (case, family)))
            {
                let pair = family.pair(rows, dimension);
                let [one, two] =
                    [1, 2].map(|threads| seconds(threads, || Kl.estimate(&pair.x(), &pair.y())));
                println!("| {rows} | {dimension} | {family:?} | {:.2} |", one? / two?);
            }
        }
        Table::Growth => {
            println!(
                "| rows | d | entropy, µs for each row |\n|{}",
                " --- |".repeat(3)
            );
            for (rows, dimension) in options.cases() {
                let pair = Family::Normal.pair(rows, dimension);
                println!(
                    "| {rows} | {dimension} | {:.2} |",
                    seconds(1, || Shannon.estimate(&pair.x()))? * 1e6 / rows as f64
                );
            }
        }
    }
    Ok(())
}
