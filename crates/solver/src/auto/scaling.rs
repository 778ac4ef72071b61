//! The scale of each network output, found from the readings and from a rough solution.

use porepinn_loss::{Free, Loss, Scale, Surrogate};
use porepinn_network::Reach;
use porepinn_optim::Triangle;
use porepinn_physics::{Expr, Point, Problem, Quantity, Symbol};

use crate::meter::Meter;
use crate::points::Points;
use crate::predict::predict;
use crate::statistics::{spread, squares};
use crate::system::absorb;

/// An output is scaled to at least this share of its mean, and of what its terms balance it against,
/// so that a constant or vanishing field does not magnify rounding error.
const FLOOR: f64 = 1e-2;

/// Each whole output as a quantity, with the points inside its region.
pub(crate) fn outputs(problem: &Problem, surrogate: &Surrogate, points: &Points) -> Vec<(Quantity, Vec<Point>)> {
    let of = |whole: porepinn_physics::Whole| {
        let region = surrogate.ansatz.networks[whole.network].region;
        (Quantity::of(problem, region, whole.expr()), points.inside(problem, region))
    };
    surrogate.ansatz.wholes().into_iter().map(of).collect()
}

fn scale_of(values: &[f64]) -> Option<Scale> {
    let (offset, deviation) = spread(values);
    let size = deviation.max(FLOOR * offset.abs());
    (size > 1e-150 && size.is_finite()).then_some(Scale { offset, size })
}

/// The scale of each output that is itself read, if the readings are `used`.
pub(crate) fn from_readings(problem: &Problem, surrogate: &Surrogate, used: bool) -> Vec<Option<Scale>> {
    let of = |output| {
        let itself = |part: &(usize, Expr)| surrogate.ansatz.apply(part.1) == Symbol::Output(output, [0; 4]).into();
        let (_, readings) = problem
            .observed()
            .find(|(quantity, _)| used && quantity.stencil.is_none() && quantity.parts.iter().any(itself))?;
        scale_of(&readings.values).filter(|_| readings.values.len() >= super::FEW)
    };
    (0..surrogate.scales.len()).map(of).collect()
}

/// Rescales the outputs to their present values, or to `fixed` where that has one, keeping the
/// fields as they are. No network may be local. Returns the largest factor by which a size changed.
pub(crate) fn rescale(
    problem: &Problem,
    surrogate: &mut Surrogate,
    points: &Points,
    physics: &Loss,
    fixed: &[Option<Scale>],
) -> f64 {
    let old = surrogate.scales.clone();
    let measure = |(output, (quantity, points)): (usize, &(Quantity, Vec<Point>))| {
        fixed[output].or_else(|| scale_of(&predict(problem, surrogate, quantity, points))).unwrap_or(old[output])
    };
    let measured: Vec<_> = outputs(problem, surrogate, points).iter().enumerate().map(measure).collect();
    let shares = physics.shares(surrogate);
    let mut change: f64 = 1.0;
    for (network, spec) in surrogate.ansatz.clone().networks.iter().enumerate() {
        // The logarithm of an unknown coefficient has a natural scale of its own.
        if problem.is_unknown(spec) {
            continue;
        }
        let balance = |output: usize| {
            let reach = |term: &[f64], other: usize| term[other].sqrt() / old[other].size;
            let against = |term: &Vec<f64>| {
                let others = (0..old.len()).filter(|other| !spec.outputs.contains(other));
                squares(others.map(|other| reach(term, other) * measured[other].size)).sqrt() / reach(term, output)
            };
            shares.iter().map(against).filter(|size| size.is_normal()).reduce(f64::min).unwrap_or(0.0)
        };
        // The components of a vector share a size.
        let size =
            spec.outputs.clone().map(|output| measured[output].size.max(FLOOR * balance(output))).fold(0.0, f64::max);
        let readout = &mut surrogate.weights[network][surrogate.architectures[network].readout()];
        let length = readout.len() / spec.outputs.len();
        for (output, weights) in spec.outputs.clone().zip(readout.chunks_mut(length)) {
            let (ratio, offset) = (old[output].size / size, measured[output].offset);
            weights.iter_mut().for_each(|weight| *weight *= ratio);
            weights[length - 1] += (old[output].offset - offset) / size;
            surrogate.scales[output] = Scale { offset, size };
            change = change.max(ratio).max(1.0 / ratio);
        }
    }
    change
}

/// Sets the last layers of `new` so that its outputs match those of `old`, which must have the same
/// fields, to about `accuracy`.
pub(crate) fn transfer(
    meter: &Meter,
    problem: &Problem,
    old: &Surrogate,
    new: &mut Surrogate,
    points: &Points,
    accuracy: f64,
) {
    let mut loss = Loss::new(&[]);
    for ((quantity, points), (before, _)) in
        outputs(problem, new, points).into_iter().zip(outputs(problem, old, points))
    {
        loss.add_quantity(problem, &quantity, &points, &predict(problem, old, &before, &points), new);
    }
    loss.equilibrate(new);
    let free = Free::new(new, Reach::Readout, &[]);
    let mut triangle = Triangle::new(&vec![accuracy; free.count()], 0);
    absorb(meter, &mut loss, new, &free, &mut triangle);
    let weights: Vec<_> = free.get(new).iter().zip(triangle.step()).map(|(weight, step)| weight + step).collect();
    if weights.iter().all(|weight| weight.is_finite()) {
        free.set(new, &weights);
    }
}
