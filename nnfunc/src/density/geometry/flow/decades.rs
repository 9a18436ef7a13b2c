//! The logarithm of a column whose values span many decades. Centring it as it is would destroy the small ones.

use crate::density::tuning::{LOW_MAGNITUDE_SHARE, MOST_LOW_MAGNITUDE};
use crate::points::{quantile, sort};
use crate::simd::{BLOCK, Block};

/// x ↦ asinh(x/s), which is ± ln |x| plus a constant wherever there are values.
#[derive(Clone, Copy)]
pub(crate) struct Decades {
    scale: f64,
}

impl Decades {
    /// `None` unless the values crowd towards zero as no bounded density does.
    pub(crate) fn fit(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut sizes: Vec<f64> = values.map(f64::abs).filter(|&size| size > 0.0).collect();
        sort(&mut sizes);
        let least = *sizes.first()?;
        let low = quantile(&sizes, LOW_MAGNITUDE_SHARE);
        // Rows that were not seen may reach as far below the least as that is below the rest.
        let scale = (least * (least / low)).max(f64::MIN_POSITIVE);
        (low < MOST_LOW_MAGNITUDE * quantile(&sizes, 0.5)).then_some(Self { scale })
    }

    /// Maps the column in place, and adds the logarithm of the slope to `ln_jacobian`.
    pub(crate) fn apply(self, column: &mut Block, ln_jacobian: &mut Block) {
        for lane in 0..BLOCK {
            // x/s itself may overflow.
            let radius = column[lane].hypot(self.scale);
            let size = (column[lane].abs() + radius).ln() - self.scale.ln();
            column[lane] = size.copysign(column[lane]);
            ln_jacobian[lane] -= radius.ln();
        }
    }
}
