//! The least χ² over the fitted parameters, by Gauss-Newton steps in a trust region.

use porepinn_space::Space;

use super::Reduced;
use crate::State;
use crate::session::Session;

/// A promised fall of χ² this small is a step of a thirtieth of a standard error.
const NEGLIGIBLE: f64 = 1e-3;

/// The same along a profile, where only the value of χ² matters and the promised fall is taken from it.
const NEGLIGIBLE_IF_HELD: f64 = 0.1;

/// After a whole step that promised no more than this, what is left is negligible.
const LAST_STEP: f64 = 0.02;

/// A step that promises less than this, and then changes next to nothing, is not taken.
const SLIGHT: f64 = 0.1;

pub(super) const FIRST_RADIUS: f64 = 1.2;

/// χ² as a function of the fitted parameters alone, with the fields following them.
pub(crate) trait Objective {
    /// The fields at some parameters.
    type Fit: Clone;

    fn space(fit: &Self::Fit) -> &Space;
    /// Estimates the noise that is not stated from a fit. It then stays, so that values can be compared.
    fn renew(&mut self, session: &Session, fit: &mut Self::Fit);
    fn value(&self, session: &Session, fit: &Self::Fit) -> f64;
    fn reduce(&self, session: &Session, fit: &Self::Fit) -> Reduced;
    /// The fit at other values of all parameters, if the physics can be solved there.
    fn shift(&mut self, session: &mut Session, from: &Self::Fit, parameters: &[f64]) -> Option<Self::Fit>;
}

/// Takes up to `steps` steps. If one parameter is `held`, so is the noise, and beside its column stands the
/// rise of χ² that is one standard error. Returns the fall of χ², and whether it
/// reached the least.
pub(crate) fn descend<O: Objective>(
    session: &mut Session,
    objective: &mut O,
    fit: &mut O::Fit,
    steps: usize,
    held: Option<(usize, f64)>,
) -> (f64, bool) {
    let (problem, fitted) = (session.problem, session.problem.fitted());
    let parameters: Vec<_> = fitted.iter().map(|&index| &problem.parameters[index]).collect();
    let (mut radius, mut gained, unit) = (FIRST_RADIUS, 0.0, held.map_or(1.0, |held| held.1));
    for _ in 0..steps {
        if held.is_none() {
            objective.renew(session, fit);
        }
        let (reduced, old, mut all) =
            (objective.reduce(session, fit), objective.value(session, fit), O::space(fit).parameters().to_vec());
        let values: Vec<_> = fitted.iter().map(|&index| all[index]).collect();
        // Where χ² is far above its expected value, noise is not what limits the fit.
        let negligible = held.map_or(NEGLIGIBLE, |_| NEGLIGIBLE_IF_HELD * unit).max(1e-9 * old);
        let held = held.map(|(column, _)| (column, values[column]));
        let (_, open) = reduced.step(&parameters, &values, FIRST_RADIUS, held);
        if (0.0..negligible).contains(&open) {
            return (gained, true);
        }
        loop {
            let (new, promised) = reduced.step(&parameters, &values, radius, held);
            if session.is_halted()
                || radius < 1e-9
                || (open < unit && promised < 0.1 * open)
                || (0.0..negligible).contains(&promised)
                || !promised.is_finite()
            {
                // What is left is within the noise of the forward solve, unless much was promised.
                return (gained, open.abs() < unit);
            }
            let length = values.iter().zip(&new).map(|(a, b)| (a - b).abs() / a.abs().max(b.abs())).fold(0.0, f64::max);
            fitted.iter().zip(new).for_each(|(&index, value)| all[index] = value);
            if let Some(trial) = (promised > 0.0).then(|| objective.shift(session, fit, &all)).flatten() {
                let fall = old - objective.value(session, &trial);
                // Along a plateau the slope is the solve's own error, and would lead on for ever.
                if open < SLIGHT * unit && fall.abs() < 0.25 * promised {
                    return (gained, true);
                } else if fall > 0.0 {
                    radius = if fall < 0.25 * promised {
                        radius.min(length) / 2.0
                    } else {
                        (2.0 * radius).min(2.0 * FIRST_RADIUS)
                    };
                    (*fit, gained) = (trial, gained + fall);
                    session.report("calibration", old - fall, false, State::Space(O::space(fit), &[]));
                    if open < LAST_STEP && promised > 0.9 * open {
                        return (gained, true);
                    }
                    break;
                }
            }
            radius = radius.min(length) / 3.0;
        }
    }
    (gained, false)
}
