//! What is said of a result besides the solver's verdict.

use porepinn_report::number;
use porepinn_solver::Status;

use crate::Run;

impl Run {
    /// Adds the warnings that speak of the user's own files. Fails a run in which something that the model
    /// knows to be a fraction is above one.
    pub(crate) fn judged(mut self) -> Self {
        self.solution.warnings =
            [self.outlier_warnings(), self.forecast_warnings(), self.solution.warnings.clone()].concat();
        let impossible = self.setup.problem.impossible(self.solution.surrogate.parameters());
        if let Some((what, size)) = impossible.filter(|_| self.solution.status.is_success()) {
            let verdict = format!(
                "the result is physically impossible: {what} is {}, and cannot be above 1; check the units of the readings and the parameters, and what was assumed",
                number(size)
            );
            (self.solution.status, self.solution.verdict) = (Status::Misfit, verdict);
        }
        self
    }
}
