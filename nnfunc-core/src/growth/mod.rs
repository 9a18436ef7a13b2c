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

use crate::Term;
pub use class::{Class, prove};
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

/// Decides the class that the terms share. Their parameters must have values.
pub fn check(terms: &[Term], beta: usize) -> Verdict {
    if let Some(class) = prove(terms, beta) {
        return Verdict::Proved(class);
    }
    terms
        .iter()
        .find_map(|term| witness::search(term, beta))
        .map_or(Verdict::Unknown, Verdict::Refuted)
}

/// The witness that [`check`] would find, without the cost of a proof where none is needed.
pub fn refute(terms: &[Term], beta: usize) -> Option<Witness> {
    if !terms.iter().any(witness::may_exist) {
        return None;
    }
    match check(terms, beta) {
        Verdict::Refuted(witness) => Some(witness),
        _ => None,
    }
}

/// What to tell the author of a φ whose verdict is [`Verdict::Unknown`].
pub const UNKNOWN_ADVICE: &str = "φ could be neither proved nor refuted to be smooth and of polynomial growth, so the \
    estimate may be unreliable";

/// What to tell the author of a φ of one sample that is in the class, but whose [`Class::is_tame`] is false. With two
/// samples the default method takes such a φ over both.
pub const UNTAME_ADVICE: &str = "φ grows at least as fast as 1/√u where its sample is sparse, so ζ < ½ can never hold \
    and the value rests on tails that the sample hardly shows";
