//! The search for a point or a ray at which φ leaves the class.

use super::bounds::Cone;
use super::interval::{Evaluator, Interval};
use super::size::{COMPASS, Order, whole};
use crate::graph::{Function, Graph, Id, Node, is_integer};
use crate::syntax::{Need, Site};
use crate::{Term, orders};
use proc_macro2::TokenStream;
use std::fmt;

/// Why φ is not in the class.
#[derive(Debug)]
pub struct Witness {
    /// The subexpression at fault, if a single one is.
    pub tokens: Option<TokenStream>,
    /// What goes wrong, and where.
    fault: String,
    /// How such a fault is usually mended.
    pub remedy: &'static str,
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "φ is outside the class that can be estimated: {}",
            self.fault
        )
    }
}

type Point = [f64; 2];

/// Densities to try, plainest first.
const PROBES: [f64; 11] = [1.0, 2.0, 0.5, 10.0, 0.1, 1e3, 1e-3, 1e6, 1e-6, 1e12, 1e-12];

fn probes() -> impl Iterator<Item = Point> {
    PROBES.into_iter().flat_map(|v| PROBES.map(|u| [u, v]))
}

/// A witness needs an operation whose argument may reach zero, or an exponential.
pub(super) fn may_exist(term: &Term) -> bool {
    let graph = &term.graph;
    let is_safe = |site: &Site| {
        let is_negative = graph
            .as_number(site.argument)
            .is_some_and(|value| value < 0.0);
        graph.is_positive(site.argument)
            || site.needs == Need::Moderate
            || (site.needs == Need::NotZero && is_negative)
    };
    let is_exponential =
        |id: Id| matches!(graph[id], Node::Call(Function::Exp | Function::ExpM1, _));
    !term.sites.iter().all(is_safe) || graph.reachable(&[term.phi]).into_iter().any(is_exponential)
}

pub(super) fn search(term: &Term, beta: usize) -> Option<Witness> {
    let mut graph = term.graph.clone();
    let jet = graph
        .jet(term.phi, beta, term.arguments)
        .unwrap_or_else(|_| vec![term.phi]);
    let factors: Vec<_> = term
        .sites
        .iter()
        .map(|site| graph.factorise(site.argument).1)
        .collect();
    let search = Search {
        term,
        graph: &graph,
        jet,
        beta,
    };
    let sites = || term.sites.iter().zip(&factors);
    let domain = sites().find_map(|(site, factors)| search.domain(site, factors));
    domain
        .or_else(|| sites().find_map(|(site, factors)| search.kink(site, factors)))
        .or_else(|| search.growth())
}

/// Two points, as close as rounding allows, between which an expression changes sign.
struct Crossing {
    ends: [Point; 2],
    axis: usize,
}

struct Search<'a> {
    term: &'a Term,
    graph: &'a Graph,
    jet: Vec<Id>,
    beta: usize,
}

impl Search<'_> {
    fn place(&self, point: Point) -> String {
        let shown = point.map(|density| {
            format!("{:?}", density as f32)
                .trim_end_matches(".0")
                .to_owned()
        });
        match self.term.arguments {
            1 => format!("u = {}", shown[0]),
            _ => format!(
                "(u, v) = ({}, {})",
                shown[self.term.sample],
                shown[1 - self.term.sample]
            ),
        }
    }

    fn domain(&self, site: &Site, factors: &[(Id, f64)]) -> Option<Witness> {
        let argument = Evaluator::new(self.graph, &[site.argument]);
        let negative = || probes().find(|&point| argument.at(point)[0].sign() < 0);
        let zero = || {
            let mut crossings = factors
                .iter()
                .filter(|factor| factor.1 > 0.0)
                .flat_map(|factor| self.crossings(factor.0));
            if site.argument == Id::ZERO {
                Some([1.0; 2])
            } else {
                crossings.next().map(|crossing| crossing.ends[0])
            }
        };
        let (point, what) = match site.needs {
            Need::Positive => negative()
                .map(|at| (at, "a negative argument"))
                .or_else(|| Some((zero()?, "an argument of zero")))?,
            Need::NotNegative => (negative()?, "the root of a negative number"),
            Need::NotZero => (zero()?, "a division by zero"),
            Need::NoCrossing | Need::Moderate => return None,
        };
        Some(Witness {
            tokens: Some(site.tokens.clone()),
            fault: format!("it is undefined at {}, with {what}", self.place(point)),
            remedy: "φ must be defined for all positive densities",
        })
    }

    fn kink(&self, site: &Site, factors: &[(Id, f64)]) -> Option<Witness> {
        if !matches!(site.needs, Need::NoCrossing | Need::NotNegative) {
            return None;
        }
        let jet = Evaluator::new(self.graph, &self.jet);
        let (point, entry, what) = factors.iter().find_map(|&(base, _)| {
            let base = if let Node::Call(Function::Abs, inner) = self.graph[base] {
                inner
            } else {
                base
            };
            self.crossings(base).take(4).find_map(|crossing| {
                let jump = self
                    .jump(&jet, base, &crossing)
                    .map(|entry| (entry, "jumps"));
                let (entry, what) =
                    jump.or_else(|| Some((self.cusp(&jet, base, &crossing)?, "is infinite")))?;
                Some((crossing.ends[0], entry, what))
            })
        })?;
        let subject = match orders(self.beta, self.term.arguments).nth(entry)? {
            (0, 0) => "its value".to_owned(),
            (i, j) => format!("a derivative of order {}", i + j),
        };
        Some(Witness {
            tokens: Some(site.tokens.clone()),
            fault: format!(
                "it has a kink at {}, where {subject} {what}",
                self.place(point)
            ),
            remedy: "round it off, as `(x * x + 1e-2).sqrt()` does for `x.abs()`",
        })
    }

    /// An entry of the jet whose two smooth branches differ throughout the crossing.
    fn jump(&self, jet: &Evaluator<'_>, base: Id, crossing: &Crossing) -> Option<usize> {
        let region = [0, 1].map(|axis| Interval::around(&crossing.ends.map(|end| end[axis])));
        let [above, below] = [1.0, -1.0].map(|sign| jet.over(region, Some((base, sign))));
        above
            .into_iter()
            .zip(below)
            .position(|(above, below)| above.is_apart_from(below))
    }

    /// An entry of the jet that holds a fractional negative power of `base`, and keeps growing towards the crossing.
    fn cusp(&self, jet: &Evaluator<'_>, base: Id, crossing: &Crossing) -> Option<usize> {
        let approach = [1e-3, 1e-6, 1e-9, 1e-12].map(|gap| {
            let mut point = crossing.ends[0];
            point[crossing.axis] *= 1.0 + gap;
            jet.at(point)
        });
        let is_singular = |(factor, exponent): (Id, f64)| {
            exponent < 0.0
                && !is_integer(exponent)
                && self.graph[factor] == Node::Call(Function::Abs, base)
        };
        (0..self.jet.len()).find(|&entry| {
            approach
                .array_windows()
                .all(|[far, near]| near[entry].abs().low > 1.5 * far[entry].abs().high)
                && self
                    .graph
                    .reachable(&[self.jet[entry]])
                    .iter()
                    .flat_map(|&id| self.graph.factors(id))
                    .any(is_singular)
        })
    }

    /// Sign changes of `id` along lines parallel to an axis.
    fn crossings(&self, id: Id) -> impl Iterator<Item = Crossing> {
        let evaluator = Evaluator::new(self.graph, &[id]);
        let is_fixed = self.graph.is_positive(id) || self.graph.is_constant(id);
        let lines = PROBES
            .into_iter()
            .flat_map(|fixed| [(0, fixed), (1, fixed)])
            .filter(move |_| !is_fixed);
        lines.filter_map(move |(axis, fixed)| {
            let point = |x: f64| if axis == 0 { [x, fixed] } else { [fixed, x] };
            let sign = |x: f64| evaluator.at(point(x))[0].sign();
            let signs = PROBES.map(sign);
            let starts = [1, -1].map(|wanted| {
                signs
                    .iter()
                    .position(|&sign| sign == wanted)
                    .map(|index| PROBES[index])
            });
            // Move one end as far towards the other as its sign is certain.
            let advance = |mut certain: f64, mut beyond: f64| {
                let own = sign(certain);
                for _ in 0..64 {
                    let middle = (certain * beyond).sqrt();
                    *(if sign(middle) == own {
                        &mut certain
                    } else {
                        &mut beyond
                    }) = middle;
                }
                certain
            };
            let positive = advance(starts[0]?, starts[1]?);
            let negative = advance(starts[1]?, positive);
            // Across a pole or a jump the sign changes with no zero.
            let between = evaluator.over(
                [0, 1].map(|i| Interval::around(&[point(positive)[i], point(negative)[i]])),
                None,
            );
            let is_zero =
                between[0].abs().high < 1e-6 * evaluator.at(point(positive * 1.1))[0].abs().low;
            is_zero.then(|| Crossing {
                ends: [point(positive), point(negative)],
                axis,
            })
        })
    }

    fn growth(&self) -> Option<Witness> {
        COMPASS.into_iter().find_map(|direction| {
            let edges = [direction.map(whole)];
            let mut ray = Cone::new(self.graph, &edges, self.beta);
            let mut up_to_first_order = self.jet.iter().take(1 + self.term.arguments).enumerate();
            let (entry, exponent) = up_to_first_order
                .find_map(|(entry, &id)| Some((entry, self.explosion(&mut ray, id)?)))?;
            let evaluator = Evaluator::new(self.graph, &[exponent]);
            let mut points =
                (1..=38).map(|power| direction.map(|step| 10f64.powi(power * i32::from(step))));
            let point = points.find(|&point| evaluator.at(point)[0].abs().low > 700.0)?;
            let site = self
                .term
                .sites
                .iter()
                .find(|site| site.needs == Need::Moderate && site.argument == exponent);
            let subject = if entry == 0 { "it" } else { "its slope" };
            Some(Witness {
                tokens: site.map(|site| site.tokens.clone()),
                fault: format!(
                    "{subject} outgrows every power on the way out through {}",
                    self.place(point)
                ),
                remedy: "exponentiate only what is bounded above",
            })
        })
    }

    /// The exponent that makes |id| beat every power along the ray, if one provably does.
    fn explosion(&self, ray: &mut Cone<'_>, id: Id) -> Option<Id> {
        match self.graph[id] {
            Node::Call(Function::Exp | Function::ExpM1, exponent) => {
                self.beats_logarithm(ray, exponent, 1)
            }
            Node::Sum(_) => {
                let mut unbounded = self.graph.terms(id);
                unbounded.retain(|term| ray.bounds(term.0).is_err());
                if let [(only, _)] = unbounded[..] {
                    self.explosion(ray, only)
                } else {
                    None
                }
            }
            Node::Product(_) => {
                let (mut exponent, mut waves) = (None, 0);
                for (base, power) in self.graph.factors(id) {
                    match self.graph[base] {
                        _ if ray.bounds(base).is_ok_and(|bounds| bounds.lower.is_some()) => {}
                        // A single wave comes back to its full height again and again.
                        Node::Call(Function::Sin | Function::Cos, phase) => {
                            let is_continuous =
                                matches!(self.graph[phase], Node::Call(Function::Exp, _));
                            self.explosion(ray, phase)
                                .filter(|_| is_continuous && waves == 0)?;
                            waves += 1;
                        }
                        Node::Call(Function::Exp, inner) if power < 0.0 => {
                            exponent = Some(self.beats_logarithm(ray, inner, -1)?)
                        }
                        _ => exponent = Some(self.explosion(ray, base).filter(|_| power > 0.0)?),
                    }
                }
                exponent
            }
            _ => None,
        }
    }

    fn beats_logarithm(&self, ray: &mut Cone<'_>, id: Id, sign: i8) -> Option<Id> {
        let bounds = ray.bounds(id).ok()?;
        (bounds.sign == sign && bounds.lower?.0[0] > Order::logs(1)).then_some(id)
    }
}
