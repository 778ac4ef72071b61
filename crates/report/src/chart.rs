//! Charts of lines, dots and bands.

use crate::Figure;
use crate::draw::{Axis, Canvas, Colour, Frame, Mark, Pen, Scale};

/// The size of the plotting area, in pixels.
const SIZE: (f64, f64) = (500.0, 290.0);

/// The most points of one series that are drawn.
pub(crate) const MOST_POINTS: usize = 1200;

/// How a series is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    /// A solid line.
    #[default]
    Line,
    /// A dot at each point.
    Dots,
    /// A dashed line.
    Dashed,
    /// Dots that do not set the scale. One beyond it is drawn at its edge.
    Aside,
}

/// How far a band may stretch a chart, in ranges of its points.
const WIDEST: f64 = 3.0;

/// Points that belong together. Those that an axis cannot show, such as NaN, are left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// Its name in the legend; without one it is black and has no entry. Series of one name share a colour.
    pub name: String,
    /// Its x and y.
    pub points: Vec<(f64, f64)>,
    /// The low and high y at each point, or nothing. Shaded along a line, and bars on dots.
    pub band: Vec<(f64, f64)>,
    /// How it is drawn.
    pub style: Style,
}

impl Series {
    /// A series with no band.
    pub fn new(name: impl Into<String>, style: Style, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), band: Vec::new(), style }
    }

    /// The lower and upper edge of the band at each point.
    fn edges(&self) -> impl Iterator<Item = [(f64, f64); 2]> {
        self.points.iter().zip(&self.band).map(|(&(x, _), &(low, high))| [(x, low), (x, high)])
    }

    fn marks(&self, frame: &Frame, colour: Colour) -> [Mark; 2] {
        let shown = |point: &(f64, f64)| frame.x.shows(point.0) && frame.y.shows(point.1);
        let [bottom, top] = [0.0, 1.0].map(|share| frame.y.value(share));
        let inside = |(x, y): (f64, f64)| (x, if y.is_nan() { y } else { y.max(bottom.min(top)).min(bottom.max(top)) });
        let points = self.points.iter().map(|&point| if self.style == Style::Aside { inside(point) } else { point });
        let points = thin(&points.filter(shown).collect::<Vec<_>>(), MOST_POINTS);
        let edges = thin(&self.edges().map(|edge| edge.map(inside)).collect::<Vec<_>>(), MOST_POINTS);
        let dashed = self.style == Style::Dashed;
        let pen = Pen { colour, width: if dashed && self.name.is_empty() { 1.0 } else { 2.0 }, dashed };
        if matches!(self.style, Style::Dots | Style::Aside) || points.len() == 1 {
            let bars = Mark::Lines(Pen::thin(colour), edges.iter().map(|bar| bar.to_vec()).collect());
            return [bars, Mark::Dots(Pen { width: dot_size(points.len()), dashed: false, colour }, points)];
        }
        let outline = edges.iter().map(|edge| edge[0]).chain(edges.iter().rev().map(|edge| edge[1]));
        [Mark::Shade(colour, outline.collect()), Mark::Lines(pen, vec![points])]
    }
}

/// Series on shared axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// What it shows.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What is drawn, the last on top.
    pub series: Vec<Series>,
}

impl Chart {
    /// Draws the chart, under a file stem made from `name`. The title is inside the picture, so
    /// the caption is empty.
    pub fn figure(&self, name: &str) -> Figure {
        let x = Scale::around(&self.x, self.drawn().map(|point| point.0));
        let y = Scale::around(&self.y, self.drawn().map(|point| point.1));
        let frame = Frame::new(x, y, SIZE);
        let mut names: Vec<&str> = Vec::new();
        for series in self.series.iter().filter(|series| !series.name.is_empty()) {
            if !names.contains(&series.name.as_str()) {
                names.push(&series.name);
            }
        }
        let mut canvas = Canvas::new(&self.title);
        let mut marks = Vec::new();
        for series in &self.series {
            let colour = names.iter().position(|name| *name == series.name).map_or(Colour::INK, Colour::nth);
            let [band, line] = series.marks(&frame, colour);
            canvas.key(&series.name, &line);
            marks.extend([band, line]);
        }
        canvas.panel("", &frame, &marks);
        canvas.figure(name, "")
    }

    /// The figure with a caption, unless there is nothing to see.
    pub(crate) fn captioned(&self, name: &str, caption: &str) -> Option<Figure> {
        self.drawn().next().map(|_| Figure { caption: caption.into(), ..self.figure(name) })
    }

    /// The points that set the scales. A band that would dwarf all else runs off the chart.
    fn drawn(&self) -> impl Iterator<Item = (f64, f64)> {
        let own = || {
            self.series
                .iter()
                .filter(|series| series.style != Style::Aside)
                .flat_map(|series| series.points.iter().copied())
        };
        let (low, high) =
            own().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), (_, y)| (low.min(y), high.max(y)));
        let reach = if high > low { WIDEST * (high - low) } else { f64::MAX };
        let edges = self.series.iter().flat_map(|series| series.edges().flatten());
        let edges = edges.filter(|edge| !edge.1.is_nan()).map(move |(x, y)| (x, y.max(low - reach).min(high + reach)));
        own().chain(edges).filter(|&(x, y)| self.x.shows(x) && self.y.shows(y))
    }
}

/// At most `most` items in their order, with the first and the last.
pub(crate) fn thin<T: Clone>(items: &[T], most: usize) -> Vec<T> {
    if items.len() <= most {
        return items.to_vec();
    }
    // A regular stride could miss one of several interleaved instruments altogether.
    let stride = (items.len() - 1) as f64 / (most - 1) as f64;
    let chosen = (0..most - 1).map(|step| step as f64).map(|step| (step + (step * 0.618_034).fract()) * stride);
    chosen.map(|index| &items[index as usize]).chain(items.last()).cloned().collect()
}

/// The diameter of dots: the more there are, the smaller.
pub(crate) fn dot_size(count: usize) -> f64 {
    (12.0 / (count as f64).powf(0.22)).clamp(2.5, 6.5)
}
