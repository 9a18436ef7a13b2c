//! Each feature through each interface of the library, in three dimensions.

use crate::data::Family;
use crate::{Result, seconds};
use nnfunc::*;

type Rows = [[f64; 3]];
type Work<'a> = &'a (dyn Fn(&Rows, &Rows) -> std::result::Result<(), Error> + Sync);

/// An autoregression that keeps 0.9 of its last state, with the rows as its noise.
fn chain(rows: &Rows) -> Vec<[f64; 3]> {
    let step = |state: &mut [f64; 3], noise: &[f64; 3]| {
        *state = std::array::from_fn(|axis| 0.9 * state[axis] + noise[axis]);
        Some(*state)
    };
    rows.iter().scan([0.0; 3], step).collect()
}

fn table(rows: &(impl Samples + ?Sized)) -> Table {
    Table::from_samples(rows).expect("the rows are of one length")
}

/// Five columns, and a target that is the sum of two of them and of noise.
fn with_target(x: &Rows, y: &Rows) -> [Table; 2] {
    let rows = Vec::from_iter(x.iter().zip(y).map(|(x, y)| [*x, *y].concat()));
    let target = Vec::from_iter(rows.iter().map(|row| row[0] + row[3] + row[5]));
    let columns = Vec::from_iter(rows.iter().map(|row| row[..5].to_vec()));
    [table(&columns), table(&target)]
}

pub(crate) fn run() -> Result<()> {
    let kl: Expression = "(u / v).ln()".parse()?;
    let js: Expression =
        "0.5 * mean_x((2.0 * u / (u + v)).ln()) + 0.5 * mean_y((2.0 * v / (u + v)).ln())"
            .parse()?;
    let (default, named) = (Estimator::new(), |method| {
        Estimator::new().method(method).k(60)
    });
    let rounded = |rows: &Rows| {
        Vec::from_iter(
            rows.iter()
                .map(|row| row.map(|value| (value * 20.0).round())),
        )
    };
    let repeated = |rows: &Rows| [&rows[..rows.len() * 3 / 4], &rows[..rows.len() / 4]].concat();
    let features: [(&str, Work<'_>); 27] = [
        ("entropy", &|x, _| Shannon.estimate(x).map(drop)),
        ("KL", &|x, y| Kl.estimate(x, y).map(drop)),
        ("KL, dimension at run time", &|x, y| {
            Kl.estimate(
                &Flat::new(x.as_flattened(), 3),
                &Flat::new(y.as_flattened(), 3),
            )
            .map(drop)
        }),
        ("KL, φ at run time", &|x, y| {
            default.two_sample(&kl, x, y).map(drop)
        }),
        ("Jensen–Shannon", &|x, y| {
            JensenShannon.estimate(x, y).map(drop)
        }),
        ("Jensen–Shannon, φ at run time", &|x, y| {
            default.two_sample(&js, x, y).map(drop)
        }),
        ("Rényi, with its constructor", &|x, y| {
            Renyi::new(0.75)?.estimate(x, y).map(drop)
        }),
        ("six divergences at once", &|x, y| {
            default.compare(&MAIN_DIVERGENCES, x, y).map(drop)
        }),
        ("KL, naive, k = 60", &|x, y| {
            named(Method::Naive).two_sample(&Kl, x, y).map(drop)
        }),
        ("KL, debiased, k = 60", &|x, y| {
            named(Method::Debiased).two_sample(&Kl, x, y).map(drop)
        }),
        ("KL, weighted, k = 60", &|x, y| {
            named(Method::Weighted).two_sample(&Kl, x, y).map(drop)
        }),
        ("KL, debiased and weighted, k = 60", &|x, y| {
            named(Method::DebiasedWeighted)
                .two_sample(&Kl, x, y)
                .map(drop)
        }),
        ("Jensen–Shannon, weighted, k = 60", &|x, y| {
            named(Method::Weighted)
                .two_sample(&JensenShannon, x, y)
                .map(drop)
        }),
        ("KL, rounded", &|x, y| {
            Kl.estimate(&rounded(x), &rounded(y)).map(drop)
        }),
        ("KL, a quarter repeated", &|x, y| {
            Kl.estimate(&repeated(x), &repeated(y)).map(drop)
        }),
        ("KL, m = n / 50", &|x, y| {
            Kl.estimate(&x[..x.len() / 50], y).map(drop)
        }),
        ("KL, n = m / 50", &|x, y| {
            Kl.estimate(x, &y[..y.len() / 50]).map(drop)
        }),
        ("mutual information, 3 × 3", &|x, y| {
            default.mutual_information(x, y).map(drop)
        }),
        ("information in two classes", &|x, y| {
            default
                .class_information(x, &Vec::from_iter(y.iter().map(|row| row[0] > 0.0)))
                .map(drop)
        }),
        ("entropy, with weights", &|x, _| {
            let sampling = Sampling::new().log_weights(x.iter().map(|row| row[0] / 2.0));
            Shannon.estimate(&sampling.of(x)).map(drop)
        }),
        ("KL of two chains", &|x, y| {
            Kl.estimate(&chain(x), &chain(y)).map(drop)
        }),
        ("transfer entropy, with its history chosen", &|x, y| {
            let [source, target] =
                [x, y].map(|rows| Vec::from_iter(chain(rows).iter().map(|row| row[0])));
            default
                .lagged(&Lagged::transfer(&source, &target))
                .map(drop)
        }),
        ("test of equal laws, 19 permutations", &|x, y| {
            default.test_equal(x, y, 19).map(drop)
        }),
        ("ranking of five columns", &|x, y| {
            let [columns, target] = with_target(x, y);
            default.rank(&columns, &target, None).map(drop)
        }),
        ("selection of two columns in five", &|x, y| {
            let [columns, target] = with_target(x, y);
            default.select(&columns, &target, None).map(drop)
        }),
        ("matrix of five columns", &|x, y| {
            default.matrix(&with_target(x, y)[0], None).map(drop)
        }),
        ("drift", &|x, y| {
            default.drift(&table(x), &table(y)).map(drop)
        }),
    ];
    let pairs = [1000, 100_000].map(|rows| Family::Normal.pair(rows, 3));
    println!(
        "| feature | 1000 rows, ms | 100,000 rows, ms |\n|{}",
        " --- |".repeat(3)
    );
    for (name, work) in features {
        let [small, large] = [0, 1].map(|size| {
            seconds(1, || {
                work(
                    pairs[size].samples[0].as_chunks().0,
                    pairs[size].samples[1].as_chunks().0,
                )
            })
        });
        println!("| {name} | {:.1} | {:.0} |", small? * 1e3, large? * 1e3);
    }
    Ok(())
}
