//! Calibration, and how far the readings determine parameters and fields.

mod calibration;
mod evidence;
mod misfit;
mod posterior;
mod profile;
mod reduced;
mod step;

use std::rc::Rc;

use ndarray::{Array2, Axis, s};

use porepinn_physics::{Parameter, Problem};

pub(crate) use calibration::calibrate;
pub use posterior::Posterior;
pub(crate) use posterior::{is_pinned, sketch};

use crate::auto::{self, Candidate, Stage};

use crate::session::Session;
use crate::statistics::{NORMAL_95, rms, student_95};
use crate::{Estimate, Settings, Solution, Status};
use profile::Optimum;
use reduced::Merit;

/// A field whose standard deviation is this share of its own variation is not determined.
const OPEN: f64 = 0.5;

/// The misfit that a scaled residual of one could cause, relative to the readings.
const OWN_ERROR: f64 = 30.0;

/// An interval that reaches this share of the way to a bound, or to zero, is profiled.
const WIDE: f64 = 0.5;

/// Adds to a solution what its readings say: the misfits, the parameters' intervals, the fields'
/// uncertainty, and any reason not to trust them.
pub(crate) fn assess(session: &mut Session, candidate: &mut Candidate, solution: &mut Solution) {
    let problem = session.problem;
    let floor = (OWN_ERROR * candidate.verdict.residual).max(1e-9);
    let measure = |readings| misfit::measure(problem, &candidate.surrogate, readings, floor);
    solution.misfits = problem.readings.iter().map(measure).collect();
    let widening = solution.misfits.iter().map(|misfit| misfit.widening()).fold(1.0, f64::max);
    let free = candidate.free(&problem.fitted());
    let mut determined = free.parameters.len() as f64;
    let mut open = None;
    if !auto::is_dense(session, free.count()) && matches!(candidate.stage, Stage::Deep(_)) {
        session.note("the networks are too large for error bars; use smaller `hidden` layers to get them".into());
    } else if !candidate.assimilates && free.parameters.is_empty() {
        solution.posterior = Some(Posterior::new(&free, Array2::zeros((free.count(), 0))));
    } else {
        let mut system = candidate.system(session);
        let merit = Rc::new(Merit::new(problem, candidate, usize::MAX));
        // Exact readings cannot be known better than the physics is solved.
        let unit = merit.unit.max(candidate.verdict.residual);
        let mut ridge = Merit::ridge(candidate);
        if candidate.assimilates {
            let spread = if system.sets.is_empty() { rms(&candidate.free(&[]).get(&candidate.surrogate)) } else { 0.0 };
            ridge = ridge.max(unit / candidate.noise.spread(&candidate.surrogate, &free).max(spread));
        }
        let (reduced, triangle) = merit.linearise(session, candidate, &mut system, ridge);
        let covariance = reduced.covariance_factor() * if candidate.assimilates { unit / merit.unit } else { 1.0 };
        let mut factor = reduced.tangent.dot(&covariance);
        if candidate.assimilates {
            let (inverse, weights) =
                (sketch(session.meter, &triangle, free.weight_count(), posterior::COLUMNS), candidate.free(&[]));
            candidate.noise.measure_leverage(&mut system, &candidate.surrogate, &weights, inverse.view());
            determined += candidate.noise.leverage.iter().sum::<f64>();
            let mut own = Array2::zeros((free.count(), inverse.ncols()));
            own.slice_mut(s![..free.weight_count(), ..]).assign(&(inverse * unit));
            factor.append(Axis(1), own.view()).expect("equal rows");
        }
        let posterior = Posterior::new(&free, factor * widening);
        if candidate.assimilates {
            let (network, spread) =
                posterior::widest_spread(session, &candidate.surrogate, &free, posterior.factor.view());
            open = (spread > OPEN * widening).then_some(network);
        }
        solution.posterior = Some(posterior);

        let count = problem.readings.iter().map(|readings| readings.values.len()).sum::<usize>() as f64;
        let stated = problem.readings.iter().all(|readings| readings.stated_noise().is_some());
        // Widening already stands for the readings that are not independent.
        let freedom = ((count - determined) / widening.powi(2)).max((count - determined).min(10.0));
        let rise = widening * if stated && widening == 1.0 { NORMAL_95 } else { student_95(freedom) };
        let least = merit.value(problem, candidate, &mut system);
        let optimum = Optimum { candidate, merit, reduced: &reduced, least, residual: system.physics.total().sqrt() };
        let errors = covariance.map_axis(Axis(1), |row| row.dot(&row).sqrt());
        solution.correlations = covariance.dot(&covariance.t()) / &errors / errors.view().insert_axis(Axis(1));
        let was_aside = std::mem::replace(&mut session.aside, true);
        for (column, &index) in free.parameters.iter().enumerate() {
            let (parameter, value) = (&problem.parameters[index], candidate.surrogate.parameters[index]);
            let half = rise * errors[column];
            let size = if parameter.strict { value - parameter.bounds.0 } else { value.abs() };
            // Where the model does not fit, the shape of χ² is no guide, and its scale is a guess.
            let profiled = widening == 1.0
                && free.readout
                && !candidate.assimilates
                && solution.status.is_success()
                && parameter.strict;
            let mut end = |offset: f64| {
                let wide = profiled && (WIDE * size..20.0 * size).contains(&half);
                let end = wide
                    .then(|| optimum.end(session, &mut system, column, offset, rise))
                    .filter(|_| session.halt.is_none());
                end.unwrap_or((value + offset).clamp(parameter.bounds.0, parameter.bounds.1))
            };
            let interval = (end(-half), end(half));
            solution.estimates.push(estimate(parameter, index, value, errors[column], interval));
        }
        session.aside = was_aside;
    }
    for (misfit, sigma) in solution.misfits.iter_mut().zip(&candidate.noise.sigma) {
        if problem.readings.len() == candidate.noise.sigma.len() {
            misfit.sigma = *sigma;
        }
    }
    let open = open.map(|network| candidate.surrogate.ansatz.networks[network].name.as_str());
    conclude(problem, solution, open, determined);
}

fn estimate(parameter: &Parameter, index: usize, value: f64, std_error: f64, (low, high): (f64, f64)) -> Estimate {
    let clear = low > parameter.bounds.0 && high < parameter.bounds.1;
    let determined = clear && value - low < value.abs() && high - value < value.abs();
    Estimate { parameter: index, value, std_error, interval95: (low, high), determined }
}

/// Puts the assessment into words. `open` names a field that is not determined, and `determined` is
/// the number of unknowns that the readings were spent on.
fn conclude(problem: &Problem, solution: &mut Solution, open: Option<&str>, determined: f64) {
    for misfit in solution.misfits.iter().filter(|misfit| misfit.systematic) {
        solution.warnings.push(format!(
            "the residuals of `{}` are systematic (neighbours correlate at {:.2}), so the model does not fit these readings; intervals and bands are widened {:.1} times, but cannot cover a wrong model",
            misfit.quantity,
            misfit.correlation,
            misfit.widening()
        ));
    }
    solution.warnings.extend(solution.estimates.iter().filter(|estimate| !estimate.determined).map(|estimate| {
        let name = &problem.parameters[estimate.parameter].name;
        format!("the readings do not determine `{name}`; fix it, give it a prior, or add readings that depend on it")
    }));
    if !solution.status.is_success() {
        return;
    }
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
    } else if unstated && count as f64 - determined < 2.0 {
        solution.fail(Status::Underdetermined, format!(
            "{count} readings leave nothing to estimate their noise from; add readings, or state the noise in a `sigma` column"
        ));
    }
}

/// Gives a gradient recipe's solution the error bars of an `auto` solve of the same problem, made
/// wide enough to reach from one to the other.
pub(crate) fn borrow_uncertainty(session: &mut Session, solution: &mut Solution) {
    let (problem, own) = (session.problem, session.settings.clone());
    session.settings =
        Settings { seed: own.seed, time_limit: own.time_limit, memory: own.memory, ..Settings::default() };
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
    let (status, verdict) = (solution.status, solution.verdict.clone());
    conclude(problem, solution, None, 0.0);
    solution.fail(status, verdict);
    if companion.status == Status::Underdetermined {
        solution.fail(companion.status, companion.verdict);
    }
}
