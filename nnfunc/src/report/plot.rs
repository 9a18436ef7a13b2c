//! The estimate at each rank, its extrapolation to radius zero, and the interval, as SVG.

use super::{Estimate, Interval};
use crate::{Error, Result};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::ops::Range;

const INK: RGBColor = RGBColor(31, 84, 147);
const ACCENT: RGBColor = RGBColor(196, 78, 36);
const BAND_OPACITY: f64 = 0.13;
const TITLE_FONT: (&str, u32) = ("sans-serif", 22);
const LABEL_FONT: (&str, u32) = ("sans-serif", 15);

// Lengths in pixels.
const SIZE: (u32, u32) = (720, 440);
const MARGIN: u32 = 16;
const RADIUS_LABELS_HEIGHT: u32 = 44;
const VALUE_LABELS_WIDTH: u32 = 76;
const LINE_WIDTH: u32 = 2;
const POINT_RADIUS: i32 = 4;
const ESTIMATE_RADIUS: i32 = 6;
const KEY_WIDTH: i32 = 18;
const KEY_HALF_HEIGHT: i32 = 5;
const ARROW_HALF_WIDTH: i32 = 7;
const ARROW_LENGTH: i32 = 16;

/// A longer name would not fit the title.
const MOST_TITLE_CHARACTERS: usize = 45;
const VALUE_LABELS: usize = 6;

/// The radii from 0 to 1, with room for the marks at both ends.
const RADII: Range<f64> = -0.03..1.03;

/// The room below what is drawn, and that above, which holds the legend. Both are shares of its height.
const ROOM_BELOW: f64 = 0.25;
const ROOM_ABOVE: f64 = 0.5;

/// The axis spans at least this share of its values' size, and at least the next constant, so that its ticks differ.
const LEAST_RELATIVE_HEIGHT: f64 = 1e-8;
const LEAST_HEIGHT: f64 = 1e-290;

type Chart<'a, 'svg> =
    ChartContext<'a, SVGBackend<'svg>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

impl Estimate {
    /// An SVG picture of the estimate at each rank, its extrapolation to radius zero, and the interval at a level such as
    /// 0.95. An open end of the interval is an arrow. Without a [`curve`](Estimate::curve) it shows the rest.
    ///
    /// # Errors
    ///
    /// If the level is not between 0 and 1, or the values span more than a float can hold.
    pub fn plot(&self, level: f64) -> Result<String> {
        let mut svg = String::new();
        Picture::new(self, self.interval_at(level)?)?
            .draw(&mut svg)
            .expect("drawing into a string does not fail");
        Ok(svg)
    }
}

struct Picture<'a> {
    estimate: &'a Estimate,
    interval: Interval,
    /// From the bottom of the axis to its top.
    values: Range<f64>,
    highest_rank: f64,
}

impl<'a> Picture<'a> {
    fn new(estimate: &'a Estimate, interval: Interval) -> Result<Self> {
        let on_curve = estimate
            .curve
            .iter()
            .flat_map(|point| [point.value, point.fitted]);
        let shown = on_curve
            .chain([interval.low, interval.high])
            .filter(|value| value.is_finite());
        let low = shown.clone().fold(estimate.value, f64::min);
        let high = shown.fold(estimate.value, f64::max);
        let height = (high - low)
            .max(estimate.standard_error)
            .max(LEAST_RELATIVE_HEIGHT * high.abs())
            .max(LEAST_HEIGHT);
        let values = low - ROOM_BELOW * height..high + ROOM_ABOVE * height;
        if !(values.end - values.start).is_finite() {
            return Err(Error::OutOfRange);
        }
        let ranks = estimate.curve.iter().map(|point| point.rank);
        Ok(Self {
            estimate,
            interval,
            values,
            highest_rank: ranks.fold(1.0, f64::max),
        })
    }

    fn draw(&self, svg: &mut String) -> Drawn {
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(self.title(), TITLE_FONT)
            .margin(MARGIN)
            .x_label_area_size(RADIUS_LABELS_HEIGHT)
            .y_label_area_size(VALUE_LABELS_WIDTH)
            .build_cartesian_2d(RADII, self.values.clone())?;
        self.draw_axes(&mut chart)?;
        self.draw_interval(&mut chart)?;
        if !self.estimate.curve.is_empty() {
            self.draw_curve(&mut chart)?;
        }
        let centre = (0.0, self.estimate.value);
        chart.draw_series([Circle::new(centre, ESTIMATE_RADIUS, ACCENT.filled())])?;
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .background_style(WHITE)
            .label_font(LABEL_FONT)
            .draw()?;
        area.present()
    }

    /// The backend escapes markup. XML has no way at all to write the characters that are replaced here.
    fn title(&self) -> String {
        let is_unwritable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        let name = self.estimate.name.replace(is_unwritable, " ");
        let mut title: String = name.chars().take(MOST_TITLE_CHARACTERS).collect();
        if title.len() < name.len() {
            title.push('…');
        }
        format!("{title}: {}", self.estimate.rounded(self.estimate.value))
    }

    fn draw_axes(&self, chart: &mut Chart<'_, '_>) -> Drawn {
        let value_title = match self.estimate.unit {
            Some(unit) => format!("estimate ({unit})"),
            None => "estimate".to_owned(),
        };
        let radius_title = format!(
            "radius of the ball, relative to that at rank {:.0}",
            self.highest_rank
        );
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style(LABEL_FONT)
            .x_desc(radius_title)
            .y_desc(value_title)
            .y_labels(VALUE_LABELS)
            .y_label_formatter(&|value| self.estimate.rounded(*value))
            .draw()
    }

    fn draw_interval(&self, chart: &mut Chart<'_, '_>) -> Drawn {
        let Interval { low, high, .. } = self.interval;
        let bottom = low.max(self.values.start);
        let top = high.min(self.values.end);
        let fill = ACCENT.mix(BAND_OPACITY).filled();
        let [from, to] = [low, high].map(|end| self.estimate.rounded(end));
        chart
            .draw_series([Rectangle::new([(0.0, bottom), (1.0, top)], fill)])?
            .label(format!("{} {from} to {to}", self.interval.title()))
            .legend(move |(x, y)| {
                let corners = [
                    (x, y - KEY_HALF_HEIGHT),
                    (x + KEY_WIDTH, y + KEY_HALF_HEIGHT),
                ];
                Rectangle::new(corners, fill)
            });
        let bar = [(0.0, bottom), (0.0, top)];
        chart.draw_series([PathElement::new(bar, ACCENT.stroke_width(LINE_WIDTH))])?;
        draw_end(chart, low, bottom)?;
        draw_end(chart, high, top)
    }

    fn draw_curve(&self, chart: &mut Chart<'_, '_>) -> Drawn {
        let curve = &self.estimate.curve;
        let exponent = (self.estimate.dimension as f64).recip();
        let radius = |rank: f64| (rank / self.highest_rank).powf(exponent);

        let stroke = ACCENT.stroke_width(LINE_WIDTH);
        let mut fitted = vec![(0.0, self.estimate.value)];
        fitted.extend(curve.iter().map(|point| (radius(point.rank), point.fitted)));
        chart
            .draw_series([PathElement::new(fitted, stroke)])?
            .label("extrapolation to radius zero")
            .legend(move |(x, y)| PathElement::new([(x, y), (x + KEY_WIDTH, y)], stroke));

        let centres = curve.iter().map(|point| (radius(point.rank), point.value));
        chart
            .draw_series(centres.map(|centre| Circle::new(centre, POINT_RADIUS, INK.filled())))?
            .label("estimate at each rank")
            .legend(|(x, y)| Circle::new((x + KEY_WIDTH / 2, y), POINT_RADIUS, INK.filled()));
        Ok(())
    }
}

/// Closes the band with a line at a finite `end`. At an infinite one, points past the `edge` of the picture.
fn draw_end(chart: &mut Chart<'_, '_>, end: f64, edge: f64) -> Drawn {
    if end.is_finite() {
        chart.draw_series([PathElement::new([(0.0, end), (1.0, end)], ACCENT)])?;
        return Ok(());
    }
    // Pixels count downwards.
    let (base, caption) = if end > 0.0 {
        (ARROW_LENGTH, "no upper bound")
    } else {
        (-ARROW_LENGTH, "no lower bound")
    };
    let head = [(0, 0), (-ARROW_HALF_WIDTH, base), (ARROW_HALF_WIDTH, base)];
    let style = TextStyle::from(LABEL_FONT)
        .color(&ACCENT)
        .pos(Pos::new(HPos::Left, VPos::Center));
    let arrow = EmptyElement::at((0.0, edge))
        + Polygon::new(head, ACCENT.filled())
        + Text::new(caption, (ARROW_LENGTH, base), style);
    chart.draw_series([arrow])?;
    Ok(())
}
