//! Text and shapes at given pixels, for the pictures whose size grows with a table.

use super::canvas::{Area, Drawn, TITLE_FONT, svg, writable};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(super) type Pixel = (i32, i32);

pub(super) const MARGIN: i32 = 16;

/// The title and the line below it end here.
pub(super) const HEAD_HEIGHT: i32 = 76;

pub(super) const TEXT_SIZE: i32 = 14;
pub(super) const GREY: RGBColor = RGBColor(110, 110, 110);

/// A letter is at most about this share of its font's size wide, on average.
const LETTER_WIDTH: f64 = 0.62;

/// A longer name loses its middle, since its ends tell it from the others.
pub(super) const MOST_NAME_LETTERS: usize = 36;

pub(super) struct Page<'a, 'svg>(&'a Area<'svg>);

/// A page of this `size` at least, and wide enough for its `title` and the line that `explains` it.
pub(super) fn page(
    size: Pixel,
    title: &str,
    explains: &str,
    draw: impl FnOnce(&Page<'_, '_>) -> Drawn,
) -> String {
    let title_size = TITLE_FONT.1 as i32;
    let head = text_width(title, title_size).max(text_width(explains, TEXT_SIZE)) + 2 * MARGIN;
    svg((size.0.max(head) as u32, size.1 as u32), |area| {
        let page = Page(area);
        page.text(
            title,
            (MARGIN, MARGIN + title_size / 2),
            HPos::Left,
            title_size,
            BLACK,
        )?;
        page.text(
            explains,
            (MARGIN, MARGIN + title_size + TEXT_SIZE),
            HPos::Left,
            TEXT_SIZE,
            GREY,
        )?;
        draw(&page)
    })
}

impl Page<'_, '_> {
    pub(super) fn text(
        &self,
        text: &str,
        at: Pixel,
        anchor: HPos,
        size: i32,
        colour: RGBColor,
    ) -> Drawn {
        let style = TextStyle::from((TITLE_FONT.0, size))
            .color(&colour)
            .pos(Pos::new(anchor, VPos::Center));
        self.0.draw(&Text::new(writable(text), at, style))
    }

    /// It reads upwards, and ends at the pixel.
    pub(super) fn upright_text(&self, text: &str, at: Pixel, size: i32) -> Drawn {
        let style = TextStyle::from((TITLE_FONT.0, size)).transform(FontTransform::Rotate270);
        self.0.draw(&Text::new(
            writable(text),
            at,
            style.pos(Pos::new(HPos::Right, VPos::Center)),
        ))
    }

    pub(super) fn rectangle(&self, corners: [Pixel; 2], colour: impl Color) -> Drawn {
        self.0.draw(&Rectangle::new(corners, colour.filled()))
    }

    pub(super) fn line(&self, points: impl Into<Vec<Pixel>>, colour: impl Color) -> Drawn {
        self.0
            .draw(&PathElement::new(points, colour.stroke_width(1)))
    }

    pub(super) fn triangle(&self, corners: [Pixel; 3], colour: impl Color) -> Drawn {
        self.0.draw(&Polygon::new(corners, colour.filled()))
    }
}

fn text_width(text: &str, size: i32) -> i32 {
    (LETTER_WIDTH * f64::from(size) * text.width() as f64).ceil() as i32
}

pub(super) fn widest(texts: &[String], size: i32) -> i32 {
    texts
        .iter()
        .map(|text| text_width(text, size))
        .max()
        .unwrap_or(0)
}

/// The text in about so many `letters` at most.
pub(super) fn shortened(text: &str, letters: usize) -> String {
    if text.width() <= letters {
        return text.to_owned();
    }
    let half = |characters: &mut dyn Iterator<Item = char>| {
        let mut width = 0;
        Vec::from_iter(characters.take_while(|character| {
            width += character.width().unwrap_or(1);
            width <= letters / 2
        }))
    };
    let end = half(&mut text.chars().rev()).into_iter().rev();
    half(&mut text.chars())
        .into_iter()
        .chain(['…'])
        .chain(end)
        .collect()
}

/// A few round numbers from `low` to `high`, with their labels.
pub(super) fn ticks(low: f64, high: f64, most: usize) -> Vec<(f64, String)> {
    use plotters::coord::ranged1d::Ranged;
    let axis = plotters::coord::types::RangedCoordf64::from(low..high);
    let label = |tick: f64| (tick, crate::place::brief(tick + 0.0, 8));
    axis.key_points(most).into_iter().map(label).collect()
}
