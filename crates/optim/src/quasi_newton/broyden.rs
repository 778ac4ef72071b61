//! A dense inverse Hessian, updated within the self-scaled Broyden family.
//!
//! With step `s`, gradient change `y` and `v = s/yᵀs - Hy/yᵀHy`,
//! `H ← (H - Hy yᵀH/yᵀHy + φ yᵀHy v vᵀ)/τ + s sᵀ/yᵀs`. BFGS is `τ = φ = 1`.

use serde::{Deserialize, Serialize};

use super::Pair;
use crate::vector::{add_scaled, dot, scale};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Broyden {
    self_scaled: bool,
    /// The lower triangle, row after row.
    entries: Vec<f64>,
}

impl Broyden {
    /// Starts from the multiple of the identity that suits the first pair.
    pub fn new(pair: &Pair, self_scaled: bool) -> Self {
        let (size, diagonal) = (pair.step.len(), pair.scale());
        let mut entries = vec![0.0; row_start(size)];
        for index in 0..size {
            entries[row_start(index) + index] = diagonal;
        }
        let mut inverse = Self { self_scaled, entries };
        inverse.update(pair, dot(&pair.step, &pair.step) / diagonal);
        inverse
    }

    /// `H vector`.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut result = vec![0.0; vector.len()];
        for index in 0..vector.len() {
            let row = &self.entries[row_start(index)..][..=index];
            result[index] = dot(row, &vector[..=index]);
            add_scaled(&mut result[..index], vector[index], &row[..index]);
        }
        result
    }

    /// Learns from one pair; `predicted` is `sᵀH⁻¹s`, the curvature that `H` expected.
    pub fn update(&mut self, pair: &Pair, predicted: f64) {
        let (step, curvature) = (&pair.step, pair.curvature);
        let mapped = self.times(&pair.change);
        let weight = dot(&pair.change, &mapped);
        let (tau, phi) = if self.self_scaled {
            self_scaling(predicted / curvature, weight / curvature, step.len())
        } else {
            (1.0, 1.0)
        };
        let step_step = (1.0 + phi * weight / (tau * curvature)) / curvature;
        let step_mapped = -phi / (tau * curvature);
        let mapped_mapped = (phi - 1.0) / (tau * weight);
        for index in 0..step.len() {
            let row = &mut self.entries[row_start(index)..][..=index];
            let (s, hy) = (step[index], mapped[index]);
            if tau != 1.0 {
                scale(row, 1.0 / tau);
            }
            add_scaled(row, step_step * s + step_mapped * hy, &step[..=index]);
            add_scaled(row, step_mapped * s + mapped_mapped * hy, &mapped[..=index]);
        }
    }
}

fn row_start(index: usize) -> usize {
    index * (index + 1) / 2
}

/// `(τ, φ)` from `b = sᵀH⁻¹s/yᵀs` and `h = yᵀHy/yᵀs`, in the symbols of Urbán, Stefanou and Pons
/// (2025), J. Comput. Phys. 523, 113656.
fn self_scaling(b: f64, h: f64, unknowns: usize) -> (f64, f64) {
    let a = b * h - 1.0;
    let rho_plus = (1.0 / b).min(1.0);
    // Here s is parallel to Hy, so v vanishes and φ has no effect.
    if a <= f64::EPSILON || unknowns == 1 {
        return (rho_plus, 1.0);
    }
    // h (1 - c), written so that it does not cancel as c nears 1.
    let c = (a / (1.0 + a)).sqrt();
    let rho_minus = (1.0 / (b * (1.0 + c))).min(1.0);
    let theta = ((1.0 - b) / b).min(1.0 / rho_minus).max((rho_minus - 1.0) / a);
    let sigma = 1.0 + theta * a;
    let root = sigma.abs().powf(1.0 / (1.0 - unknowns as f64));
    let tau = if theta <= 0.0 { (rho_plus * root).min(sigma) } else { rho_plus * root.min(1.0 / theta) };
    (tau, (1.0 - theta) / sigma)
}
