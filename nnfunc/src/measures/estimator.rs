//! The settings of an estimate, and the way from samples to it.

use super::recipes::{linearised, recipe_of};
use super::{densities, divergences};
use crate::data::{self, Prepared, Purpose, Source};
use crate::functional::Recipe;
use crate::settings::Settings;
use crate::{Error, Estimate, Method, OneSample, Result, Samples, TwoSample};
use std::ops::ControlFlow;
use std::sync::Arc;

/// The options of an estimate. The defaults need no tuning.
///
/// Work runs on rayon's current thread pool, and gives the same bits on any number of threads.
///
/// ```
/// use nnfunc::{Estimator, Kl, Method};
/// # let column = |step: f64| (0..1000).map(|i| (f64::from(i) * step).fract()).collect::<Vec<_>>();
/// # let (x, y) = (column(0.754_877_666), column(0.569_840_291));
///
/// let kl = Estimator::new().method(Method::Debiased).k(20).two_sample(&Kl, &x, &y)?;
/// assert!(kl.value.abs() < 0.1); // x and y have one law
/// # Ok::<(), nnfunc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Estimator {
    pub(super) settings: Settings,
}

impl Estimator {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the method.
    pub fn method(mut self, method: Method) -> Self {
        self.settings.method = method;
        self
    }

    /// Sets the highest rank for one of the paper's methods. The default is ⌈m^(1/β*) ln m⌉ for a sample of size m.
    pub fn k(self, k: usize) -> Self {
        self.k_each(k, k)
    }

    /// Sets the highest rank in X and in Y separately.
    pub fn k_each(mut self, in_x: usize, in_y: usize) -> Self {
        self.settings.k = [Some(in_x), Some(in_y)];
        self
    }

    /// Sets the lowest weighted rank, as a share of k. The default is 0.05.
    pub fn lowest_rank_share(mut self, lowest_share: f64) -> Self {
        self.settings.lowest_share = lowest_share;
        self
    }

    /// Seeds every random choice: folds, the noise that breaks ties, the dealing into cells, and permutations. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Asks the default method to keep each row's [`Contribution`](crate::Contribution).
    pub fn contributions(mut self, wanted: bool) -> Self {
        self.settings.keeps_rows = wanted;
        self
    }

    /// Names the columns, for notes and errors. Those of several sides, such as a table and its target, follow each other.
    pub fn column_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.names = names.into_iter().map(Into::into).collect();
        self
    }

    /// Calls `callback`, from any thread, with the share of the work that is done. If it breaks, the estimate ends with
    /// [`Error::Cancelled`]. The share starts again from 0 if an entropy turns out to need a second estimate.
    pub fn progress(
        mut self,
        callback: impl Fn(f64) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.settings.callback = Some(Arc::new(callback));
        self
    }

    /// Estimates a functional of the density of `x`.
    ///
    /// # Errors
    ///
    /// If the data cannot give an estimate, or the options do not fit it.
    pub fn one_sample(
        &self,
        functional: &(impl OneSample + ?Sized),
        x: &(impl Samples + ?Sized),
    ) -> Result<Estimate> {
        Ok(self
            .estimate(vec![recipe_of(functional, 1)?], &[&x])?
            .remove(0))
    }

    /// Estimates a functional of the densities of `x` and `y`.
    ///
    /// # Errors
    ///
    /// If the data cannot give an estimate, or the options do not fit it.
    pub fn two_sample(
        &self,
        functional: &(impl TwoSample + ?Sized),
        x: &(impl Samples + ?Sized),
        y: &(impl Samples + ?Sized),
    ) -> Result<Estimate> {
        Ok(self
            .estimate(vec![recipe_of(functional, 2)?], &[&x, &y])?
            .remove(0))
    }

    /// Estimates several functionals. The default method takes all those of f/g alone from one model, so that they
    /// agree with each other. If one of several is infinite, its interval is open.
    ///
    /// # Errors
    ///
    /// If the data cannot give one of the estimates, or the options do not fit it.
    pub fn compare(
        &self,
        functionals: &[&dyn TwoSample],
        x: &(impl Samples + ?Sized),
        y: &(impl Samples + ?Sized),
    ) -> Result<Vec<Estimate>> {
        let recipes = functionals
            .iter()
            .map(|&functional| recipe_of(functional, 2));
        self.estimate(recipes.collect::<Result<_>>()?, &[&x, &y])
    }

    fn estimate(&self, recipes: Vec<Recipe<'_>>, sources: &[&dyn Source]) -> Result<Vec<Estimate>> {
        self.settings.check()?;
        let (recipes, settings) = linearised(&self.settings, recipes, |settings, means| {
            of_sums(settings, means, sources)
        })?;
        of_sums(&settings, recipes, sources)
    }

    /// The samples of an information or a test.
    pub(super) fn load(&self, sources: &[&dyn Source]) -> Result<Prepared> {
        self.require_default_method("information and tests have only the default method")?;
        data::prepare(sources, &self.settings, Purpose::Ratios)
    }

    pub(super) fn require_default_method(&self, refusal: &'static str) -> Result<()> {
        match self.settings.method {
            Method::Auto => self.settings.check(),
            _ => Err(Error::Setting(refusal)),
        }
    }
}

/// For functionals that are sums of their terms, each by the estimator that suits it.
fn of_sums(
    settings: &Settings,
    recipes: Vec<Recipe<'_>>,
    sources: &[&dyn Source],
) -> Result<Vec<Estimate>> {
    let is_ratio = |recipe: &Recipe<'_>| settings.method == Method::Auto && recipe.is_of_ratio();
    let are_ratios: Vec<bool> = recipes.iter().map(is_ratio).collect();
    let (ratios, others): (Vec<_>, Vec<_>) = recipes.into_iter().partition(is_ratio);
    let mut of_densities = densities::estimate(settings, others, sources)?.into_iter();
    let mut of_ratios =
        divergences::estimate(settings, &ratios, sources, are_ratios.len() == 1)?.into_iter();
    let next = |is_ratio: bool| {
        if is_ratio {
            of_ratios.next()
        } else {
            of_densities.next()
        }
    };
    Ok(are_ratios.into_iter().filter_map(next).collect())
}
