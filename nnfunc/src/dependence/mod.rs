//! Dependence between columns: mutual information and its relatives, and permutation tests.

mod classes;
mod discrete;
mod entropies;
mod permutation;
mod scores;

pub use permutation::Test;

use crate::estimate::{Components, Inner, Quantity, Scale, Subject};
use crate::input::{Freedom, Prepared, Source};
use crate::{Contribution, Error, Estimate, Estimator, Method, Note, Result, Samples};
use discrete::Codes;
use std::hash::Hash;

const MUTUAL_INFORMATION: &str = "Mutual information";

/// A single column is a class label if it has at most this many values, with so many rows for each on average.
const MOST_CODED_CLASSES: usize = 12;
const LEAST_CLASS_ROWS: usize = 20;

/// Rounding hides dependence: up to this multiple of the blur that it causes.
const LOST_TO_ROUNDING: f64 = 2.0;

impl Estimator {
    /// The mutual information I(X; Y), where row i of `x` and row i of `y` are one observation.
    ///
    /// A side that is a single column with a few distinct values is taken as a class label. If every column is
    /// discrete, the rows are counted instead.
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
        let (joint, groups) = self.load_joined(&[&x, &y])?;
        self.information(MUTUAL_INFORMATION, joint, &Question { groups: &groups, given: &[], labels: None })
    }

    /// The mutual information between the rows of `x` and their class `labels`.
    ///
    /// # Errors
    ///
    /// If the data cannot give an estimate, or no two classes have enough rows.
    pub fn class_information(&self, x: &(impl Samples + ?Sized), labels: &[impl Eq + Hash]) -> Result<Estimate> {
        let (joint, mut groups) = self.load_joined(&[&x])?;
        let rows = joint.samples[0].points.len();
        let classes = classes::number(labels.iter(), usize::MAX).filter(|classes| classes.len() == rows);
        let classes = classes.ok_or(Error::LengthMismatch { x: rows, y: labels.len() })?;
        groups.push(vec![joint.columns.len()]);
        self.information(MUTUAL_INFORMATION, joint, &Question { groups: &groups, given: &[], labels: Some(&classes) })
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
        let question = Question { groups: &groups[..2], given: &groups[2], labels: None };
        self.information("Conditional mutual information", joint, &question)
    }

    /// The total correlation of the columns: the sum of their entropies, less their joint entropy.
    ///
    /// # Errors
    ///
    /// As for [`Estimator::mutual_information`].
    pub fn total_correlation(&self, x: &(impl Samples + ?Sized)) -> Result<Estimate> {
        let (joint, groups) = self.load_joined(&[&x])?;
        let groups: Vec<_> = groups[0].iter().map(|&column| vec![column]).collect();
        self.information("Total correlation", joint, &Question { groups: &groups, given: &[], labels: None })
    }

    /// The sources side by side, and the columns that came from each.
    fn load_joined(&self, sources: &[&dyn Source]) -> Result<(Prepared, Vec<Vec<usize>>)> {
        self.require_default_method()?;
        let joined = crate::input::Joined::new(sources)?;
        Ok((self.load(&[&joined])?, joined.groups()))
    }

    /// Counts, searches class by class, or adds up entropies, whichever suits the columns.
    fn sum(&self, mut raw: Prepared, &Question { groups, given, labels }: &Question<'_>) -> Result<(Prepared, Sum)> {
        let points = &raw.samples[0].points;
        if let Some(codes) = Codes::of(points, labels) {
            let mut sum = codes.entropies(&entropy_terms(groups, given));
            let spread = self.clean(raw.clone(), Freedom::Columns);
            sum.slack[1] = spread.map_or(0.0, |spread| LOST_TO_ROUNDING * spread.samples[0].blur);
            raw.notes.push(Note::Counted);
            return Ok((raw, sum));
        }
        let mut classes = labels.map(<[u32]>::to_vec);
        if let ([x, y], [], None) = (groups, given, labels) {
            let most = MOST_CODED_CLASSES.min(points.len() / LEAST_CLASS_ROWS);
            let as_label = |side: &[usize]| match side {
                &[axis] => classes::number(points.column(axis).map(|code| (code + 0.0).to_bits()), most),
                _ => None,
            };
            if let Some((found, rest)) =
                [(y, x), (x, y)].into_iter().find_map(|(label, rest)| Some((as_label(label)?, rest)))
            {
                raw.keep(rest);
                classes = Some(found);
            }
        }
        let mut joint = self.clean(raw, Freedom::Columns)?;
        let sum = match classes {
            Some(classes) => classes::information(self, &mut joint, &classes)?,
            None => entropies::information(self, &mut joint, groups, given)?,
        };
        Ok((joint, sum))
    }

    fn information(&self, name: &str, raw: Prepared, question: &Question<'_>) -> Result<Estimate> {
        let subject = Subject::of(&raw, Method::Auto);
        let (joint, Sum { value, bias_variance, rows, slack }) = self.sum(raw, question)?;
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
        Estimate::new(Quantity { name, nats: true, non_negative: true }, &subject, &joint, inner)
    }
}

/// Σ H(group | given) − H(all groups | given), in the caller's columns.
struct Question<'a> {
    groups: &'a [Vec<usize>],
    given: &'a [usize],
    /// The last group, if it is a class label that is not among the columns.
    labels: Option<&'a [u32]>,
}

/// The same as entropies of sets of columns, each with its weight.
fn entropy_terms(groups: &[Vec<usize>], given: &[usize]) -> Vec<(Vec<usize>, f64)> {
    let parts = groups.iter().map(|group| ([given, group].concat(), 1.0));
    let whole = [([given, &groups.concat()].concat(), -1.0), (given.to_vec(), 1.0 - groups.len() as f64)];
    parts.chain(whole).filter(|term| !term.0.is_empty()).collect()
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
