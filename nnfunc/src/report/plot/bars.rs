//! A ranking as bars, each with its interval.

use super::canvas::{ACCENT, Drawn, INK};
use super::page::{
    GREY, HEAD_HEIGHT, MARGIN, MOST_NAME_LETTERS, Page, TEXT_SIZE, page, shortened, ticks, widest,
};
use crate::report::interval;
use crate::{Ranking, TableSummary};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// A picture of more would be too long to read.
const MOST_BARS: usize = 200;

// Lengths in pixels.
const ROW_HEIGHT: i32 = 22;
const BAR_HALF_HEIGHT: i32 = 7;
const CAP_HALF_HEIGHT: i32 = 4;
const ARROW_LENGTH: i32 = 12;
const AXIS_LENGTH: i32 = 520;
const GAP: i32 = 10;

const TICKS: usize = 6;
const PALE: f64 = 0.3;

pub(super) fn plot(summary: &TableSummary<'_>, ranking: &Ranking) -> String {
    let entries = &ranking.scores[..ranking.scores.len().min(MOST_BARS)];
    let names = Vec::from_iter(
        entries
            .iter()
            .map(|entry| shortened(&entry.column.label(), MOST_NAME_LETTERS)),
    );
    let shown = Vec::from_iter(entries.iter().map(|entry| summary.shown(&entry.score)));
    let ends = shown
        .iter()
        .flat_map(|shown| [shown.value, shown.interval[1]]);
    let most = ends.filter(|end| end.is_finite()).fold(1e-6, f64::max);
    let axis = Axis {
        left: MARGIN + widest(&names, TEXT_SIZE) + GAP,
        // An open end needs room for its arrow.
        end: 1.08 * most,
    };

    let top = HEAD_HEIGHT + ROW_HEIGHT;
    let bottom = top + ROW_HEIGHT * entries.len() as i32;
    let mut title = match (ranking.is_selection, summary.unit) {
        (true, unit) => format!("What each selected column adds ({unit})"),
        (false, unit) => format!("What each column tells of the target ({unit})"),
    };
    if entries.len() < ranking.scores.len() {
        title += &format!(": the best {MOST_BARS} of {}", ranking.scores.len());
    }
    let interval = interval::title(summary.level.share());
    let explains =
        format!("Lines are {interval}s, and an arrow has no upper end. A pale bar may be chance.");
    let size = (
        axis.left + AXIS_LENGTH + 3 * MARGIN,
        bottom + ROW_HEIGHT + MARGIN,
    );
    page(size, &title, &explains, |page| {
        for (tick, label) in ticks(0.0, axis.end, TICKS) {
            page.line(
                [(axis.at(tick), top), (axis.at(tick), bottom)],
                GREY.mix(PALE),
            )?;
            for y in [top - ROW_HEIGHT / 2, bottom + ROW_HEIGHT / 2] {
                page.text(&label, (axis.at(tick), y), HPos::Center, TEXT_SIZE, GREY)?;
            }
        }
        for (index, (entry, shown)) in entries.iter().zip(&shown).enumerate() {
            let y = top + ROW_HEIGHT * index as i32 + ROW_HEIGHT / 2;
            page.text(
                &names[index],
                (axis.left - GAP, y),
                HPos::Right,
                TEXT_SIZE,
                BLACK,
            )?;
            let corners = [
                (axis.left, y - BAR_HALF_HEIGHT),
                (axis.at(shown.value), y + BAR_HALF_HEIGHT),
            ];
            page.rectangle(
                corners,
                INK.mix(if entry.score.is_discovery() {
                    2.0 * PALE
                } else {
                    0.5 * PALE
                }),
            )?;
            axis.draw_interval(page, shown.interval, y)?;
        }
        Ok(())
    })
}

/// From 0 to the `end`.
struct Axis {
    left: i32,
    end: f64,
}

impl Axis {
    fn at(&self, value: f64) -> i32 {
        self.left + ((value / self.end).clamp(0.0, 1.0) * f64::from(AXIS_LENGTH)).round() as i32
    }

    fn draw_interval(&self, page: &Page<'_, '_>, ends: [f64; 2], y: i32) -> Drawn {
        page.line(ends.map(|end| (self.at(end), y)), BLACK)?;
        for end in ends {
            let x = self.at(end);
            if end.is_finite() {
                page.line([(x, y - CAP_HALF_HEIGHT), (x, y + CAP_HALF_HEIGHT)], BLACK)?;
            } else {
                let base = x - ARROW_LENGTH;
                page.triangle(
                    [
                        (x, y),
                        (base, y - BAR_HALF_HEIGHT),
                        (base, y + BAR_HALF_HEIGHT),
                    ],
                    ACCENT,
                )?;
            }
        }
        Ok(())
    }
}
