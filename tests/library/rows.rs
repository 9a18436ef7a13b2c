//! Rows that have weights, or that depend on each other.

use crate::*;
use nnfunc::*;
use nnfunc_examples::{Rows, rng};
use rand::RngExt;
use rand_distr::StandardNormal;
use std::f64::consts::{E, TAU};

fn normal_entropy(dimension: usize) -> f64 {
    dimension as f64 / 2.0 * (TAU * E).ln()
}

/// The autocorrelation time of a term that has this correlation with the one before it.
fn time(correlation: f64) -> f64 {
    (1.0 + correlation) / (1.0 - correlation)
}

fn is_series(estimate: &Estimate) -> bool {
    let mut notes = estimate.notes.iter();
    notes.any(|note| matches!(note, Note::Serial { .. }))
}

/// A random-walk Metropolis chain on N(0, I), which repeats a row whenever it rejects a step.
fn metropolis(rows: usize, seed: u64) -> Rows {
    let rng = &mut rng(seed);
    let energy = |row: &[f64]| row.iter().map(|x| 0.5 * x * x).sum::<f64>();
    let mut state = vec![0.3, -0.8];
    let step = |_| {
        let moved = |x: &f64| x + 1.7 * rng.sample::<f64, _>(StandardNormal);
        let proposal = Vec::from_iter(state.iter().map(moved));
        if exponential(rng) > energy(&proposal) - energy(&state) {
            state = proposal;
        }
        state.clone()
    };
    (0..rows).map(step).collect()
}

/// Draws from N(0, 4 I), and the logarithms of the weights that make them N(`shift`, I).
fn importance(rows: usize, shift: f64, seed: u64) -> (Rows, Vec<f64>) {
    let draws = mapped(&normal(rows, 2, 0.0, seed), |_, value| 2.0 * value);
    let ln_ratio = |x: &f64| x * x / 8.0 - 0.5 * (x - shift).powi(2);
    let logarithms = derived(&draws, |row| row.iter().map(ln_ratio).sum());
    (draws, logarithms)
}

/// What a row of `importance` without a shift is worth by Kish's count, 1 / E[w], and at best for the entropy,
/// 1 / E[w (s − 1)²]. Under the target, s = |x|²/2 is exponential and w = 4 e^(−3s/4).
const KISH_SHARE: f64 = 7.0 / 16.0;
const BEST_SHARE: f64 = 343.0 / 400.0;

#[test]
fn a_chains_entropy_has_the_error_that_its_memory_gives() -> Result<(), Error> {
    let estimate = |seed| Shannon.estimate(&autoregression(4000, 2, 0.95, seed));
    let runs = Result::<Vec<_>, _>::from_iter((0..30).map(estimate))?;
    // The log density is a sum of squares, whose correlation is the square of the feedback.
    let error = entropy_error(2, 4000) * time(0.95 * 0.95).sqrt();
    assert_calibrated(&runs, normal_entropy(2), error, 0.85);
    assert!(runs.iter().all(is_series));
    let worth = runs.iter().map(|run| run.effective_rows[0]).sum::<f64>() / 30.0;
    assert!((100.0..400.0).contains(&worth), "{worth}");
    Ok(())
}

#[test]
fn two_chains_of_one_law_do_not_differ() -> Result<(), Error> {
    let mut rejections = 0;
    let mut mean = 0.0;
    for seed in 0..20 {
        let [x, y] = [0, 1].map(|side| autoregression(2000, 2, 0.95, 2 * seed + side));
        let divergence = Kl.estimate(&x, &y)?;
        assert!(divergence.interval().low < 0.02, "{divergence}");
        mean += divergence.value / 20.0;
        let test = Estimator::new().test_equal(&x, &y, 99)?;
        rejections += usize::from(test.p_value <= 0.05);
    }
    assert!(rejections <= 4, "{rejections}");
    // Even fitted normal laws would differ by τ/n for each of two means and three covariances.
    let of_normal_fits = (2.0 * time(0.95) + 3.0 * time(0.95 * 0.95)) / 2000.0;
    assert!(mean < of_normal_fits, "{mean}");
    Ok(())
}

#[test]
fn chains_that_do_differ_are_told_apart() -> Result<(), Error> {
    let x = autoregression(5000, 2, 0.8, 1);
    let y = mapped(&autoregression(5000, 2, 0.8, 2), |_, value| value + 0.5);
    let error = Laws::normal(0.5f64.sqrt()).error(integrand::kl, [5000; 2]) * time(0.8).sqrt();
    assert_near(&Kl.estimate(&x, &y)?, 0.25, error);
    assert_eq!(Estimator::new().test_equal(&x, &y, 99)?.p_value, 0.01);
    Ok(())
}

#[test]
fn independent_series_have_no_information() -> Result<(), Error> {
    let mut rejections = 0;
    for seed in 0..20 {
        let [x, y] = [0, 1].map(|side| autoregression(3000, 2, 0.98, 2 * seed + side));
        let information = Estimator::new().mutual_information(&x, &y)?;
        assert!(information.interval().low < 0.02, "{information}");
        assert!(information.value < 0.15, "{information}");
        let test = Estimator::new().test_independent(&x, &y, 99)?;
        rejections += usize::from(test.p_value <= 0.05);
    }
    assert!(rejections <= 4, "{rejections}");
    Ok(())
}

#[test]
fn related_series_keep_their_information() -> Result<(), Error> {
    let pair = autoregression(6000, 2, 0.8, 1);
    let x = derived(&pair, |row| row[0]);
    let y = derived(&pair, |row| 0.6 * row[0] + 0.8 * row[1]);
    let truth = -0.8f64.ln();
    let error = information_error(truth, 6000) * time(0.8 * 0.8).sqrt();
    assert_near(&Estimator::new().mutual_information(&x, &y)?, truth, error);
    assert_eq!(Estimator::new().test_independent(&x, &y, 99)?.p_value, 0.01);
    Ok(())
}

#[test]
fn a_chains_repeats_and_their_counts_are_one_sample() -> Result<(), Error> {
    let chain = metropolis(12_000, 1);
    let runs = || chain.chunk_by(|a, b| a == b);
    let states = Vec::from_iter(runs().map(|run| run[0].clone()));
    let counted = Sampling::new().weights(runs().map(|run| run.len() as f64));
    // The best random walk in two dimensions has an autocorrelation time near 7.
    let error = entropy_error(2, 12_000 / 7);
    assert_near(&Shannon.estimate(&chain)?, normal_entropy(2), error);
    assert_near(
        &Shannon.estimate(&counted.of(&states))?,
        normal_entropy(2),
        error,
    );
    Ok(())
}

#[test]
fn an_ensembles_walkers_are_told_apart() -> Result<(), Error> {
    let walkers = Vec::from_iter((0..20).map(|seed| autoregression(400, 2, 0.95, seed)));
    let in_turn = Vec::from_iter((0..8000).map(|row| walkers[row % 20][row / 20].clone()));
    let entropy = Shannon.estimate(&in_turn)?;
    assert_same(&entropy, &Shannon.estimate(&walkers.concat())?);
    assert!(entropy.effective_rows[0] < 1000.0, "{entropy:#}");
    Ok(())
}

#[test]
fn sorted_rows_lose_nothing() -> Result<(), Error> {
    let rows = normal(3000, 3, 0.0, 1);
    let mut sorted = rows.clone();
    sorted.sort_by(|a, b| a[1].total_cmp(&b[1]));
    let [before, after] = [Shannon.estimate(&rows)?, Shannon.estimate(&sorted)?];
    assert_unmoved(&before, &after, entropy_error(3, 3000));
    assert!(width(&after) < 1.05 * width(&before), "{after:#}");
    assert_eq!(after.effective_rows, [3000.0]);
    Ok(())
}

#[test]
fn treatments_that_take_turns_are_no_series() -> Result<(), Error> {
    let doses = Vec::from_iter([1.0, 1.0, 0.0, 1.0, 2.0].into_iter().cycle().take(2000));
    let noise = normal(2000, 1, 0.0, 1).concat();
    let response = Vec::from_iter(doses.iter().zip(noise).map(|(dose, noise)| dose + noise));
    let information = Estimator::new().mutual_information(&doses, &response)?;
    assert!(!is_series(&information), "{information:#}");
    Ok(())
}

#[test]
fn a_claim_of_independence_overrides_the_search() -> Result<(), Error> {
    let chain = autoregression(2000, 1, 0.9, 1);
    let claimed = Shannon.estimate(&Sampling::new().independent().of(&chain))?;
    assert!(!is_series(&claimed) && claimed.effective_rows == [2000.0]);
    assert!(width(&Shannon.estimate(&chain)?) > 2.0 * width(&claimed));
    Ok(())
}

#[test]
fn subjects_in_any_order_count_as_subjects() -> Result<(), Error> {
    const SUBJECTS: usize = 150;
    let estimate = |seed: u64| {
        let means = normal(SUBJECTS, 2, 0.0, 2 * seed);
        let rng = &mut rng(seed + 1000);
        let labels = Vec::from_iter((0..3000).map(|_| rng.random_range(0..SUBJECTS)));
        let noise = normal(3000, 2, 0.0, 2 * seed + 1);
        let visit = |(&label, noise): (&usize, &Vec<f64>)| {
            [0, 1].map(|axis| 0.96 * means[label][axis] + 0.28 * noise[axis])
        };
        let rows = Vec::from_iter(labels.iter().zip(&noise).map(visit));
        Shannon.estimate(&Sampling::new().clusters(&labels).of(&rows))
    };
    let runs = Result::<Vec<_>, _>::from_iter((0..30).map(estimate))?;
    assert_calibrated(&runs, normal_entropy(2), entropy_error(2, SUBJECTS), 0.85);
    Ok(())
}

#[test]
fn weights_give_the_target_law_on_either_side() -> Result<(), Error> {
    let (draws, logarithms) = importance(8000, 0.0, 1);
    let weighted = Sampling::new().log_weights(logarithms).of(&draws);
    let worth = (8000.0 * KISH_SHARE) as usize;
    let entropy = Shannon.estimate(&weighted)?;
    assert_near(&entropy, normal_entropy(2), entropy_error(2, worth));
    assert!((KISH_SHARE..BEST_SHARE).contains(&(entropy.effective_rows[0] / 8000.0)));

    let other = normal(4000, 2, 0.5, 2);
    let error = Laws::normal(0.5f64.sqrt()).error(integrand::kl, [worth; 2]);
    assert_near(&Kl.estimate(&weighted, &other)?, 0.25, error);
    assert_near(&Kl.estimate(&other, &weighted)?, 0.25, error);
    Ok(())
}

#[test]
fn weights_can_make_an_information() -> Result<(), Error> {
    // The draws are independent, and the weights give them a correlation of 0.6.
    let draws = mapped(&normal(8000, 2, 0.0, 1), |_, value| 2.0 * value);
    let ln_weight = |row: &[f64]| {
        let squares = row[0] * row[0] + row[1] * row[1];
        squares / 8.0 - (squares - 1.2 * row[0] * row[1]) / (2.0 * 0.64)
    };
    let sampling = Sampling::new().log_weights(derived(&draws, ln_weight));
    let x = sampling.of(columns(&draws, 0..1));
    let information = Estimator::new().mutual_information(&x, &columns(&draws, 1..2))?;
    let truth = -0.8f64.ln();
    assert_near(&information, truth, information_error(truth, 2500));
    Ok(())
}

#[test]
fn the_scale_of_weights_and_rows_without_weight_do_not_matter() -> Result<(), Error> {
    let (draws, logarithms) = importance(1500, 0.0, 1);
    let with_logs = |shift: f64| {
        let sampling = Sampling::new().log_weights(logarithms.iter().map(|ln| ln + shift));
        Shannon.estimate(&sampling.of(&draws))
    };
    let weights = logarithms.iter().map(|ln| 1e-200 * ln.exp());
    let with_weights = Shannon.estimate(&Sampling::new().weights(weights).of(&draws))?;
    assert_same(&with_logs(0.0)?, &with_logs(-5000.0)?);
    assert_same(&with_logs(0.0)?, &with_weights);

    let rows = normal(1000, 2, 0.0, 2);
    let padded = [rows.clone(), normal(300, 2, 9.0, 3)].concat();
    let sampling = Sampling::new().weights((0..1300).map(|row| f64::from(row < 1000) * 3.0));
    assert_same(
        &Shannon.estimate(&sampling.of(&padded))?,
        &Shannon.estimate(&rows)?,
    );
    Ok(())
}

#[test]
fn nested_sampling_is_recognised_and_its_volumes_are_in_doubt() -> Result<(), Error> {
    const LIVE: f64 = 200.0;
    const RADIUS: f64 = 10.0;
    // The prior is uniform on a disc, and the likelihood is N(0, I). Each step shrinks ln(volume) by Exp(1) / live.
    let estimate = |seed| {
        let rng = &mut rng(seed);
        let mut ln_volume = 0.0;
        let dead = |_| {
            ln_volume -= exponential(rng) / LIVE;
            let radius = RADIUS * (0.5 * ln_volume).exp();
            let (sin, cos) = (TAU * rng.random::<f64>()).sin_cos();
            [radius * cos, radius * sin]
        };
        let rows = Vec::from_iter((0..2600).map(dead));
        let ln_weight =
            |(step, [x, y]): (usize, &[f64; 2])| -0.5 * (x * x + y * y) - step as f64 / LIVE;
        let sampling = Sampling::new().log_weights(rows.iter().enumerate().map(ln_weight));
        Shannon.estimate(&sampling.of(&rows))
    };
    let runs = Result::<Vec<_>, _>::from_iter((0..30).map(estimate))?;
    assert_noted!(runs[0], Note::Nested { .. });
    // Kish's count of rows is 4 for each live point.
    assert_calibrated(&runs, normal_entropy(2), entropy_error(2, 800), 0.85);
    Ok(())
}

#[test]
fn dependence_that_only_the_unweighted_rows_have_is_no_information() -> Result<(), Error> {
    // Half of the rows are N(0, I), and half are N(0, I/25), so the two columns share their scale.
    let ln_weight = |row: &[f64]| {
        let squares = row[0] * row[0] + row[1] * row[1];
        -(25.0 * (-12.0 * squares).exp()).ln_1p()
    };
    let mut mean = 0.0;
    for seed in 0..8 {
        let narrow = mapped(&normal(10_000, 2, 0.0, 2 * seed), |_, value| value / 5.0);
        let rows = [normal(10_000, 2, 0.0, 2 * seed + 1), narrow].concat();
        let sampling = Sampling::new().log_weights(derived(&rows, ln_weight));
        let [x, y] = [0, 1].map(|axis| derived(&rows, |row| row[axis]));
        let information = Estimator::new().mutual_information(&sampling.independent().of(x), &y)?;
        mean += information.value / 8.0;
    }
    assert!(mean.abs() < 0.003, "{mean}");
    Ok(())
}

#[test]
fn weights_that_cannot_be_used_are_refused() {
    let rows = normal(200, 2, 0.0, 1);
    let with = |weight: fn(usize) -> f64| {
        Shannon.estimate(&Sampling::new().weights((0..200).map(weight)).of(&rows))
    };
    assert_refused!(
        with(|row| if row == 7 { f64::NAN } else { 1.0 }),
        Error::WeightNotFinite { row: 7, .. }
    );
    assert_refused!(
        with(|row| if row == 7 { -1.0 } else { 1.0 }),
        Error::NegativeWeights { .. }
    );
    assert_refused!(with(|_| 0.0), Error::ZeroWeights { .. });
    assert_refused!(
        with(|row| 0.1f64.powi(row as i32)),
        Error::TooFewEffectiveRows { .. }
    );
    assert_refused!(
        Shannon.estimate(&Sampling::new().clusters(0..199).of(&rows)),
        Error::SamplingLength {
            rows: 200,
            values: 199,
            ..
        }
    );
}

#[test]
fn a_chains_result_does_not_depend_on_the_threads() -> Result<(), Error> {
    let chain = metropolis(3000, 1);
    let (draws, logarithms) = importance(2000, 0.5, 2);
    let weighted = Sampling::new().log_weights(logarithms).of(&draws);
    let both = || Ok([Shannon.estimate(&chain)?, Kl.estimate(&chain, &weighted)?]);
    let [one, three]: [Result<_, Error>; 2] = [1, 3].map(|threads| on_threads(threads, both));
    assert_eq!(one?, three?);
    Ok(())
}

#[test]
fn random_walks_that_wander_together_are_not_called_related() -> Result<(), Error> {
    let mut misses = 0;
    for seed in 0..30 {
        let [x, y] = [0, 1].map(|side| autoregression(1000, 2, 0.9999, 2 * seed + side));
        misses += usize::from(Estimator::new().mutual_information(&x, &y)?.interval().low > 0.0);
    }
    assert!(misses <= 4, "{misses}");
    Ok(())
}

#[test]
fn no_row_is_the_neighbour_of_another_from_its_tight_cluster() -> Result<(), Error> {
    const CLUSTERS: usize = 8000;
    let means = normal(CLUSTERS, 5, 0.0, 1);
    let mut rows = normal(5 * CLUSTERS, 5, 0.0, 2);
    for (index, row) in rows.iter_mut().enumerate() {
        for (value, mean) in row.iter_mut().zip(&means[index / 5]) {
            *value = 0.96 * mean + 0.28 * *value;
        }
    }
    let sampling = Sampling::new().clusters((0..rows.len()).map(|row| row / 5));
    let entropy = Shannon.estimate(&sampling.of(&rows))?;
    assert_near(&entropy, normal_entropy(5), entropy_error(5, CLUSTERS));
    Ok(())
}

fn clusters_found(estimate: &Estimate) -> Option<usize> {
    estimate.notes.iter().find_map(|note| match note {
        Note::Grouped { clusters, .. } => Some(*clusters),
        _ => None,
    })
}

#[test]
fn classes_in_order_are_no_slow_series_though_their_rows_are_correlated() -> Result<(), Error> {
    let class = Vec::from_iter((0..1200).map(|row| row / 600));
    let estimate = |seed: u64| {
        let noise = autoregression(1200, 1, 0.4, seed).concat();
        let rows = class.iter().zip(noise);
        let value = Vec::from_iter(rows.map(|(&class, noise)| 2.0 * f64::from(class) + noise));
        Estimator::new().class_information(&value, &class)
    };
    let runs = Result::<Vec<_>, _>::from_iter((0..20).map(estimate))?;
    assert!(runs.iter().all(|run| clusters_found(run) >= Some(70)));
    // The capacity of a binary channel with normal noise at 0 dB is 0.4859 bits.
    assert_calibrated(&runs, 0.4859 * std::f64::consts::LN_2, 0.03, 0.85);
    Ok(())
}

#[test]
fn a_panel_is_taken_by_its_subjects_whose_label_still_tells() -> Result<(), Error> {
    const SUBJECTS: usize = 100;
    let subject = Vec::from_iter((0..30 * SUBJECTS).map(|row| row / 30));
    let effects = normal(SUBJECTS, 1, 0.0, 1).concat();
    let noise = autoregression(subject.len(), 1, 0.3, 2).concat();
    let rows = subject.iter().zip(noise);
    let value = Vec::from_iter(rows.map(|(&subject, noise)| effects[subject] + noise));
    let information = Estimator::new().class_information(&value, &subject)?;
    assert_eq!(clusters_found(&information), Some(SUBJECTS));
    let variance = effects.iter().map(|effect| effect * effect).sum::<f64>() / SUBJECTS as f64;
    assert_holds(&information, 0.5 * variance.ln_1p(), 0.08);
    Ok(())
}

#[test]
fn a_weak_link_shows_though_the_noise_changes_with_time() -> Result<(), Error> {
    let x = normal(4000, 1, 0.0, 1).concat();
    let noise = autoregression(4000, 1, 0.3, 2).concat();
    // The noise has a season of four clusters, as many as there are folds.
    let scale = |row: usize| [0.5, 1.0, 2.0, 1.0][row / 125 % 4];
    let y = Vec::from_iter((0..4000).map(|row| scale(row) * (0.25 * x[row] + noise[row])));
    let clusters = Sampling::new().clusters((0..4000).map(|row| row / 125));
    let information = Estimator::new().mutual_information(&clusters.of(&x), &y)?;
    // It would be 0.030 if the scale were known.
    assert_holds(&information, 0.028, 0.012);
    Ok(())
}
