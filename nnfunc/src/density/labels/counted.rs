//! Functionals of labels alone, whose densities are probabilities.

use super::allowance::{LabelAllowance, Slack};
use super::counts::LabelCounts;
use crate::density::debiasing::debiased_weights;
use crate::density::variance::{Queries, VarianceSums, components, least_value};
use crate::functional::Recipe;
use crate::inference::{Budget, Contribution, Finding, Scale};
use crate::simd::{BLOCK, block};
use std::collections::BTreeMap;

/// `labels` are by sample and then by row.
pub(crate) fn counted(
    recipes: &[Recipe<'_>],
    labels: &[Vec<u32>],
    keeps_rows: bool,
) -> Vec<Finding> {
    let counts = LabelCounts::new(labels);
    let find = |recipe| find(recipe, labels, &counts, keeps_rows);
    recipes.iter().map(find).collect()
}

fn find(
    recipe: &Recipe<'_>,
    labels: &[Vec<u32>],
    counts: &LabelCounts,
    keeps_rows: bool,
) -> Finding {
    let rows: Vec<usize> = labels.iter().map(Vec::len).collect();
    let sizes: Vec<f64> = rows.iter().map(|&rows| rows as f64).collect();
    let mut sum = 0.0;
    let mut sums = [VarianceSums::default(); 2];
    let mut noise_variance = 0.0;
    let mut allowance = LabelAllowance::default();
    let mut contributions = Vec::new();

    for side in 0..labels.len() {
        let other_side = labels.len() - 1 - side;
        let mut by_label = vec![Contribution::default(); counts.len()];
        for alike in labels_by_counts(counts, side, other_side) {
            let label = alike[0];
            let [own, other] = [side, other_side].map(|of| counts.probability(of, label, side));
            let alike_rows = alike.len() as f64 * f64::from(counts.count(side, label));
            // The first lane stands for all the rows of these labels.
            let queries = Queries {
                side,
                own: &[own.ln(); BLOCK],
                other: &[other.ln(); BLOCK],
                own_noise: own.noise,
                other_noise: other.noise,
                weights: &block!(|lane| if lane == 0 { alike_rows } else { 0.0 }),
                most_ratio: sizes[other_side],
            };
            let mut values = [0.0; BLOCK];
            if let Some(term) = recipe.term_over(side) {
                let weights = debiased_weights(term, own.noise, other.noise);
                values = term.kernel.combine(queries.own, queries.other, &weights);
                sum += values[0] * alike_rows / sizes[side];

                let mut of_these = [VarianceSums::default(); 2];
                of_these[side] = VarianceSums::of(recipe, &queries);
                sums[side] += of_these[side];
                let noise = components(recipe, &of_these, &rows, &sizes).noise;
                noise_variance += noise[side] / own.noise.rank;
                if other_side != side {
                    noise_variance += noise[other_side] / other.noise.rank;
                }

                let slack = Slack {
                    rarity: [Slack::rarity(counts, side, label); BLOCK],
                    ..Slack::NONE
                };
                allowance += LabelAllowance::of(term, &queries, &slack, rows[side]);
            }
            let contribution = queries.contributions(recipe, &values, 0.0)[0];
            for label in alike {
                by_label[label as usize] = contribution;
            }
        }
        if keeps_rows {
            contributions.push(
                labels[side]
                    .iter()
                    .map(|&label| by_label[label as usize])
                    .collect(),
            );
        }
    }

    let components = components(recipe, &sums, &rows, &sizes);
    let scale = Scale::new(recipe, &[sum], 0.0);
    let slope = scale.slope(sum);
    let budget = Budget {
        sampling: slope * components.first_order(&sizes).sqrt(),
        extrapolation: slope * noise_variance.sqrt(),
        ..Budget::default()
    };
    let value = scale.inwards(sum);
    let mut finding = Finding::new(scale, value, budget, components, sizes);
    finding.range[0] = least_value(recipe, &finding.scale);
    finding.rows = contributions;
    allowance.widen(finding, recipe, sum, counts)
}

/// The labels that a sample has, in sets that have the same counts in both samples and so the same terms.
fn labels_by_counts(
    counts: &LabelCounts,
    side: usize,
    other_side: usize,
) -> impl Iterator<Item = Vec<u32>> {
    let mut sets: BTreeMap<[u32; 2], Vec<u32>> = BTreeMap::new();
    for label in (0..counts.len() as u32).filter(|&label| counts.count(side, label) > 0) {
        let key = [side, other_side].map(|of| counts.count(of, label));
        sets.entry(key).or_default().push(label);
    }
    sets.into_values()
}
