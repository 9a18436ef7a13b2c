//! The constants that were set by measurement. `cargo run --release --example accuracy` checks them on known laws: its
//! table `ryu` checks those of the geometry and the interval, `ends` those of the ranks and the extrapolation, and `messy`
//! those of ties. `cargo test --test library kinds_of_densities` checks those of angles and labels.

use std::ops::RangeInclusive;

// Draws from weighted or dependent rows. `validation/rows.py` checks these.

/// A draw has no more than so many copies of the heaviest row.
pub(super) const MOST_DRAWN_COPIES: f64 = 6.0;

/// A series is thinned until the mean autocorrelation of its directions is below this, or until the next row raises the
/// density at a row by less than this share.
pub(super) const MOST_LEFT_CORRELATION: f64 = 0.25;
pub(super) const MOST_RETURN_BIAS: f64 = 0.01;

/// It is not thinned if successive rows crowd each other less than so many times as much as the furthest that it could keep.
pub(super) const FLAT_CROWDING: f64 = 1.3;

/// It is never thinned to fewer rows than this.
pub(super) fn least_drawn_rows(dimension: usize) -> usize {
    40 + 3 * dimension
}

/// There are as many draws as make up so many rows, within these bounds.
pub(super) const ROWS_IN_ALL_DRAWS: f64 = 4000.0;
pub(super) const DRAWS: RangeInclusive<usize> = 5..=12;

// Ties.

/// Ties are sought in this many rows for each root of their number. That finds them if one row in 200 has one.
pub(super) const ROWS_SEARCHED_FOR_TIES: f64 = 32.0;

/// Beyond this mean number of copies, rows are thinned at random: the search would pay for each, and learn nothing.
pub(super) const MOST_REDUNDANCY: f64 = 6.0;

/// A statement about a column's values, such as that they are tied, holds if it does for this share of the rows.
pub(super) const MOST_ROWS: f64 = 0.8;

/// Two samples' steps get a note if they differ by this factor.
pub(super) const NOTED_STEP_RATIO: f64 = 1.5;

/// A rare atom gets a note from so many rows on.
pub(super) const NOTED_ATOM_ROWS: usize = 20;

/// The points hold one to two times their rounding entropy, as the search does or does not resolve the steps. This
/// multiple is taken off, with this one as its standard error.
pub(super) const ROUNDING_TAKEN_OFF: f64 = 1.25;
pub(super) const ERROR_PER_ROUNDING: f64 = 0.6;

/// However coarse the steps, the law before rounding is taken to have had this share of the variance.
pub(super) const LEAST_UNROUNDED_VARIANCE: f64 = 0.02;

/// A law that fills only half of its last step has ln 2 less entropy for the rows in it. This is the standard error for
/// that.
pub(super) const ERROR_PER_END_STEP: f64 = 0.4;

// Angles.

/// A circle is examined in so many rows of each sample.
pub(super) const CIRCLE_ROWS: usize = 4096;

/// It is cut in the longest arc that holds only this share of them.
pub(super) const SPARSE_SHARE: f64 = 0.01;

/// The cut leaves no edge to speak of if that arc is this share of the circle. Otherwise the circle is unwound.
pub(super) const LEAST_SPARSE_ARC: f64 = 0.1;

/// The standard deviation, in turns, of the normal law that unwinds it. A narrower one leaves steep flanks, and a wider
/// one repeats the law's modes more often.
pub(super) const UNWINDING_DEVIATIONS: RangeInclusive<f64> = 0.2..=0.45;

// The flow and the mixture.

/// The rows that they are chosen on.
pub(super) fn training_rows(dimension: usize) -> usize {
    (64 * dimension).max(4096)
}

/// The log likelihood that a parameter must earn. It lies between Akaike's 1 and the Bayesian criterion's ½ ln n.
pub(super) const PENALTY: f64 = 3.0;

/// A column spans many decades if this share of its magnitudes is below this multiple of their median. A bounded density
/// has about a tenth there.
pub(super) const LOW_MAGNITUDE_SHARE: f64 = 0.05;
pub(super) const MOST_LOW_MAGNITUDE: f64 = 1e-3;

pub(super) const MOST_FLOW_STEPS: usize = 4;

/// The numbers of segments that a column's spline may have, in ascending order, and the points that each needs.
pub(super) const SPLINE_SEGMENTS: [usize; 3] = [4, 7, 14];
pub(super) const LEAST_POINTS_PER_SEGMENT: usize = 12;

/// Knots stop this many points short of each end of the sample, where quantiles are too noisy, but at most this share.
pub(super) const TAIL_POINTS: f64 = 4.0;
pub(super) const MOST_TAIL_SHARE: f64 = 0.2;

/// Standardising is linear over this multiple of the range between those ends.
pub(super) const LINEAR_REACH: f64 = 3.0;

/// In squared standard deviations of its source: where a shear's quadratic term levels off, and where its others do.
pub(super) const SHEAR_REACH_SQUARED: f64 = 100.0;
pub(super) const SHEAR_BULK_SQUARED: f64 = 4.0;

pub(super) const MOST_COMPONENTS: usize = 24;

/// The share of a component's variance along its widest direction that a split puts between the halves. The halves of a
/// normal law have 2/π there.
pub(super) const SPLIT_VARIANCE_SHARE: f64 = 0.7;

/// EM stops after so many steps, or once the mean log likelihood moves by less than this.
pub(super) const MOST_EM_STEPS: usize = 12;
pub(super) const EM_TOLERANCE: f64 = 2e-3;

/// The points of each sample that a cell must have.
pub(super) const LEAST_IN_CELL: usize = 6;

/// A component must expect twice that, so that chance seldom leaves its cell short, and enough for a covariance.
pub(super) fn least_component_points(dimension: usize) -> f64 {
    (2 * LEAST_IN_CELL).max(dimension + 2) as f64
}

/// The weight of the pooled covariance in a component's: the least with which an inverse Wishart law has a mean.
pub(super) fn component_prior_points(dimension: f64) -> f64 {
    dimension + 2.0
}

// The references.

/// The rows that a reference is fitted to. With more, its noise is far below what the search corrects.
pub(super) fn reference_rows(dimension: usize) -> usize {
    (400 * dimension * dimension).max(8192)
}

/// With fewer points, a covariance is drawn towards the common shape.
pub(super) fn points_for_covariance(dimension: f64) -> f64 {
    3.0 * dimension + 2.0
}

/// A point is far if its squared norm is so many standard deviations above a normal point's mean.
pub(super) const FAR_DEVIATIONS: f64 = 4.0;

/// Far points are weighted down, at most so many times, until this share of the variance lies within that bound.
pub(super) const MOST_REWEIGHTINGS: usize = 3;
pub(super) const LEAST_SHARE_IN_BULK: f64 = 0.98;

/// A shape from few points is as noisy as if so many were lost for each column, but at least this share were left.
pub(super) const SHAPE_POINTS_LOST_PER_COLUMN: f64 = 0.8;
pub(super) const LEAST_SHAPE_POINTS_SHARE: f64 = 0.25;

/// Between two samples the noise is taken to be this much larger than it is. A share cannot fall below zero, so chance
/// would otherwise add more to a contrast than it takes away.
pub(super) const CONTRAST_NOISE_FACTOR: f64 = 1.35;

/// The log likelihood that bending the radii must earn in each sample.
pub(super) const LEAST_BENDING_GAIN: f64 = 3.0;

/// A spline of the radius seldom pays for itself on fewer points.
pub(super) const LEAST_FOR_RADIAL_SPLINE: usize = 250;

pub(super) fn radial_segments(points: usize) -> usize {
    (points as f64).cbrt().clamp(4.0, 12.0) as usize
}

/// A law has a fully sharp edge if the spline of its radius ends this steeply.
pub(super) const SHARP_EDGE_SLOPE: f64 = 4.0;

/// Far out in the tail the normal law is a guess, and may raise a ball's log size only so far.
pub(super) fn most_ball_correction(dimension: f64) -> f64 {
    6.0 + dimension / 4.0
}

// The ranks.

pub(super) const RANK_COUNT: usize = 12;

/// Below this rank the noise is too large for anything but a logarithm.
pub(super) const USUAL_LOWEST_RANK: f64 = 3.0;

/// A functional that needs a higher lowest rank needs this many rows for each.
pub(super) const ROWS_PER_LOWEST_RANK: f64 = 3.0;

/// Higher ranks lower the noise, but cost time and coverage. Once the noise is small the top rises more slowly, and it
/// rests at 47, where the search's three tiles of sixteen hold it and the query itself.
pub(super) fn highest_rank(points: f64) -> f64 {
    let root = points.powf(1.0 / 6.0);
    (12.0 * root).min((6.0 * root).max(47.0))
}

/// The search costs more at higher ranks, so two samples' balls are matched in size only up to this ratio of ranks.
pub(super) const MOST_RANK_RATIO: f64 = 4.0;

// The extrapolation.

/// A term of the bias: a power of the radius, and the usual size of its coefficient relative to the others.
pub(super) struct BiasTerm {
    pub(super) power: f64,
    pub(super) size: f64,
}

/// The first is that of an edge, and the others those of a smooth density.
pub(super) const BIAS_TERMS: [BiasTerm; 4] = [
    BiasTerm {
        power: 1.0,
        size: 0.25,
    },
    BiasTerm {
        power: 2.0,
        size: 1.0,
    },
    BiasTerm {
        power: 4.0,
        size: 0.5,
    },
    BiasTerm {
        power: 6.0,
        size: 0.25,
    },
];

/// So many scales of the bias are tried: from this share of the noise at the highest rank, to an error of so many nats
/// in each log density.
pub(super) const BIAS_SCALES: u32 = 14;
pub(super) const LEAST_BIAS_PER_NOISE: f64 = 0.5;
pub(super) const MOST_BIAS: f64 = 10.0;

/// One of the values that a discrete prior allows.
#[derive(Clone, Copy)]
pub(super) struct Hypothesis {
    pub(super) size: f64,
    pub(super) ln_odds: f64,
}

/// Near-twin rows, or a grid, bend the first ranks by this much.
pub(super) const CLUMPING: [Hypothesis; 4] = [
    Hypothesis {
        size: 0.0,
        ln_odds: 0.0,
    },
    Hypothesis {
        size: 0.1,
        ln_odds: -5.0,
    },
    Hypothesis {
        size: 0.4,
        ln_odds: -5.0,
    },
    Hypothesis {
        size: 1.6,
        ln_odds: -5.0,
    },
];

/// Factors on the whole covariance, for a curve that the series misses.
pub(super) const INFLATION: [Hypothesis; 4] = [
    Hypothesis {
        size: 1.0,
        ln_odds: 0.0,
    },
    Hypothesis {
        size: 4.0,
        ln_odds: -4.0,
    },
    Hypothesis {
        size: 30.0,
        ln_odds: -8.0,
    },
    Hypothesis {
        size: 1e3,
        ln_odds: -12.0,
    },
];

/// The geometry usually leaves little bias, so the value's prior falls as the scale to this power. The interval must hold
/// also when it does not, and takes a prior that is flat in the logarithm.
pub(super) const BIAS_PRIOR_DECAY: f64 = 0.65;

/// Points on a surface give a curve the slope 1/(d − 1) in ln k. A slope counts from half of that, by so many standard
/// errors. Beyond three dimensions it is too gentle to tell from ordinary bias, and the bar is that of two.
pub(super) fn surface_slope(dimension: usize) -> f64 {
    if dimension == 3 { 0.25 } else { 0.5 }
}
pub(super) const SURFACE_DEVIATIONS: f64 = 3.0;

/// Ordinary bias levels off, so that its slope at high ranks is at least this multiple of that at low ones.
pub(super) const LEVELLING_RATIO: f64 = 1.25;

// The interval.

/// The model's errors are taken as waves with this squared wavenumber, in the units of N(0, I).
pub(super) const ERROR_WAVENUMBER_SQUARED: i32 = 4;

/// The model's standard error: for each extra parameter per point, and for the root of those at a sharp edge.
pub(super) const ERROR_PER_PARAMETER: f64 = 0.7;
pub(super) const ERROR_PER_EDGE: f64 = 0.3;

/// A density ratio counts towards the variance only as far as the other sample has this many points to show it.
pub(super) const LEAST_EXPECTED_POINTS: f64 = 10.0;

/// Neighbours within a sample are often mutual, which multiplies their noise by this.
pub(super) const MUTUAL_NOISE_FACTOR: f64 = 2.0;

/// Where the other sample is sparse, many queries share its few points. This share of their noise does not average out.
pub(super) const SHARED_NOISE_SHARE: f64 = 0.25;

/// The weight of the other sample's density in the bias of a point, relative to that of its own.
pub(super) const OTHER_BIAS_WEIGHT: f64 = 0.5;

/// Rare labels get a note if they widen the interval by this share of a standard error.
pub(super) const NOTED_LABEL_ALLOWANCE: f64 = 0.5;

/// The tail of an unbounded φ is measured on so many of the rows, and may be heavier by so many standard errors.
pub(super) fn tail_rows(rows: usize) -> usize {
    ((2.0 * (rows as f64).sqrt()) as usize).min(rows / 4)
}
pub(super) const TAIL_DEVIATIONS: f64 = 2.0;

/// A law that needed a flow has other features too, and its estimate is in doubt if the neighbours resolve less than this
/// share of them.
pub(super) const LEAST_RESOLVED: f64 = 0.97;

/// So is an estimate whose error beyond the sampling is this multiple of that, and so many nats.
pub(super) const DOUBTFUL_PER_SAMPLING: f64 = 1.2;
pub(super) const LEAST_DOUBTFUL_ERROR: f64 = 0.02;

// Where one sample lies beyond the other.

/// A query is in the other sample's tail if its own log density is higher by this much.
pub(super) const TAIL_LN_RATIO: f64 = 2.0;

/// It sees the other sample as a wall if that sample's ball grows by less than this factor from the lowest rank to the
/// highest, and its log density rises by at least this much.
pub(super) const MOST_WALL_GROWTH: f64 = 2.0;
pub(super) const LEAST_WALL_RISE: f64 = 1.5;

/// With so many points in a region, a sample would hardly miss it.
pub(super) const TELLING_POINTS: f64 = 12.0;

/// If a larger share of a sample is beyond the other's reach, the two are taken to be apart.
pub(super) const APART: f64 = 0.85;
