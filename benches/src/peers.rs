//! nnfunc against other neighbour searches. They take turns on each case, on one thread.

use crate::data::Pair;
use crate::{Options, Result, seconds};
use nnfunc::{Estimator, Kl, Method};
use nnfunc_examples::mean;
use std::path::Path;
use std::process::Command;

/// Ratios of the fastest peer's time to ours, for one case.
struct Ratios {
    rows: usize,
    is_real: bool,
    /// The same debiased estimate at k = 60, unless ties rule it out.
    same_work: Option<f64>,
    /// The whole default estimate against the peer's bare k = 5.
    default: f64,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = root.join("../target/peers");
    let mut build = Command::new(env!("CARGO"));
    build
        .args([
            "build",
            "--release",
            "--quiet",
            "-p",
            "nnfunc-bench-kiddo",
            "--target-dir",
        ])
        .arg(&folder)
        .current_dir(root);
    if !build
        .env("RUSTFLAGS", "-C target-cpu=native")
        .status()?
        .success()
    {
        return Err("the kiddo peer did not build".into());
    }
    let has_python = Command::new(&options.python)
        .args(["-c", "import scipy"])
        .output()
        .is_ok_and(|output| output.status.success());
    if !has_python {
        eprintln!(
            "{} has no SciPy, so kiddo is the only peer",
            options.python.display()
        );
    }

    println!(
        "| rows | d | data | k = 60, ms | fastest peer | ratio | default, ms | fastest at k = 5 | ratio |\n|{}",
        " --- |".repeat(9)
    );
    let mut all = Vec::new();
    let mut measure = |name: String, is_real: bool, pair: Pair| -> Result<()> {
        let files = ["x", "y"].map(|name| folder.join(name));
        for (file, values) in files.iter().zip(&pair.samples) {
            std::fs::write(
                file,
                Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes())),
            )?;
        }
        let (kiddo, mut python) = (
            Command::new(folder.join("release/nnfunc-bench-kiddo")),
            Command::new(&options.python),
        );
        python.arg(root.join("peers.py"));
        let mut lines = String::new();
        for mut peer in [kiddo].into_iter().chain(has_python.then_some(python)) {
            lines += str::from_utf8(
                &peer
                    .args(&files)
                    .args([&pair.dimension.to_string(), "60", "5"])
                    .output()?
                    .stdout,
            )?;
        }
        let same_work = seconds(1, || {
            Estimator::new()
                .method(Method::Debiased)
                .k(60)
                .two_sample(&Kl, &pair.x(), &pair.y())
        });
        let default = seconds(1, || Kl.estimate(&pair.x(), &pair.y()))?;
        print!("| {} | {} | {name} |", pair.rows(), pair.dimension);
        let compare = |ours: f64, k: &str| -> Result<f64> {
            let (peer, theirs) = fastest(&lines, k).ok_or("no peer gave a time")?;
            print!(" {:.1} | {peer} | {:.2} |", ours * 1e3, theirs / ours);
            Ok(theirs / ours)
        };
        let same_work = match same_work {
            Err(error) if matches!(error.downcast_ref(), Some(nnfunc::Error::Ties { .. })) => {
                print!(" ties | | |");
                None
            }
            ours => Some(compare(ours?, "60")?),
        };
        all.push(Ratios {
            rows: pair.rows(),
            is_real,
            same_work,
            default: compare(default, "5")?,
        });
        println!();
        Ok(())
    };
    for (rows, dimension) in options.cases() {
        options.families.iter().try_for_each(|family| {
            measure(format!("{family:?}"), false, family.pair(rows, dimension))
        })?;
    }
    for path in &options.tables {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        measure(name, true, Pair::read(path)?)?;
    }

    summarise("k = 60", all.iter().filter_map(|case| case.same_work));
    let defaults = |name: &str, is_counted: fn(&Ratios) -> bool| {
        summarise(
            name,
            all.iter()
                .filter(|case| is_counted(case))
                .map(|case| case.default),
        );
    };
    defaults("default from 15,000 rows", |case| {
        !case.is_real && case.rows >= 15_000
    });
    defaults("default on fewer rows", |case| {
        !case.is_real && case.rows < 15_000
    });
    defaults("default on real tables", |case| case.is_real);
    Ok(())
}

/// Each line holds a peer's name, k, and its seconds.
fn fastest<'a>(lines: &'a str, k: &str) -> Option<(&'a str, f64)> {
    let timed = lines
        .lines()
        .filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
            [peer, rank, seconds] if rank == k => Some((peer, seconds.parse::<f64>().ok()?)),
            _ => None,
        });
    timed.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn summarise(name: &str, ratios: impl Iterator<Item = f64> + Clone) {
    if let Some(least) = ratios.clone().reduce(f64::min) {
        println!(
            "{name}: geometric mean {:.2}, least {least:.2}",
            mean(ratios.map(f64::ln)).exp()
        );
    }
}
