//! The inverse Hessian of L-BFGS, implied by the latest steps.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Pair;
use crate::vector::{add_scaled, add_scaled_then_dot, scale};

/// The pairs kept: as many as fit in 64 MB, from 50 to 400. The losses of networks are so badly
/// conditioned that a long memory saves far more evaluations than it costs.
fn capacity(unknowns: usize) -> usize {
    (64_000_000 / (16 * unknowns)).clamp(50, 400)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Limited {
    /// Oldest first.
    pairs: VecDeque<Pair>,
}

impl Limited {
    pub fn new(pair: Pair) -> Self {
        Self { pairs: [pair].into() }
    }

    pub fn update(&mut self, pair: Pair) {
        if self.pairs.len() >= capacity(pair.step.len()) {
            self.pairs.pop_front();
        }
        self.pairs.push_back(pair);
    }

    /// `H vector`, by the two-loop recursion. Each addition is put off until the next inner product,
    /// so that two of the stored vectors stream from memory at once.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut result = vector.to_vec();
        let mut shares = vec![0.0; self.pairs.len()];
        let (mut factor, mut source) = (0.0, vector);
        for (pair, share) in self.pairs.iter().zip(&mut shares).rev() {
            *share = add_scaled_then_dot(&mut result, factor, source, &pair.step) / pair.curvature;
            (factor, source) = (-*share, &pair.change);
        }
        add_scaled(&mut result, factor, source);
        scale(&mut result, self.pairs.back().map_or(1.0, Pair::scale));
        factor = 0.0;
        for (pair, share) in self.pairs.iter().zip(shares) {
            let overlap = add_scaled_then_dot(&mut result, factor, source, &pair.change) / pair.curvature;
            (factor, source) = (share - overlap, &pair.step);
        }
        add_scaled(&mut result, factor, source);
        result
    }
}

#[test]
fn the_recursion_equals_the_dense_updates() {
    use crate::vector::dot;
    use ndarray::{Array1, Array2, Axis};
    // Long enough for whole groups of registers, single ones and a remainder.
    const SIZE: usize = 75;
    let wave = |rate: f64| Array1::from_shape_fn(SIZE, |index| (rate * index as f64).cos());
    let pairs = [0.3, 0.7, 1.1].map(|rate| {
        let (step, change) = (wave(rate).to_vec(), (wave(rate) * (wave(0.4) + 2.0)).to_vec());
        Pair { curvature: dot(&step, &change), step, change }
    });
    let mut inverse = Array2::eye(SIZE) * pairs[2].scale();
    for pair in &pairs {
        let [step, change] = [&pair.step, &pair.change].map(|values| Array1::from(values.clone()).insert_axis(Axis(1)));
        let projection = Array2::<f64>::eye(SIZE) - &step * &change.t() / pair.curvature;
        inverse = projection.dot(&inverse).dot(&projection.t()) + &step * &step.t() / pair.curvature;
    }
    let product = Array1::from(Limited { pairs: pairs.into() }.times(&wave(0.5).to_vec()));
    assert!((product - inverse.dot(&wave(0.5))).iter().all(|error| error.abs() < 1e-13));
}
