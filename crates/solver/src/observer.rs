//! What a solve tells the outside as it goes.

use porepinn_loss::{Loss, Networks};
use porepinn_space::Space;

use crate::Journal;

/// The phase of steps that work out error bars, and do not change the result.
pub const ASIDE: &str = "error bars";

/// The state after one step.
pub struct Progress<'a> {
    /// The number of steps so far.
    pub iteration: usize,
    /// The seconds since the solve began, less those spent in the observer.
    pub seconds: f64,
    /// The method at work.
    pub phase: &'static str,
    /// Whether this step ends its run.
    pub last: bool,
    /// The training loss: a sum of mean square residuals, or χ² in a fit.
    pub loss: f64,
    /// The present fields and parameters.
    pub state: State<'a>,
}

/// The fields after one step.
pub enum State<'a> {
    /// Networks, with their weighted rows as last evaluated.
    Networks(&'a Networks, Vec<&'a Loss>),
    /// Patches, with each term's mean square scaled residual if that is known.
    Space(&'a Space, &'a [f64]),
    /// The fields are not yet known at every time.
    Partial,
}

impl Progress<'_> {
    /// Whether the step is one of the many of a gradient method.
    pub fn is_cheap(&self) -> bool {
        ["adam", "quasi-newton"].contains(&self.phase)
    }
}

/// What an observer asks for next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    /// Go on.
    Continue,
    /// Hand over a checkpoint, then go on.
    Checkpoint,
    /// Hand over a checkpoint, then stop with the best state so far.
    Interrupt,
}

/// Watches a solve. It can stop one, but cannot steer it.
pub trait Observer: Send {
    /// Called after each step.
    fn step(&mut self, _progress: &Progress) -> Control {
        Control::Continue
    }

    /// A test of whether to stop, which any thread may make in the middle of a step.
    fn interruption(&self) -> fn() -> bool {
        || false
    }

    /// Receives what a later solve needs to resume from here.
    fn checkpoint(&mut self, _journal: &Journal) {}

    /// Receives a remark for the user.
    fn note(&mut self, _text: &str) {}
}

impl Observer for () {}
