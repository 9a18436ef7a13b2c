//! Permutation tests of equal laws and of independence.
//!
//! Each side of the question becomes `features` that do not depend on how its rows are paired with the other's. So one
//! search serves every permutation of the `statistic`, and the p-value is exact. With given columns, the sides are first
//! reduced to their residuals, and rows trade places only within `strata`. Rows that are weighted or dependent
//! cannot trade places at all, and get other `surrogates`.

pub(super) mod features;
mod statistic;
pub(super) mod strata;
mod surrogates;
mod volumes;

use super::chain::Side;
use crate::data::{Prepared, Source};
use crate::progress::Progress;
use crate::ratio::Context;
use crate::ratio::table::{Column, Table, Target};
use crate::ratio::tuning::LEAST_ROWS;
use crate::{Error, Estimator, Note, Result, Samples, Test};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;
use statistic::{Calibration, Parts};
use std::sync::atomic::{AtomicUsize, Ordering};
use strata::Strata;
use surrogates::Surrogates;

const MOST_PERMUTATIONS: usize = 1_000_000;

/// So many permutations more put the statistic's parts on one scale.
const CALIBRATING_PERMUTATIONS: usize = 200;

impl Estimator {
    /// Tests whether `x` and `y` come from the same distribution, by dealing their pooled rows out again
    /// `permutations` times.
    ///
    /// If the rows are weighted or dependent, this test and the others change the signs of whole stretches or clusters
    /// instead. That keeps the dependence, and is approximate.
    ///
    /// # Errors
    ///
    /// If the data cannot give an estimate.
    pub fn test_equal(
        &self,
        x: &(impl Samples + ?Sized),
        y: &(impl Samples + ?Sized),
        permutations: usize,
    ) -> Result<Test> {
        check(permutations)?;
        let input = self.load(&[&x, &y])?;
        let table = Table::new(&input, Target::Sample, self.settings.stream());
        let sample = Column::derived(&table.shares_of_first());
        let context = Context::new(&table, &self.settings);
        let strata = Strata::one(table.len());
        let sides: [&[&Column]; 2] = [&Vec::from_iter(&table.columns), &[&sample]];
        let surrogates = Surrogates::new(sides, &[], strata, &input, &table, context);
        self.permute(
            &surrogates,
            permutations,
            notes(&input, &table),
            context.progress,
        )
    }

    /// Tests whether the rows of `x` and of `y` are independent, by pairing them anew `permutations` times.
    ///
    /// # Errors
    ///
    /// If the data cannot give an estimate.
    pub fn test_independent(
        &self,
        x: &(impl Samples + ?Sized),
        y: &(impl Samples + ?Sized),
        permutations: usize,
    ) -> Result<Test> {
        self.test_sides(&[&x, &y], permutations)
    }

    /// Tests whether the rows of `x` and of `y` are independent once those of `given` are known.
    ///
    /// If the given columns are discrete, rows are paired anew among those that are equal there, which is exact. Otherwise
    /// what models of them leave of each side is paired anew among rows that are alike. No test can then be exact, but this
    /// one holds its size if either the models or that likeness are good.
    ///
    /// # Errors
    ///
    /// If the data cannot give an estimate.
    pub fn test_independent_given(
        &self,
        x: &(impl Samples + ?Sized),
        y: &(impl Samples + ?Sized),
        given: &(impl Samples + ?Sized),
        permutations: usize,
    ) -> Result<Test> {
        self.test_sides(&[&x, &y, &given], permutations)
    }

    /// The first two `sources` are the sides, and a third is given.
    pub(super) fn test_sides(&self, sources: &[&dyn Source], permutations: usize) -> Result<Test> {
        check(permutations)?;
        let (joint, mut groups) = self.load_joined(sources)?;
        let table = Table::new(
            &joint,
            Target::Sides([&groups[0], &groups[1]]),
            self.settings.stream(),
        );
        table.sort_sides(&mut groups[..2]);
        groups.resize(3, Vec::new());
        let [x, y, given] = [0, 1, 2].map(|index| table.columns_from(&groups[index]));
        if !given.is_empty() && table.len() < LEAST_ROWS {
            return Err(Error::TooFewRows {
                side: crate::Side::X,
                rows: table.len(),
                needed: LEAST_ROWS,
            });
        }
        let exact = if given.is_empty() {
            Some(Strata::one(table.len()))
        } else {
            Strata::equal(&given)
        };
        let (modelled, share) = if exact.is_some() {
            (&[][..], 0.0)
        } else {
            (&given[..], 0.8)
        };
        let (models, permuting) = Context::new(&table, &self.settings).split(share);
        let sides = [
            Side::new(&x, modelled, models.part(0, 2))?,
            Side::new(&y, modelled, models.part(1, 2))?,
        ];
        let strata = exact
            .unwrap_or_else(|| Strata::alike(&given, sides.iter().flat_map(Side::predictions)));
        let residuals: [&[&Column]; 2] = [&sides[0].residuals(), &sides[1].residuals()];
        let surrogates = Surrogates::new(residuals, &given, strata, &joint, &table, permuting);
        self.permute(
            &surrogates,
            permutations,
            notes(&joint, &table),
            permuting.progress,
        )
    }

    fn permute(
        &self,
        surrogates: &Surrogates,
        permutations: usize,
        notes: Vec<Note>,
        progress: Progress<'_>,
    ) -> Result<Test> {
        let count = CALIBRATING_PERMUTATIONS + permutations;
        let done = AtomicUsize::new(0);
        let permuted = |index: usize| {
            progress.report(done.fetch_add(1, Ordering::Relaxed) as f64 / count as f64)?;
            let mut rng =
                Xoshiro256PlusPlus::seed_from_u64(self.settings.stream().branch(3).bits(index));
            Ok(surrogates.drawn(&mut rng))
        };
        // Without the fuse, threads would go on stealing permutations after an interrupt, and unwind from each.
        let parts: Vec<Parts> = (0..count)
            .into_par_iter()
            .map(permuted)
            .panic_fuse()
            .collect::<Result<_>>()?;
        let (calibrating, compared) = parts.split_at(CALIBRATING_PERMUTATIONS);
        let calibration = Calibration::new(calibrating);
        let statistic = calibration.statistic(&surrogates.observed());
        // Discrete rows give equal statistics, which rounding must not tell apart.
        let as_large = compared
            .iter()
            .filter(|parts| calibration.statistic(parts) >= statistic - 1e-6)
            .count();
        let p_value = (1 + as_large) as f64 / (1 + permutations) as f64;
        Ok(Test::new(p_value, statistic, permutations, notes))
    }
}

fn check(permutations: usize) -> Result<()> {
    let is_allowed = (1..=MOST_PERMUTATIONS).contains(&permutations);
    if is_allowed {
        Ok(())
    } else {
        Err(Error::Setting(
            "the number of permutations must be from 1 to 1,000,000",
        ))
    }
}

/// On the rows and the columns of a table that was made of the `input`.
pub(super) fn notes(input: &Prepared, table: &Table) -> Vec<Note> {
    let sizes = input
        .samples
        .iter()
        .zip(&table.observations.sizes)
        .enumerate();
    let worth = sizes
        .filter(|(_, (sample, _))| !sample.is_plain())
        .map(|(index, (_, &size))| {
            Note::effective_rows(crate::Side::among(index, input.samples.len()), size)
        });
    [input.notes.clone(), worth.collect(), table.notes.clone()].concat()
}
