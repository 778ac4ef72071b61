//! Inverting Laplace transforms, which gives linear models a reference solution.

use std::f64::consts::PI;

pub use num_complex::Complex64 as Complex;

/// Euler's constant, which the series of the transforms' special functions share.
pub const EULER: f64 = std::f64::consts::EULER_GAMMA;

/// Points on the upper half of the contour. The error falls as 15^-NODES, down to rounding.
const NODES: u32 = 12;

/// The function with this transform at a positive time, by the midpoint rule on Talbot's contour
/// (with the constants of Trefethen, Weideman and Schmelzer, 2006). The transform may be singular
/// only on the negative real axis.
pub fn invert(time: f64, transform: impl Fn(Complex) -> Complex) -> f64 {
    let count = f64::from(NODES);
    let node = |index: u32| {
        let angle = (f64::from(index) + 0.5) * PI / count;
        let (sine, cosine) = (0.6407 * angle).sin_cos();
        let place = 2.0 * count * Complex::new(0.5017 * angle * cosine / sine - 0.6122, 0.2645 * angle);
        let slope = Complex::new(0.5017 * (cosine / sine - 0.6407 * angle / (sine * sine)), 0.2645);
        (place.exp() * transform(place / time) * slope).im
    };
    2.0 / time * (0..NODES).map(node).sum::<f64>()
}

#[test]
fn poles_and_branch_cuts_are_inverted() {
    for time in [1e-3, 1.0, 50.0] {
        assert!((invert(time, |s| 1.0 / (s + 2.0)) - (-2.0 * time).exp()).abs() < 1e-11);
        assert!((invert(time, |s| 1.0 / s.sqrt()) * (PI * time).sqrt() - 1.0).abs() < 1e-11);
    }
}
