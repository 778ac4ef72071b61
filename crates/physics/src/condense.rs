//! Shortens a long sum of delayed responses.
//!
//! The response to a step is smooth in the logarithm of its age. So wherever many steps have about
//! the same age, their sum is that of a few Chebyshev points, with the weights of Lagrange's
//! interpolation. The points are the same at all times.

use std::collections::BTreeMap;
use std::f64::consts::PI;

/// The ratio of the ages at the two ends of a panel, and its points. Diffusion is analytic within π/2
/// of the real axis of ln t, so each point gains a factor of 4.7, and these leave about 1e-8.
const RATIO: f64 = 4.0;
const POINTS: usize = 11;

/// Ages and weights with the same sum as `steps`, for any smooth response.
pub(crate) fn condense(steps: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    let Some(oldest) = steps.iter().map(|step| step.0).reduce(f64::max) else { return steps };
    let mut panels: BTreeMap<i32, Vec<(f64, f64)>> = BTreeMap::new();
    for step in steps {
        panels.entry(step.0.log(RATIO).floor() as i32).or_default().push(step);
    }
    let shorten = |(panel, steps): (i32, Vec<(f64, f64)>)| {
        if steps.len() <= POINTS {
            return steps;
        }
        // Nothing is known of ages beyond the time that was solved for.
        let (low, high) = (f64::from(panel) * RATIO.ln(), (f64::from(panel + 1) * RATIO.ln()).min(oldest.ln()));
        let angles: [f64; POINTS] = std::array::from_fn(|index| PI * (index as f64 + 0.5) / POINTS as f64);
        let mut moments = [0.0; POINTS];
        for (age, weight) in steps {
            let x = (2.0 * (age.ln() - low) / (high - low).max(f64::EPSILON) - 1.0).clamp(-1.0, 1.0);
            let (mut chebyshev, mut next) = (1.0, x);
            for moment in &mut moments {
                *moment += weight * chebyshev;
                (chebyshev, next) = (next, 2.0 * x * next - chebyshev);
            }
        }
        let point = |angle: f64| {
            let higher: f64 = (1..POINTS).map(|order| moments[order] * (order as f64 * angle).cos()).sum();
            ((low + (high - low) * (1.0 + angle.cos()) / 2.0).exp(), (moments[0] + 2.0 * higher) / POINTS as f64)
        };
        angles.map(point).into()
    };
    panels.into_iter().flat_map(shorten).collect()
}

#[test]
fn a_long_sum_keeps_its_value_with_few_terms() {
    let steps: Vec<_> = (1..=1000).map(|step| (f64::from(step), f64::from(step).sin() + 0.5)).collect();
    let short = condense(steps.clone());
    assert!(short.len() < 60 && short.iter().all(|step| step.0 <= 1000.0));
    for response in [f64::sqrt, |age: f64| (-age / 90.0).exp(), |age: f64| (-40.0 / age).exp()] {
        let sum = |steps: &[(f64, f64)]| steps.iter().map(|&(age, weight)| weight * response(age)).sum::<f64>();
        assert!((sum(&short) / sum(&steps) - 1.0).abs() < 1e-8);
    }
}
