//! A functional of the densities of weighted or dependent rows, as the mean of its estimates from several draws of them.

use crate::data::{Prepared, Sample};
use crate::density::{Bias, Draws};
use crate::inference::{Contribution, Finding, Observations};
use crate::points::at_rows;
use crate::report::expanded;
use crate::settings::Settings;
use crate::{Note, Result};

/// What one draw gave.
struct Drawn {
    /// By sample: the rows.
    rows: Vec<Vec<u32>>,
    findings: Vec<Finding>,
    input: Prepared,
}

/// The rows of one sample that some draw gave a density.
struct Visited {
    /// For each of the sample's rows, its place among those.
    places: Vec<Option<u32>>,
    /// Each weighs as often as it was drawn.
    sample: Sample,
}

/// A finding for each functional, and the `input` with the notes on it. `find` is given the settings for a draw, a way to get
/// that draw, and the values of `ln_g` at its rows.
pub(super) fn over_draws(
    settings: &Settings,
    mut input: Prepared,
    ln_g: &[f64],
    find: impl Fn(&Settings, &dyn Fn() -> Result<Prepared>, &[f64]) -> Result<(Vec<Finding>, Prepared)>,
) -> Result<(Vec<Finding>, Prepared)> {
    let stream = settings.stream().branch(5);
    let draws_of = |(index, sample)| Draws::new(sample, &input.kinds, stream.branch(index));
    let draws: Vec<Draws<'_>> = input.samples.iter().enumerate().map(draws_of).collect();
    let count = draws.iter().map(Draws::count).max().unwrap_or(1);
    let one = |index: usize| {
        let rows = Vec::from_iter(draws.iter().map(|draws| draws.rows(index, count)));
        let mut settings = settings.part(index, count);
        settings.keeps_rows = true;
        settings.seed = stream.bits(index);
        let (findings, input) = find(
            &settings,
            &|| Ok(input.drawn(&rows)),
            &at_rows(ln_g, &rows[0]),
        )?;
        Ok(Drawn {
            rows,
            findings,
            input,
        })
    };
    let drawn: Vec<Drawn> = (0..count).map(one).collect::<Result<_>>()?;

    let biases = Vec::from_iter(draws.iter().map(|draws| draws.bias));
    let visited = Vec::from_iter((0..draws.len()).map(|index| Visited::new(&input, index, &drawn)));
    let samples = Vec::from_iter(visited.iter().map(|visited| visited.sample.clone()));
    let rows: usize = samples.iter().map(|sample| sample.points.len()).sum();
    let observations = Observations::new(&samples, &Vec::from_iter(0..rows as u32));
    let average = |functional: usize| {
        let mut finding = Finding::mean(drawn.iter().map(|drawn| &drawn.findings[functional]));
        let by_sample = visited.iter().enumerate();
        finding.rows = by_sample
            .map(|(index, visited)| visited.means(index, functional, &drawn))
            .collect();
        resample(&mut finding, &observations);
        correct(&mut finding, &biases);
        if !settings.keeps_rows {
            finding.rows.clear();
        }
        finding
    };
    let findings = (0..drawn[0].findings.len()).map(average).collect();

    // A draw's copies are not the caller's.
    let has_weights = input
        .samples
        .iter()
        .any(|sample| !sample.weights.is_empty());
    let is_true = |note: &&Note| !(has_weights && matches!(note, Note::Repeated { .. }));
    input
        .notes
        .extend(drawn[0].input.notes.iter().filter(is_true).cloned());
    for (sample, visited) in input.samples.iter_mut().zip(visited) {
        sample.survivors = Some(visited.places);
    }
    Ok((findings, input))
}

impl Drawn {
    /// The rows of a sample that have a contribution to a functional, each with that.
    fn contributions(
        &self,
        sample: usize,
        functional: usize,
    ) -> impl Iterator<Item = (usize, Contribution)> {
        let found = self.findings[functional].rows[sample]
            .iter()
            .copied()
            .map(Some);
        let found = expanded(
            found.collect(),
            self.input.samples[sample].survivors.as_ref(),
        );
        let rows = self.rows[sample].iter().zip(found);
        rows.filter_map(|(&row, found)| Some((row as usize, found?)))
    }
}

impl Visited {
    fn new(input: &Prepared, index: usize, drawn: &[Drawn]) -> Self {
        let whole = &input.samples[index];
        let mut times = vec![0.0; whole.points.len()];
        for (row, _) in drawn.iter().flat_map(|drawn| drawn.contributions(index, 0)) {
            times[row] += 1.0;
        }
        let rows = Vec::from_iter((0..times.len() as u32).filter(|&row| times[row as usize] > 0.0));
        Self {
            places: whole.places_of(&rows),
            sample: Sample {
                weights: at_rows(&times, &rows),
                ..whole.select(&rows)
            },
        }
    }

    /// Each row's mean contribution to a functional. It is the sample at this `index`.
    fn means(&self, index: usize, functional: usize, drawn: &[Drawn]) -> Vec<Contribution> {
        let mut means = vec![Contribution::default(); self.sample.points.len()];
        for (row, found) in drawn
            .iter()
            .flat_map(|drawn| drawn.contributions(index, functional))
        {
            let Some(place) = self.places[row] else {
                continue;
            };
            let share = self.sample.weight(place as usize).recip();
            let mean = &mut means[place as usize];
            mean.value += share * found.value;
            mean.influence += share * found.influence;
            mean.ln_f += share * found.ln_f;
            mean.ln_g = found
                .ln_g
                .map(|ln_g| mean.ln_g.unwrap_or(0.0) + share * ln_g);
        }
        means
    }
}

/// Takes the sampling error from that of one draw to that of all the `observations`.
fn resample(finding: &mut Finding, observations: &Observations) {
    let influences = Vec::from_iter(finding.rows.iter().flatten().map(|row| row.influence));
    // Only their ratios count, and they may be of any size.
    let size = influences
        .iter()
        .fold(f64::MIN_POSITIVE, |size, value| value.abs().max(size));
    let error =
        observations.sampling_error(&Vec::from_iter(influences.iter().map(|value| value / size)));
    let before = finding.components.first_order(&finding.sizes);
    for ((size, found), &usual) in finding
        .sizes
        .iter_mut()
        .zip(error.sizes)
        .zip(&observations.sizes)
    {
        *size = found.unwrap_or(usual);
    }
    let ratio = finding.components.first_order(&finding.sizes) / before;
    if ratio.is_finite() {
        finding.budget.sampling *= ratio.sqrt() * error.widening;
        finding.components.oracle *= ratio;
    }
}

/// For each sample's mean log density being too high.
fn correct(finding: &mut Finding, biases: &[Bias]) {
    let slope = finding.scale.slope(finding.value.exp());
    for (sensitivity, bias) in finding.components.sensitivity.into_iter().zip(biases) {
        let per_bias = -slope * sensitivity;
        finding.value += per_bias * bias.likely;
        finding
            .budget
            .add_bias(per_bias, per_bias.abs() * bias.error);
    }
}
