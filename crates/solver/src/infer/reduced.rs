//! The misfit as a function of the fitted parameters alone, with the weights following them.
//!
//! Parameters are the last columns of the same QR factor as the weights, so its corner is their
//! Schur complement, and one back-substitution gives the weights' share of the step.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use porepinn_optim::{Rows, Triangle};
use porepinn_physics::{Problem, Readings};

use crate::auto::{Candidate, LEAST_RIDGE, Stage};
use crate::meter::Task;
use crate::predict::{predict, slopes};
use crate::session::Session;
use crate::statistics::{rms, squares};
use crate::system::{Ridge, System};

/// The noise, relative to the readings, below which they are taken as exact.
const LEAST_NOISE: f64 = 1e-11;

/// χ² near the present parameters, as a constant plus |rows δ + residual|².
pub(super) struct Reduced {
    pub rows: Array2<f64>,
    pub residual: Array1<f64>,
    /// How the weights, and below them the parameters themselves, change with the parameters.
    pub tangent: Array2<f64>,
}

/// What the parameters are judged by. Noise levels are frozen in it, so values can be compared.
pub(super) struct Merit {
    /// The readings in use, where the physics alone determines the fields.
    pub readings: Vec<Readings>,
    /// The physics residual that counts as one standard deviation, where it does not.
    pub unit: f64,
    /// The fitted parameters.
    pub fitted: Vec<usize>,
}

/// Fit less reading.
pub(super) fn residuals(problem: &Problem, candidate: &porepinn_loss::Surrogate, readings: &Readings) -> Vec<f64> {
    let Ok(quantity) = problem.quantity(&readings.quantity) else { return Vec::new() };
    let fit = predict(problem, candidate, &problem.quantities[quantity], &readings.points);
    fit.iter().zip(&readings.values).map(|(fit, value)| fit - value).collect()
}

/// At most about `most` of the readings, evenly through their order.
fn thin(readings: &Readings, most: usize) -> Readings {
    fn every<T: Copy>(items: &[T], stride: usize) -> Vec<T> {
        items.iter().copied().step_by(stride).collect()
    }
    let stride = readings.values.len().div_ceil(most).max(1);
    Readings {
        quantity: readings.quantity.clone(),
        points: every(&readings.points, stride),
        values: every(&readings.values, stride),
        sigma: readings.stated_noise().map(|sigma| every(&sigma, stride)),
    }
}

/// Adds a matrix of rows, whose last column is the residual, to a factor.
fn absorb(triangle: &mut Triangle, rows: ArrayView2<f64>) {
    let mut values: Vec<_> = rows.t().iter().copied().collect();
    let columns = 0..rows.ncols() - 1;
    triangle.absorb(Rows {
        values: &mut values,
        stride: rows.nrows(),
        count: rows.nrows(),
        columns: std::slice::from_ref(&columns),
    });
}

impl Merit {
    /// Estimates the unstated noise from a candidate's residuals, using at most `most` readings of
    /// each quantity.
    pub fn new(problem: &Problem, candidate: &Candidate, most: usize) -> Self {
        let fitted = problem.fitted();
        let used = problem.readings.iter().filter(|_| !candidate.assimilates);
        let mut readings: Vec<_> = used.map(|readings| thin(readings, most)).collect();
        let count = readings.iter().map(|readings| readings.values.len()).sum::<usize>() as f64;
        let correction = (count / (count - fitted.len() as f64).max(1.0)).sqrt();
        for readings in readings.iter_mut().filter(|readings| readings.sigma.is_none()) {
            let sigma = correction * rms(&residuals(problem, &candidate.surrogate, readings));
            let least = (LEAST_NOISE * rms(&readings.values)).max(1e-150);
            readings.sigma = Some(vec![sigma.max(least); readings.values.len()]);
        }
        let unit = if candidate.unit > 0.0 { candidate.unit } else { candidate.verdict.residual.max(1e-14) };
        Self { readings, unit, fitted }
    }

    /// The least noise of any quantity's mean, relative to its readings.
    pub fn precision(&self) -> f64 {
        let of = |readings: &Readings| {
            rms(readings.sigma.as_deref().unwrap_or_default())
                / (rms(&readings.values) * (readings.values.len() as f64).sqrt())
        };
        self.readings.iter().map(of).fold(f64::INFINITY, f64::min)
    }

    /// The ridge that a candidate's weights were fitted with.
    pub fn ridge(candidate: &Candidate) -> f64 {
        let prior = candidate.unit / candidate.noise.spread(&candidate.surrogate, &candidate.free(&[]));
        match candidate.stage {
            Stage::Deep(damping) if !candidate.assimilates => damping.sqrt(),
            _ => prior.max(LEAST_RIDGE),
        }
    }

    fn priors<'a>(
        &'a self,
        problem: &'a Problem,
        candidate: &'a Candidate,
    ) -> impl Iterator<Item = (usize, f64, f64)> + 'a {
        self.fitted.iter().enumerate().filter_map(|(column, &index)| {
            let (mean, deviation) = problem.parameters[index].prior?;
            Some((column, 1.0 / deviation, (candidate.surrogate.parameters[index] - mean) / deviation))
        })
    }

    /// χ² of a candidate that has been settled in `system`.
    pub fn value(&self, problem: &Problem, candidate: &Candidate, system: &mut System) -> f64 {
        let of_readings = |readings: &Readings| {
            let residuals = residuals(problem, &candidate.surrogate, readings).into_iter();
            squares(residuals.zip(readings.sigma.iter().flatten()).map(|(residual, sigma)| residual / sigma))
        };
        let own = if candidate.assimilates {
            let weights = Self::ridge(candidate).powi(2) * squares(candidate.free(&[]).get(&candidate.surrogate));
            let unit = if candidate.unit > 0.0 { candidate.unit } else { self.unit };
            (system.evaluate(&candidate.surrogate) + weights) / (unit * unit)
        } else {
            self.readings.iter().map(of_readings).sum()
        };
        own + squares(self.priors(problem, candidate).map(|prior| prior.2))
    }

    /// Linearises about a settled candidate. Also returns the factor of all free numbers.
    pub fn linearise(
        &self,
        session: &Session,
        candidate: &mut Candidate,
        system: &mut System,
        ridge: f64,
    ) -> (Reduced, Triangle) {
        let (problem, free) = (session.problem, candidate.free(&self.fitted));
        let (weights, count) = (free.weight_count(), self.fitted.len());
        system.weigh(&candidate.surrogate, &mut candidate.noise);

        let (anchor, damping) = if candidate.assimilates { (ridge, 0.0) } else { (0.0, ridge) };
        let mut triangle = system.factor_physics(&candidate.surrogate, &free, Ridge { anchor, damping });
        system.absorb_readings(&candidate.surrogate, &free, &mut triangle);
        let factor = triangle.matrix();
        // With the parameters' own rows left out, solving for the weights' change is back-substitution.
        let mut tangent = Array2::zeros((weights + count, count));
        tangent
            .slice_mut(s![..weights, ..])
            .assign(&triangle.solve(-&factor.slice(s![..weights, weights..weights + count])));
        tangent.slice_mut(s![weights.., ..]).assign(&Array2::eye(count));

        let mut small = Triangle::new(&vec![0.0; count], 0);
        if candidate.assimilates && count > 0 {
            absorb(&mut small, (&factor.slice(s![weights..weights + count, weights..]) / self.unit).view());
        }
        // The corner of the physics' own factor is left out here: all that it knows of the
        // parameters is which of them the network approximates best.
        for ((quantity, _), readings) in problem.observed().zip(&self.readings).filter(|_| count > 0) {
            let mut rest = readings.values.iter().zip(readings.sigma.iter().flatten());
            let take = |mut rows: Array2<f64>, fit: &[f64]| {
                let (residuals, sigma): (Vec<_>, Vec<f64>) =
                    fit.iter().zip(&mut rest).map(|(fit, (value, sigma))| (fit - value, sigma)).unzip();
                rows.push_column(Array1::from(residuals).view()).expect("one residual for each row");
                absorb(&mut small, (rows / Array1::from(sigma).insert_axis(Axis(1))).view());
            };
            let of = (&candidate.surrogate, &free);
            session
                .meter
                .time(Task::Jacobians, || slopes(problem, of, quantity, &readings.points, tangent.view(), take));
        }
        for (column, slope, residual) in self.priors(problem, candidate) {
            let mut row = Array2::zeros((1, count + 1));
            (row[[0, column]], row[[0, count]]) = (slope, residual);
            absorb(&mut small, row.view());
        }
        let corner = small.matrix();
        let (rows, residual) =
            (corner.slice(s![..count, ..count]).to_owned(), corner.slice(s![..count, count]).to_owned());
        (Reduced { rows, residual, tangent }, triangle)
    }
}
