use nalgebra::{DMatrix, DVector};
use statrs::function::gamma::ln_gamma;
pub(super) struct Curve { pub(super) ranks: Vec<f64>, pub(super) resolved: Vec<f64>, pub(super) values: Vec<f64>, pub(super) dimension: usize, pub(super) noise: f64, pub(super) unit: f64 }
pub(super) struct Fit { pub(super) value: f64, pub(super) variance: f64, pub(super) smoothed: Vec<f64> }
pub(super) fn to_radius_zero(curve: &Curve) -> Option<Fit> { Some(Fit { value: curve.values[curve.values.len() - 1], variance: 0.0, smoothed: curve.values.clone() }) }
