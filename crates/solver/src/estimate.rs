//! How far apart two sets of fields are, quantity by quantity.

use porepinn_physics::{Point, Problem, Quantity};

use crate::statistics::{rms, spread, squares};
use crate::{Posterior, Surrogate, predict};

/// The points at which a field is compared, and a sum of many values of fields.
const COUNTS: (usize, usize) = (2048, 128);

fn points(problem: &Problem, quantity: &Quantity) -> Vec<Point> {
    problem.scatter(quantity, if quantity.stencil.is_some() { COUNTS.1 } else { COUNTS.0 })
}

/// A quantity's values at some points, and their root mean square distance from those of `other` fields.
fn compare(problem: &Problem, [own, other]: [&Surrogate; 2], quantity: &Quantity, points: &[Point]) -> (Vec<f64>, f64) {
    let values = predict(problem, own, quantity, points);
    let apart: Vec<_> = values.iter().zip(predict(problem, other, quantity, points)).map(|(a, b)| a - b).collect();
    (values, rms(&apart))
}

/// The greatest distance between two solutions' main quantities, each relative to its variation.
pub(crate) fn distance(problem: &Problem, own: &Surrogate, other: &Surrogate) -> f64 {
    let of = |quantity: &Quantity| {
        let (values, apart) = compare(problem, [other, own], quantity, &points(problem, quantity));
        let variation = spread(&values).1;
        // A quantity that does not vary is measured against its size, or else left out.
        let scale = if variation > 1e-9 * rms(&values) { variation } else { rms(&values) };
        if apart.is_nan() {
            f64::INFINITY
        } else if scale > 1e-9 * apart {
            apart / scale
        } else {
            0.0
        }
    };
    problem.quantities.iter().filter(|quantity| quantity.primary).map(of).fold(0.0, f64::max)
}

/// The relative L2 error of each main quantity and each vector: the distance to some `other` fields,
/// with the standard deviation that the readings leave.
pub(crate) fn relative_errors(
    problem: &Problem,
    own: &Surrogate,
    other: &Surrogate,
    posterior: Option<&Posterior>,
) -> Vec<(String, f64)> {
    let of = |quantity: &Quantity| {
        let points = points(problem, quantity);
        let (values, apart) = compare(problem, [own, other], quantity, &points);
        let deviation = posterior.map_or(0.0, |posterior| {
            rms(&posterior.deviation(problem, own, quantity, &points[..points.len().div_ceil(8)]))
        });
        (quantity.name.clone(), apart.hypot(deviation), rms(&values))
    };
    let mut all: Vec<_> = problem.quantities.iter().filter(|quantity| quantity.primary).map(of).collect();
    for group in problem.groups.iter().filter(|group| group.fields.len() > 1) {
        let own = || {
            all.iter().filter(|entry| problem.fields[group.fields.clone()].iter().any(|field| field.name == entry.0))
        };
        all.push((
            group.name.clone(),
            squares(own().map(|entry| entry.1)).sqrt(),
            squares(own().map(|entry| entry.2)).sqrt(),
        ));
    }
    // No estimate sees rounding, which grows a little with the number of weights.
    let rounding = 4.0 * f64::EPSILON * (own.weight_count() as f64).sqrt();
    all.into_iter()
        .map(|(name, error, size)| (name, if error == 0.0 { rounding } else { error / size + rounding }))
        .collect()
}
