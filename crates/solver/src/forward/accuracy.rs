//! Fields, and how far they can be trusted.

use porepinn_physics::{Expr, Point, Symbol};
use porepinn_space::Space;
use serde::{Deserialize, Serialize};

use super::norms::Moments;

/// How far some fields can be trusted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Accuracy {
    /// Of each output.
    pub moments: Vec<Moments>,
    /// Of each output's error.
    pub errors: Vec<Moments>,
    pub scales: Vec<f64>,
    /// Each term's mean square scaled residual.
    pub residuals: Vec<f64>,
    /// The sum of the scaled means of each term's residual, over patches and faces.
    pub imbalances: Vec<f64>,
    /// The place that adds most to the error, and its share of the square.
    pub trouble: (Point, f64),
}

/// The greatest of some sizes; infinite if one is not a number.
fn greatest(sizes: impl Iterator<Item = f64>) -> f64 {
    sizes.map(|size| if size.is_nan() { f64::INFINITY } else { size }).fold(0.0, f64::max)
}

impl Accuracy {
    /// Each output's error over its scale, less what rounding explains.
    pub fn relative(&self) -> impl Iterator<Item = f64> {
        let of = |((error, own), scale): ((&Moments, &Moments), &f64)| {
            (error.root_mean_square() - own.rounding()).clamp(0.0, f64::INFINITY) / scale
        };
        self.errors.iter().zip(&self.moments).zip(&self.scales).map(of)
    }

    /// The greatest of those.
    pub fn error(&self) -> f64 {
        greatest(self.relative())
    }

    pub fn imbalance(&self) -> f64 {
        greatest(self.imbalances.iter().copied())
    }

    /// The error of a field relative to its size, if the field is an output whose integrals are known.
    pub fn relative_l2(&self, trial: Expr) -> Option<f64> {
        let Some(Symbol::Output(output, _)) = trial.as_symbol().filter(|_| !self.imbalances.is_empty()) else {
            return None;
        };
        Some(self.errors.get(output)?.root_mean_square() / self.moments[output].root_mean_square())
    }
}

/// Why a solve went no further.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Shortfall {
    /// This term is not finite.
    NotFinite(usize),
    /// Newton's method did not converge.
    Diverged,
    /// A conservation law cannot be met.
    Unbalanced,
    /// The data have more narrow features than patches may follow.
    Narrow,
    /// The next factor would need so many bytes.
    Memory(f64),
    /// It has had the operations or the time that it may.
    Work,
    /// The error no longer falls.
    Stalled,
}

/// The result of a solve of the physics.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Solved {
    pub space: Space,
    /// The same less its estimated error.
    pub shadow: Space,
    pub accuracy: Accuracy,
    /// The time at which the solve gave up, if it did before the last.
    pub reached: Option<f64>,
    /// The reason to give if that accuracy is not enough.
    pub shortfall: Shortfall,
}

impl Solved {
    pub fn new(space: Space, shadow: Space, accuracy: Accuracy) -> Self {
        Self { space, shadow, accuracy, reached: None, shortfall: Shortfall::Work }
    }

    /// Fields of which nothing is known.
    pub fn unsolved(space: Space) -> Self {
        Self::new(space.clone(), space, Accuracy::default())
    }

    /// The estimated error, or the imbalance if that is greater.
    pub fn error(&self) -> f64 {
        match self.reached.is_some() || self.accuracy.scales.is_empty() {
            true => f64::INFINITY,
            false => self.accuracy.error().max(self.accuracy.imbalance() - UNSEEN),
        }
    }

    /// The root mean square scaled residual of the worst term.
    pub fn residual(&self) -> f64 {
        if self.accuracy.residuals.is_empty() {
            f64::INFINITY
        } else {
            greatest(self.accuracy.residuals.iter().copied()).sqrt()
        }
    }
}

/// The imbalance that rounding may leave where a field has a large datum.
const UNSEEN: f64 = 1e-7;
