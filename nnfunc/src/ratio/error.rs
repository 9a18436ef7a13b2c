//! How much a model's held-out rows fall short of the truth, and how well that is known.

use super::neighbours::extrapolate::Extrapolation;
use super::tuning::{
    ABOVE_PER_EXPECTED, ABOVE_PER_SURPLUS, BELOW_PER_UNRESOLVED, ERROR_OF_UNRESOLVED,
    FAINT_PER_RESOLUTION, FAINT_PER_SLOPES, FINER_SURPLUS, GROSS_SCORE, SHARP_BORDER_RATIO,
    VARIANCE_PER_EXPECTED, VARIANCE_PER_NOISE,
};
use crate::inference::{Allowance, Budget};

/// The excess of a model's mean loss over that of the truth.
#[derive(Clone, Default)]
pub(crate) struct ModelError {
    /// Half the gap between the losses of held-out rows and of seen ones.
    pub(super) expected: f64,
    /// The part of that which is the noise of local odds. It counts half for the interval, since their blur is
    /// allowed for with the sharp borders.
    pub(super) of_shifts: f64,
    /// What the neighbours make of that.
    pub(super) measured: f64,
    /// Detail that is too fine for either.
    pub(super) unresolved: f64,
    /// For a label: its held-out loss, and that of the half of the rows where the model is surest.
    pub(super) loss: f64,
    pub(super) loss_where_sure: f64,
    /// What the rounding of the columns hides. It is not part of the estimate.
    pub(super) hidden_by_rounding: f64,
    /// What categories of one row may hide. It is not either.
    pub(super) hidden_by_lone_rows: f64,
    /// The number of columns that a signal may be spread over.
    pub(super) new_columns: usize,
    /// The independent rows that the model's rows are worth.
    pub(super) rows: f64,
    pub(super) extrapolation: Extrapolation,
}

impl ModelError {
    pub(super) fn total(&self) -> f64 {
        self.measured + self.unresolved
    }

    /// Whether the neighbours see a large error that the model does not expect, as of detail finer than it looked for.
    pub(super) fn calls_for_finer_model(&self) -> bool {
        self.extrapolation.score > GROSS_SCORE && self.measured - self.expected > FINER_SURPLUS
    }

    /// The part of a label's loss that may be no noise at all. Along a sharp border a model errs by several times what it
    /// expects, so a loss of that order may be nothing but its error. What it loses even where it is sure is noise.
    fn of_sharp_borders(&self) -> f64 {
        let left = (self.loss - self.total()).max(0.0);
        let explicable = SHARP_BORDER_RATIO * self.expected;
        if left < explicable {
            (left - self.loss_where_sure).max(0.0) * (1.0 - left / explicable)
        } else {
            0.0
        }
    }

    /// The unresolved error over the expected one.
    pub(super) fn unresolved_share(&self) -> f64 {
        if self.expected > 0.0 {
            self.unresolved / self.expected
        } else {
            0.0
        }
    }

    /// The uncertainty of the total.
    pub(super) fn budget(&self) -> Budget {
        let rows = self.rows;
        let expected = self.expected.max(0.0);
        let surplus = (self.measured - self.expected).max(0.0);
        // With p parameters the error is χ²ₚ/2n, whose variance is its mean over n. Choosing a model takes one at least.
        let of_parameters = (VARIANCE_PER_EXPECTED * expected + 0.5 / rows) / rows;
        // A slope in each of p columns gains χ²ₚ/2n by chance, which hides a signal of the order of its spread.
        let of_slopes = (0.5 * (self.new_columns as f64 - 1.0).max(0.0)).sqrt() / rows;
        Budget {
            extrapolation: (VARIANCE_PER_NOISE * self.extrapolation.variance).sqrt(),
            model: of_parameters
                .sqrt()
                .hypot(ERROR_OF_UNRESOLVED * self.unresolved),
            below: Allowance {
                bias: BELOW_PER_UNRESOLVED * self.unresolved,
                ..Allowance::default()
            },
            above: Allowance {
                bias: ABOVE_PER_EXPECTED * (expected - 0.5 * self.of_shifts).max(0.0)
                    + ABOVE_PER_SURPLUS * surplus
                    + self.of_sharp_borders(),
                faint: (FAINT_PER_RESOLUTION * self.extrapolation.resolution)
                    .hypot(FAINT_PER_SLOPES * of_slopes),
                reach: self.hidden_by_rounding + self.hidden_by_lone_rows,
            },
            ..Budget::default()
        }
    }
}

/// New columns can stand in for what the model of the given ones missed, by as much of that `error` as they explain.
pub(super) fn owed_to_given(error: f64, gain: f64) -> f64 {
    let gain = gain.max(0.0);
    gain.min(error.max(0.0) * (-(-2.0 * gain).exp_m1()).sqrt())
}
