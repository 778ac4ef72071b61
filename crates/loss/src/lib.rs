//! Residuals, gradients and Jacobians of a porepinn problem.
//!
//! A [`Surrogate`] is the networks and parameters. A [`Loss`] is a set of weighted rows, each a
//! term at a point or a reading, evaluated tile by tile on all threads and summed in a fixed order.

mod assemble;
mod attention;
mod channels;
mod gradient;
mod jacobian;
mod kernel;
mod rows;
mod surrogate;
mod workspace;

pub use jacobian::Chunk;
pub use rows::{Block, Loss};
pub use surrogate::{Free, Scale, Surrogate};

use porepinn_network::TILE;

/// One number for each point of a tile.
type Lane = [f64; TILE];
