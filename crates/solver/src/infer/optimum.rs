//! A best fit's covariance, and its intervals: from the profile likelihood where the linear ones
//! would mislead.

use std::rc::Rc;

use ndarray::{Array2, Axis, s};
use porepinn_physics::Problem;

use super::calibration::{descend, is_solved, shift};
use super::posterior::{COLUMNS, sketch};
use super::reduced::{Merit, Reduced};
use crate::Misfit;
use crate::auto::Candidate;
use crate::predict::slopes;
use crate::session::Session;
use crate::statistics::{rms, squares};
use crate::system::System;

/// The most values that are tried for one end of an interval.
const MOST_TRIES: usize = 4;

/// An interval is profiled if it reaches between these multiples of the way to the least value.
const WIDE: std::ops::Range<f64> = 0.5..20.0;

/// The factor on the bands of a continued field: for the prior's spread being only an estimate, and
/// for errors that are the networks' own.
const CAUTION: [f64; 2] = [1.3, 8.0];

/// A best fit, linearised.
pub(super) struct Optimum {
    candidate: Candidate,
    merit: Rc<Merit>,
    reduced: Reduced,
    /// Its χ², and its physics residual.
    least: f64,
    residual: f64,
    /// G, where G Gᵀ is the covariance of the fitted parameters.
    pub covariance: Array2<f64>,
    /// The same for the free weights and those parameters together.
    pub factor: Array2<f64>,
    /// The number of unknowns of the fields that the readings determine.
    pub leverage: f64,
}

impl Optimum {
    pub fn new(session: &mut Session, mut candidate: Candidate, system: &mut System) -> Self {
        let (merit, weights) = (Rc::new(Merit::new(session.problem, &candidate, usize::MAX)), candidate.free(&[]));
        // Readings cannot be known better than the physics is solved.
        let unit = merit.unit.max(candidate.verdict.residual / 2.0);
        // Where that is what limits them, their errors are far from independent.
        let caution = CAUTION[usize::from(system.sets.is_empty() || candidate.verdict.residual > candidate.floor)];
        let mut ridge = Merit::ridge(&candidate);
        if candidate.assimilates {
            let spread = if system.sets.is_empty() { rms(&weights.get(&candidate.surrogate)) } else { 0.0 };
            ridge = ridge.max(unit / candidate.noise.spread(&candidate.surrogate, &weights).max(spread));
        }
        let (reduced, triangle) = merit.linearise(session, &mut candidate, system, ridge);
        let covariance =
            reduced.covariance_factor() * if candidate.assimilates { caution * unit / merit.unit } else { 1.0 };
        let (mut factor, mut leverage) = (reduced.tangent.dot(&covariance), 0.0);
        if candidate.assimilates {
            let inverse = sketch(session.meter, &triangle, weights.count(), COLUMNS);
            candidate.noise.measure_leverage(system, &candidate.surrogate, &weights, inverse.view());
            leverage = candidate.noise.leverage.iter().sum();
            let mut own = Array2::zeros((factor.nrows(), inverse.ncols()));
            own.slice_mut(s![..weights.count(), ..]).assign(&(inverse * (caution * unit)));
            factor.append(Axis(1), own.view()).expect("equal rows");
        }
        let (least, residual) = (merit.value(session.problem, &candidate, system), system.physics.total().sqrt());
        Self { candidate, merit, reduced, least, residual, covariance, factor, leverage }
    }

    /// The factor by which the correlation of residuals widens each parameter's interval. It is less
    /// than that of a mean where only a short stretch of a record bears on the parameter.
    pub fn widenings(&self, problem: &Problem, misfits: &[Misfit]) -> Vec<f64> {
        let (count, of_mean) = (self.merit.fitted.len(), misfits.iter().map(Misfit::widening).fold(1.0, f64::max));
        if self.candidate.assimilates || of_mean == 1.0 {
            return vec![of_mean; count];
        }
        let (free, directions) = (self.candidate.free(&self.merit.fitted), self.factor.dot(&self.covariance.t()));
        let mut variances = vec![(0.0, 0.0); count];
        for (((quantity, _), readings), misfit) in problem.observed().zip(&self.merit.readings).zip(misfits) {
            // How far each parameter moves when each reading moves by its noise.
            let (mut influences, of) = (vec![Vec::new(); count], (&self.candidate.surrogate, &free));
            slopes(problem, of, quantity, &readings.points, directions.view(), |rows, _| {
                influences.iter_mut().zip(rows.columns()).for_each(|(all, column)| all.extend(column));
            });
            for ((plain, correlated), mut influence) in variances.iter_mut().zip(influences) {
                influence
                    .iter_mut()
                    .zip(readings.sigma.iter().flatten())
                    .for_each(|(slope, sigma): (&mut f64, _)| *slope /= sigma);
                *correlated += misfit.variance(&readings.points, &influence);
                *plain += squares(influence);
            }
        }
        variances.into_iter().map(|(plain, correlated)| (correlated / plain).sqrt().max(1.0)).collect()
    }

    /// The end of a parameter's interval that is `rise` standard errors away, or by the profile
    /// likelihood if it is wide and there is a `system` to profile in.
    pub fn end(&self, session: &mut Session, system: Option<&mut System>, column: usize, rise: f64, error: f64) -> f64 {
        let index = self.merit.fitted[column];
        let (parameter, value) = (&session.problem.parameters[index], self.candidate.surrogate.parameters[index]);
        let (least, greatest) = parameter.bounds;
        let reach = rise * error / (value - least);
        let wide = parameter.strict && WIDE.contains(&reach.abs());
        let profiled =
            system.filter(|_| wide).map(|system| self.profile(session, system, column, rise * error, rise.abs()));
        // Failing that, one that must stay above a bound is taken as normal in the logarithm, within reason.
        let plain =
            if wide && reach.abs() < 2.0 { least + (value - least) * reach.exp() } else { value + rise * error };
        profiled.filter(|_| session.halt.is_none()).unwrap_or(plain.clamp(least, greatest))
    }

    /// The value of one parameter at which χ², with the others refitted, has risen by `rise²`,
    /// searched for from `offset` away. It is the bound on that side if χ² never rises so far.
    fn profile(&self, session: &mut Session, system: &mut System, column: usize, mut offset: f64, rise: f64) -> f64 {
        let problem = session.problem;
        let parameter = &problem.parameters[self.merit.fitted[column]];
        let best: Vec<_> = self.merit.fitted.iter().map(|&index| self.candidate.surrogate.parameters[index]).collect();
        let bound = if offset < 0.0 { parameter.bounds.0 } else { parameter.bounds.1 };
        let room = (bound - best[column]).abs() * if parameter.strict { 0.99 } else { 1.0 };
        // The greatest distance known to be inside the interval and the least known to be outside.
        let (mut inside, mut outside) = ((0.0, 0.0), None);
        for _ in 0..MOST_TRIES {
            let distance = offset.abs().min(room);
            let mut values = best.clone();
            values[column] += distance.copysign(offset);
            system.weigh(&self.candidate.surrogate, &mut self.candidate.noise.clone());
            let mut trial = shift(session, &self.candidate, system, &self.reduced, &values);
            if !is_solved(system, self.residual) || session.halt.is_some() {
                break;
            }
            if best.len() > 1 {
                descend(session, &mut trial, system, |_| self.merit.clone(), 2, Some(column));
            }
            let reached = (self.merit.value(problem, &trial, system) - self.least).max(0.0).sqrt();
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
                return best[column] + next.min(room).copysign(offset);
            }
        }
        if outside.is_some() { best[column] + offset } else { bound }
    }
}
