//! The samples that are timed.

use crate::Result;
use nnfunc::Flat;
use nnfunc_examples::{Law, rng};
use rand::RngExt;
use std::path::Path;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Family {
    Normal,
    /// Student's t with 3 degrees of freedom
    Heavy,
    /// Ten normal clusters whose widths differ by a factor of 30
    Clustered,
}

/// Two samples, row after row.
pub(crate) struct Pair {
    pub(crate) samples: [Vec<f64>; 2],
    pub(crate) dimension: usize,
}

impl Family {
    pub(crate) fn pair(self, rows: usize, dimension: usize) -> Pair {
        let (rng, normal) = (&mut rng(0), Law::normal(dimension));
        let centres = normal.moved(0.0, 4.0).sample(rng, 10);
        let law = if let Self::Heavy = self {
            Law::student(dimension, 3.0)
        } else {
            normal
        };
        let samples = [0.0, 0.5 / (dimension as f64).sqrt()].map(|shift| {
            let (law, mut values) = (law.moved(shift, 1.0), Vec::with_capacity(rows * dimension));
            for _ in 0..rows {
                let (point, cluster) = (
                    law.sample(rng, 1).concat(),
                    rng.random_range(0..centres.len()),
                );
                let clustered =
                    |(x, centre): (&f64, &f64)| centre + x * 30f64.powf(-(cluster as f64) / 9.0);
                if let Self::Clustered = self {
                    values.extend(point.iter().zip(&centres[cluster]).map(clustered))
                } else {
                    values.extend(point)
                }
            }
            values
        });
        Pair { samples, dimension }
    }
}

impl Pair {
    /// Each line has numbers and then a class, with commas between them. X is the class of the first line.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)?;
        let lines = Vec::from_iter(text.lines().filter_map(|line| line.rsplit_once(',')));
        let &(first_numbers, first_class) = lines.first().ok_or("a table has no rows")?;
        let mut samples = [Vec::new(), Vec::new()];
        for (numbers, class) in lines {
            for number in numbers.split(',') {
                samples[usize::from(class != first_class)].push(number.parse()?);
            }
        }
        Ok(Self {
            samples,
            dimension: first_numbers.split(',').count(),
        })
    }

    pub(crate) fn rows(&self) -> usize {
        self.samples[0].len() / self.dimension
    }

    pub(crate) fn x(&self) -> Flat<'_, f64> {
        Flat::new(&self.samples[0], self.dimension)
    }

    pub(crate) fn y(&self) -> Flat<'_, f64> {
        Flat::new(&self.samples[1], self.dimension)
    }
}
