//! Networks whose weights are all trained: the papers' recipes, and `auto`'s deep stage.

mod corners;
pub(crate) mod deep;
mod descent;
mod layers;
pub(crate) mod published;

use ndarray::{ArrayView2, Axis, s};
use porepinn_loss::{Free, Loss};
use porepinn_network::Reach;
use porepinn_optim::product;
use porepinn_physics::{Point, Problem, Quantity};
use rayon::prelude::*;

use crate::points::{PHYSICS, Points};
use crate::session::Session;
use crate::statistics::squares;
use crate::{Networks, Posterior, Solution, Status, calibration, misfit};

/// Points are taken so many at a time, which bounds the memory of long lists and wide sums.
const BATCH: usize = 4096;

/// A quantity at many points; NaN where it does not exist.
pub(crate) fn predict(problem: &Problem, networks: &Networks, quantity: &Quantity, points: &[Point]) -> Vec<f64> {
    let mut values = Vec::with_capacity(points.len());
    for points in points.chunks(4 * BATCH) {
        let mut loss = Loss::new(&[]);
        loss.add_quantity(problem, quantity, points, &[], networks);
        loss.evaluate(networks);
        values.extend(loss.residuals(0, 0));
    }
    values
        .par_iter_mut()
        .zip(points)
        .filter(|(_, point)| !quantity.exists(problem, point))
        .for_each(|(value, _)| *value = f64::NAN);
    values
}

/// At each point, the length of a quantity's change along the columns of `directions`. Their rows are
/// the weights, of the last layers alone or of all, and then some parameters.
pub(crate) fn spread(
    problem: &Problem,
    networks: &Networks,
    (readout, parameters): (bool, &[usize]),
    quantity: &Quantity,
    points: &[Point],
    directions: ArrayView2<f64>,
) -> Vec<f64> {
    let (free, mut lengths) =
        (Free::new(networks, if readout { Reach::Readout } else { Reach::Shape }, parameters), Vec::new());
    for points in points.chunks(BATCH) {
        let mut loss = Loss::new(parameters);
        loss.add_quantity(problem, quantity, points, &[], networks);
        let (mut left, mut used) = (points.len(), None);
        loss.jacobian(networks, &free, |chunk| {
            let columns = || chunk.columns.iter().cloned().flatten().collect::<Vec<_>>();
            let (used, count) =
                (used.get_or_insert_with(|| directions.select(Axis(0), &columns())), left.min(chunk.count));
            let slopes = product(chunk.matrix().slice(s![..count, ..-1]), used.view(), true);
            lengths.extend(slopes.rows().into_iter().map(|row| squares(row.iter().copied()).sqrt()));
            left -= count;
        });
    }
    lengths
}

/// The physics at some points, with each row scaled to a relative residual.
fn scaled_physics(problem: &Problem, points: &Points, networks: &Networks) -> Loss {
    let mut physics = points.loss(problem, &PHYSICS, networks);
    physics.equilibrate(networks);
    physics
}

/// The root mean square residual of the worst term, and its name. One that is not a number is infinite.
fn worst_term(loss: &Loss) -> (f64, String) {
    let terms = loss
        .by_term()
        .into_iter()
        .map(|(term, square)| (if square.is_nan() { f64::INFINITY } else { square.sqrt() }, term));
    terms.reduce(|worst, next| if next.0 > worst.0 { next } else { worst }).unwrap_or((f64::INFINITY, String::new()))
}

/// Gives a solution the error bars of a `companion` on patches, made wide enough to reach from one to the other.
fn borrow_uncertainty(session: &Session, solution: &mut Solution, companion: Solution) {
    let problem = session.problem;
    if !companion.status.is_success() {
        solution
            .warnings
            .push(format!("the error bars come from a solve that is not to be trusted: {}", companion.verdict));
    }
    solution.posterior =
        companion.posterior.map(|posterior| Posterior { companion: Some(companion.surrogate), ..posterior });
    solution.correlations = companion.correlations;
    for other in companion.estimates {
        let value = solution.surrogate.parameters()[other.parameter];
        let interval = (other.interval95.0.min(value), other.interval95.1.max(value));
        solution.estimates.push(calibration::estimate(problem, other.parameter, value, other.std_error, interval));
    }
    let outliers: Vec<_> = companion.misfits.into_iter().map(|misfit| misfit.outliers).collect();
    // The error of such networks is usually within this factor of their residual.
    solution.misfits = misfit::measure(problem, &solution.surrogate, 30.0 * solution.residual, &outliers);
    crate::verdict::warn(problem, solution);
    if companion.status == Status::Underdetermined {
        solution.fail(companion.status, companion.verdict);
    }
}
