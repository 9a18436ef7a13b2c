//! A second estimate of Shannon's entropy, column by column: H(X) = Σ H(Xⱼ) − the total correlation.
//!
//! Neighbours in many dimensions cannot see what the geometry misses, such as modes, edges and a scale that follows
//! another column. A column's own entropy is easy to estimate whatever its shape, and the total correlation is a chain
//! of models of one column. Either estimate can only miss structure, which makes it too high, so the lower one counts.

use super::chain;
use super::copula::Copula;
use crate::data::Prepared;
use crate::density::Continuous;
use crate::functional::{Form, Recipe};
use crate::inference::{Budget, Contribution, Finding, mean, totals_by};
use crate::linalg;
use crate::ratio::Context;
use crate::ratio::surprisals;
use crate::ratio::table::{Table, Target};
use crate::ratio::tuning::{
    CAUTION_OF_ENTROPIES, ERROR_OF_BORROWED_CORRECTION, LEAST_CHAINED_ROWS,
    LEAST_CHAINED_ROWS_PER_CATEGORY, LEAST_CHAINED_ROWS_PER_COLUMN, MOST_CHAINED_COLUMNS,
    SHARE_OF_LINKS_BIAS, UNFOUND_DEPENDENCE,
};
use crate::settings::Settings;
use crate::simd::{BLOCK, block, logistic};
use crate::{Functional, Kind, Note, Result, Shannon};

/// Whether the functional is a multiple of the entropy of one sample, plus what is known.
pub(super) fn is_shannon(recipe: &Recipe<'_>) -> bool {
    recipe.samples == 1 && matches!(recipe.terms[0].form, Form::Logs)
}

/// The entropy of one `side` of two samples.
pub(super) fn of_side(side: usize) -> Recipe<'static> {
    let mut recipe = Shannon.recipe();
    recipe.samples = 2;
    recipe.terms[0].sample = side;
    recipe
}

/// Whether the input is one that the chain can take.
pub(super) fn suits(input: &Prepared) -> bool {
    let columns = input.columns.len();
    let least_rows = LEAST_CHAINED_ROWS.max(LEAST_CHAINED_ROWS_PER_COLUMN * columns);
    let mut samples = input.samples.iter();
    columns <= MOST_CHAINED_COLUMNS && samples.all(|sample| sample.points.len() >= least_rows)
}

/// Minus the logarithm of each row's share of its category, with Miller's correction. `None` if the categories are too
/// many for that.
fn surprisals_of_categories(codes: &[f64], weights: &[f64]) -> Option<Vec<f64>> {
    let codes = Vec::from_iter(codes.iter().map(|&code| code as u32));
    let totals = totals_by(&codes, weights.iter().copied());
    let categories = totals.iter().filter(|&&total| total > 0.0).count();
    let rows = codes.len() as f64;
    let bias = (categories - 1) as f64 / (2.0 * rows);
    let surprisal = |&code: &u32| bias - (totals[code as usize] / rows).ln();
    (LEAST_CHAINED_ROWS_PER_CATEGORY * categories <= codes.len())
        .then(|| codes.iter().map(surprisal).collect())
}

/// Log densities at a sample's rows, from models that did not see them.
pub(super) struct ByColumns {
    side: usize,
    table: Table,
    /// By row of the sample.
    ln_f: Vec<f64>,
    ln_g: Vec<f64>,
    /// Of the mean of `ln_f`, without the sampling.
    budget: Budget,
    /// The standard error for structure that neither estimate has found.
    unfound: f64,
}

impl ByColumns {
    /// For the `sample` on this `side`. `None` if it has too many categories.
    pub(super) fn new(
        sample: Continuous,
        side: usize,
        settings: &Settings,
    ) -> Result<Option<Self>> {
        let table = Table::new(&sample.input, Target::AnyColumn, settings.stream());
        let points = &sample.input.samples[0].points;
        let mut values = vec![0.0; table.len()];
        let mut ln_densities = vec![sample.shift; table.len()];
        for (axis, &kind) in sample.input.kinds.iter().enumerate() {
            for (&row, value) in table.row_of.iter().zip(points.column(axis)) {
                values[row as usize] = value;
            }
            let of_column = match kind {
                Kind::Categorical => surprisals_of_categories(&values, &table.weights),
                _ => Some(surprisals(&values, &table.weights)),
            };
            let Some(of_column) = of_column else {
                return Ok(None);
            };
            linalg::add_multiple(&mut ln_densities, -1.0, &of_column);
        }

        let columns = Vec::from_iter(&table.columns);
        let correlation = chain::total_correlation(&columns, Context::new(&table, settings))?;
        // The rows share the correction for the models' error.
        let shared = correlation.value - mean(&correlation.rows, &table.weights);
        for (ln_density, gain) in ln_densities.iter_mut().zip(&correlation.rows) {
            *ln_density += gain + shared;
        }
        let beyond_normal = correlation.value - Copula::of(&columns).total_correlation;
        let above = correlation.budget.above;
        Ok(Some(Self {
            side,
            ln_f: table.at_input(&ln_densities),
            ln_g: sample.ln_g,
            budget: correlation.budget,
            unfound: UNFOUND_DEPENDENCE
                * (beyond_normal.max(0.0) * above.bias.hypot(above.faint)).sqrt(),
            table,
        }))
    }

    /// The finding of the neighbours for a functional that [`is_shannon`], with this estimate given its due.
    pub(super) fn improve(&self, recipe: &Recipe<'_>, mut finding: Finding) -> Finding {
        let mut rows = self.contributions(recipe);
        let influences = Vec::from_iter(rows.iter().map(|row| row.influence));
        let value = rows.iter().map(|row| row.value).sum::<f64>() / rows.len() as f64;
        let slope = finding.components.sensitivity[self.side];
        let mut of_links = self.budget;
        of_links.above.bias *= SHARE_OF_LINKS_BIAS;
        let budget = Budget {
            sampling: self
                .table
                .observations
                .sampling_error(&influences)
                .standard_error,
            rounding: finding.budget.rounding,
            ..of_links.times(slope)
        };

        // The rows and their rounding are the same for both, so only the rest tells them apart.
        let error = |budget: &Budget| budget.extrapolation.hypot(budget.model);
        let errors = [error(&finding.budget), error(&budget)];
        // An extrapolation can overshoot, so the neighbours count only for the densities that they have shown.
        let towards_dense = |value: f64| slope.signum() * value;
        let at_ranks = finding.curve.iter().map(|point| towards_dense(point.1));
        let shown = at_ranks
            .fold(f64::NEG_INFINITY, f64::max)
            .min(towards_dense(finding.value));
        let lead = towards_dense(value) - shown + CAUTION_OF_ENTROPIES * (errors[0] - errors[1]);
        let share = logistic(2.0 * lead / errors[0].hypot(errors[1]).max(f64::MIN_POSITIVE));

        finding.value += share * (value - finding.value);
        finding.budget = budget.mixed_with(finding.budget, share);
        finding.budget.add_bias(slope, slope.abs() * self.unfound);
        if share > 0.5 {
            finding
                .notes
                .retain(|note| matches!(note, Note::SmallClasses { .. }));
            finding.notes.push(Note::ByColumns);
            finding.notes.extend(
                self.budget
                    .above
                    .reach
                    .is_infinite()
                    .then_some(Note::NoLimit),
            );
            for row in &mut rows {
                row.value += finding.value - value;
            }
            if !finding.rows.is_empty() {
                finding.rows = vec![rows];
            }
        }
        finding
    }

    /// From the neighbours' finding for Shannon's entropy of the same sample.
    pub(super) fn correction(&self, of_shannon: Finding) -> Correction {
        let before = of_shannon.value;
        let after = self.improve(&Shannon.recipe(), of_shannon);
        Correction {
            side: self.side,
            ln_factor: before - after.value,
            unfound: after.budget.below.bias,
        }
    }

    fn contributions(&self, recipe: &Recipe<'_>) -> Vec<Contribution> {
        let mut rows = Vec::with_capacity(self.ln_f.len());
        for (index, ln_f) in self.ln_f.chunks(BLOCK).enumerate() {
            let ln_g = |lane: usize| self.ln_g.get(index * BLOCK + lane).copied();
            let own = block!(|lane| ln_f[lane.min(ln_f.len() - 1)]);
            let other = block!(|lane| ln_g(lane).unwrap_or(0.0));
            let [phi, slope, _] = recipe.terms[0].kernel.slopes(&own, &other);
            rows.extend((0..ln_f.len()).map(|lane| Contribution {
                value: phi[lane],
                influence: phi[lane] + slope[lane],
                ln_f: ln_f[lane],
                ln_g: ln_g(lane),
            }));
        }
        rows
    }
}

/// How far the neighbours' log densities are short on average, for a functional that the chain cannot estimate itself.
pub(super) struct Correction {
    side: usize,
    ln_factor: f64,
    /// The standard error for their being shorter still.
    unfound: f64,
}

impl Correction {
    /// As if every density were short by the same factor. That is exact for powers, and otherwise of the first order.
    pub(super) fn apply(&self, recipe: &Recipe<'_>, mut finding: Finding) -> Finding {
        let slope =
            finding.components.sensitivity[self.side] * finding.scale.slope(finding.value.exp());
        let mut shift = slope * self.ln_factor;
        let is_linear_power = |&degree: &f64| degree != 0.0 && !finding.scale.is_logarithmic;
        if let Some(degree) = recipe.degree().filter(is_linear_power) {
            let ln_growth = degree * self.ln_factor;
            shift = slope * ln_growth.exp_m1() / degree;
            finding.budget = finding
                .budget
                .times((ln_growth / recipe.samples as f64).exp());
        }
        finding.value += shift;
        finding.budget.model = finding
            .budget
            .model
            .hypot(ERROR_OF_BORROWED_CORRECTION * shift);
        finding.budget.add_bias(slope, slope.abs() * self.unfound);
        finding
    }
}
