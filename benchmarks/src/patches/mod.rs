//! The solver on patches, on problems that it was not made for.

pub mod conduit;
pub mod generated;
pub mod hard;
pub mod policy;
pub mod scaling;

use crate::harness::{Outcome, number};

/// The most by which an error may exceed its estimate, or a trusted run its stated accuracy.
const MARGIN: f64 = 10.0;

/// The estimated error of a quantity.
fn estimate(outcome: &Outcome, quantity: &str) -> f64 {
    number(&outcome.report["estimated_error"][quantity])
}
