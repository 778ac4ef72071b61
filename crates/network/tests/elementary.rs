//! The vector functions against the standard library's, through a network of one unit.

use porepinn_network::{Activation, Architecture, Channels, Level, Pass, Reach, Slopes, TILE};

/// Calls `check(x, value, derivative)` for ± each magnitude on every instruction set.
fn for_each(activation: Activation, magnitudes: &[f64], check: impl Fn(f64, f64, f64) -> bool) {
    let architecture = Architecture { inputs: 1, hidden: vec![1], outputs: 1, activation, slopes: Slopes::Fixed };
    let channels = Channels { first: 1, second: Vec::new() };
    let points: Vec<f64> = magnitudes.iter().flat_map(|&x| [x, -x]).collect();
    for level in Level::available() {
        let mut pass = Pass::with_level(&architecture, &channels, level);
        *pass.input_mut(0, 1) = [1.0; TILE];
        for tile in points.chunks(TILE) {
            pass.input_mut(0, 0)[..tile.len()].copy_from_slice(tile);
            pass.forward(&[1.0, 0.0, 1.0, 0.0], Reach::Readout);
            for (point, &x) in tile.iter().enumerate() {
                let (value, derivative) = (pass.output(0, 0)[point], pass.output(0, 1)[point]);
                assert!(
                    check(x, value, derivative),
                    "{activation:?}({x:e}) gave {value:e}, {derivative:e} on {}",
                    level.name()
                );
            }
        }
    }
}

/// Evenly spaced up to `largest`, and geometrically spaced down from it to nearly nothing.
fn magnitudes(largest: f64) -> Vec<f64> {
    let spread = |index| [f64::from(index) / 4001.0, 0.99_f64.powi(index)];
    (0..4001).flat_map(spread).map(|fraction| largest * fraction).chain([1e-200]).collect()
}

fn within_ulps(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 4.0 * f64::EPSILON * expected.abs()
}

#[test]
fn tanh_is_accurate() {
    for_each(Activation::Tanh, &magnitudes(25.0), |x, value, _| within_ulps(value, x.tanh()));
}

#[test]
fn sigmoid_is_accurate() {
    for_each(Activation::Sigmoid, &magnitudes(700.0), |x, value, _| within_ulps(value, 1.0 / (1.0 + (-x).exp())));
}

#[test]
fn sine_and_cosine_are_accurate() {
    for_each(Activation::Sine, &magnitudes(1e5), |x, sine, cosine| {
        within_ulps(sine, x.sin()) && (cosine - x.cos()).abs() <= 2.0 * f64::EPSILON
    });
}

#[test]
fn huge_inputs_saturate() {
    let huge = [710.0, 1e4, 1e18, 1e300];
    let step = |x: f64| if x > 0.0 { 1.0 } else { 0.0 };
    for_each(Activation::Tanh, &huge, |x, value, slope| (value, slope) == (x.signum(), 0.0));
    for_each(Activation::Sigmoid, &huge, |x, value, slope| (value, slope) == (step(x), 0.0));
    for_each(Activation::Swish, &huge, |x, value, slope| (value, slope) == (x.max(0.0), step(x)));
    for_each(Activation::Sine, &huge, |_, sine, cosine| (sine.hypot(cosine) - 1.0).abs() < 1e-14);
}

#[test]
fn nan_propagates() {
    for activation in [Activation::Tanh, Activation::Sine, Activation::Sigmoid, Activation::Swish] {
        for_each(activation, &[f64::NAN], |_, value, slope| value.is_nan() && slope.is_nan());
    }
}
