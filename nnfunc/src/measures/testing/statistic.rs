//! The evidence of dependence in one pairing of the two sides' rows.
//!
//! No one statistic has power against everything, so six parts are combined. The first has most of the weight, which keeps
//! the power against a shift or a linear dependence close to that of a test that looks for nothing else.

use super::features::{Features, Kind};
use super::strata::Strata;
use crate::inference::Design;
use crate::linalg::{self, Matrix};
use crate::points::{Points, at_rows};
use crate::ratio::table::Column;
use crate::search::{Graph, Neighbours};
use crate::simd::vectorized;
use faer::MatRef;
use statrs::function::erf::erfc;
use std::f64::consts::{SQRT_2, TAU};

/// Squared correlations among linear features, those with a radius, and those with a quadratic; the strongest dependence
/// of any shape between two single columns; and the likeness of near and of all neighbours.
pub(super) type Parts = [f64; 6];

/// The parts that are likenesses of neighbours.
pub(super) const OF_NEIGHBOURS: [usize; 2] = [4, 5];

const WEIGHTS: Parts = [0.83, 0.04, 0.04, 0.05, 0.015, 0.025];

/// The ranks of the near neighbours and of all of them.
const RANKS: [usize; 2] = [3, 15];

/// Neighbours are compared in so many of the other side's features.
const COMPARED_FEATURES: usize = 4;

/// With more pairs of columns than this, their waves are left out.
const MOST_DETAILED_PAIRS: usize = 500;

/// Two sides, of which the second's rows are moved.
pub(super) struct Pairing {
    pub(super) fixed: Features,
    pub(super) moved: Features,
    /// The moved features again, row after row, so that moving a row reads one stretch of memory.
    moved_rows: Vec<f32>,
    widths: [usize; 2],
    neighbours: Neighbourhoods,
}

/// The fixed side's neighbours.
#[derive(Default)]
struct Neighbourhoods {
    /// The rows in the order of a search.
    rows: Vec<u32>,
    /// For each of them in turn, the places in that order of so many `ranks` of neighbours.
    places: Vec<u32>,
    ranks: usize,
}

/// One row's values of the features in which neighbours are compared.
type Compared = [f64; COMPARED_FEATURES];

impl Pairing {
    pub(super) fn new(
        mut sides: [&[&Column]; 2],
        given: &[&Column],
        strata: &Strata,
        weights: &[f64],
        design: &Design,
    ) -> Self {
        // Neighbours are sought on the side that has more to tell rows apart by.
        let richness =
            |side: &[&Column]| (side.len(), side.iter().map(|column| column.levels).max());
        if richness(sides[0]) < richness(sides[1]) {
            sides.reverse();
        }
        let has_detail = sides[0].len() * sides[1].len() <= MOST_DETAILED_PAIRS;
        let [fixed, moved] = sides.map(|side| Features::new(side, strata, weights, has_detail));
        let moved_rows = moved.values.row_iter().flat_map(|row| row.iter());
        Self {
            moved_rows: moved_rows.map(|&value| value as f32).collect(),
            fixed,
            moved,
            widths: sides.map(<[_]>::len),
            neighbours: Neighbourhoods::new(sides[0], given, design),
        }
    }

    /// For each row, `source` gives the row whose moved features stand in for its own, and a factor for them.
    pub(super) fn parts(&self, source: impl Fn(usize) -> (usize, f64)) -> Parts {
        const ROWS_AT_ONCE: usize = 256;
        let (len, width) = self.moved.values.shape();
        // The radius of one column repeats its square.
        let is_compared =
            |&feature: &usize| self.moved.kinds[feature] != Kind::Radial || self.widths[1] > 1;
        let chosen = Vec::from_iter((0..width).filter(is_compared).take(COMPARED_FEATURES));

        let mut sums = Matrix::zeros(width, self.fixed.kinds.len());
        let mut compared: Vec<Compared> = vec![[0.0; _]; len];
        let mut moved = vec![0.0; width * ROWS_AT_ONCE];
        for (index, compared) in compared.chunks_mut(ROWS_AT_ONCE).enumerate() {
            let (first, rows) = (index * ROWS_AT_ONCE, compared.len());
            let sources = Vec::from_iter((first..first + rows).map(&source));
            // Feature by feature, so that many rows are on their way from memory at once.
            for feature in 0..width {
                for (out, (row, factor)) in moved.chunks_exact_mut(width).zip(&sources) {
                    out[feature] = factor * f64::from(self.moved_rows[row * width + feature]);
                }
            }
            for (place, &feature) in chosen.iter().enumerate() {
                for (out, values) in compared.iter_mut().zip(moved.chunks_exact(width)) {
                    out[place] = values[feature];
                }
            }
            linalg::add_product(
                sums.as_mut(),
                MatRef::from_column_major_slice(&moved[..width * rows], width, rows),
                self.fixed.values.subrows(first, rows),
            );
        }
        let sums = sums.transpose();

        let mut by_kind = [0.0; 3];
        let mut by_columns = vec![[0.0; 2]; self.widths[0] * self.widths[1]];
        for (a, b) in (0..sums.ncols()).flat_map(|b| (0..sums.nrows()).map(move |a| (a, b))) {
            let chi_squared = sums[(a, b)].powi(2) / len as f64;
            let kind = self.fixed.kinds[a].max(self.moved.kinds[b]);
            if kind != Kind::Detail {
                by_kind[kind as usize] += chi_squared;
            }
            if let (Some(first), Some(second)) = (self.fixed.sources[a], self.moved.sources[b]) {
                let [sum, freedom] = &mut by_columns[first * self.widths[1] + second];
                *sum += chi_squared;
                *freedom += 1.0;
            }
        }
        let strongest = by_columns
            .into_iter()
            .filter(|pair| pair[1] > 0.0)
            .map(normal_score)
            .reduce(f64::max);
        let [linear, radial, quadratic] = by_kind.map(f64::cbrt);
        let [near, all] = self.neighbours.likeness(&compared);
        [
            linear,
            radial,
            quadratic,
            strongest.unwrap_or(0.0),
            near,
            all,
        ]
    }
}

impl Neighbourhoods {
    /// The `given` columns count too, since a dependence may change its sign with them, but together for no more than the
    /// side's own.
    fn new(columns: &[&Column], given: &[&Column], design: &Design) -> Self {
        let Some(len) = columns.first().map(|column| column.len()) else {
            return Self::default();
        };
        let weight = (columns.len() as f64 / given.len() as f64).sqrt().min(1.0);
        let axes: Vec<_> = columns
            .iter()
            .map(|column| (column, 1.0))
            .chain(given.iter().map(|column| (column, weight)))
            .collect();
        let graph = Graph::new(Points::from_fn(len, axes.len(), |row, axis| {
            axes[axis].1 * f64::from(axes[axis].0.scores[row])
        }))
        .apart(&design.blocks(&Vec::from_iter(0..len as u32)));
        let ranks = RANKS[1].min(len / 2);
        let of_block = |block: &Neighbours| {
            let of_lane = |lane: usize| block.near.iter().map(move |near| near[lane]);
            Vec::from_iter((0..block.positions.len()).flat_map(of_lane))
        };
        Self {
            rows: graph.rows().to_vec(),
            places: graph.map_blocks(ranks, of_block).concat(),
            ranks,
        }
    }

    /// The sum of the products of each row's `values` with those of its near neighbours, and of all of them.
    fn likeness(&self, values: &[Compared]) -> [f64; 2] {
        let values = at_rows(values, &self.rows);
        let mut sums = [[0.0; COMPARED_FEATURES]; 2];
        vectorized(
            #[inline(always)]
            || {
                for (own, places) in values.iter().zip(self.places.chunks(self.ranks.max(1))) {
                    let (near, far) = places.split_at(RANKS[0].min(places.len()));
                    let mut around: Compared = [0.0; _];
                    for (sum, places) in sums.iter_mut().zip([near, far]) {
                        for &place in places {
                            let other = &values[place as usize];
                            around = std::array::from_fn(|index| around[index] + other[index]);
                        }
                        *sum = std::array::from_fn(|index| sum[index] + own[index] * around[index]);
                    }
                }
            },
        );
        sums.map(|sum| sum.iter().sum())
    }
}

/// Wilson and Hilferty's: the cube root of a χ² is nearly normal.
fn normal_score([chi_squared, freedom]: [f64; 2]) -> f64 {
    let variance = 2.0 / (9.0 * freedom);
    ((chi_squared / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
}

/// The mean and standard deviation of each part under the null.
pub(super) struct Calibration([[f64; 2]; 6]);

impl Calibration {
    pub(super) fn new(permuted: &[Parts]) -> Self {
        let mean = |value: &dyn Fn(&Parts) -> f64| {
            permuted.iter().map(value).sum::<f64>() / permuted.len() as f64
        };
        Self(std::array::from_fn(|part| {
            let centre = mean(&|parts| parts[part]);
            // A part that no permutation moves has only rounding errors, which must not count.
            [
                centre,
                mean(&|parts| (parts[part] - centre).powi(2))
                    .sqrt()
                    .max(1e-3),
            ]
        }))
    }

    /// ln Σ weight/p, where each part's p is that of a normal law.
    pub(super) fn statistic(&self, parts: &Parts) -> f64 {
        let term = |part: usize| {
            WEIGHTS[part].ln() - ln_upper_tail((parts[part] - self.0[part][0]) / self.0[part][1])
        };
        let terms: Parts = std::array::from_fn(term);
        let top = terms.into_iter().fold(f64::NEG_INFINITY, f64::max);
        top + terms
            .iter()
            .map(|term| (term - top).exp())
            .sum::<f64>()
            .ln()
    }
}

/// ln P(N(0, 1) > z), by Mills's ratio where the chance itself would underflow.
fn ln_upper_tail(z: f64) -> f64 {
    if z < 30.0 {
        (0.5 * erfc(z / SQRT_2)).ln()
    } else {
        -0.5 * z * z - (z * TAU.sqrt()).ln()
    }
}
