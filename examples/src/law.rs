use rand::{RngExt, SeedableRng};
use rand_distr::{Beta, ChiSquared, Exp1, StandardNormal};
use statrs::function::beta::ln_beta;
use statrs::function::gamma::ln_gamma;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

/// The generator behind every simulation.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A sample.
pub type Rows = Vec<Vec<f64>>;

/// A generator with a fixed seed.
pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

type Draw = dyn Fn(&mut Rng) -> Vec<f64> + Send + Sync;
type LnDensity = dyn Fn(&[f64]) -> f64 + Send + Sync;

/// A law that can be sampled, and whose density is known.
#[derive(Clone)]
pub struct Law {
    draw: Arc<Draw>,
    ln_density: Arc<LnDensity>,
}

fn normals(rng: &mut Rng, dimension: usize) -> Vec<f64> {
    (0..dimension).map(|_| rng.sample(StandardNormal)).collect()
}

fn squared_norm(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

impl Law {
    fn new(
        draw: impl Fn(&mut Rng) -> Vec<f64> + Send + Sync + 'static,
        ln_density: impl Fn(&[f64]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self {
            draw: Arc::new(draw),
            ln_density: Arc::new(ln_density),
        }
    }

    /// N(0, I).
    pub fn normal(dimension: usize) -> Self {
        Self::new(
            move |rng| normals(rng, dimension),
            |x| -0.5 * (squared_norm(x) + x.len() as f64 * TAU.ln()),
        )
    }

    /// Normal with unit variances, and one correlation between every two columns.
    pub fn equicorrelated(dimension: usize, correlation: f64) -> Self {
        let (across, along) = (
            1.0 - correlation,
            1.0 + (dimension - 1) as f64 * correlation,
        );
        let draw = move |rng: &mut Rng| {
            let common = correlation.sqrt() * rng.sample::<f64, _>(StandardNormal);
            normals(rng, dimension)
                .iter()
                .map(|own| common + across.sqrt() * own)
                .collect()
        };
        Self::new(draw, move |x| {
            let (d, sum) = (x.len() as f64, x.iter().sum::<f64>());
            let form = (squared_norm(x) - sum * sum / d) / across + sum * sum / d / along;
            -0.5 * (form + d * TAU.ln() + (d - 1.0) * across.ln() + along.ln())
        })
    }

    /// Uniform on the unit cube.
    pub fn uniform(dimension: usize) -> Self {
        let ln_density = |x: &[f64]| {
            if x.iter().all(|x| (0.0..=1.0).contains(x)) {
                0.0
            } else {
                f64::NEG_INFINITY
            }
        };
        Self::new(
            move |rng| (0..dimension).map(|_| rng.random()).collect(),
            ln_density,
        )
    }

    /// Exponential with mean 1.
    pub fn exponential() -> Self {
        Self::new(
            |rng| vec![rng.sample(Exp1)],
            |x| if x[0] < 0.0 { f64::NEG_INFINITY } else { -x[0] },
        )
    }

    /// Student's t, with one χ² variable for the whole row.
    pub fn student(dimension: usize, freedom: f64) -> Self {
        let (d, chi) = (
            dimension as f64,
            ChiSquared::new(freedom).expect("the degrees of freedom are positive"),
        );
        let draw = move |rng: &mut Rng| {
            let scale = (freedom / rng.sample(chi)).sqrt();
            normals(rng, dimension).iter().map(|z| z * scale).collect()
        };
        let constant =
            ln_gamma((freedom + d) / 2.0) - ln_gamma(freedom / 2.0) - d / 2.0 * (freedom * PI).ln();
        Self::new(draw, move |x| {
            constant - (freedom + d) / 2.0 * (squared_norm(x) / freedom).ln_1p()
        })
    }

    /// The density ∝ ‖x‖^(a−1) (1 − ‖x‖)^(b−1) on the unit ball, from the paper's Proposition 1.
    pub fn radial_beta(dimension: usize, a: f64, b: f64) -> Self {
        let d = dimension as f64;
        let radius = Beta::new(a + d - 1.0, b).expect("a and b are positive");
        let draw = move |rng: &mut Rng| {
            let direction = normals(rng, dimension);
            let scale = rng.sample(radius) / squared_norm(&direction).sqrt();
            direction.iter().map(|z| z * scale).collect()
        };
        let constant =
            ln_gamma(1.0 + d / 2.0) - d / 2.0 * PI.ln() - d.ln() - ln_beta(a + d - 1.0, b);
        Self::new(draw, move |x| {
            constant
                + (a - 1.0) / 2.0 * squared_norm(x).ln()
                + (b - 1.0) * (1.0 - squared_norm(x).sqrt()).ln()
        })
    }

    /// The law of `shift + scale · X`, in every column.
    #[must_use]
    pub fn moved(&self, shift: f64, scale: f64) -> Self {
        let (draw, ln_density) = (self.draw.clone(), self.ln_density.clone());
        Self::new(
            move |rng| draw(rng).iter().map(|x| shift + scale * x).collect(),
            move |x| {
                ln_density(&Vec::from_iter(x.iter().map(|x| (x - shift) / scale)))
                    - x.len() as f64 * scale.ln()
            },
        )
    }

    /// Independent points.
    pub fn sample(&self, rng: &mut Rng, rows: usize) -> Rows {
        (0..rows).map(|_| (self.draw)(rng)).collect()
    }

    /// The logarithm of the density.
    pub fn ln_density(&self, point: &[f64]) -> f64 {
        (self.ln_density)(point)
    }
}
