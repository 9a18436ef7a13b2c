//! A matrix as a heat map, on the scale of a correlation.

use super::canvas::{Drawn, INK};
use super::page::{
    GREY, HEAD_HEIGHT, MARGIN, MOST_NAME_LETTERS, Page, TEXT_SIZE, page, shortened, ticks, widest,
};
use crate::InformationMatrix;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// With more columns, those with the strongest pairs are shown.
const MOST_COLUMNS: usize = 200;

// Lengths in pixels. Cells shrink from the first to the second so that the map stays about as wide as the third.
const CELL_SIZES: [i32; 2] = [44, 12];
const MAP_SIZE: i32 = 720;
const LEAST_NUMBERED_CELL: i32 = 34;
const GAP: i32 = 6;
const KEY_WIDTH: i32 = 16;
const KEY_STEPS: i32 = 50;
const KEY_STEP_HEIGHT: i32 = 4;

/// The weakest pair has at least this shade, unless its correlation is lower still.
const PALEST: f64 = 0.15;

const DIAGONAL: RGBColor = RGBColor(225, 225, 225);

pub(super) fn plot(matrix: &InformationMatrix) -> String {
    let columns = shown(matrix);
    let count = columns.len() as i32;
    let white = start_of_key(matrix);
    let cell = (MAP_SIZE / count.max(1)).clamp(CELL_SIZES[1], CELL_SIZES[0]);
    let text_size = TEXT_SIZE.min(cell - 2);
    let names = Vec::from_iter(
        columns
            .iter()
            .map(|&column| shortened(&matrix.columns[column].label(), MOST_NAME_LETTERS)),
    );
    let room = widest(&names, text_size) + GAP;
    let left = MARGIN + room;
    let right = left + count * cell;
    let bottom = HEAD_HEIGHT + count * cell;

    let mut title = "Information in each pair of columns".to_owned();
    if columns.len() < matrix.columns.len() {
        title += &format!(": {count} of {}", matrix.columns.len());
    }
    let explains = "As the correlation of two normal columns with as much. A pair that may be chance is white.";
    let height = (bottom + room).max(HEAD_HEIGHT + KEY_STEPS * KEY_STEP_HEIGHT) + MARGIN;
    page((right + 6 * MARGIN, height), &title, explains, |page| {
        for (row, &a) in columns.iter().enumerate() {
            let top = HEAD_HEIGHT + row as i32 * cell;
            page.text(
                &names[row],
                (left - GAP, top + cell / 2),
                HPos::Right,
                text_size,
                BLACK,
            )?;
            page.upright_text(
                &names[row],
                (left + row as i32 * cell + cell / 2, bottom + GAP),
                text_size,
            )?;
            for (x, &b) in (left..).step_by(cell as usize).zip(&columns) {
                let corners = [(x, top), (x + cell, top + cell)];
                match matrix.get(a, b) {
                    None => page.rectangle(corners, DIAGONAL)?,
                    Some(score) if score.is_discovery() => {
                        let correlation = score.correlation();
                        let shade = (correlation - white) / (1.0 - white);
                        page.rectangle(corners, INK.mix(shade))?;
                        if cell >= LEAST_NUMBERED_CELL {
                            let colour = if shade > 0.6 { WHITE } else { BLACK };
                            page.text(
                                &format!("{correlation:.2}"),
                                (x + cell / 2, top + cell / 2),
                                HPos::Center,
                                text_size,
                                colour,
                            )?;
                        }
                    }
                    Some(_) => {}
                }
            }
        }
        page.line(
            [
                (left, HEAD_HEIGHT),
                (right, HEAD_HEIGHT),
                (right, bottom),
                (left, bottom),
                (left, HEAD_HEIGHT),
            ],
            GREY,
        )?;
        draw_key(page, right + MARGIN, white)
    })
}

/// The columns that have a score, in their order.
fn shown(matrix: &InformationMatrix) -> Vec<usize> {
    let all = 0..matrix.columns.len();
    let strongest = |a: usize| {
        Some((
            a,
            all.clone()
                .filter_map(|b| Some(matrix.get(a, b)?.value))
                .reduce(f64::max)?,
        ))
    };
    let mut columns = Vec::from_iter(all.clone().filter_map(strongest));
    columns.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut columns = Vec::from_iter(
        columns
            .into_iter()
            .take(MOST_COLUMNS)
            .map(|(column, _)| column),
    );
    columns.sort_unstable();
    columns
}

/// The correlation that is white. If all are high, a key from 0 would give them one colour.
fn start_of_key(matrix: &InformationMatrix) -> f64 {
    let correlations = matrix
        .scores
        .iter()
        .map(|score| f64::from(score.is_discovery()) * score.correlation());
    let least = correlations.fold(0.999, f64::min);
    ((least - PALEST) / (1.0 - PALEST)).max(0.0)
}

fn draw_key(page: &Page<'_, '_>, left: i32, white: f64) -> Drawn {
    let at = |shade: f64| {
        HEAD_HEIGHT + ((1.0 - shade) * f64::from(KEY_STEPS * KEY_STEP_HEIGHT)).round() as i32
    };
    for step in 0..KEY_STEPS {
        let [low, high] = [step, step + 1].map(|step| f64::from(step) / f64::from(KEY_STEPS));
        page.rectangle(
            [(left, at(high)), (left + KEY_WIDTH, at(low))],
            INK.mix(0.5 * (low + high)),
        )?;
    }
    for (tick, label) in ticks(white, 1.0, 6) {
        page.text(
            &label,
            (left + KEY_WIDTH + GAP, at((tick - white) / (1.0 - white))),
            HPos::Left,
            TEXT_SIZE,
            GREY,
        )?;
    }
    Ok(())
}
