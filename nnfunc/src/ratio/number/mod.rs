//! What some columns tell of a number Y: its location m and its scale s, and then whatever neighbours see.
//!
//! With R = (Y − m)/s, the information is H(Y) − H(R) − E ln s + I(inputs; R), for any m and s. So a poor model costs only
//! accuracy, and the noise may have any law. The first three terms are `explained`, with entropies from `spacings`, and
//! the last is what was `missed`.

mod explained;
mod missed;
mod spacings;

pub(crate) use spacings::surprisals;

use super::Context;
use super::model::{Effort, Inputs};
use super::table::Column;
use crate::Result;
use explained::Explained;
use missed::{Examined, Missed};

pub(super) struct Number<'a> {
    pub(super) explained: Explained<'a>,
    pub(super) missed: Missed,
}

impl<'a> Number<'a> {
    /// The `column` was rounded to this `step`, as a share of its spread.
    pub(super) fn new(
        column: &Column,
        step: f64,
        inputs: &Inputs<'a>,
        context: Context<'_>,
    ) -> Result<Self> {
        let (usual, further) = context.split(0.8);
        let (fitting, examining) = usual.split(0.7);
        let mut explained = Explained::new(column, inputs, fitting)?;
        let mut examined = Examined::new(&explained, step, examining)?;
        if context.effort != Effort::Plain && examined.error.calls_for_finer_model() {
            let finer = Explained::new(
                column,
                inputs,
                Context {
                    effort: Effort::Fine,
                    progress: further.progress.part(0, 3),
                    ..fitting
                },
            )?;
            if finer.gain(context.weights) > explained.gain(context.weights) {
                examined = Examined::new(&finer, step, further.part(1, 3))?;
                explained = finer;
            }
        }
        Ok(Self {
            missed: examined.conclude(&explained, further.part(2, 3))?,
            explained,
        })
    }
}
