//! Drawing: scales, marks and the SVG that holds them. Only this module knows the plotting crate.

mod axes;
mod canvas;
mod mark;
mod raster;
mod scale;

pub(crate) use canvas::{Canvas, Frame};
pub(crate) use mark::{Colour, Mark, Pen};
pub(crate) use raster::{Ramp, Shading};
pub use scale::Axis;
pub(crate) use scale::Scale;
