//! Whether readings scatter about the fit as noise would.

use porepinn_physics::{Problem, Readings};

use crate::noise::neighbours;
use crate::statistics::{rms, spread};
use crate::{Misfit, Surrogate, predict};

/// The least correlation between neighbours that counts as systematic.
const NOTICEABLE: f64 = 0.3;

/// Each set of readings without the rows that are `left_out` of it, and their fit less their value.
pub(crate) fn residuals(
    problem: &Problem,
    surrogate: &Surrogate,
    left_out: &[Vec<usize>],
) -> Vec<(Readings, Vec<f64>)> {
    let of = |(set, (quantity, readings)): (usize, (_, &Readings))| {
        let kept = readings.without(left_out.get(set).map_or(&[], Vec::as_slice));
        let fit = predict(problem, surrogate, quantity, &kept.points);
        let residuals = fit.iter().zip(&kept.values).map(|(fit, value)| fit - value).collect();
        (kept, residuals)
    };
    problem.observed().enumerate().map(of).collect()
}

/// Residuals over their noise if that is stated, which is taken as no less than `floor`.
pub(crate) fn over_noise(readings: &Readings, residuals: &[f64], floor: f64) -> Vec<f64> {
    let over =
        |sigma: Vec<f64>| residuals.iter().zip(sigma).map(|(residual, sigma)| residual / sigma.max(floor)).collect();
    readings.stated_noise().map_or_else(|| residuals.to_vec(), over)
}

/// How each set of readings is fitted, without its `outliers`. `error` is the misfit, relative to their
/// variation, that the solve's own error could explain.
pub(crate) fn measure(problem: &Problem, surrogate: &Surrogate, error: f64, outliers: &[Vec<usize>]) -> Vec<Misfit> {
    let of = |(set, (readings, residuals)): (usize, (Readings, Vec<f64>))| Misfit {
        outliers: outliers.get(set).cloned().unwrap_or_default(),
        ..scatter(&readings, &residuals, (error * spread(&readings.values).1).max(1e-9 * rms(&readings.values)))
    };
    residuals(problem, surrogate, outliers).into_iter().enumerate().map(of).collect()
}

fn scatter(readings: &Readings, residuals: &[f64], floor: f64) -> Misfit {
    let (stated, scaled, pairs) =
        (readings.stated_noise(), over_noise(readings, residuals, floor), neighbours(&readings.points));
    let (products, squares) = pairs.iter().fold((0.0, 0.0), |(products, squares), &(a, b)| {
        (products + scaled[a] * scaled[b], squares + (scaled[a].powi(2) + scaled[b].powi(2)) / 2.0)
    });
    let misfit = rms(residuals);
    let correlation = if misfit > floor && squares > 0.0 { products / squares } else { 0.0 };
    Misfit {
        quantity: readings.quantity.clone(),
        count: residuals.len(),
        rms: misfit,
        sigma: stated.as_deref().map_or(misfit, rms),
        against_stated: stated
            .is_some()
            .then(|| rms(&scaled))
            .or(readings.are_exact().then(|| misfit / floor.max(1e-300))),
        correlation,
        systematic: correlation > NOTICEABLE.max(3.0 / (pairs.len() as f64).sqrt()),
        outliers: Vec::new(),
    }
}

impl Misfit {
    /// Whether the residuals exceed their stated noise by more than chance, and by enough to matter.
    pub(crate) fn misses(&self) -> bool {
        self.against_stated.is_some_and(|ratio| ratio > 1.25_f64.max(1.0 + 3.0 / (self.count as f64).sqrt()))
    }

    /// The factor by which correlation widens the interval of a mean: √((1 + ρ)/(1 - ρ)), as for a first-order
    /// autoregression, while at least two readings still count as independent.
    pub(crate) fn widening(&self) -> f64 {
        let chance = 2.0 / (self.count as f64).sqrt();
        let correlation = if self.correlation > chance { self.correlation } else { 0.0 };
        ((1.0 + correlation) / (1.0 - correlation)).min(self.count as f64 / 2.0).max(1.0).sqrt()
    }

    /// The residuals' size over the variation of these readings.
    pub(crate) fn share(&self, readings: &Readings) -> f64 {
        self.rms / spread(&readings.without(&self.outliers).values).1
    }
}
