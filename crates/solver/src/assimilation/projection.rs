//! The fitted parameters of a continuation, with the weights projected out (Golub and Pereyra 1973).

use faer::Mat;
use porepinn_space::{Directions, Space, Window};
use std::rc::Rc;

use super::belief::Evidence;
use crate::calibration::{Objective, Reduced, priors};
use crate::forward::{Discretisation, Factored, Prior, Stage, parameter_slopes};
use crate::session::Session;
use crate::statistics::squares;

pub(super) struct Projection<'a> {
    pub discretisation: &'a Discretisation<'a>,
    pub evidence: Evidence<'a>,
    pub history: &'a [f64],
    /// The rows' weights at the last renewal. They stay, so that values can be compared.
    pub weighted: Option<Rc<Factored>>,
}

/// The derivatives of the weights by the fitted parameters, and χ² near those.
pub(super) fn linearise(
    session: &Session,
    evidence: &Evidence,
    stage: &Stage,
    window: &Window,
    factored: &Factored,
) -> (Directions, Reduced) {
    let (problem, fitted, space) = (session.problem, session.problem.fitted(), Space::from(window.clone()));
    let mut rests = Vec::new();
    let mut with_readings = |mut physics: Vec<Vec<f64>>, readings: Vec<Vec<f64>>| {
        let (rows, rest): (Vec<_>, Vec<_>) =
            factored.observed.iter().zip(readings).map(|(observed, own)| observed.rows(&own)).unzip();
        physics.extend(rows.concat());
        rests.push(rest.concat());
        physics
    };
    let direct = |parameter| {
        problem
            .observed()
            .map(|(quantity, readings)| space.direct_slopes(problem, quantity, &readings.points, parameter))
            .collect()
    };
    let slopes = parameter_slopes(session, &stage.system, window, None).into_iter().zip(&fitted);
    let mut columns: Vec<_> =
        slopes.map(|(slopes, &parameter)| with_readings(factored.linear.weighted(slopes), direct(parameter))).collect();
    with_readings(Vec::new(), evidence.misfits(window));
    columns.push(stage.residuals(session, window, factored));
    let (changes, remainder) = factored.factor.solve(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let rest = Mat::from_fn(rests[0].len(), rests.len(), |row, column| rests[column][row]);
    let reduced =
        Reduced::new(problem, &window.parameters, [remainder, rest].into_iter().map(|rows| rows / evidence.slack()));
    let own = |(column, &parameter): (usize, &usize)| {
        (parameter, (0..fitted.len()).map(|other| f64::from(other == column)).collect())
    };
    let tangent = Directions::new(&[changes.iter().map(|change| change.subcols(0, fitted.len()).to_owned()).collect()]);
    (Directions { parameters: fitted.iter().enumerate().map(own).collect(), ..tangent }, reduced)
}

impl Projection<'_> {
    fn stage(&self, session: &Session, window: &Window) -> Stage<'_> {
        Stage::new(self.discretisation.system(session, window, None, false), None, self.history, Some(&self.evidence))
    }
}

impl Objective for Projection<'_> {
    type Fit = Space;

    fn space(fit: &Space) -> &Space {
        fit
    }

    fn renew(&mut self, session: &Session, fit: &mut Space) {
        let window = &mut fit.windows[0];
        let stage = self.stage(session, window);
        let belief = stage
            .solve(session, window, 1e-4, super::MOST_STEPS)
            .map(|factored| self.evidence.with_noise(session, &stage, window, &factored));
        self.evidence.belief = belief.unwrap_or_else(|_| self.evidence.belief.clone());
        let stage = self.stage(session, window);
        self.weighted = stage
            .solve(session, window, 1e-8, super::MOST_STEPS)
            .and_then(|_| stage.factor(session, window))
            .ok()
            .map(Rc::new);
    }

    fn value(&self, session: &Session, fit: &Space) -> f64 {
        let (window, Some(weighted)) = (&fit.windows[0], &self.weighted) else { return f64::NAN };
        let rest = weighted
            .observed
            .iter()
            .zip(self.evidence.misfits(window))
            .flat_map(|(observed, misfits)| observed.rows(&misfits).1);
        let rows = self.stage(session, window).residuals(session, window, weighted).into_iter().flatten().chain(rest);
        squares(rows) / self.evidence.slack().powi(2)
            + squares(priors(session.problem, &window.parameters).map(|prior| prior.2))
    }

    fn reduce(&self, session: &Session, fit: &Space) -> Reduced {
        let window = &fit.windows[0];
        match &self.weighted {
            Some(weighted) => linearise(session, &self.evidence, &self.stage(session, window), window, weighted).1,
            None => Reduced::new(session.problem, &window.parameters, [].into_iter()),
        }
    }

    fn shift(&mut self, session: &mut Session, from: &Space, parameters: &[f64]) -> Option<Space> {
        let mut window = Window::clone(&from.windows[0]);
        window.parameters = parameters.to_vec();
        self.stage(session, &window).solve(session, &mut window, 1e-8, super::MOST_STEPS).ok()?;
        Some(window.into())
    }
}
