//! The inverse Hessian of L-BFGS, implied by the latest steps.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Pair;
use crate::vector::{add_scaled, dot, scale};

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

    /// `H vector`, by the two-loop recursion.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut result = vector.to_vec();
        let mut shares = vec![0.0; self.pairs.len()];
        for (pair, share) in self.pairs.iter().zip(&mut shares).rev() {
            *share = dot(&pair.step, &result) / pair.curvature;
            add_scaled(&mut result, -*share, &pair.change);
        }
        scale(&mut result, self.pairs.back().map_or(1.0, Pair::scale));
        for (pair, share) in self.pairs.iter().zip(shares) {
            let correction = share - dot(&pair.change, &result) / pair.curvature;
            add_scaled(&mut result, correction, &pair.step);
        }
        result
    }
}
