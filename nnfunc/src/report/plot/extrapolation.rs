//! The estimate at each rank, its extrapolation to radius zero, and the interval, as SVG.

use super::canvas::{
    ACCENT, BAND_OPACITY, Chart, Drawn, INK, LABEL_FONT, LINE_WIDTH, POINT_RADIUS, SIZE, chart,
    draw_arrow, draw_axes, padded, svg,
};
use super::page::{GREY, MARGIN, TEXT_SIZE};
use crate::Result;
use crate::report::{Estimate, Interval};
use plotters::prelude::*;
use std::ops::Range;

// Lengths in pixels.
const ESTIMATE_RADIUS: i32 = 6;
const KEY_WIDTH: i32 = 18;
const KEY_HALF_HEIGHT: i32 = 5;
const CAPTION_LINE_HEIGHT: i32 = 18;

const CAPTION: [&str; 2] = [
    "The line need not follow the dots. They share their rows, so they stray together, most at small radii.",
    "Its end also allows for what no ball shows, such as tails and fine structure.",
];

/// A longer name would not fit the title.
const MOST_TITLE_CHARACTERS: usize = 45;

/// The radii from 0 to 1, with room for the marks at both ends.
const RADII: Range<f64> = -0.03..1.03;

/// The room below what is drawn, and that above, which holds the legend. Both are shares of its height.
const ROOM: [f64; 2] = [0.25, 0.5];

pub(super) fn plot(estimate: &Estimate, interval: Interval) -> Result<String> {
    let on_curve = estimate
        .curve
        .iter()
        .flat_map(|point| [point.value, point.fitted]);
    let shown = on_curve.chain([interval.low, estimate.value, interval.high]);
    let ranks = estimate.curve.iter().map(|point| point.rank);
    let picture = Picture {
        estimate,
        interval,
        values: padded(shown, estimate.standard_error, ROOM)?,
        highest_rank: ranks.fold(1.0, f64::max),
    };
    let caption = if estimate.curve.is_empty() {
        &[]
    } else {
        &CAPTION[..]
    };
    let size = (
        SIZE.0,
        SIZE.1 + CAPTION_LINE_HEIGHT as u32 * caption.len() as u32,
    );
    Ok(svg(size, |area| {
        let (above, below) = area.split_vertically(SIZE.1 - MARGIN as u32 / 2);
        let style = TextStyle::from((LABEL_FONT.0, TEXT_SIZE)).color(&GREY);
        for (line, text) in (0..).zip(caption) {
            below.draw_text(text, &style, (MARGIN, line * CAPTION_LINE_HEIGHT))?;
        }
        picture.draw(chart(
            &above,
            &picture.title(),
            RADII,
            picture.values.clone(),
        )?)
    }))
}

struct Picture<'a> {
    estimate: &'a Estimate,
    interval: Interval,
    /// From the bottom of the axis to its top.
    values: Range<f64>,
    highest_rank: f64,
}

impl Picture<'_> {
    fn draw<'a, 'svg: 'a>(&self, mut chart: Chart<'a, 'svg>) -> Drawn {
        let radius_title = format!(
            "radius of the ball, relative to that at rank {:.0}",
            self.highest_rank
        );
        draw_axes(
            &mut chart,
            &radius_title,
            &|radius| format!("{radius:.1}"),
            self.estimate,
        )?;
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
            .draw()
    }

    fn title(&self) -> String {
        let name = &self.estimate.name;
        let mut title: String = name.chars().take(MOST_TITLE_CHARACTERS).collect();
        if title.len() < name.len() {
            title.push('…');
        }
        format!("{title}: {}", self.estimate.rounded(self.estimate.value))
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
    let caption = if end > 0.0 {
        "no upper bound"
    } else {
        "no lower bound"
    };
    draw_arrow(chart, (0.0, edge), end > 0.0, caption)
}
