//! Log densities from the distances to neighbours in one cell, measured against its references.
//!
//! With the mass m_k of the ball that reaches rank k, its radius ρ and the ball correction B:
//!
//! ln f = E ln m_k − ln(V ρᵈ) − B + the log Jacobians of the maps − the bias from overfitting.

mod probe;
mod searched;

pub(super) use probe::Probe;
pub(super) use searched::CellSearch;
