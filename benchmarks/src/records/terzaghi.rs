//! Terzaghi's series for a specimen that drains at both faces, with Buisman's creep.

use std::f64::consts::{LN_10, PI};

const EULER: f64 = std::f64::consts::EULER_GAMMA;

const MOST_MODES: u32 = 2000;

/// A uniform specimen, in SI.
pub struct Specimen {
    pub thickness: f64,
    pub cv: f64,
    pub mv: f64,
    pub creep: f64,
    pub creep_time: f64,
}

/// exp(-x) Ei(x), by its power series or, for large x, its asymptotic one.
fn damped_integral(x: f64) -> f64 {
    if x > 30.0 {
        return (1..=12).rev().fold(1.0, |sum, k| 1.0 + sum * f64::from(k) / x) / x;
    }
    let count = 12 + (3.0 * x) as u32;
    let sum = (1..=count).rev().map(f64::from).fold(0.0, |sum, k| (sum + 1.0 / k) * x / k);
    (-x).exp() * (EULER + x.ln() + sum)
}

impl Specimen {
    /// The mean strain under one unit of load.
    ///
    /// Creep must expel water too, so each mode of rate λ delays it: what is held back at time t is
    /// ∫ exp(-λ (t - τ)) dτ / (t₀ + τ) = g(λ (t + t₀)) - exp(-λ t) g(λ t₀), with g(x) = exp(-x) Ei(x).
    pub fn strain(&self, time: f64) -> f64 {
        let (creep, start) = (self.creep / LN_10, self.creep_time);
        let mut strain = self.mv + creep * (time / start).ln_1p();
        for wave in (0..MOST_MODES).map(|mode| f64::from(2 * mode + 1) * PI) {
            let rate = self.cv * (wave / self.thickness).powi(2);
            let decay = (-rate * time).exp();
            let held = damped_integral(rate * (time + start)) - decay * damped_integral(rate * start);
            let term = 8.0 / (wave * wave) * (self.mv * decay + creep * held);
            strain -= term;
            if term.is_nan() || term.abs() < 1e-9 * (self.mv.abs() + creep.abs()) {
                break;
            }
        }
        strain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_laplace_solution_of_the_layered_model() {
        let parameters = r#"{"thickness": "1 m", "cv": "1 m2/s", "mv": "0.1 /kPa", "creep": "0.03 /kPa",
            "creep_time": "0.01 s", "load": "1 kPa"}"#;
        let case = porepinn::physics::Case::parse(&format!("(model: \"layered-soil\", parameters: {parameters})"));
        let truth = case.unwrap().build().unwrap().truth;
        let specimen = Specimen { thickness: 1.0, cv: 1.0, mv: 0.1, creep: 0.03, creep_time: 0.01 };
        for time in [1e-4, 0.02, 0.3, 50.0] {
            let expected = truth.values("settlement", &[[0.0, 0.0, 0.0, time]]).unwrap()[0];
            assert!((specimen.strain(time) - expected).abs() < 1e-7, "{time}: {expected}");
        }
    }
}
