//! The distance from an estimate to one end of its interval, at every level, as a table.
//!
//! A transform is code, so a result cannot keep it. It keeps this table instead: polynomial pieces in z, the number of
//! standard errors. Pieces meet at the usual levels, and the one that fits worst is halved until all fit.

use super::Level;

/// A piece is the polynomial through so many evenly spaced points.
const NODES: usize = 5;

/// Halving stops at pieces this narrow in z. Only the one in which an end becomes infinite gets there.
const LEAST_WIDTH: f64 = 1e-6;

/// A pole takes about 40 pieces. This many keep the table small for a transform that no polynomial follows.
const MOST_PIECES: usize = 128;

/// A distance need not be known to a smaller share of itself than this.
const RELATIVE_TOLERANCE: f64 = 1e-7;

/// Distances that grow with z, in pieces that follow each other from z = 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<Piece>")
)]
pub(crate) struct Distances(Vec<Piece>);

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Piece {
    from: f64,
    to: f64,
    #[cfg_attr(feature = "serde", serde(with = "super::unbounded::each_above"))]
    distances: [f64; NODES],
}

/// A piece, and its greatest error as a multiple of what is allowed.
struct Trial {
    piece: Piece,
    misfit: f64,
}

impl Distances {
    /// Follows the `exact` distance at each z to within `tolerance`.
    pub(super) fn new(exact: impl Fn(f64) -> f64, tolerance: f64) -> Self {
        let trial = |from: f64, to: f64| {
            let piece = Piece::new(from, to, &exact);
            let misfit = piece.misfit(&exact, tolerance);
            Trial { piece, misfit }
        };
        let mut trials = Vec::new();
        let mut from = 0.0;
        for to in Level::USUAL.map(Level::z) {
            trials.push(trial(from, to));
            from = to;
        }
        while trials.len() < MOST_PIECES
            && let Some(worst) = worst_that_fails(&trials)
        {
            let Piece { from, to, .. } = trials[worst].piece;
            let middle = from.midpoint(to);
            trials.splice(worst..=worst, [trial(from, middle), trial(middle, to)]);
        }
        Self(trials.iter().map(|trial| trial.piece).collect())
    }

    pub(super) fn at(&self, z: f64) -> f64 {
        let index = self.0.partition_point(|piece| piece.to < z);
        self.0[index.min(self.0.len() - 1)].at(z)
    }

    /// For the estimate times a positive factor.
    pub(super) fn times(mut self, factor: f64) -> Self {
        for piece in &mut self.0 {
            piece.distances = piece.distances.map(|distance| distance * factor);
        }
        self
    }
}

impl TryFrom<Vec<Piece>> for Distances {
    type Error = &'static str;

    fn try_from(pieces: Vec<Piece>) -> Result<Self, Self::Error> {
        let mut reached = 0.0;
        for piece in &pieces {
            if !(piece.from == reached && piece.to > piece.from) {
                return Err("the pieces in `intervals` must follow each other from 0");
            }
            if !piece.distances.iter().all(|&distance| distance >= 0.0) {
                return Err("the distances in `intervals` must not be negative");
            }
            reached = piece.to;
        }
        // The last z may differ in its last bit from one platform to another.
        if Level::USUAL
            .iter()
            .any(|level| level.z() > reached + LEAST_WIDTH)
        {
            return Err("the pieces in `intervals` must cover every level");
        }
        Ok(Self(pieces))
    }
}

fn worst_that_fails(trials: &[Trial]) -> Option<usize> {
    (0..trials.len())
        .filter(|&index| trials[index].misfit > 1.0)
        .max_by(|&a, &b| trials[a].misfit.total_cmp(&trials[b].misfit))
}

impl Piece {
    const LAST_NODE: f64 = (NODES - 1) as f64;

    fn new(from: f64, to: f64, exact: impl Fn(f64) -> f64) -> Self {
        let mut piece = Self {
            from,
            to,
            distances: [0.0; NODES],
        };
        piece.distances = std::array::from_fn(|node| exact(piece.z_at(node as f64)));
        piece
    }

    /// `position` counts the nodes from 0.
    fn z_at(&self, position: f64) -> f64 {
        let share = position / Self::LAST_NODE;
        (1.0 - share) * self.from + share * self.to
    }

    fn at(&self, z: f64) -> f64 {
        let share = (z - self.from) / (self.to - self.from);
        let position = share.min(1.0) * Self::LAST_NODE;
        let before = self.distances[position.floor() as usize];
        let after = self.distances[position.ceil() as usize];
        if self.distances.contains(&f64::INFINITY) {
            // No polynomial follows that, so the interval errs on the wide side.
            return after;
        }
        self.polynomial(position)
            .max(before.min(after))
            .min(before.max(after))
    }

    /// Lagrange's formula.
    fn polynomial(&self, position: f64) -> f64 {
        let weight = |node: usize| -> f64 {
            (0..NODES)
                .filter(|&other| other != node)
                .map(|other| (position - other as f64) / (node as f64 - other as f64))
                .product()
        };
        (0..NODES)
            .map(|node| weight(node) * self.distances[node])
            .sum()
    }

    /// The greatest error halfway between two nodes, as a multiple of what is allowed there.
    fn misfit(&self, exact: impl Fn(f64) -> f64, tolerance: f64) -> f64 {
        let open_nodes = self
            .distances
            .iter()
            .filter(|distance| distance.is_infinite())
            .count();
        if self.to - self.from < LEAST_WIDTH || open_nodes == NODES {
            return 0.0;
        }
        if open_nodes > 0 {
            return f64::INFINITY;
        }
        let misfit_before = |node: usize| {
            let position = node as f64 - 0.5;
            let error = self.polynomial(position) - exact(self.z_at(position));
            error.abs() / tolerance.max(RELATIVE_TOLERANCE * self.distances[node])
        };
        (1..NODES).map(misfit_before).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOLERANCE: f64 = 1e-5;

    /// A kink between two nodes can err by a few times what the check halfway between them sees.
    const MOST_ERROR: f64 = 4.0 * TOLERANCE;

    fn pole(z: f64) -> f64 {
        -(1.0 - z / 2.2).max(0.0).ln()
    }

    #[test]
    fn a_table_follows_curves_kinks_and_poles() {
        let functions: [fn(f64) -> f64; 5] = [
            |z| 0.3 * z,
            |z| (0.4 * z).exp_m1(),
            |z| z.min(1.7),
            |z| 1.0 - (1.0 - z / 3.0).max(0.0).sqrt(),
            pole,
        ];
        for (index, exact) in functions.into_iter().enumerate() {
            let table = Distances::new(exact, TOLERANCE);
            for z in (0..8000).map(|step| 0.001_03 * f64::from(step)) {
                let found = table.at(z);
                let is_close = found == exact(z) || (found - exact(z)).abs() < MOST_ERROR;
                assert!(is_close, "function {index} at {z}: {found}");
            }
            for z in Level::USUAL.map(Level::z) {
                assert_eq!(table.at(z), exact(z), "function {index} at {z}");
            }
            assert!(table.0.len() < MOST_PIECES / 2, "function {index}");
        }
    }

    #[test]
    fn a_function_that_nothing_follows_gets_a_table_of_bounded_size() {
        let table = Distances::new(|z| (1e9 * z).sin().abs(), TOLERANCE);
        assert_eq!(table.0.len(), MOST_PIECES);
    }
}
