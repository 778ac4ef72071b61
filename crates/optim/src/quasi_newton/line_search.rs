//! A strong Wolfe line search (Nocedal and Wright, algorithms 3.5 and 3.6 in one loop).

use crate::objective::{Objective, Point};
use crate::vector::{add_scaled, dot};

const SUFFICIENT_DECREASE: f64 = 1e-4;
const CURVATURE: f64 = 0.9;
const EVALUATIONS: usize = 40;

/// How a search ended.
pub(super) enum Outcome {
    /// The point at this step length meets both conditions.
    Accepted(Point, f64),
    /// None did. Holds the lowest point seen, if it is below the start.
    Failed(Option<Point>),
}

/// The loss and its slope along the line, at one step length.
#[derive(Clone, Copy)]
struct Sample {
    length: f64,
    loss: f64,
    slope: f64,
}

/// Searches from `start` along `direction`, trying `length` first.
pub(super) fn search(objective: &mut impl Objective, start: &Point, direction: &[f64], mut length: f64) -> Outcome {
    let sample = |length, point: &Point| Sample { length, loss: point.loss, slope: dot(&point.gradient, direction) };
    let origin = sample(0.0, start);
    if !(origin.slope < 0.0 && origin.slope.is_finite()) {
        return Outcome::Failed(None);
    }
    // `low` is the lowest sample of sufficient decrease; an answer lies between it and `high`.
    let (mut low, mut high) = (origin, None);
    let mut best: Option<Point> = None;
    for _ in 0..EVALUATIONS {
        let mut x = start.x.clone();
        add_scaled(&mut x, length, direction);
        let previous = low;
        if let Some(point) = Point::evaluate(objective, x) {
            let trial = sample(length, &point);
            let ceiling = origin.loss + SUFFICIENT_DECREASE * length * origin.slope;
            if trial.loss > ceiling || trial.loss >= low.loss {
                high = Some(trial);
            } else if trial.slope.abs() <= -CURVATURE * origin.slope {
                return Outcome::Accepted(point, length);
            } else {
                if trial.slope * (trial.length - low.length) > 0.0 {
                    high = Some(low);
                }
                low = trial;
            }
            if point.loss < best.as_ref().unwrap_or(start).loss {
                best = Some(point);
            }
        } else {
            high = Some(Sample { length, loss: f64::INFINITY, slope: f64::NAN });
        }

        length = match high {
            // No change across the bracket could show in the loss.
            Some(high) if ((high.length - low.length) * origin.slope).abs() <= f64::EPSILON * origin.loss.abs() => {
                break;
            }
            Some(high) => interpolate(low, high),
            None => extrapolate(previous, low),
        };
    }
    Outcome::Failed(best)
}

/// The next length inside a bracket, clear of its ends so that it shrinks.
fn interpolate(low: Sample, high: Sample) -> f64 {
    let fraction = cubic_minimum(low, high).map_or(0.25, |fraction| fraction.clamp(0.1, 0.9));
    low.length + fraction * (high.length - low.length)
}

/// The next length while the loss is still falling steeply.
fn extrapolate(near: Sample, far: Sample) -> f64 {
    let beyond = cubic_minimum(near, far).filter(|&fraction| fraction > 1.0);
    near.length + beyond.map_or(10.0, |fraction| fraction.clamp(2.0, 10.0)) * (far.length - near.length)
}

/// Where the cubic through two samples has its minimum: 0 at `from` and 1 at `to`.
fn cubic_minimum(from: Sample, to: Sample) -> Option<f64> {
    let span = to.length - from.length;
    let (first, last) = (from.slope * span, to.slope * span);
    let bend = first + last - 3.0 * (to.loss - from.loss);
    let root = (bend * bend - first * last).sqrt();
    let fraction = 1.0 - (last + root - bend) / (last - first + 2.0 * root);
    fraction.is_finite().then_some(fraction)
}
