//! The constants that steer the recipe `auto`. docs/method.md says what each is worth.

use porepinn_physics::Problem;
use porepinn_space::{Degree, Weighting};

/// The choices that decide how accurate and how quick a solve is.
#[derive(Clone, Debug)]
pub struct Policy {
    /// How rows are weighted.
    pub weighting: Weighting,
    /// The estimated error up to which a solve has converged, unless the user gives a tolerance.
    pub trusted: f64,
    /// The degree of the first patches, and the highest of any.
    pub degrees: (u8, u8),
    /// The degrees by which the richer space exceeds the one that it checks.
    pub enrichment: Degree,
    /// The share of the squared error that may stay on patches that are not refined.
    pub unmarked: f64,
    /// A patch's degree is raised if its coefficients fall by this factor over two degrees, and else it is divided.
    pub smooth: f64,
    /// The share of its width, from the middle, at which a patch with a layer at one end is divided.
    pub grading: f64,
    /// The operations that an error of a millionth is worth. Ten thousand times that error is worth ten times as many.
    pub worth: f64,
    /// The operations after which a solve gives up.
    pub most_flops: f64,
}

impl Policy {
    /// The error that a solve with no tolerance works hard for, although it may converge with more.
    pub(crate) fn aim(&self) -> f64 {
        self.trusted / 10.0
    }

    /// The operations that may be spent in all to improve on a smaller error than that.
    pub(crate) fn worth_of(&self, error: f64) -> f64 {
        self.worth * (error / 1e-6).powf(0.25)
    }

    /// The policy for a problem, which depends only on its number of axes.
    pub fn of(problem: &Problem) -> Self {
        let axes = problem.axes.present().len();
        Self {
            weighting: Weighting {
                conservation: 1e4,
                reach: 0.5,
                local_floor: 1e-2,
                balance_floor: 1e-2,
                last_in_time: 1e-3,
            },
            trusted: if axes > 2 { 1e-2 } else { 1e-3 },
            degrees: [(10, 30), (8, 24), (6, 16), (4, 10)][axes - 1],
            enrichment: [2, 2, 2, 1],
            unmarked: if axes > 2 { 3e-2 } else { 3e-3 },
            smooth: 0.2,
            grading: 0.25,
            worth: 1.2e10 * if axes > 2 { 10.0 } else { 1.0 },
            most_flops: 3e12,
        }
    }
}
