//! The settings of an estimate, and the way from samples to it.

mod auto;
mod noise;
mod paper;
mod ratios;
mod sweep;
mod variance;

pub use paper::Weights;

use crate::estimate::{Inner, Subject};
use crate::functional::Recipe;
use crate::input::{self, Prepared, Source};
use crate::progress::{Callback, Progress};
use crate::random::Stream;
use crate::{Error, Estimate, Method, OneSample, Result, Samples, TwoSample};
use std::fmt;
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
#[derive(Clone)]
#[must_use]
pub struct Estimator {
    method: Method,
    k: [Option<usize>; 2],
    lowest_share: f64,
    seed: u64,
    keeps_rows: bool,
    names: Vec<String>,
    callback: Option<Arc<Callback>>,
}

impl Default for Estimator {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            k: [None; 2],
            lowest_share: 0.05,
            seed: 0,
            keeps_rows: false,
            names: Vec::new(),
            callback: None,
        }
    }
}

impl fmt::Debug for Estimator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Estimator")
            .field("method", &self.method)
            .field("k", &self.k)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl Estimator {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets the highest rank for one of the paper's methods. The default is ⌈m^(1/β*) ln m⌉ for a sample of size m.
    pub fn k(self, k: usize) -> Self {
        self.k_each(k, k)
    }

    /// Sets the highest rank in X and in Y separately.
    pub fn k_each(self, in_x: usize, in_y: usize) -> Self {
        Self {
            k: [Some(in_x), Some(in_y)],
            ..self
        }
    }

    /// Sets the lowest weighted rank, as a share of k. The default is 0.05.
    pub fn lowest_rank_share(self, lowest_share: f64) -> Self {
        Self {
            lowest_share,
            ..self
        }
    }

    /// Seeds every random choice: folds, the noise that breaks ties, the dealing into cells, and permutations. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Asks the default method to keep each row's [`Contribution`](crate::Contribution).
    pub fn contributions(self, wanted: bool) -> Self {
        Self {
            keeps_rows: wanted,
            ..self
        }
    }

    /// Names the columns, for notes and errors.
    pub fn column_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            names: names.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// Calls `callback`, from any thread, with the share of the work that is done. If it breaks, the estimate ends with
    /// [`Error::Cancelled`].
    pub fn progress(
        self,
        callback: impl Fn(f64) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            callback: Some(Arc::new(callback)),
            ..self
        }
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
        self.check_settings()?;
        if let Some(recipe) = recipes
            .iter()
            .find(|recipe| recipe.samples != sources.len())
        {
            return Err(Error::SampleCount {
                expected: recipe.samples,
                found: sources.len(),
            });
        }
        let (mut ratios, mut others) = (Vec::new(), Vec::new());
        let is_ratio = |recipe: &Recipe<'_>| self.method == Method::Auto && recipe.is_of_ratio();
        let kinds: Vec<bool> = recipes.iter().map(is_ratio).collect();
        recipes.into_iter().for_each(|recipe| {
            if is_ratio(&recipe) {
                ratios.push(recipe)
            } else {
                others.push(recipe)
            }
        });
        let mut results = [
            self.estimate_alike(&others, sources)?.into_iter(),
            self.estimate_alike(&ratios, sources)?.into_iter(),
        ];
        Ok(kinds
            .into_iter()
            .filter_map(|is_ratio| results[usize::from(is_ratio)].next())
            .collect())
    }

    /// For functionals that one method serves together.
    fn estimate_alike(
        &self,
        recipes: &[Recipe<'_>],
        sources: &[&dyn Source],
    ) -> Result<Vec<Estimate>> {
        let Some(first) = recipes.first() else {
            return Ok(Vec::new());
        };
        let mut prepared = self.load(sources)?;
        let subject = Subject::of(&prepared, self.method);
        let results = match self.method {
            Method::Auto if first.is_of_ratio() => ratios::run(self, recipes, &mut prepared)?,
            Method::Auto => {
                prepared = prepared.cleaned(self.stream().branch(0))?;
                auto::run(self, recipes, &mut prepared)?
            }
            _ => {
                let paper = paper::Paper::new(self, &mut prepared);
                recipes
                    .iter()
                    .map(|recipe| paper.run(recipe))
                    .collect::<Result<_>>()?
            }
        };
        let report = |(recipe, inner): (&Recipe<'_>, Inner)| {
            Estimate::new(recipe.into(), &subject, &prepared, inner)
        };
        recipes.iter().zip(results).map(report).collect()
    }

    fn check_settings(&self) -> Result<()> {
        let fault = match self.method {
            Method::Auto if self.k != [None; 2] => {
                "the default method chooses its own ranks; to set k, name one of the paper's methods"
            }
            Method::Auto => return Ok(()),
            _ if self.keeps_rows() => "only the default method gives each row's contribution",
            _ if (0.0..=1.0).contains(&self.lowest_share) => return Ok(()),
            _ => "the lowest rank's share of k must be from 0 to 1",
        };
        Err(Error::Setting(fault))
    }

    pub(crate) fn load(&self, sources: &[&dyn Source]) -> Result<Prepared> {
        input::load(sources, &self.names)
    }

    pub(crate) fn require_default_method(&self) -> Result<()> {
        match self.method {
            Method::Auto => self.check_settings(),
            _ => Err(Error::Setting(
                "information and tests have only the default method",
            )),
        }
    }

    pub(crate) fn keeps_rows(&self) -> bool {
        self.keeps_rows
    }

    pub(crate) fn whole_progress(&self) -> Progress<'_> {
        Progress::new(self.callback.as_deref())
    }

    pub(crate) fn stream(&self) -> Stream {
        Stream::new(self.seed)
    }
}
