//! Residuals, gradients and Jacobians of a porepinn problem.
//!
//! A [`Networks`] is the networks and parameters. A [`Loss`] is a set of weighted rows, each a
//! term at a point or a reading, evaluated tile by tile on all threads and summed in a fixed order.

mod assemble;
mod attention;
mod channels;
mod gradient;
mod jacobian;
mod kernel;
mod networks;
mod rows;
mod workspace;

pub use jacobian::Chunk;
pub use networks::{Free, Networks, Scale};
pub use rows::{Block, Loss};

use porepinn_network::TILE;

/// One number for each point of a tile.
type Lane = [f64; TILE];
