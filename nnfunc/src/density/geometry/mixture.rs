//! A mixture of normal laws.

use super::flow::Whitening;
use crate::points::{Columns, Moments};
use crate::simd::{BLOCK, Block, block, vectorized};
use nalgebra::DMatrix;
use nnfunc_core::Real;

/// Any positive responsibilities make an assignment exact, so eˣ may be as rough as (1 + x/n)ⁿ, with this n.
const EXPONENTIAL_STEPS: i32 = 256;

/// No responsibility is below about e to this power, so that the formula stays positive.
const LEAST_LN_RESPONSIBILITY: f64 = -60.0;

#[derive(Clone)]
struct Component {
    /// Their count is the component's weight.
    moments: Moments,
    whitening: Whitening,
}

#[derive(Clone)]
pub(crate) struct Mixture {
    components: Vec<Component>,
}

/// A mixture at one block of points.
pub(super) struct Evaluation {
    /// By component.
    pub(super) responsibilities: Vec<Block>,
    /// Up to a constant.
    pub(super) ln_density: Block,
}

/// A component for each point of a block.
pub(super) struct Choice {
    pub(super) components: [u8; BLOCK],
    pub(super) ln_responsibilities: Block,
}

impl Mixture {
    /// `None` if a covariance is singular.
    pub(super) fn new(moments: Vec<Moments>) -> Option<Self> {
        let mut components = Vec::new();
        for moments in moments {
            let whitening = Whitening::new(&moments.mean, &moments.covariance)?;
            components.push(Component { moments, whitening });
        }
        Some(Self { components })
    }

    pub(super) fn len(&self) -> usize {
        self.components.len()
    }

    pub(super) fn moments(&self) -> impl Iterator<Item = &Moments> + Clone {
        self.components.iter().map(|component| &component.moments)
    }

    pub(super) fn without(mut self, component: usize) -> Self {
        self.components.remove(component);
        self
    }

    /// Each point's responsibilities add up to its weight.
    pub(super) fn evaluate(&self, columns: &Columns, weights: &Block) -> Evaluation {
        let mut whitened = columns.to_vec();
        let mut parts = Vec::with_capacity(self.len());
        vectorized(
            #[inline(always)]
            || {
                let mut ln_largest = [f64::MIN; BLOCK];
                for Component { moments, whitening } in &self.components {
                    whitened.copy_from_slice(columns);
                    let squares = whitening.apply(&mut whitened);
                    let ln_peak = moments.count.ln() + whitening.ln_jacobian;
                    let ln_part = block!(|i| ln_peak - 0.5 * squares[i]);
                    ln_largest = block!(|i| ln_largest[i].max(ln_part[i]));
                    parts.push(ln_part);
                }
                let mut sum = [0.0; BLOCK];
                for part in &mut parts {
                    *part = block!(|i| rough_exp(part[i] - ln_largest[i]));
                    sum = block!(|i| sum[i] + part[i]);
                }
                let scale = block!(|i| weights[i] / sum[i]);
                for part in &mut parts {
                    *part = block!(|i| part[i] * scale[i]);
                }
                Evaluation {
                    responsibilities: parts,
                    ln_density: block!(|i| ln_largest[i] + sum[i].inline_ln()),
                }
            },
        )
    }

    /// Draws a component for each point by its responsibilities, given a uniform number for each.
    pub(super) fn choose(&self, columns: &Columns, uniforms: Block) -> Choice {
        if self.len() == 1 {
            return Choice {
                components: [0; BLOCK],
                ln_responsibilities: [0.0; BLOCK],
            };
        }
        let responsibilities = self.evaluate(columns, &[1.0; BLOCK]).responsibilities;
        vectorized(
            #[inline(always)]
            || {
                let mut components = [0; BLOCK];
                let mut chosen = [1.0; BLOCK];
                let mut left = uniforms;
                for (component, share) in (0..).zip(&responsibilities) {
                    components = block!(|i| if left[i] >= 0.0 {
                        component
                    } else {
                        components[i]
                    });
                    chosen = block!(|i| if left[i] >= 0.0 { share[i] } else { chosen[i] });
                    left = block!(|i| left[i] - share[i]);
                }
                Choice {
                    components,
                    ln_responsibilities: block!(|i| chosen[i].inline_ln()),
                }
            },
        )
    }
}

#[inline(always)]
fn rough_exp(x: f64) -> f64 {
    let step = x.max(LEAST_LN_RESPONSIBILITY) / f64::from(EXPONENTIAL_STEPS);
    (1.0 + step).powi(EXPONENTIAL_STEPS)
}

/// The mean of the covariances, weighted by their counts.
pub(super) fn pooled_covariance<'a>(
    moments: impl Iterator<Item = &'a Moments> + Clone,
) -> DMatrix<f64> {
    let count: f64 = moments.clone().map(|moments| moments.count).sum();
    moments
        .map(|moments| &moments.covariance * (moments.count / count))
        .sum()
}

#[cfg(test)]
impl Mixture {
    /// Components of equal weight and variance 1.
    pub(super) fn on_a_line(means: &[f64]) -> Self {
        let component = |&mean: &f64| Moments {
            count: 1.0,
            mean: nalgebra::DVector::repeat(1, mean),
            covariance: DMatrix::identity(1, 1),
        };
        Self::new(means.iter().map(component).collect()).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Aligned;

    #[test]
    fn responsibilities_follow_bayes_rule() {
        let x: Block = block!(|i| i as f64 / 16.0 - 2.0);
        let found = Mixture::on_a_line(&[-1.0, 1.0]).evaluate(&[Aligned(x)], &[1.0; BLOCK]);
        let [first, second] = &found.responsibilities[..] else {
            panic!("there are two components");
        };
        for i in 0..BLOCK {
            assert!((first[i] - 1.0 / (1.0 + (2.0 * x[i]).exp())).abs() < 2e-3);
            assert!((first[i] + second[i] - 1.0).abs() < 1e-15);
        }
    }
}
