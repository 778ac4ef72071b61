//! Modified Bessel functions of the second kind, in the right half plane.

use std::f64::consts::PI;

use porepinn_physics::laplace::{Complex, EULER};

/// e^z K₀(z) and e^z K₁(z).
pub fn scaled_k(z: Complex) -> [Complex; 2] {
    if z.norm() < 3.0 { series(z).map(|value| value * z.exp()) } else { recurrence(z) }
}

/// K₀ = Σ (H_n - γ - ln(z/2)) (z/2)^2n / n!², where H_n is the harmonic number, and K₁ = -K₀'.
fn series(z: Complex) -> [Complex; 2] {
    let (mut power, mut factor) = (Complex::from(1.0), -EULER - (z / 2.0).ln());
    let (mut k0, mut k1) = (factor, power);
    for n in (1..=16).map(f64::from) {
        power *= z * z / (4.0 * n * n);
        factor += 1.0 / n;
        k0 += power * factor;
        k1 += power * (1.0 - 2.0 * n * factor);
    }
    [k0, k1 / z]
}

/// Temme's (1975) backward recurrence for the confluent functions U(n + ½, 1, 2z), each weighted so
/// that they sum to (2z)^-½.
fn recurrence(z: Complex) -> [Complex; 2] {
    // The ratio of a term to the one before it, and the sum of the terms over that one.
    let (mut ratio, mut sum) = (Complex::default(), Complex::from(1.0));
    for n in (1..=120).rev().map(f64::from) {
        ratio = (n - 0.5).powi(2) / n / (2.0 * (n + z) - (n + 1.0) * ratio);
        sum = 1.0 + ratio * sum;
    }
    let k0 = (PI / (2.0 * z)).sqrt() / sum;
    [k0, k0 * (z + 0.5 - ratio) / z]
}

#[test]
fn both_methods_give_the_tabulated_values_and_agree_off_the_axis() {
    for (x, table) in [(1.0, [1.144_463_079_8, 1.636_153_486_3]), (5.0, [0.547_807_564_3, 0.600_273_858_8])] {
        assert!(scaled_k(x.into()).iter().zip(table).all(|(value, known)| (value - known).norm() < 1e-9));
    }
    let z = Complex::from_polar(3.0, 1.4);
    assert!(series(z).iter().zip(recurrence(z)).all(|(a, b)| (a * z.exp() - b).norm() < 1e-12));
}
