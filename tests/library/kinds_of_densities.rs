//! Entropies, cross-entropy and L2 of columns that are periodic, categorical or declared to be rounded.

use nnfunc::*;
use nnfunc_examples::{Law, NORMAL_ENTROPY, Rng, Rows, Score, mean, repeat, rng};
use rand::RngExt;
use std::f64::consts::{PI, TAU};

const ANGLE: Kind = Kind::Periodic { period: TAU };
const LABEL: Kind = Kind::Categorical;
const NUMBER: Kind = Kind::Inferred;

const TRIALS: usize = 40;

/// Of that many intervals at 95%, a smaller share holds the truth one time in 300.
const LEAST_COVERAGE: f64 = 0.85;

/// Rows with a kind for each column.
struct Typed<const D: usize> {
    kinds: [Kind; D],
    rows: Vec<[f64; D]>,
}

impl<const D: usize> Typed<D> {
    fn new(kinds: [Kind; D], rows: usize, row: impl FnMut() -> [f64; D]) -> Self {
        let rows = std::iter::repeat_with(row).take(rows).collect();
        Self { kinds, rows }
    }
}

impl<const D: usize> Samples for Typed<D> {
    fn shape(&self) -> Result<(usize, usize), Error> {
        Ok((self.rows.len(), D))
    }

    fn value(&self, row: usize, column: usize) -> f64 {
        self.rows[row][column]
    }

    fn column_kind(&self, column: usize) -> Kind {
        self.kinds[column]
    }
}

fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (TAU * rng.random::<f64>()).cos()
}

/// A label with these probabilities.
fn label(rng: &mut Rng, probabilities: &[f64]) -> usize {
    let mut left: f64 = rng.random();
    let is_reached = |probability: &f64| {
        left -= probability;
        left < 0.0
    };
    probabilities.iter().position(is_reached).unwrap_or(0)
}

fn label_entropy(probabilities: &[f64]) -> f64 {
    probabilities.iter().map(|p| -p * p.ln()).sum()
}

/// Probabilities that fall as a power of the label's number.
fn zipf(labels: u32, power: i32) -> Vec<f64> {
    let weights = (1..=labels).map(|label| f64::from(label).powi(-power));
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

/// The law of an angle with a density in proportion to e^(κ cos(modes × (θ − centre))).
#[derive(Clone, Copy)]
struct VonMises {
    concentration: f64,
    modes: f64,
    centre: f64,
}

impl VonMises {
    fn new(concentration: f64, modes: f64, centre: f64) -> Self {
        Self {
            concentration,
            modes,
            centre,
        }
    }

    fn height(self, angle: f64) -> f64 {
        (self.concentration * ((self.modes * (angle - self.centre)).cos() - 1.0)).exp()
    }

    fn draw(self, rng: &mut Rng) -> f64 {
        loop {
            let angle = TAU * rng.random::<f64>();
            if rng.random::<f64>() < self.height(angle) {
                return angle;
            }
        }
    }

    fn density(self) -> impl Fn(f64) -> f64 {
        let mass = over_circle(|angle| self.height(angle));
        move |angle| self.height(angle) / mass
    }

    fn entropy(self) -> f64 {
        let density = self.density();
        over_circle(|angle| -density(angle) * density(angle).ln())
    }
}

/// For a smooth periodic function, an even sum is exact to rounding.
fn over_circle(function: impl Fn(f64) -> f64) -> f64 {
    TAU * mean((0..512).map(|step| function(TAU * f64::from(step) / 512.0)))
}

/// Checks repeated estimates: their error is at most `most_error`, and their intervals cover without being wider than
/// such an error calls for.
#[track_caller]
fn assert_scores(
    truth: f64,
    most_error: f64,
    trial: impl Fn(&mut Rng) -> Result<Estimate, Error> + Sync,
) {
    let estimates = repeat(TRIALS, |rng| trial(rng).unwrap());
    let score = Score::of(truth, &estimates);
    println!("{}: {score:.4?}", std::panic::Location::caller());
    assert!(score.rmse <= most_error, "{score:?}");
    assert!(score.coverage >= LEAST_COVERAGE, "{score:?}");
    assert!(score.implied_error <= 1.5 * most_error, "{score:?}");
}

// Unless a test says otherwise, it allows half as much error again as the efficient standard error.

#[test]
fn angles_that_wrap() {
    let law = VonMises::new(4.0, 1.0, 0.0);
    // The variance of ln f is 0.61 for each column.
    assert_scores(
        6.0 * law.entropy(),
        1.5 * (6.0 * 0.61 / 1000f64).sqrt(),
        |rng| {
            Shannon.estimate(&Typed::new([ANGLE; 6], 1000, || {
                [(); 6].map(|()| law.draw(rng))
            }))
        },
    );
}

#[test]
fn angles_that_fill_their_circles() {
    // The efficient variance is near 0 here. The first neighbours alone would have an error of 0.05.
    for concentration in [0.0, 0.3] {
        let law = VonMises::new(concentration, 1.0, 1.0);
        assert_scores(4.0 * law.entropy(), 0.025, |rng| {
            Shannon.estimate(&Typed::new([ANGLE; 4], 1000, || {
                [(); 4].map(|()| law.draw(rng))
            }))
        });
    }
}

#[test]
fn angles_with_several_modes() {
    // The efficient standard errors are 0.027 and 0.033, and the modes may cost as much again.
    for law in [VonMises::new(1.0, 2.0, 0.0), VonMises::new(6.0, 3.0, 0.0)] {
        assert_scores(2.0 * law.entropy(), 0.06, |rng| {
            Shannon.estimate(&Typed::new([ANGLE; 2], 1000, || {
                [law.draw(rng), law.draw(rng)]
            }))
        });
    }
}

#[test]
fn an_angle_that_follows_another_round_the_circle() {
    // The efficient standard error is 0.022, and the band's winding may cost as much again.
    let truth = TAU.ln() + NORMAL_ENTROPY + 0.3f64.ln();
    assert_scores(truth, 0.045, |rng| {
        Shannon.estimate(&Typed::new([ANGLE; 2], 1000, || {
            let first = TAU * rng.random::<f64>();
            [first, first + 0.3 * normal(rng)]
        }))
    });
}

#[test]
fn whole_hours() {
    // The efficient standard errors are 0, 0.019 and 0.025.
    for (concentration, most_error) in [(0.0, 0.012), (1.0, 0.028), (4.0, 0.037)] {
        let law = VonMises::new(concentration, 1.0, 6.1);
        assert_scores(law.entropy() + (24.0 / TAU).ln(), most_error, |rng| {
            let hour = || [(24.0 * law.draw(rng) / TAU).round() % 24.0];
            Shannon.estimate(&Typed::new([Kind::Periodic { period: 24.0 }], 1000, hour))
        });
    }
}

#[test]
fn two_samples_of_angles() {
    let laws = [VonMises::new(2.0, 1.0, -0.4), VonMises::new(0.7, 1.0, 0.8)];
    let [f, g] = laws.map(VonMises::density);
    let samples = |rng: &mut Rng| laws.map(|law| Typed::new([ANGLE], 1000, || [law.draw(rng)]));
    // The efficient standard errors are 0.035 and 0.0154.
    assert_scores(
        over_circle(|angle| -f(angle) * g(angle).ln()),
        0.053,
        |rng| {
            let [x, y] = samples(rng);
            CrossEntropy.estimate(&x, &y)
        },
    );
    assert_scores(
        over_circle(|angle| (f(angle) - g(angle)).powi(2)),
        0.023,
        |rng| {
            let [x, y] = samples(rng);
            L2.estimate(&x, &y)
        },
    );
}

#[test]
fn labels_alone_have_their_discrete_entropies() {
    let p = zipf(30, 1);
    let sample = |rng: &mut Rng| Typed::new([LABEL], 500, || [label(rng, &p) as f64]);
    // The efficient standard errors are 0.050 and 0.082.
    assert_scores(label_entropy(&p), 0.074, |rng| {
        Shannon.estimate(&sample(rng))
    });
    let collisions: f64 = p.iter().map(|p| p * p).sum();
    assert_scores(-collisions.ln(), 0.123, |rng| {
        RenyiEntropy::new(2.0)?.estimate(&sample(rng))
    });

    // With equal probabilities only the noise of the counts is left: √(K/2)/n = 0.0045.
    assert_scores(10f64.ln(), 0.007, |rng| {
        let pair = || [2, 5].map(|labels| f64::from(rng.random_range(0..labels)));
        Shannon.estimate(&Typed::new([LABEL; 2], 500, pair))
    });
}

#[test]
fn two_samples_of_labels_alone() {
    let laws = [[0.5, 0.3, 0.2], [0.2, 0.2, 0.6]];
    let samples =
        |rng: &mut Rng| laws.map(|law| Typed::new([LABEL], 500, || [label(rng, &law) as f64]));
    // The efficient standard errors are 0.044 and 0.036.
    assert_scores(-0.8 * 0.2f64.ln() - 0.2 * 0.6f64.ln(), 0.066, |rng| {
        let [x, y] = samples(rng);
        CrossEntropy.estimate(&x, &y)
    });
    assert_scores(0.09 + 0.01 + 0.16, 0.054, |rng| {
        let [x, y] = samples(rng);
        L2.estimate(&x, &y)
    });
}

/// A label, and two normal columns whose mean and scale depend on it.
fn mixed(rng: &mut Rng, probabilities: &[f64], rows: usize) -> Typed<3> {
    Typed::new([NUMBER, LABEL, NUMBER], rows, || {
        let label = label(rng, probabilities);
        [
            label as f64 + normal(rng),
            label as f64,
            scale_of(label) * normal(rng),
        ]
    })
}

fn scale_of(label: usize) -> f64 {
    [1.0, 2.0, 0.5][label % 3]
}

fn mixed_entropy(probabilities: &[f64]) -> f64 {
    let of_label =
        |(label, p): (usize, &f64)| p * (2.0 * NORMAL_ENTROPY + scale_of(label).ln() - p.ln());
    probabilities.iter().enumerate().map(of_label).sum()
}

#[test]
fn an_entropy_is_that_of_the_labels_plus_that_within_them() {
    // The efficient standard errors are 0.036 for both. Labels of 25 rows may cost as much again.
    for (p, most_error) in [(vec![0.5, 0.3, 0.2], 0.054), (vec![0.025; 40], 0.072)] {
        assert_scores(mixed_entropy(&p), most_error, |rng| {
            Shannon.estimate(&mixed(rng, &p, 1000))
        });
    }
}

#[test]
fn two_samples_of_mixed_columns() {
    let p = [0.5, 0.3, 0.2];
    let q = [0.2, 0.3, 0.5];
    let divergence: f64 = (0..3).map(|c| p[c] * f64::ln(p[c] / q[c])).sum();
    // The efficient standard errors are 0.046 and 0.0030.
    assert_scores(mixed_entropy(&p) + divergence, 0.07, |rng| {
        CrossEntropy.estimate(&mixed(rng, &p, 1000), &mixed(rng, &q, 1000))
    });
    assert_scores(mixed_l2(&p, &q), 0.0045, |rng| {
        L2.estimate(&mixed(rng, &p, 1000), &mixed(rng, &q, 1000))
    });
}

/// The square of a normal density in two dimensions has the integral 1 / 4π σ₁ σ₂.
fn mixed_l2(p: &[f64], q: &[f64]) -> f64 {
    (0..p.len())
        .map(|c| (p[c] - q[c]).powi(2) / (4.0 * PI * scale_of(c)))
        .sum()
}

#[test]
fn the_numbers_of_the_labels_do_not_matter() -> Result<(), Error> {
    let x = mixed(&mut rng(1), &zipf(20, 2), 600);
    let renumbered = Typed {
        kinds: x.kinds,
        rows: x
            .rows
            .iter()
            .map(|&[a, label, b]| [a, (7.0 * label + 3.0) % 20.0, b])
            .collect(),
    };
    let before = Shannon.estimate(&x)?;
    let after = Shannon.estimate(&renumbered)?;
    assert_eq!(
        (before.value, before.interval()),
        (after.value, after.interval())
    );
    Ok(())
}

#[test]
fn rare_labels_widen_the_interval_and_say_so() {
    let has_note = |estimate: &Estimate| {
        estimate
            .notes
            .iter()
            .any(|note| matches!(note, Note::SmallClasses { .. }))
    };
    let with_measurements = zipf(100, 2);
    let alone = zipf(3000, 1);
    let cases = [
        (
            mixed_entropy(&with_measurements),
            repeat(TRIALS, |rng| {
                Shannon
                    .estimate(&mixed(rng, &with_measurements, 1000))
                    .unwrap()
            }),
        ),
        (
            label_entropy(&alone),
            repeat(TRIALS, |rng| {
                Shannon
                    .estimate(&Typed::new([LABEL], 1000, || [label(rng, &alone) as f64]))
                    .unwrap()
            }),
        ),
    ];
    for (truth, estimates) in cases {
        let score = Score::of(truth, &estimates);
        println!("rare labels: {score:.4?}");
        assert!(
            score.coverage >= LEAST_COVERAGE && score.implied_error < 0.1 * truth,
            "{score:?}"
        );
        assert!(estimates.iter().all(has_note));
    }
}

#[test]
fn a_label_that_y_lacks_opens_a_cross_entropy_but_not_an_l2_distance() -> Result<(), Error> {
    let p = [0.4, 0.3, 0.3];
    let q = [0.5, 0.5, 0.0];
    let rng = &mut rng(1);
    let cross_entropy = CrossEntropy.estimate(&mixed(rng, &p, 1000), &mixed(rng, &q, 1000))?;
    assert_eq!(cross_entropy.interval().high, f64::INFINITY);
    let is_noted = |note: &Note| matches!(note, Note::NoOverlap { side: Side::X, share } if (share - 0.3).abs() < 0.05);
    assert!(cross_entropy.notes.iter().any(is_noted), "{cross_entropy}");

    // The efficient standard error is 0.0019.
    assert_scores(mixed_l2(&p, &q), 0.003, |rng| {
        L2.estimate(&mixed(rng, &p, 1000), &mixed(rng, &q, 1000))
    });
    Ok(())
}

#[test]
fn labels_that_leave_no_density_are_refused_by_column() {
    let refused_column = |result: Result<Estimate, Error>| match result {
        Err(Error::Declaration { column, .. }) => column.index,
        other => panic!("{other:?}"),
    };
    let rng = &mut rng(1);
    let identified = Typed::new([NUMBER, LABEL], 500, || {
        [normal(rng), f64::from(rng.random::<u32>())]
    });
    assert_eq!(refused_column(Shannon.estimate(&identified)), 1);

    let related_in_one = Typed::new([LABEL, NUMBER, NUMBER], 500, || {
        match (rng.random(), normal(rng)) {
            (true, value) => [0.0, value, 2.0 * value],
            (false, value) => [1.0, value, normal(rng)],
        }
    });
    assert_eq!(refused_column(Shannon.estimate(&related_in_one)), 2);
}

#[test]
fn copies_of_labelled_rows_add_nothing() -> Result<(), Error> {
    let x = mixed(&mut rng(1), &[0.5, 0.3, 0.2], 600);
    let once = Shannon.estimate(&x)?;
    let thrice = Shannon.estimate(&Typed {
        kinds: x.kinds,
        rows: x.rows.repeat(3),
    })?;
    assert!((thrice.value - once.value).abs() < 1e-9);
    assert!((thrice.standard_error - once.standard_error).abs() < 1e-9);
    Ok(())
}

#[test]
fn a_declared_step_is_used() -> Result<(), Error> {
    // Ten narrow teeth, a whole unit apart. Their values alone would suggest steps of 1.
    let rng = &mut rng(1);
    let teeth = Typed::new([Kind::Rounded { step: 0.25 }], 4000, || {
        [f64::from(rng.random_range(0..10))]
    });
    let entropy = Shannon.estimate(&teeth)?;
    assert!((entropy.value - 2.5f64.ln()).abs() < 0.05, "{entropy}");
    assert!(
        entropy
            .notes
            .iter()
            .any(|note| matches!(note, Note::Rounded { step: 0.25, .. }))
    );
    Ok(())
}

#[test]
fn the_papers_methods_refuse_labels_and_angles() {
    for method in [
        Method::Naive,
        Method::Weighted,
        Method::Debiased,
        Method::DebiasedWeighted,
    ] {
        for kind in [LABEL, ANGLE] {
            let rng = &mut rng(1);
            let x = Typed::new([NUMBER, kind], 200, || {
                [normal(rng), f64::from(rng.random_range(0..5))]
            });
            let result = Estimator::new().method(method).one_sample(&Shannon, &x);
            assert!(
                matches!(&result, Err(Error::Declaration { column, .. }) if column.index == 1),
                "{result:?}"
            );
        }
    }
}

/// The mean distance of the rows' influences from the true ones, once both are centred, relative to the truth's own.
fn influence_error(
    estimate: &Estimate,
    side: usize,
    rows: &Rows,
    truth: impl Fn(f64) -> f64,
) -> f64 {
    let found = estimate.contributions[side]
        .iter()
        .map(|row| row.unwrap().influence);
    let truth: Vec<f64> = rows.iter().map(|row| truth(row[0])).collect();
    let errors: Vec<f64> = found
        .zip(&truth)
        .map(|(found, truth)| found - truth)
        .collect();
    let mean_deviation = |values: &[f64]| {
        let centre = mean(values.iter().copied());
        mean(values.iter().map(|value| (value - centre).abs()))
    };
    mean_deviation(&errors) / mean_deviation(&truth)
}

#[test]
fn each_row_of_both_samples_has_its_influence() -> Result<(), Error> {
    let laws = [
        Law::normal(1).moved(0.0, 10.0),
        Law::normal(1).moved(1.0, 20.0),
    ];
    let [x, y] = [0, 1].map(|side| laws[side].sample(&mut rng(side as u64), 20_000));
    let [f, g] = laws
        .each_ref()
        .map(|law| |point: f64| law.ln_density(&[point]).exp());
    let estimator = Estimator::new().contributions(true);

    // A density at rank 47 has a relative noise of 0.15, and each of these influences has two of them at most.
    let cross_entropy = estimator.two_sample(&CrossEntropy, &x, &y)?;
    assert!(influence_error(&cross_entropy, 1, &y, |point| -f(point) / g(point)) < 0.5);
    let l2 = estimator.two_sample(&L2, &x, &y)?;
    assert!(influence_error(&l2, 0, &x, |point| 2.0 * (f(point) - g(point))) < 0.7);
    assert!(influence_error(&l2, 1, &y, |point| 2.0 * (g(point) - f(point))) < 0.7);
    let entropy = estimator.one_sample(&Shannon, &x)?;
    assert!(influence_error(&entropy, 0, &x, |point| -f(point).ln()) < 0.35);
    Ok(())
}

#[test]
fn the_rows_values_are_in_the_callers_units_and_order() -> Result<(), Error> {
    let p = [0.6, 0.395, 0.005];
    let x = mixed(&mut rng(1), &p, 1000);
    let y = mixed(&mut rng(2), &[0.2, 0.5, 0.3], 800);
    let l2 = Estimator::new()
        .contributions(true)
        .two_sample(&L2, &x, &y)?;
    let means = l2
        .contributions
        .iter()
        .map(|rows| mean(rows.iter().map(|row| row.unwrap().value)));
    assert!((means.sum::<f64>() / l2.curve.last().unwrap().value - 1.0).abs() < 1e-9);

    let error = |(found, &[a, label, b]): (&Option<Contribution>, &[f64; 3])| {
        let scale = scale_of(label as usize);
        let ln_f = (p[label as usize] / (TAU * scale)).ln()
            - 0.5 * ((a - label).powi(2) + (b / scale).powi(2));
        (found.unwrap().ln_f - ln_f).abs()
    };
    assert!(mean(l2.contributions[0].iter().zip(&x.rows).map(error)) < 0.25);
    Ok(())
}
