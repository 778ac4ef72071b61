//! An independent profile likelihood, of the exact solution with the true model of the noise.

use ndarray::{Array1, Array2};
use porepinn::solver::NORMAL_95;
use porepinn_optim::svd;

use super::design::{Design, Record};

/// A parameter stays within e to this power of the truth, and an interval that gets to the second has no limit.
const FARTHEST: (f64, f64) = (12.0, 5.0);

/// Minimises the squares of some residuals by Levenberg-Marquardt. Gives the least sum, and leaves `x` there.
fn minimise(x: &mut Array1<f64>, residuals: impl Fn(&Array1<f64>) -> Array1<f64>) -> f64 {
    let (mut here, mut damping) = (residuals(x), 1e-2);
    for _ in 0..60 {
        let mut jacobian = Array2::zeros((here.len(), x.len()));
        for (index, mut column) in jacobian.columns_mut().into_iter().enumerate() {
            let mut moved = x.clone();
            moved[index] += 1e-5;
            column.assign(&((residuals(&moved) - &here) / 1e-5));
        }
        let Some((left, singular, right)) = svd(jacobian.view()) else { break };
        let (singular, projected, old) = (Array1::from(singular), left.t().dot(&here), here.pow2().sum());
        while damping < 1e8 {
            let trial = (&*x - &right.dot(&(&projected * &singular / (singular.pow2() + damping))))
                .clamp(-FARTHEST.0, FARTHEST.0);
            let there = residuals(&trial);
            if there.pow2().sum() < old {
                (*x, here, damping) = (trial, there, damping / 10.0);
                break;
            }
            damping *= 5.0;
        }
        if old - here.pow2().sum() < 3e-4 {
            break;
        }
    }
    here.pow2().sum()
}

/// The 95% interval of each fitted parameter, and then that of the forecast.
pub fn intervals(design: &Design, record: &Record) -> Vec<[f64; 2]> {
    let (truth, points) = (design.truth(), [&design.points[..], &[design.forecast]].concat());
    let forecast = design.exact(&truth, &[design.forecast])[0];
    // The residuals at some logarithms of the parameters over the truth, and that of the forecast.
    let evaluate = |x: &Array1<f64>| {
        let fit = design.exact(&truth.iter().zip(x).map(|(truth, x)| truth * x.exp()).collect::<Vec<_>>(), &points);
        (record.whiten(&fit), (fit[points.len() - 1] / forecast).ln())
    };
    let mut best = Array1::zeros(truth.len());
    let limit = minimise(&mut best, |x| evaluate(x).0.into()) + NORMAL_95 * NORMAL_95;
    let end = |target: usize, sign: f64| {
        // A stiff penalty holds the target, whether it is a parameter or the forecast.
        let allows = |from: &Array1<f64>, value: f64, stride: f64| {
            let (mut x, stiffness) = (from.clone(), 100.0 / stride.min(0.1));
            let residuals = |x: &Array1<f64>| {
                let (rows, forecast) = evaluate(x);
                rows.into_iter().chain([stiffness * (x.get(target).unwrap_or(&forecast) - value)]).collect()
            };
            (minimise(&mut x, residuals) < limit).then_some(x)
        };
        let start = best.get(target).copied().unwrap_or(evaluate(&best).1);
        let (mut inside, mut value, mut stride, mut is_bracketed) = (best.clone(), start, 2e-3, false);
        while !is_bracketed || stride > (0.01 * (value - start).abs()).clamp(1e-6, 5e-3) {
            if sign * value > FARTHEST.1 {
                return sign * f64::INFINITY;
            }
            match allows(&inside, value + sign * stride, stride + (value - start).abs()) {
                Some(x) => (inside, value) = (x, value + sign * stride),
                None => is_bracketed = true,
            }
            stride = if is_bracketed { stride / 2.0 } else { (2.0 * stride).min(0.5) };
        }
        value + sign * stride
    };
    truth
        .iter()
        .chain([&forecast])
        .enumerate()
        .map(|(target, truth)| [-1.0, 1.0].map(|sign| truth * end(target, sign).exp()))
        .collect()
}
