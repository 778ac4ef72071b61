//! Calibration, and how far the readings determine parameters and fields.

mod calibration;
mod evidence;
mod misfit;
mod optimum;
mod posterior;

mod reduced;
mod step;

use ndarray::{Array2, Axis};

use porepinn_physics::{Parameter, Problem};

pub(crate) use calibration::calibrate;
pub use posterior::Posterior;
pub(crate) use posterior::{is_pinned, sketch};

use crate::auto::{self, Candidate, Stage};

use crate::session::Session;
use crate::statistics::{NORMAL_95, student_95};
use crate::{Estimate, Settings, Solution, Status};
use optimum::Optimum;

/// The misfit that a scaled residual of one could cause, relative to the readings.
const OWN_ERROR: f64 = 30.0;

/// Adds to a solution what its readings say: the misfits, the parameters' intervals, the fields'
/// uncertainty, and any reason not to trust them.
pub(crate) fn assess(session: &mut Session, candidate: &Candidate, solution: &mut Solution) {
    let problem = session.problem;
    let floor = (OWN_ERROR * candidate.verdict.residual).max(1e-9);
    let measure = |readings| misfit::measure(problem, &candidate.surrogate, readings, floor);
    solution.misfits = problem.readings.iter().map(measure).collect();
    let mut widening = solution.misfits.iter().map(|misfit| misfit.widening()).fold(1.0, f64::max);
    let free = candidate.free(&problem.fitted());
    let mut determined = free.parameters.len() as f64;
    let (mut open, mut exact) = (None, false);
    if !auto::is_dense(session, free.count()) && matches!(candidate.stage, Stage::Deep(_)) {
        session.note("the networks are too large for error bars; use smaller `hidden` layers to get them".into());
    } else if !candidate.assimilates && free.parameters.is_empty() {
        solution.posterior = Some(Posterior::new(&free, Array2::zeros((free.count(), 0))));
    } else {
        let mut system = candidate.system(session);
        let optimum = Optimum::new(session, candidate.clone(), &mut system);
        determined += optimum.leverage;
        exact = candidate.assimilates && system.is_exact(&candidate.noise);
        let widenings = optimum.widenings(problem, &solution.misfits);
        widening = widenings.iter().copied().reduce(f64::max).unwrap_or(widening);
        let posterior = Posterior::new(&free, &optimum.factor * widening);
        if candidate.assimilates {
            open = posterior::open_network(session, candidate, &system, optimum.factor.view());
        }
        solution.posterior = Some(posterior);

        let left = problem.readings.iter().map(|readings| readings.values.len()).sum::<usize>() as f64 - determined;
        let stated = problem.readings.iter().all(|readings| readings.stated_noise().is_some());
        let rise = |widening: f64| match stated && widening == 1.0 {
            true => NORMAL_95,
            // Widening already stands for the readings that are not independent.
            false => widening * student_95((left / widening.powi(2)).max(left.min(10.0))),
        };
        // Where the model does not fit, the shape of χ² is no guide, and its scale is a guess.
        let profiled = widening == 1.0 && free.is_readout() && !candidate.assimilates && solution.status.is_success();
        let (covariance, was_aside) = (&optimum.covariance, std::mem::replace(&mut session.aside, true));
        let errors = covariance.map_axis(Axis(1), |row| row.dot(&row).sqrt());
        solution.correlations = covariance.dot(&covariance.t()) / &errors / errors.view().insert_axis(Axis(1));
        for (column, &index) in free.parameters.iter().enumerate() {
            let rise = rise(widenings[column]);
            let [low, high] = [-rise, rise]
                .map(|rise| optimum.end(session, profiled.then_some(&mut system), column, rise, errors[column]));
            let value = candidate.surrogate.parameters[index];
            solution.estimates.push(estimate(&problem.parameters[index], index, value, errors[column], (low, high)));
        }
        session.aside = was_aside;
    }
    for (misfit, sigma) in solution.misfits.iter_mut().zip(&candidate.noise.sigma) {
        if problem.readings.len() == candidate.noise.sigma.len() {
            misfit.sigma = *sigma;
        }
    }
    let open = open.map(|network| candidate.surrogate.ansatz.networks[network].name.as_str());
    // Readings that miss the physics, or cannot hold it, are a better reason than its residual.
    let explained = candidate.verdict.residual <= candidate.floor
        || candidate.assimilates && candidate.stage == Stage::Readout(0) && session.halt.is_none();
    warn(problem, solution);
    if solution.status.is_success() || explained {
        // Telling noise from the fields' own variation takes far more readings than telling it from a few parameters.
        let spare = if candidate.assimilates { auto::FEW * problem.readings.len() } else { 2 };
        doubt(problem, solution, open, if exact { 0.0 } else { determined + spare as f64 });
    }
}

fn estimate(parameter: &Parameter, index: usize, value: f64, std_error: f64, (low, high): (f64, f64)) -> Estimate {
    let clear = low > parameter.bounds.0 && high < parameter.bounds.1;
    let determined = clear && value - low < value.abs() && high - value < value.abs();
    Estimate { parameter: index, value, std_error, interval95: (low, high), determined }
}

/// Warns of systematic residuals, and of parameters that are not determined.
fn warn(problem: &Problem, solution: &mut Solution) {
    for misfit in solution.misfits.iter().filter(|misfit| misfit.systematic) {
        solution.warnings.push(format!(
            "the residuals of `{}` are systematic (neighbours correlate at {:.2}), so the model does not fit these readings; intervals and bands are widened up to {:.1} times, but cannot cover a wrong model",
            misfit.quantity,
            misfit.correlation,
            misfit.widening()
        ));
    }
    solution.warnings.extend(solution.estimates.iter().filter(|estimate| !estimate.determined).map(|estimate| {
        let name = &problem.parameters[estimate.parameter].name;
        format!("the readings do not determine `{name}`; fix it, give it a prior, or add readings that depend on it")
    }));
}

/// Fails a solution that its readings do not bear out. `open` names a field that is not determined,
/// and `needed` is the number of readings from which their noise could be estimated.
fn doubt(problem: &Problem, solution: &mut Solution, open: Option<&str>, needed: f64) {
    let unstated = problem.readings.iter().any(|readings| readings.sigma.is_none());
    let count: usize = problem.readings.iter().map(|readings| readings.values.len()).sum();
    if let Some(misfit) = solution.misfits.iter().find(|misfit| misfit.misses()) {
        let verdict = format!(
            "the readings of `{}` miss the fit by {:.1} times their stated noise; check the noise, the units and the parameters, or fit more of them",
            misfit.quantity,
            misfit.against_stated.unwrap_or_default()
        );
        solution.fail(Status::Misfit, verdict);
    } else if let Some(name) = open {
        solution.fail(Status::Underdetermined, format!(
            "the readings do not determine `{name}`: its uncertainty is as large as its variation; add readings spread over the domain, or boundary conditions"
        ));
    } else if unstated && (count as f64) < needed {
        solution.fail(Status::Underdetermined, format!(
            "{count} readings are too few to estimate their noise from; add readings, or state the noise in a `sigma` column"
        ));
    }
}

/// Gives a gradient recipe's solution the error bars of an `auto` solve of the same problem, made
/// wide enough to reach from one to the other.
pub(crate) fn borrow_uncertainty(session: &mut Session, solution: &mut Solution) {
    let (problem, own) = (session.problem, session.settings.clone());
    session.settings =
        Settings { seed: own.seed, time_limit: own.time_limit, memory: own.memory, ..Settings::default() };
    // A few digits more than a gradient recipe reaches are enough to measure it by.
    session.settings.tolerance = problem.readings.iter().all(|readings| readings.are_exact()).then_some(1e-6);
    session.aside = true;
    let companion = auto::solve(session, None);
    (session.settings, session.aside) = (own, false);
    if !companion.status.is_success() {
        solution
            .warnings
            .push(format!("the error bars come from a solve that is not to be trusted: {}", companion.verdict));
    }
    solution.posterior =
        companion.posterior.map(|posterior| Posterior { companion: Some(companion.surrogate), ..posterior });
    solution.correlations = companion.correlations;
    for other in companion.estimates {
        let value = solution.surrogate.parameters[other.parameter];
        let interval = (other.interval95.0.min(value), other.interval95.1.max(value));
        solution.estimates.push(estimate(
            &problem.parameters[other.parameter],
            other.parameter,
            value,
            other.std_error,
            interval,
        ));
    }
    let floor = OWN_ERROR * solution.residual;
    solution.misfits = problem
        .readings
        .iter()
        .map(|readings| misfit::measure(problem, &solution.surrogate, readings, floor))
        .collect();
    warn(problem, solution);
    if companion.status == Status::Underdetermined {
        solution.fail(companion.status, companion.verdict);
    }
}
