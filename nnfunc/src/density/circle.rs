//! Laying a periodic column on a line.
//!
//! A law that leaves an arc almost empty is cut there. Any other would then have two edges, so it is unwound instead: an
//! angle θ moves to θ + k turns, where k is drawn with a probability r_k(θ) in proportion to a normal density there. The
//! new points have the smooth density f · r_k exactly, so ln f is their log density less ln r_k. A wrapped normal law
//! becomes a normal one, and so, very nearly, does a uniform law.

use super::sample::Sample;
use super::tuning::{CIRCLE_ROWS, LEAST_SPARSE_ARC, SPARSE_SHARE, UNWINDING_DEVIATIONS};
use crate::data::{Kind, Prepared};
use crate::points::{Points, sort, subsample};
use crate::random::Stream;
use rayon::prelude::*;
use std::f64::consts::TAU;

/// The turns that an angle may move by, from the one nearest the centre. More would lie beyond five standard deviations.
const WINDINGS: [f64; 5] = [-2.0, -1.0, 0.0, 1.0, 2.0];

/// The data with each periodic column cut where it is sparsest, so that values that are close on the circle are close
/// on the line as well.
pub(super) fn cut_open(mut input: Prepared) -> Prepared {
    for (axis, period) in periods(&input.kinds) {
        let arc = SparseArc::new(&turns(&input.points(), axis, period));
        for sample in &mut input.samples {
            sample
                .points
                .update(axis, |_, value| arc.cut(value, period));
        }
    }
    input
}

/// The samples with each periodic column cut or unwound, in the same way for all of them.
pub(super) fn on_a_line(mut samples: Vec<Sample>, kinds: &[Kind], stream: Stream) -> Vec<Sample> {
    for (axis, period) in periods(kinds) {
        let points: Vec<&Points> = samples.iter().map(|sample| &sample.points).collect();
        let turns = turns(&points, axis, period);
        let arc = SparseArc::new(&turns);
        for sample in &mut samples {
            if arc.length >= LEAST_SPARSE_ARC {
                sample
                    .points
                    .update(axis, |_, value| arc.cut(value, period));
            } else {
                let stream = stream.branch(axis).branch(sample.side);
                WrappedNormal::fit(&turns).unwind(sample, axis, period, stream);
            }
        }
    }
    samples
}

/// Each periodic axis, with its period.
fn periods(kinds: &[Kind]) -> Vec<(usize, f64)> {
    let periodic = |(axis, kind): (usize, &Kind)| match *kind {
        Kind::Periodic { period } => Some((axis, period)),
        _ => None,
    };
    kinds.iter().enumerate().filter_map(periodic).collect()
}

/// Some values of each sample, as shares of a turn in ascending order.
fn turns(samples: &[&Points], axis: usize, period: f64) -> Vec<f64> {
    let mut turns = Vec::new();
    for points in samples {
        for row in subsample(points.len(), CIRCLE_ROWS) {
            turns.push((points.get(row as usize, axis) / period).rem_euclid(1.0));
        }
    }
    sort(&mut turns);
    turns
}

/// The longest arc that holds only a small share of the points, in turns.
struct SparseArc {
    length: f64,
    /// The middle of its widest gap, from 0 to 1.
    emptiest: f64,
}

impl SparseArc {
    fn new(turns: &[f64]) -> Self {
        // Counting on past the last point goes round again.
        let at = |index: usize| turns[index % turns.len()] + (index / turns.len()) as f64;
        let longest = |starts: std::ops::Range<usize>, gaps: usize| {
            let length = |start: &usize| at(start + gaps) - at(*start);
            starts
                .max_by(|a, b| length(a).total_cmp(&length(b)))
                .unwrap_or(0)
        };
        let gaps = (SPARSE_SHARE * turns.len() as f64).ceil() as usize;
        let start = longest(0..turns.len(), gaps);
        let widest = longest(start..start + gaps, 1);
        Self {
            length: at(start + gaps) - at(start),
            emptiest: at(widest).midpoint(at(widest + 1)).fract(),
        }
    }

    /// Moves a value by whole periods into the turn that ends at the cut. That turn holds 0, so small values lose no digit.
    fn cut(&self, value: f64, period: f64) -> f64 {
        value - period * (value / period - self.emptiest + 1.0).floor()
    }
}

/// A normal law in turns, wound round the circle.
struct WrappedNormal {
    centre: f64,
    deviation: f64,
}

/// How one angle was unwound.
struct Winding {
    turns: f64,
    ln_probability: f64,
}

impl WrappedNormal {
    /// By moments: the mean of e^(2πi t) is e^(2πi μ − 2π² σ²).
    fn fit(turns: &[f64]) -> Self {
        let mean = |wave: fn(f64) -> f64| {
            turns.iter().map(|turn| wave(TAU * turn)).sum::<f64>() / turns.len() as f64
        };
        let cosine = mean(f64::cos);
        let sine = mean(f64::sin);
        let deviation = (-2.0 * cosine.hypot(sine).min(1.0).ln()).sqrt() / TAU;
        Self {
            centre: sine.atan2(cosine) / TAU,
            deviation: deviation.clamp(*UNWINDING_DEVIATIONS.start(), *UNWINDING_DEVIATIONS.end()),
        }
    }

    fn unwind(&self, sample: &mut Sample, axis: usize, period: f64, stream: Stream) {
        let draw = |row: usize| {
            self.draw(
                sample.points.get(row, axis) / period,
                stream.uniform(sample.original(row)),
            )
        };
        let windings: Vec<Winding> = (0..sample.len()).into_par_iter().map(draw).collect();
        sample
            .points
            .update(axis, |row, value| value + period * windings[row].turns);
        for (offset, winding) in sample.offsets.as_flattened_mut().iter_mut().zip(&windings) {
            *offset -= winding.ln_probability as f32;
        }
    }

    fn draw(&self, turn: f64, uniform: f64) -> Winding {
        let nearest = (self.centre - turn).round();
        let weights = WINDINGS.map(|winding| {
            let score = (turn + nearest + winding - self.centre) / self.deviation;
            (-0.5 * score * score).exp()
        });
        let total: f64 = weights.iter().sum();
        let mut chosen = 0;
        let mut left = uniform * total;
        while chosen + 1 < weights.len() && left >= weights[chosen] {
            left -= weights[chosen];
            chosen += 1;
        }
        Winding {
            turns: nearest + WINDINGS[chosen],
            ln_probability: (weights[chosen] / total).ln(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::Moments;
    use crate::points::testing::{from_columns, normal_values};

    const DAY: f64 = 24.0;

    /// Hours from a normal law about 23, wrapped and then laid on a line.
    fn laid(deviation: f64) -> (Vec<f64>, Sample) {
        let wrapped = |value: f64| (23.0 + deviation * value).rem_euclid(DAY);
        let hours: Vec<f64> = normal_values(4000, 1).into_iter().map(wrapped).collect();
        let samples = vec![Sample::new(from_columns(std::slice::from_ref(&hours)))];
        let kinds = [Kind::Periodic { period: DAY }];
        (hours, on_a_line(samples, &kinds, Stream::new(2)).remove(0))
    }

    #[test]
    fn a_wrapped_normal_law_becomes_the_normal_one_by_whole_turns() {
        for deviation in [1.0, 7.0] {
            let (hours, sample) = laid(deviation);
            let found = Moments::of(&sample.points).covariance[0].sqrt();
            assert!((found / deviation - 1.0).abs() < 0.05, "{found}");
            for (hour, moved) in hours.iter().zip(sample.points.column(0)) {
                let turns = (moved - hour) / DAY;
                assert!((turns - turns.round()).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn a_cut_changes_no_density() {
        assert!(
            laid(1.0)
                .1
                .offsets
                .as_flattened()
                .iter()
                .all(|&offset| offset == 0.0)
        );
    }

    #[test]
    fn each_turn_of_an_unwound_law_holds_all_of_it_by_its_offsets() {
        // Over any one turn of the line, the mean of 1 / r_k is the mass of the whole circle.
        let (_, sample) = laid(100.0);
        let centre = Moments::of(&sample.points).mean[0];
        for start in [centre - 18.0, centre - 12.0, centre - 6.0] {
            let rows = (0..4000)
                .filter(|&row| (start..start + DAY).contains(&sample.points.get(row as usize, 0)));
            let mass = rows.map(|row| sample.offset(row).exp()).sum::<f64>() / 4000.0;
            assert!((mass - 1.0).abs() < 0.06, "{mass}");
        }
    }
}
