//! What an estimator must know of a φ besides its class: whether it depends on f/g alone, and how it ends.

use super::bounds::{Bounds, Cone};
use super::size::{Order, rational, whole};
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
    /// The inverse of [`open_ends`](Self::open_ends).
    pub fn with_open_ends(ends: [bool; 2]) -> Self {
        match ends {
            [false, false] => Self::Bounded,
            [false, true] => Self::Rising,
            [true, false] => Self::Falling,
            [true, true] => Self::Unknown,
        }
    }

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
    /// Whether φ is proved to grow more slowly than 1/√u as u → 0.
    pub is_tame: bool,
    /// Whether φ may have a kink or a jump.
    pub has_kink: bool,
}

impl Shape {
    /// The shape of φ = 0.
    pub const ZERO: Self = Self {
        is_of_ratio: true,
        without_other: Limit::Bounded,
        without_own: Limit::Bounded,
        is_tame: true,
        has_kink: false,
    };

    /// Nothing is proved.
    pub const UNKNOWN: Self = Self {
        is_of_ratio: false,
        without_other: Limit::Unknown,
        without_own: Limit::Unknown,
        is_tame: false,
        has_kink: true,
    };
}

impl Term {
    /// The facts about this term. Its parameters must have values.
    pub fn shape(&mut self) -> Result<Shape, TooLarge> {
        let graph = &mut self.graph;
        let over_other = graph.product(&[(self.phi, 1.0), (Id::U, 1.0), (Id::V, -1.0)]);
        let switches = graph.switches(self.phi);
        // Euler: φ(cu, cv) = φ(u, v) for all c exactly if u φ₁₀ + v φ₀₁ = 0, and no jump moves with c.
        let mut is_of_ratio = true;
        for &id in switches.iter().chain([&self.phi]) {
            is_of_ratio &= graph.derivative_by_scale(id)? == Id::ZERO;
        }
        Ok(Shape {
            is_of_ratio,
            without_other: limit(graph, self.phi, [0, -1]),
            without_own: limit(graph, over_other, [-1, 0]),
            is_tame: along(graph, self.phi, [-1, 0])
                .is_some_and(|bounds| bounds.upper.0[0] < Order::rate(rational(0.5))),
            has_kink: !switches.is_empty(),
        })
    }
}

/// Bounds on the values along a ray of the (ln u, ln v) plane.
fn along(graph: &Graph, id: Id, direction: [i8; 2]) -> Option<Bounds> {
    Cone::new(graph, &[direction.map(whole)], 0).bounds(id).ok()
}

fn limit(graph: &Graph, id: Id, direction: [i8; 2]) -> Limit {
    match along(graph, id, direction) {
        Some(bounds) if bounds.upper.0[0] <= Order::logs(0) => Limit::Bounded,
        Some(bounds) if bounds.sign > 0 => Limit::Rising,
        Some(bounds) if bounds.sign < 0 => Limit::Falling,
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
            ("u.min(v) / (u + v)", Bounded, Bounded),
            ("(u - v).max(0.0) / u", Bounded, Bounded),
            ("(u / v).ln().clamp(-1e30, 1e30)", Bounded, Bounded),
            ("v / u * (v / u).ln()", Bounded, Rising),
            ("(1.0 - v / u).powi(2)", Bounded, Rising),
        ];
        for (phi, without_other, without_own) in cases {
            let shape = shape(phi);
            assert!(shape.is_of_ratio, "{phi}");
            assert_eq!(
                [shape.without_other, shape.without_own],
                [without_other, without_own],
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
            "(u - 1.0).signum() * v / (u + v)",
        ] {
            assert!(!shape(phi).is_of_ratio, "{phi}");
        }
    }

    #[test]
    fn tameness_and_kinks() {
        let cases = [
            ("u.ln() * v", true, false),
            ("u.powf(-0.49)", true, false),
            ("u.powf(-0.5)", false, false),
            ("v * v / u", false, false),
            ("(v / (u + v)).min(1e20)", true, false),
            ("(v / (u + v)).min(0.7)", true, true),
            ("(1.0 - v / u).abs()", false, true),
        ];
        for (phi, is_tame, has_kink) in cases {
            let shape = shape(phi);
            assert_eq!(
                [shape.is_tame, shape.has_kink],
                [is_tame, has_kink],
                "{phi}"
            );
        }
    }
}
