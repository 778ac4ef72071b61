//! Patches with local networks, and the rows that equations give on them.
//!
//! A [`Space`] is a run of [`Window`]s of time, each a list of [`Patch`]es. A patch has a support, a
//! map to its networks' inputs, a frozen layer of some degree and a linear read-out. A [`Layout`]
//! knows where a problem's patches must end, and changes them. A [`System`] is the least-squares
//! problem on one window. Nothing here decides what to refine or when to stop.

mod basis;
mod bounds;
mod directions;
mod formula;
mod kernel;
mod layout;
mod patch;
mod predict;
mod rows;
mod stored;
mod window;

pub use basis::{Degree, width};
pub use bounds::Bounds;
pub use directions::Directions;
pub use layout::{Change, Layout, Pole};
pub use patch::{Layer, Patch, Zone};
pub use predict::{Gradient, Space};
pub use rows::{Block, Equations, Factor, Kind, Linear, Observed, Plan, Rows, Spectrum, System, Weighting};
pub use window::{Atlas, Window};
