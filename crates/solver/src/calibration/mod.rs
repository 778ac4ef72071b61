//! Fitting parameters to readings, where the physics alone determines the fields.
//!
//! Each step of the parameters is followed by a solve of the physics, which therefore never bends to fit noise.

mod descent;
mod intervals;
mod model;
mod poorer;
mod profile;
mod screen;
mod search;
mod spread;
mod step;

use std::rc::Rc;

use faer::Mat;
use ndarray::Array2;

pub(crate) use descent::{Objective, descend};
pub(crate) use intervals::{add_linear_estimates, estimate};
use model::Model;
use search::Found;
pub(crate) use step::{Reduced, priors};

use crate::forward::{self, Discretisation};
use crate::session::Session;
use crate::{Solution, Status, Surrogate, misfit, verdict};

/// The most times that a profile may send the search to a better fit.
const MOST_MOVES: usize = 3;

/// The verdict on parameters that were still moving when the search ended.
pub(crate) const UNSETTLED: &str =
    "the fitted parameters did not settle; give closer first guesses or bounds, or fit fewer";

pub(crate) fn matrix(array: &Array2<f64>) -> Mat<f64> {
    Mat::from_fn(array.nrows(), array.ncols(), |row, column| array[(row, column)])
}

/// The solution that a search has found, with its intervals.
fn conclude(session: &mut Session, model: &mut Model, found: Found, moves: usize) -> Solution {
    let (problem, solved) = (session.problem, found.as_ref().map_or_else(Rc::clone, |(fit, _)| fit.solved.clone()));
    let mut solution = verdict::conclude(session, &solved, session.wanted());
    if let Ok((fit, _)) = &found {
        solution.surrogate = Surrogate::Space(fit.space.clone());
    }
    if solution.status.is_success() && !problem.fitted().is_empty() && !found.as_ref().is_ok_and(|found| found.1) {
        solution.fail(Status::NotConverged, UNSETTLED);
    }
    if solved.error().is_finite() {
        solution.misfits = misfit::measure(problem, &solution.surrogate, 3.0 * solved.error(), &model.outliers);
    }
    if let Ok(found) = found
        && let Some(better) = intervals::assess(session, model, found.0.clone(), &mut solution, moves < MOST_MOVES)
    {
        let (before, better) = (found.0.space.parameters().to_vec(), model.attempt(session, better.space.parameters()));
        let found = match better {
            Some(better) => search::improve(session, model, found, better),
            None => found,
        };
        let moves = if found.0.space.parameters() == before { MOST_MOVES } else { moves + 1 };
        return conclude(session, model, Ok(found), moves);
    }
    if search::explains_little(problem, &solution.misfits) {
        solution.estimates.iter_mut().for_each(|estimate| estimate.determined = false);
    }
    verdict::add_errors(problem, &solved, &mut solution);
    solution
}

/// Solves a problem with readings, and fits its free parameters if it has any.
pub(crate) fn solve(session: &mut Session, discretisation: &mut Discretisation) -> Solution {
    let (problem, count) = (session.problem, session.problem.fitted().len());
    let model = &mut Model::new(problem, discretisation, search::ROUGH);
    let found = match count {
        0 => Err(Rc::new(forward::solve(session, model.discretisation, &problem.values(), session.goal()))),
        _ => search::search(session, model),
    };
    let mut solution = conclude(session, model, found, 0);
    verdict::warn(problem, &mut solution);
    if solution.status.is_success() {
        verdict::doubt(problem, &mut solution, None, count as f64 + 2.0);
    }
    solution
}
