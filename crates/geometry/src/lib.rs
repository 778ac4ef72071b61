//! Shapes, named boundaries and samplers for porepinn.
//!
//! ```
//! use porepinn_geometry::{Sampler, Sequence, Shape, Surface, stream};
//!
//! let ground = Shape::Holed {
//!     outer: Box::new(Shape::Box { min: vec![0.0, 0.0], max: vec![4.0, 2.0] }),
//!     holes: vec![Shape::Ball { centre: vec![2.0, 1.0], radius: 0.1 }],
//! };
//! let rng = stream(1, 0);
//! let mut sampler = Sampler { sequence: Sequence::Sobol, graded: false, timed: false, rng };
//! assert_eq!(ground.sample(100, &mut sampler).len(), 100);
//! assert_eq!(Surface::named(&ground, &["hole1"])?.sample(20, &mut sampler).len(), 20);
//! # Ok::<(), porepinn_geometry::GeometryError>(())
//! ```

mod cut;
mod faces;
mod interior;
mod locate;
mod patch;
mod sampler;
mod shape;
mod surface;
mod validate;

pub use patch::{Patch as Facet, Sample};
pub use sampler::{Sampler, Sequence, stream};
pub use shape::Shape;
pub use surface::Surface;
pub use validate::{GeometryError, MAX_NESTING, MAX_VERTICES};

/// Coordinates x, y, z and t. Unused axes are 0.
pub type Point = [f64; 4];

/// The index of time in a [`Point`].
pub const TIME: usize = 3;
