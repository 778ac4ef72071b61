//! Gauss-Legendre quadrature, for quantities that are integrals.

use std::f64::consts::PI;

/// The nodes in (0, 1) and the weights of a Gauss-Legendre rule.
#[derive(Clone, Debug)]
pub struct Gauss(Vec<(f64, f64)>);

impl Gauss {
    /// The rule with `count` nodes, exact for polynomials of degree `2 count - 1`.
    pub fn new(count: usize) -> Self {
        let n = count as f64;
        let node = |index: usize| {
            let (mut x, mut slope) = (-(PI * (index as f64 + 0.75) / (n + 0.5)).cos(), 1.0);
            for _ in 0..8 {
                let (before, value) = (2..=count)
                    .map(|k| k as f64)
                    .fold((1.0, x), |(a, b), k| (b, ((2.0 * k - 1.0) * x * b - (k - 1.0) * a) / k));
                slope = n * (x * value - before) / (x * x - 1.0);
                x -= value / slope;
            }
            ((1.0 + x) / 2.0, 1.0 / ((1.0 - x * x) * slope * slope))
        };
        Self((0..count).map(node).collect())
    }

    /// The nodes and weights for the integral from `a` to `b`.
    pub fn over(&self, a: f64, b: f64) -> impl Iterator<Item = (f64, f64)> + '_ {
        self.0.iter().map(move |&(node, weight)| (a + (b - a) * node, (b - a) * weight))
    }

    /// The same on panels that shrink fourfold toward each end, `panels` to each half, for an
    /// integrand with thin layers there.
    pub fn toward_both_ends(&self, a: f64, b: f64, panels: i32) -> Vec<(f64, f64)> {
        let edge = |panel| if panel == panels { 0.0 } else { (b - a) / 2.0 * 0.25_f64.powi(panel) };
        let half = (0..panels).flat_map(|panel| self.over(edge(panel + 1), edge(panel)));
        half.flat_map(|(offset, weight)| [(a + offset, weight), (b - offset, weight)]).collect()
    }
}

#[test]
fn a_rule_is_exact_to_its_degree() {
    let integral: f64 = Gauss::new(6).over(1.0, 2.0).map(|(x, weight)| weight * x.powi(11)).sum();
    assert!((integral - 4095.0 / 12.0).abs() < 1e-11);
}
