//! The model API, case files and the model registry of porepinn.
//!
//! A [`Model`] states fields and equations through a [`Builder`]. A [`Case`] names a model, or
//! states its own equations as text, and adds geometry, values and conditions. Building a case
//! gives a [`Problem`], which is all that a solver sees, and the [`Truth`] that may score it.

mod build;
pub mod case;
mod condense;
pub mod crowding;
pub mod diffusion;
mod dimensions;
mod error;
pub mod flow;
pub mod laplace;
mod problem;
pub mod quadrature;
mod registry;
pub mod schedule;
mod truth;

pub use build::{Builder, Built, RegionBuilder};
pub use case::Case;
pub use dimensions::dimension_of;
pub use error::Error;
pub use inventory;
pub use porepinn_expr::{self as expr, Expr, Symbol};
pub use porepinn_geometry::{self as geometry, Point, Sample, Shape, TIME};
pub use porepinn_units::{self as units, Dimension, Unit};
pub use problem::*;
pub use registry::{BuiltIn, Model, built_in, built_in_cases, models};
pub use truth::Truth;
