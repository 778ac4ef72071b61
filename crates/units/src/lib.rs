//! Physical units and dimensions for porepinn.
//!
//! ```
//! let (value, unit) = porepinn_units::parse_measure("36 m2/h")?;
//! let unit = unit.unwrap();
//! assert!((unit.to_si(value) - 0.01).abs() < 1e-15);
//! assert_eq!(unit.dimension().to_string(), "m2/s");
//! # Ok::<(), porepinn_units::UnitError>(())
//! ```

mod dimension;
mod error;
mod parse;
mod symbols;
mod unit;

pub use dimension::Dimension;
pub use error::UnitError;
pub use parse::parse_measure;
pub use unit::Unit;
