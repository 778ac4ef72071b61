//! Laying out a figure: a title, panels and a legend.

use super::axes::{AFTER, Axes, BELOW, LETTER, widest};
use super::{Colour, Mark, Pen, Scale, Shading};
use crate::Figure;
use crate::text::{escape, shorten, stem};

/// The height of a line of text, in pixels.
const LINE: f64 = 18.0;

/// How far marks may reach past a frame, so that dots on its edge are whole.
const SPILL: f64 = 3.0;

/// The most entries in a legend.
const MOST_KEYS: usize = 40;

/// A plotting area.
#[derive(Clone)]
pub(crate) struct Frame {
    pub x: Scale,
    pub y: Scale,
    /// Its width and height in pixels.
    pub size: (f64, f64),
}

impl Frame {
    pub fn new(x: Scale, y: Scale, (width, height): (f64, f64)) -> Self {
        Self { x, y, size: (width.round(), height.round()) }
    }

    pub(super) fn upright_ticks(&self) -> Vec<(f64, String)> {
        self.y.ticks((self.size.1 / 32.0) as usize + 2)
    }

    /// Where a point falls, from the top left corner. Far points are brought nearer.
    pub(super) fn pixel(&self, (x, y): (f64, f64)) -> Option<(f64, f64)> {
        let (across, up) = (self.x.fraction(x).clamp(-9.0, 9.0), self.y.fraction(y).clamp(-9.0, 9.0));
        (!(across + up).is_nan()).then_some((across * self.size.0, (1.0 - up) * self.size.1))
    }
}

/// A figure being drawn, from left to right.
pub(crate) struct Canvas {
    title: String,
    body: String,
    keys: Vec<(String, Vec<Mark>)>,
    /// Where the panels begin.
    top: f64,
    width: f64,
    height: f64,
}

impl Canvas {
    pub fn new(title: &str) -> Self {
        Self { title: title.into(), body: String::new(), keys: Vec::new(), top: 32.0, width: 0.0, height: 0.0 }
    }

    /// Adds a frame with its axes and what is in it. Give every panel a heading, or none.
    pub fn panel(&mut self, heading: &str, frame: &Frame, marks: &[Mark]) {
        let axes = Axes::new(frame);
        let left = self.width + axes.beside();
        if !heading.is_empty() {
            self.top = 50.0;
            self.body += &text((left + frame.size.0 / 2.0, 42.0), r#"font-size="13" text-anchor="middle""#, heading);
        }
        self.body += &axes.svg((left, self.top));
        self.fill(frame, left, marks);
        self.width = left + frame.size.0 + AFTER;
    }

    /// Adds a colour bar as tall as the panels.
    pub fn bar(&mut self, shading: &Shading) {
        let scale = &shading.scale;
        let frame = Frame::new(scale.clone(), scale.clone(), (14.0, self.height - self.top - BELOW));
        let (ticks, (width, height), left) = (frame.upright_ticks(), frame.size, self.width);
        self.fill(&frame, left, &[shading.image((1, 128), |_, up| scale.value(up))]);
        for (fraction, label) in &ticks {
            let (x, y) = (left + width, (self.top + (1.0 - fraction) * height).round());
            self.body += &Pen::thin(Colour::INK).stroke(&format!("M{x} {y}h3"));
            self.body += &text((x + 6.0, y + 4.0), r#"font-size="12""#, label);
        }
        self.width += width + widest(&ticks) + 38.0;
        let label = shorten(&scale.axis.label, ((height + 2.0 * self.top) / LETTER) as usize);
        let style = r#"font-size="13" text-anchor="middle" transform="rotate(-90)""#;
        self.body += &text((-self.top - height / 2.0, self.width - 18.0), style, &label);
    }

    /// A nested `svg` clips its content without an id, which could clash among a page's figures.
    fn fill(&mut self, frame: &Frame, left: f64, marks: &[Mark]) {
        let ((width, height), top) = (frame.size, self.top);
        let marks: String = marks.iter().map(|mark| mark.svg(frame)).collect();
        let (x, y, across, down) = (left - SPILL, top - SPILL, width + 2.0 * SPILL, height + 2.0 * SPILL);
        self.body += &format!(
            r#"<svg x="{x}" y="{y}" width="{across}" height="{down}" viewBox="-{SPILL} -{SPILL} {across} {down}">{marks}</svg>"#
        );
        self.height = self.height.max(top + height + BELOW);
    }

    /// Names a mark in the legend. Marks of one name share an entry.
    pub fn key(&mut self, name: &str, mark: &Mark) {
        match self.keys.iter_mut().find(|key| key.0 == name) {
            Some(key) => key.1.push(mark.clone()),
            None if name.is_empty() => {}
            None => self.keys.push((name.into(), vec![mark.clone()])),
        }
    }

    /// The legend goes below, where it cannot hide data.
    fn legend(&mut self) {
        let (mut x, mut y) = (f64::INFINITY, self.height - LINE / 3.0);
        if self.keys.len() > MOST_KEYS {
            let more = format!("and {} more", self.keys.len() - MOST_KEYS);
            self.keys.splice(MOST_KEYS.., [(more, Vec::new())]);
        }
        for (name, marks) in &self.keys {
            let name = shorten(name, ((self.width - 48.0) / LETTER) as usize);
            let length = 36.0 + LETTER * name.chars().count() as f64;
            if x + length > self.width {
                (x, y) = (12.0, y + LINE);
            }
            self.body.extend(marks.iter().map(|mark| mark.sample((x, y))));
            self.body += &text((x + 26.0, y + 4.0), r#"font-size="12""#, &name);
            (x, self.height) = (x + length, y + LINE);
        }
    }

    pub fn figure(mut self, name: &str, caption: &str) -> Figure {
        self.legend();
        let Self { title, body, width, height, .. } = self;
        let style = r#"font-size="14" font-weight="bold" text-anchor="middle""#;
        let heading = text((width / 2.0, LINE), style, &shorten(&title, (width / 8.0) as usize));
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"sans-serif\" fill=\"none\" \
             stroke-linecap=\"round\" stroke-linejoin=\"round\">\n<title>{}</title>\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{heading}{body}\n</svg>\n",
            escape(&title)
        );
        Figure { name: stem(name), caption: caption.into(), svg }
    }
}

fn text((x, y): (f64, f64), style: &str, words: &str) -> String {
    format!(r#"<text x="{x}" y="{y}" fill="{}" {style}>{}</text>"#, Colour::INK, escape(words))
}
