//! Growing a mixture: the widest components are split in two, and all are refitted by the EM algorithm.

use super::training::TrainingSet;
use crate::density::geometry::mixture::{Mixture, pooled_covariance};
use crate::density::tuning::{
    EM_TOLERANCE, MOST_COMPONENTS, MOST_EM_STEPS, SPLIT_VARIANCE_SHARE, component_prior_points,
    least_component_points,
};
use crate::points::{GRAIN, Moments, Points};
use crate::simd::{Block, dot, total};
use rayon::prelude::*;

/// The widest direction need only be found roughly.
const EIGEN_TOLERANCE: f64 = 1e-9;
const EIGEN_ITERATIONS: usize = 1000;

/// A component that has collapsed keeps this share of the pooled covariance in its prior.
const LEAST_SCALE: f64 = 1e-12;

/// A mixture with more components, if the training set supports one.
pub(super) fn refined(mixture: &Mixture, training: &TrainingSet) -> Option<Mixture> {
    let least_points = least_component_points(training.points.dimension());
    let mut larger = with_widest_split(mixture)?;
    let mut last_likelihood = f64::NEG_INFINITY;
    for _ in 0..MOST_EM_STEPS {
        let Expectation {
            mut responsibilities,
            likelihood,
        } = expectation(&larger, &training.points);
        responsibilities.retain(|shares| support(training, shares) >= least_points);
        if responsibilities.len() <= mixture.len() {
            return None;
        }
        let kept_all = responsibilities.len() == larger.len();
        if kept_all && (likelihood - last_likelihood).abs() < EM_TOLERANCE {
            break;
        }
        larger = maximisation(&training.points, &responsibilities)?;
        last_likelihood = likelihood;
    }
    Some(larger)
}

/// Splits the wider half of the components.
fn with_widest_split(mixture: &Mixture) -> Option<Mixture> {
    let mut components: Vec<Moments> = mixture.moments().cloned().collect();
    let scatter = |moments: &Moments| moments.count * moments.covariance.trace();
    components.sort_by(|a, b| scatter(b).total_cmp(&scatter(a)));
    let splits = mixture
        .len()
        .div_ceil(2)
        .min(MOST_COMPONENTS - mixture.len());
    for index in 0..splits {
        let [first, second] = halves(&components[index])?;
        components[index] = first;
        components.push(second);
    }
    Mixture::new(components)
}

/// Two components, apart along the widest direction, that together have the moments of the whole.
fn halves(whole: &Moments) -> Option<[Moments; 2]> {
    let eigen = whole
        .covariance
        .clone()
        .try_symmetric_eigen(EIGEN_TOLERANCE, EIGEN_ITERATIONS)?;
    let (widest, variance) = eigen.eigenvalues.argmax();
    let shift = eigen.eigenvectors.column(widest) * (SPLIT_VARIANCE_SHARE * variance).sqrt();
    let covariance = &whole.covariance - &shift * shift.transpose();
    Some(
        [&whole.mean + &shift, &whole.mean - &shift].map(|mean| Moments {
            count: whole.count / 2.0,
            mean,
            covariance: covariance.clone(),
        }),
    )
}

struct Expectation {
    /// By component and then by block.
    responsibilities: Vec<Vec<Block>>,
    /// The mean log likelihood, up to a constant.
    likelihood: f64,
}

fn expectation(mixture: &Mixture, points: &Points) -> Expectation {
    let of_block = |index: usize| {
        let presence = points.presence(index);
        let evaluation = mixture.evaluate(points.block(index), &presence);
        (
            evaluation.responsibilities,
            dot(&evaluation.ln_density, &presence),
        )
    };
    let (blocks, likelihoods): (Vec<Vec<Block>>, Vec<f64>) = (0..points.block_count())
        .into_par_iter()
        .with_min_len(GRAIN / 4)
        .map(of_block)
        .unzip();
    let of_component = |component| {
        blocks
            .iter()
            .map(|block: &Vec<Block>| block[component])
            .collect()
    };
    Expectation {
        responsibilities: (0..mixture.len()).map(of_component).collect(),
        likelihood: likelihoods.iter().sum::<f64>() / points.len() as f64,
    }
}

/// Each covariance is drawn towards the pooled one, scaled to its own size.
fn maximisation(points: &Points, responsibilities: &[Vec<Block>]) -> Option<Mixture> {
    let dimension = points.dimension() as f64;
    let mut components: Vec<Moments> = responsibilities
        .par_iter()
        .map(|weights| Moments::weighted(points, weights))
        .collect();
    let pooled = pooled_covariance(components.iter());
    let precision = pooled.clone().cholesky()?.inverse();
    let prior_points = component_prior_points(dimension);
    for component in &mut components {
        let scale = (precision.dot(&component.covariance) / dimension).max(LEAST_SCALE);
        let scatter = &component.covariance * component.count + &pooled * (scale * prior_points);
        component.covariance = scatter / (component.count + prior_points);
    }
    Mixture::new(components)
}

/// The fewest points, of any one sample, that a component with these responsibilities can expect.
fn support(training: &TrainingSet, responsibilities: &[Block]) -> f64 {
    let mut fewest = f64::INFINITY;
    for rows in &training.samples {
        let (blocks, rest) = responsibilities.as_flattened()[rows.clone()].as_chunks();
        let in_blocks: f64 = blocks.iter().copied().map(total).sum();
        fewest = fewest.min(in_blocks + rest.iter().sum::<f64>());
    }
    fewest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::mapped_normal_points;

    #[test]
    fn finds_the_weights_and_moments_of_two_clusters() {
        let points = mapped_normal_points(3000, 1, |row, [a, b]| {
            if row % 3 == 0 {
                [8.0 + 0.5 * a, b]
            } else {
                [a, 2.0 * b]
            }
        });
        let single = Mixture::new(vec![Moments::of(&points)]).unwrap();
        let mixture = refined(&single, &TrainingSet::new(&[&points], 1.0)).unwrap();
        let mut found: Vec<&Moments> = mixture.moments().collect();
        found.sort_by(|a, b| a.mean[0].total_cmp(&b.mean[0]));

        assert_eq!(found.len(), 2);
        for (found, [count, mean, variance]) in
            found.iter().zip([[2000.0, 0.0, 1.0], [1000.0, 8.0, 0.25]])
        {
            assert!((found.count - count).abs() < 2.0);
            assert!((found.mean[0] - mean).abs() < 0.07);
            assert!((found.covariance[(0, 0)] / variance - 1.0).abs() < 0.14);
        }
    }
}
