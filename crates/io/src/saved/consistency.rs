//! Whether the parts of a file fit each other.
//!
//! The checksum shows that a file is as it was written, not that its writer was right, and
//! everything after this indexes without looking.

use porepinn_physics::Readings;
use porepinn_solver::{Architecture, Factor, Networks, Posterior, Solution, Station, Surrogate};

use super::{Inputs, Saved, Stopped};
use crate::Columns;

pub(super) fn of_checkpoint(stopped: &Stopped) -> bool {
    of_inputs(stopped.inputs()) && !matches!(stopped, Stopped::Resumable(from) if !of_columns(&from.history))
}

pub(super) fn of_run(Saved { inputs, resolved, solution, history, .. }: &Saved) -> bool {
    let Solution { surrogate, posterior, estimates, correlations, misfits, .. } = solution;
    let is_sound = |Station { space, directions, .. }: &Station| {
        (space.parameters().len(), space.ansatz().trials.len())
            == (resolved.parameters.len(), surrogate.ansatz().trials.len())
            && directions.count > 0
            && directions.fit(space)
    };
    let (parameters, fields) = (resolved.parameters.len(), surrogate.ansatz().trials.len());
    let mut surrogates = posterior.iter().flat_map(|posterior| &posterior.companion).chain([surrogate]);
    of_inputs(inputs)
        && of_columns(history)
        && [0, fields].contains(&resolved.fields.len())
        && surrogates.all(|surrogate| of_surrogate(surrogate, parameters, fields))
        && posterior.as_ref().is_none_or(|posterior| of_posterior(posterior, surrogate))
        && posterior
            .iter()
            .flat_map(|posterior| &posterior.profiles)
            .flat_map(|profile| &profile.stations)
            .all(is_sound)
        && misfits.iter().all(|misfit| misfit.outliers.is_sorted())
        && estimates.iter().all(|estimate| estimate.parameter < parameters)
        && correlations.dim() == (estimates.len(), estimates.len())
}

fn of_inputs(inputs: &Inputs) -> bool {
    inputs.readings.iter().chain(&inputs.reference).all(|Readings { points, values, sigma, .. }| {
        points.len() == values.len() && sigma.as_ref().is_none_or(|sigma| sigma.len() == values.len())
    })
}

fn of_columns(columns: &Columns) -> bool {
    columns.0.iter().all(|column| column.1.len() == columns.rows())
}

/// A space has checked itself as it was read.
fn of_surrogate(surrogate: &Surrogate, parameters: usize, fields: usize) -> bool {
    (surrogate.parameters().len(), surrogate.ansatz().trials.len()) == (parameters, fields)
        && surrogate.networks().is_none_or(of_networks)
}

fn of_networks(Networks { ansatz, architectures, weights, scales, parameters }: &Networks) -> bool {
    let network = |index: usize| {
        let layers = &architectures[index];
        ansatz.networks[index].inputs.len() == layers.inputs
            && has_weights(layers, weights[index].len())
            && (!ansatz.is_local(index) || layers.outputs == architectures[index - 1].outputs)
    };
    scales.len() == ansatz.outputs() && ansatz.is_sound(parameters.len()) && (0..ansatz.networks.len()).all(network)
}

fn has_weights(layers: &Architecture, count: usize) -> bool {
    // Each unit has a weight of its own. Checking that first keeps the exact count from overflowing.
    let units = layers
        .hidden
        .iter()
        .chain([&layers.outputs])
        .try_fold(0, |sum: usize, &width| sum.checked_add(width).filter(|&sum| width > 0 && sum <= count));
    !layers.hidden.is_empty() && units.is_some() && layers.weight_count() == count
}

fn of_posterior(posterior: &Posterior, surrogate: &Surrogate) -> bool {
    match (&posterior.factor, posterior.companion.as_ref().unwrap_or(surrogate)) {
        (Factor::Space(directions), Surrogate::Space(owner)) => directions.fit(owner),
        (Factor::Networks { readout, parameters, matrix }, Surrogate::Networks(owner)) => {
            let free = |layers: &Architecture| if *readout { layers.readout().len() } else { layers.weight_count() };
            let rows = owner.architectures.iter().map(free).sum::<usize>() + parameters.len();
            parameters.iter().all(|&index| index < owner.parameters.len())
                && (matrix.ncols() == 0 || matrix.nrows() == rows)
        }
        _ => false,
    }
}
