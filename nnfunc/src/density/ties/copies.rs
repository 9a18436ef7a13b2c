//! Rows that repeat earlier ones, within a sample or across the two.

use crate::data::{RowIndex, Survivors, is_beyond_chance, least_rows, originals};
use crate::density::sample::{Copies, Sample, multiplicities};
use crate::density::tuning::MOST_REDUNDANCY;
use crate::place::Side;
use crate::random::Stream;
use crate::{Error, Note, Result};
use foldhash::HashMap;
use rayon::prelude::*;

/// Samples that know their copies. Each list is by sample.
#[derive(Default)]
pub(super) struct Marked {
    pub(super) samples: Vec<Sample>,
    /// For each row, a number that only its copies share, in either sample.
    pub(super) keys: Vec<Vec<u32>>,
    pub(super) survivors: Vec<Option<Survivors>>,
    pub(super) notes: Vec<Note>,
}

pub(super) fn mark(samples: Vec<Sample>, stream: Stream) -> Result<Marked> {
    let mut marked = Marked::default();
    let mut chance_of_tie = 0.0f64;
    let count = samples.len();
    for mut sample in samples {
        let side = Side::of(sample.side);
        let (originals, chance) = originals(&sample.points);
        chance_of_tie = chance_of_tie.max(chance);
        let originals = within_labels(originals, &sample.labels);
        let distinct = (0..)
            .zip(&originals)
            .filter(|(row, first)| row == *first)
            .count();
        if distinct < sample.len() {
            let rows = sample.len() - distinct;
            let side = Side::among(sample.side, count);
            marked.notes.push(Note::Repeated { side, rows });
            sample.copies = Some(Copies::new(originals));
        }
        let stream = stream.branch(sample.side);
        let (sample, survivors) = thinned(sample, stream);

        // Very uneven copies leave less than their distinct rows promise.
        let rows = distinct.min(2 * sample.effective_len().round() as usize);
        let needed = least_rows(sample.points.dimension());
        if rows < needed {
            return Err(Error::TooFewRows { side, rows, needed });
        }
        marked.samples.push(sample);
        marked.survivors.push(survivors);
    }

    let x = &marked.samples[0];
    marked
        .keys
        .push((0..x.len()).map(|row| x.original(row) as u32).collect());
    if let Some(y) = marked.samples.get(1) {
        let mut in_x = copies_in(x, y);
        let rows = in_x.iter().flatten().count();
        if is_beyond_chance(rows as f64, chance_of_tie * (x.len() * y.len()) as f64) {
            marked.notes.push(Note::Shared { rows });
        } else {
            in_x.fill(None);
        }
        let key = |row: usize| in_x[row].unwrap_or((x.len() + y.original(row)) as u32);
        marked.keys.push((0..y.len()).map(key).collect());
    }
    Ok(marked)
}

/// Rows with equal measurements are copies only if their labels are equal too.
fn within_labels(mut originals: Vec<u32>, labels: &[u32]) -> Vec<u32> {
    let mut firsts = HashMap::default();
    for ((row, original), &label) in (0..).zip(&mut originals).zip(labels) {
        if labels[*original as usize] != label {
            *original = *firsts.entry((*original, label)).or_insert(row);
        }
    }
    originals
}

/// For each row of `y`, the row of `x` that it is a copy of.
fn copies_in(x: &Sample, y: &Sample) -> Vec<Option<u32>> {
    let index = RowIndex::new(&x.points);
    let copy = |row: usize| {
        let equal = index.find(y.points.row(row));
        let first = equal.first()?.row;
        // If the equal rows of x are not copies of each other, rounding made them equal.
        (x.original(equal.last()?.row as usize) == first as usize).then_some(first)
    };
    (0..y.len()).into_par_iter().map(copy).collect()
}

/// Divides the number of copies of each row by one divisor, if every row has several or the mean is high.
fn thinned(sample: Sample, stream: Stream) -> (Sample, Option<Survivors>) {
    let Some(copies) = &sample.copies else {
        return (sample, None);
    };
    let fewest = copies
        .law
        .iter()
        .position(|&share| share > 0.0)
        .unwrap_or(1);
    let divisor = (copies.redundancy / MOST_REDUNDANCY).max(fewest as f64);
    if divisor == 1.0 {
        return (sample, None);
    }

    let mut rows = Vec::new();
    let mut originals = Vec::new();
    let mut survivors: Survivors = Vec::new();
    for (row, count) in multiplicities(&copies.originals).into_iter().enumerate() {
        if count == 0 {
            survivors.push(survivors[sample.original(row)]);
            continue;
        }
        // Rounding each count up or down at random keeps the law that the rows stand for.
        let kept = (f64::from(count) / divisor + stream.uniform(row)) as usize;
        let first = rows.len() as u32;
        survivors.push((kept > 0).then_some(first));
        rows.extend(std::iter::repeat_n(row as u32, kept));
        originals.extend(std::iter::repeat_n(first, kept));
    }
    (sample.select(&rows, Some(originals)), Some(survivors))
}
