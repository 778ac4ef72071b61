//! Neural networks that carry derivatives, for porepinn.
//!
//! A [`Pass`] takes the value and the chosen first and second derivatives ([`Channels`]) of
//! [`TILE`] points forward through a multilayer perceptron ([`Architecture`]), and adjoints back.
//! It allocates only when it is made and uses one thread: the caller spreads tiles over threads.
//!
//! ```
//! use porepinn_network::{Activation, Architecture, Channels, Pass, Reach, Slopes, TILE};
//!
//! let architecture = Architecture {
//!     inputs: 1,
//!     hidden: vec![1],
//!     outputs: 1,
//!     activation: Activation::Sine,
//!     slopes: Slopes::Fixed,
//! };
//! let weights = [3.0, 0.0, 1.0, 0.0]; // u = sin 3x
//! let channels = Channels { first: 1, second: vec![vec![(0, 0)]] };
//!
//! let mut pass = Pass::new(&architecture, &channels);
//! *pass.input_mut(0, 0) = [0.5; TILE]; // x
//! *pass.input_mut(0, 1) = [1.0; TILE]; // dx/dx
//! pass.forward(&weights, Reach::Readout);
//! assert!((pass.output(0, 2)[0] + 9.0 * 1.5_f64.sin()).abs() < 1e-14);
//! ```

mod activation;
mod architecture;
mod block;
mod chain;
mod channels;
mod elementary;
mod gradient;
mod jacobian;
mod layer;
mod level;
mod pack;
mod pass;
mod product;
mod slopes;

pub use activation::Activation;
pub use architecture::Architecture;
pub use block::TILE;
pub use channels::Channels;
pub use level::Level;
pub use pass::{Pass, Reach};
pub use slopes::{SLOPE_FACTOR, Slopes};
