//! Small networks in polar coordinates, added at the corners where a solution is singular.
//!
//! Near a corner a field is a sum of powers and logarithms of the distance, times functions of the
//! angle. Waves in x and y meet that slowly; in the logarithm of the distance and the angle it is smooth.

use porepinn_loss::Loss;
use porepinn_physics::{Ansatz, NetworkSpec, Problem, Symbol};

use super::pole::Corner;
use crate::points::{PHYSICS, Points};

/// The most corners of a problem that get networks.
const MOST_CORNERS: usize = 8;

/// The share of the loss that must lie near a corner for it to be the first to get them, and
/// to get them beside another.
const NOTICEABLE: (f64, f64) = (0.12, 0.03);

/// The corners, besides those `known`, near which much of the loss at these points lies.
pub(super) fn singular(problem: &Problem, known: &[Corner], points: &Points, loss: &Loss) -> Vec<Corner> {
    if problem.tailored.is_some() {
        return Vec::new();
    }
    let places = points.places(problem, &PHYSICS);
    let share = |corner: &Corner| {
        let near = |(block, &place): (usize, &usize)| {
            let squares = points.0[place].iter().zip(loss.squares(block));
            squares.filter(|(sample, _)| corner.is_near(&sample.point)).map(|entry| entry.1).sum::<f64>()
        };
        places.iter().enumerate().map(near).sum::<f64>() / loss.total()
    };
    let all = (0..problem.regions.len()).flat_map(|region| Corner::all(problem, region));
    let new = all.filter(|corner| !known.contains(corner));
    let mut ranked: Vec<_> =
        new.map(|corner| (share(&corner), corner)).filter(|entry| entry.0 > NOTICEABLE.1).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    if ranked.first().is_some_and(|worst| worst.0 < NOTICEABLE.0) {
        return Vec::new();
    }
    ranked.into_iter().map(|entry| entry.1).take(MOST_CORNERS - known.len()).collect()
}

/// Follows each network by one of the same name for each corner of its region, whose outputs add to its own.
pub(super) fn enriched(problem: &Problem, plain: &Ansatz, corners: &[Corner]) -> Ansatz {
    let mut ansatz = Ansatz::default();
    for spec in &plain.networks {
        let own = corners.iter().filter(|corner| corner.region == spec.region && !problem.is_unknown(spec));
        for inputs in [spec.inputs.clone()].into_iter().chain(own.map(Corner::inputs)) {
            let outputs = ansatz.outputs()..ansatz.outputs() + spec.outputs.len();
            ansatz.networks.push(NetworkSpec { inputs, outputs, ..spec.clone() });
        }
    }
    let wholes = ansatz.wholes();
    let whole = |symbol| if let Symbol::Output(output, _) = symbol { Some(wholes[output].expr()) } else { None };
    ansatz.trials = plain.trials.iter().map(|trial| trial.substitute(whole)).collect();
    ansatz
}
