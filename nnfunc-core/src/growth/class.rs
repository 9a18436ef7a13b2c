//! From bounds on every cone to the set of (κ₁, κ₂) that they allow.

use super::bounds::{Cone, Stuck};
use super::size::{COMPASS, Order, Q, Ray, rational, whole};
use crate::Term;
use crate::syntax::Need;
use num_traits::{Signed, ToPrimitive, Zero};
use std::fmt;

const MAX_CONES: usize = 200;

/// Each split can lengthen a ray's fractions, and their arithmetic slows with the square of that.
const MAX_RAY_BITS: u64 = 1024;

/// Stands in for "any κ will do", which keeps the polygon of allowed values closed.
const ANY: i64 = 1 << 60;

/// normal · (κ₁, κ₂) ≤ limit, with < in place of ≤ if a logarithm is involved.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Constraint {
    normal: [Q; 2],
    limit: Q,
    strict: bool,
}

impl Constraint {
    fn slack(&self, kappa: &[Q; 2]) -> Q {
        &self.limit - &self.normal[0] * &kappa[0] - &self.normal[1] * &kappa[1]
    }

    fn allows(&self, kappa: &[Q; 2]) -> bool {
        let slack = self.slack(kappa);
        slack.is_positive() || (slack.is_zero() && !self.strict)
    }

    fn meet(&self, other: &Self) -> Option<[Q; 2]> {
        let ([a, b], [c, d]) = (&self.normal, &other.normal);
        let determinant = Some(a * d - b * c).filter(|determinant| !determinant.is_zero())?;
        Some([
            (&self.limit * d - b * &other.limit) / &determinant,
            (a * &other.limit - &self.limit * c) / &determinant,
        ])
    }
}

/// The exponents for which φ is proved to be in Φ(ξ).
#[derive(Clone, Debug)]
pub struct Class {
    /// The best (κ₁, κ₂): least in its negative parts, then largest in its sum. Infinite where any value will do.
    pub kappa: [f64; 2],
    /// Whether both must be lowered by some ε > 0, as for a logarithm.
    pub open: bool,
    constraints: Vec<Constraint>,
}

impl Class {
    /// Whether the proof covers these exponents.
    pub fn allows(&self, kappa: [f64; 2]) -> bool {
        let kappa = kappa.map(rational);
        self.constraints
            .iter()
            .all(|constraint| constraint.allows(&kappa))
    }

    /// Whether some allowed κ₁ is above −½, without which no densities meet the theory's condition ζ < ½.
    pub fn is_tame(&self) -> bool {
        self.constraints
            .iter()
            .filter(|constraint| constraint.normal[1].is_zero())
            .all(|constraint| constraint.slack(&[rational(-0.5), Q::zero()]).is_positive())
    }

    fn new(mut constraints: Vec<Constraint>) -> Option<Self> {
        let axis = |x: i8, y: i8, limit: i64| Constraint {
            normal: [whole(x), whole(y)],
            limit: whole(limit),
            strict: false,
        };
        constraints.sort();
        constraints.dedup();
        let walls = [&constraints[..], &[axis(1, 0, ANY), axis(0, 1, ANY)]].concat();
        let lines = [&walls[..], &[axis(1, 0, 0), axis(0, 1, 0)]].concat();
        let corners = lines
            .iter()
            .enumerate()
            .flat_map(|(i, line)| lines[..i].iter().filter_map(|other| line.meet(other)));
        let best = corners
            .filter(|kappa| walls.iter().all(|wall| !wall.slack(kappa).is_negative()))
            .max_by_key(|[a, b]| {
                (
                    a.clone().min(Q::zero()) + b.clone().min(Q::zero()),
                    a + b,
                    a.clone(),
                )
            })?;
        let open = !constraints
            .iter()
            .all(|constraint| constraint.allows(&best));
        let float = |kappa: Q| {
            kappa
                .to_f64()
                .filter(|&kappa| kappa < ANY as f64 / 1e6)
                .unwrap_or(f64::INFINITY)
        };
        Some(Self {
            kappa: best.map(float),
            open,
            constraints,
        })
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relation = if self.open { "<" } else { "=" };
        let [first, second] =
            [("κ₁", self.kappa[0]), ("κ₂", self.kappa[1])].map(|(name, kappa)| {
                if kappa.is_finite() {
                    format!("{name} {relation} {}", kappa as f32)
                } else {
                    format!("any {name}")
                }
            });
        write!(f, "{first}, {second}")
    }
}

/// The class that the terms share, if it can be proved. Their parameters must have values.
pub fn prove(terms: &[Term], beta: usize) -> Option<Class> {
    let ray = |index: usize| COMPASS[index % COMPASS.len()].map(whole);
    let mut pending: Vec<[Ray; 2]> = (0..COMPASS.len())
        .map(|index| [ray(index), ray(index + 1)])
        .collect();
    let mut constraints = Vec::new();
    for _ in 0..MAX_CONES {
        let Some(edges) = pending.pop() else {
            return Class::new(constraints);
        };
        match terms
            .iter()
            .map(|term| constraints_on(term, &edges, beta))
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(found) => constraints.extend(found.concat()),
            Err(Stuck::Split(middle))
                if middle.iter().all(|x| x.denom().bits() <= MAX_RAY_BITS) =>
            {
                pending.extend(edges.map(|edge| [edge, (*middle).clone()]))
            }
            Err(_) => return None,
        }
    }
    None
}

fn constraints_on(term: &Term, edges: &[Ray; 2], beta: usize) -> Result<Vec<Constraint>, Stuck> {
    let mut cone = Cone::new(&term.graph, edges, beta);
    for site in &term.sites {
        if matches!(site.needs, Need::NoCrossing | Need::Moderate)
            || term.graph.is_positive(site.argument)
        {
            continue;
        }
        let argument = cone.bounds(site.argument)?;
        let sign_fits = argument.sign > 0 || site.needs == Need::NotZero;
        let avoids_zero = argument.lower.is_some() || site.needs == Need::NotNegative;
        if !(sign_fits && avoids_zero) {
            return Err(Stuck::Unknown);
        }
    }
    // Where a density exceeds 1, L absorbs any rate.
    let orders = edges.iter().zip(cone.bounds(term.phi)?.upper.0);
    let constraint = |(edge, order): (&Ray, Order)| match order {
        Order::Power { rate, logs } if !edge.iter().any(Signed::is_positive) => Some(Constraint {
            normal: edge.clone().map(|x| -x),
            limit: -rate,
            strict: logs.is_positive(),
        }),
        _ => None,
    };
    Ok(orders.filter_map(constraint).collect())
}
