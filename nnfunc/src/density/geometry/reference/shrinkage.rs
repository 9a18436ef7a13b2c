//! Moving an estimate towards another as far as noise explains their difference.

use crate::density::tuning::CONTRAST_NOISE_FACTOR;

/// The share of an observed squared difference that its noise does not explain (James and Stein).
pub(super) fn signal_share(observed: f64, noise: f64) -> f64 {
    if observed > noise {
        1.0 - noise / observed
    } else {
        0.0
    }
}

/// The [`signal_share`] of a difference between the two samples.
pub(super) fn contrast_share(observed: f64, noise: f64) -> f64 {
    signal_share(observed, CONTRAST_NOISE_FACTOR * noise)
}

/// Where each sample lies on the way from X's own estimate, at 0, to Y's, at 1, if they keep this share of their
/// difference.
pub(super) fn positions(kept: f64) -> [f64; 2] {
    [0.5 - 0.5 * kept, 0.5 + 0.5 * kept]
}
