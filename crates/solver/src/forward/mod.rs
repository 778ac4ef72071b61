//! Solving the physics on patches, where the equations and conditions determine the fields.

mod accuracy;
mod determinacy;
mod discretisation;
mod follow;
mod march;
mod mark;
mod newton;
mod norms;
mod one_patch;
mod refine;
mod round;
mod start;

pub(crate) use accuracy::{Accuracy, Shortfall, Solved};
pub(crate) use determinacy::is_determined;
pub(crate) use discretisation::Discretisation;
pub(crate) use follow::{follow, parameter_slopes};
pub(crate) use mark::refine as refined;
pub(crate) use newton::{Factored, Prior, Stage};
pub(crate) use norms::{add, difference, moments};
pub(crate) use round::{Past, round};

use crate::Policy;
use crate::session::{Goal, Session};

/// The least error that is ever sought.
const FINEST: f64 = 1e-13;

/// The accuracy of a nonlinear solve on patches that are not yet known to be good.
const ROUGH: f64 = 0.01;

impl Goal {
    pub fn error(self) -> f64 {
        if let Self::Error(error) = self { error } else { FINEST }
    }

    /// The operations that may be spent in all to improve on an error.
    pub fn budget(self, policy: &Policy, error: f64) -> f64 {
        match self {
            _ if error <= self.error() => 0.0,
            Self::Cheap if error <= policy.aim() => policy.worth_of(error),
            Self::Cheap if error <= policy.trusted => policy.most_flops / 10.0,
            _ => policy.most_flops,
        }
    }
}

/// Solves at some values of the parameters.
pub(crate) fn solve(session: &mut Session, discretisation: &Discretisation, parameters: &[f64], goal: Goal) -> Solved {
    let layout = &discretisation.equations.layout;
    let method = match () {
        () if discretisation.is_sampled => one_patch::solve,
        () if layout.has_start() && !layout.is_moving() => march::solve,
        () => refine::solve,
    };
    method(session, discretisation, parameters, goal)
}
