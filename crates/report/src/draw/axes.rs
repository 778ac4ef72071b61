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

/// The width of the widest label.
pub(super) fn widest(ticks: &[(f64, String)]) -> f64 {
    LETTER * ticks.iter().map(|tick| tick.1.chars().count()).max().unwrap_or(0) as f64
}

/// The axes of a frame.
pub(super) struct Axes<'a> {
    frame: &'a Frame,
    x: Ticks,
    y: Ticks,
}

impl<'a> Axes<'a> {
    pub fn new(frame: &'a Frame) -> Self {
        let width = frame.size.0;
        let fit = |ticks: Vec<(f64, String)>, letters: usize| {
            Ticks(ticks.into_iter().map(|(at, label)| (at, shorten(&label, letters))).collect())
        };
        let mut choices = (2..=(width / 45.0) as usize + 1).rev().map(|most| frame.x.ticks(most));
        let x = choices.find(|ticks| (widest(ticks) + 8.0) * (ticks.len() as f64 - 0.5) < width);
        let x = x.unwrap_or_else(|| frame.x.ticks(2));
        let letters = (width / LETTER) as usize / frame.x.axis.categories.len().max(1);
        Self { frame, x: fit(x, letters.max(5)), y: fit(frame.upright_ticks(), 28) }
    }

    /// The room that the vertical axis takes.
    pub fn beside(&self) -> f64 {
        32.0 + widest(&self.y.0)
    }

    /// The axes of a frame whose top left corner is at `corner`.
    pub fn svg(self, corner: (f64, f64)) -> String {
        let mut svg = String::new();
        // Drawing into a string has no way to fail, and a figure without axes beats no report.
        self.draw(&mut svg, corner).ok();
        svg
    }

    fn draw(self, svg: &mut String, (left, top): (f64, f64)) -> Result<(), Box<dyn std::error::Error>> {
        let (Frame { x, y, size: (width, height) }, beside) = (self.frame, self.beside());
        let area = SVGBackend::with_string(svg, ((left + width + AFTER) as u32, (top + height + BELOW) as u32));
        let area = area.into_drawing_area();
        let ink = RGBColor(0x1c, 0x21, 0x28);
        ChartBuilder::on(&area)
            .margin_top(top)
            .margin_left(left - beside)
            .margin_right(AFTER)
            .x_label_area_size(BELOW)
            .y_label_area_size(beside)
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
