//! Dependence between columns: mutual information and its relatives, and permutation tests.

mod classes;
mod entropies;
mod permutation;
mod scores;

pub use permutation::Test;

use crate::estimate::{Components, Inner, Quantity, Scale, Subject};
use crate::input::{Freedom, Prepared, Source};
use crate::{Contribution, Error, Estimate, Estimator, Method, Result, Samples};
use std::hash::Hash;

const MUTUAL_INFORMATION: &str = "Mutual information";

/// A single column with at most this many values is a class label.
const MOST_CODED_CLASSES: usize = 12;

impl Estimator {
    /// The mutual information I(X; Y), where row i of `x` and row i of `y` are one observation.
    ///
    /// A side that is a single column with a few distinct values is taken as a class label.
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
    pub fn mutual_information(&self, x: &(impl Samples + ?Sized), y: &(impl Samples + ?Sized)) -> Result<Estimate> {
        let (mut joint, groups) = self.load_joined(&[&x, &y])?;
        let subject = Subject::of(&joint, Method::Auto);
        for (label, rest) in [(&groups[1], &groups[0]), (&groups[0], &groups[1])] {
            if let &[axis] = &label[..]
                && let Some(classes) = classes::number(
                    joint.samples[0].points.column(axis).map(|code| (code + 0.0).to_bits()),
                    MOST_CODED_CLASSES,
                )
            {
                joint.keep(rest);
                return self
                    .report(MUTUAL_INFORMATION, &subject, joint, |joint| classes::information(self, joint, &classes));
            }
        }
        self.report(MUTUAL_INFORMATION, &subject, joint, |joint| entropies::information(self, joint, &groups, &[]))
    }

    /// The mutual information between the rows of `x` and their class `labels`.
    ///
    /// # Errors
    ///
    /// If the data cannot give an estimate, or no two classes have enough rows.
    pub fn class_information(&self, x: &(impl Samples + ?Sized), labels: &[impl Eq + Hash]) -> Result<Estimate> {
        let (joint, _) = self.load_joined(&[&x])?;
        let rows = joint.samples[0].points.len();
        let classes = classes::number(labels.iter(), usize::MAX).filter(|classes| classes.len() == rows);
        let classes = classes.ok_or(Error::LengthMismatch { x: rows, y: labels.len() })?;
        self.report(MUTUAL_INFORMATION, &Subject::of(&joint, Method::Auto), joint, |joint| {
            classes::information(self, joint, &classes)
        })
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
        let subject = Subject::of(&joint, Method::Auto);
        self.report("Conditional mutual information", &subject, joint, |joint| {
            entropies::information(self, joint, &groups[..2], &groups[2])
        })
    }

    /// The total correlation of the columns: the sum of their entropies, less their joint entropy.
    ///
    /// # Errors
    ///
    /// As for [`Estimator::mutual_information`].
    pub fn total_correlation(&self, x: &(impl Samples + ?Sized)) -> Result<Estimate> {
        let (joint, groups) = self.load_joined(&[&x])?;
        let groups: Vec<_> = groups[0].iter().map(|&column| vec![column]).collect();
        self.report("Total correlation", &Subject::of(&joint, Method::Auto), joint, |joint| {
            entropies::information(self, joint, &groups, &[])
        })
    }

    /// The sources side by side, and the columns that came from each.
    fn load_joined(&self, sources: &[&dyn Source]) -> Result<(Prepared, Vec<Vec<usize>>)> {
        self.require_default_method()?;
        let joined = crate::input::Joined::new(sources)?;
        Ok((self.load(&[&joined])?, joined.groups()))
    }

    fn report(
        &self,
        name: &str,
        subject: &Subject,
        joint: Prepared,
        estimate: impl FnOnce(&mut Prepared) -> Result<Sum>,
    ) -> Result<Estimate> {
        let mut joint = self.clean(joint, Freedom::Columns)?;
        let Sum { value, bias_variance, rows, slack } = estimate(&mut joint)?;
        // The terms share their points, so their errors of first order are those of the rows' combined values.
        let (size, mean) = (joint.samples[0].effective_len(), rows.iter().sum::<f64>() / rows.len() as f64);
        let spread = rows.iter().map(|row| (row - mean).powi(2)).sum::<f64>() / rows.len() as f64;
        let components = Components { efficient: [spread, 0.0], oracle: spread / size, ..Components::default() };
        let mut inner = Inner::new(Scale::default(), value, spread / size + bias_variance, components, vec![size]);
        inner.slack = slack;
        if self.keeps_rows() {
            inner.rows =
                vec![rows.into_iter().map(|value| Contribution { value, ln_f: value, ln_g: Some(0.0) }).collect()];
        }
        Estimate::new(Quantity { name, nats: true, non_negative: true }, subject, &joint, inner)
    }
}

/// A weighted sum of estimates on the same rows.
struct Sum {
    value: f64,
    /// The variance beyond first order: noise, and the bias that may be left.
    bias_variance: f64,
    /// The pointwise information at each row.
    rows: Vec<f64>,
    /// How much further the interval reaches below and above.
    slack: [f64; 2],
}

impl Sum {
    fn zero(rows: usize) -> Self {
        Self { value: 0.0, bias_variance: 0.0, rows: vec![0.0; rows], slack: [0.0; 2] }
    }
}
