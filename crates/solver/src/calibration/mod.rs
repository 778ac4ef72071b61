//! Fitting parameters to readings, where the physics alone determines the fields.
//!
//! Each step of the parameters is followed by a solve of the physics, which therefore never bends to fit noise.

mod intervals;
mod model;
mod search;
mod step;

use std::rc::Rc;

use faer::Mat;
use ndarray::Array2;
use porepinn_space::Directions;

pub(crate) use intervals::{add_estimates, estimate};
use model::{Fit, Model, thin};
pub(crate) use search::{Objective, descend};
pub(crate) use step::{Reduced, priors};

use crate::forward::{self, Discretisation, Solved};
use crate::session::Session;
use crate::statistics::squares;
use crate::{Misfit, Solution, Status, misfit, verdict};

/// The error of the forward solves with which the search begins.
const ROUGH: f64 = 3e-3;

/// How many readings of a quantity the search uses until it is close.
const SAMPLE: usize = 2000;

/// The most times that patches are chosen, and the most steps on each set of them.
const MOST_ROUNDS: (usize, usize) = (12, 12);

/// The verdict on parameters that were still moving when the search ended.
pub(crate) const UNSETTLED: &str =
    "the fitted parameters did not settle; give closer first guesses or bounds, or fit fewer";

pub(crate) fn matrix(array: &Array2<f64>) -> Mat<f64> {
    Mat::from_fn(array.nrows(), array.ncols(), |row, column| array[(row, column)])
}

/// Fits the parameters on patches that are made just good enough for the readings as it goes. Gives
/// the fit and whether it settled, or else the forward solve that failed.
fn search(session: &mut Session, model: &mut Model) -> Result<(Fit, bool), Rc<Solved>> {
    let (problem, mut is_near) = (session.problem, false);
    let mut fit = model.solve(session, &problem.values())?;
    for _ in 0..MOST_ROUNDS.0 {
        let (gained, settled) = descend(session, model, &mut fit, MOST_ROUNDS.1, None);
        // The fields' error must be well below the noise of the readings' mean.
        let needed =
            session.settings.tolerance.unwrap_or((0.3 * model.precision()).clamp(1e-8, session.policy.trusted));
        let has_moved = |(a, b): (&f64, &f64)| (a - b).abs() > 0.3 * a.abs().max(b.abs());
        let is_far = fit.space.parameters().iter().zip(fit.solved.space.parameters()).any(has_moved);
        let is_good = model.error <= needed || (model.error <= 3.0 * needed && fit.solved.error() <= session.wanted());
        if session.is_halted() || (is_near && is_good && ((settled && !is_far) || gained < 0.01)) {
            return Ok((fit, settled));
        }
        is_near = settled || gained < 0.01;
        (model.error, model.readings) =
            if is_near { (needed, thin(problem, usize::MAX)) } else { (ROUGH, thin(problem, SAMPLE)) };
        fit = model.solve(session, fit.space.parameters())?;
    }
    Ok((fit, false))
}

/// The factor by which the correlation of residuals widens each parameter's interval: its sandwich
/// estimate. It is less than that of a mean where only a short stretch of a record bears on the parameter.
fn widenings(session: &Session, model: &Model, fit: &Fit, factor: &Array2<f64>, misfits: &[Misfit]) -> Vec<f64> {
    if misfits.iter().all(|misfit| misfit.widening() == 1.0) {
        return vec![1.0; factor.nrows()];
    }
    // How far each parameter moves when each reading moves by its noise.
    let influences = model.slopes(session, fit, &fit.tangent.combined(matrix(&factor.dot(&factor.t())).as_ref()));
    let widening = |column: usize| {
        let sets =
            || influences.iter().map(|influence| influence.col_as_slice(column)).zip(&model.readings).zip(misfits);
        let correlated: f64 =
            sets().map(|((influence, readings), misfit)| misfit.variance(&readings.points, influence)).sum();
        (correlated / sets().map(|((influence, _), _)| squares(influence.iter().copied())).sum::<f64>()).sqrt().max(1.0)
    };
    (0..factor.nrows()).map(widening).collect()
}

/// Adds the parameters' intervals, and the bands that they give the fields.
fn assess(session: &mut Session, model: &mut Model, mut fit: Fit, solution: &mut Solution) {
    let problem = session.problem;
    model.renew(session, &mut fit);
    let factor = model.reduce(session, &fit).covariance_factor();
    let widenings = widenings(session, model, &fit, &factor, &solution.misfits);
    let widest = widenings.iter().copied().fold(1.0, f64::max);
    solution.posterior = Some(fit.tangent.combined(matrix(&(&factor * widest)).as_ref()).into());
    // Where the model does not fit, the shape of χ² is no guide, and its scale is a guess.
    let may_profile = widest == 1.0 && solution.status.is_success();
    let freedom =
        problem.readings.iter().map(|readings| readings.values.len()).sum::<usize>() as f64 - factor.nrows() as f64;
    let profile = |column, offset, rise| {
        let end = may_profile
            .then(|| session.aside(None, |session| intervals::profile(session, model, &fit, column, offset, rise)));
        end.filter(|_| session.halt().is_none())
    };
    add_estimates(problem, solution, (&factor, &widenings, freedom), profile);
}

/// Solves a problem with readings, and fits its free parameters if it has any.
pub(crate) fn solve(session: &mut Session, discretisation: &mut Discretisation) -> Solution {
    let (problem, count) = (session.problem, session.problem.fitted().len());
    let model = &mut Model { discretisation, error: ROUGH, readings: thin(problem, SAMPLE) };
    let found = match count {
        0 => Err(Rc::new(forward::solve(session, model.discretisation, &problem.values(), session.goal()))),
        _ => search(session, model),
    };
    let solved = found.as_ref().map_or_else(Rc::clone, |(fit, _)| fit.solved.clone());
    let mut solution = verdict::conclude(session, &solved, session.wanted());
    if let Ok((fit, _)) = &found {
        solution.surrogate = crate::Surrogate::Space(fit.space.clone());
    }
    if solution.status.is_success() && count > 0 && !found.as_ref().is_ok_and(|found| found.1) {
        solution.fail(Status::NotConverged, UNSETTLED);
    }
    if solved.error().is_finite() {
        solution.misfits = misfit::measure(problem, &solution.surrogate, 3.0 * solved.error());
        solution.posterior = Some(Directions::default().into());
    }
    if let Ok((fit, _)) = found {
        assess(session, model, fit, &mut solution);
    }
    verdict::add_errors(problem, &solved, &mut solution);
    verdict::warn(problem, &mut solution);
    if solution.status.is_success() {
        verdict::doubt(problem, &mut solution, None, count as f64 + 2.0);
    }
    solution
}
