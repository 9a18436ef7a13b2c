//! How two tables differ: as a whole, column by column, and in how their columns relate.

use super::batches::each;
use super::frame::{self, Entry};
use super::products::Coordinates;
use super::profiles;
use crate::data::Prepared;
use crate::data::tables::{Field, Sheet};
use crate::inference::{Observations, chi_squared_tail, simes};
use crate::measures::information::Uncertainty;
use crate::measures::recipes::recipe_of;
use crate::measures::resemblance::Resemblance;
use crate::ratio::Context;
use crate::ratio::divergence::Ratio;
use crate::ratio::grid::{self, Tree};
use crate::ratio::table::{self, Column, Target};
use crate::report::Subject;
use crate::report::Version;
use crate::report::tables::adjust;
use crate::{
    ColumnScore, Drift, Estimate, Estimator, JensenShannon, Method, Note, Reason, Relation, Result,
    Score, Side, Table, Unscored,
};
use std::f64::consts::LN_2;

/// The weights of the tests of the single columns, of the correlations, and of the model of the whole.
const WEIGHTS: [f64; 3] = [0.8, 0.15, 0.05];

/// A changed correlation is listed up to this adjusted p-value.
const LISTED_P_VALUE: f64 = 0.05;

/// A group of rows is new if Y has so many times the share of them that X has.
const LEAST_NEW_RATIO: f64 = 10.0;

impl Estimator {
    /// How the table `y` differs from `x`, by Jensen–Shannon divergences. Their columns are matched by name, and are taken
    /// as by [`rank`](Self::rank).
    ///
    /// # Errors
    ///
    /// If the rows are too few, or the tables share no column that can be scored.
    pub fn drift(&self, x: &Table, y: &Table) -> Result<Drift> {
        let (sheets, mut unscored) = matched(x, y);
        if sheets[0].0.is_empty() {
            return Err(frame::nothing_to_score(&unscored));
        }
        let mut input = self.load(&[&sheets[0], &sheets[1]])?;
        let table = frame::prepared(self, &sheets[0], &input, Target::Sample)?;
        let entries = frame::entries(&sheets[0], &table, 0, &mut unscored);
        let notes = frame::notes(&input, &table);
        let (of_columns, of_whole) = Context::new(&table, &self.settings).split(0.3);

        // A row that is in both tables has a place in each.
        let columns = Vec::from_iter(
            table
                .columns
                .iter()
                .map(|column| column.select(&table.row_of)),
        );
        let mut scores = scores(&columns, &table.observations, of_columns)?;
        adjust(&mut scores);
        let pairs = Coordinates::new(&Vec::from_iter(&columns)).differing(&table.observations);
        drop(columns);

        input.notes.clone_from(&notes);
        input
            .notes
            .retain(|note| !matches!(note, Note::EffectiveRows { .. }));
        let overall = divergence(&input, &table, of_whole)?;
        let of_singles = scores.iter().map(|score| score.q_value).fold(1.0, f64::min);
        let mut tests = vec![
            [of_singles, WEIGHTS[0]],
            [p_value_of_zero(&overall), WEIGHTS[2]],
        ];
        tests.extend(pairs.first().map(|pair| [pair.adjusted, WEIGHTS[1]]));

        let listed = pairs.iter().filter(|pair| pair.adjusted <= LISTED_P_VALUE);
        let relations = listed.map(|pair| {
            let mut columns = pair.columns.map(|column| entries[column].heading.clone());
            columns.sort_by_key(|heading| heading.position);
            Relation {
                columns,
                correlations: pair.correlations,
                p_value: pair.adjusted,
            }
        });
        let column = |(entry, &score): (&Entry, &Score)| ColumnScore::new(&entry.heading, score);
        let scores = ColumnScore::best_first(entries.iter().zip(&scores).map(column).collect());
        Ok(Drift {
            version: Version,
            p_value: simes(tests),
            relations: relations.collect(),
            categories: profiles::lone_categories(&sheets[0], &input),
            profiles: profiles::of_first(&scores, &sheets[0], &input),
            new_rows: new_rows(&overall, &table.observations)
                .map(|row| y.original_row(row))
                .collect(),
            overall,
            scores,
            unscored,
        })
    }
}

/// The columns that both tables have and that can be scored, and the others.
fn matched<'a>(x: &'a Table, y: &'a Table) -> ([Sheet<'a>; 2], Vec<Unscored>) {
    let mut sheets = [Sheet(Vec::new()), Sheet(Vec::new())];
    let mut unscored = Vec::new();
    for (field, partner) in Field::paired(x, y) {
        let partner = partner.ok_or(Reason::OnlyIn(Side::X));
        match partner.and_then(|partner| frame::scored_column([field, partner])) {
            Ok([in_x, in_y]) => {
                sheets[0].0.push(in_x);
                sheets[1].0.push(in_y);
            }
            Err(reason) => unscored.push(Unscored::new(field.heading(), reason)),
        }
    }
    for (field, partner) in Field::paired(y, x) {
        if partner.is_none() {
            unscored.push(Unscored::new(field.heading(), Reason::OnlyIn(Side::Y)));
        }
    }
    (sheets, unscored)
}

/// The Jensen–Shannon divergence of a column is its information about the sample, if the two weigh the same. A test has
/// more power with the weights that the rows have.
fn scores(
    columns: &[Column],
    observations: &Observations,
    context: Context<'_>,
) -> Result<Vec<Score>> {
    let rows = observations.weights.len();
    let in_y = &observations.samples[1];
    let sample = Column::derived(&Vec::from_iter(
        (0..rows).map(|row| f64::from(in_y.contains(&row))),
    ));
    let totals = [0, 1].map(|sample| {
        observations.weights[observations.samples[sample].clone()]
            .iter()
            .sum::<f64>()
    });
    let weights =
        [[totals[0] + totals[1]; 2], totals.map(|total| 2.0 * total)].map(|divisors| {
            let own = observations.weights.iter().enumerate();
            Vec::from_iter(own.map(|(row, weight)| {
                weight * rows as f64 / divisors[usize::from(in_y.contains(&row))]
            }))
        });
    let samples = weights
        .each_ref()
        .map(|weights| Tree::new(&sample, weights));
    each(context, columns.len(), |task, context| {
        let [natural, mut even] = [0, 1].map(|index| {
            let context = Context {
                weights: &weights[index],
                design: &observations.design,
                ..context
            };
            grid::information(
                [&samples[index], &Tree::new(&columns[task], context.weights)],
                context,
            )
        });
        // Each sample's mean is half of the value.
        even.gain.rows.iter_mut().for_each(|row| *row *= 0.5);
        let budget = Uncertainty::new(
            &even.gain,
            &even.gain.rows,
            observations,
            Resemblance::default(),
        )
        .budget;
        Ok(Score::new(even.gain.value, budget, LN_2, natural.p_value))
    })
}

fn divergence(input: &Prepared, table: &table::Table, context: Context<'_>) -> Result<Estimate> {
    let recipe = recipe_of(&JensenShannon, 2)?;
    let finding = Ratio::new(table, context)?.estimate(&recipe, true);
    Estimate::new(
        (&recipe).into(),
        &Subject::of(input, Method::Auto),
        input,
        finding,
    )
}

/// One less the level at which the interval would just reach 0, halved since the value cannot be below that.
fn p_value_of_zero(estimate: &Estimate) -> f64 {
    let below = estimate.budget.below;
    let error = estimate.standard_error.hypot(below.bias).hypot(below.faint);
    match (estimate.value - below.reach) / error.max(f64::MIN_POSITIVE) {
        score if score > 0.0 => 0.5 * chi_squared_tail(score * score, 1.0),
        _ => 1.0,
    }
}

/// The rows of Y in a new group, the newest first.
///
/// A model puts the rows in a good order, but smooths the ratio of a small group. So the group is the start of that order
/// with the most excess mass, Y's share less ten times X's. No row was seen by the model that placed it.
fn new_rows(
    overall: &Estimate,
    observations: &Observations,
) -> impl Iterator<Item = usize> + use<> {
    let mut rows = Vec::new();
    for (sample, factor) in [-LEAST_NEW_RATIO, 1.0].into_iter().enumerate() {
        let weights = &observations.weights[observations.samples[sample].clone()];
        let per_weight = factor / weights.iter().sum::<f64>();
        let used = overall.contributions[sample].iter().enumerate();
        let used = used.filter_map(|(row, found)| Some((row, found.as_ref()?.ln_ratio()?)));
        rows.extend(used.zip(weights).map(|((row, ln_ratio), weight)| Placed {
            ln_ratio,
            excess: per_weight * weight,
            row_of_y: (sample == 1).then_some(row),
        }));
    }
    // Among ties, the rows of X stay first.
    rows.sort_by(|a, b| a.ln_ratio.total_cmp(&b.ln_ratio));

    // The group must bear one more row of X, which chance may have kept out of it.
    let (mut most, mut len) = (LEAST_NEW_RATIO / observations.sizes[0], 0);
    let mut excess = 0.0;
    for (index, row) in rows.iter().enumerate() {
        excess += row.excess;
        if excess > most {
            (most, len) = (excess, index + 1);
        }
    }
    rows.into_iter().take(len).filter_map(|row| row.row_of_y)
}

/// A row of either table, by the model's ln(f/g) there.
struct Placed {
    ln_ratio: f64,
    excess: f64,
    row_of_y: Option<usize>,
}
