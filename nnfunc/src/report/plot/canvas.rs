//! The colours, the frame and the axes that all pictures share.

use crate::report::Estimate;
use crate::{Error, Result};
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::ops::Range;

pub(super) const INK: RGBColor = RGBColor(31, 84, 147);
pub(super) const ACCENT: RGBColor = RGBColor(196, 78, 36);
pub(super) const BAND_OPACITY: f64 = 0.13;
pub(super) const TITLE_FONT: (&str, u32) = ("sans-serif", 22);
pub(super) const LABEL_FONT: (&str, u32) = ("sans-serif", 15);

// Lengths in pixels.
pub(super) const SIZE: (u32, u32) = (720, 440);
const MARGIN: u32 = 16;
const BOTTOM_LABELS_HEIGHT: u32 = 44;
const VALUE_LABELS_WIDTH: u32 = 76;
pub(super) const LINE_WIDTH: u32 = 2;
pub(super) const POINT_RADIUS: i32 = 4;
const ARROW_HALF_WIDTH: i32 = 7;
const ARROW_LENGTH: i32 = 16;

const VALUE_LABELS: usize = 6;

/// An axis spans at least this share of its values' size, and at least the next constant, so that its ticks differ.
const LEAST_RELATIVE_HEIGHT: f64 = 1e-8;
const LEAST_HEIGHT: f64 = 1e-290;

pub(super) type Area<'svg> = DrawingArea<SVGBackend<'svg>, Shift>;
pub(super) type Chart<'a, 'svg> =
    ChartContext<'a, SVGBackend<'svg>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
pub(super) type Drawn<T = ()> = std::result::Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// The text of what is drawn on a white page.
pub(super) fn svg(size: (u32, u32), draw: impl FnOnce(&Area<'_>) -> Drawn) -> String {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, size).into_drawing_area();
    area.fill(&WHITE)
        .and_then(|()| draw(&area))
        .and_then(|()| area.present())
        .expect("drawing into a string does not fail");
    drop(area);
    text
}

/// An axis for the finite ones among the `values`, at least this high, with `room` below and above as shares of that.
pub(super) fn padded(
    values: impl Iterator<Item = f64> + Clone,
    least_height: f64,
    room: [f64; 2],
) -> Result<Range<f64>> {
    let shown = values.filter(|value| value.is_finite());
    let low = shown.clone().fold(f64::INFINITY, f64::min);
    let high = shown.fold(f64::NEG_INFINITY, f64::max);
    let height = (high - low)
        .max(least_height)
        .max(LEAST_RELATIVE_HEIGHT * high.abs())
        .max(LEAST_HEIGHT);
    let axis = low - room[0] * height..high + room[1] * height;
    if (axis.end - axis.start).is_finite() {
        Ok(axis)
    } else {
        Err(Error::OutOfRange)
    }
}

/// The backend escapes markup. XML has no way at all to write the characters that are replaced here.
pub(super) fn writable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}

pub(super) fn chart<'a, 'svg>(
    area: &'a Area<'svg>,
    title: &str,
    across: Range<f64>,
    values: Range<f64>,
) -> Drawn<Chart<'a, 'svg>> {
    ChartBuilder::on(area)
        .caption(writable(title), TITLE_FONT)
        .margin(MARGIN)
        .x_label_area_size(BOTTOM_LABELS_HEIGHT)
        .y_label_area_size(VALUE_LABELS_WIDTH)
        .build_cartesian_2d(across, values)
}

/// The bottom axis has this `title` and these `labels`. The other has the unit and the digits of an `estimate`.
pub(super) fn draw_axes(
    chart: &mut Chart<'_, '_>,
    title: &str,
    labels: &dyn Fn(&f64) -> String,
    estimate: &Estimate,
) -> Drawn {
    let value_title = match estimate.unit {
        Some(unit) => format!("estimate ({unit})"),
        None => "estimate".to_owned(),
    };
    chart
        .configure_mesh()
        .disable_mesh()
        .label_style(LABEL_FONT)
        .x_desc(title)
        .x_label_formatter(labels)
        .y_desc(value_title)
        .y_labels(VALUE_LABELS)
        .y_label_formatter(&|value| estimate.rounded(*value))
        .draw()
}

/// Marks an open end with an arrow whose tip is at the edge of the picture.
pub(super) fn draw_arrow(
    chart: &mut Chart<'_, '_>,
    tip: (f64, f64),
    is_upward: bool,
    caption: &'static str,
) -> Drawn {
    // Pixels count downwards.
    let base = if is_upward {
        ARROW_LENGTH
    } else {
        -ARROW_LENGTH
    };
    let head = [(0, 0), (-ARROW_HALF_WIDTH, base), (ARROW_HALF_WIDTH, base)];
    let style = TextStyle::from(LABEL_FONT)
        .color(&ACCENT)
        .pos(Pos::new(HPos::Left, VPos::Center));
    let arrow = EmptyElement::at(tip)
        + Polygon::new(head, ACCENT.filled())
        + Text::new(caption, (ARROW_LENGTH, base), style);
    chart.draw_series([arrow])?;
    Ok(())
}
