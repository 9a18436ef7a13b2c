//! How does mutual information compare with the Kraskov (KSG) estimator, on the tasks of Czyż et al. (2023)?

use std::f64::consts::PI;

use nnfunc::{Error, Estimator};
use nnfunc_examples::{Law, Rng, Rows, Score, mean, repeat};
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::gamma::{digamma, ln_gamma};

const ROWS: usize = 3000;
const TIMES: usize = 10;

/// Rows that hold X and then Y, and their mutual information.
struct Task {
    name: String,
    x_columns: usize,
    draw: Box<dyn Fn(&mut Rng) -> Rows + Sync>,
    truth: f64,
}

impl Task {
    fn new(
        name: String,
        x_columns: usize,
        truth: f64,
        draw: impl Fn(&mut Rng) -> Rows + Sync + 'static,
    ) -> Self {
        Self {
            name,
            x_columns,
            draw: Box::new(draw),
            truth,
        }
    }

    fn bivariate() -> Self {
        Self::new(
            "normal 1 × 1".to_owned(),
            1,
            -0.5 * (1.0 - 0.75f64.powi(2)).ln(),
            |rng| Law::equicorrelated(2, 0.75).sample(rng, ROWS),
        )
    }

    fn dense(d: usize) -> Self {
        let truth = (d as f64).ln_1p() - (2.0 * d as f64).ln_1p() / 2.0;
        Self::new(format!("dense normal {d} × {d}"), d, truth, move |rng| {
            Law::equicorrelated(2 * d, 0.5).sample(rng, ROWS)
        })
    }

    fn two_pair(d: usize) -> Self {
        Self::new(
            format!("2-pair normal {d} × {d}"),
            d,
            -0.36f64.ln(),
            move |rng| {
                let mut rows = Law::normal(2 * d).sample(rng, ROWS);
                rows.iter_mut().for_each(|row| {
                    (0..2).for_each(|i| row[d + i] = 0.8 * row[i] + 0.6 * row[d + i])
                });
                rows
            },
        )
    }

    fn student((d, freedom): (usize, f64)) -> Self {
        let part = |blocks: f64| (freedom + blocks * d as f64) / 2.0;
        let [none, one, both] = [0.0, 1.0, 2.0]
            .map(|blocks| ln_gamma(part(blocks)) - part(blocks) * digamma(part(blocks)));
        Self::new(
            format!("Student {d} × {d}, ν = {freedom}"),
            d,
            none + both - 2.0 * one,
            move |rng| Law::student(2 * d, freedom).sample(rng, ROWS),
        )
    }

    fn additive(width: f64) -> Self {
        let truth = if width <= 0.5 {
            width - (2.0 * width).ln()
        } else {
            0.25 / width
        };
        Self::new(format!("uniform noise ±{width}"), 1, truth, move |rng| {
            Law::uniform(2)
                .sample(rng, ROWS)
                .iter()
                .map(|row| vec![row[0], row[0] + width * (2.0 * row[1] - 1.0)])
                .collect()
        })
    }

    /// Rolls a uniform X up in the plane, so that it has no density there.
    fn swiss_roll() -> Self {
        let rolled = Self::bivariate()
            .uniform_margins()
            .changed("Swiss roll", |row| {
                let t = 1.5 * PI * (1.0 + 2.0 * row[0]);
                *row = vec![t * t.cos() / 21.0, t * t.sin() / 21.0, row[1]];
            });
        Self {
            name: "Swiss roll 2 × 1".to_owned(),
            x_columns: 2,
            ..rolled
        }
    }

    /// Changes each row in a way that keeps the information.
    fn changed(self, name: &str, change: impl Fn(&mut Vec<f64>) + Sync + 'static) -> Self {
        let draw = self.draw;
        Self::new(
            format!("{name} of {}", self.name),
            self.x_columns,
            self.truth,
            move |rng| {
                let mut rows = draw(rng);
                rows.iter_mut().for_each(&change);
                rows
            },
        )
    }

    fn mapped(self, name: &str, map: fn(f64) -> f64) -> Self {
        self.changed(name, move |row| {
            row.iter_mut().for_each(|value| *value = map(*value))
        })
    }

    fn uniform_margins(self) -> Self {
        self.mapped("normal CDF", |x| Normal::standard().cdf(x))
    }

    /// Turns X in the plane of its first two axes, and Y in that of its second and third.
    fn spiral(self) -> Self {
        let x_columns = self.x_columns;
        self.changed("spiral", move |row| {
            let (x, y) = row.split_at_mut(x_columns);
            turn(x, 0);
            turn(y, 1);
        })
    }
}

/// Rotates a point in the plane of `axis` and the next one, by its squared length over its dimension.
fn turn(point: &mut [f64], axis: usize) {
    let (sin, cos) =
        (point.iter().map(|value| value * value).sum::<f64>() / point.len() as f64).sin_cos();
    let (a, b) = (point[axis], point[axis + 1]);
    point[axis] = cos * a + sin * b;
    point[axis + 1] = cos * b - sin * a;
}

fn tasks() -> Vec<Task> {
    let bases = || {
        [Task::bivariate()]
            .into_iter()
            .chain([3, 5, 25].map(Task::two_pair))
    };
    let mut tasks = vec![Task::bivariate()];
    tasks.extend([2, 3, 5, 25, 50].map(Task::dense));
    tasks.extend([2, 3, 5, 25].map(Task::two_pair));
    tasks.extend(
        [
            (1, 1.0),
            (2, 1.0),
            (2, 2.0),
            (3, 2.0),
            (3, 3.0),
            (5, 2.0),
            (5, 3.0),
        ]
        .map(Task::student),
    );
    tasks.extend([0.1, 0.75].map(Task::additive));
    tasks.extend(bases().map(|task| task.mapped("half-cube", |x| x * x.abs().sqrt())));
    tasks.extend(bases().map(Task::uniform_margins));
    tasks.extend(
        [(1, 1.0), (2, 1.0), (3, 2.0), (5, 2.0)]
            .map(|case| Task::student(case).mapped("asinh", f64::asinh)),
    );
    tasks.extend([3, 5, 25].map(|d| Task::two_pair(d).spiral()));
    tasks.extend([3, 5, 25].map(|d| Task::two_pair(d).uniform_margins().spiral()));
    tasks.push(Task::swiss_roll());
    tasks
}

/// Kraskov, Stögbauer and Grassberger's first estimator with k = 4, by brute force.
fn kraskov(x: &[&[f64]], y: &[&[f64]]) -> f64 {
    const K: usize = 4;
    let distances = |side: &[&[f64]], row: usize| {
        Vec::from_iter(side.iter().map(|other| {
            other
                .iter()
                .zip(side[row])
                .fold(0.0, |largest: f64, (a, b)| largest.max((a - b).abs()))
        }))
    };
    let local = |row: usize| {
        let sides = [distances(x, row), distances(y, row)];
        let mut joint: Vec<f64> = sides[0]
            .iter()
            .zip(&sides[1])
            .map(|(a, b)| a.max(*b))
            .collect();
        let radius = *joint.select_nth_unstable_by(K, f64::total_cmp).1;
        sides
            .iter()
            .map(|side| digamma(side.iter().filter(|&&distance| distance < radius).count() as f64))
            .sum()
    };
    digamma(K as f64) + digamma(x.len() as f64) - mean((0..x.len()).map(local))
}

fn main() -> Result<(), Error> {
    println!(
        "| task | truth | RMSE | KSG | coverage |\n|{}",
        " --- |".repeat(5)
    );
    let mut summary = Vec::new();
    for Task {
        name,
        x_columns,
        draw,
        truth,
    } in tasks()
    {
        let runs = repeat(TIMES, |rng| {
            let rows = draw(rng);
            let (x, y): (Vec<_>, Vec<_>) = rows.iter().map(|row| row.split_at(x_columns)).unzip();
            Ok((
                Estimator::new().mutual_information(&x, &y)?,
                kraskov(&x, &y),
            ))
        });
        let runs = runs.into_iter().collect::<Result<Vec<_>, Error>>()?;
        let (score, base) = (
            Score::of(truth, runs.iter().map(|run| &run.0)),
            mean(runs.iter().map(|run| (run.1 - truth).powi(2))).sqrt(),
        );
        println!(
            "| {name} | {truth:.3} | {:.3} | {base:.3} | {:.1} |",
            score.rmse, score.coverage
        );
        summary.push(((score.rmse / base).ln(), score.coverage));
    }
    let (ratio, coverage) = (
        mean(summary.iter().map(|task| task.0)).exp(),
        mean(summary.iter().map(|task| task.1)),
    );
    println!("\nRMSE over KSG's, geometric mean: {ratio:.2}. Coverage: {coverage:.3}.");
    Ok(())
}
