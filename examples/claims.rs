//! Do the claims of Berrett and Samworth (2023) show in simulation?

use nnfunc::{Error, Estimator, Method};
use nnfunc_examples::Law;
use nnfunc_examples::claims::{Pair, oracle_ratio, paper_estimator, relative_bias};

fn main() -> Result<(), Error> {
    println!(
        "KL in two dimensions, 400 runs. In theory the three columns tend to 1, 0 and 0.95.\n"
    );
    println!(
        "| laws | m = n | method | MSE / efficient variance | distance from normal | coverage |\n|{}",
        " --- |".repeat(6)
    );
    let gaussians = (
        "normal",
        Pair::new(Law::normal(2), Law::normal(2).moved(0.5, 1.3)),
    );
    let radial = (
        "radial beta",
        Pair::new(Law::radial_beta(2, 2.0, 6.0), Law::radial_beta(2, 2.0, 3.0)),
    );
    for (name, pair) in [gaussians, radial] {
        for rows in [300, 3000, 30_000] {
            for (method, estimator) in [
                ("paper", paper_estimator(rows)),
                ("default", Estimator::new()),
            ] {
                let estimates = pair.estimates(&estimator, rows, 400)?;
                let figures = [
                    pair.inefficiency(&estimates),
                    pair.abnormality(&estimates),
                    pair.coverage(&estimates),
                ];
                println!(
                    "| {name} | {rows} | {method} | {:.2} | {:.2} | {:.2} |",
                    figures[0], figures[1], figures[2]
                );
            }
        }
    }

    println!(
        "\nBias over the efficient standard error: entropy of N(0, I), d = 4, k = m^⅓, 200 runs."
    );
    println!("In theory it grows without weights, and tends to 0 with them.\n");
    println!(
        "| m | naive | debiased | debiased and weighted |\n|{}",
        " --- |".repeat(4)
    );
    for rows in [1000, 10_000, 100_000] {
        let bias = |method| relative_bias(&paper_estimator(rows).method(method), 4, rows, 200);
        println!(
            "| {rows} | {:.2} | {:.2} | {:.2} |",
            bias(Method::Naive)?,
            bias(Method::Debiased)?,
            bias(Method::DebiasedWeighted)?
        );
    }

    println!("\nMSE over the oracle's for ∫ f^κ, normal density, m = 50,000, 1000 runs.\n");
    println!(
        "| κ | theory, κ² | debiased, k = 100 | default |\n|{}",
        " --- |".repeat(4)
    );
    for kappa in [0.7, 0.75, 0.8, 0.9] {
        let [paper, default] = [
            Estimator::new().method(Method::Debiased).k(100),
            Estimator::new(),
        ]
        .map(|estimator| oracle_ratio(&estimator, kappa, 50_000, 1000));
        println!(
            "| {kappa} | {:.2} | {:.2} | {:.2} |",
            kappa * kappa,
            paper?,
            default?
        );
    }
    Ok(())
}
