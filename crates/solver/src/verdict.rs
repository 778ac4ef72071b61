//! Whether a solve can be trusted, in plain words.

use porepinn_physics::{Expr, Problem, Quantity, Readings, TIME};
use porepinn_space::{Patch, Space};

use crate::forward::{Shortfall, Solved};
use crate::session::Session;
use crate::{Misfit, Solution, Status, Surrogate, estimate};

/// What to tell the user of a problem that has no readings and is not determined.
pub const UNDETERMINED: &str = "the equations and conditions have many solutions; add the missing boundary or initial conditions, or give readings with --observations";

pub(crate) fn accuracy(error: f64) -> String {
    format!("the estimated error is {error:.1e} of the fields' variation")
}

/// Why some fields are not within the `wanted` error, and what would help.
fn shortfall(session: &Session, solved: &Solved, wanted: f64) -> String {
    let (problem, error) = (session.problem, solved.error());
    let (low, high) = problem.joint_bounds(0..problem.regions.len());
    let rounded = |axis: usize| {
        let (unit, size) = (&problem.axes.units[axis], (high[axis] - low[axis]).max(f64::MIN_POSITIVE));
        let step = 10_f64.powf(unit.from_si(size).log10().floor() - 3.0);
        unit.to_si((unit.from_si(solved.accuracy.trouble.0[axis]) / step).round() * step)
    };
    let place = problem.point_text(&Quantity::of(problem, 0, Expr::from(0.0)), &std::array::from_fn(rounded));
    let term = |values: &[f64]| {
        (0..values.len())
            .max_by(|&a, &b| values[a].abs().total_cmp(&values[b].abs()))
            .map_or("", |term| &problem.terms[term].name)
    };
    let when = solved.reached.map_or(String::new(), |time| {
        format!(" after the time {}", porepinn_physics::show(problem.axes.units[3].from_si(time)))
    });
    let reached = match error.is_finite() {
        true => format!("{}, and {wanted:.0e} is needed; most of it arises near {place}", accuracy(error)),
        false => format!("the fields{when} were not found"),
    };
    match solved.shortfall {
        Shortfall::NotFinite(term) => format!(
            "`{}` is not finite; check that it is defined on the whole domain, also where the fields have their boundary or initial values",
            problem.terms[term].name
        ),
        Shortfall::Unbalanced => format!(
            "the flows cannot balance: `{}` is missed by {:.1e} of its size on every set of patches; check that sources and flows through the boundary add up to zero, and that the conditions agree",
            term(&solved.accuracy.imbalances),
            solved.accuracy.imbalance()
        ),
        Shortfall::Diverged => format!(
            "{reached}: Newton's method does not converge; check that a solution exists, or smooth the steepest coefficient"
        ),
        Shortfall::Memory(bytes) => format!(
            "{reached}: finer patches need {:.1} GB; raise the setting `memory`, or ask for less with --tolerance",
            bytes / 1e9
        ),
        Shortfall::Work | Shortfall::Stalled if session.settings.units.is_some() => {
            format!("{reached}: raise the setting `units`, or leave it out")
        }
        Shortfall::Narrow => {
            format!("{reached}: the data have too many narrow features to follow; smooth or average them")
        }
        Shortfall::Work => format!(
            "{reached}: finer patches would take too long; ask for less with --tolerance, or smooth or shorten the problem"
        ),
        Shortfall::Stalled => format!(
            "{reached}: finer patches do not help; check the conditions and coefficients there, or ask for less with --tolerance"
        ),
    }
}

/// The error that no estimate sees: coordinates are rounded, which moves the sides of a small patch far from the
/// origin.
fn rounding(space: &Space) -> f64 {
    let extents =
        space.windows.iter().flat_map(|window| &window.patches).filter(|patch| patch.pole.is_none()).map(Patch::extent);
    let ratios = extents.flat_map(|extent| {
        (0..TIME).map(move |axis| extent.low[axis].abs().max(extent.high[axis].abs()) / extent.size(axis))
    });
    f64::EPSILON * ratios.filter(|ratio| ratio.is_finite()).fold(1.0, f64::max)
}

/// The solution that some fields stand for. They have converged if their error is at most `wanted`.
pub(crate) fn conclude(session: &Session, solved: &Solved, wanted: f64) -> Solution {
    let mut space = solved.space.clone();
    space.trim();
    let mut solution = Solution::new(Surrogate::Space(space), solved.residual());
    solution.error = solved.error().max(rounding(&solved.space));
    solution.verdict = accuracy(solution.error);
    if solved.error() > wanted {
        solution.fail(Status::NotConverged, shortfall(session, solved, wanted));
    }
    solution
}

/// Adds the estimated error of each quantity, once the posterior is known.
pub(crate) fn add_errors(problem: &Problem, solved: &Solved, solution: &mut Solution) {
    let shadow = Surrogate::Space(solved.shadow.clone());
    solution.estimated_error =
        estimate::relative_errors(problem, &solution.surrogate, &shadow, solution.posterior.as_ref());
    let rounding = rounding(&solved.space);
    // Points may miss an error in a small place, which the integrals over patches do not.
    for (name, error) in &mut solution.estimated_error {
        let outputs = problem.fields.iter().zip(&solved.space.ansatz().trials).filter(|(field, _)| field.name == *name);
        let integral = outputs.filter_map(|(_, &trial)| solved.accuracy.relative_l2(trial)).fold(rounding, f64::max);
        *error = if solved.error().is_finite() { error.max(integral) } else { f64::INFINITY };
    }
}

/// Warns of systematic residuals, and of parameters that are at a bound or not determined.
pub(crate) fn warn(problem: &Problem, solution: &mut Solution) {
    for misfit in solution.misfits.iter().filter(|misfit| misfit.systematic) {
        solution.warnings.push(format!(
            "the residuals of `{}` are systematic (neighbours correlate at {:.2}), so the model does not fit these readings or their errors drift; intervals and bands are widened for that, but cannot cover a wrong model",
            misfit.quantity, misfit.correlation
        ));
    }
    solution.warnings.extend(solution.estimates.iter().filter(|estimate| !estimate.determined).map(|estimate| {
        let parameter = &problem.parameters[estimate.parameter];
        let (name, value) = (&parameter.name, parameter.show(estimate.value));
        match parameter.is_at_bound(estimate.value) {
            true => format!("`{name}` is at its bound, {value}, so the readings do not determine it, and any others are fitted with it there; widen the bounds, or fix it"),
            false => format!("the readings do not determine `{name}`; fix it, give it a prior, or add readings that depend on it"),
        }
    }));
}

/// Fails a solution that its readings do not bear out. `open` names a field that is not determined,
/// and `needed` is the number of readings from which their noise could be estimated.
pub(crate) fn doubt(problem: &Problem, solution: &mut Solution, open: Option<&str>, needed: f64) {
    let unstated = problem.readings.iter().any(|readings| readings.sigma.is_none());
    let count: usize = problem.readings.iter().map(|readings| readings.values.len()).sum();
    // Exact readings are met only as closely as they determine the fields.
    let misses =
        |(misfit, readings): &(&Misfit, &Readings)| misfit.misses() && !(readings.are_exact() && open.is_some());
    if let Some((misfit, _)) = solution.misfits.iter().zip(&problem.readings).find(misses) {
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
