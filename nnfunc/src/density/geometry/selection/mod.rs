//! The search for the flow and the mixture that score best.
//!
//! Candidates are fitted to a `training` set. The `steps` extend a flow, `splitting` adds components to a mixture, and the
//! `score` of the two decides.

mod score;
mod splitting;
mod steps;
mod training;

use super::mixture::Mixture;
use crate::density::tuning::MOST_FLOW_STEPS;
use crate::points::{Moments, Points};
use rayon::prelude::*;
use score::score;
use training::TrainingSet;

#[derive(Clone)]
pub(super) struct Model {
    /// The flow, and the rows that it was fitted to.
    pub(super) training: TrainingSet,
    pub(super) mixture: Mixture,
    /// The penalised mean log likelihood, up to a constant.
    pub(super) score: f64,
}

/// `None` if a sample does not vary in some direction.
pub(super) fn select(samples: &[&Points], redundancy: f64) -> Option<Model> {
    let standardised = steps::standardised(TrainingSet::new(samples, redundancy))?;
    let plain = Model::with_one_component(standardised)?;
    // A flow may smear clusters that a mixture would have caught, so the mixture is tried with and without it.
    let with_flow = || plain.with_flow().map(Model::with_mixture);
    let without_flow = || {
        let separate = steps::separate_normal_scores(&plain.training);
        [
            separate.and_then(Model::with_one_component),
            Some(plain.clone().with_mixture()),
        ]
    };
    let (with_flow, without_flow) = rayon::join(with_flow, without_flow);
    best(
        with_flow
            .into_iter()
            .chain(without_flow.into_iter().flatten()),
    )
}

fn best(models: impl IntoIterator<Item = Model>) -> Option<Model> {
    models
        .into_iter()
        .max_by(|a, b| a.score.total_cmp(&b.score))
}

impl Model {
    fn with_one_component(training: TrainingSet) -> Option<Self> {
        let mixture = Mixture::new(vec![Moments::of(&training.points)])?;
        let score = score(&training, &mixture)?;
        Some(Self {
            training,
            mixture,
            score,
        })
    }

    /// Takes the best step for as long as one helps. `None` if not even the first does.
    fn with_flow(&self) -> Option<Self> {
        let mut model = self.with_best_step()?;
        for _ in 1..MOST_FLOW_STEPS {
            match model.with_best_step() {
                Some(better) => model = better,
                None => break,
            }
        }
        Some(model)
    }

    fn with_best_step(&self) -> Option<Self> {
        let candidates: Vec<Self> = steps::ALL
            .par_iter()
            .filter_map(|step| step(&self.training).and_then(Self::with_one_component))
            .collect();
        best(candidates).filter(|next| next.score > self.score)
    }

    /// Adds components for as long as that helps.
    fn with_mixture(mut self) -> Self {
        while let Some(mixture) = splitting::refined(&self.mixture, &self.training)
            && let Some(score) = score(&self.training, &mixture)
            && score > self.score
        {
            self.mixture = mixture;
            self.score = score;
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::{mapped_normal_points, normal_points};

    #[test]
    fn a_normal_law_gets_no_flow_and_one_component() {
        let model = select(&[&normal_points(3000, 3, 1)], 1.0).unwrap();
        assert_eq!(model.training.flow.parameters(), 0.0);
        assert_eq!(model.mixture.len(), 1);
        // The mean of −½ |x|².
        assert!((model.score + 1.5).abs() < 0.06, "{}", model.score);
    }

    #[test]
    fn skewed_columns_get_a_flow() {
        let points = mapped_normal_points(3000, 1, |_, point: [f64; 3]| point.map(f64::exp));
        let model = select(&[&points], 1.0).unwrap();
        assert!(model.training.flow.parameters() > 0.0);
        // The log Jacobian of the logarithm has mean 0 here.
        assert!((model.score + 1.5).abs() < 0.15, "{}", model.score);
    }

    #[test]
    fn clusters_get_a_component_each() {
        let centres = [[0.0, 0.0], [14.0, 3.0], [5.0, 12.0]];
        let points = mapped_normal_points(3000, 1, |row, [a, b]| {
            let [x, y] = centres[row % 3];
            [x + a, y + b]
        });
        assert_eq!(select(&[&points], 1.0).unwrap().mixture.len(), 3);
    }
}
