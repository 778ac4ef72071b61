//! Levenberg-Marquardt with geodesic acceleration (Transtrum and Sethna, 2012).

use serde::{Deserialize, Serialize};

use crate::{Cholesky, Gram};

/// The fraction of a step over which the residuals' second derivative is differenced.
const PROBE: f64 = 0.1;

/// A step whose acceleration is over this share of its velocity has left the model's range.
const MOST_BEND: f64 = 1.0;

/// How many times one step may raise the damping.
const MOST_TRIES: usize = 30;

/// A sum of squares to minimise.
pub trait LeastSquares {
    /// Replaces `out` by the residuals at `x`.
    fn residuals(&mut self, x: &[f64], out: &mut Vec<f64>);
    /// Adds the rows of the Jacobian at `x` to `gram`.
    fn linearise(&mut self, x: &[f64], gram: &mut Gram);
    /// Adds the Jacobian's transpose at `x`, times `vector`, to `out`.
    fn pull(&mut self, x: &[f64], vector: &[f64], out: &mut [f64]);
}

/// The storage that steps reuse.
pub struct Normal {
    gram: Gram,
    cholesky: Cholesky,
    residuals: [Vec<f64>; 3],
    /// How many factorisations it has been used for.
    pub factorisations: usize,
}

impl Normal {
    /// Storage for so many unknowns.
    pub fn new(unknowns: usize) -> Self {
        Self {
            gram: Gram::new(unknowns),
            cholesky: Cholesky::new(unknowns),
            residuals: Default::default(),
            factorisations: 0,
        }
    }
}

/// The state of the method.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Levenberg {
    /// What is added to the diagonal of JᵀJ.
    pub damping: f64,
}

impl Levenberg {
    /// Takes one step on |r|² + |ridge x|² and returns the new value, or `None`, leaving `x` as it
    /// was, if no damping gives a decrease. A step to values that are not finite is rejected.
    pub fn step(
        &mut self,
        problem: &mut impl LeastSquares,
        x: &mut [f64],
        ridge: f64,
        normal: &mut Normal,
    ) -> Option<f64> {
        let Normal { gram, cholesky, residuals: [here, ahead, behind], factorisations } = normal;
        let square = |vector: &[f64]| vector.iter().map(|value| value * value).sum::<f64>();
        let decay = ridge * ridge;
        problem.residuals(x, here);
        let loss = square(here) + decay * square(x);
        gram.clear();
        problem.linearise(x, gram);
        for _ in 0..MOST_TRIES {
            *factorisations += 1;
            if cholesky.factor(gram, &vec![self.damping + decay; x.len()]) {
                let mut velocity: Vec<_> = gram.gradient().iter().zip(&*x).map(|(g, x)| -g - decay * x).collect();
                cholesky.solve(&mut velocity);
                let along = |length: f64| x.iter().zip(&velocity).map(|(x, v)| x + length * v).collect::<Vec<_>>();
                problem.residuals(&along(PROBE), ahead);
                problem.residuals(&along(-PROBE), behind);
                for ((ahead, behind), here) in ahead.iter_mut().zip(&*behind).zip(&*here) {
                    *ahead = (2.0 * here - *ahead - behind) / (PROBE * PROBE);
                }
                let mut acceleration = vec![0.0; x.len()];
                problem.pull(x, ahead, &mut acceleration);
                cholesky.solve(&mut acceleration);
                if square(&acceleration) <= MOST_BEND * MOST_BEND * square(&velocity) {
                    let trial: Vec<_> = along(1.0).iter().zip(&acceleration).map(|(x, a)| x + a / 2.0).collect();
                    problem.residuals(&trial, ahead);
                    let new = square(ahead) + decay * square(&trial);
                    if new < loss {
                        x.copy_from_slice(&trial);
                        self.damping = (self.damping / 3.0).max(1e-18);
                        return Some(new);
                    }
                }
            }
            self.damping *= 2.5;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rows;

    struct Rosenbrock;

    impl LeastSquares for Rosenbrock {
        fn residuals(&mut self, x: &[f64], out: &mut Vec<f64>) {
            *out = vec![100.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]];
        }

        fn linearise(&mut self, x: &[f64], gram: &mut Gram) {
            let mut values = [-200.0 * x[0], -1.0, 100.0, 0.0, 100.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]];
            gram.absorb(Rows { values: &mut values, stride: 2, count: 2, columns: std::slice::from_ref(&(0..2)) });
        }

        fn pull(&mut self, x: &[f64], vector: &[f64], out: &mut [f64]) {
            out[0] += -200.0 * x[0] * vector[0] - vector[1];
            out[1] += 100.0 * vector[0];
        }
    }

    #[test]
    fn acceleration_follows_a_curved_valley_in_few_steps() {
        let (mut method, mut normal, mut x) = (Levenberg { damping: 1.0 }, Normal::new(2), [-1.2, 1.0]);
        for _ in 0..20 {
            method.step(&mut Rosenbrock, &mut x, 0.0, &mut normal);
        }
        assert!((x[0] - 1.0).abs() < 1e-10 && (x[1] - 1.0).abs() < 1e-10, "{x:?}");
    }
}
