//! The fields at other values of the parameters, on patches that stay, and their derivatives by those.

use porepinn_space::{Directions, Space, System, Window};

use super::newton::Stage;
use super::{Discretisation, Solved};
use crate::meter::Task;
use crate::session::Session;

/// The most factorisations of one window's nonlinear solve.
const MOST_STEPS: usize = 12;

/// The derivatives of a window's plain residuals by each fitted parameter, while its weights stay.
/// The window `before` moves with them, by its own derivatives.
pub(crate) fn parameter_slopes(
    session: &Session,
    system: &System,
    window: &Window,
    before: Option<(&Window, &[faer::Mat<f64>])>,
) -> Vec<Vec<Vec<f64>>> {
    let residuals = |window: &Window, before: Option<&Window>| {
        session.meter.time(Task::Residuals, || system.residuals(window, before, |_| true))
    };
    let own = residuals(window, before.map(|before| before.0));
    let slopes = |(column, parameter): (usize, usize)| {
        let (nudged, step) = window.nudged(session.problem, parameter);
        let before = before.map(|(before, tangent)| {
            let mut moved = before.clone();
            super::add(
                &mut moved,
                step,
                &tangent.iter().map(|tangent| tangent.col_as_slice(column).to_vec()).collect::<Vec<_>>(),
            );
            moved
        });
        let apart =
            |(new, old): (Vec<f64>, &Vec<f64>)| new.iter().zip(old).map(|(new, old)| (new - old) / step).collect();
        residuals(&nudged, before.as_ref()).into_iter().zip(&own).map(apart).collect()
    };
    session.meter.count(|work| work.evaluations += 1 + session.problem.fitted().len());
    session.problem.fitted().into_iter().enumerate().map(slopes).collect()
}

/// Solves again from a `guess` on the patches of an earlier solve. Also gives the derivatives by
/// the fitted parameters, which march with the fields. Gives nothing if a window fails.
pub(crate) fn follow(
    session: &Session,
    discretisation: &Discretisation,
    earlier: &Solved,
    mut guess: Space,
) -> Option<(Space, Directions)> {
    let (fitted, mut tangents) = (session.problem.fitted(), Vec::<Vec<faer::Mat<f64>>>::new());
    let history = if discretisation.is_sampled {
        vec![0.0; guess.ansatz().outputs()]
    } else {
        earlier.accuracy.moments.iter().map(|own| own.variation()).collect()
    };
    let accuracy = (1e-3 * earlier.error()).clamp(1e-11, 1e-5);
    for index in 0..guess.windows.len() {
        let (done, rest) = guess.windows.split_at_mut(index);
        let (before, window) = (done.last(), &mut rest[0]);
        let stage = Stage::new(discretisation.system(session, window, before, true), before, &history, None);
        let factored = stage.solve(session, window, accuracy, MOST_STEPS).ok()?;
        // The last factor of a nonlinear solve belongs to an earlier state.
        let factored = if stage.system.is_linear() { factored } else { stage.factor(session, window).ok()? };
        let slopes = parameter_slopes(session, &stage.system, window, before.zip(tangents.last().map(Vec::as_slice)));
        let slopes: Vec<_> = slopes.into_iter().map(|slopes| factored.linear.weighted(slopes)).collect();
        tangents.push(
            session
                .meter
                .time(Task::Updates, || factored.factor.solve(&slopes.iter().map(Vec::as_slice).collect::<Vec<_>>()).0),
        );
    }
    let own = |(column, &parameter): (usize, &usize)| {
        (parameter, (0..fitted.len()).map(|other| f64::from(other == column)).collect())
    };
    Some((guess, Directions { parameters: fitted.iter().enumerate().map(own).collect(), ..Directions::new(&tangents) }))
}
