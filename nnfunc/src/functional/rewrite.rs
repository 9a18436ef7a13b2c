//! One functional in another form: over both samples, over X alone, or as its tangent.

use super::range::Range;
use super::{Recipe, Term, Transform};
use crate::{Error, Result};
use nnfunc_core::growth::{Limit, Shape};

crate::functional! {
    struct OwnShare = |u, v| u / (u + v);

    struct OtherOverOwn = |u, v| v / u;
}

/// The step of the central differences that give a gradient, as a share of each mean's size and error together.
const RELATIVE_STEP: f64 = 1e-6;

impl<'a> Recipe<'a> {
    /// Splits each term that is not tame, by ∫ f φ = ∫ f φ s + ∫ g φ s with s = f/(f + g). The other sample then
    /// shows what lies where the term's own has no points.
    pub(crate) fn over_both_samples(mut self) -> Self {
        if self.samples == 1 || self.terms.iter().all(|term| term.shape.is_tame) {
            return self;
        }
        let mut parts = Vec::new();
        for term in std::mem::take(&mut self.terms) {
            if term.shape.is_tame {
                parts.push((1.0, term));
                continue;
            }
            let over_own = Shape {
                without_own: Limit::Bounded,
                is_tame: true,
                ..term.shape
            };
            let over_other = Shape {
                without_other: term.shape.without_own,
                ..over_own
            };
            let shared = term.times(OwnShare.into_recipe().terms.remove(0), over_own);
            parts.push((1.0, shared.clone().over_other_sample(over_other)));
            parts.push((1.0, shared));
        }
        self.terms = summed_by_sample(parts);
        self
    }

    /// For a known g, which has no sample. A mean over Y is one over X with the factor g/f, once the value c that it has
    /// where f vanishes is taken out: ∫ g ψ = c + ∫ f (g/f)(ψ − c).
    pub(crate) fn over_x_alone(mut self) -> Result<Self> {
        if self.has_kink() {
            return Err(Error::Setting(
                "a φ with a kink, such as total variation, cannot be estimated against a known density; \
                 draw a sample from that density instead",
            ));
        }
        if self
            .terms
            .iter()
            .any(|term| term.sample == 1 || !term.shape.is_tame)
        {
            if !self.is_of_ratio() || self.unbounded_where_alone(1) != [false; 2] {
                return Err(Error::Setting(
                    "this functional depends on what the known density does where X has no points; \
                     draw a sample from that density instead",
                ));
            }
            let alone = Range::of(&self).alone[1];
            let odds = OtherOverOwn.into_recipe().terms.remove(0);
            let mut parts = Vec::from_iter((alone != 0.0).then(|| (-alone, odds.clone())));
            for term in self.terms {
                parts.push(match term.sample {
                    0 => (1.0, term),
                    _ => (
                        1.0,
                        term.over_other_sample(Shape::ZERO)
                            .times(odds.clone(), Shape::ZERO),
                    ),
                });
            }
            self.terms = vec![Term::sum(parts, alone)];
        }
        self.samples = 1;
        Ok(self)
    }

    /// Each term of a function of several means, as a functional of its own.
    pub(crate) fn means(&self) -> Vec<Self> {
        let alone = |term: &Term<'a>| Self {
            name: self.name,
            samples: self.samples,
            terms: vec![term.clone()],
            outer: None,
            transform: None,
            nats: false,
            non_negative: false,
        };
        self.terms.iter().map(alone).collect()
    }

    /// The tangent to a function of several means, at these estimates of them with these standard errors. It is a sum of
    /// terms like any other, so its interval is that of the chain rule, with every covariance allowed for.
    pub(crate) fn tangent(mut self, means: &[f64], errors: &[f64]) -> Result<Self> {
        let Some(outer) = self.outer.take() else {
            return Ok(self);
        };
        let mut intercept = outer.apply(means);
        let mut parts = Vec::new();
        for (index, term) in self.terms.into_iter().enumerate() {
            let size = means[index].abs() + errors[index];
            let step = RELATIVE_STEP * if size > 0.0 { size } else { 1.0 };
            let [below, above] = [-step, step].map(|by| {
                let mut moved = means.to_vec();
                moved[index] += by;
                outer.apply(&moved)
            });
            let slope = (above - below) / (2.0 * step);
            intercept -= slope * means[index];
            parts.push((slope, term));
        }
        if !intercept.is_finite() {
            return Err(Error::UndefinedAtMeans {
                means: means.to_vec(),
            });
        }
        let transform = self.transform;
        self.transform = Some(Transform::new(move |sum, _| {
            let value = intercept + sum;
            transform
                .as_ref()
                .map_or(value, |transform| transform.apply(value, value.ln()))
        }));
        self.terms = summed_by_sample(parts);
        Ok(self)
    }
}

fn summed_by_sample(parts: Vec<(f64, Term<'_>)>) -> Vec<Term<'_>> {
    let (over_x, over_y): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.1.sample == 0);
    let occupied = [over_x, over_y]
        .into_iter()
        .filter(|parts| !parts.is_empty());
    occupied.map(|parts| Term::sum(parts, 0.0)).collect()
}
