//! Intervals from the profile likelihood, where the linear ones would mislead.

use std::rc::Rc;

use super::calibration::{descend, is_solved, shift};
use super::reduced::{Merit, Reduced};
use crate::auto::Candidate;
use crate::session::Session;
use crate::system::System;

/// The most values that are tried for one end of an interval.
const MOST_TRIES: usize = 4;

/// A best fit, about which to profile.
pub(super) struct Optimum<'a> {
    pub candidate: &'a Candidate,
    pub merit: Rc<Merit>,
    pub reduced: &'a Reduced,
    /// Its χ².
    pub least: f64,
    /// Its physics residual.
    pub residual: f64,
}

impl Optimum<'_> {
    /// The value of one parameter at which χ², with the others refitted, has risen by `rise²`,
    /// searched for from `offset` away. It is the bound on that side if χ² never rises so far.
    pub fn end(&self, session: &mut Session, system: &mut System, column: usize, mut offset: f64, rise: f64) -> f64 {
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
            let mut trial = shift(session, self.candidate, system, self.reduced, &values);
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
