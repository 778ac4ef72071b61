//! Schwarz's (1978) information criterion, with noise that may correlate along each series.

use faer::ColRef;
use porepinn_physics::Problem;

use super::correlation::{correlations, whiten};
use super::neighbours::series;
use crate::{Surrogate, misfit};

/// How well a fit explains its readings, for the number of its parameters.
#[derive(Clone, Copy, Debug)]
pub struct Information {
    /// Less is better. Only differences mean anything, between fits to the same readings.
    pub criterion: f64,
    /// The most likely correlation of successive residuals, in the set where it is greatest.
    pub correlation: f64,
}

/// That of a fit to a problem's readings, without the rows of each set that are `left_out`.
pub fn information(problem: &Problem, surrogate: &Surrogate, left_out: &[Vec<usize>]) -> Information {
    let (mut criterion, mut greatest, mut count) = (0.0, 0.0_f64, 0.0);
    for (readings, residuals) in misfit::residuals(problem, surrogate, left_out) {
        let (scaled, pairs) =
            (misfit::over_noise(&readings, &residuals, 0.0), series(&readings.points).unwrap_or_default());
        let own = scaled.len() as f64;
        let deviance = |correlation: f64| {
            let (white, determinant) = whiten(ColRef::from_slice(&scaled).as_mat(), &pairs, correlation);
            (own * (white.squared_norm_l2() / own).max(f64::MIN_POSITIVE).ln() + determinant, correlation)
        };
        let (least, correlation) =
            correlations(pairs.len(), 0.03).map(deviance).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        (criterion, greatest, count) = (criterion + least, greatest.max(correlation), count + own);
    }
    Information { criterion: criterion + problem.fitted().len() as f64 * count.ln(), correlation: greatest }
}
