//! What an estimator must know of a φ besides its class: whether it depends on f/g alone, and how it ends.

use super::bounds::Cone;
use super::size::{Order, whole};
use crate::Term;
use crate::graph::{Graph, Id, TooLarge};

/// How an expression behaves as one density vanishes and the other stays fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// It stays bounded.
    Bounded,
    /// It is bounded below, and may grow without bound.
    Rising,
    /// It is bounded above, and may fall without bound.
    Falling,
    /// No bound could be proved.
    Unknown,
}

impl Limit {
    /// Whether it may be unbounded below, and whether above.
    pub fn open_ends(self) -> [bool; 2] {
        [
            matches!(self, Self::Falling | Self::Unknown),
            matches!(self, Self::Rising | Self::Unknown),
        ]
    }
}

/// Proved facts about one term ∫ u φ(u, v), where u is the density of the term's own sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Whether φ is proved to depend on u/v alone.
    pub is_of_ratio: bool,
    /// The limit of φ as v → 0: what a point of the own sample adds where the other has none.
    pub without_other: Limit,
    /// The limit of φ u/v as u → 0: what a point of the other sample adds where the own has none.
    pub without_own: Limit,
}

impl Shape {
    /// The shape of φ = 0.
    pub const ZERO: Self = Self {
        is_of_ratio: true,
        without_other: Limit::Bounded,
        without_own: Limit::Bounded,
    };

    /// Nothing is proved.
    pub const UNKNOWN: Self = Self {
        is_of_ratio: false,
        without_other: Limit::Unknown,
        without_own: Limit::Unknown,
    };
}

impl Term {
    /// The facts about this term. Its parameters must have values.
    pub fn shape(&mut self) -> Result<Shape, TooLarge> {
        let graph = &mut self.graph;
        let over_other = graph.product(&[(self.phi, 1.0), (Id::U, 1.0), (Id::V, -1.0)]);
        Ok(Shape {
            // Euler: φ(cu, cv) = φ(u, v) for all c exactly if u φ₁₀ + v φ₀₁ = 0.
            is_of_ratio: graph.derivative_by_scale(self.phi)? == Id::ZERO,
            without_other: limit(graph, self.phi, [0, -1]),
            without_own: limit(graph, over_other, [-1, 0]),
        })
    }
}

/// The limit along a ray of the (ln u, ln v) plane.
fn limit(graph: &Graph, id: Id, direction: [i8; 2]) -> Limit {
    let ray = [direction.map(whole)];
    match Cone::new(graph, &ray, 0).bounds(id) {
        Ok(bounds) if bounds.upper.0[0] <= Order::logs(0) => Limit::Bounded,
        Ok(bounds) if bounds.sign > 0 => Limit::Rising,
        Ok(bounds) if bounds.sign < 0 => Limit::Falling,
        _ => Limit::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::Limit::{Bounded, Falling, Rising};
    use super::*;

    fn shape(phi: &str) -> Shape {
        let mut formula = crate::syntax::formula(&syn::parse_str(phi).unwrap(), &[]).unwrap();
        formula.terms[0].shape().unwrap()
    }

    #[test]
    fn functions_of_the_ratio_and_their_limits() {
        let cases = [
            ("(u / v).ln()", Rising, Bounded),
            ("v.ln() - u.ln()", Falling, Bounded),
            ("(u / v).ln_1p().sqrt()", Rising, Bounded),
            ("(u / v).ln().powi(2)", Rising, Bounded),
            ("(u / v).powf(1e-9)", Rising, Bounded),
            ("(u / v).powf(-0.25)", Bounded, Bounded),
            ("v / (u + v)", Bounded, Bounded),
            ("(2.0 * u / (u + v)).ln()", Bounded, Bounded),
            ("u.ln() - (0.3 * u + 0.7 * v).ln()", Bounded, Bounded),
            ("(u * v).sqrt() / (u + v)", Bounded, Bounded),
            ("(u - v).powi(2) / (u * u + u * v)", Bounded, Bounded),
            ("u.hypot(v) / (u + v)", Bounded, Bounded),
            ("(u / v).ln().tanh()", Bounded, Bounded),
            ("0.5 * (1.0 - v / u).abs()", Bounded, Bounded),
            ("v / u * (v / u).ln()", Bounded, Rising),
            ("(1.0 - v / u).powi(2)", Bounded, Rising),
        ];
        for (phi, without_other, without_own) in cases {
            assert_eq!(
                shape(phi),
                Shape {
                    is_of_ratio: true,
                    without_other,
                    without_own
                },
                "{phi}"
            );
        }
    }

    #[test]
    fn any_dependence_on_the_level_of_the_densities_is_seen() {
        for phi in [
            "-v.ln()",
            "u - v",
            "v / (u + v + 1e-30)",
            "(u / v).ln() + 1e-14 * u.ln()",
            "-u.ln()",
        ] {
            assert!(!shape(phi).is_of_ratio, "{phi}");
        }
    }
}
