//! Whole fields, calibrated parameters and error bars for flow in porous ground, from a few
//! measurements and the governing equations.
//!
//! A [`Job`] is a case and the changes to it. Solving it gives a [`Run`].
//!
//! ```
//! use porepinn::Job;
//!
//! let run = Job::open("large-strain")?.set("lambda", 0.4)?.set("tolerance", 1e-5)?.solve()?;
//! assert!(run.solution.status.is_success());
//! let u = run.values("u", ndarray::array![[0.5, 0.2]].view())?; // z, t
//! assert!((u[0] - 0.806751381545).abs() < 1e-5);
//! # Ok::<(), porepinn::Error>(())
//! ```
//!
//! A crate that registers a [`physics::Model`] gets the whole command line from [`cli::main`].

mod assumptions;
pub mod cli;
mod compare;
mod export;
mod hold_out;
mod interrupt;
mod job;
mod memory;
mod outliers;
mod ownership;
mod plausibility;
mod prediction;
mod record;
mod recorder;
mod run;
mod score;
mod seam;
mod setup;
mod store;
mod summary;
mod sweep;
mod target;

use porepinn_all as _;

pub use compare::{Rank, compare};
pub use hold_out::Forecast;
pub use job::Job;
pub use outliers::Outlier;
pub use porepinn_io::{self as io, Error};
pub use porepinn_physics as physics;
pub use porepinn_report as report;
pub use porepinn_solver::{self as solver, Status};
pub use prediction::{MAX_GRID, Prediction};
pub use run::Run;
pub use score::{Errors, Score};
pub use setup::Setup;
pub use store::{Existing, Output};
pub use sweep::{MAX_RUNS, Sweep};
pub use target::Arrival;
