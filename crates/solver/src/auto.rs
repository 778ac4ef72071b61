//! The recipe `auto`: which kind of problem this is, and so which method solves it.

use crate::forward::{self, Discretisation};
use crate::session::Session;
use crate::verdict::{self, UNDETERMINED};
use crate::{Solution, Status, assimilation, calibration};

/// Solves on patches. Also says whether the readings had to stand in for missing conditions.
pub(crate) fn solve(session: &mut Session, discretisation: &mut Discretisation) -> (Solution, bool) {
    let (problem, is_determined) = (session.problem, forward::is_determined(session, discretisation));
    if !problem.readings.is_empty() {
        let method = if is_determined { calibration::solve } else { assimilation::solve };
        return (method(session, discretisation), !is_determined);
    }
    let solved = match is_determined {
        true => forward::solve(session, discretisation, &problem.values(), session.goal()),
        false => forward::Solved::unsolved(discretisation.first_window(session, &problem.values()).into()),
    };
    let mut solution = verdict::conclude(session, &solved, session.wanted());
    verdict::add_errors(problem, &solved, &mut solution);
    if !is_determined {
        solution.fail(Status::Underdetermined, UNDETERMINED);
    }
    (solution, false)
}
