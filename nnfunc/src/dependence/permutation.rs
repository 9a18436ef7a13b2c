//! Permutation tests. Their statistics come from the default method's highest rank, in a plain geometry: under the null
//! there is no bias to remove, and extrapolation would only add noise.

use super::entropies::{entropy, independent};
use super::scores::normal_scores;
use crate::estimate::Inner;
use crate::input::{Freedom, Prepared, Sample};
use crate::points::Points;
use crate::{Error, Estimator, Functional, Note, Result, Samples};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

crate::functional! {
    /// It is ½ for equal laws, and less for any others.
    struct Overlap = |u, v| v / (u + v);
}

/// The outcome of a permutation test.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Test {
    /// The chance of so extreme a statistic under the null hypothesis. It is at least 1 / (`permutations` + 1).
    pub p_value: f64,
    /// The number of permutations.
    pub permutations: usize,
    /// What was found in the data. Repeated rows are tested once.
    pub notes: Vec<Note>,
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = (self.permutations.ilog10() + 1).max(2) as usize;
        write!(f, "p = {:.digits$} from {} permutations", self.p_value, self.permutations)?;
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}

impl Estimator {
    /// Tests whether `x` and `y` come from one law, by dealing their pooled rows out again `permutations` times.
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
        self.require_default_method()?;
        let prepared = self.clean(self.load(&[&x, &y])?, Freedom::Points)?;
        let mut parts: Vec<Points> =
            prepared.samples.iter().map(|sample| sample.points.select(&sample.originals())).collect();
        parts.sort_by_key(Points::len);
        let (smaller, len) = (parts[0].len(), parts[0].len() + parts[1].len());
        let value =
            |row: usize, axis| if row < smaller { parts[0].get(row, axis) } else { parts[1].get(row - smaller, axis) };
        let pooled = normal_scores(&Points::from_fn(len, parts[0].dimension(), value));
        self.permute(len, permutations, prepared.notes, |settings, order| {
            let samples = [&order[..smaller], &order[smaller..]].map(|rows| Sample::new(pooled.select(rows)));
            Ok(settings.auto(&[Overlap.recipe()], &mut Prepared::of(samples.into()))?.remove(0))
        })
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
        let (joint, groups) = self.load_joined(&[&x, &y])?;
        let mut joint = self.clean(joint, Freedom::Columns)?;
        joint.samples[0] = joint.samples[0].select(&joint.samples[0].originals());
        let scores = normal_scores(&joint.samples[0].points);
        let [of_x, of_y] = [0, 1].map(|side| independent(&mut joint, &scores, &[], &groups[side]));
        self.permute(scores.len(), permutations, joint.notes, |settings, order| {
            let value = |row: usize, axis: usize| match of_x.get(axis) {
                Some(&axis) => scores.get(row, axis),
                None => scores.get(order[row] as usize, of_y[axis - of_x.len()]),
            };
            entropy(settings, Sample::new(Points::from_fn(scores.len(), of_x.len() + of_y.len(), value)))
        })
    }

    /// Small values of `statistic` speak against the null. It is given an order of the rows.
    fn permute(
        &self,
        rows: usize,
        permutations: usize,
        notes: Vec<Note>,
        statistic: impl Fn(&Self, &[u32]) -> Result<Inner> + Sync,
    ) -> Result<Test> {
        if !(1..=1_000_000).contains(&permutations) {
            return Err(Error::Setting("the number of permutations must be from 1 to 1,000,000"));
        }
        let (settings, done) = (self.for_statistic(), AtomicUsize::new(0));
        let at = |order: &[u32]| match statistic(&settings, order) {
            // Nothing is further from the null than points on a surface.
            Err(Error::Degenerate) => Ok(f64::NEG_INFINITY),
            result => result.map(|inner| inner.curve[inner.curve.len() - 1].1),
        };
        let observed = at(&Vec::from_iter(0..rows as u32))?;
        let is_as_extreme = |index: usize| {
            self.report_progress(done.fetch_add(1, Ordering::Relaxed) as f64 / permutations as f64)?;
            let mut order: Vec<u32> = (0..rows as u32).collect();
            order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(self.stream().branch(2).bits(index)));
            Ok(usize::from(at(&order)? <= observed))
        };
        let extreme: usize = (0..permutations).into_par_iter().map(is_as_extreme).sum::<Result<usize>>()?;
        Ok(Test { p_value: (1 + extreme) as f64 / (1 + permutations) as f64, permutations, notes })
    }
}
