//! What the gradient optimisers minimise.

use serde::{Deserialize, Serialize};

/// A loss and its gradient. Any closure of the same signature is one.
pub trait Objective {
    /// Returns the loss at `x` and overwrites `gradient`. A line search treats a result that is
    /// not finite as a step too far.
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64;
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64> Objective for F {
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        self(x, gradient)
    }
}

/// A place where the objective has been evaluated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Point {
    pub x: Vec<f64>,
    pub loss: f64,
    pub gradient: Vec<f64>,
}

impl Point {
    /// `None` if the loss or the gradient is not finite at `x`.
    pub fn evaluate(objective: &mut impl Objective, x: Vec<f64>) -> Option<Self> {
        let mut gradient = vec![0.0; x.len()];
        let loss = objective.evaluate(&x, &mut gradient);
        let finite = loss.is_finite() && gradient.iter().all(|slope| slope.is_finite());
        finite.then_some(Self { x, loss, gradient })
    }
}
