//! Saved runs and checkpoints: written in the present format, and read in every one.

mod arrange;
mod consistency;
mod envelope;
mod format_1;
mod format_2;
mod inputs;
mod model_defaults;
mod resolved;

use std::path::Path;

use porepinn_solver::{Journal, Solution};

use crate::{Columns, Error};
use envelope::{Envelope, Format};
pub use inputs::Inputs;
pub use resolved::{Resolved, ResolvedParameter};

/// The version of the format that this release writes.
pub const VERSION: u32 = 2;

/// A run that has ended.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The name of its case.
    pub name: String,
    /// What it was given.
    pub inputs: Inputs,
    /// What its model made of that.
    pub resolved: Resolved,
    /// What came of it, with parameters, fields and regions in the order of `resolved`.
    pub solution: Solution,
    /// How it went.
    pub history: Columns,
}

/// What a run needs to go on after it was stopped.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    /// What it was given.
    pub inputs: Inputs,
    /// The number of threads, on which its last bits depend.
    pub threads: usize,
    /// The solver's state.
    pub journal: Journal,
    /// How it has gone so far.
    pub history: Columns,
    /// The seconds that it has taken so far.
    pub seconds: f64,
}

/// What the file of a checkpoint gives.
#[derive(Clone, Debug)]
pub enum Stopped {
    /// All of it.
    Resumable(Checkpoint),
    /// Only its job, since a solver's state means nothing to the solver of another release.
    Outdated {
        /// What it was given.
        inputs: Inputs,
        /// What wrote it, such as "format 1".
        origin: String,
    },
}

impl Stopped {
    /// What its run was given.
    pub fn inputs(&self) -> &Inputs {
        match self {
            Self::Resumable(Checkpoint { inputs, .. }) | Self::Outdated { inputs, .. } => inputs,
        }
    }
}

impl Checkpoint {
    /// Writes it, whole or not at all.
    pub fn write(self, path: &Path) -> Result<(), Error> {
        envelope::write(path, "checkpoint", || format_2::encode_checkpoint(self))
    }

    /// Reads as much of it as this release can use.
    pub fn read(path: &Path) -> Result<Stopped, Error> {
        let file = Envelope::read(path, "checkpoint")?;
        let stopped = match file.format {
            Format::One => format_1::decode_checkpoint(file.body()),
            Format::Two => format_2::decode_checkpoint(file.body()),
        };
        stopped.filter(consistency::of_checkpoint).ok_or_else(|| envelope::damaged(path))
    }
}

impl Saved {
    /// Writes it, whole or not at all.
    pub fn write(self, path: &Path) -> Result<(), Error> {
        envelope::write(path, "run", || format_2::encode_run(self))
    }

    /// Reads it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let file = Envelope::read(path, "run")?;
        let saved = match file.format {
            Format::One => format_1::decode_run(file.body()),
            Format::Two => format_2::decode_run(file.body()),
        };
        saved.filter(consistency::of_run).ok_or_else(|| envelope::damaged(path))
    }

    /// The inputs that mean to the present model what the saved ones meant to theirs. They are the
    /// saved ones, to the letter, unless a default has changed.
    pub fn present_inputs(&self) -> Inputs {
        let case = self.resolved.pin(&self.inputs.case).unwrap_or_else(|| self.inputs.case.clone());
        Inputs { case, ..self.inputs.clone() }
    }
}
