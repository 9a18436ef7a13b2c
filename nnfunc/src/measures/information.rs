//! Mutual information and its relatives.

use super::chain;
use super::counts::{self, Cells};
use super::resemblance::Resemblance;
use super::splits::{self, Subject};
use crate::data::{Joined, Prepared, Source};
use crate::inference::{Budget, Components, Finding, Observations, Scale};
use crate::ratio::Context;
use crate::ratio::gain::Gain;
use crate::ratio::model::Inputs;
use crate::ratio::table::{Column, Nature, NormalScores, Table, Target};
use crate::ratio::tuning::LEAST_ROWS;
use crate::report::{self as estimate, Quantity};
use crate::{Contribution, Estimate, Estimator, Method, Note, Result, Samples};
use std::hash::Hash;

const MUTUAL_INFORMATION: &str = "Mutual information";

/// An information, before it is reported.
struct Answer {
    gain: Gain,
    /// The most that it can be.
    ceiling: f64,
    is_counted: bool,
}

/// How well a gain is known, once the drawing of its rows is counted.
pub(super) struct Uncertainty {
    pub(super) budget: Budget,
    /// Of the mean of the influences, and the independent rows that those are worth.
    variance: f64,
    size: f64,
}

impl Uncertainty {
    /// There is one of the `influences` for each of the `observations`.
    pub(super) fn new(
        gain: &Gain,
        influences: &[f64],
        observations: &Observations,
        chance: Resemblance,
    ) -> Self {
        let sampling = observations.sampling_error(influences);
        let size = sampling.sizes[0].unwrap_or(gain.effective_rows.min(influences.len() as f64));
        let mut budget = Budget {
            sampling: sampling.standard_error,
            ..gain.budget
        };
        budget.add_bias(-1.0, chance.left_among(size));
        Self {
            budget,
            variance: sampling.variances[0],
            size,
        }
    }
}

impl Estimator {
    /// The mutual information I(X; Y), where row i of `x` and row i of `y` are one observation.
    ///
    /// A side that is a single column with a few distinct values is taken as a class label. If every column is
    /// discrete and their table is well filled, the rows are counted.
    ///
    /// ```
    /// # let column = |step: f64| (0..1000).map(|i| (f64::from(i * i) * step).fract()).collect::<Vec<_>>();
    /// # let (x, noise) = (column(0.754_877_666_2), column(0.569_840_291));
    /// // x and the noise are independent, and uniform on (0, 1).
    /// let y: Vec<f64> = x.iter().zip(&noise).map(|(x, noise)| x + noise).collect();
    /// let information = nnfunc::Estimator::new().mutual_information(&x, &y)?;
    /// assert!((information.value - 0.5).abs() < 0.1);
    /// # Ok::<(), nnfunc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the data cannot give an estimate, or one side determines a column of the other.
    pub fn mutual_information(
        &self,
        x: &(impl Samples + ?Sized),
        y: &(impl Samples + ?Sized),
    ) -> Result<Estimate> {
        let (mut joint, groups) = self.load_joined(&[&x, &y])?;
        let subject = estimate::Subject::of(&joint, Method::Auto);
        let codes = |side: usize| match groups[side][..] {
            [axis] => Nature::classes(joint.kinds[axis], joint.samples[0].points.column(axis)),
            _ => None,
        };
        match (codes(0), codes(1)) {
            (Some(labels), None) | (None, Some(labels)) => {
                joint.keep(&groups[usize::from(codes(0).is_some())]);
                self.about_classes(&subject, joint, &labels)
            }
            _ => self.between(MUTUAL_INFORMATION, &subject, joint, &groups),
        }
    }

    /// The mutual information between the rows of `x` and their class `labels`.
    ///
    /// # Errors
    ///
    /// If the data cannot give an estimate.
    pub fn class_information(
        &self,
        x: &(impl Samples + ?Sized),
        labels: &[impl Eq + Hash],
    ) -> Result<Estimate> {
        let labels = Cells::new(labels.iter()).0;
        // As a side of their own, the labels stay with their rows, and have their say in whether those are a series.
        let (mut joint, groups) = self.load_joined(&[&x, &labels])?;
        let codes = joint.samples[0].points.column(groups[1][0]);
        let labels = Cells::new(codes.map(f64::to_bits)).0;
        joint.keep(&groups[0]);
        self.about_classes(&estimate::Subject::of(&joint, Method::Auto), joint, &labels)
    }

    /// The conditional mutual information I(X; Y | Z), where Z is `given`.
    ///
    /// # Errors
    ///
    /// As for [`Estimator::mutual_information`].
    pub fn conditional_information(
        &self,
        x: &(impl Samples + ?Sized),
        y: &(impl Samples + ?Sized),
        given: &(impl Samples + ?Sized),
    ) -> Result<Estimate> {
        let (joint, groups) = self.load_joined(&[&x, &y, &given])?;
        self.between(
            "Conditional mutual information",
            &estimate::Subject::of(&joint, Method::Auto),
            joint,
            &groups,
        )
    }

    /// The total correlation of the columns: the sum of their entropies, less their joint entropy.
    ///
    /// # Errors
    ///
    /// As for [`Estimator::mutual_information`].
    pub fn total_correlation(&self, x: &(impl Samples + ?Sized)) -> Result<Estimate> {
        let (mut joint, groups) = self.load_joined(&[&x])?;
        let subject = estimate::Subject::of(&joint, Method::Auto);
        let table = Table::new(&joint, Target::AnyColumn, self.settings.stream());
        let context = Context::new(&table, &self.settings).about(&table.columns);
        let singles: Vec<Vec<usize>> = groups[0].iter().map(|&axis| vec![axis]).collect();
        super::relations::independent_axes(&mut joint, &table, &singles, &[])?;
        let columns: Vec<&Column> = table.columns.iter().collect();
        let groups: Option<Vec<Cells>> = columns
            .chunks(1)
            .map(|column| Cells::of(column, table.len()))
            .collect();
        let counted = groups
            .and_then(|groups| counts::information(&groups, &Cells::one(table.len()), context));
        let answer = Answer::new(&table, counted, f64::INFINITY, || {
            chain::total_correlation(&columns, context)
        })?;
        let chance = Resemblance::of(columns.chunks(1), context);
        self.report("Total correlation", &subject, joint, &table, answer, chance)
    }

    /// The sources side by side, and the axes that came from each.
    pub(super) fn load_joined(
        &self,
        sources: &[&dyn Source],
    ) -> Result<(Prepared, Vec<Vec<usize>>)> {
        let joined = Joined::new(sources)?;
        Ok((self.load(&[&joined])?, joined.groups()))
    }

    fn about_classes(
        &self,
        subject: &estimate::Subject,
        mut joint: Prepared,
        labels: &[u32],
    ) -> Result<Estimate> {
        let table = Table::new(&joint, Target::Labels(labels), self.settings.stream());
        let axes = super::relations::independent_axes(
            &mut joint,
            &table,
            std::slice::from_ref(&table.axes),
            &[],
        )?;
        let as_column = Column::of_classes(&table.classes, &NormalScores::new(table.len()));
        let context =
            Context::new(&table, &self.settings).about(table.columns.iter().chain([&as_column]));
        let columns = table.columns_from(&axes[0]);
        let classes = Cells(table.classes.clone());
        let cells = Cells::of(&columns, table.len());
        let ceiling = cells
            .iter()
            .chain([&classes])
            .map(|cells| cells.ceiling(context))
            .fold(f64::INFINITY, f64::min);
        let counted = cells.and_then(|cells| {
            counts::information(&[cells, classes], &Cells::one(table.len()), context)
        });
        // Many classes are simpler as an input than as a target, if the columns are few.
        let is_input = as_column.has_many_categories()
            && chain::models_for(&[&as_column]) > chain::models_for(&columns);
        let modelled = || {
            if is_input {
                chain::between([&columns, &[&as_column]], &[], context)
            } else {
                splits::information(
                    Subject::Classes(&table.classes),
                    &Inputs::of(&columns),
                    context,
                )
            }
        };
        let answer = Answer::new(&table, counted, ceiling, modelled)?;
        if !answer.is_counted && !is_input {
            let sizes = Cells(labels.to_vec()).counts(&vec![1.0; labels.len()]);
            let small: Vec<f64> = sizes
                .into_iter()
                .filter(|&size| size < 0.5 * LEAST_ROWS as f64)
                .collect();
            joint
                .notes
                .extend((small.len() > 1).then(|| Note::SmallClasses {
                    rows: small.iter().sum::<f64>() as usize,
                }));
        }
        let chance = Resemblance::of([&columns[..], &[&as_column]], context);
        self.report(MUTUAL_INFORMATION, subject, joint, &table, answer, chance)
    }

    /// The first two `groups` of axes are the sides, and a third is given.
    fn between(
        &self,
        name: &str,
        subject: &estimate::Subject,
        mut joint: Prepared,
        groups: &[Vec<usize>],
    ) -> Result<Estimate> {
        let table = Table::new(
            &joint,
            Target::Sides([&groups[0], &groups[1]]),
            self.settings.stream(),
        );
        let mut axes = super::relations::independent_axes(
            &mut joint,
            &table,
            &groups[..2],
            groups.get(2).map_or(&[], |axes| axes),
        )?;
        table.sort_sides(&mut axes[..2]);
        let context = Context::new(&table, &self.settings).about(&table.columns);
        let [x, y, given] = [0, 1, 2].map(|index| table.columns_from(&axes[index]));
        let ceiling = counts::ceiling(&x, context).min(counts::ceiling(&y, context));
        let counted = counts::between([&x, &y], &given, context);
        let answer = Answer::new(&table, counted, ceiling, || {
            chain::between([&x, &y], &given, context)
        })?;
        let chance = Resemblance::of([&x[..], &y], context);
        self.report(name, subject, joint, &table, answer, chance)
    }

    fn report(
        &self,
        name: &str,
        subject: &estimate::Subject,
        mut joint: Prepared,
        table: &Table,
        answer: Answer,
        chance: Resemblance,
    ) -> Result<Estimate> {
        let Answer {
            gain,
            ceiling,
            is_counted,
        } = answer;
        let influences = table.at_input(&gain.rows);
        let Uncertainty {
            budget,
            variance,
            size,
        } = Uncertainty::new(&gain, &influences, &table.observations, chance);
        let components = Components {
            efficient: [variance * size, 0.0],
            oracle: variance,
            ..Components::default()
        };
        let mut finding = Finding::new(
            Scale::default(),
            gain.value.min(ceiling),
            budget,
            components,
            vec![size],
        );
        finding.range = [0.0, ceiling];
        finding.notes.extend(is_counted.then_some(Note::Counted));
        finding
            .notes
            .extend((budget.above.reach.min(ceiling) == f64::INFINITY).then_some(Note::NoLimit));
        if self.settings.keeps_rows {
            let of_row = |value: f64| Contribution {
                value,
                influence: value,
                ln_f: value,
                ln_g: Some(0.0),
            };
            finding.rows = vec![influences.into_iter().map(of_row).collect()];
        }
        joint.notes.extend(table.notes.iter().cloned());
        Estimate::new(
            Quantity {
                name,
                nats: true,
                non_negative: true,
            },
            subject,
            &joint,
            finding,
        )
    }
}

impl Answer {
    fn new(
        table: &Table,
        counted: Option<Gain>,
        ceiling: f64,
        modelled: impl FnOnce() -> Result<Gain>,
    ) -> Result<Self> {
        let is_counted = counted.is_some() && ceiling != 0.0;
        let gain = match counted {
            _ if ceiling == 0.0 => Gain::zero(table.len()),
            Some(gain) => gain,
            None => modelled()?,
        };
        Ok(Self {
            gain,
            ceiling,
            is_counted,
        })
    }
}
