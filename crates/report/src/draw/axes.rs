//! Grid lines, ticks and labels around a frame, drawn by the plotting crate.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::prelude::*;

use super::Frame;
use crate::text::shorten;

/// The room below a frame, in pixels.
pub(super) const BELOW: f64 = 44.0;

/// The room right of a frame, for half of the last label.
pub(super) const AFTER: f64 = 18.0;

/// The mean width of a letter in labels.
pub(super) const LETTER: f64 = 7.0;

/// The plotting crate's font size that gives 12 pixels.
const FONT: f64 = 12.0 * 1.24;

/// An axis whose values count its ticks, each a fraction and a label.
#[derive(Clone)]
struct Ticks(Vec<(f64, String)>);

impl Ranged for Ticks {
    type FormatOption = NoDefaultFormatting;
    type ValueType = usize;

    fn map(&self, &tick: &usize, (start, end): (i32, i32)) -> i32 {
        start + (self.0.get(tick).map_or(0.0, |tick| tick.0) * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<usize> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.range().collect() }
    }

    fn range(&self) -> Range<usize> {
        0..self.0.len()
    }
}

impl ValueFormatter<usize> for Ticks {
    fn format_ext(&self, &tick: &usize) -> String {
        self.0[tick].1.clone()
    }
}

/// The axes of a frame.
pub(super) struct Axes<'a> {
    frame: &'a Frame,
    x: Ticks,
    y: Ticks,
}

impl<'a> Axes<'a> {
    pub fn new(frame: &'a Frame) -> Self {
        let (width, height) = frame.size;
        let fit = |ticks: Vec<(f64, String)>, letters: usize| {
            Ticks(ticks.into_iter().map(|(at, label)| (at, shorten(&label, letters))).collect())
        };
        let x = frame.x.ticks((width / 55.0) as usize + 1);
        let letters = (width / LETTER) as usize / frame.x.axis.categories.len().max(1);
        Self { frame, x: fit(x, letters.max(5)), y: fit(frame.y.ticks((height / 36.0) as usize + 1), 28) }
    }

    /// The room that the vertical axis takes.
    pub fn beside(&self) -> f64 {
        let letters = self.y.0.iter().map(|tick| tick.1.chars().count()).max().unwrap_or(0);
        34.0 + LETTER * letters as f64
    }

    /// The axes of a frame whose top left corner is at `corner`, or only the vertical one, on the
    /// right, if it is a colour bar.
    pub fn svg(self, corner: (f64, f64), is_bar: bool) -> String {
        let mut svg = String::new();
        // Drawing into a string has no way to fail, and a figure without axes beats no report.
        self.draw(&mut svg, corner, is_bar).ok();
        svg
    }

    fn draw(self, svg: &mut String, (left, top): (f64, f64), is_bar: bool) -> Result<(), Box<dyn std::error::Error>> {
        let (Frame { x, y, size: (width, height) }, beside) = (self.frame, self.beside());
        let after = if is_bar { beside } else { AFTER };
        let area = SVGBackend::with_string(svg, ((left + width + after) as u32, (top + height + BELOW) as u32));
        let area = area.into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        builder.margin_top(top);
        match is_bar {
            true => builder.margin_left(left).right_y_label_area_size(beside).margin_bottom(BELOW),
            false => builder
                .margin_left(left - beside)
                .y_label_area_size(beside)
                .margin_right(after)
                .x_label_area_size(BELOW),
        };
        let ink = RGBColor(0x1c, 0x21, 0x28);
        builder
            .build_cartesian_2d(self.x, self.y)?
            .configure_mesh()
            .bold_line_style(BLACK.mix(0.08))
            .axis_style(ink.mix(0.7))
            .label_style(("sans-serif", FONT, &ink))
            .axis_desc_style(("sans-serif", FONT + 1.0, &ink))
            .x_desc(shorten(&x.axis.label, (width / LETTER) as usize + 8))
            .y_desc(shorten(&y.axis.label, (height / LETTER) as usize + 8))
            .draw()?;
        Ok(area.present()?)
    }
}
