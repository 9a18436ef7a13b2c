use super::*;
use crate::points::Points;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// Every back end that this processor can run.
fn levels() -> Vec<Level> {
    let mut levels = vec![Level::new(), Level::fallback()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [
            levels[0].as_avx2().map(Level::Avx2),
            levels[0].as_sse4_2().map(Level::Sse4_2),
        ]
        .into_iter()
        .flatten(),
    );
    levels.push(Level::baseline());
    levels
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Normal,
    TightClusters,
    Ties,
    ManyScales,
    FarFromOrigin,
}

fn draw(shape: Shape, len: usize, dimension: usize, seed: u64) -> Points {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut values = Vec::new();
    for _ in 0..len {
        let cluster = f64::from(rng.random_range(0..3));
        values.extend((0..dimension).map(|_| rng.sample(StandardNormal)).map(
            |z: f64| match shape {
                Shape::Normal => z,
                Shape::TightClusters => cluster + z * 1e-4f64.powf(cluster + 1.0),
                Shape::Ties => (z * 0.7).round(),
                Shape::ManyScales => z * 1e60f64.powf(cluster - 1.0),
                Shape::FarFromOrigin => z + 1e9,
            },
        ));
    }
    Points::from_fn(len, dimension, |row, axis| values[row * dimension + axis])
}

/// The squared distances by query and then by rank.
fn search(
    tree: &Tree,
    queries: &Points,
    ranks: &[usize],
    skip: Skip,
    level: Level,
) -> Vec<Vec<f64>> {
    let mut search = Search {
        level,
        ..Search::new(tree, ranks, skip)
    };
    let (mut squares, mut found) = (vec![[0.0; BLOCK]; ranks.len()], Vec::new());
    for index in 0..queries.block_count() {
        search.run(queries.block(index), queries.block_len(index), &mut squares);
        found.extend(
            (0..queries.block_len(index))
                .map(|lane| squares.iter().map(|rank| rank[lane]).collect()),
        );
    }
    found
}

fn brute_force(points: &Points, queries: &Points, query: usize, skip: Skip) -> Vec<f64> {
    let square = |row| {
        (0..points.dimension())
            .map(|axis| (points.get(row, axis) - queries.get(query, axis)).powi(2))
            .sum()
    };
    let mut squares: Vec<f64> = (0..points.len()).map(square).collect();
    squares.sort_by(f64::total_cmp);
    match skip {
        Skip::Nothing => {}
        Skip::Itself => _ = squares.remove(0),
        Skip::Copies { .. } => squares.retain(|&square| square > 0.0),
    }
    squares
}

fn agree(found: f64, expected: f64) -> bool {
    found == expected || (found / expected).ln().abs() < 2e-5
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_back_end_matches_brute_force(
        shape in prop::sample::select(&[Shape::Normal, Shape::TightClusters, Shape::Ties, Shape::ManyScales, Shape::FarFromOrigin][..]),
        skip in prop::sample::select(&[Skip::Nothing, Skip::Itself, Skip::Copies { own: true }, Skip::Copies { own: false }][..]),
        dimension in prop::sample::select(&[1, 2, 3, 4, 5, 9, 33][..]),
        ranks in prop::collection::btree_set(prop_oneof![1..6usize, 1..200usize], 1..5),
        len in 1..600usize,
        seed: u64,
    ) {
        let tree = Tree::new(draw(shape, len, dimension, seed));
        let is_own = matches!(skip, Skip::Itself | Skip::Copies { own: true });
        let queries = if is_own { tree.points.clone() } else { draw(shape, 70, dimension, !seed) };
        let ranks = Vec::from_iter(ranks);
        let expected: Vec<_> = (0..queries.len()).map(|query| brute_force(&tree.points, &queries, query, skip)).collect();
        for level in levels() {
            for (found, expected) in search(&tree, &queries, &ranks, skip, level).iter().zip(&expected) {
                for (&found, rank) in found.iter().zip(&ranks) {
                    let expected = expected.get(rank - 1).copied().unwrap_or(f64::INFINITY);
                    prop_assert!(agree(found, expected), "{level:?} at rank {rank}: {found} for {expected}");
                }
            }
        }
    }
}

#[test]
fn a_deep_tree_matches_kiddo() {
    let (points, queries) = (
        draw(Shape::Normal, 100_000, 4, 1),
        draw(Shape::Normal, 2000, 4, 2),
    );
    let row =
        |points: &Points, row: usize| std::array::from_fn::<_, 4, _>(|axis| points.get(row, axis));
    let oracle = ImmutableKdTree::new_from_slice(&Vec::from_iter(
        (0..points.len()).map(|i| row(&points, i)),
    ))
    .unwrap();
    let found = search(
        &Tree::new(points),
        &queries,
        &[1, 60],
        Skip::Nothing,
        Level::new(),
    );
    for (query, found) in found.iter().enumerate() {
        let point = row(&queries, query);
        let nearest = oracle
            .query(&point)
            .nearest_n::<SquaredEuclidean<f64>>(60.try_into().unwrap())
            .execute();
        assert!(agree(found[0], nearest[0].distance) && agree(found[1], nearest[59].distance));
    }
}
