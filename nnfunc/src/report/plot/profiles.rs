//! A drift as the two distributions of each column that drifted.

use super::canvas::{ACCENT, Drawn, INK};
use super::page::{
    GREY, HEAD_HEIGHT, MARGIN, MOST_NAME_LETTERS, Page, Pixel, TEXT_SIZE, page, shortened, ticks,
};
use crate::report::tables::{Bars, Profile};
use crate::{Drift, TableSummary};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const PANELS_IN_A_ROW: usize = 3;

// Lengths in pixels, within a panel.
const PANEL: Pixel = (380, 290);
const TITLE_HEIGHT: i32 = 46;
const BARS_LEFT: i32 = 46;
const BARS_SIZE: Pixel = (300, 140);
const MISSING_WIDTH: i32 = 40;
const GAP: i32 = 5;
const SMALL_TEXT: i32 = 12;

const MOST_LABEL_LETTERS: usize = 12;
const COLOURS: [RGBColor; 2] = [INK, ACCENT];
const SECONDS_IN_A_DAY: f64 = 86_400.0;

pub(super) fn plot(summary: &TableSummary<'_>, drift: &Drift) -> String {
    let overall = summary.overall(drift);
    let title = format!(
        "{} of the whole: {} {}",
        overall.name,
        overall.rounded(overall.value),
        summary.unit
    );
    let drifted = drift
        .scores
        .iter()
        .filter(|entry| entry.score.is_discovery())
        .count();
    let which = match drifted {
        0 => "No single column surely drifted, and this is the nearest".to_owned(),
        _ if drifted > drift.profiles.len() => format!(
            "The first {} of {drifted} columns that drifted",
            drift.profiles.len()
        ),
        _ => "The columns that drifted".to_owned(),
    };
    let explains = format!(
        "{which}. Shares of the rows: X is blue, Y is red, and the end bars hold the tails."
    );
    let across = drift.profiles.len().min(PANELS_IN_A_ROW) as i32;
    let down = drift.profiles.len().div_ceil(PANELS_IN_A_ROW) as i32;
    page(
        (2 * MARGIN + across * PANEL.0, HEAD_HEIGHT + down * PANEL.1),
        &title,
        &explains,
        |page| {
            for (index, profile) in (0..).zip(&drift.profiles) {
                let corner = (
                    MARGIN + index % across * PANEL.0,
                    HEAD_HEIGHT + index / across * PANEL.1,
                );
                let name = shortened(&profile.entry.column.label(), MOST_NAME_LETTERS);
                let value = format!(
                    "{:.4} {}",
                    summary.shown(&profile.entry.score).value,
                    summary.unit
                );
                page.text(
                    &name,
                    (corner.0, corner.1 + TEXT_SIZE / 2),
                    HPos::Left,
                    TEXT_SIZE,
                    BLACK,
                )?;
                page.text(
                    &value,
                    (corner.0, corner.1 + 2 * SMALL_TEXT),
                    HPos::Left,
                    SMALL_TEXT,
                    GREY,
                )?;
                draw_profile(
                    page,
                    profile,
                    (corner.0 + BARS_LEFT, corner.1 + TITLE_HEIGHT + BARS_SIZE.1),
                )?;
            }
            Ok(())
        },
    )
}

/// `origin` is the lower left corner of the bars.
fn draw_profile(page: &Page<'_, '_>, profile: &Profile, origin: Pixel) -> Drawn {
    let (left, bottom) = origin;
    let highest = profile.shares.iter().flatten().copied().fold(0.0, f64::max);
    let top_of = |share: f64| bottom - (share / highest * f64::from(BARS_SIZE.1)).round() as i32;
    for (percent, label) in ticks(0.0, 100.0 * highest, 4) {
        let y = top_of(percent / 100.0);
        page.line([(left, y), (left + BARS_SIZE.0, y)], GREY.mix(0.3))?;
        page.text(
            &format!("{label}%"),
            (left - GAP, y),
            HPos::Right,
            SMALL_TEXT,
            GREY,
        )?;
    }
    let draw_pair = |bar: usize, from: i32, to: i32| {
        let half = (0.42 * f64::from(to - from)).round().max(1.0) as i32;
        let middle = (from + to) / 2;
        page.rectangle(
            [
                (middle - half, top_of(profile.shares[0][bar])),
                (middle, bottom),
            ],
            COLOURS[0],
        )?;
        page.rectangle(
            [
                (middle, top_of(profile.shares[1][bar])),
                (middle + half, bottom),
            ],
            COLOURS[1],
        )
    };

    let bars = profile.shares[0].len() - 1;
    let mut width = BARS_SIZE.0;
    if profile.shares.iter().any(|shares| shares[bars] > 0.0) {
        width -= MISSING_WIDTH;
        let right = left + BARS_SIZE.0;
        draw_pair(bars, right - MISSING_WIDTH / 2, right)?;
        page.upright_text(
            "(missing)",
            (right - MISSING_WIDTH / 4, bottom + GAP),
            SMALL_TEXT,
        )?;
    }
    let at = |bar: f64| left + (bar / bars as f64 * f64::from(width)).round() as i32;
    (0..bars).try_for_each(|bar| draw_pair(bar, at(bar as f64), at(bar as f64 + 1.0)))?;
    match profile.bars {
        Bars::Labels(ref labels) => (0..).zip(labels).try_for_each(|(bar, label)| {
            page.upright_text(
                &shortened(label, MOST_LABEL_LETTERS),
                (at(f64::from(bar) + 0.5), bottom + GAP),
                SMALL_TEXT,
            )
        }),
        Bars::Bins {
            start,
            width,
            are_times,
        } => {
            for (tick, label) in labels(start, start + width * bars as f64, are_times) {
                let x = at((tick - start) / width);
                page.line([(x, bottom), (x, bottom + GAP)], GREY)?;
                page.text(
                    &label,
                    (x, bottom + GAP + SMALL_TEXT),
                    HPos::Center,
                    SMALL_TEXT,
                    BLACK,
                )?;
            }
            Ok(())
        }
    }
}

fn labels(low: f64, high: f64, are_times: bool) -> Vec<(f64, String)> {
    let span = high - low;
    if !(span.is_finite() && span > 1e-9 * high.abs().max(low.abs()) && span > 1e-290) {
        return Vec::new();
    } else if !are_times {
        return ticks(low, high, 5);
    }
    let form = if span > 3.0 * SECONDS_IN_A_DAY {
        "%Y-%m-%d"
    } else {
        "%m-%d %H:%M"
    };
    let label = |share: f64| {
        let seconds = low + share * span;
        Some((
            seconds,
            chrono::DateTime::from_timestamp(seconds as i64, 0)?
                .format(form)
                .to_string(),
        ))
    };
    [0.1, 0.5, 0.9].into_iter().filter_map(label).collect()
}
