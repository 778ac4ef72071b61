//! What is drawn inside a frame. These are written as SVG directly, because the plotting crate has
//! no clipping, rounds to whole pixels, and spends an element on every dot and dash.

use super::Frame;

/// A colour, which displays as SVG wants it.
#[derive(Clone, Copy)]
pub(crate) struct Colour(u32);

impl Colour {
    pub const INK: Self = Self(0x1c2128);
    pub const WHITE: Self = Self(0xffffff);

    /// The colours of series, which begin with Okabe and Ito's for the colour-blind.
    pub fn nth(index: usize) -> Self {
        const COLOURS: [u32; 12] = [
            0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x6a3d9a, 0x8c564b, 0x7f7f7f, 0xa6a615,
            0xb2182b, 0x0b3c5d,
        ];
        Self(COLOURS[index % COLOURS.len()])
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "#{:06x}", self.0)
    }
}

/// How a line is stroked; for dots, the width is their diameter.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub dashed: bool,
}

impl Pen {
    pub fn thin(colour: Colour) -> Self {
        Self { colour, width: 1.0, dashed: false }
    }

    pub(super) fn stroke(&self, path: &str) -> String {
        let Self { colour, width, dashed } = self;
        let dashes = if *dashed { r#" stroke-dasharray="5 5""# } else { "" };
        format!(r#"<path d="{path}" stroke="{colour}" stroke-width="{width:.1}"{dashes}/>"#)
    }
}

/// Something to draw, in the values of a frame's axes.
#[derive(Clone)]
pub(crate) enum Mark {
    Lines(Pen, Vec<Vec<(f64, f64)>>),
    Dots(Pen, Vec<(f64, f64)>),
    /// A translucent polygon.
    Shade(Colour, Vec<(f64, f64)>),
    /// The address of an image that fills the frame.
    Image(String),
}

impl Mark {
    /// White on a dark casing, which shows on any colour.
    pub fn cased(width: f64, dashed: bool, mark: impl Fn(Pen) -> Self) -> [Self; 2] {
        let casing = Pen { colour: Colour::INK, width: width + 1.4, dashed };
        [mark(casing), mark(Pen { colour: Colour::WHITE, width, dashed })]
    }

    pub(super) fn svg(&self, frame: &Frame) -> String {
        let path = |points: &[(f64, f64)]| -> String {
            let pixels = points.iter().filter_map(|&point| frame.pixel(point));
            pixels.enumerate().map(|(at, (x, y))| format!("{}{x:.1} {y:.1}", if at == 0 { 'M' } else { ' ' })).collect()
        };
        match self {
            Self::Lines(pen, lines) => pen.stroke(&lines.iter().map(|line| path(line)).collect::<String>()),
            Self::Dots(pen, points) => {
                let dots = points.iter().map(|&point| path(&[point])).filter(|dot| !dot.is_empty());
                pen.stroke(&dots.map(|dot| dot + "h0").collect::<String>())
            }
            Self::Shade(colour, outline) => format!(r#"<path d="{}" fill="{colour}" opacity="0.2"/>"#, path(outline)),
            Self::Image(address) => {
                let (width, height) = frame.size;
                format!(r#"<image width="{width}" height="{height}" preserveAspectRatio="none" href="{address}"/>"#)
            }
        }
    }

    /// A sample of it for a legend, 20 pixels long from (x, y).
    pub(super) fn sample(&self, (x, y): (f64, f64)) -> String {
        match self {
            Self::Lines(pen, _) => pen.stroke(&format!("M{x} {y}h20")),
            Self::Dots(pen, _) => Pen { width: pen.width + 1.5, ..*pen }.stroke(&format!("M{} {y}h0", x + 10.0)),
            Self::Shade(..) | Self::Image(_) => String::new(),
        }
    }
}
