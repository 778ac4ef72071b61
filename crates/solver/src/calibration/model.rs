//! The misfit of readings to fields that the physics alone determines.

use faer::Mat;
use porepinn_physics::{Problem, Readings};
use porepinn_space::{Directions, Space};
use std::cell::OnceCell;
use std::rc::Rc;

use super::descent::Objective;
use super::step::{Reduced, priors};
use crate::forward::{self, Discretisation, Solved};
use crate::meter::Task;
use crate::session::{Goal, Session};
use crate::statistics::{rms, spread, squares};
use crate::{Misfit, Surrogate, misfit};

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
    pub residuals: Vec<Vec<f64>>,
    /// Their derivatives by the fitted parameters, once those have been needed.
    pub slopes: Rc<OnceCell<Vec<Mat<f64>>>>,
}

pub(super) struct Model<'a, 'b> {
    pub discretisation: &'a mut Discretisation<'b>,
    /// The error to which patches are chosen.
    pub error: f64,
    /// The readings in use, with their noise as stated or estimated.
    pub readings: Vec<Readings>,
    /// The rows of each set that are left out as gross errors.
    pub outliers: Vec<Vec<usize>>,
    /// The parameters and the deviance at each step since this was last cleared.
    pub trail: Vec<(Vec<f64>, f64)>,
    /// About how many readings of each set are used at most.
    pub most: usize,
    /// The operations of the dearest solve that the search itself has asked for.
    cost: f64,
}

impl<'a, 'b> Model<'a, 'b> {
    /// One whose patches are chosen to some error, and that uses at most about so many readings of each set.
    pub fn new(problem: &Problem, discretisation: &'a mut Discretisation<'b>, (error, most): (f64, usize)) -> Self {
        let mut model = Self {
            discretisation,
            error,
            readings: Vec::new(),
            outliers: vec![Vec::new(); problem.readings.len()],
            trail: Vec::new(),
            most,
            cost: 0.0,
        };
        model.choose(problem, (error, most));
        model
    }

    /// Changes those two. The readings are taken evenly through their order.
    pub fn choose(&mut self, problem: &Problem, (error, most): (f64, usize)) {
        let of = |(readings, outliers): (&Readings, &Vec<usize>)| {
            let (kept, stride) = (readings.without(outliers), readings.values.len().div_ceil(most).max(1));
            Readings { sigma: kept.stated_noise(), ..kept }.select(|row| row % stride == 0)
        };
        let before: Vec<_> = self.readings.iter().map(|readings| readings.values.len()).collect();
        (self.error, self.most, self.readings) =
            (error, most, problem.readings.iter().zip(&self.outliers).map(of).collect());
        // Deviances of other readings cannot be compared.
        if !self.readings.iter().map(|readings| readings.values.len()).eq(before) {
            self.trail.clear();
        }
    }

    pub fn residuals(&self, session: &Session, space: &Space) -> Vec<Vec<f64>> {
        let of = |((quantity, _), readings): (_, &Readings)| {
            let fit = space.predict(session.problem, quantity, &readings.points);
            fit.iter().zip(&readings.values).map(|(fit, value)| fit - value).collect()
        };
        session.meter.time(Task::Residuals, || session.problem.observed().zip(&self.readings).map(of).collect())
    }

    pub fn follow(&self, session: &Session, solved: Rc<Solved>, guess: Space) -> Option<Fit> {
        let (space, tangent) = forward::follow(session, self.discretisation, &solved, guess)?;
        Some(Fit { residuals: self.residuals(session, &space), slopes: Rc::default(), space, tangent, solved })
    }

    /// How each set is fitted, over all its readings but the gross errors.
    pub fn misfits(&self, session: &Session, fit: &Fit) -> Vec<Misfit> {
        misfit::measure(session.problem, &Surrogate::Space(fit.space.clone()), 3.0 * fit.solved.error(), &self.outliers)
    }

    /// Less twice the logarithm of the likelihood, with any noise that is not stated at its best. Unlike χ², it
    /// compares fits that are far apart.
    pub fn deviance(&self, session: &Session, fit: &Fit) -> f64 {
        let of = |((given, residuals), scaled): ((&Readings, &Vec<f64>), Vec<f64>)| match given.stated_noise() {
            Some(_) => squares(scaled),
            None => 2.0 * residuals.len() as f64 * rms(residuals).max(LEAST_NOISE * rms(&given.values)).ln(),
        };
        let sum = session.problem.readings.iter().zip(&fit.residuals).zip(self.scaled(fit)).map(of).sum::<f64>();
        Some(sum + squares(priors(session.problem, fit.space.parameters()).map(|prior| prior.2)))
            .filter(|sum| !sum.is_nan())
            .unwrap_or(f64::INFINITY)
    }

    /// The same if each set's fit could be stretched and shifted at will, which says whether it has the right shape.
    pub fn shape(&self, fit: &Fit) -> f64 {
        let of = |(readings, residuals): (&Readings, &Vec<f64>)| {
            let fitted: Vec<_> =
                readings.values.iter().zip(residuals).map(|(value, residual)| value + residual).collect();
            let ((mean, deviation), (own_mean, own)) = (spread(&readings.values), spread(&fitted));
            let product: f64 =
                readings.values.iter().zip(&fitted).map(|(value, fitted)| (value - mean) * (fitted - own_mean)).sum();
            let correlation = (product / (deviation * own * fitted.len() as f64)).max(0.0);
            fitted.len() as f64 * (1.0 - correlation * correlation).max(1e-12).ln()
        };
        self.readings.iter().zip(&fit.residuals).map(of).sum()
    }

    /// Solves on patches that suit these parameters. If that fails, gives what the solve found.
    pub fn solve(&mut self, session: &mut Session, parameters: &[f64]) -> Result<Fit, Rc<Solved>> {
        let spent = session.meter.work().flops;
        self.discretisation.equations.layout.find_features(parameters);
        let solved = Rc::new(forward::solve(session, self.discretisation, parameters, Goal::Error(self.error)));
        self.cost = self.cost.max(session.meter.work().flops - spent);
        solved
            .error()
            .is_finite()
            .then(|| self.follow(session, solved.clone(), solved.space.clone()))
            .flatten()
            .ok_or(solved)
    }

    /// The same for a trial, which is given up if it is far dearer than any solve so far, or not accurate.
    pub fn attempt(&mut self, session: &mut Session, parameters: &[f64]) -> Option<Fit> {
        let (cost, most) = (self.cost, std::mem::replace(&mut session.policy.most_flops, 20.0 * self.cost + 2e9));
        let fit = session.aside(None, |session| self.solve(session, parameters).ok());
        (session.policy.most_flops, self.cost) = (most, cost);
        fit.filter(|fit| fit.solved.error() < 10.0 * self.error)
    }

    /// Whether the solve of a fit met the error that was asked of it, or at least the one that can be trusted.
    pub fn is_accurate(&self, session: &Session, fit: &Fit) -> bool {
        fit.solved.error() <= self.error.max(session.wanted())
    }

    /// The least noise of any set's mean, relative to the variation of its readings.
    pub fn precision(&self) -> f64 {
        let of = |readings: &Readings| {
            rms(readings.sigma.as_deref().unwrap_or_default())
                / (spread(&readings.values).1 * (readings.values.len() as f64).sqrt())
        };
        self.readings.iter().map(of).fold(f64::INFINITY, f64::min)
    }

    /// For each set, the derivatives of its readings' fits by the fitted parameters, over their noise.
    pub fn slopes(&self, session: &Session, fit: &Fit) -> Vec<Mat<f64>> {
        let plain = |((quantity, _), readings): (_, &Readings)| {
            fit.space.slopes(session.problem, quantity, &readings.points, &fit.tangent)
        };
        let all = || session.problem.observed().zip(&self.readings).map(plain).collect();
        let scaled = |(slopes, readings): (&Mat<f64>, &Readings)| {
            let sigma = readings.sigma.as_deref().unwrap_or_default();
            Mat::from_fn(slopes.nrows(), slopes.ncols(), |row, column| slopes[(row, column)] / sigma[row])
        };
        fit.slopes
            .get_or_init(|| session.meter.time(Task::Jacobians, all))
            .iter()
            .zip(&self.readings)
            .map(scaled)
            .collect()
    }

    /// Each set's residuals over their noise.
    pub fn scaled(&self, fit: &Fit) -> impl Iterator<Item = Vec<f64>> {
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
        self.trail.push((fit.space.parameters().to_vec(), self.deviance(session, fit)));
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
            self.slopes(session, fit).into_iter().zip(self.scaled(fit)).map(block),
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
            return self.attempt(session, parameters);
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
