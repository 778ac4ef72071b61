//! A best fit's intervals: from the profile likelihood where the linear ones would mislead.

use ndarray::{Array2, Axis};
use porepinn_physics::Problem;

use super::search::{Objective, descend};
use crate::session::Session;
use crate::statistics::{NORMAL_95, student_95};
use crate::{Estimate, Solution};

/// The most values that are tried for one end of an interval.
const MOST_TRIES: usize = 4;

/// An interval is profiled if it reaches between these multiples of the way to the least value.
const WIDE: std::ops::Range<f64> = 0.5..20.0;

pub(crate) fn estimate(
    problem: &Problem,
    parameter: usize,
    value: f64,
    std_error: f64,
    (low, high): (f64, f64),
) -> Estimate {
    let (least, greatest) = problem.parameters[parameter].bounds;
    let determined = low > least && high < greatest && value - low < value.abs() && high - value < value.abs();
    Estimate { parameter, value, std_error, interval95: (low, high), determined }
}

/// The value of one parameter at which χ², with the others refitted, has risen by `rise²`,
/// searched for from `offset` away. It is the bound on that side if χ² never rises so far.
pub(super) fn profile<O: Objective>(
    session: &mut Session,
    objective: &mut O,
    best: &O::Fit,
    column: usize,
    mut offset: f64,
    rise: f64,
) -> f64 {
    let (fitted, least) = (session.problem.fitted(), objective.value(session, best));
    let (parameter, value) = (&session.problem.parameters[fitted[column]], O::space(best).parameters()[fitted[column]]);
    let bound = if offset < 0.0 { parameter.bounds.0 } else { parameter.bounds.1 };
    let room = (bound - value).abs() * if parameter.strict { 0.99 } else { 1.0 };
    // The greatest distance known to be inside the interval and the least known to be outside.
    let (mut inside, mut outside) = ((0.0, 0.0), None);
    for _ in 0..MOST_TRIES {
        let (distance, mut values) = (offset.abs().min(room), O::space(best).parameters().to_vec());
        values[fitted[column]] += distance.copysign(offset);
        let Some(mut trial) = objective.shift(session, best, &values) else { break };
        if fitted.len() > 1 {
            descend(session, objective, &mut trial, 2, Some(column));
        }
        let reached = (objective.value(session, &trial) - least).max(0.0).sqrt();
        if reached >= rise {
            outside = Some((distance, reached));
        } else if distance == room {
            return bound;
        } else {
            inside = (distance, reached);
        }
        let next = match outside {
            Some((far, high)) => inside.0 + (far - inside.0) * (rise - inside.1) / (high - inside.1),
            None => distance * (rise / reached).powi(2).min(4.0),
        };
        offset = next.copysign(offset);
        if (reached / rise - 1.0).abs() < 0.05 {
            return value + next.min(room).copysign(offset);
        }
    }
    if outside.is_some() { value + offset } else { bound }
}

/// Adds each fitted parameter's estimate, and their correlations.
///
/// `factor` is G, where G Gᵀ is their covariance, and `freedom` the readings less the unknowns that
/// they determine. `profile` may give the end of a wide interval, from its column, a first offset
/// and the rise of √χ².
pub(crate) fn add_estimates(
    problem: &Problem,
    solution: &mut Solution,
    (factor, widenings, freedom): (&Array2<f64>, &[f64], f64),
    mut profile: impl FnMut(usize, f64, f64) -> Option<f64>,
) {
    let is_stated = problem.readings.iter().all(|readings| readings.stated_noise().is_some());
    let errors = factor.map_axis(Axis(1), |row| row.dot(&row).sqrt());
    solution.correlations = factor.dot(&factor.t()) / &errors / errors.view().insert_axis(Axis(1));
    for (column, index) in problem.fitted().into_iter().enumerate() {
        let (parameter, value, widening) =
            (&problem.parameters[index], solution.surrogate.parameters()[index], widenings[column]);
        let rise = match is_stated && widening == 1.0 {
            true => NORMAL_95,
            // Widening already stands for the readings that are not independent.
            false => widening * student_95((freedom / widening.powi(2)).max(freedom.min(10.0))),
        };
        let end = |offset: f64| {
            let (least, greatest) = parameter.bounds;
            let reach = offset / (value - least);
            let is_wide = parameter.strict && WIDE.contains(&reach.abs());
            // Without a profile, one that must stay above a bound is taken as normal in the logarithm, within reason.
            let plain =
                if is_wide && reach.abs() < 2.0 { least + (value - least) * reach.exp() } else { value + offset };
            is_wide.then(|| profile(column, offset, rise)).flatten().unwrap_or(plain.clamp(least, greatest))
        };
        solution.estimates.push(estimate(
            problem,
            index,
            value,
            errors[column],
            [-rise, rise].map(|rise| rise * errors[column]).map(end).into(),
        ));
    }
}
