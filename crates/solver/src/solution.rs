//! What a solve gives.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{Posterior, Surrogate, Work};

/// How a solve ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The estimated error is small enough to trust.
    Converged,
    /// A fixed-budget recipe ran to its end. That says nothing of its accuracy.
    BudgetSpent,
    /// The error stayed too large, or the parameters did not settle.
    NotConverged,
    /// The time limit cut it short.
    TimeLimit,
    /// The observer stopped it.
    Interrupted,
    /// The conditions and readings leave the fields open.
    Underdetermined,
    /// The readings miss their stated noise.
    Misfit,
}

impl Status {
    /// Whether the solve did what its recipe promises.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Converged | Self::BudgetSpent)
    }

    /// The name that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::BudgetSpent => "budget-spent",
            Self::NotConverged => "not-converged",
            Self::TimeLimit => "time-limit",
            Self::Interrupted => "interrupted",
            Self::Underdetermined => "underdetermined",
            Self::Misfit => "misfit",
        }
    }
}

/// A fitted parameter, in SI.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// Which parameter.
    pub parameter: usize,
    /// Its best value.
    pub value: f64,
    /// The classical standard error, which takes the residuals as independent.
    pub std_error: f64,
    /// The 95% interval, which follows the likelihood and allows for correlated noise. A side with no limit
    /// ends at the parameter's bound, which may be infinite.
    pub interval95: (f64, f64),
    /// Whether the interval is narrower than the value on each side and clear of the bounds, and the likelihood
    /// does not level off just beyond it.
    pub determined: bool,
}

/// How one quantity's readings are fitted, in SI.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Misfit {
    /// The quantity.
    pub quantity: String,
    /// The number of readings.
    pub count: usize,
    /// The root mean square of fit less reading.
    pub rms: f64,
    /// The typical noise, as stated or estimated.
    pub sigma: f64,
    /// The root mean square of the residuals over their stated noise, if it was stated.
    pub against_stated: Option<f64>,
    /// The correlation between neighbouring residuals.
    pub correlation: f64,
    /// Whether that is more than chance allows, so that the model does not fit.
    pub systematic: bool,
    /// The readings that were left out as gross errors, by their places in the set. The rest is without them.
    #[serde(default)]
    pub outliers: Vec<usize>,
}

/// The fields, the parameters, and how far to trust them.
#[derive(Clone, Debug)]
pub struct Solution {
    /// How it ended.
    pub status: Status,
    /// The same in plain words, with a remedy if it failed.
    pub verdict: String,
    /// What else a user must know.
    pub warnings: Vec<String>,
    /// The networks and parameters.
    pub surrogate: Surrogate,
    /// Their uncertainty, if they are fitted to readings.
    pub posterior: Option<Posterior>,
    /// The estimated error of the worst field, relative to its variation. It is what the verdict rests
    /// on, and infinite if there is no estimate.
    pub error: f64,
    /// That of each main quantity and vector as a relative L2 norm, with what any readings leave open.
    pub estimated_error: Vec<(String, f64)>,
    /// The root mean square scaled residual of the worst term.
    pub residual: f64,
    /// The fitted parameters.
    pub estimates: Vec<Estimate>,
    /// Their correlations.
    pub correlations: Array2<f64>,
    /// The fit of each quantity's readings.
    pub misfits: Vec<Misfit>,
    /// The seconds that the solve took.
    pub seconds: f64,
    /// Those seconds by kind of work.
    pub breakdown: Vec<(String, f64)>,
    /// The work done.
    pub work: Work,
}

impl Solution {
    pub(crate) fn new(surrogate: Surrogate, residual: f64) -> Self {
        Self {
            status: Status::Converged,
            verdict: String::new(),
            error: f64::INFINITY,
            estimated_error: Vec::new(),
            warnings: Vec::new(),
            surrogate,
            posterior: None,
            residual,
            estimates: Vec::new(),
            correlations: Array2::zeros((0, 0)),
            misfits: Vec::new(),
            seconds: 0.0,
            breakdown: Vec::new(),
            work: Work::default(),
        }
    }

    pub(crate) fn fail(&mut self, status: Status, verdict: impl Into<String>) {
        (self.status, self.verdict) = (status, verdict.into());
    }
}
