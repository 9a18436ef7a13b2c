//! Near twins: rows that are one record written down twice, with small differences.
//!
//! A model that has seen one twin knows the other, which looks like dependence. Among independent rows in d dimensions,
//! the distances to the j-th and the next neighbour have a ratio below t with the chance t^(jd). So far more small ratios
//! than that mean twins.

use super::column::Column;
use crate::points::Points;
use crate::search::{Graph, Neighbours};
use statrs::function::gamma::digamma;

/// A record may have so many near twins.
const MOST_TWINS: usize = 7;

/// Real rows have fewer dimensions close up than their further neighbours show, so no more than this are counted.
const MOST_DIMENSION: f64 = 2.0;

/// The chances that are tried, of which the greatest that shows twins counts. Twins are there if this multiple of such a share of the rows, and so many rows more, have
/// a jump that is as unlikely.
const CHANCES: [f64; 5] = [0.001, 0.003, 0.01, 0.03, 0.1];
const LEAST_EXCESS: f64 = 3.0;
const LEAST_ROWS: f64 = 8.0;

/// They are sought first among about so many rows, and in at most so many columns.
const TRIAL_ROWS: usize = 2048;
const MOST_COLUMNS: usize = 32;

/// The greatest jump in the distances from one row to its neighbours.
struct Jump {
    row: u32,
    /// The first of the row itself and its neighbours before the jump.
    first: u32,
    /// The distance before it over that after it.
    ratio: f64,
    /// The number of columns in which the row differs from its nearest neighbour.
    differing: usize,
    /// ln of the distance to the last neighbour over that to the one of half its rank, whose mean falls as 1/d.
    growth: f64,
}

impl Jump {
    fn chance(&self, dimension: f64) -> f64 {
        self.ratio.powf(
            dimension
                .min(self.differing as f64)
                .clamp(1.0, MOST_DIMENSION),
        )
    }
}

/// For each of the distinct `rows` that has a near twin before it in their order, the pair of it and that twin. `sides`
/// are the columns that an estimate relates to each other.
pub(super) fn find(sides: &[Vec<&Column>], rows: &[u32]) -> Vec<[u32; 2]> {
    let each = MOST_COLUMNS / sides.len().max(1);
    let columns = Vec::from_iter(
        sides
            .iter()
            .flat_map(|side| side.iter().take(each).copied()),
    );
    let Some(finest) = columns.iter().max_by_key(|column| column.levels) else {
        return Vec::new();
    };

    // Twins stay together in a slab, as they would not in a random subset. Near 0, a score moves by √(2π)/n for each rank.
    let half_width = 1.25 * TRIAL_ROWS as f32 / rows.len() as f32;
    let is_tried =
        |row: &u32| rows.len() <= 2 * TRIAL_ROWS || finest.scores[*row as usize].abs() < half_width;
    let tried = Vec::from_iter(rows.iter().copied().filter(is_tried).take(2 * TRIAL_ROWS));
    let mut found = jumps(&columns, &tried);
    let dimension = dimension(&found);
    let chances = Vec::from_iter(found.iter().map(|jump| jump.chance(dimension)));
    let is_beyond_chance = |most: &f64| {
        let unlikely = chances.iter().filter(|chance| *chance < most).count();
        unlikely as f64 > LEAST_EXCESS * most * chances.len() as f64 + LEAST_ROWS
    };
    let Some(most) = CHANCES.into_iter().rfind(is_beyond_chance) else {
        return Vec::new();
    };

    if tried.len() < rows.len() {
        found = jumps(&columns, rows);
    }
    found.retain(|jump| jump.chance(dimension) < most && jump.first != jump.row);
    found.sort_by_key(|jump| jump.row);
    let pair = |jump: &Jump| [jump.row, jump.first].map(|index| rows[index as usize]);
    found.iter().map(pair).collect()
}

/// The logarithm of the distance to neighbour k has the mean ψ(k)/d, plus a constant.
fn dimension(jumps: &[Jump]) -> f64 {
    let growths = Vec::from_iter(
        jumps
            .iter()
            .map(|jump| jump.growth)
            .filter(|growth| growth.is_finite()),
    );
    let [half, last] = [MOST_TWINS / 2, MOST_TWINS].map(|rank| digamma((rank + 1) as f64));
    ((last - half) * growths.len() as f64 / growths.iter().sum::<f64>()).max(1.0)
}

/// Rows are counted among these `rows`.
fn jumps(columns: &[&Column], rows: &[u32]) -> Vec<Jump> {
    if rows.len() <= MOST_TWINS + 1 {
        return Vec::new();
    }
    let score = |index: u32, axis: usize| columns[axis].scores[rows[index as usize] as usize];
    let points = Points::from_fn(rows.len(), columns.len(), |index, axis| {
        f64::from(score(index as u32, axis))
    });
    let graph = Graph::new(points);
    let jump_at = |block: &Neighbours, lane: usize| {
        let row = graph.rows()[block.positions.start + lane];
        let neighbour = |rank: usize| graph.rows()[block.near[rank][lane] as usize];
        let square = |rank: usize| f64::from(block.square(rank, lane));
        // Rows that differ only in other columns are at distance 0.
        let last = (0..MOST_TWINS)
            .map(|rank| (rank, square(rank) / square(rank + 1)))
            .filter(|&(_, squared_ratio)| squared_ratio > 0.0)
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let (last, squared_ratio) = last.unwrap_or((0, 1.0));
        Jump {
            row,
            first: (0..=last).map(neighbour).fold(row, u32::min),
            ratio: squared_ratio.sqrt(),
            differing: (0..columns.len())
                .filter(|&axis| score(row, axis) != score(neighbour(0), axis))
                .count(),
            growth: 0.5 * (square(MOST_TWINS) / square(MOST_TWINS / 2)).ln(),
        }
    };
    let of_block = |block: &Neighbours| {
        Vec::from_iter((0..block.positions.len()).map(|lane| jump_at(block, lane)))
    };
    graph
        .map_blocks(MOST_TWINS + 1, of_block)
        .into_iter()
        .flatten()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::normal_points;

    /// Among rows of three columns, the last `twins` of which are near the first.
    fn found(rows: usize, twins: usize, on_a_line: bool) -> Vec<[u32; 2]> {
        let points = normal_points(rows, 3, 1);
        let column = |axis: usize| {
            let value = |row: usize| match row.checked_sub(rows - twins) {
                _ if on_a_line => points.get(row, 0),
                Some(first) => points.get(first, axis) + 1e-4 * points.get(row, axis),
                None => points.get(row, axis),
            };
            Column::derived(&Vec::from_iter((0..rows).map(value)))
        };
        let columns = [0, 1, 2].map(column);
        find(&[columns.iter().collect()], &Vec::from_iter(0..rows as u32))
    }

    #[test]
    fn twins_are_found_among_few_rows_and_many() {
        for rows in [1000, 20_000] {
            let pairs = found(rows, rows / 10, false);
            let right = pairs
                .iter()
                .filter(|[row, first]| (row - first) as usize == rows * 9 / 10)
                .count();
            assert!(
                right > rows / 12 && pairs.len() - right < rows / 200,
                "{right} of {}",
                pairs.len()
            );
        }
    }

    #[test]
    fn independent_rows_have_none_even_on_a_line() {
        assert!(found(3000, 0, false).is_empty() && found(3000, 0, true).is_empty());
    }
}
