//! Estimates about time series against their lags, each with its interval.

use super::canvas::{
    ACCENT, BAND_OPACITY, Chart, Drawn, INK, LINE_WIDTH, POINT_RADIUS, SIZE, chart, draw_arrow,
    draw_axes, padded, svg,
};
use crate::Result;
use crate::report::{Estimate, Interval};
use plotters::prelude::*;
use std::ops::Range;

/// The room below and above what is drawn, as shares of its height.
const ROOM: [f64; 2] = [0.08, 0.2];

/// With more lags than this, the marks would run into each other.
const MOST_MARKED_LAGS: usize = 60;

/// A bar is so wide, in steps between lags.
const BAR_WIDTH: f64 = 0.5;

struct Point {
    lag: f64,
    value: f64,
    interval: Interval,
}

/// Each of the `estimates` comes with its lag and its interval. There is at least one.
pub(super) fn plot(estimates: &[(isize, &Estimate, Interval)]) -> Result<String> {
    let point = |&(lag, estimate, interval): &(isize, &Estimate, Interval)| Point {
        lag: lag as f64,
        value: estimate.value,
        interval,
    };
    let mut points = Vec::from_iter(estimates.iter().map(point));
    points.sort_by(|a, b| a.lag.total_cmp(&b.lag));
    let (_, first, interval) = estimates[0];
    let ends = points
        .iter()
        .flat_map(|point| [point.interval.low, point.value, point.interval.high]);
    let values = padded(ends.chain([0.0]), first.standard_error, ROOM)?;
    let gaps = points
        .array_windows()
        .map(|[last, next]| next.lag - last.lag);
    let step = gaps
        .filter(|&gap| gap > 0.0)
        .reduce(f64::min)
        .unwrap_or(1.0);
    let lags = points[0].lag - step..points[points.len() - 1].lag + step;

    let name = first.name.split(" at lag").next().unwrap_or_default();
    let title = format!("{name}, with {}s", interval.title());
    Ok(svg(SIZE, |area| {
        let mut chart = chart(area, &title, lags.clone(), values.clone())?;
        let whole = |lag: &f64| {
            if lag.fract() == 0.0 {
                format!("{}", lag + 0.0)
            } else {
                String::new()
            }
        };
        draw_axes(&mut chart, "lag (rows)", &whole, first)?;
        chart.draw_series([PathElement::new(
            [(lags.start, 0.0), (lags.end, 0.0)],
            BLACK.mix(0.4),
        )])?;
        draw_points(&mut chart, &points, step, &values)
    }))
}

fn draw_points(
    chart: &mut Chart<'_, '_>,
    points: &[Point],
    step: f64,
    values: &Range<f64>,
) -> Drawn {
    let is_marked = points.len() <= MOST_MARKED_LAGS;
    let half = 0.5 * step * if is_marked { BAR_WIDTH } else { 1.0 };
    for Point { lag, interval, .. } in points {
        let top = interval.high.min(values.end);
        let corners = [
            (lag - half, interval.low.max(values.start)),
            (lag + half, top),
        ];
        chart.draw_series([Rectangle::new(
            corners,
            ACCENT.mix(2.0 * BAND_OPACITY).filled(),
        )])?;
        if interval.high.is_infinite() {
            draw_arrow(chart, (*lag, top), true, "")?;
        }
    }
    let centres = points.iter().map(|point| (point.lag, point.value));
    chart.draw_series([PathElement::new(
        Vec::from_iter(centres.clone()),
        INK.stroke_width(LINE_WIDTH),
    )])?;
    let marks = centres
        .filter(|_| is_marked)
        .map(|centre| Circle::new(centre, POINT_RADIUS, INK.filled()));
    chart.draw_series(marks)?;
    Ok(())
}
