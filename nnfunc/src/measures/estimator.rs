//! The settings of an estimate, and the way from samples to it.

use super::divergences;
use crate::data::{self, Prepared, Purpose, Source};
use crate::functional::Recipe;
use crate::inference::Finding;
use crate::report::Subject;
use crate::settings::Settings;
use crate::{Error, Estimate, Method, OneSample, Result, Samples, TwoSample};
use crate::{density, paper};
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

    /// Names the columns, for notes and errors.
    pub fn column_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.names = names.into_iter().map(Into::into).collect();
        self
    }

    /// Calls `callback`, from any thread, with the share of the work that is done. If it breaks, the estimate ends with
    /// [`Error::Cancelled`].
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
        Ok(self.estimate(vec![functional.recipe()], &[&x])?.remove(0))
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
            .estimate(vec![functional.recipe()], &[&x, &y])?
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
        self.estimate(
            functionals
                .iter()
                .map(|functional| functional.recipe())
                .collect(),
            &[&x, &y],
        )
    }

    fn estimate(&self, recipes: Vec<Recipe<'_>>, sources: &[&dyn Source]) -> Result<Vec<Estimate>> {
        self.settings.check()?;
        if let Some(recipe) = recipes
            .iter()
            .find(|recipe| recipe.samples != sources.len())
        {
            return Err(Error::SampleCount {
                expected: recipe.samples,
                found: sources.len(),
            });
        }
        let is_ratio =
            |recipe: &Recipe<'_>| self.settings.method == Method::Auto && recipe.is_of_ratio();
        let are_ratios: Vec<bool> = recipes.iter().map(is_ratio).collect();
        let (ratios, others): (Vec<_>, Vec<_>) = recipes.into_iter().partition(is_ratio);
        let mut of_densities = self.of_densities(&others, sources)?.into_iter();
        let mut of_ratios =
            divergences::estimate(&self.settings, &ratios, sources, are_ratios.len() == 1)?
                .into_iter();
        let next = |is_ratio: bool| {
            if is_ratio {
                of_ratios.next()
            } else {
                of_densities.next()
            }
        };
        Ok(are_ratios.into_iter().filter_map(next).collect())
    }

    /// For functionals that need the densities themselves, and for the paper's methods.
    fn of_densities(
        &self,
        recipes: &[Recipe<'_>],
        sources: &[&dyn Source],
    ) -> Result<Vec<Estimate>> {
        if recipes.is_empty() {
            return Ok(Vec::new());
        }
        let mut prepared = data::load(sources, &self.settings.names, Purpose::Densities)?;
        let subject = Subject::of(&prepared, self.settings.method);
        let results = match self.settings.method {
            Method::Auto => {
                let options = density::Options {
                    stream: self.settings.stream(),
                    keeps_rows: self.settings.keeps_rows,
                    progress: self.settings.whole_progress(),
                };
                let findings;
                (findings, prepared) = density::estimate(prepared, recipes, options)?;
                findings
            }
            method => {
                let rule = paper::Rule {
                    method,
                    k: self.settings.k,
                    lowest_share: self.settings.lowest_share,
                };
                let progress = self.settings.whole_progress();
                let findings;
                (findings, prepared) = paper::estimate(prepared, recipes, rule, progress)?;
                findings
            }
        };
        let report = |(recipe, finding): (&Recipe<'_>, Finding)| {
            Estimate::new(recipe.into(), &subject, &prepared, finding)
        };
        recipes.iter().zip(results).map(report).collect()
    }

    pub(crate) fn load(&self, sources: &[&dyn Source]) -> Result<Prepared> {
        data::load(sources, &self.settings.names, Purpose::Ratios)
    }

    pub(crate) fn require_default_method(&self) -> Result<()> {
        match self.settings.method {
            Method::Auto => self.settings.check(),
            _ => Err(Error::Setting(
                "information and tests have only the default method",
            )),
        }
    }
}
