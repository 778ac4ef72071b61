//! Results that solve the equations, and that no ground could show.

use porepinn_physics::value_at;
use porepinn_report::number;
use porepinn_solver::Status;

use crate::Run;

impl Run {
    /// Fails a run in which something that the model knows to be a fraction is above one.
    pub(crate) fn judged(mut self) -> Self {
        let size = |expr| value_at(expr, &[0.0; 4], self.solution.surrogate.parameters()).abs();
        let impossible = self.setup.problem.fractions.iter().find(|fraction| size(fraction.1) > 1.0);
        if let Some((what, expr)) = impossible.filter(|_| self.solution.status.is_success()) {
            let verdict = format!(
                "the result is physically impossible: {what} is {}, and cannot be above 1; check the units of the readings and the parameters, and what was assumed",
                number(size(*expr))
            );
            (self.solution.status, self.solution.verdict) = (Status::Misfit, verdict);
        }
        self
    }
}
