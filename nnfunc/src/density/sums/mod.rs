//! Sums of φ over the rows, at each rank.

mod accumulator;
mod overlap;
mod rare;
mod tail;
mod totals;

pub(super) use overlap::Shortfall;
pub(super) use tail::Extremes;
pub(super) use totals::{Tally, Totals};

use super::geometry::Cell;
use super::neighbours::CellSearch;
use super::plan::Plan;
use super::strata::Stratum;
use super::sweep::Sweep;
use crate::Result;
use crate::progress::Progress;
use accumulator::Accumulator;
use rayon::prelude::*;

/// Visits each row that a functional averages over, or every row if `keeps_rows`.
pub(super) fn accumulate(
    plan: &Plan<'_>,
    strata: &[Stratum],
    keeps_rows: bool,
    progress: Progress<'_>,
) -> Result<Totals> {
    let is_visited = |side| {
        keeps_rows
            || plan
                .recipes
                .iter()
                .any(|recipe| recipe.term_over(side).is_some())
    };
    let mut cells: Vec<(&Stratum, &Cell)> = Vec::new();
    let mut visited_rows = 0;
    for stratum in strata {
        let samples = stratum.geometry.samples.iter();
        let rows: usize = samples
            .filter(|sample| is_visited(sample.side))
            .map(|sample| sample.len())
            .sum();
        if rows > 0 {
            cells.extend(stratum.geometry.cells.iter().map(|cell| (stratum, cell)));
            visited_rows += rows;
        }
    }

    let sweep = Sweep::new(progress, visited_rows);
    let of_cell = |(stratum, cell): (&Stratum, &Cell)| {
        let search = CellSearch::new(plan, stratum, cell);
        let mut totals = Totals::zero(plan);
        for (sample, part) in stratum.parts.iter().enumerate() {
            if is_visited(part.side) {
                totals +=
                    Accumulator::new(plan, stratum, &search, sample, keeps_rows).run(&sweep)?;
            }
        }
        Ok(totals)
    };
    let by_cell: Vec<Totals> = cells
        .into_par_iter()
        .with_max_len(1)
        .map(of_cell)
        .collect::<Result<_>>()?;
    Ok(Totals::sum(plan, by_cell))
}
