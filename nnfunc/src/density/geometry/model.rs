//! The search for the flow and the mixture that score best on the pilot.

use super::flow;
use super::mixture::Mixture;
use super::pilot::Pilot;
use rayon::prelude::*;

const MAX_FLOW_STEPS: usize = 4;

/// A flow and a mixture, with their score.
#[derive(Clone)]
pub(super) struct Model {
    pub(super) pilot: Pilot,
    pub(super) mixture: Mixture,
    pub(super) score: f64,
}

impl Model {
    fn new(pilot: Pilot) -> Option<Self> {
        let mixture = Mixture::single(&pilot)?;
        Some(Self {
            score: pilot.score(&mixture)?,
            pilot,
            mixture,
        })
    }

    /// A flow may blur clusters that a mixture would have caught, so the mixture is tried with and without it.
    pub(super) fn select(pilot: &Pilot) -> Option<Self> {
        let plain = Self::new(flow::standardised(pilot)?)?;
        let others = || {
            (
                flow::separate_scores(&plain.pilot).and_then(Self::new),
                plain.clone().with_mixture(),
            )
        };
        let (flowed, (separate, plain)) =
            rayon::join(|| plain.with_flow().map(Self::with_mixture), others);
        Self::best(flowed.into_iter().chain(separate).chain([plain]))
    }

    fn best(models: impl IntoIterator<Item = Self>) -> Option<Self> {
        models
            .into_iter()
            .max_by(|a, b| a.score.total_cmp(&b.score))
    }

    /// Takes the best step for as long as one helps.
    fn with_flow(&self) -> Option<Self> {
        let step = |model: &Self| {
            let candidates: Vec<_> = flow::STEPS
                .par_iter()
                .filter_map(|step| Self::new(step(&model.pilot)?))
                .collect();
            Self::best(candidates).filter(|next| next.score > model.score)
        };
        std::iter::successors(step(self), step)
            .take(MAX_FLOW_STEPS)
            .last()
    }

    /// Adds components for as long as that helps.
    fn with_mixture(mut self) -> Self {
        while let Some(mixture) = self.mixture.refined(&self.pilot)
            && let Some(score) = self
                .pilot
                .score(&mixture)
                .filter(|&score| score > self.score)
        {
            (self.mixture, self.score) = (mixture, score);
        }
        self
    }
}
