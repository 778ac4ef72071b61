//! What residuals say of the readings' noise: how it correlates, and which readings are gross errors.

mod correlation;
mod information;
mod neighbours;
pub(crate) mod outliers;

pub(crate) use correlation::Correlation;
pub use information::{Information, information};
pub(crate) use neighbours::neighbours;
