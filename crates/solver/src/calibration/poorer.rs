//! Many fits on poorer patches, corrected at one fit on the good ones, as in space mapping.

use std::rc::Rc;

use super::model::{Fit, Model};
use crate::forward;
use crate::session::{Goal, Session};

/// The greatest error of the patches on which other starts and profiles are followed.
const ROUGHEST: f64 = 2e-2;

impl Model<'_, '_> {
    /// Does a job on patches that may miss by a share of what the readings tell apart, which is `reach`
    /// standard errors.
    pub fn roughly<T>(
        &mut self,
        session: &mut Session,
        reach: f64,
        job: impl FnOnce(&mut Session, &mut Self) -> T,
    ) -> T {
        let error = self.error;
        self.error = (0.2 * reach * self.precision()).min(ROUGHEST).max(error);
        let result = session.aside(None, |session| job(session, self));
        self.error = error;
        result
    }

    /// Does a job that needs many fits, from a copy of one on the poorest patches that will do. The readings
    /// move meanwhile by what those miss at that copy, so its residuals stay.
    pub fn cheaply<T>(
        &mut self,
        session: &mut Session,
        fit: &Fit,
        job: impl FnOnce(&mut Session, &mut Self, &Fit) -> T,
    ) -> T {
        let parameters = fit.space.parameters();
        let solved = match self.error > 3.0 * fit.solved.error() {
            true => Rc::new(forward::solve(session, self.discretisation, parameters, Goal::Error(self.error))),
            false => fit.solved.clone(),
        };
        // The error that a solve states is that of the fields which it checked, if those have fewer weights.
        let mut poorer = [&solved.space, &solved.shadow]
            .into_iter()
            .min_by_key(|space| space.weight_count())
            .unwrap_or(&fit.space)
            .clone();
        poorer.windows.iter_mut().for_each(|window| window.parameters = parameters.to_vec());
        let is_poorer = poorer.weight_count() < fit.space.weight_count() && solved.error() <= self.error;
        let poorer = is_poorer.then(|| self.follow(session, solved, poorer)).flatten().unwrap_or_else(|| fit.clone());
        let saved = self.readings.clone();
        for ((readings, own), poorer) in self.readings.iter_mut().zip(&fit.residuals).zip(&poorer.residuals) {
            readings.values.iter_mut().zip(own).zip(poorer).for_each(|((value, own), poorer)| *value += poorer - own);
        }
        let result = job(session, self, &Fit { residuals: fit.residuals.clone(), ..poorer });
        self.readings = saved;
        result
    }
}
