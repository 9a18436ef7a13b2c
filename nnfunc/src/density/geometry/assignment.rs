//! Assigning whole samples to the mixture's cells.
//!
//! Each point goes to a component c at random, with its responsibility r_c(x). The points of that cell then have density
//! f · r_c exactly, whether or not the mixture fits, so ln f is their log density less ln r_c.

use super::mixture::Mixture;
use crate::density::sample::Sample;
use crate::density::tuning::LEAST_IN_CELL;
use crate::points::GRAIN;
use crate::random::Stream;
use crate::simd::{BLOCK, block};
use rayon::prelude::*;

pub(super) struct Assigned {
    /// With ln r_c taken off their offsets.
    pub(super) samples: Vec<Sample>,
    /// The components that were kept.
    pub(super) mixture: Mixture,
    /// By cell and then by sample: the rows.
    pub(super) members: Vec<Vec<Vec<u32>>>,
}

/// Drops components from the mixture until every cell has enough points of each sample.
pub(super) fn assign(mut samples: Vec<Sample>, mut mixture: Mixture, stream: Stream) -> Assigned {
    while mixture.len() > 1 {
        let draws: Vec<Draw> = (0..samples.len())
            .map(|index| Draw::new(&samples[index], &mixture, stream.branch(index)))
            .collect();
        let is_sparse =
            |&cell: &usize| draws.iter().any(|draw| draw.distinct[cell] < LEAST_IN_CELL);
        if let Some(sparse) = (0..mixture.len()).find(is_sparse) {
            mixture = mixture.without(sparse);
            continue;
        }

        let mut members = vec![Vec::new(); mixture.len()];
        for (sample, draw) in samples.iter_mut().zip(draws) {
            for (offsets, ln_shares) in sample.offsets.iter_mut().zip(&draw.ln_responsibilities) {
                *offsets = block!(|i| offsets[i] - ln_shares[i]);
            }
            for (cell, rows) in members.iter_mut().zip(draw.members) {
                cell.push(rows);
            }
        }
        return Assigned {
            samples,
            mixture,
            members,
        };
    }
    let all_rows = |sample: &Sample| (0..sample.len() as u32).collect();
    let members = vec![samples.iter().map(all_rows).collect()];
    Assigned {
        samples,
        mixture,
        members,
    }
}

/// A cell for each point of one sample.
struct Draw {
    /// By cell: the rows.
    members: Vec<Vec<u32>>,
    /// By cell: the number of rows that are not copies of an earlier one.
    distinct: Vec<usize>,
    /// By block.
    ln_responsibilities: Vec<[f32; BLOCK]>,
}

impl Draw {
    fn new(sample: &Sample, mixture: &Mixture, stream: Stream) -> Self {
        let of_block = |index: usize| {
            let uniforms = sample.uniforms(index, stream);
            let choice = mixture.choose(sample.points.block(index), uniforms);
            let ln_responsibilities = block!(|i| choice.ln_responsibilities[i] as f32);
            (choice.components, ln_responsibilities)
        };
        let (cells, ln_responsibilities): (Vec<_>, _) = (0..sample.points.block_count())
            .into_par_iter()
            .with_min_len(GRAIN / 2)
            .map(of_block)
            .unzip();

        let mut members = vec![Vec::new(); mixture.len()];
        let mut distinct = vec![0; mixture.len()];
        for (row, &cell) in cells.as_flattened()[..sample.len()].iter().enumerate() {
            members[usize::from(cell)].push(row as u32);
            distinct[usize::from(cell)] += usize::from(sample.original(row) == row);
        }
        Self {
            members,
            distinct,
            ln_responsibilities,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::normal_points;

    fn assigned(means: &[f64]) -> Assigned {
        let samples = vec![Sample::new(normal_points(20_000, 1, 1))];
        assign(samples, Mixture::on_a_line(means), Stream::new(2))
    }

    #[test]
    fn a_cell_holds_the_law_times_its_responsibility() {
        let Assigned {
            samples, members, ..
        } = assigned(&[-1.0, 1.0]);
        // If so, a sum of h / r_c over one cell estimates the mean of h under the whole law. Here h = 1 on (−1, 1).
        for cell in &members {
            let inside = cell[0]
                .iter()
                .filter(|&&row| samples[0].points.get(row as usize, 0).abs() < 1.0);
            let mass = inside.map(|&row| samples[0].offset(row).exp()).sum::<f64>() / 20_000.0;
            assert!((mass - 0.6827).abs() < 0.025, "{mass}");
        }
    }

    #[test]
    fn a_component_without_points_is_dropped() {
        let Assigned {
            members, mixture, ..
        } = assigned(&[-1.0, 50.0, 1.0]);
        assert_eq!(mixture.len(), 2);
        assert_eq!(members[0][0].len() + members[1][0].len(), 20_000);
    }
}
