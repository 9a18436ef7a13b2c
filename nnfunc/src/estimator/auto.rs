//! The default method: φ at each rank in a fitted geometry, extrapolated to radius zero.

use super::densities::CellDensities;
use super::extrapolate::Curve;
use super::noise::debiasing;
use super::overlap::{Overlap, Shortfall};
use super::sweep::{Neighbourhood, Sweep};
use super::variance::{Components, Spread};
use super::{Estimator, KeptRows, ranks};
use crate::estimate::{Contribution, Inner, Scale};
use crate::functional::Recipe;
use crate::geometry::Geometry;
use crate::input::{Prepared, Sample, least_rows};
use crate::place::Side;
use crate::simd::{Block, block, dot};
use crate::{Error, Note, Result};
use rayon::prelude::*;

/// The entropy that rounding adds lies between one and two times a sample's blur, as the search does or does not
/// resolve the steps. These are the multiple that is taken off, and its standard error.
const BLUR: [f64; 2] = [1.25, 0.6];

/// A density ratio counts towards the variance only as far as the other sample has this many points to show it.
const LEAST_EXPECTED: f64 = 10.0;

/// Sums over some queries for one functional.
#[derive(Clone)]
struct Tally {
    /// By rank: the terms' means.
    curve: Vec<f64>,
    /// By sample.
    spreads: [Spread; 2],
}

/// Sums over some queries.
#[derive(Clone)]
struct Totals {
    tallies: Vec<Tally>,
    /// By sample: the share of a smooth error in the geometry that the largest balls can see.
    resolved: [f64; 2],
    /// By sample.
    overlaps: [Overlap; 2],
    /// For the first functional: the sample, the row and its values.
    rows: Vec<(u8, u32, Contribution)>,
}

impl Totals {
    fn add(&mut self, other: Self) {
        let add = |sums: &mut [f64], more: &[f64]| sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        for sample in 0..2 {
            self.resolved[sample] += other.resolved[sample];
            self.overlaps[sample] += other.overlaps[sample];
            self.tallies
                .iter_mut()
                .zip(&other.tallies)
                .for_each(|(sum, more)| sum.spreads[sample] += more.spreads[sample]);
        }
        self.tallies.iter_mut().zip(&other.tallies).for_each(|(sum, more)| add(&mut sum.curve, &more.curve));
        self.rows.extend(other.rows);
    }
}

/// What all the functionals of one call share.
struct Plan<'a> {
    recipes: &'a [Recipe<'a>],
    samples: &'a [Sample],
    sizes: Vec<f64>,
    ladder: Vec<f64>,
    /// By functional: its first rung of the ladder, and what is taken off the log densities before φ sees them.
    starts: Vec<(usize, f64)>,
}

pub(super) fn run(settings: &Estimator, recipes: &[Recipe<'_>], prepared: &mut Prepared) -> Result<Vec<Inner>> {
    for term in recipes.iter().flat_map(|recipe| &recipe.terms) {
        if let Some(error) = prepared.unmatched[term.sample].as_ref().filter(|_| term.divergence_at_zero() != 0.0) {
            return Err(error.clone());
        }
    }
    let geometry = Geometry::fit(&mut prepared.samples, settings.is_thorough, settings.stream().branch(1))
        .ok_or(Error::Degenerate)?;
    let plan = Plan::new(recipes, &prepared.samples, geometry.typical_ln_density + prepared.ln_jacobian)?;
    let mean_blur = plan.samples.iter().map(|sample| sample.blur).sum::<f64>() / plan.samples.len() as f64;
    let shift = prepared.ln_jacobian + BLUR[0] * mean_blur;

    let is_queried = |sample: &usize| {
        settings.kept_rows == KeptRows::All || recipes.iter().any(|recipe| recipe.term_over(*sample).is_some())
    };
    let queried: Vec<usize> = (0..plan.samples.len()).filter(is_queried).collect();
    let sweep = Sweep::new(settings, queried.iter().map(|&sample| plan.samples[sample].points.len()).sum());
    let of_cell = |cell| {
        let densities = CellDensities::new(plan.samples, &geometry, cell, &plan.ladder, shift);
        queried
            .iter()
            .map(|&sample| plan.survey(&densities, sample, &sweep, settings.keeps_rows()))
            .collect::<Result<Vec<_>>>()
    };
    let parts: Vec<_> = geometry.cells.par_iter().with_max_len(1).map(of_cell).collect::<Result<_>>()?;
    let mut totals = plan.zero();
    parts.into_iter().flatten().flatten().for_each(|part| totals.add(part));
    let mut results =
        (0..recipes.len()).map(|index| plan.conclude(index, &totals, &geometry)).collect::<Result<Vec<_>>>()?;
    if settings.keeps_rows() {
        results[0].rows =
            plan.samples.iter().map(|sample| vec![Contribution::default(); sample.points.len()]).collect();
        totals
            .rows
            .into_iter()
            .for_each(|(sample, row, values)| results[0].rows[usize::from(sample)][row as usize] = values);
    }
    Ok(results)
}

impl<'a> Plan<'a> {
    fn new(recipes: &'a [Recipe<'a>], samples: &'a [Sample], typical_ln_density: f64) -> Result<Self> {
        let sizes: Vec<f64> = samples.iter().map(Sample::effective_len).collect();
        let (smallest, size) = sizes.iter().copied().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let lowest: Vec<f64> = recipes.iter().map(ranks::lowest).collect();
        let (least, greatest) =
            (lowest.iter().copied().fold(f64::INFINITY, f64::min), lowest.iter().copied().fold(3.0, f64::max));
        if size < 3.0 * greatest && greatest > 3.0 {
            let needed = least_rows(0).max((3.0 * greatest) as usize);
            return Err(Error::TooFewRows { side: Side::of(smallest), rows: size as usize, needed });
        }
        let mut ladder = ranks::ladder(size, greatest);
        ladder.retain(|&rank| rank >= least);
        // A sum of powers of one degree is computed near density 1, and scaled afterwards.
        let anchor = |recipe: &Recipe<'_>| {
            if recipe.degree().is_some_and(|degree| degree != 0.0) { typical_ln_density } else { 0.0 }
        };
        let starts = recipes
            .iter()
            .zip(lowest)
            .map(|(recipe, lowest)| (ladder.partition_point(|&rank| rank < lowest), anchor(recipe)));
        Ok(Self { recipes, samples, sizes, starts: starts.collect(), ladder })
    }

    fn zero(&self) -> Totals {
        let tally = Tally { curve: vec![0.0; self.ladder.len()], spreads: Default::default() };
        Totals {
            resolved: [0.0; 2],
            tallies: vec![tally; self.recipes.len()],
            overlaps: Default::default(),
            rows: Vec::new(),
        }
    }

    /// The sums over one sample's points in one cell.
    fn survey(
        &self,
        densities: &CellDensities<'_>,
        sample: usize,
        sweep: &Sweep<'_>,
        keeps_rows: bool,
    ) -> Result<Vec<Totals>> {
        let (other, searched) = (self.samples.len() - 1 - sample, &densities.searched);
        let rules = |recipe: &Recipe<'_>| {
            let (term, noises) = (recipe.term_over(sample)?, searched[sample].noise.iter().zip(&searched[other].noise));
            Some(noises.map(|(&own, &other)| debiasing(term, own, other)).collect::<Vec<_>>())
        };
        let rules: Vec<_> = self.recipes.iter().map(rules).collect();
        let (top, share) = (self.ladder.len() - 1, (self.samples[sample].points.len() as f64).recip());
        let top_noise: Vec<_> = searched.iter().map(|side| side.noise[top]).collect();
        let (points, sharp) = (&searched[sample].tree.points, self.ladder.partition_point(|&rank| rank < 3.0));
        sweep.run(points.block_count(), |blocks| {
            let (mut totals, mut probe, mut anchored) = (self.zero(), densities.probe(sample), Vec::new());
            for block in blocks {
                probe.visit(block);
                let presence = points.presence(block);
                let mut first_values = None;
                for (index, (recipe, &(start, anchor))) in self.recipes.iter().zip(&self.starts).enumerate() {
                    let (Some(term), Some(rules)) = (recipe.term_over(sample), &rules[index]) else { continue };
                    if anchor != 0.0 {
                        anchored.clone_from(&probe.ln_densities);
                        anchored
                            .iter_mut()
                            .flatten()
                            .for_each(|values: &mut Block| *values = block!(|i| values[i] - anchor));
                    }
                    let ln_densities = if anchor == 0.0 { &probe.ln_densities } else { &anchored };
                    let around = Neighbourhood { sample, ln_densities, noise: &top_noise, presence };
                    let ([own, others], tally) = (around.sides(), &mut totals.tallies[index]);
                    for rung in start..=top {
                        let values = term.kernel.combine(&own[rung], &others[rung], &rules[rung]);
                        tally.curve[rung] += share * dot(&presence, &values);
                        if index == 0 && rung == top {
                            first_values = Some(values);
                        }
                    }
                    tally.spreads[sample] += Spread::of(recipe, &around, self.sizes[other] / LEAST_EXPECTED);
                }
                totals.resolved[sample] += share * dot(&presence, &probe.resolved[top]);
                let at = |sample: usize, rung: usize| &probe.ln_densities[sample][rung];
                if other != sample {
                    let ranks = [sharp, top].map(|rung| searched[other].noise[rung].rank);
                    totals.overlaps[sample].count(
                        at(sample, top),
                        [at(other, sharp), at(other, top)],
                        ranks,
                        &presence,
                    );
                }
                for (lane, &row) in probe.rows.iter().enumerate().filter(|_| keeps_rows) {
                    let (ln_f, ln_g) = (at(0, top)[lane], (other != sample).then(|| at(1, top)[lane]));
                    let value = first_values.map_or(0.0, |values| values[lane]);
                    totals.rows.push((sample as u8, row, Contribution { value, ln_f, ln_g }));
                }
            }
            Ok(totals)
        })
    }

    fn conclude(&self, index: usize, totals: &Totals, geometry: &Geometry) -> Result<Inner> {
        let (recipe, tally, (start, anchor)) = (&self.recipes[index], &totals.tallies[index], self.starts[index]);
        let rows: Vec<usize> = self.samples.iter().map(|sample| sample.points.len()).collect();
        let components = Components::new(recipe, &tally.spreads, &rows, &self.sizes);
        let noise: f64 =
            components.noise.iter().zip(ranks::stretches(&self.sizes)).map(|(noise, stretch)| noise / stretch).sum();
        let means = &tally.curve[start..];
        let scale = Scale::new(recipe, means, recipe.degree().unwrap_or(0.0) * anchor);
        let slope = scale.slope(means[means.len() - 1]);
        let curve = Curve {
            ranks: &self.ladder[start..],
            values: Vec::from_iter(means.iter().map(|&mean| scale.inwards(mean))).into(),
            dimension: self.samples[0].points.dimension(),
            noise: noise * slope * slope,
            unit: components.point_noise.sqrt() * slope,
            is_of_ratio: recipe.is_invariant(),
        };
        let fit = curve.at_radius_zero().ok_or(Error::OutOfRange)?;

        let unresolved = 1.0 - totals.resolved[recipe.terms[0].sample];
        let unseen = curve.unit * geometry.doubt.standard_error(unresolved, curve.is_of_ratio);
        let of_sums = components.first_order(&self.sizes) + self.rounding_variance(recipe, &components, means[0]);
        let mut inner = Inner::new(
            scale,
            fit.value,
            of_sums * slope * slope + fit.variance + unseen * unseen,
            components,
            self.sizes.clone(),
        );
        inner.curve =
            (0..means.len()).map(|rung| (curve.ranks[rung], curve.values[rung], fit.smoothed[rung])).collect();

        for term in recipe.terms.iter().filter(|_| rows.len() > 1) {
            let (own, other, direction) = (term.sample, 1 - term.sample, term.divergence_at_zero());
            match totals.overlaps[own].shortfall(rows[own], self.sizes[own], self.sizes[other]) {
                _ if direction == 0.0 => {}
                Shortfall::Tail(excess) => inner.widen(direction, excess * curve.unit),
                Shortfall::Outside(share) => {
                    inner.widen(direction, f64::INFINITY);
                    inner.notes.push(Note::NoOverlap { side: Side::of(own), share });
                }
            }
        }
        if curve.escape() != 0.0 && inner.notes.is_empty() {
            inner.widen(curve.escape(), f64::INFINITY);
            inner.notes.push(Note::NoLimit);
        }
        Ok(inner)
    }

    /// What is not known of the laws before rounding.
    fn rounding_variance(&self, recipe: &Recipe<'_>, components: &Components, value: f64) -> f64 {
        let blurs = [0, self.samples.len() - 1].map(|sample| self.samples[sample].blur);
        let (mean, [by_x, by_y]) = ((blurs[0] + blurs[1]) / 2.0, components.sensitivity);
        let of_level = BLUR[1] * mean * (by_x + by_y);
        // Rounding draws two laws together, and rounding only one of them sets them apart.
        let at_equal_laws: f64 = recipe.terms.iter().map(|term| term.at(0.0, 0.0)[0]).sum();
        let of_contrast = if recipe.is_invariant() {
            2.0 * mean / self.samples[0].points.dimension() as f64 * (value - at_equal_laws)
        } else {
            0.0
        };
        of_level.powi(2) + of_contrast.powi(2) + ((blurs[0] - blurs[1]) * by_y).powi(2)
    }
}
