//! Functionals of f/g, all from one model of the label "is from X".

use super::Context;
use super::error::ModelError;
use super::histogram::{BIN_WIDTH, Bin, Histogram};
use super::label::{self, Odds};
use super::model::Inputs;
use super::neighbours::products::{self, SHELLS};
use super::rule::{Rule, Scores};
use super::table::Table;
use super::tails::Tail;
use super::tuning::{
    COSTED_PER_TRUSTED, KINK_WINDOW_PER_SPREAD, LEAST_CARRIERS, LEAST_ROWS, TAIL_OVERSHOOT,
    WIDEST_KINK_WINDOW,
};
use crate::functional::{Range, Recipe};
use crate::inference::{Budget, Components, Finding, Level, Scale};
use crate::simd::logistic;
use crate::{Contribution, Note, Result, Side};

/// What turns ln(f/g) into the logarithm of each sample's own density over the other.
const SIGNS: [f64; 2] = [1.0, -1.0];

/// The estimate of ln(f/g) at the pooled rows of two samples.
pub(crate) struct Ratio<'a> {
    table: &'a Table,
    /// The log odds of X without a model.
    prior: f64,
    ln_ratios: Vec<f64>,
    histogram: Histogram,
    error: ModelError,
    /// By sample.
    tails: [Tail; 2],
}

/// One functional at each bin of the histogram.
struct Scored<'a> {
    rule: Rule<'a>,
    range: Range,
    ln_ratios: Vec<f64>,
    scores: Vec<Scores>,
}

impl<'a> Ratio<'a> {
    pub(crate) fn new(table: &'a Table, context: Context<'_>) -> Result<Self> {
        // The label is the table's second class, so that swapping the samples gives the very same model.
        let of_x = table.shares_of_first();
        let sign = if table.is_first_class_first {
            -1.0
        } else {
            1.0
        };
        let labels = of_x
            .iter()
            .map(|&of_x| if sign > 0.0 { of_x } else { 1.0 - of_x })
            .collect();
        let targets = label::targets(labels, context);
        let mut odds = if table.columns.is_empty() || table.len() < LEAST_ROWS {
            Odds::without_model(&targets)
        } else {
            Odds::new(
                &Inputs::of(&Vec::from_iter(&table.columns)),
                &targets,
                context.effort,
                context.progress,
            )?
        };

        let ln_ratio = |log_odds: f64| sign * (log_odds - targets.offsets[0]);
        let mut ln_ratios: Vec<f64> = std::mem::take(&mut odds.held_out)
            .into_iter()
            .map(ln_ratio)
            .collect();
        let mut seen: Vec<f64> = odds
            .seen
            .iter()
            .map(|seen| ln_ratio(seen.prediction))
            .collect();
        let of_y = Vec::from_iter(of_x.iter().map(|of_x| 1.0 - of_x));
        let tails = [0, 1].map(|own| Tail::new(table, &ln_ratios, SIGNS[own], [&of_x, &of_y][own]));
        for ln_ratio in ln_ratios.iter_mut().chain(&mut seen) {
            *ln_ratio = -tails[1].temper(-tails[0].temper(*ln_ratio));
        }
        let histogram = Histogram::new(&ln_ratios, &seen, &of_x, &table.weights, &odds);
        Ok(Self {
            table,
            prior: sign * targets.offsets[0],
            ln_ratios,
            histogram,
            error: odds.error,
            tails,
        })
    }

    pub(crate) fn estimate(&self, recipe: &Recipe<'_>, keeps_rows: bool) -> Finding {
        let histogram = &self.histogram;
        let observations = &self.table.observations;
        let sizes = &observations.sizes;
        // A row that counts for more than the root of its sample's size adds more noise than all the others together.
        let rule = Rule::new(
            recipe,
            [0, 1].map(|sample| -SIGNS[sample] * (0.5 * sizes[sample].ln()).max(1.0)),
        );
        let ln_ratios = histogram.ln_ratios();
        let scored = Scored {
            scores: if recipe.has_kink() {
                rule.across_kinks(&ln_ratios, self.kink_window(&ln_ratios))
            } else {
                rule.at(&ln_ratios)
            },
            rule,
            range: Range::of(recipe),
            ln_ratios,
        };
        let scores = &scored.scores;

        let influences =
            [0, 1].map(|sample| self.at_rows(sample, |bin| scores[bin].influences[sample]));
        let sampling = observations.sampling_error(&influences.concat());
        let [terms_x, terms_y] =
            [0, 1].map(|sample| histogram.mean(sample, |bin| scores[bin].terms[sample]));
        let first_order = (0..2)
            .map(|sample| histogram.mean(sample, |bin| scores[bin].influences[sample])[0])
            .sum::<f64>();
        let plug_in = terms_x[0] + terms_y[0];

        let costs = self.costs(&scored);
        let optimism = |sample: usize| {
            histogram.sum(|index, bin| bin.optimism[sample] * scores[index].influences[sample])
        };
        let expected = 0.5 * (optimism(0) + optimism(1));
        let shells = std::array::from_fn(|shell| {
            histogram.sum(|index, bin| costs[index] * bin.products[shell])
        });
        let measured = self.error.extrapolation.error(expected, &shells);
        let corrected = first_order + measured + self.error.unresolved_share() * expected;

        // Where the samples are far apart, noise can take the sum out of the transform's domain.
        let scale = Scale::linear(recipe, 0.0);
        let sums = [corrected, first_order].map(|sum| scored.range.limit(sum));
        let value = sums
            .into_iter()
            .find(|&sum| scale.outwards(sum).is_finite())
            .unwrap_or(plug_in);
        let sizes = [0, 1].map(|sample| sampling.sizes[sample].unwrap_or(sizes[sample]));
        let efficient = [0, 1].map(|sample| sampling.variances[sample] * sizes[sample]);
        let components = Components {
            efficient,
            oracle: terms_x[1] + terms_y[1],
            ..Components::default()
        };
        let budget = Budget {
            sampling: sampling.standard_error,
            ..self.budget_of_model(&costs, &scored.ln_ratios)
        };
        let mut finding = Finding::new(scale, value, budget, components, sizes.into());
        finding.range = scored.range.ends;
        (0..2).for_each(|own| self.allow_for_tail(&mut finding, own, &scored));

        // A transform can open the interval of a bounded sum.
        if finding.notes.is_empty() && finding.is_open(Level::DEFAULT.z()) {
            let own = usize::from(self.tails[1].share > self.tails[0].share);
            finding.notes.push(Note::NoOverlap {
                side: Side::of(own),
                share: self.tails[own].share,
            });
        }

        finding.curve = self.curve(first_order, measured, &shells);
        if keeps_rows {
            let remainder = finding.curve.last().map_or(value, |point| point.1) - plug_in;
            finding.rows = self.contributions(recipe, scores, &influences, remainder);
        }
        finding
    }

    /// The half-width in ln r over which a kink is spread. An error of standard deviation s costs a kink at the row
    /// 0.4 s, as it does a window of 0.625 s, and s is taken at the upper end of the model's error. Where the ratios vary
    /// far more than that, a wider window costs the same and has more rows.
    fn kink_window(&self, ln_ratios: &[f64]) -> f64 {
        let mean = |value: &dyn Fn(f64) -> f64| {
            self.histogram
                .sum(|index, bin| self.pooled_share(bin) * value(ln_ratios[index]))
        };
        let information = mean(&|ln_ratio| self.label_variance(ln_ratio));
        let loss =
            self.error
                .budget()
                .ends(self.error.total(), Level::DEFAULT.z(), [0.0, f64::INFINITY])[1];
        // The label's loss is ½ s² times its variance.
        let of_error = 0.625 * (2.0 * loss / information).sqrt();
        let of_spread = KINK_WINDOW_PER_SPREAD * mean(&|ln_ratio| ln_ratio * ln_ratio).sqrt();
        of_error.max(of_spread).clamp(BIN_WIDTH, WIDEST_KINK_WINDOW)
    }

    /// Of the rows of both samples.
    fn pooled_share(&self, bin: &Bin) -> f64 {
        logistic(self.prior) * bin.shares[0] + logistic(-self.prior) * bin.shares[1]
    }

    fn label_variance(&self, ln_ratio: f64) -> f64 {
        logistic(self.prior + ln_ratio) * logistic(-self.prior - ln_ratio)
    }

    /// At each bin, what an error that costs the label's loss 1 costs the functional. With p the chance of X there and π
    /// its mean, that is a′/(π (1 − p)).
    ///
    /// It multiplies a product of two residuals, whose noise grows with the ratio faster than one row's does. So it is
    /// held at its value for a ratio that is less extreme than the trusted ones.
    fn costs(&self, scored: &Scored<'_>) -> Vec<f64> {
        let ln_ratios = &scored.ln_ratios;
        let [first, last] = scored.rule.trusted().map(|end| {
            let bin = ((COSTED_PER_TRUSTED * end - ln_ratios[0]) / BIN_WIDTH).round();
            (bin as usize).min(ln_ratios.len() - 1)
        });
        let cost = |bin: usize| {
            scored.scores[bin].curvature
                / (logistic(self.prior) * logistic(-self.prior - ln_ratios[bin]))
        };
        (0..ln_ratios.len())
            .map(|bin| cost(bin.clamp(first, last)))
            .collect()
    }

    /// The model's budget, which is in units of the label's loss, at the mean cost. A model errs where the label is
    /// in doubt, so the mean is weighted by the label's standard deviation.
    fn budget_of_model(&self, costs: &[f64], ln_ratios: &[f64]) -> Budget {
        let total = |value: &dyn Fn(f64) -> f64| {
            self.histogram.sum(|index, bin| {
                self.pooled_share(bin)
                    * self.label_variance(ln_ratios[index]).sqrt()
                    * value(costs[index])
            })
        };
        let size = total(&f64::abs);
        let budget = self.error.budget().times(size / total(&|_| 1.0));
        // An error hides part of a convex functional, and adds to a concave one.
        let convex_share = total(&|cost| cost.max(0.0)) / size.max(f64::MIN_POSITIVE);
        budget.mixed_with(budget.times(-1.0), convex_share.min(1.0))
    }

    /// Past what the rows show, the ratio may rise by as much again as the model says, or by less. If the other sample has
    /// ended, the ratio may be anything from what they show to infinity.
    fn allow_for_tail(&self, finding: &mut Finding, own: usize, scored: &Scored<'_>) {
        let tail = &self.tails[own];
        // The change if the sample's rows beyond a limit all had another score.
        let change = |limit: f64, score: f64| {
            self.histogram.sum(|index, bin| {
                // Rows right at the limit are shared with the bin after it.
                let is_beyond = SIGNS[own] * scored.ln_ratios[index] > limit + BIN_WIDTH;
                if is_beyond {
                    bin.shares[own] * (score - scored.scores[index].influences[own])
                } else {
                    0.0
                }
            })
        };
        let rise = -change(
            tail.shown,
            scored.rule.at(&[SIGNS[own] * tail.shown])[0].influences[own],
        );
        finding.budget.widen(rise, rise.abs());
        finding.budget.widen(
            -rise,
            rise.abs() * if tail.is_outside { 1.0 } else { TAIL_OVERSHOOT },
        );
        if !tail.is_outside {
            // A sum that a few rows carry says nothing of the rarer rows that were not drawn.
            let size = |index: usize| scored.scores[index].terms[own].abs();
            let [carried, squares] = [
                self.histogram
                    .sum(|index, bin| bin.shares[own] * size(index)),
                self.histogram
                    .sum(|index, bin| bin.squares[own] * size(index).powi(2)),
            ];
            let carriers = LEAST_CARRIERS.min(0.1 * self.table.observations.sizes[own]);
            if carried.powi(2) < carriers * squares && scored.range.unbounded[own] != [false; 2] {
                finding.budget.open(scored.range.unbounded[own]);
                finding.notes.push(Note::FewRows {
                    side: Side::of(own),
                });
            }
            return;
        }
        if scored.range.unbounded[own] == [false; 2] {
            let to_limit = change(tail.temper(tail.reach), scored.range.alone[own]);
            finding.budget.widen(to_limit, to_limit.abs());
        } else {
            finding.budget.open(scored.range.unbounded[own]);
            finding.notes.push(Note::NoOverlap {
                side: Side::of(own),
                share: tail.share,
            });
        }
    }

    /// The estimate from the neighbours up to each rank, and what the extrapolation expects there.
    fn curve(
        &self,
        first_order: f64,
        measured: f64,
        shells: &[f64; SHELLS],
    ) -> Vec<(f64, f64, f64)> {
        let mut found = 0.0;
        let mut fitted = 0.0;
        let mut previous = 0;
        let point = |(shell, &rank): (usize, &usize)| {
            let width = (rank - std::mem::replace(&mut previous, rank)) as f64;
            found += width * shells[shell];
            fitted += width * measured * self.error.extrapolation.visible[shell];
            (
                rank as f64,
                first_order + found / rank as f64,
                first_order + fitted / rank as f64,
            )
        };
        products::ranks(self.table.len())
            .iter()
            .enumerate()
            .map(point)
            .collect()
    }

    /// ln(f/g) at a sample's rows, in the input's order.
    fn ln_ratios_of(&self, sample: usize) -> impl Iterator<Item = f64> {
        self.table.row_of[self.table.observations.samples[sample].clone()]
            .iter()
            .map(|&row| self.ln_ratios[row as usize])
    }

    /// A function of the bins at the same rows.
    fn at_rows(&self, sample: usize, function: impl Fn(usize) -> f64) -> Vec<f64> {
        self.ln_ratios_of(sample)
            .map(|ln_ratio| self.histogram.interpolate(ln_ratio, &function))
            .collect()
    }

    /// By sample, in the input's order. The rows of the first term share the `remainder`.
    fn contributions(
        &self,
        recipe: &Recipe<'_>,
        scores: &[Scores],
        influences: &[Vec<f64>; 2],
        remainder: f64,
    ) -> Vec<Vec<Contribution>> {
        let first = recipe.terms.first().map(|term| term.sample);
        let of_sample = |sample: usize| {
            let extra = if first == Some(sample) {
                remainder
            } else {
                0.0
            };
            let values = self.at_rows(sample, |bin| extra + scores[bin].terms[sample]);
            let rows = values
                .into_iter()
                .zip(&influences[sample])
                .zip(self.ln_ratios_of(sample));
            rows.map(|((value, &influence), ln_f)| Contribution {
                value,
                influence,
                ln_f,
                ln_g: Some(0.0),
            })
            .collect()
        };
        (0..2).map(of_sample).collect()
    }
}
