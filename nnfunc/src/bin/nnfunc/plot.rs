//! The estimate at each rank, its extrapolation to radius zero, and the interval.

use crate::failure::{Failure, Result};
use crate::report::Report;
use nnfunc::{Estimate, Interval};
use plotters::prelude::*;
use std::path::Path;

const INK: RGBColor = RGBColor(31, 84, 147);
const ACCENT: RGBColor = RGBColor(196, 78, 36);

pub(crate) fn draw(report: &Report, path: &Path) -> Result<()> {
    let ((estimate, interval), mut svg) = (&report.estimates[0], String::new());
    let written = chart(estimate, interval, &mut svg).and_then(|()| Ok(std::fs::write(path, svg)?));
    written.map_err(|error| Failure::data(error).within(path.display()))
}

fn chart(
    estimate: &Estimate,
    interval: &Interval,
    svg: &mut String,
) -> std::result::Result<(), Box<dyn std::error::Error>> {
    let highest = estimate.curve.last().map_or(1.0, |point| point.rank);
    let radius = |rank: f64| (rank / highest).powf((estimate.dimension as f64).recip());
    let shown = estimate.curve.iter().map(|point| point.value).chain([
        estimate.value,
        interval.low,
        interval.high,
    ]);
    let (low, high) = shown
        .filter(|value| value.is_finite())
        .fold((f64::MAX, f64::MIN), |(low, high), value| {
            (low.min(value), high.max(value))
        });
    let margin = (0.2 * (high - low)).max(1e-9 * high.abs()).max(1e-300);
    let (bottom, top) = (low - margin, high + 2.0 * margin);

    let area = SVGBackend::with_string(svg, (720, 440)).into_drawing_area();
    area.fill(&WHITE)?;
    let title: String = estimate
        .name
        .chars()
        .map(|character| {
            if character.is_control() {
                ' '
            } else {
                character
            }
        })
        .take(60)
        .collect();
    let mut chart = ChartBuilder::on(&area)
        .caption(
            format!("{title}: {}", estimate.rounded(estimate.value)),
            ("sans-serif", 22),
        )
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(76)
        .build_cartesian_2d(-0.03..1.03, bottom..top)?;
    chart
        .configure_mesh()
        .disable_mesh()
        .label_style(("sans-serif", 15))
        .x_desc(format!(
            "radius of the ball, relative to that at rank {highest}"
        ))
        .y_desc(
            estimate
                .unit
                .map_or("estimate".to_owned(), |unit| format!("estimate ({unit})")),
        )
        .y_labels(6)
        .y_label_formatter(&|value| estimate.rounded(*value))
        .draw()?;

    let band = Rectangle::new(
        [
            (0.0, interval.low.max(bottom)),
            (1.0, interval.high.min(top)),
        ],
        ACCENT.mix(0.13).filled(),
    );
    let label = format!("{}% interval", (interval.level * 100.0) as f32);
    chart
        .draw_series([band])?
        .label(label)
        .legend(|(x, y)| Rectangle::new([(x, y - 5), (x + 18, y + 5)], ACCENT.mix(0.13).filled()));
    let fitted = [(0.0, estimate.value)].into_iter().chain(
        estimate
            .curve
            .iter()
            .map(|point| (radius(point.rank), point.fitted)),
    );
    let line = chart.draw_series(LineSeries::new(fitted, ACCENT.stroke_width(2)))?;
    line.label("extrapolation to radius zero")
        .legend(|(x, y)| PathElement::new([(x, y), (x + 18, y)], ACCENT.stroke_width(2)));
    chart.draw_series([Circle::new((0.0, estimate.value), 6, ACCENT.filled())])?;
    let points = estimate
        .curve
        .iter()
        .map(|point| Circle::new((radius(point.rank), point.value), 4, INK.filled()));
    chart
        .draw_series(points)?
        .label("estimate at each rank")
        .legend(|(x, y)| Circle::new((x + 9, y), 4, INK.filled()));
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .label_font(("sans-serif", 15))
        .draw()?;
    Ok(area.present()?)
}
