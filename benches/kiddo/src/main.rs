//! Usage: `X Y DIMENSION K…`, where X and Y hold raw little-endian doubles. Prints the seconds that each k takes, with
//! each leaf size and way of collecting results.
//!
//! kiddo is at its best here: single precision, flat leaves, no items, queries in tree order, and a native build.

use kiddo::leaf_strategies::FlatVec;
use kiddo::{Eytzinger, KdTree, SquaredEuclidean};
use std::error::Error;
use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

/// Queries stop after this long, and their time is scaled up to all of them.
const BUDGET: Duration = Duration::from_millis(100);
const RUN: usize = 128;

type Tree<const D: usize, const B: usize> =
    KdTree<f32, u32, Eytzinger, FlatVec<f32, u32, D, B>, D, B>;

fn seconds<const D: usize, const B: usize>(
    x: &[f64],
    y: &[f64],
    k: NonZeroUsize,
    sorted: bool,
) -> Result<f64, Box<dyn Error>> {
    let start = Instant::now();
    let narrow = |values: &[f64]| {
        Vec::from_iter(
            values
                .as_chunks::<D>()
                .0
                .iter()
                .map(|row| row.map(|value| value as f32)),
        )
    };
    let (of_x, of_y) = (
        Tree::<D, B>::new_from_slice(&narrow(x))?,
        Tree::<D, B>::new_from_slice(&narrow(y))?,
    );
    let queries: Vec<[f32; D]> = of_x.iter().map(|(_, point)| point).collect();
    let (runs, built, mut done, mut sum) =
        (Vec::from_iter(queries.chunks(RUN)), Instant::now(), 0, 0.0);
    let distance = |tree: &Tree<D, B>, query, k| {
        let search = tree
            .query(query)
            .nearest_n::<SquaredEuclidean<f32>>(k)
            .without_items();
        let nearest = if sorted {
            search.execute()
        } else {
            search.within(f32::MAX).unsorted().execute()
        };
        nearest.iter().fold(0.0, |farthest: f32, neighbour| {
            farthest.max(neighbour.distance)
        })
    };
    // A prime stride visits the runs evenly.
    for index in (0..runs.len()).take_while(|_| built.elapsed() < BUDGET) {
        for query in runs[index * 1_000_003 % runs.len()] {
            sum += (distance(&of_y, query, k) / distance(&of_x, query, k.saturating_add(1))).ln();
            done += 1;
        }
    }
    black_box(sum);
    Ok((built - start).as_secs_f64()
        + built.elapsed().as_secs_f64() * queries.len() as f64 / f64::from(done))
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [x, y, dimension, ranks @ ..] = &arguments[..] else {
        return Err("expected X Y DIMENSION K…".into());
    };
    let read = |path| {
        std::fs::read(path).map(|bytes| {
            Vec::from_iter(
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&bytes| f64::from_le_bytes(bytes)),
            )
        })
    };
    let (x, y) = (read(x)?, read(y)?);
    macro_rules! variants {
        ($($d:literal)*) => {
            match dimension.parse()? {
                $($d => [seconds::<$d, 32>, seconds::<$d, 128>],)*
                _ => return Err("the peer is not built for this dimension".into()),
            }
        };
    }
    for seconds in variants!(1 2 3 5 8 10 16 32) {
        for (k, sorted) in ranks.iter().flat_map(|k| [(k, true), (k, false)]) {
            println!("kiddo {k} {}", seconds(&x, &y, k.parse()?, sorted)?);
        }
    }
    Ok(())
}
