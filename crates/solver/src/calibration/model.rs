//! The misfit of readings to fields that the physics alone determines.

use faer::Mat;
use porepinn_physics::{Problem, Readings};
use porepinn_space::{Directions, Space};
use std::rc::Rc;

use super::search::Objective;
use super::step::{Reduced, priors};
use crate::forward::{self, Discretisation, Solved};
use crate::meter::Task;
use crate::session::{Goal, Session};
use crate::statistics::{rms, spread, squares};

/// The noise, relative to the readings, below which they are taken as exact.
const LEAST_NOISE: f64 = 1e-11;

/// Patches are chosen anew once a parameter has moved by this factor from where they were.
const FAR: f64 = 3.0;

/// The fields at some parameters.
#[derive(Clone)]
pub(super) struct Fit {
    pub space: Space,
    /// Their derivatives by the fitted parameters.
    pub tangent: Directions,
    /// The solve that chose their patches.
    pub solved: Rc<Solved>,
    /// Fit less reading, for each set of readings in use.
    residuals: Vec<Vec<f64>>,
}

pub(super) struct Model<'a, 'b> {
    pub discretisation: &'a mut Discretisation<'b>,
    /// The error to which patches are chosen.
    pub error: f64,
    /// The readings in use, with their noise as stated or estimated.
    pub readings: Vec<Readings>,
}

/// At most about `most` readings of each set, evenly through their order.
pub(super) fn thin(problem: &Problem, most: usize) -> Vec<Readings> {
    fn every<T: Copy>(items: &[T], most: usize) -> Vec<T> {
        items.iter().copied().step_by(items.len().div_ceil(most).max(1)).collect()
    }
    let of = |readings: &Readings| Readings {
        quantity: readings.quantity.clone(),
        points: every(&readings.points, most),
        values: every(&readings.values, most),
        sigma: readings.stated_noise().map(|sigma| every(&sigma, most)),
    };
    problem.readings.iter().map(of).collect()
}

impl Model<'_, '_> {
    fn follow(&self, session: &Session, solved: Rc<Solved>, guess: Space) -> Option<Fit> {
        let (problem, (space, tangent)) =
            (session.problem, forward::follow(session, self.discretisation, &solved, guess)?);
        let residuals = |((quantity, _), readings): (_, &Readings)| {
            let fit = space.predict(problem, quantity, &readings.points);
            fit.iter().zip(&readings.values).map(|(fit, value)| fit - value).collect()
        };
        let residuals =
            session.meter.time(Task::Residuals, || problem.observed().zip(&self.readings).map(residuals).collect());
        Some(Fit { space, tangent, solved, residuals })
    }

    /// Solves on patches that suit these parameters. If that fails, gives what the solve found.
    pub fn solve(&mut self, session: &mut Session, parameters: &[f64]) -> Result<Fit, Rc<Solved>> {
        self.discretisation.equations.layout.find_features(parameters);
        let solved = Rc::new(forward::solve(session, self.discretisation, parameters, Goal::Error(self.error)));
        solved
            .error()
            .is_finite()
            .then(|| self.follow(session, solved.clone(), solved.space.clone()))
            .flatten()
            .ok_or(solved)
    }

    /// The least noise of any set's mean, relative to the variation of its readings.
    pub fn precision(&self) -> f64 {
        let of = |readings: &Readings| {
            rms(readings.sigma.as_deref().unwrap_or_default())
                / (spread(&readings.values).1 * (readings.values.len() as f64).sqrt())
        };
        self.readings.iter().map(of).fold(f64::INFINITY, f64::min)
    }

    /// For each set, the derivatives of its readings' fits along some directions, over their noise.
    pub fn slopes(&self, session: &Session, fit: &Fit, directions: &Directions) -> Vec<Mat<f64>> {
        let of = |((quantity, _), readings): (_, &Readings)| {
            let (slopes, sigma) = (
                fit.space.slopes(session.problem, quantity, &readings.points, directions),
                readings.sigma.as_deref().unwrap_or_default(),
            );
            Mat::from_fn(slopes.nrows(), slopes.ncols(), |row, column| slopes[(row, column)] / sigma[row])
        };
        session.meter.time(Task::Jacobians, || session.problem.observed().zip(&self.readings).map(of).collect())
    }

    fn scaled<'a>(&'a self, fit: &'a Fit) -> impl Iterator<Item = Vec<f64>> {
        let of = |(residuals, readings): (&Vec<f64>, &Readings)| {
            residuals.iter().zip(readings.sigma.iter().flatten()).map(|(residual, sigma)| residual / sigma).collect()
        };
        fit.residuals.iter().zip(&self.readings).map(of)
    }
}

impl Objective for Model<'_, '_> {
    type Fit = Fit;

    fn space(fit: &Fit) -> &Space {
        &fit.space
    }

    fn renew(&mut self, session: &Session, fit: &mut Fit) {
        let count = self.readings.iter().map(|readings| readings.values.len()).sum::<usize>() as f64;
        let correction = (count / (count - fit.tangent.count as f64).max(1.0)).sqrt();
        for ((readings, residuals), given) in
            self.readings.iter_mut().zip(&fit.residuals).zip(&session.problem.readings)
        {
            let sigma = (correction * rms(residuals)).max(LEAST_NOISE * rms(&readings.values)).max(1e-150);
            if given.stated_noise().is_none() {
                readings.sigma = Some(vec![sigma; residuals.len()]);
            }
        }
    }

    fn value(&self, session: &Session, fit: &Fit) -> f64 {
        self.scaled(fit).map(squares).sum::<f64>()
            + squares(priors(session.problem, fit.space.parameters()).map(|prior| prior.2))
    }

    fn reduce(&self, session: &Session, fit: &Fit) -> Reduced {
        let block = |(slopes, residuals): (Mat<f64>, Vec<f64>)| {
            faer::concat![[slopes, faer::ColRef::from_slice(&residuals).as_mat()]]
        };
        Reduced::new(
            session.problem,
            fit.space.parameters(),
            self.slopes(session, fit, &fit.tangent).into_iter().zip(self.scaled(fit)).map(block),
        )
    }

    fn shift(&mut self, session: &mut Session, from: &Fit, parameters: &[f64]) -> Option<Fit> {
        let is_within = |factor: f64, space: &Space| {
            space
                .parameters()
                .iter()
                .zip(parameters)
                .all(|(old, new)| (old - new).abs() <= (factor - 1.0) * old.abs().min(new.abs()))
        };
        // A model's own inputs move with the parameters, so one patch suits them all.
        if !self.discretisation.is_sampled && !is_within(FAR, &from.solved.space) {
            // A trial that is far dearer than all the work so far is better made nearer.
            let most = std::mem::replace(&mut session.policy.most_flops, 5.0 * session.meter.work().flops + 1e9);
            let fit = session.aside(None, |session| self.solve(session, parameters).ok());
            session.policy.most_flops = most;
            return fit.filter(|fit| fit.solved.error() < 10.0 * self.error);
        }
        let mut guess = from.space.clone();
        // Over a long step the weights' tangent can be worse than leaving them.
        let change = |&(index, _): &(usize, _)| {
            f64::from(is_within(1.5, &from.space)) * (parameters[index] - from.space.parameters()[index])
        };
        let change: Vec<_> = from.tangent.parameters.iter().map(change).collect();
        for (window, step) in
            guess.windows.iter_mut().zip(from.tangent.combined(faer::ColRef::from_slice(&change).as_mat()).weights)
        {
            forward::add(window, 1.0, &step);
            window.parameters = parameters.to_vec();
        }
        self.follow(session, from.solved.clone(), guess)
    }
}
