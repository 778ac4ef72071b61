//! A plain Gauss-Newton fit of a formula, to hold the solver's calibrations against.

use ndarray::{Array1, Array2, Axis};
use porepinn::physics::Readings;
use porepinn_optim::svd;

use crate::harness::Result;

const MOST_STEPS: usize = 200;

/// The step of a central difference, relative to the parameter's size.
const DIFFERENCE: f64 = 1e-5;

/// The fit has settled when no parameter would move by more standard errors than this.
const SETTLED: f64 = 1e-3;

pub struct Fit {
    pub values: Vec<f64>,
    pub std_errors: Vec<f64>,
    /// The sum of the squared weighted residuals.
    pub squares: f64,
}

/// Fits `model`, which predicts each reading from the parameters. Their first guesses must not be
/// zero. Noise that the readings do not state is estimated from the residuals.
pub fn fit(readings: &Readings, guess: &[f64], model: impl Fn(&[f64]) -> Vec<f64>) -> Result<Fit> {
    let (count, unknowns) = (readings.values.len(), guess.len());
    let sigma = Array1::from(readings.sigma.clone().unwrap_or(vec![1.0; count]));
    let observed = Array1::from(readings.values.clone());
    let residuals = |x: &Array1<f64>| (Array1::from(model(&x.to_vec())) - &observed) / &sigma;
    let squares_at = |x: &Array1<f64>| residuals(x).pow2().sum();
    let mut x = Array1::from(guess.to_vec());
    for _ in 0..MOST_STEPS {
        let sizes = Array1::from_shape_fn(unknowns, |index| x[index].abs().max(1e-2 * guess[index].abs()));
        let mut jacobian = Array2::zeros((count, unknowns));
        for (index, mut column) in jacobian.columns_mut().into_iter().enumerate() {
            let mut shift = Array1::zeros(unknowns);
            shift[index] = DIFFERENCE * sizes[index];
            column.assign(&((residuals(&(&x + &shift)) - residuals(&(&x - &shift))) / (2.0 * DIFFERENCE)));
        }
        let (left, singular, right) = svd(jacobian.view()).ok_or("the independent fit is not finite")?;
        // With J = U S Vᵀ the step is -V S⁻¹ Uᵀ r, and the covariance is (V S⁻¹)(V S⁻¹)ᵀ.
        let (root, here) = (right / Array1::from(singular), residuals(&x));
        let (step, squares) = (root.dot(&left.t().dot(&here)) * &sizes, here.pow2().sum());
        let variance = if readings.sigma.is_some() { 1.0 } else { squares / (count as f64 - unknowns as f64) };
        let std_errors = (root.pow2().sum_axis(Axis(1)) * variance).sqrt() * &sizes;
        if step.iter().zip(&std_errors).all(|(step, error)| step.abs() <= SETTLED * error) {
            return Ok(Fit { values: x.to_vec(), std_errors: std_errors.to_vec(), squares });
        }
        let mut trials = (0..40).map(|halvings| &x - &step * 0.5_f64.powi(halvings));
        x = trials.find(|trial| squares_at(trial) < squares).ok_or("the independent fit found no way down")?;
    }
    Err("the independent fit did not settle".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_of_a_mean_has_its_textbook_error() {
        let readings = Readings { values: vec![1.0, 2.0, 3.0], ..Readings::default() };
        let Fit { values, std_errors, .. } = fit(&readings, &[5.0], |x| vec![x[0].exp(); 3]).unwrap();
        assert!((values[0] - 2.0_f64.ln()).abs() < 1e-3 && (std_errors[0] - 0.5 / 3.0_f64.sqrt()).abs() < 1e-3);
    }
}
