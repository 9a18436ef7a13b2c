//! Data in which the null holds, but that are otherwise like those in hand.
//!
//! Independent rows of equal weight are paired anew. Any others keep their places, their weights and their neighbours in
//! time, and one side's features change sign at random in whole stretches or clusters (a wild bootstrap). Under the null
//! those features have the mean 0 whatever the other side is, so either sign is about as likely.

use super::statistic::{OF_NEIGHBOURS, Pairing, Parts};
use super::strata::Strata;
use super::volumes::Volumes;
use crate::data::Prepared;
use crate::inference::{Design, MOST_LOST_SHARE};
use crate::points::at_rows;
use crate::ratio::Context;
use crate::ratio::table::{Column, Table, numbered};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};

/// How long the products of the two sides' features remember is measured on at most so many of each.
const MEASURED_FEATURES: usize = 3;

const CENTRING_PERMUTATIONS: usize = 32;

pub(super) struct Surrogates {
    pairing: Pairing,
    strata: Strata,
    /// `None` if rows are paired anew.
    signs: Option<Signs>,
}

struct Signs {
    weights: Vec<f64>,
    /// By row, numbered from 0.
    stretches: Vec<u32>,
    count: usize,
    /// Their magnitude. It makes up for the variance that centring takes away, and that the cuts between stretches do.
    size: f64,
    volumes: Volumes,
}

impl Surrogates {
    /// For two `sides` of the `table` that was made of the `input`.
    pub(super) fn new(
        sides: [&[&Column]; 2],
        given: &[&Column],
        strata: Strata,
        input: &Prepared,
        table: &Table,
        context: Context<'_>,
    ) -> Self {
        let (pairing, signs) = if input.is_plain() {
            // A row's copies are tested once.
            let weights = vec![1.0; context.weights.len()];
            (
                Pairing::new(sides, given, &strata, &weights, &Design::default()),
                None,
            )
        } else {
            let pairing = Pairing::new(sides, given, &strata, context.weights, context.design);
            let signs = Signs::new(&pairing, &strata, Volumes::new(input, table), context);
            (pairing, Some(signs))
        };
        Self {
            pairing,
            strata,
            signs,
        }
    }

    pub(super) fn observed(&self) -> Parts {
        match &self.signs {
            Some(signs) => {
                let mut parts = self.signed(signs, &vec![1.0; signs.weights.len()]);
                self.undo_centring(&mut parts, &signs.weights);
                parts
            }
            None => self.pairing.parts(|row| (row, 1.0)),
        }
    }

    pub(super) fn drawn(&self, rng: &mut impl Rng) -> Parts {
        match &self.signs {
            Some(signs) => self.signed(signs, &signs.drawn(rng)),
            None => self.permuted(rng, |_| 1.0),
        }
    }

    fn permuted(&self, rng: &mut impl Rng, weight: impl Fn(usize) -> f64) -> Parts {
        let partners = self.strata.permutation(rng);
        self.pairing.parts(|row| {
            let partner = partners[row] as usize;
            (partner, weight(partner))
        })
    }

    /// Centring makes the rows of a stratum unlike each other, and so its neighbours. New signs would hide that, and
    /// permutations show how much it is.
    fn undo_centring(&self, parts: &mut Parts, weights: &[f64]) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        for _ in 0..CENTRING_PERMUTATIONS {
            let permuted = self.permuted(&mut rng, |row| weights[row]);
            for part in OF_NEIGHBOURS {
                parts[part] -= permuted[part] / CENTRING_PERMUTATIONS as f64;
            }
        }
    }

    /// With one of the `factors` for each row.
    fn signed(&self, signs: &Signs, factors: &[f64]) -> Parts {
        self.pairing
            .parts(|row| (row, signs.weights[row] * factors[row]))
    }
}

impl Signs {
    fn new(pairing: &Pairing, strata: &Strata, volumes: Volumes, context: Context<'_>) -> Self {
        let weights = context.weights;
        let products = pairing
            .fixed
            .linear()
            .take(MEASURED_FEATURES)
            .flat_map(|fixed| {
                let moved = pairing.moved.linear().take(MEASURED_FEATURES);
                moved.map(move |moved| fixed.iter().zip(moved).map(|(a, b)| a * b).collect())
            });
        let stretches = context.design.stretches(products, weights);
        let numbers = Vec::from_iter(numbered(stretches.of_rows.into_iter()));
        // Centring takes one row's worth of variance from each stratum. The stretches have counted the first.
        let lost_share = stretches.lost_share + (strata.count() - 1) as f64 / weights.len() as f64;
        Self {
            weights: weights.to_vec(),
            count: numbers.iter().max().map_or(0, |&last| last as usize + 1),
            stretches: numbers,
            size: (1.0 - lost_share.min(MOST_LOST_SHARE)).sqrt().recip(),
            volumes,
        }
    }

    /// A factor for each row.
    fn drawn(&self, rng: &mut impl Rng) -> Vec<f64> {
        let sign = |_| if rng.random() { self.size } else { -self.size };
        let signs = Vec::from_iter((0..self.count).map(sign));
        let mut factors = at_rows(&signs, &self.stretches);
        self.volumes.disturb(&mut factors, &self.weights, rng);
        factors
    }
}
