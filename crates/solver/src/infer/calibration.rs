//! Fitting parameters: Gauss-Newton on them and the weights together, with the physics held tight.

use ndarray::Array1;

use super::reduced::{Merit, Reduced};
use crate::auto::{self, Candidate, Goal, TRUSTED};
use crate::session::Session;
use crate::system::System;

/// A promised fall of χ² this small is a step of a thirtieth of a standard error.
const NEGLIGIBLE: f64 = 1e-3;

/// After a whole step that promised no more than this, what is left is negligible.
const LAST_STEP: f64 = 0.02;

/// The residual of the forward solve with which the search begins.
const ROUGH: f64 = 1e-4;

/// How many readings of a quantity the search uses until it is close.
const SAMPLE: usize = 2000;

const MOST_ROUNDS: usize = 12;
const STEPS_PER_ROUND: usize = 12;
const FIRST_RADIUS: f64 = 1.2;

/// Moves a candidate to new values of the fitted parameters, and refits its weights there.
pub(super) fn shift(
    session: &mut Session,
    from: &Candidate,
    system: &mut System,
    reduced: &Reduced,
    values: &[f64],
) -> Candidate {
    let free = from.free(&session.problem.fitted());
    let start = Array1::from(free.get(&from.surrogate));
    let change: Array1<f64> =
        values.iter().zip(start.iter().skip(free.weight_count())).map(|(new, old)| new - old).collect();
    // Over a long step the weights' tangent can be worse than leaving them.
    let mut guesses = [&start + reduced.tangent.dot(&change), start].map(|guess| {
        let mut guess = guess.to_vec();
        guess[free.weight_count()..].copy_from_slice(values);
        let mut moved = from.clone();
        free.set(&mut moved.surrogate, &guess);
        (system.evaluate(&moved.surrogate), moved)
    });
    if guesses[0].0.is_nan() || guesses[1].0 < guesses[0].0 {
        guesses.swap(0, 1);
    }
    let [(_, mut moved), _] = guesses;
    auto::settle(session, &mut moved, system, false);
    moved
}

/// Whether the physics was still solved after a shift, about as well as at `before`.
pub(super) fn is_solved(system: &System, before: f64) -> bool {
    system.physics.total().sqrt() <= (30.0 * before).max(3.0 * TRUSTED)
}

/// Takes up to `steps` steps, holding one parameter if asked. Returns the sum of the promised falls
/// of χ² and whether it reached the least.
pub(super) fn descend(
    session: &mut Session,
    candidate: &mut Candidate,
    system: &mut System,
    mut merit_at: impl FnMut(&Candidate) -> std::rc::Rc<Merit>,
    steps: usize,
    held: Option<usize>,
) -> (f64, bool) {
    let problem = session.problem;
    let parameters: Vec<_> = problem.parameters.iter().filter(|parameter| parameter.fitted).collect();
    let (mut radius, mut gained) = (FIRST_RADIUS, 0.0);
    for _ in 0..steps {
        let merit = merit_at(candidate);
        let (reduced, _) = merit.linearise(session, candidate, system, Merit::ridge(candidate));
        let (old, residual) = (merit.value(problem, candidate, system), system.physics.total().sqrt());
        let values: Vec<_> = merit.fitted.iter().map(|&index| candidate.surrogate.parameters[index]).collect();
        // Where χ² is far above its expected value, noise is not what limits the fit.
        let negligible = NEGLIGIBLE.max(1e-9 * old);
        let (_, open) = reduced.step(&parameters, &values, FIRST_RADIUS, held);
        if (0.0..negligible).contains(&open) {
            return (gained, true);
        }
        loop {
            let (new, promised) = reduced.step(&parameters, &values, radius, held);
            if session.halt.is_some()
                || radius < 1e-9
                || (open < 1.0 && promised < 0.1 * open)
                || (0.0..negligible).contains(&promised)
                || !promised.is_finite()
            {
                // What is left is within the noise of the forward solve, unless much was promised.
                return (gained, open.abs() < 1.0);
            }
            let length = values.iter().zip(&new).map(|(a, b)| (a - b).abs() / a.abs().max(b.abs())).fold(0.0, f64::max);
            if promised > 0.0 {
                let mut trial = shift(session, candidate, system, &reduced, &new);
                let fall = old - merit.value(problem, &trial, system);
                if fall > 0.0 && is_solved(system, residual) && session.halt.is_none() {
                    if trial.assimilates {
                        auto::settle(session, &mut trial, system, true);
                    }
                    radius = if fall < 0.25 * promised {
                        radius.min(length) / 2.0
                    } else {
                        (2.0 * radius).min(2.0 * FIRST_RADIUS)
                    };
                    (*candidate, gained) = (trial, gained + promised);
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

/// Fits the parameters on a network that is made just good enough for the readings as it goes.
/// Returns the result and whether the parameters settled.
pub(crate) fn calibrate(session: &mut Session, mut candidate: Candidate) -> (Candidate, bool) {
    let problem = session.problem;
    let (mut goal, mut most) = (Goal::Residual(ROUGH), SAMPLE);
    let (mut settled, mut near) = (false, false);
    for _ in 0..MOST_ROUNDS {
        candidate = auto::improve(session, candidate, goal, if near { TRUSTED } else { 30.0 * TRUSTED });
        let mut system = candidate.system(session);
        let merit_at = |candidate: &Candidate| Merit::new(problem, candidate, most).into();
        let before = candidate.surrogate.parameters.clone();
        let gained;
        (gained, settled) = descend(session, &mut candidate, &mut system, merit_at, STEPS_PER_ROUND, None);
        let moved = |(a, b): (&f64, &f64)| (a - b).abs() > 0.3 * a.abs().max(b.abs());
        let far = before.iter().zip(&candidate.surrogate.parameters).any(moved);
        // The fields' error must be well below the noise of the readings' mean.
        let needed = match candidate.assimilates {
            true => Goal::Cheap,
            false => Goal::Residual((3e-3 * Merit::new(problem, &candidate, SAMPLE).precision()).clamp(1e-9, ROUGH)),
        };
        let needed = session.settings.tolerance.map_or(needed, Goal::Residual);
        let as_good = goal.enough(&candidate, 1e9) <= 3.0 * needed.enough(&candidate, 1e9);
        if session.halt.is_some() || (near && as_good && ((settled && !far) || gained < 0.01)) {
            candidate.judge(session);
            break;
        }
        near = settled || gained < 0.01;
        (goal, most) = if near { (needed, usize::MAX) } else { (Goal::Residual(ROUGH), SAMPLE) };
        candidate = auto::refresh(session, candidate);
    }
    (candidate, settled)
}
