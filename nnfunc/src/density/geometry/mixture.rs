//! A normal mixture that splits the samples into cells.
//!
//! Each point goes to a component c at random, with its responsibility r_c(x). The points of that cell then have
//! density f · r_c exactly, whether or not the mixture fits.

use super::pilot::Pilot;
use super::whitening::Whitening;
use crate::points::{Columns, Moments};
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use nalgebra::DMatrix;
use nnfunc_core::Real;
use rayon::prelude::*;

const MAX_COMPONENTS: usize = 24;
const MAX_ITERATIONS: usize = 12;

/// EM stops once the mean log likelihood moves by less than this.
const TOLERANCE: f64 = 2e-3;

#[derive(Clone)]
struct Component {
    moments: Moments,
    whitening: Whitening,
}

#[derive(Clone)]
pub(super) struct Mixture {
    components: Vec<Component>,
}

impl Mixture {
    pub(super) fn single(pilot: &Pilot) -> Option<Self> {
        Self::of(vec![Moments::of(&pilot.points)])
    }

    fn of(moments: Vec<Moments>) -> Option<Self> {
        let component = |moments: Moments| {
            Some(Component {
                whitening: Whitening::new(&moments.mean, &moments.covariance)?,
                moments,
            })
        };
        Some(Self {
            components: moments.into_iter().map(component).collect::<Option<_>>()?,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.components.len()
    }

    /// The mean covariance within components, and the number of points behind it.
    pub(super) fn common_covariance(&self) -> (DMatrix<f64>, f64) {
        common_covariance(self.components.iter().map(|component| &component.moments))
    }

    pub(super) fn without(&self, component: usize) -> Self {
        let mut smaller = self.clone();
        smaller.components.remove(component);
        smaller
    }

    /// A mixture with more components, if the pilot supports one: the widest are cut in two, and all are refitted.
    pub(super) fn refined(&self, pilot: &Pilot) -> Option<Self> {
        let least = (2 * super::LEAST_IN_CELL).max(pilot.points.dimension() + 2) as f64;
        let mut moments: Vec<_> = self
            .components
            .iter()
            .map(|component| component.moments.clone())
            .collect();
        let spread = |moments: &Moments| moments.count * moments.covariance.trace();
        moments.sort_by(|a, b| spread(b).total_cmp(&spread(a)));
        for index in 0..self.len().div_ceil(2).min(MAX_COMPONENTS - self.len()) {
            let whole = &mut moments[index];
            let eigen = whole.covariance.clone().try_symmetric_eigen(1e-9, 1000)?;
            let (widest, variance) = eigen.eigenvalues.argmax();
            let step = eigen.eigenvectors.column(widest) * (0.7 * variance).sqrt();
            (whole.count, whole.covariance) = (
                whole.count / 2.0,
                &whole.covariance - &step * step.transpose(),
            );
            let half = Moments {
                mean: &whole.mean - &step,
                ..whole.clone()
            };
            whole.mean += step;
            moments.push(half);
        }
        let (mut mixture, mut before) = (Self::of(moments)?, f64::NEG_INFINITY);
        for _ in 0..MAX_ITERATIONS {
            let (mut shares, likelihood) = mixture.responsibilities(pilot);
            shares.retain(|shares| pilot.support(shares) >= least);
            if shares.len() <= self.len() {
                return None;
            }
            if shares.len() == mixture.len() && (likelihood - before).abs() < TOLERANCE {
                break;
            }
            (mixture, before) = (Self::fitted(pilot, &shares)?, likelihood);
        }
        Some(mixture)
    }

    /// The E step: the responsibilities by component and then by block, and the mean log likelihood.
    fn responsibilities(&self, pilot: &Pilot) -> (Vec<Vec<Block>>, f64) {
        let points = &pilot.points;
        let of_block = |index: usize| {
            let presence = points.presence(index);
            let (shares, ln_density) = self.shares(points.block(index), &presence);
            (shares, dot(&ln_density, &presence))
        };
        let blocks: Vec<_> = (0..points.block_count())
            .into_par_iter()
            .with_min_len(8)
            .map(of_block)
            .collect();
        let shares = (0..self.len())
            .map(|component| blocks.iter().map(|block| block.0[component]).collect())
            .collect();
        (
            shares,
            blocks.iter().map(|block| block.1).sum::<f64>() / points.len() as f64,
        )
    }

    /// The M step, with each covariance drawn towards the common shape by a prior worth d + 2 points.
    fn fitted(pilot: &Pilot, shares: &[Vec<Block>]) -> Option<Self> {
        let dimension = pilot.points.dimension() as f64;
        let mut moments: Vec<_> = shares
            .par_iter()
            .map(|shares| Moments::weighted(&pilot.points, shares))
            .collect();
        let common = common_covariance(moments.iter()).0;
        let precision = common.clone().cholesky()?.inverse();
        for Moments {
            count, covariance, ..
        } in &mut moments
        {
            let (size, prior) = (precision.dot(covariance) / dimension, dimension + 2.0);
            *covariance =
                (&*covariance * *count + &common * (size.max(1e-12) * prior)) / (*count + prior);
        }
        Self::of(moments)
    }

    /// Each component's responsibilities for a block, which add up to `totals`, and the log density up to a constant.
    fn shares(&self, columns: &Columns, totals: &Block) -> (Vec<Block>, Block) {
        let (mut spare, mut shares) = (columns.to_vec(), Vec::with_capacity(self.len()));
        vectorized(
            #[inline(always)]
            || {
                let (mut top, mut sum) = ([f64::MIN; BLOCK], [0.0; BLOCK]);
                for Component { moments, whitening } in &self.components {
                    spare.copy_from_slice(columns);
                    let (squares, constant) = (
                        whitening.apply(&mut spare),
                        moments.count.ln() + whitening.ln_jacobian,
                    );
                    let ln_part = block!(|i| constant - 0.5 * squares[i]);
                    top = block!(|i| top[i].max(ln_part[i]));
                    shares.push(ln_part);
                }
                for share in &mut shares {
                    // Any positive shares are exact for dealing, so a rough exponential will do.
                    *share = block!(|i| (1.0 + (share[i] - top[i]).max(-60.0) / 256.0).powi(256));
                    sum = block!(|i| sum[i] + share[i]);
                }
                let scale = block!(|i| totals[i] / sum[i]);
                for share in &mut shares {
                    *share = block!(|i| share[i] * scale[i]);
                }
                (shares, block!(|i| top[i] + sum[i].inline_ln()))
            },
        )
    }

    /// A component for each point, given a uniform number for each lane, and the logarithm of its responsibility.
    pub(super) fn deal(
        &self,
        columns: &Columns,
        uniform: impl Fn(usize) -> f64,
    ) -> ([u8; BLOCK], Block) {
        if self.len() == 1 {
            return ([0; BLOCK], [0.0; BLOCK]);
        }
        let (shares, mut left) = (
            self.shares(columns, &[1.0; BLOCK]).0,
            block!(|lane| uniform(lane)),
        );
        vectorized(
            #[inline(always)]
            || {
                let (mut labels, mut chosen) = ([0; BLOCK], [1.0; BLOCK]);
                for (label, share) in (0..).zip(&shares) {
                    labels = block!(|i| if left[i] >= 0.0 { label } else { labels[i] });
                    chosen = block!(|i| if left[i] >= 0.0 { share[i] } else { chosen[i] });
                    left = block!(|i| left[i] - share[i]);
                }
                (labels, block!(|i| chosen[i].inline_ln()))
            },
        )
    }
}

fn common_covariance<'a>(
    moments: impl Iterator<Item = &'a Moments> + Clone,
) -> (DMatrix<f64>, f64) {
    let count: f64 = moments.clone().map(|moments| moments.count).sum();
    (
        moments
            .map(|moments| &moments.covariance * (moments.count / count))
            .sum(),
        count,
    )
}
