//! A best fit's intervals, and the bands that they give the fields.

use ndarray::{Array2, Axis};
use porepinn_physics::Problem;

use super::descent::Objective;
use super::model::{Fit, Model};
use super::profile::{Centre, Side};
use super::spread::Spread;
use crate::session::Session;
use crate::{Estimate, NORMAL_95, Posterior, Solution};

/// The linearised fit gives the bands if every end of an interval lies within this share of where it says, and
/// within the second of the best value.
const LINEAR: (f64, f64) = (0.1, 0.05);

/// No profile is needed if every interval is within this share of its value, and of the way to its bounds.
const NARROW: f64 = 3e-3;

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

/// Adds each fitted parameter's estimate with its interval, and their correlations. `factor` is G, where
/// G Gᵀ is their classical covariance.
fn add_estimates(
    problem: &Problem,
    solution: &mut Solution,
    factor: &Array2<f64>,
    interval: impl Fn(usize, f64, f64) -> [f64; 2],
) {
    let errors = factor.map_axis(Axis(1), |row| row.dot(&row).sqrt());
    solution.correlations = factor.dot(&factor.t()) / &errors / errors.view().insert_axis(Axis(1));
    for (column, index) in problem.fitted().into_iter().enumerate() {
        let value = solution.surrogate.parameters()[index];
        solution.estimates.push(estimate(
            problem,
            index,
            value,
            errors[column],
            interval(column, value, errors[column]).into(),
        ));
    }
}

/// The same with intervals of so many standard errors each way, where there is no profile.
pub(crate) fn add_linear_estimates(problem: &Problem, solution: &mut Solution, factor: &Array2<f64>, reaches: &[f64]) {
    add_estimates(problem, solution, factor, |column, value, error| {
        let parameter = &problem.parameters[problem.fitted()[column]];
        let (least, greatest) = parameter.bounds;
        // One that must stay above a bound is taken as normal in its logarithm.
        let end = |offset: f64| {
            if parameter.strict { least + (value - least) * (offset / (value - least)).exp() } else { value + offset }
        };
        [-1.0, 1.0].map(|sign| end(sign * reaches[column] * error).clamp(least, greatest))
    });
}

/// Follows each parameter's column from a first offset: on poorer patches, and again with care if better ones
/// disagree. An error is a better fit.
fn sides(
    session: &mut Session,
    model: &mut Model,
    centre: Centre,
    offsets: &[(usize, f64)],
) -> Result<Vec<Side>, Box<Fit>> {
    if offsets.is_empty() {
        return Ok(Vec::new());
    }
    let first: Vec<_> = model.cheaply(session, centre.fit, |session, model, fit| {
        let centre = Centre { fit, is_careful: false, ..centre };
        offsets.iter().map(|&(column, offset)| centre.follow(session, model, column, offset)).collect::<Result<_, _>>()
    })?;
    let checked = |(side, &(column, offset)): (Side, _)| match centre.confirms(session, model, &side) {
        true => Ok(side),
        false => centre.follow(session, model, column, offset),
    };
    first.into_iter().zip(offsets).map(checked).collect()
}

/// Adds the intervals and the posterior. If `may_move`, a better fit that a profile finds is given instead.
pub(super) fn assess(
    session: &mut Session,
    model: &mut Model,
    mut fit: Fit,
    solution: &mut Solution,
    may_move: bool,
) -> Option<Fit> {
    let problem = session.problem;
    model.renew(session, &mut fit);
    let spread = Spread::new(session, model, &fit, &solution.misfits);
    let factor = spread.widened(session, model, &fit);
    let mut posterior = Posterior::from(fit.tangent.combined(factor.as_ref()));
    let widening = |row: usize| factor.row(row).norm_l2() / spread.factor.row(row).pow2().sum().sqrt();
    let widenings: Vec<_> = (0..factor.nrows()).map(widening).collect();
    let least = widenings.iter().copied().reduce(f64::min).unwrap_or(1.0);
    let offsets: Vec<_> = (0..factor.nrows())
        .flat_map(|column| [-NORMAL_95, NORMAL_95].map(|reach| (column, reach * factor.row(column).norm_l2())))
        .collect();
    let is_narrow = problem.fitted().into_iter().enumerate().all(|(column, index)| {
        let (value, (least, greatest)) = (fit.space.parameters()[index], problem.parameters[index].bounds);
        NORMAL_95 * factor.row(column).norm_l2() < NARROW * value.abs().min(value - least).min(greatest - value)
    });
    let centre = Centre { fit: &fit, spread: &spread, unit: least * least, may_move, is_careful: true };
    // Where the fit has failed, the shape of χ² is no guide.
    let wanted = if solution.status.is_success() && !is_narrow { &offsets[..] } else { &[] };
    let sides = match model.roughly(session, NORMAL_95 * least, |session, model| sides(session, model, centre, wanted))
    {
        Ok(sides) => sides,
        Err(better) => return Some(*better),
    };
    if sides.is_empty() || session.halt().is_some() {
        add_linear_estimates(
            problem,
            solution,
            &spread.factor,
            &widenings.iter().map(|widening| NORMAL_95 * widening).collect::<Vec<_>>(),
        );
    } else {
        add_estimates(problem, solution, &spread.factor, |column, _, _| {
            [sides[2 * column].end, sides[2 * column + 1].end]
        });
        for (estimate, own) in solution.estimates.iter_mut().zip(sides.chunks(2)) {
            estimate.determined &= own.iter().all(|side| side.is_firm);
        }
        let is_linear = |(side, &(column, offset)): (&Side, &(usize, f64))| {
            let value = solution.estimates[column].value;
            ((side.end - value) / offset - 1.0).abs() < LINEAR.0 && offset.abs() < LINEAR.1 * value.abs()
        };
        if !sides.iter().zip(&offsets).all(is_linear) {
            posterior.profiles = sides.into_iter().map(|side| side.profile).collect();
        }
    }
    solution.posterior = Some(posterior);
    None
}
