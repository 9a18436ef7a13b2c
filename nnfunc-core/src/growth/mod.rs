//! Membership of the class Φ(ξ): |uⁱ vʲ φᵢⱼ| ≤ L · min(u,1)^κ₁ · max(u,1)^L · min(v,1)^κ₂ · max(v,1)^L for i + j ≤ β*.
//!
//! Proofs use exact rational growth rates on cones of the (ln u, ln v) plane. Witnesses are confirmed in interval
//! arithmetic. Whatever neither settles is unknown.

mod bounds;
mod class;
mod interval;
mod shape;
mod size;
mod witness;

use crate::Formula;
pub use class::Class;
pub use shape::{Limit, Shape};
pub use witness::Witness;

/// The outcome of the growth check.
#[derive(Debug)]
pub enum Verdict {
    /// φ is in the class.
    Proved(Class),
    /// φ is in no class with this β*.
    Refuted(Witness),
    /// Neither could be shown.
    Unknown,
}

/// Decides the class that all terms share. The formula's parameters must have values.
pub fn check(formula: &Formula, beta: usize) -> Verdict {
    if let Some(class) = class::prove(&formula.terms, beta) {
        return Verdict::Proved(class);
    }
    formula
        .terms
        .iter()
        .find_map(|term| witness::search(term, beta))
        .map_or(Verdict::Unknown, Verdict::Refuted)
}

/// What to tell the author of a φ whose verdict is [`Verdict::Unknown`].
pub const UNKNOWN_ADVICE: &str = "φ could be neither proved nor refuted to be smooth and of polynomial growth, so the \
    estimate may be unreliable";

/// What to tell the author of a φ that is in the class but whose [`Class::is_tame`] is false.
pub const UNTAME_ADVICE: &str = "φ grows at least as fast as 1/√u where its sample is sparse, so ζ < ½ can never hold \
    and a few points may dominate the estimate; split it over both samples, as ∫√(fg) = \
    `mean_x(|u, v| (u * v).sqrt() / (u + v)) + mean_y(|u, v| (u * v).sqrt() / (u + v))`";
