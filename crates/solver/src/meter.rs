//! Where a solve's time and work go.

use std::cell::RefCell;
use std::time::Instant;

use serde::{Deserialize, Serialize};

/// A kind of work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    /// Sampling, compiling, and whatever is not listed.
    SetUp,
    /// Forward passes for residuals.
    Residuals,
    /// Forward and reverse passes for gradients.
    Gradients,
    /// Rows of Jacobians.
    Jacobians,
    /// Gram products.
    Gram,
    /// QR and Cholesky factorisations, inverses and solves.
    Factorisations,
    /// The updates of Adam and quasi-Newton methods.
    Updates,
    /// The observer's time, which is not the solve's.
    Observing,
}

const NAMES: [&str; 7] = ["set_up", "residuals", "gradients", "jacobians", "gram", "factorisations", "updates"];

/// Counts of work, which do not depend on the machine's speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// Steps of any optimiser.
    pub steps: usize,
    /// Passes over all points for residuals or gradients.
    pub evaluations: usize,
    /// QR and Cholesky factorisations.
    pub factorisations: usize,
    /// Floating-point operations in Gram products and factorisations.
    pub flops: f64,
}

struct Tally {
    task: Task,
    since: Instant,
    seconds: [f64; 8],
    work: Work,
}

/// A stopwatch that is always running on one task.
pub(crate) struct Meter(RefCell<Tally>);

impl Meter {
    pub fn new() -> Self {
        Self(RefCell::new(Tally { task: Task::SetUp, since: Instant::now(), seconds: [0.0; 8], work: Work::default() }))
    }

    fn switch(&self, task: Task) -> Task {
        let (tally, now) = (&mut *self.0.borrow_mut(), Instant::now());
        tally.seconds[tally.task as usize] += (now - tally.since).as_secs_f64();
        tally.since = now;
        std::mem::replace(&mut tally.task, task)
    }

    /// Charges `job` to `task`, less what it charges to others.
    pub fn time<T>(&self, task: Task, job: impl FnOnce() -> T) -> T {
        let outer = self.switch(task);
        let result = job();
        self.switch(outer);
        result
    }

    pub fn count(&self, change: impl FnOnce(&mut Work)) {
        change(&mut self.0.borrow_mut().work);
    }

    pub fn work(&self) -> Work {
        self.0.borrow().work
    }

    pub fn breakdown(&self) -> Vec<(String, f64)> {
        self.switch(self.switch(Task::SetUp));
        NAMES.into_iter().map(String::from).zip(self.0.borrow().seconds).collect()
    }

    pub fn seconds(&self) -> f64 {
        self.switch(self.switch(Task::SetUp));
        self.0.borrow().seconds[..NAMES.len()].iter().sum()
    }
}
