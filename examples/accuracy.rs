//! How accurate is the default, on other people's test problems and at the ends of its range?
//!
//! Pass `kl`, `ryu`, `ends` or `messy` to print one table alone.

use nnfunc::*;
use nnfunc_examples::{Law, NORMAL_ENTROPY, Rng, Rows, Score, mean, repeat};
use rand::RngExt;
use std::f64::consts::{LN_2, TAU};

functional! {
    /// The limiting error of the one-neighbour classifier.
    struct NeighbourError = |u, v| v / (u + v);
}

type Estimates<'a> = &'a (dyn Fn(&Estimator, &Rows, &Rows) -> Result<Estimate, Error> + Sync);

const KL: Estimates<'_> = &|estimator, x, y| estimator.two_sample(&Kl, x, y);
const ENTROPY: Estimates<'_> = &|estimator, x, _| estimator.one_sample(&Shannon, x);

/// The scores of the default, and of the debiased k = 4 estimator that other tools offer.
fn scores(
    estimates: Estimates<'_>,
    truth: f64,
    [f, g]: [&Law; 2],
    [m, n]: [usize; 2],
    times: usize,
) -> Result<[Score; 2], Error> {
    let runs = repeat(times, |rng| {
        let (x, y) = (f.sample(rng, m), g.sample(rng, n));
        Ok([
            estimates(&Estimator::new(), &x, &y)?,
            estimates(&Estimator::new().method(Method::Debiased).k(4), &x, &y)?,
        ])
    });
    let runs = runs.into_iter().collect::<Result<Vec<_>, Error>>()?;
    Ok([0, 1].map(|which| Score::of(truth, runs.iter().map(|run| &run[which]))))
}

fn header(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        " --- |".repeat(columns.len())
    );
}

/// The problems of the R package kldest.
fn kl() -> Result<(), Error> {
    let (line, plane, thin) = (
        Law::normal(1),
        Law::normal(2),
        Law::equicorrelated(10, 0.999),
    );
    let problems = [
        (
            "Exp(1), Exp(12)",
            Law::exponential(),
            Law::exponential().moved(0.0, 12.0),
            12f64.ln() - 11.0 / 12.0,
        ),
        (
            "N(0, 1), N(1, 4)",
            line.clone(),
            line.moved(1.0, 2.0),
            LN_2 - 0.25,
        ),
        (
            "U(1, 2), U(0, 4)",
            Law::uniform(1).moved(1.0, 1.0),
            Law::uniform(1).moved(0.0, 4.0),
            4f64.ln(),
        ),
        (
            "U(0, 1), N(0, 1)",
            Law::uniform(1),
            line,
            TAU.ln() / 2.0 + 1.0 / 6.0,
        ),
        (
            "N(0, I), N(1, 2I), d = 2",
            plane.clone(),
            plane.moved(1.0, 2f64.sqrt()),
            LN_2,
        ),
        (
            "correlation 0.9, 0.1, d = 2",
            Law::equicorrelated(2, 0.9),
            Law::equicorrelated(2, 0.1),
            (0.99f64 / 0.19).ln() / 2.0 - 0.08 / 0.99,
        ),
        (
            "correlation 0.999, shifted, d = 10",
            thin.clone(),
            thin.moved(1.0, 1.0),
            5.0 / 9.991,
        ),
    ];
    header(&["P, Q", "n", "RMSE", "k = 4", "coverage", "k = 4"]);
    for (name, f, g, truth) in problems {
        for rows in [100, 1000, 10_000] {
            let [ours, base] = scores(KL, truth, [&f, &g], [rows; 2], 100)?;
            println!(
                "| {name} | {rows} | {:.3} | {:.3} | {:.2} | {:.2} |",
                ours.rmse, base.rmse, ours.coverage, base.coverage
            );
        }
    }
    Ok(())
}

/// The problems of Ryu et al. (arXiv:1805.08342), over d = 1 to 5 and n = 400 and 3200.
fn ryu() -> Result<(), Error> {
    let (entropy, divergence) = (RenyiEntropy::new(1.5)?, Renyi::new(1.5)?);
    type Truths = fn(f64) -> [f64; 2];
    let quantities: [(&str, Estimates<'_>, Truths); 6] = [
        ("entropy", ENTROPY, |d| [0.0, d * NORMAL_ENTROPY]),
        (
            "Rényi entropy, 1.5",
            &|estimator, x, _| estimator.one_sample(&entropy, x),
            |d| [0.0, d * (TAU.ln() / 2.0 + 1.5f64.ln())],
        ),
        ("KL", KL, |d| [d * LN_2, d * (LN_2 - 0.375)]),
        (
            "Rényi divergence, 1.5",
            &|estimator, x, y| estimator.two_sample(&divergence, x, y),
            |d| [d * LN_2, d * (8.0f64 / 5.5).ln()],
        ),
        (
            "1-NN error",
            &|estimator, x, y| estimator.two_sample(&NeighbourError, x, y),
            |d| {
                [
                    (1.0 + d.exp2()).recip(),
                    [0.420_009, 0.352_408, 0.296_668, 0.250_902, 0.213_165][d as usize - 1],
                ]
            },
        ),
        (
            "Jensen–Shannon",
            &|estimator, x, y| estimator.two_sample(&JensenShannon, x, y),
            |d| {
                let c = (-d).exp2();
                [
                    LN_2 + (c * c.ln() - (1.0 + c) * c.ln_1p()) / 2.0,
                    [0.092_733, 0.173_315, 0.242_891, 0.302_812, 0.354_403][d as usize - 1],
                ]
            },
        ),
    ];
    header(&["quantity", "laws", "RMSE", "k = 4", "coverage", "k = 4"]);
    for (name, estimates, truths) in quantities {
        for (family, (laws, law)) in [
            ("cubes", Law::uniform as fn(usize) -> Law),
            ("normal", Law::normal),
        ]
        .into_iter()
        .enumerate()
        {
            let cell = |(d, rows): (usize, usize)| {
                scores(
                    estimates,
                    truths(d as f64)[family],
                    [&law(d), &law(d).moved(0.0, 2.0)],
                    [rows; 2],
                    30,
                )
            };
            let cells = (1..=5)
                .flat_map(|d| [(d, 400), (d, 3200)])
                .map(cell)
                .collect::<Result<Vec<_>, _>>()?;
            let [rmse, base_rmse] =
                [0, 1].map(|which| mean(cells.iter().map(|cell| cell[which].rmse.ln())).exp());
            let [coverage, base_coverage] =
                [0, 1].map(|which| mean(cells.iter().map(|cell| cell[which].coverage)));
            println!(
                "| {name} | {laws} | {rmse:.3} | {base_rmse:.3} | {coverage:.2} | {base_coverage:.2} |"
            );
        }
    }
    Ok(())
}

/// Shifted normal laws, whose KL and efficient variance have closed forms.
fn ends() -> Result<(), Error> {
    header(&[
        "quantity",
        "d",
        "m",
        "n",
        "truth",
        "RMSE",
        "k = 4",
        "efficient SE",
        "implied SE",
        "coverage",
    ]);
    let cases = [
        (2, 30, 30, 0.5, 400),
        (2, 1_000_000, 1_000_000, 0.5, 40),
        (50, 2000, 2000, 0.5, 40),
        (3, 200, 20_000, 0.5, 100),
        (3, 20_000, 200, 0.5, 100),
        (3, 5000, 5000, 0.005, 100),
        (3, 2000, 2000, 2.0, 100),
        (3, 2000, 2000, 5.0, 100),
    ];
    for (index, (d, m, n, kl, times)) in cases.into_iter().enumerate() {
        let (f, g) = (
            Law::normal(d),
            Law::normal(d).moved((2.0 * kl / d as f64).sqrt(), 1.0),
        );
        let of_entropy = (
            "entropy",
            ENTROPY,
            d as f64 * NORMAL_ENTROPY,
            0,
            d as f64 / 2.0 / m as f64,
        );
        let of_kl = (
            "KL",
            KL,
            kl,
            n,
            2.0 * kl / m as f64 + (2.0 * kl).exp_m1() / n as f64,
        );
        for (name, estimates, truth, n, variance) in [of_kl, of_entropy]
            .into_iter()
            .take(if index < 3 { 2 } else { 1 })
        {
            let [
                Score {
                    rmse,
                    implied_error,
                    coverage,
                    ..
                },
                base,
            ] = scores(estimates, truth, [&f, &g], [m, n], times)?;
            println!(
                "| {name} | {d} | {m} | {n} | {truth:.3} | {rmse:.4} | {:.4} | {:.4} | {implied_error:.4} | {coverage:.2} |",
                base.rmse,
                variance.sqrt()
            );
        }
    }
    Ok(())
}

/// The same normal laws, d = 3 and 2000 rows, recorded in ways that break other tools.
fn messy() -> Result<(), Error> {
    fn each(rows: Rows, record: impl Fn(f64) -> f64) -> Rows {
        rows.iter()
            .map(|row| row.iter().map(|&value| record(value)).collect())
            .collect()
    }
    type Record = fn(Rows, &mut Rng) -> Rows;
    let records: [(&str, Record); 7] = [
        ("clean", |rows, _| rows),
        ("rounded to 0.1", |rows, _| {
            each(rows, |value| (value * 10.0).round() / 10.0)
        }),
        ("rounded to 1", |rows, _| each(rows, f64::round)),
        ("two significant digits", |rows, _| {
            each(rows, |value| {
                format!("{value:.1e}").parse().unwrap_or(value)
            })
        }),
        ("bootstrap resample", |rows, rng| {
            (0..rows.len())
                .map(|_| rows[rng.random_range(0..rows.len())].clone())
                .collect()
        }),
        ("each row 1 to 20 times", |rows, rng| {
            rows.into_iter()
                .flat_map(|row| vec![row; rng.random_range(1..=20)])
                .collect()
        }),
        ("a near twin for a tenth", |rows, _| {
            [
                rows.clone(),
                each(rows[..200].to_vec(), |value| value + 1e-4),
            ]
            .concat()
        }),
    ];
    header(&["data", "entropy RMSE", "coverage", "KL RMSE", "coverage"]);
    for (name, record) in records {
        let runs = repeat(200, |rng| {
            let [x, y] = [0.0, 0.5]
                .map(|shift| record(Law::normal(3).moved(shift, 1.0).sample(rng, 2000), rng));
            Ok([Shannon.estimate(&x)?, Kl.estimate(&x, &y)?])
        });
        let runs = runs.into_iter().collect::<Result<Vec<_>, Error>>()?;
        let [entropy, kl] = [(0, 3.0 * NORMAL_ENTROPY), (1, 0.375)]
            .map(|(which, truth)| Score::of(truth, runs.iter().map(|run| &run[which])));
        println!(
            "| {name} | {:.3} | {:.2} | {:.3} | {:.2} |",
            entropy.rmse, entropy.coverage, kl.rmse, kl.coverage
        );
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let (only, tables) = (
        std::env::args().nth(1),
        [
            ("kl", kl as fn() -> _),
            ("ryu", ryu),
            ("messy", messy),
            ("ends", ends),
        ],
    );
    tables
        .iter()
        .filter(|table| only.as_ref().is_none_or(|only| only == table.0))
        .try_for_each(|table| table.1())
}
