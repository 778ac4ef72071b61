//! Leaving gross errors out of a fit.

use faer::Mat;
use porepinn_physics::Readings;

use super::descent::Objective;
use super::model::{Fit, Model};
use crate::noise::outliers;
use crate::session::Session;
use crate::statistics::variation;
use crate::{Surrogate, misfit};

/// No reading is a gross error that misses by less than this many times the solve's error, or this share of
/// the readings' variation.
const GROSS: (f64, f64) = (10.0, 1e-3);

/// Among so many readings no few can bend a fit toward themselves, so they are judged by their plain residuals.
const MANY: usize = 2000;

impl Model<'_, '_> {
    /// Leaves out the readings that are gross errors beside a fit, and no others. Says whether that changed them.
    pub fn screen(&mut self, session: &Session, fit: &mut Fit) -> bool {
        let (problem, sets) = (session.problem, session.problem.readings.len());
        let of = |((quantity, _), (readings, residuals)): (_, (Readings, Vec<f64>))| {
            let slopes = match residuals.len() {
                count @ MANY.. => Mat::zeros(count, 0),
                _ => fit.space.slopes(problem, quantity, &readings.points, &fit.tangent),
            };
            let floor = (GROSS.0 * fit.solved.error()).max(GROSS.1) * variation(&readings.values);
            outliers::find(&readings, &residuals, slopes.as_ref(), sets, floor)
        };
        let all = || misfit::residuals(problem, &Surrogate::Space(fit.space.clone()), &[]);
        let found =
            session.settings.rejects_outliers().then(|| problem.observed().zip(all()).map(of).collect::<Vec<_>>());
        let Some(found) = found.filter(|found| *found != self.outliers) else { return false };
        self.outliers = found;
        self.choose(problem, (self.error, self.most));
        (fit.residuals, fit.slopes) = (self.residuals(session, &fit.space), Default::default());
        self.renew(session, fit);
        true
    }
}
